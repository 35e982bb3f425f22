#include "backends/cpu/screen/screen.h"

#include "backends/cpu/screen/doubt.h"
#include "backends/cpu/screen/shard.h"
#include "backends/stopwatch.h"
#include "framework/core/float_environment.h"
#include "framework/core/parallel.h"

namespace kc::cpu {
namespace {

// Less work than this, judged by a first block that runs cold, does not repay another thread.
constexpr double kLeastMsPerThread = 0.035;
// A batch is long enough to hide the queue, and short enough to keep few atomics waiting.
constexpr double kMsPerBatch = 0.1;
constexpr std::size_t kMostSeatBytes = std::size_t{1} << 30;

using Shards = std::vector<std::unique_ptr<Shard>>;

std::vector<BufferRules> rules_for(const Code& code, const ScreenPlan& plan,
                                   const Screen::Request& request) {
  std::vector<BufferRules> rules;
  rules.reserve(code.variables_in(Space::global).size() + request.call.buffers.size());
  for (const Variable& variable : code.variables_in(Space::global))
    rules.emplace_back(variable.size, plan.narrowest_global_write);
  for (std::size_t buffer = 0; buffer < request.call.buffers.size(); ++buffer)
    rules.emplace_back(request.call, request.invocation, buffer, plan.narrowest_global_write);
  return rules;
}

int threads_for(const Attempt& attempt, double ms) {
  const std::size_t seats = kMostSeatBytes / Block::footprint(attempt.code, attempt.setup);
  const std::uint64_t most = std::min({static_cast<std::uint64_t>(ms / kLeastMsPerThread),
                                       attempt.queue.blocks_left(), std::uint64_t{seats}});
  if (most < 2 || !attempt.solo.defers_atomics) return 1;
  return static_cast<int>(std::min<std::uint64_t>(most, core_count()));
}

void run_in_turn(const Attempt& attempt, int count, Shards& shards) {
  while (std::ssize(shards) < (attempt.solo.defers_atomics ? count : 1))
    shards.push_back(std::make_unique<Shard>(attempt));
  for (std::size_t turn = 0; shards[turn % shards.size()]->run_batch(1);) ++turn;
}

// The first block runs alone. It shows how long the rest will take, and most doubts arise in it.
void run_on_threads(const Attempt& attempt, Shards& shards) {
  BlockQueue& queue = attempt.queue;
  shards.push_back(std::make_unique<Shard>(attempt));
  const Stopwatch first_block;
  shards.front()->run_batch(1);
  const double ms_per_block = first_block.elapsed_ms();
  const int threads = threads_for(attempt, ms_per_block * static_cast<double>(queue.blocks_left()));
  shards.resize(threads);

  std::atomic<std::size_t> arrivals = 0;
  share_work(threads - 1, [&] {
    try {
      std::unique_ptr<Shard>& shard = shards[arrivals++];
      if (queue.blocks_left() == 0) return;
      if (!shard) shard = std::make_unique<Shard>(attempt);
      for (std::uint64_t most = 1;;) {
        const Stopwatch batch;
        // Batches shrink towards the end, so that the threads finish together.
        const std::uint64_t share = threads == 1 ? most : queue.blocks_left() / (2 * threads) + 1;
        if (!shard->run_batch(std::min(most, share))) return;
        if (most <= share && batch.elapsed_ms() < kMsPerBatch) most *= 4;
      }
    } catch (const Cancelled&) {
      // Whoever abandoned the launch says why.
      if (!queue.is_abandoned()) {
        queue.abandon();
        throw;
      }
    } catch (...) {
      queue.abandon();
      throw;
    }
  });
}

// Throws `Doubt` if different shards' blocks may race, or the launch broke a rule.
Touched combine(Shards& shards, std::size_t array, const BufferRules& rules) {
  Touched all;
  for (const std::unique_ptr<Shard>& shard : shards) {
    if (shard && !all.merge(std::move(shard->touched(array)))) throw Doubt{};
  }
  if (!rules.are_kept(all)) throw Doubt{};
  return all;
}

std::shared_ptr<const MemoryAnalysis> combine_analyses(Shards& shards, const std::string& kernel) {
  std::optional<MemoryAnalyzer>& all = shards.front()->analyzer();
  if (!all) return nullptr;
  for (const std::unique_ptr<Shard>& shard : std::span(shards).subspan(1)) {
    if (shard && shard->analyzer()) all->merge(*shard->analyzer());
  }
  all->on_completion();
  return std::move(*all).finish(kernel);
}

// Whether the memory can serve another attempt.
bool is_as_new(Shards& shards, const std::vector<BufferRules>& rules) {
  for (const std::unique_ptr<Shard>& shard : shards) {
    for (std::size_t array = 0; shard && array < rules.size(); ++array) {
      const Touched& touched = shard->touched(array);
      if ((touched.written || touched.updated) && !rules[array].needs_no_contents()) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Cleared> Screen::run(const Request& request) const {
  if (!plan_) return std::nullopt;
  const DefaultFloatEnvironment environment;
  Stopwatch setting_up;
  const std::vector<BufferRules> rules = rules_for(code_, *plan_, request);
  const std::size_t first_buffer = code_.variables_in(Space::global).size();
  std::vector<bool> is_left_blank;
  for (const BufferRules& each : std::span(rules).subspan(first_buffer))
    is_left_blank.push_back(each.needs_no_contents());

  // Each retry gives up one more shortcut, so they end.
  for (Cleared cleared;; setting_up = {}) {
    if (!cleared.memory)
      cleared.memory = std::make_unique<DeviceMemory>(code_, request.setup, is_left_blank);
    for (Array& array : cleared.memory->arrays(Space::global)) {
      if (array.index < first_buffer)
        array.is_writable = lessons_.of(Space::global, array.index).is_written;
    }
    if (!request.setup.options.analyzes_memory) {
      cleared.memory->quieten_constants(
          [&](const Array& array) { return rules[array.index].is_all_defined(); });
    }
    cleared.memory->freeze();
    cleared.setup_ms += setting_up.elapsed_ms();
    const bool takes_turns =
        lessons_.needs_turns || (plan_->has_copies && request.setup.options.analyzes_memory);
    BlockQueue queue(request.setup, plan_->order_matters);
    const Attempt attempt{code_,
                          request.setup,
                          request.invocation,
                          *plan_,
                          lessons_,
                          rules,
                          *cleared.memory,
                          queue,
                          {.is_in_lockstep = plan_->allows_lockstep && !takes_turns,
                           .defers_atomics = plan_->allows_deferring,
                           .is_abandoned = &queue.is_abandoned()}};
    Shards shards;
    try {
      if (request.shards == 0) {
        run_on_threads(attempt, shards);
      } else {
        run_in_turn(attempt, request.shards, shards);
      }
      for (std::size_t array = 0; array < rules.size(); ++array) {
        const Touched touched = combine(shards, array, rules[array]);
        if (request.lists_undefined && array >= first_buffer)
          cleared.undefined.push_back(rules[array].undefined_after(touched));
      }
      cleared.analysis = combine_analyses(shards, request.call.kernel);
      return cleared;
    } catch (const Retry&) {
      if (!is_as_new(shards, rules)) cleared.memory.reset();
    } catch (const Doubt&) {
      return std::nullopt;
    } catch (const Halt&) {
      return std::nullopt;
    } catch (const Cancelled&) {
      return std::nullopt;
    }
  }
}

}  // namespace kc::cpu
