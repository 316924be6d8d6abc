#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpuir/sim/amd/machine/step.hpp"

// Matrix products and the conversions of small floats treat each lane's share of an operand as a row of elements.
namespace gpuir::sim::amd::detail {

struct ElementType {
  enum class Number : u8 { integer, ieee, bfloat, small };

  Number number = Number::integer;
  unsigned bits = 0;
  const SmallFloat* small = nullptr;

  /// As a mnemonic spells it: `f16`, `iu8`, `bf8`...
  static std::optional<ElementType> named(std::string_view name, const Target& target);

  /// These two are for floats.
  [[nodiscard]] double decode(u64 value) const;
  [[nodiscard]] u64 encode(double value, bool saturate = false) const;
};

/// Up to 64 bits of one lane of an operand, from bit `offset` on.
Bits64 read_bits(Wave& wave, Operand operand, unsigned lane, unsigned offset, unsigned width);

/// The registers of a result, filled an element at a time.
class ElementWriter {
 public:
  explicit ElementWriter(Operand result) : first_(result.reg().index()), registers_(result.dwords()) {}

  void put(unsigned lane, unsigned offset, unsigned width, u64 value, bool is_undefined);
  /// Writes `bits` of each register.
  void commit(Wave& wave, u64 lanes, u32 bits = ~0U) const;

 private:
  unsigned first_;
  std::vector<VectorRegister> registers_;
};

}  // namespace gpuir::sim::amd::detail
