#include "selftests/instructions/form.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace kc::isa {

bool Query::has(std::string_view word) const {
  return std::ranges::find(form.words, word) != form.words.end();
}

const Operand& Query::operand(char name) const {
  const auto found = std::ranges::find(form.operands, name, &Operand::name);
  if (found == form.operands.end()) throw std::logic_error(form.opcode + " has no " + name);
  return *found;
}

Bits Query::in_warp(char name, int index) const {
  const Operand& input = operand(name);
  return inputs[&input - form.operands.data()].at(warp * kLanes * input.elements() + index);
}

Bits Query::of_lane(char name, int other_lane, int other_element) const {
  return in_warp(name, other_lane * operand(name).elements() + other_element);
}

Bits Query::bits(char name) const {
  const Operand& input = operand(name);
  const Bits code = of_lane(name, lane, input.elements() == 1 ? 0 : element);
  return input.flushes ? input.type.flush(code) : code;
}

Expected float_result(const Query& query, Bits rounded) {
  const Operand& result = query.operand(query.result);
  const Type& type = result.type;
  const Bits code = result.flushes ? type.flush(rounded) : rounded;
  const double value = type.real(code);
  const bool saturates = query.has("sat");
  const bool rectifies = query.has("relu");
  if (std::isnan(value)) {
    if (saturates) return 0;
    // The low bits of a tf32 are the implementation's, so it has no one canonical NaN.
    return rectifies && type.padding() == 0 ? type.canonical_nan() : any_nan(type);
  }
  // The ISA does not say whether minus zero is below the range.
  if ((saturates || rectifies) && std::signbit(value)) return value == 0 ? either_zero() : 0;
  return saturates && value > 1 ? round_real(1, {type}) : code;
}

}  // namespace kc::isa
