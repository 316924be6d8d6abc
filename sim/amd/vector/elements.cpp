#include "gpuir/sim/amd/vector/elements.hpp"

#include <utility>

namespace gpuir::sim::amd::detail {

std::optional<ElementType> ElementType::named(std::string_view name, const Target& target) {
  using enum Number;
  const auto of = [](const SmallFloat& format) { return ElementType{Number::small, format.bits(), &format}; };
  const bool is_early = target.has(Feature::cdna3) && !target.has(Feature::cdna4);
  // clang-format off
  const auto types = std::to_array<std::pair<std::string_view, ElementType>>({
      {"f16", {ieee, 16}},    {"f32", {ieee, 32}},    {"f64", {ieee, 64}},   {"bf16", {bfloat, 16}},
      {"i32", {integer, 32}}, {"i8", {integer, 8}},   {"iu8", {integer, 8}}, {"iu4", {integer, 4}},
      {"fp6", of(e2m3)},      {"bf6", of(e3m2)},      {"fp4", of(e2m1)},
      {"fp8", of(is_early ? e4m3_fnuz : e4m3)},       {"bf8", of(is_early ? e5m2_fnuz : e5m2)},
  });
  // clang-format on
  for (const auto& [known, type] : types) {
    if (known == name) return type;
  }
  return std::nullopt;
}

double ElementType::decode(u64 value) const {
  if (number == Number::small) return small->decode(static_cast<u32>(value));
  if (number == Number::bfloat) return from_bfloat(static_cast<u16>(value));
  if (bits == 16) return from_half(static_cast<u16>(value));
  return bits == 32 ? std::bit_cast<float>(static_cast<u32>(value)) : std::bit_cast<double>(value);
}

u64 ElementType::encode(double value, bool saturate) const {
  if (number == Number::small) return small->encode(value, saturate);
  if (number == Number::bfloat) return to_bfloat(static_cast<float>(value));
  if (bits == 16) return to_half(value, Rounding::nearest_even, saturate);
  return bits == 32 ? std::bit_cast<u32>(static_cast<float>(value)) : std::bit_cast<u64>(value);
}

Bits64 read_bits(Wave& wave, Operand operand, unsigned lane, unsigned offset, unsigned width) {
  Bits64 dwords;
  if (operand.is_in(file::vector) || operand.is_in(file::accumulator)) {
    for (unsigned i = 0; 32 * i < offset % 32 + width; ++i) {
      const unsigned index = operand.reg().index() + offset / 32 + i;
      dwords.value |= u64{wave.vector(index).values[lane]} << (32 * i);
      dwords.undefined |= u64{wave.vector(index).undefined[lane]} << (32 * i);
      if (dwords.undefined >> (32 * i) != 0) wave.blame(index);
    }
  } else {
    if (!operand.is_constant() && offset >= 32) unmodelled("so wide an operand in scalar registers");
    dwords = wave.read(Scalar::of(operand));  // A constant stands for each dword.
  }
  return {field(dwords.value, offset % 32, width), field(dwords.undefined, offset % 32, width)};
}

void ElementWriter::put(unsigned lane, unsigned offset, unsigned width, u64 value, bool is_undefined) {
  const u64 undefined = is_undefined ? low_bits(width) : 0;
  for (unsigned i = 0; 32 * i < offset % 32 + width; ++i) {
    VectorRegister& into = registers_[offset / 32 + i];
    into.values[lane] |= static_cast<u32>(value << (offset % 32) >> (32 * i));
    into.undefined[lane] |= static_cast<u32>(undefined << (offset % 32) >> (32 * i));
  }
}

void ElementWriter::commit(Wave& wave, u64 lanes, u32 bits) const {
  for (unsigned i = 0; i < registers_.size(); ++i) {
    wave.write_vector(first_ + i, registers_[i].values, &registers_[i].undefined, lanes, bits);
  }
}

}  // namespace gpuir::sim::amd::detail
