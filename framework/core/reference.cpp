#include <kernelcheck/reference.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "framework/core/allocate.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

std::vector<Operand*>& borrowers() {
  thread_local std::vector<Operand*> operands;
  return operands;
}

}  // namespace

AnyTensor detail::uninitialized(ElementType type, const Shape& shape) {
  return allocate_tensor(type, shape);
}

AnyTensor detail::narrowed(std::span<const long double> values) {
  const auto as = [&]<class T>(T /*type*/) {
    return from_function<T>({values.size()}, [&](std::int64_t i) { return values[i]; }).any();
  };
  const auto are_whole_within = [&](long double least, long double most) {
    return std::ranges::all_of(values, [&](long double value) {
      return value >= least && value <= most && value == std::trunc(value);
    });
  };
  if (!are_whole_within(-0x1p53L, 0x1p53L)) {
    if (are_whole_within(INT64_MIN, INT64_MAX)) return as(std::int64_t{});
    if (are_whole_within(0, UINT64_MAX)) return as(std::uint64_t{});
  }
  for (const long double value : values) {
    if (std::isfinite(value) && std::abs(value) > DBL_MAX)
      fail("the long double {:g} does not fit in f64", value);
  }
  return as(double{});
}

Reference::Reference(AnyTensor values, Form form)
    : values_(std::make_shared<AnyTensor>(std::move(values))), form_(form) {}

KC_DEFINE_COPIES(Reference);

AnyTensor Reference::values_for(const Shape& shape) const {
  if (form_ == Form::number) {
    return {values_->type, {shape, std::vector<std::int64_t>(shape.rank())}, values_->storage};
  }
  const bool is_column =
      form_ == Form::matrix && shape.rank() < 2 && values_->shape() == Shape{shape.size(), 1};
  return is_column ? values_->reshape(shape) : *values_;
}

std::pair<AnyTensor, AnyTensor> Reference::beside(const Reference& expected) const {
  AnyTensor wanted = expected.values_for(values_->shape());
  const bool would_repeat = form_ == Form::number && wanted.size() != 1;
  AnyTensor own = would_repeat ? *values_ : values_for(wanted.shape());
  return {std::move(own), std::move(wanted)};
}

Operand::Operand(const AnyTensor& tensor) : Reference(tensor, Form::tensor), is_borrowed_(true) {
  borrowers().push_back(this);
}

// NOLINTNEXTLINE(bugprone-exception-escape): copying throws only when memory has run out.
Operand::~Operand() {
  if (!is_borrowed_) return;
  std::erase(borrowers(), this);
  if (values_.use_count() > 1 && values_->storage.use_count() > 1) *values_ = values_->compact();
}

const Reference& Operand::kept() const {
  constexpr std::size_t kMostCopied = 1 << 20;
  if (is_borrowed_ && values_->size() * values_->type.size <= kMostCopied)
    *values_ = values_->compact();
  return *this;
}

void Operand::end_loans() {
  for (; !borrowers().empty(); borrowers().pop_back()) {
    Operand& operand = *borrowers().back();
    *operand.values_ = operand.values_->compact();
    operand.is_borrowed_ = false;
  }
}

}  // namespace kc
