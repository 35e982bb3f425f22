// What a worker leaves behind, as /proc shows it.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>

#include "selftests/worker/fake_driver.h"
#include "selftests/worker/support.h"

namespace kc::worker {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;

struct Status {
  pid_t id = 0;
  char state = 0;
  pid_t parent = 0;
  pid_t group = 0;
};

std::vector<pid_t> processes(const std::function<bool(const Status&)>& is_wanted) {
  std::vector<pid_t> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::string line;
    Status status{
        .id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10))};
    if (status.id == 0 || !std::getline(std::ifstream(entry.path() / "stat"), line)) continue;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> status.state >> status.parent >>
        status.group;
    if (is_wanted(status)) found.push_back(status.id);
  }
  return found;
}

std::vector<pid_t> children_of(pid_t parent) {
  return processes([&](const Status& each) { return each.parent == parent; });
}

std::size_t alive_in_group(pid_t group) {
  return processes([&](const Status& each) { return each.group == group && each.state != 'Z'; })
      .size();
}

std::ptrdiff_t count_entries(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

pid_t process_of(Device& device) {
  return static_cast<pid_t>(execute(device, fake_call("works")).counters.at("process"));
}

/// A copy of this process that runs `body` and exits with what it returns.
pid_t in_child(const std::function<int()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) std::exit(body());
  return child;
}

