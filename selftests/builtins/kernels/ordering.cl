// Work-item 0 of the first work-group hands a value to that of the second.
kernel void hand_over(global int* data, global atomic_int* flag, global int* y) {
  if (get_group_id(0) == 0) {
    *data = 42;
    if (FENCES) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, SCOPE);
    atomic_store_explicit(flag, 1, STORE, SCOPE);
  } else {
    while (atomic_load_explicit(flag, LOAD, SCOPE) == 0) continue;
    if (FENCES) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, SCOPE);
    *y = *data;
  }
}
