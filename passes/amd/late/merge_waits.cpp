// Between two waits with only ALU work between them, no counter grows, so the first can wait for both. That saves an
// instruction, and keeps at most a few from running under the latency.
#include <algorithm>
#include <optional>

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/late.hpp"

namespace gpuir::amd {
namespace {

using enum Opcode;

/// The most instructions that are made to wait longer.
constexpr unsigned most_delayed = 4;

/// The immediate that waits for what both do.
std::optional<std::uint32_t> joint_counts(const Instruction& first, const Instruction& second, Generation generation) {
  if (first.opcode != second.opcode) return std::nullopt;
  switch (first.opcode) {
    case s_waitcnt: {
      const WaitCounts a = unpack_wait_counts(first.operand(0).bits(), generation);
      const WaitCounts b = unpack_wait_counts(second.operand(0).bits(), generation);
      return pack(WaitCounts{std::min(a.vm, b.vm), std::min(a.exp, b.exp), std::min(a.lgkm, b.lgkm)}, generation);
    }
    case s_wait_loadcnt:
    case s_wait_samplecnt:
    case s_wait_dscnt:
    case s_wait_kmcnt: return std::min(first.operand(0).bits(), second.operand(0).bits());
    default: return std::nullopt;
  }
}

}  // namespace

void merge_waits(Program& program) {
  if (detail::late::is_hand_placed(program)) return;
  for (Block& block : program.blocks) {
    Instruction* open = nullptr;  // The last instruction that is not ALU work.
    unsigned since = 0;
    std::size_t kept = 0;
    for (Instruction* const instruction : block.instructions) {
      if (detail::late::is_plain_alu(*instruction)) {
        ++since;
      } else if (const auto counts = open != nullptr && since <= most_delayed
                                         ? joint_counts(*open, *instruction, program.target().generation)
                                         : std::nullopt) {
        open->operand(0) = Operand::constant(*counts, 2);
        continue;
      } else {
        open = instruction;
        since = 0;
      }
      block.instructions[kept++] = instruction;
    }
    block.instructions.resize(kept);
  }
}

}  // namespace gpuir::amd
