#include "framework/compile/cuda_parameters.h"

#include <algorithm>
#include <cctype>

#include "framework/compile/text.h"

namespace kc {

/// Such as `const struct float4 *__restrict__ x`.
struct LoweredCuda::Declaration {
  std::string name;
  std::string base;        ///< The innermost type, such as "unsigned long" or "float4".
  bool is_tagged = false;  ///< `base` is a struct or a union.
  bool is_enum = false;
  bool is_const = false;  ///< Of `base`.
  bool is_function = false;
  int pointers = 0;

  explicit Declaration(std::string_view text);
};

namespace {

struct KnownType {
  std::string_view name;
  ElementType element;
  int components = 1;
};

constexpr KnownType kCudaScalars[] = {
    {"float", {f32, 4}},
    {"double", {f64, 8}},
    {"bool", {u8, 1}},
    {"char", {i8, 1}},
    {"signed char", {i8, 1}},
    {"unsigned char", {u8, 1}},
    {"short", {i16, 2}},
    {"unsigned short", {u16, 2}},
    {"int", {i32, 4}},
    {"unsigned", {u32, 4}},
    {"long", {i64, 8}},
    {"unsigned long", {u64, 8}},
    {"long long", {i64, 8}},
    {"unsigned long long", {u64, 8}},
    {"__half", {f16, 2}},
    {"__half2", {f16, 2}, 2},
    {"__nv_bfloat16", {bf16, 2}},
    {"__nv_bfloat162", {bf16, 2}, 2},
    {"__nv_fp8_e4m3", {e4m3, 1}},
    {"__nv_fp8x2_e4m3", {e4m3, 1}, 2},
    {"__nv_fp8x4_e4m3", {e4m3, 1}, 4},
    {"__nv_fp8_e5m2", {e5m2, 1}},
    {"__nv_fp8x2_e5m2", {e5m2, 1}, 2},
    {"__nv_fp8x4_e5m2", {e5m2, 1}, 4},
    {"dim3", {u32, 4}, 3},
};

// CUDA's vectors are these, followed by 1 to 4 and perhaps an alignment.
constexpr KnownType kVectorStems[] = {
    {"char", {i8, 1}},      {"uchar", {u8, 1}},      {"short", {i16, 2}}, {"ushort", {u16, 2}},
    {"int", {i32, 4}},      {"uint", {u32, 4}},      {"long", {i64, 8}},  {"ulong", {u64, 8}},
    {"longlong", {i64, 8}}, {"ulonglong", {u64, 8}}, {"float", {f32, 4}}, {"double", {f64, 8}},
};

std::optional<KnownType> known_type(std::string_view name) {
  const auto* scalar = std::ranges::find(kCudaScalars, name, &KnownType::name);
  if (scalar != std::end(kCudaScalars)) return *scalar;
  if (name.starts_with("cuda::std::") || name.starts_with("std::") ||
      name.starts_with("thrust::")) {
    if (name.ends_with("::complex<float>")) return KnownType{name, {c64, 8}};
    if (name.ends_with("::complex<double>")) return KnownType{name, {c128, 16}};
  }
  if (name.ends_with("_16a") || name.ends_with("_32a")) name = name.substr(0, name.rfind('_'));
  if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
  const auto* stem =
      std::ranges::find(kVectorStems, name.substr(0, name.size() - 1), &KnownType::name);
  if (stem == std::end(kVectorStems)) return std::nullopt;
  return KnownType{name, stem->element, name.back() - '0'};
}

// An unnamed parameter is called `__T3`, and the first of a pack `xs` is `__1_12_34_xs`.
std::string source_parameter_name(const std::string& name) {
  if (name.starts_with("__T")) return {};
  const bool in_pack = name.size() > 2 && name.starts_with("__") && std::isdigit(name[2]) != 0;
  return in_pack ? name.substr(std::min(name.find_first_not_of("_0123456789"), name.size())) : name;
}

}  // namespace

LoweredCuda::Declaration::Declaration(std::string_view text) {
  text = text.substr(0, text.find("__attribute__"));
  is_function = text::contains(text, ")(");
  text = text.substr(0, std::min(text.find(")("), text.find('[')));
  pointers = static_cast<int>(std::ranges::count(text, '*'));
  const std::size_t first_star = text.find('*');
  for (const std::string_view word : text::words(text)) {
    if (word == "const") {
      is_const |= static_cast<std::size_t>(word.data() - text.data()) < first_star;
    } else if (word == "struct" || word == "union") {
      is_tagged = true;
    } else if (word == "enum") {
      is_enum = true;
    } else if (word != "volatile" && word != "__restrict__") {
      // The last word is the name, and those before it are the type.
      base += base.empty() ? name : ' ' + name;
      name = word;
    }
  }
}

LoweredCuda::LoweredCuda(std::string_view source) {
  std::string code;
  for (const std::string_view line : text::split(source, '\n')) {
    if (line.starts_with("typedef ")) {
      const std::string_view declaration = text::between(line, "typedef ", ";");
      typedefs_.emplace(Declaration(declaration).name, declaration);
    }
    if (!line.starts_with('#')) code.append(line).push_back(' ');
  }
  for (std::size_t at = code.find("__global__ "); at != std::string::npos;
       at = code.find("__global__ ", at + 1)) {
    const std::size_t result = code.find(" void ", at);
    if (result == std::string::npos) break;
    const std::string_view rest = std::string_view(code).substr(result);
    const std::vector<std::string_view> parameters = text::bracketed_list(rest, rest.find('('));
    // The definition, which has the names, comes after the declaration.
    kernels_[std::string(text::between(rest, " void ", "("))].assign(parameters.begin(),
                                                                     parameters.end());
  }
}

LoweredCuda::Declaration LoweredCuda::resolve(std::string_view text) const {
  Declaration declaration(text);
  if (declaration.base == "__nv_bool") declaration.base = "bool";
  const auto alias = typedefs_.find(declaration.base);
  if (declaration.is_tagged || declaration.is_enum || alias == typedefs_.end()) return declaration;
  Declaration inner = resolve(alias->second);
  inner.name = declaration.name;
  inner.is_const |= declaration.is_const && inner.pointers == 0;
  inner.pointers += declaration.pointers;
  return inner;
}

std::vector<UnsizedPointer> LoweredCuda::describe(std::string_view symbol,
                                                  std::vector<Parameter>& parameters) const {
  std::vector<UnsizedPointer> unsized;
  const auto kernel = kernels_.find(symbol);
  if (kernel == kernels_.end() || kernel->second.size() != parameters.size()) return unsized;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Declaration declaration = resolve(kernel->second[i]);
    const std::string base = text::demangle(declaration.base);
    const bool is_pointer = declaration.pointers > 0;
    Parameter& parameter = parameters[i];
    parameter.kind = is_pointer ? Parameter::Kind::pointer : Parameter::Kind::value;
    parameter.name = source_parameter_name(declaration.name);
    parameter.type_name =
        (declaration.is_const && is_pointer ? "const " : "") + base +
        (declaration.is_function ? " (*)(...)" : std::string(declaration.pointers, '*'));
    parameter.points_to_const = declaration.is_const && declaration.pointers == 1;

    // Only an enum without a stated type keeps its name here.
    const std::optional<KnownType> known = known_type(declaration.is_enum ? "int" : base);
    if (declaration.is_function) {
      parameter.element.reset();
    } else if (declaration.pointers > 1) {
      parameter.element = ElementType{u64, sizeof(void*)};
    } else if (known && (is_pointer || known->element.size * known->components == parameter.size)) {
      parameter.element = known->element;
      parameter.components = known->components;
    } else if (declaration.is_tagged && is_pointer) {
      unsized.push_back({&parameter, base});
    } else if (declaration.is_tagged) {
      parameter.element = ElementType{structure, parameter.size};
    }
  }
  return unsized;
}

}  // namespace kc
