#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "gpuir/amd/constants.hpp"
#include "gpuir/amd/encoding.hpp"
#include "gpuir/amd/formats/places.hpp"
#include "gpuir/amd/formats/register_codes.hpp"
#include "gpuir/core/bits.hpp"

// What the rows of a layout work on. Operands cross it as codes and marks, so the order of rows does not matter:
// the encoder makes the codes before any row runs, and the decoder makes the operands after all have.
namespace gpuir::amd::detail::codec {

/// Facts about an operand that a format keeps in single bits, apart from its code.
namespace mark {
inline constexpr std::uint8_t neg = modifier::neg;
inline constexpr std::uint8_t abs = modifier::abs;
inline constexpr std::uint8_t sext = modifier::sext;
inline constexpr std::uint8_t accumulator = 8;  ///< An AGPR, coded as the VGPR of its number.
inline constexpr std::uint8_t scalar = 16;      ///< No VGPR, though its field is for one.
inline constexpr std::uint8_t modifiers = neg | abs | sext;
}  // namespace mark

struct CodedSlot {
  std::uint16_t code = 0;   ///< As in a 9-bit source field, or an immediate's value.
  std::uint8_t marks = 0;   ///< The encoder has those that the operand has; the decoder, those that rows have read.
  std::uint8_t dwords = 0;  ///< For the decoder: the size, if the fields decide it.
};

constexpr bool is_immediate(const Slot& slot) {
  return slot.kind == SlotKind::immediate || slot.kind == SlotKind::label;
}

constexpr bool takes_only_scalars(const Slot& slot) { return slot.kind <= SlotKind::lane_mask || is_immediate(slot); }

constexpr bool takes_only_accumulators(const Slot& slot, const Target& target) {
  return slot.kind == SlotKind::agpr ||
         (slot.kind == SlotKind::matrix_sum && !target.has(Feature::unified_accumulators));
}

class CodedSubject : public Subject {
 public:
  using Subject::Subject;

  std::array<CodedSlot, InlineInstruction::capacity> slots{};
  std::array<std::uint32_t, max_instruction_words> words{};
  std::uint32_t used = 0;  ///< The set of slots that hold an operand.
  unsigned size = 0;
  bool allows_literal = false;
  std::optional<std::uint32_t> literal;
  CodecFault fault;

  /// The signature must have the place.
  constexpr CodedSlot& at(Place place) { return slots[index(place)]; }
  constexpr bool uses(Place place) const { return has(place) && is_used(index(place)); }
  constexpr bool is_used(std::size_t index) const { return (used >> index & 1U) != 0; }

  /// Only the first fault counts.
  [[gnu::cold, gnu::noinline]] constexpr void fail(std::string_view problem, std::string_view field = {}) {
    if (!fault) fault = {problem, field};
  }
};

/// Nothing is lost silently: each row ticks off what it writes, and whatever is left over is a fault.
class Encoding : public CodedSubject {
 public:
  using CodedSubject::CodedSubject;

  /// The default fields, with each control that a row has written. It must end up equal to the instruction's.
  Fields written{};
  /// The bits of the opcode's number that no row has written yet.
  unsigned number = 0;
  /// Sets of slots: those whose code no row has written yet, and those with a VGPR or an AGPR.
  std::uint32_t untaken = 0;
  std::uint32_t vectors = 0;
  /// The marks that any slot has.
  std::uint8_t marks = 0;
  /// For each slot, the marks that no row has written yet.
  std::array<std::uint8_t, InlineInstruction::capacity> pending{};

  constexpr void write(Bits bits, std::int64_t value, std::string_view field) {
    if (!bits.write(words, value)) fail("the value does not fit", field);
  }
  constexpr void write_signed(Bits bits, std::int64_t value, std::string_view field) {
    if (!bits.write_signed(words, value)) fail("the value does not fit", field);
  }
  constexpr void append(std::uint32_t word) {
    if (size == words.size()) return fail("the instruction is too long");
    words[size++] = word;
  }
  /// The code of a used slot, which is then ticked off.
  constexpr std::uint32_t take(std::size_t index) {
    untaken &= ~(1U << index);
    return slots[index].code;
  }
  constexpr void set_literal(std::uint32_t word) {
    if (literal && *literal != word) fail("an instruction has room for only one literal");
    literal = word;
  }
};

class Decoding : public CodedSubject {
 public:
  constexpr Decoding(Instruction& instruction, const Target& target, WaveSize wave)
      : CodedSubject(instruction, target), result(instruction), wave(wave) {}

  Instruction& result;
  WaveSize wave;

  constexpr std::uint32_t read(Bits bits) const { return bits.read(words); }
  /// One more word. The decoder sees later whether the input had it.
  constexpr std::uint32_t next_word() {
    if (size < words.size()) return words[size++];
    fail("the instruction is too long");
    return 0;
  }
  constexpr void set(std::size_t index, std::uint32_t code) {
    slots[index].code = static_cast<std::uint16_t>(code);
    used |= 1U << index;
  }
  /// Leaves an optional slot empty. It undoes the rows before it.
  constexpr void omit(Place place) {
    if (has(place)) used &= ~(1U << index(place));
  }
};

}  // namespace gpuir::amd::detail::codec
