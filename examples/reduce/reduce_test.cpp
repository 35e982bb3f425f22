#include <kernelcheck/kernelcheck.h>

#include <vector>

#include "../languages.h"

class Reduce : public kc::KernelTest<std::string, int> {};
KC_INSTANTIATE(Reduce, languages(), testing::Values(1, 257, 10000));

TEST_P(Reduce, SumsEachBlock) {
  constexpr int kBlock = 256;
  const auto& [language, n] = params();
  const kc::Kernel sums_of_blocks{"block_sums", {"reduce." + language}};
  const kc::Launch launch = kc::cover(n, {.block = kBlock});
  const auto x = rng().uniform<float>({n}, 0, 1);
  auto sums = kc::empty<float>({launch.grid.x});

  run(sums_of_blocks(launch, kc::in(x), kc::out(sums), n));

  std::vector<double> expected(launch.grid.x);
  for (int i = 0; i < n; ++i) expected[i / kBlock] += x[i];
  EXPECT_THAT(sums, kc::AllClose(expected));
}
