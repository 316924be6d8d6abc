// The core instructions that work on each component alone.
#include <limits>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;

/// An instruction that is one SSA operation.
struct Direct {
  Op op = Op::undef;
  Kind operands = Kind::integer;
  bool swapped = false;
};

constexpr Direct direct(spv::Op op) {
  constexpr Kind integer = Kind::integer, real = Kind::real, boolean = Kind::boolean;
  switch (op) {
    case OpIAdd: return {Op::add};
    case OpISub: return {Op::sub};
    case OpIMul: return {Op::mul};
    case OpUDiv: return {Op::div_u};
    case OpSDiv: return {Op::div_s};
    case OpUMod: return {Op::rem_u};
    case OpSRem: return {Op::rem_s};
    case OpSMod: return {Op::mod_s};
    case OpShiftLeftLogical: return {Op::shl};
    case OpShiftRightLogical: return {Op::shr_u};
    case OpShiftRightArithmetic: return {Op::shr_s};
    case OpBitwiseAnd: return {Op::and_};
    case OpBitwiseOr: return {Op::or_};
    case OpBitwiseXor: return {Op::xor_};
    case OpNot: return {Op::not_};
    case OpBitReverse: return {Op::reverse_bits};
    case OpIEqual: return {Op::eq};
    case OpINotEqual: return {Op::ne};
    case OpULessThan: return {Op::lt_u};
    case OpSLessThan: return {Op::lt_s};
    case OpULessThanEqual: return {Op::le_u};
    case OpSLessThanEqual: return {Op::le_s};
    case OpUGreaterThan: return {Op::lt_u, integer, true};
    case OpSGreaterThan: return {Op::lt_s, integer, true};
    case OpUGreaterThanEqual: return {Op::le_u, integer, true};
    case OpSGreaterThanEqual: return {Op::le_s, integer, true};
    case OpLogicalAnd: return {Op::and_, boolean};
    case OpLogicalOr: return {Op::or_, boolean};
    case OpLogicalNotEqual: return {Op::xor_, boolean};
    case OpLogicalNot: return {Op::not_, boolean};
    case OpFAdd: return {Op::fadd, real};
    case OpFSub: return {Op::fsub, real};
    case OpFMul: return {Op::fmul, real};
    case OpFDiv: return {Op::fdiv, real};
    case OpFRem: return {Op::frem, real};
    case OpFMod: return {Op::fmod, real};
    case OpFNegate: return {Op::fneg, real};
    case OpFOrdEqual: return {Op::feq, real};
    case OpFOrdNotEqual: return {Op::fne, real};
    case OpFOrdLessThan: return {Op::flt, real};
    case OpFOrdLessThanEqual: return {Op::fle, real};
    case OpFOrdGreaterThan: return {Op::flt, real, true};
    case OpFOrdGreaterThanEqual: return {Op::fle, real, true};
    case OpFUnordEqual: return {Op::feq_u, real};
    case OpFUnordNotEqual: return {Op::fne_u, real};
    case OpFUnordLessThan: return {Op::flt_u, real};
    case OpFUnordLessThanEqual: return {Op::fle_u, real};
    case OpFUnordGreaterThan: return {Op::flt_u, real, true};
    case OpFUnordGreaterThanEqual: return {Op::fle_u, real, true};
    default: return {};
  }
}

Value add_saturating(ssa::detail::Emitter& out, Value a, Value b, bool is_signed) {
  const Type type = out.type(a);
  const Value sum = out.op(Op::add, a, b);
  if (!is_signed) return out.select(out.op(Op::lt_u, sum, a), out.constant(type, all_ones(type)), sum);
  const Value fell = out.op(Op::lt_s, sum, a);
  const Value overflowed = out.op(Op::xor_, fell, out.op(Op::lt_s, b, 0));
  return out.select(overflowed, out.op(Op::xor_, out.op(Op::shr_s, sum, bits(type) - 1), sign_bit(type)), sum);
}

Value subtract_saturating(ssa::detail::Emitter& out, Value a, Value b, bool is_signed) {
  if (!is_signed) return out.op(Op::sub, out.op(Op::max_u, a, b), b);
  // The complement is -1 - x, which maps the two limits to each other.
  return out.op(Op::not_, add_saturating(out, out.op(Op::not_, a), b, true));
}

