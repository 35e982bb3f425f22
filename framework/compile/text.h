#pragma once

#include <string>
#include <string_view>
#include <vector>

/// For reading what compilers write.
namespace kc::text {

std::string_view trim(std::string_view text);

/// What follows the first `open`, up to the next `close` or the end. Empty without `open`.
std::string_view between(std::string_view text, std::string_view open, std::string_view close);

std::vector<std::string_view> split(std::string_view text, char separator);

/// The trimmed items of the comma-separated list that follows the bracket at `open`.
std::vector<std::string_view> bracketed_list(std::string_view text, std::size_t open);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The identifiers and numbers in `text`.
std::vector<std::string_view> words(std::string_view text);

/// A symbol as C++ spells it, without anonymous namespaces. Unchanged unless it is mangled.
std::string demangle(std::string_view symbol);

/// A C++ string literal that holds any bytes.
std::string bytes_literal(std::string_view bytes);

}  // namespace kc::text
