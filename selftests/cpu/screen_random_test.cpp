// Grows random kernels one statement at a time, and keeps each statement that the full checks
// accept. So the screen sees many kernels that are one statement away from right.

#include <fmt/format.h>

#include <random>

#include "selftests/cpu/both_ways.h"

namespace kc::cpu_test {
namespace {

class KernelGrower {
 public:
  explicit KernelGrower(std::uint64_t seed) : random_(seed) {}

  /// `%b` is the block, `%g` the thread's number in the grid and `%a` what it has read.
  Call call_of(const std::string& body) const {
    const Kernel kernel = ptx(R"(
        .reg .b32 %b, %g, %a, %n; .shared .align 16 .b8 s[8192]; .local .align 16 .b8 l[32];
        mov.u32 %b, %ctaid.x; mov.u32 %n, %ntid.x; mad.lo.u32 %g, %b, %n, %t; mov.u32 %a, 1; mov.u32 %r8, 7;
        )" + body + "mad.wide.u32 %rd0, %g, 4, %x; st.global.u32 [%rd0+28672], %a;",
                              ".global .align 16 .b8 v[16384];");
    auto x = iota<int>({8192});
    auto y = empty<int>({4096});
    auto inside = y.view({4000}, {1}, 3);
    return kernel(launch_, inout(x),
                  second_ == 0   ? scratch(y)
                  : second_ == 1 ? in(inside)
                  : second_ == 2 ? inout(inside)
                                 : inout(y));
  }

  std::string statement() {
    const int kind = below(20);
    if (kind < 3) return "bar.sync 0;\n";
    if (kind == 3)
      return one_of({"bar.warp.sync -1;\n", "bar.warp.sync -1;\n",
                     "shfl.sync.bfly.b32 %a, %a, 1, 31, -1;\n",
                     "shfl.sync.down.b32 %a, %a, 4, 31, -1;\n"});
    if (kind == 4) return fill();
    if (has_copies_ && below(3) == 0) return copy_step();
    const int size = below(3) != 0 ? usual_size_ : one_of({1, 2, 4, 8, 16});
    const bool is_atomic = kind < 7 && has_atomics_;
    // Most right kernels come back to the places that they have used.
    if (address_.empty() || is_atomic || below(2) == 0) choose_address(is_atomic ? 4 : size);
    const std::string access = is_atomic ? atomic() : kind < 13 ? load() : store();
    const std::string label = fmt::format("L{}", ++labels_);
    return fmt::format("{}{} @!%p0 bra {}; {} {}:\n", address_, condition(), label, access, label);
  }

  std::uint64_t schedule() { return below(4); }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  std::string fill() {
    const std::string label = fmt::format("L{}", ++labels_);
    return fmt::format(
        "mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1; {0}: st.shared.u32 [%r1], %t; "
        "mad.lo.u32 %r1, %n, 4, %r1; setp.lt.u32 %p0, %r1, s+{1}; @%p0 bra {0}; bar.sync 0;\n",
        label, one_of({8192, 8192, 4096}));
  }

  std::string copy_step() {
    if (below(2) == 0) {
      return one_of({"cp.async.commit_group;\n", "cp.async.wait_group 0;\n",
                     "cp.async.wait_group 1;\n", "cp.async.wait_all;\n",
                     "cp.async.wait_all; bar.sync 0;\n"});
    }
    choose_address(std::max(usual_size_, 4), "s");
    if (space_.empty()) return "";
    return fmt::format("{}{} @%p0 cp.async.ca.shared.global [%rd1], [{}], {};\n", address_,
                       condition(), one_of({"%y+16", "%y+16", "%y+16", "%x"}), size_);
  }

  void choose_address(int size, const char* array = nullptr) {
    if (array == nullptr) array = below(3) != 0 ? usual_array_ : one_of({"s", "x", "y", "v", "l"});
    const bool is_global = *array != 's' && *array != 'l';
    const std::string index = fmt::format(
        fmt::runtime(
            one_of({"mov.u32 %r1, {0};", "mov.u32 %r1, {0};", "mov.u32 %r1, {0};",
                    "add.u32 %r1, {0}, {1};", "xor.b32 %r1, {0}, {1};", "mov.u32 %r1, {1};",
                    "shr.u32 %r1, {0}, 1;", "shr.u32 %r1, {0}, 5;", "mul.lo.u32 %r1, {0}, 2;",
                    "mul.lo.u32 %r1, {0}, 37; and.b32 %r1, %r1, 511;",
                    "and.b32 %r1, {0}, -16; add.u32 %r1, %r1, {0};"})),
        is_global && below(6) != 0 ? "%g" : "%t", one_of({1, 1, 2, 16, 32, 64, 300}));
    size_ = size;
    space_ = below(4) == 0 ? "" : *array == 's' ? ".shared" : *array == 'l' ? ".local" : ".global";
    const std::string base = *array == 'x' || *array == 'y'
                                 ? fmt::format("mov.u64 %rd1, %{};", array)
                             : space_.empty() ? fmt::format("cvta.{}.u64 %rd1, {};",
                                                            is_global       ? "global"
                                                            : *array == 's' ? "shared"
                                                                            : "local",
                                                            array)
                                              : fmt::format("mov.u64 %rd1, {};", array);
    address_ = fmt::format("{}{}{} mad.wide.u32 %rd1, %r1, {}, %rd1;", base, index,
                           *array == 'l' ? "and.b32 %r1, %r1, 1;" : "", size);
  }

