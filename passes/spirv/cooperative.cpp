// Cooperative matrices. In each lane one is a vector of the elements that `Options::matrices` gives to that lane.
#include <algorithm>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;

constexpr std::uint32_t side = 16;

bool works_on_each_element(spv::Op op) {
  constexpr std::array ops{OpSNegate,     OpFNegate,     OpIAdd,        OpFAdd,     OpISub,     OpFSub,
                           OpIMul,        OpFMul,        OpFDiv,        OpSDiv,     OpUDiv,     OpConvertFToU,
                           OpConvertFToS, OpConvertSToF, OpConvertUToF, OpUConvert, OpSConvert, OpFConvert};
  return std::ranges::find(ops, op) != ops.end();
}

}  // namespace

void Translator::declare_cooperative_type(Words in) {
  if (!options_.matrices) in.unsupported("cooperative matrices need a target with WMMA or MFMA");
  if (static_cast<spv::Scope>(constant(in, 3)) != spv::Scope::Subgroup) {
    in.unsupported("a cooperative matrix must belong to a subgroup");
  }
  if (constant(in, 4) != side || constant(in, 5) != side) {
    in.unsupported("a cooperative matrix must be 16 by 16, not {} by {}", constant(in, 4), constant(in, 5));
  }
  constexpr std::array uses{MatrixUse::left, MatrixUse::right, MatrixUse::sum};
  if (constant(in, 6) >= uses.size()) in.fail("its use must be MatrixA, MatrixB or MatrixAccumulator");
  const MatrixUse use = uses[constant(in, 6)];
  module_.declare_type(in, use == MatrixUse::sum ? options_.matrices->sum_elements : options_.matrices->factor_elements,
                       use);
}

void Translator::check_elementwise(Words in, const TypeInfo& operand) {
  if (!works_on_each_element(in.op())) in.unsupported("it cannot take a cooperative matrix");
  if (module_.type(in, 1).use != operand.use) in.unsupported("it cannot change the use of a cooperative matrix");
}

bool Translator::translate_cooperative(Words in) {
  switch (in.op()) {
    case OpCooperativeMatrixLoadKHR: {
      const TypeInfo& type = cooperative(in, module_.type(in, 1));
      const std::uint32_t first = pool_size();
      for (const Pointer& element : element_pointers(in, type, 3, 4)) load(in, element);
      define(in, first);
      return true;
    }
    case OpCooperativeMatrixStoreKHR: {
      Object from = object(in, 2);
      for (const Pointer& element : element_pointers(in, cooperative(in, *from.type), 1, 3)) {
        store(in, element, from.first++);
      }
      return true;
    }
    case OpCooperativeMatrixMulAddKHR: multiply_cooperatively(in); return true;
    case OpCooperativeMatrixLengthKHR: define(in, out_.word(cooperative(in, module_.type(in, 3)).length)); return true;
    default: return false;
  }
}

const TypeInfo& Translator::cooperative(Words in, const TypeInfo& type) {
  if (type.use == MatrixUse::none) in.fail("it needs a cooperative matrix");
  return type;  // NOLINT(bugprone-return-const-ref-from-parameter): the module owns every type.
}

void Translator::scale_cooperatively(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  const Object matrix = object(in, 3, type);
  const Value factor = operand(in, 4, *type.element)[0];
  const Op op = type.scalar_kind == Kind::real ? Op::fmul : Op::mul;
  define_each(in, type, [&](std::uint32_t i) { return out_.op(op, pool_[matrix.first + i], factor); });
}

