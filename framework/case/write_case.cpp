#include <kernelcheck/case.h>
#include <kernelcheck/npy.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "framework/case/expectations.h"
#include "framework/case/programs.h"
#include "framework/case/values.h"
#include "framework/compile/embedded_kernels.h"
#include "framework/compile/files.h"
#include "framework/core/poison.h"

namespace kc {
namespace {

namespace fs = std::filesystem;
using OrderedJson = nlohmann::ordered_json;

void add_type(OrderedJson& json, ElementType type) {
  json["type"] = to_string(type.dtype);
  if (type.dtype == structure) json["size"] = type.size;
}

OrderedJson extents_json(const Dim3& extents) {
  OrderedJson json = {extents.x, extents.y, extents.z};
  while (std::ssize(json) > extents.rank && json.back() == 1) json.erase(json.size() - 1);
  return json;
}

class CaseWriter {
 public:
  CaseWriter(const Call& call, const fs::path& path) : call_(call), path_(path) {
    for (const Invocation* source : invocations_in(call)) {
      for (const Region& region : source->regions) {
        uses_[region.buffer].push_back(&region);
        names_.insert(region.name);
      }
    }
  }

  OrderedJson write(const std::vector<Expectation>& expectations) {
    OrderedJson root{{"version", 1}};
    OrderedJson buffers = OrderedJson::array();
    for (std::size_t i = 0; i < call_.buffers.size(); ++i) buffers.push_back(buffer_json(i));
    if (call_.stages.empty()) {
      add_call(root, call_);
    } else {
      root["name"] = call_.kernel;
      for (const Stage& stage : call_.stages) root["stages"].push_back(stage_json(stage));
    }
    if (!buffers.empty()) root["buffers"] = buffers;
    for (const Expectation& expected : expectations) {
      root["expect"].push_back(
          cases::expectation_json(expected, [&](const AnyTensor& tensor) { return save(tensor); }));
    }
    return root;
  }

 private:
  void add_call(OrderedJson& root, const Call& call) {
    root["entry"] = call.kernel;
    OrderedJson sources = OrderedJson::array();
    for (const Invocation& source : call.alternatives)
      sources.push_back(source_json(source, call.kernel));
    const OrderedJson first = sources.at(0);
    for (const char* key : {"options", "grid", "block", "global", "global_offset", "shared_bytes",
                            "args", "variables"}) {
      const auto is_same = [&](const OrderedJson& source) {
        return source.contains(key) && source[key].dump() == first[key].dump();
      };
      if (!first.contains(key) || !std::all_of(sources.begin(), sources.end(), is_same)) continue;
      root[key] = first[key];
      for (OrderedJson& source : sources) source.erase(key);
    }
    root["sources"] = sources;
    for (const auto& [kind, file, line] : call.allowed) {
      root["allow"].push_back({{"kind", to_string(kind)}, {"file", file}, {"line", line}});
    }
  }

  OrderedJson stage_json(const Stage& stage) {
    OrderedJson json{{"name", stage.name}, {"after", OrderedJson::array()}};
    for (const std::size_t earlier : stage.after)
      json["after"].push_back(call_.stages.at(earlier).name);
    if (stage.priority != 0) json["priority"] = stage.priority;
    add_call(json, stage.call);
    return json;
  }

  /// Relative when it is inside the case's folder, so that the folder can move.
  std::string path_text(const std::string& used) const {
    const std::string path = original_path(used);
    const std::string folder = path_.parent_path() / "";
    return path.starts_with(folder) && path != folder ? path.substr(folder.size()) : path;
  }

  std::string save(const AnyTensor& tensor) {
    std::string name = fmt::format("{}.{}.npy", path_.stem().string(), files_++);
    write_npy(path_.parent_path() / name, tensor);
    return name;
  }

  OrderedJson file_json(AnyTensor tensor) {
    // As floats they would not keep one NaN apart from another, and so from poison.
    if (is_fp8(tensor.type.dtype)) tensor.type.dtype = structure;
    return {{"file", save(tensor)}};
  }

