#pragma once

#include <kernelcheck/dtype.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace kc {

/// Where in a struct a pointer goes: `&Params::x`, `{&Params::rows, 2}` or an offset in bytes.
struct Field {
  template <class Struct, class Member>
  Field(Member Struct::* member) : Field(member, std::type_identity<Member>{}, 0) {}
  template <class Struct, class Element, std::size_t N>
  Field(Element (Struct::*array)[N], std::integral auto index)
      : Field(array, std::type_identity<Element>{}, checked(index, N)) {}
  template <class Struct, class Element, std::size_t N>
  Field(std::array<Element, N> Struct::* array, std::integral auto index)
      : Field(array, std::type_identity<Element>{}, checked(index, N)) {}
  Field(std::integral auto bytes) : offset(static_cast<std::int64_t>(bytes)) {}

  std::int64_t offset = 0;
  std::optional<std::size_t> struct_size;  ///< Unknown for an offset in bytes.
  std::optional<ElementType> pointee;      ///< Set for a pointer to a built-in number type.

 private:
  static std::int64_t checked(std::int64_t index, std::size_t length);

  template <class Struct, class Member, class Slot>
  Field(Member Struct::* member, std::type_identity<Slot>, std::int64_t index)
      : struct_size(sizeof(Struct)) {
    static_assert(std::is_pointer_v<Slot> || std::is_same_v<Slot, std::uintptr_t> ||
                      std::is_same_v<Slot, unsigned long long>,
                  "this member cannot hold a pointer; for an array, write {&Struct::array, index}");
    alignas(Struct) std::byte object[sizeof(Struct)];
    const auto* address = &(reinterpret_cast<const Struct*>(object)->*member);
    offset = reinterpret_cast<const std::byte*>(address) - object + index * 8;
    if constexpr (std::is_pointer_v<Slot> && std::is_arithmetic_v<std::remove_pointer_t<Slot>>) {
      pointee = element_type_of<std::remove_pointer_t<Slot>>;
    }
  }
};

}  // namespace kc
