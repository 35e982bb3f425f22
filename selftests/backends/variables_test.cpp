#include <kernelcheck/kernelcheck.h>

#include "selftests/backends/support.h"

namespace kc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;

const Launch kOneBlockOfFour{.block = 4};

Kernel with_variables(const std::string& entry) { return {entry, "kernels/variables.cu"}; }

class Variables : public KernelTest<> {
 protected:
  Tensor<int> y = empty<int>({4});
};
KC_INSTANTIATE(Variables);

TEST_P(Variables, AreSetForOneLaunch) {
  const Call call = with_variables("weigh")(kOneBlockOfFour, out(y));
  run(call.with_variable("weights", in(counting(4))).with_variable("bias", 10));
  EXPECT_THAT(elements(y), ElementsAre(10, 11, 12, 13));
  run(call);
  EXPECT_THAT(elements(y), ElementsAre(1, 1, 1, 1));
}

TEST_P(Variables, AreReadBack) {
  const Result result =
      run(with_variables("assign")(kOneBlockOfFour).with_variable("totals", out(y)));
  EXPECT_THAT(elements(Tensor<int>(result.output("totals"))), ElementsAre(0, 1, 2, 3));
  run(with_variables("accumulate")(kOneBlockOfFour).with_variable("totals", inout(y)));
  EXPECT_THAT(elements(y), ElementsAre(1, 2, 3, 4));
  run(with_variables("through_pointer")({}).with_variable("totals", inout(y)));
  EXPECT_THAT(elements(y), ElementsAre(1, 9, 3, 4));
  run(with_variables("assign")({}).with_variable("unused", inout(y)));
  EXPECT_THAT(elements(y), ElementsAre(1, 9, 3, 4));
}

TEST_P(Variables, HoldPointers) {
  struct HostJob {
    const int* from;
    int scale;
  };
  const Value job = value(HostJob{.scale = 3}).set_pointer(&HostJob::from, in(counting(4)));
  run(with_variables("run_job")(kOneBlockOfFour, out(y)).with_variable("job", job));
  EXPECT_THAT(elements(y), ElementsAre(0, 3, 6, 9));
}

TEST_P(Variables, AreCheckedLikeArguments) {
  skip_unless_checked();
  const auto findings = [&](const std::string& entry, int threads, const Pointer& totals) {
    return try_run(with_variables(entry)({.block = threads}).with_variable("totals", totals));
  };
  EXPECT_THAT(findings("accumulate", 4, out(y)), HasFinding("uninitialized-read"));
  EXPECT_THAT(findings("assign", 3, out(y)), HasFinding("unwritten-output"));
  EXPECT_THAT(findings("assign", 4, in(y)), HasFinding("input-modified", "variables.cu", 22));
  EXPECT_THAT(findings("through_pointer", 64, inout(y)), HasFinding("data-race"));
  EXPECT_THAT(
      findings("assign", 5, out(y)),
      Contains(Field(&Finding::message, HasSubstr("totals[4], but totals has 4 elements"))));
  EXPECT_THAT(try_run(with_variables("weigh")(kOneBlockOfFour, out(y))
                          .with_variable("weights", in(counting(4).slice(0, 0, 3)))),
              HasFinding("uninitialized-read", "variables.cu", 18));
}

TEST_P(Variables, MistakesAreNamed) {
  const Call call = with_variables("weigh")(kOneBlockOfFour, out(y));
  run(call);
  const auto refusal = [&](const Call& base, const std::string& name, const auto& contents) {
    return message_of<Error>([&] { execute(device(), base.with_variable(name, contents)); });
  };
  auto four = counting(4);
  EXPECT_THAT(refusal(call, "weight", 0),
              EndsWith("no __device__ or __constant__ variable 'weight'; the compiled source has "
                       "weights, job, totals, second, unused, left::bias, left::shared_name, "
                       "right::shared_name"));
  EXPECT_THAT(refusal(call, "shared_name", 0), HasSubstr("left::shared_name or right::"));
  EXPECT_THAT(refusal(call, "weights", in(counting(5))),
              HasSubstr("has 16 bytes, but its tensor has 20 (5 of i32)"));
  EXPECT_THAT(refusal(call, "weights", in(four) + 1), HasSubstr("not at the start"));
  EXPECT_THAT(refusal(call, "weights", inout(four)), HasSubstr("is __constant__"));
  EXPECT_THAT(refusal(call, "totals", in(y)), HasSubstr("is passed elsewhere too"));
  EXPECT_THAT(refusal(call, "second", nullptr), HasSubstr("takes a tensor or a value"));
  EXPECT_THAT(refusal(call.with_variable("bias", 1), "left::bias", 2), HasSubstr("given twice"));
  EXPECT_THAT(refusal(Kernel{"k", "k.cl"}({}), "bias", 1), HasSubstr("as an argument"));
  EXPECT_THAT(refusal(Kernel{"k", {"k.cu", "k.cl"}}({}), "totals", out(four)),
              HasSubstr("which k.cl would lack"));
  EXPECT_THAT(message_of<Error>([&] {
                std::ignore = call.with_variable("bias", 1).with(Language::cuda, {}, out(y));
              }),
              HasSubstr("call it before with_variable()"));
}

}  // namespace
}  // namespace kc
