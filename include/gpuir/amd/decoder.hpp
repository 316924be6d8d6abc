#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "gpuir/amd/effects.hpp"
#include "gpuir/amd/encoding.hpp"
#include "gpuir/amd/formats/catalog.hpp"

namespace gpuir::amd {
namespace detail::codec {

constexpr Operand make_register(std::uint32_t code, unsigned dwords, const CodedSlot& coded, const Slot& slot,
                                Decoding& d) {
  if (code < code_of_v0) {
    if (const std::optional<Register> reg = scalar_register(code, dwords, d.target)) return physical(*reg, dwords);
  } else if (const unsigned number = code - code_of_v0; number + dwords <= Target::vgpr_count) {
    const bool is_accumulator = (coded.marks & mark::accumulator) != 0 || takes_only_accumulators(slot, d.target);
    return physical(is_accumulator ? reg::agpr(number) : reg::vgpr(number), dwords);
  }
  d.fail("an operand names no register of this target");
  return {};
}

constexpr Operand make_literal(const Slot& slot, Decoding& d) {
  if (!d.allows_literal) d.fail("this format takes no literal");
  if (!d.literal) d.literal = d.next_word();
  const Operand constant = literal_constant(*d.literal, slot.type);
  const bool is_cut = is_16_bit(slot.type) && !literal_word(constant, slot.type);
  return is_cut || (slot.role != Role::literal && is_inline_constant(constant, slot.type, d.target))
             ? constant.as_literal()
             : constant;
}

/// Every kind of operand, and every fault.
constexpr Operand make_operand(std::size_t index, Decoding& d) {
  const Slot& slot = d.slot(index);
  const CodedSlot& coded = d.slots[index];
  if (is_dropped(slot, d.target)) return {};
  const std::uint32_t code = (coded.marks & mark::scalar) != 0 ? coded.code % code_of_v0 : coded.code;
  const bool may_be_constant = index >= d.result.definition_count && slot.kind != SlotKind::sgpr &&
                               slot.kind != SlotKind::lane_mask && code >= code_of_zero && code < code_of_v0;
  Operand operand;
  if (is_immediate(slot) && slot.role != Role::literal) {
    operand = Operand::constant(code, 2);
  } else if (slot.role == Role::literal || (may_be_constant && code == code_of_literal)) {
    operand = make_literal(slot, d);
  } else if (const auto constant = may_be_constant ? inline_constant(code, slot.type, d.target) : std::nullopt) {
    operand = *constant;
  } else {
    const unsigned dwords = coded.dwords != 0 ? coded.dwords : slot.dwords(d.wave);
    operand = make_register(code, dwords == 0 ? 1 : dwords, coded, slot, d);
  }
  return operand.with_modifiers(coded.marks & mark::modifiers);
}

constexpr void make_operands(Decoding& d) {
  Operand* const operands = d.result.slot_data;
  for (std::uint32_t slots = d.used | d.map().literal; slots != 0; slots &= slots - 1) {
    const std::size_t i = first_slot(slots);
    const Slot& slot = d.slot(i);
    const CodedSlot& coded = d.slots[i];
    // The code of an SGPR or a VGPR is its index.
    const unsigned end = coded.code + slot.size;
    const bool is_bare = coded.marks == 0 && coded.dwords == 0 && slot.size != 0 && !slot.has(trait::per_wave);
    if (is_bare && coded.code >= code_of_v0 && end <= code_of_v0 + Target::vgpr_count && takes_vgprs(slot.kind)) {
      operands[i] = Operand::physical(Register::at(coded.code), vector_class(slot.size));
    } else if (is_bare && end <= d.target.sgpr_count && !is_immediate(slot)) {
      operands[i] = Operand::physical(Register::at(coded.code), scalar_class(slot.size));
    } else {
      operands[i] = make_operand(i, d);
    }
  }
}

/// In the short formats, the top bit of a 16-bit operand's register number picks its high half.
[[gnu::noinline]] constexpr void unfold_halves(Decoding& d) {
  for (const Place place : places_with_halves) {
    if (!d.uses(place) || !is_16_bit(d.slot(d.index(place)).type) || d.at(place).code < code_of_v0 + 128) continue;
    d.at(place).code -= 128;
    d.result.fields.valu.op_sel |= static_cast<std::uint8_t>(half_bit(place));
  }
}

}  // namespace detail::codec

/// Turns words into instructions. It holds a target's table of opcode numbers, so make one for many instructions.
class Decoder {
 public:
  template <const Target& T>
  static constexpr Decoder of(WaveSize wave = T.default_wave()) {
    return {detail::codec::folds_in<detail::codec::Decoding, T.generation>, T, wave};
  }

  /// Prefer `of`.
  constexpr Decoder(const detail::codec::Folds<detail::codec::Decoding>& folds, const Target& target, WaveSize wave)
      : folds_(&folds), target_(&target), wave_(wave) {
    for (std::size_t i = 0; i < opcode_count; ++i) {
      const auto opcode = static_cast<Opcode>(i);
      if (!exists(opcode, target)) continue;
      const Format own = format(opcode, target);
      add(own, number(opcode, target), opcode);
      if (!detail::codec::can_promote(opcode, target)) continue;
      add(Format::vop3, number(opcode, target) + *detail::codec::promotion_offset(own, target.generation), opcode);
    }
    // Formats nest, so the one that fixes most bits is tried first.
    std::array<std::uint8_t, detail::codec::layout_count> order{};
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<std::uint8_t>(i);
    const auto precision = [&](std::uint8_t i) { return std::pair{-std::popcount(folds.catalog[i].mask), i}; };
    std::ranges::sort(order, {}, precision);
    for (const std::uint8_t i : order) {
      if (folds.catalog[i].format == Format::pseudo) continue;
      const std::uint64_t mask = folds.catalog[i].mask >> 23 & 0x1ff;
      const std::uint64_t value = folds.catalog[i].values[0] >> 23 & 0x1ff;
      for (std::uint64_t top = value; top < candidates_.size(); top = (((top | mask) + 1) & ~mask) | value) {
        candidates_[top].layouts[candidates_[top].count++] = i;
      }
    }
  }

