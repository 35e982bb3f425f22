#pragma once

#include <cstdint>
#include <vector>

namespace kc::race_test {

constexpr int kDataBytes = 8192;  ///< In each memory. The flags follow.
constexpr int kFlags = 32;
constexpr int kMemoryBytes = kDataBytes + 4 * kFlags;
constexpr std::uint32_t kAll = UINT32_MAX;

/// The threads whose block, warp and lane are each in their mask.
struct Who {
  std::uint32_t blocks = kAll;
  std::uint32_t warps = kAll;
  std::uint32_t lanes = kAll;

  bool operator==(const Who&) const = default;
};

struct Thread {
  int block = 0;
  int index = 0;

  int warp() const { return index / 32; }
  bool is_in(const Who& who) const {
    return (who.blocks >> block & who.warps >> warp() & who.lanes >> index % 32 & 1) != 0;
  }
  auto operator<=>(const Thread&) const = default;
};

enum class Memory { global, shared, input };

/// An array of elements of the access's size, and the one that each thread takes.
struct Place {
  Memory memory = Memory::global;
  int base = 0;  ///< In bytes.
  int stride = 0;
  int block_stride = 0;
  int shift = 0;
  int wrap = 1;

  int offset(Thread thread, int size) const {
    return base + size * ((thread.index * stride + thread.block * block_stride + shift) % wrap);
  }
  bool is_flag() const { return base >= kDataBytes; }
  bool operator==(const Place&) const = default;
};

enum class Action {
  access,
  fence,
  signal,  ///< Sets a flag, or counts on it.
  await,   ///< Spins until every signal on the flag has come.
  lock,    ///< Spins for its turn. Turns go by step, then by thread, so no schedule changes them.
  unlock,
  block_barrier,
  named_barrier,
  warp_barrier,
  exit,  ///< Alike in every block, so that a named barrier has one thread count.
  copy,
  commit,
  wait_group,
  wait_all,
};

/// The last three read and write. Only the first of them has its result compared.
enum class Operation { load, store, tested_atomic, untested_atomic, reduction };
enum class Strength { plain, volatile_, relaxed, acquire, release };
enum class Scope { block, device };

struct Step {
  Action action = Action::access;
  Who who;

  Operation operation = Operation::load;
  Strength strength = Strength::plain;
  Scope scope = Scope::device;
  Place place;
  int size = 4;
  bool generic_address = false;
  int value = 0;  ///< Of each byte stored.
  bool value_varies = false;

  Place source;                      ///< Of a copy.
  int pending_groups = 0;            ///< That a wait leaves.
  std::uint32_t arriving_warps = 0;  ///< Those of `who` that do not wait at a named barrier.

  /// Repeated to fill the store.
  std::uint32_t word(Thread thread) const {
    return value * 0x01010101U + (value_varies ? thread.index + 96 * thread.block : 0);
  }
  bool operator==(const Step&) const = default;
};

/// A kernel as a list of steps. Running them one after another is always possible, so none hangs.
struct Sketch {
  int blocks = 1;
  int block_size = 32;
  std::vector<Step> steps;

  /// The threads that execute a step: those that it names, and that have not exited.
  std::vector<Thread> threads_of(int step) const;

  /// A thread at a step.
  struct Turn {
    int step;
    Thread thread;

    auto operator<=>(const Turn&) const = default;
  };
  /// Every `action` on the flag that `user` takes, in order. Each block has its own shared flags.
  std::vector<Turn> turns_on_flag(Turn user, Action action) const;

  /// A lock goes with all its uses.
  void remove(int step);
  bool operator==(const Sketch&) const = default;
};

/// Of the read-only memory.
constexpr std::uint8_t input_byte(int offset) { return 0x80 | offset % 127; }

}  // namespace kc::race_test
