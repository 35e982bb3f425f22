#include <kernelcheck/npy.h>

#include "framework/case/read_case.h"
#include "selftests/case/case_fixture.h"

namespace kc {
namespace {

struct Mistake {
  std::string text;
  std::string message;
};

class CaseRefusals : public CaseTest {
 protected:
  /// Each text is the second argument, after a tensor `x` of four floats.
  void expect_of_arguments(const std::vector<Mistake>& mistakes) const {
    const std::string x = R"({"name": "x", "dir": "scratch", "type": "f32", "shape": [4]}, {)";
    for (const auto& [text, message] : mistakes) {
      EXPECT_ERROR("case.json: args[1]" + message, read(with_arguments(x + text + "}"))) << text;
    }
  }
};

TEST_F(CaseRefusals, OfImagesSamplersAndEightBitFloats) {
  expect_of_arguments({
      {R"("dir": "out", "buffer": "x", "image": {})", ".image: a 2D image has the shape"},
      {R"("dir": "out", "buffer": "x", "image": {"order": "rgb"})", ".image.order: "},
      {R"("type": "f32", "value": 1, "image": {})", ".image: only a tensor can be one"},
      {R"("sampler": {"addressing": "repeat"})", ".sampler: a sampler with the addressing repeat"},
      {R"("type": "e4m3", "value": 500)", ".value: expected a value that fits e4m3"},
      {R"("type": "e4m3", "value": "inf")", ".value: expected a value that fits e4m3"},
  });
}

TEST_F(CaseRefusals, OfVariablesAndOffsets) {
  EXPECT_ERROR("variables: a host cannot reach", read(with_arguments("", R"("variables": [],)")));
  EXPECT_ERROR("global_offset[1]: ", read(with_arguments("", R"("global_offset": [0, -1],)")));
  EXPECT_ERROR(R"(for one value, give the "shape" [])",
               read(R"({"source": "k.cu", "entry": "k", "global": 1, "args": [],
                        "variables": [{"name": "n", "type": "i32", "value": 1}]})"));
}

TEST_F(CaseRefusals, OfTheDocument) {
  const std::string program = R"("source": "k.cl", "entry": "k", "args": [])";
  const std::vector<Mistake> mistakes{
      {"", "parse error at line 1"},
      {"{\n\"grid\": [1,]}", "line 2, column 12"},
      {std::string("{\0}\0", 4), "UTF-16"},
      {std::string(100000, '['), "nested more than 128 deep"},
      {"[]", "expected an object, but found []"},
      {"{}", "args: missing"},
      {with_arguments("", R"("gird": 1,)"), R"(gird: unknown key; did you mean "grid"?)"},
      {with_arguments("", R"("colour": 1,)"), "colour: unknown key; choose from source, files"},
      {with_arguments("", R"("grid": 1,)"), "grid: this key is given twice"},
      {with_arguments("", R"("version": 2, "new": 1,)"), "version: expected 1"},
      {with_arguments("", R"("shared_bytes": -1,)"),
       "shared_bytes: expected a whole number from 0"},
      {with_arguments("", R"("global": 4,)"), R"(global: give "grid" or "global")"},
      {with_arguments("", R"("options": "-DA",)"), "options: expected a list"},
      {with_arguments("", R"("options": [1],)"), "options[0]: expected a string"},
      {with_arguments("", R"("options": {"optimization": 4},)"), "options.optimization: expected"},
      {with_arguments("", R"("sources": ["k.cu"],)"), "source: this belongs in an item"},
      {with_arguments("", R"("allow": [{"kind": "race", "line": 1}],)"),
       "allow[0].kind: there is no"},
      {with_arguments("", R"("allow": [{"kind": "data-race"}],)"), "allow[0].line: missing"},
      {"{" + program + R"(, "grid": [0], "block": 1})", "grid[0]: expected a whole number from 1"},
      {"{" + program + R"(, "grid": 1, "block": [1, 1, 1, 1]})", "block: expected one to three"},
      {"{" + program + R"(, "global": 10, "block": 4})",
       "global: the local size 4 does not divide"},
      {R"({"source": "k.c", "args": []})", "source: cannot tell the language"},
      {R"({"source": ["k.cu", "k.cl"], "args": []})", R"(source: write "sources")"},
      {R"({"entry": "k", "grid": 1, "block": 1, "args": [], "sources": ["k.cl", {"source": "k.cu",
           "args": [{"dir": "out", "type": "u8", "shape": [1]}]}]})",
       R"(sources[1]: its "out" and "inout" tensors are not)"},
  };
  for (const auto& [text, message] : mistakes) EXPECT_ERROR(message, read(text));
  EXPECT_ERROR("No such file", read_case(path("absent.json")));
  std::filesystem::resize_file(write("huge.json", ""), cases::kMaxCaseBytes + 1);
  EXPECT_ERROR("limit of 64 MiB", read_case(path("huge.json")));
}

