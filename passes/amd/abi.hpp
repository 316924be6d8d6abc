#pragma once

#include <array>
#include <optional>

#include "gpuir/amd/program.hpp"
#include "gpuir/object/kernel_descriptor.hpp"

namespace gpuir::amd {

/// Where the inputs of a compiled kernel are when it starts. `p_start` pins values to these registers.
struct KernelInputs {
  Register arguments;  ///< Two SGPRs that point to the kernel arguments.
  /// With `Feature::architected_sgprs` there are none: x is in `ttmp9`, and y and z are the halves of `ttmp7`.
  std::array<std::optional<Register>, 3> workgroup_id;
  /// How many of the local ids x, y, z arrive: in `v0` on, or with `Feature::packed_thread_ids` ten bits each in `v0`.
  unsigned local_ids = 1;
};

/// They depend on the target, the wave size and the workgroup size alone.
KernelInputs kernel_inputs(const Program& program);

namespace detail {
/// The kernel descriptor without its register counts.
object::KernelDescriptor launch_descriptor(const Program& program);
}  // namespace detail

}  // namespace gpuir::amd
