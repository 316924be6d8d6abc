// How many registers a shader may have. All counts here are of 32-bit registers for each fiber.
#pragma once

#include <algorithm>

#include "gpuir/ir3/occupancy.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/passes/ir3/options.hpp"

namespace gpuir::ir3::detail {

inline unsigned waves_in_workgroup(const Kernel& kernel) {
  const auto [x, y, z] = kernel.workgroup_size;
  return std::max((x * y * z + kernel.wave_size - 1) / kernel.wave_size, 1U);
}

/// The waves that must fit on a core at once, or the workgroup hangs at a barrier.
inline unsigned least_waves(const Program& program) {
  const auto has_barrier = [](const Block& block) {
    return std::ranges::count(block.instructions, Opcode::bar, &Instruction::opcode) != 0;
  };
  return std::ranges::any_of(program.blocks, has_barrier) ? waves_in_workgroup(program.kernel) : 1;
}

/// By registers and local memory.
inline unsigned waves_with(const Program& program, unsigned registers) {
  constexpr unsigned local_granule = 1024;
  const Kernel& kernel = program.kernel;
  const unsigned waves = resident_waves(program.target(), (registers + 3) / 4, kernel.wave_size, kernel.branch_stack);
  const unsigned granules = (kernel.local_bytes + local_granule - 1) / local_granule;
  if (granules == 0) return waves;
  return std::min(waves, Target::local_bytes / local_granule / granules * waves_in_workgroup(kernel));
}

/// The most with which so many waves, and at least one, fit.
inline unsigned registers_for(const Program& program, unsigned waves) {
  unsigned registers = reg::general_count;
  while (registers > 0 && waves_with(program, registers) < std::max(waves, 1U)) registers -= 4;
  return registers;
}

inline unsigned register_budget(const Program& program, const AllocationOptions& options) {
  return std::min(options.registers / 4 * 4, registers_for(program, std::max(options.waves, least_waves(program))));
}

}  // namespace gpuir::ir3::detail
