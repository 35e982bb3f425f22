#include <gtest/gtest.h>
#include <kernelcheck/rng.h>

#include <bit>
#include <cstring>

namespace kc {
namespace {

constexpr std::size_t kLarge = std::size_t{17} << 20;

TEST(Storage, IsAlignedAtAnySize) {
  for (const std::size_t size : {0UL, 1UL, 4000UL, 300'000UL, kLarge, 300'001UL}) {
    Storage storage(size);
    EXPECT_EQ(std::bit_cast<std::uintptr_t>(storage.data()) % Storage::kAlignment, 0) << size;
    std::memset(storage.data(), 1, size);
  }
}

TEST(Storage, CopiesEveryByteOfALargeOddSize) {
  const AnyTensor bytes = Rng(1).uniform(u8, {kLarge + 13}, 1, 255);
  EXPECT_EQ(std::memcmp(bytes.compact().data(), bytes.data(), kLarge + 13), 0);
}

}  // namespace
}  // namespace kc
