#pragma once

#include <bit>
#include <cstdint>

#include "gpuir/amd/instruction.hpp"

// What a memory instruction's opcode, fields and target decide: its offsets and the sizes of its operands.
namespace gpuir::amd {

/// The byte offsets that an instruction can hold.
struct OffsetRange {
  std::int32_t min = 0;
  std::int32_t max = 0;
  std::int32_t step = 1;

  constexpr bool holds(std::int64_t offset) const {
    return offset >= min && offset <= max && (step == 1 || offset % step == 0);
  }
};

namespace detail {
constexpr OffsetRange unsigned_offsets(unsigned bits) { return {0, (1 << bits) - 1}; }
constexpr OffsetRange signed_offsets(unsigned bits) { return {-(1 << (bits - 1)), (1 << (bits - 1)) - 1}; }
}  // namespace detail

/// Only 0 for an opcode without an offset. With `flag::two_offsets`, the range of each, in elements.
constexpr OffsetRange offset_range(Opcode opcode, const Target& target) {
  using enum Generation;
  using detail::signed_offsets;
  using detail::unsigned_offsets;
  const OpcodeInfo& row = info(opcode);
  const Generation generation = target.generation;
  if (row.signature.operand_count == 0) return {};
  switch (row.format) {
    case Format::smem: {
      if (generation == gfx6) return {0, 255 * 4, 4};
      if (generation == gfx7) return {0, INT32_MAX - 3, 4};
      const unsigned bits = generation >= gfx12 ? 24 : 21;
      const bool is_unsigned = generation == gfx8 || row.signature.find_operand(Role::resource) >= 0;
      return is_unsigned ? unsigned_offsets(bits - 1) : signed_offsets(bits);
    }
    case Format::ds: return unsigned_offsets(row.has(flag::two_offsets) ? 8 : 16);
    case Format::mubuf:
    case Format::mtbuf: return unsigned_offsets(generation >= gfx12 ? 23 : 12);
    case Format::flat:
    case Format::global:
    case Format::scratch: {
      if (!target.has(Feature::global)) return {};
      if (generation >= gfx12) return signed_offsets(24);
      const unsigned bits = generation == gfx10 || generation == gfx10_3 ? 12 : 13;
      return row.format == Format::flat ? unsigned_offsets(bits - 1) : signed_offsets(bits);
    }
    default: return {};
  }
}

namespace detail {
/// Whether a DS or export instruction needs the `m0` that its signature leaves optional.
constexpr bool reads_optional_m0(const Instruction& instruction, const Target& target) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.format == Format::exp) return instruction.fields.exp.row;
  return instruction.fields.ds.gds || (target.has(Feature::lds_needs_m0) && !row.has(flag::cross_lane));
}
}  // namespace detail

/// 0 if the address is `off`.
constexpr unsigned buffer_address_dwords(const BufferFields& fields) {
  return fields.addr64 ? 2 : (fields.idxen ? 1U : 0U) + (fields.offen ? 1U : 0U);
}

/// The size of what a buffer instruction loads, stores or exchanges. `slot` is that operand's.
constexpr unsigned buffer_data_dwords(const Instruction& instruction, const Slot& slot, const Target& target) {
  // The low bits of a format opcode's number count its components.
  const bool is_unpacked = info(instruction.opcode).has(flag::d16) && target.has(Feature::unpacked_d16);
  const unsigned dwords = is_unpacked ? number(instruction.opcode, target) % 4 + 1 : slot.size;
  return dwords + (instruction.fields.buffer.tfe ? 1 : 0);
}

/// The size of what an image instruction loads, stores or exchanges.
constexpr unsigned image_data_dwords(const Instruction& instruction, const Target& target) {
  const OpcodeInfo& row = info(instruction.opcode);
  const ImageFields& fields = instruction.fields.image;
  if (row.has(flag::ray)) return row.signature.definition(0).size;
  // Before GFX11, image_msaa_load returns channels as other loads do.
  const bool gathers = row.has(flag::gather) &&
                       (instruction.opcode != Opcode::image_msaa_load || target.generation >= Generation::gfx11);
  const auto channels = static_cast<unsigned>(gathers ? 4 : fields.dmask == 0 ? 1 : std::popcount(fields.dmask));
  const bool is_packed = fields.d16 && !target.has(Feature::unpacked_d16);
  return (is_packed ? (channels + 1) / 2 : channels) + (fields.tfe ? 1 : 0);
}

/// The size of definition 0 of a memory instruction, whatever its slots hold now.
constexpr unsigned result_dwords(const Instruction& instruction, const Target& target) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.format == Format::mimg) return image_data_dwords(instruction, target);
  const Slot& slot = row.signature.definition(0);
  return is_buffer(row.format) ? buffer_data_dwords(instruction, slot, target) : slot.size;
}

