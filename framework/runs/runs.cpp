#include <kernelcheck/runs.h>

#include <algorithm>

#include "framework/core/fail.h"

namespace kc {

Runs Runs::only(const std::string& output) const {
  if (all.empty()) return *this;
  // Sources may name one output differently, but all list theirs in the first's order.
  const std::vector<Output>& outputs = all.front().result.outputs;
  const auto found = std::ranges::find(outputs, output, &Output::name);
  if (found == outputs.end()) {
    std::vector<std::string> names(outputs.size());
    std::ranges::transform(outputs, names.begin(), &Output::name);
    fail("{} has no output named '{}'; it has {}", kernel, output, fmt::join(names, ", "));
  }
  Runs narrowed = *this;
  for (Run& run : narrowed.all) {
    if (run.result.outputs.size() == outputs.size())
      run.result.outputs = {run.result.outputs[found - outputs.begin()]};
  }
  return narrowed;
}

}  // namespace kc
