#pragma once

// Left implicit, a class's copies, moves and destructor are compiled again in every test file, with
// those of all its members. These macros have the library compile them once.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KC_DECLARE_COPIES(Type)     \
  Type(const Type&);                \
  Type(Type&&) noexcept;            \
  Type& operator=(const Type&);     \
  Type& operator=(Type&&) noexcept; \
  ~Type()

#define KC_DEFINE_COPIES(Type)                      \
  Type::Type(const Type&) = default;                \
  Type::Type(Type&&) noexcept = default;            \
  Type& Type::operator=(const Type&) = default;     \
  Type& Type::operator=(Type&&) noexcept = default; \
  Type::~Type() = default
// NOLINTEND(bugprone-macro-parentheses)
