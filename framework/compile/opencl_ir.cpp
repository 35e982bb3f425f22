#include "framework/compile/opencl_ir.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "framework/compile/opencl_printf.h"
#include "framework/compile/opencl_refusals.h"
#include "framework/compile/opencl_types.h"
#include "framework/compile/ptx_kernel.h"
#include "framework/compile/text.h"

namespace kc {
namespace {

using text::between;
using text::contains;
using text::replace_all;

constexpr std::string_view kKernelConvention = "spir_kernel ";
constexpr std::string_view kLocalPointer = "ptr addrspace(3)";

// What OpenCL C cannot express. The alignment is that of its widest type, double16.
constexpr std::string_view kRuntime = R"(
@kc_dynamic_shared = external addrspace(3) global [0 x i8], align 128
@{0} = addrspace(4) externally_initialized constant [4 x i64] [i64 0, i64 0, i64 0, i64 1], align 8
define internal i64 @kc_launch_value(i32 %index) alwaysinline {{
  %at = getelementptr i64, ptr addrspace(4) @{0}, i32 %index
  %value = load i64, ptr addrspace(4) %at, align 8
  ret i64 %value
}}
)";

// A work-group has at most 32 sub-groups.
constexpr std::string_view kWorkGroupScratch = R"(
@kc_work_group_values = internal addrspace(3) externally_initialized global [32 x i64] undef, align 8
define internal ptr addrspace(3) @kc_work_group_scratch() alwaysinline {
  ret ptr addrspace(3) @kc_work_group_values
})";

// LLVM lays out variable arguments for PTX just as vprintf reads them. OpenCL's printf returns 0.
constexpr std::string_view kPrintf = R"(
declare i32 @vprintf(ptr, ptr)
define internal i32 @kc_printf(ptr addrspace(1) %format, ...) alwaysinline {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %arguments = load ptr, ptr %list
  %text = addrspacecast ptr addrspace(1) %format to ptr
  %count = call i32 @vprintf(ptr %text, ptr %arguments)
  %status = ashr i32 %count, 31
  ret i32 %status
})";

// Clang spells a typedef of a vector as "float __attribute__((ext_vector_type(4)))*", and
// atomic_uint as "_Atomic(unsigned int)".
std::string opencl_type_name(std::string_view base_type) {
  if (base_type.starts_with("_Atomic(")) {
    return fmt::format("atomic_{}{}", replace_all(between(base_type, "(", ")"), "unsigned ", "u"),
                       between(base_type, ")", "\n"));
  }
  return replace_all(replace_all(base_type, " __attribute__((ext_vector_type(", ""), ")))", "");
}

OpenClSpace space_numbered(std::string_view number) {
  return number == "1"   ? OpenClSpace::global
         : number == "2" ? OpenClSpace::constant
         : number == "3" ? OpenClSpace::local
                         : OpenClSpace::private_memory;
}

// LLVM 19 crashes when it describes the calls in optimised PTX.
std::string adapt_metadata(std::string_view node) {
  return replace_all(node, "DIFlagAllCallsDescribed", "0");
}

// For the sine of a huge double, libclc reads its 158 bytes of 2/pi as aligned blocks of 16.
std::string in_whole_blocks(std::string_view table) {
  return replace_all(replace_all(table, "[158 x i8]", "[160 x i8]"), "\", align 1",
                     "\\00\\00\", align 16");
}

// The optimiser may give an unset variable whatever value suits it, and so delete the bug. This
// fills it from a register that nothing writes. `start` is the call that begins its lifetime.
std::string with_unset_value(std::string_view start, std::size_t number) {
  const std::vector<std::string_view> arguments = text::bracketed_list(start, start.find('('));
  const std::string_view line = start.substr(std::min(start.find(", !dbg"), start.size()));
  return fmt::format(R"({0}
  %kc.unset{1} = call i32 asm "{{ .reg .b32 unset{1}; mov.b32 $0, unset{1}; }}", "=r"() nounwind willreturn memory(none){2}
  %kc.byte{1} = trunc i32 %kc.unset{1} to i8
  call void @llvm.memset.p0.i64({3}, i8 %kc.byte{1}, {4}, i1 false))",
                     start, number, line, arguments.at(1), arguments.at(0));
}

class Adapter {
 public:
  explicit Adapter(std::string_view ir)
      // Constant memory becomes global memory, where a launch can pass any buffer.
      : text_(replace_all(ir, "addrspace(4)", "addrspace(1)")), lines_(text::split(text_, '\n')) {
    for (const std::string_view line : lines_) {
      const std::string_view name = line.substr(0, line.find(" = "));
      if (line.starts_with('%') && !line.ends_with("opaque")) struct_types_.insert(name);
      if (line.starts_with('!') && line.find_first_of("0123456789") == 1) {
        metadata_.emplace(name, between(line, " = ", "\n"));
      }
    }
    next_metadata_ = metadata_.size();
  }

