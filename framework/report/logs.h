#pragma once

#include <filesystem>
#include <vector>

#include "framework/report/json.h"

// Several processes may use one folder at once. Each function throws `Error` on failure.

namespace kc::report {

/// Replaces any earlier record with the same `program` and `name`.
void save_record(const std::filesystem::path& folder, const Json& record);

/// In order of name. Each folder must hold some, or an `exit-status` file, so that a shard that
/// never ran is noticed. A status other than 0 becomes a record that failed.
std::vector<Json> read_records(const std::vector<std::string>& folders);

void write_page(const std::filesystem::path& file, const std::vector<Json>& records);

/// Of all the records in `folder`, such that the last process to end leaves a complete page.
void update_page(const std::filesystem::path& file, const std::filesystem::path& folder);

}  // namespace kc::report
