// Calls, each kind of data section, pointers in data, scratch, LDS and several kinds of argument.
__constant int table[4] = {1, 2, 3, 4};
__constant char greeting[] = "a \"quoted\"; line\n";
__global int counter = 5;
__global int zeros[10];
__global int* __global cursor = &zeros[3];
__attribute__((visibility("default"))) __global int shared = 7;
__attribute__((visibility("default"))) __global int* __global to_shared = &shared;
extern __attribute__((visibility("default"))) __global int elsewhere;

__attribute__((noinline)) static int count_down(int x) {
  volatile int stack[20];
  stack[x & 15] = x;
  return x <= 0 ? table[stack[3] & 3] : count_down(x - 1) * greeting[x & 7];
}

__kernel __attribute__((reqd_work_group_size(64, 2, 1))) void first(__global int* restrict out, int n, __local float* y,
                                                                   __constant char* c) {
  const int i = __builtin_amdgcn_workitem_id_x();
  y[i] = n;
  __builtin_amdgcn_s_barrier();
  for (int j = 0; j < n; ++j) out[i + j] = count_down(y[63 - i]) + counter + *cursor + c[j] + table[j - 1];
}

__kernel void second(__global int* out) { *out = shared + elsewhere + *to_shared; }
