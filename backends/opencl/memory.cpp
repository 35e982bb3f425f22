#include "backends/opencl/memory.h"

#include <algorithm>
#include <bit>

#include "backends/transfers.h"

namespace kc::opencl {
namespace {

// A CPU driver takes fresh small pages for each large buffer, and faulting them in costs more than
// the rest of most launches.
constexpr std::size_t kLeastOwnBytes = std::size_t{1} << 20;

cl::Buffer in_own_memory(const cl::Context& context, std::size_t size) {
  auto storage = std::make_unique<Storage>(size);
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, storage->data());
  // A kernel that hangs keeps its buffers.
  buffer.setDestructorCallback([](cl_mem, void* own) { delete static_cast<Storage*>(own); },
                               storage.get());
  std::ignore = storage.release();
  return buffer;
}

bool needs_svm(const Session& session, const Step& step) {
  return why_windows_fail(step.invocation) ||
         std::ranges::any_of(
             windows_of(*step.call, step.invocation, session.constant_bytes),
             [&](const Window& window) { return window.begin % session.alignment != 0; });
}

void copy_svm(Copies& copies, void* to, const void* from, std::size_t size) {
  cl::Event& event = *copies.transfer();
  check(clEnqueueSVMMemcpy(copies.queue(), CL_FALSE, to, from, size, 0, nullptr, &event()),
        "clEnqueueSVMMemcpy");
}

}  // namespace

Memory::Memory(const Session& session, std::span<const Step> steps)
    : session_(session),
      call_(*steps.front().call),
      is_svm_(session.has_svm &&
              std::ranges::any_of(steps, [&](const Step& s) { return needs_svm(session, s); })),
      addresses_(call_.buffers.size()) {
  std::set<std::size_t> used;
  for (const Step& step : steps) used.merge(buffers_of(step.invocation));
  for (const std::size_t buffer : used) {
    bytes_ += size_of(buffer);
    if (!is_svm_) continue;
    void* start = clSVMAlloc(session.context(), CL_MEM_READ_WRITE, size_of(buffer), 0);
    if (start == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    allocations_.emplace_back(start, Release{session.context()});
    addresses_[buffer] = std::bit_cast<std::uint64_t>(start);
  }
}

// OpenCL has no empty allocation, and an empty tensor is not a null pointer.
std::size_t Memory::size_of(std::size_t buffer) const {
  return std::max<std::size_t>(call_.buffers[buffer].contents->size(), 1);
}

std::byte* Memory::start_of(std::size_t buffer) const {
  return std::bit_cast<std::byte*>(addresses_[buffer]);
}

const cl::Buffer& Memory::object(std::size_t buffer) {
  cl::Buffer& object = objects_[buffer];
  if (object() != nullptr) return object;
  const std::size_t size = size_of(buffer);
  if (session_.is_cpu && !is_svm_ && size >= kLeastOwnBytes) {
    return object = in_own_memory(session_.context, size);
  }
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_svm_ ? CL_MEM_USE_HOST_PTR : 0);
  return object = cl::Buffer(session_.context, flags, size, start_of(buffer));
}

void Memory::write(Copies& copies, std::size_t buffer, std::size_t at,
                   std::span<const std::byte> bytes) {
  if (is_svm_) return copy_svm(copies, start_of(buffer) + at, bytes.data(), bytes.size());
  copies.queue.enqueueWriteBuffer(object(buffer), CL_FALSE, at, bytes.size(), bytes.data(), nullptr,
                                  copies.transfer());
}

void Memory::read(Copies& copies, std::size_t buffer, std::span<std::byte> bytes) {
  if (is_svm_) return copy_svm(copies, bytes.data(), start_of(buffer), bytes.size());
  copies.queue.enqueueReadBuffer(object(buffer), CL_FALSE, 0, bytes.size(), bytes.data(), nullptr,
                                 copies.transfer());
}

void Memory::abandon() {
  for (auto& allocation : allocations_) std::ignore = allocation.release();
}

Pointers::Pointers(const Session& session, Memory& memory, Copies& copies, const Step& step,
                   const cl::Kernel& kernel)
    : memory_(memory),
      copies_(copies),
      invocation_(step.invocation),
      arguments_(argument_bytes(invocation_, memory.addresses(), lay_out_shared(invocation_))) {
  if (!memory.is_svm()) {
    for (const Window& window : windows_of(*step.call, invocation_, session.constant_bytes)) {
      objects_.push_back(make_object(session, window));
    }
    return;
  }
  std::vector<std::uint64_t> reachable;
  for (const std::size_t buffer : buffers_of(invocation_)) {
    reachable.push_back(memory.addresses()[buffer]);
  }
  if (reachable.empty()) return;
  check(clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                            reachable.size() * sizeof(void*), reachable.data()),
        "clSetKernelExecInfo");
}

Pointers::Object Pointers::make_object(const Session& session, const Window& window) const {
  const cl_buffer_region region{window.begin, window.end - window.begin};
  if (region.size == 0) return {window, cl::Buffer(session.context, CL_MEM_READ_WRITE, 1)};
  cl::Buffer whole = memory_.object(window.buffer);
  if (region.origin % session.alignment == 0) {
    return {window,
            whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)};
  }
  const cl::Buffer copy(session.context, CL_MEM_READ_WRITE, region.size);
  copies_.queue.enqueueCopyBuffer(whole, copy, region.origin, 0, region.size);
  return {window, copy, true};
}

void Pointers::bind(cl::Kernel& kernel, cl_uint index) const {
  const Argument& argument = invocation_.arguments[index];
  if (argument.kind == Argument::Kind::value) {
    kernel.setArg(index, arguments_[index].size(), arguments_[index].data());
    return;
  }
  const Relocation& pointer = argument.relocations.front();
  if (memory_.is_svm()) {
    const std::uint64_t address = address_of(pointer, invocation_, memory_.addresses());
    check(clSetKernelArgSVMPointer(kernel(), index, std::bit_cast<void*>(address)),
          "clSetKernelArgSVMPointer");
    return;
  }
  const auto object = std::ranges::find_if(objects_, [&](const Object& candidate) {
    return candidate.window.buffer == invocation_.regions[pointer.region].buffer &&
           std::cmp_equal(candidate.window.begin, pointer.offset);
  });
  kernel.setArg(index, object->buffer);
}

void Pointers::copy_outputs_back() const {
  for (const auto& [window, copy, is_copy] : objects_) {
    if (!is_copy || !invocation_.writes(window.buffer)) continue;
    copies_.queue.enqueueCopyBuffer(copy, memory_.object(window.buffer), 0, window.begin,
                                    window.end - window.begin);
  }
}

void Pointers::read_inputs(std::span<const std::shared_ptr<Storage>> buffers) const {
  for (const auto& [window, copy, is_copy] : objects_) {
    if (!is_copy || invocation_.writes(window.buffer)) continue;
    copies_.queue.enqueueReadBuffer(copy, CL_FALSE, 0, window.end - window.begin,
                                    buffers[window.buffer]->data() + window.begin, nullptr,
                                    copies_.transfer());
  }
}

std::size_t Pointers::bytes() const {
  std::size_t total = 0;
  for (const auto& [window, copy, is_copy] : objects_) {
    total += is_copy ? window.end - window.begin : 0;
  }
  return total;
}

}  // namespace kc::opencl
