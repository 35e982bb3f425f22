#include "backends/cpu/machine/device_memory.h"

#include <algorithm>

#include "framework/core/parts.h"

namespace kc::cpu {
namespace {

constexpr std::size_t kPageBytes = 4096;

// Nothing writes through an array that is not writable.
std::span<std::byte> as_array(std::span<const std::byte> bytes) {
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

DeviceMemory::DeviceMemory(const Code& code, const Setup& setup,
                           const std::vector<bool>& is_left_blank)
    : first_buffer_(code.variables_in(Space::global).size()), written_(setup.buffers.size()) {
  const auto append = [&](Space space, std::span<const std::byte> bytes) -> Array& {
    return append_array(arrays_[static_cast<int>(space)], space, as_array(bytes));
  };
  for (const Space space : {Space::global, Space::constant}) {
    for (const Variable& variable : code.variables_in(space)) {
      const std::span<std::byte> bytes = variables_.emplace_back(variable.size).bytes();
      std::fill(std::ranges::copy(variable.initial_bytes, bytes.begin()).out, bytes.end(),
                std::byte{0});
      append(space, bytes).is_writable = space == Space::global;
    }
  }
  for (const Code::Parameter& parameter : code.parameters) {
    append(Space::param, std::span(setup.parameters).subspan(parameter.offset, parameter.size));
  }
  for (std::size_t i = 0; i < setup.buffers.size(); ++i) {
    Array& array = append(Space::global, setup.buffers[i].contents->bytes());
    if (setup.buffers[i].is_written)
      replace_by_copy(array, i < is_left_blank.size() && is_left_blank[i]);
  }
  for (const Setup::Binding& binding : setup.bindings) put_buffer_in_variable(code, binding);
}

// The checks know an array by its index, so they take the variable for its buffer.
void DeviceMemory::put_buffer_in_variable(const Code& code, const Setup::Binding& binding) {
  for (const Space space : {Space::global, Space::constant}) {
    const std::vector<Variable>& variables = code.variables_in(space);
    const auto found = std::ranges::find(variables, binding.symbol, &Variable::symbol);
    if (found == variables.end()) continue;
    const std::size_t slot = found - variables.begin();
    Array& array = arrays(space)[slot];
    array = arrays(Space::global)[first_buffer_ + binding.buffer];
    array.address = address_of(space, slot);
  }
}

void DeviceMemory::quieten_constants(const std::function<bool(const Array&)>& is_all_defined) {
  for (std::vector<Array>& space : arrays_) {
    for (Array& array : space) {
      array.has_quiet_loads =
          !array.is_writable && (array.space != Space::global || is_all_defined(array));
    }
  }
}

void DeviceMemory::make_writable(Array& buffer) {
  if (!is_frozen_) replace_by_copy(buffer, false);
}

void DeviceMemory::replace_by_copy(Array& buffer, bool is_left_blank) {
  const auto copy = std::make_shared<Storage>(buffer.size);
  if (is_left_blank) {
    // Faulting pages in is part of setting up.
    for_each_part_of_bytes(buffer.size, [&](std::size_t begin, std::size_t end) {
      for (; begin < end; begin += kPageBytes) copy->data()[begin] = std::byte{0};
    });
  } else {
    copy_bytes(copy->data(), buffer.data, buffer.size);
  }
  written_[buffer.index - first_buffer_] = copy;
  buffer.data = copy->data();
  buffer.is_writable = true;
  buffer.has_quiet_loads = false;
}

}  // namespace kc::cpu
