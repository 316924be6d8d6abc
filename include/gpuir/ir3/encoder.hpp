#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "gpuir/ir3/formats.hpp"
#include "gpuir/ir3/violation.hpp"

namespace gpuir::ir3 {

/// A word, or why there is none.
struct Encoded {
  std::uint64_t word = 0;
  Violation fault{};
};

namespace detail {

/// Whether an instruction has the slots of its opcode. `end` and `brcst.active` may have more, which are not encoded.
constexpr Violation check_slot_counts(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const unsigned spare = instruction.opcode == Opcode::end            ? UINT16_MAX
                         : instruction.opcode == Opcode::brcst_active ? 1
                                                                      : 0;
  if (instruction.definition_count == row.definition_count && instruction.operand_count >= row.operand_count &&
      instruction.operand_count <= row.operand_count + spare) {
    return {};
  }
  return {Rule::operand_count_must_match, "the opcode takes another number of results or operands"};
}

/// The width of the sources in categories 2 to 5. With no source, it is what a clear bit says.
constexpr bool has_half_sources(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.format == Format::alu3 || row.format == Format::dot) return row.has(flag::half_sources);
  if (row.category == Category::alu3) return is_half(instruction.operand(1));
  if (row.category == Category::texture && !has_texture_source(instruction, 1)) {
    return !has_texture_source(instruction, 2) || is_half(instruction.operand(1));
  }
  return is_half(instruction.operand(0));
}

/// Puts one instruction into a word, and notes what it used, so that nothing is dropped silently.
class Packer {
 public:
  /// With `takes_virtual`, a value with no register counts as any register of its file.
  constexpr Packer(const Instruction& instruction, Generation generation, bool takes_virtual)
      : in_(instruction), info_(info(instruction.opcode)), generation_(generation), takes_virtual_(takes_virtual) {}

  constexpr Encoded pack() {
    if (!is_encodable(in_.opcode, generation_)) {
      return {0,
              {Rule::opcode_must_exist_on_target,
               is_pseudo(in_.opcode) ? "a pseudo instruction must be lowered first" : "only a7xx has this opcode"}};
    }
    if (const Violation counts = check_slot_counts(in_)) return {0, counts};
    if (in_.operand_count != 0 && info_.category >= Category::alu2 && info_.category <= Category::texture) {
      half_sources_ = has_half_sources(in_);
    }
    put(category_bits, static_cast<unsigned>(info_.category));
    for (const Row& row : layout_of(in_.opcode, generation_)) {
      if (row.part < Part::modifier) {
        control(row);
      } else {
        slot(row, row.index, in_.slot_data[row.index]);
      }
    }
    check_combinations();
    check_nothing_is_left();
    return {fault_ ? 0 : word_, fault_};
  }

 private:
  constexpr void fail(Rule rule, const char* message, std::size_t slot = Violation::no_slot) {
    if (!fault_) fault_ = {rule, message, slot};
  }
  constexpr void put(Bits bits, std::uint32_t value) { word_ |= placed(bits, value); }

  constexpr int take(Field field) {
    const int value = get(in_.fields, field);
    set(used_, field, value);
    return value;
  }
  constexpr bool take(std::size_t slot, unsigned modifier) {
    used_modifiers_ |= std::uint64_t{modifier} << slot * 8;
    return in_.slot_data[slot].has(modifier);
  }
  constexpr void require(bool fits, Field field) {
    if (!fits) fail(Rule::field_must_fit, messages_of(field).out_of_range);
  }

  constexpr void field(const Row& row) {
    const int value = take(row.field());
    const int span = 1 << (row.bits.width() + row.high.width());
    const int lowest = row.part == Part::signed_field ? -span / 2 : row.value;
    require(value >= lowest && value < lowest + span && is_defined(row.field(), value), row.field());
    word_ |= placed(row, static_cast<std::uint64_t>(value - row.value));
  }

