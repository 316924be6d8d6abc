#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/ir3/program.hpp"
#include "gpuir/passes/ir3/hazards/model.hpp"
#include "gpuir/passes/ir3/hazards/units.hpp"

namespace gpuir::ir3::detail {

/// Registers that one run of an instruction reads or writes.
struct Access {
  UnitRange units{};
  bool writes = false;
  bool half = false;
  bool relative = false;
  std::uint8_t slot = 0;  ///< In which of the instruction's slots.
  /// For a read: the slots that it needs after an ALU write of its own width, and of the other.
  std::uint8_t delay = longest_delay;
  std::uint8_t other_width_delay = longest_delay;
};

/// The encoding does not say how long the array of a relative operand is.
enum class RelativeReach : std::uint8_t { first_element, every_register };

/// Physical code as one list, with the accesses of each instruction in the order of their slots.
class Steps {
 public:
  struct Step {
    const Instruction* instruction = nullptr;
    std::uint32_t target = 0;  ///< Of a branch, as an index into the list.
    std::uint32_t first_access = 0;
    std::uint32_t access_count = 0;
    bool in_preamble = false;
  };

  /// Each branch has a label, or an immediate distance.
  Steps(const Program& program, RelativeReach reach);

  std::uint32_t size() const { return static_cast<std::uint32_t>(steps_.size()); }
  const Step& operator[](std::uint32_t index) const { return steps_[index]; }
  const Instruction& instruction(std::uint32_t index) const { return *steps_[index].instruction; }
  std::span<const Access> accesses(std::uint32_t index) const {
    return std::span{accesses_}.subspan(steps_[index].first_access, steps_[index].access_count);
  }

  const Target& target() const { return program_.target(); }
  const Kernel& kernel() const { return program_.kernel; }

 private:
  void add_accesses(const Instruction& instruction);
  void add_slot(const Instruction& instruction, std::size_t slot, unsigned run);
  void add_range(Access access, unsigned first, unsigned count);

  const Program& program_;
  RelativeReach reach_;
  std::vector<Step> steps_;
  std::vector<Access> accesses_;
};

}  // namespace gpuir::ir3::detail
