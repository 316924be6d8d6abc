#pragma once

#include "gpuir/sim/amd/memory/addressing.hpp"

// What all instructions with an address for each lane share.
namespace gpuir::sim::amd::detail {

/// One lane's bytes, on their way between registers and memory.
struct Payload {
  std::array<u32, 4> values{};
  std::array<u32, 4> undefined{};

  [[nodiscard]] u64 value64() const { return join(values[0], values[1]); }
  [[nodiscard]] bool is_defined() const { return (undefined[0] | undefined[1] | undefined[2] | undefined[3]) == 0; }
};

struct Bytes {
  u8* values;
  u8* undefined;  ///< Null in global memory, which is always defined.
};

enum class Purpose : u8 { load, store, atomic_load, atomic_store, fill_from_memory };

constexpr bool writes(Purpose purpose) { return purpose != Purpose::load && purpose != Purpose::atomic_load; }

/// Anywhere but in global memory.
Bytes locate_local(Wave& wave, unsigned lane, Space space, u64 at, unsigned size, Purpose purpose);

[[noreturn]] void stop_at_helper(unsigned lane);

/// Stops unless the bytes may be used for `purpose`.
inline Bytes locate(Wave& wave, unsigned lane, Space space, u64 at, unsigned size, Purpose purpose) {
  if (space != Space::global) return locate_local(wave, lane, space, at, size, purpose);
  if (writes(purpose) && bit(wave.helper_lanes, lane)) stop_at_helper(lane);
  u8* bytes = wave.machine.memory.find(at, size, writes(purpose));
  if (bytes == nullptr) stop(wave.machine.memory.explain(at, size, writes(purpose)), lane);
  return {bytes, nullptr};
}

/// Copies a payload to memory, or from it.
void move(Wave& wave, unsigned lane, const Address& address, unsigned size, Purpose purpose, Payload& payload);

/// Performs one lane's atomic, and returns what was there before.
Payload update(Wave& wave, unsigned lane, const Address& address, const Transfer& transfer, const Payload& data,
               u64 second = 0);

/// Enters an access in the wave's counters. `in_lds` says whether some lane of a FLAT one went there.
void count_access(Wave& wave, Format format, RegisterRange result, RegisterRange data = {}, bool in_lds = false);

/// The same, for an instruction that goes through the sampler.
void count_sample(Wave& wave, RegisterRange result);

/// Writes what a D16 load got into `bits` of a register.
void write_half(Wave& wave, unsigned index, const Plane& values, const Plane* undefined, u64 lanes, u32 bits);

}  // namespace gpuir::sim::amd::detail
