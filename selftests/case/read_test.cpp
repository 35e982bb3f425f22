#include <kernelcheck/npy.h>
#include <kernelcheck/rng.h>

#include <cmath>
#include <complex>
#include <cstring>

#include "selftests/case/case_fixture.h"
#include "selftests/case/describe.h"

namespace kc {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Pair;

class ReadCase : public CaseTest {
 protected:
  template <class T>
  std::vector<T> filled(const std::string& shape, const std::string& fill) const {
    return tensor_of<T>(
               read(with_arguments(R"({"name": "x", "dir": "in", "type": ")" +
                                   std::string(to_string(dtype_of<T>)) + R"(", "shape": )" + shape +
                                   R"(, "fill": )" + fill + "}")))
        .to_vector();
  }

  template <class T>
  T value_of(const std::string& type, const std::string& value) const {
    const Call call =
        read(with_arguments(R"({"type": ")" + type + R"(", "value": )" + value + "}"));
    const auto& bytes = call.alternatives[0].arguments.at(0).bytes;
    return Tensor<T>(AnyTensor::copy_of(element_type_of<T>, {}, bytes))[0];
  }

  /// Expects the arguments to give what `call` has.
  void expect_as(const std::string& arguments, const std::string& more, const auto&... values) {
    const Call call = Kernel("k", path("k.cl"))({}, values...);
    EXPECT_EQ(describe(read(with_arguments(arguments, more))), describe(call));
  }
};

TEST_F(ReadCase, GivesTheCallThatATestWouldMake) {
  const std::string text = R"({"source": "scale.cl", "entry": "scale", "options": ["-DTILE=16"],
    "grid": [4, 1, 1], "block": [64, 1, 1], "shared_bytes": 8, "version": 1,
    "args": [{"name": "a", "type": "f32", "value": 2},
             {"name": "x", "dir": "in", "type": "f32", "shape": [250], "fill": {"uniform": [-1, 1]}},
             {"name": "y", "dir": "out", "type": "f32", "shape": [250]},
             {"name": "t", "dir": "local", "type": "i16", "shape": [8, 2]},
             {"name": "s", "dir": "scratch", "type": "u8", "shape": [3]}, null]})";
  auto y = empty<float>({250});
  const std::string expected =
      describe(Kernel("scale", path("scale.cl"))
                   .define("TILE", 16)({{4, 1, 1}, {64, 1, 1}, 8}, value(2.0F, "a"),
                                       in(Rng(7, "x").uniform<float>({250}, -1, 1), "x"),
                                       out(y, "y"), local<std::int16_t>(16, "t"),
                                       scratch(empty<std::uint8_t>({3}), "s"), nullptr));
  EXPECT_EQ(describe(read(text, 7)), expected);

  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : text) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(describe(read(from_windows, 7)), expected);
}

TEST_F(ReadCase, RandomFillsDependOnTheSeedAndTheNameAlone) {
  const auto tensor = [](const std::string& name) {
    return R"({"dir": "in", "type": "f64", "shape": [9], "fill": {"uniform": [0, 1]}, "name": ")" +
           name + "\"}";
  };
  const auto values = [&](const std::string& arguments, std::uint64_t seed, std::size_t region) {
    return tensor_of<double>(read(with_arguments(arguments), seed), region).to_vector();
  };
  const std::vector<double> x = values(tensor("x"), 1, 0);
  EXPECT_EQ(values(tensor("w") + ", " + tensor("x"), 1, 1), x);
  EXPECT_NE(values(tensor("x"), 2, 0), x);
  EXPECT_NE(values(tensor("w"), 1, 0), x);
}

TEST_F(ReadCase, AnExtensionMayBeInCapitals) {
  const Call call = read(R"({"source": "K.CL", "entry": "k", "global": 1, "args": []})");
  EXPECT_EQ(call.alternatives[0].program.language, Language::opencl_c);
}

