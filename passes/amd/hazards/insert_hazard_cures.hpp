#pragma once

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd {

struct HazardOptions {
  /// Whether the code may run with XNACK replay on a target that has it. Only an object marked `xnack-` may not.
  bool xnack = true;
};

/// Inserts the nops and dependency waits that the target's pipeline hazards need in a physical, lowered program.
///
/// Run it after `insert_waits`: waits count towards the distance between instructions, and end some hazards.
/// It is an error if the program has a hazard that only other registers could cure.
Status insert_hazard_cures(Program& program, const HazardOptions& options = {});

}  // namespace gpuir::amd
