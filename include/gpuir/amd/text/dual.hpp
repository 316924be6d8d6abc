#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "gpuir/amd/formats/vopd.hpp"
#include "gpuir/amd/text/valu.hpp"

// VOPD is two instructions with `::` between them. Neither names `vcc_lo`.
namespace gpuir::amd::detail::codec {

inline constexpr std::string_view dual_prefix = "v_dual_";

inline std::string_view dual_mnemonic(Opcode opcode, const Target& target) {
  const DualOpcode* const dual = find_dual(opcode);
  if (dual == nullptr) return name(opcode);
  return target.generation >= Generation::gfx12 && !dual->gfx12_mnemonic.empty() ? dual->gfx12_mnemonic
                                                                                 : dual->mnemonic;
}

/// Calls `visit(index)` for the slots that the text of X, or of Y, has, until it returns false.
template <class Visitor>
bool all_dual_slots(const Subject& subject, bool of_y, Visitor visit) {
  const Instruction& instruction = subject.instruction;
  const std::size_t first_of_y = instruction.definition_count + subject.info().signature.operand_count;
  if (!visit(of_y ? 1 : 0)) return false;
  for (std::size_t i = of_y ? first_of_y : instruction.definition_count;
       i < (of_y ? instruction.slot_count() : first_of_y); ++i) {
    if (!subject.slot(i).is_implicit() && subject.slot(i).kind != SlotKind::lane_mask && !visit(i)) return false;
  }
  return true;
}

inline void print_dual(Printing& p) {
  const auto print = [&](std::size_t index) {
    print_slot(p, index);
    return true;
  };
  p.out << dual_mnemonic(p.instruction.opcode, p.target);
  all_dual_slots(p, false, print);
  p.out << " :: " << dual_mnemonic(p.instruction.fields.vopd.y, p.target);
  p.has_operand = false;
  all_dual_slots(p, true, print);
}

inline const DualOpcode* parse_dual_mnemonic(Parsing& p, TextCursor& text) {
  const std::size_t start = text.position();
  std::string word{text.word()};
  for (char& c : word) c = to_lower(c);
  for (const DualOpcode& dual : dual_opcodes) {
    if (word == dual_mnemonic(dual.opcode, p.target)) return &dual;
  }
  p.fail_at(start, "'" + word, "' is no half of a dual instruction on ", p.target.name);
  return nullptr;
}

inline bool parse_dual(Parsing& p) {
  if (!p.target.has(Feature::vopd)) return p.fail("dual instructions exist from GFX11 on");
  const DualOpcode* const x = parse_dual_mnemonic(p, p.text);
  if (x == nullptr) return false;
  const std::size_t separator = p.text.rest().find("::");
  if (separator == std::string_view::npos) return p.fail("a dual instruction needs '::' and its second half");
  TextCursor second = p.text;
  second.advance(separator + 2);
  const DualOpcode* const y = parse_dual_mnemonic(p, second);
  if (y == nullptr) return false;

  p.result = make_dual(x->opcode, y->opcode);
  p.find_places();
  for (const Place place : {Place::src2, Place::y_src2}) {
    if (p.has(place)) p.result.slot_data[p.index(place)] = vcc_of(p.wave);
  }
  const auto parse = [&](std::size_t index) { return parse_slot(p, index); };
  if (!all_dual_slots(p, false, parse)) return false;
  if (!p.text.rest().starts_with("::")) return p.fail("expected '::'");
  p.text = second;
  return all_dual_slots(p, true, parse) &&
         (p.text.at_end() || p.fail("a dual instruction takes nothing after its operands"));
}

}  // namespace gpuir::amd::detail::codec
