#include "selftests/instructions/trial.h"

#include <fmt/core.h>

#include <stdexcept>

#include "selftests/instructions/samples.h"

namespace kc::isa {

Trial::Trial(const Form& form) : form_(&form), inputs_(sample_inputs(form)) {
  for (const Operand& result : form.operands) {
    if (!result.is_result()) continue;
    for (int thread = 0; thread < form.warps * kLanes; ++thread) {
      for (int element = 0; element < result.elements(); ++element) {
        Expected& expected = expected_.emplace_back(
            form.oracle({form, inputs_, result.name, thread / kLanes, thread % kLanes, element}));
        expected.bits &= result.type.mask();
      }
    }
  }
}

Trial::Place Trial::place_of(std::size_t answer) const {
  for (const Operand& result : form_->operands) {
    if (!result.is_result()) continue;
    const std::size_t count = form_->warps * kLanes * result.elements();
    const auto index = static_cast<int>(answer);
    if (answer < count) return {&result, index / result.elements(), index % result.elements()};
    answer -= count;
  }
  throw std::out_of_range(form_->opcode + " has fewer answers");
}

bool Trial::allows(std::size_t answer, Bits bits) const {
  return bits == expected_[answer].bits || expected_[answer].allows(bits, type_of(answer));
}

std::string Trial::describe(std::size_t answer) const {
  const auto [result, thread, element] = place_of(answer);
  std::string text = fmt::format("{}\n  {}[{}] of lane {} in warp {}", form_->code, result->name,
                                 element, thread % kLanes, thread / kLanes);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Operand& input = form_->operands[i];
    if (input.is_result() || input.elements() > 4) continue;
    text += fmt::format(", {} =", input.name);
    for (int part = 0; part < input.elements(); ++part) {
      text += " " + isa::describe(inputs_[i][thread * input.elements() + part], input.type);
    }
  }
  return text;
}

std::optional<std::string> Trial::find_mistake(const std::vector<Bits>& answers) const {
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    if (!allows(i, answers.at(i))) wrong.push_back(i);
  }
  if (wrong.empty()) return std::nullopt;
  const std::size_t first = wrong.front();
  return fmt::format("{}\n  is {}, but the ISA allows {}; {} of {} answers are wrong",
                     describe(first), isa::describe(answers[first], type_of(first)),
                     expected_[first].describe(type_of(first)), wrong.size(), answers.size());
}

}  // namespace kc::isa
