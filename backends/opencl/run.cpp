#include "backends/opencl/run.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <algorithm>

#include "backends/launch_limits.h"
#include "backends/opencl/executable.h"
#include "backends/opencl/images.h"
#include "backends/scheduler.h"
#include "backends/transfers.h"

namespace kc::opencl {
namespace {

cl::NDRange range(const Dim3& extents, int rank) {
  const auto along = [&](int axis) { return static_cast<std::size_t>(extents[axis]); };
  if (rank == 3 || extents.z > 1) return {along(0), along(1), along(2)};
  if (rank == 2 || extents.y > 1) return {along(0), along(1)};
  return {along(0)};
}

/// What the steps of one run share.
struct Shared {
  Shared(const Session& own, std::span<const Step> steps)
      : session(own), memory(own, steps), transfers(*steps.front().call, memory.addresses()) {}

  const Session& session;
  Memory memory;
  Transfers transfers;
  int kernels_in_flight = 0;
};

auto explaining(const Session& session, const Step& step, auto calls) {
  try {
    return calls();
  } catch (const cl::Error& error) {
    throw_driver_error(session, step.invocation.program, error);
  }
}

class OpenClStepRun final : public StepRun {
 public:
  OpenClStepRun(Shared& shared, const Step& step, const cl::CommandQueue& queue)
      : shared_(shared),
        step_(step),
        built_(kernel_of(step)),
        // A kernel object remembers arguments and SVM pointers, so each launch gets a new one.
        kernel_(built_.program, built_.signature.name.c_str()),
        copies_(queue) {
    shared.transfers.upload(step.invocation, execution_, [&](auto buffer, auto at, auto bytes) {
      shared.memory.write(copies_, buffer, at, bytes);
    });
    pointers_ = std::make_unique<Pointers>(shared.session, shared.memory, copies_, step, kernel_);
    for (cl_uint index = 0; index < step.invocation.arguments.size(); ++index) set_argument(index);
    images_ = std::make_unique<Images>(shared.session, shared.memory, queue, kernel_, step);
    // Another step may use these buffers from another queue.
    execution_.timings.transfer_ms = copies_.finish_ms();
  }

  void start() override {
    const Launch& launch = step_.invocation.launch;
    const cl::NDRange global = range(global_size(launch), launch.rank());
    const auto rank = static_cast<int>(global.dimensions());
    const auto [x, y, z] = launch.global_offset;
    const cl::NDRange offset = range({x, y, z}, rank);
    explaining(shared_.session, step_, [&] {
      copies_.queue.enqueueNDRangeKernel(kernel_, offset, global, range(launch.block, rank),
                                         nullptr, &event_);
    });
    ++shared_.kernels_in_flight;
    // A failure here shows again when the event is waited for.
    clFlush(copies_.queue());
  }

  // A CPU driver compiles again for each block size, before it marks the launch as running.
  bool has_begun() override { return !shared_.session.is_cpu || status() <= CL_RUNNING; }
  bool has_ended() override { return status() <= CL_COMPLETE; }

  void wait() override {
    cl_int code = clWaitForEvents(1, &event_());
    // The event holds the cause; drivers also report a fault from whichever call comes next.
    if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) code = status();
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
      throw_driver_error(shared_.session, step_.invocation.program, cl::Error(code, "the launch"));
    }
    if (code != CL_SUCCESS) {
      throw KernelFault{.what = "the launch ended with " + error_name(code),
                        .is_of_this_step = true};
    }
    --shared_.kernels_in_flight;
  }

  Execution collect() override {
    explaining(shared_.session, step_, [&] {
      pointers_->copy_outputs_back();
      images_->copy_outputs_back();
      shared_.transfers.download(step_.invocation, execution_, [&](auto buffer, auto bytes) {
        shared_.memory.read(copies_, buffer, bytes);
      });
      pointers_->read_inputs(execution_.buffers);
      execution_.timings.transfer_ms += copies_.finish_ms();
      execution_.timings.kernel_ms = duration_ms(event_);
    });
    shared_.transfers.restore_pointers(execution_);
    execution_.memory_bytes = shared_.memory.bytes() + pointers_->bytes() + images_->bytes();
    return std::move(execution_);
  }

