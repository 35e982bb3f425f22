#include <kernelcheck/constant.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "framework/core/fail.h"

namespace kc {
namespace {

struct TypeName {
  DType dtype;
  std::string_view cuda;
  std::string_view opencl;
};

constexpr std::array<TypeName, 17> kTypeNames{{
    {e4m3, "__nv_fp8_e4m3", ""},
    {e5m2, "__nv_fp8_e5m2", ""},
    {f16, "__half", "half"},
    {bf16, "__nv_bfloat16", ""},
    {f32, "float", "float"},
    {f64, "double", "double"},
    {c64, "float2", "float2"},
    {c128, "double2", "double2"},
    {i8, "signed char", "char"},
    {i16, "short", "short"},
    {i32, "int", "int"},
    {i64, "long long", "long"},
    {u8, "unsigned char", "uchar"},
    {u16, "unsigned short", "ushort"},
    {u32, "unsigned int", "uint"},
    {u64, "unsigned long long", "ulong"},
    {structure, "", ""},
}};

struct Spell {
  Language language;

  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(bool value) const { return value ? "1" : "0"; }

  std::string operator()(std::int64_t value) const {
    // A literal has no sign, and this one's magnitude fits no signed type.
    if (value == std::numeric_limits<std::int64_t>::min())
      return fmt::format("({} - 1)", value + 1);
    return fmt::to_string(value);
  }

  std::string operator()(std::uint64_t value) const {
    return fmt::format("{}{}", value, value > std::numeric_limits<std::int64_t>::max() ? "u" : "");
  }

  template <std::floating_point T>
  std::string operator()(T value) const {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
    std::string text = fmt::to_string(value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return std::is_same_v<T, float> ? text + "f" : text;
  }

  std::string operator()(DType dtype) const {
    const TypeName& names = *std::ranges::find(kTypeNames, dtype, &TypeName::dtype);
    const std::string_view name = language == Language::opencl_c ? names.opencl : names.cuda;
    if (name.empty()) {
      fail(
          "{} has no type for {}; give a type's name as a string, or leave the source out with "
          "only()",
          to_string(language), to_string(dtype));
    }
    return std::string(name);
  }
};

}  // namespace

std::string Constant::as_define(Language language) const {
  return std::visit(Spell{language}, value_);
}

std::string Constant::as_template_argument() const {
  if (const bool* flag = std::get_if<bool>(&value_)) return *flag ? "true" : "false";
  return as_define(Language::cuda);
}

}  // namespace kc
