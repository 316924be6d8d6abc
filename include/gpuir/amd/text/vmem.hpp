#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/formats/flat.hpp"
#include "gpuir/amd/formats/image.hpp"
#include "gpuir/amd/text/buffer_format.hpp"
#include "gpuir/amd/text/cache.hpp"
#include "gpuir/amd/text/operands.hpp"
#include "gpuir/amd/text/swizzle.hpp"

// The operands of DS, FLAT, GLOBAL, SCRATCH, buffer and image instructions.
namespace gpuir::amd::detail::codec {

inline bool has_lds_modifier(const Subject& subject) {
  return has_lds_bit(subject.instruction.opcode, subject.target) || stores_from_lds(subject);
}

inline void apply(const LdsModifier& /*field*/, Bits /*bits*/, Printing& p) {
  if (has_lds_modifier(p)) p.out << " lds";
}

inline void apply(const LdsModifier& /*field*/, Bits /*bits*/, Parsing& p) {
  if (has_lds_modifier(p)) p.takes("lds");
}

/// Whether `name` comes later in the line as a word after a blank or a comma.
[[gnu::noinline]] inline bool has_modifier_ahead(const TextCursor& text, std::string_view name) {
  const std::string_view rest = text.rest();
  for (std::size_t at = rest.find(name, 1); at != std::string_view::npos; at = rest.find(name, at + 1)) {
    const char before = rest[at - 1];
    if ((before == ' ' || before == '\t' || before == ',') && !is_word_character(text.peek(at + name.size())))
      return true;
  }
  return false;
}

/// A load with `lds` is another opcode, which has no result, so this must be known before the operands.
inline void choose_lds_twin(Parsing& p) {
  if (!p.info().has(flag::load) || p.target.generation >= Generation::gfx11 || !has_modifier_ahead(p.text, "lds"))
    return;
  reset(p.result, lds_twin(p.instruction.opcode, p.target));
  p.find_places();
}

/// How many registers and `off`s come next.
[[gnu::noinline]] inline unsigned count_register_operands(TextCursor text) {
  unsigned count = 0;
  for (; (is_at_register(text) && text.peek_word() != "scc") || text.peek() == '%' || text.peek_word() == "off";
       ++count) {
    std::size_t length = 0;
    for (int depth = 0; text.peek(length) != '\0'; ++length) {
      const char c = text.peek(length);
      if (depth == 0 && (c == ',' || c == ' ' || c == '\t')) break;
      depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    }
    text.advance(length);
    text.accept(',');
  }
  return count;
}

/// FLAT has a slot for a base, as GLOBAL does, but no text for it.
inline std::size_t end_of_flat_operands(const Subject& subject) {
  return subject.format() == Format::flat ? subject.index(Place::base) : subject.instruction.slot_count();
}

inline void print_flat_operands(Printing& p) {
  print_slots(p, is_atomic(p) && !returns_value(p) ? 1 : 0, end_of_flat_operands(p));
}

inline bool parse_flat_operands(Parsing& p) {
  choose_lds_twin(p);
  const std::size_t end = end_of_flat_operands(p);
  if (!parse_slots(p, is_atomic(p) && count_register_operands(p.text) < end ? 1 : 0, end)) return false;
  const Operand base = p.operand(Place::base);
  if (p.target.has(Feature::null_register) && base.has_register() && base.reg() == reg::null)
    p.result.slot_data[p.index(Place::base)] = {};
  return true;
}

inline bool parse_ds_operands(Parsing& p) {
  // Text must say `gds`, even where the opcode leaves no choice.
  p.result.fields.ds.gds = false;
  return parse_slots(p, 0, p.instruction.slot_count());
}

inline bool parse_buffer_operands(Parsing& p) {
  choose_lds_twin(p);
  if (stores_from_lds(p) && !has_modifier_ahead(p.text, "lds")) return p.fail_at(0, "this opcode needs lds");
  if (p.format() == Format::mubuf) return parse_slots(p, 0, p.instruction.slot_count());
  const std::size_t soffset = p.index(Place::soffset);
  return parse_slots(p, 0, soffset) && parse_leading_format(p) && parse_slot(p, soffset);
}

inline constexpr std::string_view dim_prefix = "SQ_RSRC_IMG_";

[[gnu::noinline]] inline void apply(const DimField& /*field*/, Bits /*bits*/, Printing& p) {
  const auto dim = static_cast<unsigned>(p.instruction.fields.image.dim);
  if (dim < dim_names.size()) {
    p.out << " dim:" << dim_prefix << dim_names[dim];
  } else {
    p.out << " dim:" << dim;
  }
}

[[gnu::noinline]] inline void apply(const DimField& field, Bits /*bits*/, Parsing& p) {
  if (!p.takes(field.name) || !p.expect(':')) return;
  if (p.text.rest().starts_with(dim_prefix)) p.text.advance(dim_prefix.size());
  if (const std::optional<unsigned> dim = p.one_of(dim_names)) field.set(p.result.fields, *dim);
}

/// The addresses are the last slots, but are written before the descriptors.
[[gnu::noinline]] inline void print_image_operands(Printing& p) {
  const std::size_t first = p.index(Place::address);
  const std::size_t end = p.instruction.slot_count();
  print_slots(p, 0, p.index(Place::resource));
  p.next();
  for (std::size_t i = first; i < end; ++i) {
    if (end - first > 1) p.out << (i == first ? "[" : ", ");
    print_bare(p, i, p.slot(i));
  }
  if (end - first > 1) p.out << ']';
  print_slots(p, p.index(Place::resource), first);
}

inline bool parse_image_addresses(Parsing& p) {
  const std::size_t first = p.index(Place::address);
  if (!p.target.has(Feature::nsa) || !p.text.accept('[')) return parse_slot(p, first);
  const unsigned limit = image_address_limit(p.instruction.opcode, p.target);
  if (!parse_slot(p, first)) return false;
  for (unsigned count = 1; !p.text.accept(']'); ++count) {
    if (count == limit) return p.fail("expected ']': an address has at most ", std::to_string(limit), " parts");
    ++p.result.operand_count;
    if (!parse_slot(p, first + count)) return false;
  }
  p.text.accept(',');
  return true;
}

[[gnu::noinline]] inline bool parse_image_operands(Parsing& p) {
  const std::size_t resource = p.index(Place::resource);
  if (p.target.has(Feature::nsa) && !is_ray(p) && !has_modifier_ahead(p.text, "dim")) {
    return p.fail_at(0, "from GFX10 on, an image instruction needs dim, such as dim:2D");
  }
  return parse_slots(p, 0, resource) && parse_image_addresses(p) && parse_slots(p, resource, p.index(Place::address));
}

}  // namespace gpuir::amd::detail::codec
