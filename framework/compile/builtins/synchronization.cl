// libclc's fences order memory within a work-group only, whatever the flags.

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  if (flags & CLK_GLOBAL_MEM_FENCE) {
    __nvvm_membar_gl();
  } else if (flags & CLK_LOCAL_MEM_FENCE) {
    __nvvm_membar_cta();
  }
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

// OpenCL C 2.0's name for it.
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

// cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics, which promise no ordering.

#define ATOM(T, space, name, operation)                      \
  BUILTIN T atom_##name(volatile space T* p, T value) {      \
    return __atomic_##operation(p, value, __ATOMIC_RELAXED); \
  }

#define ATOMS(T, space)                                                    \
  ATOM(T, space, add, fetch_add)                                           \
  ATOM(T, space, sub, fetch_sub)                                           \
  ATOM(T, space, xchg, exchange_n)                                         \
  ATOM(T, space, min, fetch_min)                                           \
  ATOM(T, space, max, fetch_max)                                           \
  ATOM(T, space, and, fetch_and)                                           \
  ATOM(T, space, or, fetch_or)                                             \
  ATOM(T, space, xor, fetch_xor)                                           \
  BUILTIN T atom_inc(volatile space T* p) { return atom_add(p, (T)1); }    \
  BUILTIN T atom_dec(volatile space T* p) { return atom_add(p, (T) - 1); } \
  BUILTIN T atom_cmpxchg(volatile space T* p, T expected, T value) {       \
    return __sync_val_compare_and_swap(p, expected, value);                \
  }

ATOMS(long, global)
ATOMS(ulong, global)
ATOMS(long, local)
ATOMS(ulong, local)
