#include <kernelcheck/arguments.h>

#include <algorithm>
#include <limits>

#include "framework/core/byte_ranges.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

constexpr std::size_t kPointerBytes = sizeof(std::uint64_t);

bool overlaps_itself(const AnyTensor& tensor) {
  const Layout& layout = tensor.layout;
  if (layout.is_contiguous()) return false;
  const std::size_t included = layout.mask ? std::ranges::count(*layout.mask, true) : tensor.size();
  return total_size(bytes_of(layout, tensor.type)) < included * tensor.type.size;
}

// Narrow integers stand in for halves and for raw bytes, and numbers for vectors and structs.
bool can_point_to(ElementType pointee, ElementType element) {
  if (pointee.size < 4 || is_complex(element.dtype) || element.dtype == structure) return true;
  return pointee.size == element.size && is_float(pointee.dtype) == is_float(element.dtype);
}

std::size_t checked_offset(const Field& field, ElementType holder, const Pointer& target) {
  if (field.struct_size && *field.struct_size != holder.size) {
    fail(
        "set_pointer names a member of a {}-byte struct, but the type that holds it is {}; for a "
        "member of a base or nested struct, give its offset in bytes",
        *field.struct_size, to_string(holder));
  }
  if (field.offset < 0 || field.offset + kPointerBytes > holder.size) {
    fail("set_pointer: a pointer's 8 bytes at offset {} do not fit in the type that holds it, {}",
         field.offset, to_string(holder));
  }
  if (field.pointee && target.tensor.storage && !can_point_to(*field.pointee, target.tensor.type)) {
    fail(
        "set_pointer: the member points to {}, but the tensor holds {}; cast the tensor, or give "
        "the member's offset in bytes to reinterpret it",
        to_string(*field.pointee), to_string(target.tensor.type));
  }
  return field.offset;
}

}  // namespace

std::int64_t Field::checked(std::int64_t index, std::size_t length) {
  if (index < 0 || std::cmp_greater_equal(index, length)) {
    fail("set_pointer: index {} is outside an array member of {} pointers", index, length);
  }
  return index;
}

KC_DEFINE_COPIES(Pointer);
KC_DEFINE_COPIES(Value);

Pointer::Pointer(std::nullptr_t) {}

Pointer::Pointer(AnyTensor elements, Direction use, std::string label)
    : tensor(std::move(elements)),
      direction(use),
      name(std::move(label)),
      position(tensor.layout.offset) {
  if (!tensor.storage) {
    fail(
        "kc::{} was given a tensor without storage, such as one that was moved from; for a null "
        "pointer, pass nullptr",
        to_string(direction));
  }
  if (direction == Direction::out && overlaps_itself(tensor)) {
    fail(
        "kc::out was given a view of shape {} with strides ({}), whose elements overlap; give "
        "each element a place of its own",
        to_string(tensor.shape()), fmt::join(tensor.layout.strides, ", "));
  }
}

Pointer& Pointer::set_pointer(std::int64_t flat, const Field& field, Pointer target) & {
  if (!tensor.storage) fail("set_pointer was called on a null pointer");
  if (direction == Direction::out) {
    fail("a kc::out tensor starts undefined, so it cannot hold a pointer; use kc::inout");
  }
  const std::size_t at = tensor.layout.position_of(flat) * tensor.type.size +
                         checked_offset(field, tensor.type, target);
  inner.push_back({at, std::move(target)});
  return *this;
}

Pointer Pointer::set_pointer(std::int64_t flat, const Field& field, Pointer target) && {
  return std::move(set_pointer(flat, field, std::move(target)));
}

Pointer operator+(Pointer pointer, std::int64_t elements) {
  if (!pointer.tensor.storage) fail("cannot move a null pointer");
  const auto capacity =
      static_cast<std::int64_t>(pointer.tensor.storage->size() / pointer.tensor.type.size);
  if (elements < -pointer.position || elements > capacity - pointer.position) {
    fail("moving a pointer by {} elements from element {} takes it outside its storage of {}",
         elements, pointer.position, capacity);
  }
  pointer.position += elements;
  return pointer;
}

Pointer operator-(Pointer pointer, std::int64_t elements) {
  return std::move(pointer) + -std::max(elements, -std::numeric_limits<std::int64_t>::max());
}

Value::Value(Pointer pointer)
    : argument{.kind = Argument::Kind::null, .bytes = std::vector<std::byte>(kPointerBytes)} {
  if (!pointer.tensor.storage) return;
  argument.kind = Argument::Kind::pointer;
  argument.name = pointer.name;
  argument.type = pointer.tensor.type;
  inner.push_back({0, std::move(pointer)});
}

Value::Value(ElementType type, std::span<const std::byte> bytes, std::string name)
    : argument{.name = std::move(name), .type = type, .bytes = {bytes.begin(), bytes.end()}} {}

Value& Value::set_pointer(const Field& field, Pointer target) & {
  if (argument.kind != Argument::Kind::value) fail("set_pointer takes a struct, from kc::value");
  const std::size_t at = checked_offset(field, argument.type, target);
  std::ranges::fill(std::span(argument.bytes).subspan(at, kPointerBytes), std::byte{0});
  inner.push_back({at, std::move(target)});
  return *this;
}

Value Value::set_pointer(const Field& field, Pointer target) && {
  return std::move(set_pointer(field, std::move(target)));
}

Pointer pointers(std::vector<Pointer> targets, std::string name) {
  Pointer array = in(zeros<std::uint64_t>({targets.size()}), std::move(name));
  for (std::int64_t i = 0; i < std::ssize(targets); ++i) {
    array.set_pointer(i, 0, std::move(targets[i]));
  }
  return array;
}

void detail::require_view(const Pointer& pointer) {
  if (pointer.tensor.storage.use_count() > 2) return;
  fail(
      "kc::{} was given a temporary tensor, so nothing could see what the kernel writes; keep "
      "the tensor in a variable, or use kc::scratch",
      to_string(pointer.direction));
}

Value detail::local(ElementType type, std::int64_t count, std::string name) {
  if (count < 1 || std::cmp_greater(count, Storage::kMaxBytes / type.size)) {
    fail(
        "kc::local was given {} elements; it takes at least one, and no more than a block's "
        "shared memory holds",
        count);
  }
  Value local(type, {}, std::move(name));
  local.argument.kind = Argument::Kind::local;
  local.argument.local_bytes = count * type.size;
  return local;
}

Value detail::converted(const Value& number, DType dtype) {
  const Argument& given = number.argument;
  const AnyTensor result = AnyTensor::copy_of(given.type, {}, given.bytes).cast(dtype);
  return {result.type, result.storage->bytes(), given.name};
}

}  // namespace kc
