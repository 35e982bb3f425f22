// The common, relational, geometric and shuffle functions.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "selftests/builtins/table.h"

namespace kc::builtins {
namespace {

using std::abs;
using std::isfinite;
using std::isnan;

Number dot(std::span<const Number> p, std::span<const Number> q) {
  return std::inner_product(p.begin(), p.end(), q.begin(), 0.0L);
}
Number x_dot_x(const Arguments& a) { return dot(a.vector_of(a.all->x), a.vector_of(a.all->x)); }
Number y_dot_y(const Arguments& a) { return dot(a.vector_of(a.all->y), a.vector_of(a.all->y)); }
Number x_dot_y(const Arguments& a) { return dot(a.vector_of(a.all->x), a.vector_of(a.all->y)); }
Number distance(const Arguments& a) { return sqrtl(abs(x_dot_x(a) - 2 * x_dot_y(a) + y_dot_y(a))); }

Number cross(const Arguments& a) {
  const auto p = a.vector_of(a.all->x);
  const auto q = a.vector_of(a.all->y);
  const int i = a.index % a.width;
  return i == 3 ? 0 : p[(i + 1) % 3] * q[(i + 2) % 3] - p[(i + 2) % 3] * q[(i + 1) % 3];
}

Number smooth(Number x) {
  const Number t = std::clamp((x + 1) / 2, 0.0L, 1.0L);
  return t * t * (3 - 2 * t);
}

class Floats : public TableTest {};
KC_INSTANTIATE(Floats, testing::Values("half", "float", "double"));

TEST_P(Floats, RelationsGiveOneForScalarsAndAllOnesForVectors) {
  const Number least_normal = ldexpl(1, 1 - type().max_exponent);
  const Rows relations{
      {"isequal(x, y)", IS(x == y)},
      {"isnotequal(x, y)", IS(x != y)},
      {"isgreater(x, y)", IS(x > y)},
      {"isgreaterequal(x, y)", IS(x >= y)},
      {"isless(x, y)", IS(x < y)},
      {"islessequal(x, y)", IS(x <= y)},
      {"islessgreater(x, y)", IS(std::islessgreater(x, y))},
      {"isordered(x, y)", IS(!std::isunordered(x, y))},
      {"isunordered(x, y)", IS(std::isunordered(x, y))},
      {"isfinite(x)", IS(isfinite(x))},
      {"isinf(x)", IS(std::isinf(x))},
      {"isnan(x)", IS(isnan(x))},
      {"isnormal(x)", IS(isfinite(x) && abs(x) >= least_normal)},
      {"signbit(x)", WHERE(!isnan(x), std::signbit(x))},
  };
  const Inputs inputs = edge_and_random_inputs(type(), rng());
  for (const int width : {1, 3, 16}) {
    Rows rows;
    for (const Row& row : relations) {
      rows.push_back({row.expression,
                      WHERE(row.reference(a), *row.reference(a) * (width == 1 ? 1 : -1)), 0,
                      width == 1 ? "int" : type().integer(true).name});
    }
    check(rows, width, inputs);
  }
}

TEST_P(Floats, GeometryAndInterpolationAreNear) {
  const auto moderate = [&] {
    Numbers values;
    for (const double x : rng().uniform<double>({kInputCount}, -2, 2).to_vector()) {
      values.push_back(type().round(x));
    }
    return values;
  };
  const Inputs inputs{moderate(), moderate(), moderate(), Numbers(kInputCount)};
  for (const int width : {1, 2, 3, 4}) {
    Rows rows{
        {"dot(x, y)", IS(x_dot_y(a)), 7, "", 4},
        {"length(x)", IS(sqrtl(x_dot_x(a))), 4},
        {"distance(x, y)", IS(distance(a)), 8, "", 1},
        {"normalize(x)", IS(x / sqrtl(x_dot_x(a))), 6},
        {"mad(x, y, z)", IS(x * y + z), 2, "", 4},
        {"mix(x, y, fabs(z) / (S)2)", IS(x + (y - x) * abs(z) / 2), 4, "", 2},
        {"mix(x, y, (S)0.25)", IS(x + (y - x) / 4), 4, "", 2},
        {"smoothstep((T)-1, (T)1, x)", IS(smooth(x)), 4, "", 1},
        {"smoothstep((S)-1, (S)1, x)", IS(smooth(x)), 4, "", 1},
        {"step(y, x)", IS(x >= y)},
        {"step((S)1, x)", IS(x >= 1)},
    };
    if (width >= 3) rows.push_back({"cross(x, y)", IS(cross(a)), 3, "", 4});
    if (param() == "float") {
      rows.push_back({"fast_length(x)", IS(sqrtl(x_dot_x(a))), 8192});
      rows.push_back({"fast_distance(x, y)", IS(distance(a)), 8192, "", 1});
      rows.push_back({"fast_normalize(x)", IS(x / sqrtl(x_dot_x(a))), 8192});
    }
    check(rows, width, inputs);
  }
}

TEST_P(Floats, LengthsNeitherOverflowNorUnderflowOnTheWay) {
  check({{"length(x)", WHERE(isfinite(x_dot_x(a)), sqrtl(x_dot_x(a))), 5},
         {"normalize(x)", WHERE(isfinite(x_dot_x(a)), x == 0 ? x : x / sqrtl(x_dot_x(a))), 6}});
}

class EveryType : public TableTest {};
KC_INSTANTIATE(EveryType, testing::Values("char", "uchar", "short", "ushort", "int", "uint", "long",
                                          "ulong", "half", "float", "double"));

TEST_P(EveryType, ChoicesPickTheRightComponents) {
  const std::string mask = "convert_" + type().integer(false).name + "#(k)";
  const std::string signed_mask = "convert_" + type().integer(true).name + "#(k)";
  const auto low_bits = [](int k) { return type().integer(true).wrap(k); };
  const Inputs inputs = edge_and_random_inputs(type(), rng());
  for (const int width : {1, 8}) {
    const auto selected = IS((width == 1 ? low_bits(k) != 0 : low_bits(k) < 0) ? y : x);
    Rows rows{
        {"min(x, y)", WHERE(isfinite(x + y) && x != y, std::min(x, y))},
        {"max(x, y)", WHERE(isfinite(x + y) && x != y, std::max(x, y))},
        {"min(x, (S)3)", WHERE(isfinite(x), std::min(x, 3.0L))},
        {"max(x, (S)3)", WHERE(isfinite(x), std::max(x, 3.0L))},
        {"clamp(x, y, z)", WHERE(isfinite(x) && y < z && x != y && x != z, std::clamp(x, y, z))},
        {"clamp(x, (S)1, (S)100)", WHERE(!isnan(x), std::clamp(x, 1.0L, 100.0L))},
        {"select(x, y, " + mask + ")", selected},
        {"select(x, y, " + signed_mask + ")", selected},
        {"bitselect(x, y, as_" + param() + "#(" + signed_mask + "))",
         WHERE(k == 0 || k == -1, k == 0 ? x : y)},
    };
    if (width > 1) {
      rows.push_back({"shuffle(x, " + mask + ")", IS(a.vector_of(a.all->x)[k & 7])});
      rows.push_back({"shuffle(x.hi, " + mask + ")", IS(a.vector_of(a.all->x)[4 + (k & 3)])});
      rows.push_back(
          {"shuffle2(x, y, " + mask + ")", IS(a.vector_of(k & 8 ? a.all->y : a.all->x)[k & 7])});
    }
    check(rows, width, inputs);
  }
}

}  // namespace
}  // namespace kc::builtins
