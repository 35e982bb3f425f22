// OpenCL C 2.0's work-group functions. Follows sub_group.cl.

// Room for one value from each sub-group. Each use ends with a barrier, which frees it for the
// next.
local ulong* kc_work_group_scratch(void) __attribute__((const));

// <op>_of_sub_groups combines the `x` of the last work-item of each of the first `count`
// sub-groups.
#define WORK_GROUP_SCANS(T, op, identity)                                                        \
  static BUILTIN T op##_of_sub_groups(T x, uint count) {                                         \
    local T* const totals = (local T*)kc_work_group_scratch();                                   \
    if (get_sub_group_local_id() == get_sub_group_size() - 1) totals[get_sub_group_id()] = x;    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                \
    T total = identity;                                                                          \
    _Pragma("nounroll") for (uint i = 0; i < count; ++i) total = COMBINE_##op(total, totals[i]); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                \
    return total;                                                                                \
  }                                                                                              \
  BUILTIN T work_group_reduce_##op(T x) {                                                        \
    return op##_of_sub_groups(sub_group_scan_inclusive_##op(x), get_num_sub_groups());           \
  }                                                                                              \
  BUILTIN T work_group_scan_inclusive_##op(T x) {                                                \
    x = sub_group_scan_inclusive_##op(x);                                                        \
    return COMBINE_##op(op##_of_sub_groups(x, get_sub_group_id()), x);                           \
  }                                                                                              \
  BUILTIN T work_group_scan_exclusive_##op(T x) {                                                \
    const T before = sub_group_scan_exclusive_##op(x);                                           \
    return COMBINE_##op(op##_of_sub_groups((T)COMBINE_##op(before, x), get_sub_group_id()),      \
                        before);                                                                 \
  }

// Whether the whole work-group names the same one of its work-items.
static BUILTIN bool is_one_work_item(size_t id) {
  local ulong* const first = kc_work_group_scratch();
  if (get_local_linear_id() == 0) *first = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  return __nvvm_bar0_and(id == *first && id < work_group_size());
}

#define WORK_GROUP_FUNCTIONS(T, unused)                                          \
  WORK_GROUP_SCANS(T, add, 0)                                                    \
  WORK_GROUP_SCANS(T, min, MOST_##T)                                             \
  WORK_GROUP_SCANS(T, max, LEAST_##T)                                            \
  BUILTIN T work_group_broadcast(T value, size_t source) {                       \
    local T* const shared = (local T*)kc_work_group_scratch();                   \
    const bool is_valid = is_one_work_item(source);                              \
    if (is_valid && get_local_linear_id() == source) *shared = value;            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    if (is_valid) value = *shared;                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    return defined_if(is_valid, value);                                          \
  }                                                                              \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) {                  \
    return work_group_broadcast(value, x, y, 0);                                 \
  }                                                                              \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {        \
    const bool is_inside =                                                       \
        x < get_local_size(0) && y < get_local_size(1) && z < get_local_size(2); \
    const size_t source = (z * get_local_size(1) + y) * get_local_size(0) + x;   \
    return work_group_broadcast(value, is_inside ? source : work_group_size());  \
  }
EACH_WIDE_INTEGER(WORK_GROUP_FUNCTIONS, )
EACH_FLOAT(WORK_GROUP_FUNCTIONS, )

BUILTIN int work_group_all(int predicate) { return __nvvm_bar0_and(predicate); }
BUILTIN int work_group_any(int predicate) { return __nvvm_bar0_or(predicate); }
