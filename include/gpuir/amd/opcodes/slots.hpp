#pragma once

#include <cstdint>
#include <initializer_list>

#include "gpuir/amd/signature.hpp"

/// The words in which signatures.hpp is written.
namespace gpuir::amd::detail::signatures {

using Kind = SlotKind;
using namespace trait;

constexpr Signature make(std::initializer_list<Slot> definitions, std::initializer_list<Slot> operands) {
  Signature signature{static_cast<std::uint8_t>(definitions.size()), static_cast<std::uint8_t>(operands.size())};
  Slot* next = signature.slot_data;
  for (const Slot& slot : definitions) *next++ = slot;
  for (const Slot& slot : operands) *next++ = slot;
  return signature;
}

constexpr Slot with(Slot slot, Traits traits) {
  slot.traits |= traits;
  return slot;
}

/// What `result` held before, which the instruction reads or partly keeps.
constexpr Slot old(Slot result) {
  return {result.kind, result.type, result.size, Role::previous, static_cast<Traits>(result.traits | implicit | tied)};
}

constexpr Slot sgprs(Role role, std::uint8_t size, Traits traits = 0) {
  return {Kind::sgpr, Type::b32, size, role, traits};
}
constexpr Slot vgprs(Role role, std::uint8_t size, Traits traits = 0) {
  return {Kind::vgpr, Type::b32, size, role, traits};
}
/// What a vector memory instruction loads or stores.
constexpr Slot memory(Role role, std::uint8_t size, Traits traits = 0) {
  return {Kind::vgpr_or_agpr, Type::b32, size, role, traits};
}
constexpr Slot immediate(Role role) { return {Kind::immediate, Type::b16, 1, role}; }
constexpr Slot literal(Type type) { return {Kind::immediate, type, 1, Role::literal}; }

// clang-format off
// Registers that an opcode names.
inline constexpr Slot scc        {Kind::sgpr,      Type::b32, 1, Role::state, implicit,            Fixed::scc};
inline constexpr Slot m0         {Kind::sgpr,      Type::b32, 1, Role::state, implicit,            Fixed::m0};
inline constexpr Slot maybe_m0   {Kind::sgpr,      Type::b32, 1, Role::state, implicit | optional, Fixed::m0};
inline constexpr Slot exec32     {Kind::sgpr,      Type::b32, 1, Role::state, implicit,            Fixed::exec};
inline constexpr Slot exec64     {Kind::sgpr,      Type::b64, 2, Role::state, implicit,            Fixed::exec};
inline constexpr Slot exec       {Kind::lane_mask, Type::b32, 0, Role::state, implicit,            Fixed::exec};
inline constexpr Slot vcc        {Kind::lane_mask, Type::b32, 0, Role::state, implicit,            Fixed::vcc};

inline constexpr Slot mask       {Kind::lane_mask, Type::b32, 0, Role::result};
inline constexpr Slot carry      {Kind::lane_mask, Type::b32, 0, Role::carry};
inline constexpr Slot target     {Kind::label,     Type::b16, 1, Role::target};

// Scalar results and sources.
inline constexpr Slot s_to_f16   {Kind::sgpr,          Type::f16, 1, Role::result};
inline constexpr Slot s_to_b32   {Kind::sgpr,          Type::b32, 1, Role::result};
inline constexpr Slot s_to_f32   {Kind::sgpr,          Type::f32, 1, Role::result};
inline constexpr Slot s_to_b64   {Kind::sgpr,          Type::b64, 2, Role::result};
inline constexpr Slot s_f16      {Kind::scalar_source, Type::f16, 1};
inline constexpr Slot s_b32      {Kind::scalar_source, Type::b32, 1};
inline constexpr Slot s_f32      {Kind::scalar_source, Type::f32, 1};
inline constexpr Slot s_b64      {Kind::scalar_source, Type::b64, 2};
inline constexpr Slot s_i64      {Kind::scalar_source, Type::i64, 2};
inline constexpr Slot sgpr32     {Kind::sgpr,          Type::b32, 1};
inline constexpr Slot sgpr64     {Kind::sgpr,          Type::b64, 2};

// Vector results.
inline constexpr Slot to_b16     {Kind::vgpr, Type::b16,    1, Role::result};
inline constexpr Slot to_f16     {Kind::vgpr, Type::f16,    1, Role::result};
inline constexpr Slot to_bf16    {Kind::vgpr, Type::bf16,   1, Role::result};
inline constexpr Slot to_b32     {Kind::vgpr, Type::b32,    1, Role::result};
inline constexpr Slot to_f32     {Kind::vgpr, Type::f32,    1, Role::result};
inline constexpr Slot to_b64     {Kind::vgpr, Type::b64,    2, Role::result};
inline constexpr Slot to_f64     {Kind::vgpr, Type::f64,    2, Role::result};
inline constexpr Slot to_v2b16   {Kind::vgpr, Type::v2b16,  1, Role::result};
inline constexpr Slot to_v2f16   {Kind::vgpr, Type::v2f16,  1, Role::result};
inline constexpr Slot to_v2bf16  {Kind::vgpr, Type::v2bf16, 1, Role::result};
inline constexpr Slot to_v2b32   {Kind::vgpr, Type::v2b32,  2, Role::result};
inline constexpr Slot to_v2f32   {Kind::vgpr, Type::v2f32,  2, Role::result};

// Vector sources. Floats and packed values take neg and abs.
inline constexpr Slot b16        {Kind::source, Type::b16,    1};
inline constexpr Slot f16        {Kind::source, Type::f16,    1, Role::source, neg_abs};
inline constexpr Slot bf16       {Kind::source, Type::bf16,   1, Role::source, neg_abs};
inline constexpr Slot b32        {Kind::source, Type::b32,    1};
inline constexpr Slot f32        {Kind::source, Type::f32,    1, Role::source, neg_abs};
inline constexpr Slot b64        {Kind::source, Type::b64,    2};
inline constexpr Slot i64        {Kind::source, Type::i64,    2};
inline constexpr Slot f64        {Kind::source, Type::f64,    2, Role::source, neg_abs};
inline constexpr Slot v2b16      {Kind::source, Type::v2b16,  1, Role::source, neg_abs};
inline constexpr Slot v2f16      {Kind::source, Type::v2f16,  1, Role::source, neg_abs};
inline constexpr Slot v2bf16     {Kind::source, Type::v2bf16, 1, Role::source, neg_abs};
inline constexpr Slot v2b32      {Kind::source, Type::v2b32,  2, Role::source, neg_abs};
inline constexpr Slot v2f32      {Kind::source, Type::v2f32,  2, Role::source, neg_abs};
/// An integer beside an f16, which takes the constants of an f16 but no modifier.
inline constexpr Slot h16        {Kind::source, Type::f16,    1};
/// Bits whose neg and abs act on the sign bit, or in a dot product mark them as signed.
inline constexpr Slot n16        {Kind::source, Type::b16,    1, Role::source, neg_abs};
inline constexpr Slot n32        {Kind::source, Type::b32,    1, Role::source, neg_abs};
inline constexpr Slot vgpr16     {Kind::vgpr,   Type::b16,    1};
inline constexpr Slot vgpr32     {Kind::vgpr,   Type::b32,    1};
inline constexpr Slot vgpr_f16   {Kind::vgpr,   Type::f16,    1, Role::source, neg_abs};
inline constexpr Slot vgpr_f32   {Kind::vgpr,   Type::f32,    1, Role::source, neg_abs};
inline constexpr Slot to_agpr    {Kind::agpr,   Type::b32,    1, Role::result};
inline constexpr Slot agpr       {Kind::agpr,   Type::b32,    1};

// Addressing.
inline constexpr Slot pointer         {Kind::sgpr,          Type::b64, 2, Role::base};
inline constexpr Slot buffer          {Kind::sgpr,          Type::b32, 4, Role::resource};
inline constexpr Slot smem_offset     {Kind::sgpr,          Type::b32, 1, Role::soffset, optional};
inline constexpr Slot buffer_offset   {Kind::scalar_source, Type::b32, 1, Role::soffset};
inline constexpr Slot buffer_address  {Kind::vgpr,          Type::b32, 0, Role::address, optional};
inline constexpr Slot ds_address      {Kind::vgpr,          Type::b32, 1, Role::address};
inline constexpr Slot flat_address    {Kind::vgpr,          Type::b64, 2, Role::address};
inline constexpr Slot flat_base       {Kind::sgpr,          Type::b64, 2, Role::base,    optional};  // Never used.
inline constexpr Slot global_address  {Kind::vgpr,          Type::b32, 0, Role::address};  // One dword beside a base.
inline constexpr Slot global_base     {Kind::sgpr,          Type::b64, 2, Role::base,    optional};
inline constexpr Slot scratch_address {Kind::vgpr,          Type::b32, 1, Role::address, optional};
inline constexpr Slot scratch_base    {Kind::sgpr,          Type::b32, 1, Role::base,    optional};
inline constexpr Slot image           {Kind::sgpr,          Type::b32, 8, Role::resource};
inline constexpr Slot sampler         {Kind::sgpr,          Type::b32, 4, Role::sampler};
inline constexpr Slot image_addresses {Kind::vgpr,          Type::b32, 0, Role::address, repeated};
// clang-format on

}  // namespace gpuir::amd::detail::signatures
