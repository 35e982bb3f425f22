#pragma once

#include <deque>
#include <functional>

#include "backends/cpu/machine/code.h"
#include "backends/cpu/machine/memory.h"
#include "backends/cpu/machine/setup.h"

namespace kc::cpu {

/// The arrays that all blocks of a launch share.
class DeviceMemory {
 public:
  /// A buffer that `is_left_blank` does not get its contents, and holds anything.
  DeviceMemory(const Code& code, const Setup& setup, const std::vector<bool>& is_left_blank = {});
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  std::span<Array> arrays(Space space) { return arrays_[static_cast<int>(space)]; }
  /// The kernel's copy of a buffer; null if it has needed none.
  std::shared_ptr<Storage> written_buffer(std::size_t buffer) const { return written_[buffer]; }

  /// Keeps from observers the plain loads of arrays that are read-only and all defined.
  void quieten_constants(const std::function<bool(const Array&)>& is_all_defined);
  /// For a store to a buffer that was passed as read-only. It does nothing after `freeze`.
  void make_writable(Array& buffer);
  /// Lets several threads use it.
  void freeze() { is_frozen_ = true; }

 private:
  void replace_by_copy(Array& buffer, bool is_left_blank);
  void put_buffer_in_variable(const Code& code, const Setup::Binding& binding);

  std::size_t first_buffer_;
  std::array<std::vector<Array>, kSpaceCount> arrays_;
  std::deque<Storage> variables_;
  std::vector<std::shared_ptr<Storage>> written_;
  bool is_frozen_ = false;
};

}  // namespace kc::cpu
