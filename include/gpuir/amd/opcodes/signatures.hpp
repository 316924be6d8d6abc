#pragma once

#include "gpuir/amd/signature.hpp"

namespace gpuir::amd::detail::signatures {
using enum SlotKind;
using enum Type;
inline constexpr Slot sd{sgpr, b32, 1, Role::result}, sd64{sgpr, b64, 2, Role::result}, ss{scalar_source}, ss64{scalar_source, b64, 2};
inline constexpr Slot scc{sgpr, b32, 1, Role::state, trait::implicit, Fixed::scc};
inline constexpr Slot exec64{sgpr, b64, 2, Role::state, trait::implicit, Fixed::exec};
inline constexpr Slot m0{sgpr, b32, 1, Role::state, trait::implicit | trait::optional, Fixed::m0};
inline constexpr Slot vd{vgpr, b32, 1, Role::result}, vdf{vgpr, f32, 1, Role::result}, vs{source}, vf{source, f32, 1, Role::source, trait::neg_abs};
inline constexpr Slot carry{lane_mask, b32, 0, Role::carry}, target{label, b16, 1, Role::target};
inline constexpr Slot address{vgpr, b32, 0, Role::address}, base{sgpr, b64, 2, Role::base, trait::optional};
inline constexpr Signature none{};
inline constexpr Signature s_unary{1, 1, {sd, ss}};
inline constexpr Signature s_unary64{1, 1, {sd64, ss64}};
inline constexpr Signature s_binary_scc{2, 2, {sd, scc, ss, ss}};
inline constexpr Signature s_select{1, 3, {sd, ss, ss, scc}};
inline constexpr Signature s_compare{1, 2, {scc, ss, ss}};
inline constexpr Signature s_saveexec64{3, 2, {sd64, scc, exec64, ss64, exec64}};
inline constexpr Signature s_jump{0, 1, {target}};
inline constexpr Signature s_jump_scc{0, 2, {target, scc}};
inline constexpr Signature s_number{0, 1, {{immediate, b16, 1, Role::number}}};
inline constexpr Signature s_wait{0, 1, {{immediate, b16, 1, Role::wait_counts}}};
inline constexpr Signature s_load{1, 2, {sd, {sgpr, b64, 2, Role::base}, {sgpr, b32, 1, Role::soffset, trait::optional}}};
inline constexpr Signature v_unary{1, 1, {vd, vs}};
inline constexpr Signature v_binary{1, 2, {vd, vs, vs}};
inline constexpr Signature v_binary_f32{1, 2, {vdf, vf, vf}};
inline constexpr Signature v_ternary_f32{1, 3, {vdf, vf, vf, vf}};
inline constexpr Signature v_mac{1, 3, {vdf, vf, vf, {vgpr, f32, 1, Role::previous, trait::implicit | trait::tied}}};
inline constexpr Signature v_carry{2, 2, {vd, carry, vs, vs}};
inline constexpr Signature v_select{1, 3, {vd, vs, vs, carry}};
inline constexpr Signature v_compare{1, 2, {{lane_mask, b32, 0, Role::result}, vf, vf}};
inline constexpr Signature g_load{1, 2, {vd, address, base}};
inline constexpr Signature g_store{0, 3, {address, {vgpr_or_agpr, b32, 1, Role::data}, base}};
inline constexpr Signature ds_load{1, 2, {vd, {vgpr, b32, 1, Role::address}, m0}};
}  // namespace gpuir::amd::detail::signatures
