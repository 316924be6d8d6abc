#pragma once

#include "gpuir/amd/formats/salu.hpp"
#include "gpuir/amd/text/exp.hpp"
#include "gpuir/amd/text/smem.hpp"
#include "gpuir/amd/text/valu.hpp"
#include "gpuir/amd/text/vmem.hpp"

// The operands of each format. Unless a format is named here, they are its signature's slots in order.
namespace gpuir::amd::detail::codec {

/// The number after `s_endpgm` may be left out, and is if it is zero.
inline void print_end_code(Printing& p) {
  if (const unsigned code = p.instruction.fields.none.end_code; code != 0) p.next() << code;
}

inline bool parse_end_code(Parsing& p) {
  const std::optional<std::int64_t> code = p.text.at_end() ? 0 : p.integer("the immediate", 0, UINT16_MAX);
  if (code) p.result.fields.none.end_code = static_cast<std::uint16_t>(*code);
  return code.has_value();
}

inline void print_operands(Printing& p) {
  if (is_valu(p.format())) return print_valu_operands(p);
  switch (p.format()) {
    case Format::smem: return print_smem_operands(p);
    case Format::mimg: return print_image_operands(p);
    case Format::flat:
    case Format::global:
    case Format::scratch: return print_flat_operands(p);
    case Format::exp: return print_export_operands(p);
    case Format::ldsdir: return print_ldsdir_operands(p);
    default: return has_end_code(p) ? print_end_code(p) : print_slots(p, 0, p.instruction.slot_count());
  }
}

inline bool parse_operands(Parsing& p) {
  if (is_valu(p.format())) return parse_valu_operands(p);
  switch (p.format()) {
    case Format::smem: return parse_smem_operands(p);
    case Format::ds: return parse_ds_operands(p);
    case Format::mubuf:
    case Format::mtbuf: return parse_buffer_operands(p);
    case Format::mimg: return parse_image_operands(p);
    case Format::flat:
    case Format::global:
    case Format::scratch: return parse_flat_operands(p);
    case Format::exp: return parse_export_operands(p);
    case Format::ldsdir: return parse_ldsdir_operands(p);
    default: return has_end_code(p) ? parse_end_code(p) : parse_slots(p, 0, p.instruction.slot_count());
  }
}

/// What is left to do once the modifiers are known, before the rules are checked.
inline bool finish_operands(Parsing& p) {
  return p.format() == Format::exp ? settle_export(p) : settle_atomic_result(p);
}

}  // namespace gpuir::amd::detail::codec
