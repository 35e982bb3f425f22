// The acceleration of each body under the gravity of `count` attractors. w is a mass.
__kernel void gravity(__global const float4* bodies, __global const float4* attractors,
                      __global float4* accelerations, int count, float softening) {
  const int i = get_global_id(0);
  const float4 body = bodies[i];
  float4 sum = 0.0f;
  for (int j = 0; j < count; ++j) {
    const float4 other = attractors[j];
    float4 apart = other - body;
    apart.w = 0.0f;
    const float inverse = rsqrt(dot(apart, apart) + softening);
    sum += apart * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = sum;
}

// Filters an n by n RGBA image with 5 by 5 weights that add up to 256, repeating its edges.
__kernel void blur(__global const uchar4* in, __constant int* weights, __global uchar4* out,
                   int n) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;

  int4 sum = 128;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      const uchar4 pixel = in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      sum += convert_int4(pixel) * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  out[y * n + x] = convert_uchar4_sat(sum >> 8);
}

#define LONGEST 32

// The Levenshtein distance of each word from the query, which has at most LONGEST letters.
__kernel void edit_distance(__global const uchar* words, __global const uchar* query,
                            __global int* distances, int word_length, int query_length) {
  __global const uchar* word = words + get_global_id(0) * word_length;
  int row[LONGEST + 1];
  for (int j = 0; j <= query_length; ++j) row[j] = j;
  for (int i = 0; i < word_length; ++i) {
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 1; j <= query_length; ++j) {
      const int replaced = diagonal + (word[i] != query[j - 1]);
      diagonal = row[j];
      row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
    }
  }
  distances[get_global_id(0)] = row[query_length];
}

typedef struct {
  int from;
  int to;
  int length;
} Edge;

// One round of Bellman-Ford, with a thread for each edge. `next` starts as a copy of `distances`.
__kernel void relax(__global const Edge* edges, __global const int* distances, __global int* next,
                    int n) {
  const int i = get_global_id(0);
  if (i >= n) return;

  const Edge edge = edges[i];
  const int through = distances[edge.from] + edge.length;
  if (through < distances[edge.to]) atomic_min(&next[edge.to], through);
}
