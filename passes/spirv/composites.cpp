// Instructions that move scalars between composites, and linear algebra.
#include <algorithm>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;

/// Row `row` of a matrix that is stored by columns.
Components row_of(const Components& matrix, std::uint32_t rows, std::uint32_t row) {
  Components result;
  for (std::uint32_t i = row; i < matrix.count; i += rows) result.push(matrix[i]);
  return result;
}

}  // namespace

bool Translator::translate_composite(Words in) {
  switch (in.op()) {
    case OpUndef:
    case OpConstantNull: {
      const std::uint32_t first = pool_size();
      push_filler(data_type(in, 1), in.op() == OpUndef);
      define(in, first);
      return true;
    }
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR:
      if (module_.entry(in, 3).role == Role::pointer) {
        define(in, pointer(in, 3));
      } else if (module_.entry(in, 3).role == Role::handle) {
        define(in, handle(in, 3, Handle::has_any));
      } else {
        define(in, object(in, 3, data_type(in, 1)).first);
      }
      return true;
    case OpCompositeExtract: {
      const Object found = part(in, object(in, 3), 4);
      if (found.type != &module_.type(in, 1)) in.fail("its type is not that of the part it extracts");
      define(in, found.first);
      return true;
    }
    case OpCompositeInsert: {
      const Object whole = object(in, 4, data_type(in, 1));
      const Object place = part(in, whole, 5);
      const Object value = object(in, 3, *place.type);
      const std::uint32_t first = pool_size();
      push_copy(whole);
      std::copy_n(pool_.begin() + value.first, value.type->scalars,
                  pool_.begin() + first + (place.first - whole.first));
      define(in, first);
      return true;
    }
    case OpCompositeConstruct: construct(in); return true;
    case OpVectorShuffle: shuffle(in); return true;
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: access_dynamically(in); return true;
    case OpSelect: select(in); return true;
    case OpBitcast: {
      const TypeInfo& type = data_type(in, 1);
      const Object from = object(in, 3);
      for (const TypeInfo* side : {&type, from.type}) {
        if (side->kind > Kind::vector || side->scalar == Type::b1)
          in.fail("it casts only numbers, vectors and addresses");
      }
      if (type.use != from.type->use) in.unsupported("it cannot change the use of a cooperative matrix");
      if (type.scalar == from.type->scalar && type.scalars == from.type->scalars) {
        define(in, from.first);
      } else {
        define(in, regroup(in, components(from), type.scalar).span());
      }
      return true;
    }
    case OpTranspose: {
      const Object from = matrix(in, 3, Type::none);
      const Components all = components(from);
      const std::uint32_t rows = from.type->element->length;
      Components result;
      for (std::uint32_t i = 0; i < all.count; ++i)
        result.push(all[i % from.type->length * rows + i / from.type->length]);
      define(in, result.span());
      return true;
    }
    default:
      if (in.op() < OpVectorTimesScalar || in.op() > OpDot) return false;
      multiply_matrices(in);
      return true;
  }
}

/// Follows the literal indices from word `first_index` on.
Object Translator::part(Words in, Object whole, std::uint32_t first_index) {
  charge(in, in.size());
  for (std::uint32_t i = first_index; i < in.size(); ++i) {
    const TypeInfo& type = *whole.type;
    if (in[i] >= type.length) in.fail("index {} is outside a type with {} parts", in[i], type.length);
    if (type.kind == Kind::structure) {
      whole = {type.members[in[i]].type, whole.first + type.members[in[i]].first_scalar};
    } else {
      whole = {type.element, whole.first + in[i] * type.element->scalars};
    }
  }
  return whole;
}

void Translator::construct(Words in) {
  const TypeInfo& type = data_type(in, 1);
  if (type.is_scalar()) in.fail("its type must be a composite");
  if (type.use != MatrixUse::none) {
    in.expect_size(4);
    const Value each = operand(in, 3, *type.element)[0];
    return define_each(in, type, [&](std::uint32_t) { return each; });
  }
  if (type.kind != Kind::vector) in.expect_size(3 + type.length);
  charge(in, in.size());
  // Reading an address may add to the pool, so the result's place is taken first.
  const std::uint32_t first = pool_size();
  pool_.resize(first + type.scalars);
  std::uint32_t filled = 0;
  for (std::uint32_t i = 3; i < in.size(); ++i) {
    if (type.kind == Kind::vector) checked(in, i, type.scalar_kind, 0, type.scalar);
    const Object piece = type.kind == Kind::vector
                             ? object(in, i)
                             : object(in, i, type.is_sequence() ? *type.element : *type.members[i - 3].type);
    if (filled + piece.type->scalars > type.scalars) in.fail("it has too many components");
    std::copy_n(pool_.begin() + piece.first, piece.type->scalars, pool_.begin() + first + filled);
    filled += piece.type->scalars;
  }
  if (filled != type.scalars) in.fail("it has too few components");
  define(in, first);
}

