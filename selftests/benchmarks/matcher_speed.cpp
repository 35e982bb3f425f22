// Times the matchers beside what users would write with Eigen; docs/performance.md has the method.

#include <kernelcheck/all_close.h>
#include <kernelcheck/eigen.h>
#include <kernelcheck/error_matchers.h>
#include <kernelcheck/rng.h>

#include <cstring>
#include <string_view>

#include "framework/core/parallel.h"
#include "selftests/benchmarks/simd_option.h"
#include "selftests/benchmarks/table.h"

namespace kc::benchmarks {
namespace {

constexpr std::int64_t kLarge = 1 << 24;

/// What memory allows: two buffers read on all cores, by the C library's SIMD loop.
double reading_ms(const Timer& timer, const AnyTensor& tensor) {
  const AnyTensor copy = tensor.clone();
  const auto is_same = [&](std::int64_t begin, std::int64_t end) -> int {
    return std::memcmp(tensor.data() + begin, copy.data() + begin, end - begin) == 0;
  };
  return timer.ms([&] {
    return std::ranges::min(
               in_parallel(std::ssize(*tensor.storage), Storage::kAlignment, is_same)) == 1;
  });
}

template <class T>
void time_type(std::int64_t size, const Timer& timer) {
  const auto expected = Rng(1).normal<T>({size});
  const double rtol = default_rtol(dtype_of<T>);
  const auto scaled = [&](double factor) {
    return from_function<T>({size},
                            [&](auto i) { return static_cast<double>(expected[i]) * factor; });
  };
  const Tensor<T> right = scaled(1 + rtol / 4);
  const Tensor<T> wrong = scaled(2);

  using Array = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
  const Array a(right.data(), size);
  const Array b(expected.data(), size);
  const T bound(rtol);
  const double eigen = timer.ms([&] { return ((a - b).abs() <= bound + bound * b.abs()).all(); });
  const auto named = [&](std::string_view work) {
    return fmt::format("{}, {} x {}", work, size, to_string(dtype_of<T>));
  };
  const auto row = [&](std::string_view work, const auto& holds) {
    print_row(named(work), timer.ms(holds), eigen);
  };
  // This is what EXPECT_THAT does, less the recording of the failure.
  const auto expect = [](const auto& actual, auto matcher) -> bool {
    return testing::internal::MakePredicateFormatterFromMatcher(std::move(matcher))("y", actual);
  };
  const double passing = timer.ms([&] { return expect(right, AllClose(expected)); });
  const double failing = timer.ms([&] { return !expect(wrong, AllClose(expected)); });
  const bool is_large = size == kLarge;
  print_row(named("AllClose"), passing, eigen, is_large ? Target{.times_faster = 2} : Target{});
  print_row(named("AllClose, all wrong, beside passing"), failing, passing,
            is_large ? Target{.at_most_times = 4} : Target{});
  if (is_large) print_row(named("only reading both sides"), reading_ms(timer, right.any()), eigen);
  if constexpr (std::is_same_v<T, float>) {
    row("AllClose of an Eigen expression",
        [&] { return expect(wrong, AllClose(2.0f * as_eigen(expected))); });
    row("AllClose in ULPs", [&] { return expect(right, AllClose(expected, {.ulps = 1000})); });
    row("BitwiseEqual", [&] { return expect(right, BitwiseEqual(right)); });
    row("StatisticallyClose", [&] { return expect(right, StatisticallyClose(expected)); });
  }
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [&](const Timer& timer) {
    apply_simd_option(argc, argv);
    print_heading("Matcher", "Eigen's `all()`");
    for (const std::int64_t size : {std::int64_t{1000}, kLarge}) {
      time_type<kc::half>(size, timer);
      time_type<float>(size, timer);
      time_type<double>(size, timer);
      if (timer.is_smoke) break;
    }
  });
}
