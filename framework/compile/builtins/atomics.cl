// OpenCL C 2.0's atomics and fences. LLVM 19 drops an atomic's order and scope, so these are
// written in PTX. Once inlined, constant arguments leave one instruction.

static BUILTIN bool spans_work_groups(memory_scope scope) {
  return scope == memory_scope_device || scope == memory_scope_all_svm_devices;
}

// The instruction `head`.scope`tail`. What follows is its outputs and inputs.
#define SCOPED(head, tail, ...)                                  \
  if (spans_work_groups(scope)) {                                \
    __asm__ volatile(head ".gpu" tail : __VA_ARGS__ : "memory"); \
  } else {                                                       \
    __asm__ volatile(head ".cta" tail : __VA_ARGS__ : "memory"); \
  }

// The same with `order`, where each of OpenCL's is given PTX's name for this kind of instruction.
#define ORDERED(head, acquire, release, both, tail, ...) \
  if (order == memory_order_seq_cst) {                   \
    SCOPED("fence.sc", ";", :)                           \
  }                                                      \
  if (order == memory_order_relaxed) {                   \
    SCOPED(head ".relaxed", tail, __VA_ARGS__)           \
  } else if (order == memory_order_acquire) {            \
    SCOPED(head acquire, tail, __VA_ARGS__)              \
  } else if (order == memory_order_release) {            \
    SCOPED(head release, tail, __VA_ARGS__)              \
  } else {                                               \
    SCOPED(head both, tail, __VA_ARGS__)                 \
  }
#define READ_MODIFY_WRITE(tail, ...) \
  ORDERED("atom", ".acquire", ".release", ".acq_rel", tail, __VA_ARGS__)

