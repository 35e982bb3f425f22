#include <kernelcheck/rng.h>

#include <algorithm>
#include <array>
#include <boost/integer.hpp>
#include <limits>
#include <numbers>

#include "framework/core/allocate.h"
#include "framework/core/fail.h"
#include "framework/core/numbers.h"

namespace kc {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "bounds must hold 64-bit integers");

/// Output `counter` of SplitMix64 from the state `key`. It needs no earlier output.
constexpr std::uint64_t word(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t z = key + (counter + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

constexpr std::uint64_t kFractionBits = (std::uint64_t{1} << 52) - 1;

/// In [1, 2), from the low 52 bits.
double one_to_two(std::uint64_t bits) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | (bits & kFractionBits));
}

// The C library's log and sin differ in their last bits between versions; these series do not.

double portable_log(double x) {
  // x = m * 2^exponent with m within a factor of sqrt(2) of 1, and log(m) = 2 atanh(s).
  constexpr auto kLeast = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const std::uint64_t above = std::bit_cast<std::uint64_t>(x) - kLeast;
  const std::int32_t exponent = static_cast<std::int32_t>(above >> 32) >> 20;
  const auto m = std::bit_cast<double>((above & kFractionBits) + kLeast);
  const double s = (m - 1) / (m + 1);
  double series = 0;
  for (int n = 17; n >= 1; n -= 2) series = series * (s * s) + 1.0 / n;
  return 2 * s * series + exponent * std::numbers::ln2;
}

/// For |x| <= pi/4.
double portable_sin(double x) {
  double series = 1;
  for (int n = 14; n >= 2; n -= 2) series = 1 - series * (x * x * (1.0 / (n * (n + 1))));
  return x * series;
}

/// Values are made a block at a time, in loops without dependencies that the compiler vectorises.
constexpr std::size_t kBlock = 128;
using Block = std::array<double, kBlock>;
using Words = std::array<std::uint64_t, kBlock>;

Words words(std::uint64_t key, std::uint64_t first) {
  Words block;
  for (std::size_t i = 0; i < kBlock; ++i) block[i] = word(key, first + i);
  return block;
}

Block uniform_block(const Words& bits, double lo, double hi) {
  Block block;
  for (std::size_t i = 0; i < kBlock; ++i) {
    const double u = one_to_two(bits[i]) - 1;
    // hi - lo could overflow.
    block[i] = std::min(std::max(lo * (1 - u) + hi * u, lo), hi);
  }
  return block;
}

/// Box and Muller's transform, with the angle drawn from a quarter turn and then reflected.
Block normal_block(const Words& bits, double mean, double stddev) {
  constexpr std::size_t kPairs = kBlock / 2;
  Block block;
  for (std::size_t i = 0; i < kPairs; ++i) {
    const std::uint64_t turn = bits[kPairs + i];
    const double length = std::sqrt(-2 * portable_log(2 - one_to_two(bits[i])));
    const auto radius =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(length) ^ (turn >> 63 << 63));
    const double sine = portable_sin((one_to_two(turn) - 1.5) * (std::numbers::pi / 2));
    const auto x = std::bit_cast<std::uint64_t>(radius * std::sqrt(1 - sine * sine));
    const auto y = std::bit_cast<std::uint64_t>(radius * sine);
    const std::uint64_t swap = (x ^ y) & -((turn >> 62) & 1);
    block[i] = mean + stddev * std::bit_cast<double>(x ^ swap);
    block[kPairs + i] = mean + stddev * std::bit_cast<double>(y ^ swap);
  }
  return block;
}

template <class T, class MakeBlock>
void fill_floats(const AnyTensor& tensor, std::uint64_t key, const MakeBlock& make_block) {
  using Wide = decltype(widened(T{}));
  auto* values = reinterpret_cast<T*>(tensor.data());
  const std::size_t count = tensor.storage->size() / sizeof(T);
  for (std::size_t first = 0; first < count; first += kBlock) {
    const Block block = make_block(words(key, first));
    const std::size_t length = std::min(kBlock, count - first);
    for (std::size_t i = 0; i < length; ++i) values[first + i] = T(static_cast<Wide>(block[i]));
  }
}

