#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;
using testing::Each;
using testing::IsEmpty;

// Warp 0 fills a box and arrives; warp 1 reads it.
std::string through_mbarrier(const std::string& fill, const std::string& wait) {
  return R"(.shared .align 8 .b64 full; .shared .align 4 .b8 box[128];
      setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 32; bar.sync 0;
      mov.u32 %r1, box; mad.lo.u32 %r1, %laneid, 4, %r1;
      setp.ge.u32 %p0, %t, 32; @%p0 bra consume;)" +
         fill + "\nbra done; consume:" + wait + "\nld.shared.u32 %r0, [box+20]; done:";
}

TEST(Mbarrier, OrdersWhatCameBeforeTheArrivals) {
  const std::string store = "st.shared.u32 [%r1], %t;";
  const std::string arrive = "mbarrier.arrive.shared.b64 %rd0, [full];";
  const std::string wait =
      "mbarrier.test_wait.parity.shared.b64 %p1, [full], 0; @!%p1 bra consume;";
  const std::string copy = "cp.async.ca.shared.global [%r1], [%x], 4;";
  EXPECT_EQ(run_threads(through_mbarrier(store + arrive, wait), 64).back(), 5);
  EXPECT_THAT(findings_of(through_mbarrier(arrive + store, wait), 64), IsOnly(data_race));
  const std::string half_arrive = "setp.lt.u32 %p2, %t, 16; @%p2 " + arrive;
  const std::string late = "fence.acq_rel.cta; fence.acq_rel.cta; fence.acq_rel.cta;";
  EXPECT_THAT(findings_of(through_mbarrier(arrive + store + half_arrive, late + wait), 64),
              IsOnly(data_race));
  EXPECT_THAT(findings_of(through_mbarrier(store + arrive, ""), 64), IsOnly(data_race));
  EXPECT_THAT(findings_of(through_mbarrier(store, wait), 64), IsOnly(hang));
  EXPECT_THAT(
      findings_of(
          through_mbarrier(copy + "cp.async.mbarrier.arrive.noinc.shared.b64 [full];", wait), 64),
      IsEmpty());
  EXPECT_THAT(findings_of(through_mbarrier(copy + arrive, wait), 64),
              IsOnly(data_race, "may not have finished"));
}

TEST(Mbarrier, CountsPhasesAndDropouts) {
  EXPECT_THAT(run_threads(R"(.shared .align 8 .b64 b; mbarrier.init.shared.b64 [b], 3;
      mbarrier.arrive.noComplete.shared.b64 %rd0, [b], 2; mbarrier.pending_count.b64 %r0, %rd0;
      mbarrier.test_wait.shared.b64 %p0, [b], %rd0; @%p0 add.u32 %r0, %r0, 10;
      mbarrier.arrive_drop.shared.b64 _, [b];
      mbarrier.test_wait.shared.b64 %p0, [b], %rd0; @%p0 add.u32 %r0, %r0, 100;
      mbarrier.arrive.noComplete.shared.b64 %rd0, [b], 1; mbarrier.pending_count.b64 %r1, %rd0;
      mad.lo.u32 %r0, %r1, 1000, %r0;)",
                          1),
              Each(2103));
}

}  // namespace
}  // namespace kc::cpu_test
