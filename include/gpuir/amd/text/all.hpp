#pragma once

#include "gpuir/amd/text/smem.hpp"
#include "gpuir/amd/text/valu.hpp"

// The operands of each format. Unless a format is named here, they are its signature's slots in order.
namespace gpuir::amd::detail::codec {

inline void print_operands(Printing& p) {
  if (is_valu(p.format())) return print_valu_operands(p);
  switch (p.format()) {
    case Format::smem: return print_smem_operands(p);
    default: return print_slots(p, 0, p.instruction.slot_count());
  }
}

inline bool parse_operands(Parsing& p) {
  if (is_valu(p.format())) return parse_valu_operands(p);
  switch (p.format()) {
    case Format::smem: return parse_smem_operands(p);
    default: return parse_slots(p, 0, p.instruction.slot_count());
  }
}

/// What is left to do once the modifiers are known, before the rules are checked.
inline bool finish_operands(Parsing& p) { return settle_atomic_result(p); }

}  // namespace gpuir::amd::detail::codec
