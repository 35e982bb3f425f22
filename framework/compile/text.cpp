#include "framework/compile/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cctype>

namespace kc::text {

constexpr std::size_t npos = std::string_view::npos;

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t at = text.find(open);
  if (at == npos) return {};
  text.remove_prefix(at + open.size());
  return text.substr(0, text.find(close));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

std::vector<std::string_view> bracketed_list(std::string_view text, std::size_t open) {
  std::vector<std::string_view> items;
  int depth = 1;
  bool in_string = false;
  for (std::size_t i = open + 1, start = i; i < text.size() && depth > 0; ++i) {
    const std::string_view c = text.substr(i, 1);
    if (c == "\"") in_string = !in_string;
    if (in_string) continue;
    depth += static_cast<int>(contains("([{<", c)) - static_cast<int>(contains(")]}>", c));
    if (depth == 0 || (depth == 1 && c == ",")) {
      const std::string_view item = trim(text.substr(start, i - start));
      if (!item.empty()) items.push_back(item);
      start = i + 1;
    }
  }
  return items;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string_view> words(std::string_view text) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
  };
  std::vector<std::string_view> found;
  for (auto begin = std::ranges::find_if(text, in_word); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), in_word);
    found.emplace_back(begin, end);
    begin = std::find_if(end, text.end(), in_word);
  }
  return found;
}

std::string demangle(std::string_view symbol) {
  std::string name(symbol);
  // A plain name such as "f" would read as the code of a type.
  if (!symbol.starts_with("_Z")) return name;
  return replace_all(boost::core::demangle(name.c_str()), "(anonymous namespace)::", "");
}

std::string bytes_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const unsigned char byte : bytes)
    fmt::format_to(std::back_inserter(literal), "\\{:o}", byte);
  return literal + '"';
}

}  // namespace kc::text
