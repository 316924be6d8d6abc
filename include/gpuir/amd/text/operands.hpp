#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "gpuir/amd/formats/state.hpp"
#include "gpuir/amd/numbers.hpp"
#include "gpuir/amd/text/immediates.hpp"
#include "gpuir/amd/text/numbers.hpp"
#include "gpuir/amd/text/registers.hpp"

// The text of one slot, and of a signature's slots in their own order.
namespace gpuir::amd::detail::codec {

/// Whether neg and abs stand for `neg_lo` and `neg_hi`, which are lists after the operands.
inline bool has_packed_modifiers(const Subject& subject) {
  return subject.format() == Format::vop3p && !subject.info().has(flag::mixed_precision);
}

/// The bit of `op_sel` for the slot, if it could be half a VGPR; else 0.
inline unsigned half_bit_of(const Subject& subject, std::size_t index) {
  const Slot& slot = subject.slot(index);
  if (!(is_16_bit(slot.type) || slot.has(trait::true16_half)) || !is_valu(subject.format()) ||
      subject.format() == Format::vop3p)
    return 0;
  for (const Place place : places_with_halves) {
    if (subject.has(place) && subject.index(place) == index) return half_bit(place);
  }
  return 0;
}

inline unsigned op_sel_of(const Subject& subject) {
  const Fields& fields = subject.instruction.fields;
  return subject.info().has(flag::interpolation) ? fields.interp.op_sel : fields.valu.op_sel;
}

/// An operand without its modifiers.
[[gnu::noinline]] inline void print_bare(Printing& p, std::size_t index, const Slot& slot) {
  const Operand operand = p.instruction.slot_data[index];
  const bool is_offered = operand.is_value() || operand.is_label() || operand.kind() == Operand::Kind::literal ||
                          slot.kind == SlotKind::label;
  if (is_offered && p.namer != nullptr && p.namer->name(p.out.flush(), p.instruction, index)) return;
  if (operand.has_register()) {
    print_register(p.out, operand.reg(), operand.dwords());
  } else if (!operand.is_constant()) {
    if (operand.is_value()) p.out << '%' << operand.id().index;
    if (operand.is_label()) p.out << "BB" << operand.block().index;
    if (operand.is_none()) p.out << "off";
    if (operand.is_undefined()) p.out << "undef";
  } else if (is_immediate(slot) && slot.role != Role::literal) {
    print_immediate(p, slot.role, operand.bits());
  } else if (slot.role == Role::literal && p.format() == Format::sopk) {
    // LLVM misreads a float here.
    const std::int64_t value = signed_value(operand, slot.type);
    if (value >= -16 && value <= 64) p.out << value;
    if (value < -16 || value > 64) p.out << Hex{operand.bits()};
  } else {
    print_constant(p.out, operand, slot.type, p.target, slot.role == Role::literal);
  }
}

[[gnu::noinline]] inline void print_modified(Printing& p, std::size_t index, const Slot& slot) {
  const Operand operand = p.instruction.slot_data[index];
  const bool negates = operand.has(modifier::neg) && !has_packed_modifiers(p);
  const bool is_absolute = operand.has(modifier::abs) && !has_packed_modifiers(p);
  // A minus would become part of a number.
  const bool spells_neg = negates && operand.is_constant() && !is_absolute;
  if (operand.has(modifier::sext)) p.out << "sext(";
  if (negates) p.out << (spells_neg ? "neg(" : "-");
  // Between bars, LLVM forgets a `lit`.
  const bool spells_abs = is_absolute && operand.is_constant() && needs_lit(operand, slot.type, p.target);
  if (is_absolute) p.out << (spells_abs ? "abs(" : "|");
  print_bare(p, index, slot);
  if (const unsigned bit = p.shows_halves && operand.is_in(file::vector) ? half_bit_of(p, index) : 0; bit != 0) {
    p.out << '.' << ((op_sel_of(p) & bit) != 0 ? 'h' : 'l');
  }
  if (is_absolute) p.out << (spells_abs ? ')' : '|');
  if (spells_neg) p.out << ')';
  if (operand.has(modifier::sext)) p.out << ')';
}

/// With the comma before it.
inline void print_one_slot(Printing& p, std::size_t index) {
  const Operand operand = p.instruction.slot_data[index];
  const unsigned first = operand.reg().index();
  const bool is_vector = first - reg::vgpr(0).index() < Target::vgpr_count;
  if (operand.modifiers() != 0 || p.shows_halves) {
    p.next();
    print_modified(p, index, p.slot(index));
  } else if (!operand.is_physical() || (!is_vector && first >= reg::vcc.index())) {
    p.next();
    print_bare(p, index, p.slot(index));
  } else {
    const bool has_comma = std::exchange(p.has_operand, true);
    p.out.write(3 + longest_numbers, [&](char* at) {
      *at = ',';
      at += has_comma ? 1 : 0;
      *at++ = ' ';
      *at++ = is_vector ? 'v' : 's';
      return write_numbers(at, first % Target::vgpr_count, operand.dwords());
    });
  }
}

/// A set of slots in their order.
[[gnu::noinline, gnu::flatten]] inline void print_slot_set(Printing& p, std::uint32_t slots) {
  for (; slots != 0; slots &= slots - 1) print_one_slot(p, first_slot(slots));
}

inline void print_slot(Printing& p, std::size_t index) { print_slot_set(p, 1U << index); }

inline std::optional<Operand> parse_branch_target(Parsing& p) {
  const std::size_t start = p.text.position();
  const std::optional<Expression> found = p.expression();
  if (!found) return std::nullopt;
  if (found->deferred) {
    p.parsed.deferred = Parsed::Deferred::branch;
    return Operand::constant(0, 2);
  }
  if (found->value >= INT16_MIN && found->value <= UINT16_MAX) return Operand::constant(found->value & 0xffff, 2);
  p.fail_at(start, "a branch's distance must fit 16 bits");
  return std::nullopt;
}

/// The `.l` or `.h` after a VGPR.
inline bool parse_half(Parsing& p, std::size_t index, Operand operand) {
  const char half = p.text.peek(1);
  if ((half != 'l' && half != 'h') || is_word_character(p.text.peek(2))) return p.fail("expected .l or .h");
  const unsigned bit = p.target.has(Feature::true16) && operand.is_in(file::vector) ? half_bit_of(p, index) : 0;
  if (bit == 0 || p.instruction.form == Form::vopd)
    return p.fail("only 16-bit VGPR operands have halves, from GFX11 on");
  (half == 'h' ? p.high_halves : p.low_halves) |= static_cast<std::uint8_t>(bit);
  p.text.advance(2);
  return true;
}

/// An operand without its modifiers. `in_bars` keeps an expression from taking the closing `|`.
[[gnu::noinline]] inline std::optional<Operand> parse_bare(Parsing& p, std::size_t index, const Slot& slot,
                                                           bool in_bars = false) {
  std::optional<Operand> operand;
  if (p.resolver != nullptr && (p.text.peek() == '%' || slot.kind == SlotKind::label))
    operand = p.resolver->operand(p.text);
  if (!operand && !is_immediate(slot) && !is_digit(p.text.peek())) operand = parse_register(p, slot.dwords(p.wave));
  if (operand && p.text.peek() == '.') return parse_half(p, index, *operand) ? operand : std::nullopt;
  if (operand) {
    p.has_whole_half = p.has_whole_half || (is_16_bit(slot.type) && operand->is_in(file::vector));
    return operand;
  }
  if (p.error) return std::nullopt;

  if (slot.is_optional() && p.text.accept_word("off")) return Operand{};
  if (slot.kind == SlotKind::label) return parse_branch_target(p);
  if (is_immediate(slot) && !is_digit(p.text.peek()) && !is_at_call(p) && is_at_register(p.text))
    return p.fail("expected a number, not a register"), std::nullopt;
  if (!is_immediate(slot) || slot.role == Role::literal) return parse_constant(p, slot.type, in_bars);
  const Immediate value = parse_immediate(p, slot.role);
  return value ? std::optional{Operand::constant(static_cast<std::uint32_t>(*value), 2)} : std::nullopt;
}

/// Takes a minus that is a modifier, and not the sign of a number.
inline bool accept_negation(TextCursor& text) {
  TextCursor ahead = text;
  if (!ahead.accept('-') || is_digit(ahead.peek())) return false;
  if (ahead.peek() != '|' && ahead.peek() != '%' && !is_at_register(ahead) && ahead.peek_word() != "abs") return false;
  text = ahead;
  return true;
}

[[gnu::noinline]] inline std::optional<Operand> parse_modified(Parsing& p, std::size_t index, const Slot& slot) {
  unsigned modifiers = 0;
  unsigned parentheses = 0;
  const auto opens = [&](std::string_view name, unsigned modifier) {
    if (!is_at_call(p, name) || !p.text.accept_word(name)) return;
    p.text.accept('(');
    modifiers |= modifier;
    ++parentheses;
  };
  const std::size_t start = p.text.position();
  opens("sext", modifier::sext);
  p.has_sext = p.has_sext || (modifiers != 0 && index >= p.instruction.definition_count);
  if (accept_negation(p.text)) {
    modifiers |= modifier::neg;
  } else {
    opens("neg", modifier::neg);
  }
  const bool in_bars = p.text.accept('|');
  if (in_bars) {
    modifiers |= modifier::abs;
  } else {
    opens("abs", modifier::abs);
  }
  if (modifiers != 0 && has_packed_modifiers(p))
    return p.fail_at(start, "packed math takes neg_lo and neg_hi, after the operands"), std::nullopt;
  TextCursor number = p.text;
  const std::optional<Operand> operand = parse_bare(p, index, slot, in_bars);
  if (operand && operand->is_constant() && slot.type == Type::f64 && modifiers != 0 && !parse_float(number)) {
    if (!has_exact_text(operand->with_modifiers(modifiers), slot.type, p.target)) {
      p.fail_at(start, "neg and abs of a double's literal need it written as a float");
      return std::nullopt;
    }
    p.keeps_modifiers = true;
  }
  bool is_closed = operand && (!in_bars || p.expect('|'));
  for (; is_closed && parentheses != 0; --parentheses) is_closed = p.expect(')');
  return is_closed ? std::optional{operand->with_modifiers(modifiers)} : std::nullopt;
}

/// The commonest operands in one pass: what `scan_common_register` takes, perhaps as `-x` or `|x|`; a small number;
/// `off`. Gives the text after the operand, its comma and one blank. For all else, errors included, it gives null.
inline const char* scan_common_slot(Parsing& p, std::size_t index, const char* at) {
  const Slot& slot = p.slot(index);
  if (is_immediate(slot)) return nullptr;
  p.starts[index] = static_cast<std::uint32_t>(at - p.line.text().data());
  Operand operand;
  unsigned modifiers = 0;
  if (*at != 'v' && *at != 's' && *at != 'e') {
    if (*at == '-') modifiers |= modifier::neg, ++at;
    if (*at == '|') modifiers |= modifier::abs, ++at;
    if (modifiers != 0 && (has_packed_modifiers(p) || !is_letter(*at) || *at == 'o')) return nullptr;
  }
  if (is_digit(*at)) {
    const auto [value, length] = scan::small_number(at);
    if (length == 0 || value > 64) return nullptr;
    operand = Operand::constant(value, constant_bytes(slot.type));
    at += length;
  } else if (*at == 'o') {
    if (!slot.is_optional() || !scan::equal("off", {at, 3})) return nullptr;
    at += 3;
  } else {
    operand = scan_common_register(at);
    if (operand.is_none()) return nullptr;
    if (modifiers != 0) {
      if ((modifiers & modifier::abs) != 0 && *at++ != '|') return nullptr;
      operand = operand.with_modifiers(modifiers);
    }
  }
  if (*at == ',') {
    ++at;
  } else if (!Parsing::ends_number(at)) {
    return nullptr;
  }
  if (is_16_bit(slot.type) && operand.is_in(file::vector)) p.has_whole_half = true;
  p.result.slot_data[index] = operand;
  return at + (*at == ' ' ? 1 : 0);
}

[[gnu::noinline]] inline bool parse_any_slot(Parsing& p, std::size_t index) {
  if (p.text.at_end()) return p.fail("too few operands");
  p.starts[index] = static_cast<std::uint32_t>(p.text.position());
  const Slot& slot = p.slot(index);
  const char first = p.text.peek();
  const bool may_be_modified =
      first == '-' || first == '|' || first == 'n' || first == 'a' || (first == 's' && p.text.peek(1) == 'e');
  const std::optional<Operand> operand =
      may_be_modified && !is_immediate(slot) ? parse_modified(p, index, slot) : parse_bare(p, index, slot);
  if (!operand) return false;
  p.result.slot_data[index] = *operand;
  p.text.accept(',');
  return true;
}

/// A set of slots in their order, each with the comma after it.
[[gnu::noinline, gnu::flatten]] inline bool parse_slot_set(Parsing& p, std::uint32_t slots) {
  const char* at = p.here();
  for (; slots != 0; slots &= slots - 1) {
    if (const char* const next = scan_common_slot(p, first_slot(slots), at)) {
      at = next;
      continue;
    }
    p.move_to(at);
    if (!parse_any_slot(p, first_slot(slots))) return false;
    at = p.here();
  }
  p.move_to(at);
  return true;
}

inline bool parse_slot(Parsing& p, std::size_t index) { return parse_slot_set(p, 1U << index); }

/// Whether the text has the slot.
[[gnu::always_inline]] inline bool is_written(const Subject& subject, std::size_t index) {
  const Slot& slot = subject.slot(index);
  if (slot.is_implicit()) return false;
  return !slot.is_optional() ||
         !(is_dropped(slot, subject.target) || (index == 0 && returns_in_data(subject.info().signature)));
}

/// The set of those from `first` up to `end` that the text has. Only the first slot can be explicit and not written.
inline std::uint32_t written_slots(const Subject& subject, std::size_t first, std::size_t end) {
  if (first == 0 && end != 0 && subject.slot(0).is_optional() && !is_written(subject, 0)) first = 1;
  return slots_between(first, end) & ~std::uint32_t{subject.map().implicit};
}

inline void print_slots(Printing& p, std::size_t first, std::size_t end) {
  if (first != end) print_slot_set(p, written_slots(p, first, end));
}

inline bool parse_slots(Parsing& p, std::size_t first, std::size_t end) {
  return parse_slot_set(p, written_slots(p, first, end));
}

}  // namespace gpuir::amd::detail::codec
