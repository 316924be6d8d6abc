#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

using Operands = std::initializer_list<Operand>;

/// A constant or an SGPR.
constexpr bool is_scalar(const Operand& operand) { return operand.is_constant() || operand.is_in(file::scalar); }

constexpr bool is_zero(const Operand& operand) { return operand.is_constant() && operand.bits64() == 0; }

/// An operand that reads what an instruction defines.
constexpr Operand result(const Instruction& instruction, std::size_t index = 0) {
  return instruction.definition(index).value();
}

/// The opcodes of one lane-mask operation in each wave size.
struct MaskOpcode {
  Opcode wave32;
  Opcode wave64;
};

namespace mask {
inline constexpr MaskOpcode move{Opcode::s_mov_b32, Opcode::s_mov_b64};
inline constexpr MaskOpcode invert{Opcode::s_not_b32, Opcode::s_not_b64};
inline constexpr MaskOpcode both{Opcode::s_and_b32, Opcode::s_and_b64};
inline constexpr MaskOpcode either{Opcode::s_or_b32, Opcode::s_or_b64};
inline constexpr MaskOpcode differ{Opcode::s_xor_b32, Opcode::s_xor_b64};
inline constexpr MaskOpcode without{Opcode::s_and_not1_b32, Opcode::s_and_not1_b64};
inline constexpr MaskOpcode select{Opcode::s_cselect_b32, Opcode::s_cselect_b64};
inline constexpr MaskOpcode narrow_exec{Opcode::s_and_saveexec_b32, Opcode::s_and_saveexec_b64};
inline constexpr MaskOpcode widen_exec{Opcode::s_or_saveexec_b32, Opcode::s_or_saveexec_b64};
}  // namespace mask

/// Appends instructions on fresh values to a block, copying operands that are not legal where they stand.
class Emitter {
 public:
  explicit Emitter(Program& program) : program_(program) {}

  BlockId block{};
  std::uint32_t origin = 0;
  std::uint8_t promises = 0;  ///< Given to each vector ALU instruction.

  const Target& target() const { return program_.target(); }
  bool is_shader() const { return program_.kernel.shader.has_value(); }
  bool has(Opcode opcode) const { return exists(opcode, target()); }

  /// Takes the operands in order; those left out are `exec` or unused. `dwords` sizes a result that its opcode does
  /// not.
  Instruction& emit(Opcode opcode, Operands operands, unsigned dwords = 0);
  /// With empty slots.
  Instruction& pseudo(Opcode opcode, std::size_t definitions, std::size_t operands);

  Instruction& salu(Opcode opcode, Operands operands);
  /// `mirror` does the same with the first two operands exchanged.
  Instruction& valu(Opcode opcode, Operands operands, std::optional<Opcode> mirror = {});
  Instruction& valu(Opcode opcode, std::span<const Operand> operands, const ValuFields& fields);
  /// Whether `flag` is what the last instruction of this block to write `scc` left there.
  bool is_in_scc(const Operand& flag) const { return flag == scc_ && block == scc_block_; }

  RegisterClass mask_class() const { return lane_mask_class(program_.wave()); }
  Operand exec() const { return Operand::physical(reg::exec, mask_class()); }
  Operand no_lanes() const { return Operand::constant(0, mask_class().bytes); }
  Operand all_lanes() const;
  Instruction& on_masks(MaskOpcode opcode, Operands operands);
  void set_exec(MaskOpcode opcode, Operands operands);

  Operand copy(const Operand& source, RegisterFile file);
  Operand in_vgpr(const Operand& source);
  /// A 32-bit vector source must be the same in all active lanes.
  Operand as_scalar(const Operand& source);
  Operand in_sgpr(const Operand& source);

  /// In VGPRs if any part is, or if `file` says so.
  Operand join(std::span<const Operand> parts, RegisterFile file = file::scalar);
  /// The instruction's definitions are the words.
  Instruction& split(const Operand& whole);

 private:
  Instruction& make(Opcode opcode, std::span<const Operand> operands, unsigned dwords);
  Instruction& legalize(Instruction& instruction);
  Instruction& append(Instruction& instruction);
  bool relieve(Instruction& instruction);

  Program& program_;
  Operand scc_;
  BlockId scc_block_;
};

}  // namespace gpuir::amd::detail
