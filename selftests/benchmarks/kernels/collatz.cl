// How many steps each number takes to reach 1.
__kernel void collatz(__global const uint* numbers, __global int* steps, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;

  uint value = numbers[i];
  int count = 0;
  while (value > 1) {
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    ++count;
  }
  steps[i] = count;
}
