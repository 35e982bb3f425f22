// What holds for CUDA C++ and OpenCL C alike, and bare PTX.

#include "framework/compile/opencl_source.h"
#include "framework/compile/source_text.h"
#include "framework/compile/text.h"
#include "selftests/compile/compile_fixture.h"

namespace kc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Sources : public CompileTest, public testing::WithParamInterface<std::string> {
 protected:
  static bool is_cuda() { return GetParam() == "cu"; }
  static std::string file(const std::string& stem) { return stem + '.' + GetParam(); }

  static std::string kernel(const std::string& body) {
    return (is_cuda() ? "__global__ void k(int* y) { " : "kernel void k(global int* y) { ") + body +
           " }";
  }
};

INSTANTIATE_TEST_SUITE_P(, Sources,
                         testing::ValuesIn(KC_TEST_CUDA ? std::vector<std::string>{"cl", "cu"}
                                                        : std::vector<std::string>{"cl"}),
                         [](const auto& language) { return language.param; });

TEST_P(Sources, AwkwardPathsAndEncodingsStayText) {
  set_variable("MARKER", path("executed"));
  const std::string odd = "é, 'a' #1 $(touch $MARKER) `touch $MARKER`";
  write(odd + " tmp/keep", "");
  set_variable("TMPDIR", path(odd + " tmp"));
  set_variable("KC_CACHE", path(odd + " cache"));
  for (const std::string& folder : {odd, odd + " \"b\""}) {
    write(folder + "/near.h", "\xEF\xBB\xBF#define NEAR 1000\r\n");
    write(folder + " include/far.h", "#define FAR 200\r\n");
    write(folder + " flag/flag.h", "#define FLAG 34\r\n");
    Program program =
        program_of(folder + '/' + file(odd),
                   "\xEF\xBB\xBF#include \"near.h\"\r\n#include <far.h>\r\n#include <flag.h>\r\n" +
                       kernel("\r\n*y = NEAR + FAR + FLAG;\r\n"));
    program.options = {.include_paths = {path(folder + " include")},
                       .flags = {"-I", path(folder + " flag")}};
    const auto compiled = compile_to_ptx(program);
    EXPECT_THAT(compiled->ptx, HasSubstr("1234"));
    EXPECT_THAT(places_of(*compiled, "st.global"), ElementsAre(program.files[0].path + ":5"));
    expect_assembles(*compiled);

    write(folder + " include/far.h", "#define FAR 300\r\n");
    EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr("1334"));
  }
  EXPECT_FALSE(std::filesystem::exists(path("executed")));
}

TEST_P(Sources, DefinesKeepCommasQuotesAndSpaces) {
  Program program = program_of(
      file("k"), kernel("T n = SUM(PAIR); *y = n * sizeof(TEXT) * sizeof(_RAW) + FLAG(7);"));
  program.options.defines = {{"T", "unsigned int"},     {"PAIR", "100, 11"},
                             {"ADD(a, b)", "(a + b)"},  {"SUM(pair)", "ADD(pair)"},
                             {"TEXT", R"("a, '$b' ")"}, {"_RAW", R"("`\" $ab,c`")"}};
  program.options.flags = {"-DFLAG(x)=ADD(x, '$' - 36)"};
  EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr(std::to_string(111 * 9 * 10 + 7)));
}

TEST_P(Sources, FilesAndStringsMakeOneUnit) {
  const std::string once = write(file("once"), "#pragma once\nenum { kFirst = 4000 };");
  write("inline/near.h", "#define NEAR 321");
  const std::string text =
      "#include \"near.h\"\n#include \"../" + file("once") + "\"\n" + kernel("*y = kFirst + NEAR;");
  const Program program{language_of(once), {{once}, {path("inline/text"), text}}, "k"};
  const auto compiled = compile_to_ptx(program);
  EXPECT_THAT(compiled->ptx, HasSubstr("4321"));
  EXPECT_THAT(places_of(*compiled, "st.global"), ElementsAre(path("inline/text:3")));
}

TEST_P(Sources, ACompileErrorIsAtTheUsersLine) {
  Program program = program_of(file("my $k"), "\n\n" + kernel("*y = oops;"));
  program.options.defines = {{"A", "1"}};
  EXPECT_THAT(refusal(program),
              AllOf(HasSubstr(program.files[0].path + (is_cuda() ? "(3)" : ":3:")),
                    HasSubstr("oops"), Not(HasSubstr("unit.c")), Not(HasSubstr("<kernelcheck>"))));
}

TEST_P(Sources, OptionsReachTheCode) {
  Program program =
      program_of(file("k"), kernel("int a[2] = {y[0], y[1]}; *y = (float)a[0] / (float)a[1];"));
  EXPECT_THAT(compile_to_ptx(program)->ptx,
              AllOf(HasSubstr(".target sm_80\n"), HasSubstr("div.rn"), Not(HasSubstr(".local"))));

  program.options = {.optimization = 0, .architecture = "sm_90"};
  EXPECT_THAT(compile_to_ptx(program)->ptx, AllOf(HasSubstr(".target sm_90"), HasSubstr(".local")));

  program.options = {.optimization = 1, .fast_math = true};
  EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr("div.approx"));

  program.options = {.debug_info = true};
  EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr(".debug_info"));
}

