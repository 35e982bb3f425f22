// An input is a case and then, after a zero byte, the contents of "data.npy" beside it.

#include <fmt/format.h>
#include <kernelcheck/case.h>
#include <kernelcheck/npy.h>

#include <cstdlib>

#include "framework/case/read_case.h"
#include "framework/compile/files.h"
#include "selftests/case/describe.h"

namespace kc {
namespace {

/// Nothing, if `read` refuses its input as it should: with an `Error`.
template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void expect_round_trip(const Call& call, const std::string& path) {
  write_case(path, call);
  const std::string before = describe(call);
  const std::string after = describe(read_case(path));
  if (before == after) return;
  fmt::print(stderr, "This call:\n{}\nwas read back as:\n{}\n", before, after);
  std::abort();
}

void fuzz(std::string_view input) {
  static const ScratchFolder folder;
  const std::string_view text = input.substr(0, input.find('\0'));
  // Without a slash, in either spelling, a case can name no file outside the folder.
  if (text.find('/') != text.npos || text.find("\\u002") != text.npos) return;

  const std::filesystem::path data = folder.path() / "data.npy";
  std::filesystem::remove(data);
  if (text.size() < input.size()) {
    write_file(data, input.substr(text.size() + 1));
    unless_refused([&] { return read_npy(data); });
  }
  const cases::Context context{
      .folder = folder.path(), .max_buffer_bytes = 1 << 12, .max_total_bytes = 1 << 14};
  if (const auto call = unless_refused([&] { return cases::parse_case(text, context); })) {
    expect_round_trip(*call, folder.path() / "written.json");
  }
}

}  // namespace
}  // namespace kc

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  kc::fuzz({data, size});
  return 0;
}
