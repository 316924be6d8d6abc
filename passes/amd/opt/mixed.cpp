// Conversions between 16- and 32-bit floats move into the multiply-adds that take either width.
#include <algorithm>

#include "gpuir/amd/constants.hpp"
#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

struct Mixes {
  Opcode single, low, high;
};

constexpr Mixes fused_mixes{v_fma_mix_f32, v_fma_mixlo_f16, v_fma_mixhi_f16};
constexpr Mixes unfused_mixes{v_mad_mix_f32, v_mad_mixlo_f16, v_mad_mixhi_f16};

// The slots are declared as halves, and an inline constant is converted to whichever width is read.
constexpr Operand one = Operand::constant(0x3c00, 2);
constexpr Operand minus_zero = Operand::constant(0, 2).with_modifiers(modifier::neg);

/// Null unless the target has them and they do what separate instructions do. The unfused ones always flush.
const Mixes* mixes_of(const Rewriter& r) {
  if (!r.mode || r.mode->round32 != Rounding::nearest_even || r.mode->round16_64 != Rounding::nearest_even)
    return nullptr;
  if (r.target.has(Feature::fma_mix)) return &fused_mixes;
  const bool flushes = r.denormals(32) == Denormals::flush && r.denormals(16) == Denormals::flush;
  return r.target.has(Feature::mad_mix) && flushes ? &unfused_mixes : nullptr;
}

std::optional<Operand> as_mix_source(const Operand& single) {
  if (!single.is_constant()) return single;
  if (single.bits() == 0) return Operand::constant(0, 2).with_modifiers(single.modifiers());
  for (std::size_t i = 0; i + 1 < inline_floats.size(); ++i) {
    if (inline_floats[i].f32 == single.bits())
      return Operand::constant(inline_floats[i].f16, 2).with_modifiers(single.modifiers());
  }
  return std::nullopt;
}

/// The same 32-bit arithmetic as a mix, for the current instruction's result.
std::optional<Draft> as_mix(const Rewriter& r, const Mixes& mixes, const Instruction& source) {
  const Opcode opcode = source.opcode;
  if (opcode == mixes.single && source.form == Form::base) {
    Draft draft{source};
    draft.definition(0) = r.current().definition(0);
    return draft;
  }
  const bool is_sum = opcode == v_add_f32 || opcode == v_sub_f32 || opcode == v_subrev_f32;
  const bool rounds_alike = opcode == (&mixes == &fused_mixes ? v_fma_f32 : v_mad_f32);
  const bool is_ternary =
      (opcode == v_fma_f32 || opcode == v_mad_f32) && (rounds_alike || promises(source, promise::contract));
  if ((!is_sum && !is_ternary && opcode != v_mul_f32) || !is_plain(source) || source.fields.valu.omod != Omod::none) {
    return std::nullopt;
  }
  const std::optional<Operand> a = as_mix_source(source.operand(0));
  const std::optional<Operand> b = as_mix_source(source.operand(1));
  const std::optional<Operand> c = is_ternary ? as_mix_source(source.operand(2)) : minus_zero;
  if (!a || !b || !c) return std::nullopt;
  Draft draft = is_sum ? r.draft(mixes.single, {one, through(opcode == v_subrev_f32 ? modifier::neg : 0, *a),
                                                through(opcode == v_sub_f32 ? modifier::neg : 0, *b)})
                       : r.draft(mixes.single, {*a, *b, *c});
  draft.promises = source.promises;
  draft.fields.valu.clamp = source.fields.valu.clamp;
  return draft;
}

const Instruction* widening(const Rewriter& r, const Operand& operand) {
  const Instruction* const definer = r.definer(operand);
  const bool is_usable = definer != nullptr && definer->opcode == v_cvt_f32_f16 && !has_result_modifiers(*definer) &&
                         writes_low_bits(*definer) && definer->operand(0).is_value() && selected_half(*definer, 0);
  return is_usable ? r.producer(operand) : nullptr;
}

bool take_halves(Rewriter& r, const Mixes& mixes) {
  const auto operands = r.current().operands();
  const auto is_widened = [&](const Operand& operand) { return widening(r, operand) != nullptr; };
  std::optional<Draft> draft =
      std::any_of(operands.begin(), operands.end(), is_widened) ? as_mix(r, mixes, r.current()) : std::nullopt;
  if (!draft) return false;
  ValuFields& fields = draft->fields.valu;
  bool changed = false;
  for (unsigned i = 0; i < 3; ++i) {
    const Instruction* const conversion = (fields.op_sel_hi >> i & 1U) == 0 ? widening(r, draft->operand(i)) : nullptr;
    if (conversion == nullptr) continue;
    draft->operand(i) = through(draft->operand(i).modifiers(), conversion->operand(0));
    fields.op_sel_hi |= static_cast<std::uint8_t>(1U << i);
    fields.op_sel = static_cast<std::uint8_t>((fields.op_sel & ~(1U << i)) | *selected_half(*conversion, 0) << i);
    changed = true;
  }
  return changed && r.commit(*draft);
}

