// Float arithmetic, compares and conversions.
#include <optional>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

/// An opcode for each of 16, 32 and 64 bits; `none` where there is no such instruction.
using ByWidth = std::array<Opcode, 3>;
constexpr Opcode none = p_use;

struct FloatRow {
  ByWidth opcodes;
  ByWidth mirrors{none, none, none};
};

std::optional<FloatRow> float_row(Op op) {
  // clang-format off
  switch (op) {
    case Op::fadd:           return FloatRow{{v_add_f16,           v_add_f32,           v_add_f64}};
    case Op::fsub:           return FloatRow{{v_sub_f16,           v_sub_f32,           none},
                                             {v_subrev_f16,        v_subrev_f32,        none}};
    case Op::fmul:           return FloatRow{{v_mul_f16,           v_mul_f32,           v_mul_f64}};
    case Op::fma:            return FloatRow{{v_fma_f16,           v_fma_f32,           v_fma_f64}};
    case Op::fmin:           return FloatRow{{v_min_f16,           v_min_f32,           v_min_f64}};
    case Op::fmax:           return FloatRow{{v_max_f16,           v_max_f32,           v_max_f64}};
    case Op::floor:          return FloatRow{{v_floor_f16,         v_floor_f32,         v_floor_f64}};
    case Op::ceil:           return FloatRow{{v_ceil_f16,          v_ceil_f32,          v_ceil_f64}};
    case Op::ftrunc:         return FloatRow{{v_trunc_f16,         v_trunc_f32,         v_trunc_f64}};
    case Op::round_even:     return FloatRow{{v_rndne_f16,         v_rndne_f32,         v_rndne_f64}};
    case Op::fract:          return FloatRow{{v_fract_f16,         v_fract_f32,         v_fract_f64}};
    case Op::rcp:            return FloatRow{{v_rcp_f16,           v_rcp_f32,           v_rcp_f64}};
    case Op::rsq:            return FloatRow{{v_rsq_f16,           v_rsq_f32,           v_rsq_f64}};
    case Op::sqrt:           return FloatRow{{v_sqrt_f16,          v_sqrt_f32,          v_sqrt_f64}};
    case Op::exp2:           return FloatRow{{v_exp_f16,           v_exp_f32,           none}};
    case Op::log2:           return FloatRow{{v_log_f16,           v_log_f32,           none}};
    case Op::sin:            return FloatRow{{v_sin_f16,           v_sin_f32,           none}};
    case Op::cos:            return FloatRow{{v_cos_f16,           v_cos_f32,           none}};
    case Op::ldexp:          return FloatRow{{v_ldexp_f16,         v_ldexp_f32,         v_ldexp_f64}};
    case Op::frexp_mantissa: return FloatRow{{v_frexp_mant_f16,    v_frexp_mant_f32,    v_frexp_mant_f64}};
    case Op::frexp_exponent: return FloatRow{{v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64}};
    case Op::feq:            return FloatRow{{v_cmp_eq_f16,        v_cmp_eq_f32,        v_cmp_eq_f64}};
    case Op::fne:            return FloatRow{{v_cmp_lg_f16,        v_cmp_lg_f32,        v_cmp_lg_f64}};
    case Op::feq_u:          return FloatRow{{v_cmp_nlg_f16,       v_cmp_nlg_f32,       v_cmp_nlg_f64}};
    case Op::fne_u:          return FloatRow{{v_cmp_neq_f16,       v_cmp_neq_f32,       v_cmp_neq_f64}};
    case Op::flt:            return FloatRow{{v_cmp_lt_f16,        v_cmp_lt_f32,        v_cmp_lt_f64},
                                             {v_cmp_gt_f16,        v_cmp_gt_f32,        v_cmp_gt_f64}};
    case Op::fle:            return FloatRow{{v_cmp_le_f16,        v_cmp_le_f32,        v_cmp_le_f64},
                                             {v_cmp_ge_f16,        v_cmp_ge_f32,        v_cmp_ge_f64}};
    case Op::flt_u:          return FloatRow{{v_cmp_nge_f16,       v_cmp_nge_f32,       v_cmp_nge_f64},
                                             {v_cmp_nle_f16,       v_cmp_nle_f32,       v_cmp_nle_f64}};
    case Op::fle_u:          return FloatRow{{v_cmp_ngt_f16,       v_cmp_ngt_f32,       v_cmp_ngt_f64},
                                             {v_cmp_nlt_f16,       v_cmp_nlt_f32,       v_cmp_nlt_f64}};
    case Op::f_to_u:         return FloatRow{{none,                v_cvt_u32_f32,       v_cvt_u32_f64}};
    case Op::f_to_s:         return FloatRow{{none,                v_cvt_i32_f32,       v_cvt_i32_f64}};
    default:                 return std::nullopt;
  }
  // clang-format on
}

