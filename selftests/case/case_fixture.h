#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/case.h>
#include <kernelcheck/kernel.h>

#include "framework/compile/files.h"
#include "selftests/core/expect_error.h"

namespace kc {

/// Gives a test a folder with an awkward name.
class CaseTest : public testing::Test {
 protected:
  CaseTest() { std::filesystem::create_directory(path("")); }

  std::string path(const std::string& name) const { return folder_.path() / "my café, $1" / name; }

  std::string write(const std::string& name, const std::string& contents) const {
    write_file(path(name), contents);
    return path(name);
  }

  Call read(const std::string& text, std::uint64_t seed = 0) const {
    return read_case(write("case.json", text), seed);
  }

  /// `more` is further keys, each followed by a comma.
  static std::string with_arguments(const std::string& arguments, const std::string& more = "") {
    return "{" + more + R"("source": "k.cl", "entry": "k", "grid": [1], "block": [1], "args": [)" +
           arguments + "]}";
  }

 private:
  ScratchFolder folder_;
};

template <class T>
Tensor<T> tensor_of(const Call& call, std::size_t region = 0) {
  const Region& found = call.alternatives.at(0).regions.at(region);
  return Tensor<T>({found.type, found.layout, call.buffers.at(found.buffer).contents->clone()});
}

}  // namespace kc
