#pragma once

#include <climits>

namespace gpuir::ir3 {

/// A shader never gets more registers than its workgroup can run with. These can lower that budget.
struct AllocationOptions {
  unsigned registers = UINT_MAX;  ///< Of 32 bits, for each fiber; rounded down to whole vec4.
  unsigned waves = 0;             ///< Leave registers for this many waves on a core.
  bool spill = true;              ///< If not, a program that does not fit is an error at the place of highest pressure.
};

}  // namespace gpuir::ir3
