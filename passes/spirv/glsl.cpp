// The GLSL.std.450 instruction set. Word 4 is the instruction's number, and operands start at word 5.
#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <numbers>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using ssa::detail::Emitter;

/// The SSA operation that is the whole instruction, or `undef`.
constexpr Op direct(std::uint32_t number) {
  switch (number) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return Op::round_even;
    case GLSLstd450Trunc: return Op::ftrunc;
    case GLSLstd450FAbs: return Op::fabs;
    case GLSLstd450Floor: return Op::floor;
    case GLSLstd450Ceil: return Op::ceil;
    case GLSLstd450Fract: return Op::fract;
    case GLSLstd450Sin: return Op::sin;
    case GLSLstd450Cos: return Op::cos;
    case GLSLstd450Tan: return Op::tan;
    case GLSLstd450Asin: return Op::asin;
    case GLSLstd450Acos: return Op::acos;
    case GLSLstd450Atan: return Op::atan;
    case GLSLstd450Sinh: return Op::sinh;
    case GLSLstd450Cosh: return Op::cosh;
    case GLSLstd450Tanh: return Op::tanh;
    case GLSLstd450Asinh: return Op::asinh;
    case GLSLstd450Acosh: return Op::acosh;
    case GLSLstd450Atanh: return Op::atanh;
    case GLSLstd450Atan2: return Op::atan2;
    case GLSLstd450Pow: return Op::pow;
    case GLSLstd450Exp: return Op::exp;
    case GLSLstd450Log: return Op::log;
    case GLSLstd450Exp2: return Op::exp2;
    case GLSLstd450Log2: return Op::log2;
    case GLSLstd450Sqrt: return Op::sqrt;
    case GLSLstd450InverseSqrt: return Op::rsq;
    case GLSLstd450FMin:
    case GLSLstd450NMin: return Op::fmin;
    case GLSLstd450FMax:
    case GLSLstd450NMax: return Op::fmax;
    case GLSLstd450UMin: return Op::min_u;
    case GLSLstd450SMin: return Op::min_s;
    case GLSLstd450UMax: return Op::max_u;
    case GLSLstd450SMax: return Op::max_s;
    case GLSLstd450Fma: return Op::fma;
    case GLSLstd450FindILsb: return Op::find_lsb;
    case GLSLstd450FindUMsb: return Op::find_msb;
    default: return Op::undef;
  }
}

struct Shape {
  std::uint32_t operands = 0;  ///< 0 if the instruction does not work on each component alone.
  Kind kind = Kind::real;
};

constexpr Shape shape(std::uint32_t number) {
  if (const Op op = direct(number); op != Op::undef) {
    return {static_cast<std::uint32_t>(info(op).operands().size()),
            has(op, ssa::trait::floating) ? Kind::real : Kind::integer};
  }
  switch (number) {
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450FindSMsb: return {1, Kind::integer};
    case GLSLstd450UClamp:
    case GLSLstd450SClamp: return {3, Kind::integer};
    case GLSLstd450FSign:
    case GLSLstd450Radians:
    case GLSLstd450Degrees: return {1};
    case GLSLstd450Step: return {2};
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
    case GLSLstd450FMix:
    case GLSLstd450SmoothStep: return {3};
    default: return {};
  }
}

Value clamp(Emitter& out, Value x, double low, double high) {
  const Type type = out.type(x);
  return out.op(Op::fmin, out.op(Op::fmax, x, out.real(type, low)), out.real(type, high));
}

Value compute(Emitter& out, std::uint32_t number, Value a, Value b, Value c) {
  if (const Op op = direct(number); op != Op::undef) return out.op(op, a, b, c);
  const Type type = out.type(a);
  const auto real = [&](double value) { return out.real(type, value); };
  switch (number) {
    case GLSLstd450SAbs: return out.absolute(a);
    case GLSLstd450SSign: return out.op(Op::min_s, out.op(Op::max_s, a, all_ones(type)), 1);
    case GLSLstd450FindSMsb: return out.op(Op::find_msb, out.op(Op::xor_, a, out.op(Op::shr_s, a, bits(type) - 1)));
    case GLSLstd450UClamp: return out.op(Op::min_u, out.op(Op::max_u, a, b), c);
    case GLSLstd450SClamp: return out.op(Op::min_s, out.op(Op::max_s, a, b), c);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return out.op(Op::fmin, out.op(Op::fmax, a, b), c);
    case GLSLstd450FSign: {
      const Value unless_positive = out.select(out.op(Op::flt, a, real(0)), real(-1), real(0));
      return out.select(out.op(Op::flt, real(0), a), real(1), unless_positive);
    }
    case GLSLstd450Radians: return out.op(Op::fmul, a, real(std::numbers::pi / 180));
    case GLSLstd450Degrees: return out.op(Op::fmul, a, real(180 / std::numbers::pi));
    case GLSLstd450Step: return out.select(out.op(Op::flt, b, a), real(0), real(1));
    case GLSLstd450FMix: {
      const Value first = out.op(Op::fmul, a, out.op(Op::fsub, real(1), c));
      return out.op(Op::fadd, first, out.op(Op::fmul, b, c));
    }
    default: {  // SmoothStep
      const Value distance = out.op(Op::fsub, c, a);
      const Value t = clamp(out, out.op(Op::fdiv, distance, out.op(Op::fsub, b, a)), 0, 1);
      const Value square = out.op(Op::fmul, t, t);
      return out.op(Op::fmul, square, out.op(Op::fma, t, real(-2), real(3)));
    }
  }
}

