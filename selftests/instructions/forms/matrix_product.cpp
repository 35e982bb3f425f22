#include "selftests/instructions/forms/matrix_product.h"

#include <algorithm>
#include <cmath>

#include "framework/compile/text.h"

namespace kc::isa {
namespace {

// Any order of additions is allowed, and any rounding but in f64. Each addition may then lose one
// unit in the last place of a number that is no larger than the sum of the terms' magnitudes.
Expected float_sum(const Query& q, const std::vector<Product>& terms) {
  const Type& type = q.type('d');
  const Bits best = round_sum(terms, q.target());
  const double nearest = type.real(best);
  if (!std::isfinite(nearest)) return float_result(q, best);

  double magnitudes = 0;
  bool are_whole = true;
  bool are_positive = true;
  for (const auto& [left, right] : terms) {
    magnitudes += std::abs(left * right);
    are_whole = are_whole && left == std::trunc(left) && right == std::trunc(right);
    are_positive = are_positive && left * right > 0;
  }
  if (are_whole && magnitudes <= std::ldexp(1, type.fraction_bits)) {
    return nearest == 0 ? either_zero() : best;
  }
  const bool sums_halves = q.type('a').bits == 16 && type.bits == 16 && q.type('c').bits == 16;
  const int precision = sums_halves ? 10 : type.bits == 64 ? 52 : 23;
  const double error = std::ldexp(magnitudes * static_cast<double>(terms.size()), -precision) +
                       std::ldexp(std::abs(nearest), -type.fraction_bits);
  // Rounding every step one way keeps the sum on that side of the exact one.
  const Rounding rounding = q.form.rounding;
  const bool is_below =
      rounding == Rounding::down || (rounding == Rounding::toward_zero && are_positive);
  return between(rounding == Rounding::up ? nearest : nearest - error,
                 is_below ? nearest : nearest + error, best);
}

}  // namespace

MatrixShape shape_in(const std::string& opcode) {
  const std::string word = "m" + std::string(text::between(opcode, ".m", "."));
  const auto after = [&](char mark) { return std::stoi(word.substr(word.find(mark) + 1)); };
  return {after('m'), after('n'), after('k')};
}

Expected product_element(const Query& q, int depth, const Placement& place, int row, int column) {
  const auto at = [&](char name, int i, int j) { return q.in_warp(name, place(name, i, j)); };
  const Type& a = q.type('a');
  const Type& b = q.type('b');
  if (a.is_float()) {
    std::vector<Product> terms(depth + 1, {q.type('c').real(at('c', row, column))});
    for (int k = 0; k < depth; ++k) {
      terms[k] = {a.real(at('a', row, k)), b.real(at('b', k, column))};
    }
    return float_sum(q, terms);
  }
  const bool counts_differences = q.has("xor");
  Int sum = q.type('c').integer(at('c', row, column));
  for (int k = 0; k < depth; ++k) {
    const Int left = a.integer(at('a', row, k));
    const Int right = b.integer(at('b', k, column));
    sum += counts_differences ? left ^ right : left * right;
  }
  return q.has("satfinite") ? q.type('d').clamp(sum) : sum;
}

}  // namespace kc::isa
