#include "framework/compare/screen.h"

#include <cfloat>

#include "framework/core/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/compare/screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kc::HWY_NAMESPACE {
namespace {

template <bool kCountsSteps>
bool surely_passes(const Screen& screen, double actual, double expected) {
  const double error = std::abs(actual - expected);
  bool is_near = error <= screen.atol + screen.rtol * std::abs(expected);
  if constexpr (kCountsSteps) {
    const auto apart =
        std::bit_cast<std::uint64_t>(actual) - std::bit_cast<std::uint64_t>(expected);
    const auto steps = static_cast<std::uint64_t>(screen.steps);
    // A negative distance wraps around, so one test covers both directions.
    is_near |= apart + steps <= 2 * steps;
  }
  return is_near & (error <= DBL_MAX);
}

constexpr std::int64_t kGroup = 64;

// The processor's own prefetching leaves a part of the memory's bandwidth unused.
template <class T>
void prefetch_later_group(const T* elements) {
  constexpr std::size_t kAheadBytes = 1024;
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t at = 0; at < kGroup * sizeof(T); at += kLineBytes) {
    __builtin_prefetch(
        std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(elements) + kAheadBytes + at));
  }
}

template <class Actual, class Expected, bool kCountsSteps>
std::int64_t count_sure(const Screen screen, const Actual* actual, const Expected* expected,
                        std::int64_t count) {
  const auto all_pass = [&](std::int64_t first, std::int64_t length) HWY_ATTR {
    std::int64_t doubtful = 0;
    for (std::int64_t i = first; i < first + length; ++i) {
      doubtful +=
          surely_passes<kCountsSteps>(screen, widened(actual[i]), widened(expected[i])) ? 0 : 1;
    }
    return doubtful == 0;
  };
  std::int64_t first = 0;
  for (; first + kGroup <= count; first += kGroup) {
    prefetch_later_group(actual + first);
    prefetch_later_group(expected + first);
    if (!all_pass(first, kGroup)) return first;
  }
  return all_pass(first, count - first) ? count : first;
}

template <class Actual, class Expected>
std::int64_t screen_as(const Screen& screen, const std::byte* actual, const std::byte* expected,
                       std::int64_t count) {
  return (screen.steps > 0
              ? count_sure<Actual, Expected, true>
              : count_sure<Actual, Expected, false>)(screen,
                                                     reinterpret_cast<const Actual*>(actual),
                                                     reinterpret_cast<const Expected*>(expected),
                                                     count);
}

template <class Actual>
ScreenLoop loop_beside(DType expected) {
  if (expected == dtype_of<Actual>) return screen_as<Actual, Actual>;
  if (expected == f32) return screen_as<Actual, float>;
  return expected == f64 ? screen_as<Actual, double> : nullptr;
}

ScreenLoop choose_loop(DType actual, DType expected) {
  if (actual == f16) return loop_beside<half>(expected);
  if (actual == bf16) return loop_beside<bfloat16>(expected);
  if (actual == f32) return loop_beside<float>(expected);
  return actual == f64 ? loop_beside<double>(expected) : nullptr;
}

}  // namespace
}  // namespace kc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc {
HWY_EXPORT(choose_loop);
ScreenLoop screen_loop(DType actual, DType expected) {
  return HWY_DYNAMIC_DISPATCH(choose_loop)(actual, expected);
}
}  // namespace kc
#endif
