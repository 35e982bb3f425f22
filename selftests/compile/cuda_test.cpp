#include "selftests/compile/compile_fixture.h"

namespace kc {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Cuda = CompileTest;

TEST_F(Cuda, TheSignatureHasNamesAndTypes) {
  const auto kernel = compile_to_ptx(program_of("k.cu", R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <cuda/std/complex>
    using real = float;
    typedef const real* Input;
    struct Params { float* p; int n; };
    namespace ns { struct alignas(16) Padded { char c; }; }
    struct Incomplete;
    enum class Mode : short {};
    enum Plain { kPlain };
    #define OUTPUT(name) float4* const __restrict__ name
    extern "C" __global__ void __launch_bounds__(128) k(
        real a, Input x, OUTPUT(y), size_t n, bool flag, Mode mode, Plain plain, float3 v,
        Params params, const ns::Padded* padded, Incomplete* opaque, void*, __half h,
        __half2* pairs, __nv_bfloat16* b, cuda::std::complex<double>* z, const float** table,
        unsigned char (*rows)[4]) {
      __shared__ float tile[32];
      tile[threadIdx.x] = a;
      __syncthreads();
      y->x = tile[n];
    })"));
  EXPECT_THAT(
      described(kernel->signature),
      ElementsAre("float a: value 4 f32", "const float* x: pointer 8 f32 const",
                  "float4* y: pointer 8 f32 x4", "unsigned long n: value 8 u64",
                  "bool flag: value 1 u8", "short mode: value 2 i16", "Plain plain: value 4 i32",
                  "float3 v: value 12 f32 x3", "Params params: value 16 16-byte struct",
                  "const ns::Padded* padded: pointer 8 16-byte struct const",
                  "Incomplete* opaque: pointer 8", "void* : pointer 8", "__half h: value 2 f16",
                  "__half2* pairs: pointer 8 f16 x2", "__nv_bfloat16* b: pointer 8 bf16",
                  testing::EndsWith("complex<double>* z: pointer 8 c128"),
                  "const float** table: pointer 8 u64", "unsigned char* rows: pointer 8 u8"));
  EXPECT_EQ(kernel->signature.max_threads, 128);
  EXPECT_EQ(kernel->signature.static_shared_bytes, 128);
}

constexpr const char* kKernels = R"(
  extern "C" __global__ void plain() {}
  __global__ void mangled(int*) {}
  static __global__ void hidden(int*) {}
  namespace { __global__ void anonymous(int*) {} }
  namespace a { __global__ void only(int*) {} __global__ void twice() {} __global__ void mangled() {} }
  namespace b { __global__ void twice() {} }
  __global__ void overloaded(int*) {}
  __global__ void overloaded(float*) {}
  template <class T> struct Wider { using type = double; };
  template <class T, int N = 64>
  __global__ void __launch_bounds__(N) reduce(const T* in, typename Wider<T>::type* out) { *out = N; }
)";

TEST_F(Cuda, EntriesGoByTheirSourceNames) {
  Program program = program_of("k.cu", kKernels);
  const auto symbol_of = [&](const char* entry) {
    program.entry = entry;
    return compile_to_ptx(program)->symbol;
  };
  EXPECT_EQ(symbol_of("plain"), "plain");
  EXPECT_EQ(symbol_of("mangled"), "_Z7mangledPi");
  EXPECT_EQ(symbol_of("_Z7mangledPi"), "_Z7mangledPi");
  EXPECT_THAT(symbol_of("hidden"), HasSubstr("hidden"));
  EXPECT_THAT(symbol_of("anonymous"), HasSubstr("anonymous"));
  EXPECT_EQ(symbol_of("only"), "_ZN1a4onlyEPi");
  EXPECT_EQ(symbol_of("b::twice"), "_ZN1b5twiceEv");
  EXPECT_EQ(symbol_of("overloaded(float *)"), "_Z10overloadedPf");

  program.entry = "twice";
  EXPECT_THAT(refusal(program),
              AllOf(HasSubstr("several"), HasSubstr("a::twice()"), HasSubstr("b::twice()")));
  program.entry = "overloaded";
  EXPECT_THAT(refusal(program), HasSubstr("overloaded(int*)"));
  program.entry = "reduce";
  EXPECT_THAT(refusal(program), AllOf(HasSubstr("a::only"), HasSubstr("plain, reduce<...>")));
}

TEST_F(Cuda, ATemplateIsInstantiated) {
  Program program = program_of("k.cu", kKernels, "reduce<float, 2 * 128>");
  program.options.debug_info = true;
  const auto kernel = compile_to_ptx(program);
  EXPECT_EQ(kernel->signature.name, "reduce<float, 256>");
  EXPECT_EQ(kernel->signature.max_threads, 256);
  EXPECT_THAT(described(kernel->signature),
              ElementsAre("const float* in: pointer 8 f32 const", "double* out: pointer 8 f64"));
  expect_assembles(*kernel);

  program.entry = "redcue<float>";
  EXPECT_THAT(refusal(program),
              AllOf(HasSubstr("cannot instantiate 'redcue<float>'"), HasSubstr("reduce<...>")));
}

TEST_F(Cuda, ToolkitLinesAreInSystemFolders) {
  const auto kernel =
      compile_to_ptx(program_of("k.cu", "__global__ void k(int* y) { *y = atomicAdd(y + 1, 1); }"));
  const auto holds = [](const std::string& file) {
    return Contains(
        testing::Truly([=](const std::string& folder) { return file.starts_with(folder); }));
  };
  const std::set<std::string> places = places_of(*kernel, "atom");
  ASSERT_EQ(places.size(), 1);
  EXPECT_THAT(kernel->system_folders, AllOf(holds(*places.begin()), Not(holds(path("k.cu")))));
}

TEST_F(Cuda, NdebugAndTheEnvironmentsFlagsApply) {
  Program program = program_of("k.cu", "__global__ void k(int* y) { assert(*y); }");
  program.files[0].text = "#include <cassert>\n" + *read_file(program.files[0].path);
  EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr("__assertfail"));
  set_variable("NVCC_APPEND_FLAGS", "-DNDEBUG");
  EXPECT_THAT(compile_to_ptx(program)->ptx, Not(HasSubstr("__assertfail")));
  set_variable("NVCC_APPEND_FLAGS", "");
  program.options.flags = {"-Xcompiler", "-DNDEBUG"};
  EXPECT_THAT(compile_to_ptx(program)->ptx, Not(HasSubstr("__assertfail")));
  program.options = {.defines = {{"NDEBUG", ""}}};
  EXPECT_THAT(compile_to_ptx(program)->ptx, Not(HasSubstr("__assertfail")));
}

TEST_F(Cuda, AFlagThatAShellWouldExpandIsRefused) {
  Program program = program_of("k.cu", kKernels);
  program.options.flags = {"-Xcompiler=$FLAGS"};
  EXPECT_THAT(refusal(program), HasSubstr("would hand the flag '-Xcompiler=$FLAGS' to a shell"));
}

}  // namespace
}  // namespace kc
