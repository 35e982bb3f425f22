#include <gmock/gmock.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/result.h>

#include <cstring>

#include "selftests/core/expect_error.h"

namespace kc {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;
using Kind = Argument::Kind;

struct Node {
  int n;
  const float* x;
  float* rows[2];
  Node* next;
};

template <class... Args>
Call call_of(const Args&... args) {
  return Kernel("k", {"k.cu", "k.cl"})({1, 32}, args...);
}

template <class... Args>
Invocation bound(const Args&... args) {
  return call_of(args...).alternatives[0];
}

template <class... Args>
std::string defined(const Args&... args) {
  const Call call = call_of(args...);
  std::string text;
  for (const auto [begin, end] : defined_bytes(call, call.alternatives[0], 0)) {
    text += "[" + std::to_string(begin) + "," + std::to_string(end) + ")";
  }
  return text;
}

template <class T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// As if a kernel had set every `int` of the first region's buffer to 7.
Result sevens(const Call& call) {
  const Region& region = call.alternatives[0].regions[0];
  const auto device = full({call.buffers[0].contents->size() / sizeof(int)}, 7);
  return {.kernel = "k", .outputs = {{"y", 0, {region.type, region.layout, device.any().storage}}}};
}

TEST(Arguments, ValuesKeepTheirTypeAndBytes) {
  enum class Mode : std::uint8_t { fast = 3 };
  const auto arguments =
      bound(2.5F, Mode::fast, Node{9}, scalar(f16, 1, "a"), nullptr, local<float>(8)).arguments;
  EXPECT_EQ(read<float>(arguments[0].bytes.data()), 2.5F);
  EXPECT_EQ(arguments[1].type.dtype, u8);
  EXPECT_EQ(read<Node>(arguments[2].bytes.data()).n, 9);
  EXPECT_EQ(read<std::uint16_t>(arguments[3].bytes.data()), 0x3C00);
  EXPECT_EQ(arguments[3].name, "a");
  EXPECT_THAT(arguments[4],
              FieldsAre(Kind::null, "", _, testing::SizeIs(8), ElementsAre(), 0, _, _, _));
  EXPECT_THAT(arguments[5],
              FieldsAre(Kind::local, "", _, ElementsAre(), ElementsAre(), 32, _, _, _));
  EXPECT_ERROR("cannot hold the value 300", scalar(u8, 300));
  EXPECT_ERROR("at least one", local(0));
}

TEST(Arguments, AreSnapshotted) {
  auto x = full({1}, 1);
  const Call call = call_of(in(x));
  x[0] = 2;
  EXPECT_EQ(read<int>(call.buffers[0].contents->data()), 1);
  EXPECT_FALSE(call.alternatives[1].writes(0));
}

TEST(Arguments, OneStorageIsOneBuffer) {
  auto x = zeros<float>({8});
  const Call call = call_of(in(x), out(x), in(x.any(), "x") + 3, in(x.slice(0, 2, 4)) - 1);
  const Invocation& invocation = call.alternatives[0];
  EXPECT_EQ(call.buffers.size(), 1);
  EXPECT_TRUE(invocation.writes(0));
  ASSERT_EQ(invocation.regions.size(), 3);
  EXPECT_EQ(invocation.regions[0].name, "x");
  EXPECT_THAT(invocation.arguments[2].relocations, ElementsAre(FieldsAre(0, 0, 12)));
  EXPECT_THAT(invocation.arguments[3].relocations, ElementsAre(FieldsAre(0, 2, 4)));
  EXPECT_EQ(bound(in(x.masked([](int i) { return i < 2; })), in(x)).regions.size(), 2);
}

TEST(Arguments, RefuseMistakes) {
  auto x = zeros<float>({8});
  EXPECT_ERROR("temporary", out(empty<float>({8})));
  EXPECT_ERROR("temporary", inout(x.any().clone()));
  EXPECT_ERROR("overlap", out(x.view({2, 4}, {0, 1})));
  EXPECT_ERROR("overlap", out(x.view({2, 4}, {3, 1})));
  EXPECT_NO_THROW(out(x.view({2, 3}, {3, 2})));
  EXPECT_ERROR("outside its storage", in(x) + 9);
  EXPECT_ERROR("outside its storage", in(x)-1);
  EXPECT_ERROR("k: argument 2: the name 'x' is taken", call_of(in(x, "x"), out(x, "x")));
}

TEST(InnerPointers, InAStruct) {
  auto x = zeros<float>({8});
  const Argument argument = bound(value(Node{.x = x.data()})
                                      .set_pointer(&Node::x, nullptr)
                                      .set_pointer({&Node::rows, 1}, out(x) + 2)
                                      .set_pointer(offsetof(Node, next), in(x)))
                                .arguments[0];
  EXPECT_THAT(argument.relocations, ElementsAre(FieldsAre(24, 0, 8), FieldsAre(32, 1, 0)));
  EXPECT_EQ(read<Node>(argument.bytes.data()).x, nullptr);
}

TEST(InnerPointers, InATensorOfStructs) {
  const auto nodes = empty<Node>({2});
  const Pointer list = scratch(nodes)
                           .set_pointer(0, &Node::next, scratch(nodes) + 1)
                           .set_pointer(1, &Node::next, nullptr);
  const Call call = call_of(list, list);
  EXPECT_THAT(call.alternatives[0].stored_pointers,
              ElementsAre(FieldsAre(0, FieldsAre(32, 0, 40))));
  EXPECT_EQ(read<Node>(call.buffers[0].contents->data() + sizeof(Node)).next, nullptr);
  EXPECT_NE(nodes[1].next, nullptr);
}

TEST(InnerPointers, InAnArray) {
  auto y = empty<float>({2, 4});
  const Invocation invocation =
      bound(pointers({out(y.slice(0, 1, 2)), nullptr, out(y.slice(0, 0, 1))}));
  EXPECT_THAT(invocation.stored_pointers,
              ElementsAre(FieldsAre(0, FieldsAre(0, 1, 16)), FieldsAre(0, FieldsAre(16, 2, 0))));
  EXPECT_EQ(invocation.regions[2].buffer, 1);
}

TEST(InnerPointers, MustFitTheirPlace) {
  auto x = zeros<float>({8});
  auto nodes = zeros<Node>({1});
  EXPECT_ERROR("do not fit", value(Node{}).set_pointer(33, in(x)));
  EXPECT_ERROR("do not fit", value(Node{}).set_pointer(-8, in(x)));
  EXPECT_ERROR("index 2 is outside", value(Node{}).set_pointer({&Node::rows, 2}, in(x)));
  EXPECT_ERROR("points to f32, but the tensor holds i32",
               value(Node{}).set_pointer(&Node::x, in(x.cast<int>())));
  EXPECT_ERROR("40-byte struct", in(x).set_pointer(0, &Node::x, in(x)));
  EXPECT_ERROR("use kc::inout", out(nodes).set_pointer(0, &Node::x, in(x)));
  EXPECT_ERROR("same bytes", call_of(value(Node{}).set_pointer(8, in(x)).set_pointer(12, in(x))));
  EXPECT_ERROR("same bytes", call_of(value(Node{}).set_pointer(8, in(x)).set_pointer(8, nullptr)));
}

TEST(With, ChangesOnlyTheChosenSource) {
  auto a = empty<int>({4});
  auto b = empty<int>({8});
  const Call base = call_of(out(a), out(b));
  const Call call = base.with("k.cl", {2, 64}, scratch(empty<int>({1})), out(b), inout(a));
  const Invocation& changed = call.alternatives[1];
  EXPECT_EQ(call.buffers.size(), 3);
  EXPECT_FALSE(call.alternatives[0].uses(2));
  EXPECT_EQ(call.alternatives[0].launch.block.x, 32);
  EXPECT_EQ(changed.launch.block.x, 64);
  EXPECT_EQ(changed.program, base.alternatives[1].program);
  EXPECT_EQ(changed.regions[1].buffer, 0) << "outputs keep the order of the first source";
  EXPECT_EQ(changed.regions[changed.arguments[1].relocations[0].region].buffer, 1);

  EXPECT_ERROR("no source in PTX; it has k.cu, k.cl", base.with(Language::ptx, {1, 1}));
  EXPECT_ERROR("no source '.cl'", base.with(".cl", {1, 1}));
  EXPECT_ERROR("outputs", base.with(Language::cuda, {1, 1}, out(a)));
  EXPECT_ERROR("lacks the call's output 2",
               base.with("k.cu", {1, 1}, out(a), out(b.slice(0, 0, 4))));
}

TEST(DefinedBytes, AreTheInputsWithoutTheirPadding) {
  auto x = zeros<int>({2, 4});
  EXPECT_EQ(defined(out(x)), "");
  EXPECT_EQ(defined(out(x), in(x.slice(0, 1, 2))), "[16,32)");
  EXPECT_EQ(defined(inout(x.slice(1, 1, 3).transpose())), "[4,12)[20,28)");
  EXPECT_EQ(defined(in(x.view({3, 2}, {0, -2}, 3))), "[4,8)[12,16)");
  EXPECT_EQ(defined(in(x.masked(std::greater_equal{}))), "[0,4)[16,24)");
}

TEST(DefinedBytes, AreWhatTheTestSetOfScratch) {
  auto x = empty<float>({1000});
  EXPECT_EQ(defined(scratch(x)), "");
  x[1] = x[2] = x[999] = 0;
  EXPECT_EQ(defined(scratch(x)), "[4,12)[3996,4000)");
  EXPECT_EQ(defined(scratch(x.slice(0, 0, 1000, 2))), "[8,12)");
  EXPECT_EQ(defined(scratch(full({2}, 0xA5A5A5A5U))), "[0,8)");
}

TEST(DefinedBytes, IncludeSmallIntegersThatLookLikePoison) {
  auto x = empty<std::uint8_t>({9});
  x[0] = x[4] = 0;
  EXPECT_EQ(defined(scratch(x)), "[0,5)");
  EXPECT_EQ(defined(scratch(empty<std::int16_t>({1}))), "");
}

TEST(WriteBack, CopiesOnlyTheOutputs) {
  auto y = zeros<int>({2, 2});
  const Call call = call_of(out(y.masked(std::greater_equal{})));
  write_back(call, sevens(call));
  EXPECT_THAT(y.to_vector(), ElementsAre(7, 0, 7, 7));
  EXPECT_ERROR("another call", write_back(call_of(), sevens(call)));
}

TEST(WriteBack, MarksATensorAsSetOnceCovered) {
  auto y = empty<int>({4});
  for (const int end : {3, 4}) {
    const Call call = call_of(out(y.slice(0, 0, end)));
    write_back(call, sevens(call));
    EXPECT_EQ(y.any().storage->began_empty, end < 4);
  }
}

TEST(Result, NamesItsOutputsAndFindings) {
  auto y = empty<int>({1});
  Result result = sevens(call_of(out(y)));
  result.backend = "cpu";
  result.sources = {"k.cl"};
  result.findings = {{.kind = FindingKind::data_race, .message = "k.cl:3: on y", .count = 2}};
  result.not_run = {"k.cu: no nvcc"};
  EXPECT_EQ(Tensor<int>(result.output("y"))[0], 7);
  EXPECT_ERROR("no output 'z'; its outputs are y", result.output("z"));
  EXPECT_EQ(
      testing::PrintToString(result),
      "k (k.cl) on cpu: 1 finding\ndata-race (2 times): k.cl:3: on y\nnot run: k.cu: no nvcc");
}

}  // namespace
}  // namespace kc
