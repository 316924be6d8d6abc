#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "gpuir/ir3/fragment.hpp"
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/machine/model.hpp"
#include "gpuir/passes/machine/spilling/crowding.hpp"

namespace gpuir::ir3::detail {

/// Adreno, as the passes of passes/machine/ see it.
class Model {
 public:
  using Isa = ir3::Isa;
  using Pseudo = machine::detail::Pseudo;

  /// `may_predicate` says, for each value, whether it is a predicate that had better be in `p0.x`.
  explicit Model(std::span<const std::uint8_t> may_predicate = {}, ShaderKind kind = ShaderKind::compute)
      : may_predicate_(may_predicate), splits_gradients_(kind == ShaderKind::vertex) {}

  static Pseudo pseudo(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::p_phi: return Pseudo::logical_phi;
      case Opcode::p_linear_phi: return Pseudo::linear_phi;
      case Opcode::p_parallel_copy: return Pseudo::parallel_copy;
      case Opcode::p_create_vector: return Pseudo::create_vector;
      case Opcode::p_split_vector: return Pseudo::split_vector;
      default: return Pseudo::none;
    }
  }

  static Opcode opcode(Pseudo pseudo) {
    if (pseudo == Pseudo::parallel_copy) return Opcode::p_parallel_copy;
    return pseudo == Pseudo::spill ? Opcode::p_spill : Opcode::p_reload;
  }

  static bool has_side_effects(const Instruction& instruction) {
    return ir3::has_side_effects(instruction.opcode) ||
           std::ranges::any_of(instruction.definitions(), [](const Operand& slot) { return !slot.is_value(); });
  }

  static bool is_branch(const Instruction& instruction) { return is_terminator(instruction); }
  static bool ends_flow(const Instruction& instruction) { return stops_flow(instruction); }

  static Instruction* make_jump(gpuir::Program<Isa>& program, BlockId target) {
    return make(program, Opcode::jump, {}, {Operand::label(target)}, 0);
  }

  static const Operand* constant_moved(const Instruction& instruction) {
    const Operand* const source = copied_by(&instruction);
    if (source == nullptr || !is_general(instruction.definition(0))) return nullptr;
    return source->is_constant() || (is_const(*source) && !is_half(*source)) ? source : nullptr;
  }

  static Location location(const gpuir::Program<Isa>& program, std::uint32_t origin) {
    return program.properties.location(origin);
  }

  machine::detail::Constraints constraints(const Instruction& instruction) const {
    if (instruction.definition_count == 0) return {};
    if (instruction.opcode == Opcode::atomic_b) return {.tied_operand = 0};
    if (instruction.opcode == Opcode::brcst_active && instruction.operand_count > 1) return {.tied_operand = 1};
    // These become several instructions, each of which reads the sources.
    if (instruction.opcode == Opcode::p_scan || (instruction.opcode == Opcode::samgq && splits_gradients_) ||
        is_fine_derivative(instruction.opcode)) {
      return {.early_clobber = true};
    }
    const Operand& result = instruction.definition(0);
    if (!result.is_value() || result.file() != file::predicate) return {};
    const bool wants_first = result.id().index < may_predicate_.size() && may_predicate_[result.id().index] != 0;
    return {.preferred = reg::predicate(wants_first ? 0 : 1)};
  }

  static constexpr RegisterFile divisible_file = file::full;
  static constexpr RegisterFile part_file = file::half;
  static machine::detail::Reach reach(const Instruction& /*instruction*/) { return {2, 2}; }
  static machine::detail::Extent extent(const Instruction& instruction, std::size_t slot) {
    return {instruction.slots()[slot].reg().byte(), 2};
  }

 private:
  std::span<const std::uint8_t> may_predicate_;
  bool splits_gradients_;
};

/// Whether so many values pass through so many blocks that exact liveness would cost too much.
inline bool is_crowded(const Program& program) {
  return machine::detail::crowd_candidates<Model>(program).size() > std::size_t{2} * reg::general_count;
}

}  // namespace gpuir::ir3::detail
