#pragma once

#include <kernelcheck/signature.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

/// A parameter that points to a struct, whose size only the compiler can work out.
struct UnsizedPointer {
  Parameter* parameter;
  std::string pointee;  ///< As C++ spells it.
};

/// Reads kernels' parameters from the C that nvcc's front end lowers device code to. There,
/// templates are instantiated and macros expanded, yet parameters still have their names.
class LoweredCuda {
 public:
  explicit LoweredCuda(std::string_view source);

  /// Adds names and types to `parameters`, which came from the PTX of `symbol`.
  std::vector<UnsizedPointer> describe(std::string_view symbol,
                                       std::vector<Parameter>& parameters) const;

 private:
  struct Declaration;
  Declaration resolve(std::string_view text) const;

  std::map<std::string, std::string, std::less<>> typedefs_;
  std::map<std::string, std::vector<std::string>, std::less<>> kernels_;
};

}  // namespace kc
