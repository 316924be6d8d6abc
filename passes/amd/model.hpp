#pragma once

#include <algorithm>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::amd::detail {

using machine::detail::Pseudo;

/// AMD, as the passes of passes/machine/ see it.
class Model {
 public:
  using Isa = amd::Isa;

  explicit Model(const Program& program) : target_(program.target()), wave_(program.wave()) {}

  static Pseudo pseudo(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::p_phi: return Pseudo::logical_phi;
      case Opcode::p_linear_phi: return Pseudo::linear_phi;
      case Opcode::p_parallel_copy: return Pseudo::parallel_copy;
      case Opcode::p_create_vector: return Pseudo::create_vector;
      case Opcode::p_split_vector: return Pseudo::split_vector;
      case Opcode::p_logical_end: return Pseudo::logical_end;
      default: return Pseudo::none;
    }
  }

  static Opcode opcode(Pseudo pseudo) {
    return pseudo == Pseudo::spill    ? Opcode::p_spill
           : pseudo == Pseudo::reload ? Opcode::p_reload
                                      : Opcode::p_parallel_copy;
  }

  static bool has_side_effects(const Instruction& instruction) {
    const auto is_physical = [](const Operand& slot) { return slot.kind() == Operand::Kind::physical; };
    const auto definitions = instruction.definitions();
    return amd::has_side_effects(instruction.opcode) ||
           std::any_of(definitions.begin(), definitions.end(), is_physical);
  }

  static bool is_branch(const Instruction& instruction) {
    return info(instruction.opcode).has(flag::branch | flag::ends_program) && instruction.definition_count == 0;
  }
  static bool ends_flow(const Instruction& instruction) {
    return is_branch(instruction) && !info(instruction.opcode).has(flag::conditional);
  }

  static Instruction* make_jump(gpuir::Program<Isa>& program, BlockId target) {
    Instruction* const jump = program.make(Opcode::s_branch, 0, 1);
    jump->operand(0) = Operand::label(target);
    return jump;
  }

  machine::detail::Constraints constraints(const Instruction& instruction) const {
    const OpcodeInfo& row = info(instruction.opcode);
    if (row.format == Format::pseudo || instruction.definition_count == 0 || instruction.definition(0).is_none())
      return {};
    machine::detail::Constraints constraints;
    // A buffer atomic returns the old value in its data registers.
    const bool returns_in_data = row.has(flag::atomic) && (is_buffer(row.format) || row.format == Format::mimg);
    const int tied = returns_in_data ? row.signature.find_operand(Role::data) : row.signature.tied_operand();
    if (tied >= 0) constraints.tied_operand = static_cast<std::uint8_t>(tied);
    if (tied < 0 && accumulates(instruction.opcode, row)) constraints.reused_operand = 2;
    constraints.early_clobber = tied < 0 && writes_early(instruction, row);
    if (defines_lane_mask(instruction, row)) constraints.preferred = reg::vcc;
    return constraints;
  }

 private:
  /// Whether it adds to operand 2. In that operand's register, a product can take a short form and a matrix stays put.
  static bool accumulates(Opcode opcode, const OpcodeInfo& row) {
    using enum Opcode;
    return opcode == v_fma_f32 || opcode == v_mad_f32 || opcode == v_fma_f16 || opcode == v_dot4_i32_i8 ||
           opcode == v_dot2_f32_f16 || (row.has(flag::matrix) && row.signature.operand_count > 2);
  }

  bool writes_early(const Instruction& instruction, const OpcodeInfo& row) const {
    // A load that is replayed after a page fault reads its address again, when part of its result may have come.
    if (row.format == Format::smem) return target_.has(Feature::xnack) && instruction.definition(0).dwords() > 1;
    // MADIntraFwdBug: GFX11 forwards the low half of the result to its own second pass.
    if (instruction.opcode == Opcode::v_mad_u64_u32 || instruction.opcode == Opcode::v_mad_i64_i32) {
      return target_.generation == Generation::gfx11;
    }
    const bool slides = instruction.opcode == Opcode::v_qsad_pk_u16_u8 ||
                        instruction.opcode == Opcode::v_mqsad_pk_u16_u8 || instruction.opcode == Opcode::v_mqsad_u32_u8;
    return slides || row.has(flag::matrix) || rereads_scalar(instruction, row);
  }

  // RDNA runs a wave64 in two passes, and the second reads its scalars after the first has written half of a lane mask.
  bool rereads_scalar(const Instruction& instruction, const OpcodeInfo& row) const {
    if (wave_ != wave64 || !target_.has(Feature::wave32) || !defines_lane_mask(instruction, row)) return false;
    for (std::size_t i = 0; i < instruction.operand_count; ++i) {
      if (instruction.operand(i).is_in(file::scalar) && row.signature.operand(i).kind != SlotKind::lane_mask)
        return true;
    }
    return false;
  }

  static bool defines_lane_mask(const Instruction& instruction, const OpcodeInfo& row) {
    return row.signature.definition(instruction.definition_count - 1).kind == SlotKind::lane_mask;
  }

  const Target& target_;
  WaveSize wave_;
};

}  // namespace gpuir::amd::detail