  std::string condition() {
    if (below(2) == 0) return "setp.eq.u32 %p0, 0, 0;";
    return fmt::format(fmt::runtime(one_of({"setp.lt.u32 %p0, %t, {};", "setp.eq.u32 %p0, %t, {};",
                                            "setp.ge.u32 %p0, %t, {};", "setp.eq.u32 %p0, %g, {};",
                                            "setp.eq.u32 %p0, %b, {};",
                                            "and.b32 %r2, %t, {}; setp.eq.u32 %p0, %r2, 0;"})),
                       one_of({0, 1, 1, 2, 16, 32, 33}));
  }

  std::string form(const std::string& first, const std::string& rest) const {
    if (size_ <= 4) return fmt::format("{}.u{} |{}", space_, 8 * size_, first);
    return size_ == 8 ? fmt::format("{}.v2.u32 |{{{}, {}}}", space_, first, rest)
                      : fmt::format("{}.v4.u32 |{{{}, %r5, %r6, {}}}", space_, first, rest);
  }
  // Some keep their value aside, where it may harmlessly be undefined.
  std::string load() {
    std::string text = form("%r3", "%r4");
    text.erase(text.find('|'), 1);
    return fmt::format(
        "mov.u32 %r4, 0; ld{}, [%rd1]; {}", text,
        below(4) == 0 ? "mov.u32 %r8, %r3;" : "mad.lo.u32 %a, %a, 31, %r3; add.u32 %a, %a, %r4;");
  }
  std::string store() {
    const char* const value =
        one_of({"7", "7", "9", "%a", "%t", "%b", "%r8", below(2) == 0 ? "%r9" : "7"});
    std::string text = form("%r3", "%r4");
    text.replace(text.find('|'), 1, "[%rd1], ");
    return fmt::format("mov.u32 %r3, {}; mov.u32 %r4, {}; mov.u32 %r5, 7; mov.u32 %r6, 7; st{};",
                       value, one_of({"7", "7", "%t"}), text);
  }
  std::string atomic() {
    if (below(4) == 0) usual_atomic_ = choose_atomic();
    return fmt::format(fmt::runtime(usual_atomic_), space_ == ".local" ? "" : space_);
  }
  const char* choose_atomic() {
    return one_of(
        {"red{}.add.u32 [%rd1], %t;", "red{}.add.u32 [%rd1], %t;", "red{}.max.u32 [%rd1], %g;",
         "cvt.rn.f32.u32 %f0, %g; rcp.rn.f32 %f0, %f0; min.f32 %f0, %f0, 3.0; "
         "red{}.add.f32 [%rd1], %f0;",
         "atom{}.add.u32 %r3, [%rd1], 1; add.u32 %a, %a, %r3;", "atom{}.exch.b32 %r3, [%rd1], %g;",
         "ld.volatile{}.u32 %r3, [%rd1]; add.u32 %a, %a, %r3;",
         "ld.relaxed.gpu{}.u32 %r3, [%rd1]; add.u32 %a, %a, %r3;",
         "st.volatile{}.u32 [%rd1], %t;"});
  }

  std::mt19937_64 random_;
  Launch launch_{.grid = one_of({1, 2, 3}), .block = one_of({2, 32, 40, 64, 96, 320})};
  int second_ = below(4);
  int usual_size_ = one_of({4, 4, 4, 1, 8, 16});
  const char* usual_array_ = one_of({"s", "s", "s", "x", "x", "y"});
  bool has_atomics_ = below(3) == 0;
  bool has_copies_ = second_ == 1;
  const char* usual_atomic_ = choose_atomic();

  int labels_ = 0;
  std::string address_;  ///< Leaves it in `%rd1`.
  std::string space_;
  int size_ = 4;
};

struct Counts {
  int faulty = 0;
  int clean = 0;
  int cleared = 0;
};

void grow_kernel(std::uint64_t seed, const cpu::Table& table, Counts& counts) {
  KernelGrower grower(seed);
  std::string body;
  for (int length = 0; length < 16 && !testing::Test::HasFailure(); ++length) {
    const std::string longer = body + grower.statement();
    const Call call = grower.call_of(longer);
    SCOPED_TRACE(fmt::format("seed {}, {} blocks of {}:\n{}", seed,
                             call.alternatives[0].launch.grid.x,
                             call.alternatives[0].launch.block.x, longer));
    const BothWays kernel(call, table);
    const RunOptions options{.seed = grower.schedule(), .analyzes_memory = seed % 4 == 0};
    const auto [is_clean, is_cleared] = kernel.run(options, 1);
    kernel.run(options, 2);
    ++(is_clean ? counts.clean : counts.faulty);
    counts.cleared += is_cleared ? 1 : 0;
    // What the screen doubts, it would doubt in every longer kernel too.
    if (is_cleared) body = longer;
  }
}

// Longer runs: --gtest_repeat with --gtest_shuffle, which gives each round a new seed.
TEST(ScreenOnRandomKernels, ClearsMostRightOnesAndNoFaultyOne) {
  const int round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  std::uint64_t seed = std::uint64_t{1000} * round;
  for_each_simd_target([&] {
    const cpu::Table table = cpu::make_table();
    Counts counts;
    for (int i = 0; i < 100; ++i) grow_kernel(seed++, table, counts);
    EXPECT_GT(counts.faulty, 200);
    EXPECT_GT(counts.cleared, counts.clean * 3 / 4) << "of " << counts.clean;
  });
}

}  // namespace
}  // namespace kc::cpu_test
