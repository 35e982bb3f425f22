#include <fmt/core.h>
#include <kernelcheck/eigen.h>

#include <cfenv>
#include <cmath>
#include <random>

#include "selftests/cpu/evaluate.h"
#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

__extension__ using Exact = __int128;
using Oracle = std::function<std::optional<Bits>(const Inputs&)>;

Bits bits(float value) {
  return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(value);
}
Bits bits(double value) { return std::bit_cast<Bits>(value); }
float as_float(Bits value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); }

// Every pair of edges, then random values.
std::vector<Inputs> samples(const std::vector<Bits>& edges) {
  std::mt19937_64 random(1);
  std::vector<Inputs> inputs;
  for (const Bits a : edges) {
    for (const Bits b : edges) inputs.push_back({a, b, edges[random() % edges.size()]});
  }
  for (int i = 0; i < 300; ++i) inputs.push_back({random(), random() >> (i % 64), random()});
  return inputs;
}

void expect_agreement(const std::string& opcode, const std::string& widths,
                      const std::vector<Inputs>& inputs, const Oracle& oracle) {
  const std::string code =
      opcode + std::string(" d, a, b, c").substr(0, 3 * widths.size() - 1) + ";";
  const Bits mask = widths[0] == 'l' ? ~Bits{0} : widths[0] == 'h' ? 0xFFFF : 0xFFFFFFFF;
  const std::vector<Bits> results = evaluate(code, widths, inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<Bits> expected = oracle(inputs[i]);
    if (!expected) continue;
    ASSERT_EQ(results[i], *expected & mask) << fmt::format(
        "{} on {:#x}, {:#x}, {:#x}", opcode, inputs[i][0], inputs[i][1], inputs[i][2]);
  }
}

template <class T>
void check_integers(char width) {
  constexpr int kBits = 8 * sizeof(T);
  const std::string type = fmt::format(".{}{}", std::is_signed_v<T> ? 's' : 'u', kBits);
  const Bits top = Bits{1} << (kBits - 1);
  auto inputs = samples({0, 1, 2, 7, 31, 32, 64, top - 1, top, top + 1, ~Bits{1}, ~Bits{0}});
  const auto check = [&](const std::string& name, const std::string& widths,
                         Exact (*exact)(Exact, Exact, Exact)) {
    expect_agreement(name + type, widths, inputs, [&](const Inputs& in) {
      return static_cast<Bits>(
          exact(static_cast<T>(in[0]), static_cast<T>(in[1]), static_cast<T>(in[2])));
    });
  };
  const std::string binary(3, width);
  const std::string test{'p', width, width};
  check("add", binary, [](Exact a, Exact b, Exact) { return a + b; });
  check("sub", binary, [](Exact a, Exact b, Exact) { return a - b; });
  check("min", binary, [](Exact a, Exact b, Exact) { return std::min(a, b); });
  check("max", binary, [](Exact a, Exact b, Exact) { return std::max(a, b); });
  check("mad.lo", binary + width,
        [](Exact a, Exact b, Exact c) { return Exact{Bits(a) * Bits(b)} + c; });
  check("mul.hi", binary, [](Exact a, Exact b, Exact) {
    return (a * (b >> (kBits / 2)) + (a * (b & ((Exact{1} << (kBits / 2)) - 1)) >> (kBits / 2))) >>
           (kBits / 2);
  });
  check("sad", binary + width,
        [](Exact a, Exact b, Exact c) { return c + (a < b ? b - a : a - b); });
  check("setp.lt", test, [](Exact a, Exact b, Exact) { return Exact{a < b}; });
  check("setp.ge", test, [](Exact a, Exact b, Exact) { return Exact{a >= b}; });
  check("setp.ne", test, [](Exact a, Exact b, Exact) { return Exact{a != b}; });
  check("cvt.s64", {'l', width}, [](Exact a, Exact, Exact) { return a; });
  check("cvt.sat.u8", {'w', width},
        [](Exact a, Exact, Exact) { return std::clamp<Exact>(a, 0, 255); });
  if (sizeof(T) < 8) {
    check("mul.wide", {sizeof(T) == 2 ? 'w' : 'l', width, width},
          [](Exact a, Exact b, Exact) { return Exact{Bits(a) * Bits(b)}; });
  }
  std::erase_if(inputs, [](const Inputs& in) { return static_cast<T>(in[1]) == 0; });
  check("div", binary, [](Exact a, Exact b, Exact) { return a / b; });
  check("rem", binary, [](Exact a, Exact b, Exact) { return a % b; });
  for (Inputs& in : inputs) in[1] %= 100;
  check("shr", {width, width, 'w'}, [](Exact a, Exact b, Exact) { return a >> b; });
}

