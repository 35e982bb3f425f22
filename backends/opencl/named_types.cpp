#include "backends/opencl/named_types.h"

#include <fmt/core.h>

#include "framework/compile/opencl_types.h"

namespace kc::opencl {
namespace {

std::vector<std::string> built_in_types(const cl::Device& device) {
  std::vector<std::string> scalars{"char", "uchar", "short", "ushort", "int",
                                   "uint", "long",  "ulong", "float"};
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (extensions.find("cl_khr_fp64") != extensions.npos) scalars.emplace_back("double");
  if (extensions.find("cl_khr_fp16") != extensions.npos) scalars.emplace_back("half");
  std::vector<std::string> types;
  for (const std::string& scalar : scalars) {
    for (const char* width : {"", "2", "3", "4", "8", "16"}) types.push_back(scalar + width);
  }
  return types;
}

// A required work-group size is a constant that the host can read without a launch. Its x is the
// type's size, and its y is 1 for a struct or else 2 more than an index into `built_in`.
std::string probe_kernel(const NamedType& type, const std::vector<std::string>& built_in) {
  std::string which;
  for (std::size_t i = 0; i < built_in.size(); ++i) {
    which +=
        fmt::format("__builtin_types_compatible_p({}, {}) ? {} : ", type.name, built_in[i], i + 2);
  }
  return fmt::format(
      "__kernel __attribute__((reqd_work_group_size(sizeof({}), {}1, 1))) void kc_probe_{}() "
      "{{}}\n",
      type.name, which, type.parameter);
}

}  // namespace

void resolve_named_types(const cl::Context& context, const cl::Device& device,
                         const OpenClSource& source, const std::vector<NamedType>& types,
                         std::vector<Parameter>& parameters) {
  if (types.empty()) return;
  const std::vector<std::string> built_in = built_in_types(device);
  std::string text = source.text;
  for (const NamedType& type : types) text += probe_kernel(type, built_in);
  const cl::Program probes(context, text);
  if (clBuildProgram(probes(), 1, &device(), source.options.c_str(), nullptr, nullptr) !=
      CL_SUCCESS) {
    return;
  }
  for (const NamedType& type : types) {
    const cl::Kernel probe(probes, fmt::format("kc_probe_{}", type.parameter).c_str());
    const auto [size, which, one] =
        probe.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    if (which == 0) continue;
    Parameter& parameter = parameters[type.parameter];
    if (parameter.kind == Parameter::Kind::value) parameter.size = size;
    parameter.element = ElementType{structure, size};
    if (which == 1) continue;
    const Parameter known =
        opencl_parameter({}, built_in[which - 2], OpenClSpace::private_memory, false);
    parameter.element = known.element;
    parameter.components = known.components;
  }
}

}  // namespace kc::opencl