/// The determinant of the rows and columns whose bits are set. Value numbering shares the minors.
Value minor(Emitter& out, const Components& matrix, std::uint32_t size, std::uint32_t rows, std::uint32_t columns) {
  const auto column = static_cast<std::uint32_t>(std::countr_zero(columns));
  Value sum;
  bool subtracts = false;
  for (std::uint32_t row = 0; row < size; ++row) {
    if ((rows >> row & 1U) == 0) continue;
    const Value entry = matrix[column * size + row];
    if (std::has_single_bit(rows)) return entry;
    const Value term = out.op(Op::fmul, entry, minor(out, matrix, size, rows ^ 1U << row, columns ^ 1U << column));
    sum = sum ? out.op(subtracts ? Op::fsub : Op::fadd, sum, term) : term;
    subtracts = !subtracts;
  }
  return sum;
}

}  // namespace

void Translator::extended_instruction(Words in) {
  const Entry set = module_.entry(in, 3);
  if (set.role == Role::ignored_set) return;
  if (set.role == Role::trinary) return trinary_extreme(in);
  if (set.role != Role::glsl) {
    if (set.defined_at == 0 || module_.at(set.defined_at).op() != spv::Op::OpExtInstImport) {
      in.fail("%{} is not an instruction set", in[3]);
    }
    in.unsupported("the instruction set {} is not supported", module_.at(set.defined_at).string(2));
  }
  if (module_.entry(in, 2).no_contraction) out_.float_flags = ssa::flag::precise;
  if (glsl_componentwise(in) || glsl_packing(in) || glsl_geometry(in)) return;
  switch (in[4]) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return glsl_split(in);
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse: return glsl_matrix(in);
    case GLSLstd450Ldexp: {
      const TypeInfo& type = result_type(in, Kind::real);
      const Components x = operand(in, 5, type);
      const Components power = operand(in, 6, Kind::integer, type.scalars);
      return define_each(
          in, type, [&](std::uint32_t i) { return out_.op(Op::ldexp, x[i], out_.resize(power[i], Type::b32, true)); });
    }
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: return interpolate_at(in);
    default: in.unsupported("GLSL.std.450 has no instruction {}", in[4]);
  }
}

/// AMD's set counts from 1: the minimum, maximum and middle, each of floats, unsigned and signed integers.
void Translator::trinary_extreme(Words in) {
  if (in[4] < 1 || in[4] > 9) in.unsupported("SPV_AMD_shader_trinary_minmax has no instruction {}", in[4]);
  const std::uint32_t which = (in[4] - 1) / 3, numbers = (in[4] - 1) % 3;
  const Op least = std::array{Op::fmin, Op::min_u, Op::min_s}[numbers];
  const Op most = std::array{Op::fmax, Op::max_u, Op::max_s}[numbers];
  const TypeInfo& type = result_type(in, numbers == 0 ? Kind::real : Kind::integer);
  const std::array x{operand(in, 5, type), operand(in, 6, type), operand(in, 7, type)};
  define_each(in, type, [&](std::uint32_t i) {
    const Op first = which == 1 ? most : least;
    const Value pair = out_.op(first, x[0][i], x[1][i]);
    if (which != 2) return out_.op(first, pair, x[2][i]);
    return out_.op(most, pair, out_.op(least, out_.op(most, x[0][i], x[1][i]), x[2][i]));
  });
}

