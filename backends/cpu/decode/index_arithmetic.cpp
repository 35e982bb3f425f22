#include "backends/cpu/decode/index_arithmetic.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "backends/cpu/decode/emitter.h"
#include "backends/cpu/decode/simplify.h"

namespace kc::cpu {
namespace {

/// What the registers hold at one point of a basic block, as the instructions that computed them.
class Definitions {
 public:
  /// Null unless running that instruction again here would give the same value.
  const Instruction* of(Register number) const {
    const Instruction* const definition = last_write(number);
    if (definition == nullptr || definition->info.role != Role::compute) return nullptr;
    const bool is_current = std::ranges::all_of(definition->info.inputs, [&](Register input) {
      const Instruction* const write = last_write(input);
      return write == nullptr || write < definition;
    });
    return is_current ? definition : nullptr;
  }

  bool has(Register number) const { return last_write(number) != nullptr; }

  void pass(const Instruction& instruction) {
    if (instruction.info.role == Role::call) writes_.clear();
    for (const Register output : instruction.info.outputs) writes_[output.slot] = &instruction;
  }

 private:
  const Instruction* last_write(Register number) const {
    const auto found = writes_.find(number.slot);
    return found == writes_.end() ? nullptr : found->second;
  }

  std::unordered_map<std::uint32_t, const Instruction*> writes_;
};

class Shortener {
 public:
  Shortener(const Table& table, RegisterPool& pool) : table_(table), pool_(pool) {}

  // Clang extends the lower half of a wide register by shifting it up and down again.
  void unmask_extensions(BasicBlock& block) {
    Definitions definitions;
    BasicBlock rewritten;
    for (const Instruction& instruction : block) {
      const Registers& inputs = instruction.info.inputs;
      const Instruction* const raised =
          instruction.op.run == shift_down_ ? definitions.of(inputs[0]) : nullptr;
      if (raised != nullptr && raised->op.run == shift_wide_ &&
          literal_in(raised->info.inputs[1]) == 32 && literal_in(inputs[1]).value_or(33) <= 32) {
        Emitter emitter(table_, pool_);
        emitter.set_site(instruction.info.site);
        const Register low = emitter.compute("cvt.u32.u64", {raised->info.inputs[0]});
        emitter.move(
            instruction.info.outputs[0],
            emitter.compute("shl.b64", {emitter.compute("cvt.s64.s32", {low}),
                                        emitter.literal(32 - literal_in(inputs[1]).value_or(0))}));
        std::ranges::move(std::move(emitter).finish().blocks[0], std::back_inserter(rewritten));
      } else {
        rewritten.push_back(instruction);
      }
      definitions.pass(instruction);
    }
    block = std::move(rewritten);
  }

  // OpenCL computes its ids in 64 bits, and most kernels keep only the lower 32. So does an access
  // to shared memory.
  void narrow(Routine& routine) {
    for (const BasicBlock& block : routine.blocks) {
      for (const Instruction& instruction : block) count_uses(instruction, 1);
    }
    // Backwards, because narrowing an instruction leaves its inputs with truncating readers.
    for (auto block = routine.blocks.rbegin(); block != routine.blocks.rend(); ++block) {
      BasicBlock reversed;
      reversed.reserve(block->size());
      for (auto each = block->rbegin(); each != block->rend(); ++each) {
        if (const char* const name = narrower_name(*each)) {
          count_uses(*each, -1);
          BasicBlock replacement = narrowed(*each, name);
          std::move(replacement.rbegin(), replacement.rend(), std::back_inserter(reversed));
        } else {
          reversed.push_back(std::move(*each));
        }
      }
      std::ranges::reverse(reversed);
      *block = std::move(reversed);
    }
  }

  void fuse(BasicBlock& block) {
    Definitions definitions;
    for (Instruction& instruction : block) {
      if (instruction.op.run == truncate_) {
        const auto low = low_halves_.find(instruction.info.inputs[0].slot);
        if (low != low_halves_.end()) replace(instruction, "mov.b32", {low->second});
      }
      if (has_wide_shared_address(instruction)) {
        const auto low = low_halves_.find(instruction.info.inputs[0].slot);
        instruction.op.wide_address = low == low_halves_.end();
        if (!instruction.op.wide_address) instruction.info.inputs[0] = low->second;
      }
      for (Register& input : instruction.info.inputs) {
        const Instruction* const source = definitions.of(input);
        if (source != nullptr && is_needless_copy(*source, definitions))
          input.slot = source->info.inputs[0].slot;
      }
      if (instruction.op.run == add_narrow_ || instruction.op.run == add_wide_) {
        if (!fuse_product(instruction, 0, definitions)) fuse_product(instruction, 1, definitions);
      }
      definitions.pass(instruction);
    }
  }

 private:
  struct Uses {
    int writes = 0;
    int whole_reads = 0;
  };

  Handler handler(const char* name) const { return table_.at(name).run; }

  void count_uses(const Instruction& instruction, int change) {
    for (const Register output : instruction.info.outputs) uses_[output.slot].writes += change;
    bool is_whole = instruction.op.run != truncate_ && !has_wide_shared_address(instruction);
    for (const Register input : instruction.info.inputs) {
      uses_[input.slot].whole_reads += std::exchange(is_whole, true) ? change : 0;
    }
  }

  static bool has_wide_shared_address(const Instruction& instruction) {
    return instruction.op.space == Space::shared && instruction.op.wide_address;
  }