  OpenClModule adapt() && {
    for (const std::string_view line : lines_) module_.ir.append(adapt_line(line)).push_back('\n');
    module_.ir += entries_ + fmt::format(kRuntime, kOpenClLaunchVariable);
    module_.ir += formats_;
    for (const std::string& name : refusals_)
      module_.ir += fmt::format("declare void @{}()\n", name);
    if (!sizes_.empty()) {
      module_.ir += fmt::format("@{} = addrspace(1) global [{} x i64] [{}]\n", kStructSizesVariable,
                                sizes_.size(), fmt::join(sizes_, ", "));
    }
    return std::move(module_);
  }

 private:
  std::string adapt_line(std::string_view line) {
    if (line.starts_with("declare") && contains(line, "@kc_launch_value(")) return {};
    if (line.starts_with("declare") && contains(line, "@printf(")) return std::string(kPrintf);
    if (line.starts_with("declare") && contains(line, "@kc_work_group_scratch(")) {
      return std::string(kWorkGroupScratch);
    }
    if (line.starts_with('!')) return adapt_metadata(line);
    if (line.starts_with("@PIBITS_TBL = ") && line.ends_with("align 1"))
      return in_whole_blocks(line);
    if (line.starts_with('@')) {
      // ptxas rejects debug information that refers to a function's shared array.
      const bool is_shared = contains(line.substr(0, line.find('"')), " addrspace(3) global ");
      if (!is_shared) return std::string(line);
      // Reads of one that is never written would be folded away.
      return replace_all(line.substr(0, line.find(", !dbg")), " addrspace(3) global ",
                         " addrspace(3) externally_initialized global ");
    }
    if (line.starts_with("define")) scalars_.clear();
    // Arrays and structs may stay in memory, where filling them would cost.
    if (contains(line, " = alloca ") && !contains(line, "alloca [") &&
        !contains(line, "alloca %")) {
      scalars_.insert(text::trim(line.substr(0, line.find(" = "))));
    }
    if (line.starts_with("  call void @llvm.lifetime.start") &&
        scalars_.contains(between(line, ", ptr ", ")"))) {
      return with_unset_value(line, unset_count_++);
    }
    if (line.starts_with("  ") && contains(line, " call ") && !contains(line, kKernelConvention)) {
      return adapt_call(line);
    }
    if (line.starts_with("declare") || !contains(line, kKernelConvention)) return std::string(line);
    // A kernel becomes a plain function, which other kernels and its entry point can call.
    const std::string name = fmt::format("@{}", between(line, "@", "("));
    std::string plain = replace_all(line, kKernelConvention, "");
    plain = replace_all(plain, name + "(", body_of(name) + "(");
    if (!line.starts_with("define")) return plain;
    add_entry(line, name);
    add_signature(line, name.substr(1));
    // LLVM would take `restrict` to mean that no barrier can change the memory either.
    return "define internal " + replace_all(plain.substr(plain.find("void @")), " noalias", "");
  }

  std::string adapt_call(std::string_view call) {
    const std::string_view callee = between(call, "@", "(");
    if (callee == "printf") return replace_all(scalar_printf(call), "@printf(", "@kc_printf(");
    // These return an int. ptxas would reject their arguments, and the whole module with them.
    if (callee.starts_with("__enqueue_kernel") || callee.starts_with("__get_kernel_")) {
      return fmt::format("{}{} = add i32 0, 0", refuse(kRefusedEnqueue),
                         call.substr(0, call.find(" = ")));
    }
    return (contains(callee, "_block_invoke") ? refuse(kRefusedBlock) : "").append(call);
  }

  std::string refuse(std::string_view reason) {
    refusals_.emplace(reason);
    return fmt::format("  call void @{}()\n", reason);
  }

  std::string scalar_printf(std::string_view call) {
    if (!contains(between(call, "@printf(", "\n"), " <")) return std::string(call);
    const std::optional<ScalarPrintf> scalar = without_vectors(call, text_, printf_count_++);
    if (!scalar) return refuse(kRefusedPrintf).append(call);
    formats_ += scalar->format;
    return scalar->instructions;
  }

  std::string refusals_of(std::string_view kernel) {
    std::string calls;
    for (const std::string& width : attached(kernel, "intel_reqd_sub_group_size")) {
      if (width != "32") calls += refuse(std::string(kRefusedSubGroupSize) + width);
    }
    for (const std::string& qualifiers : attached(kernel, "kernel_arg_type_qual")) {
      if (contains(qualifiers, "pipe")) calls += refuse(kRefusedPipe);
    }
    return calls;
  }

  static std::string body_of(std::string_view kernel) {
    return fmt::format("@kc_body_{}", kernel.substr(1));
  }