/// The layout in word `layout_index` is followed by the stride, which counts what the pointer points to.
std::vector<Pointer> Translator::element_pointers(Words in, const TypeInfo& type, std::uint32_t pointer_index,
                                                  std::uint32_t layout_index) {
  Pointer start = pointer(in, pointer_index);
  if (start.base != Pointer::Base::memory || start.type->kind > Kind::vector || start.type->scalar < Type::b8) {
    in.fail("%{} must point to numbers in a buffer, or in shared or global memory", in[pointer_index]);
  }
  const std::uint64_t order = constant(in, layout_index);
  if (order > 1) in.unsupported("a matrix must be stored by rows or by columns");
  const Value stride = word(in, layout_index + 1);
  apply_memory_operands(in, layout_index + 2, start);

  const std::uint32_t unit = bytes(start.type->scalar) * start.type->scalars;
  const auto skip = [&](Pointer& at, Value count, bool whole_lines) {
    const std::optional<std::uint64_t> known = out_.function.constant(stride);
    if (!whole_lines) return advance(at, count, bytes(type.scalar));
    if (known && *known * unit <= INT32_MAX) return advance(at, count, static_cast<std::uint32_t>(*known * unit));
    advance(at, out_.op(Op::mul, count, stride), unit);
  };
  const bool by_rows = static_cast<spv::CooperativeMatrixLayout>(order) == spv::CooperativeMatrixLayout::RowMajorKHR;
  const bool lane_has_one_line = (type.use == MatrixUse::left) == by_rows;
  const ssa::MatrixLayout& layout = *options_.matrices;
  const Value group = out_.op(Op::shr_u, lane(), 4);
  skip(start, out_.op(Op::and_, lane(), side - 1), lane_has_one_line);
  if (type.use == MatrixUse::sum) {
    const Value low = out_.op(Op::mul, out_.op(Op::and_, group, 1), layout.group_rows[0]);
    const Value high = out_.op(Op::mul, out_.op(Op::shr_u, group, 1), layout.group_rows[1]);
    skip(start, out_.op(Op::add, low, high), !lane_has_one_line);
  } else if (layout.factor_elements < side) {
    skip(start, out_.op(Op::mul, group, layout.factor_elements), !lane_has_one_line);
  }
  start.type = type.element;
  std::vector<Pointer> elements(type.length, start);
  const std::uint32_t step = type.use == MatrixUse::sum ? layout.sum_stride : 1;
  for (std::uint32_t i = 1; i < type.length; ++i) skip(elements[i], out_.word(i * step), !lane_has_one_line);
  return elements;
}

void Translator::multiply_cooperatively(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  const std::array operands{object(in, 3), object(in, 4), object(in, 5)};
  const auto [a, b, c] = operands;
  if (a.type->use != MatrixUse::left || b.type->use != MatrixUse::right || c.type->use != MatrixUse::sum ||
      type.use != MatrixUse::sum) {
    in.fail("it needs a MatrixA, a MatrixB and accumulators");
  }
  const auto holds = [](const TypeInfo& matrix, Type widest) {
    return matrix.scalar_kind == Kind::real && matrix.scalar <= widest;
  };
  if (!holds(*a.type, Type::b16) || !holds(*b.type, Type::b16) || !holds(*c.type, Type::b32) ||
      !holds(type, Type::b32)) {
    in.unsupported("only products of f16 matrices, summed in f16 or f32, are supported");
  }
  const Type sum = options_.matrices->half_sums ? std::max(type.scalar, c.type->scalar) : Type::b32;
  const auto vector = [&](Object matrix, Type scalar) {
    Components parts;
    for (std::uint32_t i = 0; i < matrix.type->length; ++i)
      parts.push(out_.resize_float(pool_[matrix.first + i], scalar));
    return out_.emit({.op = Op::construct, .type = vector_of(scalar, parts.count)}, parts.span());
  };
  const Value product = out_.emit({.op = Op::matrix_fma, .type = vector_of(sum, type.length)},
                                  {vector(a, Type::b16), vector(b, Type::b16), vector(c, sum)});
  define_each(in, type, [&](std::uint32_t i) {
    return out_.resize_float(out_.emit({.op = Op::extract, .type = sum, .index = i}, {product}), type.scalar);
  });
}

}  // namespace gpuir::spirv::detail
