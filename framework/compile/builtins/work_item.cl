// libclc knows no global offset or work dimension, and gives sizes of 0 past the third dimension.

// An element of kc_opencl_launch: the global offset's x, y and z, then the work dimension.
ulong kc_launch_value(uint index) __attribute__((const));

#define BY_DIMENSION(name, d, otherwise)        \
  (d == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
   : d == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
   : d == 2 ? __nvvm_read_ptx_sreg_##name##_z() \
            : otherwise)

BUILTIN uint get_work_dim(void) { return kc_launch_value(3); }
BUILTIN size_t get_global_offset(uint d) { return d < 3 ? kc_launch_value(d) : 0; }
BUILTIN size_t get_local_id(uint d) { return BY_DIMENSION(tid, d, 0u); }
BUILTIN size_t get_group_id(uint d) { return BY_DIMENSION(ctaid, d, 0u); }
BUILTIN size_t get_local_size(uint d) { return BY_DIMENSION(ntid, d, 1u); }
BUILTIN size_t get_num_groups(uint d) { return BY_DIMENSION(nctaid, d, 1u); }
BUILTIN size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }

BUILTIN size_t get_global_id(uint d) {
  return get_group_id(d) * get_local_size(d) + get_local_id(d) + get_global_offset(d);
}

// OpenCL C 2.0 adds these.

BUILTIN size_t get_enqueued_local_size(uint d) { return get_local_size(d); }

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

BUILTIN size_t get_global_linear_id(void) {
  size_t id = 0;
  for (uint d = 3; d-- > 0;) id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return id;
}
