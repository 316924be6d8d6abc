#pragma once

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd {

/// Inserts the nops and dependency waits that the target's pipeline hazards need in a physical, lowered program.
///
/// Run it after `insert_waits`: waits count towards the distance between instructions, and end some hazards.
Status insert_hazard_cures(Program& program);

}  // namespace gpuir::amd