 private:
  /// Negative after any failure, of the launch or of the question.
  cl_int status() const {
    cl_int value = CL_QUEUED;
    const cl_int code =
        clGetEventInfo(event_(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof value, &value, nullptr);
    return code == CL_SUCCESS ? value : code;
  }

  void set_argument(cl_uint index) {
    const Argument& argument = step_.invocation.arguments[index];
    try {
      if (argument.kind == Argument::Kind::local) {
        kernel_.setArg(index, std::max<std::size_t>(argument.local_bytes, 1), nullptr);
      } else if (argument.kind == Argument::Kind::null) {
        kernel_.setArg(index, cl::Buffer());
      } else if (argument.kind == Argument::Kind::value ||
                 argument.kind == Argument::Kind::pointer) {
        pointers_->bind(kernel_, index);
      }
    } catch (const cl::Error& error) {
      // For a struct or a typedef whose size the signature lacks.
      if (error.err() != CL_INVALID_ARG_SIZE) throw;
      const Parameter& parameter = built_.signature.parameters[index];
      throw Error(
          fmt::format("{}: argument {} ({}) has {} bytes, which is not the size of the kernel's {} "
                      "(CL_INVALID_ARG_SIZE); pass a value of the same type and padding",
                      step_.invocation.program.entry, index + 1, parameter.name,
                      argument.bytes.size(), parameter.type_name));
    }
  }

  Shared& shared_;
  const Step& step_;
  const BuiltKernel& built_;
  cl::Kernel kernel_;
  Execution execution_;  ///< Ahead of the copies, which may be writing to it.
  Copies copies_;
  std::unique_ptr<Pointers> pointers_;
  std::unique_ptr<Images> images_;
  cl::Event event_;
};

class OpenClRun final : public DriverRun {
 public:
  OpenClRun(const Session& session, std::span<const Step> steps)
      : steps_(steps), shared_(session, steps) {}
  ~OpenClRun() override {
    if (shared_.kernels_in_flight > 0) shared_.memory.abandon();
  }
  OpenClRun(const OpenClRun&) = delete;
  OpenClRun& operator=(const OpenClRun&) = delete;

  std::unique_ptr<StepRun> prepare(std::size_t index, bool is_alone) override {
    const Step& step = steps_[index];
    const Session& session = shared_.session;
    return explaining(session, step, [&] {
      return std::make_unique<OpenClStepRun>(
          shared_, step, is_alone ? session.queue : session.make_queue(step.priority));
    });
  }

  // OpenCL leaves it undefined to use a buffer while one of its sub-buffers is being written.
  bool clash(std::size_t a, std::size_t b) const override {
    const auto changes = [](const Invocation& invocation, std::size_t buffer) {
      return invocation.writes(buffer) || holds_pointers(invocation, buffer);
    };
    const Invocation& one = steps_[a].invocation;
    const Invocation& other = steps_[b].invocation;
    return std::ranges::any_of(buffers_of(one), [&](std::size_t buffer) {
      return other.uses(buffer) && (changes(one, buffer) || changes(other, buffer));
    });
  }

  bool may_print(std::size_t step) const override { return kernel_of(steps_[step]).may_print; }

 private:
  std::span<const Step> steps_;
  Shared shared_;
};

}  // namespace

std::vector<Execution> run_steps(Session& session, std::span<const Step> steps,
                                 const RunOptions& options) {
  const std::scoped_lock lock(session.mutex);
  session.health.require_usable();
  return explaining(session, steps.front(), [&] {
    OpenClRun run(session, steps);
    return run_on_driver(run, session.health, steps, options);
  });
}

}  // namespace kc::opencl
