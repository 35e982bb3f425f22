#include "backends/cpu/instructions/table.h"

#include <gmock/gmock.h>
#include <kernelcheck/error.h>

#include <set>

#include "backends/cpu/decode/decoder.h"
#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "selftests/instructions/batch.h"
#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

TEST(Forms, AreExpandedFromAPattern) {
  EXPECT_THAT(expand("a<|.x>.<half>"), ElementsAre("a.f16", "a.f16x2", "a.x.f16", "a.x.f16x2"));
}

// Were an oracle to allow anything, or its inputs to be all alike, its form would be untested.
TEST(Forms, EachRejectSomeWrongAnswers) {
  for (const char* family : {"approximations", "mma"}) {
    for (const Form& form : forms_of(family)) {
      const Trial trial(form);
      std::size_t rejected = 0;
      for (std::size_t i = 0; const Expected& expected : trial.expected()) {
        const Type& type = trial.type_of(i);
        const Bits slip = type.is_float() ? type.min_normal() : 1;
        rejected += trial.allows(i++, expected.bits ^ slip) ? 0 : 1;
      }
      EXPECT_GT(rejected, trial.expected().size() / 4) << form.opcode;
    }
  }
}

TEST(Forms, NameTheInputsOfAWrongAnswer) {
  Table table(1);
  table.add({"neg.f32", "d a~1065353216", [](const Query&) { return 0xBF800000; }});
  const Trial trial(table.forms()[0]);
  std::vector<Bits> answers(kLanes, 0xBF800000);
  EXPECT_EQ(trial.find_mistake(answers), std::nullopt);
  answers[5] = 0x40000000;
  EXPECT_THAT(trial.find_mistake(answers),
              Optional(HasSubstr("d[0] of lane 5 in warp 0, a = 0x3f800000 (1)\n  is 0x40000000 "
                                 "(2), but the ISA allows 0xbf800000 (-1); 1 of 32 answers")));
}

// Decoding never calls a handler, so the address of a row's name can stand in for it.
TEST(Forms, UseEveryRowOfTheVirtualGpu) {
  cpu::Table table = cpu::make_table();
  std::set<std::string> names;
  std::map<cpu::Handler, std::string> unused;
  const auto mark = [&](cpu::Handler& handler, const std::string& name) {
    if (handler == nullptr) return;
    handler = reinterpret_cast<cpu::Handler>(const_cast<std::string*>(&*names.insert(name).first));
    unused[handler] = name;
  };
  for (auto& [name, row] : table) {
    mark(row.run, name);
    mark(row.run_flushed, name + " with .ftz");
  }
  for (const std::string& family : family_names()) {
    const std::vector<Form> forms = forms_of(family);
    for (const Batch batch : batches_of(forms)) {
      try {
        const cpu::Code code = decode({.ptx = ptx_of(batch), .symbol = "forms"}, family, table);
        for (const auto* ops : {&code.preamble, &code.ops}) {
          for (const cpu::Op& op : *ops) {
            unused.erase(op.run);
            unused.erase(op.info->inner);
          }
        }
      } catch (const Error& error) {
        ADD_FAILURE() << error.what();
      }
    }
  }
  std::set<std::string> untested;
  for (const auto& [handler, name] : unused) untested.insert(name);
  // selftests/cpu/mbarrier_test.cpp has the first, and no form up to sm_90 moves 256 bits.
  for (const char* name : {"$mbarrier.arrive", "$load.v4.u64", "$store.v4.u64"})
    untested.erase(name);
  EXPECT_THAT(untested, IsEmpty()) << "add forms that use these to selftests/instructions/forms";
}

// These are real, and cpu must not take them for something else.
Table forms_that_cpu_lacks() {
  Table table(1);
  table.add({
      {"fma.rn.oob.<f16|bf16x2>", "d a b c", nullptr, 90},
      {"atom.global.add.v2.f32", "d*2 a*2", nullptr, 90, "$op $d, [d_at], $a;"},
      {"red.global.<add|min>.noftz.v2.f16", "d*2 a*2", nullptr, 90, "$op [d_at], $a;"},
      {"mov.b128", "d:b64*2 a:b64*2", nullptr, 90, ".reg .b128 i; $op i, $a; $op $d, i;"},
      {"vadd.s32.s32.s32", "d a b", nullptr, 90},
  });
  return table;
}

TEST(Forms, ThatCpuLacksAreRefusedByName) {
  const Table table = forms_that_cpu_lacks();
  for (const Form& form : table.forms()) {
    EXPECT_THAT(
        [&] { decode({.ptx = ptx_of({&form, 1}), .symbol = "forms"}, "k", cpu::make_table()); },
        testing::ThrowsMessage<Unsupported>(HasSubstr(form.opcode)));
  }
}

#ifdef PTXAS
ProcessResult assemble(const std::string& ptx) {
  const ScratchFolder folder;
  write_file(folder.path() / "forms.ptx", ptx);
  return run_process({PTXAS, "--gpu-name=sm_90", "--opt-level=0", "forms.ptx"}, folder.path());
}

class FormsOf : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, FormsOf, testing::ValuesIn(family_names()),
                         [](const auto& each) { return each.param; });

TEST_P(FormsOf, AreRealPtxForTheirTargets) {
  const std::vector<Form> forms = forms_of(GetParam());
  for (const Batch batch : batches_of(forms)) {
    const ProcessResult result = assemble(ptx_of(batch));
    if (result.output.find("Unsupported .version") != std::string::npos) {
      GTEST_SKIP() << result.output;
    }
    EXPECT_TRUE(result.succeeded) << "among the forms from " << batch[0].opcode << "\n"
                                  << result.output;
  }
}

TEST(Forms, ThatCpuLacksAreRealPtx) {
  const ProcessResult result = assemble(ptx_of(forms_that_cpu_lacks().forms()));
  EXPECT_TRUE(result.succeeded) << result.output;
}

TEST(Forms, ThatAreNotRealFailToAssemble) {
  Table table(1);
  table.add({{"add.sat.u32", "d a b"}, {"add.bf16", "d a b", nullptr, 86}});
  for (const Batch batch : batches_of(table.forms()))
    EXPECT_FALSE(assemble(ptx_of(batch)).succeeded);
}
#endif

}  // namespace
}  // namespace kc::isa
