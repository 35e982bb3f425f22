#include <fmt/format.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#include "cli/commands.h"
#include "framework/compile/ptx_kernel.h"
#include "framework/compile/shader/shader.h"
#include "framework/compile/text.h"
#include "framework/core/languages.h"

namespace kc::cli {
namespace {

std::optional<std::string> why_cpu_cannot_run(Program program, const ListedKernel& kernel) {
  Device& cpu = find_device({"cpu"});
  program.entry = kernel.entry;
  try {
    cpu.load(program);
  } catch (const Unsupported& lack) {
    return lack.what();
  }
  const std::size_t most = cpu.info().limits.shared_bytes;
  if (kernel.signature.static_shared_bytes <= most) return std::nullopt;
  return fmt::format("cpu allows {} bytes of shared memory in a block", most);
}

Json parameter_json(const Parameter& parameter) {
  constexpr const char* kKinds[] = {"value", "pointer", "local", "untyped", "image", "sampler"};
  return {{"name", parameter.name},
          {"type", parameter.type_name},
          {"kind", kKinds[static_cast<int>(parameter.kind)]},
          {"size", parameter.size}};
}

Json kernel_json(const ListedKernel& kernel) {
  const Signature& signature = kernel.signature;
  const std::optional<Dim3>& block = signature.required_block;
  Json json{{"name", signature.name},
            {"entry", kernel.entry},
            {"parameters", Json::array()},
            {"shared_bytes", signature.static_shared_bytes},
            {"required_block", block ? Json{block->x, block->y, block->z} : Json()},
            {"max_threads", signature.max_threads ? Json(*signature.max_threads) : Json()}};
  for (const Parameter& each : signature.parameters) {
    json["parameters"].push_back(parameter_json(each));
  }
  return json;
}

std::string kernel_text(const Signature& signature) {
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters) {
    parameters.emplace_back(text::trim(parameter.type_name + ' ' + parameter.name));
  }
  std::string text = fmt::format("{}({})\n  shared memory: {} bytes\n", signature.name,
                                 fmt::join(parameters, ", "), signature.static_shared_bytes);
  if (signature.required_block) {
    text += fmt::format("  required block: {}\n", to_string(*signature.required_block));
  }
  if (signature.max_threads) {
    text += fmt::format("  threads in a block: at most {}\n", *signature.max_threads);
  }
  return text;
}

#if KC_HAS_VULKAN
void add_shader(Report& report, const Program& program) {
  const Shader shader = read_shader(program, load_unit(program).unit);
  Json json = kernel_json({shader.entry, shader.signature});
  json["runs_on_cpu"] = false;
  json["reason"] = "shaders run on vulkan";
  json["specialization_constants"] = shader.constant_names;
  json["needs"] = shader.needs;
  report.json["kernels"].push_back(json);
  report.json["templates"] = Json::array();
  report.text = kernel_text(shader.signature);
  if (!shader.constant_names.empty()) {
    report.text +=
        fmt::format("  specialisation constants: {}\n", fmt::join(shader.constant_names, ", "));
  }
  report.text += fmt::format("  for vulkan, and needs: {}\n", fmt::join(shader.needs, ", "));
}
#else
void add_shader(Report&, const Program& program) {
  throw Error(
      fmt::format("{} is a shader, but this kernelcheck was built without Vulkan; configure with "
                  "-DKC_WITH_VULKAN=ON",
                  program.name()));
}
#endif

}  // namespace

Report inspect(const SourceRequest& request) {
  const Program program = request.program();
  Report report{
      .json = {{"source", request.files.back()}, {"language", to_string(program.language)}}};
  if (is_shader(program.language)) {
    add_shader(report, program);
    return report;
  }
  const KernelList list = find_kernels(program);
  for (const ListedKernel& kernel : list.kernels) {
    const std::optional<std::string> obstacle = why_cpu_cannot_run(program, kernel);
    if (obstacle) report.status = Status::check_failed;
    Json json = kernel_json(kernel);
    json["runs_on_cpu"] = !obstacle;
    if (obstacle) json["reason"] = *obstacle;
    report.json["kernels"].push_back(json);
    report.text += kernel_text(kernel.signature);
    report.text +=
        obstacle ? fmt::format("  cpu cannot run it: {}\n", *obstacle) : "  cpu can run it\n";
  }
  report.json["templates"] = list.templates;
  for (const std::string& name : list.templates) {
    report.text += fmt::format("{}\n  a template; name an instance with --entry\n", name);
  }
  return report;
}

}  // namespace kc::cli
