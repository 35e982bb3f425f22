#include "selftests/builtins/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "framework/compile/text.h"

namespace kc::builtins {
namespace {

constexpr std::string_view kSource = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#undef vload
#undef vstore
#define vload(i, p) (p)[i]
#define vstore(value, i, p) (p)[i] = (value)
typedef {0} S;
typedef {0}{1} T;
kernel void table(global const S* xs, global const S* ys, global const S* zs, global const int* ks,
                  global ulong* results) {{
  const size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                   get_global_id(0);
  const T x = vload{1}(i, xs), y = vload{1}(i, ys), z = vload{1}(i, zs);
  const int{1} k = vload{1}(i, ks);
  T t;
  int{1} e;
  ushort16 halves;
{2}}})";

Type result_of(const Row& row, const Type& type) {
  return row.result.empty() ? type : type_named(row.result);
}

std::string source_of(const Rows& rows, const Type& type, int width) {
  const std::string n = width == 1 ? "" : std::to_string(width);
  std::string body;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    body += fmt::format(
        "  {{ const {0}{1} r = {2}; vstore{1}(r, i, (global {0}*)(results + {3})); }}\n",
        result_of(rows[i], type).name, n, text::replace_all(rows[i].expression, "#", n),
        i * kInputCount);
  }
  return fmt::format(kSource, type.name, n, body);
}

bool is_within(const Row& row, const Type& type, Number actual, Number exact) {
  if (!type.is_float()) return actual == exact;
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual);
  if (exact == 0 && row.scale == 0)
    return actual == 0 && std::signbit(actual) == std::signbit(exact);
  if (actual == type.round(exact)) return true;
  if (row.ulps == 0 || std::isinf(exact)) return false;
  // Infinity is one step past the greatest number.
  const Number limit = type.most() + type.ulp(type.most());
  return std::abs(std::clamp(actual, -limit, limit) - std::clamp(exact, -limit, limit)) <=
         row.ulps * type.ulp(std::max(std::abs(exact), row.scale));
}

void check_row(const Row& row, const Type& type, int width, const Inputs& inputs,
               const Numbers& actual) {
  constexpr int kShown = 3;
  int judged = 0;
  int wrong = 0;
  std::string examples;
  for (int i = 0; i < kInputCount; ++i) {
    const Arguments a{inputs.x[i], inputs.y[i], inputs.z[i], static_cast<int>(inputs.k[i]),
                      &inputs,     i,           width};
    const Expected exact = row.reference(a);
    if (!exact) continue;
    ++judged;
    if (is_within(row, type, actual[i], *exact) || ++wrong > kShown) continue;
    examples +=
        fmt::format("\n  [{}] x = {:.20g}, y = {:.20g}, z = {:.20g}, k = {}: {:.20g}, not {:.20g}",
                    i, a.x, a.y, a.z, a.k, actual[i], *exact);
  }
  EXPECT_GT(judged, 0) << row.expression;
  if (wrong != 0) {
    ADD_FAILURE() << fmt::format("{} at width {} is wrong {} times in {}{}", row.expression, width,
                                 wrong, judged, examples);
  }
}

}  // namespace

Inputs edge_and_random_inputs(const Type& type, Rng& rng) {
  const Numbers edges = type.edges();
  const Numbers int_edges{0,   1,   -1,   2,    -2,    3,          -3,     24,
                          -25, 127, -150, 1023, -1075, 0x1p31 - 1, -0x1p31};
  Inputs inputs;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (std::size_t j = 0; j < edges.size(); ++j) {
      inputs.x.push_back(edges[j]);
      inputs.y.push_back(edges[i]);
      inputs.z.push_back(edges[(i + 2 * j) % edges.size()]);
      inputs.k.push_back(int_edges[i % int_edges.size()]);
    }
  }
  const int rest = kInputCount - static_cast<int>(inputs.x.size());
  for (Numbers* values : {&inputs.x, &inputs.y, &inputs.z}) {
    const Numbers random = type.random(rng, rest);
    values->insert(values->end(), random.begin(), random.end());
  }
  for (const int k : rng.uniform<int>({rest}, -40, 40).to_vector()) inputs.k.push_back(k);
  return inputs;
}

bool TableTest::defines(const std::string& macro, const CompileOptions& options) {
  const std::string source =
      fmt::format("kernel void probe(global int* y) {{\n#ifdef {}\n*y = 1;\n#endif\n}}", macro);
  auto defined = zeros<int>({1});
  run(Kernel("probe", Source::text(Language::opencl_c, source), options)({}, inout(defined)));
  return defined[0] != 0;
}

void TableTest::SetUp() {
  if (backend() == "opencl" && param() == "half" && !defines("cl_khr_fp16")) {
    GTEST_SKIP() << "the driver lacks cl_khr_fp16";
  }
}

void TableTest::check(const Rows& rows, int width, const Inputs& inputs,
                      const CompileOptions& options) {
  const Kernel kernel("table", Source::text(Language::opencl_c, source_of(rows, type(), width)),
                      options);
  auto results = zeros<std::uint64_t>({rows.size(), kInputCount});
  run(kernel({.grid = {1, 1, kInputCount / width / kGroupSize}, .block = {10, 4, 2}},
             in(type().tensor_of(inputs.x)), in(type().tensor_of(inputs.y)),
             in(type().tensor_of(inputs.z)), in(type_named("int").tensor_of(inputs.k)),
             inout(results)));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Type result = result_of(rows[i], type());
    Row row = rows[i];
    // PoCL gives some zeros the wrong sign. A scale this small excuses nothing else.
    if (backend() == "opencl") row.scale = std::max(row.scale, std::numeric_limits<Number>::min());
    check_row(row, result, width, inputs, result.read(&results(i, 0), kInputCount));
  }
}

void TableTest::check(const Rows& rows, const CompileOptions& options) {
  const Inputs inputs = edge_and_random_inputs(type(), rng());
  check(rows, 1, inputs, options);
  // A driver is here as a second opinion on the references, and scalars give that.
  if (backend() != "opencl") check(rows, 3, inputs, options);
}

}  // namespace kc::builtins
