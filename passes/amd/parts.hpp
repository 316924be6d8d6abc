// VGPR values of one or two bytes, which can share a register.
//
// Before allocation an instruction sees such a value at byte 0. Afterwards a copy or a phi names the byte where it
// is, and any other instruction names the whole register and selects the byte by SDWA or `op_sel`.
#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// The SDWA select of one or two bytes.
constexpr Select select_of(unsigned byte, unsigned bytes) {
  return static_cast<Select>(bytes == 1 ? byte : static_cast<unsigned>(Select::word0) + byte / 2);
}

/// Whether an instruction that is not yet allocated looks for a part anywhere but at byte 0.
bool selects_beyond_part(const Instruction& instruction);

/// Gives the class v2b to the VGPR values of which only the low 16 bits are ever defined and read. It does nothing, and
/// says so, unless that lowers an estimate of the peak pressure by more than `cost` registers.
bool narrow_halves(Program& program, unsigned cost);

/// Whether a slot of a real instruction reads or defines nothing but the low half of a VGPR, or less.
bool is_low_half(const Instruction& instruction, std::size_t slot);

}  // namespace gpuir::amd::detail
