#include "selftests/cpu/random_accesses.h"

#include <fmt/format.h>

namespace kc::cpu_test {

std::string RandomAccesses::condition() {
  if (dice_.below(2) == 0) return "setp.eq.u32 %p0, 0, 0;";
  const char* const test =
      dice_.one_of({"setp.lt.u32 %p0, %t, {};", "setp.eq.u32 %p0, %t, {};",
                    "setp.ge.u32 %p0, %t, {};", "setp.eq.u32 %p0, %g, {};",
                    "setp.eq.u32 %p0, %b, {};", "and.b32 %r2, %t, {}; setp.eq.u32 %p0, %r2, 0;"});
  return fmt::format(fmt::runtime(test), dice_.one_of({0, 1, 1, 2, 16, 32, 33}));
}

char RandomAccesses::any_array() {
  return dice_.below(3) != 0 ? usual_array_ : dice_.one_of({'s', 'x', 'y', 'v', 'l'});
}

std::string RandomAccesses::choose_address(int size, char array, bool is_generic) {
  const std::string home = array == 's' ? ".shared" : array == 'l' ? ".local" : ".global";
  size_ = size;
  space_ = is_generic ? "" : home;
  const char* const pattern = dice_.one_of(
      {"mov.u32 %r1, {0};", "mov.u32 %r1, {0};", "mov.u32 %r1, {0};", "mov.u32 %r1, {0};",
       "add.u32 %r1, {0}, {1};", "xor.b32 %r1, {0}, {1};", "mov.u32 %r1, {1};",
       "shr.u32 %r1, {0}, 1;", "shr.u32 %r1, {0}, 5;", "mul.lo.u32 %r1, {0}, 2;",
       "mul.lo.u32 %r1, {0}, 1031; and.b32 %r1, %r1, 2047;", "xor.b32 %r1, {0}, 31;",
       "and.b32 %r1, {0}, -16; add.u32 %r1, %r1, {0};", "mad.lo.u32 %r1, %i0, {1}, {0};"});
  const char* const thread = home == ".global" && dice_.below(6) != 0 ? "%g" : "%t";
  const std::string index =
      fmt::format(fmt::runtime(pattern), thread, dice_.one_of({1, 1, 2, 16, 32, 64, 300, 1000}));
  const std::string base = array == 'x' || array == 'y' ? fmt::format("mov.u64 %rd1, %{};", array)
                           : is_generic ? fmt::format("cvta{}.u64 %rd1, {};", home, array)
                                        : fmt::format("mov.u64 %rd1, {};", array);
  return address_ = fmt::format("{}{}{} mad.wide.u32 %rd1, %r1, {}, %rd1;", base, index,
                                array == 'l' ? "and.b32 %r1, %r1, 1;" : "", size);
}

std::string RandomAccesses::type() const {
  return space_ +
         (size_ <= 4 ? fmt::format(".u{}", 8 * size_) : fmt::format(".v{}.u32", size_ / 4));
}

std::string RandomAccesses::operand() const {
  return size_ <= 4 ? "%r3" : size_ == 8 ? "{%r3, %r4}" : "{%r3, %r5, %r6, %r4}";
}

std::string RandomAccesses::load() {
  return fmt::format("mov.u32 %r3, 0; mov.u32 %r4, 0; @%p0 ld{} {}, [%rd1]; {}", type(), operand(),
                     dice_.below(4) == 0 ? "mov.u32 %r8, %r3;"
                                         : "mad.lo.u32 %a, %a, 31, %r3; add.u32 %a, %a, %r4;");
}

// Nothing sets %r9.
std::string RandomAccesses::store() {
  const char* const first =
      dice_.one_of({"7", "7", "7", "7", "9", "9", "%a", "%a", "%t", "%b", "%r8", "%r9"});
  return fmt::format(
      "mov.u32 %r3, {}; mov.u32 %r4, {}; mov.u32 %r5, 7; mov.u32 %r6, 7; @%p0 st{} [%rd1], {};",
      first, dice_.one_of({"7", "7", "%t"}), type(), operand());
}

const char* RandomAccesses::choose_atomic() {
  return dice_.one_of(
      {"@%p0 red{}.add.u32 [%rd1], %t;", "@%p0 red{}.add.u32 [%rd1], %t;",
       "@%p0 red{}.max.u32 [%rd1], %g;",
       "cvt.rn.f32.u32 %f0, %g; sqrt.rn.f32 %f0, %f0; @%p0 red{}.add.f32 [%rd1], %f0;",
       "@%p0 atom{}.add.u32 %a, [%rd1], %a;", "@%p0 atom{}.exch.b32 _, [%rd1], %g;",
       "@%p0 ld.volatile{}.u32 %a, [%rd1];", "@%p0 ld.relaxed.gpu{}.u32 %a, [%rd1];",
       "@%p0 st.volatile{}.u32 [%rd1], %t;"});
}

std::string RandomAccesses::access() {
  const bool is_atomic = has_atomics_ && dice_.below(6) == 0;
  const int size = dice_.below(3) != 0 ? usual_size_ : dice_.one_of({1, 2, 4, 8, 16});
  // Most right kernels come back to the places that they have used.
  if (address_.empty() || is_atomic || dice_.below(2) == 0) {
    const char array = any_array();
    choose_address(is_atomic ? 4 : size, array, dice_.below(4) == 0 || (is_atomic && array == 'l'));
  }
  const std::string start = address_ + condition();
  if (!is_atomic) return start + (dice_.below(2) == 0 ? load() : store());
  if (dice_.below(4) == 0) usual_atomic_ = choose_atomic();
  return start + fmt::format(fmt::runtime(usual_atomic_), space_);
}

std::string RandomAccesses::async_copy() {
  std::string text = choose_address(std::max(usual_size_, 4), 's', false);
  text += condition();
  const char* const source = dice_.one_of({"%y+16", "%y+16", "%y+16", "%x"});
  return text +
         fmt::format("and.b32 %r2, %t, 4; @%p0 cp.async.ca.shared.global [%rd1], [{}], {}{};",
                     source, size_, dice_.one_of({"", "", ", %r2"}));
}

}  // namespace kc::cpu_test
