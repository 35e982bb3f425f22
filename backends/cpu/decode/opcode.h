#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kc::cpu {

/// An opcode whose modifiers are taken off as they are understood. Any that are left mean that
/// the instruction is not supported.
class Opcode {
 public:
  explicit Opcode(std::string_view text) : base_(text.substr(0, text.find('.'))) {
    for (text.remove_prefix(base_.size()); !text.empty();) {
      modifiers_.push_back(text.substr(1, text.find('.', 1) - 1));
      text.remove_prefix(1 + modifiers_.back().size());
    }
  }

  std::string_view base() const { return base_; }
  bool is_spent() const { return modifiers_.empty(); }

  bool has(std::string_view modifier) const {
    return std::ranges::count(modifiers_, modifier) != 0;
  }

  /// Takes the first modifier that `accepts`, or returns an empty one.
  template <class Predicate>
  std::string_view take_if(Predicate accepts) {
    const auto found = std::ranges::find_if(modifiers_, accepts);
    if (found == modifiers_.end()) return {};
    const std::string_view modifier = *found;
    modifiers_.erase(found);
    return modifier;
  }
  std::string_view take_any(std::initializer_list<std::string_view> choices) {
    return take_if([&](std::string_view each) { return std::ranges::count(choices, each) != 0; });
  }
  bool take(std::string_view modifier) { return !take_any({modifier}).empty(); }

  std::string_view last() const { return is_spent() ? std::string_view() : modifiers_.back(); }
  std::string_view take_last() {
    const std::string_view modifier = last();
    if (!is_spent()) modifiers_.pop_back();
    return modifier;
  }
  /// Takes all that are left, each with its dot.
  std::string take_rest() {
    std::string rest;
    for (const std::string_view modifier : modifiers_) (rest += '.') += modifier;
    modifiers_.clear();
    return rest;
  }

 private:
  std::string_view base_;
  std::vector<std::string_view> modifiers_;
};

}  // namespace kc::cpu
