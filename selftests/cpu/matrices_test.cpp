#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;
using testing::Each;
using testing::IsEmpty;

// The first `rows` rows of a 16 by 8 tile of f16 are ones. It is multiplied by an 8 by 8 of ones,
// which leaves rows 0 to 7 of the product in `%f0`, and the rest in `%f2`.
std::string multiply(int rows, const std::string& result) {
  return R"(.shared .align 16 .b8 tile[256]; .reg .b32 ones, row;
      mov.b32 ones, 0x3C003C00; mov.u32 row, tile; mad.lo.u32 row, %t, 16, row;
      setp.lt.u32 %p0, %t, )" +
         std::to_string(rows) + R"(;
      @%p0 st.shared.v4.b32 [row], {ones, ones, ones, ones};
      ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r1, %r2}, [row];
      mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r1, %r2}, {ones}, {0.0, 0.0, 1.0, 1.0};
      cvt.rzi.u32.f32 %r0, )" +
         result + ";";
}

TEST(Matrices, AnUndefinedRowSpoilsOnlyItsOwn) {
  EXPECT_THAT(run_threads(multiply(16, "%f2")), Each(9));
  EXPECT_THAT(run_threads(multiply(15, "%f0")), Each(8));
  EXPECT_THAT(findings_of(multiply(15, "%f2")),
              IsOnly(uninitialized_read, "y[28]", "shared tile[6"));
}

TEST(Matrices, TakeTheWholeWarp) {
  EXPECT_THAT(findings_of(multiply(16, "%f0"), 24), IsOnly(warp_sync, "without lanes 24-31"));
}

TEST(Matrices, RowsAreCheckedLikeAnyAccess) {
  const auto load_at = [](const std::string& offset) {
    return findings_of(
        ".shared .align 16 .b8 tile[64]; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [tile+" +
        offset + "];");
  };
  EXPECT_THAT(load_at("48"), IsEmpty());
  EXPECT_THAT(load_at("64"), IsOnly(out_of_bounds));
  EXPECT_THAT(load_at("8"), IsOnly(misaligned));
}

}  // namespace
}  // namespace kc::cpu_test
