#include <kernelcheck/rng.h>

#include <bit>
#include <cmath>
#include <complex>

#include "selftests/case/case_fixture.h"
#include "selftests/case/describe.h"

namespace kc {
namespace {

struct Link {
  Link* next;
  std::int16_t weight;
};

class RoundTrip : public CaseTest {
 protected:
  void expect_of(const Call& call) const {
    write_case(path("new folder/case.json"), call);
    EXPECT_EQ(describe(read_case(path("new folder/case.json"))), describe(call));
  }
  void expect_of_arguments(const auto&... arguments) const { expect_of(kernel({}, arguments...)); }

  const Kernel kernel{"k", "k.cl"};
  Tensor<float> x = iota<float>({4, 6});
  Tensor<float> y = empty<float>({4, 6});
};

TEST_F(RoundTrip, Values) {
  expect_of_arguments();
  expect_of_arguments(0.1F, -0.0, -INFINITY, NAN, std::bit_cast<float>(0xFF800001), 5e-324,
                      INT64_MIN, value(UINT64_MAX, "n"), true, scalar(f16, 0.1), scalar(bf16, -3),
                      std::complex(1.5, -HUGE_VAL), std::array{1, 2, 3});
  expect_of_arguments(nullptr, local<float>(16, "tile"), local(3), local<Link>(2));
}

TEST_F(RoundTrip, EveryBitOfEveryElementType) {
  for (DType dtype = e4m3; dtype != structure; dtype = DType(static_cast<int>(dtype) + 1)) {
    const ElementType type = ElementType::of(dtype);
    const AnyTensor bits = Rng(1).uniform(u8, {2000 * type.size}, 0, 255);
    expect_of_arguments(in(AnyTensor::copy_of(type, {40, 50}, bits.storage->bytes())));
  }
}

TEST_F(RoundTrip, EveryEightBitFloat) {
  std::vector<Value> values;
  for (int bits = 0; bits < 256; ++bits) {
    values.push_back(value(fp8_e4m3::from_bits(bits)));
    values.push_back(value(fp8_e5m2::from_bits(bits)));
  }
  expect_of(kernel.call({}, values));
}

TEST_F(RoundTrip, ImagesSamplersAndOffsets) {
  expect_of_arguments(image(in(x.slice(1, 1, 3), "x")), image_1d(out(y.reshape({12, 2}))),
                      image(in(zeros<std::uint8_t>({1, 2, 4})), {ChannelOrder::bgra, true}),
                      Sampler{}, sampler({true, Addressing::mirrored_repeat, Filter::linear}, "s"));
  expect_of(kernel(nd_range({4, 4}).with_offset(0, 7)));
}

TEST_F(RoundTrip, Variables) {
  expect_of(Kernel{"k", {"k.cu", "k.ptx"}}({}, in(x, "x"))
                .with_variable("table", in(x))
                .with_variable("ns::y", out(y))
                .with_variable("rows", pointers({in(x), nullptr})));
  expect_of(Kernel{"k", {"k.cl", "k.cu"}}({}, out(y)).with_variable("n", 5));
}

TEST_F(RoundTrip, Directions) {
  auto partly_set = empty<int>({8});
  partly_set[1] = 4;
  auto zeroed = zeros<int>({});
  expect_of_arguments(inout(x, "buffer0"), out(y), out(zeroed), scratch(partly_set),
                      scratch(empty<double>({2})), in(zeros<int>({0, 3})), in(empty<short>({4})));
}

TEST_F(RoundTrip, ViewsAliasesAndInteriorPointers) {
  const auto lower = [](std::int64_t i, std::int64_t j) { return j <= i; };
  expect_of_arguments(in(x.slice(1, 1, 6, 2).transpose()), out(y.masked(lower), "y"),
                      in(x.view({6}, {-1}, 5)), in(x.view({3, 2}, {0, 1})));
  expect_of_arguments(in(x, "x"), in(x, "x"), in(x, "again"), out(x, "y"));
  expect_of_arguments(in(x) + 24, in(x.slice(0, 2, 4)) - 3);
  expect_of_arguments(in(x), in(AnyTensor{ElementType::of(u8), {{5}, {1}, 3}, x.any().storage}));
}

TEST_F(RoundTrip, StructsAndThePointersInThem) {
  auto links = zeros<Link>({3});
  Pointer list = inout(links, "links");
  list.set_pointer(0, &Link::next, inout(links) + 2).set_pointer(2, &Link::next, nullptr);
  const Call call = kernel({}, value(Link{}, "head").set_pointer(&Link::next, list),
                           pointers({out(y, "y"), nullptr, pointers({in(x) + 1})}));
  ASSERT_FALSE(call.alternatives[0].regions[0].padding.empty());
  expect_of(call);
}

TEST_F(RoundTrip, SourcesLaunchesAndAllowedFindings) {
  const CompileOptions options{{{"F(a)", "a \"b\""}, {"E", ""}},
                               {"inc", path("new folder/inc")},
                               1,
                               true,
                               true,
                               "sm_90",
                               {"-O3", "-I", "as is"}};
  const Kernel several{"k",
                       {Source::files({"common.h", "k.cl"}).with_entry("j"),
                        Source::text(Language::cuda, "// é\n").with_options(options), "k.ptx"}};
  expect_of(several.allow(FindingKind::data_race, "k.cl", 3)({{2, 1, 1}, {8, 4}, 64}, in(x), out(y))
                .with(Language::opencl_c, nd_range({9, 7}), out(y), scratch(zeros<int>({2}))));
}

TEST_F(RoundTrip, AFolderWithItsSourceCanMove) {
  write_case(path("old/case.json"), Kernel("k", path("old/k.cl"))({}, in(x)));
  std::filesystem::rename(path("old"), path("new"));
  EXPECT_EQ(describe(read_case(path("new/case.json"))),
            describe(Kernel("k", path("new/k.cl"))({}, in(x))));
}

TEST_F(RoundTrip, RefusesWhatCannotBeWritten) {
  EXPECT_ERROR("not UTF-8", write_case(path("case.json"), kernel({}, value(1, "caf\xE9"))));
  EXPECT_ERROR("cannot write the case", write_case(write("file", "") + "/case.json", kernel({})));
}

}  // namespace
}  // namespace kc