/// Lemire's method: the high half of a product, drawn again in the few cases that would bias it.
template <class T>
void fill_integers(const AnyTensor& tensor, std::uint64_t key, T lo, T hi) {
  const auto least = static_cast<std::uint64_t>(+lo);
  const std::uint64_t choices = static_cast<std::uint64_t>(+hi) - least + 1;  // 0 stands for 2^64.
  const std::uint64_t biased_below = choices == 0 ? 0 : -choices % choices;
  auto* values = reinterpret_cast<T*>(tensor.data());
  for (std::int64_t i = 0, count = tensor.size(); i < count; ++i) {
    std::uint64_t bits = word(key, i);
    while (bits * choices < biased_below) bits = word(bits, 0);
    const auto scaled = static_cast<std::uint64_t>((__uint128_t{bits} * choices) >> 64);
    values[i] = static_cast<T>(least + (choices == 0 ? bits : scaled));
  }
}

/// The least value of `T` that is not below `bound`.
template <class T>
long double round_up(long double bound) {
  if constexpr (std::is_integral_v<T>) {
    return std::ceil(bound);
  } else {
    using Bits = typename boost::uint_t<8 * sizeof(T)>::exact;
    const T nearest = round_to<T>(bound);
    if (widened(nearest) >= bound) return widened(nearest);
    const auto bits = static_cast<Bits>(std::bit_cast<Bits>(nearest) + (bound > 0 ? 1 : -1));
    return widened(std::bit_cast<T>(bits));
  }
}

template <class T>
void fill_uniform(const AnyTensor& tensor, std::uint64_t key, long double lo, long double hi) {
  const std::string_view type = to_string(tensor.type.dtype);
  const long double least = widened(std::numeric_limits<T>::lowest());
  const long double most = widened(std::numeric_limits<T>::max());
  if (!(least <= lo && lo <= hi && hi <= most)) {
    fail("uniform was given [{}, {}], but for {} it takes {} <= lo <= hi <= {}",
         static_cast<double>(lo), static_cast<double>(hi), type,
         widened(std::numeric_limits<T>::lowest()), widened(std::numeric_limits<T>::max()));
  }
  const long double first = round_up<T>(lo);
  const long double last = -round_up<T>(-hi);
  if (first > last) {
    fail("uniform was given [{}, {}], in which {} has no value; widen it", static_cast<double>(lo),
         static_cast<double>(hi), type);
  }
  if constexpr (std::is_integral_v<T>) {
    fill_integers(tensor, key, static_cast<T>(first), static_cast<T>(last));
  } else {
    fill_floats<T>(tensor, key, [&](const Words& bits) {
      return uniform_block(bits, static_cast<double>(first), static_cast<double>(last));
    });
  }
}

DType part_type(DType dtype) { return dtype == c64 ? f32 : dtype == c128 ? f64 : dtype; }

}  // namespace

Rng::Rng(std::uint64_t seed) : key_(word(seed, 0)) {}

Rng::Rng(std::uint64_t seed, std::string_view name) : Rng(Rng(seed).stream(name)) {}

Rng Rng::stream(std::string_view name) const {
  std::uint64_t seed = ~key_;
  for (const unsigned char letter : name) seed = word(seed, letter);
  return Rng(seed);
}

std::uint64_t Rng::next_key() { return word(key_, calls_++); }

AnyTensor Rng::uniform(DType dtype, const Shape& shape, long double lo, long double hi) {
  if (dtype == structure) fail("uniform makes numbers; for structs, use kc::from_function");
  AnyTensor tensor = allocate_tensor(ElementType::of(dtype), shape);
  with_number_type(part_type(dtype), [&]<class T>() {
    if constexpr (!detail::Complex<T>) fill_uniform<T>(tensor, next_key(), lo, hi);
  });
  return tensor;
}

AnyTensor Rng::normal(DType dtype, const Shape& shape, double mean, double stddev) {
  if (!is_float(part_type(dtype))) {
    fail("normal makes floating-point numbers, not {}; use uniform, or cast", to_string(dtype));
  }
  if (!std::isfinite(mean) || !std::isfinite(stddev) || stddev < 0) {
    fail("normal was given mean {} and stddev {}; both must be finite, and stddev not negative",
         mean, stddev);
  }
  AnyTensor tensor = allocate_tensor(ElementType::of(dtype), shape);
  with_type<fp8_e4m3, fp8_e5m2, half, bfloat16, float, double>(part_type(dtype), [&]<class T>() {
    fill_floats<T>(tensor, next_key(),
                   [&](const Words& bits) { return normal_block(bits, mean, stddev); });
  });
  return tensor;
}

}  // namespace kc
