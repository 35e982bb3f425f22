// The integer functions, and conversions between all types.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "selftests/builtins/table.h"

namespace kc::builtins {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

Wide wide(Number x) { return static_cast<Wide>(x); }

// Wraps round where two of the greatest ulongs overflow, which keeps the low 128 bits right.
Wide product(Number x, Number y) {
  return static_cast<Wide>(static_cast<UnsignedWide>(wide(x)) * wide(y));
}

std::uint64_t bits_of(Number x, const Type& type) {
  return static_cast<std::uint64_t>(type.integer(false).wrap(wide(x)));
}

Number rotated(Number x, Number by, const Type& type) {
  const UnsignedWide shifted = UnsignedWide{bits_of(x, type)} << (bits_of(by, type) % type.bits());
  return type.wrap(static_cast<Wide>(shifted | shifted >> type.bits()));
}

class Integers : public TableTest {};
KC_INSTANTIATE(Integers,
               testing::Values("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"));

TEST_P(Integers, FunctionsAreExact) {
  const Type& t = type();
  const int bits = t.bits();
  const bool is_signed = is_signed_integer(t.dtype);
  const std::string unsigned_name = t.integer(false).name;
  Rows rows{
      {"abs(x)", IS(std::abs(x)), 0, unsigned_name},
      {"abs_diff(x, y)", IS(std::abs(x - y)), 0, unsigned_name},
      {"add_sat(x, y)", IS(t.saturate(x + y))},
      {"sub_sat(x, y)", IS(t.saturate(x - y))},
      {"hadd(x, y)", IS(t.wrap((wide(x) + wide(y)) >> 1))},
      {"rhadd(x, y)", IS(t.wrap((wide(x) + wide(y) + 1) >> 1))},
      {"clz(x)", IS(bits - std::bit_width(bits_of(x, t)))},
      {"ctz(x)", IS(std::min(std::countr_zero(bits_of(x, t)), bits))},
      {"popcount(x)", IS(std::popcount(bits_of(x, t)))},
      {"mul_hi(x, y)", IS(t.wrap(product(x, y) >> bits))},
      {"mad_hi(x, y, z)", IS(t.wrap((product(x, y) >> bits) + wide(z)))},
      {"mad_sat(x, y, z)", IS(t.saturate(fmal(x, y, z)))},
      {"rotate(x, y)", IS(rotated(x, y, t))},
      {"bitselect(x, y, z)", IS(t.wrap((wide(x) & ~wide(z)) | (wide(y) & wide(z))))},
  };
  if (bits < 64) {
    const std::string twice = bits == 8 ? "short" : bits == 16 ? "int" : "long";
    rows.push_back({"upsample(x, as_" + unsigned_name + "#(y))",
                    IS(ldexpl(x, bits) + bits_of(y, t)), 0, (is_signed ? "" : "u") + twice});
  }
  if (bits == 32) {
    rows.push_back({"mul24(x >> 8, y >> 8)", IS(t.wrap((wide(x) >> 8) * (wide(y) >> 8)))});
    rows.push_back(
        {"mad24(x >> 8, y >> 8, z)", IS(t.wrap((wide(x) >> 8) * (wide(y) >> 8) + wide(z)))});
  }
  if (is_signed) {
    rows.push_back({"any(x)", IS(std::ranges::min(a.vector_of(a.all->x)) < 0), 0, "int"});
    rows.push_back({"all(x)", IS(std::ranges::max(a.vector_of(a.all->x)) < 0), 0, "int"});
  }
  check(rows, {.flags = {"-cl-std=CL3.0"}});
}

class PackedBytes : public TableTest {};
KC_INSTANTIATE(PackedBytes, testing::Values("uint"));

TEST_P(PackedBytes, DotProductsAreExact) {
  if (backend() == "opencl" && !defines("cl_khr_integer_dot_product")) {
    GTEST_SKIP() << "the driver lacks cl_khr_integer_dot_product";
  }
  Rows rows;
  for (const std::string signs : {"uu", "ss", "us", "su"}) {
    const Type& left = type_named(signs[0] == 's' ? "char" : "uchar");
    const Type& right = type_named(signs[1] == 's' ? "char" : "uchar");
    const Type& sum = type().integer(signs != "uu");
    const auto dot = [=](Number x, Number y) {
      Number total = 0;
      for (const int shift : {0, 8, 16, 24})
        total += left.wrap(wide(x) >> shift) * right.wrap(wide(y) >> shift);
      return total;
    };
    const std::string packed = "4x8packed_" + signs + "_" + sum.name + "(x, y";
    rows.push_back({"dot_" + packed + ")", IS(dot(x, y)), 0, sum.name});
    rows.push_back({"dot_acc_sat_" + packed + ", z)",
                    IS(sum.saturate(dot(x, y) + sum.wrap(wide(z)))), 0, sum.name});
  }
  check(rows, 1, edge_and_random_inputs(type(), rng()));
}

const std::vector<std::pair<std::string, Rounding>> kRoundings{{"_rte", Rounding::nearest},
                                                               {"_rtz", Rounding::zero},
                                                               {"_rtp", Rounding::up},
                                                               {"_rtn", Rounding::down}};

void add_conversions(Rows& rows, const Type& from, const Type& to, const std::string& suffix,
                     Rounding rounding) {
  const auto add = [&](const std::string& saturation, const decltype(Row::reference)& reference) {
    rows.push_back(
        {"convert_" + to.name + "#" + saturation + suffix + "(x)", reference, 0, to.name});
  };
  const auto rounded = [=](Number x) { return to.round(x, rounding); };
  if (to.is_float()) return add("", IS(rounded(x)));
  add("_sat", IS(to.saturate(rounded(x))));
  add("",
      WHERE(!from.is_float() || to.saturate(rounded(x)) == rounded(x), to.wrap(wide(rounded(x)))));
}

class Conversions : public TableTest {};
KC_INSTANTIATE(Conversions, testing::Values("char", "uchar", "short", "ushort", "int", "uint",
                                            "long", "ulong", "half", "float", "double"));

TEST_P(Conversions, RoundAndSaturateAsTheirNamesSay) {
  const bool has_half = backend() != "opencl" || defines("cl_khr_fp16");
  Rows rows;
  for (const Type& to : all_types()) {
    if (to.name == "half" && !has_half) continue;
    add_conversions(rows, type(), to, "", to.is_float() ? Rounding::nearest : Rounding::zero);
    if (!type().is_float() && !to.is_float()) continue;
    for (const auto& [suffix, rounding] : kRoundings)
      add_conversions(rows, type(), to, suffix, rounding);
  }
  check(rows);
}

class HalfStorage : public TableTest {};
KC_INSTANTIATE(HalfStorage, testing::Values("float", "double"));

TEST_P(HalfStorage, StoresRoundAndLoadsAreExact) {
  const Inputs inputs = edge_and_random_inputs(type(), rng());
  for (const int width : {1, 3, 4}) {
    Rows rows;
    const auto add = [&](const std::string& form, const std::string& suffix, Rounding rounding) {
      rows.push_back({fmt::format("(vstore{0}{1}(x, 1, {2}), vload{0}(1, {2}))", form, suffix,
                                  "(private half*)&halves"),
                      IS(type_named("half").round(x, rounding)), 0, "float"});
    };
    for (const std::string form : {"_half#", "a_half#"}) {
      if (width == 1 && form == "a_half#") continue;
      add(form, "", Rounding::nearest);
      for (const auto& [suffix, rounding] : kRoundings) add(form, suffix, rounding);
    }
    check(rows, width, inputs);
  }
}

}  // namespace
}  // namespace kc::builtins
