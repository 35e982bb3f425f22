#include "selftests/cpu/virtual_gpu.h"

#include <hwy/targets.h>

#include "backends/cpu/cpu_backend.h"

namespace kc::cpu_test {
namespace {

Device* chosen_device = nullptr;

Call call_threads(const std::string& body, const std::string& declarations,
                  Tensor<std::uint32_t>& results) {
  const Kernel kernel =
      ptx("mov.u32 %r0, 0;\n" + body + "\nmad.wide.u32 %y, %t, 4, %y; st.global.u32 [%y], %r0;",
          declarations);
  auto x = zeros<std::uint32_t>({64});
  return kernel({.block = results.size()}, inout(x, "x"), inout(results, "y"));
}

}  // namespace

Kernel ptx(const std::string& body, const std::string& declarations, std::source_location where) {
  return {"k",
          Source::text(Language::ptx,
                       ".version 7.8\n.target sm_80\n.address_size 64\n" + declarations + R"(
            .entry k(.param .u64 first, .param .u64 second) {
              .reg .b32 %r<16>, %t; .reg .b64 %rd<16>, %x, %y; .reg .pred %p<8>;
              .reg .f32 %f<8>; .reg .b16 %h<8>;
              ld.param.u64 %x, [first]; ld.param.u64 %y, [second]; mov.u32 %t, %tid.x;
            )" + body + "\n}",
                       where),
          {},
          where};
}

Kernel opencl(const std::string& text, std::source_location where) {
  return {"k", Source::text(Language::opencl_c, text, where), {}, where};
}

Kernel cuda(const std::string& text, std::source_location where) {
  return {"k", Source::text(Language::cuda, text, where), {}, where};
}

Result try_run(const Call& call, const RunOptions& options) {
  Result result =
      execute(chosen_device != nullptr ? *chosen_device : find_device({"cpu"}), call, options);
  write_back(call, result);
  return result;
}

Result run(const Call& call, const RunOptions& options) {
  Result result = try_run(call, options);
  EXPECT_THAT(result.findings, testing::IsEmpty());
  return result;
}

std::vector<std::uint32_t> run_threads(const std::string& body, int threads,
                                       const std::string& declarations) {
  auto results = zeros<std::uint32_t>({threads});
  run(call_threads(body, declarations, results));
  return results.to_vector();
}

std::vector<Finding> findings_of(const std::string& body, int threads,
                                 const std::string& declarations) {
  auto results = zeros<std::uint32_t>({threads});
  return try_run(call_threads(body, declarations, results), {.instruction_budget = 100'000})
      .findings;
}

void for_each_simd_target(const std::function<void()>& test) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_SCALAR | HWY_EMU128}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const auto devices = cpu::open_devices();
    chosen_device = devices.front().get();
    test();
    chosen_device = nullptr;
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kc::cpu_test
