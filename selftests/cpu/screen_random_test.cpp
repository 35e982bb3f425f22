// Grows random kernels one statement at a time, and keeps each statement that the screen clears.
// So it sees many kernels that are one statement away from right.

#include <fmt/format.h>

#include "selftests/cpu/both_ways.h"
#include "selftests/cpu/random_accesses.h"

namespace kc::cpu_test {
namespace {

constexpr const char* kDeclarations = R"(
    .global .align 16 .b8 v[16384]; .shared .align 16 .b8 s[8192];
    .func (.reg .b32 r) get(.reg .b64 p) { ld.u32 r, [p]; ret; }
    .func put(.reg .b64 p, .reg .b32 w) { st.u32 [p], w; ret; }
    .func meet() { bar.sync 0; ret; }
    .func (.reg .b32 r) recurse(.reg .b64 p, .reg .b32 depth) {
      .reg .pred q; .reg .b32 e, f;
      ld.u32 r, [p]; setp.eq.u32 q, depth, 0; @q ret;
      sub.u32 e, depth, 1; call (f), recurse, (p, e); add.u32 r, r, f; ret;
    })";

constexpr const char* kStart = R"(
    .reg .b32 %b, %g, %a, %n, %i<2>, %u; .local .align 16 .b8 l[32];
    mov.u32 %b, %ctaid.x; mov.u32 %n, %ntid.x; mov.u32 %r1, %tid.y; mad.lo.u32 %t, %r1, %n, %t;
    mov.u32 %r1, %ntid.y; mul.lo.u32 %n, %n, %r1; mad.lo.u32 %g, %b, %n, %t;
    mov.u32 %a, 1; mov.u32 %r8, 7; mov.u32 %i0, 0;
)";

constexpr const char* kWriteAllOfY = R"(
    mov.u32 %r1, %g; mov.u32 %r2, %nctaid.x;
    next: mad.wide.u32 %rd0, %r1, 4, %y; st.global.u32 [%rd0], 7;
    mad.lo.u32 %r1, %r2, %n, %r1; setp.lt.u32 %p0, %r1, 4096; @%p0 bra next;
)";

constexpr const char* kEnd = "end: mad.wide.u32 %rd0, %g, 4, %x; st.global.u32 [%rd0+49152], %a;";

class RandomKernel {
 public:
  explicit RandomKernel(std::uint64_t seed) : dice_(seed) {}

  Call call_of(const std::string& body) const {
    auto x = iota<int>({16384});
    auto blank = empty<int>({4096});
    auto whole = iota<int>({4096});
    auto rows = whole.view({40, 97}, {100, 1});
    auto nothing = whole.view({0}, {1});
    auto alias = x.view({4096}, {1}, 32);
    const std::array<Pointer, kSeconds> seconds{in(whole),      out(blank),   out(alias),
                                                scratch(blank), inout(whole), inout(rows),
                                                in(rows),       in(alias),    out(nothing)};
    const std::string start =
        std::string(kStart) + (second_ == 1 || second_ == 2 ? kWriteAllOfY : "");
    return ptx(start + body + kEnd, kDeclarations)(launch_, inout(x), seconds.at(second_));
  }

  std::string statement(int depth = 0) {
    const int kind = dice_.below(40);
    if (kind < 4 && depth < 2) return kind < 2 ? branch(depth) : loop(depth);
    if (kind == 4)
      return accesses_.condition() + dice_.one_of({"@!%p0 exit;\n", "@!%p0 bra end;\n"});
    if (kind == 5) return oddity();
    if (kind < 8) return call();
    if (kind < 13) return "bar.sync 0;\n";
    if (kind < 15) return "bar.warp.sync -1;\n";
    if (kind < 17) return fill_shared();
    if (second_ == 0 && kind < 21) return accesses_.async_copy() + "\n";
    if (second_ == 0 && kind < 25) {
      return dice_.one_of({"cp.async.commit_group;\n", "cp.async.wait_group 0;\n",
                           "cp.async.wait_group 1;\n", "cp.async.wait_all;\n",
                           "cp.async.wait_all; bar.sync 0;\n"});
    }
    return accesses_.access() + "\n";
  }

  std::uint64_t schedule() { return dice_.below(4); }

 private:
  static constexpr int kSeconds = 9;

  std::string label() { return fmt::format("L{}", ++labels_); }

  std::string statements(int depth) {
    std::string text;
    for (int left = dice_.below(3); left >= 0; --left) text += statement(depth + 1);
    return text;
  }

