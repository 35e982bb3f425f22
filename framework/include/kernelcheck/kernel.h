#pragma once

#include <kernelcheck/arguments.h>
#include <kernelcheck/call.h>
#include <kernelcheck/constant.h>
#include <kernelcheck/source.h>

#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace kc {

/// An entry point and its alternative sources. Making one, or a variant of one, reads no file and
/// reports no mistake, so it can be a global: mistakes show when it is called or run.
class Kernel {
 public:
  /// Relative paths, those of includes too, start at the folder of the calling file.
  Kernel(std::string entry, std::vector<Source> sources, const CompileOptions& options = {},
         std::source_location where = std::source_location::current());
  Kernel(std::string entry, std::initializer_list<Source> sources,
         const CompileOptions& options = {},
         std::source_location where = std::source_location::current());
  template <std::convertible_to<Source> One>
  Kernel(std::string entry, const One& source, const CompileOptions& options = {},
         std::source_location where = std::source_location::current())
      : Kernel(std::move(entry), std::initializer_list<Source>{source}, options, where) {}
  KC_DECLARE_COPIES(Kernel);

  const std::string& name() const { return name_; }

  // Variants. A later one wins over an earlier one, and over a source's own options.

  [[nodiscard]] Kernel define(const std::string& macro, Constant value) const;
  /// Defines it as 1.
  [[nodiscard]] Kernel define(const std::string& macro) const;
  /// Gives template arguments to the entry of each CUDA source, and leaves the others alone.
  template <class... Args>
  [[nodiscard]] Kernel instantiate(const Args&... args) const {
    return with_template_arguments({Constant(args)...});
  }
  /// Sets a specialisation constant of each shader, and leaves the other sources alone.
  [[nodiscard]] Kernel specialize(const std::string& name, const Constant& value) const;
  [[nodiscard]] Kernel specialize(int id, const Constant& value) const;
  [[nodiscard]] Kernel with_options(
      CompileOptions options, std::source_location where = std::source_location::current()) const;
  /// Without the other sources.
  [[nodiscard]] Kernel only(SourceChoice sources) const;
  /// For a finding that is intended: see `AllowedFinding`.
  [[nodiscard]] Kernel allow(FindingKind kind, std::string file, int line) const;

  /// One for each source, in order.
  std::vector<Program> programs() const;

  /// Takes a snapshot of the tensors. Nothing runs until the call is given to `run`.
  template <class... Args>
  [[nodiscard]] Call operator()(const Launch& launch, const Args&... args) const {
    return call(launch, std::array<Value, sizeof...(Args)>{detail::to_value(args)...});
  }
  /// For a list of arguments that is put together at run time.
  [[nodiscard]] Call call(const Launch& launch, std::span<const Value> arguments) const;

 private:
  Kernel with_template_arguments(std::vector<Constant> arguments) const;
  /// Without those for the sources that `only` left out.
  std::vector<AllowedFinding> allowed_in(const std::vector<Program>& kept) const;

  std::string name_;
  std::vector<Source> sources_;
  std::vector<SourceChoice> choices_;
  std::map<std::string, Constant> defines_;
  std::optional<std::vector<Constant>> template_arguments_;
  std::vector<AllowedFinding> allowed_;
};

namespace detail {
Call rebind(Call call, const SourceChoice& sources, const Launch& launch,
            std::span<const Value> arguments);
Call with_variable(Call call, const std::string& name, const Value& contents);
}  // namespace detail

template <class... Args>
Call Call::with(const SourceChoice& sources, const Launch& launch, const Args&... args) const {
  return detail::rebind(*this, sources, launch,
                        std::array<Value, sizeof...(Args)>{detail::to_value(args)...});
}

template <class T>
Call Call::with_variable(const std::string& name, const T& contents) const {
  return detail::with_variable(*this, name, detail::to_value(contents));
}

}  // namespace kc
