.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"
# Precedence, truth values, bases and functions; naïve comments may hold any text: €.
.set base, 4
count = base * 2 + 1
start:
  v_add_f32 v[base], v[base+1], v[count]   // Registers by expression.
  s_load_dwordx2 s[base:base+1], s[0:1], base*4
  /* A comment
     over lines. */ v_mov_b32 v0, /* and within one */ count << 8
  v_add_f32_e64 v1, |v2|, -v3
  v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_2
  s_getreg_b32 s2, hwreg(HW_REG_MODE, 0, base)
  ds_swizzle_b32 v1, v2 offset:swizzle(QUAD_PERM, 0, 1, 2, 3)
  v_mov_b32_dpp v1, v2 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf
  global_load_dword v1, v[2:3], off offset:-base glc
  s_waitcnt vmcnt(0) & lgkmcnt(base)
  s_mov_b32 s0, end - start
middle:
  s_mov_b32 s0, middle - start
  s_mov_b32 s0, start
  s_branch .
  s_cbranch_scc0 -2
1: s_cbranch_vccz 1f
1: s_cbranch_vccz 1b
  s_call_b64 s[4:5], 1b
end:
.rodata
.long 1 == 1, 1 < 2, -1 >> 60, 1 && 2, 0 || 0, !0, !5, ~5, 7 / -2, -7 % 2, 1 | 2 + 3, 1 + 2 << 3, 1 ! 2, 1 <> 2
.long 2 * 3 & 1, 1 ^ 3 == 2, 1 || 0 && 0, 10 - 3 - 2, 0x1f, 0b101, 017, ';', '\n', (1 + 2) * 3, - - 4
.long max(-1, 2, 1), or(1, 2, 8), alignto(5, 4), totalnumvgprs(3, 5), totalnumvgprs(0, 5)
.long extrasgprs(1, 0, 0), extrasgprs(0, 1, 0), extrasgprs(0, 0, 1)
.long .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping
.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr
.long later, later * 2, chained
.set chained, later + 1
.set later, 21
.set base, base + 1
.long base
.long 5U, 0x1fUL, 7ll + 1
.float nan, -inf
.double nan
