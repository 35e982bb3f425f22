#pragma once

#include <kernelcheck/arguments.h>

#include <map>
#include <set>
#include <tuple>

#include "framework/case/buffers.h"

namespace kc::cases {

/// Reads lists of arguments, and adds the buffers that they bring to a plan.
class ArgumentReader {
 public:
  ArgumentReader(BufferPlan& plan, const Context& context) : plan_(plan), context_(context) {}

  /// An invocation that lacks only its program and launch.
  Invocation read(const Node& list);
  void read_variables(const Node& list, Invocation& invocation);

 private:
  void add_padding(const std::vector<Buffer>& buffers, Invocation& invocation);
  Value read_parameter(const Node& node);
  Value read_argument(const Node& node, Names keys);
  Value read_value(const Node& node, Names keys);
  Value read_local(const Node& node, const Names& keys) const;
  Pointer read_tensor(const Node& node, Direction direction);
  PlannedBuffer& own_buffer(const Node& node, const AnyTensor& tensor);
  void read_pointers(const Node& list, PlannedBuffer& buffer, Pointer& holder);
  void read_padding(const Node& list, const AnyTensor& tensor);

  BufferPlan& plan_;
  const Context& context_;
  std::set<std::string> names_;  ///< Of the tensors in the list that is being read.
  /// By storage, element size and offset.
  std::map<std::tuple<const Storage*, std::size_t, std::int64_t>, ByteRanges> padding_;
};

}  // namespace kc::cases
