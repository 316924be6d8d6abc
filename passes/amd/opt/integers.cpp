// Two integer instructions become one.
#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

/// outer(inner(a, b), c) is fused(a, b, c). A shift's operands count as the value and then the distance.
struct Fusion {
  Opcode outer, inner, fused;
};

// clang-format off
constexpr auto fusions = std::to_array<Fusion>({
    {v_add_nc_u32,  v_lshlrev_b32, v_lshl_add_u32},
    {v_add_nc_u32,  s_lshl_b32,    v_lshl_add_u32},
    {v_add_nc_u32,  v_mul_u32_u24, v_mad_u32_u24},
    {v_add_nc_u32,  v_mul_i32_i24, v_mad_i32_i24},
    {v_add_nc_u32,  v_add_nc_u32,  v_add3_u32},
    {v_add_nc_u32,  v_xor_b32,     v_xad_u32},
    {v_lshlrev_b32, v_add_nc_u32,  v_add_lshl_u32},
    {v_or_b32,      v_lshlrev_b32, v_lshl_or_b32},
    {v_or_b32,      v_and_b32,     v_and_or_b32},
    {v_or_b32,      v_or_b32,      v_or3_b32},
    {v_xor_b32,     v_xor_b32,     v_xor3_b32},
    {v_add_nc_u16,  v_mul_lo_u16,  v_mad_u16},
});

/// outer(c, inner(a)) is fused(c, a).
constexpr auto inversions = std::to_array<Fusion>({
    {s_and_b32, s_not_b32, s_and_not1_b32},
    {s_and_b64, s_not_b64, s_and_not1_b64},
    {s_or_b32,  s_not_b32, s_or_not1_b32},
    {s_or_b64,  s_not_b64, s_or_not1_b64},
    {s_xor_b32, s_not_b32, s_xnor_b32},
    {s_xor_b64, s_not_b64, s_xnor_b64},
});
// clang-format on

/// An instruction of two sources, as the table has it.
struct Binary {
  Opcode opcode = p_use;
  Operand a, b;
};

Binary read(const Rewriter& r, const Instruction* instruction) {
  if (instruction == nullptr || instruction->operand_count != 2 || !is_plain(*instruction) ||
      has_result_modifiers(*instruction) || !r.has_one_result(*instruction)) {
    return {};
  }
  const bool is_reversed = instruction->opcode == v_lshlrev_b32;
  return {instruction->opcode == v_add_co_u32 ? v_add_nc_u32 : instruction->opcode,
          instruction->operand(is_reversed ? 1 : 0), instruction->operand(is_reversed ? 0 : 1)};
}

/// An inner instruction with a constant is worth taking into a few users: none of them then needs another register.
Binary read_inner(const Rewriter& r, const Operand& operand) {
  constexpr unsigned most_users = 3;
  if (r.definer(operand) == nullptr || r.uses(operand) > most_users) return {};
  const Binary inner = read(r, r.near_producer(operand));
  return r.uses(operand) == 1 || inner.a.is_constant() || inner.b.is_constant() ? inner : Binary{};
}

bool fits_24_bits(const Rewriter& r, const Operand& operand) {
  const Instruction* const definer = r.definer(operand);
  if (definer == nullptr) return false;
  if (definer->opcode == v_bfe_u32) return definer->operand(2).is_constant() && definer->operand(2).bits() <= 24;
  if (definer->opcode == buffer_load_u8 || definer->opcode == buffer_load_u16 || definer->opcode == flat_load_u8 ||
      definer->opcode == flat_load_u16 || definer->opcode == ds_load_u8 || definer->opcode == ds_load_u16) {
    return true;
  }
  const Binary source = read(r, definer);
  const auto is_small = [](const Operand& mask) { return mask.is_constant() && mask.bits() >> 24 == 0; };
  if (source.opcode == v_and_b32) return is_small(source.a) || is_small(source.b);
  return source.opcode == v_lshrrev_b32 && source.a.is_constant() && source.a.bits() % 32 >= 8;
}

