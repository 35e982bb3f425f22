// Sub-group and work-group functions, in work-groups whose last sub-group is partial.
#include <algorithm>
#include <bit>
#include <cmath>

#include "selftests/builtins/table.h"

namespace kc::builtins {
namespace {

constexpr int kWidth = 32;

/// Work-items, by their index in the inputs.
struct Range {
  int begin;
  int end;
};

Range work_group(const Arguments& a) {
  const int begin = a.index - a.index % kGroupSize;
  return {begin, begin + kGroupSize};
}
int lane(const Arguments& a) { return a.index % kGroupSize % kWidth; }
Range cluster(const Arguments& a, int size) {
  const int begin = a.index - lane(a) % size;
  return {begin, std::min(begin + size, work_group(a).end)};
}
Range sub_group(const Arguments& a) { return cluster(a, kWidth); }
int size(const Arguments& a) { return sub_group(a).end - sub_group(a).begin; }
Number x_of_lane(const Arguments& a, int source) { return a.all->x[sub_group(a).begin + source]; }

// Only the work-items whose k is odd call the non-uniform functions.
std::string if_odd(const std::string& call) { return "k & 1 ? " + call + " : 0"; }
bool is_odd(Number k) { return fmodl(k, 2) != 0; }

std::uint32_t ballot(const Arguments& a, const std::function<bool(Number)>& vote) {
  std::uint32_t lanes = 0;
  for (int i = 0; i < size(a); ++i) {
    if (is_odd(a.all->k[sub_group(a).begin + i]) && vote(x_of_lane(a, i))) lanes |= 1U << i;
  }
  return lanes;
}
std::uint32_t active(const Arguments& a) {
  return ballot(a, [](Number) { return true; });
}
std::uint32_t positive(const Arguments& a) {
  return ballot(a, [](Number x) { return x > 0; });
}
std::uint32_t lanes_below(int count) { return (std::uint64_t{1} << count) - 1; }

struct Operation {
  std::string name;
  Number identity;
  std::function<Number(Number total, Number x)> combine;
  std::string operand = "x";
};

Number fold(const Operation& operation, const Arguments& a, Range range, bool only_odd) {
  Number total = operation.identity;
  for (int i = range.begin; i < range.end; ++i) {
    if (!only_odd || is_odd(a.all->k[i])) total = operation.combine(total, a.all->x[i]);
  }
  return total;
}

void add_scans(Rows& rows, const std::string& prefix, const Operation& op,
               Range (*group)(const Arguments&)) {
  const bool only_odd = prefix.ends_with("non_uniform_");
  const auto add = [&](const std::string& kind, int (*end)(const Arguments&, Range)) {
    const std::string call = prefix + kind + op.name + "(" + op.operand + ")";
    rows.push_back(
        {only_odd ? if_odd(call) : call,
         WHERE(!only_odd || is_odd(k), fold(op, a, {group(a).begin, end(a, group(a))}, only_odd))});
  };
  add("reduce_", [](const Arguments&, Range all) { return all.end; });
  add("scan_inclusive_", [](const Arguments& a, Range) { return a.index + 1; });
  add("scan_exclusive_", [](const Arguments& a, Range) { return a.index; });
}

class GroupTest : public TableTest {
 protected:
  void SetUp() override {
    if (backend() == "opencl")
      GTEST_SKIP() << "a driver's sub-groups have their own width, if it has any";
  }

  // Sums of these are exact in any order, and those of 64 bits fill both words.
  void check_groups(const Rows& rows) {
    Inputs inputs;
    const Number unit = type().bits() == 64 ? 0x1p33 + 1 : 1;
    for (const int x :
         rng().uniform<int>({kInputCount}, type().least() < 0 ? -9 : 0, 9).to_vector()) {
      inputs.x.push_back(x * unit);
    }
    for (const int k : rng().uniform<int>({kInputCount}, 0, 15).to_vector()) inputs.k.push_back(k);
    inputs.y = inputs.z = inputs.x;
    check(rows, 1, inputs, {.flags = {"-cl-std=CL2.0"}});
  }

