#include <kernelcheck/dtype.h>
#include <kernelcheck/with_type.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <vector>

#include "framework/core/fail.h"

namespace kc {
namespace {

struct Description {
  std::string_view name;
  std::size_t size;
};

const Description& describe(DType dtype) {
  static constexpr std::array<Description, 17> kTypes{{{"e4m3", 1},
                                                       {"e5m2", 1},
                                                       {"f16", 2},
                                                       {"bf16", 2},
                                                       {"f32", 4},
                                                       {"f64", 8},
                                                       {"c64", 8},
                                                       {"c128", 16},
                                                       {"i8", 1},
                                                       {"i16", 2},
                                                       {"i32", 4},
                                                       {"i64", 8},
                                                       {"u8", 1},
                                                       {"u16", 2},
                                                       {"u32", 4},
                                                       {"u64", 8},
                                                       {"struct", 0}}};
  return kTypes.at(static_cast<std::size_t>(dtype));
}

}  // namespace

std::string_view to_string(DType dtype) { return describe(dtype).name; }

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

ElementType ElementType::of(DType dtype) {
  if (dtype == structure)
    fail("kc::structure does not say which struct; name its C++ type instead");
  return {dtype, describe(dtype).size};
}

std::string to_string(ElementType type) {
  if (type.dtype == structure) return fmt::format("{}-byte struct", type.size);
  return std::string(to_string(type.dtype));
}

void detail::require_listed(DType dtype, std::initializer_list<DType> listed) {
  if (std::ranges::find(listed, dtype) != listed.end()) return;
  std::vector<std::string_view> names;
  for (const DType each : listed) names.push_back(to_string(each));
  fail("kc::with_type was given {}, but handles only {}; list the C++ type in with_type<...>",
       to_string(dtype), fmt::join(names, ", "));
}

}  // namespace kc
