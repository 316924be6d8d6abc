#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "gpuir/amd/instruction.hpp"
#include "gpuir/amd/memory.hpp"

// A layout does not know signatures. It names operands by their place, and `Subject` says which slot is at each.
namespace gpuir::amd::detail::codec {

enum class Place : std::uint8_t {
  result,
  carry_out,
  src0,
  src1,
  src2,
  src3,
  src4,
  y_result,  ///< Of VOPD.
  y_src0,
  y_src1,
  y_src2,
  immediate,  ///< Of SOPK, SOPP and SMEM. Elsewhere an immediate counts as a source.
  address,    ///< The first, if there are several.
  base,
  soffset,
  resource,
  sampler,
  data,
  data1,
  data2,
  data3,
};
inline constexpr std::size_t place_count = static_cast<std::size_t>(Place::data3) + 1;

constexpr Place operator+(Place place, unsigned n) { return static_cast<Place>(static_cast<unsigned>(place) + n); }

/// A set of places, such as `Place::result | Place::data`.
struct Places {
  std::uint32_t mask = 0;

  constexpr Places(Place place) : mask(1U << static_cast<unsigned>(place)) {}
};

constexpr Places operator|(Places places, Place place) {
  places.mask |= Places{place}.mask;
  return places;
}
constexpr Places operator|(Place a, Place b) { return Places{a} | b; }

/// Whether the slot is the lane mask of a `v_cmpx` that writes only `exec`.
constexpr bool is_dropped(const Slot& slot, const Target& target) {
  return slot.kind == SlotKind::lane_mask && slot.is_optional() && target.has(Feature::cmpx_exec_only);
}

constexpr bool has_slots_of_signature(const Instruction& instruction) {
  const Signature& x = signature(instruction.opcode);
  if (instruction.form == Form::vopd) {
    const Signature& y = signature(instruction.fields.vopd.y);
    return instruction.definition_count == x.definition_count + y.definition_count &&
           instruction.operand_count == x.operand_count + y.operand_count;
  }
  return instruction.definition_count == x.definition_count &&
         instruction.slot_count() <= InlineInstruction::capacity &&
         (x.is_variadic() ? instruction.operand_count >= x.operand_count
                          : instruction.operand_count == x.operand_count);
}

/// An atomic that returns in its data registers names them once.
constexpr bool returns_in_data(const Signature& slots) {
  return slots.definition_count != 0 && slots.definition(0).is_optional() && slots.tied_operand() >= 0 &&
         !slots.operand(static_cast<std::size_t>(slots.tied_operand())).is_implicit();
}

/// Makes `instruction` what `make_instruction(opcode)` would give, without a copy.
constexpr void reset(InlineInstruction& instruction, Opcode opcode) {
  const Signature& slots = signature(opcode);
  instruction.opcode = opcode;
  instruction.form = Form::base;
  instruction.promises = 0;
  instruction.definition_count = slots.definition_count;
  instruction.operand_count = slots.operand_count;
  instruction.origin = 0;
  instruction.fields = default_fields(opcode);
  Operand* const first = instruction.slot_data;
  for (std::size_t i = 0; i < Signature::capacity; ++i) first[i] = {};
}

/// The slots from `first` up to `end`, as a set with a bit for each.
constexpr std::uint32_t slots_between(std::size_t first, std::size_t end) { return (1U << end) - (1U << first); }
constexpr std::size_t first_slot(std::uint32_t slots) { return static_cast<std::size_t>(std::countr_zero(slots)); }

/// Which slot of a signature is at each place.
struct SlotMap {
  std::uint32_t occupied = 0;  ///< A set of places.
  // Sets of slots.
  std::uint16_t implicit = 0;
  std::uint16_t halves = 0;             ///< Those that could be half a register.
  std::uint16_t literal = 0;            ///< That of `Role::literal`.
  std::uint8_t indices[place_count]{};  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.

  constexpr SlotMap() = default;

  constexpr SlotMap(const Signature& slots, bool has_immediate_field) {
    Place source = Place::src0;
    for (unsigned i = 0, count = slots.definition_count + slots.operand_count; i < count; ++i) {
      const Slot& slot = slots.slot_data[i];
      const auto bit = static_cast<std::uint16_t>(1U << i);
      if ((slot.type <= Type::bf16 && slot.kind < SlotKind::immediate) || (slot.traits & trait::true16_half) != 0)
        halves |= bit;
      if ((slot.traits & trait::implicit) != 0) {
        implicit |= bit;
      } else if (i < slots.definition_count) {
        put(i == 0 ? Place::result : Place::carry_out, i);
      } else if (slot.role == Role::literal) {
        literal = bit;
      } else if (slot.role >= Role::address && slot.role <= Role::data1) {
        Place named = Place::address + (static_cast<unsigned>(slot.role) - static_cast<unsigned>(Role::address));
        while (named >= Place::data && (occupied & Places{named}.mask) != 0) named = named + 1;
        put(named, i);
      } else if (has_immediate_field && slot.kind >= SlotKind::immediate) {
        put(Place::immediate, i);
      } else {
        put(source, i);
        source = source + 1;
      }
    }
  }

  /// That of VOPD, whose halves each have one result. X has `x_operands` more slots.
  constexpr SlotMap(const SlotMap& x, const SlotMap& y, unsigned x_operands) {
    const auto joined = [x_operands](unsigned of_x, unsigned of_y) {
      return static_cast<std::uint16_t>(of_x >> 1U << 2U | of_y >> 1U << (2 + x_operands));
    };
    implicit = joined(x.implicit, y.implicit);
    literal = joined(x.literal, y.literal);
    put(Place::result, 0);
    put(Place::y_result, 1);
    for (unsigned i = 0; i < 3; ++i) {
      const Place source = Place::src0 + i;
      if ((x.occupied & Places{source}.mask) != 0) put(source, x.index(source) + 1);
      if ((y.occupied & Places{source}.mask) != 0) put(Place::y_src0 + i, y.index(source) + 1 + x_operands);
    }
  }

