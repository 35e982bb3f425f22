#include "framework/compile/opencl_types.h"

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <utility>

namespace kc {
namespace {

struct Scalar {
  std::string_view name;
  ElementType type;
};

constexpr Scalar kScalars[] = {
    {"char", {i8, 1}},  {"uchar", {u8, 1}},  {"short", {i16, 2}},  {"ushort", {u16, 2}},
    {"int", {i32, 4}},  {"uint", {u32, 4}},  {"long", {i64, 8}},   {"ulong", {u64, 8}},
    {"half", {f16, 2}}, {"float", {f32, 4}}, {"double", {f64, 8}},
};

void set_element(Parameter& parameter, std::string_view name) {
  if (constexpr std::string_view kAtomic = "atomic_"; name.starts_with(kAtomic)) {
    name.remove_prefix(kAtomic.size());
  }
  for (const Scalar& scalar : kScalars) {
    if (!name.starts_with(scalar.name)) continue;
    const std::string_view suffix = name.substr(scalar.name.size());
    for (const int components : {1, 2, 3, 4, 8, 16}) {
      if (suffix == (components == 1 ? "" : std::to_string(components))) {
        parameter.element = scalar.type;
        parameter.components = components;
      }
    }
  }
}

}  // namespace

Parameter opencl_parameter(std::string name, std::string_view type_name, OpenClSpace space,
                           bool is_const) {
  Parameter parameter{.kind = Parameter::Kind::value, .name = std::move(name)};
  if (!type_name.ends_with('*')) {
    if (type_name == "sampler_t") parameter.kind = Parameter::Kind::sampler;
    parameter.type_name = type_name;
    set_element(parameter, type_name);
    // A vector of three takes the room of four.
    const int slots = parameter.components == 3 ? 4 : parameter.components;
    if (parameter.element) parameter.size = parameter.element->size * slots;
    return parameter;
  }
  set_element(parameter, type_name.substr(0, type_name.size() - 1));
  const bool is_local = space == OpenClSpace::local;
  const bool is_constant = space == OpenClSpace::constant;
  parameter.kind = is_local ? Parameter::Kind::local_pointer : Parameter::Kind::pointer;
  parameter.points_to_const = is_const || is_constant;
  parameter.type_name = is_constant ? fmt::format("constant {}", type_name)
                                    : fmt::format("{}{}{}", is_local ? "local " : "",
                                                  is_const ? "const " : "", type_name);
  return parameter;
}

Parameter opencl_image_parameter(std::string name, std::string_view type_name,
                                 std::string_view access) {
  return {.kind = Parameter::Kind::image,
          .name = std::move(name),
          .type_name = fmt::format("{} {}", access, type_name),
          .points_to_const = access == "read_only"};
}

void require_passable(const Program& program, const Signature& signature) {
  for (const Parameter& parameter : signature.parameters) {
    const std::string& type = parameter.type_name;
    const bool is_passable = parameter.kind == Parameter::Kind::image
                                 ? type.ends_with(" image2d_t") || type.ends_with(" image1d_t") ||
                                       type.ends_with(" image1d_buffer_t")
                                 : type != "queue_t";
    if (is_passable) continue;
    throw Unsupported(fmt::format(
        "{} in {}: parameter {} is of type {}, which kernelcheck cannot pass; use a buffer, an "
        "image2d_t, an image1d_t or an image1d_buffer_t",
        program.entry, program.name(), parameter.name, type));
  }
}

}  // namespace kc
