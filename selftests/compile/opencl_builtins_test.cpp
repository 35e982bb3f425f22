#include "framework/compile/builtin_bitcode.h"
#include "framework/compile/opencl_clang.h"
#include "framework/compile/text.h"
#include "selftests/compile/compile_fixture.h"

namespace kc {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class OpenClBuiltins : public CompileTest {
 protected:
  std::string output_of(const std::vector<std::string>& command) const {
    const ProcessResult result = run_process(command, path(""));
    EXPECT_TRUE(result.succeeded) << result.output;
    return result.output;
  }

  // The symbols of Clang's header, with the extensions that we enable.
  std::set<std::string> declared(const Toolchain& toolchain, const std::string& version) const {
    std::vector<std::string> command = clang_command(toolchain, "sm_80");
    command.insert(command.end(), opencl_dialect().begin(), opencl_dialect().end());
    command.insert(command.end(),
                   {"-cl-std=" + version, "-cl-no-stdinc", "-fsyntax-only", "-Xclang",
                    "-ast-dump=json", write("all.cl", "#include <opencl-c.h>\n")});
    const std::string json = output_of(command);
    std::set<std::string> symbols;
    constexpr std::string_view kKey = "\"mangledName\": \"_Z";
    for (std::size_t at = 0; (at = json.find(kKey, at)) != std::string::npos; ++at) {
      symbols.emplace(text::between(std::string_view(json).substr(at), ": \"", "\""));
    }
    return symbols;
  }
};

TEST_F(OpenClBuiltins, AreEmbeddedForTheClangOfTheBuild) {
  const Toolchain toolchain = find_toolchain(Language::opencl_c);
  using enum BuiltinLibrary;
  for (const BuiltinLibrary library : {core, extras, originals}) {
    EXPECT_FALSE(embedded_builtins(builtins_key(library, toolchain)).empty())
        << "if Clang has changed since the build, delete embedded_builtins.inc and build again";
  }
}

TEST_F(OpenClBuiltins, AllThatClangDeclaresAreDefined) {
  const Toolchain toolchain = find_toolchain(Language::opencl_c);
  const auto lister = std::filesystem::canonical(toolchain.compiler).parent_path() / "llvm-nm";
  if (!std::filesystem::exists(lister)) GTEST_SKIP() << "there is no " << lister;
  std::set<std::string> missing = declared(toolchain, "CL1.2");
  missing.merge(declared(toolchain, "CL2.0"));
  ASSERT_GT(missing.size(), 10000);

  const std::string defined =
      output_of({lister, "--defined-only", "--just-symbol-name", toolchain.libclc,
                 provide_builtins(BuiltinLibrary::core, toolchain, path("")),
                 provide_builtins(BuiltinLibrary::extras, toolchain, path(""))});
  for (const std::string_view symbol : text::split(defined, '\n'))
    missing.erase(std::string(symbol));
  // Images have their own tests, and the rest belong to device-side enqueue and pipes.
  for (const char* part : {"ocl_image", "ocl_clkevent", "ocl_queue", "ocl_reserveid", "ndrange_",
                           "default_queue", "user_event"}) {
    std::erase_if(missing, [&](const std::string& symbol) { return text::contains(symbol, part); });
  }
  EXPECT_THAT(missing, IsEmpty());
}

TEST_F(OpenClBuiltins, EachFamilyAssembles) {
  Program program = program_of("k.cl", R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #pragma OPENCL EXTENSION cl_khr_subgroups : enable
    kernel void k(global half3* h, global double* d, global atomic_uint* a, global atomic_double* b, int n) {
      *h = fma(exp(h[1]), convert_half3_rtp(vload3(0, d)), sub_group_broadcast(h[2], n));
      d[0] = work_group_scan_exclusive_max(sin(d[1])) + convert_float_rtz(n) + work_group_all(n);
      d[1] = sub_group_non_uniform_reduce_mul(d[2]) + sub_group_ballot(n).x + sub_group_any(n);
      atomic_fetch_min_explicit(a, get_fence((double*)d), (memory_order)n, (memory_scope)n);
      atomic_store(b, atomic_load(b) + atomic_compare_exchange_weak(b, d, atomic_exchange(b, 1)));
      sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
      printf("%v3hf", *h);
    })");
  for (CompileOptions options :
       {CompileOptions{}, {.optimization = 0}, {.debug_info = true}, {.fast_math = true}}) {
    options.flags = {"-cl-std=CL2.0", "-Werror"};
    program.options = options;
    const auto kernel = compile_to_ptx(program);
    EXPECT_EQ(described(kernel->signature)[2], "atomic_uint* a: pointer 8 u32");
    expect_assembles(*kernel);
  }
}

TEST_F(OpenClBuiltins, WhatCannotRunIsRefusedByName) {
  Program program = program_of("k.cl", R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int* y) { *y = 1; }
    __attribute__((intel_reqd_sub_group_size(16))) kernel void narrow(global int* y) { *y = 1; }
    __attribute__((qcom_reqd_sub_group_size("full"))) kernel void wide(global int* y) { *y = 1; }
    kernel void reads(read_only pipe int p, global int* y) { read_pipe(p, y); }
    kernel void closes(global int* y) { int (^next)(void) = ^{ return *y + 1; }; *y = next(); }
    kernel void enqueues(global int* y) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *y = 1; });
    })");
  program.options.flags = {"-cl-std=CL2.0"};
  expect_assembles(*compile_to_ptx(program));
  for (const auto& [entry, reason] : {std::pair{"narrow", "requires sub-groups of 16 work-items"},
                                      {"wide", "requires sub-groups of 128 work-items"},
                                      {"reads", "uses a pipe"},
                                      {"closes", "uses a block"},
                                      {"enqueues", "uses device-side enqueue"}}) {
    program.entry = entry;
    EXPECT_THAT(refusal<Unsupported>(program), HasSubstr(reason));
  }
}

}  // namespace
}  // namespace kc
