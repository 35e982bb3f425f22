#include "framework/case/fill.h"

#include <kernelcheck/npy.h>
#include <kernelcheck/rng.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "framework/case/npy_header.h"
#include "framework/case/values.h"
#include "framework/core/allocate.h"
#include "framework/core/elements.h"

namespace kc::cases {
namespace {

void require_numbers(const Node& node, ElementType type) {
  if (type.dtype == structure) node.refuse("structs take \"constant\", \"values\" or \"file\"");
}

Fill uniform_fill(const Node& node, ElementType type, const Shape& shape, const Rng& rng) {
  require_numbers(node, type);
  if (!node.is_list() || node.size() != 2) node.expected("[lowest, highest]");
  for (const Node& bound : node.items()) read_element(bound, type);
  const auto draw = [=, lo = node[0].number(), hi = node[1].number()](const Shape& extents) {
    return Rng(rng).uniform(type.dtype, extents, lo, hi);
  };
  node.blame([&] { return draw({0}); });
  return [=] { return draw(shape); };
}

Fill constant_fill(const Node& node, ElementType type, const Shape& shape) {
  return [=, element = read_element(node, type)] {
    AnyTensor tensor = allocate_tensor(type, shape);
    const std::span<std::byte> bytes = tensor.storage->bytes();
    if (!bytes.empty()) std::ranges::copy(element, bytes.begin());
    for (std::size_t done = type.size; done < bytes.size(); done *= 2) {
      std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
    }
    return tensor;
  };
}

void append_values(const Node& list, ElementType type, std::span<const std::int64_t> extents,
                   std::vector<std::byte>& bytes) {
  if (std::cmp_not_equal(list.size(), extents[0])) {
    list.refuse("the list has {} items, but the shape takes {}", list.size(), extents[0]);
  }
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (extents.size() > 1) {
      append_values(list[i], type, extents.subspan(1), bytes);
    } else {
      std::ranges::copy(read_element(list[i], type), std::back_inserter(bytes));
    }
  }
}

Fill values_fill(const Node& list, ElementType type, const Shape& shape) {
  const bool could_be_pairs = is_complex(type.dtype) && std::cmp_equal(list.size(), shape.size());
  const bool is_nested =
      list.size() > 0 && list[0].is_list() && shape.rank() > 1 && !could_be_pairs;
  std::vector<std::byte> bytes;
  append_values(list, type, is_nested ? shape.extents() : std::vector{shape.size()}, bytes);
  return [=, bytes = std::move(bytes)] { return AnyTensor::copy_of(type, shape, bytes); };
}

Fill iota_fill(const Node& node, ElementType type, const Shape& shape) {
  require_numbers(node, type);
  read_element(node, type);
  const long double start = node.number();
  const NumberCodec codec = NumberCodec::of(type.dtype);
  const long double last = start + std::max<std::int64_t>(shape.size() - 1, 0);
  if (std::vector<std::byte> element(type.size); !codec.store({last}, element.data())) {
    node.refuse("the last element would be {:.0f}, which does not fit {}", last, to_string(type));
  }
  return [=] {
    AnyTensor tensor = allocate_tensor(type, shape);
    std::byte* element = tensor.data();
    for (std::int64_t i = 0; i < shape.size(); ++i, element += type.size) {
      codec.store({start + i}, element);
    }
    return tensor;
  };
}

/// Raw bytes stand for a struct, and for the floats that NumPy lacks.
bool holds_bytes_of(ElementType saved, ElementType type) {
  const bool numpy_lacks_it = type.dtype == bf16 || is_fp8(type.dtype);
  return saved == type || (numpy_lacks_it && saved == ElementType{structure, type.size});
}

AnyTensor converted(const AnyTensor& saved, ElementType type) {
  if (holds_bytes_of(saved.type, type)) return {type, saved.layout, saved.storage};
  const auto load = NumberCodec::of(saved.type.dtype).load;
  const auto store = NumberCodec::of(type.dtype).store;
  const bool may_be_widened = type.dtype == bf16 && saved.type.dtype == f32;
  AnyTensor tensor = allocate_tensor(type, saved.shape());
  for (std::int64_t i = 0; i < saved.size(); ++i) {
    const std::byte* from = saved.data() + i * saved.type.size;
    std::byte* to = tensor.data() + i * type.size;
    if (may_be_widened && from[0] == std::byte{0} && from[1] == std::byte{0}) {
      std::memcpy(to, from + 2, 2);  // Keeps a NaN's bits.
    } else if (!store(load(from), to)) {
      fail("the file holds {}, and its value {} at index ({}) does not fit {}",
           to_string(saved.type), element_text(saved, i), fmt::join(saved.layout.index_of(i), ", "),
           to_string(type));
    }
  }
  return tensor;
}

Fill file_fill(const Node& node, ElementType type, const Shape& shape, const Context& context) {
  const std::string path = context.path_in(node);
  const NpyHeader header = node.blame([&] { return read_npy_header(path); });
  const bool one_is_flat = header.shape.rank() <= 1 || shape.rank() <= 1;
  if (one_is_flat ? header.shape.size() != shape.size() : header.shape != shape) {
    node.refuse("{} has shape {}, but the case says {}", path, to_string(header.shape),
                to_string(shape));
  }
  const bool are_numbers = header.type.dtype != structure && type.dtype != structure;
  if (!are_numbers && !holds_bytes_of(header.type, type)) {
    node.refuse("{} holds {}, but the case says {}", path, to_string(header.type), to_string(type));
  }
  return [=] { return node.blame([&] { return converted(read_npy(path), type).reshape(shape); }); };
}

}  // namespace

Fill read_fill(const Node& node, ElementType type, const Shape& shape, const std::string& stream,
               const Context& context) {
  const Names kinds{"uniform", "constant", "values", "iota", "file"};
  if (node.is_object()) node.allow_only(kinds);
  if (!node.is_object() || node.keys().size() != 1) {
    node.expected(fmt::format("an object with one of the keys {}", fmt::join(kinds, ", ")));
  }
  const std::string kind = node.keys().front();
  const Node given = *node.find(kind);
  if (kind == "uniform") return uniform_fill(given, type, shape, Rng(context.seed, stream));
  if (kind == "constant") return constant_fill(given, type, shape);
  if (kind == "values") return values_fill(given, type, shape);
  if (kind == "iota") return iota_fill(given, type, shape);
  return file_fill(given, type, shape, context);
}

std::vector<bool> read_mask(const Node& node, const Shape& shape, const Context& context) {
  if (node.is_object()) node.allow_only({"file"});
  const ElementType type = ElementType::of(u8);
  const AnyTensor flags = node.is_object() ? file_fill(node.at("file", "a .npy file of booleans"),
                                                       type, shape, context)()
                                           : values_fill(node, type, shape)();
  std::vector<bool> mask;
  for (const std::byte flag : flags.storage->bytes()) {
    if (flag > std::byte{1}) node.refuse("a mask holds 0 and 1, not {}", static_cast<int>(flag));
    mask.push_back(flag != std::byte{0});
  }
  return mask;
}

}  // namespace kc::cases
