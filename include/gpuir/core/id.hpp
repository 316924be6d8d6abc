#pragma once

#include <compare>
#include <cstdint>

namespace gpuir {

/// An index into a flat array. The tag keeps blocks, values and instructions apart.
template <class Tag>
struct Id {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::uint32_t index = none;

  constexpr explicit operator bool() const { return index != none; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

}  // namespace gpuir
