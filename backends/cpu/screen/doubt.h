#pragma once

/// The screen runs a launch with checks that can only clear it. They are cheaper than the full ones
/// because they may doubt a right kernel, and need not say what is wrong. They must never clear a
/// launch in which the full checks would find anything.
namespace kc::cpu {

/// Thrown when the screen cannot clear a launch.
struct Doubt {};

/// Thrown when a shortcut does not suit the kernel. The launch is screened again without it.
struct Retry {};

}  // namespace kc::cpu
