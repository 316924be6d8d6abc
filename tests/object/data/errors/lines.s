; Each line that ends in `;! COLUMN TEXT` has an error there, whose message holds the text. No other line has one.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"  ;! 16 the text is for gfx900
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100:xnack+"  ;! 16 has no setting
.amdhsa_code_object_version 3  ;! 29 from 4 to 6
here: v_mvo_b32 v0, v1  ;! 7 v_mov_b32
here:  ;! 1 already defined, on line 6
	s_add_u32 s0, v1, s2  ;! 16 operand
s_mov_b32 s0, mistyped  ;! 15 "mistyped" is not defined
s_branch nowhere  ;! 10 "nowhere" is not defined
s_branch 3f  ;! 10 "3f" is not defined
s_branch 4b  ;! 10 no label 4 above
s_branch here + 2  ;! 10 aligned
s_branch far  ;! 10 out of range
s_add_u32 s0, s0, elsewhere@rel32@lo  ;! 19 not defined
s_add_u32 s0, s0, here@low  ;! 19 not a relocation
s_mov_b32 s0, huge  ;! 15 found 4294967296
v_add_f16 v0, wide, v1  ;! 15 to 65535
s_mov_b64 s[0:1], negative  ;! 19 from 0
v_fmaak_f32 v0, wide, v1, 0  ;! 17 one literal
s_mov_b32 s0, debug  ;! 15 not loaded
v_mov_b32 v0, 1  ;! 10 0xc2
.fill 40000, 4, 0
far:
.set huge, 1 << 32
.set wide, 1 << 16
.set negative, -100
.set loop, loop_back  ;! 1 defined by itself
.set loop_back, loop  ;! 1 defined by itself
.equiv huge, 2  ;! 1 already defined
.long 1 / 0  ;! 9 division by zero
.long 1 << 64  ;! 9 0 to 63
.long here * 2  ;! 12 is an address
.long (1  ;! 9 expected ')'
.long 1 2  ;! 9 end of the line
.long 1.5  ;! 7 not an integer
.long 99999999999999999999  ;! 7 64 bits
.long min(1, 2)  ;! 10 not a function
.long here  ;! 7 @rel32@lo
.short 65536, here  ;! 8 to 65535
.p2align 17  ;! 10 from 0 to 16
.balign 3  ;! 9 power of two
.zero not_yet  ;! 7 must be defined above
.org 0  ;! 6 expected a number from
.include "other.s"  ;! 1 unknown or not supported
.error "stop"  ;! 1 stop
.byte 1
s_nop 0  ;! 1 aligned to 4
.bss
.long 1  ;! 1 only zeros
.section .bss, "ax"  ;! 1 other flags
.popsection  ;! 12 no .pushsection
.section .debug_line
debug: s_nop 0  ;! 1 not loaded
.text
.p2align 2
.macro two a, b:req
  s_mov_b32 \a, \b
.endm
two s0  ;! 1 needs an argument
two s0, 1, 2  ;! 12 takes 2 arguments
two c=1  ;! 5 no parameter
  two v0, 1  ;! 3 in a macro, on line 58
.rept 3
  s_nop v0  ;! 9 number
.endr
.irp x, 1, 2
  s_nop 0
  s_nop v\x  ;! 9 number
.endr
.rept -1  ;! 7 negative
.endr
.endr  ;! 1 not within
.else  ;! 1 has no .if
.amdhsa_next_free_vgpr 1  ;! 1 after .amdhsa_kernel
.p2align 8
s_nop 0
unaligned: s_endpgm  ;! 1 256 bytes
.p2align 8
kernel: s_endpgm
.rodata
.amdhsa_kernel unaligned
  .amdhsa_next_free_vgpr 257  ;! 26 at most 256
  .amdhsa_next_free_sgpr 1
  .amdhsa_next_free_sgpr 1  ;! 3 twice
  .amdhsa_accum_offset 4  ;! 3 gfx1100 has no
  .amdhsa_colour 4  ;! 3 has no .amdhsa_colour
  .amdhsa_ieee_mode 2  ;! 21 at most 1
.end_amdhsa_kernel
.amdhsa_kernel kernel  ;! 1 needs .amdhsa_next_free_sgpr
  .amdhsa_next_free_vgpr unknown  ;! 26 "unknown" is not defined
.end_amdhsa_kernel
.amdhsa_kernel absent  ;! 1 no label "absent"
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 1
  .amdhsa_wavefront_size32 0  ;! 28 wave32
  .amdhsa_user_sgpr_count 1  ;! 27 inputs take 2
  .amdhsa_user_sgpr_dispatch_ptr 1
.end_amdhsa_kernel
.long 0
.amdhsa_kernel here  ;! 1 64 bytes
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, two]  ;! 21 whole number
amdhsa.kernels:
  - .name: kernel  ;! 5 lacks the key .symbol
.end_amdgpu_metadata
.if 1  ;! 1 no .endif
.macro open  ;! 1 no .endm
