#pragma once

#include <kernelcheck/shape.h>

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

namespace kc::detail {

[[noreturn]] void reject_index_count(const Shape& shape);

template <class Function, std::size_t... Axes>
consteval bool takes_indices(std::index_sequence<Axes...>) {
  return std::is_invocable_v<Function&, decltype(static_cast<std::int64_t>(Axes))...>;
}

/// Calls `store(flat, function(i, j, ...))` for every element, in flat order.
template <int Rank = 1, class Function, class Store>
void tabulate(const Shape& shape, Function& function, const Store& store) {
  if constexpr (takes_indices<Function>(std::make_index_sequence<Rank>())) {
    if (shape.rank() == Rank) {
      std::array<std::int64_t, Rank> index{};
      for (std::int64_t flat = 0; flat < shape.size(); ++flat) {
        store(flat, std::apply(function, std::as_const(index)));
        for (int axis = Rank - 1; axis >= 0 && ++index[axis] == shape.extents()[axis]; --axis) {
          index[axis] = 0;
        }
      }
      return;
    }
  }
  if constexpr (Rank < 8) {
    tabulate<Rank + 1>(shape, function, store);
  } else {
    reject_index_count(shape);
  }
}

}  // namespace kc::detail
