#include <fmt/format.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include <algorithm>
#include <mutex>

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/cuda_backend.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/registry.h"
#include "backends/vulkan/vulkan_backend.h"
#include "backends/worker/remote_device.h"

namespace kc {
namespace {

struct OpenedBackend {
  std::mutex mutex;
  std::vector<std::unique_ptr<Device>> devices;
  std::optional<std::string> why_absent;
};

std::size_t index_of(std::string_view backend, std::string_view asked_by) {
  const auto all = backends();
  const auto found = std::ranges::find(all, backend, &Backend::name);
  if (found != all.end()) return found - all.begin();
  std::vector<std::string_view> names;
  for (const Backend& known : all) names.push_back(known.name);
  throw Error(fmt::format("{}: there is no backend named \"{}\"; choose from {}", asked_by, backend,
                          fmt::join(names, ", ")));
}

std::vector<std::unique_ptr<Device>> built_without(std::string_view option) {
  throw Unavailable(
      fmt::format("this kernelcheck was built without it; configure with -D{}=ON", option));
}

std::vector<std::unique_ptr<Device>> open_opencl() {
  if constexpr (KC_HAS_OPENCL) return opencl::open_devices({});
  return built_without("KC_WITH_OPENCL");
}

std::vector<std::unique_ptr<Device>> open_cuda() {
  if constexpr (KC_HAS_CUDA) return cuda::open_devices();
  return built_without("KC_WITH_CUDA");
}

std::vector<std::unique_ptr<Device>> open_vulkan() {
  if constexpr (KC_HAS_VULKAN) return vulkan::open_devices({});
  return built_without("KC_WITH_VULKAN");
}

std::vector<std::unique_ptr<Device>> open_devices(const Backend& backend) {
  // A registered backend may need the static initialisers that a worker skips.
  const bool suits_worker = backend.open != cpu::open_devices && !is_registered(backend.name);
  return suits_worker && !Options::current().in_process ? worker::open_devices(backend)
                                                        : backend.open();
}

}  // namespace

std::span<const Backend> backends() {
  static const std::vector<Backend> kBackends = with_registered({
      {"cpu", cpu::open_devices},
      {"opencl", open_opencl},
      {"cuda", open_cuda},
      {"vulkan", open_vulkan},
  });
  return kBackends;
}

std::span<const std::unique_ptr<Device>> devices_of(std::string_view backend) {
  // Never destroyed: at exit a driver may have shut down already, or be stuck in a kernel.
  static auto& all_opened = *new std::vector<OpenedBackend>(backends().size());
  const std::size_t index = index_of(backend, "kernelcheck");
  OpenedBackend& opened = all_opened[index];
  const std::scoped_lock lock(opened.mutex);
  if (opened.devices.empty() && !opened.why_absent) {
    try {
      opened.devices = open_devices(backends()[index]);
    } catch (const Unavailable& reason) {
      opened.why_absent = reason.what();
    }
  }
  if (opened.why_absent) throw Unavailable(*opened.why_absent);
  return opened.devices;
}

Device& find_device(const DeviceChoice& choice) {
  const auto devices = devices_of(choice.backend);
  if (choice.index >= 0 && choice.index < std::ssize(devices)) return *devices[choice.index];
  std::vector<std::string> present;
  for (const auto& device : devices) {
    present.push_back(
        fmt::format("{}:{} ({})", choice.backend, present.size(), device->info().name));
  }
  throw Unavailable(fmt::format("there is no device {}:{}; this machine has {}", choice.backend,
                                choice.index, fmt::join(present, ", ")));
}

void check_backend_names(const Options& options) {
  for (const DeviceChoice& choice : options.backends) index_of(choice.backend, "KC_BACKENDS");
  for (const std::string& name : options.required) {
    index_of(name, "KC_REQUIRE");
    if (!options.backends.empty() &&
        std::ranges::count(options.backends, name, &DeviceChoice::backend) == 0) {
      throw Error(fmt::format(
          "KC_REQUIRE names {}, but KC_BACKENDS leaves it out; add it there, or do not require it",
          name));
    }
  }
}

}  // namespace kc
