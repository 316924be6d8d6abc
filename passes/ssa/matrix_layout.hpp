#pragma once

#include <array>
#include <cstdint>

namespace gpuir::ssa {

/// Which elements of a 16 by 16 matrix each lane has in the operands of `matrix_fma`.
///
/// Lanes form groups of 16. A lane's place in its group is the row of A, or the column of B and of the sum, that it has
/// elements of. Its group decides which ones.
struct MatrixLayout {
  /// A lane has this many consecutive elements of a factor, from `group * factor_elements` modulo 16 on.
  std::uint8_t factor_elements = 0;
  std::uint8_t sum_elements = 0;
  /// Element `i` of a sum is in row `i * sum_stride`, plus one of these for each bit that is set in the group.
  std::array<std::uint8_t, 2> group_rows{};
  std::uint8_t sum_stride = 1;
  bool half_sums = false;  ///< A sum may have 16 bits, not only 32.
};

}  // namespace gpuir::ssa
