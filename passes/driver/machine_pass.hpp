#pragma once

#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/core/stage.hpp"

namespace gpuir::detail {

/// A row of a back end's pipeline.
template <class Program, class Options>
struct MachinePass {
  std::string_view name;
  std::string_view summary;
  MachineStage input;
  Status (*run)(Program&, const Options&);
  bool is_optional = false;  ///< The code is right without it.
};

/// As `MachinePass::run`, a pass that takes no options,
template <auto Pass, class Program, class Options>
Status fallible(Program& program, const Options& /*options*/) {
  return Pass(program);
}

/// and one that also cannot fail.
template <auto Pass, class Program, class Options>
Status infallible(Program& program, const Options& /*options*/) {
  Pass(program);
  return {};
}

}  // namespace gpuir::detail
