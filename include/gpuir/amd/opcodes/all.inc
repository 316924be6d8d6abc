// Every row of the opcode tables; docs/instruction-set.md explains them. Define any of these macros before including
// this file, which undefines them:
//
//   GPUIR_OP(name, format, signature, flags, feature, gfx6, gfx7, gfx8, gfx9, gfx10, gfx11, gfx12)
//   GPUIR_SPELLING(name, text, is_alias, first generation, last generation, feature)
//   GPUIR_RENAMED(name, text), for each spelling that means this opcode wherever it is known

#ifndef GPUIR_OP
#define GPUIR_OP(...)
#endif
#ifndef GPUIR_RENAMED
#define GPUIR_RENAMED(...)
#endif
#ifndef GPUIR_SPELLING
#define GPUIR_SPELLING(...)
#endif

#define GPUIR_PSEUDO(name, flags) GPUIR_OP(name, pseudo, none, flags, base, no, no, no, no, no, no, no)

// Printed and parsed so in these generations.
#define GPUIR_SPELLED(name, text, first, last) GPUIR_SPELLING(name, text, false, first, last, base)
// Also parsed so in these generations.
#define GPUIR_ALIAS(name, text, first, last) GPUIR_SPELLING(name, text, true, first, last, base)
// GFX11 renamed it, and keeps the old spelling as an alias.
#define GPUIR_WAS(name, old) GPUIR_SPELLED(name, old, gfx6, gfx10_3) GPUIR_ALIAS(name, old, gfx11, gfx12) \
  GPUIR_RENAMED(name, old)
// GFX12 renamed it, and keeps `name` as an alias.
#define GPUIR_ON_GFX12(name, text) GPUIR_SPELLED(name, text, gfx12, gfx12) GPUIR_ALIAS(name, name, gfx12, gfx12) \
  GPUIR_RENAMED(name, text)
// Spelled so on the targets before gfx942.
#define GPUIR_BEFORE_CDNA3(name, text) GPUIR_SPELLING(name, text, false, gfx9, gfx10_3, before_cdna3)
// gfx942 renamed it, and keeps the old spelling as an alias.
#define GPUIR_WAS_ON_CDNA(name, old) GPUIR_BEFORE_CDNA3(name, old) GPUIR_ALIAS(name, old, gfx9, gfx9) GPUIR_RENAMED(name, old)

#include "gpuir/amd/opcodes/pseudo.inc"

#include "gpuir/amd/opcodes/scalar_alu.inc"
#include "gpuir/amd/opcodes/scalar_control.inc"
#include "gpuir/amd/opcodes/scalar_memory.inc"

#include "gpuir/amd/opcodes/vector_alu.inc"
#include "gpuir/amd/opcodes/vector_compare.inc"
#include "gpuir/amd/opcodes/vector_convert.inc"
#include "gpuir/amd/opcodes/vector_packed.inc"
#include "gpuir/amd/opcodes/matrix.inc"
#include "gpuir/amd/opcodes/graphics.inc"

#include "gpuir/amd/opcodes/lds.inc"
#include "gpuir/amd/opcodes/buffer.inc"
#include "gpuir/amd/opcodes/flat.inc"
#include "gpuir/amd/opcodes/image.inc"

#undef GPUIR_OP
#undef GPUIR_SPELLING
#undef GPUIR_RENAMED
#undef GPUIR_PSEUDO
#undef GPUIR_SPELLED
#undef GPUIR_ALIAS
#undef GPUIR_WAS
#undef GPUIR_ON_GFX12
#undef GPUIR_BEFORE_CDNA3
#undef GPUIR_WAS_ON_CDNA
