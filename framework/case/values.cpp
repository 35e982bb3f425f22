#include "framework/case/values.h"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <limits>

#include "framework/core/numbers.h"

namespace kc::cases {
namespace {

constexpr std::int64_t kMaxStructBytes = 1 << 20;

template <class T>
Number load(const std::byte* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  if constexpr (detail::Complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return {static_cast<long double>(widened(value))};
  }
}

template <class T>
bool store(const Number& number, std::byte* element) {
  if constexpr (detail::Complex<T>) {
    using Part = typename T::value_type;
    return store<Part>({number.real}, element) &&
           store<Part>({number.imaginary}, element + sizeof(Part));
  } else {
    const long double real = number.real;
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(real >= Limits::min() && real <= Limits::max())) return false;
    }
    T value = round_to<T>(real);
    if constexpr (is_fp8(dtype_of<T>)) {
      // The conversion saturates, which would hide a mistake.
      using Limits = std::numeric_limits<T>;
      if (std::isinf(real) && Limits::has_infinity) {
        value.bits += Limits::infinity().bits - Limits::max().bits;
      } else if (std::abs(real) > widened(Limits::max())) {
        return false;
      }
    }
    std::memcpy(element, &value, sizeof value);
    const auto stored = static_cast<long double>(widened(value));
    return number.imaginary == 0 &&
           (std::is_integral_v<T> ? stored == real : std::isinf(stored) == std::isinf(real));
  }
}

std::vector<std::byte> read_bytes(const Node& node, std::size_t size) {
  node.allow_only({"bytes"});
  const Node digits = node.at("bytes", "two hexadecimal digits for each byte, in memory order");
  const std::string text = digits.text();
  if (text.size() != 2 * size || text.find_first_not_of("0123456789abcdefABCDEF") != text.npos) {
    digits.expected(fmt::format("{} hexadecimal digits", 2 * size));
  }
  std::vector<std::byte> bytes(size);
  boost::algorithm::unhex(text, reinterpret_cast<unsigned char*>(bytes.data()));
  return bytes;
}

Number read_number(const Node& node, DType dtype) {
  if (is_integer(dtype) && node.is_boolean()) return {node.boolean() ? 1.0L : 0.0L};
  if (is_integer(dtype) && !node.is_whole_number()) {
    node.expected(fmt::format("a whole number that fits {}", to_string(dtype)));
  }
  if (!is_complex(dtype) || !node.is_list()) return {read_real(node)};
  if (node.size() != 2) node.expected("[real, imaginary]");
  return {read_real(node[0]), read_real(node[1])};
}

std::string real_json(long double real, DType dtype) {
  if (!std::isfinite(real)) return std::isnan(real) ? "\"nan\"" : real < 0 ? "\"-inf\"" : "\"inf\"";
  if (is_integer(dtype)) return fmt::format("{:.0f}", real);
  // JSON's "-0" is an integer, which has no sign.
  return real == 0 && std::signbit(real) ? "-0.0" : fmt::to_string(static_cast<double>(real));
}

}  // namespace

NumberCodec NumberCodec::of(DType dtype) {
  return with_number_type(dtype,
                          []<class T>() { return NumberCodec{cases::load<T>, cases::store<T>}; });
}

ElementType read_type(const Node& holder) {
  Names names;
  for (int i = 0; i <= static_cast<int>(structure); ++i) names.push_back(to_string(DType(i)));
  const auto dtype = DType(holder.at("type", "an element type, such as \"f32\"").one_of(names));
  if (dtype == structure) {
    const Node size = holder.at("size", "the struct's size in bytes");
    return {structure, static_cast<std::size_t>(size.integer(1, kMaxStructBytes))};
  }
  if (const auto size = holder.find("size")) {
    size->refuse("only a struct has a size; \"shape\" gives the number of elements");
  }
  return ElementType::of(dtype);
}

long double read_real(const Node& node) {
  using Limits = std::numeric_limits<long double>;
  if (!node.is_string()) return node.number();
  const auto spells = [text = node.text()](std::string_view word) {
    return boost::algorithm::iequals(text, word);
  };
  if (spells("nan")) return Limits::quiet_NaN();
  if (spells("inf") || spells("infinity")) return Limits::infinity();
  if (spells("-inf") || spells("-infinity")) return -Limits::infinity();
  node.expected(R"(a number without quotes, "nan", "inf" or "-inf")");
}

std::vector<std::byte> read_element(const Node& node, ElementType type) {
  if (node.is_object()) return read_bytes(node, type.size);
  if (type.dtype == structure) node.expected(R"(a struct, as {"bytes": "..."})");
  std::vector<std::byte> bytes(type.size);
  if (!NumberCodec::of(type.dtype).store(read_number(node, type.dtype), bytes.data())) {
    node.expected(fmt::format("a value that fits {}", to_string(type)));
  }
  return bytes;
}

std::string element_json(std::span<const std::byte> element, ElementType type) {
  if (type.dtype != structure) {
    const Number number = NumberCodec::of(type.dtype).load(element.data());
    std::string json = real_json(number.real, type.dtype);
    if (is_complex(type.dtype)) {
      json = fmt::format("[{}, {}]", json, real_json(number.imaginary, type.dtype));
    }
    // A NaN may have a sign or a payload that "nan" would lose.
    if (std::ranges::equal(read_element(Node::parse(json), type), element)) return json;
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(element.data());
  return fmt::format(R"({{"bytes": "{:02x}"}})", fmt::join(bytes, bytes + element.size(), ""));
}

}  // namespace kc::cases