class FloatSelector {
 public:
  FloatSelector(Selection& s, ssa::Value value)
      : s_(s),
        value_(value),
        instruction_(s.function[value]),
        bits_(ssa::bits(s.function.type(instruction_.args[0]))) {}

  void run() {
    switch (instruction_.op) {
      case Op::fneg:
      case Op::fabs: return change_sign();
      case Op::f_to_f: {
        const ByWidth from_single{v_cvt_f16_f32, none, v_cvt_f64_f32};
        return convert(
            bits_ == 32 ? from_single[ssa::bits(instruction_.type) / 32] : pick({v_cvt_f32_f16, none, v_cvt_f32_f64}),
            source(instruction_.args[0]));
      }
      case Op::u_to_f: return from_integer({none, v_cvt_f32_u32, v_cvt_f64_u32});
      case Op::s_to_f: return from_integer({none, v_cvt_f32_i32, v_cvt_f64_i32});
      default: return arithmetic();
    }
  }

 private:
  Opcode pick(const ByWidth& opcodes) const { return opcodes[bits_ / 32]; }
  Operand arg(unsigned i) { return source(instruction_.args[i]); }

  /// A value with the negations and absolute values that made it as modifiers.
  Operand source(ssa::Value value) {
    unsigned modifiers = 0;
    for (;; value = s_.function[value].args[0]) {
      const Op op = s_.function[value].op;
      if (op != Op::fneg && op != Op::fabs) break;
      if ((modifiers & modifier::abs) == 0) modifiers ^= op == Op::fneg ? modifier::neg : modifier::abs;
    }
    return s_.whole(value).with_modifiers(modifiers);
  }

  bool must_flush() const { return s_.function.interface.controls_for(bits_).denormals == ssa::Denormals::flush; }

  Operand times_one(const Operand& x) {
    const std::array ones{Operand::constant(0x3c00, 2), Operand::constant(0x3f800000),
                          *Operand::constant64(0x3ff0000000000000)};
    return result(s_.valu(pick({v_mul_f16, v_mul_f32, v_mul_f64}), {ones[bits_ / 32], x}));
  }

  void change_sign() {
    if (must_flush() && s_.has(pick({v_mul_f16, v_mul_f32, v_mul_f64})))
      return s_.define(value_, times_one(source(value_)));
    Words words = s_.words(instruction_.args[0]);
    Operand& top = words[words.size() - 1];
    const std::uint32_t sign = bits_ == 16 ? 0x8000 : 0x80000000;
    top = instruction_.op == Op::fneg ? binary(s_, Op::xor_, top, Operand::constant(sign))
                                      : binary(s_, Op::and_, top, Operand::constant(sign - 1));
    s_.define(value_, words);
  }

  void from_integer(const ByWidth& opcodes) {
    const bool is_byte = instruction_.type == ssa::Type::b32 && s_.range(instruction_.args[0]).fits(8);
    const Opcode opcode = is_byte ? v_cvt_f32_ubyte0 : opcodes[ssa::bits(instruction_.type) / 32];
    convert(bits_ == 32 ? opcode : none, s_.word(instruction_.args[0]));
  }