TEST(Arithmetic, IntegersMatchExactArithmetic) {
  for_each_simd_target([] {
    check_integers<std::int16_t>('h');
    check_integers<std::uint16_t>('h');
    check_integers<std::int32_t>('w');
    check_integers<std::uint32_t>('w');
    check_integers<std::int64_t>('l');
    check_integers<std::uint64_t>('l');
  });
}

std::vector<Inputs> float_samples() {
  return samples({0, 0x80000000, 1, 0x807FFFFF, 0x00800000, bits(1.0F), bits(-1.5F), bits(2.5F),
                  bits(1e-30F), bits(65520.0F), 0x7F7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00001});
}

TEST(Arithmetic, FloatsMatchTheHostInEveryRoundingMode) {
  using Function = float (*)(float, float, float);
  const std::tuple<std::string, std::string, Function> operations[] = {
      {"add", "www", [](float a, float b, float) { return a + b; }},
      {"sub", "www", [](float a, float b, float) { return a - b; }},
      {"mul", "www", [](float a, float b, float) { return a * b; }},
      {"div", "www", [](float a, float b, float) { return a / b; }},
      {"sqrt", "ww", [](float a, float, float) { return std::sqrt(a); }},
      {"fma", "wwww", [](float a, float b, float c) { return std::fma(a, b, c); }},
  };
  const std::pair<std::string, int> modes[] = {
      {".rn", FE_TONEAREST}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}};
  for_each_simd_target([&] {
    for (const auto& [name, widths, function] : operations) {
      for (const auto& [modifier, mode] : modes) {
        expect_agreement(name + modifier + ".f32", widths, float_samples(), [&](const Inputs& in) {
          std::fesetround(mode);
          const float result = function(as_float(in[0]), as_float(in[1]), as_float(in[2]));
          std::fesetround(FE_TONEAREST);
          return bits(result);
        });
      }
    }
  });
}

template <class Small>
void check_small_floats(const std::string& type) {
  const auto widen = [](Bits value) {
    return static_cast<float>(std::bit_cast<Small>(static_cast<std::uint16_t>(value)));
  };
  const auto narrow = [](float value) -> Bits {
    return std::isnan(value) ? 0x7FFF : std::bit_cast<std::uint16_t>(Small(value));
  };
  std::vector<Inputs> every(1 << 16);
  std::vector<Inputs> ties(every.size());
  for (Bits i = 0; i < every.size(); ++i) {
    every[i] = {i, i * 40503 % 65536};
    ties[i] = {bits(widen(i) / 2 + widen(i + 1) / 2) + i / 2 % 3 - 1};
  }
  expect_agreement("cvt.f32" + type, "wh", every,
                   [&](const Inputs& in) { return bits(widen(in[0])); });
  expect_agreement("cvt.rn" + type + ".f32", "hw", ties,
                   [&](const Inputs& in) { return narrow(as_float(in[0])); });
  expect_agreement("add" + type, "hhh", every,
                   [&](const Inputs& in) { return narrow(widen(in[0]) + widen(in[1])); });
}

TEST(Arithmetic, SmallFloatsMatchEigen) {
  for_each_simd_target([] {
    check_small_floats<half>(".f16");
    check_small_floats<bfloat16>(".bf16");
  });
}

TEST(Arithmetic, ApproximationsAreWithinAnUlp) {
  std::vector<Inputs> inputs = float_samples();
  for (int i = -3000; i < 3000; ++i) inputs.push_back({bits(static_cast<float>(i) * 0.0517F)});
  const std::pair<std::string, double (*)(double)> functions[] = {
      {"ex2", std::exp2},  {"lg2", std::log2},
      {"sin", std::sin},   {"cos", std::cos},
      {"tanh", std::tanh}, {"rsqrt", [](double a) { return 1 / std::sqrt(a); }}};
  for_each_simd_target([&] {
    for (const auto& [name, exact] : functions) {
      const std::vector<Bits> results = evaluate(name + ".approx.f32 d, a;", "ww", inputs);
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Bits expected = bits(static_cast<float>(exact(as_float(inputs[i][0]))));
        ASSERT_LE(results[i] - expected + 1, 2) << name << " of " << as_float(inputs[i][0]);
      }
    }
  });
}

struct Example {
  std::string code;
  std::string widths;
  Inputs inputs;
  Bits expected;
};

