#include "gpuir/sim/amd/memory/addressing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuir::sim::amd::detail {
namespace {

/// Where `flat_scratch` points, from the start of the wave's own scratch.
u64 flat_scratch_offset(Wave& wave) {
  const u64 bits = wave.defined(Scalar::at(reg::flat_scratch, true), "the scratch base");
  const bool is_address = wave.machine.target.generation >= Generation::gfx9;
  return (is_address ? bits - scratch_window : bits >> 32U << 8U) - wave.scratch_offset();
}

/// Whether `bytes` at `offset` of record `index` fail the range check of "Buffer Addressing" in AMD's manuals.
bool is_out_of_range(const BufferDescriptor& buffer, const Target& target, bool indexed, u64 index, u64 offset,
                     u64 soffset, unsigned bytes) {
  if (target.generation < Generation::gfx10) {
    if (buffer.adds_lane && !indexed) return false;
    if (buffer.stride == 0 || !indexed) return offset >= buffer.records;
    // GFX8 alone counts a linear structured buffer in bytes.
    const bool in_bytes = target.generation == Generation::gfx8 && buffer.swizzle_bytes == 0;
    return in_bytes ? index * buffer.stride + offset >= buffer.records : index >= buffer.records;
  }
  const bool beyond_record = index >= buffer.records || offset + bytes > buffer.stride;
  switch (buffer.range_mode) {
    case 0: return beyond_record;
    case 1: return index >= buffer.records;
    case 2: return buffer.records == 0;
    default:
      return buffer.swizzle_bytes != 0 && buffer.stride != 0 ? beyond_record
                                                             : soffset + offset + bytes > buffer.records;
  }
}

}  // namespace

BufferDescriptor read_descriptor(Wave& wave, const Scalar& first_half) {
  if (first_half.kind != Scalar::Kind::stored) return {};
  const u64 low = wave.defined(first_half, "the buffer descriptor");
  const u64 high = wave.defined(Scalar::at(Register::at(first_half.index + 2U), true), "the buffer descriptor");
  const auto controls = static_cast<u32>(high >> 32U);
  const Generation generation = wave.machine.target.generation;
  BufferDescriptor buffer{.base = field(low, 0, 48),
                          .stride = static_cast<u32>(field(low, 48, 14)),
                          .records = static_cast<u32>(high),
                          .index_stride = 8U << field(controls, 21, 2),
                          .range_mode = field(controls, 28, 2),
                          .adds_lane = bit(controls, 23)};
  if (generation >= Generation::gfx11) {
    buffer.swizzle_bytes = low >> 62U == 0 ? 0 : 2U << (low >> 62U);
  } else if (bit(low, 63)) {
    buffer.swizzle_bytes = generation <= Generation::gfx8 ? 2U << field(controls, 19, 2) : 4;
  }
  const u32 format = generation < Generation::gfx10 ? field(controls, 15, 4) : field(controls, 12, 7);
  buffer.selects = field(controls, 0, 12);
  buffer.format = generation < Generation::gfx10 ? format + 16 * field(controls, 12, 3) : format;
  buffer.is_unbound = format == 0 && !buffer.adds_lane;
  return buffer;
}

Addressing::Addressing(const Instruction& instruction, const Transfer& transfer)
    : format_(info(instruction.opcode).format),
      fields_(instruction.fields),
      transfer_(transfer),
      vector_(range_of(operand_in(instruction, Role::address))),
      base_(Scalar::of(operand_in(instruction, is_buffer(format_) ? Role::resource : Role::base))),
      soffset_(Scalar::of(operand_in(instruction, Role::soffset))) {
  if (is_buffer(format_) && fields_.buffer.tfe) unmodelled("tfe");
}

void Addressing::resolve(Wave& wave, u64 lanes, bool second, Addresses& addresses) const {
  if (lanes == 0) return;
  if (format_ == Format::ds) {
    resolve_lds(wave, lanes, second, addresses);
  } else if (is_buffer(format_)) {
    resolve_buffer(wave, lanes, addresses);
  } else {
    resolve_flat(wave, lanes, addresses);
  }
}

const Plane& Addressing::vector_part(Wave& wave, u64 lanes, unsigned dword) const {
  static constexpr Plane zeros{};
  return dword < vector_.count ? wave.defined_vector(vector_.first + dword, lanes, "the address") : zeros;
}

