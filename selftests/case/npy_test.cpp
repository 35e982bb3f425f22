#include <kernelcheck/npy.h>

#include <complex>

#include "selftests/case/case_fixture.h"

namespace kc {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class Npy : public CaseTest {
 protected:
  static std::string contents(const std::string& type, const std::string& shape,
                              const std::string& data, const std::string& fortran = "False",
                              char version = 1) {
    const std::string header =
        "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + header + data;
  }

  AnyTensor load(const std::string& bytes) const { return read_npy(write("a.npy", bytes)); }
  template <class T>
  std::vector<T> values(const std::string& bytes) const {
    return Tensor<T>(load(bytes)).to_vector();
  }
};

TEST_F(Npy, ReadsEachFormThatNumPySaves) {
  for (const int version : {1, 2, 3}) {
    EXPECT_THAT(
        values<short>(contents("'<i2'", "(2,)", "\1\2\3\4", "False", static_cast<char>(version))),
        ElementsAre(0x0201, 0x0403));
  }
  EXPECT_THAT(values<short>(contents("'>i2'", "(2L,)", "\1\2\3\4")), ElementsAre(0x0102, 0x0304));
  EXPECT_THAT(values<std::complex<float>>(contents("'>c8'", "(1,)", "\x3f\x80\0\0\xc0\0\0\0"s)),
              ElementsAre(std::complex(1.0F, -2.0F)));
  EXPECT_THAT(values<std::uint8_t>(contents("'|u1'", "(2, 3)", "\1\2\3\4\5\6", "True")),
              ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(values<std::uint8_t>(contents("'|b1'", "(2,)", "\1\0"s)), ElementsAre(1, 0));
  const long double wide = 0.25;
  EXPECT_THAT(values<double>(contents("'<f16'", "()", {reinterpret_cast<const char*>(&wide), 16})),
              ElementsAre(0.25));
  EXPECT_EQ(load(contents("'|i1'", "()", "\7")).shape(), Shape{});
  EXPECT_EQ(load(contents("'<f8'", "(0, 3)", "", "True")).shape(), Shape(0, 3));
}

TEST_F(Npy, RefusesByName) {
  const std::string good = contents("'<f4'", "(2,)", "12345678");
  EXPECT_ERROR("a.npy: it is truncated, with 1 of its 2", load(good.substr(0, good.size() - 1)));
  for (std::size_t size = 0; size < good.size(); ++size) {
    EXPECT_ERROR("truncated", load(good.substr(0, size)));
  }
  EXPECT_ERROR("truncated", load(contents("'<f8'", "(4611686018427387904,)", "")));
  EXPECT_ERROR("pickled", load(contents("'|O'", "(1,)", "\x80\x04")));
  EXPECT_ERROR("pickled", load("\x80\x04 and so on"));
  EXPECT_ERROR(".npz archive", load("PK\3\4 and so on"));
  EXPECT_ERROR("not a .npy file", load("1, 2, 3\n"));
  EXPECT_ERROR("'U3', which is not a type of number", load(contents("'<U3'", "()", "")));
  EXPECT_ERROR("named fields", load(contents("[('a', '<f4')]", "()", "1234")));
  EXPECT_ERROR("version is 4", load(contents("'<f4'", "()", "1234", "False", 4)));
  EXPECT_ERROR("shape cannot be read", load(contents("'<f4'", "(-1,)", "")));
}

TEST_F(Npy, WritesTheBytesThatNumPyDoes) {
  write_npy(path("a.npy"), Tensor<short>({2, 2}, {1, 2, 3, 4}).transpose().any());
  std::string header =
      "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }"s;
  header.resize(127, ' ');
  EXPECT_EQ(read_file(path("a.npy")), header + "\n\1\0\3\0\2\0\4\0"s);
  EXPECT_ERROR("cannot write", write_npy(path("absent/a.npy"), zeros<int>({1}).any()));
}

TEST_F(Npy, WidensBf16) {
  write_npy(path("a.npy"), Tensor<float>({2}, {-1.5, 0x1p-130F}).any().cast(bf16));
  EXPECT_THAT(Tensor<float>(read_npy(path("a.npy"))).to_vector(), ElementsAre(-1.5, 0x1p-130F));
}

}  // namespace
}  // namespace kc