bool Translator::glsl_componentwise(Words in) {
  const std::uint32_t number = in[4];
  const Shape form = shape(number);
  if (form.operands == 0) return false;
  in.expect_size(5 + form.operands);
  const TypeInfo& type = result_type(in, form.kind);
  const bool finds_bit = number >= GLSLstd450FindILsb && number <= GLSLstd450FindUMsb;
  if (number >= GLSLstd450Radians && number <= GLSLstd450Log2 && type.scalar == Type::b64) {
    in.fail("GLSL.std.450 instruction {} takes only 16- and 32-bit floats", number);
  }
  std::array<Components, 3> x;
  for (std::uint32_t i = 0; i < form.operands; ++i) {
    x[i] = operand(in, 5 + i, form.kind, type.scalars, finds_bit ? Type::none : type.scalar);
  }
  define_each(in, type, [&](std::uint32_t i) {
    return out_.resize(compute(out_, number, x[0][i], x[1][i], x[2][i]), type.scalar, true);
  });
  return true;
}

bool Translator::glsl_packing(Words in) {
  const std::uint32_t number = in[4];
  if (number < GLSLstd450PackSnorm4x8 || number > GLSLstd450UnpackDouble2x32) return false;
  if (number == GLSLstd450PackDouble2x32) {
    define(in, regroup(in, operand(in, 5, Kind::integer, 2, Type::b32), Type::b64).span());
    return true;
  }
  if (number == GLSLstd450UnpackDouble2x32) {
    define(in, regroup(in, operand(in, 5, Kind::real, 1, Type::b64), Type::b32).span());
    return true;
  }
  const bool is_half = number == GLSLstd450PackHalf2x16 || number == GLSLstd450UnpackHalf2x16;
  const bool is_signed = number == GLSLstd450PackSnorm4x8 || number == GLSLstd450PackSnorm2x16 ||
                         number == GLSLstd450UnpackSnorm4x8 || number == GLSLstd450UnpackSnorm2x16;
  const Type field = number <= GLSLstd450PackUnorm4x8 || number >= GLSLstd450UnpackSnorm4x8 ? Type::b8 : Type::b16;
  const Value scale = out_.real(Type::b32, static_cast<double>(is_signed ? sign_bit(field) - 1 : all_ones(field)));
  const auto pack = [&](Value x) {
    if (is_half) return out_.resize_float(x, field);
    const Value scaled = out_.op(Op::round_even, out_.op(Op::fmul, clamp(out_, x, is_signed ? -1 : 0, 1), scale));
    return out_.op(is_signed ? Op::f_to_s : Op::f_to_u, field, scaled);
  };
  const auto unpack = [&](Value x) {
    if (is_half) return out_.resize_float(x, Type::b32);
    const Value scaled = out_.op(Op::fdiv, out_.op(is_signed ? Op::s_to_f : Op::u_to_f, Type::b32, x), scale);
    return is_signed ? out_.op(Op::fmax, scaled, out_.real(Type::b32, -1)) : scaled;
  };
  const bool packs = number < GLSLstd450PackDouble2x32;
  Components parts = packs ? operand(in, 5, Kind::real, 32 / bits(field), Type::b32)
                           : regroup(in, operand(in, 5, Kind::integer, 1, Type::b32), field);
  for (std::uint32_t i = 0; i < parts.count; ++i) parts.values[i] = packs ? pack(parts[i]) : unpack(parts[i]);
  define(in, regroup(in, parts, Type::b32).span());
  return true;
}

