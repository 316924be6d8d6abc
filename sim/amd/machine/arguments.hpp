#pragma once

#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/machine/resources.hpp"
#include "gpuir/sim/amd/simulator.hpp"

namespace gpuir::sim::amd::detail {

/// Lays out the kernel's arguments as its metadata asks.
Result<Launch> bind_arguments(const object::Kernel& kernel, const Dispatch& dispatch, Resources& resources);

}  // namespace gpuir::sim::amd::detail
