#include "framework/compile/opencl_printf.h"

#include <fmt/format.h>

#include <vector>

#include "framework/compile/text.h"

namespace kc {
namespace {

using text::between;
using text::contains;

// Removes and returns the start of `rest` that is made of `characters`.
std::string_view take(std::string_view& rest, std::string_view characters) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
  rest.remove_prefix(taken.size());
  return taken;
}

// From "<4 x float> noundef nofpclass(nan inf) %x". A constant has no parentheses.
std::string without_attributes(std::string_view vector) {
  return text::replace_all(text::replace_all(vector, " noundef", ""),
                           fmt::format(" nofpclass({})", between(vector, "(", ")")), "");
}

// Such as %-8.2v4hlf.
struct Conversion {
  /// Removes one from the start of `rest`.
  explicit Conversion(std::string_view& rest) {
    const std::string_view start = rest;
    rest.remove_prefix(1);
    layout = take(rest, "-+ #.0123456789");
    if (!take(rest, "v").empty()) width = take(rest, "0123456789");
    take(rest, "hl");
    letter = rest.substr(0, 1);
    rest.remove_prefix(letter.size());
    whole = start.substr(0, start.size() - rest.size());
  }

  std::string_view whole;
  std::string_view layout;
  std::string_view width;  ///< Of the vector; empty for a scalar.
  std::string_view letter;
};

class Rewriter {
 public:
  explicit Rewriter(std::size_t number) : number_(number) {}

  std::string format;
  std::string instructions;
  std::vector<std::string> arguments;

  // Whether the two fit.
  bool add(const Conversion& conversion, std::string_view argument) {
    if (!argument.starts_with('<')) {
      format += conversion.whole;
      arguments.emplace_back(argument);
      return conversion.width.empty();
    }
    const std::string_view element = between(argument, " x ", ">");
    const bool is_integer = element.starts_with('i');
    if (conversion.width != between(argument, "<", " ") ||
        !contains(is_integer ? "diouxX" : "aAeEfFgG", conversion.letter)) {
      return false;
    }
    const std::string_view promoted = is_integer ? "i64" : "double";
    const std::string_view cast = element == promoted                 ? "bitcast"
                                  : !is_integer                       ? "fpext"
                                  : contains("di", conversion.letter) ? "sext"
                                                                      : "zext";
    for (int i = 0; i < std::stoi(std::string(conversion.width)); ++i) {
      const std::string name = fmt::format("%kc.printed{}.{}", number_, arguments.size());
      instructions += fmt::format(
          "  {0}.narrow = extractelement {1}, i32 {2}\n  {0} = {3} {4} {0}.narrow to {5}\n", name,
          without_attributes(argument), i, cast, element, promoted);
      arguments.push_back(fmt::format("{} {}", promoted, name));
      format += fmt::format("{}%{}{}{}", i == 0 ? "" : ",", conversion.layout,
                            is_integer ? "ll" : "", conversion.letter);
    }
    return true;
  }

 private:
  std::size_t number_;
};

}  // namespace

std::optional<ScalarPrintf> without_vectors(std::string_view call, std::string_view ir,
                                            std::size_t number) {
  const std::size_t open = call.find('(', call.find("@printf("));
  const std::vector<std::string_view> arguments = text::bracketed_list(call, open);
  const std::string_view variable = arguments[0].substr(arguments[0].rfind(' ') + 1);
  const std::string_view definition = between(ir, fmt::format("\n{} = ", variable), "\n");
  // Its escapes, such as \0A, hide no character that matters here.
  const std::string_view literal = between(definition, "] c\"", "\"");
  if (literal.empty()) return std::nullopt;

  Rewriter rewriter(number);
  std::size_t next = 1;
  std::string_view rest = literal;
  for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos;) {
    rewriter.format += rest.substr(0, at);
    rest.remove_prefix(at);
    const Conversion conversion(rest);
    if (conversion.letter == "%") {
      rewriter.format += conversion.whole;
      continue;
    }
    if (next == arguments.size() || !rewriter.add(conversion, arguments[next])) return std::nullopt;
    ++next;
  }
  rewriter.format += rest;

  const std::size_t size = std::stoul(std::string(between(definition, "[", " "))) +
                           rewriter.format.size() - literal.size();
  const std::string name = fmt::format("@kc_format{}", number);
  rewriter.arguments.insert(rewriter.arguments.begin(), "ptr addrspace(1) " + name);
  return ScalarPrintf{
      fmt::format("{} = private addrspace(1) constant [{} x i8] c\"{}\"\n", name, size,
                  rewriter.format),
      fmt::format("{}{}({}{}", rewriter.instructions, call.substr(0, open),
                  fmt::join(rewriter.arguments, ", "), call.substr(call.rfind(')')))};
}

}  // namespace kc
