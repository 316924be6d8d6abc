#pragma once

// When the result of an Adreno instruction may be used. The chip does not interlock: an ALU result is ready after a
// fixed number of slots, and any other after an instruction with `(ss)` or `(sy)`. See docs/ir3-simulator.md.

#include <cstddef>

#include "gpuir/ir3/instruction.hpp"

namespace gpuir::ir3::detail {

inline constexpr unsigned alu_delay = 3;
inline constexpr unsigned longest_delay = 6;

/// A set of the two flags.
struct Sync {
  bool ss = false;
  bool sy = false;

  constexpr explicit operator bool() const { return ss || sy; }
};

constexpr bool writes_shared(const Instruction& instruction) {
  return instruction.definition_count != 0 && is_shared(instruction.definition(0));
}

/// Such instructions stay in order among themselves, and need no flag for each other's results of the same width.
constexpr bool runs_on_scalar_alu(const Instruction& instruction, const Target& target) {
  if (!target.has(Feature::scalar_alu) || !is_alu(instruction.opcode) || !writes_shared(instruction)) return false;
  for (const Operand operand : instruction.operands()) {
    if (is_general(operand) || (is_relative(operand) && !is_const(operand))) return false;
  }
  return instruction.opcode != Opcode::movmsk;
}

/// The delay slots that it is known to fill. What leaves the ALU's pipeline, or may be resolved ahead of it, fills
/// none.
constexpr unsigned counted_slots(const Instruction& instruction, const Target& target) {
  const Opcode opcode = instruction.opcode;
  if (category(opcode) > Category::alu3 || runs_on_scalar_alu(instruction, target)) return 0;
  if (opcode == Opcode::jump || opcode == Opcode::br || opcode == Opcode::brao || opcode == Opcode::braa) return 0;
  if (opcode == Opcode::swz) return 2;
  return opcode == Opcode::gat || opcode == Opcode::sct ? 4 : issue_slots(instruction);
}

/// The slots that must lie between an ALU instruction and a reader of its per-fiber result. `same_width` says whether
/// both name it as full, or both as half. The implicit reads of `a0.x` and `a1.x` need `longest_delay`.
constexpr unsigned delay_slots(const Instruction& reader, std::size_t operand, bool same_width = true) {
  if (reader.opcode == Opcode::end || reader.opcode == Opcode::chmask) return 0;
  const Operand source = reader.operand(operand);
  if (!is_alu(reader.opcode) || source.is_in(file::predicate) || source.is_in(file::address)) return longest_delay;
  const bool is_addend = operand == 2 && info(reader.opcode).has(flag::multiply_add);
  return (same_width ? alu_delay : longest_delay) - (is_addend ? 2 : 0);
}

/// What a later instruction needs in order to read or overwrite the result. With neither flag, it needs delay slots.
constexpr Sync result_sync(const Instruction& instruction) {
  const bool shared = writes_shared(instruction);
  switch (info(instruction.opcode).format) {
    case Format::special:
    case Format::identity:
    case Format::resinfo:
    case Format::resinfo_b:
    case Format::ldlv:
    case Format::atomic_l: return {.ss = true};
    case Format::local_load:
      return {.ss = shared || instruction.opcode != Opcode::ldp, .sy = instruction.opcode == Opcode::ldp};
    default:
      return {
          .ss = shared,
          .sy = category(instruction.opcode) == Category::texture || category(instruction.opcode) == Category::memory};
  }
}

/// Whether overwriting one of its sources needs `(ss)`.
constexpr bool reads_late(const Instruction& instruction) {
  const Category unit = category(instruction.opcode);
  return (unit >= Category::special && unit <= Category::memory) || writes_shared(instruction);
}

/// Categories 5 and 6 have no `(ss)` bit, and that of category 7 is known to work only on `lock`.
constexpr bool can_carry_ss(Opcode opcode) { return category(opcode) < Category::texture || opcode == Opcode::lock; }

/// The next instruction that is not a `nop` comes after both flags.
constexpr bool is_fence(Opcode opcode) { return info(opcode).format == Format::barrier || opcode == Opcode::ccinv; }

/// Roughly how many slots pass before a reader of the result stops waiting.
constexpr unsigned typical_latency(const Instruction& instruction) {
  const Sync sync = result_sync(instruction);
  if (!sync.sy) return !sync.ss ? alu_delay : is_alu(instruction.opcode) ? longest_delay : 10;
  if (info(instruction.opcode).format == Format::ldc) return 30;
  return category(instruction.opcode) == Category::texture ? 60 : 110;
}

}  // namespace gpuir::ir3::detail