  std::string branch(int depth) {
    const std::string test = accesses_.condition();
    const std::string taken = statements(depth);
    const std::string other = dice_.below(2) == 0 ? statements(depth) : "";
    return fmt::format("{1} @!%p0 bra {0}; {2} bra {0}e; {0}: {3} {0}e:\n", label(), test, taken,
                       other);
  }

  std::string loop(int depth) {
    const std::string inner = statements(depth);
    return fmt::format(
        "mov.u32 %i{1}, 0; {0}: {2} add.u32 %i{1}, %i{1}, 1; {3} setp.lt.u32 %p0, %i{1}, %u; @%p0 "
        "bra {0};\n",
        label(), depth, inner,
        dice_.one_of({"mov.u32 %u, 3;", "and.b32 %u, %t, 3;", "bfe.u32 %u, %t, 5, 2;"}));
  }

  // Its lanes may be in two spaces.
  std::string call() {
    std::string text = accesses_.generic_address() + "mov.u64 %rd2, %rd1;";
    if (dice_.below(2) == 0) text += accesses_.generic_address();
    text += accesses_.condition() + "selp.b64 %rd1, %rd1, %rd2, %p0; and.b32 %r4, %t, 1;";
    text += accesses_.condition();
    return text + dice_.one_of({"@%p0 call (%a), get, (%rd1);\n", "@%p0 call (%r8), get, (%rd1);\n",
                                "@%p0 call put, (%rd1, %a);\n",
                                "@%p0 call (%a), recurse, (%rd1, %r4);\n"});
  }

  std::string oddity() {
    return dice_.one_of(
        {"call meet, ();\n", "barrier.sync 0;\n", "bar.sync 1;\n",
         "setp.eq.u32 %p1, %a, 1; bar.red.popc.u32 %a, 0, %p1;\n",
         "activemask.b32 %r3; bar.warp.sync %r3; add.u32 %a, %a, %r3;\n",
         "and.b32 %r3, %t, 16; shl.b32 %r3, 65535, %r3; bar.warp.sync %r3;\n",
         "div.u32 %r8, 100, %t;\n", "setp.ne.u32 %p1, %t, 0; selp.u32 %a, %r8, %a, %p1;\n",
         "shfl.sync.bfly.b32 %r8, %r8, 16, 31, -1;\n", "shfl.sync.down.b32 %a, %a, 4, 31, -1;\n"});
  }

  std::string fill_shared() {
    return fmt::format(
        "mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1; {0}: st.shared.u32 [%r1], %t; "
        "mad.lo.u32 %r1, %n, 4, %r1; setp.lt.u32 %p0, %r1, s+{1}; @%p0 bra {0}; bar.sync 0;\n",
        label(), dice_.one_of({8192, 8192, 4096}));
  }

  Dice dice_;
  RandomAccesses accesses_{dice_};
  Launch launch_{
      .grid = dice_.one_of({1, 2, 3}),
      .block = dice_.one_of<Dim3>({{2}, {32}, {40}, {64}, {8, 8}, {5, 7}, {96}, {320}, {1024}})};
  int second_ = dice_.below(kSeconds);  ///< Which kind of argument `y` is.
  int labels_ = 0;
};

struct Counts {
  int faulty = 0;
  int clean = 0;
  int cleared = 0;
};

void grow_kernel(std::uint64_t seed, const cpu::Table& table, Counts& counts) {
  RandomKernel random(seed);
  std::string body;
  for (int length = 0; length < 16 && !testing::Test::HasFailure(); ++length) {
    const std::string longer = body + random.statement();
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, longer));
    const BothWays kernel(random.call_of(longer), table);
    const RunOptions options{.seed = random.schedule(), .analyzes_memory = seed % 4 == 0};
    const auto [is_clean, is_cleared] = kernel.run(options, 1 + length % 3);
    ++(is_clean ? counts.clean : counts.faulty);
    counts.cleared += is_cleared ? 1 : 0;
    if (is_cleared) body = longer;
  }
}

// For a longer run, add --gtest_repeat and --gtest_shuffle, which gives each round a new seed.
TEST(ScreenOnRandomKernels, ClearsMostRightOnesAndNoFaultyOne) {
  const int round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  std::uint64_t seed = std::uint64_t{1000} * round;
  for_each_simd_target([&] {
    const cpu::Table table = cpu::make_table();
    Counts counts;
    for (int i = 0; i < 120; ++i) grow_kernel(seed++, table, counts);
    EXPECT_GT(counts.faulty, 200);
    EXPECT_GT(counts.cleared, counts.clean * 3 / 4) << "of " << counts.clean;
  });
}

}  // namespace
}  // namespace kc::cpu_test
