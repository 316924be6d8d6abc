#pragma once

#include <vector>

#include "gpuir/sim/amd/image/descriptors.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

// The vector operands of image instructions, after "VGPR Usage" in AMD's manuals.
namespace gpuir::sim::amd::detail {

/// One number of an address: a register, or half of one. One that the address lacks reads as 0.
struct AddressPart {
  const VectorRegister* vector = nullptr;
  u16 index = 0;  ///< The `Register::index`.
  u32 mask = ~0U;

  explicit operator bool() const { return vector != nullptr; }
  [[nodiscard]] u32 integer(unsigned lane) const {
    return vector != nullptr ? (vector->values[lane] & mask) >> std::countr_zero(mask) : 0;
  }
  [[nodiscard]] double real(unsigned lane) const {
    return mask == ~0U ? std::bit_cast<float>(integer(lane)) : from_half(static_cast<u16>(integer(lane)));
  }
  [[nodiscard]] bool is_defined(unsigned lane) const {
    return vector == nullptr || (vector->undefined[lane] & mask) == 0;
  }
};

/// The parts of an address, in their order.
struct ImageAddress {
  AddressPart offsets, bias, reference;
  std::array<AddressPart, 3> dx, dy, at;
  AddressPart layer, sample, lod;
  /// The helper lanes in which a part is undefined. In any other active lane, that stops the run.
  u64 undefined_lanes = 0;
};

/// Before GFX10 the descriptor says which coordinates there are. From then on `dim` does, and the two must agree.
ImageAddress read_address(Wave& wave, const Instruction& instruction, const ImageResource& resource, u64 lanes);

/// What a load, a sample or a query gives each lane.
class ImageResult {
 public:
  /// `texel` is what `dmask` chooses from, or the four values of a gather.
  void set(unsigned lane, const image::Texel& texel) {
    for (unsigned i = 0; i < 4; ++i) channels_[i][lane] = texel[i];
  }
  /// The format says how 16-bit data is narrowed.
  void write(Wave& wave, const Instruction& instruction, const TexelFormat& format, u64 lanes,
             u64 undefined_lanes) const;

 private:
  std::array<Plane, 4> channels_{};
};

/// Whether the result is four values of the one channel that `dmask` names.
bool gathers(Opcode opcode, const Target& target);

/// The channels that a store takes from its registers; the others are zeros.
image::Texel read_stored(Wave& wave, const Instruction& instruction, const TexelFormat& format, unsigned lane);

/// The image descriptor's registers.
RegisterRange resource_of(const Instruction& instruction);

/// Empty unless the instruction takes a sampler.
Action prepare_sampling(const Instruction& instruction);

}  // namespace gpuir::sim::amd::detail
