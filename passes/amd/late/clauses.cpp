// Under `s_clause`, no other wave's loads come between those of this one, which helps the caches if they are near.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/late.hpp"

namespace gpuir::amd {
namespace detail::late {
namespace {

/// The least of the limits of the generations (LLVM's maxHardClauseLength).
constexpr std::size_t longest_clause = 32;

bool may_be_in_clause(const Instruction& instruction, const Target& target) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (!row.has(flag::load) || row.has(flag::to_lds | flag::side_effects | flag::ray)) return false;
  if (instruction.definition_count == 0) return false;
  // NSAClauseBug: GFX10.1 may hang on scattered addresses in a clause.
  if (row.format == Format::mimg) {
    return target.has(Feature::rdna2) || instruction.operand_count == row.signature.operand_count;
  }
  return row.format == Format::smem || is_vmem(row.format);
}

bool same_operand(const Instruction& a, const Instruction& b, Role role) {
  const Operand* const first = find_operand(a, role);
  const Operand* const second = find_operand(b, role);
  return first == nullptr || second == nullptr ? first == second : first->reg() == second->reg();
}

bool are_alike(const Instruction& a, const Instruction& b) {
  return info(a.opcode).format == info(b.opcode).format && same_operand(a, b, Role::base) &&
         same_operand(a, b, Role::resource) && same_operand(a, b, Role::sampler);
}

/// A clause is replayed as a whole after a page fault, so where that can happen it must keep its sources.
bool spoils_replay(std::span<Instruction* const> clause) {
  const auto overwrites_source = [&](const Instruction* member) {
    return overlap(member->operands(), clause.back()->definition(0));
  };
  return overlap(clause[0]->operands(), clause[0]->definition(0)) || std::ranges::any_of(clause, overwrites_source);
}

/// How many instructions at the start of `code` belong together.
std::size_t clause_length(std::span<Instruction* const> code, const Target& target) {
  std::size_t length = 1;
  if (!may_be_in_clause(*code[0], target)) return length;
  for (; length < std::min(code.size(), longest_clause); ++length) {
    if (!may_be_in_clause(*code[length], target) || !are_alike(*code[0], *code[length])) break;
    if (target.has(Feature::xnack) && spoils_replay(code.first(length + 1))) break;
  }
  return length;
}

}  // namespace
}  // namespace detail::late

void form_clauses(Program& program) {
  using namespace detail::late;
  const Target& target = program.target();
  if (!exists(Opcode::s_clause, target) || is_hand_placed(program)) return;
  std::vector<Instruction*> output;
  for (Block& block : program.blocks) {
    const std::span<Instruction* const> code = block.instructions;
    auto copied = code.begin();
    for (auto next = code.begin(); next != code.end();) {
      const bool loads = info((*next)->opcode).has(flag::load);
      const std::size_t length = loads ? clause_length({next, code.end()}, target) : 1;
      if (length > 1) {
        output.reserve(code.size() + code.size() / 2);
        output.insert(output.end(), std::exchange(copied, next), next);
        output.push_back(make_hint(program, Opcode::s_clause, static_cast<unsigned>(length - 1)));
      }
      next += static_cast<std::ptrdiff_t>(length);
    }
    if (output.empty()) continue;
    output.insert(output.end(), copied, code.end());
    block.instructions.swap(output);
    output.clear();
  }
}

}  // namespace gpuir::amd
