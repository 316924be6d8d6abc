#pragma once

#include <array>
#include <utility>

#include "gpuir/amd/rules/registers.hpp"

// The shapes of pseudo instructions.
namespace gpuir::amd::detail::rules {

constexpr bool is_any_register(const Operand& operand) { return operand.is_value() || operand.is_physical(); }

constexpr Violation pseudo_slots(const Subject& subject) {
  std::array<std::uint8_t, reg::count> written_bytes{};
  for (int i = 0; i < subject.slot_count(); ++i) {
    const Operand& operand = subject[i];
    if (i < subject.first_operand() && !is_any_register(operand)) {
      return {Rule::operand_must_be_register, i, "a result must be a register"};
    }
    if (operand.modifiers() != 0) return {Rule::modifier_not_allowed, i, "pseudo instructions take no modifiers"};
    if (operand.is_in(file::accumulator) && !subject.has(Feature::accumulators)) {
      return {Rule::register_must_exist_on_target, i, "the target has no AGPRs"};
    }
    if (!operand.has_register()) continue;
    if (const Violation found = physical_register(operand, i, subject.target)) return found;
    const bool is_part = operand.file() == file::vector && operand.bytes() <= 2;
    if (operand.reg().byte() % (is_part ? operand.bytes() : 4) != 0) {
      return {Rule::register_must_be_aligned, i, "must start at a whole register, or be a byte or a half of a VGPR"};
    }
    const unsigned bytes = is_part ? (operand.bytes() * 2 - 1) << operand.reg().byte() : 15;
    for (unsigned word = 0; i < subject.first_operand() && word < operand.dwords(); ++word) {
      std::uint8_t& written = written_bytes[operand.reg().index() + word];
      if ((written & bytes) != 0) return {Rule::registers_must_not_overlap, i, "must not overlap another result"};
      written |= static_cast<std::uint8_t>(bytes);
    }
  }
  return {};
}

/// Whether what slot `from` holds can be copied into slot `to`, sizes apart.
constexpr Violation copy_direction(const Subject& subject, int to, int from) {
  const Operand& source = subject[from];
  if (source.is_none() || source.is_label()) {
    return {Rule::operand_must_be_present, from, "must be a register, a constant or undefined"};
  }
  if (subject[to].file() != file::scalar || !is_any_register(source) || source.file() == file::scalar) return {};
  return {Rule::operand_must_be_scalar, from, "must be scalar, since it is copied to a scalar"};
}

constexpr Violation copy(const Subject& subject, int to, int from) {
  const Operand& source = subject[from];
  const bool is_small_integer = source.is_constant() && source.bits64() <= 64;
  if (source.bytes() != subject[to].bytes() && !is_small_integer) {
    return {Rule::operand_size_must_match, from, "must have the size of its result"};
  }
  return copy_direction(subject, to, from);
}

constexpr Violation wrong_count(const char* message) {
  return {Rule::operand_count_must_match, Violation::no_slot, message};
}

constexpr Violation phi(const Subject& subject) {
  if (subject.first_operand() != 1) return wrong_count("a phi has one result");
  if (!subject[0].is_value()) return {Rule::operand_must_be_register, 0, "a phi must define a value"};
  if (subject.instruction.opcode == Opcode::p_phi && subject[0].file() == file::scalar) {
    return {Rule::operand_must_be_vector, 0, "p_phi merges per-lane values; scalars need p_linear_phi"};
  }
  for (int i = 1; i < subject.slot_count(); ++i) {
    if (const Violation found = copy(subject, 0, i)) return found;
  }
  return {};
}

constexpr Violation parallel_copy(const Subject& subject) {
  const int count = subject.first_operand();
  if (subject.instruction.operand_count != count) return wrong_count("it needs one operand for each result");
  for (int i = 0; i < count; ++i) {
    if (const Violation found = copy(subject, i, count + i)) return found;
  }
  return {};
}

/// `p_create_vector` if `joins`, or else `p_split_vector`.
constexpr Violation vector_parts(const Subject& subject, bool joins) {
  if ((joins ? subject.first_operand() : subject.instruction.operand_count) != 1) {
    return wrong_count(joins ? "it has one result" : "it has one operand");
  }
  const int whole = joins ? 0 : subject.first_operand();
  unsigned bytes = 0;
  for (int i = 0; i < subject.slot_count(); ++i) {
    if (i == whole) continue;
    bytes += subject[i].bytes();
    if (const Violation found = copy_direction(subject, joins ? whole : i, joins ? i : whole)) return found;
  }
  if (bytes == subject[whole].bytes()) return {};
  return {Rule::operand_size_must_match, whole, "must be as large as its parts together"};
}

/// `p_spill` if it has no results, or else `p_reload`.
constexpr Violation slot_access(const Subject& subject, int results) {
  const bool is_shaped = subject.first_operand() == results && subject.slot_count() == 2 &&
                         is_any_register(subject[0]) && subject[1].is_constant();
  return is_shaped ? Violation{} : wrong_count("it takes a register and the number of a slot");
}

constexpr Violation constant_address(const Subject& subject) {
  const bool is_shaped = subject.first_operand() == 2 && subject.slot_count() == 2 &&
                         subject[0].register_class() == scalar_class(2) && subject[1].reg() == reg::scc;
  return is_shaped ? Violation{} : wrong_count("it defines an SGPR pair and scc, and has no operand");
}

constexpr Violation pseudo(const Subject& subject) {
  if (const Violation found = pseudo_slots(subject)) return found;
  switch (subject.instruction.opcode) {
    case Opcode::p_phi:
    case Opcode::p_linear_phi: return phi(subject);
    case Opcode::p_parallel_copy: return parallel_copy(subject);
    case Opcode::p_create_vector: return vector_parts(subject, true);
    case Opcode::p_split_vector: return vector_parts(subject, false);
    case Opcode::p_start:
      return subject.instruction.operand_count == 0 ? Violation{} : wrong_count("it has no operand");
    case Opcode::p_use: return subject.first_operand() == 0 ? Violation{} : wrong_count("it has no result");
    case Opcode::p_spill: return slot_access(subject, 0);
    case Opcode::p_reload: return slot_access(subject, 1);
    case Opcode::p_constant_address: return constant_address(subject);
    case Opcode::p_logical_end:
    case Opcode::p_whole_wave_begin:
    case Opcode::p_whole_wave_end: return subject.slot_count() == 0 ? Violation{} : wrong_count("it has no slots");
    case Opcode::p_refused:
      return {Rule::opcode_must_exist_on_target, Violation::no_slot,
              "it stands for an instruction that a builder refused; the builder's finish() says why"};
    default: return {};
  }
}

}  // namespace gpuir::amd::detail::rules
