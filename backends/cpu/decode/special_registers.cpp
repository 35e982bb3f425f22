#include "backends/cpu/decode/special_registers.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

using Kind = Preset::Kind;

constexpr std::pair<std::string_view, Kind> kByAxis[] = {
    {"%tid.", Kind::thread_index},
    {"%ntid.", Kind::block_size},
    {"%ctaid.", Kind::block_index},
    {"%nctaid.", Kind::grid_size},
};

constexpr std::pair<std::string_view, Preset> kPresets[] = {
    {"%laneid", {Kind::lane}},
    {"%warpid", {Kind::warp}},
    {"%dynamic_smem_size", {Kind::dynamic_shared_bytes}},
    {"%nwarpid", {Kind::literal, 64}},
    {"%nsmid", {Kind::literal, kMultiprocessors}},
    {"%gridid", {Kind::literal, 1}},
};

// Each is `first << lane`, or its complement.
struct LaneMaskRegister {
  std::string_view name;
  std::uint32_t first;
  bool is_complement;
};
constexpr LaneMaskRegister kLaneMasks[] = {
    {"%lanemask_eq", 1, false},  {"%lanemask_ge", ~0U, false}, {"%lanemask_gt", ~1U, false},
    {"%lanemask_lt", ~0U, true}, {"%lanemask_le", ~1U, true},
};

}  // namespace

Register read_special_register(FunctionBuilder& builder, std::string_view name) {
  for (const auto& [prefix, kind] : kByAxis) {
    const std::size_t axis = std::string_view("xyz").find(name.back());
    if (name.substr(0, name.size() - 1) == prefix && axis != std::string_view::npos) {
      return builder.pool().preset({kind, axis});
    }
  }
  for (const auto& [known, preset] : kPresets) {
    if (name == known) return builder.pool().preset(preset);
  }
  for (const auto& [known, first, is_complement] : kLaneMasks) {
    if (name != known) continue;
    const Register mask =
        builder.compute("shl.b32", {builder.literal(first), builder.pool().preset({Kind::lane})});
    return is_complement ? builder.compute("not.b32", {mask}) : mask;
  }
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    const Register time = builder.temporary(kDoubleWord);
    builder.emit(read_clock, Role::query, {time}, {});
    return time;
  }
  if (name == "%envreg1" || name == "%envreg2") {
    return builder.literal(builder.unit().variables.grid_barrier_address() >>
                           (name == "%envreg1" ? 32 : 0));
  }
  if (name == "%smid") {
    return builder.compute(
        "rem.u32", {builder.pool().preset({Kind::block_index}), builder.literal(kMultiprocessors)});
  }
  if (name == "%reserved_smem_offset_1") {
    return builder.literal(builder.unit().variables.reserved_shared_address());
  }
  throw Unsupported(fmt::format("cpu does not support the special register {}", name));
}

}  // namespace kc::cpu
