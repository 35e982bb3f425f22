// Changing bytes seldom gives PTX that parses, so half of the mutations work on whole lines.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "backends/cpu/instructions/table.h"
#include "framework/compile/text.h"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

namespace kc {
namespace {

using Random = std::minstd_rand;

const auto& any_of(const auto& choices, Random& random) {
  return choices[random() % std::size(choices)];
}

/// Every seed declares these registers.
std::string any_register(const ptx::Type& type, Random& random) {
  const char* prefix = type.kind == ptx::Type::Kind::predicate ? "%p"
                       : type.size > 4                         ? "%rd"
                       : type.size > 2                         ? "%r"
                                                               : "%h";
  return fmt::format("{}{}", prefix, random() % 4);
}

std::string any_instruction(Random& random) {
  constexpr const char* kEdges[] = {
      "0", "1", "-1", "32", "64", "0x7fc00000", "0x80000000", "0x7fffffff", "0x8000000000000000"};
  static const auto rows = [] {
    const cpu::Table table = cpu::make_table();
    std::vector<std::pair<std::string, cpu::Row>> per_lane(table.begin(), table.end());
    std::erase_if(per_lane, [](const auto& row) { return row.second.inputs.empty(); });
    return per_lane;
  }();
  const auto& [opcode, row] = any_of(rows, random);
  std::string line = fmt::format("{} {}", opcode, any_register(row.result, random));
  for (const ptx::Type& input : row.inputs) {
    line += ", " + (random() % 3 == 0 ? any_of(kEdges, random) : any_register(input, random));
  }
  return line + ';';
}

std::string with_a_line_changed(std::string_view source, Random& random) {
  std::vector<std::string_view> lines = text::split(source, '\n');
  const std::string added =
      random() % 2 == 0 ? any_instruction(random) : std::string(any_of(lines, random));
  const auto place = lines.begin() + static_cast<std::ptrdiff_t>(random() % lines.size());
  if (random() % 4 == 0) {
    lines.erase(place);
  } else {
    lines.insert(place, added);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace
}  // namespace kc

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  kc::Random random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return kc::with_a_line_changed({data, size}, random).copy(data, capacity);
}
