#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "gpuir/amd/formats/catalog.hpp"
#include "gpuir/amd/mnemonics.hpp"
#include "gpuir/amd/text/all.hpp"
#include "gpuir/amd/text/dual.hpp"

namespace gpuir::amd {
namespace detail::codec {

inline std::string_view suffix(const Subject& subject) {
  const Instruction& instruction = subject.instruction;
  if (instruction.form == Form::vop3_dpp16 || instruction.form == Form::vop3_dpp8) return "_e64_dpp";
  if (!is_valu(subject.format()) || instruction.slot_count() == 0) return {};
  const bool has_both = can_promote(subject);
  switch (instruction.form) {
    case Form::base: return has_both ? "_e32" : "";
    case Form::vop3: return has_both ? "_e64" : "";
    case Form::sdwa:
      return subject.format() == Format::vopc && !subject.target.has(Feature::sdwa_scalar) ? "" : "_sdwa";
    default: return subject.format() == Format::vopc ? "" : "_dpp";
  }
}

/// LLVM writes halves on GFX11. On GFX12 it does not, so they show only where it has no other text.
inline bool shows_halves(const Subject& subject) {
  if (!subject.target.has(Feature::true16) || !is_valu(subject.format()) || subject.instruction.form == Form::vopd)
    return false;
  const Opcode opcode = subject.instruction.opcode;
  if (subject.target.generation < Generation::gfx12 || opcode == Opcode::v_mov_b16 || opcode == Opcode::v_swap_b16)
    return true;
  return op_sel_of(subject) != 0 && (subject.is_short_valu() || op_sel_use_of(subject).needs_true16);
}

/// False for the few choices of encoding that LLVM's syntax cannot express.
inline bool has_exact_text(const Instruction& instruction, const Target& target) {
  for (std::size_t i = instruction.definition_count; i < instruction.slot_count(); ++i) {
    const Operand operand = instruction.slot_data[i];
    if (operand.is_constant() && !has_exact_text(operand, slot_of(instruction, i).type, target)) return false;
  }
  const Fields& fields = instruction.fields;
  switch (fields_kind(instruction.opcode, instruction.form)) {
    case FieldsKind::valu:
      return instruction.slot_count() != 0 || instruction.form == Form::base || instruction.form > Form::sdwa;
    case FieldsKind::smem: return !fields.smem.explicit_offset || target.generation != Generation::gfx7;
    case FieldsKind::ds:
      return instruction.opcode != Opcode::ds_swizzle_b32 ||
             has_exact_swizzle(static_cast<unsigned>(fields.ds.offset), target);
    case FieldsKind::buffer: return fields.buffer.unused_address == 0;
    default: return true;
  }
}

/// Pseudo instructions, and those whose slots do not match their signature.
[[gnu::noinline]] inline void print_untyped(Printing& p) {
  p.out << name(p.instruction.opcode);
  for (std::size_t i = 0; i < p.instruction.slot_count(); ++i) {
    p.next();
    print_bare(p, i,
               {.kind = SlotKind::source, .type = p.instruction.slot_data[i].bytes() == 8 ? Type::b64 : Type::b32});
  }
}

[[gnu::noinline, gnu::flatten]] inline void print(const Folds<Printing>& folds, std::string& text,
                                                  const Instruction& instruction, const Target& target, Namer* namer) {
  Printing p{text, instruction, target, namer};
  if (is_pseudo(instruction.opcode) || !has_slots_of_signature(instruction) ||
      (instruction.form == Form::vopd && instruction.definition_count != 2))
    return print_untyped(p);
  p.find_places();
  if (instruction.form == Form::vopd) return print_dual(p);
  p.shows_halves = p.map().halves != 0 && shows_halves(p);
  p.out << mnemonic(instruction.opcode, target);
  if (const std::string_view form = suffix(p); !form.empty()) p.out << form;
  print_operands(p);
  // The short forms have no modifiers of their own. Any that are set all the same must show.
  const bool borrows_vop3 = instruction.form == Form::base && p.is_short_valu();
  if (borrows_vop3 && same(instruction.fields.valu, {})) return;
  const std::size_t layout =
      folds.catalog.find_form(instruction.opcode, p.format(), borrows_vop3 ? Form::vop3 : instruction.form);
  if (layout != Catalog::none) folds.run[layout](p);
}

}  // namespace detail::codec

/// Appends an instruction, physical or virtual, in LLVM's syntax and without a line break.
template <const Target& T>
void print(std::string& text, const Instruction& instruction, Namer* namer = nullptr) {
  detail::codec::print(detail::codec::folds_in<detail::codec::Printing, T.generation>, text, instruction, T, namer);
}

}  // namespace gpuir::amd
