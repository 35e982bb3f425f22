#include "selftests/instructions/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace kc::isa {
namespace {

// Only its raw output is used, which the C++ standard fixes.
using Random = std::mt19937_64;

std::vector<Bits> edges_of(const Operand& operand) {
  const Type& type = operand.type;
  const Bits sign = type.sign();
  if (operand.domain == "count") {
    return {0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, sign, type.mask()};
  }
  std::vector<Bits> edges;
  if (!type.is_float()) {
    const Bits half = Bits{1} << (type.bits / 2);
    for (const Bits edge : {Bits{1}, Bits{2}, Bits{7}, Bits{127}, Bits{128}, Bits{256}, half - 1,
                            half, sign >> 8, sign - 1}) {
      edges.insert(edges.end(), {edge, -edge});
    }
    edges.insert(edges.end(), {0, sign});
    return edges;
  }
  const Bits one = round_real(1, {type});
  const Bits unit = Bits{1} << type.padding();
  for (const Bits edge :
       {Bits{0}, unit, type.min_normal() - unit, type.min_normal(), round_real(0.5, {type}),
        one - unit, one, one + unit, round_real(2.5, {type}), type.max_finite(), type.infinity()}) {
    edges.insert(edges.end(), {edge, edge | sign});
  }
  edges.insert(edges.end(), {type.canonical_nan(), (type.infinity() + unit) | sign});
  return edges;
}

// Often ends in a run of zeros, or is one away from that. Such values are ties, or nearly.
Bits random_bits(Random& random, int count) {
  const Bits value = random();
  if (random() % 2 == 0) return value & low_bits(count);
  const Bits round = (value | 1) << (random() % (count + 1) % 64);
  return (round + std::array{0, 0, 1, -1}[random() % 4]) & low_bits(count);
}

Bits random_integer(Random& random, const Type& type) {
  const int length = random() % 2 == 0 ? type.bits : 1 + static_cast<int>(random() % type.bits);
  const Bits magnitude = random_bits(random, length);
  return random() % 4 == 0 ? -magnitude : magnitude;
}

Bits float_near(Random& random, const Type& type, int exponent, int spread) {
  exponent += static_cast<int>(random() % (2 * spread + 1)) - spread;
  const int top = static_cast<int>(type.max_finite() / type.min_normal());
  const Bits field = std::clamp(exponent - type.min_exponent() + 1, 0, top);
  const Bits fraction = random_bits(random, type.fraction_bits) << type.padding();
  return random() % 2 * type.sign() + field * type.min_normal() + fraction;
}

Bits random_float(Random& random, const Type& type) {
  // Where the integer types and the narrower formats end.
  constexpr std::array kLimits{7, 8, 15, 16, 31, 32, 63, 64, 127, -7, -10, -15, -24, -127, -149};
  const int reach = -type.min_exponent();
  const Bits kind = random() % 8;
  if (kind < 2) return float_near(random, type, 0, reach + 1);
  if (kind < 4) return float_near(random, type, kLimits[random() % kLimits.size()], 1);
  if (kind < 5) return float_near(random, type, random() % 2 == 0 ? reach : -reach, 2);
  return float_near(random, type, 0, kind == 5 ? 26 : 3);
}

Bits matrix_element(Random& random, const Type& type, std::size_t warp) {
  if (warp % 4 == 0) return round_integer(Int{random() % 7} - 3, {type});
  const Bits value = float_near(random, type, 0, 3);
  if (warp % 4 == 2) return value & ~type.sign();
  if (warp % 4 == 1 || random() % 64 != 0) return value;
  return random() % 4 == 0 ? type.canonical_nan() : (value & type.sign()) | type.infinity();
}

void narrow_warp(std::span<Bits> lanes, std::size_t warp, const Operand& operand, Random& random) {
  const std::vector<Bits> drawn(lanes.begin(), lanes.end());
  const std::size_t first = random() % kLanes;
  const std::size_t kinds = operand.domain == "few" ? warp % 5 : 1;
  for (Bits& value : lanes) value = drawn[(first + (kinds > 1 ? random() % kinds : 0)) % kLanes];
  if (kinds == 0) lanes[first] ^= operand.type.sign();
}

// `position` counts the form's inputs.
std::vector<Bits> sample(const Operand& operand, int position, int warps) {
  Random random(position);
  const Type& type = operand.type;
  const std::string& domain = operand.domain;
  const std::vector<Bits> edges = edges_of(operand);
  const std::size_t per_warp = kLanes * operand.elements();
  // No type has more edges.
  constexpr std::size_t kEdges = 24;

  const auto value_at = [&](std::size_t i) -> Bits {
    if (domain == "every") return i / operand.elements() * (i % operand.elements() * 40502 + 1);
    if (domain == "lane") return random() % kLanes;
    if (domain == "offset") return random() % 69 - 34;
    if (domain == "matrix" && type.is_float()) return matrix_element(random, type, i / per_warp);
    if (!domain.empty() && domain[0] <= '9') return std::stoull(domain);
    if (type.bits == 1) return random();
    if (i < kEdges * kEdges && domain != "matrix") {
      return edges[(position == 0 ? i : position == 1 ? i / kEdges : random()) % edges.size()];
    }
    if (random() % 8 == 0) return edges[random() % edges.size()];
    if (domain == "count") return random() % 71;
    return type.is_float() ? random_float(random, type) : random_integer(random, type);
  };
  std::vector<Bits> values(warps * per_warp);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = value_at(i) & type.mask();
    if (domain == "nonzero" && values[i] == 0) values[i] = 3;
  }
  if (domain == "few" || domain == "uniform") {
    for (int warp = 0; warp < warps; ++warp) {
      narrow_warp(std::span(values).subspan(warp * per_warp, per_warp), warp, operand, random);
    }
  }
  return values;
}

}  // namespace

Values sample_inputs(const Form& form) {
  Values inputs;
  int position = 0;
  for (const Operand& operand : form.operands) {
    inputs.push_back(operand.is_result() ? std::vector<Bits>()
                                         : sample(operand, position++, form.warps));
  }
  return inputs;
}

}  // namespace kc::isa
