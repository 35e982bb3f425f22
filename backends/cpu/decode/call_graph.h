#pragma once

#include <map>
#include <vector>

#include "framework/ptx/syntax.h"

namespace kc::cpu {

/// The functions that a kernel can reach, by name or through a pointer.
class CallGraph {
 public:
  CallGraph(const ptx::Module& module, const ptx::Function& kernel);

  /// Those that are defined, callees first as far as recursion allows.
  const std::vector<const ptx::Function*>& functions() const { return order_; }
  bool has_recursion() const { return has_recursion_; }
  bool is_recursive(const ptx::Function& function) const;
  /// Whether `caller` may run again before `callee` returns. A null `callee` stands for a pointer.
  bool may_reenter(const ptx::Function& caller, const ptx::Function* callee) const;

 private:
  struct Node {
    std::vector<const ptx::Function*> callees;
    int component = -1;
    bool is_recursive = false;
  };

  void discover(const ptx::Module& module, const ptx::Function& kernel);
  void find_components(const ptx::Function& kernel);

  /// The null function calls each one whose address is taken.
  std::map<const ptx::Function*, Node> nodes_;
  std::vector<const ptx::Function*> order_;
  bool has_recursion_ = false;
};

}  // namespace kc::cpu
