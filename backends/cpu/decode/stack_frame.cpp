#include "backends/cpu/decode/stack_frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "backends/cpu/decode/opcode.h"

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

std::uint64_t access_size(const ptx::Instruction& instruction) {
  Opcode opcode(instruction.opcode);
  const auto type = ptx::type_named(opcode.last());
  const std::uint64_t count = opcode.take("v4") ? 4 : opcode.take("v2") ? 2 : 1;
  return type ? std::max<std::uint64_t>(count * type->size, 1) : 1;
}

// A variable whose address is never taken would share the array before it. One that needs more
// alignment than that array has cannot be part of it, and would be misaligned there.
void add_aligned_starts(const ptx::Function& function, const ptx::Variable& frame,
                        std::set<std::uint64_t>& starts) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> accesses;
  for (const ptx::Instruction& instruction : function.body) {
    for (const Operand& operand : instruction.operands) {
      if (is_frame_address(operand)) {
        accesses.emplace(operand.items[0].value, access_size(instruction));
      }
    }
  }
  for (const auto& [offset, size] : accesses) {
    const std::uint64_t start = *std::prev(starts.upper_bound(offset));
    if (offset < frame.size && offset % size == 0 && start % size != 0) starts.insert(offset);
  }
}

}  // namespace

void split_stack_frame(ptx::Function& function) {
  if (function.scopes.empty()) return;
  auto& variables = function.scopes.front().variables;
  const auto found = std::ranges::find_if(variables, [](const ptx::Variable& variable) {
    return variable.space == ptx::Space::local && variable.name.starts_with("__local_depot");
  });
  if (found == variables.end()) return;
  auto starts = find_starts(function, *found);
  if (!starts) return;
  const ptx::Variable frame = std::move(*found);
  add_aligned_starts(function, frame, *starts);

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
