#pragma once

namespace kc::benchmarks {

inline constexpr double kMegabyte = 1 << 20;

/// Returns freed memory to the system, and makes the peak what is then resident.
void reset_peak_memory();

/// The most of this process that has been resident since then.
double peak_memory_mb();

}  // namespace kc::benchmarks
