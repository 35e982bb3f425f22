#include <gmock/gmock.h>
#include <kernelcheck/tensor.h>

#include <cmath>
#include <limits>

#include "selftests/core/expect_error.h"

namespace kc {
namespace {

using testing::ElementsAre;
using testing::PrintToString;

constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();

bool lower_triangle(int row, int column) { return column <= row; }

TEST(Shape, CountsElementsAndRefusesBadExtents) {
  EXPECT_EQ(Shape().size(), 1);
  EXPECT_EQ(Shape(3, 0).size(), 0);
  EXPECT_EQ(to_string(Shape{33, 65}), "33x65");
  EXPECT_ERROR("negative extent", Shape(2, -1));
  EXPECT_ERROR("more elements", Shape(0, kHuge, 2));
  EXPECT_ERROR("no axis 2", Shape(2, 3)[2]);
  EXPECT_ERROR("16 GiB", empty<double>({kHuge}));
}

TEST(Storage, IsAlignedAtEverySize) {
  for (const std::size_t size : {0, 1, 1000, 5 << 20}) {
    const Storage storage(size);
    EXPECT_NE(storage.data(), nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(storage.data()) % Storage::kAlignment, 0);
  }
}

TEST(Tensor, EmptyHoldsPoison) {
  EXPECT_TRUE(std::isnan(empty<float>({3})[2]));
  EXPECT_TRUE(std::isnan(empty<double>({3})[2]));
  EXPECT_THAT(empty<std::uint8_t>({11}).to_vector(), testing::Each(0xA5));
  EXPECT_EQ(PrintToString(AnyTensor::empty(ElementType::of(f16), {1})), "f16[1] {nan}");
  EXPECT_EQ(PrintToString(AnyTensor::empty(ElementType::of(bf16), {1})), "bf16[1] {nan}");
}

TEST(Tensor, IsMadeFromContainersAndFunctions) {
  EXPECT_THAT(Tensor(std::vector{1, 2}).to_vector(), ElementsAre(1, 2));
  EXPECT_EQ(Tensor({2, 1}, std::array{1.5F, 2.5F})(1, 0), 2.5F);
  EXPECT_THAT(full({2}, 7).to_vector(), ElementsAre(7, 7));
  EXPECT_THAT(iota<float>({2}, 0.5).to_vector(), ElementsAre(0.5F, 1.5F));
  EXPECT_EQ(iota<int>({}, 4)(), 4);
  EXPECT_THAT(from_function<int>({2, 2}, [](auto i, auto j) { return 10 * i + j; }).to_vector(),
              ElementsAre(0, 1, 10, 11));
  EXPECT_ERROR("takes 3 values of i32, but was given 2", Tensor<int>({3}, {1, 2}));
  EXPECT_ERROR("has rank 3", from_function<int>({2, 2, 2}, lower_triangle));
  EXPECT_ERROR("holds i32, not f32", Tensor<float>(zeros<int>({1}).any()));
}

TEST(Tensor, ChecksEveryIndex) {
  const auto x = iota<int>({2, 3});
  EXPECT_EQ(x(1, 2), 5);
  EXPECT_ERROR("index 6 is outside", x[6]);
  EXPECT_ERROR("index -1 is outside", x[-1]);
  EXPECT_ERROR("index (0, 3) is outside a tensor of shape 2x3", x(0, 3));
  EXPECT_ERROR("has rank 2", x(1));
}

TEST(Tensor, CopiesOwnTheirElementsAndViewsShareThem) {
  auto x = iota<int>({2, 2});
  const Tensor<int> copy = x;
  x.transpose()[1] = 9;
  EXPECT_THAT(x.to_vector(), ElementsAre(0, 1, 9, 3));
  EXPECT_THAT(copy.to_vector(), ElementsAre(0, 1, 2, 3));
  x = copy.transpose();
  EXPECT_EQ(x[1], 2);
}

TEST(Views, TakeAnyStrides) {
  const auto x = iota<int>({6});
  EXPECT_THAT(x.view({2, 2}, {3, 1}, 1).to_vector(), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(x.view({3}, {-2}, 5).to_vector(), ElementsAre(5, 3, 1));
  EXPECT_THAT(x.view({2, 2}, {1, 0}).to_vector(), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(x.slice(0, 2, 6).slice(0, 1, 4, 2).to_vector(), ElementsAre(3, 5));
  EXPECT_THAT(x.slice(0, 1, 6, kHuge).to_vector(), ElementsAre(1));
  EXPECT_THAT(x.slice(0, 6, 6).to_vector(), ElementsAre());
  EXPECT_EQ(x.slice(0, 2, 6).reshape({2, 2})(1, 0), 4);
  EXPECT_THAT(iota<int>({2, 2, 2}).transpose(0, 2).compact().reshape({8}).to_vector(),
              ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
}

TEST(Views, StayInsideTheStorage) {
  const auto x = iota<int>({6});
  EXPECT_ERROR("reaches outside", x.view({2, 3}, {4, 1}));
  EXPECT_ERROR("reaches outside", x.view({2}, {-1}));
  EXPECT_ERROR("reaches outside", x.view({5}, {std::int64_t{1} << 62}));
  EXPECT_ERROR("reaches outside", x.slice(0, 1, 2).view({1}, {1}, kHuge));
  EXPECT_ERROR("takes 2 strides", x.view({2, 3}, {1}));
  EXPECT_ERROR("cannot slice [2, 7)", x.slice(0, 2, 7));
  EXPECT_ERROR("must be positive", x.slice(0, 0, 6, 0));
  EXPECT_ERROR("cannot reshape 6", x.reshape({4}));
  EXPECT_ERROR("compact()", x.reshape({2, 3}).transpose().reshape({6}));
  EXPECT_ERROR("no axis 1", x.transpose());
}

TEST(Masks, FollowTheirElements) {
  const auto lower = iota<int>({3, 3}).masked(lower_triangle);
  EXPECT_THAT(lower.to_vector(), ElementsAre(0, 3, 4, 6, 7, 8));
  EXPECT_THAT(lower.transpose().compact().to_vector(), ElementsAre(0, 3, 6, 4, 7, 8));
  EXPECT_THAT(lower.slice(1, 1, 3).to_vector(), ElementsAre(4, 7, 8));
  EXPECT_THAT(lower.masked(std::not_equal_to{}).to_vector(), ElementsAre(3, 6, 7));
  EXPECT_ERROR("lose the tensor's mask", lower.view({9}, {1}));
  EXPECT_ERROR("takes 9 entries", lower.masked(std::vector<bool>(8)));
}

TEST(Tensor, FillAndAssignTouchOnlyTheView) {
  auto x = zeros<int>({2, 2});
  x.masked(lower_triangle).fill(1);
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 0, 1, 1));
  x.slice(1, 1, 2).assign(Tensor<int>({2, 1}, {5, 6}));
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 5, 1, 6));
  x.assign(x.transpose());
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 1, 5, 6));
  EXPECT_ERROR("cannot assign a 4 tensor", x.assign(zeros<int>({4})));
}

TEST(Tensor, PrintsItsFirstElements) {
  EXPECT_EQ(PrintToString(iota<std::int8_t>({3, 3}).masked(lower_triangle)),
            "i8[3x3] {0, _, _, 3, 4, _, 6, 7, ...}");
  EXPECT_EQ(PrintToString(full<std::array<char, 2>>({1}, {1, 16})), "2-byte struct[1] {<0110>}");
}

}  // namespace
}  // namespace kc
