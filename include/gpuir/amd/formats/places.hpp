#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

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

/// Whether the instruction can run on the target. Some opcodes exist only as a half of VOPD.
constexpr bool is_on_target(const Instruction& instruction, const Target& target) {
  return instruction.form == Form::vopd ? target.has(Feature::vopd) : exists(instruction.opcode, target);
}

/// An atomic that returns in its data registers names them once.
constexpr bool returns_in_data(const Signature& slots) {
  return slots.definition_count != 0 && slots.definition(0).is_optional() && slots.tied_operand() >= 0 &&
         !slots.operand(static_cast<std::size_t>(slots.tied_operand())).is_implicit();
}

/// Makes `instruction` what `make_instruction(opcode)` would give, without a copy.
constexpr void reset(InlineInstruction& instruction, Opcode opcode) {
  const Signature& slots = signature(opcode);
  static_cast<Instruction&>(instruction) = {opcode,
                                            Form::base,
                                            0,
                                            slots.definition_count,
                                            slots.operand_count,
                                            0,
                                            default_fields(opcode),
                                            instruction.slot_data};
  for (Operand& slot : instruction.slots()) slot = {};
}

/// The instruction that is being encoded, decoded, printed or parsed.
class Subject {
 public:
  constexpr Subject(const Instruction& instruction, const Target& target) : instruction(instruction), target(target) {}

  const Instruction& instruction;
  const Target& target;

  /// Call it once the opcode, or both opcodes of VOPD, and the counts of slots are known.
  constexpr void find_places() {
    row_ = &amd::info(instruction.opcode);
    format_ = amd::format(instruction.opcode, target);
    occupied_ = 0;
    const Signature& x = row_->signature;
    place(x, 0, instruction.definition_count, Place::result);
    if (instruction.form != Form::vopd) return;
    place(signature(instruction.fields.vopd.y), x.definition_count, instruction.definition_count + x.operand_count,
          Place::y_result);
  }

  constexpr const OpcodeInfo& info() const { return *row_; }
  /// The format of `Form::base` on this target.
  constexpr Format format() const { return format_; }
  [[gnu::always_inline]] constexpr const Slot& slot(std::size_t index) const {
    return instruction.form == Form::vopd ? slot_of(instruction, index) : row_->signature.slot(index);
  }

  /// Whether the signature has a slot there, used or not.
  constexpr bool has(Places places) const { return (occupied_ & places.mask) != 0; }
  constexpr std::uint32_t occupied(std::uint32_t places) const { return occupied_ & places; }
  constexpr std::size_t index(Place place) const { return indices_[static_cast<std::size_t>(place)]; }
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
  constexpr void put(Place place, std::size_t index) {
    occupied_ |= Places{place}.mask;
    indices_[static_cast<std::size_t>(place)] = static_cast<std::uint8_t>(index);
  }

  constexpr void place(const Signature& slots, std::size_t first_definition, std::size_t first_operand, Place result) {
    Place source = result == Place::result ? Place::src0 : Place::y_src0;
    for (std::size_t i = 0; i < slots.definition_count && !slots.definition(i).is_implicit(); ++i) {
      put(i == 0 ? result : Place::carry_out, first_definition + i);
    }
    const bool has_immediate_field = format_ == Format::sopk || format_ == Format::sopp || format_ == Format::smem;
    for (std::size_t i = 0; i < slots.operand_count; ++i) {
      const Slot& slot = slots.operand(i);
      if (slot.is_implicit() || slot.role == Role::literal) continue;
      if (slot.role >= Role::address && slot.role <= Role::data1) {
        Place named = Place::address + (static_cast<unsigned>(slot.role) - static_cast<unsigned>(Role::address));
        while (named >= Place::data && has(named)) named = named + 1;
        put(named, first_operand + i);
      } else if (has_immediate_field && (slot.kind == SlotKind::immediate || slot.kind == SlotKind::label)) {
        put(Place::immediate, first_operand + i);
      } else {
        put(source, first_operand + i);
        source = source + 1;
      }
    }
  }

  const OpcodeInfo* row_ = nullptr;
  Format format_{};
  std::uint32_t occupied_ = 0;
  std::array<std::uint8_t, place_count> indices_{};
};

/// The bit of `op_sel` that picks the half of the operand at `place`.
constexpr unsigned half_bit(Place place) {
  return place == Place::result ? 8 : 1U << (static_cast<unsigned>(place) - static_cast<unsigned>(Place::src0));
}
inline constexpr std::array places_with_halves{Place::result, Place::src0, Place::src1, Place::src2};

/// Fills in the slots that neither the words nor the text give. The others, and the fields, must be final.
constexpr void fill_implicit_slots(Instruction& instruction, const Subject& subject, WaveSize wave) {
  const std::size_t first_of_y = instruction.definition_count + subject.info().signature.operand_count;
  for (std::size_t i = 0, count = instruction.slot_count(); i < count; ++i) {
    const Slot& slot = subject.slot(i);
    if (!slot.is_implicit()) continue;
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
