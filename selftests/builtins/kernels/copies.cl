#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// Gathers every other one of 20 elements, and scatters them to every third place.
kernel void restride(global const T* x, global T* y, global T* dense) {
  local T tile[10];
  prefetch(x, 20);
  event_t event = async_work_group_strided_copy(tile, x, 10, 2, 0);
  if (WAITS) wait_group_events(1, &event);
  event = async_work_group_strided_copy(y, tile, 10, 3, 0);
  event = async_work_group_copy(dense, tile + 1, 9, event);
  wait_group_events(1, &event);
}
