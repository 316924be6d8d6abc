#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "gpuir/ir3/encoder.hpp"

namespace gpuir::ir3 {
namespace detail {

/// The bits that all words of an opcode share.
struct Pattern {
  std::uint64_t mask = 0;
  std::uint64_t bits = 1;  ///< As it is, no word matches.
};

template <Generation G>
inline constexpr std::array<Pattern, opcode_count> patterns = [] {
  std::array<Pattern, opcode_count> table{};
  for (std::size_t i = 0; i < opcode_count; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (!is_encodable(opcode, G)) continue;
    Pattern pattern{placed(category_bits, 7), placed(category_bits, static_cast<unsigned>(category(opcode)))};
    for (const Row& row : layout_of(opcode, G)) {
      if (row.part > Part::number) continue;
      pattern.mask |= placed(row, UINT64_MAX);
      pattern.bits |= placed(row, row.part == Part::fixed ? static_cast<unsigned>(row.value) : info(opcode).number);
    }
    table[i] = pattern;
  }
  return table;
}();

/// Reads a word as one opcode. Bits that mean nothing give an instruction that encodes to another word, or to none.
class Unpacker {
 public:
  constexpr Unpacker(std::uint64_t word, Instruction& instruction, Generation generation)
      : word_(word), out_(instruction), info_(info(instruction.opcode)), generation_(generation) {}

  constexpr void unpack() {
    for (const Row& row : layout_of(out_.opcode, generation_)) {
      if (row.part < Part::modifier) {
        control(row, read(word_, row.bits));
      } else {
        out_.slot_data[row.index] = slot(row, row.index, read(word_, row.bits), read(word_, row.high));
      }
    }
    if (samples_predicate(out_.opcode)) out_.operand(0) = physical(reg::first_predicate);
  }

 private:
  static constexpr int sign_extend(std::uint32_t value, unsigned width) {
    return static_cast<int>(value << (32 - width)) >> (32 - width);
  }

  constexpr void control(const Row& row, std::uint32_t low) {
    Fields& fields = out_.fields;
    const auto joined = static_cast<std::uint32_t>(low | std::uint64_t{read(word_, row.high)} << row.bits.width());
    switch (row.part) {
      case Part::field: set(fields, row.field(), static_cast<int>(joined) + row.value); break;
      case Part::signed_field:
        set(fields, row.field(), sign_extend(joined, row.bits.width() + row.high.width()));
        break;
      case Part::mask_width: fields.width = static_cast<std::uint8_t>(32 * (low + 1)); break;
      case Part::cluster_width: fields.width = static_cast<std::uint8_t>(2U << low); break;
      case Part::full_sources: half_sources_ = low == 0; break;
      case Part::converts: half_result_ = half_sources_ != (low != 0); break;
      case Part::full_result: half_result_ = low == 0; break;
      case Part::idle:
        if (fields.repeat == 0) fields.nop = static_cast<std::uint8_t>(joined);
        for (unsigned i = 0; fields.repeat != 0 && i < 2 && i < out_.operand_count; ++i) {
          out_.operand(i) = marked(out_.operand(i), modifier::increment, joined >> i & 1);
        }
        break;
      case Part::texture_indices: texture_indices(); break;
      default: break;
    }
  }

  constexpr void texture_indices() {
    Fields& fields = out_.fields;
    if (read(word_, 51) != 0) {
      const TextureMode& mode = texture_modes[read(word_, {31, 29})];
      fields.mode = mode.mode;
      fields.bindless = mode.bindless;
      fields.a1 = mode.a1;
      fields.base = static_cast<std::uint8_t>(read(word_, {20, 19}) * 2 + read(word_, 47));
    }
    if (fields.mode != Mode::imm) {
      out_.operand(3) = reg(4, read(word_, {28, 21}));
      return;
    }
    const IndexBits bits = index_bits(out_, generation_);
    if (bits.sampler.width() != 0) out_.operand(2) = immediate(read(word_, bits.sampler));
    if (bits.texture.width() != 0) out_.operand(3) = immediate(read(word_, bits.texture));
  }

  static constexpr Operand marked(Operand operand, unsigned modifier, std::uint32_t bit) {
    return bit != 0 ? operand.with_modifiers(operand.modifiers() | modifier) : operand;
  }

