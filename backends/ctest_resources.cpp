#include "backends/ctest_resources.h"

#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <vector>

#include "framework/compile/text.h"
#include "framework/compile/toolchain.h"
#include "framework/core/fail.h"
#include "framework/core/option_values.h"

namespace kc {
namespace {

// CTest fails a test whose resource does not exist, and one of an absent backend must skip.
constexpr std::string_view kAbsent = "absent";
constexpr int kAbsentSlots = 1024;

std::string resource(std::string_view id, int slots) {
  return fmt::format(R"({{"id": "{}", "slots": {}}})", id, slots);
}

std::vector<std::string> resources_of(const std::string& backend) try {
  const auto devices = devices_of(backend);
  std::vector<std::string> resources;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    // A test that is meant for a GPU must not pass by landing on the processor's driver.
    if (devices[i]->info().kind == devices[0]->info().kind)
      resources.push_back(resource(fmt::to_string(i), 1));
  }
  return resources;
} catch (const Unavailable&) {
  return {resource(kAbsent, kAbsentSlots)};
}

}  // namespace

std::string ctest_resource_file() {
  std::vector<std::string> types;
  for (const Backend& backend : backends()) {
    if (backend.name == "cpu") continue;
    types.push_back(fmt::format(R"(    "{}": [{}])", backend.name,
                                fmt::join(resources_of(backend.name), ", ")));
  }
  return fmt::format(R"({{
  "version": {{"major": 1, "minor": 0}},
  "local": [{{
{}
  }}]
}}
)",
                     fmt::join(types, ",\n"));
}

std::optional<int> allotted_device(std::string_view backend) {
  if (environment_variable("CTEST_RESOURCE_GROUP_COUNT").empty()) return std::nullopt;
  const std::string name = "CTEST_RESOURCE_GROUP_0_" + boost::to_upper_copy(std::string(backend));
  const std::string allotment = environment_variable(name.c_str());
  const std::string_view id = text::between(allotment, "id:", ",");
  if (allotment.empty() || id == kAbsent) return std::nullopt;
  const auto choice = parse_device_choice(fmt::format("{}:{}", backend, id));
  if (!choice) {
    fail(
        "CTest's resource file names a {} device '{}', but an id must be an index that "
        "`kernelcheck backends` lists",
        backend, id);
  }
  return choice->index;
}

}  // namespace kc
