// Instructions move only within a run of plain ALU instructions. So they pass no wait and no memory instruction, and
// the waits that were right before stay right.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/amd/late/instructions.hpp"

namespace gpuir::amd::detail::late {

/// A set of registers in which many share a bit, so that two sets may seem to meet when they do not.
using Footprint = std::uint64_t;

/// A prime, so that the registers of unrolled code seldom fall together.
inline constexpr unsigned vector_bits = 47;
inline constexpr Footprint vector_footprint = (Footprint{1} << vector_bits) - 1;

/// By the index of a register. What has none has the last.
inline constexpr auto footprints = [] {
  constexpr unsigned sgpr_bits = 14;
  constexpr auto scalar = [](unsigned bit) { return Footprint{1} << (vector_bits + bit); };
  std::array<Footprint, Operand{}.reg().index() + 1> table{};
  for (unsigned i = 0; i < reg::count; ++i) {
    // The rare registers above `exec` stand for others, or for the state of LDS.
    table[i] = i >= reg::vgpr(0).index()  ? Footprint{1} << (i % vector_bits)
               : i > reg::exec_hi.index() ? ~vector_footprint
                                          : scalar(i % sgpr_bits);
  }
  table[reg::vcc.index()] = table[reg::vcc_hi.index()] = scalar(sgpr_bits);
  table[reg::exec.index()] = table[reg::exec_hi.index()] = scalar(sgpr_bits + 1);
  table[reg::scc.index()] = scalar(sgpr_bits + 2);
  table[reg::null.index()] = 0;
  return table;
}();

[[gnu::always_inline]] inline Footprint footprint_of(std::span<const Operand> slots) {
  Footprint footprint = 0;
  for (const Operand slot : slots) {
    footprint |= footprints[slot.reg().index()];
    if (slot.dwords() == 1 || !slot.has_register()) continue;
    for (unsigned i = 1; i < slot.dwords(); ++i) footprint |= footprints[slot.reg().index() + i];
  }
  return footprint;
}

/// What one instruction or several read and write.
struct Dependences {
  Footprint reads = 0;
  Footprint writes = 0;

  bool can_pass(const Dependences& earlier) const {
    return (((reads | writes) & earlier.writes) | (writes & earlier.reads)) == 0;
  }
  void add(const Dependences& other) { *this = {reads | other.reads, writes | other.writes}; }
};

struct Movable : Dependences {
  Instruction* instruction = nullptr;
};

[[gnu::always_inline]] inline Movable make_movable(Instruction* instruction) {
  const Footprint lanes = is_valu(info(instruction->opcode).format) ? footprints[reg::exec.index()] : 0;
  return {{footprint_of(instruction->operands()) | lanes, footprint_of(instruction->definitions())}, instruction};
}

/// How many instructions are looked at for one to move up.
inline constexpr std::size_t window_size = 8;

/// Lets `rearrange` permute, replace or null the instructions of each run of at least `shortest`.
void for_each_run(Program& program, std::size_t shortest, auto rearrange) {
  std::vector<Movable> run;
  for (Block& block : program.blocks) {
    auto& instructions = block.instructions;
    for (std::size_t begin = 0, end = 0; begin < instructions.size(); begin = end + 1) {
      for (end = begin; end < instructions.size() && is_plain_alu(*instructions[end]);) ++end;
      if (end - begin < shortest) continue;
      if (run.size() < end - begin) run.resize(end - begin);
      for (std::size_t i = begin; i < end; ++i) run[i - begin] = make_movable(instructions[i]);
      rearrange(std::span{run}.first(end - begin));
      for (std::size_t i = begin; i < end; ++i) instructions[i] = run[i - begin].instruction;
    }
  }
}

}  // namespace gpuir::amd::detail::late
