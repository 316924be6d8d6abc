.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.macro move dst, src=0
  v_mov_b32 \dst, \src
.endm
.macro sum first:req, rest:vararg
  .long \first
  .ifnb \rest
    sum \rest
  .endif
.endm
.macro spin count
  s_mov_b32 s0, \count
.Lspin\@:
  s_sub_u32 s0, s0, 1
  s_cbranch_scc0 .Lspin\@
.endm
.macro typed op, type
  v_\op\()_\type v0, v1, v2
  .ifc \type, f32
    .exitm
  .endif
  s_nop 1
.endm
.macro outer name
  .macro \name
    s_nop 7
  .endm
.endm

  move v1
  move v2, 3 + 4
  move v3 v4
  move src=5, dst=v[5]
  spin 3
  spin (2 * 2)
  typed add, f32
  typed and, b32
  outer inner
  inner
  .purgem inner
  outer inner
.set i, 0
.rept 3
  .rept 2
    v_mov_b32 v[i], i
    .set i, i + 1
  .endr
.endr
.rept 0
  not even an instruction
.endr
.irp r, 1, 3, 5
  .irpc c, 24
    v_add_nc_u32 v\r, \c, v\r
  .endr
.endr
.if i == 5
  s_nop 1
.elseif i == 6
  .ifdef missing
    s_nop 2
  .else
    s_nop 3
  .endif
.elseif 1
  s_nop 4
.else
  .if undefined_symbol
    .error "not read"
  .endif
.endif
.ifndef missing
  s_nop 5
.endif
.irp test, eq, ne, gt, ge, lt, le
  .irp value, -1, 0, 1
    .if\test \value
      s_nop 1
    .else
      s_nop 2
    .endif
  .endr
.endr
  s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
  v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v1, v2, v3
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
.data
  sum 1, 2, 3
.end
not read either
