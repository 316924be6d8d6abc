#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "gpuir/amd/formats/state.hpp"
#include "gpuir/core/layout.hpp"

// The fields that layouts are made of. A field's work is its overloads of `apply(field, bits, state)`, for the states
// Encoding and Decoding here, and Printing and Parsing in gpuir/amd/text/. Without an overload it does nothing.
// A layout inlines them, so that its bits become constants; their long or rare parts are functions that it does not.
namespace gpuir::amd::detail::codec {

using namespace gpuir::detail::bit_layout;

struct Field {};
constexpr void apply(const Field& /*field*/, Bits /*bits*/, const Subject& /*state*/) {}

/// Bits that tell the format from others.
struct Identity : Field {
  std::uint32_t value;
};
constexpr Identity encoding(std::uint32_t value) { return {{}, value}; }

constexpr void apply(const Identity& field, Bits bits, Encoding& e) { e.write(bits, field.value, "encoding"); }

/// The first two words have been matched already.
constexpr void apply(const Identity& field, Bits bits, Decoding& d) {
  if (bits.words() > 2 && d.read(bits) != field.value) d.fail("the value is reserved", "encoding");
}

/// Bits that tell the format by either of two values. Another row writes the bits in which those differ.
struct Alternatives : Field {
  std::array<std::uint32_t, 2> values;
};

constexpr void apply(const Alternatives& field, Bits bits, Encoding& e) {
  e.write(bits, field.values[0] & field.values[1], "encoding");
}

/// Bits that are written as `value`, and ignored when read.
struct Filler : Field {
  std::uint32_t value;
};

constexpr void apply(const Filler& field, Bits bits, Encoding& e) { e.write(bits, field.value, {}); }

/// The opcode's number, or its bits from `shift` on.
struct OpcodeBits : Field {
  unsigned shift = 0;
};
inline constexpr OpcodeBits op{};
constexpr OpcodeBits op_from_bit(unsigned shift) { return {{}, shift}; }

constexpr void apply(const OpcodeBits& field, Bits bits, Encoding& e) {
  e.write(bits, e.number >> field.shift & bits.max(), "op");
  e.number &= ~(bits.max() << field.shift);
}

/// The operand at any of `places`. If several are used, they must be the same register.
struct OperandField : Field {
  enum Coding : std::uint8_t {
    plain,   ///< The code as it is: nine bits take anything, eight no VGPR, and seven no constant either.
    vector,  ///< The number of a VGPR, unless the slot takes only scalars or has `mark::scalar`.
  };
  static constexpr std::uint16_t no_code = 0xffff;

  std::string_view name;
  Places places;
  Coding coding = plain;
  std::uint8_t shift = 0;       ///< Low bits of the code that are zero, and left out.
  std::uint16_t off = no_code;  ///< What the bits hold for an optional slot that is not used.

