// Each instruction that can be half of a VOPD takes the first partner in the window that the rules accept.
#include <algorithm>
#include <utility>

#include "gpuir/amd/dual.hpp"
#include "gpuir/passes/amd/late/late.hpp"
#include "gpuir/passes/amd/late/window.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd {
namespace detail::late {
namespace {

bool can_be_half(const Instruction* instruction) {
  return instruction != nullptr && instruction->form == Form::base && find_dual(instruction->opcode) != nullptr;
}

bool share_parity(Operand a, Operand b) {
  return a.is_in(file::vector) && b.is_in(file::vector) && a.reg().index() % 2 == b.reg().index() % 2;
}

/// What goes in the field of the second source. For `v_fmamk_f32` that is the last operand.
Operand second_source(const Instruction& half) {
  if (half.operand_count < 2) return {};
  return half.operand(half.opcode == Opcode::v_fmamk_f32 ? 2 : 1);
}

/// This asks more than the rules before GFX12, where two like sources of the same parity can lose their interlock
/// (LLVM pull request 220348).
bool sources_clash(const Instruction& a, const Instruction& b, const Target& target) {
  if (target.generation >= Generation::gfx12) return false;
  return share_parity(a.operand(0), b.operand(0)) || share_parity(second_source(a), second_source(b));
}

Instruction* join(Program& program, const Instruction& x, const Instruction& y) {
  if (!find_dual(x.opcode)->can_be_x() || sources_clash(x, y, program.target())) return nullptr;
  // Y may see what X has written, whichever of them came first.
  if (overlap(y.operands(), x.definition(0))) return nullptr;
  InlineInstruction both{x.opcode, 2, unsigned{x.operand_count} + y.operand_count};
  both.form = Form::vopd;
  both.origin = x.origin;
  both.fields = {.vopd = {y.opcode}};
  both.definition(0) = x.definition(0);
  both.definition(1) = y.definition(0);
  std::ranges::copy(y.operands(), std::ranges::copy(x.operands(), both.operands().begin()).out);
  return find_form(both, program) ? program.clone(both) : nullptr;
}

Instruction* join_either_way(Program& program, const Instruction& a, const Instruction& b) {
  Instruction* const both = join(program, a, b);
  return both != nullptr ? both : join(program, b, a);
}

Instruction* join_commuted(Program& program, const Instruction& kept, const Instruction& turned) {
  const std::optional<Opcode> mirror = commuted(turned.opcode);
  if (!mirror || find_dual(*mirror) == nullptr || !turned.operand(0).is_in(file::vector)) return nullptr;
  InlineInstruction other{turned};
  other.opcode = *mirror;
  std::swap(other.operand(0), other.operand(1));
  return join_either_way(program, kept, other);
}

Instruction* pair(Program& program, const Instruction& first, const Instruction& second) {
  if (share_parity(first.definition(0), second.definition(0)) || overlap(second.operands(), first.definition(0)))
    return nullptr;
  if (Instruction* const both = join_either_way(program, first, second)) return both;
  if (Instruction* const both = join_commuted(program, first, second)) return both;
  return join_commuted(program, second, first);
}

void pair_run(Program& program, std::span<Movable> run) {
  for (std::size_t i = 0; i < run.size(); ++i) {
    if (!can_be_half(run[i].instruction)) continue;
    Dependences passed;
    for (std::size_t j = i + 1; j < std::min(run.size(), i + window_size); passed.add(run[j++])) {
      if (!run[j].can_pass(passed) || !can_be_half(run[j].instruction)) continue;
      Instruction* const both = pair(program, *run[i].instruction, *run[j].instruction);
      if (both == nullptr) continue;
      run[i].instruction = both;
      run[j].instruction = nullptr;
      run[j].reads = run[j].writes = 0;
      break;
    }
  }
}

}  // namespace
}  // namespace detail::late

void pair_instructions(Program& program) {
  using namespace detail::late;
  if (!program.target().has(Feature::vopd) || program.wave() != wave32 || is_hand_placed(program)) return;
  for_each_run(program, 2, [&](std::span<Movable> run) { pair_run(program, run); });
  for (Block& block : program.blocks) std::erase(block.instructions, nullptr);
}

}  // namespace gpuir::amd
