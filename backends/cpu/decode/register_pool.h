#pragma once

#include <map>
#include <optional>
#include <vector>

#include "backends/cpu/decode/routine.h"
#include "backends/cpu/machine/code.h"

namespace kc::cpu {

/// The numbered registers of a kernel and its functions, and the slots that they end up in.
class RegisterPool {
 public:
  enum class Kind : std::uint8_t {
    declared,
    temporary,  ///< Written once, and read within the same PTX instruction.
    shared,     ///< Outlives any one function, and so keeps a slot to itself.
    invariant,  ///< Likewise, and the same in every block of a launch.
  };

  explicit RegisterPool(Code& code) : code_(code) {}

  Register create(Kind kind, int bits);
  Register preset(const Preset& preset);
  /// The `index`th 32 bits of what a call passes in or out.
  Register transfer_word(std::size_t index);
  Register return_address();

  std::uint32_t count() const { return static_cast<std::uint32_t>(entries_.size()); }
  Kind kind(Register number) const { return entries_[number.slot].kind; }
  bool is_pinned(Register number) const { return kind(number) >= Kind::shared; }
  const std::optional<Preset>& preset_of(Register number) const {
    return entries_[number.slot].preset;
  }
  void make_invariant(Register number) { entries_[number.slot].kind = Kind::invariant; }

  std::uint32_t new_slot(bool is_wide);
  void assign_slot(Register number, std::uint32_t slot) { entries_[number.slot].slot = slot; }
  /// Replaces the numbers with slots. A pinned register gets its slot when first used.
  void resolve(OpInfo& info);

 private:
  struct Entry {
    Kind kind;
    std::optional<std::uint32_t> slot;
    std::optional<Preset> preset;
  };

  Code& code_;
  std::vector<Entry> entries_;
  std::map<Preset, Register> presets_;
  std::vector<Register> transfer_words_;
  std::optional<Register> return_address_;
};

}  // namespace kc::cpu
