#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/amd/instruction.hpp"

// What an instruction reads and writes without naming it.
namespace gpuir::amd {

/// Bits of `ImplicitRegisters`.
namespace implicit {
using Registers = std::uint8_t;
inline constexpr Registers scc = 1;
inline constexpr Registers vcc = 2;
inline constexpr Registers m0 = 4;
inline constexpr Registers exec = 8;
inline constexpr Registers flat_scratch = 16;  ///< The base of scratch memory, whether or not it can be an operand.
inline constexpr Registers mode = 32;          ///< Rounding, denormals and the rest of MODE.
}  // namespace implicit

struct ImplicitRegisters {
  implicit::Registers read = 0;
  implicit::Registers written = 0;

  friend constexpr bool operator==(ImplicitRegisters, ImplicitRegisters) = default;
};

namespace detail {
/// Reads and writes of a chosen lane ignore which lanes are active.
constexpr bool is_masked(Opcode opcode) {
  const Format format = info(opcode).format;
  if (opcode == Opcode::v_readlane_b32 || opcode == Opcode::v_writelane_b32) return false;
  return format >= Format::vop1 && format != Format::smem;
}

constexpr bool is_float_atomic_in_lds(const OpcodeInfo& row) {
  const std::string_view name = row.name;
  return row.format == Format::ds && (name.ends_with("f16") || name.ends_with("f32") || name.ends_with("f64"));
}

constexpr ImplicitRegisters use_of_mode(const Instruction& instruction) {
  using enum Opcode;
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const Slot& slot = slot_of(instruction, i);
    if (is_float(slot.type)) return {implicit::mode, 0};
    if (slot.role == Role::hardware_register &&
        unpack_hardware_register(instruction.slot_data[i].bits()).id == hwreg::mode) {
      return {implicit::mode, instruction.opcode == s_getreg_b32 ? implicit::Registers{} : implicit::mode};
    }
  }
  for (const Opcode setter : {s_round_mode, s_denorm_mode, s_set_gpr_idx_on, s_set_gpr_idx_off, s_setvskip}) {
    if (instruction.opcode == setter) return {implicit::mode, implicit::mode};
  }
  return {is_float_atomic_in_lds(info(instruction.opcode)) ? implicit::mode : implicit::Registers{}, 0};
}
}  // namespace detail

/// The registers of the instruction's implicit slots, and those that have no slot: the `exec` that masks a vector
/// instruction, the base of scratch memory, and MODE. A write to part of MODE also counts as a read.
constexpr ImplicitRegisters implicit_registers(const Instruction& instruction) {
  if (is_pseudo(instruction.opcode)) return {};
  ImplicitRegisters found = detail::use_of_mode(instruction);
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const Fixed fixed = slot_of(instruction, i).fixed;
    if (fixed == Fixed::none || instruction.slot_data[i].is_none()) continue;
    (i < instruction.definition_count ? found.written : found.read) |= fixed == Fixed::scc   ? implicit::scc
                                                                       : fixed == Fixed::vcc ? implicit::vcc
                                                                       : fixed == Fixed::m0  ? implicit::m0
                                                                                             : implicit::exec;
  }
  const Format format = info(instruction.opcode).format;
  if (detail::is_masked(instruction.opcode)) found.read |= implicit::exec;
  if (format == Format::flat || format == Format::scratch || name(instruction.opcode).starts_with("s_scratch_")) {
    found.read |= implicit::flat_scratch;
  }
  return found;
}

/// Whether the instruction changes the registers of `instruction.slots()[index]`: a definition, or the origin and the
/// direction of a ray that GFX12's wide intersections transform.
constexpr bool writes_slot(const Instruction& instruction, std::size_t index) {
  if (index < instruction.definition_count) return !instruction.slot_data[index].is_none();
  const Opcode opcode = instruction.opcode;
  if (opcode != Opcode::image_bvh8_intersect_ray && opcode != Opcode::image_bvh_dual_intersect_ray) return false;
  const auto node = static_cast<std::size_t>(signature(opcode).find_operand(Role::address));
  const std::size_t part = index - instruction.definition_count - node;
  return part == 2 || part == 3;
}

}  // namespace gpuir::amd