bool fuse_into_sum(Rewriter& r, const Binary& inner, const Operand& other) {
  if (inner.opcode == v_bcnt_u32_b32 && inner.a.is_in(file::vector) && is_constant(inner.b, 0)) {
    return r.commit(r.draft(v_bcnt_u32_b32, {inner.a, other}));
  }
  constexpr std::uint32_t largest_inline_shift = 6;
  return inner.opcode == v_lshlrev_b32 && inner.b.is_constant() && inner.b.bits() <= largest_inline_shift &&
         fits_24_bits(r, inner.a) &&
         r.commit(r.draft(v_mad_u32_u24, {inner.a, Operand::constant(1U << inner.b.bits()), other}));
}

/// The lane mask of a value that is `when_set` in its lanes and 0 in the others.
std::optional<Operand> as_spread_mask(const Rewriter& r, const Operand& operand, std::uint32_t when_set) {
  const Instruction* const source = r.near_producer(operand);
  if (source == nullptr || !is_plain(*source) || has_result_modifiers(*source) || source->operand_count < 2 ||
      !is_constant(source->operand(0), 0)) {
    return std::nullopt;
  }
  const Opcode opcode = source->opcode;
  const bool is_all = when_set == UINT32_MAX;
  if (is_all && (opcode == v_sub_nc_u32 || opcode == v_sub_co_u32)) return as_spread_mask(r, source->operand(1), 1);
  const bool borrows =
      is_all && (opcode == v_subrev_co_ci_u32 || opcode == v_sub_co_ci_u32) && is_constant(source->operand(1), 0);
  const bool selects = opcode == v_cndmask_b32 && is_constant(source->operand(1), when_set);
  return borrows || selects ? std::optional{Operand{source->operand(2).value()}} : std::nullopt;
}

bool fuse_into_mask(Rewriter& r, const Operand& mask, const Operand& other) {
  if (const std::optional<Operand> lanes = as_spread_mask(r, mask, UINT32_MAX)) {
    return r.commit(r.draft(v_cndmask_b32, {Operand::constant(0), other, *lanes}));
  }
  const Instruction* const inverse = r.sole_producer(mask);
  return inverse != nullptr && inverse->opcode == v_not_b32 && is_plain(*inverse) &&
         r.commit(r.draft(v_bfi_b32, {inverse->operand(0), Operand::constant(0), other}));
}

}  // namespace

bool combine_integers(Rewriter& r) {
  switch (r.current().opcode) {
    case v_add_nc_u32:
    case v_add_co_u32:
    case v_add_nc_u16:
    case v_lshlrev_b32:
    case v_or_b32:
    case v_xor_b32:
    case v_and_b32: break;
    default: return false;
  }
  Binary outer = read(r, &r.current());
  for (int side = 0; side < (outer.opcode == v_lshlrev_b32 ? 1 : 2); ++side, std::swap(outer.a, outer.b)) {
    if (outer.opcode == v_and_b32) {
      if (fuse_into_mask(r, outer.a, outer.b)) return true;
      continue;
    }
    const Binary inner = read_inner(r, outer.a);
    if (inner.opcode == p_use) continue;
    for (const Fusion& row : fusions) {
      const bool matches = row.outer == outer.opcode && row.inner == inner.opcode && r.has(row.fused);
      if (matches && r.commit(r.draft(row.fused, {inner.a, inner.b, outer.b}))) return true;
    }
    if (outer.opcode == v_add_nc_u32 && fuse_into_sum(r, inner, outer.b)) return true;
  }
  return false;
}

bool combine_scalars(Rewriter& r) {
  const Instruction& outer = r.current();
  for (unsigned side = 0; side < 2 && outer.operand_count == 2; ++side) {
    const Instruction* const inner = r.sole_producer(outer.operand(side));
    if (inner == nullptr) continue;
    const Operand& other = outer.operand(1 - side);
    for (const Fusion& row : inversions) {
      if (row.outer == outer.opcode && row.inner == inner->opcode) {
        return r.commit(r.draft(row.fused, {other, inner->operand(0)}));
      }
    }
    constexpr std::array shifting_sums{s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32};
    const bool is_sum = (outer.opcode == s_add_u32 || outer.opcode == s_add_i32) && r.has_one_result(outer);
    if (is_sum && inner->opcode == s_lshl_b32 && inner->operand(1).is_constant() &&
        inner->operand(1).bits() - 1 < shifting_sums.size() &&
        r.commit(r.draft(shifting_sums[inner->operand(1).bits() - 1], {inner->operand(0), other}))) {
      return true;
    }
  }
  return false;
}

}  // namespace gpuir::amd::detail::opt
