#pragma once

#include "gpuir/amd/rules/violation.hpp"

// Which physical registers a target has, and where a tuple may start.
namespace gpuir::amd::detail::rules {

constexpr bool is_register(const Operand& operand, Register reg) {
  return operand.has_register() && operand.reg().address == reg.address;
}

/// Apertures, condition flags and `lds_direct`: codes of a source field that name no storage.
constexpr bool is_read_only(const Operand& operand) {
  return operand.has_register() && operand.reg().address >= reg::shared_base.address &&
         operand.reg().address <= reg::lds_direct.address;
}

/// How many dwords can be named from the special register `first` on; 0 if the target lacks it.
constexpr unsigned special_register_size(Register first, const Target& target) {
  const Generation generation = target.generation;
  const unsigned pair = 2 - first.index() % 2;
  const auto when = [](bool present, unsigned dwords) { return present ? dwords : 0; };
  switch (first.index()) {
    case reg::vcc.index():
    case reg::vcc_hi.index():
    case reg::exec.index():
    case reg::exec_hi.index(): return pair;
    case reg::m0.index(): return 1;
    case reg::null.index(): return when(target.has(Feature::null_register), 16);
    case reg::scc.index(): return 2;
    case reg::flat_scratch.index():
    case reg::flat_scratch.index() + 1: return when(target.has(Feature::flat_scratch_register), pair);
    case reg::xnack_mask.index():
    case reg::xnack_mask.index() + 1: return when(target.has(Feature::xnack) && generation < Generation::gfx10, pair);
    case reg::tba.index():
    case reg::tba.index() + 1:
    case reg::tma.index():
    case reg::tma.index() + 1: return when(generation < Generation::gfx9, pair);
    case reg::shared_base.index():
    case reg::shared_limit.index():
    case reg::private_base.index():
    case reg::private_limit.index(): return when(generation >= Generation::gfx9, 2);
    case reg::pops_exiting_wave_id.index():
      return when(generation >= Generation::gfx9 && generation < Generation::gfx11, 2);
    case reg::vccz.index():
    case reg::execz.index(): return when(generation < Generation::gfx11, 2);
    case reg::lds_direct.index(): return when(generation < Generation::gfx11 && !target.has(Feature::cdna2), 1);
    default: return 0;
  }
}

constexpr Violation scalar_register(const Operand& operand, int slot, const Target& target) {
  const unsigned first = operand.reg().index();
  const unsigned dwords = operand.dwords();
  const unsigned ttmp = first - reg::ttmp(0).index();
  if (first + dwords > target.sgpr_count && (ttmp >= 16 || ttmp + dwords > target.ttmp_count())) {
    if (dwords <= special_register_size(operand.reg(), target)) return {};
    return {Rule::register_must_exist_on_target, slot, "the target has no such register"};
  }
  if (dwords == 1 || first % (dwords == 2 ? 2 : 4) == 0) return {};
  return {Rule::register_must_be_aligned, slot,
          "a pair of SGPRs must start at an even register, and a longer tuple at a multiple of 4"};
}

/// `operand` has a register.
constexpr Violation physical_register(const Operand& operand, int slot, const Target& target) {
  const Register first = operand.reg();
  if (first.index() >= reg::count) return {Rule::register_must_exist_on_target, slot, "there is no such register"};
  if (file_of(first) != operand.file()) {
    return {Rule::register_must_suit_operand, slot, "a value must be in a register of its own file"};
  }
  if (operand.file() == file::scalar) return scalar_register(operand, slot, target);
  if (first.index() % Target::vgpr_count + operand.dwords() > Target::vgpr_count) {
    return {Rule::register_must_exist_on_target, slot, "vector registers end at number 255"};
  }
  if (operand.dwords() > 1 && first.index() % 2 != 0 && target.has(Feature::aligned_vgprs)) {
    return {Rule::register_must_be_aligned, slot,
            "on this target a tuple of vector registers must start at an even one"};
  }
  return {};
}

}  // namespace gpuir::amd::detail::rules
