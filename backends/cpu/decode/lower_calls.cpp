#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <boost/core/demangle.hpp>

#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/parameters.h"
#include "backends/cpu/instructions/control.h"
#include "backends/cpu/instructions/device_library.h"
#include "framework/compile/ptx_kernel.h"

namespace kc::cpu {
namespace {

std::uint64_t words_in(const ptx::Variable& variable) { return (variable.size + 3) / 4; }

// Each argument as words, in the order in which they cross a call.
Registers read_words(FunctionBuilder& builder, const Operand& argument,
                     const ptx::Variable& formal) {
  const ptx::Variable* const variable = builder.find_variable(argument.name);
  Registers words;
  if (variable != nullptr && variable->space == Space::param) {
    for (std::uint64_t i = 0; i < words_in(*variable); ++i) {
      words.push_back(*load_parameter(builder, *variable, 4 * i, kWord));
    }
  } else if (formal.type.size == 8) {
    const Register value = builder.read(argument, formal.type);
    words = {builder.extract(value, kWord, 0), builder.extract(value, kWord, 32)};
  } else {
    words = {builder.read(argument, formal.type)};
  }
  if (words.size() != words_in(formal)) {
    throw Error(fmt::format("'{}' does not have the size of '{}'", argument.name, formal.name));
  }
  return words;
}

void send(FunctionBuilder& builder, std::span<const Operand> arguments,
          std::span<const ptx::Variable> formals) {
  for (std::size_t i = 0, next = 0; i < formals.size(); ++i) {
    for (const Register word : read_words(builder, arguments[i], formals[i])) {
      builder.move(builder.pool().transfer_word(next++), word);
    }
  }
}

void receive(FunctionBuilder& builder, std::span<const Operand> names,
             std::span<const ptx::Variable> formals) {
  std::size_t next = 0;
  const auto word = [&] { return builder.pool().transfer_word(next++); };
  for (std::size_t i = 0; i < formals.size(); ++i) {
    const ptx::Variable* const variable = builder.find_variable(names[i].name);
    if (variable != nullptr && variable->space == Space::param) {
      for (std::uint64_t k = 0; k < words_in(formals[i]); ++k) {
        store_parameter(builder, *variable, 4 * k, kWord, word());
      }
    } else if (formals[i].type.size == 8) {
      builder.write(names[i], builder.compute("$join.b64", {word(), word()}), formals[i].type);
    } else {
      builder.write(names[i], word(), formals[i].type);
    }
  }
}

std::vector<Operand> names_of(const std::vector<ptx::Variable>& variables) {
  std::vector<Operand> names;
  names.reserve(variables.size());
  for (const ptx::Variable& variable : variables) {
    names.push_back({.kind = Operand::Kind::name, .name = variable.name});
  }
  return names;
}

// A function that takes a parameter's address gets a copy in local memory.
void copy_to_local_memory(FunctionBuilder& builder, const ptx::Variable& parameter) {
  const bool address_is_taken =
      std::ranges::any_of(builder.function().body, [&](const auto& instruction) {
        return instruction.operands.size() == 2 && instruction.operands[1].name == parameter.name;
      });
  if (parameter.space != Space::param || !address_is_taken) return;
  const std::uint64_t address =
      builder.unit().variables.add(Space::local, {"", 4 * words_in(parameter)});
  builder.set_local_copy(parameter, address);
  for (std::uint64_t i = 0; i < words_in(parameter); ++i) {
    emit_access(builder, Role::store, Space::local,
                {builder.literal(address + 4 * i, kDoubleWord), 0}, kWord,
                {builder.parameter_word(parameter, i)});
  }
}

void call_driver_function(FunctionBuilder& builder, const ptx::Function& callee) {
  RegisterPool& pool = builder.pool();
  const auto pointer = [&](std::size_t word) {
    return builder.compute("$join.b64", {pool.transfer_word(word), pool.transfer_word(word + 1)});
  };
  if (callee.name == "vprintf") {
    builder.emit(print_formatted, Role::print, {pool.transfer_word(0)}, {pointer(0), pointer(2)});
  } else if (callee.name == "__assertfail") {
    builder.end_block(fail_assertion, {pointer(0)}, {}, builder.new_block());
  } else {
    throw Unsupported(fmt::format(
        "cpu does not provide '{}', and these sources do not define it",
        callee.name.starts_with("_Z") ? boost::core::demangle(callee.name.c_str()) : callee.name));
  }
}

void require_inside(const ptx::Variable& variable, std::uint64_t offset, Type type) {
  if (offset >= variable.size || offset + type.size > 4 * words_in(variable) ||
      offset % std::min<int>(type.size, 4) != 0) {
    throw Error(fmt::format("the access is outside '{}', or misaligned", variable.name));
  }
}

}  // namespace

std::optional<Register> load_parameter(FunctionBuilder& builder, const ptx::Variable& variable,
                                       std::uint64_t offset, Type type) {
  Code& code = builder.unit().code;
  const auto index = builder.kernel_parameter_index(variable);
  const bool is_launch =
      variable.name == kOpenClLaunchVariable && variable.size == kOpenClLaunchBytes;
  if (!index && !is_launch && variable.space != Space::param) return std::nullopt;
  require_inside(variable, offset, type);

  if (index || is_launch) {
    return builder.pool().preset({.kind = Preset::Kind::parameter,
                                  .value = (index ? code.parameters[*index].offset : 0) + offset,
                                  .size = type.size,
                                  .is_signed = type.kind == Type::Kind::signed_int});
  }
  const Register word = builder.parameter_word(variable, offset / 4);
  if (type.size < 8) return builder.extract(word, type, static_cast<int>(offset % 4 * 8));
  return builder.compute("$join.b64", {word, builder.parameter_word(variable, offset / 4 + 1)});
}

void store_parameter(FunctionBuilder& builder, const ptx::Variable& variable, std::uint64_t offset,
                     Type type, Register value) {
  if (builder.kernel_parameter_index(variable)) throw Error("a kernel's parameters are read-only");
  require_inside(variable, offset, type);
  const Register word = builder.parameter_word(variable, offset / 4);
  if (type.size == 8) {
    builder.move(word, builder.extract(value, kWord, 0));
    builder.move(builder.parameter_word(variable, offset / 4 + 1),
                 builder.extract(value, kWord, 32));
  } else if (type.size == 4 || type.size == variable.size) {
    builder.move(word, value);
  } else {
    builder.move(word, builder.compute("bfi.b32", {value, word, builder.literal(offset % 4 * 8),
                                                   builder.literal(bits_in(type))}));
  }
}

void enter_function(FunctionBuilder& builder) {
  const ptx::Function& function = builder.function();
  if (function.is_entry) return;
  builder.move(builder.hidden_register("return"), builder.pool().return_address());
  receive(builder, names_of(function.parameters), function.parameters);
  for (const ptx::Variable& parameter : function.parameters)
    copy_to_local_memory(builder, parameter);
}

void leave_function(FunctionBuilder& builder, int next_block) {
  const ptx::Function& function = builder.function();
  if (function.is_entry) return builder.end_block(exit_threads, {}, {}, next_block);
  send(builder, names_of(function.results), function.results);
  builder.end_block(return_to_caller, {builder.hidden_register("return")}, {}, next_block);
}

void lower_call(FunctionBuilder& builder, Opcode& opcode) {
  opcode.take("uni");
  std::span<const Operand> operands = builder.operands(1, 4);
  const auto take_list = [&]() -> std::span<const Operand> {
    if (operands.empty() || operands[0].kind != Operand::Kind::list) return {};
    return std::exchange(operands, operands.subspan(1))[0].items;
  };
  const std::span<const Operand> results = take_list();
  const ptx::Function* const callee =
      operands.empty() ? nullptr : builder.unit().module.find_function(operands[0].name);
  if (callee == nullptr) throw Unsupported("cpu does not support calls through function pointers");
  operands = operands.subspan(1);
  const std::span<const Operand> arguments = take_list();
  if (callee->is_entry || arguments.size() != callee->parameters.size() ||
      results.size() != callee->results.size()) {
    throw Error(fmt::format("this is not a call that '{}' can take", callee->name));
  }

  send(builder, arguments, callee->parameters);
  if (callee->is_defined) {
    const std::size_t entry = builder.unit().entry_of(*callee);
    builder.emit(call_function, Role::call, {builder.pool().return_address()}, {}).callee = entry;
  } else {
    call_driver_function(builder, *callee);
  }
  receive(builder, results, callee->results);
}

}  // namespace kc::cpu
