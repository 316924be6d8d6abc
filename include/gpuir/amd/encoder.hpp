#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/amd/encoding.hpp"
#include "gpuir/amd/formats/catalog.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/validator.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd {
namespace detail::codec {

/// The number that the words of this form hold; nothing if the opcode has no such form.
constexpr std::optional<unsigned> number_in_form(const Subject& subject) {
  const Instruction& instruction = subject.instruction;
  const Format format = subject.format();
  if (instruction.form == Form::vopd) {
    const DualOpcode* const x = find_dual(instruction.opcode);
    const DualOpcode* const y = find_dual(instruction.fields.vopd.y);
    if (x == nullptr || y == nullptr || !x->can_be_x()) return std::nullopt;
    return x->number * dual_numbers + y->number;
  }
  const unsigned base = subject.base_number();
  if (instruction.form == Form::base || subject.is_short_valu() || format == Format::vop3 || format == Format::vop3p) {
    return base;
  }
  if (!can_promote(subject)) return std::nullopt;
  return base + *promotion_offset(format, subject.target.generation);
}

constexpr std::uint32_t code_of_register(Operand operand, const Slot& slot, CodedSlot& coded, Encoding& e) {
  const Register reg = operand.reg();
  if (reg.byte() != 0) e.fail("an operand starts inside a register; op_sel and SDWA select halves and bytes");
  if (file_of(reg) == file::scalar) {
    const std::optional<unsigned> code = scalar_code(reg, operand.dwords(), e.target);
    if (!code) e.fail("the target has no such scalar register");
    return code.value_or(0);
  }
  const unsigned number = reg.index() % Target::vgpr_count;
  if (reg.index() >= reg::count || number + operand.dwords() > Target::vgpr_count) e.fail("there is no such register");
  const bool is_accumulator = file_of(reg) == file::accumulator;
  if (!takes_only_accumulators(slot, e.target)) {
    if (is_accumulator) coded.marks |= mark::accumulator;
  } else if (!is_accumulator) {
    e.fail("an operand must be an AGPR");
  }
  return code_of_v0 + number;
}

constexpr std::uint32_t code_of_constant(Operand operand, const Slot& slot, Encoding& e) {
  if (is_immediate(slot) && slot.role != Role::literal) {
    const std::int64_t value = signed_value(operand, Type::b32);
    const bool is_signed = slot.role == Role::signed_number || slot.role == Role::target;
    if (value < (is_signed ? INT16_MIN : 0) || value > UINT16_MAX) e.fail("an immediate does not fit 16 bits");
    return static_cast<std::uint16_t>(value);
  }
  if (slot.role != Role::literal) {
    if (const std::optional<unsigned> code = inline_code(operand, slot.type, e.target)) return *code;
  }
  const std::optional<std::uint32_t> word = literal_word(operand, slot.type);
  if (!word) e.fail("no literal gives this constant");
  e.set_literal(word.value_or(0));
  return code_of_literal;
}

/// Every kind of operand, and every fault.
constexpr void make_code(std::size_t index, Encoding& e) {
  const Operand operand = e.instruction.slot_data[index];
  const Slot& slot = e.slot(index);
  CodedSlot& coded = e.slots[index];
  if (operand.is_none()) {
    if (!slot.is_optional()) e.fail("an operand is missing");
    e.used &= ~(1U << index);
    return;
  }
  if (operand.has_register() && !is_immediate(slot)) {
    coded.code = static_cast<std::uint16_t>(code_of_register(operand, slot, coded, e));
    if (coded.code >= code_of_v0 && !takes_only_scalars(slot)) e.vectors |= 1U << index;
  } else if (operand.is_constant()) {
    coded.code = static_cast<std::uint16_t>(code_of_constant(operand, slot, e));
  } else if (!operand.is_label() || slot.kind != SlotKind::label) {
    e.fail(operand.is_value() ? "an operand has no physical register" : "an operand is of the wrong kind");
  }
  coded.marks |= static_cast<std::uint8_t>(operand.modifiers() & mark::modifiers);
  e.pending[index] = coded.marks;
  if (coded.code < code_of_v0) coded.marks |= mark::scalar;
  e.marks |= coded.marks;
}

constexpr void make_codes(Encoding& e) {
  const Operand* const operands = e.instruction.slot_data;
  for (std::uint32_t slots = e.map().implicit; slots != 0; slots &= slots - 1) {
    if (operands[first_slot(slots)].modifiers() != 0) e.fail("an implicit operand takes no modifier");
  }
  e.used = slots_between(0, e.instruction.slot_count()) & ~std::uint32_t{e.map().implicit};
  const Slot* const described = &e.slot(0);
  std::uint32_t vectors = 0;
  for (std::uint32_t slots = e.used; slots != 0; slots &= slots - 1) {
    const std::size_t i = first_slot(slots);
    const Operand operand = operands[i];
    const Slot& slot = described[i];
    // The code of an SGPR or a VGPR is its index.
    const unsigned first = operand.reg().index();
    const bool is_bare = operand.reg().byte() == 0 && operand.modifiers() == 0;
    if (is_bare && first >= code_of_v0 && first + operand.dwords() <= code_of_v0 + Target::vgpr_count &&
        takes_vgprs(slot.kind)) {
      e.slots[i].code = static_cast<std::uint16_t>(first);
      vectors |= 1U << i;
    } else if (is_bare && first + operand.dwords() <= e.target.sgpr_count && !is_immediate(slot)) {
      e.slots[i] = {static_cast<std::uint16_t>(first), mark::scalar};
      e.marks |= mark::scalar;
    } else {
      make_code(i, e);
    }
  }
  e.vectors |= vectors;
  e.untaken = e.used & ~std::uint32_t{e.map().literal};
}

/// In the short formats, the top bit of a 16-bit operand's register number picks its high half.
[[gnu::noinline]] constexpr void fold_halves(Encoding& e) {
  for (const Place place : places_with_halves) {
    if (!e.uses(place) || !is_16_bit(e.slot(e.index(place)).type) || e.at(place).code < code_of_v0) continue;
    if (e.at(place).code >= code_of_v0 + 128) e.fail("16-bit operands past v127 need the VOP3 form");
    if ((e.instruction.fields.valu.op_sel & half_bit(place)) == 0) continue;
    e.at(place).code += 128;
    e.written.valu.op_sel |= static_cast<std::uint8_t>(half_bit(place));
  }
}

constexpr bool same_fields(FieldsKind kind, const Fields& a, const Fields& b) {
  if (kind == FieldsKind::valu) return same(a.valu, b.valu);
  switch (kind) {
    case FieldsKind::interp: return a.interp == b.interp;
    case FieldsKind::smem: return a.smem == b.smem;
    case FieldsKind::ds: return a.ds == b.ds;
    case FieldsKind::buffer: return a.buffer == b.buffer;
    case FieldsKind::flat: return a.flat == b.flat;
    case FieldsKind::image: return a.image == b.image;
    case FieldsKind::exp: return a.exp == b.exp;
    default: return true;
  }
}

constexpr void check_nothing_is_left(Encoding& e) {
  unsigned pending = 0;
  if (!same(e.pending, {})) {
    for (const std::uint8_t marks : e.pending) pending |= marks;
  }
  if (e.untaken != 0) e.fail("this form has no field for an operand, or takes only vcc there");
  if ((pending & mark::scalar) != 0) e.fail("this form takes only a VGPR for an operand");
  if ((pending & mark::accumulator) != 0) e.fail("this form takes no AGPR for an operand");
  if (pending != 0) e.fail("this form has no field for an operand's neg, abs or sext");
  if (e.literal && !e.allows_literal) e.fail("this form takes no literal");
  if (e.number != 0) e.fail("the value does not fit", "op");
  if (!same_fields(fields_kind(e.instruction.opcode, e.instruction.form), e.instruction.fields, e.written)) {
    e.fail("this form has no field for a control that is set");
  }
}

/// Fills in the words, or the fault, of `e`.
constexpr void encode(const Folds<Encoding>& folds, Encoding& e) {
  const Instruction& instruction = e.instruction;
  e.find_places();
  if (!e.is_on_target()) return e.fail("the target has no such instruction");
  if (!has_slots_of_signature(instruction)) return e.fail("the number of operands is wrong");
  const std::size_t layout = folds.catalog.find_form(instruction.opcode, e.format(), instruction.form);
  const std::optional<unsigned> number = number_in_form(e);
  if (layout == Catalog::none || !number) return e.fail("the instruction has no such form on this target");
  e.number = *number;
  e.size = folds.catalog[layout].words;
  e.written = default_fields(instruction.opcode);

  make_codes(e);
  if (e.map().halves != 0 && e.is_short_valu() && e.target.has(Feature::true16)) fold_halves(e);
  folds.run[layout](e);
  check_nothing_is_left(e);
  if (e.literal) e.append(*e.literal);
}

[[gnu::noinline, gnu::flatten]] constexpr Encoded encode(const Folds<Encoding>& folds, const Instruction& instruction,
                                                         const Target& target) {
  Encoding e{instruction, target};
  encode(folds, e);
  if (e.fault) return {.fault = e.fault};
  return {e.words, static_cast<std::uint8_t>(e.size), e.literal.has_value(), {}};
}

inline Error error_at(ErrorCode code, const Instruction& instruction, std::size_t block, const std::string& problem) {
  return {code, "cannot encode " + std::string{name(instruction.opcode)} + " in block " + std::to_string(block) + ": " +
                    problem};
}

inline Result<Code> encode(const Folds<Encoding>& folds, const Program& program) {
  struct Branch {
    const Instruction* instruction;
    std::size_t block, word;
    BlockId target;
  };
  std::vector<Branch> branches;
  Code code;
  Errors errors;
  std::size_t instruction_count = 0;
  for (const Block& block : program.blocks) instruction_count += block.instructions.size();
  code.words.reserve(instruction_count * 2);
  code.block_starts.reserve(program.blocks.size());

  for (std::size_t block = 0; block < program.blocks.size(); ++block) {
    code.block_starts.push_back(static_cast<std::uint32_t>(code.words.size()));
    for (const Instruction* instruction : program.blocks[block].instructions) {
      const Encoded encoded = encode(folds, *instruction, program.target());
      if (!encoded) {
        errors.push_back(error_at(ErrorCode::illegal, *instruction, block, to_string(encoded.fault)));
        continue;
      }
      for (const Operand operand : instruction->operands()) {
        if (operand.is_label()) branches.push_back({instruction, block, code.words.size(), operand.block()});
      }
      for (const std::uint32_t word : encoded.words()) code.words.push_back(word);
    }
  }
  for (const Branch& branch : branches) {
    if (branch.target.index >= program.blocks.size()) {
      errors.push_back(error_at(ErrorCode::illegal, *branch.instruction, branch.block, "its target is no block"));
      continue;
    }
    const std::int64_t distance =
        std::int64_t{code.block_starts[branch.target.index]} - static_cast<std::int64_t>(branch.word + 1);
    if (!Bits{15, 0}.write_signed({&code.words[branch.word], 1}, distance)) {
      errors.push_back(
          error_at(ErrorCode::limit, *branch.instruction, branch.block,
                   "its target is " + std::to_string(distance) + " words away; a branch reaches -32768 to 32767"));
    }
  }
  if (!errors.empty()) return errors;
  return code;
}

}  // namespace detail::codec

/// Encodes a physical instruction for a target of generation `G`, in the form that it names.
///
/// Whatever the words cannot hold is a fault, but legality (rules.hpp) is not checked. A label is a distance of zero.
template <Generation G>
constexpr Encoded encode(const Instruction& instruction, const Target& target) {
  if (target.generation != G) return {.fault = {"the target is of another generation", {}}};
  return detail::codec::encode(detail::codec::folds_in<detail::codec::Encoding, G>, instruction, target);
}

template <const Target& T>
constexpr Encoded encode(const Instruction& instruction) {
  return encode<T.generation>(instruction, T);
}

/// Encodes a physical program without pseudo instructions. A branch out of range is an `ErrorCode::limit`.
template <Generation G>
Result<Code> encode(const std::same_as<Program> auto& program, Validation validation = Validation::on) {
  if (program.target().generation != G) return Error{ErrorCode::illegal, "the program is for another generation"};
  if (validation == Validation::on) {
    if (const Status legal = validate(program, Stage::lowered); !legal) return legal.errors();
  }
  return detail::codec::encode(detail::codec::folds_in<detail::codec::Encoding, G>, program);
}

}  // namespace gpuir::amd
