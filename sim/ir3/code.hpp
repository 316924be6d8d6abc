#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuir/object/ir3/shader.hpp"
#include "gpuir/sim/dispatch.hpp"
#include "gpuir/sim/ir3/lanes.hpp"

namespace gpuir::sim::ir3::detail {

class Wave;

/// A decoded word, and how it passes through the chip.
struct Op {
  InlineInstruction instruction{};
  void (*execute)(Wave&, const Instruction&) = nullptr;
  std::optional<Error> refusal{};  ///< Why it cannot be run.

  u8 slots = 0;            ///< The delay slots that it is known to fill.
  bool alu = false;        ///< Categories 1 to 3.
  bool once = false;       ///< It writes a shared register, so it runs once for the wave.
  bool scalar = false;     ///< On the scalar ALU.
  bool late_read = false;  ///< It reads its sources by the next `(ss)`.
  bool ss_result = false;  ///< Its result arrives by the next `(ss)`.
  bool sy_result = false;

  u64 executed = 0;
};

/// A shader's code. A word is decoded the first time that it runs.
class Code {
 public:
  Code(const object::Ir3Shader& shader, std::span<const Location> places);

  u32 size() const { return static_cast<u32>(ops_.size()); }
  Op& at(u32 pc) { return ops_[pc].execute != nullptr || ops_[pc].refusal ? ops_[pc] : decode(pc); }

  Location location(u32 pc) const { return pc < places_.size() ? places_[pc] : Location::at_byte(pc * 8); }
  std::string text(u32 pc) const;
  /// "line 3" or "byte 24".
  std::string place(u32 pc) const;
  /// "`add.u r0.x, r0.x, 1` at line 3".
  std::string mention(u32 pc) const;

  void add_counts(Statistics& statistics) const;

 private:
  Op& decode(u32 pc);
  bool has_other_half(u32 pc, const Instruction& half) const;

  const object::Ir3Shader& shader_;
  std::span<const Location> places_;
  std::vector<Op> ops_;
};

// One for each family of instructions.
void execute_flow(Wave& wave, const Instruction& instruction);
void execute_move(Wave& wave, const Instruction& instruction);
void execute_arithmetic(Wave& wave, const Instruction& instruction);
void execute_cross_lane(Wave& wave, const Instruction& instruction);
void execute_memory(Wave& wave, const Instruction& instruction);
void execute_texture(Wave& wave, const Instruction& instruction);
void execute_varying(Wave& wave, const Instruction& instruction);

}  // namespace gpuir::sim::ir3::detail
