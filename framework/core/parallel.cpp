#include "framework/core/parallel.h"

#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "framework/core/float_environment.h"
#include "framework/core/per_process.h"

namespace kc {
namespace {

constexpr int kMostThreads = 16;

// Waking a thread takes about this long, and work tends to come in bursts.
constexpr std::chrono::microseconds kPatience{100};

void spin_until(const auto& is_ready) {
  const auto end = std::chrono::steady_clock::now() + kPatience;
  while (!is_ready() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

class Pool {
 public:
  void share(int helpers, const std::function<void()>& work) {
    Job job{work};
    std::unique_lock lock(mutex_);
    try {
      for (; threads_ < helpers; ++threads_) std::thread(&Pool::help, this).detach();
    } catch (const std::system_error&) {
      helpers = threads_;  // A container may allow no more.
    }
    openings_.insert(openings_.end(), helpers, &job);
    has_openings_ = true;
    lock.unlock();
    for (int i = 0; i < helpers; ++i) opened_.notify_one();

    attempt(job);
    lock.lock();
    std::erase(openings_, &job);
    has_openings_ = !openings_.empty();
    lock.unlock();
    const auto is_done = [&] { return job.helpers == 0; };
    spin_until(is_done);
    lock.lock();
    left_.wait(lock, is_done);
    if (job.error) std::rethrow_exception(job.error);
  }

 private:
  struct Job {
    const std::function<void()>& work;
    std::atomic<int> helpers = 0;
    std::exception_ptr error;
  };

  void attempt(Job& job) {
    try {
      job.work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!job.error) job.error = std::current_exception();
    }
  }

  [[noreturn]] void help() {
    const DefaultFloatEnvironment environment;
    const auto has_openings = [&] { return has_openings_.load(); };
    for (;;) {
      spin_until(has_openings);
      std::unique_lock lock(mutex_);
      opened_.wait(lock, has_openings);
      Job& job = *openings_.back();
      openings_.pop_back();
      has_openings_ = !openings_.empty();
      ++job.helpers;
      lock.unlock();
      attempt(job);
      lock.lock();
      --job.helpers;
      left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Job*> openings_;  ///< One for each helper that a job could still use.
  std::atomic<bool> has_openings_ = false;
  int threads_ = 0;
};

}  // namespace

int core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;  // Over 1,024.
  return std::min(CPU_COUNT(&allowed), kMostThreads);
}

void share_work(int helpers, const std::function<void()>& work) {
  if (helpers <= 0) return work();
  per_process<Pool>().share(helpers, work);
}

}  // namespace kc
