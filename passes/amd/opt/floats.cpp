// Multiplies fuse with adds, and scaling and saturation move onto the instruction before them.
#include <cmath>

#include "gpuir/amd/constants.hpp"
#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

struct Family {
  unsigned bits;
  Opcode add, sub, subrev, mul, fma;
};

constexpr Family halves{16, v_add_f16, v_sub_f16, v_subrev_f16, v_mul_f16, v_fma_f16};
constexpr Family singles{32, v_add_f32, v_sub_f32, v_subrev_f32, v_mul_f32, v_fma_f32};
constexpr Family doubles{64, v_add_f64, p_use, p_use, v_mul_f64, v_fma_f64};

/// `v_mad_f32` rounds twice, as the two instructions did, but only when denormals are flushed.
std::optional<Opcode> multiply_add(const Rewriter& r, const Family& family, bool may_fuse) {
  const bool has_mad = family.bits == 32 && r.has(v_mad_f32) && r.denormals(32) == Denormals::flush;
  const bool fma_is_slow = family.bits == 32 && !r.target.has(Feature::fast_fma);
  if (may_fuse && !fma_is_slow && (!has_mad || r.has(v_fmac_f32))) return family.fma;
  return has_mad ? std::optional{v_mad_f32} : std::nullopt;
}

bool fuse(Rewriter& r, const Family& family) {
  const Instruction& sum = r.current();
  if (!writes_low_bits(sum)) return false;
  const std::array<unsigned, 2> signs{sum.opcode == family.subrev ? modifier::neg : 0,
                                      sum.opcode == family.sub ? modifier::neg : 0};
  for (unsigned side = 0; side < 2; ++side) {
    const Instruction* const product = r.sole_producer(sum.operand(side));
    if (product == nullptr || product->opcode != family.mul || has_result_modifiers(*product) ||
        !writes_low_bits(*product) || selected_half(sum, side) != 0) {
      continue;
    }
    const std::array high{selected_half(*product, 0), selected_half(*product, 1), selected_half(sum, 1 - side)};
    const bool has_selects = sum.form == Form::sdwa || product->form == Form::sdwa;
    const auto opcode =
        multiply_add(r, family, promises(sum, promise::contract) && promises(*product, promise::contract));
    if (!opcode || !high[0] || !high[1] || !high[2] || (has_selects && family.bits != 16)) continue;
    const unsigned modifiers = sum.operand(side).modifiers() ^ signs[side];
    Draft draft = r.draft(
        *opcode, {through(modifiers, product->operand(0)), through(modifiers & modifier::abs, product->operand(1)),
                  through(signs[1 - side], sum.operand(1 - side))});
    draft.promises &= product->promises;
    draft.fields.valu.clamp = sum.fields.valu.clamp;
    draft.fields.valu.omod = sum.fields.valu.omod;
    draft.fields.valu.op_sel = static_cast<std::uint8_t>(*high[0] | *high[1] << 1 | *high[2] << 2);
    if (commit_multiply_add(r, draft)) return true;
  }
  return false;
}

// In packed math, abs stands for the negation of the high half.
bool fuse_packed(Rewriter& r) {
  const Instruction& sum = r.current();
  const ValuFields& outer = sum.fields.valu;
  for (unsigned side = 0; side < 2 && promises(sum, promise::contract); ++side) {
    const Instruction* const product = r.sole_producer(sum.operand(side));
    if (product == nullptr || product->opcode != v_pk_mul_f16 || !promises(*product, promise::contract) ||
        product->fields.valu.clamp || (outer.op_sel >> side & 1U) != 0 || (outer.op_sel_hi >> side & 1U) == 0) {
      continue;
    }
    const Operand& factor = product->operand(0);
    Draft draft = r.draft(v_pk_fma_f16, {factor.with_modifiers(factor.modifiers() ^ sum.operand(side).modifiers()),
                                         product->operand(1), sum.operand(1 - side)});
    const auto joined = [&](unsigned of_product, unsigned of_sum) {
      return static_cast<std::uint8_t>((of_product & 3U) | (of_sum >> (1 - side) & 1U) << 2);
    };
    draft.fields.valu.clamp = outer.clamp;
    draft.fields.valu.op_sel = joined(product->fields.valu.op_sel, outer.op_sel);
    draft.fields.valu.op_sel_hi = joined(product->fields.valu.op_sel_hi, outer.op_sel_hi);
    if (r.commit(draft)) return true;
  }
  return false;
}

/// A subtraction needs no modifier, and so has a short form.
bool subtract(Rewriter& r, const Family& family) {
  const Instruction& sum = r.current();
  const unsigned first = sum.operand(0).modifiers();
  const unsigned second = sum.operand(1).modifiers();
  if (sum.opcode != family.add || first + second != modifier::neg || !r.has(family.sub)) return false;
  Draft draft{sum};
  draft.opcode = first != 0 ? family.subrev : family.sub;
  for (Operand& operand : draft.operands()) operand = operand.with_modifiers(0);
  return r.commit(draft);
}

