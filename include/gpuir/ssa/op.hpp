#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gpuir/ssa/type.hpp"

namespace gpuir::ssa {

// One row per operation: enumerator, name in text, signature, widths of T, widths of U, traits, attributes.
//
// A signature is the result, a colon, and the operands. T and U are scalar types that the instruction chooses from the
// row's widths; b, w and q are b1, b32 and b64; V is a scalar or vector of T; a is an address (b64 in global memory,
// else b32); W is a vector of U; R is b32x4; - is no result; * is any number of operands.
// clang-format off
#define GPUIR_SSA_OPS(X)                                                                                               \
  /* Values that have no place in the order. */                                                                        \
  X(constant,        "constant",        "T:",     any,    no,     0,                    none)                          \
  X(undef,           "undef",           "T:",     any,    no,     0,                    none)                          \
  /* Control flow; `index` is the construct. */                                                                        \
  X(phi,             "phi",             "T:*",    any,    no,     0,                    none)                          \
  X(if_,             "if",              "-:b",    no,     no,     control,              none)                          \
  X(else_,           "else",            "-:",     no,     no,     control,              none)                          \
  X(end_if,          "end_if",          "-:",     no,     no,     control,              none)                          \
  X(scope,           "scope",           "-:",     no,     no,     control,              none)                          \
  X(end_scope,       "end_scope",       "-:",     no,     no,     control,              none)                          \
  X(loop,            "loop",            "-:",     no,     no,     control,              none)                          \
  X(end_loop,        "end_loop",        "-:",     no,     no,     control,              none)                          \
  X(break_,          "break",           "-:",     no,     no,     control,              none)                          \
  /* Variable `index`: get(element), set(element, value). */                                                           \
  X(get,             "get",             "T:w",    any,    no,     lowered | varying,    variable)                      \
  X(set,             "set",             "-:wT",   any,    no,     lowered | effect,     variable)                      \
  /* Built-ins; `index` is the axis. */                                                                                \
  X(local_id,        "local_id",        "w:",     no,     no,     pure | varying,       axis)                          \
  X(workgroup_id,    "workgroup_id",    "w:",     no,     no,     pure,                 axis)                          \
  X(workgroup_count, "workgroup_count", "w:",     no,     no,     pure,                 axis)                          \
  X(subgroup_size,   "subgroup_size",   "w:",     no,     no,     pure,                 none)                          \
  X(subgroup_id,     "subgroup_id",     "w:",     no,     no,     pure,                 none)                          \
  X(subgroup_lane,   "subgroup_lane",   "w:",     no,     no,     pure | varying,       none)                          \
  X(clock,           "clock",           "q:",     no,     no,     effect,               reach)                         \
  /* Memory: (address, element of a buffer array or 0, data, value to compare with). Atomics give the old value. */    \
  X(load,            "load",            "V:aw",   ints,   no,     0,                    memory)                        \
  X(store,           "store",           "-:awV",  ints,   no,     effect,               memory)                        \
  X(atomic,          "atomic",          "T:awT",  floats, no,     effect | varying,     atomic)                        \
  X(compare_swap,    "compare_swap",    "T:awTT", floats, no,     effect | varying,     memory)                        \
  X(buffer_size,     "buffer_size",     "w:w",    no,     no,     pure,                 buffer)                        \
  X(fence,           "fence",           "-:",     no,     no,     effect,               fence)                         \
  X(barrier,         "barrier",         "-:",     no,     no,     effect,               none)                          \
  X(construct,       "construct",       "V:*",    ints,   no,     0,                    none)                          \
  X(extract,         "extract",         "T:V",    ints,   no,     pure,                 component)                     \
  /* Integers. Shift counts are taken modulo the width. */                                                             \
  X(add,             "add",             "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(sub,             "sub",             "T:TT",   ints,   no,     alu,                  none)                          \
  X(mul,             "mul",             "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(mul_high_u,      "mul_high_u",      "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(mul_high_s,      "mul_high_s",      "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(min_u,           "min_u",           "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(min_s,           "min_s",           "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(max_u,           "max_u",           "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(max_s,           "max_s",           "T:TT",   ints,   no,     alu | commutative,    none)                          \
  X(and_,            "and",             "T:TT",   any,    no,     alu | commutative,    none)                          \
  X(or_,             "or",              "T:TT",   any,    no,     alu | commutative,    none)                          \
  X(xor_,            "xor",             "T:TT",   any,    no,     alu | commutative,    none)                          \
  X(not_,            "not",             "T:T",    any,    no,     alu,                  none)                          \
  X(shl,             "shl",             "T:Tw",   ints,   no,     alu,                  none)                          \
  X(shr_u,           "shr_u",           "T:Tw",   ints,   no,     alu,                  none)                          \
  X(shr_s,           "shr_s",           "T:Tw",   ints,   no,     alu,                  none)                          \
  /* (value, offset, count), both modulo 32: shifts right, then extends the low `count` bits; 0 for no bits. */        \
  X(bit_field_u,     "bit_field_u",     "w:www",  no,     no,     alu,                  none)                          \
  X(bit_field_s,     "bit_field_s",     "w:www",  no,     no,     alu,                  none)                          \
  /* The number of the highest or lowest set bit, counted from bit 0; -1 for 0. */                                     \
  X(find_msb,        "find_msb",        "w:T",    ints,   no,     alu,                  none)                          \
  X(find_lsb,        "find_lsb",        "w:T",    ints,   no,     alu,                  none)                          \
  X(popcount,        "popcount",        "w:T",    ints,   no,     alu,                  none)                          \
  X(reverse_bits,    "reverse_bits",    "T:T",    ints,   no,     alu,                  none)                          \
  /* The four products of the bytes of two words, plus a third word; `su` has signed bytes first. */                   \
  X(dot4_u,          "dot4_u",          "w:www",  no,     no,     alu | commutative,    none)                          \
  X(dot4_s,          "dot4_s",          "w:www",  no,     no,     alu | commutative,    none)                          \
  X(dot4_su,         "dot4_su",         "w:www",  no,     no,     alu,                  none)                          \
  X(eq,              "eq",              "b:TT",   ints,   no,     alu | commutative,    none)                          \
  X(ne,              "ne",              "b:TT",   ints,   no,     alu | commutative,    none)                          \
  X(lt_u,            "lt_u",            "b:TT",   ints,   no,     alu,                  none)                          \
  X(le_u,            "le_u",            "b:TT",   ints,   no,     alu,                  none)                          \
  X(lt_s,            "lt_s",            "b:TT",   ints,   no,     alu,                  none)                          \
  X(le_s,            "le_s",            "b:TT",   ints,   no,     alu,                  none)                          \
  X(select,          "select",          "T:bTT",  any,    no,     alu,                  none)                          \
  /* Widths. pack(low, high) doubles the width; `high` gives the upper half, and `trunc` the lower. */                 \
  X(zext,            "zext",            "T:U",    ints,   ints,   alu,                  none)                          \
  X(sext,            "sext",            "T:U",    ints,   ints,   alu,                  none)                          \
  X(trunc,           "trunc",           "T:U",    ints,   ints,   alu,                  none)                          \
  X(pack,            "pack",            "T:UU",   ints,   ints,   alu,                  none)                          \
  X(high,            "high",            "T:U",    ints,   ints,   alu,                  none)                          \
  /* Floats. fmin and fmax give the other operand for a NaN. sin and cos take radians. */                              \
  X(fadd,            "fadd",            "T:TT",   floats, no,     fp | commutative,     none)                          \
  X(fsub,            "fsub",            "T:TT",   floats, no,     fp,                   none)                          \
  X(fmul,            "fmul",            "T:TT",   floats, no,     fp | commutative,     none)                          \
  X(fma,             "fma",             "T:TTT",  floats, no,     fp | commutative,     none)                          \
  X(fneg,            "fneg",            "T:T",    floats, no,     fp,                   none)                          \
  X(fabs,            "fabs",            "T:T",    floats, no,     fp,                   none)                          \
  X(fmin,            "fmin",            "T:TT",   floats, no,     fp | commutative,     none)                          \
  X(fmax,            "fmax",            "T:TT",   floats, no,     fp | commutative,     none)                          \
  X(floor,           "floor",           "T:T",    floats, no,     fp,                   none)                          \
  X(ceil,            "ceil",            "T:T",    floats, no,     fp,                   none)                          \
  X(ftrunc,          "ftrunc",          "T:T",    floats, no,     fp,                   none)                          \
  X(round_even,      "round_even",      "T:T",    floats, no,     fp,                   none)                          \
  X(fract,           "fract",           "T:T",    floats, no,     fp,                   none)                          \
  X(rcp,             "rcp",             "T:T",    floats, no,     fp,                   none)                          \
  X(rsq,             "rsq",             "T:T",    floats, no,     fp,                   none)                          \
  X(sqrt,            "sqrt",            "T:T",    floats, no,     fp,                   none)                          \
  X(exp2,            "exp2",            "T:T",    narrow, no,     fp,                   none)                          \
  X(log2,            "log2",            "T:T",    narrow, no,     fp,                   none)                          \
  X(sin,             "sin",             "T:T",    narrow, no,     fp,                   none)                          \
  X(cos,             "cos",             "T:T",    narrow, no,     fp,                   none)                          \
  X(ldexp,           "ldexp",           "T:Tw",   floats, no,     fp,                   none)                          \
  X(frexp_mantissa,  "frexp_mantissa",  "T:T",    floats, no,     fp,                   none)                          \
  X(frexp_exponent,  "frexp_exponent",  "w:T",    floats, no,     fp,                   none)                          \
  /* Ordered compares are false for a NaN, and the unordered ones (`_u`) true. */                                      \
  X(feq,             "feq",             "b:TT",   floats, no,     fp | commutative,     none)                          \
  X(fne,             "fne",             "b:TT",   floats, no,     fp | commutative,     none)                          \
  X(flt,             "flt",             "b:TT",   floats, no,     fp,                   none)                          \
  X(fle,             "fle",             "b:TT",   floats, no,     fp,                   none)                          \
  X(feq_u,           "feq_u",           "b:TT",   floats, no,     fp | commutative,     none)                          \
  X(fne_u,           "fne_u",           "b:TT",   floats, no,     fp | commutative,     none)                          \
  X(flt_u,           "flt_u",           "b:TT",   floats, no,     fp,                   none)                          \
  X(fle_u,           "fle_u",           "b:TT",   floats, no,     fp,                   none)                          \
  /* Conversions. To an integer they round toward zero, and are unspecified out of range. */                           \
  X(f_to_f,          "f_to_f",          "T:U",    floats, floats, fp,                   none)                          \
  X(u_to_f,          "u_to_f",          "T:U",    floats, ints,   fp,                   none)                          \
  X(s_to_f,          "s_to_f",          "T:U",    floats, ints,   fp,                   none)                          \
  X(f_to_u,          "f_to_u",          "T:U",    ints,   floats, fp,                   none)                          \
  X(f_to_s,          "f_to_s",          "T:U",    ints,   floats, fp,                   none)                          \
  /* Subgroups, over the active lanes. The lane of read_lane is the same in all of them, even if not known to be. */   \
  X(ballot,          "ballot",          "q:b",    no,     no,     uniform,              none)                          \
  X(read_first,      "read_first",      "T:T",    any,    no,     uniform,              none)                          \
  X(read_lane,       "read_lane",       "T:Tw",   any,    no,     uniform,              none)                          \
  X(shuffle,         "shuffle",         "T:Tw",   any,    no,     quad,                 none)                          \
  X(reduce,          "reduce",          "T:T",    ints,   no,     0,                    reduction)                     \
  X(scan_inclusive,  "scan_inclusive",  "T:T",    ints,   no,     varying,              reduction)                     \
  X(scan_exclusive,  "scan_exclusive",  "T:T",    ints,   no,     varying,              reduction)                     \
  /* A * B + C on 16 by 16 matrices, by a whole subgroup. Each lane has the elements that a `MatrixLayout` says. */    \
  X(matrix_fma,      "matrix_fma",      "V:WWV",  narrow, half,   varying,              none)                          \
  /* Images. `ImageOperands` names their operands. A result has a component for each of `channels()`. */               \
  X(image_sample,    "image_sample",    "V:*",    narrow, no,     stable,               image)                         \
  X(image_gather,    "image_gather",    "V:*",    narrow, no,     stable,               image)                         \
  X(image_load,      "image_load",      "V:*",    floats, no,     0,                    image)                         \
  X(image_store,     "image_store",     "-:*",    floats, no,     effect,               image)                         \
  X(image_atomic,    "image_atomic",    "T:*",    wide,   no,     effect | varying,     image)                         \
  X(image_swap,      "image_swap",      "T:*",    wide,   no,     effect | varying,     image)                         \
  /* Channels of image_size: the axes (two for a cube), then the layers or cubes. Of image_lod: clamped, and not. */   \
  X(image_size,      "image_size",      "V:*",    word,   no,     stable,               image)                         \
  X(image_levels,    "image_levels",    "w:*",    word,   no,     stable,               image)                         \
  X(image_samples,   "image_samples",   "w:*",    word,   no,     stable,               image)                         \
  X(image_lod,       "image_lod",       "V:*",    word,   no,     stable | quad,        image)                         \
  /* Vertex and fragment stages. `input` is a vertex attribute, or a flat input of a fragment. */                      \
  X(system_value,    "system_value",    "T:",     any,    no,     pure,                 system)                        \
  X(input,           "input",           "T:",     narrow, no,     pure | varying,       slot)                          \
  X(input_at_vertex, "input_at_vertex", "T:",     narrow, no,     pure | varying,       vertex_slot)                   \
  /* (i, j): the weights of the triangle's second and third vertex, from the `smooth_` or `linear_` values. */         \
  X(interpolate,     "interpolate",     "T:ww",   narrow, no,     pure | varying,       slot)                          \
  /* Where a sample lies in its pixel: a float from 0 to 1. */                                                         \
  X(sample_position, "sample_position", "w:w",    no,     no,     pure,                 axis)                          \
  /* Stands outside all constructs, and at most once for each component. */                                            \
  X(output,          "output",          "-:T",    narrow, no,     effect,               slot)                          \
  /* The right lane of a quad less the left, or the lower less the upper. A plain one may serve the whole quad. */     \
  X(ddx,             "ddx",             "T:T",    narrow, no,     derivative,           none)                          \
  X(ddy,             "ddy",             "T:T",    narrow, no,     derivative,           none)                          \
  X(ddx_fine,        "ddx_fine",        "T:T",    narrow, no,     derivative,           none)                          \
  X(ddy_fine,        "ddy_fine",        "T:T",    narrow, no,     derivative,           none)                          \
  /* The lanes where it holds become helpers: they go on computing, but write no memory and no output. */              \
  X(demote,          "demote",          "-:b",    no,     no,     effect,               none)                          \
  X(is_helper,       "is_helper",       "b:",     no,     no,     varying,              none)                          \
  /* AMD's lane operations: ds_swizzle_b32 with a 15-bit pattern of masks, and v_writelane (old, value, lane). */      \
  X(masked_swizzle,  "masked_swizzle",  "w:w",    no,     no,     varying | quad,       number)                        \
  X(write_lane,      "write_lane",      "w:www",  no,     no,     varying,              none)                          \
  /* v_mbcnt (mask, addend), v_perm_b32 (high, low, selector), v_permlane16 (value, low and high selectors). */        \
  X(mbcnt,           "mbcnt",           "w:qw",   no,     no,     pure | varying,       none)                          \
  X(byte_permute,    "byte_permute",    "w:www",  no,     no,     pure,                 none)                          \
  X(permlane16,      "permlane16",      "w:www",  no,     no,     varying,              none)                          \
  X(permlanex16,     "permlanex16",     "w:www",  no,     no,     varying,              none)                          \
  /* A BVH node against a ray: (4 words of descriptor, node, extent, origin, direction, inverse direction). */         \
  X(intersect_ray,   "intersect_ray",   "R:wwwwqwwwwwwwwww", no, no, varying,           none)                          \
  /* Only in `Stage::driver`. The register that `index` numbers, as the wave starts. */                                \
  X(input_sgpr,      "input_sgpr",      "w:",     no,     no,     pure,                 number)                        \
  X(input_vgpr,      "input_vgpr",      "w:",     no,     no,     pure | varying,       number)                        \
  /* The lanes that one half of a merged wave has: those below the low 7 bits of a uniform count. */                   \
  X(lanes_below,     "lanes_below",     "b:w",    no,     no,     pure | varying,       none)                          \
  /* NGG: asks for room for (vertices, primitives). */                                                                 \
  X(allocate_outputs, "allocate_outputs", "-:ww", no,     no,     effect,               none)                          \
  X(export_,         "export",          "-:wwww", no,     no,     effect,               export_)                       \
  /* Geometry messages. The operand is the wave's id, and `index` the stream. */                                       \
  X(emit_vertex,     "emit_vertex",     "-:w",    no,     no,     effect,               number)                        \
  X(end_primitive,   "end_primitive",   "-:w",    no,     no,     effect,               number)                        \
  X(geometry_done,   "geometry_done",   "-:w",    no,     no,     effect,               none)                          \
  /* (address, value, the window of the global data share as m0 holds it). It gives the old value. */                  \
  X(gds_add,         "gds_add",         "w:www",  no,     no,     effect | varying,     none)                          \
  /* (4 words of buffer descriptor, index, offset of the lane, uniform offset, data). */                               \
  X(ring_load,       "ring_load",       "V:wwwwwww", word, no,    varying,              ring)                          \
  X(ring_store,      "ring_store",      "-:wwwwwwwV", word, no,   effect,               ring)                          \
  /* Back ends never see the rest. `rem` takes the sign of the dividend, `mod` that of the divisor. */                 \
  X(div_u,           "div_u",           "T:TT",   ints,   no,     alu | lowered,        none)                          \
  X(div_s,           "div_s",           "T:TT",   ints,   no,     alu | lowered,        none)                          \
  X(rem_u,           "rem_u",           "T:TT",   ints,   no,     alu | lowered,        none)                          \
  X(rem_s,           "rem_s",           "T:TT",   ints,   no,     alu | lowered,        none)                          \
  X(mod_s,           "mod_s",           "T:TT",   ints,   no,     alu | lowered,        none)                          \
  X(fdiv,            "fdiv",            "T:TT",   floats, no,     fp | lowered,         none)                          \
  X(frem,            "frem",            "T:TT",   floats, no,     fp | lowered,         none)                          \
  X(fmod,            "fmod",            "T:TT",   floats, no,     fp | lowered,         none)                          \
  X(exp,             "exp",             "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(log,             "log",             "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(pow,             "pow",             "T:TT",   narrow, no,     fp | lowered,         none)                          \
  X(tan,             "tan",             "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(asin,            "asin",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(acos,            "acos",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(atan,            "atan",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(atan2,           "atan2",           "T:TT",   narrow, no,     fp | lowered,         none)                          \
  X(sinh,            "sinh",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(cosh,            "cosh",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(tanh,            "tanh",            "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(asinh,           "asinh",           "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(acosh,           "acosh",           "T:T",    narrow, no,     fp | lowered,         none)                          \
  X(atanh,           "atanh",           "T:T",    narrow, no,     fp | lowered,         none)
// clang-format on

/// The numbers may change between releases; the names do not.
enum class Op : std::uint8_t {
#define GPUIR_SSA_ENUMERATOR(op, ...) op,
  GPUIR_SSA_OPS(GPUIR_SSA_ENUMERATOR)
#undef GPUIR_SSA_ENUMERATOR
};

namespace trait {
inline constexpr std::uint16_t pure = 1U << 0U;         ///< Equal operands give equal results, anywhere.
inline constexpr std::uint16_t foldable = 1U << 1U;     ///< Constant operands give a constant.
inline constexpr std::uint16_t commutative = 1U << 2U;  ///< In its first two operands.
inline constexpr std::uint16_t floating = 1U << 3U;
inline constexpr std::uint16_t effect = 1U << 4U;   ///< Stays even if its result is unused.
inline constexpr std::uint16_t control = 1U << 5U;  ///< A marker or a break.
inline constexpr std::uint16_t varying = 1U << 6U;  ///< Divergent whatever its operands are.
inline constexpr std::uint16_t uniform = 1U << 7U;  ///< Uniform whatever its operands are.
inline constexpr std::uint16_t lowered = 1U << 8U;  ///< Gone after `prepare`.
/// An equal one that certainly ran before may stand in for it, but it must not run where it did not.
inline constexpr std::uint16_t stable = 1U << 9U;
inline constexpr std::uint16_t quad = 1U << 10U;  ///< In a fragment shader it reads helper lanes. See `needs_helpers`.
inline constexpr std::uint16_t derivative = stable | quad;
inline constexpr std::uint16_t alu = pure | foldable;
inline constexpr std::uint16_t fp = alu | floating;
}  // namespace trait

/// Which fields of an instruction have a meaning, beside its type and operands.
enum class Attributes : std::uint8_t {
  none,
  variable,   ///< `index`
  axis,       ///< `index`
  buffer,     ///< `index`
  component,  ///< `index`
  memory,     ///< `space`, `index` (the buffer), `immediate` (bytes added to the address), `alignment`, access flags
  atomic,     ///< As for memory, and `combine()`
  reach,      ///< `reach()`
  fence,      ///< `reach()` and fence flags
  reduction,  ///< `combine()`, and `immediate`: the lanes in a cluster of `reduce`, or 0 for the whole subgroup
  image,   ///< `index` (the image), `sampler()`, `parts()`, access flags, and `channels()` or an atomic's `combine()`
  system,  ///< `system_value()`
  slot,    ///< `slot()`, and `immediate`: the component
  vertex_slot,  ///< As for a slot, and `variant`: the vertex, from 0 to 2
  number,       ///< `index`
  export_,      ///< `index` (the hardware's target), `channels()`, and `immediate`: 1 for the last of its kind
  ring,         ///< `index` (1 if the index operand counts), `immediate` (bytes added), access flags
};

struct OpInfo {
  std::string_view name;
  std::string_view signature;
  std::uint8_t t_widths;  ///< A bit for each scalar `Type`.
  std::uint8_t u_widths;
  std::uint16_t traits;
  Attributes attributes;

  constexpr char result() const { return signature[0]; }
  constexpr std::string_view operands() const { return {signature.data() + 2, signature.size() - 2}; }
};

namespace detail {

constexpr auto make_op_table() {
  using namespace trait;
  constexpr std::uint8_t no = 0, half = 0b001000, narrow = 0b011000, floats = 0b111000, ints = 0b111100, any = 0b111110;
  constexpr std::uint8_t word = 0b010000, wide = 0b110000;
#define GPUIR_SSA_ROW(op, name, signature, t, u, traits, attributes) \
  OpInfo{name, signature, t, u, traits, Attributes::attributes},
  return std::to_array<OpInfo>({GPUIR_SSA_OPS(GPUIR_SSA_ROW)});
#undef GPUIR_SSA_ROW
}

inline constexpr auto op_table = make_op_table();

}  // namespace detail

#undef GPUIR_SSA_OPS

inline constexpr std::size_t op_count = detail::op_table.size();

constexpr const OpInfo& info(Op op) { return detail::op_table[static_cast<std::size_t>(op)]; }
constexpr std::string_view name(Op op) { return info(op).name; }
/// Whether `op` has any of these traits.
constexpr bool has(Op op, std::uint16_t traits) { return (info(op).traits & traits) != 0; }

}  // namespace gpuir::ssa
