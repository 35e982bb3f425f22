#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double normal_below(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

// The price of each European call option.
__kernel void black_scholes(__global const double* spot, __global const double* strike,
                            __global const double* years, __global double* price, double rate,
                            double volatility, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;

  const double spread = volatility * sqrt(years[i]);
  const double d = (log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
  price[i] =
      spot[i] * normal_below(d) - strike[i] * exp(-rate * years[i]) * normal_below(d - spread);
}
