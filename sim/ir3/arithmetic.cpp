// Categories 2 to 4. An operation works at the width of its sources, and its result is then converted.

#include <algorithm>

#include "gpuir/sim/ir3/numbers.hpp"
#include "gpuir/sim/ir3/wave.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

template <class T>
bool compare(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::lt: return a < b;
    case Condition::le: return a <= b;
    case Condition::gt: return a > b;
    case Condition::ge: return a >= b;
    case Condition::eq: return a == b;
    default: return a != b;
  }
}

/// A NaN loses to a number, and -0 is less than +0.
double extreme(double a, double b, bool greatest) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == greatest ? b : a;
}

/// One lane of one instruction.
class Operation {
 public:
  explicit Operation(const Instruction& instruction)
      : instruction_(instruction),
        fields_(instruction.fields),
        row_(info(instruction.opcode)),
        half_(is_half(instruction.operand(0))),
        to_predicate_(instruction.definition(0).is_in(file::predicate)),
        converts_(!to_predicate_ && is_half(instruction.definition(0)) != half_),
        mask_(width_mask(half_)) {
    for (unsigned i = 0; i < instruction.operand_count; ++i) {
      modifiers_[i] = instruction.operand(i).modifiers() & (modifier::neg | modifier::abs);
    }
  }

  bool is_float() const { return row_.has(flag::floating); }

  /// Which part of it is not known, or null.
  const char* unknown_part() const {
    if (fields_.ei && fields_.sat) return "what (sat) does with (ei) is not known";
    return instruction_.opcode == Opcode::dp4acc && fields_.high ? "only its .low form is known" : nullptr;
  }

  /// Finds the undefined bits of an integer result by probing.
  Word operator()(Word a, Word b, Word c) const {
    const u32 bits = result(a.bits, b.bits, c.bits);
    if ((a.undefined | b.undefined | c.undefined) == 0) return {bits, 0};
    if (row_.has(flag::compare)) return {bits, 1};
    if (is_float()) return {bits, width_mask(half_ != converts_)};
    u32 undefined = 0;
    for (unsigned probe = 0; probe < probe_count; ++probe) {
      const auto vary = [probe](Word word, unsigned source) {
        return (word.bits & ~word.undefined) | (static_cast<u32>(probe_pattern(probe, source)) & word.undefined);
      };
      undefined |= bits ^ result(vary(a, 0), vary(b, 1), vary(c, 2));
    }
    return {bits, undefined};
  }

 private:
  u32 result(u32 a, u32 b, u32 c) const {
    if (is_float()) return float_result(float_source(a, 0), float_source(b, 1), float_source(c, 2));
    const u32 bits = integer_result(integer_source(a, 0), integer_source(b, 1), c) & mask_;
    if (to_predicate_) return bits != 0 ? 1 : 0;
    if (!converts_) return bits;
    return !half_ ? bits & 0xffffU : row_.has(flag::signs) ? static_cast<u32>(extend_sign(bits, true)) : bits;
  }

  double float_source(u32 bits, unsigned source) const {
    if ((modifiers_[source] & modifier::abs) != 0) bits &= ~sign_bit(half_);
    if ((modifiers_[source] & modifier::neg) != 0) bits ^= sign_bit(half_);
    return float_value(bits, half_);
  }

  u32 integer_source(u32 bits, unsigned source) const {
    if (modifiers_[source] == 0) return bits;
    if (row_.has(flag::bitwise)) return ~bits & mask_;
    if ((modifiers_[source] & modifier::abs) != 0 && extend_sign(bits, half_) < 0) bits = 0U - bits;
    return ((modifiers_[source] & modifier::neg) != 0 ? 0U - bits : bits) & mask_;
  }

  u32 float_result(double a, double b, double c) const {
    if (row_.has(flag::compare)) return compare(fields_.condition, a, b) ? 1 : 0;
    double value = float_operation(a, b, c);
    if (fields_.sat) value = value > 0 ? std::min(value, 1.0) : 0;
    const u32 bits = rounded_bits(value, half_);
    return converts_ ? rounded_bits(float_value(bits, half_), !half_, Rounding::toward_zero) : bits;
  }

  double float_operation(double a, double b, double c) const {
    switch (instruction_.opcode) {
      case Opcode::add_f: return a + b;
      case Opcode::mul_f: return a * b;
      case Opcode::mad_f16:
      case Opcode::mad_f32: return float_value(rounded_bits(a * b, half_), half_) + c;
      case Opcode::min_f: return extreme(a, b, false);
      case Opcode::max_f: return extreme(a, b, true);
      case Opcode::sign_f: return a > 0 ? 1 : a < 0 ? -1 : a;
      case Opcode::floor_f: return std::floor(a);
      case Opcode::ceil_f: return std::ceil(a);
      case Opcode::trunc_f: return std::trunc(a);
      case Opcode::rndne_f: return round_even(a);
      case Opcode::rcp: return 1 / a;
      case Opcode::sqrt: return std::sqrt(a);
      case Opcode::rsq:
      case Opcode::hrsq: return 1 / std::sqrt(a);
      case Opcode::log2:
      case Opcode::hlog2: return std::log2(a);
      case Opcode::exp2:
      case Opcode::hexp2: return std::exp2(a);
      case Opcode::sin: return std::sin(a);
      case Opcode::cos: return std::cos(a);
      default: return a;  // absneg.f
    }
  }

