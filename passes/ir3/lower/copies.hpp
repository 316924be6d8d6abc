#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::ir3::detail {

/// Turns allocated parallel copies, vector creations and splits into `mov` and `swz`.
class CopyLowering {
 public:
  explicit CopyLowering(Program& program) : program_(program) {}

  /// Appends to `output`. It is false if no instructions can do the copy.
  bool lower(const Instruction& copy, std::vector<Instruction*>& output);

 private:
  void add(const Operand& result, Register to, Operand from, unsigned bytes);
  void emit(const machine::detail::Move& move);
  void emit_halves(machine::detail::Move move);

  Program& program_;
  machine::detail::CopySequencer sequencer_{file::full};
  std::vector<std::pair<Operand, Operand>> from_consts_;
  std::vector<Instruction*>* output_ = nullptr;
  std::uint32_t origin_ = 0;
  bool is_possible_ = true;
};

}  // namespace gpuir::ir3::detail
