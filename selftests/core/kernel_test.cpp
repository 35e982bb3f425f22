#include <gmock/gmock.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/options.h>

#include <cstdlib>
#include <filesystem>
#include <limits>

#include "selftests/core/expect_error.h"

namespace kc {
namespace {

using testing::ElementsAre;
using testing::Pair;

Kernel scale() { return {"scale", {"scale.cu", "scale.cl"}}; }

std::string beside_this_file(const char* name) {
  return std::filesystem::path(__FILE__).replace_filename(name);
}

std::string defined_as(Constant value, std::size_t source = 0) {
  return scale().define("X", std::move(value)).programs()[source].options.defines.at("X");
}

TEST(Kernel, FindsFilesBesideItsDeclaration) {
  const Kernel kernel{"k",
                      {Source::files({"common.h", "k.cl"}), Source("/k.ptx").with_entry("k_0")},
                      {.include_paths = {"include"}}};
  const std::vector<Program> programs = kernel.programs();
  EXPECT_EQ(programs[0], (Program{Language::opencl_c,
                                  {{beside_this_file("common.h")}, {beside_this_file("k.cl")}},
                                  "k",
                                  {.include_paths = {beside_this_file("include")}}}));
  EXPECT_EQ(programs[1].files[0].path, "/k.ptx");
  EXPECT_EQ(programs[1].entry, "k_0");
  EXPECT_EQ(Kernel("k", std::filesystem::path("a b/k.cuh")).programs()[0].name(), "k.cuh");
}

TEST(Kernel, ReportsMistakesOnlyWhenCalled) {
  const Kernel unknown{"k", {"k.metal"}};
  const Kernel sourceless{"k", {}};
  const Kernel fileless{"k", Source::files({})};
  const Kernel no_template = Kernel("k", "k.cl").instantiate(1);
  const Kernel twice = Kernel("k<1>", "k.cu").instantiate(1);
  EXPECT_ERROR("k: cannot tell the language", unknown({1, 1}));
  EXPECT_ERROR("no source", sourceless({1, 1}));
  EXPECT_ERROR("no file", fileless({1, 1}));
  EXPECT_ERROR("use define()", no_template({1, 1}));
  EXPECT_ERROR("already", twice({1, 1}));
}

TEST(Source, TextKeepsTheLinesOfItsFile) {
  const int line = __LINE__ + 1;
  const std::string code = R"(
    kernel void k() {}
  )";
  const SourceFile file =
      Kernel("k", Source::text(Language::opencl_c, code)).programs()[0].files[0];
  EXPECT_EQ(file.path, __FILE__);
  EXPECT_EQ(file.text, std::string(line - 1, '\n') + code);
}

TEST(Source, GeneratedTextCountsItsOwnLines) {
  const std::string code(40, 'q');
  const Program program = Kernel("k", Source::text(Language::cuda, code)).programs()[0];
  EXPECT_EQ(program.name(), "text from kernel_test.cpp line " + std::to_string(__LINE__ - 1));
  EXPECT_EQ(program.files[0].text, code);
}

TEST(Variants, WinOverSourcesWhichWinOverTheKernel) {
  const Kernel kernel{
      "k",
      Source("k.cu").with_options({.defines = {{"B", "source"}, {"C", "source"}}, .flags = {"-b"}}),
      {.defines = {{"A", "kernel"}, {"B", "kernel"}}, .optimization = 1, .flags = {"-a"}}};
  const Kernel variant = kernel.define("C", "define")
                             .define("D")
                             .with_options({.defines = {{"D", "later"}}, .fast_math = true});
  EXPECT_EQ(variant.programs()[0].options,
            (CompileOptions{
                .defines = {{"A", "kernel"}, {"B", "source"}, {"C", "define"}, {"D", "later"}},
                .optimization = 1,
                .fast_math = true,
                .flags = {"-a", "-b"}}));
  EXPECT_THAT(kernel.programs()[0].options.defines, testing::Contains(Pair("C", "source")));
}

TEST(Variants, SpellValuesExactly) {
  EXPECT_EQ(defined_as(true), "1");
  EXPECT_EQ(defined_as(-3), "-3");
  EXPECT_EQ(defined_as(std::numeric_limits<std::int64_t>::min()), "(-9223372036854775807 - 1)");
  EXPECT_EQ(defined_as(~0ULL), "18446744073709551615u");
  EXPECT_EQ(defined_as(2.0F), "2.0f");
  EXPECT_EQ(defined_as(1e-30F), "1e-30f");
  EXPECT_EQ(defined_as(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(defined_as(-std::numeric_limits<float>::infinity()), "-INFINITY");
}

TEST(Variants, SpellTypesForEachLanguage) {
  EXPECT_EQ(defined_as(f16, 0), "__half");
  EXPECT_EQ(defined_as(f16, 1), "half");
  EXPECT_EQ(defined_as(i64, 0), "long long");
  EXPECT_EQ(defined_as(i64, 1), "long");
  EXPECT_ERROR("OpenCL C has no type for bf16", defined_as(bf16));
  EXPECT_THAT(scale().define("T", bf16).only(Language::cuda).programs().back().options.defines,
              ElementsAre(Pair("T", "__nv_bfloat16")));
}

TEST(Variants, InstantiateOnlyCudaSources) {
  const auto programs = scale().instantiate(f32, 256U, true, "Sum").programs();
  EXPECT_EQ(programs[0].entry, "scale<float, 256, true, Sum>");
  EXPECT_EQ(programs[1].entry, "scale");
}

TEST(Launch, CoverRoundsUpToWholeBlocks) {
  EXPECT_EQ(cover(0, {.block = 256}).grid, Dim3(1));
  EXPECT_EQ(cover(256, {.block = 256}).grid, Dim3(1));
  const Launch launch = cover({33, 65}, {.block = {16, 16}, .shared_bytes = 8});
  EXPECT_EQ(to_string(launch.grid), "3x5");
  EXPECT_EQ(launch.shared_bytes, 8);
  EXPECT_ERROR("extent given to kc::cover is -1", cover(-1, {.block = 1}));
  EXPECT_ERROR("block given to kc::cover is 4x0", cover(1, {.block = {4, 0}}));
}

TEST(Launch, NdRangeIsExact) {
  EXPECT_EQ(nd_range({8, 6}, {4, 2}).grid, Dim3(2, 3));
  const Launch open = nd_range({8, 1});
  EXPECT_TRUE(open.any_block);
  EXPECT_EQ(open.grid.product() * open.block.product(), 8);
  EXPECT_EQ(open.rank(), 2);
  EXPECT_ERROR("does not divide", nd_range(10, 4));
  EXPECT_ERROR("at least 1", nd_range(0));
}

Options options_with(const char* variable, const char* value) {
  struct Restore {
    const char* name;
    std::optional<std::string> old;
    ~Restore() { old ? setenv(name, old->c_str(), 1) : unsetenv(name); }
  } restore{variable};
  if (const char* old = std::getenv(variable)) restore.old = old;
  setenv(variable, value, 1);
  return Options::from_environment();
}

TEST(Options, ComeFromTheEnvironment) {
  EXPECT_THAT(options_with("KC_BACKENDS", " cpu , opencl:1\r").backends,
              ElementsAre(testing::FieldsAre("cpu", 0), testing::FieldsAre("opencl", 1)));
  EXPECT_THAT(options_with("KC_BACKENDS", "").backends, ElementsAre());
  EXPECT_THAT(options_with("KC_REQUIRE", "cuda, opencl").required, ElementsAre("cuda", "opencl"));
  EXPECT_EQ(options_with("KC_SEED", "18446744073709551615").run.seed, ~0ULL);
  EXPECT_EQ(options_with("KC_SEED", "0x10").run.seed, 16);
  EXPECT_EQ(options_with("KC_TIMEOUT", "0.5").run.timeout, 0.5);
  EXPECT_EQ(options_with("KC_INSTRUCTION_BUDGET", "7").run.instruction_budget, 7);
}

TEST(Options, NameTheVariableThatIsWrong) {
  EXPECT_ERROR("names opencl twice", options_with("KC_BACKENDS", "opencl,opencl:1"));
  const std::pair<const char*, const char*> wrong[] = {
      {"KC_BACKENDS", ","},          {"KC_BACKENDS", "cpu:"}, {"KC_BACKENDS", "cpu:-1"},
      {"KC_BACKENDS", ":1"},         {"KC_SEED", "-1"},       {"KC_SEED", "18446744073709551616"},
      {"KC_TIMEOUT", "5s"},          {"KC_TIMEOUT", "0"},     {"KC_TIMEOUT", "nan"},
      {"KC_INSTRUCTION_BUDGET", "0"}};
  for (const auto& setting : wrong) {
    EXPECT_ERROR(std::string(setting.first) + " is '" + setting.second,
                 options_with(setting.first, setting.second));
  }
}

}  // namespace
}  // namespace kc
