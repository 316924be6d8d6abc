// Small computations that the selection of other operations needs.
#pragma once

#include <bit>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

constexpr Operand float_constant(float value) { return Operand::constant(std::bit_cast<std::uint32_t>(value)); }

/// On 32-bit floats, fused or not as is faster.
inline Operand multiply_add(Emitter& out, const Operand& a, const Operand& b, const Operand& c) {
  return result(out.valu(out.target().has(Feature::fast_fma) ? Opcode::v_fma_f32 : Opcode::v_mad_f32, {a, b, c}));
}

/// A 16-bit number as a 32-bit one.
inline Operand widen(Emitter& out, const Part& half, ssa::Numbers numbers) {
  if (numbers == ssa::Numbers::float_) {
    const Operand low = low_bits(out, half);
    return result(
        out.valu(Opcode::v_cvt_f32_f16, {low.is_constant() ? Operand::constant(low.bits() & 0xffff, 2) : low}));
  }
  return bit_field(out, half.word, half.byte * 8, 16, numbers == ssa::Numbers::signed_);
}

/// Unsigned, by a divisor that is not 0: Granlund and Montgomery's product with a 33-bit reciprocal.
inline Operand divide_by_constant(Emitter& out, const Operand& number, std::uint32_t divisor) {
  const auto shifted = [&](const Operand& word, unsigned count) {
    return count == 0 ? word : binary(out, ssa::Op::shr_u, word, Operand::constant(count));
  };
  const auto bits = static_cast<unsigned>(std::bit_width(divisor - 1));
  if (std::has_single_bit(divisor)) return shifted(number, bits);
  const auto factor = static_cast<std::uint32_t>((((std::uint64_t{1} << bits) - divisor) << 32) / divisor + 1);
  const Operand high = binary(out, ssa::Op::mul_high_u, number, Operand::constant(factor));
  return shifted(binary(out, ssa::Op::add, shifted(binary(out, ssa::Op::sub, number, high), 1), high), bits - 1);
}

}  // namespace gpuir::amd::detail