TEST_F(CaseRefusals, OfValues) {
  expect_of_arguments({
      {R"("type": "f32", "valeu": 1)", R"(.valeu: unknown key; did you mean "value"?)"},
      {R"("type": "f32", "value": 1, "value": 2)", ".value: this key is given twice"},
      {R"("type": "float", "value": 1)", R"(.type: "float" is unknown; choose from e4m3)"},
      {R"("type": "f32")", ".value: missing"},
      {R"("type": "f32", "value": "1")", ".value: expected a number without quotes"},
      {R"("type": "f32", "value": null)", ".value: expected a number"},
      {R"("type": "f32", "value": 1e39)", ".value: expected a value that fits f32"},
      {R"("type": "f16", "value": 65520)", ".value: expected a value that fits f16"},
      {R"("type": "u8", "value": 256)", ".value: expected a value that fits u8, but found 256"},
      {R"("type": "u32", "value": -1)", ".value: expected a value that fits u32"},
      {R"("type": "i32", "value": 2.5)", ".value: expected a whole number"},
      {R"("type": "i64", "value": -9223372036854775809)", ".value: expected a whole number"},
      {R"("type": "u16", "value": {"bytes": "01"})", ".value.bytes: expected 4 hexadecimal"},
      {R"("type": "struct", "value": 1)", ".size: missing"},
      {R"("type": "struct", "size": 4, "fields": [{"at": 1, "type": "i32", "value": 0}])",
       ".fields[0]: 4 bytes at offset 1 do not fit"},
  });
}

TEST_F(CaseRefusals, OfTensors) {
  const std::string in = R"("dir": "in", "type": "u8", "shape": [2, 3])";
  const std::string out = R"("dir": "out", "type": "f32", )";
  write_npy(path("tall.npy"), zeros<std::uint8_t>({3, 2}).any());
  expect_of_arguments({
      {R"("type": "f32", "shape": [1])", ".dir: missing"},
      {R"("dir": "output")", R"(.dir: "output" is unknown; did you mean "out"?)"},
      {out + R"("shape": 4)", ".shape: expected a list"},
      {out + R"("shape": [-1])", ".shape[0]: expected a whole number from 0"},
      {out + R"("shape": [4294967296, 4294967296])", ".shape: the shape"},
      {out + R"("shape": [4294967297])", ".shape: 4294967297 elements of f32 are over the limit"},
      {out + R"("shape": [1], "name": "x")", R"(.name: an earlier tensor is named "x")"},
      {out + R"("shape": [1], "value": 1)", ".value: a tensor takes"},
      {out + R"("shape": [1], "fill": {"constant": 0})", R"(.fill: an "out" tensor starts)"},
      {out + R"("shape": [2], "strides": [-1])", ": with these strides and offset"},
      {out + R"("shape": [2], "strides": [0])", ": kc::out was given a view"},
      {out + R"("shape": [300000000], "strides": [2])", ": a strided view has a limit"},
      {out + R"("shape": [2], "advance": 3)", ".advance: expected a whole number from 0 to 2"},
      {out + R"("shape": [2], "mask": [1, 2])", ".mask: a mask holds 0 and 1"},
      {out + R"("shape": [5], "buffer": "x")", ": the view takes 5 elements of f32"},
      {R"("dir": "out", "buffer": "y")", ".buffer: no buffer"},
      {R"("dir": "local", "type": "u8", "shape": [0])", ".shape: expected at least one"},
      {R"("dir": "inout", "buffer": "x")", ".fill: missing"},
      {in, ".fill: missing"},
      {in + R"(, "fill": {"iota": 0, "constant": 1})", ".fill: expected an object with one of"},
      {in + R"(, "fill": {"iota": 251})", ".fill.iota: the last element would be 256"},
      {in + R"(, "fill": {"uniform": [0, 256]})", ".fill.uniform[1]: expected a value that fits"},
      {in + R"(, "fill": {"uniform": [2, 1]})", ".fill.uniform: uniform was given [2, 1]"},
      {in + R"(, "fill": {"values": [1]})", ".fill.values: the list has 1 items"},
      {in + R"(, "fill": {"values": [[1, 2, 3], [4, 5, -6]]})", ".fill.values[1][2]: expected"},
      {in + R"(, "fill": {"file": "absent.npy"})", ".fill.file: cannot read"},
      {in + R"(, "fill": {"file": "tall.npy"})",
       ".fill.file: " + path("tall.npy") + " has shape 3x2"},
      {in + R"(, "pointers": [null])", ".pointers[0]: 8 bytes at offset 0 do not fit"},
  });
}

TEST_F(CaseRefusals, ComeBeforeAnyBufferIsAllocated) {
  // No allocation of this size could succeed, and its failure would have another message.
  const cases::Context context{.max_buffer_bytes = SIZE_MAX, .max_total_bytes = 3ULL << 49};
  const std::string vast = R"({"dir": "out", "type": "u8", "shape": [1125899906842624]}, )";
  const auto parse = [&](const std::string& last) {
    return cases::parse_case(with_arguments(vast + last), context);
  };
  EXPECT_ERROR("args[1].fill: missing", parse(R"({"dir": "in", "type": "u8", "shape": [1]})"));
  EXPECT_ERROR("args[1].shape: this brings the case's buffers to", parse(vast + "null"));
}

}  // namespace
}  // namespace kc
