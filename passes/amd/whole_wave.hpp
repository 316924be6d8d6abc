// VGPRs that are written in inactive lanes. An ordinary register may hold another value in those lanes, so for
// allocation these values move to a file of their own, which is then laid over the VGPRs that stayed free.
#pragma once

#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd::detail {

class WholeWaveValues {
 public:
  static constexpr RegisterFile file{3};
  static constexpr Register first_register = Register::at(reg::count);

  /// Stands a value of `file` in for each vector value that is defined in a whole-wave region.
  Status separate(Program& program);
  /// Brings the original values back, with the registers of `file` mapped to those from `first` on.
  void restore(Program& program, Register first) const;

  bool empty() const { return originals_.empty(); }

 private:
  std::uint32_t first_stand_in_ = 0;
  std::vector<Value> originals_;
  std::vector<BlockId> blocks_;
};

}  // namespace gpuir::amd::detail
