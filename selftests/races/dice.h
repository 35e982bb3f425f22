#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace kc::race_test {

/// Avoids the standard distributions, so that a seed means the same with every library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(std::int64_t count) { return static_cast<int>(engine_() % count); }
  bool percent(int chance) { return below(100) < chance; }
  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_()); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kc::race_test
