#pragma once

// What an instruction must keep to, beyond having an encoding. Each rule is one function, which the builder evaluates
// at compile time, and the validator and the passes at run time. A rule about a register waits until there is one.

#include <cstddef>

#include "gpuir/ir3/encoder.hpp"
#include "gpuir/ir3/instruction.hpp"
#include "gpuir/ir3/violation.hpp"

namespace gpuir::ir3 {

namespace detail {
/// Whether an opcode can have a predicate as its destination. A bit operation must then give only 0 or 1.
constexpr bool writes_predicates(Opcode opcode, const Target& target) {
  using enum Opcode;
  if (opcode == cmps_f || opcode == cmps_s || opcode == cmps_u) return true;
  return (opcode == and_b || opcode == or_b || opcode == xor_b || opcode == not_b || opcode == getbit_b) &&
         target.has(Feature::bitwise_predicate);
}

/// Whether it is known what an opcode of categories 2 to 4 gives in a destination of the other width than its sources.
constexpr bool converts_result(Opcode opcode) {
  using enum Opcode;
  if (info(opcode).has(flag::compare | flag::varying)) return true;
  if (info(opcode).has(flag::floating))
    return opcode == add_f || opcode == mul_f || opcode == mad_f16 || opcode == mad_f32;
  if (category(opcode) == Category::alu3) return opcode == mad_u24 || opcode == mad_s24;
  return opcode != bfrev_b && opcode != clz_s && opcode != clz_b && opcode != cbits_b && opcode != getbit_b;
}
}  // namespace detail

namespace detail::rules {

constexpr bool is_dropped(Operand operand) { return operand.has_register() && operand.reg() == reg::null; }
constexpr bool is_arithmetic(Opcode opcode) {
  return category(opcode) >= Category::alu2 && category(opcode) <= Category::special;
}

constexpr Violation exists_on_target(const Instruction& in, const Target& target) {
  const auto lacks = [](const char* what) { return Violation{Rule::opcode_must_exist_on_target, what}; };
  if (!exists(in.opcode, target)) return lacks("the target lacks this opcode");
  if (info(in.opcode).has(flag::uncertain)) return {Rule::meaning_must_be_known, "what this opcode does is not known"};
  if (in.fields.vector && !target.has(Feature::isam_v)) return lacks("the target lacks isam.v");
  if (in.opcode != Opcode::ldib_b && in.opcode != Opcode::stib_b) return {};
  if (in.fields.offset != 0 && !target.has(Feature::buffer_offsets)) return lacks("the target lacks buffer offsets");
  if (!in.fields.typed && is_half(in.fields.type) && !target.has(Feature::buffers16)) {
    return lacks("the target lacks 16-bit buffer access");
  }
  return {};
}

constexpr Violation results_are_writable(const Instruction& in, const Target& target) {
  for (std::size_t i = 0; i < in.definition_count; ++i) {
    const Operand result = in.definition(i);
    if (result.is_in(file::predicate)) {
      if (writes_predicates(in.opcode, target)) continue;
      return {Rule::predicate_not_allowed, "only cmps and the bit operations write a predicate", i};
    }
    if (result.is_in(file::address)) {
      const Type type = in.fields.type;
      const bool suits = !result.has_register() || type == (result.reg() == reg::a0 ? Type::s16 : Type::u16);
      if (in.opcode == Opcode::mov && type == in.fields.source_type && suits && in.fields.repeat == 0) continue;
      return {Rule::operand_kind_not_allowed, "only mova writes a0.x, and only mova1 writes a1.x, once", i};
    }
    if (is_register(result) && !is_general(result) && !is_shared(result) && !is_dropped(result)) {
      return {Rule::register_must_exist, "must be r0.x to r55.w, or r63.x to drop it", i};
    }
  }
  return {};
}

constexpr Violation sources_are_readable(const Instruction& in, const Target& /*target*/) {
  if (category(in.opcode) == Category::flow && in.opcode != Opcode::end) return {};
  // The coordinate of a prefetch is a dummy.
  const bool is_prefetch = category(in.opcode) >= Category::texture && in.definition_count != 0 &&
                           is_dropped(in.definition(0)) && !info(in.opcode).has(flag::atomic);
  for (std::size_t i = in.definition_count; i < in.slot_count(); ++i) {
    const Operand source = in.slot_data[i];
    if (in.opcode == Opcode::end && !is_register(source))
      return {Rule::operand_kind_not_allowed, "must be a register", i};
    if (!is_register(source) || is_general(source) || is_shared(source) || (is_prefetch && i == 1)) continue;
    if (source.is_in(file::predicate)) return {Rule::predicate_not_allowed, "only category 0 reads a predicate", i};
    return {Rule::register_must_exist, "must be r0.x to r55.w", i};
  }
  return {};
}

constexpr Violation vectors_stay_in_their_file(const Instruction& in, const Target& /*target*/) {
  for (std::size_t i = 0; i < in.slot_count(); ++i) {
    const Operand slot = in.slot_data[i];
    const unsigned steps = i < in.definition_count || slot.has(modifier::increment) ? in.fields.repeat : 0;
    if (is_const(slot) && !is_relative(slot) && const_number(slot) + steps >= const_count) {
      return {Rule::register_must_exist, "consts end at c511.w", i};
    }
    if (!slot.has_register() || (!is_general(slot) && !is_shared(slot) && !slot.is_in(file::predicate))) continue;
    const unsigned end = is_general(slot)  ? reg::general_count
                         : is_shared(slot) ? reg::first_shared + reg::shared_count
                                           : reg::first_predicate + reg::predicate_count;
    if (number_of(slot.reg(), is_half(slot)).value_or(end) + components(slot) + steps > end) {
      return {Rule::register_must_exist, "runs past the last register of its file", i};
    }
  }
  return {};
}

constexpr Violation moves(const Instruction& in, const Target& target) {
  if (category(in.opcode) != Category::move) return {};
  const Type from = in.fields.source_type;
  const Type to = in.fields.type;
  const Operand result = in.definition(0);
  if (in.opcode == Opcode::movmsk) {
    return is_shared(result) ? Violation{} : Violation{Rule::operand_must_be_shared, "must be shared", 0};
  }
  if (from == Type::u8_32 || to == Type::u8_32) return {Rule::meaning_must_be_known, "what u8_32 moves is not known"};
  if ((from == Type::u8 && is_float(to)) || (to == Type::u8 && is_float(from))) {
    return {Rule::conversion_not_allowed, "u8 converts to and from floats only through 16 bits"};
  }
  if (in.opcode != Opcode::mov) return {};
  const Operand source = in.operand(0);
  if (is_relative(result) && is_relative(source)) {
    return {Rule::relative_not_allowed, "a move has a relative source or a relative destination, not both", 1};
  }
  if (source.is_constant() && is_half(from) && source.bits() > UINT16_MAX) {
    return {Rule::immediate_must_fit, "must fit 16 bits", 1};
  }
  if (!is_shared(result)) return {};
  if (is_general(source) || (is_relative(source) && !is_const(source))) {
    if (from != to && (is_float(from) || is_float(to))) {
      return {Rule::conversion_not_allowed, "a move from one fiber to a shared register cannot convert floats"};
    }
    if (is_half(source) && is_half(result)) {
      return {Rule::conversion_not_allowed, "a half of one fiber must be widened into a full shared register", 0};
    }
  } else if (from != to && is_shared(source) && !target.has(Feature::scalar_alu)) {
    return {Rule::needs_scalar_alu, "a conversion between shared registers needs the scalar ALU"};
  }
  return {};
}

/// An instruction of categories 1 to 4 that writes shared registers, other than `mov` and `movmsk`.
constexpr Violation scalar_alu(const Instruction& in, const Target& target) {
  const OpcodeInfo& row = info(in.opcode);
  const bool is_multi_move = row.category == Category::move && in.opcode != Opcode::mov && in.opcode != Opcode::movmsk;
  if (!is_arithmetic(in.opcode) && !is_multi_move) return {};
  bool is_scalar = false;
  for (const Operand& result : in.definitions()) is_scalar = is_scalar || is_shared(result);
  if (!is_scalar) return {};
  if (!target.has(Feature::scalar_alu)) {
    return {Rule::needs_scalar_alu, "on this target only mov and movmsk write shared registers", 0};
  }
  if (row.has(flag::multiply_add | flag::varying) || row.format == Format::dot) {
    return {Rule::scalar_alu_cannot, "the scalar ALU has no mad, madsh, dot product or interpolation", 0};
  }
  for (std::size_t i = 0; i < in.slot_count(); ++i) {
    if (is_general(in.slot_data[i]) || is_relative(in.slot_data[i])) {
      return {Rule::operand_must_be_shared, "with a shared result it must be shared, a const or an immediate", i};
    }
  }
  return {};
}

constexpr Violation source_placement(const Instruction& in, const Target& /*target*/) {
  if (!is_arithmetic(in.opcode)) return {};
  const bool is_scalar = is_shared(in.definition(0));
  const Operand a = in.operand(0);
  if (category(in.opcode) == Category::special) {
    if (is_const(a)) return {Rule::const_not_allowed, "a special function reads only registers", 1};
    if (a.is_constant()) return {Rule::immediate_not_allowed, "a special function reads only registers", 1};
    if (is_shared(a) && !is_scalar) return {Rule::shared_not_allowed, "can be shared only if the result is", 1};
    return {};
  }
  if (in.operand_count == 1) return {};
  const Operand b = in.operand(1);
  if (category(in.opcode) == Category::alu3) {
    if (is_shared(b) && !is_scalar) return {Rule::shared_not_allowed, "can be shared only if the result is", 2};
    if (is_relative(in.operand(2)) && relative_offset(in.operand(2)) == 0) {
      return {Rule::relative_not_allowed, "a relative third source needs an offset other than 0", 3};
    }
    return {};
  }
  if (a.is_constant() && b.is_constant() && in.opcode != Opcode::flat_b) {
    return {Rule::at_most_one_immediate, "only one source can be an immediate", 2};
  }
  const auto is_uniform = [&](Operand source) { return is_const(source) || (is_shared(source) && !is_scalar); };
  if (is_uniform(a) && is_uniform(b)) {
    return {Rule::at_most_one_const_or_shared, "only one source can be a const or shared", 2};
  }
  return {};
}

constexpr Violation source_forms(const Instruction& in, const Target& /*target*/) {
  if (!is_arithmetic(in.opcode)) return {};
  const OpcodeInfo& row = info(in.opcode);
  const bool is_alu3 = row.category == Category::alu3;
  const unsigned allowed = row.has(flag::floating) || in.opcode == Opcode::absneg_s ? modifier::neg | modifier::abs
                           : row.has(flag::bitwise)                                 ? modifier::neg
                                                                                    : 0;
  for (std::size_t i = 1; i < in.slot_count(); ++i) {
    const Operand source = in.slot_data[i];
    if (source.has((modifier::neg | modifier::abs) & ~allowed)) {
      return {Rule::modifier_not_allowed, "floats and absneg.s take (neg) and (abs), bit operations (neg)", i};
    }
    if (!source.is_constant() || is_alu3) continue;
    if (source.kind() == Operand::Kind::literal) {
      return {Rule::immediate_not_allowed, "a float operation takes a float of the table, any other an integer", i};
    }
    if (is_half(source) != has_half_sources(in)) {
      return {Rule::sources_must_have_one_width, "must have the width of the other source", i};
    }
  }
  return {};
}

constexpr Violation result_forms(const Instruction& in, const Target& /*target*/) {
  using enum Opcode;
  if (!is_arithmetic(in.opcode)) return {};
  const OpcodeInfo& row = info(in.opcode);
  const bool adds = in.opcode == add_u || in.opcode == add_s;
  const bool clamps = adds || in.opcode == sub_u || in.opcode == sub_s ||
                      (row.format == Format::dot && in.fields.mixed) ||
                      (row.has(flag::floating) && !row.has(flag::compare) && row.category != Category::special);
  if (in.fields.sat && !clamps) return {Rule::field_not_allowed, "(sat) does not work on this opcode"};
  if (in.fields.ei && !adds && !row.has(flag::varying)) {
    return {Rule::field_not_allowed, "only integer adds, bary.f and flat.b take (ei)"};
  }
  const Operand result = in.definition(0);
  const bool converts = (is_general(result) || is_shared(result)) && is_half(result) != has_half_sources(in);
  if (converts && !converts_result(in.opcode)) {
    return {Rule::conversion_not_allowed, "must have the width of the sources for this opcode", 0};
  }
  return {};
}

/// Categories 5 and 6.
constexpr Violation memory(const Instruction& in, const Target& /*target*/) {
  const OpcodeInfo& row = info(in.opcode);
  if (row.category != Category::texture && row.category != Category::memory) return {};
  const bool is_prefetch = in.definition_count != 0 && is_dropped(in.definition(0));
  for (std::size_t i = 0; i < in.slot_count(); ++i) {
    const Operand slot = in.slot_data[i];
    if (is_const(slot)) return {Rule::const_not_allowed, "memory and texture instructions read no consts", i};
    if (slot.is_constant() && row.has(flag::atomic)) {
      return {Rule::immediate_not_allowed, "an atomic takes only registers", i};
    }
    if (in.opcode == Opcode::ldc_u && i == 0) {
      if (!is_shared(slot)) return {Rule::operand_must_be_shared, "must be shared", i};
    } else if (is_shared(slot) && in.opcode != Opcode::stc && !(is_prefetch && i == 1)) {
      return {Rule::shared_not_allowed, "only the data of stc and the result of ldc.u can be shared", i};
    }
  }
  const Fields& fields = in.fields;
  const unsigned most = row.has(flag::atomic) ? 1 : row.has(flag::writes_consts) ? UINT16_MAX : 4;
  if (fields.count == 0 || fields.count > most) {
    return {Rule::field_must_fit, "a load or store moves 1 to 4 components, and an atomic one"};
  }
  if (fields.mask == 0) return {Rule::field_must_fit, "the write mask cannot be empty"};
  if (in.opcode == Opcode::isam && fields.offset != 0 && !fields.vector) {
    return {Rule::field_not_allowed, "only isam.v takes an offset"};
  }
  if (in.opcode == Opcode::brcst_active && in.operand_count == 2) {
    const Operand result = in.definition(0);
    const Operand old = in.operand(1);
    if (!is_register(old) || old.register_class() != result.register_class() ||
        (old.has_register() && result.has_register() && old.reg() != result.reg())) {
      return {Rule::registers_must_be_tied, "must be in the register of the result", 2};
    }
  }
  return {};
}

constexpr Violation pseudo(const Instruction& in) {
  unsigned defined = 0;
  unsigned read = 0;
  for (std::size_t i = 0; i < in.definition_count; ++i) {
    if (!is_register(in.definition(i))) return {Rule::operand_kind_not_allowed, "must be a register", i};
    defined += in.definition(i).bytes();
  }
  for (std::size_t i = in.definition_count; i < in.slot_count(); ++i) {
    if (in.slot_data[i].is_none() && in.opcode <= Opcode::p_use)
      return {Rule::operand_count_must_match, "is missing", i};
    read += in.slot_data[i].bytes();
  }
  const Violation counts{Rule::operand_count_must_match, "the opcode takes another number of results or operands"};
  const bool is_phi = in.opcode == Opcode::p_phi || in.opcode == Opcode::p_linear_phi;
  if (is_phi || in.opcode == Opcode::p_parallel_copy) {
    if (in.definition_count != (is_phi ? 1 : in.operand_count)) return counts;
    for (std::size_t i = 0; i < in.operand_count; ++i) {
      if (in.operand(i).bytes() == in.definition(is_phi ? 0 : i).bytes()) continue;
      return {Rule::operand_size_must_match, "must have the size of its result", in.definition_count + i};
    }
  } else if (in.opcode == Opcode::p_create_vector || in.opcode == Opcode::p_split_vector) {
    if ((in.opcode == Opcode::p_create_vector ? in.definition_count : in.operand_count) != 1) return counts;
    if (defined != read) return {Rule::operand_size_must_match, "the parts must add up to the whole"};
  } else if (in.opcode == Opcode::p_refused) {
    return {Rule::opcode_must_exist_on_target, "a builder refused this instruction"};
  }
  return {};
}

/// The first rule that an instruction breaks, or else its word. It must be no pseudo instruction.
constexpr Encoded check_and_pack(const Instruction& instruction, const Target& target, bool takes_virtual) {
  if (const Violation counts = check_slot_counts(instruction)) return {0, counts};
  for (const auto rule : {exists_on_target, results_are_writable, sources_are_readable, moves, scalar_alu,
                          source_placement, source_forms, result_forms, memory, vectors_stay_in_their_file}) {
    if (const Violation violation = rule(instruction, target)) return {0, violation};
  }
  return Packer{instruction, target.generation, takes_virtual}.pack();
}

}  // namespace detail::rules

/// The first rule that an instruction, virtual or physical, breaks. What has no encoding breaks one.
constexpr Violation check_rules(const Instruction& instruction, const Target& target) {
  if (is_pseudo(instruction.opcode)) return detail::rules::pseudo(instruction);
  return detail::rules::check_and_pack(instruction, target, true).fault;
}

}  // namespace gpuir::ir3
