#pragma once

#include <kernelcheck/any_tensor.h>

#include <string>

namespace kc {

/// Reads an array that `numpy.save` wrote, as a row-major tensor. Booleans become `u8`, long
/// doubles `f64`, and raw bytes (`V12`) structs. Throws `Error`, naming the file and the cause.
AnyTensor read_npy(const std::string& path);

/// Writes every element in row-major order, whatever the mask. NumPy has no `bf16` or 8-bit float,
/// so those are widened to `f32`, which keeps every bit. Structs are written as raw bytes.
void write_npy(const std::string& path, const AnyTensor& tensor);

}  // namespace kc
