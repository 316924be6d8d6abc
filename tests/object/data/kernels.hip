// Templates put kernels and functions in sections of their own, with weak symbols.
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

__device__ float scale = 2.0f;

template <class T>
__attribute__((noinline)) __device__ T twice(T x) {
  return x * scale;
}

template <class T>
__global__ void apply(T* data, int n) {
  __attribute__((shared)) T tile[64];
  const int i = __builtin_amdgcn_workitem_id_x();
  tile[i] = data[i];
  __builtin_amdgcn_s_barrier();
  if (i < n) data[i] = twice(tile[63 - i]);
}

template __global__ void apply(float*, int);
template __global__ void apply(double*, int);
