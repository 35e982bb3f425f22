#include "backends/cpu/checks/races/shadow.h"

#include <algorithm>

namespace kc::cpu {

void Shadow::refine(int shift) {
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