/// The producer of an operand of the current instruction, giving the current one's result instead, if it is a float of
/// this width that nothing else reads.
std::optional<Draft> take_over(const Rewriter& r, unsigned index, unsigned bits) {
  const Operand& operand = r.current().operand(index);
  const Instruction* const source =
      operand.modifiers() == 0 && operand.is_in(file::vector) ? r.sole_producer(operand) : nullptr;
  if (source == nullptr || !is_valu(info(source->opcode).format) || !is_plain(r.current())) return std::nullopt;
  const OpcodeInfo& row = info(source->opcode);
  if (row.has(flag::interpolation | flag::matrix | flag::dot) || source->opcode == v_fma_mixhi_f16 ||
      source->opcode == v_mad_mixhi_f16 || !writes_low_bits(*source) ||
      row.signature.definition(0).type != (bits == 16 ? Type::f16 : Type::f32)) {
    return std::nullopt;
  }
  Draft draft{*source};
  draft.definition(0) = r.current().definition(0);
  return draft;
}

// The hardware ignores omod in IEEE mode or when denormals are kept, and otherwise turns -0 into +0.
bool scale(Rewriter& r, const Family& family) {
  const Instruction& product = r.current();
  if (!promises(product, promise::no_specials) || product.fields.valu.omod != Omod::none) return false;
  for (unsigned side = 0; side < 2; ++side) {
    const double factor = float_value(product.operand(side), family.bits).value_or(0);
    const Omod omod = factor == 2 ? Omod::mul2 : factor == 4 ? Omod::mul4 : factor == 0.5 ? Omod::div2 : Omod::none;
    if (omod == Omod::none || r.denormals(family.bits) != Denormals::flush || r.mode->ieee) continue;
    std::optional<Draft> draft = take_over(r, 1 - side, family.bits);
    if (!draft || has_result_modifiers(*draft)) continue;
    draft->fields.valu.omod = omod;
    draft->fields.valu.clamp = product.fields.valu.clamp;
    return r.commit(*draft);
  }
  return false;
}

// With DX10 clamp a NaN becomes 0, as it does in the median.
bool saturate(Rewriter& r, unsigned bits) {
  const Instruction& median = r.current();
  if (!r.mode || !r.mode->dx10_clamp || r.mode->ieee || median.fields.valu.omod != Omod::none) return false;
  for (unsigned side = 0; side < 3; ++side) {
    const double a = float_value(median.operand((side + 1) % 3), bits).value_or(-1);
    const double b = float_value(median.operand((side + 2) % 3), bits).value_or(-1);
    if (std::signbit(a) || std::signbit(b) || std::fmin(a, b) != 0 || std::fmax(a, b) != 1) continue;
    std::optional<Draft> draft = take_over(r, side, bits);
    if (!draft) return false;
    draft->fields.valu.clamp = true;
    return r.commit(*draft);
  }
  return false;
}

}  // namespace

bool commit_multiply_add(Rewriter& r, Draft& draft) {
  if (r.commit(draft)) return true;
  if ((draft.opcode != v_mad_f32 && draft.opcode != v_fma_f32) || has_result_modifiers(draft) || !is_plain(draft))
    return false;
  const bool is_fused = draft.opcode == v_fma_f32;
  Operand a = draft.operand(0);
  Operand b = draft.operand(1);
  const Operand c = draft.operand(2);
  const bool adds_literal = needs_literal(c, Type::f32, r.target);
  if (adds_literal ? !b.is_in(file::vector) : needs_literal(a, Type::f32, r.target)) std::swap(a, b);
  const Opcode opcode = adds_literal ? (is_fused ? v_fmaak_f32 : v_madak_f32) : (is_fused ? v_fmamk_f32 : v_madmk_f32);
  Draft with_literal = r.draft(opcode, {a, b, c});
  with_literal.promises = draft.promises;
  return r.commit(with_literal);
}

bool combine_floats(Rewriter& r) {
  switch (r.current().opcode) {
    case v_add_f16:
    case v_sub_f16:
    case v_subrev_f16: return fuse(r, halves) || subtract(r, halves);
    case v_add_f32:
    case v_sub_f32:
    case v_subrev_f32: return fuse(r, singles) || subtract(r, singles);
    case v_add_f64: return fuse(r, doubles);
    case v_mul_f16: return scale(r, halves);
    case v_mul_f32: return scale(r, singles);
    case v_med3_f16: return saturate(r, 16);
    case v_med3_f32: return saturate(r, 32);
    case v_pk_add_f16: return fuse_packed(r);
    default: return false;
  }
}

}  // namespace gpuir::amd::detail::opt