namespace detail {

/// The offset, bias and comparand, which come before the gradients and coordinates and are never packed.
constexpr unsigned leading_image_arguments(const OpcodeInfo& row) {
  return static_cast<unsigned>(std::popcount(row.flags & (flag::texel_offset | flag::bias | flag::compare)));
}

/// Whether GFX12 encodes it as VSAMPLE.
constexpr bool goes_through_sampler(Opcode opcode) {
  return signature(opcode).find_operand(Role::sampler) >= 0 || opcode == Opcode::image_msaa_load;
}

/// The node, the extent, the origin, the direction and its inverse; or the ten-dword results' own list.
struct RayParts {
  std::uint8_t dwords[5];  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.

  constexpr unsigned count() const { return dwords[4] == 0 ? 4 : 5; }
  constexpr unsigned total() const { return 0U + dwords[0] + dwords[1] + dwords[2] + dwords[3] + dwords[4]; }
};

constexpr RayParts ray_parts(const Instruction& instruction) {
  if (instruction.opcode == Opcode::image_bvh8_intersect_ray) return {{2, 2, 3, 3, 1}};
  if (instruction.opcode == Opcode::image_bvh_dual_intersect_ray) return {{2, 2, 3, 3, 2}};
  const std::uint8_t node = instruction.opcode == Opcode::image_bvh64_intersect_ray ? 2 : 1;
  return {{node, 1, 3, 3, static_cast<std::uint8_t>(instruction.fields.image.a16 ? 0 : 3)}};
}

}  // namespace detail

/// The size of an image address from GFX10 on. Before that the descriptor decides, and the words do not tell.
constexpr unsigned image_address_dwords(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const ImageFields& fields = instruction.fields.image;
  if (row.has(flag::ray)) return detail::ray_parts(instruction).total();
  const Dim dim = fields.dim;
  const unsigned axes = dim == Dim::d3 ? 3 : dim == Dim::d1 || dim == Dim::d1_array ? 1 : 2;
  const unsigned layers = dim == Dim::d2_msaa_array ? 2 : dim >= Dim::cube ? 1 : 0;
  const unsigned position = (row.has(flag::coordinates) ? axes + layers : 0) + (row.has(flag::lod) ? 1 : 0);
  const unsigned gradients = !row.has(flag::gradients) ? 0 : row.has(flag::g16) ? (axes + 1) / 2 * 2 : axes * 2;
  return detail::leading_image_arguments(row) + gradients + (fields.a16 ? (position + 1) / 2 : position);
}

/// How many address operands an image instruction can have. From GFX11 on, the last holds all that is left.
constexpr unsigned image_address_limit(Opcode opcode, const Target& target) {
  if (!target.has(Feature::nsa)) return 1;
  if (target.generation < Generation::gfx11) return 13;
  return target.generation >= Generation::gfx12 && detail::goes_through_sampler(opcode) ? 4 : 5;
}

namespace detail {

/// An address that is scattered over as many operands as the target allows.
struct ScatteredAddress {
  unsigned count;
  RayParts parts;
  bool has_parts;
  unsigned total;

  constexpr unsigned dwords(unsigned operand) const {
    return has_parts ? parts.dwords[operand] : operand + 1 == count ? total - operand : 1;
  }
};

constexpr ScatteredAddress scattered_address(const Instruction& instruction, const Target& target) {
  const unsigned total = image_address_dwords(instruction);
  if (info(instruction.opcode).has(flag::ray) && target.generation >= Generation::gfx11) {
    const RayParts parts = ray_parts(instruction);
    return {parts.count(), parts, true, total};
  }
  const unsigned limit = image_address_limit(instruction.opcode, target);
  return {total < limit ? total : limit, {}, false, total};
}

/// The fewest address dwords that an opcode reads, whatever the descriptor says.
constexpr unsigned shortest_image_address(const OpcodeInfo& row) {
  return leading_image_arguments(row) + (row.has(flag::gradients) ? 2 : 1);
}

/// Whether the opcode is, on this target, another one with the LDS bit set.
constexpr bool has_lds_bit(Opcode opcode, const Target& target) {
  return info(opcode).has(flag::to_lds) && (number(opcode, target) & lds) != 0;
}

/// What the LDS bit, or the modifier `lds`, makes of a load; `opcode` itself if it has no such twin on the target.
[[gnu::noinline]] constexpr Opcode lds_twin(Opcode opcode, const Target& target) {
  const Format own = info(opcode).format;
  const Opcode first = own == Format::mubuf    ? Opcode::buffer_load_lds_u8
                       : own == Format::global ? Opcode::global_load_lds_u8
                                               : Opcode::scratch_load_lds_u8;
  // The twins of a format are neighbours in the tables.
  for (auto i = static_cast<unsigned>(first); i < opcode_count && rows::table[i].has(flag::to_lds); ++i) {
    const auto twin = static_cast<Opcode>(i);
    if (info(twin).format == own && exists(twin, target) && number(twin, target) == (number(opcode, target) | lds)) {
      return twin;
    }
  }
  return opcode;
}

}  // namespace detail
}  // namespace gpuir::amd