// Worked out from the PTX ISA's descriptions.
const Example kExamples[] = {
    {"shl.b32 d, a, b;", "www", {1, 32}, 0},
    {"shl.b16 d, a, b;", "hhw", {0x0181, 8}, 0x8100},
    {"bfe.u32 d, a, b, c;", "wwww", {0xABCD1234, 28, 8}, 0xA},
    {"bfe.s32 d, a, b, c;", "wwww", {0x00000F00, 8, 4}, 0xFFFFFFFF},
    {"bfe.s32 d, a, b, c;", "wwww", {0x80000000, 40, 4}, 0xFFFFFFFF},
    {"bfe.s64 d, a, b, c;", "llww", {~Bits{0}, 3, 0}, 0},
    {"bfi.b32 d, a, b, c, e;", "wwwww", {0xFF, 0x12345678, 28, 8}, 0xF2345678},
    {"bfi.b64 d, a, b, c, e;", "lllww", {7, 5, 32, 32}, 0x700000005},
    {"bfind.s32 d, a;", "ww", {0xFFFFFF00}, 7},
    {"bfind.shiftamt.u64 d, a;", "wl", {4}, 61},
    {"bfind.u32 d, a;", "ww", {0}, 0xFFFFFFFF},
    {"brev.b32 d, a;", "ww", {0x80000F02}, 0x40F00001},
    {"clz.b64 d, a;", "wl", {0}, 64},
    {"popc.b32 d, a;", "ww", {0xF0F1}, 9},
    {"bmsk.clamp.b32 d, a, b;", "www", {4, 40}, 0xFFFFFFF0},
    {"bmsk.wrap.b32 d, a, b;", "www", {33, 34}, 6},
    {"szext.wrap.s32 d, a, b;", "www", {0x80, 40}, 0xFFFFFF80},
    {"fns.b32 d, a, b, c;", "wwww", {0xAAAAAAAA, 2, 2}, 5},
    {"shf.l.wrap.b32 d, a, b, c;", "wwww", {0x89ABCDEF, 0x01234567, 36}, 0x12345678},
    {"shf.r.clamp.b32 d, a, b, c;", "wwww", {0x89ABCDEF, 0x01234567, 36}, 0x01234567},
    {"prmt.b32 d, a, b, c;", "wwww", {0x83828180, 0x07060504, 0x7C81}, 0x0700FF81},
    {"prmt.b32.b4e d, a, b, c;", "wwww", {0x03020100, 0x07060504, 1}, 0x06070001},
    {"lop3.b32 d, a, b, c, 0x1A;", "wwww", {0xF0, 0xCC, 0xAA}, 0x1A},
    {"mul24.hi.s32 d, a, b;", "www", {0x01FFFFFF, 0x10000}, 0xFFFFFFFF},
    {"dp4a.s32.u32 d, a, b, c;", "wwww", {0xFF010203, 0xFF010101, 1000}, 751},
    {"dp2a.hi.u32.s32 d, a, b, c;", "wwww", {0x00020003, 0xFF05AAAA, 0}, 13},
    {"vabsdiff4.u32.u32.u32.add d, a, b, c;", "wwww", {0x0A00FF01, 0x00030001, 1}, 269},
    {"add.sat.s32 d, a, b;", "www", {0x7FFFFFFF, 1}, 0x7FFFFFFF},
    {"abs.s32 d, a;", "ww", {0x80000000}, 0x80000000},
    {"add.cc.u32 d, a, b; addc.cc.u32 d, a, 0; addc.u32 d, 5, 0;", "www", {0xFFFFFFFF, 1}, 6},
    {"sub.cc.u64 d, a, b; subc.u64 d, 5, 0;", "lll", {0, 1}, 4},
    {"mad.lo.cc.u32 d, a, b, c; madc.hi.u32 d, a, b, 0;", "wwww", {0xFFFFFFFF, 2, 2}, 2},
    {"mov.b64 {%r1, %r2}, a; mov.b64 d, {%r2, %r1};", "ll", {0x100000002}, 0x200000001},
    {"mov.b64 {_, %h1, %h2, _}, a; mov.b32 d, {%h2, %h1};", "wl", {0x4000300020001}, 0x20003},
    {"cvt.s8.s32 d, a;", "lw", {0x180}, ~Bits{0x7F}},
    {"cvt.u32.u8 d, a;", "wl", {0xFFFFF}, 0xFF},
    {"cvt.rzi.s32.f32 d, a;", "ww", {bits(3e9F)}, 0x7FFFFFFF},
    {"cvt.rzi.u32.f32 d, a;", "ww", {bits(-3.0F)}, 0},
    {"cvt.rzi.u32.f32 d, a;", "ww", {bits(4e9F)}, 4000000000},
    {"cvt.rzi.s32.f32 d, a;", "ww", {0x7FC00000}, 0},
    {"cvt.rzi.s32.f64 d, a;", "wl", {0x7FF8000000000000}, 0x80000000},
    {"cvt.rni.s32.f32 d, a;", "ww", {bits(2.5F)}, 2},
    {"cvt.rmi.s64.f64 d, a;", "ll", {bits(-0.25)}, ~Bits{0}},
    {"cvt.rpi.ftz.f32.f32 d, a;", "ww", {1}, 0},
    {"cvt.rz.f32.u32 d, a;", "ww", {0xFFFFFFFF}, 0x4F7FFFFF},
    {"cvt.rn.f32.u64 d, a;", "wl", {~Bits{0}}, 0x5F800000},
    {"cvt.rm.f32.u64 d, a;", "wl", {0}, 0},
    {"cvt.rm.f64.u32 d, a;", "lw", {0}, 0},
    {"cvt.rm.f64.u64 d, a;", "ll", {0}, 0},
    {"cvt.rp.f32.f64 d, a;", "wl", {bits(1 + 1e-12)}, 0x3F800001},
    {"cvt.sat.f32.f32 d, a;", "ww", {0x7FC00000}, 0},
    {"cvt.rz.f16.f32 d, a;", "hw", {bits(1e9F)}, 0x7BFF},
    {"cvt.rm.f16.f32 d, a;", "hw", {bits(-1e-20F)}, 0x8001},
    {"cvt.rn.f16.f64 d, a;", "hl", {bits(1 + 0x1p-11 + 0x1p-40)}, 0x3C01},
    {"cvt.rn.f16.s32 d, a;", "hw", {2049}, 0x6800},
    {"cvt.rni.s16.f16 d, a;", "hh", {0xC300}, 0xFFFC},
    {"cvt.rn.f16x2.f32 d, a, b;", "www", {bits(1.0F), bits(-2.0F)}, 0x3C00C000},
    {"fma.rn.f16x2 d, a, b, c;", "wwww", {0x40003C00, 0x40004200, 0x3C003C00}, 0x45004400},
    {"fma.rn.bf16 d, a, b, c;", "hhhh", {0x3F88, 0x3F88, 0x0080}, 0x3F91},
    {"add.ftz.f32 d, a, b;", "www", {0x00800001, 0x80800000}, 0},
    {"mul.sat.f32 d, a, b;", "www", {bits(3.0F), bits(0.5F)}, bits(1.0F)},
    {"min.f32 d, a, b;", "www", {0, 0x80000000}, 0x80000000},
    {"min.f32 d, a, b;", "www", {0x7FC00000, bits(2.0F)}, bits(2.0F)},
    {"max.f64 d, a, b;", "lll", {bits(2.0), 0x7FF8000000000000}, bits(2.0)},
    {"max.NaN.f32 d, a, b;", "www", {0x7FC00000, bits(2.0F)}, 0x7FFFFFFF},
    {"copysign.f32 d, a, b;", "www", {bits(-1.0F), bits(2.0F)}, bits(-2.0F)},
    {"div.approx.f32 d, a, b;", "www", {bits(1e38F), bits(1e38F)}, 0},
    {"rcp.approx.ftz.f64 d, a;", "ll", {bits(3.0)}, 0x3FD5555500000000},
    {"testp.normal.f32 d, a;", "pw", {0}, 1},
    {"setp.ne.f32 d, a, b;", "pww", {0x7FC00000, 0}, 0},
    {"setp.geu.f32 d, a, b;", "pww", {0x7FC00000, 0}, 1},
    {"setp.gt.ftz.f32 d, a, b;", "pww", {1, 0}, 0},
    {"setp.lt.and.s32 %p1|d, a, b, !c;", "pwwp", {2, 1, 0}, 1},
    {"setp.lt.f16x2 %p1|d, a, b;", "pww", {0xBC003C00, 0}, 1},
    {"set.lt.f32.s32 d, a, b;", "www", {0xFFFFFFFF, 0}, bits(1.0F)},
    {"set.gt.f16x2.f16x2 d, a, b;", "www", {0xBC003C00, 0}, 0x3C00},
    {"slct.u32.f32 d, a, b, c;", "wwww", {1, 2, 0x80000000}, 1},
    {"selp.f64 d, 1.5, 0d4000000000000000, a;", "lp", {1}, bits(1.5)},
};

TEST(Arithmetic, FollowsTheSpecificationAtItsCorners) {
  for_each_simd_target([] {
    for (const auto& [code, widths, inputs, expected] : kExamples) {
      EXPECT_EQ(evaluate(code, widths, {inputs})[0], expected) << code;
    }
  });
}

}  // namespace
}  // namespace kc::cpu_test
