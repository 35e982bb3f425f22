#include <kernelcheck/kernel_test.h>

#include <cstdlib>
#include <iostream>

#include "selftests/cpu/virtual_gpu.h"
#include "selftests/instructions/batch.h"
#include "selftests/instructions/families.h"
#include "selftests/instructions/recording.h"

namespace kc::isa {
namespace {

using Answers = std::vector<std::vector<Bits>>;

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Even where the ISA leaves them open, the bits must not depend on the processor.
Answers answers_on_cpu(const BatchRun& batch) {
  Answers first;
  cpu_test::for_each_simd_target([&] {
    const Answers answers = batch.answers_in(cpu_test::run(batch.call()));
    if (first.empty()) first = answers;
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (answers[i] == first[i]) continue;
      const auto [here, there] = std::ranges::mismatch(answers[i], first[i]);
      ADD_FAILURE() << batch.trials()[i].describe(here - answers[i].begin()) << "\n  is 0x"
                    << std::hex << *here << ", but 0x" << *there << " on the first SIMD target";
    }
  });
  return first;
}

class Instructions : public KernelTest<std::string> {};
KC_INSTANTIATE(Instructions, family_names());

TEST_P(Instructions, FollowTheIsa) {
  const std::string folder = environment("KC_RECORD");
  const std::string driver = environment("KC_RECORD_DRIVER");
  ASSERT_TRUE(folder.empty() || !driver.empty())
      << "KC_RECORD needs the driver's version in KC_RECORD_DRIVER";
  Recording recording({backend(), device().info().name, driver, param()});

  const std::vector<Form> forms = forms_of(param());
  for (const Batch forms_together : batches_of(forms)) {
    const BatchRun batch(forms_together);
    // An older card still answers for the forms that it has.
    if (backend() == "cuda" && forms_together[0].sm > 80) {
      if (const auto reason = why_unavailable(device(), batch.call())) {
        std::cout << "[ NOT RUN  ] " << forms_together.size() << " forms: " << *reason << '\n';
        continue;
      }
    }
    const Answers answers =
        backend() == "cpu" ? answers_on_cpu(batch) : batch.answers_in(run(batch.call()));
    for (std::size_t i = 0; const Trial& trial : batch.trials()) {
      if (const auto mistake = trial.find_mistake(answers[i])) ADD_FAILURE() << *mistake;
      if (!folder.empty()) recording.add(trial, answers[i]);
      ++i;
    }
  }
  if (!folder.empty()) std::cout << "Recorded " << recording.write(folder) << '\n';
}

// The manual promises more of cpu than the ISA does.
TEST(Approximations, AreWithinAnUlpOnCpu) {
  std::vector<Form> forms = forms_of("approximations");
  std::erase_if(forms, [](const Form& form) { return form.opcode.starts_with("div.approx"); });
  for (const Batch forms_together : batches_of(forms)) {
    const BatchRun batch(forms_together);
    const Answers answers = batch.answers_in(cpu_test::run(batch.call()));
    for (std::size_t form = 0; const Trial& trial : batch.trials()) {
      for (std::size_t i = 0; const Expected& expected : trial.expected()) {
        const Bits answer = answers[form][i++];
        if (expected.leeway == Expected::Leeway::any_nan || answer - expected.bits + 1 <= 2)
          continue;
        ADD_FAILURE() << trial.describe(i - 1) << "\n  is " << describe(answer, trial.type_of(0))
                      << ", but the nearest is " << describe(expected.bits, trial.type_of(0));
        break;
      }
      ++form;
    }
  }
}

}  // namespace
}  // namespace kc::isa
