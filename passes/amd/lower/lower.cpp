// Replaces pseudo instructions with real ones.
#include <algorithm>

#include "gpuir/passes/amd/lower/copies.hpp"
#include "gpuir/passes/amd/lower/scratch.hpp"
#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace {

using enum Opcode;
using detail::Direction;

bool mixes_parts_and_accumulators(const Instruction& copy) {
  const auto is_partial = [](const Operand& slot) { return slot.bytes() % 4 != 0; };
  if (std::ranges::none_of(copy.slots(), is_partial)) return false;
  const auto is_agpr = [](const Operand& slot) { return slot.is_in(file::accumulator); };
  if (copy.opcode != p_parallel_copy) return std::ranges::any_of(copy.slots(), is_agpr);
  return !std::ranges::equal(copy.definitions(), copy.operands(), [&](const Operand& to, const Operand& from) {
    return !from.has_register() || is_agpr(to) == is_agpr(from);
  });
}

class Lowering {
 public:
  explicit Lowering(Program& program) : program_(program), out_(program), spill_base_(program.kernel.scratch_bytes) {}

  Status run() {
    for (Block& block : program_.blocks) {
      for (Instruction* const instruction : block.instructions) {
        if (!is_pseudo(instruction->opcode)) {
          if (detail::reports_residency(*instruction)) clear_result(*instruction);
          out_.output.push_back(instruction);
          continue;
        }
        out_.origin = instruction->origin;
        if (Status status = lower(*instruction); !status) return located(status.error());
        if (out_.shortage != nullptr) return located({ErrorCode::limit, out_.shortage});
      }
      out_.end_block(block);
    }
    if (program_.kernel.scratch_bytes != 0 && !program_.blocks.empty()) {
      emit_scratch_prologue(out_);
      if (out_.shortage != nullptr) return Error{ErrorCode::limit, out_.shortage};
      auto& entry = program_.blocks[0].instructions;
      entry.insert(entry.begin(), out_.output.begin(), out_.output.end());
    }
    program_.properties.stage = Stage::lowered;
    return {};
  }

 private:
  Error located(Error error) const {
    error.location = program_.properties.location(out_.origin);
    return error;
  }

  // Such a load leaves alone what it has nothing to say of.
  void clear_result(const Instruction& load) {
    const Operand& result = load.definition(0);
    out_.origin = load.origin;
    for (unsigned i = 0; result.is_value() && i < result.dwords(); ++i)
      out_.emit(v_mov_b32, {physical(result.reg() + i)}, {Operand::constant(0)});
  }

  Status lower(Instruction& instruction) {
    switch (instruction.opcode) {
      case p_create_vector:
      case p_split_vector:
      case p_parallel_copy:
        if (mixes_parts_and_accumulators(instruction)) {
          return Error{ErrorCode::unsupported, "a copy to or from AGPRs must move whole registers only"};
        }
        copies_.add(detail::Model::pseudo(instruction), instruction.definitions(), instruction.operands());
        return lower_moves(out_, copies_.sequence());
      case p_spill:
        ++(instruction.operand(0).is_in(file::scalar) ? program_.properties.sgpr_spills
                                                      : program_.properties.vgpr_spills);
        return transfer(Direction::store, instruction.operand(0), instruction.operand(1).bits());
      case p_reload: return transfer(Direction::load, instruction.definition(0), instruction.operand(0).bits());
      case p_constant_address: constant_address(instruction.definition(0).reg()); break;
      case p_start:
      case p_phi:
      case p_linear_phi:
      case p_logical_end:
      case p_whole_wave_begin:
      case p_whole_wave_end:
      case p_use: break;
      default: out_.output.push_back(&instruction);
    }
    return {};
  }

  Status transfer(Direction direction, const Operand& registers, std::uint32_t first_slot) {
    const unsigned lanes = lane_count(program_.wave());
    const bool is_scalar = registers.is_in(file::scalar);
    const std::uint64_t end = std::uint64_t{first_slot} + registers.dwords();
    const bool fits = is_scalar ? end <= std::uint64_t{reg::agpr(0).index() - out_.first_lane_vgpr().index()} * lanes
                                : spill_base_ + end * 4 <= detail::most_scratch_bytes;
    if (!fits)
      return Error{ErrorCode::limit, is_scalar ? "too few VGPRs are left for the spilled SGPRs"
                                               : "the spilled VGPRs do not fit in scratch"};
    for (unsigned i = 0; i < registers.dwords(); ++i) {
      const std::uint32_t slot = first_slot + i;
      const Register reg = registers.reg() + i;
      if (!is_scalar) {
        const std::uint32_t offset = spill_base_ + slot * 4;
        program_.kernel.scratch_bytes = std::max(program_.kernel.scratch_bytes, offset + 4);
        emit_scratch_access(out_, direction, reg, offset);
        continue;
      }
      const Operand holder = physical(out_.first_lane_vgpr() + slot / lanes);
      if (direction == Direction::store) {
        out_.emit(v_writelane_b32, {holder}, {physical(reg), Operand::constant(slot % lanes)});
      } else {
        out_.emit(v_readlane_b32, {physical(reg)}, {holder, Operand::constant(slot % lanes)});
      }
    }
    return {};
  }

  // `make_object` finds this sequence by its two literals of zero, and fills them in.
  void constant_address(Register result) {
    const Operand distance = Operand::constant(0).as_literal();
    out_.emit(s_getpc_b64, {physical(result, 2)}, {});
    if (program_.target().generation >= Generation::gfx12) {
      out_.emit(s_sext_i32_i16, {physical(result + 1)}, {physical(result + 1)});
    }
    out_.emit(s_add_u32, {physical(result)}, {physical(result), distance});
    out_.emit(s_addc_u32, {physical(result + 1)}, {physical(result + 1), distance});
  }

  Program& program_;
  detail::PhysicalEmitter out_;
  machine::detail::CopySequencer copies_{detail::Model::divisible_file};
  std::uint32_t spill_base_;
};

}  // namespace

Status lower(Program& program) { return Lowering{program}.run(); }

}  // namespace gpuir::amd
