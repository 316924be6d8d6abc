#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/instruction.hpp"

namespace gpuir::amd::detail::flow {

/// The kinds that an instruction belongs to, as far as waits and hazards care.
using Kinds = std::uint64_t;

namespace is {
constexpr Kinds bit(unsigned n) { return Kinds{1} << n; }

// Every real instruction has exactly one unit.
inline constexpr Kinds salu = bit(0);  ///< SOPP included.
inline constexpr Kinds valu = bit(1);
inline constexpr Kinds smem = bit(2);
inline constexpr Kinds buffer = bit(3);
inline constexpr Kinds image = bit(4);
inline constexpr Kinds flat = bit(5);
inline constexpr Kinds global = bit(6);
inline constexpr Kinds scratch = bit(7);
inline constexpr Kinds ds = bit(8);
inline constexpr Kinds ldsdir = bit(9);
inline constexpr Kinds exp = bit(10);
inline constexpr Kinds vmem = buffer | image | flat | global | scratch;
inline constexpr Kinds masked_by_exec = valu | vmem | ds | ldsdir | exp;
inline constexpr Kinds anything = salu | smem | masked_by_exec;

inline constexpr Kinds sopp = bit(11);
inline constexpr Kinds nop = bit(12);
inline constexpr Kinds counter_wait = bit(13);
inline constexpr Kinds dependency_wait = bit(14);
inline constexpr Kinds branch = bit(15);
inline constexpr Kinds call = bit(16);
inline constexpr Kinds ends_program = bit(17);
inline constexpr Kinds vcc_branch = bit(18);
inline constexpr Kinds setreg = bit(19);
inline constexpr Kinds getreg = bit(20);
inline constexpr Kinds message = bit(21);
inline constexpr Kinds barrier = bit(22);
inline constexpr Kinds clause = bit(23);
inline constexpr Kinds trap_return = bit(24);
inline constexpr Kinds denorm_mode = bit(25);
inline constexpr Kinds relative = bit(26);     ///< Reaches registers that it does not name.
inline constexpr Kinds late_scalar = bit(27);  ///< A SALU instruction whose result comes back through a counter.
inline constexpr Kinds deallocation = bit(28);

inline constexpr Kinds transcendental = bit(29);
inline constexpr Kinds dot = bit(30);
inline constexpr Kinds mfma = bit(31);
inline constexpr Kinds wmma = bit(32);
inline constexpr Kinds accumulator_read = bit(33);
inline constexpr Kinds accumulator_write = bit(34);
inline constexpr Kinds dpp = bit(35);
inline constexpr Kinds permlane = bit(36);
inline constexpr Kinds lane_access = bit(37);  ///< `v_readlane_b32`, `v_readfirstlane_b32` or `v_writelane_b32`.
inline constexpr Kinds cmpx = bit(38);
inline constexpr Kinds div_fmas = bit(39);
inline constexpr Kinds fma64 = bit(40);
inline constexpr Kinds shift64 = bit(41);
inline constexpr Kinds mask_reader = bit(42);  ///< Takes a lane mask as a selector or a carry.
inline constexpr Kinds vintrp = bit(43);
inline constexpr Kinds vinterp = bit(44);

inline constexpr Kinds store = bit(45);  ///< Atomics included.
inline constexpr Kinds atomic = bit(46);
inline constexpr Kinds gds = bit(47);
inline constexpr Kinds to_lds = bit(48);
inline constexpr Kinds invalidation = bit(49);
inline constexpr Kinds add_tid = bit(50);
inline constexpr Kinds low_half = bit(51);   ///< A load or store that uses only the low half of its data register.
inline constexpr Kinds high_half = bit(52);  ///< Likewise.
inline constexpr Kinds mad64 = bit(53);

// The hazard analysis finds these among the operands, on the targets where they matter.
inline constexpr Kinds reads_status = bit(54);  ///< A VALU instruction that reads `vccz`, `execz` or `lds_direct`.
inline constexpr Kinds valu_to_exec = bit(55);

// Only the control-flow graph can tell these.
inline constexpr Kinds calls_out = bit(56);    ///< A call that may reach code we cannot see.
inline constexpr Kinds returns_out = bit(57);  ///< A return or jump that may.
}  // namespace is

/// A range of registers, in halves of a register.
struct Span {
  std::uint16_t begin = 0;
  std::uint16_t end = 0;

