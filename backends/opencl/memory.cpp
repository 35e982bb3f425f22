#include "backends/opencl/memory.h"

#include <algorithm>
#include <bit>

#include "backends/opencl/windows.h"
#include "backends/transfers.h"

namespace kc::opencl {
namespace {

// OpenCL has no empty allocation, and an empty tensor is not a null pointer.
std::size_t allocation_size(std::size_t bytes) { return std::max<std::size_t>(bytes, 1); }

class WindowMemory final : public Memory {
 public:
  WindowMemory(const cl::Context& context, const cl::CommandQueue& queue, const Call& call,
               const Invocation& invocation)
      : queue_(queue), invocation_(invocation), windows_(windows_of(call, invocation)) {
    for (const auto& [buffer, begin, end] : windows_) {
      objects_.emplace_back(context, CL_MEM_READ_WRITE, allocation_size(end - begin));
    }
    const std::vector<std::uint64_t> no_addresses(call.buffers.size());
    upload_buffers(call, invocation, no_addresses, [&](std::size_t uploaded, auto contents) {
      for (std::size_t i = 0; i < windows_.size(); ++i) {
        const auto& [buffer, begin, end] = windows_[i];
        if (buffer != uploaded || begin == end) continue;
        queue.enqueueWriteBuffer(objects_[i], CL_TRUE, 0, end - begin, &contents[begin]);
      }
    });
  }

  void bind(cl::Kernel& kernel, cl_uint index) const override {
    const Argument& argument = invocation_.arguments[index];
    if (argument.kind == Argument::Kind::value) {
      kernel.setArg(index, argument.bytes.size(), argument.bytes.data());
      return;
    }
    const Relocation& pointer = argument.relocations.front();
    const auto window = std::ranges::find_if(windows_, [&](const Window& candidate) {
      return candidate.buffer == invocation_.regions[pointer.region].buffer &&
             std::cmp_equal(candidate.begin, pointer.offset);
    });
    kernel.setArg(index, objects_[window - windows_.begin()]);
  }

  void download(std::span<const std::shared_ptr<Storage>> outputs) const override {
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      const auto& [buffer, begin, end] = windows_[i];
      if (!outputs[buffer] || begin == end) continue;
      queue_.enqueueReadBuffer(objects_[i], CL_TRUE, 0, end - begin,
                               outputs[buffer]->data() + begin);
    }
  }

 private:
  const cl::CommandQueue& queue_;
  const Invocation& invocation_;
  std::vector<Window> windows_;
  std::vector<cl::Buffer> objects_;  ///< One for each window.
};

class SvmMemory final : public Memory {
 public:
  SvmMemory(const cl::Context& context, const cl::CommandQueue& queue, const cl::Kernel& kernel,
            const Call& call, const Invocation& invocation)
      : queue_(queue), call_(call), invocation_(invocation), addresses_(call.buffers.size()) {
    std::vector<void*> reachable;
    for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
      if (!invocation.uses(buffer)) continue;
      const std::size_t size = allocation_size(call.buffers[buffer].contents->size());
      void* start = clSVMAlloc(context(), CL_MEM_READ_WRITE, size, 0);
      if (start == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
      allocations_.emplace_back(start, Release{context()});
      addresses_[buffer] = std::bit_cast<std::uint64_t>(start);
      reachable.push_back(start);
    }
    upload_buffers(call, invocation, addresses_, [&](std::size_t buffer, auto contents) {
      copy(start_of(buffer), contents.data(), contents.size());
    });
    arguments_ = argument_bytes(invocation, addresses_, lay_out_shared(invocation));
    check(clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                              reachable.size() * sizeof(void*),
                              static_cast<const void*>(reachable.data())),
          "clSetKernelExecInfo");
  }

  void bind(cl::Kernel& kernel, cl_uint index) const override {
    const Argument& argument = invocation_.arguments[index];
    if (argument.kind == Argument::Kind::value) {
      kernel.setArg(index, arguments_[index].size(), arguments_[index].data());
      return;
    }
    const std::uint64_t address = address_of(argument.relocations.front(), invocation_, addresses_);
    check(clSetKernelArgSVMPointer(kernel(), index, std::bit_cast<void*>(address)),
          "clSetKernelArgSVMPointer");
  }

  void download(std::span<const std::shared_ptr<Storage>> outputs) const override {
    download_buffers(call_, invocation_, addresses_, outputs, [&](std::size_t buffer, auto bytes) {
      copy(bytes.data(), start_of(buffer), bytes.size());
    });
  }

 private:
  struct Release {
    cl_context context;
    void operator()(void* start) const { clSVMFree(context, start); }
  };

  void* start_of(std::size_t buffer) const { return std::bit_cast<void*>(addresses_[buffer]); }

  void copy(void* to, const void* from, std::size_t size) const {
    check(clEnqueueSVMMemcpy(queue_(), CL_TRUE, to, from, size, 0, nullptr, nullptr),
          "clEnqueueSVMMemcpy");
  }

  const cl::CommandQueue& queue_;
  const Call& call_;
  const Invocation& invocation_;
  std::vector<std::unique_ptr<void, Release>> allocations_;
  std::vector<std::uint64_t> addresses_;
  std::vector<std::vector<std::byte>> arguments_;
};

}  // namespace

std::unique_ptr<Memory> window_memory(const cl::Context& context, const cl::CommandQueue& queue,
                                      const Call& call, const Invocation& invocation) {
  return std::make_unique<WindowMemory>(context, queue, call, invocation);
}

std::unique_ptr<Memory> svm_memory(const cl::Context& context, const cl::CommandQueue& queue,
                                   const cl::Kernel& kernel, const Call& call,
                                   const Invocation& invocation) {
  return std::make_unique<SvmMemory>(context, queue, kernel, call, invocation);
}

}  // namespace kc::opencl
