// Memory accesses for a machine that takes only aligned ones of few shapes, and checks no bounds.
#include <bit>

#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

/// Scalars that lie one after another, each at a multiple of its size, and can be cut anew.
class ByteString {
 public:
  explicit ByteString(Emitter& out) : out_(out) {}

  void append(Value value) {
    const Type type = scalar_of(out_.type(value));
    for (std::uint32_t i = 0; i < components(out_.type(value)); ++i) {
      std::fill_n(scalars_.begin() + size_, bytes(type),
                  out_.emit({.op = Op::extract, .type = type, .index = i}, {value}));
      size_ += bytes(type);
    }
  }

  Value at(unsigned offset, Type type) {
    if (is_vector(type)) {
      std::array<Value, max_components> list;
      for (unsigned i = 0; i < components(type); ++i)
        list[i] = at(offset + i * bytes(scalar_of(type)), scalar_of(type));
      return out_.emit({.op = Op::construct, .type = type}, std::span{list}.first(components(type)));
    }
    const Value scalar = scalars_[offset];
    const unsigned size = bytes(out_.type(scalar));
    if (size >= bytes(type)) return out_.resize(out_.op(Op::shr_u, scalar, offset % size * 8), type);
    const Type half = type_with_bits(bits(type) / 2);
    const Value low = at(offset, half);
    return out_.op(Op::pack, type, low, at(offset + bytes(half), half));
  }

 private:
  Emitter& out_;
  std::array<Value, max_components * 8> scalars_;  // by byte
  unsigned size_ = 0;
};

/// The widest plain access to the first of `size` bytes.
Type plain_type(unsigned size, unsigned alignment) {
  if (size >= 4 && alignment >= 4) return vector_of(Type::b32, std::min(size / 4, 4U));
  return size >= 2 && alignment >= 2 ? Type::b16 : Type::b8;
}

Value access_in_pieces(Emitter& out, const Instruction& access, std::span<const Value> operands, Type type) {
  ByteString data{out};
  if (access.op == Op::store) data.append(operands[2]);
  Value last;
  for (unsigned done = 0; done < bytes(type);) {
    const Type piece_type = plain_type(bytes(type) - done, access.alignment);
    Instruction piece = access;
    piece.immediate += done;
    piece.alignment = static_cast<std::uint8_t>(1U << std::countr_zero(access.alignment | done));
    if (access.op == Op::store) {
      last = out.emit(piece, {operands[0], operands[1], data.at(done, piece_type)});
    } else {
      piece.type = piece_type;
      data.append(out.emit(piece, operands));
    }
    done += bytes(piece_type);
  }
  return last ? last : data.at(0, type);
}

Value cut_from_push_constant(Emitter& out, Instruction load, std::span<const Value> operands) {
  const Type type = std::exchange(load.type, Type::b32);
  const Value byte = out.op(Op::add, operands[0], std::exchange(load.immediate, 0));
  load.alignment = 4;
  const Value word = out.emit(load, {out.op(Op::and_, byte, ~3U), operands[1]});
  return out.resize(out.op(Op::shr_u, word, out.op(Op::shl, byte, 3)), type);
}

Value access_within_bounds(Emitter& out, const Instruction& access, std::span<const Value> operands, Type type) {
  const Value size = out.emit({.op = Op::buffer_size, .type = Type::b32, .index = access.index}, {operands[1]});
  const std::uint64_t reach = std::min<std::uint64_t>(std::uint64_t{access.immediate} + bytes(type) - 1, UINT32_MAX);
  const Value limit = out.op(Op::sub, out.op(Op::max_u, size, reach), reach);
  const Type scalar = scalar_of(type);
  const Value zero = out.constant(scalar, 0);
  out.begin(Op::if_, Hint::dont_flatten, out.op(Op::lt_u, operands[0], limit));
  const Value result = out.append(access, operands);
  std::array<Value, max_components> list;
  const auto scalars = std::span{list}.first(access.op == Op::store ? 0 : components(type));
  for (std::uint32_t i = 0; i < scalars.size(); ++i) {
    scalars[i] = out.emit({.op = Op::extract, .type = scalar, .index = i}, {result});
  }
  out.end();
  for (Value& each : scalars) each = out.append({.op = Op::phi, .type = scalar}, std::array{each, zero});
  if (scalars.size() > 1) return out.emit({.op = Op::construct, .type = type}, scalars);
  return scalars.empty() ? result : scalars[0];
}

}  // namespace

Value lower_to_plain_access(Emitter& out, const Instruction& access, std::span<const Value> operands) {
  const Type type = access.op == Op::store ? out.type(operands[2]) : access.type;
  if ((access.op == Op::load || access.op == Op::store) && type != plain_type(bytes(type), access.alignment)) {
    return access_in_pieces(out, access, operands, type);
  }
  if (access.space == Space::push_constant && bits(type) < 32) return cut_from_push_constant(out, access, operands);
  const bool is_checked = out.lowering()->robust && access.space == Space::buffer;
  return is_checked ? access_within_bounds(out, access, operands, type) : Value{};
}

}  // namespace gpuir::ssa::detail
