#include "gpuir/passes/amd/isel/access.hpp"

#include <bit>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

/// Moves a constant offset into the immediate.
Address normalised(const Address& given) {
  Address address = given;
  if (address.offset.is_constant() &&
      address.offset.bits() <= INT32_MAX - std::min<std::uint32_t>(address.immediate, INT32_MAX)) {
    address.immediate += std::exchange(address.offset, {}).bits();
  }
  return address;
}

Operand plus(Emitter& out, const Operand& offset, std::uint32_t amount) {
  if (offset.is_none()) return Operand::constant(amount);
  return amount == 0 ? offset : binary(out, ssa::Op::add, offset, Operand::constant(amount));
}

Operand pointer_plus(Emitter& out, const Operand& pointer, const Operand& offset) {
  if (offset.is_none() || is_zero(offset)) return pointer;
  const Instruction& halves = out.split(pointer);
  return out.join(add64(out, {result(halves, 0), result(halves, 1)}, {offset, Operand::constant(0)}));
}

/// The last word of a raw buffer descriptor: a 32-bit format, and bounds checked in bytes.
Operand raw_descriptor_flags(Emitter& out) {
  const Target& target = out.target();
  if (target.generation >= Generation::gfx11) return Operand::constant(0x30014000);
  if (target.generation >= Generation::gfx10) return Operand::constant(0x31014000);
  constexpr std::uint32_t format = 0x00020000;
  if (out.is_shader() || !target.has(Feature::flat) || target.has(Feature::global)) return Operand::constant(format);
  // Between dispatches, HSA on GFX7 and GFX8 need invalidate only the cache lines of a volatile MTYPE. This one, NC, is
  // what amdkfd gives FLAT instructions and ROCr its texel buffers.
  const Operand flags = Operand::constant(format | 1U << 27);
  if (target.name != gfx700.name && target.name != gfx801.name) return flags;
  // These two APUs may take pointers through the IOMMU. ROCr then sets ATC in the descriptor of scratch.
  const Operand translated = Operand::constant(1U << 24);
  const Operand atc = result(out.salu(s_and_b32, {physical(scratch_descriptor.reg() + 3), translated}));
  return result(out.salu(s_or_b32, {atc, flags}));
}

}  // namespace

std::uint32_t largest_flat_offset(const Target& target) {
  if (target.generation >= Generation::gfx12) return (1U << 23) - 1;
  return target.generation == Generation::gfx10 || target.generation == Generation::gfx10_3 ? 2047 : 4095;
}

Operand load_scalar(Emitter& out, const Address& given, unsigned dwords) {
  Address address = normalised(given);
  const Generation generation = out.target().generation;
  const std::uint32_t largest = generation < Generation::gfx8 ? 1020 : (1U << 20) - 1;
  // The hardware drops the low bits of each part, and before GFX9 takes only one part.
  const bool fits = address.immediate <= largest && address.immediate % 4 == 0;
  if (!fits || (!address.offset.is_none() && generation < Generation::gfx9)) {
    address.offset = plus(out, address.offset, std::exchange(address.immediate, 0));
  }
  constexpr std::array by_pointer{s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512};
  constexpr std::array by_descriptor{s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128, s_buffer_load_b256,
                                     s_buffer_load_b512};
  const auto size = static_cast<std::size_t>(std::countr_zero(dwords));
  Instruction& load = out.emit(address.base.dwords() == 4 ? by_descriptor[size] : by_pointer[size],
                               {address.base, address.offset.is_none() ? Operand{} : out.in_sgpr(address.offset)});
  load.promises = promise::read_only;
  load.fields.smem.offset = static_cast<std::int32_t>(address.immediate);
  return result(load);
}

Operand make_descriptor(Emitter& out, const Operand& pointer, const Operand& size) {
  const Instruction& halves = out.split(pointer);
  // Above the 48 bits of the address stands a stride, which must be 0.
  const Operand high = bit_field(out, result(halves, 1), 0, 16, false);
  return out.join(std::array{result(halves, 0), high, size, raw_descriptor_flags(out)});
}

// An access that other workgroups take part in must get past the caches that only this one's compute unit has.
CachePolicy cache_policy(const Target& target, Opcode opcode, std::uint8_t flags) {
  const OpcodeInfo& row = info(opcode);
  const bool is_atomic = row.has(flag::atomic);
  // The first-level cache of GFX6 can corrupt a store of less than a word, which a texel may be.
  if (target.generation == Generation::gfx6 && row.has(flag::store) && !is_atomic &&
      (row.format == Format::mimg || name(opcode).starts_with("buffer_store_format") || opcode == buffer_store_b8 ||
       opcode == buffer_store_b16)) {
    return {.glc = true};
  }
  if (!is_atomic && (flags & (ssa::flag::coherent | ssa::flag::volatile_)) == 0) return {};
  if (target.has(Feature::temporal_hints)) return {.scope = Scope::device};
  if (target.has(Feature::scope_bits)) return {.scc = !is_atomic};
  if (!row.has(flag::load) || is_atomic) return {};
  return {.glc = true, .dlc = target.has(Feature::dlc) && target.generation < Generation::gfx11};
}

