#include "framework/compile/entry_points.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "framework/compile/source_text.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

// A demangled name, which starts with the result only for a template.
std::string name_with_parameters(std::string_view symbol) {
  const std::string name = text::demangle(symbol);
  return name.starts_with("void ") ? name.substr(name.find(' ') + 1) : name;
}

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

}  // namespace

// A template that nothing instantiates leaves no trace in PTX, so this reads the source. It only
// serves a message, and need not understand macros.
std::vector<std::string> template_names(const Program& program) {
  std::vector<std::string> names;
  for (const SourceFile& file : program.files) {
    const std::string source = text_of(file);
    for (const std::string_view statement : text::split(source, ';')) {
      const std::string_view declaration = text::between(statement, "template", ";");
      const auto words = text::words(text::between(declaration, "__global__", "{"));
      const auto name = std::ranges::find_if(words, [](std::string_view word) {
        return !word.starts_with("__") && word.data()[word.size()] == '(';
      });
      if (name != words.end()) names.push_back(fmt::format("{}<...>", *name));
    }
  }
  return names;
}

std::string source_name(std::string_view symbol) {
  std::string name = name_with_parameters(symbol);
  if (!name.ends_with(')')) return name;
  std::size_t open = name.size();
  for (int depth = 0; open-- > 0;) {
    depth += static_cast<int>(name[open] == ')') - static_cast<int>(name[open] == '(');
    if (depth == 0) break;
  }
  return name.substr(0, open);
}

bool names_instance(const Program& program) {
  return program.language == Language::cuda && text::trim(program.entry).ends_with('>');
}

const UnitKernel& find_kernel(const Unit& unit, const Program& program) {
  const std::string entry = without_spaces(program.entry);
  const auto ends_with_entry = [&](const std::string& name) {
    return ("::" + without_spaces(name)).ends_with(entry.starts_with("::") ? entry : "::" + entry);
  };
  // From the strictest reading of the entry to the loosest.
  const std::function<bool(const UnitKernel&)> readings[] = {
      [&](const UnitKernel& k) {
        return k.symbol == (unit.instance.empty() ? entry : unit.instance);
      },
      [&](const UnitKernel& k) {
        const std::string name = without_spaces(k.signature.name);
        return name == entry || "::" + name == entry;
      },
      [&](const UnitKernel& k) {
        return ends_with_entry(k.signature.name) || ends_with_entry(name_with_parameters(k.symbol));
      },
  };
  for (const auto& answers : readings) {
    std::vector<std::string> matches;
    for (const UnitKernel& kernel : unit.kernels) {
      if (answers(kernel)) matches.push_back(name_with_parameters(kernel.symbol));
    }
    if (matches.size() == 1) return *std::ranges::find_if(unit.kernels, answers);
    if (matches.size() > 1) {
      fail("{} has several kernels named '{}'; give one of these as the entry:\n  {}",
           program.name(), program.entry, fmt::join(matches, "\n  "));
    }
  }
  fail("{} has no kernel named '{}'; {}", program.name(), program.entry,
       list_kernels(unit, program));
}

std::string list_kernels(const Unit& unit, const Program& program) {
  std::vector<std::string> names;
  if (program.language == Language::cuda) names = template_names(program);
  const bool has_templates = !names.empty();
  for (const UnitKernel& kernel : unit.kernels) names.push_back(kernel.signature.name);
  if (names.empty()) {
    return fmt::format("it has none that is marked {}",
                       program.language == Language::cuda  ? "__global__"
                       : program.language == Language::ptx ? ".entry"
                                                           : "kernel");
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return fmt::format("it has {}{}", fmt::join(names, ", "),
                     has_templates
                         ? " (give a template its namespace and arguments, as in ns::name<float>; "
                           "the namespaces of templates are not shown here)"
                         : "");
}

}  // namespace kc
