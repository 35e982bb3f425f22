#pragma once

#include <kernelcheck/kernelcheck.h>  // tensors, kernels, the fixture, matchers
// These two are opt-in, as Eigen and RapidCheck are slow to compile.
#include <kernelcheck/eigen.h>     // as_eigen, half, bfloat16
#include <kernelcheck/property.h>  // kc::draw and the generators

inline const kc::Kernel scale{"scale", {"kernels.cl"}};