  OrderedJson buffer_json(std::size_t index) {
    const auto storage = std::const_pointer_cast<Storage>(call_.buffers[index].contents);
    const std::vector<const Region*>& regions = uses_[index];
    const auto is_used_as = [&](Direction direction) {
      return std::ranges::find(regions, direction, &Region::direction) != regions.end();
    };
    const bool has_type = !regions.empty() && storage->size() % regions[0]->type.size == 0;
    const ElementType type = has_type ? regions[0]->type : ElementType::of(u8);
    Shape shape{storage->size() / type.size};
    if (has_type && regions[0]->layout.shape.size() == shape.size())
      shape = regions[0]->layout.shape;

    std::string name = fmt::format("buffer{}", index);
    while (!names_.insert(name).second) name += '_';
    buffer_names_.push_back(name);
    OrderedJson json{{"name", name}};
    add_type(json, type);
    json["shape"] = shape.extents();
    if (!is_used_as(Direction::in) && !is_used_as(Direction::inout) && storage->began_empty &&
        total_size(unset_bytes(*storage, type)) == storage->size()) {
      return json;
    }
    json["fill"] = file_json({type, Layout::row_major(shape), storage});
    if (storage->began_empty) json["began_empty"] = true;
    return json;
  }

  OrderedJson options_json(const CompileOptions& options) const {
    OrderedJson json = OrderedJson::object();
    for (const auto& [name, value] : options.defines) json["defines"][name] = value;
    for (const std::string& folder : options.include_paths) {
      json["include_paths"].push_back(path_text(folder));
    }
    if (options.optimization) json["optimization"] = *options.optimization;
    if (options.fast_math) json["fast_math"] = true;
    if (options.debug_info) json["debug_info"] = true;
    if (!options.architecture.empty()) json["architecture"] = options.architecture;
    if (!options.flags.empty()) json["flags"] = options.flags;
    if (!options.specializations.empty()) json["specializations"] = options.specializations;
    return json;
  }

  OrderedJson source_json(const Invocation& source, const std::string& kernel) {
    const Program& program = source.program;
    OrderedJson json{{"language", cases::language_key(program.language)}};
    for (const auto& [path, text] : program.files) {
      json["files"].push_back(text ? OrderedJson{{"path", path_text(path)}, {"text", *text}}
                                   : OrderedJson(path_text(path)));
    }
    if (program.entry != kernel) json["entry"] = program.entry;
    if (program.options != CompileOptions{}) json["options"] = options_json(program.options);

    const Launch& launch = source.launch;
    if (launch.any_block) {
      Dim3 global{launch.grid.x * launch.block.x, launch.grid.y * launch.block.y,
                  launch.grid.z * launch.block.z};
      global.rank = launch.rank();
      json["global"] = extents_json(global);
    } else {
      json["grid"] = extents_json(launch.grid);
      json["block"] = extents_json(launch.block);
    }
    if (launch.global_offset != Launch{}.global_offset)
      json["global_offset"] = launch.global_offset;
    if (launch.shared_bytes != 0) json["shared_bytes"] = launch.shared_bytes;

    stored_.clear();
    for (const auto& [buffer, pointer] : source.stored_pointers) stored_[buffer].push_back(pointer);
    json["args"] = OrderedJson::array();
    for (const Argument& argument : source.arguments) {
      json["args"].push_back(argument_json(source, argument));
    }
    for (const BoundVariable& variable : source.variables) {
      json["variables"].push_back(variable_json(source, variable));
    }
    return json;
  }

  OrderedJson variable_json(const Invocation& source, const BoundVariable& variable) {
    OrderedJson json = OrderedJson::object();
    const std::string& name = source.regions.at(variable.region).name;
    if (!name.empty()) json["name"] = name;
    if (name != variable.name) json["variable"] = variable.name;
    add_tensor(json, source, {.region = variable.region});
    return json;
  }

  OrderedJson argument_json(const Invocation& source, const Argument& argument) {
    OrderedJson json = OrderedJson::object();
    if (!argument.name.empty()) json["name"] = argument.name;
    switch (argument.kind) {
      case Argument::Kind::null:
        json["value"] = nullptr;
        break;
      case Argument::Kind::local:
        json["dir"] = "local";
        add_type(json, argument.type);
        json["shape"] = OrderedJson::array({argument.local_bytes / argument.type.size});
        break;
      case Argument::Kind::pointer:
        add_tensor(json, source, argument.relocations.at(0));
        break;
      case Argument::Kind::image:
        add_tensor(json, source, argument.relocations.at(0));
        json["image"] = {{"rank", argument.image_rank},
                         {"order", to_string(*argument.format.order)},
                         {"normalized", argument.format.normalized}};
        break;
      case Argument::Kind::sampler:
        json["sampler"] = {{"normalized", argument.sampler.normalized},
                           {"addressing", to_string(argument.sampler.addressing)},
                           {"filter", to_string(argument.sampler.filter)}};
        break;
      case Argument::Kind::value:
        add_type(json, argument.type);
        json["value"] = OrderedJson::parse(cases::element_json(argument.bytes, argument.type));
        for (const Relocation& pointer : argument.relocations) {
          json["fields"].push_back(inner_json(source, pointer));
        }
    }
    return json;
  }

