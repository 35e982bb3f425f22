#include "framework/ptx/lexer.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <charconv>

namespace kc::ptx {
namespace {

constexpr int kMaxNesting = 200;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}
constexpr bool continues_name(char c) { return is_letter(c) || is_digit(c); }

}  // namespace

Lexer::Lexer(std::string_view text, std::string_view name) : text_(text), name_(name) {
  if (text_.starts_with("\xEF\xBB\xBF")) position_ = 3;
  next();
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (lexer_.depth_ == kMaxNesting) lexer_.fail(fmt::format("nested over {} deep", kMaxNesting));
  ++lexer_.depth_;
}

char Lexer::at_offset(std::size_t ahead) const {
  return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    // Some tools save the NUL that ends the text in memory.
    if (c == ' ' || (c >= '\t' && c <= '\r') || (c == '\0' && position_ + 1 == text_.size())) {
      line_ += c == '\n' ? 1 : 0;
      ++position_;
    } else if (c == '/' && at_offset(1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && at_offset(1) == '*') {
      const std::size_t end = text_.find("*/", position_ + 2);
      token_.line = line_;
      if (end == std::string_view::npos) fail("this comment is never closed");
      line_ += static_cast<int>(std::count(&text_[position_], &text_[end], '\n'));
      position_ = end + 2;
    } else {
      return;
    }
  }
}

void Lexer::skip_name(bool with_dots) {
  for (++position_;; ++position_) {
    if (at_offset(0) == ':' && at_offset(1) == ':') {
      ++position_;
    } else if (!continues_name(at_offset(0)) &&
               !(with_dots && at_offset(0) == '.' && continues_name(at_offset(1)))) {
      return;
    }
  }
}

void Lexer::skip_number() {
  const bool decimal = at_offset(0) != '0' || !is_letter(at_offset(1));
  while (continues_name(at_offset(0)) || at_offset(0) == '.') {
    const bool signed_exponent = decimal && (at_offset(0) == 'e' || at_offset(0) == 'E') &&
                                 (at_offset(1) == '+' || at_offset(1) == '-');
    position_ += signed_exponent ? 2 : 1;
  }
}

void Lexer::skip_string() {
  for (++position_; at_offset(0) != '"'; position_ += at_offset(0) == '\\' ? 2 : 1) {
    if (position_ >= text_.size() || at_offset(0) == '\n') fail("this string is never closed");
  }
  ++position_;
}

Token::Kind Lexer::skip_token() {
  if (position_ >= text_.size()) return Token::Kind::end;
  const char c = at_offset(0);
  if (is_letter(c) || (c == '%' && continues_name(at_offset(1)))) {
    skip_name(true);
    return Token::Kind::word;
  }
  if (c == '.' && is_letter(at_offset(1))) {
    skip_name(false);
    return Token::Kind::directive;
  }
  if (is_digit(c) || (c == '.' && is_digit(at_offset(1)))) {
    skip_number();
    return Token::Kind::number;
  }
  if (c == '"') {
    skip_string();
    return Token::Kind::string;
  }
  if (c < '!' || c > '~') {
    fail(fmt::format("byte {:#04x} is not PTX, which is ASCII text", static_cast<std::uint8_t>(c)));
  }
  position_ += (c == '<' || c == '>') && at_offset(1) == c ? 2 : 1;
  return Token::Kind::punctuation;
}

Token Lexer::next() {
  const Token current = token_;
  skip_blanks();
  const std::size_t begin = position_;
  token_.line = line_;
  token_.kind = skip_token();
  token_.text = text_.substr(begin, position_ - begin);
  return current;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return next().text;
}

std::uint64_t Lexer::expect_integer(std::uint64_t limit) {
  if (!at(Token::Kind::number)) fail_expecting("an integer");
  std::string_view digits = token_.text;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char prefix = digits[1];
    base = prefix == 'x' || prefix == 'X' ? 16 : prefix == 'b' || prefix == 'B' ? 2 : 8;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) fail_expecting("an integer of 64 bits");
  if (value > limit) fail(fmt::format("{} is above the limit of {}", value, limit));
  next();
  return value;
}

std::string Lexer::expect_string() {
  const std::string_view quoted = expect(Token::Kind::string, "a string");
  const std::string_view body = quoted.substr(1, quoted.size() - 2);
  std::string text;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\') {
      text += body[i];
      continue;
    }
    // Compilers write each byte outside ASCII as three octal digits.
    const std::string_view digits = body.substr(++i, 3);
    std::uint8_t byte = 0;
    const auto octal = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8);
    if (octal.ec == std::errc()) {
      text += static_cast<char>(byte);
      i += octal.ptr - digits.data() - 1;
    } else {
      text += body[i] == 't' ? '\t' : body[i] == 'n' ? '\n' : body[i];
    }
  }
  return text;
}

void Lexer::skip_braces() {
  expect("{");
  while (!accept("}")) {
    if (at(Token::Kind::end)) fail_expecting("'}'");
    next();
  }
}

void Lexer::fail(std::string_view cause) const {
  throw Error(fmt::format("{}:{}: {}", name_, token_.line, cause));
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::end)) fail(fmt::format("expected {}, but the text ends", what));
  fail(fmt::format("expected {}, but found '{}'", what, token_.text.substr(0, 60)));
}

}  // namespace kc::ptx
