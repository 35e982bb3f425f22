#include "framework/ptx/parser.h"

#include <gmock/gmock.h>
#include <kernelcheck/error.h>

namespace kc::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Module parse_text(const std::string& text) {
  return parse(".version 7.8\n.target sm_80\n.address_size 64\n" + text, "k.ptx");
}

std::vector<Operand> operands_of(const std::string& instruction) {
  return parse_text(".entry k() {" + instruction + "}").functions.at(0).body.at(0).operands;
}

std::vector<int> bytes_of(const Variable& variable) {
  std::vector<int> bytes(variable.initial_bytes.size());
  std::ranges::transform(variable.initial_bytes, bytes.begin(), std::to_integer<int>);
  return bytes;
}

TEST(PtxParser, ReadsAKernel) {
  const Module module = parse_text(R"(
    .visible .entry k(.param .u64 .ptr .global .align 16 p, .param .align 8 .b8 s[24])
    .maxntid 256, 1, 1 {
      .reg .b32 %r<4>, x;
      { .reg.pred p; again: @!p bra again; }
      ld.global.L2::128B.v2.u32 {%r0, _}, [p+-8];
    })");
  EXPECT_EQ(module.target, "sm_80");
  const Function& k = *module.find_function("k");
  EXPECT_TRUE(k.parameters[0].is_pointer);
  EXPECT_EQ(k.parameters[0].alignment, 8);
  EXPECT_EQ(k.parameters[1].size, 24);
  EXPECT_THAT(k.directives.at("maxntid"), ElementsAre(256, 1, 1));
  EXPECT_EQ(k.scopes[0].variables[0].count, 4);
  EXPECT_EQ(k.scopes[1].labels.at("again"), 0);
  EXPECT_TRUE(k.body[0].guard->negated);
  EXPECT_EQ(k.body[1].opcode, "ld.global.L2::128B.v2.u32");
  EXPECT_EQ(k.body[1].operands[1].items[0].value, std::uint64_t(-8));
}

TEST(PtxParser, ReadsEveryFormOfConstant) {
  std::vector<std::uint64_t> values;
  for (const Operand& operand :
       operands_of("x 0x1E, 017, 0b101, 7U, -1, (1+2)*3<<1|1, WARP_SZ, -0f3F800000, 2.5e-1;")) {
    values.push_back(operand.value);
  }
  EXPECT_THAT(values, ElementsAre(30, 15, 5, 7, UINT64_MAX, 19, 32, 0xBF800000, 0x3FD0ULL << 48));
}

TEST(PtxParser, ReadsInitialisers) {
  const Module module = parse_text(R"(
    .const .u16 a[2][2] = {{1}, {3, -1}};
    .global .f32 b[] = {1.0};
    .global .u8 c[3] = {7, 0xFF00(generic(a)+2)};
    .extern .shared .align 16 .b8 pool[];)");
  EXPECT_THAT(bytes_of(module.variables[0]), ElementsAre(1, 0, 0, 0, 3, 0, 255, 255));
  EXPECT_THAT(bytes_of(module.variables[1]), ElementsAre(0, 0, 0x80, 0x3F));
  EXPECT_EQ(module.variables[1].size, 4);
  const InitialAddress& address = module.variables[2].initial_addresses.at(0);
  EXPECT_EQ(std::tie(address.at, address.symbol, address.addend, address.first_byte),
            std::make_tuple(1U, "a", 2U, 1));
  EXPECT_EQ(module.variables[3].size, 0);
}

TEST(PtxParser, FollowsNestedInlining) {
  const Module module = parse_text(R"(.entry k() {
      .loc 1 10 3
      .loc 2 20 5, function_name $a, inlined_at 1 10 3
      .loc 3 30 7, function_name $b+4, inlined_at 2 20 5
      ret; }
    .file 1 "/caf\303\251/k.cu", 0, 0)");
  std::vector<int> lines;
  for (int i = module.functions[0].body[0].source_line; i >= 0;
       i = module.source_lines[i].inlined_at) {
    lines.push_back(module.source_lines[i].line);
  }
  EXPECT_THAT(lines, ElementsAre(30, 20, 10));
  EXPECT_EQ(module.files.at(1), "/café/k.cu");
}

TEST(PtxParser, AcceptsAByteOrderMarkAndCrlf) {
  EXPECT_EQ(parse("\xEF\xBB\xBF.version 7.0\r\n.entry k()\r\n{\r\nret;\r\n}\r\n", "k.ptx")
                .functions.at(0)
                .body.at(0)
                .line,
            4);
}

TEST(PtxParser, NamesTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {".entry k() {\nadd.s32 a, b\n}", "k.ptx:6: expected ';', but found '}'"},
      {".entry k() {", "but the text ends"},
      {"/* open", "k.ptx:4: this comment is never closed"},
      {".global .u8 a[1] = {1, 2};", "more initial values than elements"},
      {".global .u64 a[4000000000][4000000000];", "above the limit"},
      {".global .q32 a;", "'.q32' is not a type"},
      {".entry k() { a: a: }", "'a' is defined twice"},
      {".entry k() " + std::string(100000, '{'), "nested over 200 deep"},
      {"\xFF", "byte 0xff is not PTX"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_text(bad.first); }, ThrowsMessage<Error>(HasSubstr(bad.second)));
  }
}

}  // namespace
}  // namespace kc::ptx
