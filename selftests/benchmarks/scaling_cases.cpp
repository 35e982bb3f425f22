#include "selftests/benchmarks/scaling_cases.h"

#include <fmt/format.h>
#include <kernelcheck/kernel.h>

namespace kc::benchmarks {
namespace {

using Calls = std::vector<Call>;

constexpr int kThreadsInBlock = 256;
constexpr int kFixedThreads = 1 << 14;

Calls on_arrays(const char* entry, int threads, const Pointer& x) {
  const int n = static_cast<int>(x.tensor.size());
  auto y = zeros<float>({n});
  return {Kernel(entry, KERNELS "/scaling.cl")(cover(threads, {.block = kThreadsInBlock}), x,
                                               inout(y), n)};
}

Pointer input(int n) { return in(zeros<float>({n})); }

Calls streaming(int n) { return on_arrays("strided", n, input(n)); }
Calls all_touched(int n) { return on_arrays("strided", kFixedThreads, input(n)); }
Calls little_touched(int n) { return on_arrays("sparse", kFixedThreads, input(n)); }
Calls racing(int n) { return on_arrays("race", n, input(n)); }
Calls overrunning(int n) { return on_arrays("overrun", n, input(n)); }
Calls reading_unset(int n) { return on_arrays("unset", n, scratch(empty<float>({n}))); }

Calls with_barriers(int n) {
  auto sums = empty<float>({n / kThreadsInBlock});
  return {Kernel("block_sums", EXAMPLES "/reduce/reduce.cl")(cover(n, {.block = kThreadsInBlock}),
                                                             input(n), out(sums), n)};
}

// Generated sources. Each kernel takes a word for each of its threads, and scratch that is not set.

constexpr int kThreads = 64;
constexpr std::string_view kPtxHeader = ".version 7.8\n.target sm_80\n.address_size 64\n";

/// `pattern` for each {0} below `count`. {1} is the next number, and {2} is 4 * {0}.
std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1, 4 * i);
  return text;
}

/// `body` gets the thread's word in %r0 and its address in %own, and leaves its answer in %r`last`.
std::string ptx_kernel(int number, const std::string& body, int last) {
  return fmt::format(R"(.entry k{0}(.param .u64 words, .param .u64 spare) {{
.reg .b32 %t, %r<{1}>; .reg .b64 %own, %spare; .reg .pred %p;
ld.param.u64 %own, [words]; ld.param.u64 %spare, [spare]; mov.u32 %t, %tid.x;
mad.wide.u32 %own, %t, 4, %own; ld.global.u32 %r0, [%own];
{2}st.global.u32 [%own], %r{3};
}}
)",
                     number, last + 1, body, last);
}

std::string opencl_kernel(int number, const std::string& body) {
  return fmt::format(R"(__kernel void k{}(__global uint* words, __global uint* spare) {{
const uint t = get_global_id(0);
uint r = words[t];
{}words[t] = r;
}}
)",
                     number, body);
}

Calls calls_of(Language language, const std::string& text, int kernels, int spare_words = 1) {
  const Source source =
      Source::text(language, language == Language::ptx ? std::string(kPtxHeader) + text : text);
  auto words = iota<std::uint32_t>({kThreads});
  const auto spare = empty<std::uint32_t>({spare_words});
  Calls calls;
  for (int i = 0; i < kernels; ++i) {
    calls.push_back(
        Kernel(fmt::format("k{}", i), source)({.block = kThreads}, inout(words), scratch(spare)));
  }
  return calls;
}

constexpr std::string_view kPtxArithmetic = "mad.lo.u32 %r{1}, %r{0}, %t, {0};\n";
constexpr std::string_view kOpenClArithmetic = "r = (r ^ r >> 7) * t + {0};\n";
constexpr int kStatementsOfEach = 20;

/// Each of the `n` lines sets a new register, as a compiler's would.
Calls ptx_chain(std::string_view line, int n) {
  return calls_of(Language::ptx, ptx_kernel(0, repeated(line, n), n), 1);
}

Calls ptx_statements(int n) { return ptx_chain(kPtxArithmetic, n); }

Calls ptx_branches(int n) {
  return ptx_chain(
      "mov.u32 %r{1}, %r{0}; setp.lt.u32 %p, %r{0}, %t; @%p bra L{0};\n"
      "mad.lo.u32 %r{1}, %r{0}, %t, {0};\nL{0}:\n",
      n);
}

Calls opencl_statements(int n) {
  return calls_of(Language::opencl_c, opencl_kernel(0, repeated(kOpenClArithmetic, n)), 1);
}

template <Language kLanguage, bool kRunsAll>
Calls many_kernels(int n) {
  std::string text;
  for (int i = 0; i < n; ++i) {
    text += kLanguage == Language::ptx
                ? ptx_kernel(i, repeated(kPtxArithmetic, kStatementsOfEach), kStatementsOfEach)
                : opencl_kernel(i, repeated(kOpenClArithmetic, kStatementsOfEach));
  }
  return calls_of(kLanguage, text, kRunsAll ? n : 1);
}

Calls faulty_lines(std::string_view line, int n) {
  return calls_of(Language::ptx, ptx_kernel(0, repeated(line, n), 0), 1, n);
}

Calls racing_lines(int n) { return faulty_lines("st.global.u32 [%spare+{2}], %t;\n", n); }
Calls overrunning_lines(int n) { return faulty_lines("st.global.u32 [%own+256], %t;\n", n); }
Calls unset_lines(int n) {
  return faulty_lines(
      "ld.global.u32 %t, [%spare+{2}]; setp.eq.u32 %p, %t, 0; @%p bra L{0}; L{0}:\n", n);
}

constexpr int kMillion = 1 << 20;

constexpr ScalingCase kCases[] = {
    {"threads, streaming", streaming, kThreadsInBlock, kMillion},
    {"threads, with barriers", with_barriers, kThreadsInBlock, kMillion},
    {"elements, all touched", all_touched, kFixedThreads, kMillion},
    {"elements, few touched", little_touched, kFixedThreads, kMillion},

    {"statements of PTX", ptx_statements, 2, 5000, {}, true},
    {"branches of PTX", ptx_branches, 2, 1000, {}, true},
    {"kernels of PTX, one run", many_kernels<Language::ptx, false>, 2, 200, {}, true},
    {"kernels of PTX, all run", many_kernels<Language::ptx, true>, 2, 50, {}, true},
    {"statements of OpenCL C", opencl_statements, 2, 1000, {}, true},
    {"kernels of OpenCL C, one run", many_kernels<Language::opencl_c, false>, 2, 40, {}, true},
    {"kernels of OpenCL C, all run", many_kernels<Language::opencl_c, true>, 2, 40, {}, true},

    {"lines that race", racing_lines, 2, 500, FindingKind::data_race},
    {"lines out of bounds", overrunning_lines, 2, 500, FindingKind::out_of_bounds},
    {"lines that read unset memory", unset_lines, 2, 500, FindingKind::uninitialized_read},
    {"threads that race", racing, kThreadsInBlock, kMillion / 8, FindingKind::data_race},
    {"threads out of bounds", overrunning, kThreadsInBlock, kMillion / 8,
     FindingKind::out_of_bounds},
    {"threads that read unset memory", reading_unset, kThreadsInBlock, kMillion / 8,
     FindingKind::uninitialized_read},
};

}  // namespace

std::span<const ScalingCase> scaling_cases() { return kCases; }

}  // namespace kc::benchmarks
