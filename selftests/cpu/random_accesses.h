#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace kc::cpu_test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

 private:
  std::mt19937_64 random_;
};

/// Random pieces of PTX that access the shared `s`, the local `l`, the global `v` and the
/// arguments.
/// `%b` is the block, `%g` the thread's number in the grid, `%a` a hash of what it has read, and
/// `%r8` a value that may harmlessly be undefined.
class RandomAccesses {
 public:
  explicit RandomAccesses(Dice& dice) : dice_(dice) {}

  /// Sets `%p0`.
  std::string condition();
  /// Sets `%rd1` to the generic address of a word.
  std::string generic_address() { return choose_address(4, any_array(), true); }
  /// A load, store or atomic, by some threads.
  std::string access();
  /// Its source is read-only if `y` is.
  std::string async_copy();

 private:
  char any_array();
  std::string choose_address(int size, char array, bool is_generic);
  std::string type() const;
  std::string operand() const;
  std::string load();
  std::string store();
  const char* choose_atomic();

  // A kernel has habits, or few of its accesses would meet.
  Dice& dice_;
  int usual_size_ = dice_.one_of({4, 4, 4, 1, 8, 16});
  char usual_array_ = dice_.one_of({'s', 's', 's', 'x', 'x', 'y'});
  bool has_atomics_ = dice_.below(3) == 0;
  const char* usual_atomic_ = choose_atomic();

  std::string address_;  ///< The latest.
  std::string space_;
  int size_ = 4;
};

}  // namespace kc::cpu_test
