#pragma once

#include <span>
#include <string_view>

#include "gpuir/passes/ir3/compile.hpp"

namespace gpuir::ir3::detail {

struct MachinePass {
  std::string_view name;
  std::string_view summary;
  Stage input;
  Status (*run)(Program&, const CompileOptions&);
  bool is_optional = false;  ///< The code is right without it.
};

/// Every pass from SSA form to code that can be encoded, in order.
std::span<const MachinePass> machine_passes();

}  // namespace gpuir::ir3::detail
