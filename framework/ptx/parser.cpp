#include "framework/ptx/parser.h"

#include <fmt/core.h>

#include <tuple>

#include "framework/ptx/declarations.h"
#include "framework/ptx/lexer.h"
#include "framework/ptx/operands.h"

namespace kc::ptx {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::string_view name) : lexer_(text, name) {}

  Module parse() && {
    if (!lexer_.accept(".version")) lexer_.fail_expecting("'.version', which begins PTX");
    module_.version = lexer_.expect(Token::Kind::number, "a version");
    while (!lexer_.at(Token::Kind::end)) parse_module_statement();
    return std::move(module_);
  }

 private:
  using Position = std::tuple<int, int, int>;  // File, line and column.

  int expect_int() { return static_cast<int>(lexer_.expect_integer(INT32_MAX)); }
  std::string expect_name() { return std::string(lexer_.expect(Token::Kind::word, "a name")); }

  void skip_statement() {
    while (!lexer_.accept(";")) {
      if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("';'");
      lexer_.next();
    }
  }

  void parse_module_statement() {
    if (lexer_.accept(".target")) {
      module_.target = expect_name();
      while (lexer_.accept(",")) expect_name();
    } else if (lexer_.accept(".address_size")) {
      module_.address_size = expect_int();
    } else if (lexer_.accept(".section")) {
      lexer_.expect(Token::Kind::directive, "a section's name");
      lexer_.skip_braces();
    } else if (lexer_.accept(".alias")) {
      const std::string alias = expect_name();
      lexer_.expect(",");
      module_.aliases[alias] = expect_name();
      lexer_.expect(";");
    } else if (!parse_annotation()) {
      const bool is_extern = lexer_.accept(".extern");
      while (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common")) {
      }
      if (lexer_.at(".entry") || lexer_.at(".func")) return parse_function();
      if (!at_declaration(lexer_)) lexer_.fail_expecting("a kernel, a function or a variable");
      parse_variables(lexer_, is_extern, module_.variables);
    }
  }

  // The directives that may stand both inside and outside a function.
  bool parse_annotation() {
    if (lexer_.accept(".loc")) {
      parse_source_line();
    } else if (lexer_.accept(".file")) {
      parse_file();
    } else if (lexer_.accept(".pragma")) {
      skip_statement();
    } else {
      return false;
    }
    return true;
  }

  void parse_file() {
    std::string& path = module_.files[expect_int()];
    path = lexer_.expect_string();
    if (lexer_.at(Token::Kind::string)) {  // LLVM may give the folder first.
      const std::string name = lexer_.expect_string();
      path = name.starts_with('/') ? name : path + "/" + name;
    }
    while (lexer_.accept(",")) lexer_.expect_integer();
  }

  Position parse_position() { return {expect_int(), expect_int(), expect_int()}; }

  int add_source_line(const Position& position, int inlined_at) {
    module_.source_lines.push_back({std::get<0>(position), std::get<1>(position), inlined_at});
    return latest_at_[position] = static_cast<int>(module_.source_lines.size()) - 1;
  }

  void parse_source_line() {
    const Position position = parse_position();
    int inlined_at = -1;
    while (lexer_.accept(",")) {
      if (lexer_.accept("function_name")) {
        lexer_.next();
        parse_offset(lexer_);
        continue;
      }
      lexer_.expect("inlined_at");
      // The caller's own .loc came earlier, and says where that was inlined in turn.
      const Position caller = parse_position();
      const auto known = latest_at_.find(caller);
      inlined_at = known != latest_at_.end() ? known->second : add_source_line(caller, -1);
    }
    source_line_ = add_source_line(position, inlined_at);
  }

  void parse_function() {
    Function function{.line = lexer_.peek().line};
    function.is_entry = lexer_.next().text == ".entry";
    if (!function.is_entry) function.results = parse_parameters(lexer_);
    function.name = expect_name();
    function.parameters = parse_parameters(lexer_);
    while (lexer_.at(Token::Kind::directive) && !at_declaration(lexer_)) {
      if (parse_annotation()) continue;
      auto& numbers = function.directives[std::string(lexer_.next().text.substr(1))];
      while (lexer_.at(Token::Kind::number)) {
        numbers.push_back(lexer_.expect_integer(UINT32_MAX));
        lexer_.accept(",");
      }
    }
    if (!lexer_.accept(";")) {
      function.is_defined = true;
      source_line_ = -1;
      latest_at_.clear();
      parse_scope(function, -1);
    }
    add_function(std::move(function));
  }

  void add_function(Function function) {
    const auto [known, is_new] =
        module_.function_index.emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.is_defined) {
      Function& earlier = module_.functions[known->second];
      if (earlier.is_defined) lexer_.fail(fmt::format("'{}' is defined twice", function.name));
      earlier = std::move(function);
    }
  }

  void parse_scope(Function& function, int parent) {
    const Lexer::Nesting nesting(lexer_);
    lexer_.expect("{");
    const int scope = static_cast<int>(function.scopes.size());
    function.scopes.push_back({.parent = parent});
    while (!lexer_.accept("}")) {
      if (lexer_.at("{")) {
        parse_scope(function, scope);
      } else if (lexer_.at(Token::Kind::word) || lexer_.at("@")) {
        parse_statement(function, scope);
      } else if (!lexer_.accept(";") && !parse_annotation()) {
        const bool is_extern = lexer_.accept(".extern");
        if (!at_declaration(lexer_)) lexer_.fail_expecting("an instruction or a declaration");
        parse_variables(lexer_, is_extern, function.scopes[scope].variables);
      }
    }
  }

  void parse_statement(Function& function, int scope) {
    Instruction instruction{
        .scope = scope, .source_line = source_line_, .line = lexer_.peek().line};
    if (lexer_.accept("@")) {
      instruction.guard = {
          .kind = Operand::Kind::name, .negated = lexer_.accept("!"), .name = expect_name()};
    }
    instruction.opcode = lexer_.expect(Token::Kind::word, "an instruction");
    if (!instruction.guard && lexer_.accept(":")) {
      return parse_label(function, function.scopes[scope], instruction.opcode);
    }
    // Inline assembly sometimes puts a space before a modifier.
    while (lexer_.at(Token::Kind::directive)) instruction.opcode += lexer_.next().text;
    if (!lexer_.at(";")) {
      do {
        instruction.operands.push_back(
            parse_operand(lexer_, instruction.opcode.starts_with("call")));
      } while (lexer_.accept(","));
    }
    lexer_.expect(";");
    function.body.push_back(std::move(instruction));
  }

  void parse_label(const Function& function, Scope& scope, const std::string& name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      skip_statement();
    } else if (lexer_.accept(".branchtargets")) {
      do {
        scope.branch_targets[name].push_back(expect_name());
      } while (lexer_.accept(","));
      lexer_.expect(";");
    } else if (!scope.labels.emplace(name, function.body.size()).second) {
      lexer_.fail(fmt::format("the label '{}' is defined twice", name));
    }
  }

  Lexer lexer_;
  Module module_;
  std::map<Position, int> latest_at_;
  int source_line_ = -1;
};

}  // namespace

Module parse(std::string_view text, std::string_view name) { return Parser(text, name).parse(); }

}  // namespace kc::ptx