void Translator::shuffle(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  if (type.kind != Kind::vector) in.fail("its result must be a vector");
  in.expect_size(5 + type.length);
  Components both = operand(in, 3, type.scalar_kind, 0, type.scalar);
  const Components second = operand(in, 4, type.scalar_kind, 0, type.scalar);
  for (const Value value : second.span()) both.push(value);
  define_each(in, type, [&](std::uint32_t i) {
    if (in[5 + i] == UINT32_MAX) return out_.undef(type.scalar);
    if (in[5 + i] >= both.count) in.fail("its operands have no component {}", in[5 + i]);
    return both[in[5 + i]];
  });
}

void Translator::access_dynamically(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  Components vector = operand(in, 3, type.scalar_kind, 0, type.scalar);
  if (in.op() == OpVectorExtractDynamic) {
    const Value index = word(in, 4);
    Value result = vector[0];
    for (std::uint32_t i = 1; i < vector.count; ++i) result = out_.select(out_.op(Op::eq, index, i), vector[i], result);
    return define(in, result);
  }
  const Value value = operand(in, 4, type.scalar_kind, 1, type.scalar)[0];
  const Value index = word(in, 5);
  for (std::uint32_t i = 0; i < vector.count; ++i)
    vector.values[i] = out_.select(out_.op(Op::eq, index, i), value, vector[i]);
  define(in, vector.span());
}

void Translator::select(Words in) {
  in.expect_size(6);
  const TypeInfo& type = data_type(in, 1);
  const Components condition = operand(in, 3, Kind::boolean);
  if (condition.count != 1 && condition.count != type.scalars)
    in.fail("its condition must have one component, or one for each");
  const Object a = object(in, 4, type);
  const Object b = object(in, 5, type);
  define_each(in, type, [&](std::uint32_t i) {
    if (out_.type(pool_[a.first + i]) != out_.type(pool_[b.first + i])) in.fail("its operands differ in type");
    return out_.select(condition[condition.count == 1 ? 0 : i], pool_[a.first + i], pool_[b.first + i]);
  });
}

/// The same bits in scalars of another width, lowest first.
Components Translator::regroup(Words in, const Components& from, Type to) {
  const Type width = out_.type(from[0]);
  const std::uint32_t total = from.count * bits(width);
  if (width == to) return from;
  if (total % bits(to) != 0 || total / bits(to) > 4) in.fail("its operand and its result differ in size");
  const Type next = ssa::type_with_bits(width < to ? bits(width) * 2 : bits(width) / 2);
  Components result;
  for (std::uint32_t i = 0; i < from.count; i += width < to ? 2 : 1) {
    result.push(width < to ? out_.op(Op::pack, next, from[i], from[i + 1]) : out_.op(Op::trunc, next, from[i]));
    if (width > to) result.push(out_.op(Op::high, next, from[i]));
  }
  return regroup(in, result, to);
}

Object Translator::matrix(Words in, std::uint32_t index, Type scalar) {
  const Object found = object(in, index);
  if (found.type->kind != Kind::matrix || (scalar != Type::none && found.type->scalar != scalar)) {
    in.fail("%{} must be a matrix of the result's floats", in[index]);
  }
  return found;
}

Value Translator::dot(std::span<const Value> a, std::span<const Value> b) {
  Value sum = out_.op(Op::fmul, a[0], b[0]);
  for (std::size_t i = 1; i < a.size(); ++i) {
    sum = out_.float_flags != 0 ? out_.op(Op::fadd, sum, out_.op(Op::fmul, a[i], b[i]))
                                : out_.op(Op::fma, a[i], b[i], sum);
  }
  return sum;
}

/// Every product is one of matrices: a vector is a row or a column, as the operation needs.
void Translator::multiply_matrices(Words in) {
  in.expect_size(5);
  const spv::Op op = in.op();
  const TypeInfo& type = module_.type(in, 1);
  if (type.scalar_kind == Kind::real && module_.entry(in, 2).no_contraction) out_.float_flags = ssa::flag::precise;
  if (type.use != MatrixUse::none && op == OpMatrixTimesScalar) return scale_cooperatively(in);
  if (type.scalar_kind != Kind::real) in.fail("its result must be made of floats");
  const bool scales = op == OpVectorTimesScalar || op == OpMatrixTimesScalar;
  const bool left_is_matrix = op == OpMatrixTimesScalar || op == OpMatrixTimesVector || op == OpMatrixTimesMatrix;
  const bool right_is_matrix = op == OpVectorTimesMatrix || op == OpMatrixTimesMatrix;
  const auto read = [&](std::uint32_t index, bool is_matrix) {
    return is_matrix ? components(matrix(in, index, type.scalar)) : operand(in, index, Kind::real, 0, type.scalar);
  };
  const Components left = read(3, left_is_matrix);
  const Components right = read(4, right_is_matrix);
  std::uint32_t inner = left_is_matrix ? object(in, 3).type->length : left.count;
  if (scales || op == OpOuterProduct) inner = 1;
  std::uint32_t right_rows = right_is_matrix ? object(in, 4).type->element->length : right.count;
  if (op == OpOuterProduct) right_rows = 1;
  if (right_rows != inner) in.fail("the sizes of its operands do not match");
  const std::uint32_t rows = left.count / inner;
  Components result;
  for (std::uint32_t column = 0; column < right.count; column += inner) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      result.push(dot(row_of(left, rows, row).span(), right.span().subspan(column, inner)));
    }
  }
  define(in, result.span());
}

}  // namespace gpuir::spirv::detail
