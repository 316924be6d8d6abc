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

[[gnu::always_inline]] inline Scalars scalars_in(std::span<const Operand> slots) {
  Scalars all = 0;
  for (const Operand slot : slots) all |= scalars_of(slot);
  return all;
}

/// Not inlined, since its sets then fit the host's registers.
[[gnu::noinline]] void find_access(const Instruction& instruction, ScalarAccess& access) {
  const OpcodeInfo& row = info(instruction.opcode);
  const bool is_masked = row.format > Format::sopp && row.format != Format::smem;
  access.reads = scalars_in(instruction.operands()) | (is_masked ? scalars::exec : 0);
  access.writes = scalars_in(instruction.definitions());
  if (!row.has(flag::side_effects | flag::relative) || !is_salu(row.format)) return;
  const bool is_handled = instruction.opcode == s_trap || instruction.opcode == s_sethalt;
  access.reads |= is_handled || row.has(flag::relative) ? scalars::all : scalars::exec;
  if (row.has(flag::relative)) access.writes = scalars::all;
}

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

void rewrite(Peephole& p) {
  if (p.here().opcode == v_mov_b32) return fold_dpp_move(p);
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

class Walk {
 public:
  explicit Walk(Program& program) : program_(program), blocks_(program.blocks.size()) {}

  void run() {
    if (!collect_accesses()) return;
    if (has_loops()) find_liveness();
    bool has_idle_block = false;
    for (std::size_t index = blocks_.size(); index-- > 0;) {
      if (rewrite_block(index) && does_nothing(program_.blocks[index])) has_idle_block = true;
    }
    if (has_idle_block) simplify_branches(program_);
  }

 private:
  struct Summary {
    ScalarAccess whole;  ///< What the block reads before it writes it, and all that it writes.
    Scalars live_in = 0;
    std::span<ScalarAccess> accesses;
  };

  static ScalarAccess summarise(std::span<const ScalarAccess> accesses) {
    ScalarAccess sum;
    for (const ScalarAccess& next : accesses) sum = {sum.reads | (next.reads & ~sum.writes), sum.writes | next.writes};
    return sum;
  }

  bool has_loops() const {
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      for (const BlockId next : program_.blocks[index].linear.successors) {
        if (next.index <= index) return true;
      }
    }
    return false;
  }

  bool collect_accesses() {
    std::size_t count = 0;
    for (const Block& block : program_.blocks) count += block.instructions.size();
    accesses_.resize(count);
    ScalarAccess* next = accesses_.data();
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      ScalarAccess* const first = next;
      for (const Instruction* const instruction : program_.blocks[index].instructions) {
        if (fixes_layout(*instruction)) return false;
        find_access(*instruction, *next++);
      }
      blocks_[index].accesses = {first, next};
    }
    return true;
  }

  Scalars live_out(std::size_t index) const {
    Scalars live = 0;
    for (const BlockId next : program_.blocks[index].linear.successors) live |= blocks_[next.index].live_in;
    return live;
  }

  // Without loops, the walk from the last block finds this by itself. A block's set only grows, so it changes at most
  // once for each register.
  void find_liveness() {
    for (Summary& block : blocks_) block.whole = summarise(block.accesses);
    std::vector<std::uint32_t> work(blocks_.size());
    for (std::uint32_t index = 0; index < work.size(); ++index) work[index] = index;
    std::vector<std::uint8_t> is_waiting(blocks_.size(), 1);
    while (!work.empty()) {
      const std::uint32_t index = work.back();
      work.pop_back();
      is_waiting[index] = 0;
      const Scalars live = blocks_[index].whole.live_before(live_out(index));
      if (std::exchange(blocks_[index].live_in, live) == live) continue;
      for (const BlockId before : program_.blocks[index].linear.predecessors) {
        if (std::exchange(is_waiting[before.index], 1) == 0) work.push_back(before.index);
      }
    }
  }

  /// Whether any instruction went.
  bool rewrite_block(std::size_t index) {
    auto& instructions = program_.blocks[index].instructions;
    const std::span code = instructions;
    const std::span accesses = blocks_[index].accesses;
    Scalars live = live_out(index);
    Peephole p{program_, code, accesses, live};
    bool has_gaps = false;
    for (std::size_t at = code.size(); at-- > 0;) {
      if (Instruction* const instruction = code[at]) {
        const Format format = info(instruction->opcode).format;
        if (format == Format::vop3 || format == Format::vop3p) {
          shrink_accumulation(*instruction, program_);
        } else if (format < Format::sopp || (is_dpp(*instruction) && instruction->opcode == v_mov_b32)) {
          p.at = at;
          p.live = live;
          rewrite(p);
          live = p.live;
        }
      }
      has_gaps = has_gaps || code[at] == nullptr;
      live = accesses[at].live_before(live);
    }
    blocks_[index].live_in = live;
    if (has_gaps) std::erase(instructions, nullptr);
    return has_gaps;
  }

  /// Whether a branch to the block, or over it, might now be saved.
  bool does_nothing(const Block& block) const {
    if (block.instructions.empty() || info(block.instructions[0]->opcode).has(flag::branch)) return true;
    const auto jumps = [&](BlockId before) {
      return !program_[before].instructions.empty() && program_[before].instructions.back()->opcode == s_branch;
    };
    return block.instructions[0]->opcode == s_endpgm && std::ranges::any_of(block.linear.predecessors, jumps);
  }

  Program& program_;
  std::vector<Summary> blocks_;
  std::vector<ScalarAccess> accesses_;
};

}  // namespace

void Peephole::replace(std::size_t index, Instruction* instruction) const {
  instructions[index] = instruction;
  find_access(*instruction, accesses[index]);
}

void Peephole::replace(std::size_t index, Opcode opcode, std::initializer_list<Operand> slots) const {
  Instruction* const made = program.make(opcode, signature(opcode).definition_count, signature(opcode).operand_count);
  std::ranges::copy(slots, made->slot_data);
  made->origin = instructions[index]->origin;
  replace(index, made);
}

}  // namespace detail::late

void rewrite_locally(Program& program) { detail::late::Walk{program}.run(); }

}  // namespace gpuir::amd
