// The registers that a shader starts with when a driver launches it.
#pragma once

#include <array>
#include <vector>

#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

/// Makes a value for each register that is asked for. What the ABI lacks is an error of the selection.
class Launch {
 public:
  explicit Launch(Selection& selection) : shader(*selection.program.kernel.shader), s_(selection) {}

  Shader& shader;

  Operand sgpr(unsigned number) { return input(reg::sgpr(number), 1); }
  Operand vgpr(unsigned number) { return input(reg::vgpr(number), 1); }
  /// Of those that follow the user SGPRs.
  Operand own_sgpr(unsigned number) { return sgpr(end_of_user_sgprs(shader, s_.target()) + number); }
  Operand fragment_input(FragmentInput which, unsigned part = 0);

  Operand user_word(UserData::Kind kind, std::uint32_t index = 0);
  Operand user_pointer(UserData::Kind kind, std::uint32_t index = 0);

  /// Defines the inputs in the entry block, now that all are known.
  void finish();

 private:
  static constexpr std::size_t fragment_input_count = 16;

  Operand input(Register first, unsigned dwords);
  const UserData* require(UserData::Kind kind, std::uint32_t index);
  void place_fragment_inputs();

  Selection& s_;
  std::vector<Operand> pinned_;
  std::vector<Operand> pointers_;  ///< By their place in the user data.
  std::vector<std::pair<UserData::Kind, std::uint32_t>> missing_;
  std::array<std::array<Operand, 3>, fragment_input_count> fragment_inputs_;
};

}  // namespace gpuir::amd::detail
