// Atomics, fences, copies and address spaces, and what cpu finds in kernels that use them.
#include "selftests/builtins/table.h"

namespace kc::builtins {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const CompileOptions kVersion3{.flags = {"-cl-std=CL3.0"}};

class Atomics : public TableTest {
 protected:
  static Kernel kernel(const std::string& entry) {
    return Kernel(entry, "kernels/atomics.cl", kVersion3)
        .with_options(
            {.defines = {{"T", param()}, {"PREFIX", type().bits() == 64 ? "atom" : "atomic"}}});
  }
  static Numbers values_of(const AnyTensor& tensor) {
    return type().read(tensor.data(), static_cast<int>(tensor.size()));
  }
};
KC_INSTANTIATE(Atomics, testing::Values("int", "uint", "long", "ulong"));

TEST_P(Atomics, EveryUpdateCounts) {
  const Numbers x = type().random(rng(), 96);
  const auto wrap = [](Wide value) { return type().wrap(value); };
  const Numbers start{0, 0, type().most(), type().least(), wrap(-1), 0, 0};
  Numbers expected = start;
  for (const Number each : x) {
    const auto value = static_cast<Wide>(each);
    const auto old = [&](int i) { return static_cast<Wide>(expected[i]); };
    expected = {wrap(old(0) + value),          wrap(old(1) - value),
                wrap(std::min(old(2), value)), wrap(std::max(old(3), value)),
                wrap(old(4) & (value | 6)),    wrap(old(5) | (value & 6)),
                wrap(old(6) ^ value)};
  }
  for (const char* entry : {"update", "update_as_in_1_2"}) {
    AnyTensor y = type().tensor_of(start);
    run(kernel(entry)({.grid = 2, .block = 48}, in(type().tensor_of(x)), inout(y)));
    EXPECT_EQ(values_of(y), expected) << entry;
  }
}

TEST_P(Atomics, EachReturnsTheOldValue) {
  AnyTensor y = type().tensor_of(Numbers(6));
  run(kernel("count_as_in_1_2")({}, out(y)));
  EXPECT_THAT(values_of(y), ElementsAre(1, 2, 5, 5, 9, 8));
}

class Copies : public TableTest {
 protected:
  static Kernel restride(int width, bool waits) {
    const std::string name = param() + (width == 1 ? "" : std::to_string(width));
    return Kernel("restride", "kernels/copies.cl", {.defines = {{"T", name}}})
        .define("WAITS", waits ? 1 : 0);
  }
};
KC_INSTANTIATE(Copies, testing::Values("uchar", "half", "double"));

TEST_P(Copies, MoveWholeElementsWithTheirStrides) {
  for (const int width : {1, 3, 16}) {
    const int slots = width == 3 ? 4 : width;
    const Numbers x = type().random(rng(), 20 * slots);
    Numbers sparse(30 * slots);
    Numbers dense;
    for (int i = 0; i < 10 * slots; ++i) {
      const Number value = sparse[i / slots * 3 * slots + i % slots] =
          x[i / slots * 2 * slots + i % slots];
      if (i >= slots) dense.push_back(value);
    }
    AnyTensor y = type().tensor_of(Numbers(sparse.size()));
    AnyTensor z = type().tensor_of(Numbers(dense.size()));
    run(restride(width, true)({.block = {2, 2}}, in(type().tensor_of(x)), inout(y), inout(z)));
    EXPECT_EQ(type().read(y.data(), 30 * slots), sparse) << width;
    EXPECT_EQ(type().read(z.data(), 9 * slots), dense) << width;
  }
}

TEST_P(Copies, RaceWithoutAWait) {
  skip_unless_checked();
  AnyTensor y = type().tensor_of(Numbers(120));
  AnyTensor z = type().tensor_of(Numbers(36));
  EXPECT_THAT(try_run(restride(3, false)({.block = 4}, in(type().tensor_of(Numbers(80))), inout(y),
                                         inout(z))),
              HasFinding("data-race", "copies.cl", 12));
}

// Its parameter is the level of optimisation.
class Features : public KernelTest<int> {
 protected:
  void SetUp() override {
    if (backend() == "opencl") GTEST_SKIP() << "these features are optional for a driver";
  }

  static Kernel kernel(const std::string& entry, const std::string& file = "features.cl") {
    return Kernel(entry, "kernels/" + file, kVersion3).with_options({.optimization = param()});
  }

