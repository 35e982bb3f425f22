#include "framework/ptx/syntax.h"

#include <utility>

namespace kc::ptx {
namespace {

template <class T, std::size_t N>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[N], std::string_view name) {
  for (const auto& [key, value] : table) {
    if (key == name) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"b32", {bits, 4}},          {"b64", {bits, 8}},         {"b16", {bits, 2}},
      {"b8", {bits, 1}},           {"b128", {bits, 16}},       {"u32", {unsigned_int, 4}},
      {"u64", {unsigned_int, 8}},  {"u16", {unsigned_int, 2}}, {"u8", {unsigned_int, 1}},
      {"s32", {signed_int, 4}},    {"s64", {signed_int, 8}},   {"s16", {signed_int, 2}},
      {"s8", {signed_int, 1}},     {"f32", {floating, 4}},     {"f64", {floating, 8}},
      {"f16", {floating, 2}},      {"bf16", {floating, 2}},    {"f16x2", {bits, 4}},
      {"bf16x2", {bits, 4}},       {"pred", {predicate, 1}},   {"texref", {opaque, 8}},
      {"samplerref", {opaque, 8}}, {"surfref", {opaque, 8}},
  };
  return look_up(kTypes, name);
}

std::optional<Space> space_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Space> kSpaces[] = {
      {"reg", Space::reg},           {"global", Space::global},
      {"shared", Space::shared},     {"shared::cta", Space::shared},
      {"local", Space::local},       {"const", Space::constant},
      {"param", Space::param},       {"param::entry", Space::param},
      {"param::func", Space::param},
  };
  return look_up(kSpaces, name);
}

const Function* Module::find_function(std::string_view name) const {
  if (const auto alias = aliases.find(name); alias != aliases.end()) name = alias->second;
  const auto found = function_index.find(name);
  return found == function_index.end() ? nullptr : &functions[found->second];
}

}  // namespace kc::ptx