  /// Wraps, or with (sat) clamps, or with (ei) halves.
  u32 fit(i64 sum, bool is_signed) const {
    if (fields_.ei) return static_cast<u32>(sum >> 1);
    const i64 least = is_signed ? -i64{sign_bit(half_)} : 0;
    return static_cast<u32>(fields_.sat ? std::clamp(sum, least, least + mask_) : sum);
  }

  u32 dot_product(u32 a, u32 b, u32 c) const {
    const unsigned first = fields_.high ? 2 : 0;
    i64 sum = static_cast<i32>(c);
    for (unsigned i = first; i < (instruction_.opcode == Opcode::dp4acc ? 4 : first + 2); ++i) {
      sum += (fields_.mixed ? i64{field(static_cast<i32>(a), i * 8, 8)} : i64{field(a, i * 8, 8)}) * field(b, i * 8, 8);
    }
    return fit(sum, true);
  }

  u32 leading(u32 bits) const { return bits == 0 ? ~0U : static_cast<u32>(std::countl_zero(bits)) - (half_ ? 16 : 0); }

  u32 integer_result(u32 a, u32 b, u32 c) const {
    const i32 signed_a = extend_sign(a, half_);
    const i32 signed_b = extend_sign(b, half_);
    const u32 counts = half_ ? 15 : 31;
    switch (instruction_.opcode) {
      case Opcode::add_u: return fit(i64{a} + b, false);
      case Opcode::sub_u: return fit(i64{a} - b, false);
      case Opcode::add_s: return fit(i64{signed_a} + signed_b, true);
      case Opcode::sub_s: return fit(i64{signed_a} - signed_b, true);
      case Opcode::cmps_u: return compare(fields_.condition, a, b) ? 1 : 0;
      case Opcode::cmps_s: return compare(fields_.condition, signed_a, signed_b) ? 1 : 0;
      case Opcode::min_u: return std::min(a, b);
      case Opcode::max_u: return std::max(a, b);
      case Opcode::min_s: return signed_a < signed_b ? a : b;
      case Opcode::max_s: return signed_a > signed_b ? a : b;
      case Opcode::and_b: return a & b;
      case Opcode::or_b: return a | b;
      case Opcode::xor_b: return a ^ b;
      case Opcode::not_b: return ~a;
      case Opcode::mul_u24:
      case Opcode::mad_u24: return field(a, 0, 24) * field(b, 0, 24) + c;
      case Opcode::mul_s24:
      case Opcode::mad_s24:
        return static_cast<u32>(field(signed_a, 0, 24)) * static_cast<u32>(field(signed_b, 0, 24)) + c;
      case Opcode::mull_u: return (a & 0xffffU) * (b & 0xffffU);
      case Opcode::madsh_m16: return ((a & 0xffffU) * (b >> 16U) << 16U) + c;
      case Opcode::bfrev_b: return reverse_bits(a) >> (half_ ? 16U : 0U);
      case Opcode::clz_b: return leading(a);
      case Opcode::clz_s: return leading(signed_a < 0 ? ~a & mask_ : a);
      case Opcode::cbits_b: return static_cast<u32>(std::popcount(a));
      case Opcode::getbit_b: return a >> (b & counts) & 1U;
      case Opcode::shl_b: return a << (b & counts);
      case Opcode::shr_b: return a >> (b & counts);
      case Opcode::ashr_b: return static_cast<u32>(signed_a >> (b & counts));
      case Opcode::sel_b16:
      case Opcode::sel_b32: return b != 0 ? a : c;
      case Opcode::shrm: return b >> (a & counts) & c;
      case Opcode::shlm: return b << (a & counts) & c;
      case Opcode::shrg: return b >> (a & counts) | c;
      case Opcode::shlg: return b << (a & counts) | c;
      case Opcode::andg: return (b & a) | c;
      case Opcode::dp2acc:
      case Opcode::dp4acc: return dot_product(a, b, c);
      default: return a;  // absneg.s
    }
  }

  const Instruction& instruction_;
  const Fields& fields_;
  const OpcodeInfo& row_;
  bool half_;
  bool to_predicate_;
  bool converts_;
  u32 mask_;
  std::array<unsigned, 3> modifiers_{};
};

}  // namespace

void execute_arithmetic(Wave& wave, const Instruction& instruction) {
  const Operation operation{instruction};
  if (const char* unknown = operation.unknown_part()) return wave.refuse(unknown);
  static constexpr Row zeros{};
  const unsigned count = instruction.operand_count;
  const bool has_addend = info(instruction.opcode).has(flag::multiply_add);
  std::array<Row, 3> sources;
  const Word* const a = sources[0].data();
  const Word* const b = count > 1 ? sources[1].data() : zeros.data();
  const Word* const c = count > 2 ? sources[2].data() : zeros.data();
  Row result;
  Word* const out = result.data();
  for (unsigned run = 0; run <= instruction.fields.repeat; ++run) {
    for (unsigned i = 0; i < count; ++i) {
      const Operand source = instruction.operand(i);
      wave.read(source, {source.has(modifier::increment) ? run : 0, run, operation.is_float(), has_addend && i == 2},
                sources[i]);
    }
    for_each_lane(wave.lanes, [&](unsigned lane) { out[lane] = operation(a[lane], b[lane], c[lane]); });
    wave.write(instruction.definition(0), {run, run}, result);
  }
}

}  // namespace gpuir::sim::ir3::detail
