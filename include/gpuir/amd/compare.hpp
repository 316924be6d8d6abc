#pragma once

#include <cstddef>
#include <cstdint>

#include "gpuir/amd/field_access.hpp"
#include "gpuir/amd/instruction.hpp"

// Instructions as keys of a table, for value numbering and the like. Their results' names and registers do not count.
namespace gpuir::amd {

/// Whether both apply one opcode, in one form and with the same controls, to the same operands.
constexpr bool same_operation(const Instruction& a, const Instruction& b) {
  if (a.opcode != b.opcode || a.form != b.form || a.definition_count != b.definition_count ||
      a.operand_count != b.operand_count || (a.form == Form::vopd && a.fields.vopd != b.fields.vopd)) {
    return false;
  }
  for (std::size_t i = 0; i < a.definition_count; ++i) {
    const Operand x = a.definition(i);
    const Operand y = b.definition(i);
    if (x.is_none() != y.is_none() || x.register_class() != y.register_class()) return false;
  }
  for (std::size_t i = 0; i < a.operand_count; ++i) {
    if (a.operand(i) != b.operand(i)) return false;
  }
  const FieldsKind kind = fields_kind(a.opcode, a.form);
  return !detail::any_field(a.fields, kind, [&](detail::Field field, auto value) {
    return static_cast<std::int64_t>(value) != detail::get_field(b.fields, kind, field);
  });
}

/// Equal where `same_operation` holds.
constexpr std::uint64_t hash_operation(const Instruction& instruction) {
  std::uint64_t hash = static_cast<std::uint64_t>(instruction.opcode);
  const auto mix = [&hash](std::uint64_t piece) { hash = (hash ^ hash >> 29U ^ piece << 16U) * 0x9e3779b97f4a7c15; };
  for (const Operand operand : instruction.operands()) {
    mix(operand.id().index ^ std::uint64_t{operand.reg().address} << 32U ^ std::uint64_t{operand.modifiers()} << 43U);
  }
  detail::any_field(instruction.fields, fields_kind(instruction.opcode, instruction.form),
                    [&](detail::Field /*field*/, auto value) {
                      mix(static_cast<std::uint64_t>(value));
                      return false;
                    });
  return hash;
}

}  // namespace gpuir::amd
