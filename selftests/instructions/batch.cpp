#include "selftests/instructions/batch.h"

#include <fmt/core.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/tensor.h>

#include <algorithm>
#include <cctype>

#include "framework/compile/text.h"

namespace kc::isa {
namespace {

constexpr std::size_t kFormsPerKernel = 32;

constexpr std::string_view kPrologue = R"(.address_size 64
.visible .entry forms(.param .u64 inputs, .param .u64 results) {
.reg .b32 %r<8>, %lane, %warp, %thread; .reg .b64 %rd<8>, %inputs, %results;
.reg .b16 %h<8>; .reg .pred %p<8>;
ld.param.u64 %inputs, [inputs]; cvta.to.global.u64 %inputs, %inputs;
ld.param.u64 %results, [results]; cvta.to.global.u64 %results, %results;
mov.u32 %lane, %tid.x; mov.u32 %warp, %ctaid.x; mad.lo.u32 %thread, %warp, 32, %lane;
)";

bool is_predicate(const Operand& operand) { return operand.elements() * operand.type.bits == 1; }
// Elements are packed from the lowest bit, and a predicate takes a byte.
int stored_bits(const Operand& operand) { return is_predicate(operand) ? 8 : operand.type.bits; }
int bytes_per_thread(const Operand& operand) {
  return operand.elements() * stored_bits(operand) / 8;
}

// Gives each operand the next part of the inputs or of the results.
class Offsets {
 public:
  std::size_t take(const Operand& operand, int warps) {
    std::size_t& end = operand.is_result() ? results : inputs;
    return std::exchange(end, end + warps * kLanes * bytes_per_thread(operand));
  }

  std::size_t inputs = 0;
  std::size_t results = 0;
};

std::string declare_address(const Operand& operand, std::size_t offset) {
  const char* const buffer = operand.is_result() ? "%results" : "%inputs";
  const int bytes = bytes_per_thread(operand);
  const auto declare = [&](const std::string& name, const char* index, int stride) {
    return fmt::format(".reg .b64 {0}; mad.wide.u32 {0}, {1}, {2}, {3}; add.u64 {0}, {0}, {4};\n",
                       name, index, stride, buffer, offset);
  };
  std::string code = declare(fmt::format("{}_at", operand.name), "%thread", bytes);
  if (operand.in_memory) {
    code += declare({static_cast<char>(std::toupper(operand.name))}, "%warp", kLanes * bytes);
  }
  return code;
}

// Adds the declaration and the load of each register to `before`, and its store to `after`.
void transfer(const Operand& operand, std::string& before, std::string& after) {
  const int bits = operand.per_register * stored_bits(operand);
  for (int i = 0; i < operand.registers; ++i) {
    const std::string name = operand.name + (operand.is_vector ? std::to_string(i) : "");
    const std::string address = fmt::format("[{}_at+{}]", operand.name, i * bits / 8);
    if (is_predicate(operand)) {
      before += fmt::format(".reg .pred {};\n", name);
      if (operand.is_result()) {
        after += fmt::format("selp.b32 %r0, 1, 0, {}; st.global.b8 {}, %r0;\n", name, address);
      } else {
        before += fmt::format("ld.global.u8 %r0, {}; setp.ne.b32 {}, %r0, 0;\n", address, name);
      }
      continue;
    }
    before += fmt::format(".reg .b{} {};\n", std::max(bits, 16), name);
    if (operand.is_result()) {
      after += fmt::format("st.global.b{} {}, {};\n", bits, address, name);
    } else {
      before += fmt::format("ld.global.b{} {}, {};\n", bits, name, address);
    }
  }
}

}  // namespace

std::vector<Batch> batches_of(std::span<const Form> forms) {
  std::vector<Batch> batches;
  while (!forms.empty()) {
    std::size_t count = 1;
    while (count < std::min(forms.size(), kFormsPerKernel) && forms[count].sm == forms[0].sm &&
           forms[count].warps == forms[0].warps) {
      ++count;
    }
    batches.push_back(forms.first(count));
    forms = forms.subspan(count);
  }
  return batches;
}

std::string ptx_of(Batch batch) {
  std::string body;
  Offsets offsets;
  for (const Form& form : batch) {
    std::string stores;
    body += "{\n";
    for (const Operand& operand : form.operands) {
      body += declare_address(operand, offsets.take(operand, form.warps));
      if (!operand.in_memory) transfer(operand, body, stores);
    }
    if (text::contains(form.code, "smem")) body += "bar.warp.sync -1;\n";
    body += fmt::format("{}\n{}}}\n", form.code, stores);
  }
  return fmt::format(".version 8.7\n.target sm_{}\n{}{}{}ret;\n}}\n", batch[0].sm, kPrologue,
                     text::contains(body, "smem") ? ".shared .align 128 .b8 smem[8192];\n" : "",
                     body);
}

BatchRun::BatchRun(Batch batch) : trials_(batch.begin(), batch.end()) {
  std::vector<Bits> words;
  Offsets offsets;
  for (const Trial& trial : trials_) {
    for (std::size_t i = 0; const Operand& operand : trial.form().operands) {
      std::size_t bit = 8 * offsets.take(operand, trial.form().warps);
      words.resize(offsets.inputs / sizeof(Bits));
      const int step = stored_bits(operand);
      for (const Bits value : trial.inputs()[i++]) {
        words[bit / 64] |= value << (bit % 64);
        bit += step;
      }
    }
  }
  const Tensor<Bits> inputs{std::span<const Bits>(words)};
  auto results = zeros<Bits>({offsets.results / sizeof(Bits)});
  const Kernel kernel{"forms", Source::text(Language::ptx, ptx_of(batch))};
  call_ = kernel({.grid = batch[0].warps, .block = kLanes}, in(inputs, "inputs"),
                 inout(results, "results"));
}

std::vector<std::vector<Bits>> BatchRun::answers_in(const Result& result) const {
  const Tensor<Bits> results(result.output("results"));
  const Bits* const words = results.data();
  std::vector<std::vector<Bits>> answers;
  std::size_t bit = 0;
  for (const Trial& trial : trials_) {
    std::vector<Bits>& values = answers.emplace_back();
    for (const Operand& operand : trial.form().operands) {
      if (!operand.is_result()) continue;
      const int step = stored_bits(operand);
      for (int i = 0; i < trial.form().warps * kLanes * operand.elements(); ++i, bit += step) {
        values.push_back(words[bit / 64] >> (bit % 64) & low_bits(step));
      }
    }
  }
  return answers;
}

}  // namespace kc::isa
