#include "gpuir/passes/amd/isel/regions.hpp"

#include <utility>

namespace gpuir::amd::detail {
namespace {

void link_blocks(Program& program, BlockId from, BlockId to) {
  program.add_edge(Flow::logical, from, to);
  program.add_edge(Flow::linear, from, to);
}

void fall_into_new_block(Selection& s) {
  const BlockId previous = std::exchange(s.block, s.program.add_block());
  link_blocks(s.program, previous, s.block);
}

Instruction& two_way_phi(Selection& s, RegisterClass register_class, const Operand& first) {
  Instruction& phi = s.pseudo(register_class.file == file::scalar ? Opcode::p_linear_phi : Opcode::p_phi, 1, 2);
  phi.definition(0) = s.program.add_value(register_class);
  phi.operand(0) = first;
  return phi;
}

}  // namespace

// No later operation may use what is made in a region, so for them its arm has ended.
Detour::Detour(Selection& s, Instruction& branch, const Operand& entry_lanes)
    : s_(s), branch_(branch), entry_lanes_(entry_lanes), header_(s.block), arm_end_(std::exchange(s.arm_end, 0)) {
  fall_into_new_block(s);
}

Detour Detour::in_lanes(Selection& s, const Operand& lanes) {
  s.pseudo(Opcode::p_logical_end, 0, 0);
  const Operand entry_lanes = result(s.on_masks(mask::narrow_exec, {lanes}));
  Instruction& branch = s.emit(Opcode::s_cbranch_execz, {});
  branch.promises = promise::skippable;
  return {s, branch, entry_lanes};
}

Detour Detour::unless(Selection& s, const Operand& flag) {
  return {s, s.emit(Opcode::s_cbranch_scc1, {Operand{}, flag}), {}};
}

void Detour::close(std::span<Operand> results, std::span<const Operand> otherwise) {
  for (Operand& word : results) word = s_.in_vgpr(word);
  const BlockId last = std::exchange(s_.block, s_.program.add_block());
  link_blocks(s_.program, header_, s_.block);
  link_blocks(s_.program, last, s_.block);
  branch_.operand(0) = Operand::label(s_.block);
  for (std::size_t i = 0; i < results.size(); ++i) {
    Instruction& phi = two_way_phi(s_, vector_class(1), otherwise[i]);
    phi.operand(1) = std::exchange(results[i], result(phi));
  }
  if (!entry_lanes_.is_none()) s_.set_exec(mask::move, {entry_lanes_});
  s_.arm_end = arm_end_;
}

Waterfall::Waterfall(Selection& s, std::span<Operand> keys, std::size_t result_words)
    : s_(s), arm_end_(std::exchange(s.arm_end, 0)) {
  const Operand active = result(s.on_masks(mask::move, {s.exec()}));
  fall_into_new_block(s);
  header_ = s.block;
  phis_.push_back(&two_way_phi(s, s.mask_class(), active));
  while (carried_.size() < result_words) {
    phis_.push_back(&two_way_phi(s, vector_class(1), Operand::undefined(vector_class(1))));
    carried_.push_back(result(*phis_.back()));
  }
  const Operand first = result(s.on_masks({Opcode::s_ctz_i32_b32, Opcode::s_ctz_i32_b64}, {result(*phis_[0])}));
  Operand previous_key;
  Operand chosen;
  for (Operand& key : keys) {
    if (!key.is_in(file::vector)) continue;
    if (std::exchange(previous_key, key) != key) {
      chosen = result(s.valu(Opcode::v_readlane_b32, {key, first}));
      const Operand agree = result(s.valu(Opcode::v_cmp_eq_u32, {chosen, key}));
      lanes_ = lanes_.is_none() ? agree : result(s.on_masks(mask::both, {lanes_, agree}));
    }
    key = chosen;
  }
}

void Waterfall::close(std::span<const Operand> results) {
  const Instruction& left = s_.on_masks(mask::without, {result(*phis_[0]), lanes_});
  phis_[0]->operand(1) = result(left);
  for (std::size_t i = 0; i < results.size(); ++i) phis_[i + 1]->operand(1) = results[i];
  s_.emit(Opcode::s_cbranch_scc1, {Operand::label(header_), result(left, 1)});
  link_blocks(s_.program, s_.block, header_);
  fall_into_new_block(s_);
  s_.arm_end = arm_end_;
}

}  // namespace gpuir::amd::detail
