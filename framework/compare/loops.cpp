#include "framework/compare/loops.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

#include "framework/core/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/compare/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kc::HWY_NAMESPACE {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
void widen_as(const std::byte* elements, std::span<double> numbers) {
  const T* HWY_RESTRICT from = reinterpret_cast<const T*>(elements);
  double* HWY_RESTRICT to = numbers.data();
  for (std::size_t i = 0; i < numbers.size(); ++i) to[i] = static_cast<double>(widened(from[i]));
}

using Widen = void (*)(const std::byte*, std::span<double>);

void widen(DType dtype, const std::byte* elements, std::span<double> numbers) {
  with_number_type(dtype, []<class T>() -> Widen {
    if constexpr (detail::Complex<T>) {
      return nullptr;
    } else {
      return widen_as<T>;
    }
  })(elements, numbers);
}

void measure(Batch& batch, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const double error = std::abs(batch.actual[i] - batch.expected[i]);
    const double size = std::abs(batch.expected[i]);
    const double unless_equal = error <= DBL_MAX ? error : kInfinity;
    batch.error[i] = batch.actual[i] == batch.expected[i] ? 0 : unless_equal;
    batch.size[i] = size <= DBL_MAX ? size : 0;
  }
}

std::int64_t allow(Batch& batch, double atol, double rtol) {
  std::int64_t beyond = 0;
  for (std::size_t i = 0, count = batch.count; i < count; ++i) {
    const double allowed = atol + rtol * batch.size[i];
    batch.allowed[i] = allowed < DBL_MAX ? allowed : DBL_MAX;
    beyond += batch.error[i] > batch.allowed[i] ? 1 : 0;
  }
  return beyond;
}

void divide(const Batch& batch, double* HWY_RESTRICT ratios) {
  for (std::size_t i = 0, count = batch.count; i < count; ++i) {
    const double error = batch.error[i];
    const double ratio = error / batch.allowed[i];
    const double finite = ratio < DBL_MAX ? ratio : DBL_MAX;
    ratios[i] = error == 0 || error == kInfinity ? error : finite;
  }
}

void mark(const Batch& batch, std::uint64_t* words) {
  for (std::size_t first = 0; first < batch.count; first += 64) {
    std::uint64_t word = 0;
    for (std::uint64_t i = 0, count = std::min<std::size_t>(batch.count - first, 64); i < count;
         ++i) {
      word |= std::uint64_t{batch.error[first + i] > batch.allowed[first + i]} << i;
    }
    words[first / 64] = word;
  }
}

std::int64_t count_above(std::span<const double> numbers, double limit) {
  std::int64_t above = 0;
  for (const double number : numbers) above += number > limit ? 1 : 0;
  return above;
}

Loops::Counts count_above_each(std::span<const double> numbers, const Loops::Limits& limits) {
  Loops::Counts above{};
  for (const double number : numbers) {
    for (std::size_t i = 0; i < limits.size(); ++i) above[i] += number > limits[i] ? 1 : 0;
  }
  return above;
}

Loops make_loops() { return {widen, measure, allow, divide, mark, count_above, count_above_each}; }

}  // namespace
}  // namespace kc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc {
HWY_EXPORT(make_loops);
const Loops& loops() {
  static const Loops kLoops = HWY_DYNAMIC_DISPATCH(make_loops)();
  return kLoops;
}
}  // namespace kc
#endif
