#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
typedef JOIN(atomic_, T) Atomic;

// Every work-item updates each of `y` with its own x.
kernel void update(global const T* x, global Atomic* y) {
  const T value = x[get_global_id(0)];
  atomic_fetch_add(y, value);
  atomic_fetch_sub_explicit(y + 1, value, memory_order_relaxed);
  atomic_fetch_min_explicit(y + 2, value, memory_order_acquire, memory_scope_device);
  atomic_fetch_max_explicit(y + 3, value, memory_order_release);
  atomic_fetch_and_explicit(y + 4, value | 6, memory_order_acq_rel);
  atomic_fetch_or(y + 5, value & 6);
  atomic_fetch_xor(y + 6, value);
}

#define OLD(name) JOIN(PREFIX, name)
kernel void update_as_in_1_2(global const T* x, global T* y) {
  const T value = x[get_global_id(0)];
  OLD(_add)(y, value);
  OLD(_sub)(y + 1, value);
  OLD(_min)(y + 2, value);
  OLD(_max)(y + 3, value);
  OLD(_and)(y + 4, value | 6);
  OLD(_or)(y + 5, value & 6);
  OLD(_xor)(y + 6, value);
}

kernel void count_as_in_1_2(global T* y) {
  local T cell;
  cell = 1;
  y[0] = OLD(_inc)(&cell);
  y[1] = OLD(_xchg)(&cell, 5);
  y[2] = OLD(_cmpxchg)(&cell, 4, 9);
  y[3] = OLD(_cmpxchg)(&cell, 5, 9);
  y[4] = OLD(_dec)(&cell);
  y[5] = cell;
}