  Findings hand_over(const std::string& store, const std::string& load, const std::string& scope,
                     bool fences = false) {
    auto data = zeros<int>({1});
    auto flag = zeros<int>({1});
    auto y = empty<int>({1});
    const CompileOptions options{.defines = {{"STORE", "memory_order_" + store},
                                             {"LOAD", "memory_order_" + load},
                                             {"SCOPE", "memory_scope_" + scope},
                                             {"FENCES", fences ? "1" : "0"}}};
    Findings findings =
        try_run(kernel("hand_over", "ordering.cl")
                    .with_options(options)({.grid = 2}, inout(data), inout(flag), out(y)));
    if (findings.empty()) {
      EXPECT_EQ(y[0], 42);
    }
    return findings;
  }
};
KC_INSTANTIATE(Features, testing::Values(0, 2));

TEST_P(Features, AReleaseAndAnAcquireOrderWorkGroups) {
  EXPECT_THAT(hand_over("release", "acquire", "device"), IsEmpty());
  EXPECT_THAT(hand_over("seq_cst", "seq_cst", "all_devices"), IsEmpty());
  EXPECT_THAT(hand_over("relaxed", "relaxed", "device", true), IsEmpty());
}

TEST_P(Features, AWeakerOrderOrANarrowerScopeRaces) {
  skip_unless_checked();
  const auto races = HasFinding("data-race", "ordering.cl", 10);
  EXPECT_THAT(hand_over("relaxed", "acquire", "device"), races);
  EXPECT_THAT(hand_over("release", "relaxed", "device"), races);
  EXPECT_THAT(hand_over("release", "acquire", "work_group"), races);
  EXPECT_THAT(hand_over("relaxed", "relaxed", "work_group", true), races);
}

TEST_P(Features, ExchangesReportWhatTheyFound) {
  auto y = empty<float>({6});
  run(kernel("exchange")({}, out(y)));
  EXPECT_THAT(y.to_vector(), ElementsAre(1, 0, 2, 1, 5, 6));
}

TEST_P(Features, AFlagMakesALock) {
  auto lock = zeros<int>({1});
  auto count = zeros<int>({1});
  run(kernel("count_under_lock")({.grid = 5}, inout(lock), inout(count)));
  EXPECT_EQ(count[0], 5);
}

TEST_P(Features, ABarrierOfDeviceScopePublishes) {
  auto parts = empty<int>({120});
  auto arrived = zeros<int>({1});
  auto y = empty<int>({1});
  run(kernel("last_group_sums")({.grid = 3, .block = 40}, out(parts), inout(arrived), out(y)));
  EXPECT_EQ(y[0], 120);
}

TEST_P(Features, AGenericPointerKnowsItsSpace) {
  auto y = empty<int>({4});
  run(kernel("spaces")({}, out(y)));
  EXPECT_THAT(y.to_vector(), ElementsAre(7100, 8010, 9001, 1));
}

TEST_P(Features, ASubGroupNeedsItsBarrier) {
  auto y = empty<int>({40});
  run(kernel("swap_neighbours")({.block = 40}, out(y), 1));
  EXPECT_EQ(y[38], 39);
  if (backend() != "cpu") return;
  EXPECT_THAT(try_run(kernel("swap_neighbours")({.block = 40}, out(y), 0)),
              HasFinding("data-race", "features.cl", 57));
}

TEST_P(Features, AShuffleAfterALoopHasTheWholeSubGroup) {
  auto count = zeros<int>({1});
  auto y = empty<int>({40});
  run(kernel("shuffle_after_polling")({.block = 40}, inout(count), out(y)));
  for (int i = 0; i < y.size(); ++i) EXPECT_EQ(y[i], (i ^ 1) + (i < 32 ? 32 : 8));
}

TEST_P(Features, AnUnsetComponentThatIsNeverUsedIsNoFinding) {
  auto y = empty<std::uint8_t>({3});
  run(kernel("ignore_the_unset_component")({}, in(Tensor<float>({3}, {0, 1, 9})), out(y)));
  EXPECT_THAT(y.to_vector(), ElementsAre(2, 5, 255));
}

TEST_P(Features, AnIdOutOfRangeOrNotUniformGivesAnUndefinedValue) {
  auto y = empty<int>({64});
  const Launch launch{.block = {32, 2}};
  for (int which = 0; which < 5; ++which) {
    SCOPED_TRACE(which);
    run(kernel("misuse")(launch, out(y), which, 0));
    EXPECT_THAT(y.to_vector(), testing::Each(64));
    if (backend() != "cpu") continue;
    EXPECT_THAT(try_run(kernel("misuse")(launch, out(y), which, 1)),
                HasFinding("uninitialized-read"));
  }
}

TEST_P(Features, FindingsInsideBuiltinsNameTheCall) {
  skip_unless_checked();
  auto y = zeros<int>({64});
  EXPECT_THAT(try_run(kernel("written_for_64")({.block = 64}, out(y))),
              HasFinding("uninitialized-read", "features.cl", 61));
  EXPECT_THAT(try_run(kernel("half_reduces")({.block = 64}, inout(y))),
              HasFinding("warp-sync", "features.cl", 66));
  auto sum = empty<float>({1});
  EXPECT_THAT(try_run(kernel("load_past_the_end")(
                  {}, in(AnyTensor::zeros(ElementType::of(f16), {7})), out(sum))),
              HasFinding("out-of-bounds", "features.cl", 71));
}

TEST_P(Features, PrintfSeparatesComponentsWithCommas) {
  if (backend() != "cpu") GTEST_SKIP() << "a driver prints directly";
  EXPECT_EQ(run(kernel("print")({}, std::array{0.5F, 2.0F, 3.0F, -4.0F})).printed,
            "1% \\ 0.5,2.0,3.0,-4.0|-1,2|0xff,0x2|  1,  2,18446744073709551615|0.5,2|end\n");
}

}  // namespace
}  // namespace kc::builtins
