#pragma once

#include <string>
#include <vector>

// The extensions of each example's sources. Making them a parameter has the output of each judged
// on its own; of a kernel that lists both, `cpu` checks both and returns the first one's output.
inline std::vector<std::string> languages() {
#ifdef EXAMPLES_WITH_CUDA
  return {"cl", "cu"};
#else
  return {"cl"};
#endif
}
