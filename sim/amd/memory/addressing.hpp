#pragma once

#include <array>

#include "gpuir/sim/amd/memory/transfer.hpp"

namespace gpuir::sim::amd::detail {

enum class Space : u8 { global, lds, scratch, attributes };

/// Where one lane's bytes are.
struct Address {
  Space space;
  u8 in_range;  ///< How many of the bytes pass a buffer's range check. The rest read as zeros and are not written.
  /// For interleaved data: the size of a run of adjacent bytes, or 0; and the distance from one run to the next.
  u8 run;
  u16 stride;
  u8 phase;  ///< How far into its run the first byte is.
  u64 at;    ///< In scratch, from the start of the wave's own.
};

inline constexpr u8 all_bytes = 0xff;

constexpr Address linear(Space space, u64 at) { return {space, all_bytes, 0, 0, 0, at}; }

using Addresses = std::array<Address, max_lanes>;

/// The address operands of a DS, buffer, FLAT, GLOBAL or SCRATCH instruction.
class Addressing {
 public:
  Addressing(const Instruction& instruction, const Transfer& transfer);

  /// Fills in `lanes`. `second` picks the other address of a DS instruction with two.
  void resolve(Wave& wave, u64 lanes, bool second, Addresses& addresses) const;

 private:
  void resolve_lds(Wave& wave, u64 lanes, bool second, Addresses& addresses) const;
  void resolve_flat(Wave& wave, u64 lanes, Addresses& addresses) const;
  void resolve_buffer(Wave& wave, u64 lanes, Addresses& addresses) const;
  [[nodiscard]] Address in_scratch(Wave& wave, unsigned lane, u32 offset) const;
  const Plane& vector_part(Wave& wave, u64 lanes, unsigned dword) const;

  Format format_;
  Fields fields_;
  Transfer transfer_;
  RegisterRange vector_;
  Scalar base_;  ///< The scalar address, or the first half of a buffer descriptor.
  Scalar soffset_;
};

/// The fields of a buffer descriptor that accesses use.
struct BufferDescriptor {
  u64 base = 0;
  u32 stride = 0;
  u32 records = 0;
  u32 swizzle_bytes = 0;  ///< 0 if the records are not interleaved.
  u32 index_stride = 0;
  u32 range_mode = 0;  ///< OOB_SELECT, from GFX10 on.
  u32 selects = 0;     ///< Three bits for each component of a formatted access.
  u32 format = 0;      ///< As in `BufferFields`.
  bool adds_lane = false;
  bool is_unbound = true;
};

BufferDescriptor read_descriptor(Wave& wave, const Scalar& first_half);

}  // namespace gpuir::sim::amd::detail
