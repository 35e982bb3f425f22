#include <kernelcheck/kernel.h>

#include <algorithm>
#include <utility>

#include "framework/core/binding.h"
#include "framework/core/fail.h"
#include "framework/core/languages.h"
#include "framework/core/source_paths.h"
#include "framework/core/variables.h"

namespace kc {
namespace {

/// Puts the kernel's name before the message of any error from `work`.
template <class Work>
auto on_behalf_of(const std::string& kernel, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("{}: {}", kernel, error.what());
  }
}

std::vector<Program> chosen(std::vector<Program> programs, const SourceChoice& choice) {
  std::vector<Program> kept;
  for (const std::size_t i : choice.among(programs)) kept.push_back(std::move(programs[i]));
  return kept;
}

void add_template_arguments(std::vector<Program>& programs, const std::vector<Constant>& values) {
  std::vector<std::string> spelled;
  spelled.reserve(values.size());
  for (const Constant& value : values) spelled.push_back(value.as_template_argument());
  for (Program& program : programs) {
    if (program.language != Language::cuda) continue;
    if (program.entry.ends_with('>')) {
      fail("the entry {} has template arguments already; leave them to instantiate()",
           program.entry);
    }
    program.entry += fmt::format("<{}>", fmt::join(spelled, ", "));
  }
}

void keep_specializations_to_shaders(std::vector<Program>& programs) {
  const bool has_shader = std::ranges::any_of(programs, is_shader, &Program::language);
  for (Program& program : programs) {
    if (is_shader(program.language) || program.options.specializations.empty()) continue;
    if (!has_shader) fail("specialize() is for shaders, but no source is one; use define()");
    program.options.specializations.clear();
  }
}

}  // namespace

std::vector<std::size_t> SourceChoice::among(const std::vector<Program>& programs) const {
  std::vector<std::size_t> picked;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const std::string& path = programs[i].files.back().path;
    if (language_ ? programs[i].language == language_
                  : path == file_ || path.ends_with("/" + file_)) {
      picked.push_back(i);
    }
    names.push_back(programs[i].name());
  }
  if (picked.empty()) {
    fail("the kernel has no source {}; it has {}",
         language_ ? fmt::format("in {}", to_string(*language_)) : fmt::format("'{}'", file_),
         fmt::join(names, ", "));
  }
  return picked;
}

Kernel::Kernel(std::string entry, std::vector<Source> sources, const CompileOptions& options,
               std::source_location where)
    : name_(std::move(entry)), sources_(std::move(sources)) {
  for (Source& source : sources_) source = source.placed(name_, options, where);
}

Kernel::Kernel(std::string entry, std::initializer_list<Source> sources,
               const CompileOptions& options, std::source_location where)
    : Kernel(std::move(entry), std::vector(sources), options, where) {}

KC_DEFINE_COPIES(Kernel);

Kernel Kernel::define(const std::string& macro) const { return define(macro, 1); }

Kernel Kernel::define(const std::string& macro, Constant value) const {
  Kernel variant = *this;
  variant.defines_.insert_or_assign(macro, std::move(value));
  return variant;
}

Kernel Kernel::specialize(const std::string& name, const Constant& value) const {
  return with_options({.specializations = {{name, value.as_specialization()}}});
}

Kernel Kernel::specialize(int id, const Constant& value) const {
  return specialize(std::to_string(id), value);
}

Kernel Kernel::with_template_arguments(std::vector<Constant> arguments) const {
  Kernel variant = *this;
  variant.template_arguments_ = std::move(arguments);
  return variant;
}

Kernel Kernel::with_options(CompileOptions options, std::source_location where) const {
  anchor(options.include_paths, where);
  Kernel variant = *this;
  for (const auto& [macro, value] : options.defines) variant.defines_.erase(macro);
  for (Source& source : variant.sources_) source = source.with_options(options);
  return variant;
}

Kernel Kernel::only(SourceChoice sources) const {
  Kernel variant = *this;
  variant.choices_.push_back(std::move(sources));
  return variant;
}

Kernel Kernel::allow(FindingKind kind, std::string file, int line) const {
  Kernel variant = *this;
  variant.allowed_.push_back({kind, std::move(file), line});
  return variant;
}

std::vector<AllowedFinding> Kernel::allowed_in(const std::vector<Program>& kept) const {
  std::vector<AllowedFinding> allowed = allowed_;
  std::erase_if(allowed, [&](const AllowedFinding& each) {
    const auto has_it = [&](const Program& program) {
      return std::ranges::any_of(
          program.files, [&](const SourceFile& file) { return names_file(each.file, file.path); });
    };
    return std::ranges::none_of(kept, has_it) &&
           std::ranges::any_of(sources_, has_it, [](const Source& all) { return all.program(); });
  });
  return allowed;
}

std::vector<Program> Kernel::programs() const {
  return on_behalf_of(name_, [&] {
    if (sources_.empty()) fail("the kernel has no source; list its files after the entry point");
    std::vector<Program> all;
    bool has_cuda = false;
    for (const Source& source : sources_) {
      has_cuda |= all.emplace_back(source.program()).language == Language::cuda;
    }
    if (template_arguments_ && !has_cuda) {
      fail("instantiate() is for CUDA C++ templates, but no source is CUDA C++; use define()");
    }
    keep_specializations_to_shaders(all);
    for (const SourceChoice& choice : choices_) all = chosen(std::move(all), choice);
    if (template_arguments_) add_template_arguments(all, *template_arguments_);
    for (Program& program : all) {
      for (const auto& [macro, value] : defines_) {
        program.options.defines[macro] = value.as_define(program.language);
      }
    }
    return all;
  });
}

Call Kernel::call(const Launch& launch, std::span<const Value> arguments) const {
  std::vector<Program> sources = programs();
  Call made{.kernel = name_, .allowed = allowed_in(sources)};
  Invocation invocation =
      on_behalf_of(name_, [&] { return bind_arguments(made.buffers, launch, arguments); });
  made.alternatives.resize(sources.size() - 1, invocation);
  made.alternatives.push_back(std::move(invocation));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    made.alternatives[i].program = std::move(sources[i]);
  }
  return made;
}

Call detail::rebind(Call call, const SourceChoice& sources, const Launch& launch,
                    std::span<const Value> arguments) {
  on_behalf_of(call.kernel, [&] {
    std::vector<Program> programs;
    programs.reserve(call.alternatives.size());
    for (const Invocation& each : call.alternatives) programs.push_back(each.program);
    const std::vector<std::size_t> picked = sources.among(programs);
    for (const std::size_t i : picked) {
      if (call.alternatives[i].variables.empty()) continue;
      fail("with() would drop the variables of {}; call it before with_variable()",
           programs[i].name());
    }
    Invocation invocation = bind_arguments(call.buffers, launch, arguments);
    align_outputs(invocation, call.alternatives.front());
    for (const std::size_t i : picked) {
      invocation.program = std::move(programs[i]);
      call.alternatives[i] = invocation;
    }
  });
  return call;
}

Call detail::with_variable(Call call, const std::string& name, const Value& contents) {
  on_behalf_of(call.kernel, [&] { bind_variable_in_sources(call, name, contents); });
  return call;
}

}  // namespace kc