/// From OpAbsISubINTEL on, each signed function is followed by its unsigned twin.
Value compute_intel_function(ssa::detail::Emitter& out, spv::Op op, Value a, Value b) {
  const Type type = out.type(a);
  if (op == OpUCountLeadingZerosINTEL) {
    const Value highest = out.op(Op::find_msb, a);
    return out.resize(out.op(Op::sub, out.word(bits(type) - 1), highest), type);
  }
  if (op == OpUCountTrailingZerosINTEL) {
    return out.resize(out.op(Op::min_u, out.op(Op::find_lsb, a), bits(type)), type);
  }
  const bool is_signed = (static_cast<unsigned>(op) - static_cast<unsigned>(OpAbsISubINTEL)) % 2 == 0;
  if (op <= OpAbsUSubINTEL) {
    const Value larger = out.op(is_signed ? Op::max_s : Op::max_u, a, b);
    return out.op(Op::sub, larger, out.op(is_signed ? Op::min_s : Op::min_u, a, b));
  }
  if (op <= OpUAddSatINTEL) return add_saturating(out, a, b, is_signed);
  if (op <= OpUAverageRoundedINTEL) {
    const Value half = out.op(is_signed ? Op::shr_s : Op::shr_u, out.op(Op::xor_, a, b), 1);
    return op <= OpUAverageINTEL ? out.op(Op::add, out.op(Op::and_, a, b), half)
                                 : out.op(Op::sub, out.op(Op::or_, a, b), half);
  }
  if (op <= OpUSubSatINTEL) return subtract_saturating(out, a, b, is_signed);
  return out.op(Op::mul, a, out.resize(out.resize(b, Type::b16), type, is_signed));
}

}  // namespace

bool Translator::translate_arithmetic(Words in) {
  const auto [op, kind, swapped] = direct(in.op());
  if (op == Op::undef) return translate_special_arithmetic(in);
  const ssa::OpInfo& row = info(op);
  const bool is_binary = row.operands().size() == 2;
  const bool compares = row.result() == 'b';
  in.expect_size(is_binary ? 5 : 4);
  const TypeInfo& type = result_type(in, compares ? Kind::boolean : kind);
  if (kind == Kind::real && module_.entry(in, 2).no_contraction) out_.float_flags = ssa::flag::precise;
  const Object a = checked(in, swapped ? 4 : 3, kind, type.scalars, compares ? Type::none : type.scalar);
  const bool shifts = is_binary && row.operands()[1] == 'w';
  const Object b =
      is_binary ? checked(in, swapped ? 3 : 4, kind, type.scalars, shifts ? Type::none : a.type->scalar) : a;
  const Op operation = op;
  define_each(in, type, [&](std::uint32_t i) {
    const Value second = is_binary ? pool_[b.first + i] : Value{};
    return out_.op(operation, type.scalar, pool_[a.first + i], shifts ? out_.resize(second, Type::b32) : second);
  });
  return true;
}

bool Translator::translate_special_arithmetic(Words in) {
  switch (in.op()) {
    case OpConvertFToU: convert(in, Kind::real, Kind::integer, Op::f_to_u); return true;
    case OpConvertFToS: convert(in, Kind::real, Kind::integer, Op::f_to_s); return true;
    case OpConvertUToF: convert(in, Kind::integer, Kind::real, Op::u_to_f); return true;
    case OpConvertSToF: convert(in, Kind::integer, Kind::real, Op::s_to_f); return true;
    case OpFConvert: convert(in, Kind::real, Kind::real, Op::f_to_f); return true;
    case OpUConvert: convert(in, Kind::integer, Kind::integer, Op::zext); return true;
    case OpSConvert: convert(in, Kind::integer, Kind::integer, Op::sext); return true;
    case OpConvertPtrToU: convert(in, Kind::pointer, Kind::integer, Op::zext); return true;
    case OpConvertUToPtr: convert(in, Kind::integer, Kind::pointer, Op::zext); return true;
    case OpBitCount: convert(in, Kind::integer, Kind::integer, Op::popcount); return true;
    case OpSNegate: {
      const TypeInfo& type = result_type(in, Kind::integer);
      const Components a = operand(in, 3, type);
      define_each(in, type, [&](std::uint32_t i) { return out_.negate(a[i]); });
      return true;
    }
    case OpLogicalEqual: {
      const TypeInfo& type = result_type(in, Kind::boolean);
      const Components a = operand(in, 3, type);
      const Components b = operand(in, 4, type);
      define_each(in, type, [&](std::uint32_t i) { return out_.op(Op::not_, out_.op(Op::xor_, a[i], b[i])); });
      return true;
    }
    case OpAny:
    case OpAll: {
      const Components a = operand(in, 3, Kind::boolean);
      Value result = a[0];
      for (const Value next : a.span()) result = out_.op(in.op() == OpAny ? Op::or_ : Op::and_, result, next);
      define(in, result);
      return true;
    }
    case OpQuantizeToF16: {
      const TypeInfo& type = result_type(in, Kind::real);
      const Components a = operand(in, 3, Kind::real, type.scalars, Type::b32);
      Components result;
      for (const Value x : a.span()) {
        const Value rounded = out_.resize_float(out_.resize_float(x, Type::b16), Type::b32);
        const Value is_tiny = out_.op(Op::flt, out_.op(Op::fabs, x), out_.real(Type::b32, 0x1p-14));
        result.push(out_.select(is_tiny, out_.op(Op::and_, x, sign_bit(Type::b32)), rounded));
      }
      define(in, result.span());
      return true;
    }
    case OpIsNan:
    case OpIsInf: test_float(in); return true;
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended: extended_arithmetic(in); return true;
    case OpBitFieldInsert:
    case OpBitFieldSExtract:
    case OpBitFieldUExtract: bit_field(in); return true;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: integer_dot(in); return true;
    default:
      if (in.op() < OpUCountLeadingZerosINTEL || in.op() > OpUMul32x16INTEL) return false;
      intel_integer_function(in);
      return true;
  }
}

