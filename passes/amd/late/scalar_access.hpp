#pragma once

#include "gpuir/amd/instruction.hpp"

namespace gpuir::amd::detail::late {

/// A set of the registers from `s0` to `exec_hi`, with `scc` in the place of `null`.
__extension__ using Scalars = unsigned __int128;

namespace scalars {
inline constexpr Scalars all = ~Scalars{0};
inline constexpr Scalars scc = Scalars{1} << reg::null.index();
inline constexpr Scalars vcc = Scalars{3} << reg::vcc.index();
inline constexpr Scalars exec = Scalars{3} << reg::exec.index();
}  // namespace scalars

/// Empty for anything but such a register, or a flag that stands for one.
[[gnu::always_inline]] inline Scalars scalars_of(Operand operand) {
  const unsigned index = operand.reg().index();
  if (index >= reg::vgpr(0).index() || index == reg::null.index()) return 0;
  if (index <= reg::exec_hi.index()) return Scalars{(1U << operand.dwords()) - 1} << index;
  if (index == reg::scc.index()) return scalars::scc;
  if (index == reg::vccz.index()) return scalars::vcc;
  return index == reg::execz.index() ? scalars::exec : 0;
}

/// What an instruction may read, named or not, and what it replaces.
struct ScalarAccess {
  Scalars reads = 0;
  Scalars writes = 0;

  Scalars live_before(Scalars live_after) const { return (live_after & ~writes) | reads; }
};

inline ScalarAccess scalar_access(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  ScalarAccess access;
  for (const Operand operand : instruction.operands()) access.reads |= scalars_of(operand);
  for (const Operand definition : instruction.definitions()) access.writes |= scalars_of(definition);
  if (!is_salu(row.format)) {
    if (row.format != Format::smem) access.reads |= scalars::exec;
  } else if (row.has(flag::side_effects | flag::relative)) {
    const bool is_handled = instruction.opcode == Opcode::s_trap || instruction.opcode == Opcode::s_sethalt;
    access.reads |= is_handled || row.has(flag::relative) ? scalars::all : scalars::exec;
    if (row.has(flag::relative)) access.writes = scalars::all;
  }
  return access;
}

}  // namespace gpuir::amd::detail::late
