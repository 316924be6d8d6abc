#include "gpuir/passes/amd/lower/physical_emitter.hpp"

#include "gpuir/passes/amd/lower/temporaries.hpp"

namespace gpuir::amd::detail {

Register PhysicalEmitter::spare_sgpr() {
  const unsigned index = use().named.sgprs;
  if (index >= target().sgpr_count) shortage = "this needs a spare SGPR, so the last one must be free";
  spare_bits_.reset();
  return reg::sgpr(index);
}

Register PhysicalEmitter::spare_sgpr_holding(std::uint32_t bits) {
  const bool is_there = spare_bits_ == bits;
  const Register spare = spare_sgpr();
  if (!is_there) emit(Opcode::s_mov_b32, {physical(spare)}, {Operand::constant(bits)});
  spare_bits_ = bits;
  return spare;
}

Register PhysicalEmitter::spare_vgpr(unsigned number) {
  const unsigned index = use().named.vgprs + use().lane_vgprs + number;
  if (index >= Target::vgpr_count) shortage = "this needs a spare VGPR, so the last one must be free";
  return reg::vgpr(std::min(index, Target::vgpr_count - 1));
}

const PhysicalEmitter::Use& PhysicalEmitter::use() {
  if (use_) return *use_;
  use_ = Use{register_use(program)};
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      const bool has_slot = instruction->opcode == Opcode::p_spill || instruction->opcode == Opcode::p_reload;
      if (!has_slot || !instruction->slots()[0].is_in(file::scalar)) continue;
      const unsigned end = instruction->slots()[1].bits() + instruction->slots()[0].dwords();
      use_->lane_vgprs = std::max(use_->lane_vgprs, lane_slot_vgprs(end, program.wave()));
    }
  }
  return *use_;
}

}  // namespace gpuir::amd::detail
