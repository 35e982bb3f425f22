#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kc::cpu_test {

using Bits = std::uint64_t;
using Inputs = std::array<Bits, 4>;

/// Runs `code` once for each set of inputs. It reads `a`, `b`, `c` and `e` and writes `d`, whose
/// widths `widths` gives in the order d, a, b, c, e: `p`redicate, `h`alf, `w`ord or `l`ong.
std::vector<Bits> evaluate(const std::string& code, const std::string& widths,
                           const std::vector<Inputs>& inputs);

}  // namespace kc::cpu_test
