// The types that libclc leaves out. As in its copies, the work-items share the elements, and
// wait_group_events is a barrier.

// `Moved` differs from T for vectors of three, which are copied as vectors of four.
#define COPY(T, Moved, to_space, from_space, to_index, from_index)                              \
  BUILTIN event_t async_work_group_strided_copy(to_space T* to, const from_space T* from,       \
                                                size_t count, size_t stride, event_t event) {   \
    const size_t step = get_local_size(0) * get_local_size(1) * get_local_size(2);              \
    for (size_t i = get_local_linear_id(); i < count; i += step) {                              \
      ((to_space Moved*)to)[to_index] = ((const from_space Moved*)from)[from_index];            \
    }                                                                                           \
    return event;                                                                               \
  }                                                                                             \
  BUILTIN event_t async_work_group_copy(to_space T* to, const from_space T* from, size_t count, \
                                        event_t event) {                                        \
    return async_work_group_strided_copy(to, from, count, 1, event);                            \
  }

#define COPIES(T, Moved)                         \
  COPY(T, Moved, local, global, i, (i * stride)) \
  COPY(T, Moved, global, local, (i * stride), i) \
  BUILTIN void prefetch(const global T* p, size_t count) {}

#define COPIES_OF_THREE(T, unused) COPIES(T##3, T##4)
EACH_TYPE(COPIES_OF_THREE, )
COPIES(half, half)
COPIES(half2, half2)
COPIES(half4, half4)
COPIES(half8, half8)
COPIES(half16, half16)
