#pragma once

#include <kernelcheck/call.h>

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "framework/case/context.h"
#include "framework/case/fill.h"
#include "framework/core/byte_ranges.h"

namespace kc::cases {

inline constexpr std::size_t kPointerBytes = sizeof(std::uint64_t);

/// A buffer as a case describes it. Its storage stays empty until the whole case has been checked.
struct PlannedBuffer {
  struct FilledPart {
    AnyTensor tensor;
    Fill fill;
  };
  struct Input {
    AnyTensor tensor;
    Node node;
  };

  Node declaration;
  ElementType type;
  Shape shape;
  std::shared_ptr<Storage> storage = std::make_shared<Storage>(0);
  std::optional<bool> began_empty;
  std::vector<FilledPart> fills;
  std::vector<Input> inputs;          ///< Every byte of these must be set.
  std::vector<std::size_t> pointers;  ///< Where pointers are stored, null ones too.
  std::vector<std::size_t> nulls;

  std::size_t size() const { return shape.size() * type.size; }
};

/// The buffers of one case.
class BufferPlan {
 public:
  explicit BufferPlan(const Context& context) : context_(context) {}

  /// The key `shape` of `holder`. Refuses one that is too large for a buffer.
  Shape read_shape(const Node& holder, ElementType type) const;

  /// Reads an item of the case's `buffers`.
  void declare(const Node& node);
  /// An empty name cannot be found. A name that is taken passes to the new buffer.
  PlannedBuffer& add(const Node& declaration, const std::string& name, ElementType type,
                     const Shape& shape);
  /// Null when there is none.
  PlannedBuffer* find(const std::string& name) const;
  PlannedBuffer& named_by(const Node& name) const;

  /// In the order of their declarations, each with its storage as both contents and origin.
  std::vector<Buffer> buffers() const;
  /// But for the buffers at those indices.
  void require_inputs_set(const std::set<std::size_t>& exempt) const;
  /// Allocates and fills every storage.
  void make_contents() const;

 private:
  void require_fit(const Node& node, ElementType type, const Shape& shape) const;

  const Context& context_;
  std::vector<std::unique_ptr<PlannedBuffer>> buffers_;
  std::map<std::string, PlannedBuffer*> by_name_;
  std::size_t total_bytes_ = 0;
};

/// The key `name` of `holder`; empty without one.
std::string read_name(const Node& holder);

}  // namespace kc::cases
