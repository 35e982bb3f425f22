#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/execute.h>
#include <kernelcheck/kernel.h>

#include <source_location>
#include <string>

namespace kc::cpu_test {

/// Kernels named `k`. In PTX, `body` may use `%r0`.., `%rd0`.., `%p0`.., `%f0`.. and `%h0`..;
/// `%t` holds the thread's index, and `%x` and `%y` the two pointer parameters.
Kernel ptx(const std::string& body, const std::string& declarations = "",
           std::source_location where = std::source_location::current());
Kernel opencl(const std::string& text,
              std::source_location where = std::source_location::current());
Kernel cuda(const std::string& text, std::source_location where = std::source_location::current());

/// Fills the call's outputs.
Result try_run(const Call& call, const RunOptions& options = {});
/// Likewise, and expects no finding.
Result run(const Call& call, const RunOptions& options = {});

/// Runs `body` on one block. Each thread's `%r0` is its result.
std::vector<std::uint32_t> run_threads(const std::string& body, int threads = 32,
                                       const std::string& declarations = "");
std::vector<Finding> findings_of(const std::string& body, int threads = 32,
                                 const std::string& declarations = "");

/// Calls `test` with the cpu device on each SIMD target that this machine has.
void for_each_simd_target(const std::function<void()>& test);

template <class Function>
std::vector<std::uint32_t> for_threads(int threads, const Function& value_of) {
  std::vector<std::uint32_t> values(threads);
  for (int thread = 0; thread < threads; ++thread) values[thread] = value_of(thread);
  return values;
}

template <class... Parts>
auto Is(FindingKind kind, const Parts&... parts) {
  return testing::AllOf(testing::Field(&Finding::kind, kind),
                        testing::Field(&Finding::message, testing::HasSubstr(parts))...);
}

template <class... Parts>
auto IsOnly(FindingKind kind, const Parts&... parts) {
  return testing::ElementsAre(Is(kind, parts...));
}

}  // namespace kc::cpu_test
