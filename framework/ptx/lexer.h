#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kc::ptx {

struct Token {
  /// A word keeps its dotted parts, as in "ld.global.f32" and "%tid.x". A directive is one part.
  enum class Kind { end, word, directive, number, string, punctuation };

  Kind kind = Kind::end;
  std::string_view text;
  int line = 1;
};

/// Reads PTX one token ahead. Whatever expects a token throws `Error` on another.
class Lexer {
 public:
  Lexer(std::string_view text, std::string_view name);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  /// An integer literal of at most `limit`.
  std::uint64_t expect_integer(std::uint64_t limit = UINT64_MAX);
  /// A string literal, with its escapes resolved.
  std::string expect_string();
  /// Skips `{ ... }` without reading it.
  void skip_braces();

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Bounds recursion, so that no input can overflow the stack.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  char at_offset(std::size_t ahead) const;
  void skip_blanks();
  void skip_name(bool with_dots);
  void skip_number();
  void skip_string();
  Token::Kind skip_token();

  std::string_view text_;
  std::string_view name_;
  std::size_t position_ = 0;
  int line_ = 1;
  int depth_ = 0;
  Token token_;
};

}  // namespace kc::ptx
