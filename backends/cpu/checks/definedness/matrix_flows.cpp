#include "backends/cpu/checks/definedness/matrix_flows.h"

#include <algorithm>

#include "backends/cpu/machine/fragments.h"

namespace kc::cpu {
namespace {

struct Undefined {
  std::uint64_t bits = 0;
  Origin origin = 0;
};
using Outputs = std::vector<std::array<Undefined, kWarpSize>>;

// Calls `visit(place, origin)` for each undefined element. Returns the register after the last.
template <class Visit>
const Register* for_each_undefined(const Register* registers, const Fragment& fragment,
                                   const RegisterShadow& shadow, Visit visit) {
  const int per_register = fragment.per_register();
  const int width = width_of(fragment.element);
  for (int i = 0; const auto& places : fragment.places) {
    const Register source = registers[i / per_register];
    const std::uint64_t mask = low_bits(width) << (i++ % per_register * width);
    for (const int lane : EachLane(shadow.dirty_lanes(source))) {
      if ((shadow.bits(source, lane) & mask) != 0) visit(places[lane], shadow.origin(source, lane));
    }
  }
  return registers + fragment.registers();
}

void through_product(const OpInfo& info, const RegisterShadow& shadow, Outputs& outputs) {
  const MatrixProduct& product = *info.product;
  std::vector<Origin> rows(product.batches * product.m);
  std::vector<Origin> columns(product.batches * product.n);
  std::vector<Origin> sums(rows.size() * product.n);
  const Register* next = info.inputs.data();
  next = for_each_undefined(next, product.a, shadow,
                            [&](int place, Origin origin) { rows[place / product.k] = origin; });
  next = for_each_undefined(next, product.b, shadow, [&](int place, Origin origin) {
    columns[place / (product.k * product.n) * product.n + place % product.n] = origin;
  });
  for_each_undefined(next, product.c, shadow,
                     [&](int place, Origin origin) { sums[place] = origin; });

  const int per_register = product.d.per_register();
  const int width = width_of(product.d.element);
  for (int i = 0; i < std::ssize(product.d.places); ++i) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const int place = product.d.places[i][lane];
      const int row = place / product.n;
      const Origin origin = std::max(
          {sums[place], rows[row], columns[row / product.m * product.n + place % product.n]});
      Undefined& output = outputs[i / per_register][lane];
      if (origin != 0)
        output = {output.bits | low_bits(width) << (i % per_register * width), origin};
    }
  }
}

void through_permutation(const OpInfo& info, const RegisterShadow& shadow, Outputs& outputs) {
  constexpr int kHalves = Permutation::half_number(1, 0, 0);
  for (int half = 0; half < std::ssize(info.permutation->sources); ++half) {
    const int from = info.permutation->sources[half];
    const Register source = info.inputs[from / kHalves];
    const int lane = from % kHalves / 2;
    const std::uint64_t bits = shadow.bits(source, lane) >> (from % 2 * 16) & 0xFFFF;
    Undefined& output = outputs[half / kHalves][half % kHalves / 2];
    if (bits != 0) output = {output.bits | bits << (half % 2 * 16), shadow.origin(source, lane)};
  }
}

}  // namespace

void propagate_through_matrices(const Op& op, RegisterShadow& shadow) {
  const OpInfo& info = *op.info;
  if (std::ranges::none_of(info.inputs,
                           [&](Register input) { return shadow.dirty_lanes(input) != 0; })) {
    for (const Register output : info.outputs) shadow.define(output, kAllLanes);
    return;
  }
  Outputs outputs(info.outputs.size());
  (info.role == Role::product ? through_product : through_permutation)(info, shadow, outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      shadow.set(info.outputs[i], lane, outputs[i][lane].bits, outputs[i][lane].origin);
    }
  }
}

}  // namespace kc::cpu
