// The format is that of numpy.lib.format: a magic string, a version, a length, and a Python
// dictionary of that length.

#include "framework/case/npy_header.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "framework/compile/text.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 1 << 16;
constexpr std::size_t kMaxNpyRank = 64;

struct TypeCode {
  std::string_view code;
  DType dtype;
};

// The first for each type is the one that is written.
constexpr TypeCode kTypeCodes[] = {{"f2", f16},   {"f4", f32}, {"f8", f64},  {"c8", c64},
                                   {"c16", c128}, {"i1", i8},  {"i2", i16},  {"i4", i32},
                                   {"i8", i64},   {"u1", u8},  {"u2", u16},  {"u4", u32},
                                   {"u8", u64},   {"b1", u8},  {"f16", f64}, {"c32", c128}};

[[noreturn]] void damaged(std::string_view part) {
  fail("the header's {} cannot be read; write the file again with numpy.save", part);
}

std::int64_t count_in(std::string_view digits, std::string_view part) {
  std::int64_t count = -1;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
  if (error != std::errc{} || end != digits.end() || count < 0) damaged(part);
  return count;
}

/// The dictionary from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const std::size_t at = dictionary.find(label);
  if (at == dictionary.npos) damaged(key);
  return dictionary.substr(at + label.size());
}

void read_descr(std::string_view value, NpyHeader& header) {
  if (value.starts_with('[')) {
    fail("it holds records with named fields; save their raw bytes: a.view(f'V{{a.itemsize}}')");
  }
  std::string_view code = text::between(value, "'", "'");
  if (!value.starts_with('\'') || code.empty()) damaged("descr");
  header.big_endian = code.starts_with('>');
  if (text::contains("<>|=", code.substr(0, 1))) code.remove_prefix(1);
  if (code.starts_with('O')) {
    fail("it holds pickled Python objects; save an array of numbers, with allow_pickle=False");
  }
  const auto* known = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (known == std::end(kTypeCodes) && !code.starts_with('V')) {
    fail("it holds '{}', which is not a type of number; convert it with astype",
         code.substr(0, 20));
  }
  header.item_size = count_in(code.substr(1), "descr");
  if (header.item_size == 0) damaged("descr");
  header.type = code.starts_with('V') ? ElementType{structure, header.item_size}
                                      : ElementType::of(known->dtype);
}

Shape read_shape(std::string_view value) {
  if (!value.starts_with('(') || !text::contains(value, ")")) damaged("shape");
  std::string_view tuple = text::between(value, "(", ")");
  if (tuple.ends_with(',')) tuple.remove_suffix(1);
  if (tuple.empty()) return {};
  std::vector<std::int64_t> extents;
  for (std::string_view extent : text::split(tuple, ',')) {
    if (extent.ends_with('L')) extent.remove_suffix(1);  // As Python 2 wrote it.
    extents.push_back(count_in(extent, "shape"));
  }
  if (extents.size() > kMaxNpyRank) damaged("shape");
  return Shape(std::move(extents));
}

std::string take(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(count))) {
    fail("it is truncated in its header; write or copy it again");
  }
  return bytes;
}

std::string read_dictionary(std::istream& file) {
  const std::string magic = take(file, kMagic.size());
  if (magic.starts_with("PK")) fail("it is a .npz archive; save the one array with numpy.save");
  if (magic.starts_with('\x80')) fail("it is a pickled Python object; save it with numpy.save");
  if (magic != kMagic) fail("it is not a .npy file; write it with numpy.save");
  const int version = static_cast<unsigned char>(take(file, 2)[0]);
  if (version < 1 || version > 3) fail("its format version is {}, and only 1 to 3 exist", version);
  std::size_t length = 0;
  for (int shift = 0; const unsigned char byte : take(file, version == 1 ? 2 : 4)) {
    length |= std::size_t{byte} << shift;
    shift += 8;
  }
  if (length > kMaxHeaderBytes) damaged("length");
  std::string dictionary = take(file, length);
  std::erase(dictionary, ' ');
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

NpyHeader read_header(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) fail("{}; check its path", error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("it cannot be opened; check its permissions");

  const std::string dictionary = read_dictionary(file);
  NpyHeader header{.data_offset = static_cast<std::size_t>(file.tellg())};
  read_descr(value_of(dictionary, "descr"), header);
  const std::string_view order = value_of(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) damaged("fortran_order");
  header.shape = read_shape(value_of(dictionary, "shape"));

  const std::size_t present = (size - header.data_offset) / header.item_size;
  if (std::cmp_less(present, header.shape.size())) {
    fail("it is truncated, with {} of its {} elements; write or copy it again", present,
         header.shape.size());
  }
  return header;
}

}  // namespace

NpyHeader read_npy_header(const std::string& path) {
  try {
    return read_header(path);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path, error.what());
  }
}

std::string npy_header(ElementType type, const Shape& shape) {
  if (std::cmp_greater(shape.rank(), kMaxNpyRank)) {
    fail("a .npy file has at most {} axes, not {}; reshape the tensor", kMaxNpyRank, shape.rank());
  }
  const std::string code =
      type.dtype == structure
          ? fmt::format("|V{}", type.size)
          : fmt::format("{}{}", type.size == 1 ? '|' : '<',
                        std::ranges::find(kTypeCodes, type.dtype, &TypeCode::dtype)->code);
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                  fmt::join(shape.extents(), ", "), shape.rank() == 1 ? "," : "");
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrefix = kMagic.size() + 4;
  dictionary.append(kAlignment - 1 - (kPrefix + dictionary.size()) % kAlignment, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(dictionary.size()),
                                     static_cast<char>(dictionary.size() >> 8)};
  return std::string(kMagic).append(version_and_length, sizeof version_and_length) + dictionary;
}

}  // namespace kc
