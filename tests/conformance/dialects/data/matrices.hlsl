// A constant buffer with HLSL's packing, and matrices in both orders. Every float result is exact.
[[vk::binding(2)]] cbuffer Constants {
  float4x4 world;
  row_major float3x4 bones[2];
  float2x3 skew;
  float3 offset;
  float gain;
  float weights[2];
};
[[vk::binding(0)]] StructuredBuffer<uint4> words;
[[vk::binding(1)]] RWStructuredBuffer<float4> results;

[numthreads(8, 4, 2)]
void main(uint index : SV_GroupIndex, uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID) {
  uint id = group.x * 64 + index;
  float4 p = float4(words[id] % 16 + 1) * 0.25;
  float3x4 bone = bones[local.z];
  float3x3 turn = (float3x3)world;
  turn._m01_m12 = p.xy;
  turn[local.y % 3] += offset;
  float3 total = 0;
  [unroll] for (int i = 0; i < 2; i++) total += mul(bones[i], p) * weights[i];
  float4 chosen = p > 2 ? p.wzyx : saturate(p - 0.125);
  results[id * 4] = mul(p, world) + mul(world, chosen);
  results[id * 4 + 1] = float4(mul(turn, total), bone[local.x % 3][local.y] * gain);
  results[id * 4 + 2] = float4(mul(mul(skew, transpose(turn)), offset), mul(skew, bone)._14, mul(skew, bone)[1].z);
  float area = determinant((float2x2)bone * p.x);
  results[id * 4 + 3] = float4(lerp(p.xy, offset.xy, 0.25), mad(p.z, gain, frac(p.w)), abs(area) + 1);
}