void Translator::intel_integer_function(Words in) {
  const TypeInfo& type = result_type(in, Kind::integer);
  const Components a = operand(in, 3, type);
  const Components b = in.op() <= OpUCountTrailingZerosINTEL ? a : operand(in, 4, type);
  define_each(in, type, [&](std::uint32_t i) { return compute_intel_function(out_, in.op(), a[i], b[i]); });
}

void Translator::convert(Words in, Kind from, Kind to, Op op) {
  in.expect_size(4);
  const TypeInfo& type = result_type(in, to);
  const Components a = operand(in, 3, from, type.scalars);
  if (op == Op::f_to_f && module_.entry(in, 2).no_contraction) out_.float_flags = ssa::flag::precise;
  const auto rounding = static_cast<spv::FPRoundingMode>(module_.entry(in, 2).rounding);
  if (rounding != spv::FPRoundingMode::RTE && (rounding != spv::FPRoundingMode::RTZ || op != Op::f_to_f)) {
    in.unsupported("this FPRoundingMode is not supported");
  }
  define_each(in, type, [&](std::uint32_t i) {
    if (op == Op::zext || op == Op::sext) return out_.resize(a[i], type.scalar, op == Op::sext);
    if (op == Op::popcount) return out_.resize(out_.op(op, a[i]), type.scalar);
    if (op != Op::f_to_f) return out_.op(op, type.scalar, a[i]);
    return rounding == spv::FPRoundingMode::RTZ ? narrow_toward_zero(a[i], type.scalar)
                                                : out_.resize_float(a[i], type.scalar);
  });
}

/// Rounds to nearest, and steps back where that went away from zero.
Value Translator::narrow_toward_zero(Value value, Type to) {
  const Value nearest = out_.resize_float(value, to);
  const Value magnitude = out_.op(Op::fabs, value);
  const Value grew = out_.op(Op::flt, magnitude, out_.op(Op::fabs, out_.resize_float(nearest, out_.type(value))));
  return out_.select(grew, out_.op(Op::sub, nearest, 1), nearest);
}

void Translator::test_float(Words in) {
  const TypeInfo& type = result_type(in, Kind::boolean);
  const Components a = operand(in, 3, Kind::real, type.scalars);
  define_each(in, type, [&](std::uint32_t i) {
    if (in.op() == OpIsNan) return out_.op(Op::fne_u, a[i], a[i]);
    return out_.op(Op::feq, out_.op(Op::fabs, a[i]),
                   out_.real(out_.type(a[i]), std::numeric_limits<double>::infinity()));
  });
}

