#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace kc {

/// How many threads are worth using: the cores that this thread may run on, up to 16.
int core_count();

/// Calls `work` here, and on each of up to `helpers` other threads that is ready before that call
/// returns. So `work` should take pieces until none is left. Helpers have the default
/// floating-point environment. Waits for all calls, and then throws what the first of them threw.
void share_work(int helpers, const std::function<void()>& work);

/// Splits [0, size) among the cores, at multiples of `grain`, and returns each `work(begin, end)`
/// in order. A range too short to repay a thread is one part.
template <class Work>
auto in_parallel(std::int64_t size, std::int64_t grain, const Work& work) {
  constexpr std::int64_t kLeastPerThread = 1 << 18;
  std::vector<decltype(work(size, size))> results;
  std::int64_t parts = size / kLeastPerThread;
  if (parts > 1) parts = std::min<std::int64_t>(parts, core_count());
  if (parts <= 1) {
    results.push_back(work(std::int64_t{0}, size));
    return results;
  }

  const std::int64_t length = (size / parts / grain + 1) * grain;
  std::vector<std::optional<decltype(work(size, size))>> done((size + length - 1) / length);
  std::atomic<std::int64_t> next = 0;
  share_work(static_cast<int>(parts) - 1, [&] {
    for (std::int64_t part = next++; part < std::ssize(done); part = next++) {
      done[part].emplace(work(part * length, std::min((part + 1) * length, size)));
    }
  });
  for (auto& result : done) results.push_back(std::move(result).value());
  return results;
}

}  // namespace kc
