// Group-shared memory and wave intrinsics, combined so that the size of a wave does not show.
[[vk::binding(0)]] StructuredBuffer<uint> words;
[[vk::binding(1)]] RWStructuredBuffer<uint> results;
groupshared uint totals[4];
groupshared uint tile[8][9];
groupshared uint packed[64];

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  uint x = words[thread.x], at = thread.x * 16, start = 0;
  if (index < 4) totals[index] = 0;
  tile[index / 8][index % 8] = x;
  GroupMemoryBarrierWithGroupSync();

  bool odd = (x & 1) != 0;
  uint sum = WaveActiveSum(x), most = WaveActiveMax(x >> 3), votes = WaveActiveCountBits(odd), bits = WaveActiveBitXor(x);
  if (WaveIsFirstLane()) {
    InterlockedAdd(totals[0], sum);
    InterlockedMax(totals[1], most);
    InterlockedXor(totals[2], bits);
    InterlockedAdd(totals[3], votes, start);
  }
  // The odd words are packed in an order that varies, and only their sum is kept.
  uint lane = WaveGetLaneIndex();
  uint2 below = WaveActiveBallot(odd).xy & (lane < 32 ? uint2((1u << lane) - 1, 0) : uint2(~0u, (1u << (lane & 31)) - 1));
  uint place = WaveReadLaneFirst(start) + countbits(below.x) + countbits(below.y);
  if (odd) packed[place] = x;
  AllMemoryBarrierWithGroupSync();

  uint packed_sum = 0;
  for (uint i = 0; i < totals[3]; i++) packed_sum += packed[i];
  [unroll] for (uint j = 0; j < 4; j++) results[at + j] = totals[j];
  results[at + 4] = packed_sum;
  results[at + 5] = tile[index % 8][index / 8];
  results[at + 6] = QuadReadAcrossX(x) + 3 * QuadReadAcrossY(x) + 5 * QuadReadAcrossDiagonal(x) + QuadReadLaneAt(x, 2);
  results[at + 7] = WaveReadLaneAt(x, lane ^ 5);
  results[at + 8] = WaveActiveAllEqual(totals[0]) && WaveActiveAnyTrue(index % 8 == 3) && !WaveActiveAllTrue(index % 8 == 3);
}
