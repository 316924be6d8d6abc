#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gpuir/amd/formats/smem.hpp"
#include "gpuir/amd/text/cache.hpp"
#include "gpuir/amd/text/operands.hpp"

// SMEM's last operand is `soffset`, or else the offset; with both, the offset is a modifier. The prefetches, which end
// in a length, name both as operands.
namespace gpuir::amd::detail::codec {

inline bool is_prefetch(const Subject& subject) {
  return subject.has(Place::immediate) && subject.has(Place::soffset) &&
         subject.index(Place::immediate) > subject.index(Place::soffset);
}

inline void print_smem_offset(Printing& p) {
  const std::int32_t bytes = p.instruction.fields.smem.offset;
  if (p.target.generation < Generation::gfx8) {
    p.out << Hex{static_cast<std::uint32_t>(bytes) / 4};
  } else {
    if (bytes < 0) p.out << '-';
    p.out << Hex{static_cast<std::uint64_t>(bytes < 0 ? -std::int64_t{bytes} : bytes)};
  }
}

inline bool parse_smem_offset(Parsing& p) {
  const bool counts_dwords = p.target.generation < Generation::gfx8;
  const std::optional<std::int64_t> value =
      counts_dwords ? p.integer("the offset", 0, UINT32_MAX / 4) : p.integer("the offset", INT32_MIN, INT32_MAX);
  if (value) p.result.fields.smem.offset = static_cast<std::int32_t>(*value * (counts_dwords ? 4 : 1));
  p.text.accept(',');
  return value.has_value();
}

inline void print_smem_operands(Printing& p) {
  const std::size_t count = p.instruction.slot_count();
  const std::size_t index = p.has(Place::soffset) ? p.index(Place::soffset) : count;
  print_slots(p, 0, index);
  if (index == count) return;
  const SmemFields& fields = p.instruction.fields.smem;
  const bool has_register = !p.operand(Place::soffset).is_none();
  // Before GFX12, no offset at all is written as the register that adds nothing.
  const bool is_null = !has_register && fields.offset == 0 && p.target.has(Feature::null_register) &&
                       p.target.generation < Generation::gfx12;
  if (is_prefetch(p) || (!has_register && !is_null)) {
    p.next();
    print_smem_offset(p);
  }
  if (has_register) {
    print_slot(p, index);
  } else if (is_prefetch(p) || is_null) {
    p.next() << "null";
  }
  print_slots(p, index + 1, count);
  if (has_register && !is_prefetch(p) &&
      (fields.offset != 0 || fields.explicit_offset || p.target.generation >= Generation::gfx12)) {
    p.out << " offset:";
    print_smem_offset(p);
  }
}

/// Whether the offset is left out.
inline bool ends_smem_operands(const Parsing& p) {
  if (!is_letter(p.text.peek())) return p.text.at_end();
  const std::string_view word = p.peek_word();
  return word == "glc" || word == "dlc" || ((word == "th" || word == "scope") && p.text.peek(word.size()) == ':');
}

inline bool parse_smem_operands(Parsing& p) {
  const std::size_t count = p.instruction.slot_count();
  const std::size_t index = p.has(Place::soffset) ? p.index(Place::soffset) : count;
  if (!parse_slots(p, 0, index)) return false;
  if (index == count || (!is_prefetch(p) && ends_smem_operands(p))) return true;
  const bool has_register = (!is_digit(p.text.peek()) && is_at_register(p.text)) || p.text.peek() == '%';
  if ((is_prefetch(p) || !has_register) && !parse_smem_offset(p)) return false;
  if (!is_prefetch(p) && !has_register) return true;
  if (!parse_slots(p, index, count)) return false;
  Operand& soffset = p.result.slot_data[index];
  if (p.target.has(Feature::null_register) && soffset == physical(reg::null)) soffset = {};
  if (is_prefetch(p) || !p.text.accept_word("offset")) return true;
  if (!p.expect(':') || !parse_smem_offset(p)) return false;
  SmemFields& fields = p.result.fields.smem;
  fields.explicit_offset = fields.offset == 0 && p.target.generation < Generation::gfx10;
  return true;
}

}  // namespace gpuir::amd::detail::codec
