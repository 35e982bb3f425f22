#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace kc::cpu {

namespace detail {
/// Throws `Error` when memory runs out.
void* allocate_zeroed(std::size_t bytes);
void release_zeroed(void* memory);
}  // namespace detail

/// Zeros that take memory only once they are touched, for shadows of large buffers.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size)
      : elements_(static_cast<T*>(detail::allocate_zeroed(size * sizeof(T)))) {}

  explicit operator bool() const { return elements_ != nullptr; }
  T* data() const { return elements_.get(); }
  T& operator[](std::size_t index) const { return elements_.get()[index]; }

 private:
  struct Free {
    void operator()(T* elements) const { detail::release_zeroed(elements); }
  };
  std::unique_ptr<T, Free> elements_;
};

}  // namespace kc::cpu
