#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define F(x) __builtin_astype((uint)(x), float)
#define D(x) __builtin_astype((ulong)(x), double)
#define H(x) __builtin_astype((ushort)(x), half)
static ulong BF(float x) { return x != x ? 1 : __builtin_astype(x, uint); }
static ulong BD(double x) { return x != x ? 1 : __builtin_astype(x, ulong); }
static ulong BH(half x) { return x != x ? 1 : __builtin_astype(x, ushort); }

__attribute__((noinline)) static ulong inner(ulong a) { return a * a + 1; }
__attribute__((noinline)) static ulong outer(ulong a, ulong b) { return (a & 1 ? inner(a) : 5) + inner(b) * a; }

// Each function runs once with a case for each lane, and once with one for each wave, which uses the scalar unit.
#define FUNCTION(name)                                                                      \
  static ulong name(ulong a, ulong b, ulong c);                                             \
  kernel void vector_##name(global const ulong* restrict in, global ulong* restrict out) {  \
    uint i = __builtin_amdgcn_workgroup_id_x() * 100 + __builtin_amdgcn_workitem_id_x();    \
    out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]);                                 \
  }                                                                                         \
  kernel void scalar_##name(global const ulong* restrict in, global ulong* restrict out) {  \
    uint i = __builtin_amdgcn_workgroup_id_x();                                             \
    out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]);                                 \
  }                                                                                         \
  static ulong name(ulong a, ulong b, ulong c)
#include "functions.inc"

// Reverses each group's values through LDS, and sums them with atomics in LDS and in memory.
kernel void reverse_and_sum(global uint* values, uint count, local uint* shared, global ulong* total) {
  local uint sum;
  uint i = __builtin_amdgcn_workitem_id_y() * 25 + __builtin_amdgcn_workitem_id_x();
  global uint* own = values + (__builtin_amdgcn_workgroup_id_z() * 2 + __builtin_amdgcn_workgroup_id_y()) * count;
  if (i == 0) sum = 0;
  shared[i] = own[i];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  own[i] = shared[count - 1 - i];
  __atomic_fetch_add(&sum, shared[i], __ATOMIC_RELAXED);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (i == count - 1) __atomic_fetch_add(total, sum, __ATOMIC_RELAXED);
}

// One generic pointer leads to memory, LDS or scratch, by lane.
#ifndef __GFX6__
kernel void generic_pointers(global uint* values) {
  local uint shared[64];
  uint i = __builtin_amdgcn_workitem_id_x();
  uint own[2] = {7, 8};
  shared[i] = 9;
  volatile uint* pointer = i % 3 == 0 ? (uint*)&values[i] : i % 3 == 1 ? (uint*)&shared[i] : (uint*)&own[i & 1];
  *pointer += i;
  values[i] = *pointer + own[1] * 1000;
}
#endif
