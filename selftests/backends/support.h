#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>
#include <kernelcheck/kernel.h>

#include <numeric>
#include <typeinfo>
#include <vector>

namespace kc {

/// 0, 1, 2 and so on.
inline Tensor<int> counting(int size) {
  Tensor<int> numbers = zeros<int>({size});
  std::iota(numbers.data(), numbers.data() + size, 0);
  return numbers;
}

template <class T>
std::vector<T> elements(const Tensor<T>& tensor) {
  std::vector<T> all;
  all.reserve(tensor.size());
  for (std::int64_t i = 0; i < tensor.size(); ++i) all.push_back(tensor[i]);
  return all;
}

/// The message of what `action` throws, which must be an `Exception` and no class derived from it:
/// whether a test fails or skips turns on that.
template <class Exception, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(typeid(error), typeid(Exception)) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace kc
