// The results depend on the size of a subgroup, which the first of them gives.
void main() {
  uint a = word(0), lane = gl_SubgroupInvocationID;
  put(gl_SubgroupSize); put(lane); put(gl_SubgroupID); put(gl_NumSubgroups);
  put(gl_SubgroupEqMask); put(gl_SubgroupLtMask.x); put(gl_SubgroupLeMask.x); put(gl_SubgroupGtMask); put(gl_SubgroupGeMask);
  put(subgroupBroadcast(a, 2)); put(subgroupShuffle(a, word(1) % gl_SubgroupSize)); put(subgroupShuffleXor(wide(0), 3));
  uint up = subgroupShuffleUp(a, 1), down = subgroupShuffleDown(a, 2);
  put(lane >= 1 ? up : 0); put(lane + 2 < gl_SubgroupSize ? down : 0);
  put(subgroupQuadBroadcast(a, 1)); put(subgroupQuadSwapHorizontal(a)); put(subgroupQuadSwapVertical(a > 9));
  put(uint(subgroupQuadSwapDiagonal(uint8_t(a)))); put(subgroupClusteredAdd(a, 4)); put(subgroupClusteredMax(real(2), 2));
  if (word(3) % 3 != 0) {
    bool odd = (a & 1) != 0;
    uvec4 votes = subgroupBallot(odd);
    put(subgroupElect()); put(subgroupAny(odd)); put(subgroupAll(odd)); put(subgroupAllEqual(odd));
    put(subgroupAllEqual(vec2(gl_SubgroupID))); put(subgroupBroadcastFirst(real4(4))); put(votes);
    put(subgroupInverseBallot(votes)); put(subgroupBallotBitExtract(votes, 1)); put(subgroupBallotBitCount(votes));
    put(subgroupBallotInclusiveBitCount(votes)); put(subgroupBallotExclusiveBitCount(votes));
    put(subgroupBallotFindLSB(votes | 8u)); put(subgroupBallotFindMSB(subgroupBallot(true)));
    put(subgroupAdd(a)); put(subgroupMul(a)); put(subgroupMin(int(a))); put(subgroupMax(a)); put(subgroupXor(a));
    put(subgroupAdd(real(5))); put(subgroupMin(real(5))); put(subgroupAdd(wide(6))); put(subgroupXor(odd));
    put(subgroupInclusiveAdd(a)); put(subgroupExclusiveAdd(a)); put(subgroupExclusiveAnd(odd)); put(subgroupInclusiveOr(a));
    put(int(subgroupExclusiveMin(int16_t(a)))); put(int(subgroupInclusiveMax(int8_t(a)))); put(uint(subgroupAdd(uint8_t(a))));
  }
  for (uint i = 0; i < word(7) % 4; i++) put(subgroupAdd(i + 1));
}
