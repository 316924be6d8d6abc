// Products of 16 by 16 matrices, on WMMA and MFMA. A and B may order their elements along the sum in any way, as long
// as both do so alike, so a lane takes consecutive ones whatever order the hardware has in mind.
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd {

using enum Opcode;

std::optional<ssa::MatrixLayout> matrix_layout(const Target& target, WaveSize wave) {
  const auto share = static_cast<std::uint8_t>(16 * 16 / lane_count(wave));
  const auto groups = static_cast<std::uint8_t>(lane_count(wave) / 16);
  if (exists(v_wmma_f32_16x16x16_f16, target)) return ssa::MatrixLayout{16, share, {1, 2}, groups, true};
  if (exists(v_wmma_f32_16x16x16_f16_gfx12, target)) return ssa::MatrixLayout{share, share, {8, 4}, 1, true};
  if (exists(v_mfma_f32_16x16x16_f16, target)) return ssa::MatrixLayout{share, share, {4, 8}, 1, false};
  return std::nullopt;
}

namespace detail {
namespace {

Opcode product_opcode(const Emitter& out, bool half_sums) {
  if (out.has(v_mfma_f32_16x16x16_f16)) return v_mfma_f32_16x16x16_f16;
  if (out.has(v_wmma_f32_16x16x16_f16)) return half_sums ? v_wmma_f16_16x16x16_f16 : v_wmma_f32_16x16x16_f16;
  return half_sums ? v_wmma_f16_16x16x16_f16_gfx12 : v_wmma_f32_16x16x16_f16_gfx12;
}

/// Each 16-bit element in a word of its own.
Words spread(Selection& s, ssa::Value vector) {
  Words words;
  for (unsigned i = 0; i < ssa::components(s.function.type(vector)); ++i) {
    words.push_back(s.function[vector].op == ssa::Op::construct ? s.word(s.function.operands(vector)[i])
                                                                : low_bits(s, s.part({vector, 16 * i})));
  }
  return words;
}

}  // namespace

bool spreads_half_sums(const Target& target) { return exists(v_wmma_f16_16x16x16_f16, target); }

bool select_matrix(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (instruction.op != ssa::Op::matrix_fma) return false;
  const auto [a, b, c] = instruction.args;
  const std::optional<ssa::MatrixLayout> layout = matrix_layout(s.target(), s.program.wave());
  const bool half_sums = ssa::bits(instruction.type) == 16;
  const auto elements = [&](ssa::Value vector) { return ssa::components(s.function.type(vector)); };
  if (!layout || elements(a) != layout->factor_elements || elements(b) != layout->factor_elements ||
      elements(c) != layout->sum_elements || elements(value) != layout->sum_elements ||
      (half_sums && !layout->half_sums)) {
    s.refuse(value, layout ? "its operands do not have the target's matrix layout" : "it has no matrix unit");
    return true;
  }
  const bool is_spread = half_sums && spreads_half_sums(s.target());
  const Words sum = is_spread ? spread(s, c) : s.words(c);
  std::array sources{s.join(s.words(a), file::vector), s.join(s.words(b), file::vector), s.join(sum, file::vector)};
  const bool needs_agprs = s.target().has(Feature::accumulators) && !s.target().has(Feature::unified_accumulators);
  if (needs_agprs) sources[2] = s.copy(sources[2], file::accumulator);
  Instruction& product = s.emit(product_opcode(s, half_sums), {sources[0], sources[1], sources[2]});
  if (needs_agprs) product.definition(0) = s.program.add_value(sources[2].register_class());
  s.define(value, needs_agprs ? s.copy(result(product), file::vector) : result(product));
  if (is_spread) s.mark(value, Shape::spread);
  return true;
}

}  // namespace detail
}  // namespace gpuir::amd
