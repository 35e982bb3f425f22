// Compiles only when none of these macros is defined.

#include <kernelcheck/kernel.h>

kc::Call misuse(const kc::Kernel& kernel, const kc::Tensor<float>& x) {
#if defined(HOST_POINTER)
  return kernel({1, 1}, x.data());
#elif defined(HOST_SPAN)
  return kernel({1, 1}, std::span(x.data(), 1));
#elif defined(BARE_TENSOR)
  return kernel({1, 1}, x);
#elif defined(CONST_OUTPUT)
  return kernel({1, 1}, kc::out(x));
#else
  return kernel({1, 1}, kc::in(x));
#endif
}
