#include <kernelcheck/npy.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <fstream>

#include "framework/case/npy_header.h"
#include "framework/core/allocate.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

static_assert(std::endian::native == std::endian::little);

void reverse_each(std::span<std::byte> bytes, std::size_t size) {
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    std::ranges::reverse(bytes.subspan(at, size));
  }
}

/// NumPy's long double is the platform's, as ours is.
AnyTensor narrowed(const AnyTensor& long_doubles, ElementType type, const std::string& path) {
  static_assert(sizeof(long double) == 2 * sizeof(double));
  AnyTensor tensor = allocate_tensor(type, long_doubles.shape());
  const auto* wide = reinterpret_cast<const long double*>(long_doubles.data());
  const std::size_t count = tensor.storage->size() / sizeof(double);
  std::transform(wide, wide + count, reinterpret_cast<double*>(tensor.data()),
                 [&](long double value) {
                   if (std::isfinite(value) && std::abs(value) > DBL_MAX)
                     fail("cannot read {}: its long double {:g} does not fit in f64", path, value);
                   return static_cast<double>(value);
                 });
  return tensor;
}

AnyTensor from_fortran_order(AnyTensor tensor) {
  std::int64_t stride = 1;
  for (int axis = 0; axis < tensor.shape().rank(); ++axis) {
    tensor.layout.strides[axis] = stride;
    stride *= tensor.shape()[axis];
  }
  return tensor.compact();
}

/// A `bf16` is the upper half of an `f32`. Arithmetic could change a NaN's bits.
AnyTensor widened_to_f32(const AnyTensor& dense) {
  AnyTensor wide = allocate_tensor(ElementType::of(f32), dense.shape());
  const auto* halves = reinterpret_cast<const std::uint16_t*>(dense.data());
  std::transform(halves, halves + dense.size(), reinterpret_cast<std::uint32_t*>(wide.data()),
                 [](std::uint32_t bits) { return bits << 16; });
  return wide;
}

}  // namespace

AnyTensor read_npy(const std::string& path) {
  const NpyHeader header = read_npy_header(path);
  AnyTensor tensor = allocate_tensor({header.type.dtype, header.item_size}, header.shape);
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(header.data_offset));
  if (!file.read(reinterpret_cast<char*>(tensor.data()),
                 static_cast<std::streamsize>(tensor.storage->size()))) {
    fail("cannot read {}: it changed while it was read", path);
  }
  if (header.big_endian && header.type.dtype != structure) {
    reverse_each(tensor.storage->bytes(),
                 header.item_size / (is_complex(header.type.dtype) ? 2 : 1));
  }
  if (header.item_size != header.type.size) tensor = narrowed(tensor, header.type, path);
  return header.fortran_order ? from_fortran_order(tensor) : tensor;
}

void write_npy(const std::string& path, const AnyTensor& tensor) {
  AnyTensor dense = tensor.layout.is_contiguous() ? tensor : tensor.compact();
  if (dense.type.dtype == bf16) dense = widened_to_f32(dense);
  if (is_fp8(dense.type.dtype)) dense = dense.cast(f32);
  const std::string header = npy_header(dense.type, dense.shape());
  const std::string_view data(reinterpret_cast<const char*>(dense.data()),
                              dense.size() * dense.type.size);
  if (!(std::ofstream(path, std::ios::binary) << header << data << std::flush)) {
    fail("cannot write {}: {}", path, std::generic_category().message(errno));
  }
}

}  // namespace kc
