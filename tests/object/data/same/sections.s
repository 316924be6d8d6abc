.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl "odd name;\"//"
.protected "odd name;\"//"
.type "odd name;\"//", @function
"odd name;\"//":
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, bytes@rel32@lo+4
  s_addc_u32 s1, s1, bytes@rel32@hi+12
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, outside@gotpcrel32@lo+4
  s_addc_u32 s1, s1, outside@gotpcrel32@hi+12
  s_getpc_b64 s[0:1]
.Lpc:
  s_add_u32 s0, s0, (.Lfar - .Lpc) & 0xffffffff
  s_addc_u32 s1, s1, (.Lfar - .Lpc) >> 32
  s_setpc_b64 s[0:1]
  s_branch cold
.size "odd name;\"//", . - "odd name;\"//"
.p2align 6
.Lfar:
  .long 0xffffffff
  .byte 1, 2, 3, 4
.balign 16
  s_endpgm
.p2align 5, 0
.p2alignl 6, 0xbf810000
.p2align 8,,4
.pushsection .text.cold, "ax", @progbits
cold:
  s_endpgm
.popsection

.section .rodata
bytes:
.byte 1, -1, 255
.short 0x1234, -2
.p2align 3, 0x55
.quad -1, 0x123456789abcdef0, cold - .
.long .Lfar - bytes
.float 1.5, -2e-3
.double 0.1
.ascii "a\tb\\\"; \101\x41", "/* é */"
.asciz "end"
.zero 3
.space 2, 7
.fill 2, 2, 0x1234
.fill 1, 8, 0x11223344
.fill 3
.org 128
.section .data.rel.ro, "aw"
.p2align 3
.quad bytes + 2, outside + 8
.data
.weak tunable
.type tunable, @object
tunable: .long 9
.size tunable, 4
.globl alias
.set alias, tunable
.globl answer
.set answer, 42
.section .debug_info, "", @progbits
.long cold
.uleb128 5
.previous
.long 10
.lcomm room, 24
.bss
.zero 8
.globl outside
.ident "ignored"
