#pragma once

#include <kernelcheck/tensor.h>

#include <cstdint>
#include <string_view>

namespace kc {

/// Random tensors, with the same bits on every machine. Each call gives new values, which depend
/// on how many calls came before it but not on their sizes. A complex element has two such values.
class Rng {
 public:
  explicit Rng(std::uint64_t seed);
  /// The same as `Rng(seed).stream(name)`.
  Rng(std::uint64_t seed, std::string_view name);

  /// An independent generator, the same whatever this one has drawn so far.
  Rng stream(std::string_view name) const;

  /// From [lo, hi], both included. Throws if the type cannot hold a bound, or has no value between
  /// them. The bounds are `long double`, which keeps any 64-bit integer exact.
  AnyTensor uniform(DType dtype, const Shape& shape, long double lo, long double hi);
  template <class T>
  Tensor<T> uniform(const Shape& shape, long double lo, long double hi) {
    return Tensor<T>(uniform(dtype_of<T>, shape, lo, hi));
  }

  /// For floating-point and complex types.
  AnyTensor normal(DType dtype, const Shape& shape, double mean = 0, double stddev = 1);
  template <class T>
  Tensor<T> normal(const Shape& shape, double mean = 0, double stddev = 1) {
    return Tensor<T>(normal(dtype_of<T>, shape, mean, stddev));
  }

 private:
  std::uint64_t next_key();

  std::uint64_t key_;
  std::uint64_t calls_ = 0;
};

}  // namespace kc
