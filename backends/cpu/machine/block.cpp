#include "backends/cpu/machine/block.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

constexpr std::uint8_t kSharedSlack = 128;

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

std::size_t local_stride(const Variable& variable) { return round_up(variable.size, 16); }
std::size_t shared_span(std::size_t size) { return round_up(size, 64); }

std::uint64_t read_parameter(const Preset& preset, const Setup& setup) {
  std::uint64_t value = 0;
  std::memcpy(&value, &setup.parameters[preset.value], preset.size);
  const int spare_bits = 64 - 8 * preset.size;
  return preset.is_signed ? static_cast<std::int64_t>(value << spare_bits) >> spare_bits : value;
}

std::uint64_t value_of(const Preset& preset, const Setup& setup, int thread) {
  const int axis = static_cast<int>(preset.value);
  switch (preset.kind) {
    case Preset::Kind::literal:
      return preset.value;
    case Preset::Kind::parameter:
      return read_parameter(preset, setup);
    case Preset::Kind::block_size:
      return setup.launch.block[axis];
    case Preset::Kind::grid_size:
      return setup.launch.grid[axis];
    case Preset::Kind::warp:
      return thread / kWarpSize;
    case Preset::Kind::dynamic_shared_bytes:
      return setup.launch.shared_bytes;
    case Preset::Kind::thread_index:
    case Preset::Kind::lane:
    case Preset::Kind::block_index:
      break;
  }
  return 0;
}

// It counts, since dividing for each lane would take longer than a small kernel does.
void fill_thread_indices(std::uint32_t* lanes, const Preset& preset, const Setup& setup,
                         const Warp& warp) {
  const Dim3& size = setup.launch.block;
  auto [x, y, z, rank] = position_in(size, warp.thread(0));
  for (int lane = 0; lane < kWarpSize; ++lane) {
    lanes[lane] = static_cast<std::uint32_t>(preset.value == 0 ? x : preset.value == 1 ? y : z);
    if (++x < size.x) continue;
    x = 0;
    if (++y < size.y) continue;
    y = 0;
    ++z;
  }
}

void fill_presets(Warp& warp, const Code& code, const Setup& setup) {
  for (const auto& [preset, slot] : code.presets) {
    const std::uint64_t first = value_of(preset, setup, warp.thread(0));
    if (preset.size == 8) {
      std::fill_n(warp.lanes<std::uint64_t>(slot), kWarpSize, first);
      continue;
    }
    auto* const lanes = warp.lanes<std::uint32_t>(slot);
    std::fill_n(lanes, kWarpSize, static_cast<std::uint32_t>(first));
    if (preset.kind == Preset::Kind::lane) std::iota(lanes, lanes + kWarpSize, 0);
    if (preset.kind == Preset::Kind::thread_index) fill_thread_indices(lanes, preset, setup, warp);
  }
}

}  // namespace

std::size_t Block::footprint(const Code& code, const Setup& setup) {
  std::size_t per_warp = code.register_bytes;
  for (const Variable& variable : code.variables_in(Space::local)) {
    per_warp += kWarpSize * local_stride(variable);
  }
  std::size_t bytes = per_warp * setup.warps_per_block() + kSharedSlack;
  for (const std::size_t size : setup.shared_sizes) bytes += shared_span(size);
  return bytes;
}

Block::Block(Machine& machine, std::size_t seat_number)
    : seat(seat_number),
      warps(machine.warps_per_block()),
      storage_(footprint(machine.code(), machine.setup())) {
  const Code& code = machine.code();
  const Setup& setup = machine.setup();
  // In the full checks, undefined values must be the same in every run.
  std::memset(storage_.data(), 0, storage_.size());
  std::byte* next = storage_.data();

  for (int index = 0; Warp & warp : warps) {
    warp.machine = &machine;
    warp.block = this;
    warp.end = code.ops.data() + code.ops.size();
    warp.index = index++;
    warp.present = first_lanes(setup.launch.block.product() - warp.thread(0));
    warp.registers = std::exchange(next, next + code.register_bytes);
    fill_presets(warp, code, setup);
    warp.active = kAllLanes;
    warp.follower = &warp == &warps.back() ? nullptr : &warp + 1;
  }
  for (const Op& op : code.preamble) op.run(op, warps.front());
  for (Warp& warp : warps) warp.follower = nullptr;
  std::ranges::copy_if(code.presets, std::back_inserter(block_indices_), [](const auto& entry) {
    return entry.preset.kind == Preset::Kind::block_index;
  });

  for (const std::size_t size : setup.shared_sizes) {
    Array& array =
        append_array(shared_, Space::shared, {std::exchange(next, next + shared_span(size)), size});
    array.is_writable = true;
    array.slack = kSharedSlack;
  }
  for (const Variable& variable : code.variables_in(Space::local)) {
    Array& array = append_array(local_, Space::local, {next, variable.size});
    array.thread_stride = static_cast<std::uint32_t>(local_stride(variable));
    array.is_writable = true;
    next += local_stride(variable) * kWarpSize * warps.size();
  }
  for (const Space space : {Space::global, Space::constant, Space::param}) {
    arrays[static_cast<int>(space)] = machine.device_arrays(space);
  }
  arrays[static_cast<int>(Space::shared)] = shared_;
  arrays[static_cast<int>(Space::local)] = local_;
}

void Block::start(std::uint64_t block_number) {
  const Machine& machine = *warps.front().machine;
  const Dim3 position = position_in(machine.setup().launch.grid, block_number);
  number = block_number;
  live_warps = first_lanes(std::ssize(warps));
  if (machine.code().has_handoffs) barriers = {};  // Only `bar.arrive` can leave one half full.

  for (Warp& warp : warps) {
    for (const auto& [preset, slot] : block_indices_) {
      std::fill_n(warp.lanes<std::uint32_t>(slot), kWarpSize,
                  static_cast<std::uint32_t>(position[static_cast<int>(preset.value)]));
    }
    warp.live = warp.present;
    warp.next = nullptr;
    warp.is_watched = false;
    warp.device_releases = 0;
    warp.start_turn();
    warp.park(&machine.code().ops[machine.code().entry], warp.present, Path::State::ready);
  }
}

}  // namespace kc::cpu
