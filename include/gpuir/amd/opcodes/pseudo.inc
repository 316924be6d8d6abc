// Pseudo instructions take any number of slots, and are lowered before encoding.

GPUIR_PSEUDO(p_start,         side_effects)  // Defines the pinned inputs.
GPUIR_PSEUDO(p_phi,           plain)         // One operand for each logical predecessor.
GPUIR_PSEUDO(p_linear_phi,    plain)         // One operand for each linear predecessor.
GPUIR_PSEUDO(p_parallel_copy, plain)
GPUIR_PSEUDO(p_create_vector, plain)
GPUIR_PSEUDO(p_split_vector,  plain)
GPUIR_PSEUDO(p_logical_end,   side_effects)  // The block's per-lane work ends here; changes of exec follow.
GPUIR_PSEUDO(p_use,           side_effects)  // Keeps its operands alive.
GPUIR_PSEUDO(p_spill,         side_effects)  // Stores operand 0 in the slot that operand 1 numbers.
GPUIR_PSEUDO(p_reload,        plain)         // Loads the slot that operand 0 numbers.
GPUIR_PSEUDO(p_constant_address, plain)      // Defines the address of the kernel's constant data, and scc.
GPUIR_PSEUDO(p_refused,       side_effects)  // Takes the place of an instruction that a builder refused. Never legal.
GPUIR_PSEUDO(p_whole_wave_begin, side_effects)  // VGPR values defined from here on may be written in inactive lanes,
GPUIR_PSEUDO(p_whole_wave_end,   side_effects)  // up to here. They get registers of their own, and stay in their block.
