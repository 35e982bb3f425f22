#include "backends/guards/guarded_steps.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

#include "backends/guards/pattern.h"
#include "framework/core/parts.h"

namespace kc::guards {
namespace {

// A block of 1024 threads that lacks its test of the index, with a float for each.
constexpr std::size_t kBandBytes = 4096;
// The most that drivers ask of a sub-buffer's or a descriptor's offset.
constexpr std::size_t kBandAlignment = 512;
constexpr std::size_t kLargestFrontBytes = std::size_t{1} << 20;

void append(ByteRanges& all, const ByteRanges& more, std::size_t shift = 0) {
  for (const auto& [begin, end] : more) all.push_back({begin + shift, end + shift});
}

// The test has said that the kernel means to reach outside its views.
bool may_read_padding(const Step& step) {
  return std::ranges::any_of(step.call->allowed, [](const AllowedFinding& allowed) {
    return allowed.kind == FindingKind::uninitialized_read ||
           allowed.kind == FindingKind::out_of_bounds;
  });
}

}  // namespace

GuardedSteps::GuardedSteps(std::span<const Step> steps, const DeviceLimits& limits)
    : originals_(steps), buffers_(steps.front().call->buffers), order_(steps) {
  size_bands(limits);
  for (const Step& step : steps) add_step(step);

  std::vector<Buffer> buffers = buffers_;
  const bool keeps_padding = std::ranges::any_of(steps, may_read_padding);
  for (const auto& [buffer, banded] : banded_) {
    buffers[buffer] = {.contents = guarded_contents(buffer, keeps_padding)};
  }
  calls_.reserve(steps.size());
  for (Step& step : steps_) {
    step.call = &calls_.emplace_back(Call{.kernel = step.call->kernel, .buffers = buffers});
  }
}

void GuardedSteps::size_bands(const DeviceLimits& limits) {
  std::map<std::size_t, std::size_t> multiples;
  std::set<std::size_t> variables;
  for (const Step& step : originals_) {
    for (const Region& region : step.invocation.regions) {
      banded_.try_emplace(region.buffer, Banded{.dtype = region.type.dtype});
      // A layout counts in elements, so a region can move only by whole ones.
      std::size_t& multiple = multiples.try_emplace(region.buffer, kBandAlignment).first->second;
      if (multiple <= kLargestFrontBytes) multiple = std::lcm(multiple, region.type.size);
    }
    for (const BoundVariable& variable : step.invocation.variables) {
      variables.insert(step.invocation.regions[variable.region].buffer);
    }
  }
  const std::size_t largest = std::min(limits.buffer_bytes, Storage::kMaxBytes);
  for (auto& [buffer, banded] : banded_) {
    const std::size_t multiple = multiples[buffer];
    const std::size_t front =
        multiple > kLargestFrontBytes ? 0 : (kBandBytes + multiple - 1) / multiple * multiple;
    // A variable's place and size are the compiler's.
    if (variables.contains(buffer)) continue;
    if (front + buffers_[buffer].contents->size() + kBandBytes > largest) continue;
    banded.front = front;
    banded.back = kBandBytes;
  }
}

void GuardedSteps::add_step(const Step& original) {
  Invocation& invocation = steps_.emplace_back(original).invocation;
  const auto move = [&](Relocation& pointer) {
    pointer.offset +=
        static_cast<std::int64_t>(banded_[invocation.regions[pointer.region].buffer].front);
  };
  std::map<std::size_t, Use>& uses = uses_.emplace_back();
  for (std::size_t i = 0; i < invocation.regions.size(); ++i) {
    Region& region = invocation.regions[i];
    region.layout.offset +=
        static_cast<std::int64_t>(banded_[region.buffer].front / region.type.size);
    const ByteRanges bytes = bytes_of(region.layout, region.type);
    Use& use = uses[region.buffer];
    use.regions.push_back(i);
    append(region.direction == Direction::in ? use.inputs : use.writable, bytes);
    if (region.direction == Direction::out) append(use.to_write, bytes);
  }
  for (Argument& argument : invocation.arguments) std::ranges::for_each(argument.relocations, move);
  for (auto& [holder, pointer] : invocation.stored_pointers) {
    move(pointer);
    pointer.at += banded_[holder].front;
    uses[holder].pointers.push_back({pointer.at, pointer.at + sizeof(std::uint64_t)});
  }

  for (auto& [buffer, use] : uses) {
    for (ByteRanges* ranges : {&use.inputs, &use.writable, &use.pointers, &use.to_write}) {
      *ranges = merged(std::move(*ranges));
    }
    Banded& banded = banded_[buffer];
    if (!use.to_write.empty()) {
      ByteRanges defined;
      append(defined, defined_bytes(*original.call, original.invocation, buffer), banded.front);
      use.to_write = subtract(use.to_write, defined);
      use.poisoned = subtract(use.to_write, banded.covered);
    }
    banded.covered = unite(unite(banded.covered, use.pointers), unite(use.inputs, use.writable));
  }
}

ByteRange GuardedSteps::interior(std::size_t buffer) const {
  const std::size_t front = banded_.at(buffer).front;
  return {front, front + buffers_[buffer].contents->size()};
}

std::shared_ptr<Storage> GuardedSteps::guarded_contents(std::size_t buffer,
                                                        bool keeps_padding) const {
  const Banded& banded = banded_.at(buffer);
  const ByteRange inside = interior(buffer);
  auto contents = std::make_shared<Storage>(inside.end + banded.back);
  ByteRanges poisoned;
  for (const auto& uses : uses_) {
    if (uses.contains(buffer)) poisoned = unite(poisoned, uses.at(buffer).poisoned);
  }
  const ByteRanges kept = keeps_padding ? ByteRanges{inside} : banded.covered;
  for (const auto& [begin, end] : subtract(intersect(kept, {inside}), poisoned)) {
    copy_bytes(contents->data() + begin, buffers_[buffer].contents->data() + (begin - inside.begin),
               end - begin);
  }
  fill_with_pattern(*contents, subtract({{0, contents->size()}}, kept), banded.dtype,
                    Nans::signalling, buffer);
  fill_with_pattern(*contents, poisoned, banded.dtype, Nans::quiet, buffer);
  return contents;
}

ByteRanges GuardedSteps::written_by(std::size_t step, std::size_t buffer) const {
  const auto use = uses_[step].find(buffer);
  return use == uses_[step].end() ? ByteRanges{}
                                  : unite(use->second.writable, use->second.pointers);
}

ByteRanges GuardedSteps::contested(std::size_t step, std::size_t buffer) const {
  ByteRanges contested;
  for (std::size_t other = 0; other < steps_.size(); ++other) {
    if (order_.are_parallel(step, other)) contested = unite(contested, written_by(other, buffer));
  }
  return contested;
}

ByteRanges GuardedSteps::changing(std::size_t step, std::size_t buffer,
                                  std::span<const Execution> executions) const {
  ByteRanges changing;
  for (std::size_t other = 0; other < steps_.size(); ++other) {
    if (other == step || order_.ran_before(other, step, executions) ||
        order_.ran_before(step, other, executions))
      continue;
    changing = unite(changing, written_by(other, buffer));
  }
  return changing;
}

std::shared_ptr<const Storage> GuardedSteps::before(std::size_t step, std::size_t buffer,
                                                    std::span<const Execution> executions) const {
  std::shared_ptr<const Storage> contents = calls_.front().buffers[buffer].contents;
  for (const std::size_t earlier : in_order_of_ending(executions)) {
    const auto& left = executions[earlier].buffers;
    if (!order_.ran_before(earlier, step, executions) || !uses_[earlier].contains(buffer)) continue;
    if (buffer >= left.size() || !left[buffer]) continue;
    // What it saw of a step that ran alongside may be only half done.
    const ByteRanges stale =
        subtract(changing(earlier, buffer, executions), uses_[earlier].at(buffer).writable);
    if (stale.empty()) {
      contents = left[buffer];
      continue;
    }
    std::shared_ptr<Storage> both = left[buffer]->clone();
    copy_ranges(*both, *contents, stale);
    contents = std::move(both);
  }
  return contents;
}

std::shared_ptr<Storage> GuardedSteps::unguarded(std::size_t buffer, const Storage& guarded) const {
  const auto [front, end] = interior(buffer);
  auto contents = std::make_shared<Storage>(guarded.bytes().subspan(front, end - front));
  for (const ByteRange& padding : subtract({{front, end}}, banded_.at(buffer).covered)) {
    std::memcpy(contents->data() + (padding.begin - front),
                buffers_[buffer].contents->data() + (padding.begin - front),
                padding.end - padding.begin);
  }
  return contents;
}

}  // namespace kc::guards
