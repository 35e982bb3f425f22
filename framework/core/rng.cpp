#include <kernelcheck/rng.h>

#include <algorithm>
#include <limits>

#include "framework/core/allocate.h"
#include "framework/core/fail.h"
#include "framework/core/float_environment.h"
#include "framework/core/numbers.h"
#include "framework/core/parts.h"
#include "framework/core/random_values.h"

namespace kc {
namespace {

using namespace random_values;

/// `fill` is given a word for each of the next numbers, and the place for those.
template <class T, class Fill>
void fill_blocks(const AnyTensor& tensor, std::uint64_t key, const Fill& fill) {
  const DefaultFloatEnvironment environment;
  auto* values = reinterpret_cast<T*>(tensor.data());
  const auto count = static_cast<std::int64_t>(tensor.storage->size() / sizeof(T));
  for_each_part(count, kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kBlock) {
      fill(words(key, first), std::span(values + first, std::min(kBlock, end - first)));
    }
  });
}

template <class T, class MakeBlock>
void fill_floats(const AnyTensor& tensor, std::uint64_t key, const MakeBlock& make_block) {
  using Wide = decltype(widened(T{}));
  fill_blocks<T>(tensor, key, [&](const Words& bits, std::span<T> values) {
    const Block block = make_block(bits);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = T(static_cast<Wide>(block[i]));
  });
}

/// Lemire's method: the high half of a product, drawn again in the few cases that would bias it.
template <class T>
void fill_integers(const AnyTensor& tensor, std::uint64_t key, T lo, T hi) {
  const auto least = static_cast<std::uint64_t>(+lo);
  const std::uint64_t choices = static_cast<std::uint64_t>(+hi) - least + 1;  // 0 stands for 2^64.
  const std::uint64_t biased_below = choices == 0 ? 0 : -choices % choices;
  fill_blocks<T>(tensor, key, [=](const Words& block, std::span<T> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::uint64_t bits = block[i];
      while (bits * choices < biased_below) bits = word(bits, 0);
      values[i] = static_cast<T>(least + (choices == 0 ? bits : below(bits, choices)));
    }
  });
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
