#pragma once

#include "backends/cpu/decode/emitter.h"
#include "backends/cpu/decode/variables.h"

namespace kc::cpu {

/// Each thread's stack, a local array that only recursive functions use. Any other function has
/// one set of registers and arrays.
class CallStack {
 public:
  CallStack(RegisterPool& pool, VariableTable& variables);

  /// What the kernel does first.
  void start(Emitter& emitter) const;
  /// Returns the local address of the new bytes.
  Register push(Emitter& emitter, std::uint64_t bytes) const;
  void pop(Emitter& emitter, std::uint64_t bytes) const;

  /// Saves the live registers around each call that may come back in. They must have their slots.
  void save_around_calls(Routine& routine, const Table& table) const;

 private:
  RegisterPool& pool_;
  Register top_;
  std::uint64_t bottom_;
};

}  // namespace kc::cpu
