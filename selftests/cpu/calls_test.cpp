#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;
using testing::ElementsAre;

// `sum(n)` is n + sum(n - 1), with `n` kept in a local array and `twice` in a register meanwhile.
const char* const kRecursive = R"(
    .func (.reg .b32 total) sum(.reg .b32 n);
    .func (.reg .b32 total) helper(.reg .b32 n) { call (total), sum, (n); ret; }
    .func (.reg .b32 total) sum(.reg .b32 n) {
      .local .align 4 .b8 kept[4]; .reg .pred last; .reg .b32 less, twice;
      st.local.u32 [kept], n; add.u32 twice, n, n;
      mov.u32 total, 0; setp.eq.u32 last, n, 0; @last ret;
      sub.u32 less, n, 1; call (total), helper, (less);
      ld.local.u32 less, [kept]; sub.u32 less, twice, less; add.u32 total, total, less; ret;
    })";

TEST(Calls, EachActivationHasItsOwnRegistersAndArrays) {
  EXPECT_EQ(run_threads("call (%r0), sum, (%t);", 40, kRecursive),
            for_threads(40, [](int n) { return n * (n + 1) / 2; }));
}

TEST(Calls, EndlessRecursionIsAFault) {
  EXPECT_THAT(findings_of("call (%r0), sum, (-1);", 1, kRecursive),
              IsOnly(device_fault, "overflows its call stack"));
}

TEST(Calls, EachLaneFollowsItsOwnPointer) {
  const std::string functions = R"(
      .func (.reg .b32 r) one(.reg .b32 n) { add.u32 r, n, 10; ret; }
      .func (.reg .b32 r) two(.reg .b32 n) { add.u32 r, n, 20; ret; }
      .global .u64 table[3] = {one, two, 0};)";
  const std::string body = R"(
      mov.u64 %rd0, table; mad.wide.u32 %rd0, %t, 8, %rd0; ld.global.u64 %rd0, [%rd0];
      shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);
      call (%r0), %rd0, (%t), shape;)";
  EXPECT_THAT(run_threads(body, 2, functions), ElementsAre(10, 21));
  EXPECT_THAT(findings_of(body, 3, functions),
              IsOnly(device_fault, "thread (2,0,0)", "not the address of a function"));
}

}  // namespace
}  // namespace kc::cpu_test
