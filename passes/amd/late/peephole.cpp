// Finds which scalar registers are live, then offers each instruction to the rewrites for its opcode. Vector registers
// have no such analysis, since a write replaces only the active lanes.
#include "gpuir/passes/amd/late/peephole.hpp"

#include <algorithm>
#include <vector>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/late.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace detail::late {
namespace {

using enum Opcode;

// As in `remove_dead_code`, a register that the program names itself keeps its writes. But the copies of `exec` and
// `scc` that lowering makes look the same, and may go.
bool is_dead(const Peephole& p) {
  const Instruction& instruction = p.here();
  const ScalarAccess& access = p.accesses[p.at];
  if (!p.is_dead(access.writes) || !is_plain_alu(instruction)) return false;
  const bool saves_state = (access.reads & (scalars::exec | scalars::scc)) != 0;
  return std::ranges::all_of(instruction.definitions(), [&](Operand definition) {
    if (is_general(definition)) return definition.is_value() || saves_state;
    return (scalars_of(definition) & (scalars::exec | scalars::scc)) != 0;
  });
}

/// Tries the rewrites in turn, for as long as there is an instruction.
template <void (*... Rewrites)(Peephole&)>
void apply(Peephole& p) {
  ((p.instructions[p.at] != nullptr ? Rewrites(p) : void()), ...);
}

void rewrite_scalar(Peephole& p) {
  if (is_dead(p)) return p.remove(p.at);
  switch (p.here().opcode) {
    case s_cmp_eq_u32:
    case s_cmp_lg_u32:
    case s_cmp_eq_i32:
    case s_cmp_lg_i32:
    case s_cmp_eq_u64:
    case s_cmp_lg_u64: return apply<reuse_scc, shrink_scalar>(p);
    case s_cmp_lt_u32:
    case s_cmp_le_u32:
    case s_cmp_gt_u32:
    case s_cmp_ge_u32: return apply<reuse_borrow, shrink_scalar>(p);
    case s_mov_b32:
    case s_mov_b64: return apply<reuse_saved_lanes, shrink_scalar>(p);
    case s_and_saveexec_b32:
    case s_and_saveexec_b64: return apply<reuse_saved_lanes, narrow_without_saving, narrow_by_compare>(p);
    case s_and_not1_b32:
    case s_and_not1_b64: return apply<fuse_inverted_narrowing, narrow_by_compare>(p);
    case s_and_b32:
    case s_and_b64: return apply<test_mask_directly, narrow_by_compare>(p);
    default: return shrink_scalar(p);
  }
}

void rewrite(Peephole& p) {
  const Format format = info(p.here().opcode).format;
  if (format == Format::vop3 || format == Format::vop3p) return shrink_accumulation(p);
  if (is_salu(format) && format != Format::sopp) return rewrite_scalar(p);
  if (p.here().opcode == v_mov_b32 && p.here().form != Form::base) fold_dpp_move(p);
}

class Walk {
 public:
  explicit Walk(Program& program) : program_(program), blocks_(program.blocks.size()) {}

  void run() {
    if (!collect_accesses()) return;
    find_liveness();
    bool leaves_bare_branch = false;
    for (std::size_t index = blocks_.size(); index-- > 0;) leaves_bare_branch |= rewrite_block(index);
    if (leaves_bare_branch) simplify_branches(program_);
  }

 private:
  struct Summary {
    ScalarAccess access;  ///< What the block reads before it writes it, and all that it writes.
    Scalars live_in = 0;
    std::size_t first_access = 0;
  };

  bool collect_accesses() {
    std::size_t count = 0;
    for (const Block& block : program_.blocks) count += block.instructions.size();
    accesses_.reserve(count);
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      ScalarAccess sum;
      blocks_[index].first_access = accesses_.size();
      for (const Instruction* const instruction : program_.blocks[index].instructions) {
        if (fixes_layout(*instruction)) return false;
        const ScalarAccess access = accesses_.emplace_back(scalar_access(*instruction));
        sum = {sum.reads | (access.reads & ~sum.writes), sum.writes | access.writes};
      }
      blocks_[index].access = sum;
    }
    return true;
  }

  Scalars live_out(std::size_t index) const {
    Scalars live = 0;
    for (const BlockId next : program_.blocks[index].linear.successors) live |= blocks_[next.index].live_in;
    return live;
  }

  // A block's set only grows, so each block is visited at most once for each register.
  void find_liveness() {
    std::vector<std::uint32_t> work(blocks_.size());
    for (std::uint32_t index = 0; index < work.size(); ++index) work[index] = index;
    std::vector<std::uint8_t> is_waiting(blocks_.size(), 1);
    while (!work.empty()) {
      const std::uint32_t index = work.back();
      work.pop_back();
      is_waiting[index] = 0;
      const Scalars live = blocks_[index].access.live_before(live_out(index));
      if (std::exchange(blocks_[index].live_in, live) == live) continue;
      for (const BlockId before : program_.blocks[index].linear.predecessors) {
        if (std::exchange(is_waiting[before.index], 1) == 0) work.push_back(before.index);
      }
    }
  }

  /// Whether all but the branches of the block went.
  bool rewrite_block(std::size_t index) {
    auto& instructions = program_.blocks[index].instructions;
    const std::size_t count = instructions.size();
    Peephole p{program_, instructions, std::span{accesses_}.subspan(blocks_[index].first_access, count),
               live_out(index)};
    p.live = p.live_out;
    for (p.at = count; p.at-- > 0;) {
      if (instructions[p.at] == nullptr) continue;
      rewrite(p);
      p.live = p.accesses[p.at].live_before(p.live);
    }
    blocks_[index].live_in = p.live;
    if (std::erase(instructions, nullptr) == 0) return false;
    return instructions.empty() || info(instructions[0]->opcode).has(flag::branch | flag::ends_program);
  }

  Program& program_;
  std::vector<Summary> blocks_;
  std::vector<ScalarAccess> accesses_;
};

}  // namespace
}  // namespace detail::late

void rewrite_locally(Program& program) { detail::late::Walk{program}.run(); }

}  // namespace gpuir::amd
