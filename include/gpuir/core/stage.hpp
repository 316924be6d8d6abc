#pragma once

#include <cstdint>

namespace gpuir {

/// How far a program has come, which decides what must hold of it. Each instruction set calls it `Stage`.
enum class MachineStage : std::uint8_t {
  ssa,        ///< Each value is defined once, and its definition dominates its uses.
  allocated,  ///< Each value has a register; copies may define it again.
  lowered,    ///< As `allocated`, with no pseudo instruction: ready for the encoder.
};

}  // namespace gpuir
