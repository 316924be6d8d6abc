struct Packed { uint8_t a; u8vec3 b; uint16_t c; i16vec3 d; uvec3 e; };
layout(binding = 0, scalar) readonly buffer AsPacked { uint16_t pad[2]; Packed items[]; };
layout(binding = 0, std430) readonly buffer AsVectors { uvec3 skipped; uint64_t big; uvec4 rows[]; };
layout(binding = 3, std140) uniform Table { uvec2 first; uint spaced[5]; ivec3 last; } table;
layout(binding = 4, std430) buffer Matrices {
  layout(row_major) mat2x3 by_rows[128];
  layout(column_major) mat3x2 by_columns[128];
  Packed copies[128];
};
layout(push_constant) uniform Push { uint n; layout(offset = 16) uvec4 v; uint list[4]; } push;

void main() {
  Packed item = items[self()];
  put(uint(item.a)); put(uvec4(item.b, item.c)); put(uvec4(ivec3(item.d), 0)); put(uvec4(item.e, 0));
  put(uint(items[self() + 1].b[word(0) % 3])); put(items.length()); put(rows.length());
  put(big); put(rows[word(1) % 100]); put(rows[3][word(2) % 4]);
  put(table.first.y); put(table.spaced[word(3) % 5]); put(table.last.z);
  put(push.n); put(push.v); put(push.list[gl_WorkGroupID.x]);

  mat2x3 m = mat2x3(real4(0).xyz, real4(3).xyz);
  by_rows[self()] = m;
  by_columns[self()] = transpose(m);
  by_rows[self()][word(6) % 2][word(7) % 3] = 17.0;
  by_columns[self()][word(8) % 3] = vec2(18, 19);
  put(vec4(by_rows[self()][word(9) % 2], by_columns[self()][1][word(10) % 2]));
  copies[self()] = item;
}
