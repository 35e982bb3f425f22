#include "framework/ptx/operands.h"

#include <bit>
#include <charconv>

namespace kc::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::uint64_t kWarpSize = 32;

Operand parse_number(Lexer& lexer) {
  const std::string_view text = lexer.peek().text;
  const char* const end = text.data() + text.size();
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  Operand number;
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Kind::f32 : Kind::f64;
    if (text.size() != (prefix == 'f' ? 10 : 18) ||
        std::from_chars(text.data() + 2, end, number.value, 16).ptr != end) {
      lexer.fail_expecting("0f and 8 hexadecimal digits, or 0d and 16");
    }
  } else if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec != std::errc() || parsed.ptr != end) lexer.fail_expecting("a number");
    number = {.kind = Kind::f64, .value = std::bit_cast<std::uint64_t>(value)};
  } else {
    return {.value = lexer.expect_integer()};
  }
  lexer.next();
  return number;
}

Operand parse_unary(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  if (lexer.at(Token::Kind::number)) return parse_number(lexer);
  if (lexer.accept("WARP_SZ")) return {.value = kWarpSize};
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("-")) {
    Operand operand = parse_unary(lexer);
    if (operand.kind == Kind::integer) {
      operand.value = 0 - operand.value;
    } else {
      operand.value ^= std::uint64_t{1} << (operand.kind == Kind::f32 ? 31 : 63);
    }
    return operand;
  }
  if (lexer.accept("~")) {
    Operand operand = parse_unary(lexer);
    if (operand.kind != Kind::integer) lexer.fail("'~' takes an integer");
    return {.value = ~operand.value};
  }
  if (!lexer.accept("(")) lexer.fail_expecting("an operand");
  Operand inner = parse_constant(lexer);
  lexer.expect(")");
  return inner;
}

// 0 for what is not an operator that we evaluate.
int precedence_of(std::string_view text) {
  if (text == "*") return 6;
  if (text == "+" || text == "-") return 5;
  if (text == "<<") return 4;
  return text == "&" ? 3 : text == "^" ? 2 : text == "|" ? 1 : 0;
}

std::uint64_t apply(char operation, std::uint64_t left, std::uint64_t right) {
  switch (operation) {
    case '*':
      return left * right;
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '<':
      return right < 64 ? left << right : 0;
    case '&':
      return left & right;
    case '^':
      return left ^ right;
    default:
      return left | right;
  }
}

Operand parse_binary(Lexer& lexer, int above) {
  Operand left = parse_unary(lexer);
  while (precedence_of(lexer.peek().text) > above) {
    const std::string_view operation = lexer.next().text;
    const Operand right = parse_binary(lexer, precedence_of(operation));
    if (left.kind != Kind::integer || right.kind != Kind::integer) {
      lexer.fail("arithmetic on floating-point constants is not supported");
    }
    left.value = apply(operation[0], left.value, right.value);
  }
  return left;
}

Operand parse_items(Lexer& lexer, Kind kind, std::string_view close) {
  Operand operand{.kind = kind};
  if (kind == Kind::list && lexer.accept(close)) return operand;
  do {
    operand.items.push_back(parse_operand(lexer, false));
  } while (lexer.accept(","));
  lexer.expect(close);
  return operand;
}

Operand parse_name(Lexer& lexer) {
  Operand operand{.kind = Kind::name, .negated = lexer.accept("!")};
  operand.name = lexer.expect(Token::Kind::word, "a name");
  operand.value = parse_offset(lexer);
  return operand;
}

}  // namespace

Operand parse_constant(Lexer& lexer) { return parse_binary(lexer, 0); }

std::uint64_t parse_offset(Lexer& lexer) {
  if (!lexer.at("+") && !lexer.at("-")) return 0;
  const Operand offset = parse_constant(lexer);
  if (offset.kind != Kind::integer) lexer.fail("an offset must be an integer");
  return offset.value;
}

Operand parse_operand(Lexer& lexer, bool in_call) {
  const Lexer::Nesting nesting(lexer);
  if (lexer.accept("[")) return parse_items(lexer, Kind::address, "]");
  if (in_call && lexer.accept("(")) return parse_items(lexer, Kind::list, ")");
  const bool is_name = lexer.at("!") || (lexer.at(Token::Kind::word) && !lexer.at("WARP_SZ"));
  if (!is_name && !lexer.at("{")) return parse_constant(lexer);

  Operand first = lexer.accept("{") ? parse_items(lexer, Kind::vector, "}") : parse_name(lexer);
  if (!lexer.accept("|")) return first;
  return {.kind = Kind::pair, .items = {std::move(first), parse_name(lexer)}};
}

std::optional<std::uint64_t> bits_as(const Operand& constant, Type type) {
  const bool is_single = constant.kind == Kind::f32;
  if (type.kind != Type::Kind::floating || type.size == 2) {
    if (constant.kind == Kind::integer) {
      if (type.kind == Type::Kind::predicate) return constant.value != 0 ? 1 : 0;
      return constant.value;
    }
    if (type.kind == Type::Kind::floating || type.size < 4) return std::nullopt;
    if (type.size == (is_single ? 4 : 8)) return constant.value;
  }
  if (is_single && type.size == 4) return constant.value;  // Keeps a NaN's payload.
  const double value = constant.kind == Kind::integer
                           ? static_cast<double>(static_cast<std::int64_t>(constant.value))
                       : is_single
                           ? std::bit_cast<float>(static_cast<std::uint32_t>(constant.value))
                           : std::bit_cast<double>(constant.value);
  if (type.size == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

}  // namespace kc::ptx