  constexpr void control(const Row& row) {
    switch (row.part) {
      case Part::fixed: return put(row.bits, static_cast<std::uint32_t>(row.value));
      case Part::number: word_ |= placed(row, info_.number); return;
      case Part::has_offset: return put(row.bits, in_.fields.offset != 0 ? 1 : 0);
      case Part::mask_width: {
        const auto width = static_cast<unsigned>(take(Field::width));
        require(width % 32 == 0 && width != 0 && width <= 128, Field::width);
        return put(row.bits, width / 32 - 1);
      }
      case Part::cluster_width: {
        const auto width = static_cast<unsigned>(take(Field::width));
        require(std::has_single_bit(width) && width >= 2 && width <= 16, Field::width);
        return put(row.bits, static_cast<unsigned>(std::countr_zero(width)) - 1);
      }
      case Part::full_sources: return put(row.bits, half_sources_ ? 0 : 1);
      case Part::full_result: return put(row.bits, is_half(in_.definition(0)) ? 0 : 1);
      case Part::converts: {
        const Operand result = in_.definition(0);
        if (result.has_register() && file_of(result.reg()) == file::predicate && is_half(result)) {
          fail(Rule::operand_size_must_match, "a predicate has no half", 0);
        }
        return put(row.bits, !result.is_in(file::predicate) && is_half(result) != half_sources_ ? 1 : 0);
      }
      case Part::idle: return idle(row);
      case Part::texture_indices: return texture_indices();
      default: return field(row);
    }
  }

  constexpr void idle(const Row& row) {
    const auto nop = static_cast<unsigned>(take(Field::nop));
    if (in_.fields.repeat == 0) {
      require(nop <= 3, Field::nop);
      word_ |= placed(row, nop);
      return;
    }
    if (nop != 0) fail(Rule::field_not_allowed, "(nopN) and (rptN) share their bits");
    put(row.bits, take(1, modifier::increment) ? 1 : 0);
    if (in_.operand_count > 1) put(row.high, take(2, modifier::increment) ? 1 : 0);
  }

  constexpr void texture_indices() {
    const auto mode = static_cast<Mode>(take(Field::mode));
    const bool bindless = take(Field::bindless) != 0;
    const bool a1 = take(Field::a1) != 0;
    const auto base = static_cast<unsigned>(take(Field::base));
    require(base < 8, Field::base);
    if (a1 && !bindless) fail(Rule::field_not_allowed, "a1.x extends only a bindless index");
    require(mode <= Mode::nonuniform, Field::mode);
    for (unsigned i = 0; i < 8; ++i) {
      const TextureMode& each = texture_modes[i];
      if (each.mode == mode && each.bindless == bindless && each.a1 == a1) word_ |= placed({31, 29}, i) | placed(51, 1);
    }
    word_ |= placed(Row{Part::field, 47, {20, 19}}, base);
    const IndexBits bits = mode == Mode::imm ? index_bits(in_, generation_) : IndexBits{};
    index(3, bits.sampler);
    if (mode == Mode::imm) return index(4, bits.texture);
    put({28, 21}, number(4));
  }

  constexpr void index(std::size_t slot, Bits bits) {
    if (bits.width() == 0) return absent(slot);
    put(bits, small(slot, bits.max()));
  }

  constexpr void absent(std::size_t slot) {
    if (!in_.slot_data[slot].is_none()) fail(Rule::operand_count_must_match, "this form has no such operand", slot);
  }

  constexpr void check_width(std::size_t slot) {
    const bool half = is_half(in_.slot_data[slot]);
    if (is_sized_source(in_, slot)) {
      if (half == half_sources_) return;
      return fail(Rule::sources_must_have_one_width, half ? "must be full here" : "must be half here", slot);
    }
    if (half != (info_.format != Format::dot && shape_of(in_, slot).half)) {
      fail(Rule::operand_size_must_match, half ? "must be full for this type" : "must be half for this type", slot);
    }
  }

  constexpr unsigned number(std::size_t slot) {
    const Operand operand = in_.slot_data[slot];
    if (!is_register(operand)) {
      const Rule rule = is_relative(operand)    ? Rule::relative_not_allowed
                        : is_const(operand)     ? Rule::const_not_allowed
                        : operand.is_constant() ? Rule::immediate_not_allowed
                                                : Rule::operand_kind_not_allowed;
      fail(rule, "must be a register", slot);
      return 0;
    }
    check_width(slot);
    const bool whole_vector =
        in_.opcode == Opcode::atomic_b && slot == 0 && operand.bytes() == shape_of(in_, 1).bytes();
    if (operand.bytes() != shape_of(in_, slot).bytes() && !whole_vector) {
      fail(Rule::operand_size_must_match, "has another number of components than the instruction moves", slot);
    }
    return bare_number(slot);
  }

