#include "backends/cpu/decode/call_graph.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kc::cpu {

CallGraph::CallGraph(const ptx::Module& module, const ptx::Function& kernel) {
  discover(module, kernel);
  find_components(kernel);
}

void CallGraph::discover(const ptx::Module& module, const ptx::Function& kernel) {
  std::unordered_map<std::string_view, const ptx::Variable*> unvisited_tables;
  for (const ptx::Variable& variable : module.variables) {
    if (!variable.initial_addresses.empty()) unvisited_tables[variable.name] = &variable;
  }

  std::vector<const ptx::Function*> pending{&kernel};
  nodes_ = {{nullptr, {}}, {&kernel, {}}};
  std::vector<std::string_view> mentioned;
  const auto link = [&](const ptx::Function* from, std::string_view name) {
    const ptx::Function* const to = module.find_function(name);
    if (to == nullptr) return false;
    if (!to->is_defined || to->is_entry) return true;
    nodes_[from].callees.push_back(to);
    if (nodes_.try_emplace(to).second) pending.push_back(to);
    return true;
  };

  while (!pending.empty()) {
    const ptx::Function* const function = pending.back();
    pending.pop_back();
    for (const ptx::Instruction& instruction : function->body) {
      const auto& operands = instruction.operands;
      if (instruction.opcode.starts_with("call")) {
        const auto target =
            std::ranges::find(operands, ptx::Operand::Kind::name, &ptx::Operand::kind);
        if (target != operands.end() && !link(function, target->name))
          nodes_[function].callees.push_back(nullptr);
        continue;
      }
      for (const ptx::Operand& operand : operands) {
        mentioned.push_back(operand.items.empty() ? operand.name : operand.items[0].name);
      }
    }
    while (!mentioned.empty()) {
      const std::string_view name = mentioned.back();
      mentioned.pop_back();
      const auto table = link(nullptr, name) ? decltype(unvisited_tables)::node_type()
                                             : unvisited_tables.extract(name);
      if (!table) continue;
      for (const auto& address : table.mapped()->initial_addresses)
        mentioned.push_back(address.symbol);
    }
  }
}

// Kosaraju's algorithm, without recursion of its own.
void CallGraph::find_components(const ptx::Function& kernel) {
  std::map<const ptx::Function*, std::vector<const ptx::Function*>> callers;
  std::set<const ptx::Function*> seen{&kernel};
  for (std::vector<std::pair<const ptx::Function*, std::size_t>> stack{{&kernel, 0}};
       !stack.empty();) {
    auto& [function, next] = stack.back();
    const auto& callees = nodes_[function].callees;
    if (next == callees.size()) {
      order_.push_back(function);
      stack.pop_back();
      continue;
    }
    const ptx::Function* const callee = callees[next++];
    callers[callee].push_back(function);
    if (seen.insert(callee).second) stack.emplace_back(callee, 0);
  }

  for (int component = static_cast<int>(order_.size()) - 1; component >= 0; --component) {
    for (std::vector<const ptx::Function*> pending{order_[component]}; !pending.empty();) {
      const ptx::Function* const function = pending.back();
      pending.pop_back();
      if (nodes_[function].component >= 0) continue;
      nodes_[function].component = component;
      pending.insert(pending.end(), callers[function].begin(), callers[function].end());
    }
  }
  std::erase(order_, nullptr);
  for (const ptx::Function* const function : order_) {
    Node& node = nodes_[function];
    node.is_recursive = std::ranges::any_of(
        node.callees, [&](const auto* callee) { return may_reenter(*function, callee); });
    has_recursion_ |= node.is_recursive;
  }
}

bool CallGraph::is_recursive(const ptx::Function& function) const {
  return nodes_.at(&function).is_recursive;
}

bool CallGraph::may_reenter(const ptx::Function& caller, const ptx::Function* callee) const {
  const auto found = nodes_.find(callee);
  return found != nodes_.end() && found->second.component == nodes_.at(&caller).component;
}

}  // namespace kc::cpu
