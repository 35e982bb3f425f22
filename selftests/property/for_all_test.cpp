#include <kernelcheck/kernelcheck.h>

#include <cmath>
#include <set>

#include "selftests/property/support.h"

namespace kc {
namespace {

using ForAll = PropertyTest;

int draw_n() { return draw("n", gen::extent(1, 1000)); }

TEST_F(ForAll, RunsAsManyCasesAsAskedFor) {
  EXPECT_EQ(outcome(draw_n), "passed");
  EXPECT_EQ(runs, 100);
  outcome(draw_n, {.cases = 7});
  EXPECT_EQ(runs, 7);
  set("KC_CASES", "9");
  outcome(draw_n, {.cases = 7});
  EXPECT_EQ(runs, 9);
  set("KC_CASES", "0");
  EXPECT_THAT(outcome(draw_n), HasSubstr("KC_CASES is '0'"));
  set("KC_CASES", "");
  EXPECT_THAT(outcome(draw_n, {.cases = 0}), HasSubstr("at least 1"));
}

TEST_F(ForAll, IsRepeatableUntilItFuzzes) {
  const auto drawn = [&](bool with_another = false) {
    std::vector<int> values;
    outcome([&] {
      if (with_another) draw("other", gen::extent(1, 9));
      values.push_back(draw_n());
    });
    values.resize(100);
    return values;
  };
  const std::vector<int> first = drawn();
  EXPECT_EQ(drawn(), first);
  EXPECT_EQ(drawn(true), first);
  set("KC_SEED", "1");
  EXPECT_NE(drawn(), first);
  set("KC_FUZZ_SECONDS", "0.1");
  testing::internal::CaptureStdout();
  EXPECT_NE(drawn(), drawn());
  EXPECT_THAT(testing::internal::GetCapturedStdout(),
              testing::ContainsRegex("FUZZ.* cases in .* of 0.1 s"));
}

TEST_F(ForAll, ReportsOnceAtTheLineThatFailed) {
  int failing_line = 0;
  const std::string report = outcome([&] {
    const int n = draw_n();
    failing_line = __LINE__ + 1;
    EXPECT_LT(n, 100) << "too many";
    EXPECT_LT(n, 100);
  });
  EXPECT_EQ(line, failing_line);
  EXPECT_THAT(report,
              testing::MatchesRegex(
                  "the property fails in case [0-9]+, shrunk in [0-9]+ runs:\n  n = 100\n"
                  "Expected: .n. < .100., actual: 100 vs 100\ntoo many\n.and 1 more in this case.\n"
                  "to replay it:\n  KC_REPLAY=[^ ]+ [^\n]*property_test'? "
                  "--gtest_filter=ForAll.Rep[a-zA-Z]+\n"
                  "to run it first from now on:\n  mkdir -p [^\n]* && cp -r [^\n]*"));
}

TEST_F(ForAll, FailsByEveryKindOfAssertion) {
  const auto least = HasSubstr("  n = 10\n");
  EXPECT_THAT(outcome([] { ASSERT_LT(draw_n(), 10); }), least);
  EXPECT_THAT(outcome([] { RC_ASSERT(draw_n() < 10); }), AllOf(least, HasSubstr("RC_ASSERT(")));
  EXPECT_THAT(outcome([] { std::ignore = std::vector<int>(10).at(draw_n()); }),
              AllOf(least, HasSubstr("threw std::out_of_range")));
  EXPECT_THAT(outcome([] { EXPECT_LT(*rc::gen::inRange(0, 99).as("n"), 10); }), least);
  EXPECT_THAT(outcome([] { EXPECT_LT(draw("word", rc::gen::arbitrary<std::string>()).size(), 2); }),
              HasSubstr("word = \"aa\""));
}

TEST_F(ForAll, ShrinksSizesThenTheLaunchThenData) {
  std::string changes;
  std::optional<std::tuple<float, std::int64_t, int>> last;
  const std::string report = outcome([&] {
    const float x =
        draw("x", rc::gen::map(gen::extent(1, 1000), [](int n) { return static_cast<float>(n); }));
    const std::int64_t block = draw("launch", gen::launch(find_device({"cpu"}), 99)).block.x;
    const int n = draw_n();
    if (!last && (x < 20 || block < 20 || n < 20)) return;
    if (last && *last != std::tuple(x, block, n)) {
      changes += n != std::get<2>(*last) ? 'n' : block != std::get<1>(*last) ? 'l' : 'x';
    }
    last = {x, block, n};
    ADD_FAILURE();
  });
  EXPECT_EQ(changes, "nlx");
  EXPECT_THAT(report, HasSubstr("  x = 1\n  launch = 99 blocks of 1\n  n = 1\n"));
}

TEST_F(ForAll, StaysOnTheSameFailure) {
  bool has_failed = false;
  EXPECT_THAT(outcome([&] {
                const int n = draw_n();
                ASSERT_TRUE(!has_failed || n >= 30) << "another bug";
                has_failed = has_failed || n >= 200;
                EXPECT_LT(n, 200);
              }),
              HasSubstr("  n = 200\n"));
  has_failed = false;
  EXPECT_THAT(outcome([&] {
                const int n = draw_n();
                has_failed = has_failed || n >= 200;
                EXPECT_THAT(n >= 200 ? 2.0F : has_failed && n < 30 ? NAN : 1.0F, AllClose(1));
              }),
              HasSubstr("  n = 200\n"));
}

TEST_F(ForAll, TellsOneRapidCheckAssertionFromAnother) {
  bool has_failed = false;
  const int first_line = __LINE__ + 4;
  const auto body = [&] {
    const int n = draw_n();
    has_failed = has_failed || n >= 200;
    RC_ASSERT(n < 200);
    RC_ASSERT(!has_failed || n > 30);
  };
  EXPECT_THAT(outcome(body), HasSubstr("  n = 200\n"));
  EXPECT_EQ(line, first_line);
}

TEST_F(ForAll, ShrinksASizeWhoseBugNeedsSomeData) {
  for (int seed = 0; seed < 50; ++seed) {
    set("KC_SEED", std::to_string(seed));
    ASSERT_THAT(outcome([] {
                  const int n = draw("n", gen::extent(1, 5000));
                  const auto x = draw("x", gen::tensor<float>({n}));
                  EXPECT_FALSE(n > 1 && n % 256 == 1 && x[n - 1] != 0);
                }),
                HasSubstr("  n = 257\n  x = f32[257], all 1\n"));
  }
}

TEST_F(ForAll, LetsTheFixtureSeeAFatalFailure) {
  EXPECT_THAT(outcome([] {
                [] { FAIL(); }();
                if (!KernelTestBase::HasFatalFailure() || KernelTestBase::HasNonfatalFailure())
                  std::abort();
              }),
              HasSubstr("the property fails"));
}

TEST_F(ForAll, ShrinksDrawsThatDependOnEachOther) {
  EXPECT_THAT(outcome([] {
                const int m = draw("m", gen::extent(1, 1000));
                const int n = draw_n();
                EXPECT_LE(m, n);
              }),
              HasSubstr("  m = 2\n  n = 1\n"));
  EXPECT_THAT(outcome([] {
                for (int i = 0; i < 2; ++i) ASSERT_LT(draw_n(), i == 0 ? 2000 : 5);
              }),
              HasSubstr("  n = 1\n  n #2 = 5\n"));
}

TEST_F(ForAll, ShrinksWithinItsBudget) {
  EXPECT_THAT(outcome([] { EXPECT_LT(draw_n(), 777); }, {.shrink_runs = 3}),
              HasSubstr("shrunk in 3 runs until the budget ran out"));
  const rc::Gen<int> endless = [](const rc::Random&, int) {
    return rc::shrinkable::shrinkRecur(1, [](int same) { return rc::seq::just(same); });
  };
  EXPECT_THAT(outcome([&] { EXPECT_EQ(draw("one", endless), 0); }), HasSubstr("one = 1"));
}

TEST_F(ForAll, LabelsAFailureThatDoesNotRepeat) {
  EXPECT_THAT(
      outcome([&] {
        draw_n();
        EXPECT_NE(runs, 40);
      }),
      AllOf(HasSubstr("in case 40. It does NOT REPEAT reliably: 0 of 5"), HasSubstr("  n = ")));
}

TEST_F(ForAll, CountsOnlyCasesThatWereJudged) {
  int judged = 0;
  EXPECT_EQ(outcome([&] {
              assume(draw_n() % 2 == 0);
              ++judged;
            }),
            "passed");
  EXPECT_EQ(judged, 100);
  EXPECT_THAT(outcome([] { RC_PRE(draw_n() < 0); }), HasSubstr("gave up after 1001 cases"));
  EXPECT_THAT(outcome([&] {
                if (runs > 1) GTEST_SKIP();
              }),
              HasSubstr("gave up"));
  EXPECT_THAT(outcome([] {
                ADD_FAILURE();
                assume(false);
              }),
              HasSubstr("the property fails"));
}

TEST_F(ForAll, BearsALooseToleranceInSomeCasesOnly) {
  const auto with_atol = [](double atol) {
    return [atol] {
      const double answer = draw_n();
      EXPECT_THAT(answer, AllClose(answer, {.atol = atol}));
    };
  };
  EXPECT_EQ(outcome(with_atol(2)), "passed");
  EXPECT_THAT(outcome(with_atol(1000)),
              HasSubstr("in 100 of 100 cases, the values match, but the tolerance is so loose"));
}

TEST_F(ForAll, NamesItsMisuse) {
  EXPECT_THAT(draw_n, testing::ThrowsMessage<Error>(HasSubstr("only in the body of for_all")));
  EXPECT_THAT(outcome([] { for_all(draw_n); }), HasSubstr("cannot run inside another"));
  set("KC_REPLAY", "what");
  EXPECT_THAT(outcome(draw_n), HasSubstr("KC_REPLAY is 'what'"));
}

TEST_F(ForAll, ReplaysOneCase) {
  const auto body = [] { EXPECT_NE(draw_n() % 64, 63); };
  const std::string report = outcome(body);
  const std::size_t start = report.find("KC_REPLAY=") + 10;
  set("KC_REPLAY", report.substr(start, report.find(' ', start) - start));
  set("KC_SEED", "5");
  EXPECT_THAT(outcome(body), HasSubstr("in the case of KC_REPLAY:\n  n = 63\n"));
  EXPECT_EQ(runs, 1);
  set("KC_REPLAY", "abcdef:1-1");
  EXPECT_THAT(outcome(body), HasSubstr("shrunk"));
}

TEST_F(ForAll, StillReportsWhatItCannotSave) {
  write_file(artifacts.path() / "file", "");
  set("KC_ARTIFACTS", artifacts.path() / "file");
  EXPECT_THAT(outcome([] { EXPECT_LT(draw_n(), 9); }),
              AllOf(HasSubstr("n = 9"), HasSubstr("it was not saved")));
}

}  // namespace
}  // namespace kc
