// Every row of the opcode tables. Define GPUIR_OP, GPUIR_WAS or both before including this; it undefines them.
//
//   GPUIR_OP(name, format, signature, flags, feature, gfx6, gfx7, gfx8, gfx9, gfx10, gfx11, gfx12)

#define GPUIR_PSEUDO(name, flags) GPUIR_OP(name, pseudo, none, flags, base, no, no, no, no, no, no, no)
#include "gpuir/amd/opcodes/pseudo.inc"
#undef GPUIR_PSEUDO

GPUIR_OP(s_mov_b32, sop1, s_unary, plain, base, 3, 3, 0, 0, 3, 0, 0)
GPUIR_OP(s_mov_b64, sop1, s_unary64, plain, base, 4, 4, 1, 1, 4, 1, 1)
GPUIR_OP(s_and_saveexec_b64, sop1, s_saveexec64, plain, base, 0x24, 0x24, 0x20, 0x20, 0x24, 0x21, 0x21)
GPUIR_OP(s_add_u32, sop2, s_binary_scc, commutative, base, 0, 0, 0, 0, 0, 0, 0)
GPUIR_OP(s_cselect_b32, sop2, s_select, plain, base, 10, 10, 10, 10, 10, 0x30, 0x30)
GPUIR_OP(s_cmp_eq_u32, sopc, s_compare, commutative, base, 6, 6, 6, 6, 6, 6, 6)
GPUIR_OP(s_nop, sopp, s_number, side_effects, base, 0, 0, 0, 0, 0, 0, 0)
GPUIR_OP(s_endpgm, sopp, none, ends_program, base, 1, 1, 1, 1, 1, 0x30, 0x30)
GPUIR_OP(s_branch, sopp, s_jump, branch, base, 2, 2, 2, 2, 2, 0x20, 0x20)
GPUIR_OP(s_cbranch_scc1, sopp, s_jump_scc, branch | conditional, base, 5, 5, 5, 5, 5, 0x22, 0x22)
GPUIR_OP(s_waitcnt, sopp, s_wait, side_effects, base, 12, 12, 12, 12, 12, 9, 9)
GPUIR_OP(s_load_b32, smem, s_load, load, base, 0, 0, 0, 0, 0, 0, 0)
GPUIR_OP(v_mov_b32, vop1, v_unary, plain, base, 1, 1, 1, 1, 1, 1, 1)
GPUIR_OP(v_cndmask_b32, vop2, v_select, plain, base, 0, 0, 0, 0, 1, 1, 1)
GPUIR_OP(v_add_f32, vop2, v_binary_f32, commutative | clamp | omod, base, 3, 3, 1, 1, 3, 3, 3)
GPUIR_OP(v_mac_f32, vop2, v_mac, commutative | clamp | omod, mad_f32, 0x1f, 0x1f, 0x16, 0x16, 0x1f, no, no)
GPUIR_OP(v_add_nc_u32, vop2, v_binary, commutative | clamp, base, no, no, no, 0x34, 0x25, 0x25, 0x25)
GPUIR_OP(v_add_co_u32, vop2, v_carry, commutative | clamp, base, 0x25, 0x25, 0x19, 0x19, e64 | 0x30f, e64 | 0x300, e64 | 0x300)
GPUIR_OP(v_fma_f32, vop3, v_ternary_f32, commutative | clamp | omod, base, 0x14b, 0x14b, 0x1cb, 0x1cb, 0x14b, 0x213, 0x213)
GPUIR_OP(v_cmp_lt_f32, vopc, v_compare, clamp, base, 1, 1, 0x41, 0x41, 1, 0x11, 0x11)
GPUIR_OP(global_load_b32, global, g_load, load, base, no, no, no, 0x14, 0x0c, 0x14, 0x14)
GPUIR_OP(global_store_b32, global, g_store, store, base, no, no, no, 0x1c, 0x1c, 0x1a, 0x1a)
GPUIR_OP(ds_load_b32, ds, ds_load, load, base, 0x36, 0x36, 0x36, 0x36, 0x36, 0x36, 0x36)

#undef GPUIR_OP
