#include "framework/core/parallel.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <latch>
#include <stdexcept>
#include <thread>

namespace kc {
namespace {

TEST(InParallel, GivesThePartsInOrderAndCoversAll) {
  constexpr std::int64_t kSize = (1 << 22) + 5;
  std::int64_t reached = 0;
  for (const auto& [begin, end] : in_parallel(
           kSize, 64, [](std::int64_t from, std::int64_t to) { return std::pair(from, to); })) {
    EXPECT_EQ(begin, std::exchange(reached, end));
    EXPECT_EQ(begin % 64, 0);
  }
  EXPECT_EQ(reached, kSize);
}

TEST(ShareWork, ThrowsWhatAHelperThrew) {
  const std::thread::id caller = std::this_thread::get_id();
  std::latch all_here(2);
  const auto work = [&] {
    all_here.arrive_and_wait();
    if (std::this_thread::get_id() != caller) throw std::range_error("from a helper");
  };
  EXPECT_THROW(share_work(1, work), std::range_error);
}

TEST(ShareWork, HasHelpersInAForkedChildToo) {
  const auto meet = [] {
    std::latch all_here(2);
    share_work(1, [&] { all_here.arrive_and_wait(); });
  };
  meet();
  EXPECT_EXIT((meet(), std::_Exit(0)), testing::ExitedWithCode(0), "");
}

TEST(CoreCount, IsWhatTheThreadMayUse) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(core_count(), 1);
  }).join();
}

}  // namespace
}  // namespace kc
