// Structured and byte-address buffers, methods, and interlocked operations.
struct Item {
  uint3 key;
  int weight;
  uint2 parts[2];
  uint mixed() { return key.x * 3 + key.y * 5 + key.z + parts[weight & 1].y; }
};
[[vk::binding(0)]] StructuredBuffer<Item> items;
[[vk::binding(1)]] RWByteAddressBuffer results;
[[vk::binding(2)]] ByteAddressBuffer quarters;
[[vk::binding(3)]] RWStructuredBuffer<uint> counters;
static const uint primes[5] = {2, 3, 5, 7, 11};
static uint steps = 1;

bool find(Item item, uint bits, out uint place) {
  [loop] for (place = 0; place < 3; place++, steps++) {
    if ((item.key[place] & bits) == bits) return true;
  }
  return false;
}

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint3 group : SV_GroupID) {
  uint at = thread.x * 64, count, stride, place, old;
  items.GetDimensions(count, stride);
  Item item = items[(thread.x * 7 + group.x) % count], empty = (Item)0;
  if (!find(item, 5, place)) item.parts = empty.parts;
  results.Store4(at, uint4(item.key.zxy, item.mixed()));
  results.Store3(at + 16, quarters.Load3(thread.x % 60 * 4) + uint3(place, steps, stride));
  results.Store2(at + 28, uint2(firstbithigh(item.weight), firstbitlow(item.key.x) + countbits(item.key.y)));
  results.Store(at + 36, reversebits(item.key.z) / primes[thread.x % 5]);
  results.Store(at + 40, f32tof16(asfloat(quarters.Load(thread.x % 64 * 4))));
  results.InterlockedXor(at, 0x55u, old);
  results.InterlockedCompareExchange(at + 44, 0u, old, place);
  InterlockedAdd(counters[0], item.key.x);
  InterlockedMax(counters[1 + (item.weight & 1)], item.key.y);
}