TEST_F(ReadCase, Fills) {
  EXPECT_THAT(filled<int>("[99]", R"({"uniform": [3, 4]})"),
              testing::AllOf(Each(AnyOf(3, 4)), Contains(3), Contains(4)));
  EXPECT_THAT(filled<short>("[5]", R"({"constant": -2})"), ElementsAre(-2, -2, -2, -2, -2));
  EXPECT_THAT(filled<int>("[0]", R"({"constant": 1})"), ElementsAre());
  EXPECT_THAT(filled<float>("[3]", R"({"iota": -0.5})"), ElementsAre(-0.5, 0.5, 1.5));
  EXPECT_THAT(filled<std::uint64_t>("[2]", R"({"iota": 18446744073709551614})"),
              ElementsAre(UINT64_MAX - 1, UINT64_MAX));
  EXPECT_THAT(filled<int>("[2, 2]", R"({"values": [1, 2, 3, 4]})"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(filled<int>("[2, 2]", R"({"values": [[1, 2], [3, 4]]})"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(filled<std::complex<float>>("[1, 2]", R"({"values": [[1, -2], 3]})"),
              ElementsAre(std::complex(1.0F, -2.0F), 3.0F));

  write_npy(path("x é.npy"), Tensor<double>({2}, {0.1, -7}).any());
  EXPECT_THAT(filled<double>("[2]", R"({"file": "x é.npy"})"), ElementsAre(0.1, -7));
  EXPECT_THAT(filled<float>("[2, 1]", R"({"file": "x é.npy"})"), ElementsAre(0.1F, -7));
  EXPECT_ERROR("value 0.1 at index (0) does not fit i32",
               filled<int>("[2]", R"({"file": "x é.npy"})"));
}

TEST_F(ReadCase, ValuesAreExact) {
  EXPECT_EQ(value_of<std::int64_t>("i64", "-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(value_of<std::int64_t>("i64", "9007199254740993"), 9007199254740993);
  EXPECT_EQ(value_of<std::uint64_t>("u64", "18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(value_of<int>("i32", "1e3"), 1000);
  EXPECT_EQ(value_of<std::uint8_t>("u8", "true"), 1);
  EXPECT_EQ(value_of<std::uint16_t>("f16", "65504"), 0x7BFF);
  EXPECT_EQ(value_of<std::uint16_t>("bf16", "-1.5"), 0xBFC0);
  EXPECT_EQ(value_of<std::uint32_t>("f32", "-0.0"), 0x80000000);
  EXPECT_EQ(value_of<std::uint32_t>("f32", R"({"bytes": "0100C07f"})"), 0x7FC00001);
  EXPECT_EQ(value_of<float>("f32", R"("-Infinity")"), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of<double>("f64", R"("nan")")));
}

TEST_F(ReadCase, ViewsAndAliases) {
  auto padded = empty<int>({6}).view({2, 2}, {3, 1}, 1);
  padded.assign(iota<int>({2, 2}, 5));
  expect_as(R"({"name": "x", "dir": "in", "type": "i32", "shape": [2, 2], "strides": [3, 1],
                "offset": 1, "fill": {"iota": 5}, "advance": 2})",
            "", in(padded, "x") + 2);

  auto x = iota<float>({4});
  expect_as(R"({"name": "x", "dir": "in", "type": "f32", "shape": [4], "fill": {"iota": 0}},
               {"name": "y", "dir": "out", "buffer": "x"})",
            "", in(x, "x"), out(x, "y"));
  expect_as(R"({"dir": "inout", "buffer": "b", "shape": [2], "offset": 2, "mask": [0, 1]})",
            R"("buffers": [{"name": "b", "type": "f32", "shape": [4], "fill": {"iota": 0}}],)",
            inout(x.slice(0, 2, 4).masked({false, true})));
}

TEST_F(ReadCase, PointersInStructsAndArrays) {
  struct Params {
    float* y;
    std::int64_t n;
  };
  auto y = empty<float>({2});
  const std::string target = R"("name": "y", "dir": "out", "type": "f32", "shape": [2]})";
  expect_as(R"({"type": "struct", "size": 16,
                "fields": [{"at": 8, "type": "i64", "value": 2}, {"at": 0, )" +
                target + "]}",
            "", value(Params{.n = 2}).set_pointer(&Params::y, out(y, "y")));

  const Call call = read(with_arguments(
      R"({"dir": "in", "type": "u64", "shape": [2], "pointers": [null, {)" + target + "]}"));
  EXPECT_EQ(tensor_of<std::uint64_t>(call)[0], 0);
  ASSERT_EQ(call.alternatives[0].stored_pointers.size(), 1);
  const Relocation& pointer = call.alternatives[0].stored_pointers[0].relocation;
  EXPECT_EQ(pointer.at, 8);
  EXPECT_EQ(call.alternatives[0].regions.at(pointer.region).name, "y");
}

TEST_F(ReadCase, CompilerArgumentsBecomeOptions) {
  const CompileOptions options =
      read(with_arguments("", R"("options": ["-DA=1=2", "-D B", "-D", "C=", "-DD", "-UD", "-I inc",
        "-I", "/abs", "-isystem", "sys", "-O0", "-Xptxas", "-O3", "--use_fast_math", "-G",
        "-arch=sm_90", "-w"],)"))
          .alternatives[0]
          .program.options;
  EXPECT_THAT(options.defines, ElementsAre(Pair("A", "1=2"), Pair("B", "1"), Pair("C", "")));
  EXPECT_THAT(options.include_paths, ElementsAre(path("inc"), "/abs"));
  EXPECT_THAT(options.flags, ElementsAre("-UD", "-isystem", path("sys"), "-Xptxas", "-O3", "-w"));
  EXPECT_EQ(options.optimization, 0);
  EXPECT_TRUE(options.fast_math && options.debug_info);
  EXPECT_EQ(options.architecture, "sm_90");
}

TEST_F(ReadCase, ASourceOverridesWhatItGives) {
  const std::string y_json = R"({"name": "y", "dir": "out", "type": "i32", "shape": [4]})";
  const Call call = read(R"({"entry": "k", "grid": 2, "block": 8, "options": ["-DA"], "args": [)" +
                         y_json + R"(], "sources": ["k.cu", {"source": "k.cl", "entry": "j",
    "options": ["-DB"], "global": 32, "args": [{"type": "i32", "value": 3}, )" +
                         y_json + "]}]}");
  auto y = empty<int>({4});
  const Source opencl =
      Source(path("k.cl")).with_entry("j").with_options({.defines = {{"B", "1"}}});
  const Kernel kernel = Kernel("k", {path("k.cu"), opencl}).define("A");
  EXPECT_EQ(describe(call),
            describe(kernel({2, 8}, out(y, "y")).with("k.cl", {4, 8}, 3, out(y, "y"))));
}

}  // namespace
}  // namespace kc