  void add_entry(std::string_view definition, std::string_view name) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::string addresses;
    for (const std::string_view parameter :
         text::bracketed_list(definition, definition.find('('))) {
      const std::string type =
          replace_all(parameter.substr(0, parameter.rfind(" %")), " noalias", "");
      const std::size_t i = parameters.size();
      arguments.push_back(fmt::format("{} %p{}", type, i));
      if (type.starts_with(kLocalPointer)) {
        parameters.push_back(fmt::format("i64 %offset{}", i));
        addresses +=
            fmt::format("  %p{0} = getelementptr i8, {1} @kc_dynamic_shared, i64 %offset{0}\n", i,
                        kLocalPointer);
      } else {
        parameters.push_back(arguments.back());
      }
    }
    // A function without a scope of its own would lose the lines of what is inlined into it.
    std::string scope;
    std::string location;
    if (const auto original = metadata_.find(between(definition, "!dbg ", " "));
        original != metadata_.end()) {
      const std::string subprogram = adapt_metadata(original->second);
      const std::size_t id = std::exchange(next_metadata_, next_metadata_ + 2);
      scope = fmt::format("!dbg !{}", id);
      location = fmt::format(", !dbg !{}", id + 1);
      entries_ += fmt::format(
          "!{0} = {1})\n!{2} = !DILocation(line: {3}, scope: !{0})\n", id,
          subprogram.substr(0, std::min(subprogram.find(", retainedNodes"), subprogram.size() - 1)),
          id + 1, between(subprogram, " line: ", ","));
    }
    // The body's attributes hold the floating-point mode.
    entries_ += fmt::format("define {}void {}({}) #{} {} {{\n", kKernelConvention, name,
                            fmt::join(parameters, ", "), between(definition, " #", " "), scope);
    entries_ += refusals_of(definition);
    entries_ += fmt::format("{}  call void {}({}) alwaysinline{}\n  ret void{}\n}}\n", addresses,
                            body_of(name), fmt::join(arguments, ", "), location, location);
  }

  // The strings or numbers of the list that is attached to `definition` under `kind`.
  std::vector<std::string> attached(std::string_view definition, std::string_view kind) const {
    std::vector<std::string> values;
    const auto node = metadata_.find(between(definition, fmt::format("!{} ", kind), " "));
    if (node == metadata_.end()) return values;
    for (const std::string_view item : text::bracketed_list(node->second, node->second.find('{'))) {
      values.emplace_back(item.starts_with('!') ? between(item, "\"", "\"")
                                                : between(item, " ", " "));
    }
    return values;
  }

  void add_signature(std::string_view definition, const std::string& kernel) {
    const auto names = attached(definition, "kernel_arg_name");
    const auto types = attached(definition, "kernel_arg_base_type");
    const auto spaces = attached(definition, "kernel_arg_addr_space");
    const auto qualifiers = attached(definition, "kernel_arg_type_qual");
    const auto accesses = attached(definition, "kernel_arg_access_qual");
    const auto lowered = text::bracketed_list(definition, definition.find('('));
    Signature& signature = module_.signatures[kernel];
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (accesses.at(i) != "none" && !contains(qualifiers.at(i), "pipe")) {
        signature.parameters.push_back(opencl_image_parameter(names[i], types.at(i), accesses[i]));
        continue;
      }
      Parameter& parameter = signature.parameters.emplace_back(
          opencl_parameter(names[i], opencl_type_name(types.at(i)), space_numbered(spaces.at(i)),
                           contains(qualifiers.at(i), "const")));
      if (parameter.element || parameter.kind == Parameter::Kind::sampler) continue;
      if (parameter.kind != Parameter::Kind::value) {
        request_size(types[i], {kernel, i});
      } else if (contains(lowered.at(i), "byval(")) {
        parameter.element = ElementType{structure, 0};
      } else if (lowered[i].starts_with("i32 ")) {
        parameter.element = ElementType{i32, sizeof(std::int32_t)};
      }
    }
    if (const auto n = attached(definition, "reqd_work_group_size"); !n.empty()) {
      signature.required_block =
          Dim3(std::stoll(n.at(0)), std::stoll(n.at(1)), std::stoll(n.at(2)));
    }
  }

  // A struct that the code never looks into has no type here, and its size cannot matter.
  void request_size(std::string_view pointer, const OpenClModule::StructPointer& user) {
    for (const std::string_view kind : {"struct", "union"}) {
      const std::string type = fmt::format("%{}.{}", kind, text::words(pointer).back());
      if (!struct_types_.contains(type)) continue;
      sizes_.push_back(
          fmt::format("i64 ptrtoint (ptr getelementptr ({}, ptr null, i32 1) to i64)", type));
      module_.structs.push_back(user);
    }
  }

  std::string text_;
  std::vector<std::string_view> lines_;
  std::map<std::string_view, std::string_view> metadata_;
  std::set<std::string_view> struct_types_;
  std::set<std::string_view> scalars_;  ///< The current function's variables.
  std::size_t unset_count_ = 0;
  std::size_t next_metadata_ = 0;
  std::size_t printf_count_ = 0;
  std::string entries_;
  std::string formats_;
  std::set<std::string> refusals_;
  std::vector<std::string> sizes_;
  OpenClModule module_;
};

}  // namespace

OpenClModule adapt_opencl_ir(std::string_view ir) { return Adapter(ir).adapt(); }

}  // namespace kc
