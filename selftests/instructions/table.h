#pragma once

#include <initializer_list>

#include "selftests/instructions/form.h"

namespace kc::isa {

/// Stands for every form that its opcode expands to.
struct Row {
  /// `<x|y>` is either, `<|x>` is x or nothing, and `<int>` is one of the sets in table.cpp.
  std::string opcodes;
  /// Each is `NAME[:TYPE[xPER_REGISTER]][*REGISTERS][~DOMAIN]`, as in "d:f16x2*4 b:u32~count".
  /// The type is the opcode's last, unless it is given, or is `first` or `wide` (twice the last).
  /// A capital keeps the operand in memory.
  std::string operands;
  Oracle oracle;
  int sm = 80;
  /// Unless it is given, the opcode with the operands in order. `$op` is the opcode, `$a` is `a`
  /// or `{a0, a1}`, `a_at` is the global address of this thread's part, and `A` that of the warp's.
  /// It may use `%lane`, `%r0`.., `%rd0`.., `%h0`.., `%p0`.. and the 8 KiB of `smem`.
  std::string code;
};

/// Every opcode that `pattern` stands for.
std::vector<std::string> expand(const std::string& pattern);

class Table {
 public:
  explicit Table(int warps) : warps_(warps) {}

  void add(const Row& row);
  void add(std::initializer_list<Row> rows);
  const std::vector<Form>& forms() const { return forms_; }

 private:
  int warps_;
  std::vector<Form> forms_;
};

}  // namespace kc::isa
