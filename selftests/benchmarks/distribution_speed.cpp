// Times the two-sample Kolmogorov-Smirnov test beside SciPy's, on the same samples. `--python PATH`
// names an interpreter that has SciPy. docs/performance.md has the method.

#include <kernelcheck/distribution.h>
#include <kernelcheck/npy.h>
#include <kernelcheck/rng.h>

#include <cmath>
#include <sstream>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "selftests/benchmarks/simd_option.h"
#include "selftests/benchmarks/table.h"

namespace kc::benchmarks {
namespace {

// Prints the statistic, and the median of as many times as its argument says, in milliseconds.
constexpr const char* kScript = R"(
import numpy, scipy.stats, sys, timeit
a, b = numpy.load("a.npy"), numpy.load("b.npy")
test = lambda: scipy.stats.ks_2samp(a, b)
print(test().statistic, 1000 * numpy.median(timeit.repeat(test, number=1, repeat=int(sys.argv[1]))))
)";

void time_samples(const Timer& timer, const std::string& python, DType dtype, std::int64_t size) {
  Rng rng(1);
  const AnyTensor a = rng.normal(dtype, {size});
  const AnyTensor b = rng.normal(dtype, {size});
  const ScratchFolder folder;
  write_npy(folder.path() / "a.npy", a);
  write_npy(folder.path() / "b.npy", b);
  const ProcessResult scipy = run_process(
      {"/usr/bin/env", python, "-c", kScript, timer.is_smoke ? "1" : "11"}, folder.path());
  double statistic = 0;
  double scipy_ms = 0;
  if (!(std::istringstream(scipy.output) >> statistic >> scipy_ms))
    fail("SciPy failed:\n{}", scipy.output);

  const double ms = timer.ms([&] {
    const DistributionVerdict verdict = compare_distributions(a, b, {.smallest_difference = 0.1});
    return verdict.passed() && std::abs(verdict.statistic - statistic) < 1e-7;
  });
  print_row(fmt::format("{} x {} each", size, to_string(dtype)), ms, scipy_ms, {.times_faster = 5});
}

void time_all(const Timer& timer, const std::string& python) {
  const ScratchFolder folder;
  const ProcessResult version =
      run_process({"/usr/bin/env", python, "-c", "import scipy; print(scipy.__version__, end='')"},
                  folder.path());
  if (!version.succeeded) {
    fmt::print("skipped: two-sample KS, because {} has no SciPy; give --python PATH\n", python);
    return;
  }
  print_heading("Two-sample KS", fmt::format("SciPy {}", version.output));
  for (const std::int64_t size : {10'000, 1'000'000}) {
    for (const DType dtype : {f32, f64}) {
      time_samples(timer, python, dtype, size);
      if (timer.is_smoke) return;
    }
  }
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [&](const Timer& timer) {
    apply_simd_option(argc, argv);
    const std::filesystem::path python = option(argc, argv, "--python", "python3");
    time_all(timer, python.has_parent_path() ? absolute(python) : python);
  });
}
