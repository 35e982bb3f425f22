#include "framework/case/buffers.h"

#include <algorithm>

#include "framework/case/values.h"

namespace kc::cases {
namespace {

constexpr std::size_t kMaxRank = 32;

std::string size_text(std::size_t bytes) {
  return fmt::format("{:.3g} GiB", static_cast<double>(bytes) / (1 << 30));
}

void append_bytes(ByteRanges& ranges, const AnyTensor& tensor) {
  std::ranges::copy(bytes_of(tensor.layout, tensor.type), std::back_inserter(ranges));
}

bool covers_all(const AnyTensor& tensor, const PlannedBuffer& buffer) {
  return tensor.layout.is_contiguous() && tensor.size() * tensor.type.size == buffer.size();
}

void require_contents(const PlannedBuffer& buffer) {
  ByteRanges set;
  for (const auto& [tensor, fill] : buffer.fills) {
    if (covers_all(tensor, buffer)) return;
    append_bytes(set, tensor);
  }
  for (const std::size_t at : buffer.pointers) set.push_back({at, at + kPointerBytes});
  set = merged(std::move(set));
  for (const auto& [tensor, node] : buffer.inputs) {
    if (subtract(bytes_of(tensor.layout, tensor.type), set).empty()) continue;
    node.at("fill", R"(the input's contents, such as {"uniform": [-1, 1]} or {"constant": 0})");
  }
}

void fill_storage(const PlannedBuffer& buffer) {
  std::span fills = buffer.fills;
  const bool starts_filled = !fills.empty() && covers_all(fills.front().tensor, buffer);
  const AnyTensor start = starts_filled ? fills.front().fill() : buffer.declaration.blame([&] {
    return AnyTensor::empty(buffer.type, buffer.shape);
  });
  *buffer.storage = std::move(*start.storage);
  for (const auto& [tensor, fill] : fills.subspan(starts_filled ? 1 : 0)) tensor.assign(fill());
  for (const std::size_t at : buffer.nulls) {
    std::fill_n(buffer.storage->data() + at, kPointerBytes, std::byte{0});
  }
  buffer.storage->began_empty = buffer.began_empty.value_or(!starts_filled);
}

}  // namespace

std::string read_name(const Node& holder) {
  const std::optional<Node> name = holder.find("name");
  if (name && name->text().empty()) name->expected("a name");
  return name ? name->text() : "";
}

void BufferPlan::require_fit(const Node& node, ElementType type, const Shape& shape) const {
  if (std::cmp_less_equal(shape.size(), context_.max_buffer_bytes / type.size)) return;
  node.refuse("{} elements of {} are over the limit of {} for one buffer; test a smaller size",
              to_string(shape), to_string(type), size_text(context_.max_buffer_bytes));
}

Shape BufferPlan::read_shape(const Node& holder, ElementType type) const {
  const Node node = holder.at("shape", "the extents, such as [250] or [16, 64]");
  if (!node.is_list() || node.size() > kMaxRank) {
    node.expected(fmt::format("a list of at most {} extents, such as [250]", kMaxRank));
  }
  std::vector<std::int64_t> extents;
  for (const Node& extent : node.items()) extents.push_back(extent.integer(0));
  Shape shape = node.blame([&] { return Shape(extents); });
  require_fit(node, type, shape);
  return shape;
}

void BufferPlan::declare(const Node& node) {
  node.allow_only({"name", "type", "size", "shape", "fill", "began_empty"});
  const Node label = node.at("name", "a name by which arguments can use this buffer");
  const std::string name = read_name(node);
  if (find(name) != nullptr) label.refuse("an earlier buffer is named \"{}\" too", name);
  const ElementType type = read_type(node);
  PlannedBuffer& buffer = add(node, name, type, read_shape(node, type));
  if (const auto fill = node.find("fill")) {
    buffer.fills.push_back({{type, Layout::row_major(buffer.shape), buffer.storage},
                            read_fill(*fill, type, buffer.shape, name, context_)});
  }
  if (const auto flag = node.find("began_empty")) buffer.began_empty = flag->boolean();
}

PlannedBuffer& BufferPlan::add(const Node& declaration, const std::string& name, ElementType type,
                               const Shape& shape) {
  require_fit(declaration, type, shape);
  total_bytes_ += shape.size() * type.size;
  if (total_bytes_ > context_.max_total_bytes) {
    declaration.find("shape")->refuse(
        "this brings the case's buffers to {}, over the limit of {} for all of them{}; test a "
        "smaller size",
        size_text(total_bytes_), size_text(context_.max_total_bytes),
        context_.max_total_bytes < kMaxTotalBufferBytes ? ", which is this machine's memory" : "");
  }
  buffers_.push_back(std::make_unique<PlannedBuffer>(PlannedBuffer{declaration, type, shape}));
  if (!name.empty()) by_name_[name] = buffers_.back().get();
  return *buffers_.back();
}

PlannedBuffer* BufferPlan::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

PlannedBuffer& BufferPlan::named_by(const Node& name) const {
  if (PlannedBuffer* buffer = find(name.text())) return *buffer;
  Names names;
  for (const auto& [known, buffer] : by_name_) names.push_back(known);
  name.refuse("no buffer, nor earlier tensor with a buffer of its own, is named \"{}\"; {}",
              name.text(),
              names.empty() ? "list it in \"buffers\"" : suggestion(name.text(), names));
}

std::vector<Buffer> BufferPlan::buffers() const {
  std::vector<Buffer> all;
  all.reserve(buffers_.size());
  for (const auto& buffer : buffers_) all.push_back({buffer->storage, buffer->storage});
  return all;
}

void BufferPlan::require_inputs_set(const std::set<std::size_t>& exempt) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!exempt.contains(i)) require_contents(*buffers_[i]);
  }
}

void BufferPlan::make_contents() const {
  for (const auto& buffer : buffers_) fill_storage(*buffer);
}

}  // namespace kc::cases
