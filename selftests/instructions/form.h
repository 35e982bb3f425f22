#pragma once

#include <functional>
#include <string>
#include <vector>

#include "selftests/instructions/exact.h"
#include "selftests/instructions/expected.h"

namespace kc::isa {

inline constexpr int kLanes = 32;

struct Operand {
  char name = 0;  ///< `d`, `p` and `q` are results.
  Type type;
  int per_register = 1;
  int registers = 1;
  bool is_vector = false;  ///< It is written in braces, even with one register.
  bool in_memory = false;  ///< The form's own code loads or stores it.
  bool flushes = false;
  std::string domain;  ///< Which values an input takes: see samples.h.

  bool is_result() const { return name == 'd' || name == 'p' || name == 'q'; }
  /// For each thread.
  int elements() const { return per_register * registers; }
};

/// For each operand, the elements of one thread after another.
using Values = std::vector<std::vector<Bits>>;

struct Query;
using Oracle = std::function<Expected(const Query&)>;

/// One instruction with one choice of its modifiers and types, and what the ISA says of it.
struct Form {
  std::string opcode;
  std::vector<std::string> words;  ///< Of the opcode: the instruction, then its modifiers.
  Rounding rounding = Rounding::nearest_even;
  std::vector<Operand> operands;
  std::string code;
  Oracle oracle;
  int sm = 80;
  int warps = 0;  ///< How many try it, each on other values.
};

/// Asks an oracle for one element of one thread's result.
struct Query {
  const Form& form;
  const Values& inputs;
  char result = 'd';
  int warp = 0;
  int lane = 0;
  int element = 0;

  bool has(std::string_view word) const;
  const Operand& operand(char name) const;
  const Type& type(char name) const { return operand(name).type; }
  Target target() const { return {type(result), form.rounding}; }

  /// By its place among all of the warp's elements.
  Bits in_warp(char name, int index) const;
  Bits of_lane(char name, int other_lane, int other_element = 0) const;

  /// This thread's element at the place of the one asked for, or its only one. After any `.ftz`.
  Bits bits(char name) const;
  Int integer(char name) const { return type(name).integer(bits(name)); }
  double real(char name) const { return type(name).real(bits(name)); }
};

/// A rounded result after the form's `.ftz`, `.sat` and `.relu`.
Expected float_result(const Query& query, Bits rounded);

}  // namespace kc::isa
