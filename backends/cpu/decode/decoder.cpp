#include "backends/cpu/decode/decoder.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/decode/block_order.h"
#include "backends/cpu/decode/index_arithmetic.h"
#include "backends/cpu/decode/liveness.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/simplify.h"
#include "backends/cpu/decode/sites.h"
#include "backends/cpu/decode/stack_frame.h"
#include "backends/cpu/decode/straighten.h"
#include "backends/cpu/decode/strong_reads.h"
#include "backends/cpu/instructions/control.h"
#include "backends/cpu/machine/collectives.h"
#include "framework/ptx/parser.h"

namespace kc::cpu {
namespace {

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
    case Role::product:
      return instruction.op.cost;
    case Role::permute:
    case Role::atomic:
      return 32;
    default:
      return 8;
  }
}

class Decoder {
 public:
  Decoder(const ptx::Module& module, const ptx::Function& kernel, const std::string& path,
          const std::vector<std::string>& system_folders, const Table& table)
      : kernel_(kernel),
        registers_(code_),
        variables_(module, code_),
        sites_(module, path, system_folders, code_.sites),
        simplifier_(registers_, code_),
        calls_(module, kernel),
        unit_{module, table, code_, registers_, variables_, calls_} {
    if (calls_.has_recursion()) unit_.stack.emplace(registers_, variables_);
    code_.copy_narrow = table.at("mov.b32").run;
    code_.copy_wide = table.at("mov.b64").run;
  }

  Code decode() && {
    lay_out_parameters(kernel_);
    // Callees come first, so that lanes inside a call run before those that are past it.
    for (const ptx::Function* const function : calls_.functions()) add_function(*function);
    link_calls();
    for (Instruction& instruction : simplifier_.preamble()) {
      code_.preamble.push_back(bind(instruction));
    }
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

  std::uint64_t address_of(const ptx::Function& function) const {
    return address_of_function(&function - unit_.module.functions.data());
  }

  void add_function(const ptx::Function& function) {
    Routine routine = lower_function(unit_, function, sites_.sites_of(function));
    order_blocks(routine);
    join_straight_blocks(routine);
    shorten_index_arithmetic(routine, unit_.table, registers_);
    simplifier_.simplify(routine);
    classify_strong_reads(routine, registers_);
    allocate_slots(routine, registers_);
    if (calls_.is_recursive(function)) unit_.stack->save_around_calls(routine, unit_.table);
    (function.is_entry ? code_.entry : code_.functions[address_of(function)]) = code_.ops.size();
    append(routine);
  }

  void link_calls() {
    for (const auto& [index, callee] : direct_calls_) {
      code_.ops[index].targets[0] =
          static_cast<std::int32_t>(code_.functions.at(address_of(*callee)) - index);
    }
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
        if (instruction.callee != nullptr)
          direct_calls_.emplace_back(code_.ops.size(), instruction.callee);
        cost += cost_of(instruction);
        instruction.op.cost = 0;
        code_.ops.push_back(bind(instruction));
      }
      code_.ops.back().cost = cost;
    }
  }

  Op::Form form_of(const Instruction& instruction) const {
    const OpInfo& info = instruction.info;
    switch (info.role) {
      case Role::compute:
      case Role::divide:
      case Role::load:
      case Role::store:
      case Role::atomic:
        return Op::Form::for_gangs;
      case Role::barrier: {
        const bool is_plain = !info.is_counted && !info.only_arrives && info.outputs.empty() &&
                              registers_.preset_of(info.inputs[0]) == Preset{};
        return is_plain ? Op::Form::plain_barrier : Op::Form::for_one_warp;
      }
      default:
        return std::ranges::count(gang_controls_, instruction.op.run) != 0 ? Op::Form::for_gangs
                                                                           : Op::Form::for_one_warp;
    }
  }

  Op bind(Instruction& instruction) {
    instruction.op.form = form_of(instruction);
    instruction.info.is_for_all_lanes =
        instruction.op.run == meet_members &&
        registers_.preset_of(instruction.info.inputs.back()) == Preset{.value = kAllLanes};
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

  const ptx::Function& kernel_;
  Code code_;
  RegisterPool registers_;
  VariableTable variables_;
  SiteTable sites_;
  Simplifier simplifier_;
  CallGraph calls_;
  Unit unit_;
  const std::array<Handler, 3> gang_controls_{jump, exit_threads, unit_.table.at("$branch").run};
  std::vector<std::pair<std::size_t, const ptx::Function*>> direct_calls_;
};

}  // namespace

ptx::Module prepare_module(std::string_view ptx, const std::string& path) {
  ptx::Module module = ptx::parse(ptx, path);
  if (module.address_size != 64) {
    throw Unsupported(fmt::format("{}: cpu takes only PTX with '.address_size 64'", path));
  }
  for (ptx::Function& function : module.functions) split_stack_frame(function);
  return module;
}

Code decode(const ptx::Module& module, const PtxKernel& kernel, const std::string& path,
            const Table& table) {
  const ptx::Function* const entry = module.find_function(kernel.symbol);
  if (entry == nullptr || !entry->is_entry || !entry->is_defined) {
    throw Error(fmt::format("{}: there is no kernel '{}'", path, kernel.symbol));
  }
  if (entry->directives.contains("reqnctapercluster") ||
      entry->directives.contains("explicitcluster")) {
    throw Unsupported(
        fmt::format("{}: cpu does not support clusters, which '{}' requires", path, kernel.symbol));
  }
  return Decoder(module, *entry, path, kernel.system_folders, table).decode();
}

}  // namespace kc::cpu
