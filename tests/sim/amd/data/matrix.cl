// D = A * B + C for row-major matrices, as floats. Each kernel places elements by the formulas that AMD's Matrix
// Instruction Calculator prints for its instruction ("register to matrix element mapping").
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define VECTOR(type, count) __typeof__(type __attribute__((ext_vector_type(count))))

// In the formulas `l` is the lane and `r` the element within it. BLOCK and K are those of a factor's element.
#define PRODUCT(name, N, DEPTH, Factor, FACTORS, Packed, Sum, SUMS, BLOCK, K, SUM_BLOCK, I, J, product)   \
  kernel void name(global const float* a, global const float* b, global float* c) {                       \
    const uint l = __builtin_amdgcn_workitem_id_x();                                                      \
    union { Factor items[FACTORS]; Packed packed; } x, y;                                                 \
    union { Sum items[SUMS]; VECTOR(Sum, SUMS) packed; } z = {};                                          \
    _Pragma("unroll") for (uint r = 0; r < FACTORS; ++r) {                                                \
      x.items[r] = a[((BLOCK) * N + l % N) * DEPTH + (K)];                                                \
      y.items[r] = b[((BLOCK) * DEPTH + (K)) * N + l % N];                                                \
    }                                                                                                     \
    _Pragma("unroll") for (uint r = 0; r < SUMS; ++r) z.items[r] = c[((SUM_BLOCK) * N + (I)) * N + (J)];  \
    z.packed = product;                                                                                   \
    _Pragma("unroll") for (uint r = 0; r < SUMS; r += STEP) c[((SUM_BLOCK) * N + (I)) * N + (J)] = z.items[r]; \
  }
#define STEP 1

// The same where two of each four elements of A's rows are zero. K is that of an element of B; A has the same groups of
// four, and `indices` says which two it holds.
#define SPARSE(name, N, DEPTH, Factor, FACTORS, PackedA, PackedB, Sum, SUMS, K, I, product)    \
  kernel void name(global const float* a, global const float* b, global float* c) {            \
    const uint l = __builtin_amdgcn_workitem_id_x();                                           \
    union { Factor items[FACTORS / 2]; PackedA packed; } x;                                    \
    union { Factor items[FACTORS]; PackedB packed; } y;                                        \
    union { Sum items[SUMS]; VECTOR(Sum, SUMS) packed; } z;                                    \
    uint indices = 0;                                                                          \
    _Pragma("unroll") for (uint r = 0; r < FACTORS; ++r) y.items[r] = b[(K) * N + l % N];      \
    _Pragma("unroll") for (uint r = 0; r < FACTORS; r += 4) {                                  \
      global const float* group = a + l % N * DEPTH + (K);                                     \
      const uint first = group[0] != 0 ? 0 : 1, second = group[2] != 0 ? 2 : 3;                \
      x.items[r / 2] = group[first];                                                           \
      x.items[r / 2 + 1] = group[second];                                                      \
      indices |= (first | second << 2) << r;                                                   \
    }                                                                                          \
    _Pragma("unroll") for (uint r = 0; r < SUMS; ++r) z.items[r] = c[(I) * N + l % N];         \
    z.packed = product;                                                                        \
    _Pragma("unroll") for (uint r = 0; r < SUMS; ++r) c[(I) * N + l % N] = z.items[r];         \
  }

#if defined(__GFX9__)
#define MFMA(name) __builtin_amdgcn_mfma_##name(x.packed, y.packed, z.packed, 0, 0, 0)
#define ROW32 (8 * (r / 4) % 32 + 4 * (l / 32) + r % 4)
#define ROW16 (4 * (l / 16) + r % 4)
PRODUCT(f16_32x8x1, 32, 8, half, 4, half4, float, 16, 0, 4 * (l / 32) + r, 0, ROW32, l % 32, MFMA(f32_32x32x8f16))
PRODUCT(f16_32x4x2, 32, 4, half, 4, half4, float, 32, l / 32, r, r / 16, ROW32, l % 32, MFMA(f32_32x32x4f16))
PRODUCT(f16_16x16x1, 16, 16, half, 4, half4, float, 4, 0, 4 * (l / 16) + r, 0, ROW16, l % 16, MFMA(f32_16x16x16f16))
PRODUCT(f16_16x4x4, 16, 4, half, 4, half4, float, 16, l / 16, r, r / 4, ROW16, l % 16, MFMA(f32_16x16x4f16))
PRODUCT(f16_4x4x16, 4, 4, half, 4, half4, float, 4, l / 4, r, l / 4, r, l % 4, MFMA(f32_4x4x4f16))
PRODUCT(i8_32x4x2, 32, 4, char, 4, int, int, 32, l / 32, r, r / 16, ROW32, l % 32, MFMA(i32_32x32x4i8))
PRODUCT(i8_4x4x16, 4, 4, char, 4, int, int, 4, l / 4, r, l / 4, r, l % 4, MFMA(i32_4x4x4i8))
PRODUCT(f32_16x4x1, 16, 4, float, 1, float, float, 4, 0, l / 16, 0, ROW16, l % 16, MFMA(f32_16x16x4f32))
// Blocks 0 and 1 multiply A's block 1, and blocks 2 and 3 its block 3, by B's block 1.
PRODUCT(broadcast_16x4x4, 16, 4, half, 4, half4, float, 16, l / 16, r, r / 4, ROW16, l % 16,
        __builtin_amdgcn_mfma_f32_16x16x4f16(x.packed, y.packed, z.packed, 1, 1, 5))