bool Translator::glsl_geometry(Words in) {
  const std::uint32_t number = in[4];
  if (number < GLSLstd450Length || number > GLSLstd450Refract) return false;
  const TypeInfo& type = result_type(in, Kind::real);
  Components a = operand(in, 5, Kind::real, number <= GLSLstd450Distance ? 0 : type.scalars, type.scalar);
  const bool is_unary = number == GLSLstd450Length || number == GLSLstd450Normalize;
  const Components b = is_unary ? a : operand(in, 6, Kind::real, a.count, type.scalar);
  const auto real = [&](double value) { return out_.real(type.scalar, value); };
  const auto each = [&](auto compute) { define_each(in, type, compute); };
  if (number <= GLSLstd450Distance) {
    for (std::uint32_t i = 0; i < a.count && !is_unary; ++i) a.values[i] = out_.op(Op::fsub, a[i], b[i]);
    define(in, a.count == 1 ? out_.op(Op::fabs, a[0]) : out_.op(Op::sqrt, dot(a.span(), a.span())));
  } else if (number == GLSLstd450Cross) {
    if (a.count != 3) in.fail("a cross product needs three components");
    each([&](std::uint32_t i) {
      const Value first = out_.op(Op::fmul, a[(i + 1) % 3], b[(i + 2) % 3]);
      return out_.op(Op::fsub, first, out_.op(Op::fmul, a[(i + 2) % 3], b[(i + 1) % 3]));
    });
  } else if (number == GLSLstd450Normalize) {
    const Value scale = out_.op(Op::rsq, dot(a.span(), a.span()));
    each([&](std::uint32_t i) { return out_.op(Op::fmul, a[i], scale); });
  } else if (number == GLSLstd450FaceForward) {
    const Value faces = out_.op(Op::flt, dot(operand(in, 7, type).span(), b.span()), real(0));
    each([&](std::uint32_t i) { return out_.select(faces, a[i], out_.op(Op::fneg, a[i])); });
  } else if (number == GLSLstd450Reflect) {
    const Value twice = out_.op(Op::fmul, dot(a.span(), b.span()), real(2));
    each([&](std::uint32_t i) { return out_.op(Op::fsub, a[i], out_.op(Op::fmul, twice, b[i])); });
  } else {
    const Value eta = out_.resize_float(scalar(in, 7, Kind::real), type.scalar);
    const Value cosine = dot(a.span(), b.span());
    const Value sine_squared = out_.op(Op::fsub, real(1), out_.op(Op::fmul, cosine, cosine));
    const Value k = out_.op(Op::fsub, real(1), out_.op(Op::fmul, out_.op(Op::fmul, eta, eta), sine_squared));
    const Value along_normal = out_.op(Op::fma, eta, cosine, out_.op(Op::sqrt, k));
    const Value is_reflected = out_.op(Op::flt, k, real(0));
    each([&](std::uint32_t i) {
      const Value first = out_.op(Op::fmul, eta, a[i]);
      return out_.select(is_reflected, real(0), out_.op(Op::fsub, first, out_.op(Op::fmul, along_normal, b[i])));
    });
  }
  return true;
}

/// Modf and Frexp give their second part through a pointer, or as the second member of a structure.
void Translator::glsl_split(Words in) {
  const bool is_modf = in[4] == GLSLstd450Modf || in[4] == GLSLstd450ModfStruct;
  const bool uses_pointer = in[4] == GLSLstd450Modf || in[4] == GLSLstd450Frexp;
  const Components x = operand(in, 5, Kind::real);
  const TypeInfo& type = module_.type(in, 1);
  if (!uses_pointer && type.members.size() != 2) in.fail("its result must be a structure with two members");
  const Pointer target = uses_pointer ? pointer(in, 6) : Pointer{.type = type.members[1].type};
  const TypeInfo& second = *target.type;
  const TypeInfo& first = uses_pointer ? type : *type.members[0].type;
  if (!second.is_scalar_or_vector_of(is_modf ? Kind::real : Kind::integer) || second.scalars != x.count ||
      first.scalar != out_.type(x[0]) || (is_modf && second.scalar != first.scalar)) {
    in.fail("its two parts do not have the types that its operand needs");
  }
  Components parts;
  for (const Value value : x.span()) {
    parts.push(is_modf ? out_.op(Op::fsub, value, out_.op(Op::ftrunc, value)) : out_.op(Op::frexp_mantissa, value));
  }
  for (const Value value : x.span()) {
    parts.push(is_modf ? out_.op(Op::ftrunc, value)
                       : out_.resize(out_.op(Op::frexp_exponent, value), second.scalar, true));
  }
  define(in, parts.span().first(uses_pointer ? x.count : parts.count));
  if (!uses_pointer) return;
  for (const Value value : parts.span().subspan(x.count)) pool_.push_back(value);
  store(in, target, pool_size() - x.count);
}

void Translator::glsl_matrix(Words in) {
  const Object square = matrix(in, 5, Type::none);
  const std::uint32_t size = square.type->length;
  if (square.type->element->length != size) in.fail("the matrix must be square");
  const Components entries = components(square);
  const std::uint32_t all = (1U << size) - 1;
  const Value determinant = minor(out_, entries, size, all, all);
  if (in[4] == GLSLstd450Determinant) return define(in, determinant);
  const Value scale = out_.op(Op::rcp, determinant);
  Components inverse;
  for (std::uint32_t column = 0; column < size; ++column) {
    for (std::uint32_t row = 0; row < size; ++row) {
      const Value entry = out_.op(Op::fmul, minor(out_, entries, size, all ^ 1U << column, all ^ 1U << row), scale);
      inverse.push((row + column) % 2 == 0 ? entry : out_.op(Op::fneg, entry));
    }
  }
  define(in, inverse.span());
}

}  // namespace gpuir::spirv::detail
