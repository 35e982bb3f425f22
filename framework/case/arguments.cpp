#include "framework/case/arguments.h"

#include <algorithm>

#include "framework/case/images.h"
#include "framework/case/values.h"
#include "framework/core/binding.h"
#include "framework/core/views.h"

namespace kc::cases {
namespace {

constexpr std::size_t kMaxArguments = 4096;
// The checks keep a byte range for each run of adjacent elements.
constexpr std::int64_t kMaxStridedElements = 1 << 28;

Names joined(Names keys, const Names& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// Where `item` puts `size` bytes in something of `capacity` bytes.
std::size_t checked_place(const Node& item, std::size_t at, std::size_t size,
                          std::size_t capacity) {
  if (at + size > capacity) {
    item.refuse("{} bytes at offset {} do not fit in the {} bytes that hold them", size, at,
                capacity);
  }
  return at;
}

Layout read_layout(const Node& node, const Shape& shape) {
  Layout layout = Layout::row_major(shape);
  if (const auto offset = node.find("offset")) layout.offset = offset->integer(0);
  if (const auto strides = node.find("strides")) {
    if (strides->size() != layout.strides.size()) {
      strides->expected(fmt::format("one stride for each of the shape's {} axes", shape.rank()));
    }
    std::ranges::transform(strides->items(), layout.strides.begin(),
                           [](const Node& stride) { return stride.integer(); });
  }
  if (shape.size() > kMaxStridedElements && !layout.is_contiguous()) {
    node.refuse("a strided view has a limit of {} elements; test a smaller size",
                kMaxStridedElements);
  }
  return layout;
}

std::int64_t checked_reach(const Node& node, const Layout& layout) {
  if (const auto elements = elements_needed(layout)) return *elements;
  node.refuse("with these strides and offset, the view reaches outside any buffer");
}

}  // namespace

Invocation ArgumentReader::read(const Node& list) {
  if (list.size() > kMaxArguments) list.refuse("the limit is {} arguments", kMaxArguments);
  names_.clear();
  std::vector<Value> values;
  for (const Node& item : list.items()) values.push_back(read_parameter(item));
  std::vector<Buffer> buffers = plan_.buffers();
  Invocation invocation = list.blame([&] { return bind_arguments(buffers, {}, values); });
  add_padding(buffers, invocation);
  return invocation;
}

void ArgumentReader::read_variables(const Node& list, Invocation& invocation) {
  if (list.size() > kMaxArguments) list.refuse("the limit is {} variables", kMaxArguments);
  names_.clear();
  for (const Node& item : list.items()) {
    const std::string name =
        item.at(item.has("variable") ? "variable" : "name", "the variable's name").text();
    item.at("dir", R"(in, out, inout or scratch; for one value, give the "shape" [])");
    const Value tensor = read_argument(item, {"variable"});
    if (tensor.argument.kind != Argument::Kind::pointer) item.expected("a tensor");
    std::vector<Buffer> buffers = plan_.buffers();
    item.blame([&] { bind_variable(buffers, invocation, name, tensor.inner.front().target); });
  }
  add_padding(plan_.buffers(), invocation);
}

void ArgumentReader::add_padding(const std::vector<Buffer>& buffers, Invocation& invocation) {
  for (Region& region : invocation.regions) {
    region.padding =
        padding_[{buffers[region.buffer].origin.get(), region.type.size, region.layout.offset}];
  }
}

// Unlike the rest, images and samplers cannot be inside a struct or an array.
Value ArgumentReader::read_parameter(const Node& node) {
  if (node.is_null()) return Pointer(nullptr);
  if (const auto settings = node.find("sampler")) {
    node.allow_only({"name", "sampler"});
    return read_sampler(*settings, read_name(node));
  }
  Value value = read_argument(node, {"image", "sampler"});
  const std::optional<Node> settings = node.find("image");
  if (!settings) return value;
  if (value.argument.kind != Argument::Kind::pointer) settings->refuse("only a tensor can be one");
  return read_image(*settings, std::move(value.inner.front().target));
}

Value ArgumentReader::read_argument(const Node& node, Names keys) {
  if (node.is_null()) return Pointer(nullptr);
  keys.push_back("name");
  if (!node.has("dir") && !node.has("shape") && !node.has("fill") && !node.has("buffer")) {
    return read_value(node, std::move(keys));
  }
  keys = joined(std::move(keys), {"dir", "type", "size", "shape"});
  const Names tensor_keys = joined(
      keys, {"fill", "buffer", "offset", "strides", "mask", "advance", "pointers", "padding"});
  if (const auto value = node.find("value")) {
    value->refuse("a tensor takes \"fill\", and a value takes no \"dir\" or \"shape\"");
  }
  node.allow_only(tensor_keys);
  const Node dir = node.at("dir", "in, out, inout, scratch or local");
  const std::size_t use = dir.one_of({"in", "out", "inout", "scratch", "local"});
  if (dir.text() == "local") return read_local(node, keys);
  return read_tensor(node, Direction(use));
}

Value ArgumentReader::read_value(const Node& node, Names keys) {
  node.allow_only(joined(std::move(keys), {"type", "value", "size", "fields"}));
  const std::optional<Node> given = node.find("value");
  const std::optional<Node> fields = node.find("fields");
  if (given && given->is_null() && !node.has("type") && !node.has("size") && !fields) {
    Value null = Pointer(nullptr);
    null.argument.name = read_name(node);
    return null;
  }
  const ElementType type = read_type(node);
  Value value(
      type,
      fields && !given
          ? std::vector<std::byte>(type.size)
          : read_element(node.at("value", "one, or \"dir\" and \"shape\" for a tensor"), type),
      read_name(node));
  if (!fields) return value;

  for (const Node& item : fields->items()) {
    const auto at = static_cast<std::size_t>(item.at("at", "the offset in bytes").integer(0));
    Value field = read_argument(item, {"at"});
    if (field.argument.kind == Argument::Kind::local) item.refuse("a struct cannot hold a local");
    const std::vector<std::byte>& bytes = field.argument.bytes;
    std::ranges::copy(bytes,
                      &value.argument.bytes[checked_place(item, at, bytes.size(), type.size)]);
    for (InnerPointer& inner : field.inner) {
      value.inner.push_back({at + inner.at, std::move(inner.target)});
    }
  }
  return value;
}

Value ArgumentReader::read_local(const Node& node, const Names& keys) const {
  node.allow_only(keys);
  const ElementType type = read_type(node);
  const std::int64_t count = plan_.read_shape(node, type).size();
  if (count == 0) node.find("shape")->expected("at least one element of local memory");
  return detail::local(type, count, read_name(node));
}

Pointer ArgumentReader::read_tensor(const Node& node, Direction direction) {
  const std::optional<Node> shared = node.find("buffer");
  PlannedBuffer* buffer = shared ? &plan_.named_by(*shared) : nullptr;
  const bool inherits_type = shared && !node.has("type") && !node.has("size");
  const ElementType type = inherits_type ? buffer->type : read_type(node);
  const Shape shape =
      inherits_type && !node.has("shape") ? buffer->shape : plan_.read_shape(node, type);
  AnyTensor tensor{type, read_layout(node, shape)};
  if (!shared) buffer = &own_buffer(node, tensor);
  tensor.storage = buffer->storage;

  const auto capacity = static_cast<std::int64_t>(buffer->size() / type.size);
  if (const std::int64_t needed = checked_reach(node, tensor.layout); needed > capacity) {
    node.refuse("the view takes {} elements of {}, but its buffer holds {}", needed,
                to_string(type), capacity);
  }
  if (const auto mask = node.find("mask"))
    tensor = tensor.masked(read_mask(*mask, shape, context_));
  if (const auto padding = node.find("padding")) read_padding(*padding, tensor);

  const std::string name = read_name(node);
  if (const auto fill = node.find("fill")) {
    if (direction == Direction::out) {
      fill->refuse("an \"out\" tensor starts undefined; to give it contents, make it \"inout\"");
    }
    const bool is_repeated = !shared && buffer->declaration.place() != node.place();
    Fill values = read_fill(*fill, type, shape, name.empty() ? node.place() : name, context_);
    if (!is_repeated) buffer->fills.push_back({tensor, std::move(values)});
  } else if (direction == Direction::in || direction == Direction::inout) {
    buffer->inputs.push_back({tensor, node});
  }

  Pointer pointer = node.blame([&] { return Pointer(tensor, direction, name); });
  if (const auto advance = node.find("advance")) {
    pointer.position += advance->integer(-pointer.position, capacity - pointer.position);
  }
  if (const auto pointers = node.find("pointers")) read_pointers(*pointers, *buffer, pointer);
  return pointer;
}

PlannedBuffer& ArgumentReader::own_buffer(const Node& node, const AnyTensor& tensor) {
  const std::string name = read_name(node);
  if (!name.empty() && !names_.insert(name).second) {
    node.find("name")->refuse("an earlier tensor is named \"{}\" too; give each its own", name);
  }
  if (PlannedBuffer* earlier = plan_.find(name)) {
    if (earlier->declaration.same_as(node)) return *earlier;  // As another source passes it.
    if (!earlier->declaration.has("dir")) {
      node.find("name")->refuse(R"(a buffer has this name; to use it, add "buffer": "{}")", name);
    }
  }
  const bool is_whole = tensor.layout.offset == 0 && tensor.layout.is_contiguous();
  return plan_.add(node, name, tensor.type,
                   is_whole ? tensor.shape() : Shape{checked_reach(node, tensor.layout)});
}

void ArgumentReader::read_pointers(const Node& list, PlannedBuffer& buffer, Pointer& holder) {
  if (holder.direction == Direction::out) {
    list.refuse("an \"out\" tensor starts undefined, so it cannot hold a pointer; use \"inout\"");
  }
  std::size_t next = holder.tensor.layout.offset * holder.tensor.type.size;
  for (const Node& item : list.items()) {
    if (const auto given = item.is_null() ? std::nullopt : item.find("at"))
      next = given->integer(0);
    const std::size_t at = checked_place(item, next, kPointerBytes, buffer.size());
    next += kPointerBytes;
    Value target = read_argument(item, {"at"});
    buffer.pointers.push_back(at);
    if (target.argument.kind == Argument::Kind::null) {
      buffer.nulls.push_back(at);
    } else if (target.argument.kind == Argument::Kind::pointer) {
      holder.inner.push_back({at, std::move(target.inner.front().target)});
    } else {
      item.expected("a tensor or null");
    }
  }
}

void ArgumentReader::read_padding(const Node& list, const AnyTensor& tensor) {
  if (tensor.type.dtype != structure) list.refuse("only structs have padding");
  const auto size = static_cast<std::int64_t>(tensor.type.size);
  ByteRanges ranges;
  for (const Node& range : list.items()) {
    if (!range.is_list() || range.size() != 2) range.expected("[begin, end], in bytes");
    const std::int64_t begin = range[0].integer(0, size - 1);
    ranges.push_back({static_cast<std::size_t>(begin),
                      static_cast<std::size_t>(range[1].integer(begin + 1, size))});
  }
  padding_[{tensor.storage.get(), tensor.type.size, tensor.layout.offset}] = merged(ranges);
}

}  // namespace kc::cases
