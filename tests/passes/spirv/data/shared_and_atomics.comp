struct Cell { bool flag; uint16_t half_word; vec3 v; };
shared uint sums[64];
shared Cell cells[64];
shared uint total, mask, winner;
shared int lowest;
shared uint64_t wide_total;
layout(binding = 4) coherent buffer Counters { uint counters[8]; int signed_counters[2]; uint64_t wide_counter; uint own[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  sums[i] = word(0);
  cells[i] = Cell(word(1) > 1000, uint16_t(word(2)), real4(3).xyz);
  if (i == 0) { total = 0; mask = 0; winner = 0; lowest = 0; wide_total = 0; }
  barrier();
  for (uint step = 32; step > 0; step /= 2) {
    if (i < step) sums[i] += sums[i + step];
    barrier();
  }
  Cell other = cells[63 - i];
  put(sums[0]); put(other.flag); put(uint(other.half_word)); put(vec4(other.v, 0));

  atomicAdd(total, word(4)); atomicXor(mask, word(5)); atomicMin(lowest, int(word(6))); atomicAdd(wide_total, wide(7));
  if (atomicCompSwap(winner, 0, 77) == 0) atomicAdd(total, 1000);
  memoryBarrierShared();
  barrier();
  put(total); put(mask); put(lowest); put(winner); put(wide_total);

  atomicAdd(counters[0], word(0)); atomicMin(counters[1], word(1)); atomicMax(counters[2], word(2));
  atomicAnd(counters[3], word(3) | 0xfffff000u); atomicOr(counters[4], word(4) & 0x11u); atomicXor(counters[5], word(5));
  atomicMin(signed_counters[0], int(word(6))); atomicMax(signed_counters[1], int(word(7))); atomicAdd(wide_counter, wide(8));
  put(atomicExchange(own[self()], 5)); put(atomicCompSwap(own[self()], word(9) % 8, 6));
  put(atomicLoad(own[self()], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
  atomicStore(own[self()], i, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}
