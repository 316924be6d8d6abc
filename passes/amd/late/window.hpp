// Instructions move only within a run of plain ALU instructions. So they pass no wait and no memory instruction, and
// the waits that were right before stay right.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/amd/late/instructions.hpp"

namespace gpuir::amd::detail::late {

/// Registers by their number modulo 64, so two sets may seem to meet when they do not.
struct Footprint {
  std::uint64_t scalar = 0;
  std::uint64_t vector = 0;

  [[gnu::always_inline]] void add(Operand operand) {
    const unsigned index = operand.reg().index();
    if (index >= reg::count) return;
    const std::uint64_t bits = std::rotl((std::uint64_t{1} << operand.dwords()) - 1, static_cast<int>(index));
    if (index >= reg::vgpr(0).index()) {
      vector |= bits;
    } else {
      // The rare registers above `exec` stand for others, or for the state of LDS.
      scalar |= index <= reg::exec_hi.index() || index == reg::scc.index() ? bits : ~std::uint64_t{0};
    }
  }

  bool meets(Footprint other) const { return ((scalar & other.scalar) | (vector & other.vector)) != 0; }
  friend Footprint operator|(Footprint a, Footprint b) { return {a.scalar | b.scalar, a.vector | b.vector}; }
};

/// What one instruction or several read and write.
struct Dependences {
  Footprint reads;
  Footprint writes;

  bool can_pass(const Dependences& earlier) const {
    return !reads.meets(earlier.writes) && !writes.meets(earlier.reads | earlier.writes);
  }
  void add(const Dependences& other) { *this = {reads | other.reads, writes | other.writes}; }
};

struct Movable : Dependences {
  Instruction* instruction = nullptr;
};

[[gnu::always_inline]] inline Movable make_movable(Instruction* instruction) {
  Footprint reads;
  Footprint writes;
  for (const Operand definition : instruction->definitions()) writes.add(definition);
  for (const Operand operand : instruction->operands()) reads.add(operand);
  if (is_valu(info(instruction->opcode).format)) reads.add(physical(reg::exec, 2));
  return {{reads, writes}, instruction};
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
