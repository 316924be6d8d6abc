#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// One more than the highest register of each file that a program names.
struct RegisterUse {
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;
};

RegisterUse register_use(const Program& program);

/// How many waves of a program fit on one SIMD, by its registers and LDS.
unsigned waves_per_simd(const Program& program, const RegisterUse& use);

/// The same by its VGPRs and AGPRs alone.
unsigned waves_by_vgprs(const Program& program, const RegisterUse& use);

/// The most VGPRs or SGPRs with which `waves` waves fit on one SIMD.
unsigned vgprs_for_waves(const Program& program, unsigned waves);
unsigned sgprs_for_waves(const Program& program, unsigned waves);

/// What each of `waves` waves gets of a SIMD's vector registers, which on CDNA2 and later include the AGPRs.
unsigned vector_file_share(const Program& program, unsigned waves);

/// The fewest waves on one SIMD with which a whole workgroup fits on a compute unit.
unsigned least_waves(const Program& program);

inline bool spans_two_units(const Program& program) {
  return program.kernel.workgroup_processor_mode && program.target().has(Feature::workgroup_processor);
}

/// Whether LDS limits the waves, and two compute units together hold one more workgroup than they do apart.
bool gains_from_two_units(const Program& program);

}  // namespace gpuir::amd::detail
