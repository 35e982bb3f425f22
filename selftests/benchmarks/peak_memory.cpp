#include "selftests/benchmarks/peak_memory.h"

#include <malloc.h>

#include <fstream>
#include <string>

#include "framework/core/fail.h"

namespace kc::benchmarks {

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream request("/proc/self/clear_refs");
  if (!(request << "5" << std::flush))
    fail("cannot reset the peak memory in /proc/self/clear_refs");
}

double peak_memory_mb() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == "VmHWM:" && status >> kilobytes) return kilobytes / 1024;
  }
  fail("/proc/self/status gives no peak memory");
}

}  // namespace kc::benchmarks