  static constexpr Span of(Register first, unsigned dwords = 1) {
    return {static_cast<std::uint16_t>(first.index() * 2), static_cast<std::uint16_t>((first.index() + dwords) * 2)};
  }
  /// Empty unless the operand is a register that holds something.
  static constexpr Span of(Operand operand) {
    return operand.has_register() && operand.reg() != reg::null ? of(operand.reg(), operand.dwords()) : Span{};
  }

  constexpr bool empty() const { return begin == end; }
  constexpr bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  constexpr unsigned first_register() const { return begin / 2U; }
  constexpr unsigned end_register() const { return (end + 1U) / 2U; }
  constexpr std::uint32_t key() const { return std::uint32_t{begin} << 16U | end; }
  friend constexpr bool operator==(Span, Span) = default;
};

namespace registers {
inline constexpr Span all = Span::of(reg::sgpr(0), reg::count);
inline constexpr Span scalar = Span::of(reg::sgpr(0), reg::shared_base.index());  ///< All that can be written but scc.
inline constexpr Span sgprs = Span::of(reg::sgpr(0), reg::m0.index());            ///< With vcc and the ttmps.
inline constexpr Span vgprs = Span::of(reg::vgpr(0), Target::vgpr_count);
inline constexpr Span agprs = Span::of(reg::agpr(0), Target::vgpr_count);
inline constexpr Span vector = Span::of(reg::vgpr(0), 2 * Target::vgpr_count);
inline constexpr Span vcc = Span::of(reg::vcc, 2);
inline constexpr Span exec = Span::of(reg::exec, 2);
inline constexpr Span m0 = Span::of(reg::m0);
}  // namespace registers

/// An instruction with its kinds.
struct Step {
  Instruction* instruction = nullptr;
  Kinds kinds = 0;

  /// Whether it has any of `mask`.
  bool is(Kinds mask) const { return (kinds & mask) != 0; }
  Opcode opcode() const { return instruction->opcode; }
  std::string_view name() const { return amd::name(opcode()); }
  const Fields& fields() const { return instruction->fields; }

  unsigned slot_count() const { return static_cast<unsigned>(instruction->slot_count()); }
  bool is_definition(unsigned slot) const { return slot < instruction->definition_count; }
  Span span(unsigned slot) const { return Span::of(instruction->slot_data[slot]); }
  Role role(unsigned slot) const { return role_of(*instruction, slot); }
  /// The registers of the first definition, if there is one.
  Span result() const { return instruction->definition_count != 0 ? span(0) : Span{}; }

  bool writes(Span span) const { return touches(instruction->definitions(), span); }
  /// Without the `exec` that masks a vector instruction.
  bool reads(Span span) const { return touches(instruction->operands(), span); }

  /// The 16-bit immediate of a SOPP or SOPK instruction.
  std::uint32_t immediate() const;

  /// Like `span`, but only the half in use for a 16-bit operand on a target that keeps the halves apart.
  Span exact_span(unsigned slot, const Target& target) const {
    const bool may_be_half = target.has(Feature::true16) && is(is::valu | is::low_half | is::high_half);
    return may_be_half ? half_in_use(slot) : span(slot);
  }

 private:
  Span half_in_use(unsigned slot) const;

  static bool touches(std::span<const Operand> operands, Span span) {
    for (const Operand operand : operands) {
      if (Span::of(operand).overlaps(span)) return true;
    }
    return false;
  }
};

extern const std::array<Kinds, opcode_count> opcode_kinds;

/// The kinds that an instruction has by its form or its fields rather than by its opcode.
Kinds particular_kinds(const Step& step, const Target& target);

inline Step make_step(Instruction& instruction, const Target& target) {
  Step step{&instruction, opcode_kinds[static_cast<std::size_t>(instruction.opcode)]};
  if (instruction.form > Form::sdwa || step.is(is::ds | is::message)) step.kinds |= particular_kinds(step, target);
  return step;
}

}  // namespace gpuir::amd::detail::flow
