#include "framework/compile/ptx_module.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "framework/compile/entry_points.h"
#include "framework/compile/text.h"

namespace kc {
namespace {

// The driver defines these.
constexpr std::string_view kSystemCalls[] = {"vprintf", "malloc", "free", "__assertfail"};

// Everything that a kernel names, itself or through the functions that it calls.
class Reach {
 public:
  Reach(const ptx::Module& module, const ptx::Function& kernel) : module_(module) {
    functions.insert(&kernel);
    visit(kernel);
  }

  std::set<const ptx::Function*> functions;
  std::set<std::string_view> names;
  /// A cooperative launch leaves the address of the grid's barrier in these registers.
  bool reads_grid_workspace = false;

 private:
  void visit(const ptx::Function& function) {
    for (const ptx::Instruction& instruction : function.body) {
      for (const ptx::Operand& operand : instruction.operands) visit(operand);
    }
  }

  void visit(const ptx::Operand& operand) {
    for (const ptx::Operand& item : operand.items) visit(item);
    reads_grid_workspace |= operand.name == "%envreg1" || operand.name == "%envreg2";
    if (operand.name.empty() || operand.name[0] == '%' || !names.insert(operand.name).second)
      return;
    const ptx::Function* callee = module_.find_function(operand.name);
    if (callee != nullptr && !callee->is_entry && functions.insert(callee).second) visit(*callee);
  }

  const ptx::Module& module_;
};

std::size_t static_shared_bytes(const ptx::Module& module, const Reach& reach) {
  std::size_t bytes = 0;
  const auto add = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      if (variable.space != ptx::Space::shared || variable.is_extern) continue;
      if (!reach.names.contains(variable.name)) continue;
      const std::size_t alignment = std::max<std::size_t>(variable.alignment, 1);
      bytes = (bytes + alignment - 1) / alignment * alignment + variable.size;
    }
  };
  add(module.variables);
  for (const ptx::Function* function : reach.functions) {
    for (const ptx::Scope& scope : function->scopes) add(scope.variables);
  }
  return bytes;
}

std::vector<DeviceVariable> variables_of(const ptx::Module& module, const Reach& reach) {
  std::vector<DeviceVariable> variables;
  for (const ptx::Variable& variable : module.variables) {
    const bool is_constant = variable.space == ptx::Space::constant;
    if (variable.is_extern || (variable.space != ptx::Space::global && !is_constant)) continue;
    const bool is_mangled = variable.name.starts_with("_Z");
    // Library headers add hundreds of empty objects.
    if (is_mangled && variable.size == 1 && !reach.names.contains(variable.name)) continue;
    variables.push_back({is_mangled ? text::demangle(variable.name) : variable.name, variable.name,
                         variable.size, is_constant});
  }
  return variables;
}

std::optional<Dim3> extents_of(const ptx::Function& kernel, std::string_view directive) {
  const auto found = kernel.directives.find(directive);
  if (found == kernel.directives.end() || found->second.empty()) return std::nullopt;
  const std::vector<std::uint64_t>& n = found->second;
  return n.size() == 1 ? Dim3(n[0]) : n.size() == 2 ? Dim3(n[0], n[1]) : Dim3(n[0], n[1], n[2]);
}

Parameter parameter_of(const ptx::Variable& variable) {
  Parameter parameter{.size = variable.size};
  if (variable.is_pointer) {
    parameter.kind = Parameter::Kind::pointer;
  } else if (variable.type.kind == ptx::Type::Kind::floating && !variable.is_array &&
             variable.size >= sizeof(float)) {
    const bool is_single = variable.size == sizeof(float);
    parameter.kind = Parameter::Kind::value;
    parameter.type_name = is_single ? ".f32" : ".f64";
    parameter.element = ElementType{is_single ? f32 : f64, variable.size};
  }
  return parameter;
}

UnitKernel kernel_of(const ptx::Module& module, const ptx::Function& entry) {
  UnitKernel kernel{.symbol = entry.name};
  Signature& signature = kernel.signature;
  signature.name = source_name(entry.name);
  for (const ptx::Variable& variable : entry.parameters) {
    signature.parameters.push_back(parameter_of(variable));
  }
  signature.required_block = extents_of(entry, "reqntid");
  if (const auto most = extents_of(entry, "maxntid")) signature.max_threads = most->product();

  const Reach reach(module, entry);
  signature.static_shared_bytes = static_shared_bytes(module, reach);
  signature.variables = variables_of(module, reach);
  signature.synchronizes_grid = reach.reads_grid_workspace;
  for (const ptx::Function* function : reach.functions) {
    if (!function->is_defined && std::ranges::count(kSystemCalls, function->name) == 0) {
      kernel.missing_functions.push_back(function->name);
    }
  }
  return kernel;
}

std::string ptx_string(std::string_view path) {
  std::string literal;
  for (const unsigned char c : path) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal;
}

}  // namespace

std::vector<UnitKernel> kernels_of(const ptx::Module& module) {
  std::vector<UnitKernel> kernels;
  for (const ptx::Function& function : module.functions) {
    if (function.is_entry && function.is_defined) kernels.push_back(kernel_of(module, function));
  }
  return kernels;
}

std::vector<std::uint64_t> initial_numbers(const ptx::Module& module, std::string_view name,
                                           std::size_t count) {
  std::vector<std::uint64_t> numbers(count);
  const auto variable = std::ranges::find(module.variables, name, &ptx::Variable::name);
  if (variable != module.variables.end() && !variable->initial_bytes.empty()) {
    std::memcpy(numbers.data(), variable->initial_bytes.data(),
                std::min(variable->initial_bytes.size(), count * sizeof(std::uint64_t)));
  }
  return numbers;
}

std::string tidy_path(const std::string& path) {
  const std::size_t up = path.rfind("/../");
  if (up == std::string::npos) return std::filesystem::path(path).lexically_normal();
  std::error_code error;
  const auto folder = std::filesystem::weakly_canonical(path.substr(0, up + 3), error);
  return error ? path : (folder / path.substr(up + 4)).lexically_normal().string();
}

std::string with_file_paths(std::string_view ptx, const std::map<int, std::string>& files) {
  std::string result;
  for (const std::string_view line : text::split(ptx, '\n')) {
    if (!text::trim(line).starts_with(".file")) {
      result.append(line).push_back('\n');
      continue;
    }
    const int index = std::stoi(std::string(text::words(line).at(1)));
    result += fmt::format("\t.file\t{} \"{}\"\n", index, ptx_string(tidy_path(files.at(index))));
  }
  return result;
}

}  // namespace kc
