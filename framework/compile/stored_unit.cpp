#include "framework/compile/stored_unit.h"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "framework/compile/ptx_module.h"
#include "framework/ptx/parser.h"

namespace kc {
namespace {

using Json = nlohmann::json;

// These lists are the format: the same one serves to write a type and to read it.
auto fields(ElementType& t) { return std::tie(t.dtype, t.size); }
auto fields(Dim3& d) { return std::tie(d.x, d.y, d.z, d.rank); }
auto fields(Parameter& p) {
  return std::tie(p.kind, p.name, p.type_name, p.size, p.element, p.components, p.points_to_const);
}
auto fields(DeviceVariable& v) { return std::tie(v.name, v.symbol, v.size, v.is_constant); }
auto fields(Signature& s) {
  return std::tie(s.name, s.parameters, s.required_block, s.max_threads, s.static_shared_bytes,
                  s.variables, s.synchronizes_grid);
}
auto fields(UnitKernel& k) { return std::tie(k.symbol, k.signature, k.missing_functions); }
auto fields(Unit& u) {
  return std::tie(u.ptx, u.kernels, u.system_folders, u.instance, u.spirv, u.optimized_spirv);
}
auto fields(StoredUnit& s) { return std::tie(s.unit, s.folders, s.user_files, s.system_files); }
auto fields(EmbeddedKernel& k) { return std::tie(k.key, k.stored, k.files, k.folder, k.item); }

template <class T>
Json encode(T& value) {
  if constexpr (requires { fields(value); }) {
    return std::apply([](auto&... field) { return Json::array({encode(field)...}); },
                      fields(value));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? encode(*value) : Json();
  } else if constexpr (requires { value.emplace_back(); }) {
    Json items = Json::array();
    for (auto& item : value) items.push_back(encode(item));
    return items;
  } else {
    return value;
  }
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (requires { fields(value); }) {
    std::size_t i = 0;
    std::apply([&](auto&... field) { (decode(json.at(i++), field), ...); }, fields(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const Json& item : json) decode(item, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

// CBOR, because a path need not be UTF-8.
template <class T>
std::string to_bytes(T& value) {
  std::string bytes;
  Json::to_cbor(encode(value), bytes);
  return bytes;
}

template <class T>
T from_bytes(std::string_view bytes) {
  T value;
  decode(Json::from_cbor(bytes), value);
  return value;
}

// Moves `path` along with the innermost of `from` that it starts with.
std::string moved(const std::string& path, const std::vector<std::string>& from,
                  const std::vector<std::string>& to) {
  std::string result = path;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const std::string prefix = std::filesystem::path(from[i]) / "";
    if (prefix.size() > longest && path.starts_with(prefix)) {
      longest = prefix.size();
      result = std::filesystem::path(to.at(i)) / path.substr(longest);
    }
  }
  return result;
}

}  // namespace

std::string serialize(StoredUnit stored) { return to_bytes(stored); }
std::string serialize(EmbeddedKernel kernel) { return to_bytes(kernel); }

StoredUnit deserialize(std::string_view bytes) { return from_bytes<StoredUnit>(bytes); }
EmbeddedKernel deserialize_embedded(std::string_view bytes) {
  return from_bytes<EmbeddedKernel>(bytes);
}

void relocate(StoredUnit& stored, const std::vector<std::string>& folders) {
  if (stored.folders == folders) return;
  std::map<std::string, std::string> user_files;
  // PTX has its paths tidied, so a header reached by `..` no longer starts with its folder.
  std::map<std::string, std::string> by_tidy_path;
  for (const auto& [path, contents] : stored.user_files) {
    const std::string new_path = moved(path, stored.folders, folders);
    user_files[new_path] = contents;
    by_tidy_path[std::filesystem::path(path).lexically_normal()] = new_path;
  }
  stored.user_files = std::move(user_files);
  const std::vector<std::string> old_folders = std::exchange(stored.folders, folders);
  if (stored.unit.ptx.empty()) return;
  std::map<int, std::string> files = ptx::parse(stored.unit.ptx, "precompiled PTX").files;
  for (auto& [index, path] : files) {
    const auto header = by_tidy_path.find(path);
    path = header != by_tidy_path.end() ? header->second : moved(path, old_folders, folders);
  }
  stored.unit.ptx = with_file_paths(stored.unit.ptx, files);
}

}  // namespace kc
