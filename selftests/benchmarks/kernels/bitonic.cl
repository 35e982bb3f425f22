#define BLOCK 256

// Each block of BLOCK threads sorts its part of the keys.
__kernel void bitonic(__global int* keys) {
  __local int tile[BLOCK];
  const int t = get_local_id(0);

  tile[t] = keys[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int run = 2; run <= BLOCK; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      const int partner = t ^ distance;
      if (partner > t) {
        const int mine = tile[t];
        const int theirs = tile[partner];
        if ((mine > theirs) == ((t & run) == 0)) {
          tile[t] = theirs;
          tile[partner] = mine;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  keys[get_global_id(0)] = tile[t];
}
