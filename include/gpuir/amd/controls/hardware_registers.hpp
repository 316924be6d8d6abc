#pragma once

#include <cstdint>
#include <optional>

#include "gpuir/core/bits.hpp"

namespace gpuir::amd {

/// Numbers of hardware registers. Some are reused by later generations.
namespace hwreg {
inline constexpr unsigned mode = 1;
inline constexpr unsigned status = 2;
inline constexpr unsigned trap_status = 3;  ///< Before GFX12.
inline constexpr unsigned hw_id = 4;        ///< Before GFX10.
inline constexpr unsigned gpr_alloc = 5;
inline constexpr unsigned lds_alloc = 6;
inline constexpr unsigned ib_status = 7;
inline constexpr unsigned memory_bases = 15;     ///< GFX9 to GFX11.
inline constexpr unsigned flat_scratch_lo = 20;  ///< From GFX10 on.
inline constexpr unsigned flat_scratch_hi = 21;
inline constexpr unsigned hw_id1 = 23;  ///< From GFX10 on.
inline constexpr unsigned hw_id2 = 24;
inline constexpr unsigned shader_cycles = 29;  ///< From GFX10.3 on.
}  // namespace hwreg

/// The immediate of `s_getreg_b32` and `s_setreg_b32`: some bits of a hardware register.
struct HardwareRegisterField {
  unsigned id = 0;
  unsigned offset = 0;
  unsigned size = 32;

  friend constexpr bool operator==(HardwareRegisterField, HardwareRegisterField) = default;
};

/// Nothing unless the id is below 64, the offset below 32, and the size 1 to 32.
constexpr std::optional<std::uint16_t> pack(HardwareRegisterField field) {
  std::uint32_t word = 0;
  const bool fits = Bits{5, 0}.write(word, field.id) && Bits{10, 6}.write(word, field.offset) &&
                    Bits{15, 11}.write(word, std::int64_t{field.size} - 1);
  return fits ? std::optional{static_cast<std::uint16_t>(word)} : std::nullopt;
}

constexpr HardwareRegisterField unpack_hardware_register(std::uint32_t immediate) {
  return {Bits{5, 0}.read(immediate), Bits{10, 6}.read(immediate), Bits{15, 11}.read(immediate) + 1};
}

}  // namespace gpuir::amd
