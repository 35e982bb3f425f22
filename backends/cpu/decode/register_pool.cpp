#include "backends/cpu/decode/register_pool.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/machine/lanes.h"

namespace kc::cpu {
namespace {

constexpr std::uint32_t kMaxRegisters = 1 << 24;

}  // namespace

Register RegisterPool::create(Kind kind, int bits) {
  if (count() == kMaxRegisters) {
    throw Error(fmt::format("the kernel is too large: it has over {} values", kMaxRegisters));
  }
  entries_.push_back({kind});
  return {count() - 1, static_cast<std::uint8_t>(bits)};
}

Register RegisterPool::preset(const Preset& preset) {
  const auto [known, is_new] = presets_.try_emplace(preset);
  if (is_new) {
    known->second =
        create(preset.kind == Preset::Kind::block_index ? Kind::shared : Kind::invariant,
               preset.size == 8 ? 64 : 32);
    entries_.back().preset = preset;
  }
  return known->second;
}

Register RegisterPool::transfer_word(std::size_t index) {
  while (transfer_words_.size() <= index) transfer_words_.push_back(create(Kind::shared, 32));
  return transfer_words_[index];
}

Register RegisterPool::return_address() {
  if (!return_address_) return_address_ = create(Kind::shared, 32);
  return *return_address_;
}

std::uint32_t RegisterPool::new_slot(bool is_wide) {
  const auto slot = static_cast<std::uint32_t>(code_.register_bytes);
  code_.register_bytes += is_wide ? sizeof(PerLane<std::uint64_t>) : sizeof(PerLane<std::uint32_t>);
  return slot;
}

void RegisterPool::resolve(OpInfo& info) {
  for (Registers* registers : {&info.outputs, &info.inputs}) {
    for (Register& operand : *registers) {
      Entry& entry = entries_[operand.slot];
      if (!entry.slot) {
        entry.slot = new_slot(operand.is_wide());
        if (entry.preset) code_.presets.push_back({*entry.preset, *entry.slot});
      }
      operand.slot = *entry.slot;
    }
  }
}

}  // namespace kc::cpu
