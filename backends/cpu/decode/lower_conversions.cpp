#include <fmt/core.h>

#include "backends/cpu/decode/lowering.h"

namespace kc::cpu {
namespace {

bool names_fp8(std::string_view type) { return type == "e4m3x2" || type == "e5m2x2"; }
bool names_any_float(std::string_view type) {
  return names_float(type) || names_fp8(type) || type == "tf32";
}

Type register_type(std::string_view type) {
  return names_fp8(type) ? kHalfWord : type == "tf32" ? kWord : require_type(type);
}

// Every form is a chain of exact steps and one that rounds.
class Conversion {
 public:
  Conversion(FunctionBuilder& builder, Opcode& opcode)
      : builder_(builder),
        from_(opcode.take_last()),
        to_(opcode.take_last()),
        to_whole_(opcode.take_any({"rni", "rzi", "rmi", "rpi"})),
        modes_(take_float_modes(opcode)),
        ties_away_(opcode.take("rna")),
        saturates_(opcode.take("sat")),
        rectifies_(opcode.take("relu")),
        stays_finite_(opcode.take("satfinite")) {}

  void lower() {
    const auto& operands = builder_.operands(to_.ends_with("x2") && from_ == "f32" ? 3 : 2);
    for (const Operand& operand : std::span(operands).subspan(1)) {
      values_.push_back(builder_.read(operand, register_type(from_)));
    }
    widen();
    if (from_ == "f32") limit();
    round();
    if (rectifies_) apply_to_each(fmt::format("$relu.{}", to_));
    if (saturates_ && names_float(to_)) apply_to_each(fmt::format("$saturate.{}", to_));
    if (stays_finite_) throw UnknownInstruction{};
    builder_.write(operands[0], values_[0], register_type(to_));
  }

 private:
  void apply_to_each(const std::string& name) {
    for (Register& value : values_) value = builder_.compute(name, {value});
  }

  void step(std::string_view modifier, std::string_view type, std::string_view rounding = {}) {
    const std::string name =
        fmt::format("cvt{}{}.{}.{}", modifier.empty() ? "" : ".", modifier, type, from_);
    const bool flushes = modes_.flushes && (type == "f32" || from_ == "f32");
    values_ = {builder_.compute(name, values_, {rounding, flushes})};
    from_ = type;
  }

  void widen() {
    if (from_ == "f16x2") {
      values_ = {builder_.extract(values_[0], kHalfWord, 16), values_[0]};
      apply_to_each("cvt.f32.f16");
      from_ = "f32";
    } else if (names_small_float(from_) && to_ != "f32") {
      step("", "f32");
    } else if (!names_any_float(from_) && names_small_float(to_)) {
      step(from_.ends_with("64") ? "odd" : "", "f64");
    }
  }

  void limit() {
    if (std::exchange(rectifies_, false)) apply_to_each("$relu.f32");
    if (std::exchange(stays_finite_, false)) apply_to_each(fmt::format("$satfinite.{}", to_));
  }

  void round() {
    if (!names_any_float(to_) && names_float(from_)) {
      if (to_whole_.empty()) throw UnknownInstruction{};
      if (to_whole_ != "rzi") step(to_whole_, from_);
      return step("rzi", to_);
    }
    if (!to_whole_.empty()) step(to_whole_, from_);
    if (!to_whole_.empty() && from_ == to_) return;
    step(ties_away_                            ? "rna"
         : saturates_ && !names_any_float(to_) ? "sat"
                                               : "",
         to_, modes_.rounding);
  }

  FunctionBuilder& builder_;
  std::string_view from_;
  std::string_view to_;
  std::string_view to_whole_;
  FloatModes modes_;
  bool ties_away_;
  bool saturates_;
  bool rectifies_;
  bool stays_finite_;
  Registers values_;
};

}  // namespace

void lower_convert(FunctionBuilder& builder, Opcode& opcode) {
  if (opcode.has("pack")) return lower_per_lane(builder, opcode);
  Conversion(builder, opcode).lower();
}

}  // namespace kc::cpu
