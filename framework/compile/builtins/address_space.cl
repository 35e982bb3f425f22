// The generic address space. Clang turns to_global and its kin into calls of these.

#define POINTS_INTO(space, p)                                                      \
  ({                                                                               \
    uint truth;                                                                    \
    __asm__("{ .reg .pred is; isspacep." space " is, %1; selp.u32 %0, 1, 0, is; }" \
            : "=r"(truth)                                                          \
            : "l"(p));                                                             \
    truth;                                                                         \
  })

// LLVM cannot compile a cast from a pointer that it knows to be in another space, even an unused
// one.
static BUILTIN void* of_unknown_space(void* p) {
  __asm__("" : "+l"(p));
  return p;
}

#define TO_SPACE(name, space, ptx_space)                                                  \
  __attribute__((always_inline)) space void* name(void* p) {                              \
    return POINTS_INTO(ptx_space, p) ? (space void*)of_unknown_space(p) : (space void*)0; \
  }
TO_SPACE(__to_global, global, "global")
TO_SPACE(__to_local, local, "shared")
TO_SPACE(__to_private, private, "local")

BUILTIN cl_mem_fence_flags get_fence(const void* p) {
  return POINTS_INTO("shared", p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(void* p) { return get_fence((const void*)p); }
