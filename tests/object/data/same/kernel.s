.amdgcn_target "amdgcn-amd-amdhsa--gfx1010"
.text
.globl fill
.p2align 8
.type fill, @function
fill:
  s_load_dwordx2 s[2:3], s[0:1], 0
  s_cbranch_execz .Lend  ; Over 63 words, which GFX10.1 must avoid.
  .rept 63
  v_mov_b32 v5, 0
  .endr
.Lend:
  s_endpgm
.size fill, . - fill

.rodata
.p2align 6
.amdhsa_kernel fill
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size lds
  .amdhsa_workgroup_processor_mode 0
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel
.set lds, 512

.amdgpu_metadata
---
amdhsa.version: [1, 2]  ; A comment of the assembler,
amdhsa.printf:          # and one of YAML.
  - "1:1:4:%d; \"x\"\n"
amdhsa.kernels:
  - .name: fill
    .symbol: fill.kd
    .kernarg_segment_size: 0x8
    .group_segment_fixed_size: 512
    .private_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .wavefront_size: 32
    .sgpr_count: 4
    .vgpr_count: 6
    .max_flat_workgroup_size: 256
    .args:
      - {.name: !str n, .type_name: !str 12, .size: 8, .offset: 0, .value_kind: global_buffer, .is_const: true}
    .ours: {negative: -3, nested: [[], [é, "a: b"]], "null": "null", empty: !str ""}
...
.end_amdgpu_metadata
