#include "backends/cpu/checks/races/shadow.h"

#include <algorithm>

namespace kc::cpu {

void Shadow::stop_streaming() {
  is_streamed_ = false;
  for (std::size_t line = 0; line < lines_.count(); ++line) {
    for (const auto& [layer, record] :
         {std::pair(kWrites, lines_[line].write), {kReads, lines_[line].read}}) {
      for (const int lane : EachLane(record.lanes)) {
        cells(layer, std::max(latest_[layer], record.time()))[line * kWarpSize + lane] =
            record.stamp | make_stamp(0, 0, lane);
      }
    }
  }
  lines_ = {};
}

void Shadow::refine(int shift) {
  if (!lines_.is_empty()) stop_streaming();
  for (int each = 0; each < kLayerCount; ++each) {
    const auto layer = static_cast<Layer>(each);
    if (!layers_[layer]) continue;
    ZeroedArray<Cell> finer(count(shift));
    for (std::size_t index = 0; index < count(shift_); ++index) {
      const Cell* const cell = find(layer, index);
      if (cell == nullptr) continue;
      const std::size_t first = index << (shift_ - shift);
      const std::size_t end = std::min((index + 1) << (shift_ - shift), count(shift));
      finer[first] = *cell;
      for (std::size_t part = first + 1; part < end; ++part) finer[part] = sets_->copy(*cell);
    }
    layers_[layer] = std::move(finer);
  }
  shift_ = shift;
}

}  // namespace kc::cpu
