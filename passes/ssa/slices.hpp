#pragma once

#include <bit>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// Where some bits were first: in `source`, from bit `offset` on.
struct Slice {
  Value source;
  unsigned offset = 0;

  friend bool operator==(Slice, Slice) = default;
};

/// A vector cannot leave its construct, so only a closed function is sure to have it at hand.
enum class Into : std::uint8_t { scalars, vectors };

/// Follows `width` bits back through the operations that only move them, a few steps at most.
inline Slice origin_of(const Function& function, Slice slice, unsigned width, Into into = Into::vectors) {
  constexpr int most_steps = 8;
  for (int step = 0; step < most_steps; ++step) {
    const Instruction& instruction = function[slice.source];
    const auto constant = [&](unsigned i) { return function.constant(instruction.args[i]); };
    const unsigned end = slice.offset + width;
    const unsigned size = bits(instruction.type);
    unsigned operand = 0;
    unsigned offset = slice.offset;
    switch (instruction.op) {
      case Op::trunc: break;
      case Op::high: offset += size; break;
      case Op::extract:
        if (into == Into::scalars) return slice;
        offset += instruction.index * size;
        break;
      case Op::zext:
      case Op::sext:
        if (end > bits(function.type(instruction.args[0]))) return slice;
        break;
      case Op::pack:
        if (slice.offset < size / 2 && end > size / 2) return slice;
        operand = slice.offset / (size / 2);
        offset %= size / 2;
        break;
      case Op::and_:
        if (static_cast<unsigned>(std::countr_one(constant(1).value_or(0))) < end) return slice;
        break;
      case Op::shr_u:
      case Op::shr_s:
        if (constant(1).value_or(size) + end > size) return slice;
        offset += static_cast<unsigned>(*constant(1));
        break;
      case Op::bit_field_u:
      case Op::bit_field_s:
        if (constant(2).value_or(0) % 32 < end || constant(1).value_or(size) + end > size) return slice;
        offset += static_cast<unsigned>(*constant(1));
        break;
      default: return slice;
    }
    if (offset % width != 0) return slice;
    slice = {instruction.args[operand], offset};
  }
  return slice;
}

inline Slice origin_of(const Function& function, Value value) {
  return origin_of(function, {value, 0}, bits(function.type(value)));
}

}  // namespace gpuir::ssa::detail