/// An add takes the place of the -0 of a mix that only multiplies.
bool take_sum(Rewriter& r, const Mixes& mixes) {
  const Instruction& sum = r.current();
  if (!is_plain(sum) || sum.fields.valu.omod != Omod::none) return false;
  const std::array<unsigned, 2> signs{sum.opcode == v_subrev_f32 ? modifier::neg : 0,
                                      sum.opcode == v_sub_f32 ? modifier::neg : 0};
  for (unsigned side = 0; side < 2; ++side) {
    const Instruction* const product = r.sole_producer(sum.operand(side));
    const std::optional<Operand> addend = as_mix_source(sum.operand(1 - side));
    if (product == nullptr || product->opcode != mixes.single || product->form != Form::base ||
        product->operand(2) != minus_zero || product->fields.valu.clamp || !addend ||
        (&mixes == &fused_mixes && (product->promises & sum.promises & promise::contract) == 0)) {
      continue;
    }
    const unsigned modifiers = sum.operand(side).modifiers() ^ signs[side];
    Draft draft = r.draft(
        mixes.single, {through(modifiers, product->operand(0)), through(modifiers & modifier::abs, product->operand(1)),
                       through(signs[1 - side], *addend)});
    draft.promises &= product->promises;
    draft.fields.valu = {.clamp = sum.fields.valu.clamp,
                         .op_sel = static_cast<std::uint8_t>(product->fields.valu.op_sel & 3U),
                         .op_sel_hi = static_cast<std::uint8_t>(product->fields.valu.op_sel_hi & 3U)};
    if (r.commit(draft)) return true;
  }
  return false;
}

/// A mix that writes one half of the register of `rest`.
bool commit_half(Rewriter& r, Opcode opcode, const Instruction& mix, const Operand& rest) {
  Draft draft = r.draft(opcode, {mix.operand(0), mix.operand(1), mix.operand(2), rest});
  draft.fields = mix.fields;
  draft.promises = mix.promises;
  return r.commit(draft);
}

bool take_narrowing(Rewriter& r, const Mixes& mixes) {
  const Instruction& conversion = r.current();
  const Operand& operand = conversion.operand(0);
  const Instruction* const source = operand.modifiers() == 0 ? r.sole_producer(operand) : nullptr;
  if (source == nullptr || !is_plain(conversion) || conversion.fields.valu.omod != Omod::none ||
      (conversion.promises & source->promises & promise::contract) == 0 || conversion.definition(0).bytes() != 4) {
    return false;
  }
  std::optional<Draft> mix = as_mix(r, mixes, *source);
  if (!mix) return false;
  mix->fields.valu.clamp |= conversion.fields.valu.clamp;
  Instruction* const blank = r.program.make(p_parallel_copy, 1, 1);
  blank->definition(0) = r.add_value(vector_class(1));
  blank->operand(0) = Operand::undefined(vector_class(1));
  r.insert(r.output.size(), blank);
  return commit_half(r, mixes.low, *mix, blank->definition(0));
}

/// Two low halves are joined by making the second in the upper half of the first.
bool take_packing(Rewriter& r, const Mixes& mixes) {
  constexpr std::uint32_t low_halves = 0x05040100;
  const Instruction& pack = r.current();
  const Instruction* const selector = r.definer(pack.operand(2));
  const bool is_copy = selector != nullptr && selector->opcode == p_parallel_copy;
  const Instruction* const high = r.sole_producer(pack.operand(0));
  if (high == nullptr || !is_plain(pack) ||
      !is_constant(is_copy ? selector->operand(0) : pack.operand(2), low_halves) || !pack.operand(1).is_value()) {
    return false;
  }
  if (high->opcode == mixes.low && high->form == Form::base) return commit_half(r, mixes.high, *high, pack.operand(1));
  if (high->opcode != v_cvt_f16_f32 || !is_plain(*high) || high->fields.valu.omod != Omod::none ||
      !high->operand(0).is_value()) {
    return false;
  }
  Draft conversion = r.draft(mixes.single, {high->operand(0), one, minus_zero});
  conversion.fields.valu.clamp = high->fields.valu.clamp;
  return commit_half(r, mixes.high, conversion, pack.operand(1));
}

}  // namespace

bool mix_precisions(Rewriter& r) {
  const auto with_mixes = [&](bool (*rewrite)(Rewriter&, const Mixes&)) {
    const Mixes* const mixes = mixes_of(r);
    return mixes != nullptr && rewrite(r, *mixes);
  };
  switch (r.current().opcode) {
    case v_add_f32:
    case v_sub_f32:
    case v_subrev_f32: return with_mixes(take_sum) || with_mixes(take_halves);
    case v_mul_f32:
    case v_fma_f32:
    case v_mad_f32:
    case v_fma_mix_f32:
    case v_mad_mix_f32: return with_mixes(take_halves);
    case v_cvt_f16_f32: return with_mixes(take_narrowing);
    case v_perm_b32: return with_mixes(take_packing);
    default: return false;
  }
}

}  // namespace gpuir::amd::detail::opt
