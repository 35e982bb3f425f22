#include <fmt/format.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include "cli/commands.h"

namespace kc::cli {
namespace {

void add_device(const DeviceInfo& device, Json& devices, std::string& text) {
  std::vector<std::string_view> languages;
  languages.reserve(device.languages.size());
  for (const Language language : device.languages) languages.push_back(to_string(language));
  const DeviceLimits& limits = device.limits;
  text += fmt::format("{}:{}  {}; runs {}\n", device.backend, devices.size(), device.name,
                      fmt::join(languages, ", "));
  devices.push_back({{"name", device.name},
                     {"languages", languages},
                     {"limits",
                      {{"threads_per_block", limits.threads_per_block},
                       {"block", {limits.block.x, limits.block.y, limits.block.z}},
                       {"grid", {limits.grid.x, limits.grid.y, limits.grid.z}},
                       {"shared_bytes", limits.shared_bytes},
                       {"buffer_bytes", limits.buffer_bytes}}}});
}

}  // namespace

Report list_backends() {
  Report report;
  for (const Backend& backend : backends()) {
    Json json{{"name", backend.name}, {"available", true}, {"devices", Json::array()}};
    try {
      for (const auto& device : devices_of(backend.name)) {
        add_device(device->info(), json["devices"], report.text);
      }
    } catch (const Unavailable& reason) {
      json["available"] = false;
      json["reason"] = reason.what();
      report.text += fmt::format("{}  unavailable: {}\n", backend.name, reason.what());
    }
    report.json["backends"].push_back(json);
  }
  return report;
}

}  // namespace kc::cli
