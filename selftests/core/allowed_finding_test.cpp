#include <gmock/gmock.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/result.h>

#include <filesystem>

#include "framework/compile/files.h"
#include "selftests/core/expect_error.h"

namespace kc {
namespace {

using enum FindingKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Result after_allowing(std::vector<AllowedFinding> allowed, FindingKind kind,
                      std::vector<Location> locations) {
  Result result{.findings = {{.kind = kind, .locations = std::move(locations)}}, .checked = true};
  remove_allowed_findings({.allowed = std::move(allowed)}, result);
  return result;
}

TEST(Allow, CoversOnlyItsKindFileAndLine) {
  const auto passes = [](FindingKind kind, std::vector<Location> locations) {
    return after_allowing({{out_of_bounds, "a.cu", 14}}, kind, std::move(locations)).success();
  };
  EXPECT_TRUE(passes(out_of_bounds, {{"/src/a.cu", 14}}));
  EXPECT_FALSE(passes(input_modified, {{"/src/a.cu", 14}}));
  EXPECT_FALSE(passes(out_of_bounds, {{"/src/a.cu", 15}}));
  EXPECT_FALSE(passes(out_of_bounds, {{"/src/a.cl", 14}}));
  EXPECT_FALSE(passes(out_of_bounds, {{"/src/data.cu", 14}}));
  EXPECT_FALSE(passes(out_of_bounds, {{"/src/callee.cuh", 3}, {"/src/a.cu", 14}}));
  EXPECT_FALSE(passes(out_of_bounds, {}));
}

TEST(PrintedResult, PutsRacesBeforeTheUndefinedValuesThatTheyMayCause) {
  Result result{.findings = {{.kind = uninitialized_read}}};
  EXPECT_THAT(testing::PrintToString(result), testing::Not(HasSubstr("fix the races first")));
  result.findings.push_back({.kind = data_race});
  EXPECT_THAT(testing::PrintToString(result), HasSubstr("fix the races first"));
}

TEST(Allow, NeedsBothLinesOfARace) {
  const AllowedFinding first{data_race, "a.cu", 14};
  const AllowedFinding second{data_race, "a.cu", 20};
  const std::vector<Location> sides{{"/a.cu", 14}, {"/a.cu", 20}};
  EXPECT_TRUE(after_allowing({first}, data_race, {sides[0], sides[0]}).success());
  EXPECT_FALSE(after_allowing({second}, data_race, sides).success());
  EXPECT_THAT(testing::PrintToString(after_allowing({first}, data_race, sides)),
              HasSubstr("allowing data-race at a.cu:14 removed no finding; a race needs both"));

  const Result both = after_allowing({first, second}, data_race, sides);
  EXPECT_TRUE(both.success());
  EXPECT_EQ(both.allowed.size(), 1);
  EXPECT_THAT(both.unused_allowances, IsEmpty());
}

class AllowInFiles : public testing::Test {
 protected:
  std::string file(const std::string& name, const std::string& text = "1\n2\n3") {
    const std::filesystem::path path = folder.path() / name;
    create_directories(path.parent_path());
    write_file(path, text);
    return path;
  }

  static std::vector<AllowedFinding> checked(const Kernel& allowing) {
    const Call call = allowing({});
    check_allowed_findings(call);
    return call.allowed;
  }

  ScratchFolder folder;
  Kernel kernel{"k", {file("src/a.cu"), file("src/a.cl")}};
};

TEST_F(AllowInFiles, RefusesWhatCanStopTheLaunch) {
  for (const FindingKind kind : {hang, assertion, misaligned, device_fault, warp_sync}) {
    EXPECT_ERROR("can stop the launch", checked(kernel.allow(kind, "a.cu", 1)));
    EXPECT_FALSE(after_allowing({{kind, "a.cu", 1}}, kind, {{"/a.cu", 1}}).success());
  }
}

TEST_F(AllowInFiles, RefusesAPlaceThatDoesNotExist) {
  EXPECT_EQ(checked(kernel.allow(data_race, "a.cu", 3)).size(), 1);
  EXPECT_ERROR("k: cannot allow data-race at a.cu:4: the file ends at line 3",
               checked(kernel.allow(data_race, "a.cu", 4)));
  EXPECT_ERROR("lines count from 1", checked(kernel.allow(data_race, "a.cu", 0)));
  EXPECT_ERROR("no such file; name a.cu or a.cl", checked(kernel.allow(data_race, "b.cu", 1)));
  EXPECT_ERROR("no such file", checked(kernel.allow(data_race, "", 1)));
}

TEST_F(AllowInFiles, RefusesANameThatTwoSourcesShare) {
  const Kernel twins{"k", {file("old/a.cu"), file("new/a.cu")}};
  EXPECT_ERROR("add a folder", checked(twins.allow(data_race, "a.cu", 1)));
  EXPECT_EQ(checked(twins.allow(data_race, "old/a.cu", 1)).size(), 1);
}

TEST_F(AllowInFiles, TakesHeadersAndTheOriginalOfPtx) {
  const std::string header = file("common/é x.cuh");
  const Kernel allowing = kernel.allow(out_of_bounds, "../common/é x.cuh", 2);
  EXPECT_TRUE(after_allowing(checked(allowing), out_of_bounds, {{header, 2}}).success());

  const Kernel triton{"k", file("k.ptx", ".file 1 \"/elsewhere/add.py\"\n")};
  EXPECT_EQ(checked(triton.allow(data_race, "add.py", 40)).size(), 1);
}

TEST_F(AllowInFiles, GoesWithASourceThatIsLeftOut) {
  const Kernel both = kernel.allow(data_race, "a.cu", 1).allow(data_race, "a.cl", 2);
  EXPECT_THAT(checked(both.only(Language::opencl_c)),
              ElementsAre(AllowedFinding{data_race, "a.cl", 2}));
}

}  // namespace
}  // namespace kc
