#include <kernelcheck/kernelcheck.h>

const kc::Kernel shift{"shift", {"kernels/shift.cl", "kernels/shift.comp"}};

class Shift : public kc::KernelTest<> {
 protected:
  kc::Tensor<int> shifted_zeros(const kc::Kernel& kernel) {
    auto y = kc::empty<int>({100});
    run(kernel(kc::cover(100, {.block = 64}), kc::in(kc::zeros<int>({100})), kc::out(y), 100));
    return y;
  }
};
KC_INSTANTIATE(Shift);

TEST_P(Shift, AddsOne) { EXPECT_THAT(shifted_zeros(shift), kc::AllEqual(1)); }

TEST_P(Shift, AddsItsStep) {
  const kc::Kernel by_two = shift.only(kc::Language::opencl_c).define("STEP", 2);
  EXPECT_THAT(shifted_zeros(by_two), kc::AllEqual(2));
}
