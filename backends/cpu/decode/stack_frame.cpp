#include "backends/cpu/decode/stack_frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kc::cpu {
namespace {

using ptx::Operand;

bool is_frame_pointer(const Operand& operand) {
  return operand.name == "%SP" || operand.name == "%SPL";
}

bool is_frame_address(const Operand& operand) {
  return operand.kind == Operand::Kind::address && is_frame_pointer(operand.items[0]);
}

bool takes_array_address(const ptx::Instruction& instruction) {
  const auto& operands = instruction.operands;
  return instruction.opcode == "add.u64" && operands.size() == 3 &&
         !is_frame_pointer(operands[0]) && is_frame_pointer(operands[1]) &&
         operands[2].kind == Operand::Kind::integer;
}

// Where each array starts; nothing if the frame is used in a way that we do not know.
std::optional<std::set<std::uint64_t>> find_starts(const ptx::Function& function,
                                                   const ptx::Variable& frame) {
  std::set<std::uint64_t> starts{0};
  for (const ptx::Instruction& instruction : function.body) {
    const auto& operands = instruction.operands;
    if (takes_array_address(instruction)) {
      if (operands[2].value >= frame.size) return std::nullopt;
      starts.insert(operands[2].value);
    } else if (operands.size() == 2 && is_frame_pointer(operands[0])) {
      if (operands[1].name != frame.name && operands[1].name != "%SPL") return std::nullopt;
    } else if (std::ranges::any_of(operands, [&](const Operand& operand) {
                 return is_frame_pointer(operand) || operand.name == frame.name ||
                        (!operand.items.empty() && operand.items[0].name == frame.name);
               })) {
      return std::nullopt;
    }
  }
  return starts;
}

}  // namespace

void split_stack_frame(ptx::Function& function) {
  if (function.scopes.empty()) return;
  auto& variables = function.scopes.front().variables;
  const auto found = std::ranges::find_if(variables, [](const ptx::Variable& variable) {
    return variable.space == ptx::Space::local && variable.name.starts_with("__local_depot");
  });
  if (found == variables.end()) return;
  const ptx::Variable frame = *found;
  const auto starts = find_starts(function, frame);
  if (!starts) return;

  const auto name_at = [&](std::uint64_t start) {
    return start == 0 ? frame.name : fmt::format("{}+{}", frame.name, start);
  };
  variables.erase(found);
  std::uint64_t end = frame.size;
  for (auto start = starts->rbegin(); start != starts->rend(); end = *start++) {
    ptx::Variable& array = variables.emplace_back(frame);
    array.name = name_at(*start);
    array.size = end - *start;
  }

  const auto place_of = [&](std::uint64_t offset) {
    const std::uint64_t start = *std::prev(starts->upper_bound(offset));
    return Operand{.kind = Operand::Kind::name, .name = name_at(start), .value = offset - start};
  };
  for (ptx::Instruction& instruction : function.body) {
    auto& operands = instruction.operands;
    if (takes_array_address(instruction)) {
      instruction.opcode = operands[1].name == "%SP" ? "cvta.local.u64" : "mov.u64";
      operands = {operands[0], place_of(operands[2].value)};
    }
    for (Operand& operand : operands) {
      if (is_frame_address(operand)) operand.items[0] = place_of(operand.items[0].value);
    }
  }
}

}  // namespace kc::cpu