  void convert(Opcode opcode, const Operand& x) {
    if (!s_.has(opcode)) return s_.refuse(value_);
    s_.define(value_, result(s_.valu(opcode, {x})));
  }

  // The hardware takes revolutions, and before GFX9 only a few of them.
  Operand revolutions(const Operand& radians) {
    const Operand inverse_two_pi = bits_ == 16 ? Operand::constant(0x3118, 2) : Operand::constant(0x3e22f983);
    const Operand turns = result(s_.valu(pick({v_mul_f16, v_mul_f32, none}), {inverse_two_pi, radians}));
    if (s_.target().generation >= Generation::gfx9) return turns;
    return result(s_.valu(pick({v_fract_f16, v_fract_f32, none}), {turns}));
  }

  Operand exponent() {
    const Operand full = s_.word(instruction_.args[1]);
    if (bits_ != 16) return full;
    // The instruction reads 16 bits of it, and 64 is beyond the reach of any half.
    const Operand bounded = binary(s_, Op::min_s, full, Operand::constant(64));
    return binary(s_, Op::max_s, bounded, Operand::constant(static_cast<std::uint32_t>(-64)));
  }

  void arithmetic() {
    const Op op = instruction_.op;
    if (op == Op::fsub && bits_ == 64) {
      const Operand b = arg(1);
      return s_.define(value_, result(s_.valu(v_add_f64, {arg(0), b.with_modifiers(b.modifiers() ^ modifier::neg)})));
    }
    const std::optional<FloatRow> row = float_row(op);
    const bool is_truncating = (op == Op::f_to_u || op == Op::f_to_s) && instruction_.type != ssa::Type::b32;
    // GFX6 has this instruction, but it can give 1.
    const bool is_faulty = op == Op::fract && bits_ == 64 && !s_.has(v_floor_f64);
    if (!row || !s_.has(pick(row->opcodes)) || is_truncating || is_faulty) return s_.refuse(value_);
    finish(result(apply(pick(row->opcodes), pick(row->mirrors))));
  }

  bool prefers_mad() const {
    return bits_ == 32 && (instruction_.flags & ssa::flag::precise) == 0 && !s_.target().has(Feature::fast_fma) &&
           s_.program.properties.float_mode.denormals32 == Denormals::flush;
  }

  Instruction& apply(Opcode opcode, Opcode mirror) {
    if (instruction_.op == Op::sin || instruction_.op == Op::cos) return s_.valu(opcode, {revolutions(arg(0))});
    if (instruction_.op == Op::ldexp) return s_.valu(opcode, {arg(0), exponent()});
    if (instruction_.operand_count == 1) return s_.valu(opcode, {arg(0)});
    if (instruction_.operand_count == 3) return s_.valu(prefers_mad() ? v_mad_f32 : opcode, {arg(0), arg(1), arg(2)});
    return s_.valu(opcode, {arg(0), arg(1)}, mirror != none ? std::optional{mirror} : std::nullopt);
  }

  void finish(Operand x) {
    const Op op = instruction_.op;
    if (instruction_.type == ssa::Type::b1) return s_.define_mask(value_, x);
    if (op == Op::frexp_exponent && bits_ == 16) x = bit_field(s_, x, 0, 16, true);
    // Before GFX9, min and max pass denormals on whatever the mode.
    if ((op == Op::fmin || op == Op::fmax) && must_flush() && s_.target().generation < Generation::gfx9)
      x = times_one(x);
    // Integer work follows, which the scalar unit can do.
    if ((op == Op::f_to_u || op == Op::f_to_s) && !s_.divergent[value_]) x = s_.as_scalar(x);
    s_.define(value_, x);
  }

  Selection& s_;
  ssa::Value value_;
  const ssa::Instruction& instruction_;
  unsigned bits_;  ///< Of the first operand.
};

}  // namespace

bool select_float(Selection& s, ssa::Value value) {
  if (!ssa::has(s.function[value].op, ssa::trait::floating)) return false;
  FloatSelector{s, value}.run();
  return true;
}

}  // namespace gpuir::amd::detail