  /// The instruction that `words` start with. Any words at all give an instruction or a fault.
  [[gnu::noinline, gnu::flatten]] constexpr Decoded decode(std::span<const std::uint32_t> words) const {
    Decoded decoded;
    detail::codec::Decoding d{decoded.instruction, *target_, wave_};
    if (words.size() >= d.words.size()) {
      std::copy_n(words.begin(), d.words.size(), d.words.begin());
    } else {
      std::copy(words.begin(), words.end(), d.words.begin());
    }
    if (const std::size_t layout = identify(decoded.instruction, d); layout != detail::codec::Catalog::none) {
      d.size = folds_->catalog[layout].words;
      d.find_places();
      folds_->run[layout](d);
      if (d.map().halves != 0 && d.is_short_valu() && target_->has(Feature::true16)) unfold_halves(d);
      make_operands(d);
      fill_implicit_slots(decoded.instruction, d, wave_);
    } else {
      d.fail("no instruction of this target starts with this word");
    }
    if (d.size > words.size() || words.empty()) d.fault = {"the code ends inside an instruction", {}};
    decoded.fault = d.fault;
    decoded.size = static_cast<std::uint8_t>(words.empty() ? 0 : d.fault ? 1 : d.size);
    return decoded;
  }

  /// A number that instructions with the same layout and opcode share, for callers that keep tables of their own. It is
  /// far quicker than `decode`.
  constexpr std::size_t opcode_key(std::span<const std::uint32_t> words) const {
    if (words.empty()) return 0;
    const std::array<std::uint32_t, 2> first{words[0], words.size() > 1 ? words[1] : 0};
    const Candidates& candidates = candidates_[first[0] >> 23];
    for (std::size_t i = 0; i < candidates.count; ++i) {
      const detail::codec::Outline& outline = folds_->catalog[candidates.layouts[i]];
      if (!outline.matches(first[0] | std::uint64_t{first[1]} << 32)) continue;
      const Bits bits = outline.number_parts[0].bits;
      return candidates.layouts[i] * numbers + (bits.words() == 1 ? bits.read(first[0]) : 0);
    }
    return 0;
  }

 private:
  static constexpr std::size_t numbers = 1024;

  static constexpr std::size_t key(Format format, unsigned number) {
    return static_cast<std::size_t>(format) * numbers + number;
  }
  constexpr void add(Format format, unsigned number, Opcode opcode) {
    if (is_pseudo(opcodes_[key(format, number)])) opcodes_[key(format, number)] = opcode;
  }

  /// Sets up `instruction` with its opcode and form, and returns its layout or `Catalog::none`.
  constexpr std::size_t identify(InlineInstruction& instruction, const detail::codec::Decoding& d) const {
    const std::uint64_t first_words = d.words[0] | std::uint64_t{d.words[1]} << 32;
    const Candidates& candidates = candidates_[d.words[0] >> 23];
    for (std::size_t i = 0; i < candidates.count; ++i) {
      const detail::codec::Outline& outline = folds_->catalog[candidates.layouts[i]];
      if (!outline.matches(first_words)) continue;
      const std::size_t layout = identify_as(outline, instruction, d);
      // A scaled MFMA starts like a lone `v_mfma_ld_scale_b32`.
      const bool is_same_length =
          layout != detail::codec::Catalog::none && folds_->catalog[layout].words == outline.words;
      if (is_same_length || outline.words < 4) return is_same_length ? layout : detail::codec::Catalog::none;
    }
    return detail::codec::Catalog::none;
  }

  constexpr std::size_t identify_as(const detail::codec::Outline& outline, InlineInstruction& instruction,
                                    const detail::codec::Decoding& d) const {
    using namespace detail::codec;
    const unsigned number = outline.read_number(d.words);

    if (outline.extension == Form::vopd) {
      const detail::DualOpcode* const x = dual_with_number(number / dual_numbers);
      const detail::DualOpcode* const y = dual_with_number(number % dual_numbers);
      if (x == nullptr || y == nullptr) return Catalog::none;
      detail::codec::reset(instruction, x->opcode, y->opcode);
      return folds_->catalog.find(x->opcode, outline.format, outline.extension);
    }
    const Opcode opcode = opcodes_[key(outline.format, number)];
    if (is_pseudo(opcode)) return Catalog::none;
    detail::codec::reset(instruction, opcode);
    instruction.form = outline.extension;
    if (outline.format == Format::vop3 || outline.format == Format::vop3p) {
      if (outline.extension == Form::dpp16) instruction.form = Form::vop3_dpp16;
      if (outline.extension == Form::dpp8) instruction.form = Form::vop3_dpp8;
      if (outline.extension == Form::base && format(opcode, *target_) != outline.format) instruction.form = Form::vop3;
    }
    return folds_->catalog.find(opcode, outline.format, outline.extension);
  }

  const detail::codec::Folds<detail::codec::Decoding>* folds_;
  const Target* target_;
  WaveSize wave_;
  /// For the top nine bits of a word, the layouts that it could start.
  struct Candidates {
    std::uint8_t count = 0;
    std::array<std::uint8_t, 15> layouts{};
  };
  std::array<Candidates, 512> candidates_{};
  /// A pseudo opcode where there is none.
  std::array<Opcode, format_count * numbers> opcodes_{};
  static_assert(is_pseudo(Opcode{}));
};

}  // namespace gpuir::amd
