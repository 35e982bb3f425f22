#include "selftests/cpu/evaluate.h"

#include <fmt/core.h>

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

int bits_of(char width) { return width == 'h' ? 16 : width == 'l' ? 64 : 32; }

std::string declare(char name, char width) {
  return width == 'p' ? fmt::format(".reg .pred {};\n", name)
                      : fmt::format(".reg .b{} {};\n", bits_of(width), name);
}

}  // namespace

std::vector<Bits> evaluate(const std::string& code, const std::string& widths,
                           const std::vector<Inputs>& inputs) {
  std::string body = fmt::format(R"(
      mad.lo.u32 %t, %ctaid.x, 64, %t; setp.ge.u32 %p0, %t, {}; @%p0 ret;
      mad.wide.u32 %x, %t, 32, %x; mad.wide.u32 %y, %t, 8, %y;)",
                                 inputs.size());
  body += declare('d', widths[0]);
  for (std::size_t i = 1; i < widths.size(); ++i) {
    const char name = "dabce"[i];
    body += declare(name, widths[i]);
    body +=
        widths[i] == 'p'
            ? fmt::format("ld.global.u32 %r0, [%x+{}]; setp.ne.u32 {}, %r0, 0;", 8 * (i - 1), name)
            : fmt::format("ld.global.b{} {}, [%x+{}];", bits_of(widths[i]), name, 8 * (i - 1));
  }
  body += code;
  body += widths[0] == 'p' ? "selp.u32 %r0, 1, 0, d; st.global.u32 [%y], %r0;"
                           : fmt::format("st.global.b{} [%y], d;", bits_of(widths[0]));

  const Tensor<Inputs> x{std::span(inputs)};
  auto y = zeros<Bits>({inputs.size()});
  run(ptx(body)(cover(inputs.size(), {.block = 64}), in(x), inout(y)));
  return y.to_vector();
}

}  // namespace kc::cpu_test
