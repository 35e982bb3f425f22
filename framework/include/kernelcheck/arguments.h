#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/field.h>
#include <kernelcheck/out_of_line.h>
#include <kernelcheck/tensor.h>

#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace kc {

struct InnerPointer;

/// A device pointer to a tensor, as `kc::in`, `out`, `inout` and `scratch` make it, or null.
struct Pointer {
  Pointer(std::nullptr_t);
  /// Throws if the elements of an `out` tensor overlap each other.
  Pointer(AnyTensor elements, Direction use, std::string label = {});
  KC_DECLARE_COPIES(Pointer);

  /// Makes `field` of the tensor's element `flat` point to `target` on the device.
  Pointer& set_pointer(std::int64_t flat, const Field& field, Pointer target) &;
  Pointer set_pointer(std::int64_t flat, const Field& field, Pointer target) &&;

  AnyTensor tensor;  ///< Without storage in a null pointer.
  Direction direction = Direction::in;
  std::string name;
  std::int64_t position = 0;  ///< Of the element pointed to, in the tensor's storage.
  std::vector<InnerPointer> inner;
};

struct InnerPointer {
  std::size_t at;  ///< Byte offset in the value or storage that holds it.
  Pointer target;
};

/// Moves the address by whole elements, within the storage. All of the tensor stays accessible.
Pointer operator+(Pointer pointer, std::int64_t elements);
Pointer operator-(Pointer pointer, std::int64_t elements);

/// Any argument, before it is part of a call.
struct Value {
  Value(Pointer pointer);
  Value(ElementType type, std::span<const std::byte> bytes, std::string name);
  KC_DECLARE_COPIES(Value);

  /// Makes `field` of this struct point to `target` on the device.
  Value& set_pointer(const Field& field, Pointer target) &;
  Value set_pointer(const Field& field, Pointer target) &&;

  Argument argument;  ///< Without its relocations, which come from `inner`.
  std::vector<InnerPointer> inner;
};

namespace detail {

template <class T>
inline constexpr bool is_tensor = std::is_same_v<T, AnyTensor>;
template <class T>
inline constexpr bool is_tensor<Tensor<T>> = true;

template <class T>
concept SomeTensor = is_tensor<std::remove_cvref_t<T>>;

inline AnyTensor untyped(const AnyTensor& tensor) { return tensor; }
template <class T>
AnyTensor untyped(const Tensor<T>& tensor) {
  return tensor.any();
}

/// Throws if only `pointer` and the temporary that it was made from hold the storage.
void require_view(const Pointer& pointer);

template <class T>
Pointer output(T&& tensor, Direction direction, std::string name) {
  using Given = std::remove_reference_t<T>;
  static_assert(!std::is_const_v<Given> || std::is_same_v<Given, const AnyTensor>,
                "the kernel writes to kc::out and kc::inout; declare the tensor without const");
  Pointer pointer(untyped(tensor), direction, std::move(name));
  if constexpr (!std::is_lvalue_reference_v<T>) require_view(pointer);
  return pointer;
}

Value local(ElementType type, std::int64_t count, std::string name);
Value converted(const Value& number, DType dtype);

}  // namespace detail

/// Read-only.
template <detail::SomeTensor T>
Pointer in(const T& tensor, std::string name = {}) {
  return {detail::untyped(tensor), Direction::in, std::move(name)};
}

/// Starts undefined, and must be written completely.
template <detail::SomeTensor T>
Pointer out(T&& tensor, std::string name = {}) {
  return detail::output(std::forward<T>(tensor), Direction::out, std::move(name));
}

/// Starts with the tensor's contents, and is copied back.
template <detail::SomeTensor T>
Pointer inout(T&& tensor, std::string name = {}) {
  return detail::output(std::forward<T>(tensor), Direction::inout, std::move(name));
}

/// Starts undefined, but for what the test set, and is neither judged nor copied back.
template <detail::SomeTensor T>
Pointer scratch(const T& tensor, std::string name = {}) {
  return {detail::untyped(tensor), Direction::scratch, std::move(name)};
}

/// A read-only array of pointers, as a `float* const*` parameter takes.
Pointer pointers(std::vector<Pointer> targets, std::string name = {});

/// For an OpenCL `__local` pointer: `count` elements for each block.
template <class T = std::byte>
Value local(std::int64_t count, std::string name = {}) {
  return detail::local(element_type_of<T>, count, std::move(name));
}

/// For an OpenCL `image2d_t`: a tensor of shape {height, width} or {height, width, channels}, whose
/// rows may have gaps between them. Throws if OpenCL has no such image.
Value image(Pointer pixels, ImageFormat format = {});
/// For an `image1d_t` or an `image1d_buffer_t`: a tensor of shape {width} or {width, channels}.
Value image_1d(Pointer pixels, ImageFormat format = {});

/// A `Sampler` passes as it is too; this is for a name.
Value sampler(Sampler settings = {}, std::string name = {});

/// A number, enum or struct. These pass as they are too; this is for a name or `set_pointer`.
template <class T>
Value value(const T& object, std::string name = {}) {
  static_assert(!detail::SomeTensor<T>,
                "say how the kernel uses the tensor: kc::in, kc::out, kc::inout or kc::scratch");
  static_assert(
      !std::is_array_v<T> && !requires { typename T::element_type; },
      "a kernel cannot use host memory; pass kc::in(tensor), or a std::array by value");
  return {element_type_of<T>, std::as_bytes(std::span<const T, 1>(&object, 1)), std::move(name)};
}

/// `number`, converted as `cast` does to a type that is known only at run time.
template <class T>
Value scalar(DType dtype, const T& number, std::string name = {}) {
  return detail::converted(value(number, std::move(name)), dtype);
}

namespace detail {

inline Value to_value(const Value& argument) { return argument; }
inline Value to_value(const Pointer& argument) { return argument; }
inline Value to_value(const Sampler& argument) { return sampler(argument); }
inline Value to_value(std::nullptr_t) { return Pointer(nullptr); }
template <class T>
Value to_value(const T& argument) {
  return value(argument);
}

}  // namespace detail

}  // namespace kc
