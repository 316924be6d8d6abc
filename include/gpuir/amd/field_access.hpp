#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gpuir/amd/instruction.hpp"

// Every member of `Fields` under one name, for the builder's controls and for machine IR text.
namespace gpuir::amd::detail {

// clang-format off
#define GPUIR_FIELDS(X)                                                                                       \
  X(clamp) X(omod) X(op_sel) X(op_sel_hi) X(dst_sel) X(dst_unused) X(src0_sel) X(src1_sel) X(dpp) X(row_mask) \
  X(bank_mask) X(bound_ctrl) X(fi) X(cbsz) X(abid) X(blgp) X(bitop3) X(attribute) X(channel) X(high)          \
  X(wait_exp) X(wait_vdst) X(wait_vsrc) X(offset) X(offset1) X(explicit_offset) X(glc) X(slc) X(dlc) X(scc)   \
  X(th) X(scope) X(gds) X(offen) X(idxen) X(addr64) X(tfe) X(format) X(unused_address) X(dmask) X(dim) X(da)  \
  X(unorm) X(r128) X(a16) X(d16) X(lwe) X(target) X(done) X(compr) X(vm) X(row_en)
// clang-format on

#define GPUIR_FIELD(name) name,
enum class Field : std::uint8_t { GPUIR_FIELDS(GPUIR_FIELD) };
#undef GPUIR_FIELD

#define GPUIR_FIELD(name) #name,
inline constexpr const char* field_names[] = {GPUIR_FIELDS(GPUIR_FIELD)};  // NOLINT(modernize-avoid-c-arrays)
#undef GPUIR_FIELD
#undef GPUIR_FIELDS

constexpr std::string_view field_name(Field field) { return field_names[static_cast<std::size_t>(field)]; }

/// Calls `visit(Field, member)` for the members of `fields` that `kind` has, until one call returns true.
template <class SomeFields, class Visit>
constexpr bool any_field(SomeFields& fields, FieldsKind kind, Visit visit) {
  using enum Field;
  const auto cache = [&](auto& f) {
    return visit(glc, f.glc) || visit(slc, f.slc) || visit(dlc, f.dlc) || visit(scc, f.scc) || visit(th, f.th) ||
           visit(scope, f.scope);
  };
  switch (kind) {
    case FieldsKind::valu: {
      auto& f = fields.valu;
      return visit(clamp, f.clamp) || visit(omod, f.omod) || visit(op_sel, f.op_sel) || visit(op_sel_hi, f.op_sel_hi) ||
             visit(dst_sel, f.sdwa.dst_sel) || visit(dst_unused, f.sdwa.dst_unused) ||
             visit(src0_sel, f.sdwa.src0_sel) || visit(src1_sel, f.sdwa.src1_sel) || visit(dpp, f.dpp.control) ||
             visit(row_mask, f.dpp.row_mask) || visit(bank_mask, f.dpp.bank_mask) ||
             visit(bound_ctrl, f.dpp.bound_ctrl) || visit(fi, f.dpp.fetch_inactive) || visit(cbsz, f.cbsz) ||
             visit(abid, f.abid) || visit(blgp, f.blgp) || visit(bitop3, f.bitop3);
    }
    case FieldsKind::interp: {
      auto& f = fields.interp;
      return visit(attribute, f.attribute) || visit(channel, f.channel) || visit(high, f.high) ||
             visit(clamp, f.clamp) || visit(omod, f.omod) || visit(op_sel, f.op_sel) || visit(wait_exp, f.wait_exp) ||
             visit(wait_vdst, f.wait_vdst) || visit(wait_vsrc, f.wait_vsrc);
    }
    case FieldsKind::smem: {
      auto& f = fields.smem;
      return visit(offset, f.offset) || visit(explicit_offset, f.explicit_offset) || cache(f.cache);
    }
    case FieldsKind::ds:
      return visit(offset, fields.ds.offset) || visit(offset1, fields.ds.offset1) || visit(gds, fields.ds.gds);
    case FieldsKind::buffer: {
      auto& f = fields.buffer;
      return visit(offset, f.offset) || visit(idxen, f.idxen) || visit(offen, f.offen) || visit(addr64, f.addr64) ||
             visit(format, f.format) || visit(tfe, f.tfe) || visit(unused_address, f.unused_address) || cache(f.cache);
    }
    case FieldsKind::flat: return visit(offset, fields.flat.offset) || cache(fields.flat.cache);
    case FieldsKind::image: {
      auto& f = fields.image;
      return visit(dmask, f.dmask) || visit(dim, f.dim) || visit(da, f.da) || visit(unorm, f.unorm) ||
             visit(r128, f.r128) || visit(a16, f.a16) || visit(d16, f.d16) || visit(tfe, f.tfe) || visit(lwe, f.lwe) ||
             cache(f.cache);
    }
    case FieldsKind::exp: {
      auto& f = fields.exp;
      return visit(target, f.target) || visit(done, f.done) || visit(compr, f.compressed) || visit(vm, f.valid_mask) ||
             visit(row_en, f.row);
    }
    default: return false;
  }
}

enum class FieldWrite : std::uint8_t { done, no_such_field, does_not_fit };

constexpr FieldWrite set_field(Instruction& instruction, Field field, std::int64_t value) {
  FieldWrite outcome = FieldWrite::no_such_field;
  const FieldsKind kind = fields_kind(instruction.opcode, instruction.form);
  any_field(instruction.fields, kind, [&]<class Member>(Field visited, Member& member) {
    if (visited != field) return false;
    member = static_cast<Member>(value);
    outcome = static_cast<std::int64_t>(member) == value ? FieldWrite::done : FieldWrite::does_not_fit;
    return true;
  });
  return outcome;
}

/// 0 if the instruction has no such field.
constexpr std::int64_t get_field(const Fields& fields, FieldsKind kind, Field field) {
  std::int64_t value = 0;
  any_field(fields, kind, [&](Field visited, auto member) {
    if (visited == field) value = static_cast<std::int64_t>(member);
    return visited == field;
  });
  return value;
}

}  // namespace gpuir::amd::detail
