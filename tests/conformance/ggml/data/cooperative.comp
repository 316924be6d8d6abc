#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Each of four subgroups makes one tile of a 32x32 product twice: with 32-bit sums, and with 16-bit sums.
layout(local_size_x_id = 0) in;
layout(push_constant) uniform Push { uint depth; };
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) readonly buffer C { float c[]; };
layout(binding = 3) writeonly buffer D { float d[]; };

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, use>
#define Sums(type) Tile(type, gl_MatrixUseAccumulator)
const int by_rows = gl_CooperativeMatrixLayoutRowMajor, by_columns = gl_CooperativeMatrixLayoutColumnMajor;

void main() {
  uint row = gl_WorkGroupID.x * 16, column = gl_SubgroupID * 16;
  Sums(float) wide;
  Sums(float16_t) narrow = Sums(float16_t)(0);
  coopMatLoad(wide, c, row * 32 + column, 32, by_rows);
  for (uint k = 0; k < depth; k += 16) {
    Tile(float16_t, gl_MatrixUseA) left;
    Tile(float16_t, gl_MatrixUseB) right;
    coopMatLoad(left, a, row * depth + k, depth, by_rows);
    coopMatLoad(right, b, k * 32 + column, 32, by_rows);
    wide = coopMatMulAdd(left, right, wide);
    narrow = coopMatMulAdd(-left, -right, narrow);
  }
  for (int i = 0; i < narrow.length(); i++) narrow[i] = max(narrow[i], 0.0hf);
  wide = wide * 2.0 - Sums(float)(1);
  coopMatStore(wide, d, row * 32 + column, 32, by_rows);
  wide = Sums(float)(narrow);
  coopMatStore(wide, d, 1024 + column * 32 + row, 32, by_columns);
}
