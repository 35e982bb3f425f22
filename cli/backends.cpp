#include <fmt/format.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include <array>

#include "backends/ctest_resources.h"
#include "cli/commands.h"
#include "framework/compile/files.h"

namespace kc::cli {
namespace {

std::string_view name_of(DeviceInfo::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames{"emulator", "cpu", "integrated_gpu",
                                                   "discrete_gpu"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<std::string_view> names_of(const auto& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const auto each : all) names.push_back(to_string(each));
  return names;
}

std::string in_units(std::size_t bytes) {
  constexpr std::array<std::string_view, 5> kUnits{"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.4g} {}", size, kUnits.at(unit));
}

std::string describe_limits(const DeviceLimits& limits) {
  const bool has_any_grid = limits.grid.x == INT64_MAX;
  std::string text =
      fmt::format("  block     {} threads, within {}; {} of shared memory\n  grid      {}",
                  limits.threads_per_block, to_string(limits.block), in_units(limits.shared_bytes),
                  has_any_grid ? "no limit" : to_string(limits.grid));
  if (limits.blocks_per_launch != INT64_MAX) {
    text += fmt::format("; {} blocks in all", limits.blocks_per_launch);
  }
  if (limits.threads_per_launch != INT64_MAX) {
    text += fmt::format("; {} threads in all", limits.threads_per_launch);
  }
  return text;
}

void add_device(const DeviceInfo& device, Json& devices, std::string& text) {
  const std::vector<std::string_view> languages = names_of(device.languages);
  const std::vector<std::string_view> features = names_of(device.features);
  const DeviceLimits& limits = device.limits;
  text += fmt::format("{}:{}  {} ({})\n  version   {}\n  runs      {}\n{}\n", device.backend,
                      devices.size(), device.name, name_of(device.kind), device.version,
                      fmt::join(languages, ", "), describe_limits(limits));
  text += fmt::format("  memory    {}{} in one buffer\n  features  {}\n",
                      device.memory_bytes == 0 ? "" : in_units(device.memory_bytes) + "; ",
                      in_units(limits.buffer_bytes),
                      features.empty() ? "none" : fmt::to_string(fmt::join(features, ", ")));
  devices.push_back({{"name", device.name},
                     {"kind", name_of(device.kind)},
                     {"version", device.version},
                     {"memory_bytes", device.memory_bytes},
                     {"languages", languages},
                     {"features", features},
                     {"limits",
                      {{"threads_per_block", limits.threads_per_block},
                       {"block", {limits.block.x, limits.block.y, limits.block.z}},
                       {"grid", {limits.grid.x, limits.grid.y, limits.grid.z}},
                       {"blocks_per_launch", limits.blocks_per_launch},
                       {"threads_per_launch", limits.threads_per_launch},
                       {"shared_bytes", limits.shared_bytes},
                       {"buffer_bytes", limits.buffer_bytes}}}});
}

}  // namespace

Report list_backends(const std::optional<std::string>& resource_file) {
  Report report;
  for (const Backend& backend : backends()) {
    Json json{{"name", backend.name}, {"available", true}, {"devices", Json::array()}};
    try {
      for (const auto& device : devices_of(backend.name)) {
        add_device(device->info(), json["devices"], report.text);
      }
    } catch (const Error& reason) {
      json["available"] = false;
      json["reason"] = reason.what();
      report.text += fmt::format("{}  unavailable: {}\n", backend.name, reason.what());
    }
    report.json["backends"].push_back(json);
  }
  if (resource_file) {
    replace_file(*resource_file,
                 [](const auto& draft) { write_file(draft, ctest_resource_file()); });
    report.json["resource_file"] = *resource_file;
    report.text += fmt::format("wrote {}, for ctest --resource-spec-file\n", *resource_file);
  }
  return report;
}

}  // namespace kc::cli
