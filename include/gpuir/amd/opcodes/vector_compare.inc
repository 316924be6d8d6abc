// Vector compares. A family's cells hold the number of its condition 0, to which each condition adds its own.
// GFX10 leaves a `gap` between conditions 7 and 8 of its f16 compares.

#define GPUIR_COMPARE(name, condition, flags, gap, signature, gfx6, gfx7, gfx8, gfx9, gfx10, gfx11, gfx12) \
  GPUIR_OP(name, vopc, signature, flags, base, gfx6 + condition, gfx7 + condition, gfx8 + condition,       \
           gfx9 + condition, gfx10 + condition + condition / 8 * gap, gfx11 + condition, gfx12 + condition)

#define GPUIR_FLOAT_COMPARES(stem, type, ...)                                \
  GPUIR_COMPARE(stem##_lt_##type,  1,  clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_eq_##type,  2,  commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_le_##type,  3,  clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_gt_##type,  4,  clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_lg_##type,  5,  commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_ge_##type,  6,  clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_o_##type,   7,  commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_u_##type,   8,  commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_nge_##type, 9,  clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_nlg_##type, 10, commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_ngt_##type, 11, clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_nle_##type, 12, clamp, __VA_ARGS__)                   \
  GPUIR_COMPARE(stem##_neq_##type, 13, commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_nlt_##type, 14, clamp, __VA_ARGS__)

#define GPUIR_INT_COMPARES(stem, type, ...)                                  \
  GPUIR_COMPARE(stem##_lt_##type,  1,  plain, 0, __VA_ARGS__)                \
  GPUIR_COMPARE(stem##_eq_##type,  2,  commutative, 0, __VA_ARGS__)          \
  GPUIR_COMPARE(stem##_le_##type,  3,  plain, 0, __VA_ARGS__)                \
  GPUIR_COMPARE(stem##_gt_##type,  4,  plain, 0, __VA_ARGS__)                \
  GPUIR_COMPARE(stem##_ne_##type,  5,  commutative, 0, __VA_ARGS__)          \
  GPUIR_COMPARE(stem##_ge_##type,  6,  plain, 0, __VA_ARGS__)

#define GPUIR_FLOAT_CONSTANTS(stem, type, ...)                               \
  GPUIR_COMPARE(stem##_f_##type,   0,  commutative|clamp, __VA_ARGS__)       \
  GPUIR_COMPARE(stem##_t_##type,   15, commutative|clamp, __VA_ARGS__)       \
  GPUIR_WAS(stem##_t_##type, stem##_tru_##type)

#define GPUIR_INT_CONSTANTS(stem, type, ...)                                 \
  GPUIR_COMPARE(stem##_f_##type,   0,  commutative, 0, __VA_ARGS__)          \
  GPUIR_COMPARE(stem##_t_##type,   7,  commutative, 0, __VA_ARGS__)

// Floats. v_cmps raises an exception on any NaN.
//                   stem     type  gap   signature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_FLOAT_COMPARES(v_cmp,   f16,  0x18, cmp_f16,   no,   no,   0x20, 0x20, 0xc8,  0x00,  0x00)
GPUIR_FLOAT_COMPARES(v_cmpx,  f16,  0x18, cmpx_f16,  no,   no,   0x30, 0x30, 0xd8,  0x80,  0x80)
GPUIR_FLOAT_COMPARES(v_cmp,   f32,  0,    cmp_f32,   0x00, 0x00, 0x40, 0x40, 0x00,  0x10,  0x10)
GPUIR_FLOAT_COMPARES(v_cmpx,  f32,  0,    cmpx_f32,  0x10, 0x10, 0x50, 0x50, 0x10,  0x90,  0x90)
GPUIR_FLOAT_COMPARES(v_cmps,  f32,  0,    cmp_f32,   0x40, 0x40, no,   no,   no,    no,    no)
GPUIR_FLOAT_COMPARES(v_cmpsx, f32,  0,    cmpx_f32,  0x50, 0x50, no,   no,   no,    no,    no)
GPUIR_FLOAT_COMPARES(v_cmp,   f64,  0,    cmp_f64,   0x20, 0x20, 0x60, 0x60, 0x20,  0x20,  0x20)
GPUIR_FLOAT_COMPARES(v_cmpx,  f64,  0,    cmpx_f64,  0x30, 0x30, 0x70, 0x70, 0x30,  0xa0,  0xa0)
GPUIR_FLOAT_COMPARES(v_cmps,  f64,  0,    cmp_f64,   0x60, 0x60, no,   no,   no,    no,    no)
GPUIR_FLOAT_COMPARES(v_cmpsx, f64,  0,    cmpx_f64,  0x70, 0x70, no,   no,   no,    no,    no)

// Integers
//                 stem    type  signature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_INT_COMPARES(v_cmp,  i16,  cmp_b16,   no,   no,   0xa0, 0xa0, 0x88,  0x30,  0x30)
GPUIR_INT_COMPARES(v_cmpx, i16,  cmpx_b16,  no,   no,   0xb0, 0xb0, 0x98,  0xb0,  0xb0)
GPUIR_INT_COMPARES(v_cmp,  u16,  cmp_b16,   no,   no,   0xa8, 0xa8, 0xa8,  0x38,  0x38)
GPUIR_INT_COMPARES(v_cmpx, u16,  cmpx_b16,  no,   no,   0xb8, 0xb8, 0xb8,  0xb8,  0xb8)
GPUIR_INT_COMPARES(v_cmp,  i32,  cmp_b32,   0x80, 0x80, 0xc0, 0xc0, 0x80,  0x40,  0x40)
GPUIR_INT_COMPARES(v_cmpx, i32,  cmpx_b32,  0x90, 0x90, 0xd0, 0xd0, 0x90,  0xc0,  0xc0)
GPUIR_INT_COMPARES(v_cmp,  u32,  cmp_b32,   0xc0, 0xc0, 0xc8, 0xc8, 0xc0,  0x48,  0x48)
GPUIR_INT_COMPARES(v_cmpx, u32,  cmpx_b32,  0xd0, 0xd0, 0xd8, 0xd8, 0xd0,  0xc8,  0xc8)
GPUIR_INT_COMPARES(v_cmp,  i64,  cmp_i64,   0xa0, 0xa0, 0xe0, 0xe0, 0xa0,  0x50,  0x50)
GPUIR_INT_COMPARES(v_cmpx, i64,  cmpx_i64,  0xb0, 0xb0, 0xf0, 0xf0, 0xb0,  0xd0,  0xd0)
GPUIR_INT_COMPARES(v_cmp,  u64,  cmp_b64,   0xe0, 0xe0, 0xe8, 0xe8, 0xe0,  0x58,  0x58)
GPUIR_INT_COMPARES(v_cmpx, u64,  cmpx_b64,  0xf0, 0xf0, 0xf8, 0xf8, 0xf0,  0xd8,  0xd8)

// Always false and always true, which later generations drop
//                    stem     type  gap   signature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_FLOAT_CONSTANTS(v_cmp,   f16,  0x18, cmp_f16,   no,   no,   0x20, 0x20, 0xc8,  0x00,  no)
GPUIR_FLOAT_CONSTANTS(v_cmpx,  f16,  0x18, cmpx_f16,  no,   no,   0x30, 0x30, 0xd8,  0x80,  no)
GPUIR_FLOAT_CONSTANTS(v_cmp,   f32,  0,    cmp_f32,   0x00, 0x00, 0x40, 0x40, 0x00,  0x10,  no)
GPUIR_FLOAT_CONSTANTS(v_cmpx,  f32,  0,    cmpx_f32,  0x10, 0x10, 0x50, 0x50, 0x10,  0x90,  no)
GPUIR_FLOAT_CONSTANTS(v_cmps,  f32,  0,    cmp_f32,   0x40, 0x40, no,   no,   no,    no,    no)
GPUIR_FLOAT_CONSTANTS(v_cmpsx, f32,  0,    cmpx_f32,  0x50, 0x50, no,   no,   no,    no,    no)
GPUIR_FLOAT_CONSTANTS(v_cmp,   f64,  0,    cmp_f64,   0x20, 0x20, 0x60, 0x60, 0x20,  0x20,  no)
GPUIR_FLOAT_CONSTANTS(v_cmpx,  f64,  0,    cmpx_f64,  0x30, 0x30, 0x70, 0x70, 0x30,  0xa0,  no)
GPUIR_FLOAT_CONSTANTS(v_cmps,  f64,  0,    cmp_f64,   0x60, 0x60, no,   no,   no,    no,    no)
GPUIR_FLOAT_CONSTANTS(v_cmpsx, f64,  0,    cmpx_f64,  0x70, 0x70, no,   no,   no,    no,    no)

//                  stem    type  signature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_INT_CONSTANTS(v_cmp,  i16,  cmp_b16,   no,   no,   0xa0, 0xa0, no,    no,    no)
GPUIR_INT_CONSTANTS(v_cmpx, i16,  cmpx_b16,  no,   no,   0xb0, 0xb0, no,    no,    no)
GPUIR_INT_CONSTANTS(v_cmp,  u16,  cmp_b16,   no,   no,   0xa8, 0xa8, no,    no,    no)
GPUIR_INT_CONSTANTS(v_cmpx, u16,  cmpx_b16,  no,   no,   0xb8, 0xb8, no,    no,    no)
GPUIR_INT_CONSTANTS(v_cmp,  i32,  cmp_b32,   0x80, 0x80, 0xc0, 0xc0, 0x80,  0x40,  no)
GPUIR_INT_CONSTANTS(v_cmpx, i32,  cmpx_b32,  0x90, 0x90, 0xd0, 0xd0, 0x90,  0xc0,  no)
GPUIR_INT_CONSTANTS(v_cmp,  u32,  cmp_b32,   0xc0, 0xc0, 0xc8, 0xc8, 0xc0,  0x48,  no)
GPUIR_INT_CONSTANTS(v_cmpx, u32,  cmpx_b32,  0xd0, 0xd0, 0xd8, 0xd8, 0xd0,  0xc8,  no)
GPUIR_INT_CONSTANTS(v_cmp,  i64,  cmp_i64,   0xa0, 0xa0, 0xe0, 0xe0, 0xa0,  0x50,  no)
GPUIR_INT_CONSTANTS(v_cmpx, i64,  cmpx_i64,  0xb0, 0xb0, 0xf0, 0xf0, 0xb0,  0xd0,  no)
GPUIR_INT_CONSTANTS(v_cmp,  u64,  cmp_b64,   0xe0, 0xe0, 0xe8, 0xe8, 0xe0,  0x58,  no)
GPUIR_INT_CONSTANTS(v_cmpx, u64,  cmpx_b64,  0xf0, 0xf0, 0xf8, 0xf8, 0xf0,  0xd8,  no)

// Classes
//       name              format  signature       flags  feature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_OP(v_cmp_class_f16,  vopc,   cmp_class_f16,  plain, base,    no,   no,   0x14, 0x14, 0x8f,  0x7d,  0x7d)
GPUIR_OP(v_cmpx_class_f16, vopc,   cmpx_class_f16, plain, base,    no,   no,   0x15, 0x15, 0x9f,  0xfd,  0xfd)
GPUIR_OP(v_cmp_class_f32,  vopc,   cmp_class_f32,  plain, base,    0x88, 0x88, 0x10, 0x10, 0x88,  0x7e,  0x7e)
GPUIR_OP(v_cmpx_class_f32, vopc,   cmpx_class_f32, plain, base,    0x98, 0x98, 0x11, 0x11, 0x98,  0xfe,  0xfe)
GPUIR_OP(v_cmp_class_f64,  vopc,   cmp_class_f64,  plain, base,    0xa8, 0xa8, 0x12, 0x12, 0xa8,  0x7f,  0x7f)
GPUIR_OP(v_cmpx_class_f64, vopc,   cmpx_class_f64, plain, base,    0xb8, 0xb8, 0x13, 0x13, 0xb8,  0xff,  0xff)

#undef GPUIR_COMPARE
#undef GPUIR_FLOAT_COMPARES
#undef GPUIR_INT_COMPARES
#undef GPUIR_FLOAT_CONSTANTS
#undef GPUIR_INT_CONSTANTS
