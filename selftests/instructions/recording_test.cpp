#include "selftests/instructions/recording.h"

#include <gmock/gmock.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include "framework/compile/files.h"
#include "framework/compile/text.h"
#include "selftests/instructions/batch.h"
#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(Recordings, MatchCpu) {
  int files = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(RECORDINGS)) {
    if (file.path().extension() != ".txt") continue;
    SCOPED_TRACE(file.path());
    ++files;
    const Recording recording = Recording::read(file.path());
    EXPECT_EQ(recording.origin().backend, "cuda") << "only a GPU's answers belong here";
    for (const std::string& difference : recording.replay(forms_of(recording.origin().family))) {
      ADD_FAILURE() << difference;
    }
  }
  if (files == 0) {
    GTEST_SKIP() << "there is no recording in " RECORDINGS
                    ", so agreement with hardware is unverified; ci/gpu-check makes one";
  }
}

// cpu plays the GPU.
class RecordingOfCpu : public testing::Test {
 protected:
  RecordingOfCpu() {
    for (const Form& form : forms_of("floats")) {
      if (form.opcode == "add.f32" || form.opcode == "mul.f32") forms.push_back(form);
    }
  }

  // `change` is given each answer of add.f32 to alter.
  std::string record(const std::function<void(std::size_t, Bits&)>& change = {}) {
    const BatchRun batch(forms);
    auto answers = batch.answers_in(execute(find_device({"cpu"}), batch.call()));
    for (std::size_t i = 0; change && i < answers[0].size(); ++i) change(i, answers[0][i]);
    Recording recording({"cpu", "Some Card/80GB", "1.2", "floats"});
    for (std::size_t i = 0; i < answers.size(); ++i) recording.add(batch.trials()[i], answers[i]);
    return recording.write(folder.path() / "two words");
  }

  static std::string edited(const std::string& path, const std::string& from,
                            const std::string& to) {
    write_file(path, text::replace_all(*read_file(path), from, to));
    return path;
  }

  std::vector<std::string> replay(const std::string& path) const {
    return Recording::read(path).replay(forms);
  }

  ScratchFolder folder;
  std::vector<Form> forms;
};

TEST_F(RecordingOfCpu, NamesItsOriginAndReplays) {
  const std::string path = record();
  EXPECT_THAT(path, EndsWith("/Some-Card-80GB-1.2/floats.txt"));
  EXPECT_THAT(replay(path), IsEmpty());
  const Recording with_crlf = Recording::read(edited(path, "\n", "\r\n"));
  EXPECT_EQ(with_crlf.origin().card, "Some Card/80GB");
  EXPECT_EQ(with_crlf.origin().driver, "1.2");
  EXPECT_THAT(with_crlf.replay(forms), IsEmpty());
}

TEST_F(RecordingOfCpu, KeepsApartFormsThatDifferOnlyInTheirRegisters) {
  forms = forms_of("conversions");
  std::erase_if(forms, [](const Form& form) { return form.opcode != "cvt.s8.s64"; });
  ASSERT_EQ(forms.size(), 2);
  EXPECT_THAT(replay(record()), IsEmpty());
}

TEST_F(RecordingOfCpu, ShowsAnAnswerThatDiffers) {
  const std::string path = record([](std::size_t i, Bits& answer) { answer ^= i == 12 ? 1 : 0; });
  EXPECT_THAT(replay(path),
              ElementsAre(AllOf(HasSubstr("add.f32"),
                                HasSubstr("is 0x3f800000 (1) on cpu, but was 0x3f800001"))));
  EXPECT_THAT(replay(edited(path, " c=3f800001", "")),
              ElementsAre(HasSubstr("has other answers on cpu than on Some Card/80GB")));
}

TEST_F(RecordingOfCpu, LetsOpenAnswersDifferOnlyAsTheIsaAllows) {
  const auto with_nans_as = [&](Bits bits) {
    return record(
        [&](std::size_t, Bits& answer) { answer = answer == 0x7FFFFFFF ? bits : answer; });
  };
  EXPECT_THAT(replay(with_nans_as(0xFFC00000)), IsEmpty());
  EXPECT_THAT(replay(edited(with_nans_as(0xFFC00000), "=ffc00000", "=0")),
              ElementsAre(HasSubstr("but was 0x0")));
  EXPECT_THAT(replay(with_nans_as(0x7F800000)), ElementsAre(HasSubstr("but was 0x7f800000")));
}

TEST_F(RecordingOfCpu, OutlivesNewFormsButNotChangedOnes) {
  const std::string path = record();
  forms.insert(forms.begin(), forms_of("integers").front());
  std::swap(forms[1], forms[2]);
  EXPECT_THAT(replay(path), IsEmpty());
  forms[2].warps = 1;
  EXPECT_THAT(replay(path), ElementsAre(HasSubstr("add.f32 was recorded with other code, inputs")));
}

TEST_F(RecordingOfCpu, IsRefusedWhenDamaged) {
  const auto expect_refusal = [&](const char* from, const char* to, const char* message) {
    EXPECT_THAT([&] { Recording::read(edited(record(), from, to)); },
                ThrowsMessage<Error>(HasSubstr(message)));
  };
  expect_refusal("driver:", "", "floats.txt:3: expected driver:");
  expect_refusal("forms: 2", "forms: 3", "expected 3 forms");
  expect_refusal(" add.f32", "", "expected two hashes, an opcode");
  expect_refusal("add.f32", "add.f32 7", "expected NUMBER=BITS");
}

}  // namespace
}  // namespace kc::isa
