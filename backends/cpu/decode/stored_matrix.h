#pragma once

#include "backends/cpu/decode/function_builder.h"
#include "backends/cpu/machine/fragments.h"

namespace kc::cpu {

/// Where `wmma.load` and `wmma.store` find each element of a fragment.
class StoredMatrix {
 public:
  /// Takes the space, layout, role, shape and type from `opcode`. `stride` may be null.
  StoredMatrix(FunctionBuilder& builder, Opcode& opcode, const Operand& address,
               const Operand* stride);

  const Fragment& fragment() const { return fragment_; }
  /// These two take the `index`th register of the fragment.
  Register load(int index);
  void store(int index, Register whole);

 private:
  int parts() const { return is_packed_ ? 1 : fragment_.per_register(); }
  Type part_type() const;
  /// In elements, of the one at `place` in the row-major matrix.
  Register offset_of(int place);
  Address address_of(int index, int part);

  FunctionBuilder& builder_;
  Space space_;
  bool is_row_major_;
  bool is_packed_ = false;  ///< A register's elements are neighbours in memory.
  int columns_ = 0;
  Fragment fragment_;
  Register stride_;
  Register first_;  ///< The offset of each lane's first element.
  Address address_{};
};

}  // namespace kc::cpu