  constexpr unsigned bare_number(std::size_t slot) {
    const Operand operand = in_.slot_data[slot];
    if (!operand.has_register()) {
      if (!takes_virtual_) fail(Rule::register_must_exist, "has no register yet", slot);
      return 0;
    }
    const std::optional<unsigned> found = number_of(operand.reg(), is_half(operand));
    if (!found || file_of(operand.reg(), is_half(operand)) != operand.file()) {
      fail(Rule::register_must_exist, "is not in a register of its class", slot);
    }
    return found.value_or(0);
  }

  constexpr std::uint32_t small(std::size_t slot, std::uint32_t most) {
    const Operand operand = in_.slot_data[slot];
    if (!operand.is_constant()) {
      fail(Rule::operand_kind_not_allowed, "must be an immediate", slot);
      return 0;
    }
    if (operand.bits() > most) fail(Rule::immediate_must_fit, "is too large for its bits, or negative", slot);
    return operand.bits();
  }

  constexpr unsigned constant(std::size_t slot, unsigned count = const_count) {
    const unsigned found = const_number(in_.slot_data[slot]);
    check_width(slot);
    if (found >= count) {
      fail(Rule::register_must_exist, count == const_count ? "consts end at c511.w" : "must be below c64.x", slot);
    }
    return found;
  }

  /// The low eleven bits of a relative source.
  constexpr unsigned relative(std::size_t slot) {
    const Operand operand = in_.slot_data[slot];
    const int offset = relative_offset(operand);
    check_width(slot);
    if (offset < -512 || offset > 511) fail(Rule::immediate_must_fit, "its offset must be -512 to 511", slot);
    return (static_cast<unsigned>(offset) & 0x3ff) | (is_const(operand) ? bit10 : 0);
  }

  /// A register, a const or a relative operand, with its kind.
  constexpr unsigned source(std::size_t slot) {
    const Operand operand = in_.slot_data[slot];
    if (is_relative(operand)) return source_kind::relative << 11 | relative(slot);
    if (is_const(operand)) return source_kind::constant << 11 | constant(slot);
    return number(slot) | (take(slot, modifier::last) ? bit10 : 0);
  }

  constexpr unsigned alu_immediate(std::size_t slot, Operand operand) {
    if (info_.has(flag::floating) != (operand.kind() == Operand::Kind::literal)) {
      const std::optional<unsigned> found = float_index(operand);
      if (!found) {
        fail(Rule::immediate_must_fit, "must be 0.0, 0.5, 1.0, 2.0, 4.0 or another float of the table", slot);
      }
      return source_kind::table << 11 | (is_half(operand) ? bit10 : 0) | found.value_or(0);
    }
    check_width(slot);
    const std::int32_t value = signed_value(operand);
    if (value < -1024 || value > 1023) fail(Rule::immediate_must_fit, "must be -1024 to 1023", slot);
    return source_kind::integer << 11 | (static_cast<unsigned>(value) & 0x7ff);
  }

  constexpr void move_source(const Row& row, std::size_t index, Operand operand) {
    const bool is_alias = in_.opcode == Opcode::alias;
    if (operand.is_constant()) {
      const Type type = is_alias ? in_.fields.type : in_.fields.source_type;
      put(row.high, move_kind::immediate);
      put(row.bits, small(index, type == Type::f16 || type == Type::s16 ? UINT16_MAX : UINT32_MAX));
    } else if (is_const(operand) && !is_relative(operand)) {
      put(row.high, move_kind::constant);
      put(row.bits, constant(index));
    } else {
      put(row.bits, is_alias ? number(index) : source(index));
    }
  }

