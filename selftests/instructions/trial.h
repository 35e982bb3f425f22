#pragma once

#include <optional>

#include "selftests/instructions/form.h"

namespace kc::isa {

/// A form, its inputs and what the ISA allows for them. Answers are numbered by result, then by
/// thread, then by element.
class Trial {
 public:
  explicit Trial(const Form& form);

  const Form& form() const { return *form_; }
  const Values& inputs() const { return inputs_; }
  const std::vector<Expected>& expected() const { return expected_; }

  const Type& type_of(std::size_t answer) const { return place_of(answer).result->type; }
  bool allows(std::size_t answer, Bits bits) const;
  /// The instruction, and the inputs that `answer` is for.
  std::string describe(std::size_t answer) const;
  /// The first answer that the ISA does not allow, and how many there are.
  std::optional<std::string> find_mistake(const std::vector<Bits>& answers) const;

 private:
  struct Place {
    const Operand* result;
    int thread;
    int element;
  };
  Place place_of(std::size_t answer) const;

  const Form* form_;
  Values inputs_;
  std::vector<Expected> expected_;
};

}  // namespace kc::isa
