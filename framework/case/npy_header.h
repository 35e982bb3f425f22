#pragma once

#include <kernelcheck/dtype.h>
#include <kernelcheck/shape.h>

#include <string>

namespace kc {

/// What the start of a .npy file says of the array after it.
struct NpyHeader {
  ElementType type;  ///< As `read_npy` returns it.
  /// Of an element in the file. It is twice the type's for long doubles.
  std::size_t item_size = 0;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
  std::size_t data_offset = 0;
};

/// Throws `Error`, naming the file, unless it holds all the data that the header promises.
NpyHeader read_npy_header(const std::string& path);

/// The bytes that come before a row-major, little-endian array. `type` is one that NumPy has.
std::string npy_header(ElementType type, const Shape& shape);

}  // namespace kc