void VectorAccess::take_offset(Address address, std::uint32_t reach, std::uint32_t largest_immediate) {
  address = normalised(address);
  // What does not fit is rounded down, so that neighbours share the sum.
  const bool fits = address.immediate <= largest_immediate - reach;
  immediate_ = fits ? address.immediate : address.immediate & largest_immediate / 2;
  address_ = fits ? address.offset : plus(*out_, address.offset, address.immediate - immediate_);
}

VectorAccess VectorAccess::to_pointer(Emitter& out, Address address, std::uint32_t reach) {
  const Target& target = out.target();
  VectorAccess access{out, target.has(Feature::global) ? Path::global
                           : target.has(Feature::flat) ? Path::flat
                                                       : Path::buffer};
  if (access.path_ == Path::flat) {
    // These have no immediate, so `emit` adds each distance.
    access.address_ = pointer_plus(out, address.base, plus(out, address.offset, address.immediate));
    return access;
  }
  access.take_offset(address, reach,
                     access.path_ == Path::global ? largest_flat_offset(target) : largest_buffer_offset);
  if (access.path_ == Path::global && is_scalar(address.base)) {
    access.base_ = address.base;
    access.address_ = out.in_vgpr(plus(out, access.address_, 0));
    return access;
  }
  access.address_ = out.in_vgpr(pointer_plus(out, address.base, access.address_));
  if (access.path_ == Path::buffer) {
    const Operand zero = Operand::constant(0);
    access.base_ = out.join(std::array{zero, zero, zero, raw_descriptor_flags(out)});
    access.is_addr64_ = true;
  }
  return access;
}

// All of the offset goes where bounds are checked, which `soffset` is not on every generation.
VectorAccess VectorAccess::to_descriptor(Emitter& out, Address address, std::uint32_t reach) {
  VectorAccess access{out, Path::buffer};
  access.take_offset(address, reach, largest_buffer_offset);
  access.base_ = address.base;
  if (!access.address_.is_none()) access.address_ = out.in_vgpr(access.address_);
  return access;
}

VectorAccess VectorAccess::to_element(Emitter& out, const Address& address, const Operand& index,
                                      const Operand& start) {
  constexpr std::uint32_t widest_access = 16;
  VectorAccess access = to_descriptor(out, address, widest_access);
  if (!start.is_none() && !is_zero(start)) access.start_ = out.in_sgpr(start);
  access.has_index_ = !index.is_none();
  if (!access.has_index_) return access;
  access.address_ = access.address_.is_none() ? out.in_vgpr(index) : out.join(std::array{index, access.address_});
  return access;
}

VectorAccess VectorAccess::to_scratch(Emitter& out, Address address, std::uint32_t reach) {
  if (!out.target().has(Feature::global)) {
    return to_descriptor(out, {scratch_descriptor, address.offset, address.immediate}, reach);
  }
  VectorAccess access{out, Path::scratch};
  access.take_offset(address, reach, largest_flat_offset(out.target()));
  if (access.address_.is_none() || is_scalar(access.address_)) {
    access.base_ = out.in_sgpr(plus(out, std::exchange(access.address_, {}), 0));
  }
  return access;
}

VectorAccess VectorAccess::to_lds(Emitter& out, Address address, std::uint32_t reach, const Operand& bound) {
  VectorAccess access{out, Path::lds};
  access.take_offset(address, reach, largest_lds_offset);
  access.address_ = out.in_vgpr(plus(out, access.address_, 0));
  access.base_ = bound;
  return access;
}

Instruction& VectorAccess::emit(Opcode opcode, std::uint32_t distance, unsigned result_dwords, const Operand& data,
                                const Operand& data1) const {
  Operand address = address_;
  if (path_ == Path::flat)
    address = out_->in_vgpr(pointer_plus(*out_, address, Operand::constant(std::exchange(distance, 0))));

  Instruction& instruction = out_->emit(opcode, {}, std::max(result_dwords, 1U));
  if (result_dwords == 0 && instruction.definition_count != 0) instruction.definition(0) = {};
  for (std::size_t i = 0; i < instruction.operand_count; ++i) {
    Operand& operand = instruction.operand(i);
    switch (signature(opcode).operand(i).role) {
      case Role::address: operand = address; break;
      case Role::base:
      case Role::resource: operand = base_; break;
      case Role::soffset:
        operand = out_->target().has(Feature::temporal_hints) ? physical(reg::null) : Operand::constant(0);
        if (!start_.is_none()) operand = start_;
        break;
      case Role::data: operand = data; break;
      case Role::data1: operand = data1; break;
      case Role::state:
        if (path_ == Path::lds && !base_.is_none()) operand = {base_.value(), reg::m0};
        break;
      default: break;
    }
  }

  const auto offset = static_cast<std::int32_t>(immediate_ + distance);
  if (path_ == Path::lds) {
    instruction.fields.ds.offset = offset;
  } else if (path_ == Path::buffer) {
    instruction.fields.buffer.offset = offset;
    instruction.fields.buffer.addr64 = is_addr64_;
    instruction.fields.buffer.idxen = has_index_;
    instruction.fields.buffer.offen = has_index_ ? address.dwords() == 2 : !is_addr64_ && !address.is_none();
  } else {
    instruction.fields.flat.offset = offset;
  }
  return instruction;
}

}  // namespace gpuir::amd::detail
