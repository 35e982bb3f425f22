#include "selftests/instructions/table.h"

#include <cctype>
#include <stdexcept>

#include "framework/compile/text.h"

namespace kc::isa {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSets[] = {
    {"bits", "b16|b32|b64"},
    {"signed", "s16|s32|s64"},
    {"unsigned", "u16|u32|u64"},
    {"int", "u16|u32|u64|s16|s32|s64"},
    {"any", "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"},
    {"half", "f16|f16x2"},
    {"bfloat", "bf16|bf16x2"},
    {"rnd", "rn|rz|rm|rp"},
    {"irnd", "rni|rzi|rmi|rpi"},
};

constexpr std::pair<std::string_view, Rounding> kRoundings[] = {
    {"rna", Rounding::nearest_away}, {"rz", Rounding::toward_zero}, {"rzi", Rounding::toward_zero},
    {"rm", Rounding::down},          {"rmi", Rounding::down},       {"rp", Rounding::up},
    {"rpi", Rounding::up},
};

// Removes and returns what follows `mark`.
std::string take_after(std::string& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return "";
  std::string rest = text.substr(at + 1);
  text.resize(at);
  return rest;
}

Operand parse_operand(std::string text, const Form& form) {
  std::vector<std::string> types;
  for (const std::string& word : form.words) {
    if (type_named(word.substr(0, word.find('x'))).bits != 0) types.push_back(word);
  }
  Operand operand{.name = static_cast<char>(std::tolower(text[0])),
                  .in_memory = std::isupper(text[0]) != 0,
                  .domain = take_after(text, '~')};
  const std::string registers = take_after(text, '*');
  std::string type = take_after(text, ':');
  const bool is_wide = type == "wide";
  if (type.empty() || is_wide) type = types.at(types.size() - 1);
  if (type == "first") type = types.at(0);
  const std::string per_register = take_after(type, 'x');

  operand.type = type_named(type);
  if (operand.type.bits == 0) throw std::logic_error(form.opcode + ": no type " + type);
  if (is_wide) operand.type.bits *= 2;
  if (!per_register.empty()) operand.per_register = std::stoi(per_register);
  operand.is_vector = !registers.empty();
  if (operand.is_vector) operand.registers = std::stoi(registers);
  operand.flushes = text::contains(form.opcode, ".ftz") && operand.type.is_float() &&
                    (form.words[0] != "cvt" || type == "f32");
  return operand;
}

std::string spelling_of(const Operand& operand) {
  if (!operand.is_vector) return {operand.name};
  std::string list = "{";
  for (int i = 0; i < operand.registers; ++i) {
    list += operand.name + std::to_string(i) + (i + 1 < operand.registers ? ", " : "}");
  }
  return list;
}

Form make_form(const std::string& opcode, const Row& row, int warps) {
  Form form{.opcode = opcode, .code = row.code, .oracle = row.oracle, .sm = row.sm, .warps = warps};
  for (const std::string_view word : text::split(opcode, '.')) {
    form.words.emplace_back(word);
    for (const auto& [name, rounding] : kRoundings) {
      if (word == name) form.rounding = rounding;
    }
  }
  std::string in_order;
  for (const std::string_view spec : text::split(row.operands, ' ')) {
    const Operand& operand = form.operands.emplace_back(parse_operand(std::string(spec), form));
    form.code = text::replace_all(form.code, std::string{'$', operand.name}, spelling_of(operand));
    in_order += (in_order.empty() ? " " : ", ") + spelling_of(operand);
    if (operand.domain == "every") form.warps = (1 << 16) / kLanes;
  }
  form.code =
      row.code.empty() ? opcode + in_order + ";" : text::replace_all(form.code, "$op", opcode);
  return form;
}

}  // namespace

std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t open = pattern.find('<');
  if (open == std::string::npos) return {pattern};
  std::string_view choices = text::between(pattern, "<", ">");
  const std::vector<std::string> tails = expand(pattern.substr(open + choices.size() + 2));
  for (const auto& [name, members] : kSets) {
    if (choices == name) choices = members;
  }
  std::vector<std::string> opcodes;
  for (const std::string_view choice : text::split(choices, '|')) {
    for (const std::string& tail : tails) {
      opcodes.push_back(pattern.substr(0, open).append(choice).append(tail));
    }
  }
  return opcodes;
}

void Table::add(const Row& row) {
  for (const std::string& opcode : expand(row.opcodes)) {
    forms_.push_back(make_form(opcode, row, warps_));
  }
}

void Table::add(std::initializer_list<Row> rows) {
  for (const Row& row : rows) add(row);
}

}  // namespace kc::isa
