#include <fmt/format.h>
#include <kernelcheck/golden.h>
#include <kernelcheck/npy.h>
#include <kernelcheck/options.h>

#include <filesystem>
#include <iostream>

#include "framework/compile/files.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

namespace fs = std::filesystem;

Comparison compare(const AnyTensor& actual, const AnyTensor& golden, const Tolerance& tolerance) {
  const bool has_structs = actual.type.dtype == structure || golden.type.dtype == structure;
  return has_structs ? compare_bits(actual, golden) : compare_close(actual, golden, tolerance);
}

Comparison compare_with_file(const Reference& actual, const fs::path& file,
                             const Tolerance& tolerance) {
  if (std::error_code ignored; !exists(file, ignored)) {
    return {.obstacle = fmt::format("there is no file {}", file.string())};
  }
  const auto [values, golden] = actual.beside(Operand(read_npy(file)));
  return compare(values, golden, tolerance);
}

void replace(const fs::path& file, const AnyTensor& actual) {
  // What a mask leaves out may be anything, and would change the file for nothing.
  AnyTensor values = AnyTensor::zeros(actual.type, actual.shape());
  values.layout.mask = actual.layout.mask;
  values.assign(actual);

  // The tests of several backends may run at once, and none may see half a file.
  replace_file(file, [&](const fs::path& draft) { write_npy(draft, values); });
  std::cout << "[ UPDATED  ] " << file.string() << '\n';
}

Comparison judge_golden(const Reference& given, const fs::path& file, const Tolerance& tolerance) {
  const AnyTensor& actual = given.values();
  Comparison comparison = compare_with_file(given, file, tolerance);
  if (comparison.passed() || comparison.is_too_loose) return comparison;
  // Values that would not match themselves, such as NaN, must not replace good ones.
  Comparison with_itself = compare(actual, actual, tolerance);
  if (!Options::current().update_golden) {
    if (!with_itself.passed()) return comparison;
    const std::string advice = "if the output is right, run with KC_UPDATE_GOLDEN=1 to save it";
    if (comparison.obstacle.empty()) {
      comparison.hints.push_back(advice);
    } else {
      comparison.obstacle += "; " + advice;
    }
    return comparison;
  }
  if (!with_itself.passed()) {
    return {.obstacle = fmt::format("{} was not written, as the output would not match itself: {}",
                                    file.string(), with_itself.summary())};
  }
  replace(file, actual);
  return with_itself;
}

}  // namespace

ValuesMatcher MatchesGolden(const std::string& path, const Tolerance& tolerance,
                            std::source_location where) {
  const fs::path file = fs::path(where.file_name()).parent_path() / path;
  return {[path](std::ostream& stream) { stream << "close to the golden file " << path; },
          [file, tolerance](const Reference& actual, std::ostream* explanation) {
            try {
              return ValuesMatcher::report(judge_golden(actual, file, tolerance), explanation);
            } catch (const Error& error) {
              return ValuesMatcher::report(Comparison{.obstacle = error.what()}, explanation);
            }
          }};
}

}  // namespace kc
