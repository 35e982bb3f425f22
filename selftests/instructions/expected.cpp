#include "selftests/instructions/expected.h"

#include <fmt/core.h>

#include <cmath>

namespace kc::isa {
namespace {

Expected with_leeway(Expected::Leeway leeway, Bits best) {
  Expected expected(best);
  expected.leeway = leeway;
  return expected;
}

}  // namespace

bool Expected::allows(Bits answer, const Type& type) const {
  if (leeway == Leeway::anything || answer == (bits & type.mask())) return true;
  if (leeway == Leeway::none) return false;
  const double value = type.real(answer);
  return leeway == Leeway::any_nan ? std::isnan(value) : low <= value && value <= high;
}

std::string Expected::describe(const Type& type) const {
  if (leeway == Leeway::any_nan) return "a NaN";
  if (leeway == Leeway::anything) return "anything";
  if (leeway == Leeway::range) return fmt::format("{} to {}", low, high);
  return isa::describe(bits & type.mask(), type);
}

Expected any_nan(const Type& type) {
  return with_leeway(Expected::Leeway::any_nan, type.canonical_nan());
}

Expected between(double low, double high, Bits best) {
  Expected expected = with_leeway(Expected::Leeway::range, best);
  expected.low = low;
  expected.high = high;
  return expected;
}

Expected anything(Bits best) { return with_leeway(Expected::Leeway::anything, best); }

std::string describe(Bits code, const Type& type) {
  return type.is_float() ? fmt::format("{:#x} ({})", code, type.real(code))
                         : fmt::format("{:#x}", code);
}

}  // namespace kc::isa
