#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "gpuir/amd/formats/vopd.hpp"
#include "gpuir/amd/text/mnemonic_table.hpp"
#include "gpuir/amd/text/valu.hpp"

// VOPD is two instructions with `::` between them. Neither names `vcc_lo`.
namespace gpuir::amd::detail::codec {

inline constexpr std::string_view dual_prefix = "v_dual_";

inline std::string_view dual_mnemonic(const DualOpcode& dual, const Target& target) {
  return !dual.gfx12_mnemonic.empty() && target.generation >= Generation::gfx12 ? dual.gfx12_mnemonic : dual.mnemonic;
}

inline std::string_view dual_mnemonic(Opcode opcode, const Target& target) {
  const DualOpcode* const dual = find_dual(opcode);
  return dual == nullptr ? name(opcode) : dual_mnemonic(*dual, target);
}

/// The set of slots that the text of X, or of Y, has.
inline std::uint32_t dual_slots(const Subject& subject, bool of_y) {
  const Instruction& instruction = subject.instruction;
  const std::size_t first_of_y = instruction.definition_count + subject.info().signature.operand_count;
  std::uint32_t slots = of_y ? 2 | slots_between(first_of_y, instruction.slot_count())
                             : 1 | slots_between(instruction.definition_count, first_of_y);
  if (const Place mask = of_y ? Place::y_src2 : Place::src2; subject.has(mask)) slots &= ~(1U << subject.index(mask));
  return slots & ~std::uint32_t{subject.map().implicit};
}

[[gnu::noinline]] inline void print_dual(Printing& p) {
  p.out << dual_mnemonic(p.instruction.opcode, p.target);
  print_slot_set(p, dual_slots(p, false));
  p.out << " :: " << dual_mnemonic(p.instruction.fields.vopd.y, p.target);
  p.has_operand = false;
  print_slot_set(p, dual_slots(p, true));
}

inline const DualOpcode* parse_dual_mnemonic(Parsing& p, TextCursor& text) {
  const std::size_t start = text.position();
  const char* const at = p.line.text().data() + start;
  const std::string_view word{at, scan::word_length(at)};
  text.advance(word.size());
  const auto find = [&](std::string_view wanted) -> const DualOpcode* {
    for (const DualOpcode& dual : dual_opcodes) {
      if (scan::equal(wanted, dual_mnemonic(dual, p.target))) return &dual;
    }
    return nullptr;
  };
  if (const DualOpcode* const dual = find(word)) return dual;
  std::string lower{word};
  for (char& c : lower) c = to_lower(c);
  if (const DualOpcode* const dual = find(lower)) return dual;
  NearestWord nearest{lower};
  for (const DualOpcode& dual : dual_opcodes) nearest.consider(dual_mnemonic(dual, p.target));
  p.fail_at(start, "'" + lower + "' is no half of a dual instruction on ", p.target.name, nearest.suggestion());
  return nullptr;
}

[[gnu::noinline]] inline bool parse_dual(Parsing& p) {
  if (!p.target.has(Feature::vopd)) return p.fail("dual instructions exist from GFX11 on");
  const DualOpcode* const x = parse_dual_mnemonic(p, p.text);
  if (x == nullptr) return false;
  const std::size_t separator = p.text.rest().find("::");
  if (separator == std::string_view::npos) return p.fail("a dual instruction needs '::' and its second half");
  TextCursor second = p.text;
  second.advance(separator + 2);
  const DualOpcode* const y = parse_dual_mnemonic(p, second);
  if (y == nullptr) return false;

  reset(p.result, x->opcode, y->opcode);
  p.find_places();
  for (const Place place : {Place::src2, Place::y_src2}) {
    if (p.has(place)) p.result.slot_data[p.index(place)] = vcc_of(p.wave);
  }
  if (!parse_slot_set(p, dual_slots(p, false))) return false;
  if (!p.text.rest().starts_with("::")) return p.fail("expected '::'");
  p.text = second;
  return parse_slot_set(p, dual_slots(p, true)) &&
         (p.text.at_end() || p.fail("a dual instruction takes nothing after its operands"));
}

}  // namespace gpuir::amd::detail::codec
