static float cube(float x) { return x * x * x; }

__attribute__((noinline)) float damp(float x) { return x / (1 + __builtin_fabsf(x)); }

kernel void scale(global float *values, float factor) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  values[i] = cube(values[i]) * factor;
}

kernel void reduce(global const double *in, global int *total, local float *partial, int count) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int k = i; k < count; k += 64)
    sum += in[k] > 0.25 ? damp(in[k]) : 12345.678f;
  partial[i] = sum;
  __builtin_amdgcn_s_barrier();
  if (i == 0)
    __atomic_fetch_add(total, (int)partial[count & 63], __ATOMIC_RELAXED);
}
