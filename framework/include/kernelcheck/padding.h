#pragma once

#include <cstddef>
#include <type_traits>

namespace kc::detail {

// These zero the padding of the `T` at `element`.

/// Errs towards padding: a member that is taken for it goes unchecked, but raises no false alarm.
template <class T>
void clear_possible_padding(std::byte* element) {
  if (std::has_unique_object_representations_v<T>) return;
  for (std::size_t at = 0; at < sizeof(T); ++at) {
    if (at % alignof(T) != 0 || std::is_empty_v<T>) element[at] = std::byte{0};
  }
}

template <class T>
void clear_padding(std::byte* element) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(reinterpret_cast<T*>(element));
#else
  clear_possible_padding<T>(element);
#endif
}

}  // namespace kc::detail
