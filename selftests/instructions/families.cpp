#include "selftests/instructions/families.h"

#include <stdexcept>

namespace kc::isa {
namespace {

struct Family {
  const char* name;
  void (*add)(Table&);
  int warps;  ///< The pairs of edge values fill the first 18.
};

constexpr Family kFamilies[] = {
    {"examples", add_examples, 1},
    {"integers", add_integers, 64},
    {"bits", add_bits, 64},
    {"floats", add_floats, 128},
    {"approximations", add_approximations, 256},
    {"comparisons", add_comparisons, 22},
    {"conversions", add_conversions, 96},
    {"memory", add_memory, 24},
    {"collectives", add_collectives, 96},
    {"mma", add_mma, 4},
    {"wmma", add_wmma, 4},
};

}  // namespace

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family& family : kFamilies) names.emplace_back(family.name);
  return names;
}

std::vector<Form> forms_of(const std::string& family) {
  for (const auto& [name, add, warps] : kFamilies) {
    if (family != name) continue;
    Table table(warps);
    add(table);
    return table.forms();
  }
  throw std::out_of_range("there is no family of forms named " + family);
}

}  // namespace kc::isa
