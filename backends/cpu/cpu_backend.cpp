#include "backends/cpu/cpu_backend.h"

#include <map>
#include <mutex>

#include "backends/cpu/checks/image_faults.h"
#include "backends/cpu/decode/decoder.h"
#include "backends/cpu/pipeline.h"
#include "backends/software_images.h"

namespace kc::cpu {
namespace {

class CpuExecutable : public Executable {
 public:
  CpuExecutable(std::shared_ptr<const PtxKernel> kernel, Code code, bool screens)
      : kernel_(std::move(kernel)), launcher_(std::move(code), screens) {}

  const Signature& signature() const override { return kernel_->signature; }
  Execution launch(const Call& call, const Invocation& invocation, const RunOptions& options,
                   Handover* handover) const {
    if (const auto described = describe_images(call, invocation, kImageFaults)) {
      return launcher_.launch(described->call, described->invocation, options, handover);
    }
    return launcher_.launch(call, invocation, options, handover);
  }

 private:
  std::shared_ptr<const PtxKernel> kernel_;
  Launcher launcher_;
};

class CpuDevice : public Device {
 public:
  explicit CpuDevice(bool screens) : screens_(screens) {}

  const DeviceInfo& info() const override { return info_; }

  std::shared_ptr<const Executable> load(const Program& program) override {
    const std::shared_ptr<const PtxKernel> kernel = compile_to_ptx(program);
    const std::scoped_lock lock(mutex_);
    auto& executable = loaded_[kernel];
    if (!executable) {
      const std::string& path = program.files.back().path;
      if (module_text_ != kernel->module_text) {
        module_ = prepare_module(kernel->ptx, path);
        module_text_ = kernel->module_text;
      }
      executable =
          std::make_shared<CpuExecutable>(kernel, decode(module_, *kernel, path, table_), screens_);
    }
    return executable;
  }

  std::vector<Execution> run(std::span<const Step> steps, const RunOptions& options) override {
    const auto launch = [&](const Step& step, const Call& call, Handover* handover) {
      return static_cast<const CpuExecutable&>(*step.executable)
          .launch(call, step.invocation, options, handover);
    };
    if (steps.size() > 1) return run_pipeline(steps, options, launch);
    return run_one_by_one(steps, options, [&](const Step& step, const Call& call) {
      return launch(step, call, nullptr);
    });
  }

 private:
  // Those of compute capability 9.0, the most generous. A larger launch would take hours.
  DeviceInfo info_{.backend = "cpu",
                   .name = "checked virtual GPU",
                   .languages = {Language::cuda, Language::ptx, Language::opencl_c},
                   .runs_every_source = true,
                   .checks_accesses = true,
                   .limits = {.threads_per_block = 1024,
                              .block = {1024, 1024, 64},
                              .grid = {INT32_MAX, 65535, 65535},
                              .shared_bytes = 227 << 10,
                              .buffer_bytes = Storage::kMaxBytes,
                              .threads_per_launch = std::int64_t{1} << 33,
                              .blocks_per_launch = std::int64_t{1} << 28},
                   .version = "PTX, with the limits of compute capability 9.0",
                   .features = {Feature::f16, Feature::f64, Feature::i64, Feature::atomics_64,
                                Feature::float_atomics, Feature::sub_groups, Feature::tensor_cores,
                                Feature::images, Feature::stored_pointers}};
  bool screens_;
  Table table_ = make_table();
  std::mutex mutex_;
  // The latest module, since its other kernels are likely to come next.
  std::shared_ptr<const std::string> module_text_;
  ptx::Module module_;
  std::map<std::shared_ptr<const PtxKernel>, std::shared_ptr<const Executable>> loaded_;
};

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<CpuDevice>(true));
  return devices;
}

std::unique_ptr<Device> open_without_screen() { return std::make_unique<CpuDevice>(false); }

}  // namespace kc::cpu
