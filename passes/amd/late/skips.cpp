#include "gpuir/passes/amd/late/skips.hpp"

#include <algorithm>

#include "gpuir/passes/amd/late/instructions.hpp"

namespace gpuir::amd::detail::late {
namespace {

using enum Opcode;

// In ALU instructions. A branch costs about as much as the first when it is taken, and a little when it is not.
constexpr int usual_budget = 16;
constexpr int flatten_budget = 256;
constexpr int memory_cost = 5;

bool is_masked_access(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const bool is_lds = row.format == Format::ds && !instruction.fields.ds.gds;
  return (is_lds || is_vmem(row.format)) && row.has(flag::load | flag::store | flag::atomic) && !row.has(flag::to_lds);
}

}  // namespace

IdleRegion::IdleRegion(const Instruction& branch, WaveSize wave)
    : budget_((branch.promises & promise::flatten) != 0 ? flatten_budget : usual_budget),
      exec_(scalars_of(physical(reg::exec, lane_count(wave) / 32))),
      zeros_(exec_) {}

bool IdleRegion::add(const Instruction& instruction) {
  if (is_masked_access(instruction)) return (budget_ -= memory_cost) >= 0;
  if (!is_plain_alu(instruction) || info(instruction.opcode).has(flag::cross_lane) || --budget_ < 0) return false;
  const bool is_vector = is_valu(info(instruction.opcode).format);
  const bool zero = gives_zero(instruction);
  for (const Operand definition : instruction.definitions()) {
    const Scalars written = scalars_of(definition);
    if (!is_vector && written == 0 && definition.reg() != reg::null) return false;
    zeros_ = zero ? zeros_ | written : zeros_ & ~written;
  }
  return (zeros_ & exec_) == exec_;
}

bool IdleRegion::is_zero(Operand operand) const {
  if (operand.is_constant()) return operand.bits64() == 0;
  const Scalars read = scalars_of(operand);
  const bool is_flag = operand.reg() == reg::vccz || operand.reg() == reg::execz;
  return read != 0 && !is_flag && (read & ~zeros_) == 0;
}

/// In all its results.
bool IdleRegion::gives_zero(const Instruction& instruction) const {
  switch (instruction.opcode) {
    case s_mov_b32:
    case s_mov_b64:
    case s_and_not1_b32:
    case s_and_not1_b64: return is_zero(instruction.operand(0));
    case s_and_saveexec_b32:
    case s_and_saveexec_b64: return is_zero(instruction.operand(1));
    case s_and_b32:
    case s_and_b64: return is_zero(instruction.operand(0)) || is_zero(instruction.operand(1));
    case s_or_b32:
    case s_or_b64:
    case s_xor_b32:
    case s_xor_b64: return is_zero(instruction.operand(0)) && is_zero(instruction.operand(1));
    default: return info(instruction.opcode).format == Format::vopc;
  }
}

bool only_copies(const Block& block) {
  return std::ranges::all_of(block.instructions, [](const Instruction* instruction) {
    const Opcode opcode = instruction->opcode;
    const bool moves = opcode == s_mov_b32 || opcode == s_mov_b64 || opcode == v_mov_b32;
    return opcode == s_branch || (moves && (scalars_of(instruction->definition(0)) & scalars::exec) == 0);
  });
}

}  // namespace gpuir::amd::detail::late