  constexpr OperandField or_off(unsigned bits) const {
    return {{}, name, places, coding, shift, static_cast<std::uint16_t>(bits)};
  }
};
constexpr OperandField operand(std::string_view name, Places places, std::uint8_t shift = 0) {
  return {{}, name, places, OperandField::plain, shift};
}
constexpr OperandField vgpr(std::string_view name, Places places) { return {{}, name, places, OperandField::vector}; }

constexpr Place first_of(std::uint32_t places) { return static_cast<Place>(std::countr_zero(places)); }

/// Every case of an operand's field, and every fault.
[[gnu::noinline]] constexpr void write_operands(const OperandField& field, Bits bits, Encoding& e) {
  std::optional<std::uint32_t> value;
  for (std::uint32_t places = e.occupied(field.places.mask); places != 0; places &= places - 1) {
    const std::size_t index = e.index(first_of(places));
    if (!e.is_used(index)) continue;
    std::uint32_t code = e.take(index);
    if (field.coding == OperandField::vector && !takes_only_scalars(e.slot(index))) {
      if (code < code_of_v0) e.pending[index] ^= mark::scalar;
      code %= code_of_v0;
    }
    if (value && *value != code) e.fail("two operands share this field, and must be the same", field.name);
    value = code;
  }
  if (!value) {
    if (field.off != OperandField::no_code && e.has(field.places)) e.write(bits, field.off, field.name);
  } else if (*value % (1U << field.shift) != 0) {
    e.fail("the register is not aligned", field.name);
  } else if (!bits.write(e.words, *value >> field.shift)) {
    e.fail("the field cannot hold this operand", field.name);
  }
}

/// Inlined into a layout, where the field is a constant, the usual case takes a few machine instructions.
constexpr void apply(const OperandField& field, Bits bits, Encoding& e) {
  const std::uint32_t places = e.occupied(field.places.mask);
  if (places == 0) return;
  const bool is_single = (field.places.mask & (field.places.mask - 1)) == 0;
  const bool is_vector = field.coding == OperandField::vector;
  const std::size_t index = e.index(first_of(is_single ? field.places.mask : places));
  const std::uint32_t value = e.slots[index].code - (is_vector ? code_of_v0 : 0);
  if ((!is_single && (places & (places - 1)) != 0) || ((is_vector ? e.vectors : e.used) >> index & 1U) == 0 ||
      value % (1U << field.shift) != 0 || !bits.write(e.words, value >> field.shift)) {
    return write_operands(field, bits, e);
  }
  e.take(index);
}

constexpr void read_operand(const OperandField& field, std::uint32_t value, std::size_t index, Decoding& d) {
  if (field.off != OperandField::no_code && value == field.off && d.slot(index).is_optional()) return;
  const bool is_vgpr = field.coding == OperandField::vector && !takes_only_scalars(d.slot(index));
  d.set(index, (value << field.shift) + (is_vgpr ? code_of_v0 : 0));
}

constexpr void apply(const OperandField& field, Bits bits, Decoding& d) {
  if (const std::uint32_t mask = field.places.mask; (mask & (mask - 1)) == 0) {
    if (d.has(field.places)) read_operand(field, d.read(bits), d.index(first_of(mask)), d);
    return;
  }
  for (std::uint32_t places = d.occupied(field.places.mask); places != 0; places &= places - 1) {
    read_operand(field, d.read(bits), d.index(first_of(places)), d);
  }
}

/// One mark of the operands at `places`, which must agree on it. Each further bit is for the places one on.
struct MarkField : Field {
  std::string_view name;
  std::uint8_t mark;
  Places places;
};

constexpr bool can_have(std::uint8_t wanted, const Slot& slot) {
  return wanted != mark::accumulator || slot.kind == SlotKind::vgpr_or_agpr || slot.kind == SlotKind::matrix_sum;
}

[[gnu::noinline]] constexpr void write_marks(const MarkField& field, Bits bits, Encoding& e) {
  for (unsigned bit = 0; bit < bits.width(); ++bit) {
    std::optional<bool> value;
    for (std::uint32_t places = e.occupied(field.places.mask << bit); places != 0; places &= places - 1) {
      const std::size_t index = e.index(first_of(places));
      const CodedSlot& slot = e.slots[index];
      if (!e.is_used(index) || !can_have(field.mark, e.slot(index))) continue;
      if (field.mark == mark::accumulator && slot.code < code_of_v0) continue;
      const bool marked = (slot.marks & field.mark) != 0;
      if (value && *value != marked) e.fail("the operands that share this bit differ in it", field.name);
      value = marked;
      if (marked) e.pending[index] ^= field.mark;
    }
    if (value.value_or(false)) e.write(Bits{bits.low() + bit}, 1, field.name);
  }
}

constexpr void apply(const MarkField& field, Bits bits, Encoding& e) {
  if ((e.marks & field.mark) != 0) write_marks(field, bits, e);
}

[[gnu::noinline]] constexpr void read_marks(const MarkField& field, std::uint32_t value, Decoding& d) {
  for (; value != 0; value &= value - 1) {
    const std::uint32_t wanted = field.places.mask << std::countr_zero(value);
    for (std::uint32_t places = d.occupied(wanted); places != 0; places &= places - 1) {
      const std::size_t index = d.index(first_of(places));
      if (can_have(field.mark, d.slot(index))) d.slots[index].marks |= field.mark;
    }
  }
}

constexpr void apply(const MarkField& field, Bits bits, Decoding& d) {
  if (const std::uint32_t value = d.read(bits); value != 0) read_marks(field, value, d);
}

constexpr MarkField neg(Place first) { return {{}, "neg", mark::neg, first}; }
constexpr MarkField abs(Place first) { return {{}, "abs", mark::abs, first}; }
constexpr MarkField acc(Places places) { return {{}, "acc", mark::accumulator, places}; }

/// Says that a literal may follow.
struct LiteralField : Field {};
inline constexpr LiteralField literal{};

constexpr void apply(const LiteralField& /*field*/, Bits /*bits*/, CodedSubject& state) { state.allows_literal = true; }

/// How a control is written after the operands.
struct Spelling : Field {
  enum Style : std::uint8_t {
    flag,      ///< `glc`
    decimal,   ///< `offset:16`
    hex,       ///< `dmask:0xf`
    named,     ///< `dst_sel:WORD_1`; a value without a name is no instruction.
    bit_list,  ///< `neg:[1,0,0]`
    hidden,    ///< Something else prints and parses it.
  };
  enum Option : std::uint8_t {
    always = 1,     ///< Printed even if it is the default.
    is_signed = 2,  ///< Two's complement.
  };

