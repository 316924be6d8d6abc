#pragma once

#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/amd/rules/image.hpp"

namespace gpuir::amd::detail::rules {

/// A probe's mode, or a prefetch's length.
constexpr Violation scalar_memory_immediate(const Subject& subject, int index) {
  const bool is_short = subject.target.generation >= Generation::gfx12;
  if (subject[index].bits() <= (is_short ? 31U : 127U)) return {};
  return {Rule::constant_must_fit, index, is_short ? "must be 0 to 31" : "must be 0 to 127"};
}

constexpr Violation scalar_memory_slots(const Subject& subject) {
  for (int i = 0; i < subject.slot_count(); ++i) {
    const Operand& operand = subject[i];
    if (operand.reg().address < reg::vcc.address) continue;
    const Role role = subject.slot(i).role;
    if (const Violation found = stored_register(subject, i)) return found;
    const bool is_state =
        is_register(operand, reg::m0) || is_register(operand, reg::exec) || is_register(operand, reg::exec_hi);
    if (is_state && (role == Role::result || role == Role::data)) {
      return {Rule::register_must_suit_operand, i, "scalar memory cannot load or store m0 or exec"};
    }
    if (role == Role::base && is_register(operand, reg::null) && subject.target.generation < Generation::gfx11) {
      return {Rule::register_must_suit_operand, i, "a base cannot be null on this target"};
    }
    if (const Violation found = role == Role::number ? scalar_memory_immediate(subject, i) : Violation{}) return found;
  }
  return descriptors(subject);
}

constexpr Violation scalar_memory(const Subject& subject) {
  const SmemFields& fields = subject.instruction.fields.smem;
  const Generation generation = subject.target.generation;
  if (const Violation found = scalar_memory_slots(subject)) return found;
  if (const Violation found = offset(subject, fields.offset)) return found;
  const int soffset = slot_with(subject, Role::soffset);
  if (generation < Generation::gfx9 && fields.offset != 0 && is_used(subject, soffset)) {
    return {Rule::offset_must_be_in_range, soffset, "before GFX9 the offset is a register or a constant, not both"};
  }
  if (same(fields.cache, {})) return {};
  if (generation < Generation::gfx8 || !subject.row.has(flag::load | flag::store | flag::atomic)) {
    return no_policy("it takes no cache policy on this target");
  }
  if (fields.cache.slc || fields.cache.scc || fields.cache.th > 3) {
    return no_policy("scalar memory takes only glc and dlc, or th up to 3 and scope");
  }
  return cache_policy(subject, fields.cache);
}

constexpr Violation data_share(const Subject& subject) {
  const DsFields& fields = subject.instruction.fields.ds;
  const OpcodeInfo& row = subject.row;
  if (const Violation found = offset(subject, fields.offset)) return found;
  if (fields.offset1 != 0 && !row.has(flag::two_offsets))
    return no_field("only opcodes with two addresses take offset1");
  if (const Violation found = offset(subject, fields.offset1)) return found;
  if (row.has(flag::gds_only)) {
    if (!fields.gds) return no_field("this opcode needs gds");
    const int data = slot_with(subject, Role::data);
    if (data >= 0 && subject.has(Feature::aligned_vgprs) && subject[data].has_register() &&
        subject[data].reg().index() % 2 != 0) {
      return {Rule::register_must_be_aligned, data, "on this target it must be an even register"};
    }
  } else if (fields.gds && (row.has(flag::lds_only) || !subject.has(Feature::gds))) {
    return no_field("this opcode has no GDS form on this target");
  }
  return optional_m0(subject, "must be m0, which bounds GDS, and LDS before GFX9");
}

constexpr Violation buffer_without_operands(const Subject& subject, const BufferFields& fields) {
  const CachePolicy scope{.glc = fields.cache.glc, .scc = fields.cache.scc};
  const BufferFields legal{.cache = subject.has(Feature::scope_bits) ? scope : CachePolicy{}};
  return fields == legal ? cache_policy(subject, fields.cache) : no_field("it takes no such modifier on this target");
}

constexpr Violation buffer_flags(const Subject& subject, const BufferFields& fields) {
  const OpcodeInfo& row = subject.row;
  if (fields.addr64 && !subject.has(Feature::addr64)) return no_field("only GFX6 and GFX7 have addr64");
  if (fields.addr64 && (fields.idxen || fields.offen)) return no_field("addr64 excludes idxen and offen");
  if (fields.tfe && (subject.format == Format::mtbuf || !row.has(flag::load) || row.has(flag::to_lds) ||
                     subject.has(Feature::unified_accumulators))) {
    return no_field("only untyped buffer loads into registers take tfe, and not on gfx90a or later CDNA");
  }
  if (subject.format == Format::mubuf && fields.format != BufferFields{}.format)
    return no_field("only tbuffer opcodes take a format");
  if (fields.format > 127) return {Rule::field_must_be_in_range, Violation::no_slot, "the format is 0 to 127"};
  return {};
}

constexpr Violation buffer_address(const Subject& subject, const BufferFields& fields) {
  const int address = slot_with(subject, Role::address);
  if ((is_used(subject, address) ? subject[address].dwords() : 0) != buffer_address_dwords(fields)) {
    return {Rule::address_must_match_fields, address,
            "must be a VGPR for each of idxen and offen, two for addr64, or else off"};
  }
  if (is_used(subject, address) && fields.unused_address != 0) return no_field("the address field is in use");
  const int soffset = slot_with(subject, Role::soffset);
  if (subject.target.generation < Generation::gfx12) return {};
  if (subject[soffset].is_constant())
    return {Rule::operand_must_be_register, soffset, "on GFX12 it must be a register, or null"};
  return stored_register(subject, soffset);
}

constexpr Violation buffer(const Subject& subject) {
  const BufferFields& fields = subject.instruction.fields.buffer;
  if (subject.slot_count() == 0) return buffer_without_operands(subject, fields);
  if (subject.row.has(flag::to_lds) && subject.target.generation >= Generation::gfx11) {
    return {Rule::opcode_must_exist_on_target, Violation::no_slot,
            "on GFX11 only the unchecked form builds a load into LDS"};
  }
  if (const Violation found = offset(subject, fields.offset)) return found;
  if (const Violation found = cache_policy(subject, fields.cache)) return found;
  const bool is_gfx10 = subject.has(Feature::dlc) && subject.target.generation < Generation::gfx11;
  if (fields.cache.dlc && is_gfx10 && subject.row.has(flag::atomic))
    return no_policy("on GFX10 a buffer atomic takes no dlc");
  if (const Violation found = buffer_flags(subject, fields)) return found;
  if (const Violation found = buffer_address(subject, fields)) return found;
  if (const Violation found = descriptors(subject)) return found;
  if (subject.row.has(flag::to_lds)) return {};
  return data_size(subject, buffer_data_dwords(subject.instruction, subject.slot(0), subject.target),
                   "must be as many registers as the opcode moves, and one more with tfe");
}

constexpr Violation scratch_address(const Subject& subject, int address, int base) {
  const Generation generation = subject.target.generation;
  const bool has_every_mode = subject.has(Feature::architected_flat_scratch);
  if (is_used(subject, address) && is_used(subject, base) && !has_every_mode) {
    return {Rule::address_must_match_fields, base, "this target takes a VGPR or an SGPR for the address, not both"};
  }
  if (!is_used(subject, address) && !is_used(subject, base) && !has_every_mode && generation != Generation::gfx10_3) {
    return {Rule::address_must_match_fields, address, "this target needs a VGPR or an SGPR for the address"};
  }
  return {};
}

constexpr Violation flat_address(const Subject& subject) {
  const int address = slot_with(subject, Role::address);
  const int base = slot_with(subject, Role::base);
  if (is_used(subject, base)) {
    const Operand& operand = subject[base];
    if (subject.format == Format::flat) return {Rule::address_must_match_fields, base, "FLAT takes no scalar base"};
    // Their codes mean `off`.
    if (is_register(operand, reg::null) || is_register(operand, reg::exec_hi)) {
      return {Rule::register_must_suit_operand, base, "cannot be null or exec_hi; leave it off instead"};
    }
    if (subject.format == Format::global && address >= 0 && is_register(operand, reg::exec))
      return {Rule::register_must_suit_operand, base, "cannot be exec"};
    if (const Violation found = stored_register(subject, base)) return found;
  }
  if (subject.format == Format::scratch) return scratch_address(subject, address, base);
  if (address < 0 || subject[address].dwords() == (is_used(subject, base) ? 1U : 2U)) return {};
  return {Rule::address_must_match_fields, address, "must be one VGPR beside a scalar base, and else a pair"};
}

constexpr Violation flat(const Subject& subject) {
  const FlatFields& fields = subject.instruction.fields.flat;
  if (const Violation found = offset(subject, fields.offset)) return found;
  if (const Violation found = cache_policy(subject, fields.cache)) return found;
  return subject.slot_count() == 0 ? Violation{} : flat_address(subject);
}

constexpr Violation exported(const Subject& subject) {
  const ExportFields& fields = subject.instruction.fields.exp;
  if (!export_target::exists(fields.target, subject.target)) {
    return {Rule::field_must_be_in_range, Violation::no_slot, "the processor has no such export target"};
  }
  if (subject.target.generation >= Generation::gfx11 ? fields.compressed || fields.valid_mask : fields.row) {
    return no_field("GFX11 dropped compr and vm, and added row_en");
  }
  for (int i = 1; fields.compressed && i < 4; i += 2) {
    const Operand& low = subject[i - 1];
    const Operand& high = subject[i];
    const bool is_placed = low.has_register() && high.has_register();
    if (is_placed ? low.reg() != high.reg() : low.kind() != high.kind() || low.id() != high.id()) {
      return {Rule::data_must_match_fields, i, "with compr, it must be the same register as the operand before it"};
    }
  }
  return optional_m0(subject, "must be m0, which holds the row");
}

/// The float atomics of the first two CDNA targets.
constexpr Violation cdna_float_atomic(const Subject& subject) {
  const Feature needed = subject.row.feature;
  if (!subject.has(Feature::cdna1) || subject.has(Feature::cdna3) || needed == Feature::base ||
      !subject.row.has(flag::atomic))
    return {};
  if (!subject.has(Feature::cdna2) && needed == Feature::atomic_add_f32 && has_result(subject)) {
    return {Rule::data_must_match_fields, 0, "on gfx908 a float atomic returns nothing"};
  }
  const Fields& fields = subject.instruction.fields;
  const bool has_scc =
      is_buffer(subject.format) ? fields.buffer.cache.scc : is_flat_like(subject.format) && fields.flat.cache.scc;
  return has_scc ? no_policy("on this target a float atomic takes no scc") : Violation{};
}

/// The rules of memory and export instructions whose slots have passed `slots`.
[[gnu::noinline, gnu::flatten]] constexpr Violation memory(const Subject& subject) {
  if (const Violation found = one_data_file(subject)) return found;
  if (const Violation found = cdna_float_atomic(subject)) return found;
  switch (subject.format) {
    case Format::smem: return scalar_memory(subject);
    case Format::ds: return data_share(subject);
    case Format::mubuf:
    case Format::mtbuf: return buffer(subject);
    case Format::mimg: return image(subject);
    case Format::exp: return exported(subject);
    default: return flat(subject);
  }
}

}  // namespace gpuir::amd::detail::rules
