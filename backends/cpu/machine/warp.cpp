#include "backends/cpu/machine/warp.h"

#include <algorithm>

namespace kc::cpu {
void Warp::park_jump(const Op& from, const Op* to, LaneMask parked) {
  const bool yields = to <= &from && work >= deadline;
  if (to <= &from) note_loop(from, to);
  park(to, parked, yields ? Path::State::yielded : Path::State::ready);
}

const Op* Warp::resume_earliest() {
  const Op* earliest = end;
  for (const Path& path : paths) {
    if (path.state == Path::State::ready) earliest = std::min(earliest, path.at);
  }
  if (earliest == end) return nullptr;

  active = 0;
  rejoin = end;
  for (std::size_t i = paths.size(); i-- > 0;) {
    if (paths[i].state != Path::State::ready) continue;
    if (paths[i].at == earliest) {
      active |= paths[i].lanes;
      paths[i] = paths.back();
      paths.pop_back();
    } else {
      rejoin = std::min(rejoin, paths[i].at);
    }
  }
  work += kSwitchCost;
  return earliest;
}

}  // namespace kc::cpu