void Translator::extended_arithmetic(Words in) {
  const TypeInfo& pair = module_.type(in, 1);
  if (pair.members.size() != 2 || pair.members[0].type != pair.members[1].type ||
      !pair.members[0].type->is_scalar_or_vector_of(Kind::integer)) {
    in.fail("its result must be a structure of two integers, or integer vectors, of one type");
  }
  const TypeInfo& type = *pair.members[0].type;
  const Components a = operand(in, 3, type);
  const Components b = operand(in, 4, type);
  define_each(in, pair, [&](std::uint32_t index) {
    const std::uint32_t i = index % type.scalars;
    const bool is_second = index >= type.scalars;
    if (in.op() == OpIAddCarry) {
      const Value sum = out_.op(Op::add, a[i], b[i]);
      return is_second ? out_.resize(out_.op(Op::lt_u, sum, a[i]), type.scalar) : sum;
    }
    if (in.op() == OpISubBorrow) {
      return is_second ? out_.resize(out_.op(Op::lt_u, a[i], b[i]), type.scalar) : out_.op(Op::sub, a[i], b[i]);
    }
    if (!is_second) return out_.op(Op::mul, a[i], b[i]);
    return out_.op(in.op() == OpUMulExtended ? Op::mul_high_u : Op::mul_high_s, a[i], b[i]);
  });
}

/// SPIR-V allows a field of no bits and one of all bits, which shifts modulo the width cannot tell apart.
void Translator::bit_field(Words in) {
  const TypeInfo& type = result_type(in, Kind::integer);
  const bool inserts = in.op() == OpBitFieldInsert;
  const bool is_signed = in.op() == OpBitFieldSExtract;
  const Components base = operand(in, 3, type);
  const Components field = inserts ? operand(in, 4, type) : base;
  const Value offset = word(in, inserts ? 5 : 4);
  const Value count = word(in, inserts ? 6 : 5);
  const Value is_whole = out_.op(Op::eq, count, bits(type.scalar));
  const Value one = out_.constant(type.scalar, 1);
  const auto low_bits = [&] { return out_.op(Op::sub, out_.op(Op::shl, one, count), 1); };
  define_each(in, type, [&](std::uint32_t i) {
    Value result;
    if (inserts) {
      const Value mask = out_.op(Op::shl, low_bits(), offset);
      const Value kept = out_.op(Op::and_, base[i], out_.op(Op::not_, mask));
      result = out_.op(Op::or_, kept, out_.op(Op::and_, out_.op(Op::shl, field[i], offset), mask));
    } else if (type.scalar != Type::b64) {
      const Op op = is_signed ? Op::bit_field_s : Op::bit_field_u;
      result = out_.resize(out_.op(op, out_.resize(base[i], Type::b32), offset, count), type.scalar);
    } else {
      const Value mask = low_bits();
      result = out_.op(Op::and_, out_.op(Op::shr_u, base[i], offset), mask);
      if (is_signed) {
        const Value sign = out_.op(Op::xor_, mask, out_.op(Op::shr_u, mask, 1));
        result = out_.op(Op::sub, out_.op(Op::xor_, result, sign), sign);
      }
    }
    return out_.select(is_whole, field[i], result);
  });
}

void Translator::integer_dot(Words in) {
  const spv::Op op = in.op();
  const Type type = result_type(in, Kind::integer).scalar;
  const bool first_signed = op != OpUDot && op != OpUDotAccSat;
  const bool second_signed = op == OpSDot || op == OpSDotAccSat;
  const Components a = operand(in, 3, Kind::integer);
  const Type component = out_.type(a[0]);
  const Components b = operand(in, 4, Kind::integer, a.count, component);
  if (a.count == 1 && component != Type::b32) in.fail("a packed operand must have 32 bits");
  Value sum = out_.constant(type, 0);
  if (a.count == 1 || (a.count == 4 && component == Type::b8)) {
    const Value x = regroup(in, a, Type::b32)[0];
    const Value y = regroup(in, b, Type::b32)[0];
    const Op dot4 = second_signed ? Op::dot4_s : first_signed ? Op::dot4_su : Op::dot4_u;
    sum = out_.resize(out_.op(dot4, x, y, out_.word(0)), type, first_signed);
  } else {
    for (std::uint32_t i = 0; i < a.count; ++i) {
      const Value x = out_.resize(a[i], type, first_signed);
      sum = out_.op(Op::add, sum, out_.op(Op::mul, x, out_.resize(b[i], type, second_signed)));
    }
  }
  if (op >= OpSDotAccSat) sum = add_saturating(out_, operand(in, 5, Kind::integer, 1, type)[0], sum, first_signed);
  define(in, sum);
}

}  // namespace gpuir::spirv::detail
