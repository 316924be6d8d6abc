#pragma once

#include <optional>

#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/tools/options.hpp"

namespace gpuir::tools {

/// What the flags say of an AMD driver's ABI; nothing if none of them is given.
std::optional<amd::DriverAbi> driver_abi(const DriverFlags& flags);

}  // namespace gpuir::tools
