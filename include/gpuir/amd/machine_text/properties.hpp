#pragma once

#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/amd/program.hpp"

// The lines of machine IR text that are not code.
namespace gpuir::amd::detail::text {

inline constexpr auto rounding_names = words("nearest_even", "up", "down", "toward_zero");
inline constexpr auto denormal_names = words("flush", "keep_inputs", "keep_outputs", "keep");
inline constexpr auto flag_names = words("off", "on");
inline constexpr auto argument_kind_names =
    words("buffer", "value", "workgroup_count_x", "workgroup_count_y", "workgroup_count_z");

/// Calls `visit(name, member, value names)` for each property that is one number or one word.
template <class SomeProgram, class Visit>
void for_each_setting(SomeProgram& program, Visit visit) {
  auto& mode = program.properties.float_mode;
  visit("stage", program.properties.stage, stage_names);
  visit("round32", mode.round32, rounding_names);
  visit("round16_64", mode.round16_64, rounding_names);
  visit("denormals32", mode.denormals32, denormal_names);
  visit("denormals16_64", mode.denormals16_64, denormal_names);
  visit("ieee", mode.ieee, flag_names);
  visit("dx10_clamp", mode.dx10_clamp, flag_names);
  visit("lds_bytes", program.kernel.lds_bytes, Names{});
  visit("scratch_bytes", program.kernel.scratch_bytes, Names{});
  visit("workgroup_processor_mode", program.kernel.workgroup_processor_mode, flag_names);
  visit("sgpr_spills", program.properties.sgpr_spills, Names{});
  visit("vgpr_spills", program.properties.vgpr_spills, Names{});
}

}  // namespace gpuir::amd::detail::text