  std::optional<std::uint64_t> literal_in(Register number) const {
    const std::optional<Preset>& preset = pool_.preset_of(number);
    if (!preset || preset->kind != Preset::Kind::literal) return std::nullopt;
    return preset->value;
  }

  /// Null unless only the lower half of the result is read, and a narrow row computes that.
  const char* narrower_name(const Instruction& instruction) {
    const auto narrower = narrower_.find(instruction.op.run);
    if (narrower == narrower_.end()) return nullptr;
    const Register output = instruction.info.outputs[0];
    const Uses& uses = uses_[output.slot];
    const bool is_truncated = !pool_.is_pinned(output) && uses.writes == 1 && uses.whole_reads == 0;
    return is_truncated ? narrower->second : nullptr;
  }

  BasicBlock narrowed(const Instruction& wide, const char* name) {
    Emitter emitter(table_, pool_);
    emitter.set_site(wide.info.site);
    Registers inputs = wide.info.inputs;
    for (Register& input : inputs) input = emitter.resize(input, kWord, false);
    const Register low = pool_.create(RegisterPool::Kind::declared, 32);
    emitter.move(low, emitter.compute(name, inputs));
    low_halves_[wide.info.outputs[0].slot] = low;
    is_low_half_.insert(low.slot);
    return std::move(std::move(emitter).finish().blocks[0]);
  }

  // Other copies stay, since they give an unset variable its line.
  bool is_needless_copy(const Instruction& instruction, const Definitions& definitions) const {
    if (instruction.op.run != copy_narrow_ && instruction.op.run != copy_wide_) return false;
    const Register source = instruction.info.inputs[0];
    return definitions.has(source) || is_low_half_.contains(source.slot) || pool_.preset_of(source);
  }

  // A sum spreads an undefined bit upwards as a product does, so no finding changes.
  bool fuse_product(Instruction& sum, int side, const Definitions& definitions) {
    const Instruction* const term = definitions.of(sum.info.inputs[side]);
    if (term == nullptr) return false;
    const Register addend = sum.info.inputs[1 - side];
    const Registers& factors = term->info.inputs;
    if (const auto fused = with_addend_.find(term->op.run); fused != with_addend_.end()) {
      replace(sum, fused->second, {factors[0], factors[1], addend});
      return true;
    }

    if (term->op.run != shift_wide_) return false;
    const Instruction* const index = definitions.of(factors[0]);
    const std::optional<std::uint64_t> shift = literal_in(factors[1]);
    if (index == nullptr || !shift || *shift > 30) return false;
    const auto fused = with_scale_.find(index->op.run);
    if (fused == with_scale_.end()) return false;
    const Register scale = Emitter(table_, pool_).literal(1U << *shift);
    replace(sum, fused->second, {index->info.inputs[0], scale, addend});
    return true;
  }

  void replace(Instruction& instruction, const char* name, const Registers& inputs) {
    Emitter emitter(table_, pool_);
    emitter.set_site(instruction.info.site);
    emitter.move(instruction.info.outputs[0], emitter.compute(name, inputs));
    instruction = std::move(std::move(emitter).finish().blocks[0][0]);
  }

  using Names = std::unordered_map<Handler, const char*>;

  const Table& table_;
  RegisterPool& pool_;
  const Handler copy_narrow_ = handler("mov.b32");
  const Handler copy_wide_ = handler("mov.b64");
  const Handler truncate_ = handler("cvt.u32.u64");
  const Handler add_narrow_ = handler("add.u32");
  const Handler add_wide_ = handler("add.u64");
  const Handler shift_wide_ = handler("shl.b64");
  const Handler shift_down_ = handler("shr.s64");
  const Names narrower_{{shift_wide_, "shl.b32"},
                        {handler("sub.u64"), "sub.u32"},
                        {handler("and.b64"), "and.b32"},
                        {handler("or.b64"), "or.b32"},
                        {copy_wide_, "mov.b32"},
                        {handler("mul.wide.s32"), "mul.lo.u32"},
                        {handler("cvt.s64.s32"), "mov.b32"},
                        {add_wide_, "add.u32"},
                        {handler("mul.lo.u64"), "mul.lo.u32"},
                        {handler("mul.wide.u32"), "mul.lo.u32"},
                        {handler("cvt.u64.u32"), "mov.b32"}};
  const Names with_addend_{{handler("mul.lo.u32"), "mad.lo.u32"},
                           {handler("mul.wide.u32"), "mad.wide.u32"},
                           {handler("mul.wide.s32"), "mad.wide.s32"}};
  const Names with_scale_{{handler("cvt.u64.u32"), "mad.wide.u32"},
                          {handler("cvt.s64.s32"), "mad.wide.s32"}};
  std::unordered_map<std::uint32_t, Uses> uses_;
  std::unordered_map<std::uint32_t, Register> low_halves_;  ///< By the wide register they replace.
  std::unordered_set<std::uint32_t> is_low_half_;
};

}  // namespace

void shorten_index_arithmetic(Routine& routine, const Table& table, RegisterPool& pool) {
  Shortener shortener(table, pool);
  for (BasicBlock& block : routine.blocks) shortener.unmask_extensions(block);
  remove_unread_results(routine, pool);
  shortener.narrow(routine);
  for (BasicBlock& block : routine.blocks) shortener.fuse(block);
}

}  // namespace kc::cpu
