#include <kernelcheck/pipeline.h>

#include <algorithm>
#include <cmath>

#include "selftests/backends/pocl.h"

namespace kc {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct Padded {
  char tag;
  int value;
};

Kernel kernel(const std::string& entry) { return {entry, "kernels/guards.cl"}; }

auto Is(FindingKind kind, const std::string& words) {
  return AllOf(Field(&Finding::kind, kind), Field(&Finding::message, HasSubstr(words)));
}

/// With shared virtual memory, and without.
class Guards : public PoclTest, public testing::WithParamInterface<bool> {
 protected:
  Guards() { options.use_svm = GetParam(); }

  std::vector<Finding> findings(const Call& call) { return execute(*device, call).findings; }

  /// Sets `count` ints to `value`, from `first` on.
  static Call fill(const Pointer& y, int first, int count, int value = 0) {
    return kernel("fill")({.block = count}, y, first, value);
  }
};

INSTANTIATE_TEST_SUITE_P(Svm, Guards, testing::Bool());

TEST_P(Guards, CatchStoresOnEitherSide) {
  auto y = zeros<int>({2, 3});
  EXPECT_THAT(findings(fill(out(y), 0, 6)), IsEmpty());
  EXPECT_THAT(findings(fill(out(y), 0, 9)),
              ElementsAre(AllOf(Is(FindingKind::out_of_bounds, "y[6], past the end: y has 6"),
                                Field(&Finding::count, 3))));
  EXPECT_THAT(findings(fill(inout(y), -2, 2)),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[-1], before the start")));
  auto none = zeros<int>({0});
  EXPECT_THAT(findings(fill(out(none), 0, 1)), ElementsAre(Is(FindingKind::out_of_bounds, "y[0]")));
}

TEST_P(Guards, CatchAStoreAroundAViewEvenOfTheValueThatWasThere) {
  auto y = zeros<int>({8});
  EXPECT_THAT(findings(fill(out(y.slice(0, 1, 4)), 0, 4)),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[3], which is outside the view")));
  const Result result = execute(*device, fill(out(y.slice(0, 1, 4)), 0, 3, 7));
  EXPECT_TRUE(result.success()) << result;
  EXPECT_THAT(elements(Tensor<int>(result.output("y").view({8}, {1}, -1))),
              ElementsAre(0, 7, 7, 7, 0, 0, 0, 0));
}

// The cores share the work at this size, and a CPU driver is given memory of ours.
TEST_P(Guards, SeeEitherEndOfALargeOutput) {
  constexpr int kSize = 5 << 20;
  auto y = empty<int>({kSize});
  const auto from = [&](int first) {
    return kernel("fill")(nd_range(kSize, 256), out(y), first, 7);
  };
  run(from(0));
  EXPECT_EQ(std::count(y.data(), y.data() + kSize, 7), kSize);
  EXPECT_THAT(findings(from(1)), ElementsAre(Is(FindingKind::out_of_bounds, "y[5242880]"),
                                             Is(FindingKind::unwritten_output, "y[0]")));
  EXPECT_THAT(findings(from(-1)), ElementsAre(Is(FindingKind::out_of_bounds, "y[-1]"),
                                              Is(FindingKind::unwritten_output, "y[5242879]")));
}

TEST_P(Guards, CatchFloatArithmeticInPlace) {
  auto y = zeros<float>({8});
  EXPECT_THAT(findings(kernel("twice")({.block = 8}, inout(y))), IsEmpty());
  EXPECT_THAT(findings(kernel("twice")({.block = 9}, inout(y))),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[8]")));
  EXPECT_THAT(findings(kernel("twice")({.block = 5}, inout(y.slice(0, 0, 4)))),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[4]")));
}

TEST_P(Guards, FollowMasks) {
  auto y = zeros<int>({3});
  auto masked = y.masked(std::vector{true, true, false});
  EXPECT_THAT(findings(fill(out(masked), 0, 2)), IsEmpty());
  EXPECT_THAT(findings(fill(out(masked), 0, 3)),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[2]")));
}

TEST_P(Guards, CatchAModifiedInput) {
  const auto x = counting(8).reshape({2, 4});
  EXPECT_THAT(findings(fill(in(x), 5, 1)),
              ElementsAre(Is(FindingKind::input_modified, "y[1, 1], which was passed as kc::in")));
  EXPECT_THAT(findings(fill(in(counting(8).slice(0, 3, 8)), 1, 1)),
              ElementsAre(Is(FindingKind::input_modified, "y[1]")));
}

TEST_P(Guards, NameUnwrittenElementsAndGiveThemThePoisonOfEmpty) {
  auto y = counting(4);
  const Result result = execute(*device, fill(out(y), 0, 2, 1));
  EXPECT_THAT(result.findings,
              ElementsAre(Is(FindingKind::unwritten_output,
                             "2 of the 4 elements of y were not written: y[2] to y[3]")));
  const int poison = empty<int>({1})[0];
  EXPECT_THAT(elements(Tensor<int>(result.output("y"))), ElementsAre(1, 1, poison, poison));
}

TEST_P(Guards, TellOneUnwrittenByteFromManyThatEqualThePoison) {
  constexpr int kSize = 1 << 14;
  auto y = empty<std::uint8_t>({kSize});
  for (const int value : {0, 0x95, 0xA5, 0xB0}) {
    const auto call = [&](int skipped) {
      return kernel("bytes")(cover(kSize, {.block = 64}), out(y), value, skipped);
    };
    run(call(-1));
    EXPECT_THAT(elements(y), Each(value));
    EXPECT_THAT(findings(call(777)), ElementsAre(Is(FindingKind::unwritten_output,
                                                    "1 of the 16384 elements of y was not written: "
                                                    "y[777]")));
  }
}

TEST_P(Guards, AcceptAnOutputThatIsThePoisonThroughout) {
  auto y = empty<int>({64});
  auto seen = empty<int>({64});
  const Call peek = kernel("exchange")({.block = 64}, out(y), out(seen), in(zeros<int>({64})));
  run(peek);
  const Tensor<int> poison = seen.cast<int>();
  EXPECT_NE(poison[0], poison[1]);
  const Result result =
      execute(*device, kernel("exchange")({.block = 64}, out(y), out(seen), in(poison)));
  EXPECT_TRUE(result.success()) << result;
  EXPECT_EQ(result.counters.at("launches"), 2);
  EXPECT_EQ(elements(Tensor<int>(result.output("y"))), elements(poison));
}

TEST_P(Guards, PrintOnlyOnce) {
  auto y = empty<int>({2});
  testing::internal::CaptureStdout();
  const Result result = execute(*device, kernel("greet")({}, out(y)));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello\n");
  EXPECT_EQ(result.counters.at("launches"), 2);
  EXPECT_THAT(result.findings, SizeIs(1));
}

TEST_P(Guards, LeaveAStructsPaddingAloneButNotItsFields) {
  auto y = empty<Padded>({64});
  EXPECT_THAT(findings(kernel("fields")({.block = 64}, out(y), -1)), IsEmpty());
  EXPECT_THAT(findings(kernel("fields")({.block = 64}, out(y), 9)),
              ElementsAre(Is(FindingKind::unwritten_output, "not completely written: y[9]")));
}

TEST_P(Guards, JudgeNeitherScratchNorWhatIsAlsoAnInput) {
  auto y = counting(4);
  EXPECT_THAT(findings(fill(scratch(y), 0, 1)), IsEmpty());
  run(Kernel("add_one", "kernels/forms.cl")({.block = 4}, in(y), out(y), 1, 1));
  EXPECT_THAT(elements(y), ElementsAre(1, 2, 3, 4));
}

TEST_P(Guards, MakeAnOverReadShow) {
  const auto x = zeros<float>({4});
  auto y = empty<float>({3});
  run(kernel("shift")({.block = 3}, in(x), out(y), 2));
  EXPECT_THAT(elements(y), ElementsAre(0, 0, testing::IsNan()));
  run(kernel("shift")({.block = 3}, in(x.slice(0, 0, 2)), out(y), 0));
  EXPECT_THAT(elements(y), ElementsAre(0, 0, testing::IsNan()));
}

TEST_P(Guards, AllowAKindWhateverItsLine) {
  auto y = empty<int>({2});
  const Kernel partial = kernel("fill").allow(FindingKind::unwritten_output, "guards.cl", 1);
  const Result result = execute(*device, partial({}, out(y), 0, 0));
  EXPECT_THAT(result.findings, IsEmpty());
  EXPECT_THAT(result.allowed, SizeIs(1));
  EXPECT_THAT(findings(partial({.block = 3}, out(y), 0, 0)),
              ElementsAre(Is(FindingKind::out_of_bounds, "y[2]")));
}

TEST_P(Guards, BlameOnlyTheStageThatStrays) {
  auto y = empty<int>({4});
  EXPECT_THAT(findings(Pipeline().then("a", fill(out(y), 0, 5)).then("b", fill(inout(y), 0, 4, 1))),
              ElementsAre(Is(FindingKind::out_of_bounds, "in the stage 'a'")));
}

TEST_P(Guards, JudgeAnOutputThatAnEarlierStageFilled) {
  auto y = empty<int>({4});
  const auto twice = [&](int count) {
    return findings(Pipeline().then("a", fill(out(y), 0, 4)).then("b", fill(out(y), 0, count)));
  };
  EXPECT_THAT(twice(4), IsEmpty());
  EXPECT_THAT(twice(3), ElementsAre(Is(FindingKind::unwritten_output, "'b', 1 of the 4")));
}

TEST_P(Guards, BlameOnlyTheParallelStageThatStrays) {
  auto y = empty<int>({6});
  const auto halves = [&](int low, int high) {
    return findings(Pipeline()
                        .then("low", fill(out(y.slice(0, 0, 3)), 0, low, 1))
                        .alongside("high", fill(out(y.slice(0, 3, 6)), 0, high, 2)));
  };
  EXPECT_THAT(halves(6, 3), ElementsAre(Is(FindingKind::out_of_bounds, "stage 'low'")));
  EXPECT_THAT(halves(3, 4), ElementsAre(Is(FindingKind::out_of_bounds, "stage 'high'")));
  EXPECT_THAT(halves(7, 3), Each(Is(FindingKind::out_of_bounds, "stage 'low'")));
}

TEST_P(Guards, JudgeAStageAfterParallelOnesThatShareItsTensor) {
  auto y = zeros<int>({4});
  const auto ending_with = [&](const Call& last) {
    return findings(Pipeline()
                        .then("a", fill(inout(y), 0, 1, 8))
                        .alongside("b", fill(inout(y), 1, 1, 9))
                        .then("c", last));
  };
  EXPECT_THAT(ending_with(fill(in(y), 0, 4, 5)),
              ElementsAre(Is(FindingKind::input_modified, "stage 'c'")));
  EXPECT_THAT(ending_with(fill(out(y), 0, 2, 5)),
              ElementsAre(Is(FindingKind::unwritten_output, "stage 'c'")));
}

TEST_P(Guards, LetParallelStagesShareATensor) {
  auto y = empty<int>({6});
  auto z = empty<int>({6});
  const Kernel add_one("add_one", "kernels/forms.cl");
  run(Pipeline()
          .then("low", fill(out(y.slice(0, 0, 3)), 0, 3, 1))
          .alongside("high", fill(out(y.slice(0, 3, 6)), 0, 3, 2))
          .then("all", add_one({.block = 6}, in(y), out(z), 1, 1)));
  EXPECT_THAT(elements(z), ElementsAre(2, 2, 2, 3, 3, 3));

  run(Pipeline()
          .then("one", fill(inout(y), 0, 1, 8))
          .alongside("other", fill(inout(y), 1, 1, 9))
          .then("read", add_one({.block = 6}, in(y), out(z), 1, 1))
          .then("clear", fill(out(y), 0, 6)));
  EXPECT_THAT(elements(z), ElementsAre(9, 10, 2, 3, 3, 3));
}

}  // namespace
}  // namespace kc
