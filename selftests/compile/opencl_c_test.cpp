#include "selftests/compile/compile_fixture.h"

namespace kc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using OpenClC = CompileTest;

TEST_F(OpenClC, TheSignatureResolvesTypedefs) {
  const auto kernel = compile_to_ptx(program_of("k.cl", R"(
    typedef float real;
    typedef float4 quad;
    typedef struct { float a; char c; } Pair;
    typedef struct Tag { float4 v; int n; } Tagged;
    enum Mode { kFast };
    __attribute__((reqd_work_group_size(8, 2, 1)))
    kernel void k(real a, global const real* restrict x, global quad* y, local int* scratch,
                  constant half* table, Pair pair, global Tagged* tagged, float3 v,
                  global void* raw, unsigned char u, enum Mode mode) {
      local float tile[16];
      tile[get_local_id(0)] = tagged->n;
      barrier(CLK_LOCAL_MEM_FENCE);
      y->x = tile[u];
    })"));
  EXPECT_THAT(
      described(kernel->signature),
      ElementsAre("float a: value 4 f32", "const float* x: pointer 8 f32 const",
                  "float4* y: pointer 8 f32 x4", "local int* scratch: local 8 i32",
                  "constant half* table: pointer 8 f16 const", "Pair pair: value 8 8-byte struct",
                  "struct Tag* tagged: pointer 8 32-byte struct", "float3 v: value 16 f32 x3",
                  "void* raw: pointer 8", "uchar u: value 1 u8", "enum Mode mode: value 4 i32"));
  EXPECT_EQ(kernel->signature.required_block, Dim3(8, 2, 1));
  EXPECT_EQ(kernel->signature.static_shared_bytes, 64);
  EXPECT_THAT(places_of(*kernel, "bar.sync"), ElementsAre(path("k.cl:13")));
}

TEST_F(OpenClC, LocalPointersAreOffsetsAndConstantOnesAreGlobal) {
  const auto kernel = compile_to_ptx(program_of("k.cl", R"(
    kernel void k(constant float* c, local float4* t) { *t = vload4(0, c); })"));
  EXPECT_THAT(kernel->ptx,
              AllOf(HasSubstr(".extern .shared .align 128 .b8 kc_dynamic_shared[]"),
                    testing::ContainsRegex("mov.u64[^;]*kc_dynamic_shared"), HasSubstr("ld.global"),
                    HasSubstr("st.shared"), Not(HasSubstr("ld.const")), Not(HasSubstr(".ptr"))));
}

TEST_F(OpenClC, WhatPtxasIsStrictAboutAssembles) {
  Program program = program_of("k.cl", R"(
    constant int kTable[] = {1, 2, 3};
    inline int twice(int x) { return 2 * x; }
    __attribute__((noinline)) int far(int x, int y) { return kTable[x] / y; }
    kernel void inner(global int* y, local int* t) { t[0] = far(y[1], y[2]); y[0] = t[1]; }
    kernel void k(global int* y, local int* t) {
      local int tile[4];
      tile[y[0]] = twice(y[1]);
      barrier(CLK_LOCAL_MEM_FENCE);
      inner(y, t);
      printf("%d %f %s\n", tile[1], 1.5f, "text");
    })");
  for (const CompileOptions& options : {CompileOptions{},
                                        {.optimization = 0},
                                        {.debug_info = true},
                                        {.optimization = 0, .debug_info = true}}) {
    program.options = options;
    const auto kernel = compile_to_ptx(program);
    EXPECT_THAT(kernel->ptx,
                AllOf(HasSubstr("vprintf"), Not(testing::ContainsRegex("call\\.uni[^;]*\\$L__"))));
    EXPECT_THAT(places_of(*kernel, "bar.sync"), ElementsAre(path("k.cl:9")));
    expect_assembles(*kernel);
  }
}

TEST_F(OpenClC, RestrictDoesNotCarryAValueAcrossABarrier) {
  const auto kernel = compile_to_ptx(program_of("k.cl", R"(
    kernel void k(local int* restrict t, global int* restrict y) {
      t[0] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      *y = t[0];
    })"));
  EXPECT_THAT(places_of(*kernel, "ld.shared"), Not(IsEmpty()));
}

TEST_F(OpenClC, OurBuiltinsAreInlinedAtTheUsersLine) {
  const auto kernel = compile_to_ptx(program_of(
      "k.cl", R"(#define BOTH(f) x = native_##f(x) + half_##f(x); v = native_##f(v) + half_##f(v);
    kernel void k(global float3* y, global ulong* n, local long* m, global double2* d) {
      float x = y->x; float3 v = y[1];
      BOTH(sin) BOTH(cos) BOTH(tan) BOTH(exp) BOTH(exp2) BOTH(exp10)
      BOTH(log) BOTH(log2) BOTH(log10) BOTH(sqrt) BOTH(rsqrt) BOTH(recip)
      *y = native_powr(v, v) + half_powr(x, x) + native_divide(x, v.x) + half_divide(v, v);
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      mem_fence(CLK_LOCAL_MEM_FENCE);
      atom_add(n, atom_max(m, atom_cmpxchg(n, 1, 2)) + atom_dec(m) + atom_xchg(m, 1) + atom_sub(n, 3));
      n[1] = get_work_dim() + get_global_offset(1);
      n[2] = mad_hi(n[3], n[4], n[5]);
      *d = ldexp(*d, (int)n[6]) + ldexp(x, (int)n[7]);
    })"));
  EXPECT_THAT(places_of(*kernel, "sin.approx"), ElementsAre(path("k.cl:4")));
  EXPECT_THAT(places_of(*kernel, "membar.gl"), ElementsAre(path("k.cl:7")));
  EXPECT_THAT(places_of(*kernel, "membar.cta"), ElementsAre(path("k.cl:8")));
  EXPECT_THAT(places_of(*kernel, "atom.shared.max.s64"), ElementsAre(path("k.cl:9")));
  EXPECT_THAT(places_of(*kernel, "ld.const"), ElementsAre(path("k.cl:10")));
  EXPECT_THAT(places_of(*kernel, "call"), IsEmpty());
  expect_assembles(*kernel);
}

// With constant arguments the optimiser evaluates our builtins, and keeps a store only for a wrong
// one.
TEST_F(OpenClC, OurBuiltinsGiveTheSpecifiedValues) {
  const auto kernel = compile_to_ptx(
      program_of("k.cl", R"(#define EXPECT(condition) if (!(condition)) *y = __LINE__;
    kernel void k(volatile global int* y) {
      EXPECT(false)
      EXPECT(get_local_size(3) == 1 && get_global_size(3) == 1 && get_num_groups(7) == 1)
      EXPECT(get_global_id(3) + get_local_id(3) + get_group_id(3) + get_global_offset(3) == 0)
      EXPECT(as_uint(ldexp(1.0f, -149)) == 1 && as_uint(ldexp(3.0f, -150)) == 2)
      EXPECT(ldexp(0x1p-149f, 276) == 0x1p127f && ldexp(1.0f, INT_MAX) == INFINITY)
      EXPECT(as_ulong(ldexp(1.0, -1074)) == 1 && ldexp(0x1p-1074, 2097) == 0x1p1023)
      EXPECT(as_ulong(ldexp(0x1.0000000000001p0, -1075)) == 1 && ldexp(1.0, INT_MIN) == 0)
      EXPECT(all(ldexp((float3)(1, 2, 3), (int3)(3, 2, 1)) == (float3)(8, 8, 6)))
      EXPECT(mad_hi(0x80000000u, 6u, 4u) == 7 && mad_hi((char)-128, (char)4, (char)1) == -1)
    })"));
  EXPECT_THAT(places_of(*kernel, "st."), ElementsAre(path("k.cl:3")));
}

TEST_F(OpenClC, WerrorJudgesTheSourceAndNotAnOptionThatClangIgnores) {
  Program program = program_of("k.cl", "kernel void k(global float* y) { *y = 1; }");
  program.options.flags = {"-cl-denorms-are-zero", "-Werror"};
  EXPECT_EQ(refusal(program), "it compiled");
  write("k.cl", "kernel void k(global char* y) { *y = 1000; }");
  EXPECT_THAT(refusal(program), HasSubstr("-Werror"));
}

TEST_F(OpenClC, AMissingBuiltinFailsOnlyTheKernelsThatCallIt) {
  Program program = program_of("k.cl", R"(
    __attribute__((noinline)) float4 fetch(read_only image3d_t image) { return read_imagef(image, (int4)0); }
    kernel void volume(read_only image3d_t image, global float4* y) { *y = fetch(image); }
    float absent(void);
    kernel void k(global float* y) { *y = absent(); }
    kernel void prints(float4 v) { printf("%f", v); }
    kernel void fine(global int* y) { *y = 1; })");
  EXPECT_THAT(refusal<Unsupported>(program), HasSubstr("k in k.cl calls absent"));
  program.entry = "volume";
  EXPECT_THAT(refusal<Unsupported>(program), HasSubstr("image is of type read_only image3d_t"));
  program.entry = "prints";
  EXPECT_THAT(refusal<Unsupported>(program), HasSubstr("gives printf a vector that its format"));
  program.entry = "fine";
  expect_assembles(*compile_to_ptx(program));
  program.entry = "fetch";
  EXPECT_EQ(refusal(program), "k.cl has no kernel named 'fetch'; it has fine, k, prints, volume");
}

}  // namespace
}  // namespace kc
