#include "framework/core/spare_blocks.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace kc {
namespace {

constexpr std::size_t kMegabyte = 1 << 20;

void* keep(std::size_t size) {
  void* const block = std::aligned_alloc(256, size);
  keep_or_free_block(block);
  return block;
}

TEST(SpareBlocks, GoOnceToARequestThatFitsClosely) {
  if (dlsym(RTLD_DEFAULT, "__asan_init") != nullptr)
    GTEST_SKIP() << "none is kept under AddressSanitizer";
  void* const block = keep(3 * kMegabyte);
  EXPECT_EQ(take_spare_block(3 * kMegabyte + kMegabyte / 2, 256), nullptr);
  EXPECT_EQ(take_spare_block(2 * kMegabyte + kMegabyte / 2, 256), nullptr);
  EXPECT_EQ(take_spare_block(3 * kMegabyte, 256), block);
  EXPECT_EQ(take_spare_block(3 * kMegabyte, 256), nullptr);
  std::free(block);
}

TEST(SpareBlocks, MakeRoomForANewOne) {
  keep(50 * kMegabyte);
  EXPECT_EQ(take_spare_block(70 * kMegabyte, 256), nullptr);
  EXPECT_EQ(take_spare_block(50 * kMegabyte, 256), nullptr);
}

}  // namespace
}  // namespace kc
