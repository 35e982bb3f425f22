// A transpose in three steps. `kernelcheck analyze` on the case files here tells what to do next.

#include <kernelcheck/kernelcheck.h>

#include "../languages.h"

using testing::Not;

class Transpose : public kc::KernelTest<std::string> {
 protected:
  static kc::Kernel kernel(const std::string& entry) { return {entry, {"transpose." + param()}}; }

  // Being fast counts only while the output is right.
  kc::Result transpose_with(const kc::Kernel& transpose) {
    constexpr int kSide = 64;
    const auto in = rng().uniform<float>({kSide, kSide}, -1, 1);
    auto out = kc::empty<float>({kSide, kSide});
    const kc::Launch launch = kc::cover({kSide, kSide}, {.block = {32, 32}});
    kc::Result result = analyze(transpose(launch, kc::in(in), kc::out(out), kSide));
    EXPECT_THAT(out, kc::AllEqual(in.view({kSide, kSide}, {1, kSide})));
    return result;
  }
};
KC_INSTANTIATE(Transpose, languages());

TEST_P(Transpose, NaiveScattersItsStores) {
  const kc::Result naive = transpose_with(kernel("naive"));
  EXPECT_THAT(naive, kc::IsCoalesced("in", 1.0));
  EXPECT_THAT(naive, Not(kc::IsCoalesced("out", 0.2)));
}

TEST_P(Transpose, TiledIsCoalescedButHasBankConflicts) {
  const kc::Result tiled = transpose_with(kernel("tiled"));
  EXPECT_THAT(tiled, kc::IsCoalesced(1.0));
  EXPECT_THAT(tiled, Not(kc::HasNoBankConflicts("tile")));
}

TEST_P(Transpose, PaddedHasNeitherFault) {
  const kc::Result padded = transpose_with(kernel("tiled").define("COLUMNS", 33));
  EXPECT_THAT(padded, kc::IsCoalesced(1.0));
  EXPECT_THAT(padded, kc::HasNoBankConflicts());
}