void Addressing::resolve_lds(Wave& wave, u64 lanes, bool second, Addresses& addresses) const {
  const Target& target = wave.machine.target;
  const Plane& base = vector_part(wave, lanes, 0);
  auto offset = static_cast<u32>(second ? fields_.ds.offset1 : fields_.ds.offset);
  if (transfer_.pair_stride != 0) offset *= transfer_.pair_stride * transfer_.bytes;
  if (transfer_.adds_lane) offset += wave.defined(Scalar::at(reg::m0), "the address") & 0xffffU;
  const bool bounded = target.has(Feature::lds_needs_m0);
  const u64 limit = bounded ? wave.defined(Scalar::at(reg::m0), "the LDS limit") : ~u64{0};
  // Before GFX9 the hardware ignores the low bits of a misaligned address.
  const u32 alignment = target.generation < Generation::gfx9 ? std::bit_ceil(transfer_.bytes) : 1;
  for_each_bit(lanes, [&](unsigned lane) {
    const u32 at = base[lane] + offset + (transfer_.adds_lane ? lane * 4 : 0);
    if (u64{at} + transfer_.bytes > limit)
      stop(fmt::format("LDS address {} is out of bounds of m0, which is {}", at, limit), lane);
    if ((at & (alignment - 1)) != 0)
      stop(fmt::format("LDS address {} is not aligned to {} bytes", at, alignment), lane);
    if (target.generation == Generation::gfx6 && at < base[lane])
      stop("a negative LDS base is out of bounds on GFX6", lane);
    addresses[lane] = linear(Space::lds, at);
  });
}

Address Addressing::in_scratch(Wave& wave, unsigned lane, u32 offset) const {
  const Machine& machine = wave.machine;
  if (u64{offset} + transfer_.bytes > machine.scratch_bytes) {
    stop(fmt::format("{} bytes at offset {} are out of bounds of scratch, which has {} bytes for each lane",
                     transfer_.bytes, static_cast<i32>(offset), machine.scratch_bytes),
         lane);
  }
  const auto stride = static_cast<u16>(machine.lanes * 4);
  const u64 at = flat_scratch_offset(wave) + u64{offset / 4} * stride + u64{lane} * 4 + offset % 4;
  return {Space::scratch, all_bytes, 4, stride, static_cast<u8>(offset % 4), at};
}

void Addressing::resolve_flat(Wave& wave, u64 lanes, Addresses& addresses) const {
  const Plane& low = vector_part(wave, lanes, 0);
  const Plane& high = vector_part(wave, lanes, 1);
  const u64 base = wave.defined(base_, "the address") + static_cast<u64>(i64{fields_.flat.offset});
  for_each_bit(lanes, [&](unsigned lane) {
    const u64 at = base + join(low[lane], high[lane]) + (transfer_.adds_lane ? lane * 4 : 0);
    // The aperture is chosen before the offset is added.
    if (format_ == Format::scratch || (format_ == Format::flat && high[lane] == private_aperture)) {
      addresses[lane] = in_scratch(wave, lane, static_cast<u32>(at));
    } else if (format_ == Format::flat && high[lane] == shared_aperture) {
      addresses[lane] = linear(Space::lds, static_cast<u32>(at));
    } else {
      addresses[lane] = linear(Space::global, at);
    }
  });
}

void Addressing::resolve_buffer(Wave& wave, u64 lanes, Addresses& addresses) const {
  const BufferFields& fields = fields_.buffer;
  const BufferDescriptor buffer = read_descriptor(wave, base_);
  const u64 soffset = wave.defined(soffset_, "the address") & ~0U;
  const Plane& first = vector_part(wave, lanes, 0);
  const Plane& second = vector_part(wave, lanes, 1);
  const bool is_scratch = buffer.base / scratch_window == 1;
  const bool is_ring = buffer.base / scratch_window == attribute_window / scratch_window;
  const Space space = is_scratch ? Space::scratch : is_ring ? Space::attributes : Space::global;
  const u64 base = buffer.base + soffset -
                   (is_scratch ? scratch_window + wave.scratch_offset()
                    : is_ring  ? attribute_window
                               : 0);
  const unsigned unit = transfer_.is_one_element ? transfer_.bytes : std::min(transfer_.bytes, 4U);
  for_each_bit(lanes, [&](unsigned lane) {
    const u32 index = (fields.idxen ? first[lane] : 0) + (buffer.adds_lane ? lane : 0);
    const u32 offset = (fields.offen ? (fields.idxen ? second : first)[lane] : 0) + static_cast<u32>(fields.offset);
    Address address = linear(space, base);
    if (fields.addr64) address.at += join(first[lane], second[lane]);
    if (const u32 run = buffer.swizzle_bytes; run != 0) {
      const u64 row = u64{index / buffer.index_stride} * buffer.stride + u64{offset / run} * run;
      address.at += row * buffer.index_stride + u64{index % buffer.index_stride} * run + offset % run;
      address.run = static_cast<u8>(run);
      address.stride = static_cast<u16>(run * buffer.index_stride);
      address.phase = static_cast<u8>(offset % run);
    } else {
      address.at += u64{index} * buffer.stride + offset;
    }
    const auto passes = [&](unsigned skipped) {
      return fields.addr64 ||
             !is_out_of_range(buffer, wave.machine.target, fields.idxen, index, u64{offset} + skipped, soffset, unit);
    };
    address.in_range = 0;
    while (address.in_range < transfer_.bytes && !buffer.is_unbound && passes(address.in_range))
      address.in_range += unit;
    addresses[lane] = address;
  });
}

}  // namespace gpuir::sim::amd::detail
