#include "cli/printer.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

namespace kc::cli {

Printer::Printer(bool as_json)
    : as_json_(as_json), descriptor_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (as_json) dup2(STDERR_FILENO, STDOUT_FILENO);
}

int Printer::print(const Report& report) const {
  Json json{{"success", report.status == Status::passed}};
  json.update(report.json);
  const std::string text = as_json_ ? dumped(json, 2) + '\n' : report.text;
  std::fflush(stdout);
  std::FILE* const stream = fdopen(descriptor_, "w");
  if (stream == nullptr || std::fwrite(text.data(), 1, text.size(), stream) != text.size() ||
      std::fclose(stream) != 0) {
    std::perror("kernelcheck: cannot write the report");
    return static_cast<int>(Status::could_not_run);
  }
  return static_cast<int>(report.status);
}

int Printer::print_error(const std::string& message) const {
  std::cerr << "kernelcheck: " << message << '\n';
  return print({.status = Status::could_not_run, .json = {{"error", message}}});
}

}  // namespace kc::cli
