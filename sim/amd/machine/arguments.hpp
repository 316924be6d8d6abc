#pragma once

#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/simulator.hpp"

namespace gpuir::sim::amd::detail {

/// Maps the dispatch's buffers into `memory`, and lays out the kernel's arguments as its metadata asks.
Result<Launch> bind_arguments(const object::Kernel& kernel, const Dispatch& dispatch, Memory& memory);

}  // namespace gpuir::sim::amd::detail
