// cl_khr_subgroups and its extended types. A sub-group is a warp, and the last may be partial.

#define WIDTH 32u

static BUILTIN uint work_group_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

BUILTIN uint get_max_sub_group_size(void) { return WIDTH; }
BUILTIN uint get_num_sub_groups(void) { return (work_group_size() + WIDTH - 1) / WIDTH; }
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / WIDTH; }
BUILTIN uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % WIDTH; }
BUILTIN uint get_sub_group_size(void) {
  return min(work_group_size() - get_sub_group_id() * WIDTH, WIDTH);
}

// A set of lanes has a bit for each. `count` is from 1 to WIDTH.
static BUILTIN uint first_lanes(uint count) { return ~0u >> (WIDTH - count); }
static BUILTIN uint all_lanes(void) { return first_lanes(get_sub_group_size()); }

// `x`, or else an unset register, so that cpu reports a use of what OpenCL leaves undefined.
static BUILTIN uint defined_if(bool is_valid, uint x) {
  uint unset;
  __asm__("{ .reg .b32 unset%=; mov.b32 %0, unset%=; }" : "=r"(unset));
  return is_valid ? x : unset;
}

static BUILTIN ulong defined_if(bool is_valid, ulong x) {
  const uint2 words = as_uint2(x);
  return as_ulong((uint2)(defined_if(is_valid, words.x), defined_if(is_valid, words.y)));
}

// The `x` of the lane `source`. Every one of `lanes` must call this. PTX would wrap a source past
// the sub-group round.
static BUILTIN uint exchange(uint x, uint source, uint lanes) {
  return defined_if(source < WIDTH, (uint)__nvvm_shfl_sync_idx_i32(lanes, x, source, WIDTH - 1));
}

static BUILTIN ulong exchange(ulong x, uint source, uint lanes) {
  const uint2 words = as_uint2(x);
  return as_ulong((uint2)(exchange(words.x, source, lanes), exchange(words.y, source, lanes)));
}

#define THROUGH_WORDS(T, Bits, Word)                                  \
  static BUILTIN T defined_if(bool is_valid, T x) {                   \
    return as_##T((Bits)defined_if(is_valid, (Word)as_##Bits(x)));    \
  }                                                                   \
  static BUILTIN T exchange(T x, uint source, uint lanes) {           \
    return as_##T((Bits)exchange((Word)as_##Bits(x), source, lanes)); \
  }
THROUGH_WORDS(char, uchar, uint)
THROUGH_WORDS(uchar, uchar, uint)
THROUGH_WORDS(short, ushort, uint)
THROUGH_WORDS(ushort, ushort, uint)
THROUGH_WORDS(half, ushort, uint)
THROUGH_WORDS(int, uint, uint)
THROUGH_WORDS(float, uint, uint)
THROUGH_WORDS(long, ulong, ulong)
THROUGH_WORDS(double, ulong, ulong)

// A broadcast's source must be the same in all of `lanes`.
static BUILTIN uint agreed_source(uint source, uint lanes) {
  const uint first = __nvvm_shfl_sync_idx_i32(lanes, source, __builtin_ctz(lanes), WIDTH - 1);
  return __nvvm_vote_all_sync(lanes, source == first) ? source : WIDTH;
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __nvvm_bar_warp_sync(all_lanes()); }
BUILTIN int sub_group_all(int predicate) { return __nvvm_vote_all_sync(all_lanes(), predicate); }
BUILTIN int sub_group_any(int predicate) { return __nvvm_vote_any_sync(all_lanes(), predicate); }

#define BROADCAST_VECTOR(T, f, n)                                         \
  BUILTIN T##n f(T##n x, uint source) {                                   \
    _Pragma("unroll") for (int i = 0; i < n; ++i) x[i] = f(x[i], source); \
    return x;                                                             \
  }
#define BROADCAST(T, f, lanes)                                   \
  BUILTIN T f(T x, uint source) {                                \
    const uint callers = lanes;                                  \
    return exchange(x, agreed_source(source, callers), callers); \
  }                                                              \
  BROADCAST_VECTOR(T, f, 2)                                      \
  BROADCAST_VECTOR(T, f, 3)                                      \
  BROADCAST_VECTOR(T, f, 4)                                      \
  BROADCAST_VECTOR(T, f, 8)                                      \
  BROADCAST_VECTOR(T, f, 16)

#define SCANS(T, op, identity)                                                                \
  BUILTIN T sub_group_scan_inclusive_##op(T x) {                                              \
    const uint lane = get_sub_group_local_id();                                               \
    _Pragma("unroll") for (uint distance = 1; distance < WIDTH; distance *= 2) {              \
      const T before =                                                                        \
          exchange(x, (lane >= distance ? lane - distance : lane) % WIDTH, all_lanes());      \
      if (lane >= distance) x = COMBINE_##op(before, x);                                      \
    }                                                                                         \
    return x;                                                                                 \
  }                                                                                           \
  BUILTIN T sub_group_scan_exclusive_##op(T x) {                                              \
    const uint lane = get_sub_group_local_id();                                               \
    const T before =                                                                          \
        exchange(sub_group_scan_inclusive_##op(x), (max(lane, 1u) - 1) % WIDTH, all_lanes()); \
    return lane == 0 ? (T)identity : before;                                                  \
  }                                                                                           \
  BUILTIN T sub_group_reduce_##op(T x) {                                                      \
    return exchange(sub_group_scan_inclusive_##op(x), (get_sub_group_size() - 1) % WIDTH,     \
                    all_lanes());                                                             \
  }

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_min __builtin_elementwise_min
#define COMBINE_max __builtin_elementwise_max

#define COLLECTIVES(T, unused)                   \
  BROADCAST(T, sub_group_broadcast, all_lanes()) \
  SCANS(T, add, 0)                               \
  SCANS(T, min, MOST_##T)                        \
  SCANS(T, max, LEAST_##T)
EACH_TYPE(COLLECTIVES, )
