// Drops the instructions that bring a condition into `scc` when it is there already, or is as good in `vcc`.
#include <algorithm>
#include <utility>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/peephole.hpp"

namespace gpuir::amd::detail::late {
namespace {

using enum Opcode;

/// Whether `scc` says that the result is not zero.
bool flags_result(Opcode opcode) {
  // clang-format off
  switch (opcode) {
    case s_and_b32: case s_or_b32: case s_xor_b32: case s_nand_b32: case s_nor_b32: case s_xnor_b32: case s_not_b32:
    case s_and_b64: case s_or_b64: case s_xor_b64: case s_nand_b64: case s_nor_b64: case s_xnor_b64: case s_not_b64:
    case s_and_not1_b32: case s_or_not1_b32: case s_lshl_b32: case s_lshr_b32: case s_ashr_i32:
    case s_and_not1_b64: case s_or_not1_b64: case s_lshl_b64: case s_lshr_b64: case s_ashr_i64:
    case s_bfe_u32: case s_bfe_i32: case s_bcnt0_i32_b32: case s_bcnt1_i32_b32: case s_wqm_b32: case s_quadmask_b32:
    case s_bfe_u64: case s_bfe_i64: case s_bcnt0_i32_b64: case s_bcnt1_i32_b64: case s_wqm_b64: case s_quadmask_b64:
    case s_abs_i32: case s_absdiff_i32: return true;
    default: return false;
  }
  // clang-format on
}

bool is_select(Opcode opcode) { return opcode == s_cselect_b32 || opcode == s_cselect_b64; }
bool is_scc_branch(Opcode opcode) { return opcode == s_cbranch_scc0 || opcode == s_cbranch_scc1; }
bool is_scc(Operand operand) { return scalars_of(operand) == scalars::scc; }

/// The instructions that read the `scc` of this one lie before the result; nothing if some may lie further on.
std::optional<std::size_t> end_of_readers(const Peephole& p) {
  for (std::size_t i = p.at + 1; i < p.instructions.size(); ++i) {
    if (i - p.at > Peephole::reach) return std::nullopt;
    if ((p.accesses[i].writes & scalars::scc) != 0) return i + 1;
  }
  return (p.live_out & scalars::scc) == 0 ? std::optional{p.instructions.size()} : std::nullopt;
}

/// Makes the readers of this instruction's `scc` expect the opposite, if all can.
bool invert_readers(const Peephole& p) {
  const std::optional<std::size_t> end = end_of_readers(p);
  if (!end) return false;
  const auto reads_scc = [&](std::size_t i) { return (p.accesses[i].reads & scalars::scc) != 0; };
  for (std::size_t i = p.at + 1; i < *end; ++i) {
    if (!reads_scc(i)) continue;
    const Instruction& reader = *p.instructions[i];
    const bool selects = is_select(reader.opcode) && !is_scc(reader.operand(0)) && !is_scc(reader.operand(1));
    if (!selects && !is_scc_branch(reader.opcode)) return false;
  }
  for (std::size_t i = p.at + 1; i < *end; ++i) {
    if (!reads_scc(i)) continue;
    Instruction& reader = *p.instructions[i];
    if (is_select(reader.opcode)) {
      std::swap(reader.operand(0), reader.operand(1));
    } else {
      reader.opcode = reader.opcode == s_cbranch_scc0 ? s_cbranch_scc1 : s_cbranch_scc0;
    }
  }
  return true;
}

/// Whether the result of `producer` equals `constant` when `scc` is set, and only then; or the reverse.
std::optional<bool> is_equal_if_set(const Instruction& producer, Operand constant) {
  if (flags_result(producer.opcode)) return constant.bits64() == 0 ? std::optional{false} : std::nullopt;
  if (!is_select(producer.opcode)) return std::nullopt;
  const Operand yes = producer.operand(0);
  const Operand no = producer.operand(1);
  if (!yes.is_constant() || !no.is_constant()) return std::nullopt;
  const bool if_set = yes.bits64() == constant.bits64();
  return if_set != (no.bits64() == constant.bits64()) ? std::optional{if_set} : std::nullopt;
}

/// The instruction that can set `scc` here as it was at `producer`, which only this one needs.
std::optional<std::size_t> repeatable_source(const Peephole& p, std::size_t producer) {
  const Scalars result = p.accesses[producer].writes & ~scalars::scc;
  if (!p.is_dead(result) || (p.between(producer, p.at).reads & result) != 0) return std::nullopt;
  std::optional<std::size_t> source = producer;
  if (is_select(p.instructions[producer]->opcode)) {
    Peephole earlier = p;
    earlier.at = producer;
    source = earlier.last_writer(scalars::scc);
    if (!source || info(p.instructions[*source]->opcode).format != Format::sopc) return std::nullopt;
  }
  const Scalars changed = p.accesses[*source].writes | p.between(*source, p.at).writes;
  const auto is_stable = [&](Operand operand) {
    return operand.is_constant() || (scalars_of(operand) != 0 && (scalars_of(operand) & changed) == 0);
  };
  return std::ranges::all_of(p.instructions[*source]->operands(), is_stable) ? source : std::nullopt;
}

}  // namespace

// `s_cmp_lg x, 0` repeats the `scc` of the instruction that made x, or that an `s_cselect` made x from.
void reuse_scc(Peephole& p) {
  const Instruction& compare = p.here();
  const bool is_constant_first = compare.operand(0).is_constant();
  const Operand tested = compare.operand(is_constant_first ? 1 : 0);
  const Operand constant = compare.operand(is_constant_first ? 0 : 1);
  if (!constant.is_constant() || scalars_of(tested) == 0) return;
  const std::optional<std::size_t> writer = p.last_writer(scalars_of(tested));
  if (!writer) return;
  const Instruction& producer = *p.instructions[*writer];
  const std::optional<bool> equal_if_set = is_equal_if_set(producer, constant);
  if (!equal_if_set || !same_registers(producer.definition(0), tested)) return;

  std::optional<std::size_t> source;
  if ((p.between(*writer, p.at).writes & scalars::scc) != 0) {
    source = repeatable_source(p, *writer);
    if (!source) return;
  }
  const Opcode opcode = compare.opcode;
  const bool tests_equality = opcode == s_cmp_eq_u32 || opcode == s_cmp_eq_i32 || opcode == s_cmp_eq_u64;
  if (tests_equality != *equal_if_set && !invert_readers(p)) return;
  if (!source) return p.remove(p.at);
  p.replace(p.at, p.program.clone(*p.instructions[*source]));
}

// The `scc` of `s_sub_u32 a, b` says that a < b.
void reuse_borrow(Peephole& p) {
  const std::optional<std::size_t> writer = p.last_writer(scalars::scc | p.accesses[p.at].reads);
  if (!writer || p.instructions[*writer]->opcode != s_sub_u32) return;
  if ((p.accesses[*writer].writes & p.accesses[p.at].reads) != 0) return;
  const Instruction& compare = p.here();
  const bool is_mirrored = compare.opcode == s_cmp_gt_u32 || compare.opcode == s_cmp_le_u32;
  for (const unsigned i : {0U, 1U}) {
    const Operand subtracted = p.instructions[*writer]->operand(i);
    const Operand compared = compare.operand(is_mirrored ? 1 - i : i);
    const bool is_same = compared.kind() == Operand::Kind::constant
                             ? compared == subtracted
                             : is_general(compared) && same_registers(compared, subtracted);
    if (!is_same) return;
  }
  if (compare.opcode == s_cmp_lt_u32 || compare.opcode == s_cmp_gt_u32 || invert_readers(p)) p.remove(p.at);
}

// A compare gives 0 for the inactive lanes, so `s_and mask, exec` is the mask again, and `vccz` tells what its `scc`
// would.
void test_mask_directly(Peephole& p) {
  const Instruction& test = p.here();
  const Operand exec = physical(reg::exec, lane_count(p.program.wave()) / 32);
  const bool is_exec_first = same_registers(test.operand(0), exec);
  if (!is_exec_first && !same_registers(test.operand(1), exec)) return;
  const Operand mask = test.operand(is_exec_first ? 1 : 0);
  const std::optional<std::size_t> writer = p.last_writer(scalars_of(mask) | scalars::exec);
  if (!writer || (p.accesses[*writer].writes & scalars::exec) != 0) return;
  const Instruction& compare = *p.instructions[*writer];
  if (info(compare.opcode).format != Format::vopc || is_dpp(compare)) return;
  if (!same_registers(compare.definition(0), mask)) return;
  const Scalars result = scalars_of(test.definition(0));
  if (!same_registers(test.definition(0), mask) && (result == 0 || !p.is_dead(result))) return;
  if (p.is_dead(scalars::scc)) return p.remove(p.at);

  // ReadVCCZBug makes the branch dearer up to GFX7.
  if (mask.reg() != reg::vcc || p.program.target().generation < Generation::gfx8) return;
  const std::optional<std::size_t> end = end_of_readers(p);
  if (!end) return;
  std::size_t reader = *end - 1;
  while ((p.accesses[reader].reads & scalars::scc) == 0) --reader;
  const ScalarAccess passed = p.between(p.at, reader);
  if ((passed.reads & scalars::scc) != 0 || (passed.writes & scalars::vcc) != 0) return;
  const Instruction& branch = *p.instructions[reader];
  if (!is_scc_branch(branch.opcode)) return;
  p.replace(reader, branch.opcode == s_cbranch_scc0 ? s_cbranch_vccz : s_cbranch_vccnz, {branch.operand(0), mask});
  p.remove(p.at);
  p.live = (p.live & ~scalars::scc) | scalars_of(mask);
}

}  // namespace gpuir::amd::detail::late
