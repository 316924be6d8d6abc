#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_integer_dot_product : require
#extension GL_INTEL_shader_integer_functions2 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

// What every shader of this folder starts with. Each invocation reads 16 words, and writes up to 256 results of each kind.
layout(local_size_x = 16, local_size_y = 4) in;
layout(binding = 0) readonly buffer Input { uint words[]; };
layout(binding = 1) writeonly buffer Exact { uint exact[]; };
layout(binding = 2) writeonly buffer Near { float near[]; };

uint exact_count = 0, near_count = 0;
uint self() { return gl_WorkGroupID.x * 64 + gl_LocalInvocationIndex; }

uint word(uint i) { return words[self() * 16 + i]; }
uint64_t wide(uint i) { return pack64(uvec2(word(i), word(i + 1))); }
// From -4 to 4 in steps of 1/64, so that sums and products of a few are exact.
float real(uint i) { return float(int(word(i) % 513u) - 256) / 64.0; }
vec4 real4(uint i) { return vec4(real(i), real(i + 1), real(i + 2), real(i + 3)); }

// These must equal the reference bit for bit, but for the sign of a zero.
void put(uint x) { exact[self() * 256 + exact_count++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(uint(x)); }
void put(uint64_t x) { put(uint(x)); put(uint(x >> 32)); }
void put(int64_t x) { put(uint64_t(x)); }
void put(float x) { put(x == 0.0 ? 0u : floatBitsToUint(x)); }
void put(double x) { put(x == 0.0 ? 0ul : doubleBitsToUint64(x)); }
void put(vec4 x) { put(x.x); put(x.y); put(x.z); put(x.w); }
void put(uvec4 x) { put(x.x); put(x.y); put(x.z); put(x.w); }

// These may differ from it by 1/2000 of their size, or of 1.
void put_near(float x) { near[self() * 256 + near_count++] = x; }
void put_near(vec4 x) { put_near(x.x); put_near(x.y); put_near(x.z); put_near(x.w); }