  static Number fit(Number x) { return type().is_float() ? x : type().wrap(static_cast<Wide>(x)); }

  static std::vector<Operation> basic_operations() {
    const bool is_float = type().is_float();
    return {{"add", 0, [](Number t, Number x) { return fit(t + x); }},
            {"min", is_float ? HUGE_VALL : type().most(), fminl},
            {"max", is_float ? -HUGE_VALL : type().least(), fmaxl}};
  }
};

class Groups : public GroupTest {};
KC_INSTANTIATE(Groups,
               testing::Values("char", "ushort", "int", "uint", "long", "half", "float", "double"));

TEST_P(Groups, ReductionsAndScansCombineTheRightWorkItems) {
  std::vector<Operation> operations = basic_operations();
  Rows rows;
  for (const Operation& op : operations) {
    add_scans(rows, "sub_group_", op, sub_group);
    if (type().is_float() || type().bits() >= 32) add_scans(rows, "work_group_", op, work_group);
  }
  operations.push_back(
      {"mul", 1, [](Number t, Number x) { return fit(x > 4 ? 2 * t : t); }, "(T)(x > 4 ? 2 : 1)"});
  if (!type().is_float()) {
    const auto bitwise = [](auto f) {
      return [=](Number t, Number x) {
        return type().wrap(f(static_cast<Wide>(t), static_cast<Wide>(x)));
      };
    };
    operations.push_back({"and", fit(-1), bitwise(std::bit_and())});
    operations.push_back({"or", 0, bitwise(std::bit_or())});
    operations.push_back({"xor", 0, bitwise(std::bit_xor())});
  }
  if (param() == "int") {
    operations.push_back({"logical_and", 1, [](Number t, Number x) { return t != 0 && x != 0; }});
    operations.push_back({"logical_or", 0, [](Number t, Number x) { return t != 0 || x != 0; }});
    operations.push_back(
        {"logical_xor", 0, [](Number t, Number x) { return (t != 0) != (x != 0); }});
  }
  for (const Operation& op : operations) {
    add_scans(rows, "sub_group_non_uniform_", op, sub_group);
    rows.push_back({if_odd("sub_group_clustered_reduce_" + op.name + "(" + op.operand + ", 8)"),
                    WHERE(is_odd(k), fold(op, a, cluster(a, 8), true))});
  }
  check_groups(rows);
}

TEST_P(Groups, ShufflesAndBroadcastsReadTheRightWorkItem) {
  Rows rows{
      {"sub_group_broadcast(x, 5)", IS(x_of_lane(a, 5))},
      {"sub_group_broadcast((" + param() + "3)((S)0, (S)0, x), 15).z", IS(x_of_lane(a, 15))},
      {"sub_group_non_uniform_broadcast(x, 7)", IS(x_of_lane(a, 7))},
      {"sub_group_shuffle(x, k)", IS(x_of_lane(a, k))},
      {"sub_group_shuffle_xor(x, 9)", IS(x_of_lane(a, lane(a) ^ 9))},
      {"(t = sub_group_shuffle_up(x, 3), get_sub_group_local_id() >= 3 ? t : 0)",
       WHERE(lane(a) >= 3, x_of_lane(a, lane(a) - 3))},
      {"(t = sub_group_shuffle_down(x, 3), get_sub_group_local_id() + 3 < get_sub_group_size() ? t "
       ": 0)",
       WHERE(lane(a) + 3 < size(a), x_of_lane(a, lane(a) + 3))},
      {"get_sub_group_size() == 32 ? sub_group_rotate(x, -5) : 0",
       WHERE(size(a) == kWidth, x_of_lane(a, (lane(a) + 27) % kWidth))},
      {"sub_group_clustered_rotate(x, 3, 4)",
       IS(a.all->x[cluster(a, 4).begin + (lane(a) + 3) % 4])},
      {if_odd("sub_group_broadcast_first(x)"),
       WHERE(is_odd(k), x_of_lane(a, std::countr_zero(active(a))))},
      {if_odd("sub_group_non_uniform_all_equal((T)(x > 8))"),
       WHERE(is_odd(k), ballot(a, [x](Number other) { return (other > 8) != (x > 8); }) == 0)},
  };
  if (type().is_float() || type().bits() >= 32) {
    rows.push_back({"work_group_broadcast(x, 7)", IS(a.all->x[work_group(a).begin + 7])});
    rows.push_back({"work_group_broadcast(x, 7, 3)", IS(a.all->x[work_group(a).begin + 37])});
    rows.push_back({"work_group_broadcast(x, 7, 3, 1)", IS(a.all->x[work_group(a).begin + 77])});
  }
  check_groups(rows);
}

class Votes : public GroupTest {};
KC_INSTANTIATE(Votes, testing::Values("long"));

TEST_P(Votes, IdsMasksAndBallotsDescribeTheSubGroup) {
  const Operation most{"", -HUGE_VALL, fmaxl};
  const auto of_ballot = [](const std::string& name) {
    return if_odd("sub_group_" + name + "(sub_group_ballot(x > 0))");
  };
  check_groups({
      {"get_max_sub_group_size()", IS(kWidth)},
      {"get_num_sub_groups()", IS(3)},
      {"get_enqueued_num_sub_groups()", IS(3)},
      {"get_sub_group_size()", IS(size(a))},
      {"get_sub_group_id()", IS(floorl(a.index % kGroupSize / Number{kWidth}))},
      {"get_sub_group_local_id()", IS(lane(a))},
      {"get_local_linear_id()", IS(a.index % kGroupSize)},
      {"get_global_linear_id()", IS(a.index)},
      {"get_enqueued_local_size(1)", IS(4)},
      {"get_sub_group_eq_mask().x", IS(1U << lane(a))},
      {"get_sub_group_lt_mask().x", IS(lanes_below(lane(a)))},
      {"get_sub_group_le_mask().x", IS(lanes_below(lane(a) + 1))},
      {"get_sub_group_gt_mask().x", IS(lanes_below(size(a)) - lanes_below(lane(a) + 1))},
      {"get_sub_group_ge_mask().x", IS(lanes_below(size(a)) - lanes_below(lane(a)))},
      {"sub_group_any(x > 9L << 33)", IS(fold(most, a, sub_group(a), false) > 9 * 0x1p33)},
      {"sub_group_all(x < 9L << 33)", IS(fold(most, a, sub_group(a), false) < 9 * 0x1p33)},
      {"work_group_any(i % 200 == 0)", IS((work_group(a).end - 1) % 200 < kGroupSize)},
      {"work_group_all(i % 200)", IS((work_group(a).end - 1) % 200 >= kGroupSize)},
      {if_odd("sub_group_elect()"), WHERE(is_odd(k), lane(a) == std::countr_zero(active(a)))},
      {if_odd("sub_group_non_uniform_all(x != 0)"),
       WHERE(is_odd(k), ballot(a, std::logical_not()) == 0)},
      {if_odd("sub_group_non_uniform_any(x == 0)"),
       WHERE(is_odd(k), ballot(a, std::logical_not()) != 0)},
      {if_odd("sub_group_ballot(x > 0).x"), WHERE(is_odd(k), positive(a))},
      {if_odd("sub_group_ballot_bit_extract(sub_group_ballot(x > 0), k)"),
       WHERE(is_odd(k), positive(a) >> k & 1)},
      {of_ballot("inverse_ballot"), WHERE(is_odd(k), x > 0)},
      {of_ballot("ballot_bit_count"), WHERE(is_odd(k), std::popcount(positive(a)))},
      {of_ballot("ballot_inclusive_scan"),
       WHERE(is_odd(k), std::popcount(positive(a) & lanes_below(lane(a) + 1)))},
      {of_ballot("ballot_exclusive_scan"),
       WHERE(is_odd(k), std::popcount(positive(a) & lanes_below(lane(a))))},
      {of_ballot("ballot_find_lsb"),
       WHERE(is_odd(k) && positive(a) != 0, std::countr_zero(positive(a)))},
      {of_ballot("ballot_find_msb"),
       WHERE(is_odd(k) && positive(a) != 0, std::bit_width(positive(a)) - 1)},
  });
}

}  // namespace
}  // namespace kc::builtins