// Defines the forms of f that leave out the scope, and the order too.
#define UNPACK(...) __VA_ARGS__
#define DEFAULTS(R, f, parameters, ...)                           \
  BUILTIN R f##_explicit(UNPACK parameters, memory_order order) { \
    return f##_explicit(__VA_ARGS__, order, memory_scope_device); \
  }                                                               \
  BUILTIN R f parameters { return f##_explicit(__VA_ARGS__, memory_order_seq_cst); }

// `r` is the constraint for a register of T.
#define UPDATE(T, Operand, f, instruction, r, operand)                                    \
  BUILTIN T f##_explicit(volatile atomic_##T* p, Operand x, memory_order order,           \
                         memory_scope scope) {                                            \
    T old;                                                                                \
    READ_MODIFY_WRITE(instruction " %0, [%1], %2;", "=" r(old) : "l"(p), r((T)(operand))) \
    return old;                                                                           \
  }                                                                                       \
  DEFAULTS(T, f, (volatile atomic_##T * p, Operand x), p, x)

// The order of a failure may be no stronger than that of a success, which therefore serves both.
#define COMPARE_EXCHANGE(T, Bits, f, bits, r)                                                      \
  BUILTIN bool f##_explicit(volatile atomic_##T* p, T* expected, T x, memory_order order,          \
                            memory_order failure, memory_scope scope) {                            \
    T old;                                                                                         \
    READ_MODIFY_WRITE(".cas.b" bits " %0, [%1], %2, %3;", "=" r(old) : "l"(p), r(*expected), r(x)) \
    if (as_##Bits(old) == as_##Bits(*expected)) return true;                                       \
    *expected = old;                                                                               \
    return false;                                                                                  \
  }                                                                                                \
  BUILTIN bool f##_explicit(volatile atomic_##T* p, T* expected, T x, memory_order order,          \
                            memory_order failure) {                                                \
    return f##_explicit(p, expected, x, order, failure, memory_scope_device);                      \
  }                                                                                                \
  BUILTIN bool f(volatile atomic_##T* p, T* expected, T x) {                                       \
    return f##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst);               \
  }

#define ACCESSES(T, Bits, bits, r)                                                                 \
  BUILTIN void atomic_init(volatile atomic_##T* p, T x) { *(T*)p = x; }                            \
  BUILTIN T atomic_load_explicit(volatile atomic_##T* p, memory_order order, memory_scope scope) { \
    T x;                                                                                           \
    ORDERED("ld", ".acquire", ".relaxed", ".acquire", ".b" bits " %0, [%1];", "=" r(x) : "l"(p))   \
    return x;                                                                                      \
  }                                                                                                \
  BUILTIN void atomic_store_explicit(volatile atomic_##T* p, T x, memory_order order,              \
                                     memory_scope scope){                                          \
      ORDERED("st", ".relaxed", ".release", ".release", ".b" bits " [%0], %1;", : "l"(p),          \
              r(x))} DEFAULTS(T, atomic_load, (volatile atomic_##T * p), p)                        \
      DEFAULTS(void, atomic_store, (volatile atomic_##T * p, T x), p, x)                           \
          UPDATE(T, T, atomic_exchange, ".exch.b" bits, r, x)                                      \
              COMPARE_EXCHANGE(T, Bits, atomic_compare_exchange_strong, bits, r)                   \
                  COMPARE_EXCHANGE(T, Bits, atomic_compare_exchange_weak, bits, r)
ACCESSES(int, uint, "32", "r")
ACCESSES(uint, uint, "32", "r")
ACCESSES(float, uint, "32", "f")
ACCESSES(long, ulong, "64", "l")
ACCESSES(ulong, ulong, "64", "l")
ACCESSES(double, ulong, "64", "d")

#define ARITHMETIC(T, Operand, sign, bits, r)                       \
  UPDATE(T, Operand, atomic_fetch_add, ".add.u" bits, r, x)         \
  UPDATE(T, Operand, atomic_fetch_sub, ".add.u" bits, r, -(ulong)x) \
  UPDATE(T, Operand, atomic_fetch_and, ".and.b" bits, r, x)         \
  UPDATE(T, Operand, atomic_fetch_or, ".or.b" bits, r, x)           \
  UPDATE(T, Operand, atomic_fetch_xor, ".xor.b" bits, r, x)         \
  UPDATE(T, Operand, atomic_fetch_min, ".min" sign bits, r, x)      \
  UPDATE(T, Operand, atomic_fetch_max, ".max" sign bits, r, x)
ARITHMETIC(int, int, ".s", "32", "r")
ARITHMETIC(uint, uint, ".u", "32", "r")
ARITHMETIC(long, long, ".s", "64", "l")
ARITHMETIC(ulong, ulong, ".u", "64", "l")
// For atomic_intptr_t and atomic_uintptr_t.
ARITHMETIC(long, ulong, ".s", "64", "l")
ARITHMETIC(ulong, long, ".u", "64", "l")

BUILTIN bool atomic_flag_test_and_set_explicit(volatile atomic_flag* p, memory_order order,
                                               memory_scope scope) {
  return atomic_exchange_explicit(p, 1, order, scope);
}
BUILTIN void atomic_flag_clear_explicit(volatile atomic_flag* p, memory_order order,
                                        memory_scope scope) {
  atomic_store_explicit(p, 0, order, scope);
}
DEFAULTS(bool, atomic_flag_test_and_set, (volatile atomic_flag * p), p)
DEFAULTS(void, atomic_flag_clear, (volatile atomic_flag * p), p)

// This version of PTX has no fence that only acquires or only releases.
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
  if (flags == 0 || order == memory_order_relaxed || scope == memory_scope_work_item) return;
  if (flags == CLK_LOCAL_MEM_FENCE) scope = memory_scope_work_group;
  if (order == memory_order_seq_cst) {
    SCOPED("fence.sc", ";", :)
  } else {
    SCOPED("fence.acq_rel", ";", :)
  }
}

// A barrier releases on entry and acquires on exit. PTX's do so within a work-group by themselves.
#define SCOPED_BARRIER(f)                                                                     \
  BUILTIN void f(cl_mem_fence_flags flags, memory_scope scope) {                              \
    if (spans_work_groups(scope)) atomic_work_item_fence(flags, memory_order_release, scope); \
    f(flags);                                                                                 \
    if (spans_work_groups(scope)) atomic_work_item_fence(flags, memory_order_acquire, scope); \
  }
SCOPED_BARRIER(work_group_barrier)
SCOPED_BARRIER(sub_group_barrier)
