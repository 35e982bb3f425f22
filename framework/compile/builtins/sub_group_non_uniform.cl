// The sub-group extensions whose functions only some work-items need call: votes, ballots,
// shuffles, rotations, and non-uniform and clustered arithmetic. Follows sub_group.cl.

static BUILTIN uint active_lanes(void) {
  uint lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

static BUILTIN uint own_lane(void) { return 1u << get_sub_group_local_id(); }
static BUILTIN uint lanes_before(void) { return own_lane() - 1; }
static BUILTIN uint lanes_up_to(void) { return lanes_before() | own_lane(); }
static BUILTIN bool is_cluster(uint size) { return popcount(size) == 1 && size <= WIDTH; }
static BUILTIN uint cluster_start(uint size) { return get_sub_group_local_id() & -size; }
static BUILTIN uint cluster_lanes(uint size) { return first_lanes(size) << cluster_start(size); }
static BUILTIN uint lowest(uint lanes) { return __builtin_ctzg(lanes, (int)WIDTH); }
static BUILTIN uint4 as_ballot(uint lanes) { return (uint4)(lanes, 0, 0, 0); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(own_lane()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_before()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_up_to()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(all_lanes() & ~lanes_up_to()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(all_lanes() & ~lanes_before()); }

BUILTIN uint4 sub_group_ballot(int predicate) {
  return as_ballot(__nvvm_vote_ballot_sync(active_lanes(), predicate));
}
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return (ballot.x & own_lane()) != 0; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint i) {
  return ballot[i / 32 % 4] >> i & 1;
}
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(ballot.x & all_lanes()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return popcount(ballot.x & lanes_up_to());
}
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return popcount(ballot.x & lanes_before());
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return lowest(ballot.x & all_lanes()); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - clz(ballot.x & all_lanes()); }

BUILTIN int sub_group_elect(void) { return (active_lanes() & lanes_before()) == 0; }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_ballot(!predicate).x == 0; }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_ballot(predicate).x != 0; }

#define SUB_GROUP_SHUFFLES(T, unused)                                                           \
  BROADCAST(T, sub_group_non_uniform_broadcast, active_lanes())                                 \
  BUILTIN T sub_group_shuffle(T x, uint source) { return exchange(x, source, active_lanes()); } \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) {                                             \
    return sub_group_shuffle(x, get_sub_group_local_id() ^ mask);                               \
  }                                                                                             \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) {                                             \
    return sub_group_shuffle(x, get_sub_group_local_id() - delta);                              \
  }                                                                                             \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) {                                           \
    return sub_group_shuffle(x, get_sub_group_local_id() + delta);                              \
  }                                                                                             \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) {                             \
    const uint source = cluster_start(size) + (get_sub_group_local_id() + delta) % size;        \
    return sub_group_shuffle(x, is_cluster(size) ? source : WIDTH);                             \
  }                                                                                             \
  BUILTIN T sub_group_rotate(T x, int delta) {                                                  \
    return sub_group_clustered_rotate(x, delta, WIDTH);                                         \
  }                                                                                             \
  BUILTIN T sub_group_broadcast_first(T x) {                                                    \
    return sub_group_shuffle(x, lowest(active_lanes()));                                        \
  }                                                                                             \
  BUILTIN int sub_group_non_uniform_all_equal(T x) {                                            \
    return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));                        \
  }
EACH_TYPE(SUB_GROUP_SHUFFLES, )

// fold_<op> combines the `x` of the active lanes among `wanted`, in order.
#define FOLDS(T, op, identity)                                                                     \
  static BUILTIN T fold_##op(T x, uint wanted) {                                                   \
    const uint lanes = active_lanes();                                                             \
    T total = identity;                                                                            \
    for (uint rest = lanes; rest != 0; rest &= rest - 1) {                                         \
      const T next = exchange(x, lowest(rest), lanes);                                             \
      if (wanted & rest & -rest) total = COMBINE_##op(total, next);                                \
    }                                                                                              \
    return total;                                                                                  \
  }                                                                                                \
  BUILTIN T sub_group_non_uniform_reduce_##op(T x) { return fold_##op(x, ~0u); }                   \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##op(T x) { return fold_##op(x, lanes_up_to()); } \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##op(T x) {                                       \
    return fold_##op(x, lanes_before());                                                           \
  }                                                                                                \
  BUILTIN T sub_group_clustered_reduce_##op(T x, uint size) {                                      \
    return defined_if(is_cluster(size), fold_##op(x, cluster_lanes(size)));                        \
  }

#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define COMBINE_logical_and(a, b) ((a) && (b))
#define COMBINE_logical_or(a, b) ((a) || (b))
#define COMBINE_logical_xor(a, b) (!(a) != !(b))

#define ARITHMETIC_FOLDS(T, unused) \
  FOLDS(T, add, 0) FOLDS(T, mul, 1) FOLDS(T, min, MOST_##T) FOLDS(T, max, LEAST_##T)
#define BITWISE_FOLDS(T, unused) FOLDS(T, and, ~(T)0) FOLDS(T, or, 0) FOLDS(T, xor, 0)
EACH_TYPE(ARITHMETIC_FOLDS, )
EACH_INTEGER(BITWISE_FOLDS, )
FOLDS(int, logical_and, 1)
FOLDS(int, logical_or, 0)
FOLDS(int, logical_xor, 0)
