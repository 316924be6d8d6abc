#include "gpuir/passes/amd/abi.hpp"

#include "gpuir/passes/amd/occupancy.hpp"

namespace gpuir::amd {

object::KernelDescriptor detail::launch_descriptor(const Program& program) {
  const Target& target = program.target();
  const Kernel& kernel = program.kernel;
  const FloatMode& mode = program.properties.float_mode;
  object::KernelDescriptor descriptor = object::default_descriptor(target, program.wave());
  descriptor.group_segment_fixed_size = kernel.lds_bytes;
  descriptor.private_segment_fixed_size = kernel.scratch_bytes;
  descriptor.enable_private_segment = kernel.scratch_bytes != 0 ? 1 : 0;

  // What scratch needs is always asked for, so that the other inputs stay where they are if registers spill later.
  if (!target.has(Feature::architected_flat_scratch)) {
    (target.has(Feature::global) ? descriptor.user_sgpr_flat_scratch_init
                                 : descriptor.user_sgpr_private_segment_buffer) = 1;
  }
  descriptor.user_sgpr_kernarg_segment_ptr = 1;
  descriptor.system_sgpr_workgroup_id_x = 1;
  descriptor.system_sgpr_workgroup_id_y = 1;
  descriptor.system_sgpr_workgroup_id_z = 1;
  descriptor.system_vgpr_workitem_id = kernel.workgroup_size[2] != 1 ? 2 : kernel.workgroup_size[1] != 1 ? 1 : 0;
  object::assign_user_sgprs(descriptor, target);

  descriptor.float_round_mode_32 = static_cast<std::uint32_t>(mode.round32);
  descriptor.float_round_mode_16_64 = static_cast<std::uint32_t>(mode.round16_64);
  descriptor.float_denorm_mode_32 = static_cast<std::uint32_t>(mode.denormals32);
  descriptor.float_denorm_mode_16_64 = static_cast<std::uint32_t>(mode.denormals16_64);
  if (target.generation < Generation::gfx12) {
    descriptor.ieee_mode = mode.ieee ? 1 : 0;
    descriptor.dx10_clamp = mode.dx10_clamp ? 1 : 0;
  }
  descriptor.workgroup_processor_mode = detail::spans_two_units(program) ? 1 : 0;
  return descriptor;
}

KernelInputs kernel_inputs(const Program& program) {
  const object::KernelDescriptor descriptor = detail::launch_descriptor(program);
  const object::InputSgprs sgprs = object::input_sgprs(descriptor, program.target());
  KernelInputs inputs{reg::sgpr(*sgprs.kernarg_segment_ptr), {}, descriptor.system_vgpr_workitem_id + 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sgprs.workgroup_id[axis]) inputs.workgroup_id[axis] = reg::sgpr(*sgprs.workgroup_id[axis]);
  }
  return inputs;
}

}  // namespace gpuir::amd
