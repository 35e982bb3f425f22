#pragma once

#include <kernelcheck/call.h>

#include <map>

#include "framework/report/json.h"

// The parts of a record, which is all that a report shows of one test or case. It holds the source
// lines that it names, so it can be read on another machine. docs/reports.md has its keys.

namespace kc::report {

/// By path: the sources that came from a string, and so cannot be read from a file.
using SourceTexts = std::map<std::string, std::string>;
SourceTexts texts_in(const Call& call);

/// With every key, and no launch or message yet. `test` is `name` without the backend.
Json new_record(const std::string& name, const std::string& test, const std::string& backend,
                std::int64_t started_us, double ms);

/// `result_json`, with the source around each finding, and the memory analysis if there is one.
Json launch_record(const Result& result, const SourceTexts& texts);

/// `comparison_json` of a failure, with a map of its errors.
Json comparison_record(const std::string& title, const AnyTensor& actual, const AnyTensor& expected,
                       const Tolerance& tolerance);

}  // namespace kc::report
