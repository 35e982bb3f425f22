// Parses an input as PTX, then decodes its kernels and runs them through the screen and the full
// checks, which must agree.

#include <kernelcheck/arguments.h>
#include <kernelcheck/error.h>

#include "backends/cpu/decode/decoder.h"
#include "backends/cpu/launch.h"
#include "framework/compile/ptx_module.h"
#include "framework/core/binding.h"
#include "framework/ptx/parser.h"

namespace kc {
namespace {

constexpr std::string_view kPath = "fuzzed.ptx";
constexpr std::size_t kMaxKernels = 2;
constexpr std::size_t kMaxRunBytes = 1 << 14;

bool is_cheap_to_run(const cpu::Code& code) {
  std::size_t bytes = code.parameter_bytes;
  for (const auto& space : code.variables) {
    for (const cpu::Variable& variable : space) bytes += variable.size;
  }
  return bytes <= kMaxRunBytes;
}

/// Whatever has a pointer's size points to a small tensor, and the directions take turns.
Call call_for(const Signature& signature) {
  std::vector<Value> arguments;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.size == sizeof(std::uint64_t)) {
      arguments.emplace_back(
          Pointer(AnyTensor::zeros(ElementType::of(u32), {160}), Direction(arguments.size() % 4)));
    } else {
      std::vector<std::byte> bytes(parameter.size);
      if (!bytes.empty()) bytes.front() = std::byte{50};
      arguments.emplace_back(ElementType{structure, bytes.size()}, bytes, "");
    }
  }
  Call call{.kernel = signature.name};
  Invocation invocation =
      bind_arguments(call.buffers, {.grid = 2, .block = 40, .shared_bytes = 256}, arguments);
  invocation.program = {Language::ptx, {{std::string(kPath)}}, signature.name};
  name_regions(invocation, signature);
  call.alternatives.push_back(std::move(invocation));
  return call;
}

// Only the budget may differ, since it counts what the checks cost.
bool agree(const Execution& cleared, const Execution& checked) {
  if (!checked.findings.empty())
    return checked.findings.size() == 1 && checked.findings[0].kind == FindingKind::hang;
  return std::ranges::equal(cleared.buffers, checked.buffers, [](const auto& a, const auto& b) {
    return a == b || (a && b && std::ranges::equal(a->bytes(), b->bytes()));
  });
}

void fuzz(const std::string& text) {
  static const cpu::Table table = cpu::make_table();
  std::vector<UnitKernel> kernels = kernels_of(ptx::parse(text, std::string(kPath)));
  kernels.resize(std::min(kernels.size(), kMaxKernels));
  for (const UnitKernel& kernel : kernels) {
    cpu::Code code = cpu::decode({Language::ptx, text, kernel.symbol, kernel.signature},
                                 std::string(kPath), table);
    if (!is_cheap_to_run(code)) continue;
    const Call call = call_for(kernel.signature);
    const cpu::Launcher launcher(std::move(code));
    const RunOptions options{.seed = text.size() % 4, .instruction_budget = 2000};
    const auto cleared = launcher.screen(call, call.alternatives.front(), options, nullptr, 2);
    const Execution checked = launcher.check(call, call.alternatives.front(), options);
    if (cleared && !agree(*cleared, checked)) std::abort();
  }
}

}  // namespace
}  // namespace kc

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    kc::fuzz({data, size});
  } catch (const kc::Error&) {
    return 0;  // The one right way to refuse.
  }
  return 0;
}