  constexpr unsigned index(Place place) const { return indices[static_cast<unsigned>(place)]; }

 private:
  constexpr void put(Place place, unsigned index) {
    occupied |= 1U << static_cast<unsigned>(place);
    indices[static_cast<unsigned>(place)] = static_cast<std::uint8_t>(index);
  }
};

template <const Signature& Slots, bool HasImmediateField>
inline constexpr SlotMap slot_map{Slots, HasImmediateField};

/// By opcode. Opcodes with one signature share a map, which is computed once.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr const SlotMap* slot_maps[] = {
#define GPUIR_OP(name, format, signature, ...) \
  &slot_map<signatures::signature,             \
            Format::format == Format::sopk || Format::format == Format::sopp || Format::format == Format::smem>,
#include "gpuir/amd/opcodes/all.inc"
};

/// The instruction that is being encoded, decoded, printed or parsed.
class Subject {
 public:
  constexpr Subject(const Instruction& instruction, const Target& target) : instruction(instruction), target(target) {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  const Instruction& instruction;
  const Target& target;

  /// Call it once the opcode, or both opcodes of VOPD, and the counts of slots are known.
  constexpr void find_places() {
    row_ = &amd::info(instruction.opcode);
    cell_ = cell(instruction.opcode, target);
    format_ = format_of(*row_, cell_);
    map_ = slot_maps[static_cast<std::size_t>(instruction.opcode)];
    described_ = row_->signature.slot_data;
    if (instruction.form == Form::vopd || format_ == Format::mimg) join_slots();
  }

  /// Whether the instruction can run on the target. Some opcodes exist only as a half of VOPD.
  constexpr bool is_on_target() const {
    return instruction.form == Form::vopd ? target.has(Feature::vopd) : cell_ != no;
  }
  /// The opcode's number within `format()`.
  constexpr unsigned base_number() const { return cell_ & (moved - 1U); }
  constexpr const SlotMap& map() const { return *map_; }

  constexpr const OpcodeInfo& info() const { return *row_; }
  /// The format of `Form::base` on this target.
  constexpr Format format() const { return format_; }
  constexpr const Slot& slot(std::size_t index) const { return described_[index]; }

  /// Whether the signature has a slot there, used or not.
  constexpr bool has(Places places) const { return (map_->occupied & places.mask) != 0; }
  constexpr std::uint32_t occupied(std::uint32_t places) const { return map_->occupied & places; }
  constexpr std::size_t index(Place place) const { return map_->index(place); }
  /// `Operand{}` if there is no such slot.
  constexpr Operand operand(Place place) const { return has(place) ? instruction.slot_data[index(place)] : Operand{}; }
  constexpr unsigned source_count() const {
    unsigned count = 0;
    while (count < 5 && has(Place::src0 + count)) ++count;
    return count;
  }

  /// Whether the words are those of VOP1, VOP2 or VOPC, perhaps with SDWA or DPP.
  constexpr bool is_short_valu() const {
    const Form form = instruction.form;
    return format_ >= Format::vop1 && format_ <= Format::vopc && form != Form::vop3 && form < Form::vop3_dpp16;
  }

 private:
  /// For an instruction whose own signature does not describe all its slots: VOPD, or an image with several addresses.
  struct Joined {
    SlotMap map;
    Slot slots[InlineInstruction::capacity];  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.
  };

  [[gnu::noinline]] constexpr void join_slots() {
    Joined& joined = *std::construct_at(&room_.joined);
    describe_slots(instruction, joined.slots);
    described_ = joined.slots;
    if (instruction.form != Form::vopd) return;
    joined.map = {*map_, *slot_maps[static_cast<std::size_t>(instruction.fields.vopd.y)],
                  row_->signature.operand_count};
    map_ = &joined.map;
  }

  const OpcodeInfo* row_ = nullptr;
  const SlotMap* map_ = nullptr;
  const Slot* described_ = nullptr;
  std::uint16_t cell_ = no;
  Format format_{};
  /// Left uninitialised until it is needed.
  union Room {
    constexpr Room() : nothing() {}
    char nothing;
    Joined joined;
  } room_;
};

/// The bit of `op_sel` that picks the half of the operand at `place`.
constexpr unsigned half_bit(Place place) {
  return place == Place::result ? 8 : 1U << (static_cast<unsigned>(place) - static_cast<unsigned>(Place::src0));
}
inline constexpr std::array places_with_halves{Place::result, Place::src0, Place::src1, Place::src2};

/// Fills in the slots that neither the words nor the text give. The others, and the fields, must be final.
constexpr void fill_implicit_slots(Instruction& instruction, const Subject& subject, WaveSize wave) {
  const std::size_t first_of_y = instruction.definition_count + subject.info().signature.operand_count;
  for (std::uint32_t slots = subject.map().implicit; slots != 0; slots &= slots - 1) {
    const std::size_t i = first_slot(slots);
    const Slot& slot = subject.slot(i);
    if (slot.fixed == Fixed::none) {
      const bool of_y = instruction.form == Form::vopd && i >= first_of_y;
      const Operand twin = slot.has(trait::write_back) ? instruction.operand(0) : instruction.definition(of_y ? 1 : 0);
      instruction.slot_data[i] = twin.with_modifiers(0);
    } else if (!slot.is_optional() || reads_optional_m0(instruction, subject.target)) {
      instruction.slot_data[i] = physical(slot.fixed_register(), slot.dwords(wave));
    }
  }
}

}  // namespace gpuir::amd::detail::codec
