#include "framework/compile/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <kernelcheck/error.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "framework/compile/files.h"

namespace kc {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

ProcessResult run_process(std::vector<std::string> command, const std::filesystem::path& folder) {
  std::vector<std::string> environment{"TMPDIR=" + folder.string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) environment.emplace_back(*variable);
  }
  const std::filesystem::path log = folder / "process.log";

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, command[0].c_str(), &actions, nullptr, null_terminated(command).data(),
                  null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Unavailable(fmt::format("cannot run {}: {}; check how it is installed", command[0],
                                  std::generic_category().message(error)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  ProcessResult result{.succeeded = status == 0, .output = read_file(log).value_or("")};
  if (WIFSIGNALED(status)) {
    result.output += fmt::format("{} was ended by signal {}\n", command[0], WTERMSIG(status));
  }
  return result;
}

}  // namespace kc
