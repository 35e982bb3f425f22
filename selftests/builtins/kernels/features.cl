#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void exchange(global float* y) {
  local atomic_float cell;
  atomic_init(&cell, 1);
  y[0] = atomic_exchange(&cell, 2);
  float expected = 3;
  y[1] = atomic_compare_exchange_strong(&cell, &expected, 4);
  y[2] = expected;
  y[3] = atomic_compare_exchange_weak(&cell, &expected, 5);
  y[4] = atomic_load(&cell);
  atomic_store(&cell, 6);
  y[5] = atomic_load(&cell);
}

kernel void count_under_lock(global atomic_flag* lock, global int* count) {
  while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) continue;
  ++*count;
  atomic_flag_clear_explicit(lock, memory_order_release);
}

// The work-group that arrives last adds up what all the work-items wrote.
kernel void last_group_sums(global int* parts, global atomic_int* arrived, global int* y) {
  local int ticket;
  parts[get_global_id(0)] = 1;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  if (get_local_id(0) == 0) ticket = atomic_fetch_add_explicit(arrived, 1, memory_order_relaxed);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_device);
  if (ticket != get_num_groups(0) - 1) return;
  int sum = 0;
  for (size_t i = get_local_id(0); i < get_global_size(0); i += get_local_size(0)) sum += parts[i];
  sum = work_group_reduce_add(sum);
  if (get_local_id(0) == 0) *y = sum;
}

global int program_scope = 7;

int describe(int* p) {
  return *p * 1000 + (to_global(p) != 0) * 100 + (to_local(p) != 0) * 10 + (to_private(p) != 0);
}

kernel void spaces(global int* y) {
  local int shared;
  int own = 9;
  shared = 8;
  y[0] = describe(&program_scope);
  y[1] = describe(&shared);
  y[2] = describe(&own);
  y[3] = get_fence((int*)&shared) == CLK_LOCAL_MEM_FENCE;
}

kernel void swap_neighbours(global int* y, int waits) {
  local int tile[40];
  const size_t i = get_local_id(0);
  tile[i] = i;
  if (waits) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  y[i] = tile[i ^ 1];
}

kernel void written_for_64(global int* y) {
  y[get_local_id(0)] = sub_group_broadcast((int)get_local_id(0), 40);
}

kernel void half_reduces(global int* y) {
  const size_t i = get_local_id(0);
  if (i < 16) y[i] = sub_group_reduce_add(1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void load_past_the_end(global const half* x, global float* y) {
  *y = dot(vload4(1, x), (half4)1);
}

kernel void print(float4 v) {
  printf("%d%% \\ %.1v4hlf|%v2hhd|%#v2hhx|%3v3lu|%v2hg|%s\n", 1, v, (char2)(-1, 2), (char2)(-1, 2),
         (ulong3)(1, 2, ULONG_MAX), convert_half2(v.lo), "end");
}

// The work-items leave the loop one at a time, and must be together again for the shuffle.
kernel void shuffle_after_polling(volatile global int* count, global int* y) {
  const int i = get_local_id(0);
  for (int j = 0; j < 10 * i; ++j) atomic_max(count, 0);
  y[i] = sub_group_shuffle_xor(i, 1) + sub_group_ballot_bit_count(sub_group_ballot(1));
}

kernel void ignore_the_unset_component(global const float* x, global uchar* y) {
  local float4 pixel;
  vstore3(vload3(0, x), 0, (local float*)&pixel);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore4(convert_uchar4_sat_rte(exp(pixel) + exp2(pixel)), 0, (local uchar*)&pixel);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore3(vload3(0, (local uchar*)&pixel), 0, y);
}

kernel void misuse(global int* y, int which, int wrong) {
  const int i = get_local_linear_id();
  // Leaves a value behind that a broadcast from nobody could find.
  const int x = work_group_reduce_add(1);
  if (which == 0) y[i] = work_group_broadcast(x, 63 + wrong);
  if (which == 1) y[i] = work_group_broadcast(x, wrong * i);
  if (which == 2) y[i] = work_group_broadcast(x, 31 + wrong, 0);
  if (which == 3) y[i] = sub_group_broadcast(x, wrong * i % 2);
  if (which == 4) y[i] = sub_group_clustered_reduce_max(x, 32 << wrong);
}
