// This test fails, to show the report for a wrong kernel.
#include <kernelcheck/kernelcheck.h>

#include <vector>

const kc::Kernel fill{"fill", {"overrun.cl"}};

class Overrun : public kc::KernelTest<> {};
KC_INSTANTIATE(Overrun);

TEST_P(Overrun, FillsEveryElement) {
  if (backend() != "cpu") GTEST_SKIP() << "only cpu can overrun a buffer safely";
  auto y = kc::empty<float>({1000});

  run(fill(kc::cover(1000, {.block = 256}), 7.0f, kc::out(y), 1000));

  EXPECT_THAT(y, kc::AllClose(std::vector(1000, 7.0f)));
}
