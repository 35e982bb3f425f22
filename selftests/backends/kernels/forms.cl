// One kernel for each form of argument and launch. forms.cu has the same ones.

typedef struct {
  char tag;
  double weight;
  short counts[3];
} Mixed;

// OpenCL C 1.2 allows no pointer in a kernel's struct, so it travels as a number.
typedef struct {
  int size;
  ulong from;
  ulong to;
} Job;

kernel void add_one(global const int* x, global int* y, int x_stride, int y_stride) {
  const int i = get_global_id(0);
  y[i * y_stride] = x[i * x_stride] + 1;
}

kernel void values(char a, ushort b, int c, long d, float e, double f, int4 g, Mixed h,
                   global double* y) {
  y[0] = a;
  y[1] = b;
  y[2] = c;
  y[3] = d;
  y[4] = e;
  y[5] = f;
  y[6] = g.w;
  y[7] = h.tag + h.weight + h.counts[2];
}

kernel void is_null(global const int* x, global int* y) { *y = x == 0; }

kernel void look_up(constant int* table, global int* y) {
  y[get_global_id(0)] = table[3 - get_global_id(0)];
}

kernel void run_job(Job job) {
  for (int i = 0; i < job.size; ++i) ((global int*)job.to)[i] = ((global int*)job.from)[i] + 1;
}

kernel void run_jobs(global Job* jobs) {
  global Job* job = jobs + get_global_id(0);
  for (int i = 0; i < job->size; ++i) ((global int*)job->to)[i] = ((global int*)job->from)[i] + 1;
  job->size = 0;
}

kernel void gather(global const ulong* rows, global int* y) {
  y[get_global_id(0)] = *(global const int*)rows[get_global_id(0)];
}

// Passes each thread's number to its mirror image through three arrays that must not overlap.
kernel void mirror(global int* y, int last, local char* bytes, local int* words) {
  local int fixed[4];
  const int t = get_local_id(0);
  fixed[t] = t;
  bytes[t] = 10 * t;
  words[last - t] = 100 * t;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = fixed[3 - t] + bytes[3 - t] + words[last - (3 - t)];
}

kernel void positions(global int* y) {
  const int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                get_global_id(0);
  y[i] = get_group_id(2) * 100000 + get_group_id(1) * 10000 + get_group_id(0) * 1000 +
         get_local_id(2) * 100 + get_local_id(1) * 10 + get_local_id(0);
}

kernel void block_shape(global int* y) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;
  for (int axis = 0; axis < 3; ++axis) y[axis] = get_local_size(axis);
}

kernel __attribute__((reqd_work_group_size(8, 2, 1))) void fixed_block(global int* y) {
  if (get_global_id(0) + get_global_id(1) == 0) *y = get_num_groups(0) * 10 + get_num_groups(1);
}

kernel void work_dim(global int* y) { *y = get_work_dim() + get_global_offset(0); }

kernel void nothing() {}
