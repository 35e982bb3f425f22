#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// PTX as it is written. Nothing here knows what an instruction means.
namespace kc::ptx {

enum class Space : std::uint8_t { generic, reg, global, shared, local, constant, param };

struct Type {
  enum class Kind : std::uint8_t { bits, unsigned_int, signed_int, floating, predicate, opaque };

  Kind kind = Kind::bits;
  std::uint8_t size = 0;  ///< In bytes.
};

/// These two take a name without its dot, such as "u32" or "shared".
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

struct Operand {
  enum class Kind : std::uint8_t {
    name,     ///< `name + value`: a register, variable, label or function, or the sink `_`.
    integer,  ///< `value`
    f32,      ///< `value` holds the bits.
    f64,
    address,  ///< `[items...]`
    vector,   ///< `{items...}`
    list,     ///< `(items...)`
    pair,     ///< `items[0]|items[1]`
  };

  Kind kind = Kind::integer;
  bool negated = false;  ///< `!name`
  std::string name;
  std::uint64_t value = 0;
  std::vector<Operand> items;
};

/// An address among a variable's initial bytes.
struct InitialAddress {
  std::uint64_t at = 0;  ///< Byte offset in the variable.
  std::string symbol;
  std::uint64_t addend = 0;
  bool generic = false;
  std::uint8_t first_byte = 0;  ///< The part of the address that is stored.
  std::uint8_t size = 8;
};

struct Variable {
  std::string name;
  Space space = Space::reg;
  Type type;
  std::uint32_t vector_width = 1;
  std::uint32_t alignment = 1;
  std::uint64_t size = 0;   ///< In bytes; 0 for `name[]` with no initialiser.
  std::uint32_t count = 0;  ///< `%r<count>` declares `%r0` and onwards; 0 for a single name.
  bool is_array = false;
  bool is_extern = false;
  bool is_pointer = false;               ///< A parameter with `.ptr`.
  std::vector<std::byte> initial_bytes;  ///< May be shorter than `size`; the rest is zero.
  std::vector<InitialAddress> initial_addresses;
  int line = 0;
};

/// A `.loc`.
struct SourceLine {
  int file = 0;
  int line = 0;
  int inlined_at = -1;  ///< Index into `Module::source_lines`, of the call that this line is under.
};

struct Instruction {
  std::string opcode;  ///< With its modifiers, such as "ld.global.f32".
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  int scope = 0;         ///< Index into `Function::scopes`.
  int source_line = -1;  ///< Index into `Module::source_lines`; -1 before any `.loc`.
  int line = 0;          ///< In the PTX text.
};

/// The names that one pair of braces declares.
struct Scope {
  int parent = -1;
  std::vector<Variable> variables;
  std::map<std::string, std::size_t, std::less<>> labels;  ///< To an index into the body.
  std::map<std::string, std::vector<std::string>, std::less<>> branch_targets;
};

struct Function {
  std::string name;
  bool is_entry = false;
  bool is_defined = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  /// Such as "maxntid" and "reqntid", with their numbers.
  std::map<std::string, std::vector<std::uint64_t>, std::less<>> directives;
  std::vector<Scope> scopes;  ///< The first is the body's own.
  std::vector<Instruction> body;
  int line = 0;
};

struct Module {
  std::string version;  ///< Such as "7.8".
  std::string target;   ///< Such as "sm_80".
  int address_size = 32;
  std::map<int, std::string> files;
  std::vector<SourceLine> source_lines;
  std::vector<Variable> variables;
  std::vector<Function> functions;  ///< One for each name; a definition replaces its declaration.
  std::map<std::string, std::size_t, std::less<>> function_index;  ///< Into `functions`, by name.
  std::map<std::string, std::string, std::less<>> aliases;

  /// Follows `.alias`. Null when there is none.
  const Function* find_function(std::string_view name) const;
};

}  // namespace kc::ptx
