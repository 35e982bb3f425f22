#include "backends/cpu/checks/definedness/definedness_check.h"

#include "backends/cpu/checks/definedness/flows.h"
#include "framework/core/byte_ranges.h"

namespace kc::cpu {

DefinednessCheck::DefinednessCheck(const Machine& machine, const Call& call, Report& report)
    : RegisterCheck(machine, report), machine_(machine), invocation_(report.names().invocation()) {
  for (const Array& array : machine.device_arrays(Space::global)) {
    MemoryShadow& shadow = global_.emplace_back(array.size);
    const auto buffer = report.names().buffer_of(array);
    if (buffer && invocation_.uses(*buffer))
      shadow.undefine_all_but(defined_bytes(call, invocation_, *buffer));
  }
}

void DefinednessCheck::on_block_start(Block& block) {
  RegisterCheck::on_block_start(block);
  if (block.seat == seats_.size()) {
    Seat& seat = seats_.emplace_back();
    for (const Array& array : block.arrays[static_cast<int>(Space::shared)])
      seat.shared.emplace_back(array.size);
    for (const Array& array : block.arrays[static_cast<int>(Space::local)]) {
      seat.local.emplace_back(std::size_t{array.thread_stride} * kWarpSize * block.warps.size());
    }
  }
  Seat& seat = seats_[block.seat];
  for (MemoryShadow& array : seat.shared) array.undefine_all_but({});
  for (MemoryShadow& array : seat.local) array.undefine_all_but({});
}

MemoryShadow* DefinednessCheck::shadow_of(const Warp& warp, const Array& array) {
  switch (array.space) {
    case Space::global:
      return &global_[array.index];
    case Space::shared:
      return &seats_[warp.block->seat].shared[array.index];
    case Space::local:
      return &seats_[warp.block->seat].local[array.index];
    default:
      return nullptr;
  }
}

void DefinednessCheck::on_access(Warp& warp, const Access& access) {
  MemoryShadow* const memory = shadow_of(warp, *access.array);
  if (memory == nullptr || (memory->is_clean() && !warp.is_watched)) return;
  const Role role = access.op->info->role;
  if (role == Role::store) return store(warp, access, *memory);

  const LaneMask dirty = memory->dirty_lanes(access);
  if (dirty == 0 && !warp.is_watched) return;
  if (role == Role::load) {
    load(warp, access, *memory, dirty);
  } else {
    update(warp, access, *memory);
  }
  if (dirty != 0) warp.charge(kCostOfFollowing);
  warp.is_watched = !registers_of(warp).is_clean();
}

Origin DefinednessCheck::origin_in(const MemoryShadow& memory, const Warp& warp,
                                   const Access& access, int lane, std::uint64_t offset,
                                   std::uint64_t undefined_bits) {
  offset += std::countr_zero(undefined_bits) / 8;
  const Origin stored = memory.origin(offset);
  return stored != 0 ? stored : origins().from_memory(warp, access, lane, offset);
}

void DefinednessCheck::load(const Warp& warp, const Access& access, const MemoryShadow& memory,
                            LaneMask dirty) {
  const OpInfo& info = *access.op->info;
  const std::size_t size = access.size / info.outputs.size();
  for (const int lane : EachLane(dirty)) {
    std::uint64_t offset = access.offset_of(lane);
    for (const Register output : info.outputs) {
      std::uint64_t bits = memory.bits(offset, size);
      if (info.sign_extends && bits >> (8 * size - 1) != 0)
        bits |= ~low_bits(static_cast<int>(8 * size));
      if (bits != 0)
        registers_of(warp).set(output, lane, bits,
                               origin_in(memory, warp, access, lane, offset, bits));
      offset += size;
    }
  }
}

void DefinednessCheck::store(const Warp& warp, const Access& access, MemoryShadow& memory) {
  memory.define(access);
  if (!warp.is_watched) return;
  const RegisterShadow& registers = registers_of(warp);
  const Registers& inputs = access.op->info->inputs;
  const std::size_t size = access.size / (inputs.size() - 1);
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    for (const int lane : EachLane(registers.undefined_lanes(inputs[i], access.lanes))) {
      memory.set(access.offset_of(lane) + (i - 1) * size, size, registers.bits(inputs[i], lane),
                 origins().stored_at(registers.origin(inputs[i], lane), warp.site_of(*access.op)));
    }
  }
}

void DefinednessCheck::update(const Warp& warp, const Access& access, MemoryShadow& memory) {
  RegisterShadow& registers = registers_of(warp);
  const Op& op = *access.op;
  for (const int lane : machine_.turns(access)) {
    const std::uint64_t offset = access.offset_of(lane);
    std::uint64_t old_value = 0;
    std::memcpy(&old_value, access.array->data + offset, access.size);
    const std::uint64_t old_bits = memory.bits(offset, access.size);
    const Origin old_origin =
        old_bits != 0 ? origin_in(memory, warp, access, lane, offset, old_bits) : 0;
    const std::uint64_t bits =
        undefined_after_atomic(warp, op, lane, registers, old_value, old_bits);
    const Origin from_operand = first_origin(op, lane, registers);
    const Origin origin = from_operand != 0 ? from_operand : old_origin;
    memory.set(offset, access.size, bits,
               bits != 0 ? origins().stored_at(origin, warp.site_of(op)) : 0);
    registers.set(op.info->outputs[0], lane, op.info->is_reduction ? 0 : old_bits, old_origin);
  }
}

void DefinednessCheck::on_completion() {
  const std::size_t first_buffer = machine_.code().variables_in(Space::global).size();
  for (const Region& region : invocation_.regions) {
    const MemoryShadow& memory = global_[first_buffer + region.buffer];
    if (!is_output(region.direction) || memory.is_clean() || !memory.has_origins()) continue;
    const std::vector<ByteRange> fields = fields_of(region);
    const auto origin_at = [&](std::size_t element) -> Origin {
      for (const auto& [begin, end] : fields) {
        for (std::size_t at = element + begin; at < element + end; ++at) {
          if (memory.bits(at, 1) != 0 && memory.origin(at) != 0) return memory.origin(at);
        }
      }
      return 0;
    };
    region.layout.for_each_run([&](const Layout::Run& run) {
      for (std::int64_t i = 0; i < run.length; ++i) {
        const Origin origin = origin_at((run.position + i) * region.type.size);
        if (origin != 0) origins().report_output(region, run.flat + i, origin);
      }
    });
  }
}

}  // namespace kc::cpu
