#pragma once

#include <cstdint>

#include "gpuir/amd/opcodes/slots.hpp"

/// The signatures that the opcode tables name: `make({definitions},
/// {operands})`. A number in a name counts dwords, unless it is part of a type.
namespace gpuir::amd::detail::signatures {

using Dwords = std::uint8_t;

constexpr Signature scalar_load(Dwords size, Slot base) {
  return make({sgprs(Role::result, size)}, {base, smem_offset});
}
constexpr Signature scalar_store(Dwords size, Slot base) {
  return make({}, {sgprs(Role::data, size), base, smem_offset});
}
constexpr Signature scalar_atomic(Dwords size, Slot base) {
  return make({sgprs(Role::result, size, optional)}, {sgprs(Role::data, size, tied), base, smem_offset});
}

constexpr Signature mfma(Type type, Dwords sum, Dwords factor) {
  const Slot a{Kind::vgpr_or_agpr, Type::b32, factor};
  return make({{Kind::matrix_sum, type, sum, Role::result}}, {a, a, {Kind::matrix_sum, type, sum}});
}
constexpr Signature scaled_mfma(Dwords sum) {
  const Signature plain = mfma(Type::f32, sum, 0);
  const Slot scale{Kind::vgpr};
  return make({plain.slot(0)}, {plain.slot(1), plain.slot(2), plain.slot(3), scale, scale});
}
constexpr Signature smfmac(Dwords sum, Dwords factor) {
  const Slot result{Kind::matrix_sum, Type::b32, sum, Role::result};
  return make({result}, {memory(Role::source, factor), memory(Role::source, 2 * factor), vgpr32, old(result)});
}
constexpr Signature wmma(Type type, Dwords sum, Dwords factor, Traits factor_traits) {
  const Slot a = vgprs(Role::source, factor, factor_traits);
  return make({{Kind::vgpr, type, sum, Role::result, per_wave}},
              {a, a, {Kind::vgpr_or_inline, type, sum, Role::source, per_wave | neg_abs}});
}
constexpr Signature swmmac(Dwords sum, Dwords factor, Traits factor_traits) {
  const Slot result = vgprs(Role::result, sum, per_wave);
  return make({result}, {vgprs(Role::source, factor, factor_traits), vgprs(Role::source, 2 * factor, factor_traits),
                         vgpr32, old(result)});
}

/// A size of 0 leaves that slot out.
constexpr Signature ds(Dwords result, Dwords data0, Dwords data1) {
  Signature signature = result != 0 ? make({memory(Role::result, result)}, {ds_address}) : make({}, {ds_address});
  for (const Slot& slot : {memory(Role::data, data0), memory(Role::data1, data1), maybe_m0}) {
    if (slot.size != 0) signature.slot_data[signature.definition_count + signature.operand_count++] = slot;
  }
  return signature;
}
constexpr Signature bvh_stack(Dwords result, Dwords nodes) {
  return make({vgprs(Role::result, result), with(to_b32, implicit | write_back)},
              {ds_address, vgprs(Role::data, 1), vgprs(Role::data1, nodes)});
}

constexpr Signature buffer_load(Dwords size) {
  return make({memory(Role::result, size, varies)}, {buffer_address, buffer, buffer_offset});
}
constexpr Signature buffer_store(Dwords size) {
  return make({}, {memory(Role::data, size, varies), buffer_address, buffer, buffer_offset});
}
/// A compare-and-swap returns its value in the low half of the result.
constexpr Signature buffer_atomic(Dwords size) {
  return make({memory(Role::result, size, optional)},
              {memory(Role::data, size, tied), buffer_address, buffer, buffer_offset});
}

constexpr Signature flat_load(Dwords size, Slot address, Slot base) {
  return make({memory(Role::result, size)}, {address, base});
}
constexpr Signature flat_store(Dwords size, Slot address, Slot base) {
  return make({}, {address, memory(Role::data, size), base});
}
constexpr Signature flat_atomic(Dwords result, Dwords data, Slot address, Slot base) {
  return make({memory(Role::result, result, optional)}, {address, memory(Role::data, data), base});
}

inline constexpr Slot f32_scale{Kind::source, Type::f32};
inline constexpr Slot channel = vgprs(Role::data, 1, optional);

// clang-format off

// Scalar ALU.
inline constexpr auto s_add_k              = make({s_to_b32, scc}, {immediate(Role::signed_number), old(s_to_b32)});
inline constexpr auto s_b32_b32            = make({s_to_b32}, {s_b32});
inline constexpr auto s_b32_b32_b32        = make({s_to_b32}, {s_b32, s_b32});
inline constexpr auto s_b32_b32_b32_carry  = make({s_to_b32, scc}, {s_b32, s_b32, scc});
inline constexpr auto s_b32_b32_b32_scc    = make({s_to_b32, scc}, {s_b32, s_b32});
inline constexpr auto s_b32_b32_b32_select = make({s_to_b32}, {s_b32, s_b32, scc});
inline constexpr auto s_b32_b32_scc        = make({s_to_b32, scc}, {s_b32});
inline constexpr auto s_b32_b32_tied       = make({s_to_b32}, {s_b32, old(s_to_b32)});
inline constexpr auto s_b32_b64            = make({s_to_b32}, {s_b64});
inline constexpr auto s_b32_b64_scc        = make({s_to_b32, scc}, {s_b64});
inline constexpr auto s_b32_f32            = make({s_to_b32}, {s_f32});
inline constexpr auto s_b32_f32_f32        = make({s_to_b32}, {s_f32, s_f32});
inline constexpr auto s_b32_i64            = make({s_to_b32}, {s_i64});
inline constexpr auto s_b64_b32            = make({s_to_b64}, {s_b32});
inline constexpr auto s_b64_b32_b32        = make({s_to_b64}, {s_b32, s_b32});
inline constexpr auto s_b64_b32_tied       = make({s_to_b64}, {s_b32, old(s_to_b64)});
inline constexpr auto s_b64_b64            = make({s_to_b64}, {s_b64});
inline constexpr auto s_b64_b64_b32_scc    = make({s_to_b64, scc}, {s_b64, s_b32});
inline constexpr auto s_b64_b64_b64        = make({s_to_b64}, {s_b64, s_b64});
inline constexpr auto s_b64_b64_b64_scc    = make({s_to_b64, scc}, {s_b64, s_b64});
inline constexpr auto s_b64_b64_b64_select = make({s_to_b64}, {s_b64, s_b64, scc});
inline constexpr auto s_b64_b64_scc        = make({s_to_b64, scc}, {s_b64});
inline constexpr auto s_b64_i64_b32_scc    = make({s_to_b64, scc}, {s_i64, s_b32});
inline constexpr auto s_cmov32             = make({s_to_b32}, {s_b32, scc, old(s_to_b32)});
inline constexpr auto s_cmov64             = make({s_to_b64}, {s_b64, scc, old(s_to_b64)});
inline constexpr auto s_cmov_k             = make({s_to_b32}, {immediate(Role::signed_number), scc, old(s_to_b32)});
inline constexpr auto s_compare_b32_b32    = make({scc}, {s_b32, s_b32});
inline constexpr auto s_compare_b64_b32    = make({scc}, {s_b64, s_b32});
inline constexpr auto s_compare_b64_b64    = make({scc}, {s_b64, s_b64});
inline constexpr auto s_compare_f16_f16    = make({scc}, {s_f16, s_f16});
inline constexpr auto s_compare_f32_f32    = make({scc}, {s_f32, s_f32});
inline constexpr auto s_compare_ik         = make({scc}, {sgpr32, immediate(Role::signed_number)});
inline constexpr auto s_compare_uk         = make({scc}, {sgpr32, immediate(Role::number)});
inline constexpr auto s_exec32             = make({s_to_b32, scc, exec32}, {s_b32, exec32});
inline constexpr auto s_exec64             = make({s_to_b64, scc, exec64}, {s_b64, exec64});
inline constexpr auto s_f16_f16            = make({s_to_f16}, {s_f16});
inline constexpr auto s_f16_f16_f16        = make({s_to_f16}, {s_f16, s_f16});
inline constexpr auto s_f16_f16_f16_tied   = make({s_to_f16}, {s_f16, s_f16, old(s_to_f16)});
inline constexpr auto s_f16_f32            = make({s_to_f16}, {s_f32});
inline constexpr auto s_f32_b32            = make({s_to_f32}, {s_b32});
inline constexpr auto s_f32_f16            = make({s_to_f32}, {s_f16});
inline constexpr auto s_f32_f32            = make({s_to_f32}, {s_f32});
inline constexpr auto s_f32_f32_f32        = make({s_to_f32}, {s_f32, s_f32});
inline constexpr auto s_f32_f32_f32_tied   = make({s_to_f32}, {s_f32, s_f32, old(s_to_f32)});
inline constexpr auto s_fmaak              = make({s_to_f32}, {s_f32, s_f32, literal(Type::f32)});
inline constexpr auto s_fmamk              = make({s_to_f32}, {s_f32, literal(Type::f32), s_f32});
inline constexpr auto s_move_k             = make({s_to_b32}, {immediate(Role::signed_number)});
inline constexpr auto s_mul_k              = make({s_to_b32}, {immediate(Role::signed_number), old(s_to_b32)});
inline constexpr auto s_read_indexed32     = make({s_to_b32}, {sgpr32, m0});
inline constexpr auto s_read_indexed64     = make({s_to_b64}, {sgpr64, m0});
inline constexpr auto s_write_indexed32    = make({s_to_b32}, {s_b32, m0});
inline constexpr auto s_write_indexed64    = make({s_to_b64}, {s_b64, m0});

// Scalar control.
inline constexpr auto alu_delay         = make({}, {immediate(Role::alu_delay)});
inline constexpr auto ask_b32           = make({s_to_b32}, {immediate(Role::message)});
inline constexpr auto ask_b64           = make({s_to_b64}, {immediate(Role::message)});
inline constexpr auto call              = make({s_to_b64}, {target});
inline constexpr auto call_indirect     = make({s_to_b64}, {s_b64});
inline constexpr auto dependency_counts = make({}, {immediate(Role::dependency_counts)});
inline constexpr auto fork_g            = make({exec64}, {s_b64, s_b64, exec64});
inline constexpr auto fork_i            = make({exec64}, {sgpr64, target, exec64});
inline constexpr auto get_pc            = make({s_to_b64}, {});
inline constexpr auto get_register      = make({s_to_b32}, {immediate(Role::hardware_register)});
inline constexpr auto get_state         = make({s_to_b32}, {s_b32});
inline constexpr auto index_mode        = make({m0}, {immediate(Role::index_mode), m0});
inline constexpr auto index_on          = make({m0}, {s_b32, immediate(Role::index_mode), m0});
inline constexpr auto index_set         = make({m0}, {s_b32, m0});
inline constexpr auto join              = make({exec64}, {sgpr32});
inline constexpr auto jump              = make({}, {target});
inline constexpr auto jump_exec         = make({}, {target, exec});
inline constexpr auto jump_indirect     = make({}, {sgpr64});
inline constexpr auto jump_scc          = make({}, {target, scc});
inline constexpr auto jump_vcc          = make({}, {target, vcc});
inline constexpr auto none              = make({}, {});
inline constexpr auto number            = make({}, {immediate(Role::number)});
inline constexpr auto read_b32          = make({}, {s_b32});
inline constexpr auto read_b32_b32      = make({}, {s_b32, s_b32});
inline constexpr auto read_b32_m0       = make({}, {s_b32, m0});
inline constexpr auto read_m0           = make({}, {m0});
inline constexpr auto request           = make({scc}, {s_b32});
inline constexpr auto restore           = make({}, {s_b64, s_b32});
inline constexpr auto send_message      = make({}, {immediate(Role::message), m0});
inline constexpr auto set_register      = make({}, {immediate(Role::hardware_register), sgpr32});
inline constexpr auto set_register_k    = make({}, {immediate(Role::hardware_register), literal(Type::b32)});
inline constexpr auto subvector_loop    = make({s_to_b32, exec64}, {target, exec64, old(s_to_b32)});
inline constexpr auto version           = make({}, {immediate(Role::version)});
inline constexpr auto wait_counts       = make({}, {immediate(Role::wait_counts)});
inline constexpr auto wait_sgpr         = make({}, {sgpr32, immediate(Role::number)});
inline constexpr auto write_scc         = make({scc}, {});

// Scalar memory.
inline constexpr auto s_atomic1         = scalar_atomic(1, pointer);
inline constexpr auto s_atomic2         = scalar_atomic(2, pointer);
inline constexpr auto s_atomic4         = scalar_atomic(4, pointer);
inline constexpr auto s_buffer_atomic1  = scalar_atomic(1, buffer);
inline constexpr auto s_buffer_atomic2  = scalar_atomic(2, buffer);
inline constexpr auto s_buffer_atomic4  = scalar_atomic(4, buffer);
inline constexpr auto s_buffer_load1    = scalar_load(1, buffer);
inline constexpr auto s_buffer_load2    = scalar_load(2, buffer);
inline constexpr auto s_buffer_load3    = scalar_load(3, buffer);
inline constexpr auto s_buffer_load4    = scalar_load(4, buffer);
inline constexpr auto s_buffer_load8    = scalar_load(8, buffer);
inline constexpr auto s_buffer_load16   = scalar_load(16, buffer);
inline constexpr auto s_buffer_prefetch = make({}, {buffer, smem_offset, immediate(Role::number)});
inline constexpr auto s_buffer_probe    = make({}, {immediate(Role::number), buffer, smem_offset});
inline constexpr auto s_buffer_store1   = scalar_store(1, buffer);
inline constexpr auto s_buffer_store2   = scalar_store(2, buffer);
inline constexpr auto s_buffer_store4   = scalar_store(4, buffer);
inline constexpr auto s_discard         = make({}, {pointer, smem_offset});
inline constexpr auto s_load1           = scalar_load(1, pointer);
inline constexpr auto s_load2           = scalar_load(2, pointer);
inline constexpr auto s_load3           = scalar_load(3, pointer);
inline constexpr auto s_load4           = scalar_load(4, pointer);
inline constexpr auto s_load8           = scalar_load(8, pointer);
inline constexpr auto s_load16          = scalar_load(16, pointer);
inline constexpr auto s_prefetch        = make({}, {pointer, smem_offset, immediate(Role::number)});
inline constexpr auto s_prefetch_here   = make({}, {smem_offset, immediate(Role::number)});
inline constexpr auto s_probe           = make({}, {immediate(Role::number), pointer, smem_offset});
inline constexpr auto s_query1          = make({sgprs(Role::result, 1)}, {});
inline constexpr auto s_query2          = make({sgprs(Role::result, 2)}, {});
inline constexpr auto s_store1          = scalar_store(1, pointer);
inline constexpr auto s_store2          = scalar_store(2, pointer);
inline constexpr auto s_store4          = scalar_store(4, pointer);

// Vector ALU: the result, then the sources.
inline constexpr auto b16_b16                 = make({to_b16}, {b16});
inline constexpr auto b16_b16_b16             = make({to_b16}, {b16, b16});
inline constexpr auto b16_b16_b16_b16         = make({to_b16}, {b16, b16, b16});
inline constexpr auto b16_b32                 = make({to_b16}, {b32});
inline constexpr auto b16_f16                 = make({to_b16}, {f16});
inline constexpr auto b16_f32_f32_tied        = make({to_b16}, {f32, f32, old(to_b16)});
inline constexpr auto b32_b16                 = make({to_b32}, {b16});
inline constexpr auto b32_b16_b16_b32         = make({to_b32}, {b16, b16, b32});
inline constexpr auto b32_b32                 = make({to_b32}, {b32});
inline constexpr auto b32_b32_b32             = make({to_b32}, {b32, b32});
inline constexpr auto b32_b32_b32_b32         = make({to_b32}, {b32, b32, b32});
inline constexpr auto b32_b32_b32_tied        = make({to_b32}, {b32, b32, old(to_b32)});
inline constexpr auto b32_bf16_b32_f32_tied   = make({to_b32}, {bf16, b32, f32, old(to_b32)});
inline constexpr auto b32_f16_b32_f32_tied    = make({to_b32}, {f16, b32, f32, old(to_b32)});
inline constexpr auto b32_f16_f16             = make({to_b32}, {f16, f16});
inline constexpr auto b32_f32                 = make({to_b32}, {f32});
inline constexpr auto b32_f32_b32_b32         = make({to_b32}, {f32, b32, b32});
inline constexpr auto b32_f32_b32_f32_tied    = make({to_b32}, {f32, b32, f32, old(to_b32)});
inline constexpr auto b32_f32_b32_tied        = make({to_b32}, {f32, b32, old(to_b32)});
inline constexpr auto b32_f32_f32             = make({to_b32}, {f32, f32});
inline constexpr auto b32_f32_f32_f32_tied    = make({to_b32}, {f32, f32, f32, old(to_b32)});
inline constexpr auto b32_f64                 = make({to_b32}, {f64});
inline constexpr auto b32_n32_n32_n32         = make({to_b32}, {n32, n32, n32});
inline constexpr auto b32_v2b16_v2b16_n32     = make({to_b32}, {v2b16, v2b16, n32});
inline constexpr auto b32_v2bf16_b32_f32_tied = make({to_b32}, {v2bf16, b32, f32, old(to_b32)});
inline constexpr auto b32_v2bf16_f32_tied     = make({to_b32}, {v2bf16, f32, old(to_b32)});
inline constexpr auto b32_v2f16_b32_f32_tied  = make({to_b32}, {v2f16, b32, f32, old(to_b32)});
inline constexpr auto b32_v2f16_f32_tied      = make({to_b32}, {v2f16, f32, old(to_b32)});
inline constexpr auto b64_b32_b64             = make({to_b64}, {b32, b64});
inline constexpr auto b64_b32_i64             = make({to_b64}, {b32, i64});
inline constexpr auto b64_b64                 = make({to_b64}, {b64});
inline constexpr auto b64_b64_b32             = make({to_b64}, {b64, b32});
inline constexpr auto b64_b64_b32_b64         = make({to_b64}, {b64, b32, b64});
inline constexpr auto b64_i64_b32             = make({to_b64}, {i64, b32});
inline constexpr auto bf16_f32_b32_tied       = make({to_bf16}, {f32, b32, old(to_bf16)});
inline constexpr auto bf16_v2bf16_v2bf16_bf16 = make({to_bf16}, {v2bf16, v2bf16, bf16});
inline constexpr auto f16_b16                 = make({to_f16}, {b16});
inline constexpr auto f16_b32_f32_tied        = make({to_f16}, {b32, f32, old(to_f16)});
inline constexpr auto f16_f16                 = make({to_f16}, {f16});
inline constexpr auto f16_f16_f16             = make({to_f16}, {f16, f16});
inline constexpr auto f16_f16_f16_f16         = make({to_f16}, {f16, f16, f16});
inline constexpr auto f16_f16_f16_f16_tied    = make({to_f16}, {f16, f16, f16, old(to_f16)});
inline constexpr auto f16_f16_f16_tied        = make({to_f16}, {f16, f16, old(to_f16)});
inline constexpr auto f16_f16_h16             = make({to_f16}, {f16, h16});
inline constexpr auto f16_f32                 = make({to_f16}, {f32});
inline constexpr auto f16_f32_b32_tied        = make({to_f16}, {f32, b32, old(to_f16)});
inline constexpr auto f16_v2f16_v2f16_f16     = make({to_f16}, {v2f16, v2f16, f16});
inline constexpr auto f32_b32                 = make({to_f32}, {b32});
inline constexpr auto f32_b32_b32_f32         = make({to_f32}, {b32, b32, f32});
inline constexpr auto f32_b32_f32             = make({to_f32}, {b32, f32});
inline constexpr auto f32_bf16                = make({to_f32}, {bf16});
inline constexpr auto f32_f16                 = make({to_f32}, {f16});
inline constexpr auto f32_f16_f16_f16         = make({to_f32}, {f16, f16, f16});
inline constexpr auto f32_f32                 = make({to_f32}, {f32});
inline constexpr auto f32_f32_b32             = make({to_f32}, {f32, b32});
inline constexpr auto f32_f32_f32             = make({to_f32}, {f32, f32});
inline constexpr auto f32_f32_f32_f32         = make({to_f32}, {f32, f32, f32});
inline constexpr auto f32_f32_f32_tied        = make({to_f32}, {f32, f32, old(to_f32)});
inline constexpr auto f32_f64                 = make({to_f32}, {f64});
inline constexpr auto f32_v2bf16_v2bf16_f32   = make({to_f32}, {v2bf16, v2bf16, f32});
inline constexpr auto f32_v2bf16_v2bf16_tied  = make({to_f32}, {v2bf16, v2bf16, old(to_f32)});
inline constexpr auto f32_v2f16_v2f16_f32     = make({to_f32}, {v2f16, v2f16, f32});
inline constexpr auto f32_v2f16_v2f16_tied    = make({to_f32}, {v2f16, v2f16, old(to_f32)});
inline constexpr auto f64_b32                 = make({to_f64}, {b32});
inline constexpr auto f64_f32                 = make({to_f64}, {f32});
inline constexpr auto f64_f64                 = make({to_f64}, {f64});
inline constexpr auto f64_f64_b32             = make({to_f64}, {f64, b32});
inline constexpr auto f64_f64_f64             = make({to_f64}, {f64, f64});
inline constexpr auto f64_f64_f64_f64         = make({to_f64}, {f64, f64, f64});
inline constexpr auto f64_f64_f64_tied        = make({to_f64}, {f64, f64, old(to_f64)});
inline constexpr auto v2b16_v2b16_v2b16       = make({to_v2b16}, {v2b16, v2b16});
inline constexpr auto v2b16_v2b16_v2b16_v2b16 = make({to_v2b16}, {v2b16, v2b16, v2b16});
inline constexpr auto v2b32_v2b32_v2b32       = make({to_v2b32}, {v2b32, v2b32});
inline constexpr auto v2bf16_b32_f32          = make({to_v2bf16}, {b32, f32});
inline constexpr auto v2bf16_f32_f32          = make({to_v2bf16}, {f32, f32});
inline constexpr auto v2f16_b32_f32           = make({to_v2f16}, {b32, f32});
inline constexpr auto v2f16_f32_f32           = make({to_v2f16}, {f32, f32});
inline constexpr auto v2f16_v2f16_v2f16       = make({to_v2f16}, {v2f16, v2f16});
inline constexpr auto v2f16_v2f16_v2f16_tied  = make({to_v2f16}, {v2f16, v2f16, old(to_v2f16)});
inline constexpr auto v2f16_v2f16_v2f16_v2f16 = make({to_v2f16}, {v2f16, v2f16, v2f16});
inline constexpr auto v2f32_b32               = make({to_v2f32}, {b32});
inline constexpr auto v2f32_b32_f32           = make({to_v2f32}, {b32, f32});
inline constexpr auto v2f32_v2f32_v2f32       = make({to_v2f32}, {v2f32, v2f32});
inline constexpr auto v2f32_v2f32_v2f32_v2f32 = make({to_v2f32}, {v2f32, v2f32, v2f32});

// Vector ALU with more than plain sources.
inline constexpr auto add_k16         = make({to_f16}, {f16, f16, literal(Type::f16)});
inline constexpr auto add_k32         = make({to_f32}, {f32, f32, literal(Type::f32)});
inline constexpr auto agpr_move       = make({to_agpr}, {agpr});
inline constexpr auto agpr_read       = make({to_b32}, {agpr});
inline constexpr auto agpr_write      = make({to_agpr}, {b32});
inline constexpr auto align           = make({to_b32}, {b32, b32, with(b32, true16_half)});
inline constexpr auto carry_in_out    = make({to_b32, carry}, {b32, b32, carry});
inline constexpr auto carry_out       = make({to_b32, carry}, {b32, b32});
inline constexpr auto div_fmas32      = make({to_f32}, {f32, f32, f32, vcc});
inline constexpr auto div_fmas64      = make({to_f64}, {f64, f64, f64, vcc});
inline constexpr auto div_scale32     = make({to_f32, carry}, {f32, f32, f32});
inline constexpr auto div_scale64     = make({to_f64, carry}, {f64, f64, f64});
inline constexpr auto load_scale      = make({}, {b32, b32});
inline constexpr auto mad_i64         = make({to_b64, carry}, {b32, b32, i64});
inline constexpr auto mad_u64         = make({to_b64, carry}, {b32, b32, b64});
inline constexpr auto multiply_k16    = make({to_f16}, {f16, literal(Type::f16), f16});
inline constexpr auto multiply_k32    = make({to_f32}, {f32, literal(Type::f32), f32});
inline constexpr auto permute         = make({to_b32}, {vgpr32, s_b32, s_b32, old(to_b32)});
inline constexpr auto permute64       = make({to_b32}, {vgpr32});
inline constexpr auto permute_var     = make({to_b32}, {vgpr32, vgpr32, old(to_b32)});
inline constexpr auto quad_sad        = make({vgprs(Role::result, 4)}, {b64, b32, vgprs(Role::source, 4)});
inline constexpr auto read_first_lane = make({s_to_b32}, {vgpr32});
inline constexpr auto read_indexed    = make({to_b32}, {vgpr32, m0});
inline constexpr auto read_lane       = make({s_to_b32}, {vgpr32, s_b32});
inline constexpr auto round_fp4       = make({to_b32}, {{Kind::vgpr, Type::v2f32, 2, Role::source, neg_abs}, b32, f32, old(to_b32)});
inline constexpr auto scalar_f16_f16  = make({s_to_f16}, {with(s_f16, neg_abs)});
inline constexpr auto scalar_f32_f32  = make({s_to_f32}, {with(s_f32, neg_abs)});
inline constexpr auto select16        = make({to_b16}, {n16, n16, carry});
inline constexpr auto select32        = make({to_b32}, {n32, n32, carry});
inline constexpr auto swap16          = make({to_b16, with(to_b16, implicit | write_back)}, {vgpr16, old(to_b16)});
inline constexpr auto swap32          = make({to_b32, with(to_b32, implicit | write_back)}, {vgpr32, old(to_b32)});
inline constexpr auto swap_indexed    = make({to_b32, with(to_b32, implicit | write_back)}, {vgpr32, m0, old(to_b32)});
inline constexpr auto write_indexed   = make({to_b32}, {b32, m0});
inline constexpr auto write_lane      = make({to_b32}, {s_b32, s_b32, old(to_b32)});

// Vector compares. From GFX10 on, v_cmpx writes no mask.
inline constexpr auto cmp_b16        = make({mask}, {b16, b16});
inline constexpr auto cmp_b32        = make({mask}, {b32, b32});
inline constexpr auto cmp_b64        = make({mask}, {b64, b64});
inline constexpr auto cmp_class_f16  = make({mask}, {f16, h16});
inline constexpr auto cmp_class_f32  = make({mask}, {f32, b32});
inline constexpr auto cmp_class_f64  = make({mask}, {f64, b32});
inline constexpr auto cmp_f16        = make({mask}, {f16, f16});
inline constexpr auto cmp_f32        = make({mask}, {f32, f32});
inline constexpr auto cmp_f64        = make({mask}, {f64, f64});
inline constexpr auto cmp_i64        = make({mask}, {i64, i64});
inline constexpr auto cmpx_b16       = make({with(mask, optional), exec}, {b16, b16});
inline constexpr auto cmpx_b32       = make({with(mask, optional), exec}, {b32, b32});
inline constexpr auto cmpx_b64       = make({with(mask, optional), exec}, {b64, b64});
inline constexpr auto cmpx_class_f16 = make({with(mask, optional), exec}, {f16, h16});
inline constexpr auto cmpx_class_f32 = make({with(mask, optional), exec}, {f32, b32});
inline constexpr auto cmpx_class_f64 = make({with(mask, optional), exec}, {f64, b32});
inline constexpr auto cmpx_f16       = make({with(mask, optional), exec}, {f16, f16});
inline constexpr auto cmpx_f32       = make({with(mask, optional), exec}, {f32, f32});
inline constexpr auto cmpx_f64       = make({with(mask, optional), exec}, {f64, f64});
inline constexpr auto cmpx_i64       = make({with(mask, optional), exec}, {i64, i64});

// Matrices and wide conversions.
inline constexpr auto convert_6_16       = make({vgprs(Role::result, 6)}, {vgprs(Role::source, 16), f32_scale});
inline constexpr auto convert_6_16_16    = make({vgprs(Role::result, 6)}, {vgprs(Role::source, 16), vgprs(Role::source, 16), f32_scale});
inline constexpr auto convert_6_16_round = make({vgprs(Role::result, 6)}, {vgprs(Role::source, 16), b32, f32_scale});
inline constexpr auto convert_6_32_round = make({vgprs(Role::result, 6)}, {vgprs(Role::source, 32), b32, f32_scale});
inline constexpr auto convert_16_6       = make({vgprs(Role::result, 16)}, {vgprs(Role::source, 6), f32_scale});
inline constexpr auto convert_32_6       = make({vgprs(Role::result, 32)}, {vgprs(Role::source, 6), f32_scale});
inline constexpr auto mfma_b32_4_1       = mfma(Type::b32, 4, 1);
inline constexpr auto mfma_b32_4_2       = mfma(Type::b32, 4, 2);
inline constexpr auto mfma_b32_4_4       = mfma(Type::b32, 4, 4);
inline constexpr auto mfma_b32_16_1      = mfma(Type::b32, 16, 1);
inline constexpr auto mfma_b32_16_2      = mfma(Type::b32, 16, 2);
inline constexpr auto mfma_b32_16_4      = mfma(Type::b32, 16, 4);
inline constexpr auto mfma_b32_32_1      = mfma(Type::b32, 32, 1);
inline constexpr auto mfma_f32_4_1       = mfma(Type::f32, 4, 1);
inline constexpr auto mfma_f32_4_2       = mfma(Type::f32, 4, 2);
inline constexpr auto mfma_f32_4_4       = mfma(Type::f32, 4, 4);
inline constexpr auto mfma_f32_4_any     = mfma(Type::f32, 4, 0);
inline constexpr auto mfma_f32_16_1      = mfma(Type::f32, 16, 1);
inline constexpr auto mfma_f32_16_2      = mfma(Type::f32, 16, 2);
inline constexpr auto mfma_f32_16_4      = mfma(Type::f32, 16, 4);
inline constexpr auto mfma_f32_16_any    = mfma(Type::f32, 16, 0);
inline constexpr auto mfma_f32_32_1      = mfma(Type::f32, 32, 1);
inline constexpr auto mfma_f32_32_2      = mfma(Type::f32, 32, 2);
inline constexpr auto mfma_f64_2_2       = mfma(Type::f64, 2, 2);
inline constexpr auto mfma_f64_8_2       = mfma(Type::f64, 8, 2);
inline constexpr auto mfma_scaled_4      = scaled_mfma(4);
inline constexpr auto mfma_scaled_16     = scaled_mfma(16);
inline constexpr auto smfmac_4_2         = smfmac(4, 2);
inline constexpr auto smfmac_4_4         = smfmac(4, 4);
inline constexpr auto smfmac_16_2        = smfmac(16, 2);
inline constexpr auto smfmac_16_4        = smfmac(16, 4);
inline constexpr auto swmmac_4_4         = swmmac(4, 4, per_wave | neg_abs);
inline constexpr auto swmmac_8_1         = swmmac(8, 1, per_wave | neg_abs);
inline constexpr auto swmmac_8_2         = swmmac(8, 2, per_wave | neg_abs);
inline constexpr auto swmmac_8_2_f8      = swmmac(8, 2, per_wave);
inline constexpr auto swmmac_8_4         = swmmac(8, 4, per_wave | neg_abs);
inline constexpr auto wmma11_b32_2       = wmma(Type::b32, 8, 2, neg_abs);
inline constexpr auto wmma11_b32_4       = wmma(Type::b32, 8, 4, neg_abs);
inline constexpr auto wmma11_bf16_8      = wmma(Type::bf16, 8, 8, neg_abs);
inline constexpr auto wmma11_f16_8       = wmma(Type::f16, 8, 8, neg_abs);
inline constexpr auto wmma11_f32_8       = wmma(Type::f32, 8, 8, neg_abs);
inline constexpr auto wmma12_b32_1       = wmma(Type::b32, 8, 1, per_wave | neg_abs);
inline constexpr auto wmma12_b32_2       = wmma(Type::b32, 8, 2, per_wave | neg_abs);
inline constexpr auto wmma12_bf16_4      = wmma(Type::bf16, 4, 4, per_wave | neg_abs);
inline constexpr auto wmma12_f16_4       = wmma(Type::f16, 4, 4, per_wave | neg_abs);
inline constexpr auto wmma12_f32_2_f8    = wmma(Type::f32, 8, 2, per_wave);
inline constexpr auto wmma12_f32_4       = wmma(Type::f32, 8, 4, per_wave | neg_abs);

// Interpolation and export.
inline constexpr auto export4         = make({}, {channel, channel, channel, channel, maybe_m0});
inline constexpr auto interp_f32      = make({to_f32}, {vgpr_f32, vgpr_f32, vgpr_f32});
inline constexpr auto interp_from_f16 = make({to_f32}, {vgpr_f16, vgpr_f32, vgpr_f16});
inline constexpr auto interp_move     = make({to_f32}, {immediate(Role::parameter), m0});
inline constexpr auto interp_p1       = make({to_f32}, {vgpr_f32, m0});
inline constexpr auto interp_p1lv     = make({to_f32}, {vgpr_f32, vgpr_f16, m0});
inline constexpr auto interp_p2       = make({to_f32}, {vgpr_f32, m0, old(to_f32)});
inline constexpr auto interp_p2_f16   = make({to_f16}, {vgpr_f32, vgpr_f32, m0});
inline constexpr auto interp_to_f16   = make({to_f16}, {vgpr_f16, vgpr_f32, vgpr_f32});
inline constexpr auto lds_direct      = make({to_b32}, {m0});

// LDS: the dwords of the result, then of each data operand.
inline constexpr auto bvh_stack_1_4  = bvh_stack(1, 4);
inline constexpr auto bvh_stack_1_8  = bvh_stack(1, 8);
inline constexpr auto bvh_stack_2_8  = bvh_stack(2, 8);
inline constexpr auto ds_0           = ds(0, 0, 0);
inline constexpr auto ds_0_1         = ds(0, 1, 0);
inline constexpr auto ds_0_1_1       = ds(0, 1, 1);
inline constexpr auto ds_0_2         = ds(0, 2, 0);
inline constexpr auto ds_0_2_2       = ds(0, 2, 2);
inline constexpr auto ds_0_3         = ds(0, 3, 0);
inline constexpr auto ds_0_4         = ds(0, 4, 0);
inline constexpr auto ds_1           = ds(1, 0, 0);
inline constexpr auto ds_1_1         = ds(1, 1, 0);
inline constexpr auto ds_1_1_1       = ds(1, 1, 1);
inline constexpr auto ds_2           = ds(2, 0, 0);
inline constexpr auto ds_2_1_1       = ds(2, 1, 1);
inline constexpr auto ds_2_2         = ds(2, 2, 0);
inline constexpr auto ds_2_2_2       = ds(2, 2, 2);
inline constexpr auto ds_3           = ds(3, 0, 0);
inline constexpr auto ds_4           = ds(4, 0, 0);
inline constexpr auto ds_4_2_2       = ds(4, 2, 2);
inline constexpr auto ds_load_at_m0  = make({memory(Role::result, 1)}, {m0});
inline constexpr auto ds_load_half   = make({memory(Role::result, 1)}, {ds_address, maybe_m0, old(memory(Role::result, 1))});
inline constexpr auto ds_store_at_m0 = make({}, {memory(Role::data, 1), m0});
inline constexpr auto gs_register    = make({memory(Role::result, 2)}, {memory(Role::data, 1), maybe_m0});
inline constexpr auto gws_data       = make({}, {memory(Role::data, 1), m0});
inline constexpr auto ordered_count  = make({memory(Role::result, 1)}, {ds_address, m0});

// Buffers.
inline constexpr auto buffer_atomic1   = buffer_atomic(1);
inline constexpr auto buffer_atomic2   = buffer_atomic(2);
inline constexpr auto buffer_atomic4   = buffer_atomic(4);
inline constexpr auto buffer_from_lds  = make({}, {buffer, buffer_offset, m0});
inline constexpr auto buffer_load1     = buffer_load(1);
inline constexpr auto buffer_load2     = buffer_load(2);
inline constexpr auto buffer_load3     = buffer_load(3);
inline constexpr auto buffer_load4     = buffer_load(4);
inline constexpr auto buffer_load_half = make({memory(Role::result, 1, varies)}, {buffer_address, buffer, buffer_offset, old(memory(Role::result, 1, varies))});
inline constexpr auto buffer_store1    = buffer_store(1);
inline constexpr auto buffer_store2    = buffer_store(2);
inline constexpr auto buffer_store3    = buffer_store(3);
inline constexpr auto buffer_store4    = buffer_store(4);
inline constexpr auto buffer_to_lds    = make({}, {buffer_address, buffer, buffer_offset, m0});

// FLAT, GLOBAL and SCRATCH.
inline constexpr auto flat_atomic1         = flat_atomic(1, 1, flat_address, flat_base);
inline constexpr auto flat_atomic2         = flat_atomic(2, 2, flat_address, flat_base);
inline constexpr auto flat_cmpswap1        = flat_atomic(1, 2, flat_address, flat_base);
inline constexpr auto flat_cmpswap2        = flat_atomic(2, 4, flat_address, flat_base);
inline constexpr auto flat_load1           = flat_load(1, flat_address, flat_base);
inline constexpr auto flat_load2           = flat_load(2, flat_address, flat_base);
inline constexpr auto flat_load3           = flat_load(3, flat_address, flat_base);
inline constexpr auto flat_load4           = flat_load(4, flat_address, flat_base);
inline constexpr auto flat_load_half       = make({memory(Role::result, 1)}, {flat_address, flat_base, old(memory(Role::result, 1))});
inline constexpr auto flat_store1          = flat_store(1, flat_address, flat_base);
inline constexpr auto flat_store2          = flat_store(2, flat_address, flat_base);
inline constexpr auto flat_store3          = flat_store(3, flat_address, flat_base);
inline constexpr auto flat_store4          = flat_store(4, flat_address, flat_base);
inline constexpr auto global_atomic1       = flat_atomic(1, 1, global_address, global_base);
inline constexpr auto global_atomic2       = flat_atomic(2, 2, global_address, global_base);
inline constexpr auto global_cmpswap1      = flat_atomic(1, 2, global_address, global_base);
inline constexpr auto global_cmpswap2      = flat_atomic(2, 4, global_address, global_base);
inline constexpr auto global_load1         = flat_load(1, global_address, global_base);
inline constexpr auto global_load2         = flat_load(2, global_address, global_base);
inline constexpr auto global_load3         = flat_load(3, global_address, global_base);
inline constexpr auto global_load4         = flat_load(4, global_address, global_base);
inline constexpr auto global_load_by_lane  = make({memory(Role::result, 1)}, {global_base});
inline constexpr auto global_load_half     = make({memory(Role::result, 1)}, {global_address, global_base, old(memory(Role::result, 1))});
inline constexpr auto global_load_masked   = make({memory(Role::result, 32)}, {global_address, global_base, m0, old(memory(Role::result, 32))});
inline constexpr auto global_store1        = flat_store(1, global_address, global_base);
inline constexpr auto global_store2        = flat_store(2, global_address, global_base);
inline constexpr auto global_store3        = flat_store(3, global_address, global_base);
inline constexpr auto global_store4        = flat_store(4, global_address, global_base);
inline constexpr auto global_store_by_lane = make({}, {memory(Role::data, 1), global_base});
inline constexpr auto global_store_masked  = make({}, {global_address, memory(Role::data, 32), global_base, m0});
inline constexpr auto global_to_lds        = make({}, {global_address, global_base, m0});
inline constexpr auto global_transpose2    = make({memory(Role::result, 2, per_wave)}, {global_address, global_base});
inline constexpr auto global_transpose4    = make({memory(Role::result, 4, per_wave)}, {global_address, global_base});
inline constexpr auto scratch_load1        = flat_load(1, scratch_address, scratch_base);
inline constexpr auto scratch_load2        = flat_load(2, scratch_address, scratch_base);
inline constexpr auto scratch_load3        = flat_load(3, scratch_address, scratch_base);
inline constexpr auto scratch_load4        = flat_load(4, scratch_address, scratch_base);
inline constexpr auto scratch_load_half    = make({memory(Role::result, 1)}, {scratch_address, scratch_base, old(memory(Role::result, 1))});
inline constexpr auto scratch_load_masked  = make({memory(Role::result, 32)}, {scratch_address, scratch_base, m0, old(memory(Role::result, 32))});
inline constexpr auto scratch_store1       = flat_store(1, scratch_address, scratch_base);
inline constexpr auto scratch_store2       = flat_store(2, scratch_address, scratch_base);
inline constexpr auto scratch_store3       = flat_store(3, scratch_address, scratch_base);
inline constexpr auto scratch_store4       = flat_store(4, scratch_address, scratch_base);
inline constexpr auto scratch_store_masked = make({}, {scratch_address, memory(Role::data, 32), scratch_base, m0});
inline constexpr auto scratch_to_lds       = make({}, {scratch_address, scratch_base, m0});

// Images; the fields decide the size of the data.
inline constexpr auto image_atomics = make({memory(Role::result, 0, optional)}, {memory(Role::data, 0, tied), image, image_addresses});
inline constexpr auto image_loads   = make({memory(Role::result, 0)}, {image, image_addresses});
inline constexpr auto image_sampled = make({memory(Role::result, 0)}, {image, sampler, image_addresses});
inline constexpr auto image_stores  = make({}, {memory(Role::data, 0), image, image_addresses});
inline constexpr auto intersect4    = make({vgprs(Role::result, 4)}, {buffer, image_addresses});
inline constexpr auto intersect10   = make({vgprs(Role::result, 10)}, {buffer, image_addresses});
// clang-format on

}  // namespace gpuir::amd::detail::signatures