  constexpr Shape shape(std::size_t slot) {
    out_.slot_data[slot] = physical(0, is_sized_source(out_, slot) ? half_sources_ : half_result_);
    return shape_of(out_, slot);
  }

  constexpr Operand reg(std::size_t slot, unsigned number) {
    const bool converts = info_.category >= Category::alu2 && info_.category <= Category::special;
    if (converts && slot == 0 && file_of(reg::full(number)) == file::predicate) return physical(number);
    const Shape its = shape(slot);
    return physical(number, its.half, its.components);
  }

  constexpr Operand source(std::size_t slot, std::uint32_t bits) {
    const bool half = shape(slot).half;
    const auto offset = static_cast<std::int16_t>(sign_extend(bits, 10));
    switch (bits >> 11) {
      case source_kind::reg: return marked(reg(slot, bits & 0xff), modifier::last, bits & bit10);
      case source_kind::relative:
        return (bits & bit10) != 0 ? relative_const(offset, half) : relative_register(offset, half);
      case source_kind::constant: return const_operand(bits & 0x7ff, half);
      case source_kind::integer: {
        const Operand integer = immediate(static_cast<std::uint32_t>(sign_extend(bits, 11)), half);
        return info_.has(flag::floating) ? integer.as_literal() : integer;
      }
      case source_kind::table: {
        if ((bits & 0x3ff) >= float_table.size()) return {};
        const TableFloat& entry = float_table[bits & 0x3ff];
        const Operand number = (bits & bit10) != 0 ? immediate(entry.f16, true) : immediate(entry.f32);
        return info_.has(flag::floating) ? number : number.as_literal();
      }
      default: return {};
    }
  }

  constexpr Operand slot(const Row& row, std::size_t index, std::uint32_t bits, std::uint32_t high) {
    switch (row.part) {
      case Part::modifier: return marked(out_.slot_data[index], static_cast<unsigned>(row.value), bits);
      case Part::isam_source:
        if (!out_.fields.offsets) out_.fields.offset = static_cast<std::int16_t>(bits);
        [[fallthrough]];
      case Part::texture_source: return has_texture_source(out_, index) ? reg(index, bits) : Operand{};
      case Part::tied: return reg(index, read(word_, layouts::result.bits));
      case Part::reg_or_immediate: return high != 0 ? immediate(bits) : reg(index, bits);
      case Part::reg_or_const: return high != 0 ? const_operand(bits) : reg(index, bits);
      case Part::descriptor: return out_.fields.mode == Mode::imm ? immediate(bits) : reg(index, bits);
      case Part::predicate: return marked(physical(reg::first_predicate + bits / 2), modifier::neg, bits & 1);
      case Part::target: return immediate(bits);
      case Part::source13_immediate:
        if (bits >> 11 == source_kind::constant) return immediate(bits & 0x7ff, half_sources_);
        [[fallthrough]];
      case Part::source16:
      case Part::source13: return source(index, bits);
      case Part::move_result:
        return high != 0 ? relative_register(static_cast<std::int16_t>(bits), shape(index).half) : reg(index, bits);
      case Part::move_source:
        if (high == move_kind::immediate) return immediate(bits, shape(index).half && bits <= UINT16_MAX);
        if (high == move_kind::constant) return const_operand(bits, shape(index).half);
        return source(index, bits & 0xfff);
      default: return reg(index, bits);
    }
  }

  std::uint64_t word_;
  Instruction& out_;
  const OpcodeInfo& info_;
  Generation generation_;
  bool half_sources_ = info_.has(flag::half_sources);
  bool half_result_ = false;
};

}  // namespace detail

/// The instruction that encodes to exactly this word, if there is one. It may not be legal to execute.
constexpr std::optional<InlineInstruction> decode(std::uint64_t word, Generation generation) {
  const auto& patterns =
      generation == Generation::a6xx ? detail::patterns<Generation::a6xx> : detail::patterns<Generation::a7xx>;
  // Several may match, as the offset of ldib.b lies on the opcode of the other memory instructions.
  for (std::size_t i = 0; i < opcode_count; ++i) {
    if ((word & patterns[i].mask) != patterns[i].bits) continue;
    InlineInstruction instruction = make_instruction(static_cast<Opcode>(i));
    detail::Unpacker{word, instruction, generation}.unpack();
    const Encoded again = encode(instruction, generation);
    if (!again.fault && again.word == word) return instruction;
  }
  return std::nullopt;
}

}  // namespace gpuir::ir3
