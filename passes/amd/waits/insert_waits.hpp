#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd {

struct WaitOptions {
  /// Wait for every memory instruction right after it. If that changes a result, a wait was missing.
  bool force = false;
  /// A promise that no `flat_` instruction reaches LDS, so that they return in order and count in vmcnt alone.
  bool flat_is_global = false;
};

/// Inserts the counter waits that a physical, lowered program needs, keeping those that it has.
///
/// It sees dependencies through registers, and finishes LDS accesses before a barrier. For any other order of memory,
/// as for a fence, emit the wait yourself.
/// Control flow is read from the branch instructions and the order of the blocks.
void insert_waits(Program& program, const WaitOptions& options = {});

}  // namespace gpuir::amd
