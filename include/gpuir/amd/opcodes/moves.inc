// Opcodes whose GFX9 cell says `moved`: the number on the targets that have the feature.

//         name                        feature  number
GPUIR_MOVE(v_mul_dx9_zero_f32,         cdna2,   e64|0x2a1)
GPUIR_MOVE(scratch_load_lds_u8,        cdna3,   0x26)
GPUIR_MOVE(scratch_load_lds_i8,        cdna3,   0x27)
GPUIR_MOVE(scratch_load_lds_u16,       cdna3,   0x28)
GPUIR_MOVE(scratch_load_lds_i16,       cdna3,   0x29)
GPUIR_MOVE(scratch_load_lds_b32,       cdna3,   0x2a)
GPUIR_MOVE(global_load_lds_u8,         cdna3,   0x26)
GPUIR_MOVE(global_load_lds_i8,         cdna3,   0x27)
GPUIR_MOVE(global_load_lds_u16,        cdna3,   0x28)
GPUIR_MOVE(global_load_lds_i16,        cdna3,   0x29)
GPUIR_MOVE(global_load_lds_b32,        cdna3,   0x2a)
GPUIR_MOVE(v_mfma_f32_32x32x4_2b_bf16, cdna3,   0x5d)
GPUIR_MOVE(v_mfma_f32_16x16x4_4b_bf16, cdna3,   0x5e)
GPUIR_MOVE(v_mfma_f32_4x4x4_16b_bf16,  cdna3,   0x5f)
GPUIR_MOVE(v_mfma_f32_32x32x8_bf16,    cdna3,   0x60)
GPUIR_MOVE(v_mfma_f32_16x16x16_bf16,   cdna3,   0x61)