  OrderedJson inner_json(const Invocation& source, const Relocation& pointer) {
    OrderedJson json{{"at", pointer.at}};
    const std::string& name = source.regions.at(pointer.region).name;
    if (!name.empty()) json["name"] = name;
    add_tensor(json, source, pointer);
    return json;
  }

  void add_tensor(OrderedJson& json, const Invocation& source, const Relocation& pointer) {
    const Region& region = source.regions.at(pointer.region);
    const Layout& layout = region.layout;
    json["dir"] = to_string(region.direction);
    json["buffer"] = buffer_names_.at(region.buffer);
    add_type(json, region.type);
    json["shape"] = layout.shape.extents();
    if (layout.offset != 0) json["offset"] = layout.offset;
    if (layout.strides != Layout::row_major(layout.shape).strides) json["strides"] = layout.strides;
    if (layout.mask) json["mask"] = mask_json(layout);
    const std::int64_t position = pointer.offset / static_cast<std::int64_t>(region.type.size);
    if (position != layout.offset) json["advance"] = position - layout.offset;
    for (const auto& [begin, end] : region.padding) json["padding"].push_back({begin, end});
    if (region.direction == Direction::out) return;
    // Taking them first ends the recursion where a buffer points into itself.
    for (const Relocation& stored : std::exchange(stored_[region.buffer], {})) {
      json["pointers"].push_back(inner_json(source, stored));
    }
  }

  OrderedJson mask_json(const Layout& layout) {
    OrderedJson& json = masks_[{layout.mask.get(), layout.shape.extents()}];
    if (json.is_null()) {
      const std::vector<std::uint8_t> flags(layout.mask->begin(), layout.mask->end());
      json = file_json(
          AnyTensor::copy_of(ElementType::of(u8), layout.shape, std::as_bytes(std::span(flags))));
    }
    return json;
  }

  const Call& call_;
  const fs::path& path_;
  std::map<std::size_t, std::vector<const Region*>> uses_;
  std::set<std::string> names_;
  std::vector<std::string> buffer_names_;
  std::map<std::size_t, std::vector<Relocation>> stored_;  ///< Not yet written, by buffer.
  std::map<std::pair<const void*, std::vector<std::int64_t>>, OrderedJson> masks_;
  int files_ = 0;
};

/// One line for each key, and for each item of a list of objects.
std::string laid_out(const OrderedJson& root) {
  std::vector<std::string> members;
  for (const auto& [key, value] : root.items()) {
    std::string text = value.dump();
    if (value.is_array() && !value.empty() && value[0].is_object()) {
      std::vector<std::string> items;
      for (const OrderedJson& item : value) items.push_back(item.dump());
      text = fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "));
    }
    members.push_back(fmt::format("  \"{}\": {}", key, text));
  }
  return fmt::format("{{\n{}\n}}\n", fmt::join(members, ",\n"));
}

}  // namespace

void write_case(const std::string& path, const Call& call,
                const std::vector<Expectation>& expectations) {
  try {
    const fs::path file = fs::absolute(path);
    fs::create_directories(file.parent_path());
    const std::string text = laid_out(CaseWriter(call, file).write(expectations));
    if (text.size() > cases::kMaxCaseBytes) {
      fail("it would be over the limit of {} MiB", cases::kMaxCaseBytes >> 20);
    }
    cases::Node::parse(text);  // Refuses pointers that are nested too deeply to be read back.
    write_file(file, text);
  } catch (const OrderedJson::type_error&) {
    fail("cannot write the case {}: a name, path or source text is not UTF-8", path);
  } catch (const std::exception& error) {
    fail("cannot write the case {}: {}", path, error.what());
  }
}

}  // namespace kc