  constexpr void slot(const Row& row, std::size_t index, Operand operand) {
    switch (row.part) {
      case Part::modifier: return put(row.bits, take(index, static_cast<unsigned>(row.value)) ? 1 : 0);
      case Part::isam_source:
        if (!in_.fields.offsets) field({Part::field, row.bits, {}, static_cast<std::uint8_t>(Field::offset)});
        [[fallthrough]];
      case Part::texture_source:
        if (!has_texture_source(in_, index)) return absent(index);
        break;
      case Part::tied:
        if (number(index) != bare_number(0) && operand.has_register() && in_.definition(0).has_register()) {
          fail(Rule::registers_must_be_tied, "must start at the register of the result", index);
        }
        return;
      case Part::reg_or_immediate:
        if (!operand.is_constant()) break;
        put(row.high, 1);
        return put(row.bits, small(index, row.bits.max()));
      case Part::reg_or_const:
        if (!is_const(operand) || is_relative(operand)) break;
        put(row.high, 1);
        return put(row.bits, constant(index, 256));
      case Part::descriptor:
        if (in_.fields.mode != Mode::imm) break;
        return put(row.bits, small(index, row.bits.max()));
      case Part::predicate:
        if (!operand.is_in(file::predicate)) return fail(Rule::operand_must_be_predicate, "must be a predicate", index);
        return put(row.bits, number(index) % 4 * 2 + (take(index, modifier::neg) ? 1 : 0));
      case Part::target:
        if (operand.is_label()) return;
        if (!operand.is_constant()) return fail(Rule::operand_kind_not_allowed, "must be a label or a distance", index);
        return put(row.bits, static_cast<std::uint32_t>(signed_value(operand)));
      case Part::source16: return put(row.bits, operand.is_constant() ? alu_immediate(index, operand) : source(index));
      case Part::source13: return put(row.bits, source(index));
      case Part::source13_immediate:
        if (operand.is_constant()) return put(row.bits, source_kind::constant << 11 | small(index, 2047));
        if (is_const(operand) && !is_relative(operand)) {
          return fail(Rule::const_not_allowed, "this opcode reads a const only through a0.x", index);
        }
        return put(row.bits, source(index));
      case Part::move_result:
        if (!is_relative(operand) || is_const(operand)) break;
        check_width(index);
        if (!row.bits.fits(relative_offset(operand))) {
          fail(Rule::immediate_must_fit, "its offset must be 0 to 255", index);
        }
        put(row.high, 1);
        return put(row.bits, static_cast<std::uint32_t>(relative_offset(operand)));
      case Part::move_source: return move_source(row, index, operand);
      default: break;
    }
    put(row.bits, number(index));
  }

  /// What the rows have bits for, but the instruction set has no form.
  constexpr void check_combinations() {
    const Fields& fields = in_.fields;
    if (fields.base != 0 && !fields.bindless) fail(Rule::field_not_allowed, "only a bindless descriptor has a base");
    if (in_.opcode == Opcode::atomic_b && (fields.atomic == Atomic::inc || fields.atomic == Atomic::dec)) {
      fail(Rule::field_not_allowed, "atomic.b has no inc or dec");
    }
    if (info_.format == Format::dot || info_.format == Format::wmm) {
      for (const std::size_t index : {std::size_t{1}, std::size_t{3}}) {
        if (info_.format == Format::wmm && index == 3) {
          small(index, 2047);
        } else if (in_.slot_data[index].is_constant()) {
          fail(Rule::immediate_not_allowed, "cannot be an immediate", index);
        }
      }
    }
    if (samples_predicate(in_.opcode)) {
      const Operand sampled = in_.operand(0);
      if (!sampled.is_in(file::predicate) || bare_number(0) % 4 != 0) {
        fail(Rule::operand_must_be_predicate, "must be p0.x", 0);
      }
    }
  }

  constexpr void check_nothing_is_left() {
    for (std::size_t i = 0; i < in_.slot_count(); ++i) {
      const std::uint64_t used = i < 8 ? used_modifiers_ >> i * 8 : 0;
      const std::uint64_t left = in_.slot_data[i].modifiers() & ~used;
      if (left == 0) continue;
      fail(Rule::modifier_not_allowed,
           left == modifier::increment ? "takes (r) only with (rptN)" : "has no bit for this modifier", i);
    }
    if (used_ == in_.fields) return;
    for (unsigned i = 0; i < field_count; ++i) {
      const auto field = static_cast<Field>(i);
      if (get(used_, field) != get(in_.fields, field)) fail(Rule::field_not_allowed, messages_of(field).missing);
    }
  }

  const Instruction& in_;
  const OpcodeInfo& info_;
  Generation generation_;
  bool takes_virtual_;
  bool half_sources_ = false;
  std::uint64_t word_ = 0;
  Violation fault_;
  Fields used_ = Isa::fields_for(in_.opcode);
  std::uint64_t used_modifiers_ = 0;  ///< A byte for each slot.
};

}  // namespace detail

/// Encodes a physical instruction. Whatever the word cannot hold is a fault, but legality (gpuir/ir3/rules.hpp) is not
/// checked. A label encodes as a distance of zero.
constexpr Encoded encode(const Instruction& instruction, Generation generation) {
  return detail::Packer{instruction, generation, false}.pack();
}

/// The word of a branch, sent `distance` instructions from itself.
constexpr std::uint64_t with_distance(std::uint64_t branch, std::int32_t distance) {
  return (branch >> 32 << 32) | static_cast<std::uint32_t>(distance);
}

}  // namespace gpuir::ir3
