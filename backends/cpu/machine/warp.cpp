#include "backends/cpu/machine/warp.h"

#include <algorithm>

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

// Roughly what switching paths takes, in units of a simple op.
constexpr std::uint64_t kSwitchCost = 6;

}  // namespace

void Warp::park(const Op* at, LaneMask parked, Path::State state) {
  for (Path& path : paths) {
    if (path.at == at && path.state == state) {
      path.lanes |= parked;
      return;
    }
  }
  paths.push_back({at, parked, state});
}

void Warp::park_jump(const Op& from, const Op* to, LaneMask parked) {
  const bool yields = to <= &from && work >= deadline;
  if (yields) loop_end = &from;
  park(to, parked, yields ? Path::State::yielded : Path::State::ready);
}

const Op* Warp::resume() {
  const Op* const end = machine->code().ops.data() + machine->code().ops.size();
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

void Warp::wake(Path::State state, int advance) {
  for (Path& path : paths) {
    if (path.state == state) path = {path.at + advance, path.lanes, Path::State::ready};
  }
}

bool Warp::has_path(Path::State state) const {
  return std::ranges::find(paths, state, &Path::state) != paths.end();
}

}  // namespace kc::cpu
