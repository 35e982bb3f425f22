#include <gmock/gmock.h>
#include <kernelcheck/error.h>
#include <kernelcheck/signature.h>

#include "framework/compile/opencl_types.h"

namespace kc {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

constexpr ElementType struct_of(std::size_t size) { return {structure, size}; }

Argument value(ElementType type) {
  return {.type = type, .bytes = std::vector<std::byte>(type.size)};
}
Argument value(DType dtype) { return value(ElementType::of(dtype)); }

Argument tensor(ElementType type, std::size_t region = 0) {
  return {.kind = Argument::Kind::pointer,
          .type = type,
          .bytes = std::vector<std::byte>(8),
          .relocations = {{.region = region}}};
}
Argument tensor(DType dtype) { return tensor(ElementType::of(dtype)); }
Argument null() { return {.kind = Argument::Kind::null, .bytes = std::vector<std::byte>(8)}; }
Argument local(std::size_t bytes) { return {.kind = Argument::Kind::local, .local_bytes = bytes}; }

// As an OpenCL driver describes it.
Parameter takes(std::string_view type, OpenClSpace space = OpenClSpace::global) {
  return opencl_parameter("x", type, space, false);
}

Parameter takes_struct(std::string_view type, std::size_t size) {
  Parameter parameter = takes(type);
  parameter.element = struct_of(size);
  if (parameter.kind == Parameter::Kind::value) parameter.size = size;
  return parameter;
}

Invocation invocation_of(std::vector<Argument> arguments, Language language = Language::opencl_c) {
  return {.program = {language, {{"/k/saxpy.cl"}}, "saxpy"},
          .arguments = std::move(arguments),
          .regions = {{}}};
}

std::string verdict(const Invocation& invocation, std::vector<Parameter> parameters) {
  try {
    check_arguments(invocation, {.parameters = std::move(parameters)});
  } catch (const Error& error) {
    return error.what();
  }
  return "fits";
}

std::string verdict(const Argument& argument, const Parameter& parameter) {
  return verdict(invocation_of({argument}), {parameter});
}

TEST(CheckArguments, Count) {
  EXPECT_EQ(
      verdict(invocation_of({value(f32)}), {takes("float"), takes("int*")}),
      "saxpy in saxpy.cl: the kernel takes 2 arguments, but the call has 1; pass float x, int* x");
}

TEST(CheckArguments, Values) {
  EXPECT_EQ(verdict(value(i32), takes("ulong")),
            "saxpy in saxpy.cl: argument 1 (x) is a 32-bit integer, but the kernel takes ulong (64 "
            "bits); pass std::uint64_t");
  EXPECT_THAT(verdict(value(i32), takes("float")), EndsWith("pass float"));
  EXPECT_THAT(verdict(value(f64), takes("float")), HasSubstr("is a double"));
  EXPECT_THAT(verdict(value(f32), takes("int")), EndsWith("pass std::int32_t"));
  EXPECT_THAT(verdict(value(bf16), takes("half")), EndsWith("pass kc::half"));
  EXPECT_THAT(verdict(value(struct_of(12)), takes("float3")),
              EndsWith("pass std::array<float, 4>"));
  EXPECT_THAT(verdict(value(struct_of(8)), takes_struct("P", 12)),
              HasSubstr("an 8-byte struct, but the kernel takes P (12 bytes)"));
  EXPECT_EQ(verdict(value(i32), takes("uint")), "fits");
  EXPECT_EQ(verdict(value(c64), takes("float2")), "fits");
  EXPECT_EQ(verdict(value(f16), takes("ushort")), "fits");
  EXPECT_EQ(verdict(value(struct_of(16)), takes("float3")), "fits");
  EXPECT_EQ(verdict(value(struct_of(12)), takes_struct("P", 12)), "fits");
  EXPECT_EQ(verdict(value(f64), takes("a_typedef")), "fits");
}

TEST(CheckArguments, Kinds) {
  const Parameter scratch = takes("float*", OpenClSpace::local);
  EXPECT_THAT(verdict(value(u64), takes("float*")), HasSubstr("pass kc::in, kc::out"));
  EXPECT_THAT(verdict(local(4), takes("float*")), HasSubstr("is kc::local, but"));
  EXPECT_THAT(verdict(tensor(i64), takes("long")), HasSubstr("is a tensor of i64"));
  EXPECT_THAT(verdict(null(), takes("a_typedef")), EndsWith("pass it by value"));
  EXPECT_THAT(verdict(tensor(f32), scratch), HasSubstr("pass kc::local"));
  EXPECT_THAT(verdict(local(0), scratch), HasSubstr("no bytes"));
  EXPECT_THAT(verdict(invocation_of({local(4)}, Language::cuda), {takes("float*")}),
              HasSubstr("shared_bytes"));
  EXPECT_EQ(verdict(local(4), scratch), "fits");
  EXPECT_EQ(verdict(null(), takes("float*")), "fits");
}

TEST(CheckArguments, Elements) {
  for (const char* type : {"float*", "float4*", "void*", "char*", "uchar*", "a_typedef*"}) {
    EXPECT_EQ(verdict(tensor(f32), takes(type)), "fits") << type;
  }
  EXPECT_EQ(verdict(tensor(i32), takes("uint*")), "fits");
  EXPECT_EQ(verdict(tensor(u32), takes("uchar4*")), "fits");
  EXPECT_EQ(verdict(tensor(c64), takes("float2*")), "fits");
  EXPECT_EQ(verdict(tensor(bf16), takes("ushort*")), "fits");
  EXPECT_EQ(verdict(tensor(f16), takes_struct("P*", 12)), "fits");
  EXPECT_EQ(verdict(tensor(struct_of(16)), takes("float3*")), "fits");

  EXPECT_THAT(verdict(tensor(f64), takes("float4*")),
              EndsWith("is a tensor of f64, but the kernel takes float4*; pass a tensor of float"));
  EXPECT_THAT(verdict(tensor(i32), takes("float*")), EndsWith("tensor of float"));
  EXPECT_THAT(verdict(tensor(i64), takes("int*")), EndsWith("tensor of std::int32_t"));
  EXPECT_THAT(verdict(tensor(bf16), takes("half*")), EndsWith("tensor of kc::half"));
  EXPECT_THAT(verdict(tensor(c64), takes("double*")), EndsWith("tensor of double"));
  EXPECT_THAT(verdict(tensor(struct_of(12)), takes("float3*")), HasSubstr("12-byte struct, but"));
  EXPECT_THAT(verdict(tensor(struct_of(12)), takes_struct("P*", 16)),
              HasSubstr("the same 16 bytes"));
}

TEST(CheckArguments, AnOutputCannotBeConst) {
  Invocation invocation = invocation_of({tensor(f32)});
  const Parameter input = opencl_parameter("x", "float*", OpenClSpace::global, true);
  EXPECT_EQ(verdict(invocation, {input}), "fits");
  invocation.regions[0].direction = Direction::out;
  EXPECT_THAT(verdict(invocation, {input}),
              HasSubstr("is kc::out, but the kernel takes const float*"));
}

TEST(CheckArguments, BarePtxHasOnlyWidths) {
  EXPECT_EQ(verdict(tensor(f32), {.size = 8}), "fits");
  EXPECT_EQ(verdict(value(f64), {.size = 8}), "fits");
  EXPECT_THAT(verdict(value(i32), {.size = 8}),
              EndsWith("takes 64 bits; pass a 64-bit value or a tensor"));
  EXPECT_THAT(verdict(tensor(f32), {.size = 4}), EndsWith("pass a 32-bit value"));
}

TEST(NameRegions, EveryNameIsItsOwn) {
  Argument params = value(struct_of(16));
  params.relocations = {{.region = 3}, {.at = 8, .region = 4}};
  Invocation invocation =
      invocation_of({tensor({}, 0), tensor({}, 1), tensor({}, 2), params, tensor({}, 5)});
  invocation.regions.resize(8);
  for (std::size_t i = 0; i < 8; ++i) invocation.regions[i].buffer = i;
  invocation.regions[1].name = "x";
  invocation.stored_pointers = {{7, {.region = 6}}, {5, {.region = 7}}};
  name_regions(
      invocation,
      {.parameters = {{.name = "x"}, {.name = "y"}, {}, {.name = "params"}, {.name = "rows"}}});

  std::vector<std::string> names;
  names.reserve(invocation.regions.size());
  for (const Region& region : invocation.regions) names.push_back(region.name);
  EXPECT_THAT(
      names, ElementsAre("x_2", "x", "arg3", "params.0", "params.1", "rows", "rows.0.0", "rows.0"));
  EXPECT_EQ(invocation.arguments[3].name, "params");
}

TEST(CheckArguments, APointerToPointersAsksForAListOfThem) {
  Parameter rows = takes("ulong*");
  rows.type_name = "float* const*";
  EXPECT_THAT(verdict(invocation_of({tensor(f32)}, Language::cuda), {rows}),
              EndsWith("pass kc::pointers of its tensors"));
}

}  // namespace
}  // namespace kc
