#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::amd::detail {

using machine::detail::Pseudo;

/// Whether it is a load with `tfe`. Lowering clears its result first, if that is a value.
inline bool reports_residency(const Instruction& instruction) {
  const Format format = info(instruction.opcode).format;
  if (format != Format::mimg && format != Format::mubuf) return false;
  const bool has_flag = format == Format::mimg ? instruction.fields.image.tfe : instruction.fields.buffer.tfe;
  return has_flag && info(instruction.opcode).has(flag::load) && instruction.definition_count != 0;
}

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
    return amd::has_side_effects(instruction.opcode) ||
           std::ranges::any_of(instruction.definitions(), [](const Operand& slot) { return slot.is_physical(); });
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

  static const Operand* constant_moved(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const bool moves = opcode == Opcode::p_parallel_copy || opcode == Opcode::s_mov_b32 ||
                       opcode == Opcode::s_mov_b64 || (opcode == Opcode::v_mov_b32 && instruction.form == Form::base);
    if (!moves || instruction.definition_count != 1) return nullptr;
    const Operand& result = instruction.definition(0);
    const Operand& source = instruction.operand(0);
    const bool is_free = result.is_value() && !result.has_register();
    return is_free && source.is_constant() && source.bytes() == result.bytes() ? &source : nullptr;
  }

  static Location location(const gpuir::Program<Isa>& program, std::uint32_t origin) {
    return program.properties.location(origin);
  }

  machine::detail::Constraints constraints(const Instruction& instruction) const;

  // parts.cpp
  static constexpr RegisterFile divisible_file = file::vector;
  static constexpr RegisterFile part_file = file::vector;
  machine::detail::Reach reach(const Instruction& instruction) const;
  machine::detail::Extent extent(const Instruction& instruction, std::size_t slot) const;
  /// Moves the bytes at which allocation put an instruction's parts from their registers into its selects.
  void select_parts(Instruction& instruction) const;

 private:
  const Target& target_;
  WaveSize wave_;
};

}  // namespace gpuir::amd::detail