  std::string_view name;
  Style style = flag;
  std::uint8_t options = 0;
  std::span<const std::string_view> names{};

  constexpr bool has(Option option) const { return (options & option) != 0; }
};

/// A member of `Fields`, reached by a path such as `&Fields::smem, &SmemFields::cache, &CachePolicy::glc`.
template <auto... Path>
struct Member {
  static constexpr std::int64_t get(const Fields& fields) { return static_cast<std::int64_t>((fields.*....*Path)); }
  static constexpr void set(Fields& fields, std::int64_t value) {
    auto& member = (fields.*....*Path);
    member = static_cast<std::remove_reference_t<decltype(member)>>(value);
  }
};

/// A member of `Fields` that the bits hold as it is.
template <auto... Path>
struct Control : Spelling, Member<Path...> {
  constexpr Control(std::string_view name, Style style = flag, std::uint8_t options = 0,
                    std::span<const std::string_view> names = {})
      : Spelling{{}, name, style, options, names} {}
};

constexpr void write_control(const Spelling& field, Bits bits, std::int64_t value, Encoding& e) {
  if (field.has(Spelling::is_signed)) return e.write_signed(bits, value, field.name);
  if (field.style == Spelling::named && value >= std::ssize(field.names)) e.fail("the value is reserved", field.name);
  e.write(bits, value, field.name);
}

template <auto... Path>
constexpr void apply(const Control<Path...>& field, Bits bits, Encoding& e) {
  const std::int64_t value = field.get(e.instruction.fields);
  field.set(e.written, value);
  write_control(field, bits, value, e);
}

template <auto... Path>
constexpr void apply(const Control<Path...>& field, Bits bits, Decoding& d) {
  const std::int64_t value = field.has(Spelling::is_signed) ? bits.read_signed(d.words) : std::int64_t{d.read(bits)};
  if (field.style == Spelling::named && value >= std::ssize(field.names)) d.fail("the value is reserved", field.name);
  field.set(d.result.fields, value);
}

/// The bits from `shift` on of a member that is spread over several rows. It has no text.
template <auto... Path>
struct Piece : Field, Member<Path...> {
  unsigned shift;

  constexpr explicit Piece(unsigned shift) : shift(shift) {}
  constexpr void store(Fields& fields, Bits bits, std::int64_t value) const {
    this->set(fields, (this->get(fields) & ~(std::int64_t{bits.max()} << shift)) | value << shift);
  }
};

template <auto... Path>
constexpr void apply(const Piece<Path...>& field, Bits bits, Encoding& e) {
  const std::int64_t value = field.get(e.instruction.fields) >> field.shift & bits.max();
  field.store(e.written, bits, value);
  e.write(bits, value, {});
}

template <auto... Path>
constexpr void apply(const Piece<Path...>& field, Bits bits, Decoding& d) {
  field.store(d.result.fields, bits, d.read(bits));
}

/// A field that only some opcodes, or some targets of a generation, have. For the others its bits are zero.
template <class Inner>
struct Conditional {
  bool (*holds)(const Subject&);
  Inner inner;
};

template <class Inner>
constexpr Conditional<Inner> only_if(bool (*holds)(const Subject&), Inner inner) {
  return {holds, inner};
}

template <class Inner, class State>
constexpr void apply(const Conditional<Inner>& field, Bits bits, State& state) {
  if (field.holds(state)) apply(field.inner, bits, state);
}

template <Feature Wanted>
constexpr bool target_has(const Subject& subject) {
  return subject.target.has(Wanted);
}
template <Place Wanted>
constexpr bool has_slot(const Subject& subject) {
  return subject.has(Wanted);
}

}  // namespace gpuir::amd::detail::codec