int exit_status(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST(WorkerProcess, AndItsChildrenDieWithAParentThatIsKilled) {
  for (const bool has_forked : {false, true}) {
    std::array<int, 2> until_done{};
    ASSERT_EQ(pipe(until_done.data()), 0);
    const pid_t parent = in_child([&] {
      close(until_done[1]);
      const auto device = open_fake_driver();
      // This one holds the parent's end of the socket open.
      char ignored = 0;
      if (has_forked && fork() == 0) _exit(static_cast<int>(read(until_done[0], &ignored, 1)));
      return static_cast<int>(execute(*device, fake_call("blocks")).success());
    });
    pid_t worker = 0;
    EXPECT_TRUE(eventually([&] {
      for (const pid_t child : children_of(parent)) {
        if (alive_in_group(child) == 2) worker = child;
      }
      return worker != 0;
    }));
    kill(parent, SIGKILL);
    exit_status(parent);
    EXPECT_TRUE(eventually([&] { return alive_in_group(worker) == 0; })) << has_forked;
    for (const int end : until_done) close(end);
  }
}

TEST(WorkerProcess, AndItsChildrenDieOnCancellation) {
  const auto device = open_fake_driver();
  const pid_t worker = process_of(*device);
  std::stop_source stop;
  auto blocked = execute_async(*device, fake_call("blocks"), {.stop = stop.get_token()});
  EXPECT_TRUE(eventually([&] { return alive_in_group(worker) == 2; }));
  EXPECT_NE(process_of(*device), worker) << "another launch should not have to wait";
  stop.request_stop();
  EXPECT_EQ(blocked.get().error, kCancelled);
  EXPECT_TRUE(eventually([&] { return alive_in_group(worker) == 0; }));
}

TEST(WorkerProcess, OutlivesTheThreadThatStartedIt) {
  std::unique_ptr<Device> device;
  const pid_t worker = std::async(std::launch::async, [&] {
                         device = open_fake_driver();
                         return process_of(*device);
                       }).get();
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  EXPECT_EQ(process_of(*device), worker);
}

TEST(WorkerProcess, ThatDiedWhileIdleFailsNoLaunch) {
  const auto device = open_fake_driver();
  const pid_t worker = process_of(*device);
  kill(worker, SIGKILL);
  siginfo_t ignored{};
  waitid(P_PID, worker, &ignored, WEXITED | WNOWAIT);
  EXPECT_NE(process_of(*device), worker);
}

TEST(WorkerProcess, IsNotSharedWithAForkedChild) {
  const auto device = open_fake_driver();
  const pid_t worker = process_of(*device);
  EXPECT_EQ(exit_status(in_child([&] { return static_cast<int>(process_of(*device) == worker); })),
            0);
  EXPECT_EQ(process_of(*device), worker);
}

TEST(WorkerProcess, StartsFromAnyFolderWithTheStandardStreamsClosed) {
  const pid_t child = in_child([] {
    for (const int stream : {0, 1, 2}) close(stream);
    fs::current_path("/");
    std::signal(SIGCHLD, SIG_IGN);
    const auto device = open_fake_driver();
    return static_cast<int>(execute(*device, fake_call("crashes")).findings.size() != 1 ||
                            process_of(*device) == getpid());
  });
  EXPECT_EQ(exit_status(child), 0);
}

TEST(WorkerProcess, HoldsNothingOfItsParentsAndDumpsNoCore) {
  const int stray = fcntl(STDOUT_FILENO, F_DUPFD, 20);
  const auto device = open_fake_driver();
  const pid_t worker = process_of(*device);
  close(stray);
  const fs::path descriptors = "/proc/" + std::to_string(worker) + "/fd";
  EXPECT_EQ(count_entries(descriptors), 5);
  EXPECT_NE(fs::read_symlink(descriptors / "1"), fs::read_symlink("/proc/self/fd/1"));
  rlimit own{};
  rlimit core{};
  getrlimit(RLIMIT_CORE, &own);
  ASSERT_EQ(prlimit(worker, RLIMIT_CORE, nullptr, &core), 0);
  EXPECT_EQ(core.rlim_cur, std::min<rlim_t>(own.rlim_max, 1));
}

TEST(WorkerProcess, IsNotStartedInProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto count_workers = [] {
    setenv("KC_IN_PROCESS", "1", 1);
    setenv("KC_CUDA_DRIVER", STAND_IN_CUDA, 1);
    devices_of("cuda");
    std::exit(static_cast<int>(children_of(getpid()).size()));
  };
  EXPECT_EXIT(count_workers(), testing::ExitedWithCode(0), "");
}

using WorkerOnPocl = OnPocl;

TEST_F(WorkerOnPocl, IsReplacedAfterAnOverrunThatCrashesNothing) {
  run(act(Deed::add));
  const std::vector<pid_t> first = children_of(getpid());
  run(act(Deed::add));
  EXPECT_EQ(children_of(getpid()), first);
  auto y = empty<int>({8});
  EXPECT_THAT(run(Kernel("copy", "kernels.cl")(nd_range(16), in(counting(16)), out(y))),
              HasOnly(FindingKind::out_of_bounds));
  run(act(Deed::add));
  EXPECT_NE(children_of(getpid()), first);
}

class Soak : public OnPocl {
 protected:
  struct Holdings {
    std::size_t processes = children_of(getpid()).size();
    std::ptrdiff_t descriptors = count_entries("/proc/self/fd");
    int mappings = 0;

    Holdings() {
      std::ifstream maps("/proc/self/maps");
      for (std::string line; std::getline(maps, line);) {
        mappings += static_cast<int>(line.find("memfd:") != std::string::npos);
      }
    }
  };

  void launch_at_random(int number) {
    switch (dice_() % 8) {
      case 0:
        EXPECT_THAT(run(act(Deed::crash)), HasOnly(FindingKind::device_fault));
        break;
      case 1:
        EXPECT_THAT(run(act(Deed::spin), {.timeout = 0.01}), HasOnly(FindingKind::hang));
        break;
      case 2: {
        std::stop_source stop;
        auto endless = execute_async(*device, act(Deed::spin), {.stop = stop.get_token()});
        endless.wait_for(std::chrono::milliseconds(dice_() % 100));
        stop.request_stop();
        const Result result = endless.get();
        EXPECT_EQ(result.error, kCancelled);
        EXPECT_THAT(result.findings, IsEmpty());
        break;
      }
      default:
        const int size = 8 * static_cast<int>(1 + dice_() % 1000);
        EXPECT_TRUE(is_sum(run(act(Deed::add, number, size)), number)) << "launch " << number;
    }
  }

  void soak(int launches) {
    run(act(Deed::add));
    const Holdings before;
    for (int number = 0; number < launches && !HasFailure(); ++number) launch_at_random(number);
    run(act(Deed::add));
    const Holdings after;
    EXPECT_GT(before.mappings, 0);
    EXPECT_LE(after.processes, before.processes);
    EXPECT_LE(after.descriptors, before.descriptors);
    EXPECT_LE(after.mappings, before.mappings);
  }

 private:
  std::mt19937 dice_;
};

TEST_F(Soak, OfAHundredLaunchesLeaksNothing) { soak(100); }

// Run with --gtest_also_run_disabled_tests.
TEST_F(Soak, DISABLED_OfAThousandLaunchesLeaksNothing) { soak(1000); }

}  // namespace
}  // namespace kc::worker