#if defined(__gfx908__) || defined(__gfx90a__)
PRODUCT(i8_16x16x1, 16, 16, char, 4, int, int, 4, 0, 4 * (l / 16) + r, 0, ROW16, l % 16, MFMA(i32_16x16x16i8))
PRODUCT(i8_32x8x1, 32, 8, char, 4, int, int, 16, 0, 4 * (l / 32) + r, 0, ROW32, l % 32, MFMA(i32_32x32x8i8))
#else
PRODUCT(i8_16x32x1, 16, 32, char, 8, long, int, 4, 0, 8 * (l / 16) + r, 0, ROW16, l % 16, MFMA(i32_16x16x32_i8))
PRODUCT(i8_32x16x1, 32, 16, char, 8, long, int, 16, 0, 8 * (l / 32) + r, 0, ROW32, l % 32, MFMA(i32_32x32x16_i8))
#define SMFMAC(name) __builtin_amdgcn_smfmac_##name(x.packed, y.packed, z.packed, indices, 0, 0)
SPARSE(sparse_16x32x1, 16, 32, half, 8, half4, half8, float, 4, 8 * (l / 16) + r, ROW16, SMFMAC(f32_16x16x32_f16))
SPARSE(sparse_32x32x1, 32, 32, char, 16, int2, int4, int, 16, 16 * (l / 32) + r, ROW32, SMFMAC(i32_32x32x32_i8))
#endif
#if !defined(__gfx908__)
PRODUCT(f64_16x4x1, 16, 4, double, 1, double, double, 4, 0, l / 16, 0, 4 * r + l / 16, l % 16, MFMA(f64_16x16x4f64))
#endif
#if defined(__gfx950__)
PRODUCT(f16_16x32x1, 16, 32, half, 8, half8, float, 4, 0, 8 * (l / 16) + r, 0, ROW16, l % 16, MFMA(f32_16x16x32_f16))
PRODUCT(i8_32x32x1, 32, 32, char, 16, int4, int, 16, 0, 16 * (l / 32) + r, 0, ROW32, l % 32, MFMA(i32_32x32x32_i8))
#endif

#else
#define PASTE(a, b, c) a##b##c
#define NAME(a, b, c) PASTE(a, b, c)
#if defined(__GFX11__)
#define WMMA(name) NAME(__builtin_amdgcn_wmma_##name##_w, LANES, )
#define ROWS (LANES / 16)
PRODUCT(f16_16x16x1, 16, 16, half, 16, half16, float, 16 / ROWS, 0, r, 0, ROWS * r + l / 16, l % 16,
        WMMA(f32_16x16x16_f16)(x.packed, y.packed, z.packed))
PRODUCT(i8_16x16x1, 16, 16, char, 16, int4, int, 16 / ROWS, 0, r, 0, ROWS * r + l / 16, l % 16,
        WMMA(i32_16x16x16_iu8)(true, x.packed, true, y.packed, z.packed, false))
#undef STEP
#define STEP 2
PRODUCT(half_16x16x1, 16, 16, half, 16, half16, half, 32 / ROWS, 0, r, 0, ROWS * (r / 2) + l / 16, l % 16,
        WMMA(f16_16x16x16_f16)(x.packed, y.packed, z.packed, false))
#else
#define WMMA(name) NAME(__builtin_amdgcn_wmma_##name##_w, LANES, _gfx12)
#define ITEMS (256 / LANES)
#if LANES == 32
#define K16 (8 * (r / 4) + 4 * (l / 16) + r % 4)
#define K8 (8 * (l / 16) + r)
#define Bytes int2
SPARSE(sparse_16x32x1, 16, 32, half, 16, half8, half16, float, 8, 16 * (r / 8) + 8 * (l / 16) + r % 8, K8,
       __builtin_amdgcn_swmmac_f32_16x16x32_f16_w32(x.packed, y.packed, z.packed, indices))
#else
#define K16 (4 * (l / 16) + r)
#define K8 (8 * (l / 16 % 2) + 4 * (l / 32) + r)
#define Bytes int
SPARSE(sparse_16x32x1, 16, 32, char, 8, int, int2, int, 4, 16 * (l / 16 % 2) + 8 * (l / 32) + r, K8,
       __builtin_amdgcn_swmmac_i32_16x16x32_iu8_w64(true, x.packed, true, y.packed, z.packed, indices, false))
#endif
PRODUCT(f16_16x16x1, 16, 16, half, ITEMS, VECTOR(half, ITEMS), float, ITEMS, 0, K16, 0, K8, l % 16,
        WMMA(f32_16x16x16_f16)(x.packed, y.packed, z.packed))
PRODUCT(half_16x16x1, 16, 16, half, ITEMS, VECTOR(half, ITEMS), half, ITEMS, 0, K16, 0, K8, l % 16,
        WMMA(f16_16x16x16_f16)(x.packed, y.packed, z.packed))
PRODUCT(i8_16x16x1, 16, 16, char, ITEMS, Bytes, int, ITEMS, 0, K8, 0, K8, l % 16,
        WMMA(i32_16x16x16_iu8)(true, x.packed, true, y.packed, z.packed, false))
#endif
#endif
