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
  const Register first = operand.reg();
  if (first >= reg::vgpr(0) || first == reg::null) return 0;
  if (first < reg::exec_hi + 1) return Scalars{(1U << operand.dwords()) - 1} << first.index();
  if (first == reg::scc) return scalars::scc;
  if (first == reg::vccz) return scalars::vcc;
  return first == reg::execz ? scalars::exec : 0;
}

/// What an instruction may read, named or not, and what it replaces.
struct ScalarAccess {
  Scalars reads = 0;
  Scalars writes = 0;

  Scalars live_before(Scalars live_after) const { return (live_after & ~writes) | reads; }
};

}  // namespace gpuir::amd::detail::late