TEST_P(Sources, AFlagOverridesTheLanguageStandard) {
  Program program = program_of(file("k"), kernel(is_cuda() ? "*y = __cplusplus / 100;"
                                                           : "*y = 1820 + __OPENCL_C_VERSION__;"));
  program.options.flags = {is_cuda() ? "-std=c++20" : "-cl-std=CL2.0"};
  EXPECT_THAT(compile_to_ptx(program)->ptx, HasSubstr(", 2020;"));
}

TEST_P(Sources, BadInputIsRefusedByName) {
  const Program good = program_of(file("k"), kernel(""));
  Program program = good;
  program.files[0].path = path(file("absent"));
  EXPECT_THAT(refusal(program), AllOf(HasSubstr(program.files[0].path), HasSubstr("No such file")));

  std::filesystem::resize_file(write(file("absent"), ""), kMaxSourceBytes + 1);
  EXPECT_THAT(refusal(program), HasSubstr("at most 64 MiB"));

  program = good;
  program.options = {.optimization = 4};
  EXPECT_THAT(refusal(program), HasSubstr("give 0 to 3"));
  program.options = {.defines = {{"TILE=16", ""}}};
  EXPECT_THAT(refusal(program), HasSubstr("'TILE=16' cannot name a define"));
  program.options = {.architecture = "sm_80 x"};
  EXPECT_THAT(refusal(program), HasSubstr("such as sm_80"));
}

using MissingCompiler = CompileTest;

TEST_F(MissingCompiler, SaysWhatToInstall) {
  set_variable("KC_NVCC", path("nvcc"));
  EXPECT_THAT(refusal<Unavailable>(program_of("k.cu", "")), HasSubstr("install the CUDA Toolkit"));
  set_variable("KC_LIBCLC", path("libclc.bc"));
  EXPECT_THAT(refusal<Unavailable>(program_of("k.cl", "")), HasSubstr("libclc-19"));
  set_variable("KC_CLANG", path("clang"));
  EXPECT_THAT(refusal<Unavailable>(program_of("k.cl", "")),
              AllOf(HasSubstr("clang-19"), HasSubstr(path("clang"))));
}

using BarePtx = CompileTest;

constexpr const char* kPtx = R"(.version 7.8
.target sm_80
.address_size 64
.shared .align 4 .b8 used[40];
.shared .align 4 .b8 unused[400];
.visible .entry k(.param .u64 a, .param .f32 b, .param .u64 .ptr .global .align 4 c) .reqntid 8, 4 {
  .reg .b32 %r;
  ld.shared.b32 %r, [used+4];
  ret;
}
.visible .entry _ZN2ns5otherEv() .maxntid 16, 16, 1 { ret; }
)";

TEST_F(BarePtx, GivesWhatSignatureItCan) {
  Program program = program_of("k.ptx", std::string("\xEF\xBB\xBF") + kPtx);
  const auto kernel = compile_to_ptx(program);
  EXPECT_EQ(kernel->ptx, kPtx);
  EXPECT_THAT(described(kernel->signature),
              ElementsAre(" : untyped 8", ".f32 : value 4 f32", " : pointer 8"));
  EXPECT_EQ(kernel->signature.required_block, Dim3(8, 4));
  EXPECT_EQ(kernel->signature.static_shared_bytes, 40);

  program.entry = "ns::other";
  EXPECT_EQ(compile_to_ptx(program)->signature.max_threads, 256);
  program.entry = "absent";
  EXPECT_EQ(refusal(program), "k.ptx has no kernel named 'absent'; it has k, ns::other");
  EXPECT_THAT(refusal(program_of("k.ptx", ".version 7.8\n?")), HasSubstr(path("k.ptx:2")));
}

using DriverSource = CompileTest;

TEST_F(DriverSource, JoinsFilesUnderTheirOwnNames) {
  Program program = program_of("a b/k.cl", "\xEF\xBB\xBF#include \"x.h\"");
  program.files.push_back({"/text", "second"});
  program.options = {.defines = {{"PAIR", "1, 2"}},
                     .include_paths = {"/include"},
                     .optimization = 0,
                     .fast_math = true,
                     .flags = {"-cl-std=CL2.0", "-DSUM=a + b"}};
  const OpenClSource source = opencl_source(program);
  EXPECT_THAT(source.text,
              AllOf(testing::StartsWith("#define SUM a + b"), HasSubstr("#define PAIR 1, 2"),
                    HasSubstr("#line 1 \"" + path("a b/k.cl") + "\"\n#include"),
                    HasSubstr("\n#line 1 \"/text\"\nsecond")));
  EXPECT_THAT(source.options,
              HasSubstr("-I /include -cl-opt-disable -cl-fast-relaxed-math -cl-std=CL2.0"));
  const std::filesystem::path first_folder = text::between(source.options, "-I ", " ");
  EXPECT_TRUE(std::filesystem::equivalent(first_folder, path("a b")));
}

}  // namespace
}  // namespace kc
