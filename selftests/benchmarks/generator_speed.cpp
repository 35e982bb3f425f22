// Times random tensors beside the standard library's generator. docs/performance.md has the method.

#include <kernelcheck/gen_data.h>
#include <kernelcheck/rng.h>
#include <rapidcheck/Random.h>

#include <random>

#include "selftests/benchmarks/simd_option.h"
#include "selftests/benchmarks/table.h"

namespace kc::benchmarks {
namespace {

template <class T>
void time_rng(const Timer& timer, std::int64_t size) {
  Rng rng(1);
  std::mt19937 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  // The peer is spared allocating its memory.
  std::vector<T> values(size);
  const auto row = [&](std::string_view name, const auto& make, auto distribution) {
    const double ms = timer.ms([&] { return make().size() == size; });
    const double peer_ms = timer.ms([&] {
      for (T& value : values) value = distribution(engine);
      return values.back() < 2000;
    });
    print_row(fmt::format("{}, {} x {}", name, size, to_string(dtype_of<T>)), ms, peer_ms,
              {.times_faster = 5});
  };
  const auto uniform = [&] { return rng.uniform<T>({size}, -1000, 1000); };
  if constexpr (std::is_integral_v<T>) {
    row("uniform", uniform, std::uniform_int_distribution<T>(-1000, 1000));
  } else {
    row("uniform", uniform, std::uniform_real_distribution<T>(-1000, 1000));
    row("normal", [&] { return rng.normal<T>({size}); }, std::normal_distribution<T>());
  }
}

void time_generators(const Timer& timer) {
  constexpr int kSize = 10000;
  const int seeds = timer.is_smoke ? 1 : 100;
  const auto row = [&](std::string_view name, const rc::Gen<AnyTensor>& generator) {
    const double ms = timer.ms([&] {
      std::int64_t made = 0;
      for (int seed = 0; seed < seeds; ++seed) {
        made += generator(rc::Random(seed), 100).value().size();
      }
      return made == seeds * kSize;
    });
    fmt::print("| {} | {:.1f} |\n", name, ms * 1e6 / (seeds * kSize));
  };
  fmt::print("\n| Generator | ns an element |\n|---|--:|\n");
  for (const DType dtype : {e4m3, f16, f32, f64, i32}) {
    row(fmt::format("tensor of {}", to_string(dtype)), gen::tensor(dtype, {kSize}));
  }
  row("indices", gen::indices(i32, {kSize}, kSize));
  row("sorted_runs", gen::sorted_runs(i32, {kSize}, kSize));
  row("permutation", gen::permutation(i32, kSize));
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [&](const Timer& timer) {
    apply_simd_option(argc, argv);
    print_heading("`Rng`", "`std::mt19937`");
    for (const std::int64_t size : {1000, 1 << 24}) {
      time_rng<float>(timer, size);
      time_rng<double>(timer, size);
      time_rng<int>(timer, size);
      if (timer.is_smoke) break;
    }
    time_generators(timer);
  });
}
