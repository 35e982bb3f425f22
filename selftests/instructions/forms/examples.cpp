#include <fmt/core.h>

#include <array>
#include <bit>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

Bits bits(float value) { return std::bit_cast<std::uint32_t>(value); }
Bits bits(double value) { return std::bit_cast<Bits>(value); }

struct Example {
  std::string code;
  /// Of d, a, b, c and e: `p`redicate, `h`alf, `w`ord or `l`ong.
  std::string widths;
  std::array<Bits, 4> inputs;
  Expected expected;
};

// Worked out one by one from the PTX ISA's descriptions, with no oracle.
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
    {"rcp.approx.ftz.f64 d, a; shr.u64 d, d, 36;", "ll", {bits(3.0)}, 0x3FD5555},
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

const char* type_of(char width) {
  return width == 'p' ? "pred" : width == 'h' ? "b16" : width == 'w' ? "b32" : "b64";
}

}  // namespace

void add_examples(Table& table) {
  for (const Example& example : kExamples) {
    std::string operands = fmt::format("d:{}", type_of(example.widths[0]));
    for (std::size_t i = 1; i < example.widths.size(); ++i) {
      operands +=
          fmt::format(" {}:{}~{}", "dabce"[i], type_of(example.widths[i]), example.inputs[i - 1]);
    }
    table.add({example.code.substr(0, example.code.find(' ')), operands,
               [&example](const Query&) { return example.expected; }, 80, example.code});
  }
}

}  // namespace kc::isa
