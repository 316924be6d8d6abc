// Which rewrites each kind of instruction is offered, in which order.
#include "gpuir/passes/amd/opt/rewriter.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace {

using namespace detail::opt;

// Operands come first, so that the patterns see constants. Selects come last, since they rule out most else.
void rewrite_vector(Rewriter& rewriter) {
  constexpr int most_rounds = 4;
  const auto combine = [&] {
    return combine_integers(rewriter) || combine_floats(rewriter) || combine_extremes(rewriter) ||
           mix_precisions(rewriter);
  };
  propagate_operands(rewriter);
  if (forward_copies(rewriter)) return;
  for (int round = 0; round < most_rounds && combine();) ++round;
  fold_selects(rewriter);
  fold_lane_patterns(rewriter);
}

void rewrite(Rewriter& rewriter, LdsPairs& pairs) {
  const Instruction& instruction = rewriter.current();
  const OpcodeInfo& row = info(instruction.opcode);
  const bool fits = instruction.slot_count() <= Draft::capacity && instruction.form != Form::vopd;
  const bool is_computation = !has_side_effects(instruction.opcode) && instruction.definition_count != 0;
  if (is_valu(row.format) && is_computation && !row.has(flag::cross_lane | flag::matrix | flag::interpolation)) {
    if (fits) rewrite_vector(rewriter);
  } else if (is_salu(row.format) && is_computation) {
    propagate_operands(rewriter);
    if (!forward_copies(rewriter) && !combine_scalars(rewriter)) join_compares(rewriter);
  } else if (row.format == Format::pseudo) {
    forward_copies(rewriter);
  } else if (fits && row.has(flag::load | flag::store | flag::atomic)) {
    fold_address(rewriter);
    fold_stored_extract(rewriter);
  }
  pairs.visit(rewriter);
}

}  // namespace

void optimize(Program& program) {
  Rewriter rewriter{program};
  if (!rewriter.can_run()) return;
  LdsPairs pairs;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    rewriter.begin_block(block);
    pairs.forget();
    for (Instruction* const instruction : program[block].instructions) {
      if (!rewriter.begin(*instruction)) continue;
      rewrite(rewriter, pairs);
      rewriter.end();
    }
    rewriter.end_block();
  }
  rewriter.finish();
}

}  // namespace gpuir::amd
