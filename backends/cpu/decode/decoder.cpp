#include "backends/cpu/decode/decoder.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/decode/block_order.h"
#include "backends/cpu/decode/liveness.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/simplify.h"
#include "backends/cpu/decode/sites.h"
#include "backends/cpu/decode/stack_frame.h"
#include "backends/cpu/decode/strong_reads.h"
#include "framework/ptx/parser.h"

namespace kc::cpu {
namespace {

constexpr int kMaxCallDepth = 128;
constexpr std::size_t kMaxParameterBytes = 1 << 16;

// What an op takes from the instruction budget. It follows the op's time roughly, so that any
// hang is found about equally soon.
std::uint32_t cost_of(const Instruction& instruction) {
  switch (instruction.info.role) {
    case Role::compute:
    case Role::divide:
      return std::max(instruction.op.cost, 1U) + (instruction.info.inner == nullptr ? 0 : 4);
    case Role::control:
    case Role::undefine:
      return 1;
    case Role::atomic:
      return 32;
    default:
      return 8;
  }
}

class Decoder {
 public:
  Decoder(const ptx::Module& module, const PtxKernel& kernel, const std::string& path,
          const Table& table)
      : registers_(code_),
        variables_(module, code_),
        sites_(module, path, kernel.system_folders, code_.sites),
        simplifier_(registers_, code_),
        unit_{module,     table,
              code_,      registers_,
              variables_, [this](const ptx::Function& function) { return entry_of(function); }} {
    code_.copy_narrow = table.at("mov.b32").run;
    code_.copy_wide = table.at("mov.b64").run;
  }

  Code decode(const ptx::Function& kernel) && {
    lay_out_parameters(kernel);
    code_.entry = entry_of(kernel);
    for (Instruction& instruction : simplifier_.preamble())
      code_.preamble.push_back(bind(instruction));
    for (std::uint32_t& slot : code_.staging) slot = registers_.new_slot(true);
    variables_.finish();
    return std::move(code_);
  }

 private:
  void lay_out_parameters(const ptx::Function& kernel) {
    code_.parameter_bytes = kOpenClLaunchBytes;
    for (const ptx::Variable& parameter : kernel.parameters) {
      code_.parameters.push_back({code_.parameter_bytes, parameter.size});
      code_.parameter_bytes += (parameter.size + 15) / 16 * 16;
    }
    if (code_.parameter_bytes > kMaxParameterBytes) {
      throw Error(fmt::format("the kernel's parameters are above the limit of {} bytes",
                              kMaxParameterBytes));
    }
  }

  // A function is appended before its callers, so lanes inside a call run before those after it.
  std::size_t entry_of(const ptx::Function& function) {
    const auto [known, is_new] = entries_.try_emplace(&function);
    if (known->second) return *known->second;
    if (!is_new) throw Unsupported("cpu does not support recursive calls");
    if (++depth_ > kMaxCallDepth) {
      throw Unsupported(fmt::format("cpu does not support calls over {} deep", kMaxCallDepth));
    }
    Routine routine = lower_function(unit_, function, sites_.sites_of(function));
    --depth_;
    order_blocks(routine);
    simplifier_.simplify(routine);
    classify_strong_reads(routine, registers_);
    allocate_slots(routine, registers_);
    known->second = code_.ops.size();
    append(routine);
    return *known->second;
  }

  void append(Routine& routine) {
    std::vector<std::size_t> starts{code_.ops.size()};
    for (const BasicBlock& block : routine.blocks) starts.push_back(starts.back() + block.size());
    const auto distance_to = [&](std::size_t op) {
      return static_cast<std::int32_t>(op - code_.ops.size());
    };

    for (BasicBlock& block : routine.blocks) {
      std::uint32_t cost = 0;
      for (Instruction& instruction : block) {
        for (std::int32_t& target : instruction.info.targets) target = distance_to(starts[target]);
        if (instruction.callee) instruction.info.targets = {distance_to(*instruction.callee)};
        cost += cost_of(instruction);
        instruction.op.cost = 0;
        code_.ops.push_back(bind(instruction));
      }
      code_.ops.back().cost = cost;
    }
  }

  Op bind(Instruction& instruction) {
    registers_.resolve(instruction.info);
    code_.has_handoffs |= instruction.info.ordering.releases || instruction.info.is_counted;
    const Ordering& ordering = instruction.info.ordering;
    code_.has_block_atomics |= ordering.is_strong() && ordering.scope == Scope::block &&
                               instruction.info.role != Role::fence &&
                               instruction.op.space != Space::shared;
    instruction.info.in_library = !code_.sites[instruction.info.site].is_users;
    instruction.op.bind(code_.infos.emplace_back(std::move(instruction.info)));
    return instruction.op;
  }

  Code code_;
  RegisterPool registers_;
  VariableTable variables_;
  SiteTable sites_;
  Simplifier simplifier_;
  Unit unit_;
  std::map<const ptx::Function*, std::optional<std::size_t>> entries_;
  int depth_ = 0;
};

}  // namespace

Code decode(const PtxKernel& kernel, const std::string& path, const Table& table) {
  ptx::Module module = ptx::parse(kernel.ptx, path);
  if (module.address_size != 64) {
    throw Unsupported(fmt::format("{}: cpu takes only PTX with '.address_size 64'", path));
  }
  for (ptx::Function& function : module.functions) split_stack_frame(function);
  const ptx::Function* const entry = module.find_function(kernel.symbol);
  if (entry == nullptr || !entry->is_entry || !entry->is_defined) {
    throw Error(fmt::format("{}: there is no kernel '{}'", path, kernel.symbol));
  }
  return Decoder(module, kernel, path, table).decode(*entry);
}

}  // namespace kc::cpu
