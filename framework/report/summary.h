#pragma once

#include <string>
#include <vector>

#include "framework/report/json.h"

namespace kc::report {

/// What ran on which backend and what did not, from the records of tests. docs/ci.md has its keys.
Json summary_of(const std::vector<Json>& records);

std::string summary_text(const Json& summary);

}  // namespace kc::report
