#include "selftests/builtins/numbers.h"

#include <kernelcheck/tensor.h>
#include <kernelcheck/with_type.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kc::builtins {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

template <class Body>
auto with_integer(DType dtype, Body body) {
  return with_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t>(dtype, body);
}

Number power_of_two(int n) { return std::ldexp(1.0L, n); }

}  // namespace

const std::vector<Type>& all_types() {
  static const std::vector<Type> types{{"char", i8},
                                       {"uchar", u8},
                                       {"short", i16},
                                       {"ushort", u16},
                                       {"int", i32},
                                       {"uint", u32},
                                       {"long", i64},
                                       {"ulong", u64},
                                       {"half", f16, 11, 15},
                                       {"float", f32, 24, 127},
                                       {"double", f64, 53, 1023}};
  return types;
}

const Type& type_named(const std::string& name) {
  return *std::ranges::find(all_types(), name, &Type::name);
}

int Type::bits() const { return 8 * static_cast<int>(ElementType::of(dtype).size); }

Number Type::least() const {
  return is_float() ? -most() : is_signed_integer(dtype) ? -most() - 1 : 0;
}

Number Type::most() const {
  if (is_float()) return (2 - ulp(1)) * power_of_two(max_exponent);
  return power_of_two(bits() - (is_signed_integer(dtype) ? 1 : 0)) - 1;
}

const Type& Type::integer(bool is_signed) const {
  return *std::ranges::find_if(all_types(), [&](const Type& other) {
    return other.bits() == bits() && is_signed_integer(other.dtype) == is_signed;
  });
}

Number Type::ulp(Number x) const {
  return power_of_two(std::clamp(std::ilogb(x), 1 - max_exponent, max_exponent) + 1 - digits);
}

Number Type::round(Number x, Rounding rounding) const {
  if (!std::isfinite(x)) return x;
  const bool is_outward = rounding == (x < 0 ? Rounding::down : Rounding::up);
  const Number unit = is_float() ? ulp(x) : 1;
  const Number units = std::abs(x) / unit;
  const bool is_nearest = rounding == Rounding::nearest;
  Number size = unit * (is_nearest   ? std::rint(units)
                        : is_outward ? std::ceil(units)
                                     : std::floor(units));
  if (is_float() && size > most()) size = is_nearest || is_outward ? INFINITY : most();
  return std::copysign(size, x);
}

Number Type::wrap(Wide x) const {
  return with_integer(dtype, [&]<class T>() -> Number { return static_cast<T>(x); });
}

Number Type::saturate(Number x) const { return std::isnan(x) ? 0 : std::clamp(x, least(), most()); }

Numbers Type::edges() const {
  Numbers sizes{0, 1, 2, 3, most(), 127, 128, 255.5, 32768, 65519, 0x1p31, 0x1p32, 0x1p63, 0x1p64};
  if (is_float()) {
    const Number normal = power_of_two(1 - max_exponent);
    sizes.insert(sizes.end(), {0.5, 2.5, 1 + ulp(1), 1 - ulp(0.5), M_PIl, ulp(0), 3 * ulp(0),
                               normal - ulp(0), normal, INFINITY});
  } else {
    sizes.insert(sizes.end(), {least(), most() - 1, 31, 2049, 0x1p24 + 1, 0x1p53L + 1});
  }
  Numbers values;
  for (const Number size : sizes) {
    for (const Number x : {size, -size})
      values.push_back(is_float() ? round(x) : wrap(static_cast<Wide>(x)));
  }
  if (is_float()) values.push_back(NAN);
  return values;
}

Numbers Type::random(Rng& rng, int count) const {
  const auto fractions = rng.uniform<std::int64_t>({count}, -0x1p63L, 0x1p63L - 1);
  const auto any = rng.uniform<int>({count}, is_float() ? -max_exponent - digits : 0,
                                    is_float() ? max_exponent + 1 : bits());
  const auto moderate =
      rng.uniform<int>({count}, is_float() ? -1 : bits() - 1, is_float() ? 7 : bits());
  Numbers values;
  for (int i = 0; i < count; ++i) {
    const Number x =
        std::ldexp(static_cast<Number>(fractions[i]), (i < count / 2 ? any : moderate)[i] - 63);
    values.push_back(is_float() ? round(x) : wrap(static_cast<Wide>(x)));
  }
  return values;
}

AnyTensor Type::tensor_of(const Numbers& values) const {
  const auto as = [&]<class T>() {
    return from_function<T>({values.size()}, [&](std::int64_t i) { return values[i]; }).any();
  };
  return is_float() ? as.operator()<double>().cast(dtype) : with_integer(dtype, as);
}

Numbers Type::read(const void* data, int count) const {
  const AnyTensor tensor = AnyTensor::copy_of(
      ElementType::of(dtype), {count},
      {static_cast<const std::byte*>(data), count * ElementType::of(dtype).size});
  const auto as = [&]<class T>() {
    const std::vector<T> values = Tensor<T>(tensor.cast(dtype_of<T>)).to_vector();
    return Numbers(values.begin(), values.end());
  };
  return is_float() ? as.operator()<double>() : with_integer(dtype, as);
}

}  // namespace kc::builtins
