// The optional passes on lowered programs. None changes what a program computes. All leave alone a program that
// places its own `s_clause` or `s_delay_alu`, indexes registers by mode, or branches otherwise than to its labels.
#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd {

/// Rewrites a few instructions at a time, where the registers that they got allow it. Before `insert_waits`.
void rewrite_locally(Program& program);

/// Joins each wait with one that follows soon. After `insert_waits`.
void merge_waits(Program& program);

/// Makes one VOPD instruction of two independent ones, from GFX11 on in wave32. Before `insert_hazard_cures`.
void pair_instructions(Program& program);

/// On RDNA, fills the time until an ALU result is ready with later instructions. Before `insert_hazard_cures`.
void reorder_for_latency(Program& program);

/// From GFX10 on, puts `s_clause` before each run of like loads. After `insert_hazard_cures`.
void form_clauses(Program& program);

/// From GFX11 on, tells the hardware by `s_delay_alu` what would stall the ALU. After all other passes.
void insert_alu_delays(Program& program);

}  // namespace gpuir::amd
