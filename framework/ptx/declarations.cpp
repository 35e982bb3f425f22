#include "framework/ptx/declarations.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "framework/ptx/operands.h"

namespace kc::ptx {
namespace {

constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 36;
constexpr std::uint64_t kMaxInitialBytes = std::uint64_t{1} << 26;
constexpr std::uint64_t kMaxAlignment = 1 << 20;

std::uint32_t parse_alignment(Lexer& lexer) {
  const std::uint64_t alignment = lexer.expect_integer(kMaxAlignment);
  if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
  return static_cast<std::uint32_t>(alignment);
}

// Everything before the name.
Variable parse_qualifiers(Lexer& lexer) {
  if (!at_declaration(lexer)) lexer.fail_expecting("a state space, such as .param");
  Variable variable{.alignment = 0, .line = lexer.peek().line};
  variable.space = *space_named(lexer.next().text.substr(1));
  while (lexer.at(Token::Kind::directive)) {
    const std::string_view word = lexer.next().text.substr(1);
    if (word == "align") {
      const std::uint32_t alignment = parse_alignment(lexer);
      // After .ptr it describes what is pointed to.
      if (!variable.is_pointer) variable.alignment = alignment;
    } else if (word == "v2" || word == "v4") {
      variable.vector_width = word == "v2" ? 2 : 4;
    } else if (word == "ptr") {
      variable.is_pointer = true;
    } else if (word == "attribute") {
      lexer.expect("(");
      lexer.expect(".managed");
      lexer.expect(")");
    } else if (const auto type = type_named(word)) {
      variable.type = *type;
    } else if (!variable.is_pointer || !space_named(word)) {
      lexer.fail(fmt::format("'.{}' is not a type or a qualifier", word));
    }
  }
  if (variable.type.size == 0) lexer.fail_expecting("a type");
  variable.size = std::uint64_t{variable.type.size} * variable.vector_width;
  if (variable.alignment == 0) variable.alignment = static_cast<std::uint32_t>(variable.size);
  return variable;
}

// Reads `name`, `name<8>` or `name[2][3]`. Returns the bytes in one item at each level of braces.
std::vector<std::uint64_t> parse_declarator(Lexer& lexer, Variable& variable) {
  variable.name = lexer.expect(Token::Kind::word, "a name");
  if (lexer.accept("<")) {
    // `%r<0>` declares nothing, and must not read as the single name `%r`.
    variable.count = std::max<std::uint32_t>(lexer.expect_integer(INT32_MAX), 1);
    lexer.expect(">");
  }
  std::vector<std::uint64_t> extents;
  while (lexer.accept("[")) {
    variable.is_array = true;
    extents.push_back(lexer.at("]") ? 0 : parse_constant(lexer).value);
    lexer.expect("]");
  }
  std::vector<std::uint64_t> item_sizes;
  if (variable.vector_width > 1) item_sizes.push_back(variable.type.size);
  for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
    item_sizes.push_back(variable.size);
    if (variable.size != 0 && *extent > kMaxVariableBytes / variable.size) {
      lexer.fail(fmt::format("'{}' is above the limit of 64 GiB", variable.name));
    }
    variable.size *= *extent;
  }
  std::ranges::reverse(item_sizes);
  return item_sizes;
}

InitialAddress parse_address(Lexer& lexer) {
  InitialAddress address{.generic = lexer.accept("generic")};
  if (address.generic) lexer.expect("(");
  address.symbol = lexer.expect(Token::Kind::word, "a name");
  if (address.generic) lexer.expect(")");
  address.addend = parse_offset(lexer);
  return address;
}

void parse_element(Lexer& lexer, Variable& variable, std::uint64_t at) {
  const std::uint64_t end = at + variable.type.size;
  if (variable.size != 0 && end > variable.size) {
    lexer.fail(fmt::format("'{}' has more initial values than elements", variable.name));
  }
  if (end > kMaxInitialBytes) lexer.fail("this initialiser is above the limit of 64 MiB");
  if (variable.type.size > 8) lexer.fail("a .b128 initialiser is not supported");
  if (variable.initial_bytes.size() < end) variable.initial_bytes.resize(end);

  InitialAddress address;
  if (lexer.at(Token::Kind::word)) {
    address = parse_address(lexer);
    address.size = variable.type.size;
  } else {
    const auto bits = bits_as(parse_constant(lexer), variable.type);
    if (!bits) lexer.fail("this constant does not have the variable's type");
    if (!lexer.accept("(")) {
      std::memcpy(&variable.initial_bytes[at], &*bits, variable.type.size);
      return;
    }
    // `0xFF00(name)` picks one byte of an address.
    address = parse_address(lexer);
    address.first_byte = static_cast<std::uint8_t>(std::countr_zero(*bits) / 8 % 8);
    address.size = 1;
    lexer.expect(")");
  }
  address.at = at;
  variable.initial_addresses.push_back(std::move(address));
}

void parse_initializer(Lexer& lexer, Variable& variable,
                       const std::vector<std::uint64_t>& item_sizes, std::size_t level,
                       std::uint64_t at) {
  const Lexer::Nesting nesting(lexer);
  if (level == item_sizes.size()) return parse_element(lexer, variable, at);
  lexer.expect("{");
  if (lexer.accept("}")) return;
  do {
    parse_initializer(lexer, variable, item_sizes, level + 1, at);
    at += item_sizes[level];
  } while (lexer.accept(","));
  lexer.expect("}");
}

}  // namespace

bool at_declaration(const Lexer& lexer) {
  return lexer.at(Token::Kind::directive) && space_named(lexer.peek().text.substr(1));
}

void parse_variables(Lexer& lexer, bool is_extern, std::vector<Variable>& variables) {
  Variable qualified = parse_qualifiers(lexer);
  qualified.is_extern = is_extern;
  do {
    Variable& variable = variables.emplace_back(qualified);
    const std::vector<std::uint64_t> item_sizes = parse_declarator(lexer, variable);
    if (!lexer.accept("=")) continue;
    if (variable.type.kind == Type::Kind::opaque) {
      lexer.skip_braces();
      continue;
    }
    parse_initializer(lexer, variable, item_sizes, 0, 0);
    if (variable.size == 0) variable.size = variable.initial_bytes.size();
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parse_declarator(lexer, parameters.emplace_back(parse_qualifiers(lexer)));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

}  // namespace kc::ptx
