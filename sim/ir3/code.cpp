#include "gpuir/sim/ir3/code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/ir3/fragment.hpp"
#include "gpuir/object/ir3/codec.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

using gpuir::ir3::detail::completes_derivative, gpuir::ir3::detail::is_fine_derivative;

void choose_timing(Op& op, const Target& target) {
  const Instruction& instruction = op.instruction;
  const Opcode opcode = instruction.opcode;
  const Category unit = category(opcode);
  op.alu = is_alu(opcode);
  op.once = instruction.definition_count != 0 && is_shared(instruction.definition(0));
  const bool reads_fibers = std::ranges::any_of(instruction.operands(), [](Operand operand) {
    return is_general(operand) || (is_relative(operand) && !is_const(operand));
  });
  op.scalar = op.alu && op.once && target.has(Feature::scalar_alu) && !reads_fibers && opcode != Opcode::movmsk;
  op.late_read = op.once || unit == Category::special || unit == Category::texture || unit == Category::memory;

  using enum Opcode;
  const auto is_any = [opcode](auto... opcodes) { return ((opcode == opcodes) || ...); };
  op.sy_result = unit == Category::texture || is_any(ldg, ldg_a, ldp, ldib_b, ldc, ldc_u, atomic_g, atomic_b);
  op.ss_result = op.once || (!op.alu && !op.sy_result);
  op.slots = static_cast<u8>(is_any(gat, sct) ? 4 : opcode == swz ? 2 : issue_slots(instruction));
  if (unit > Category::alu3 || op.scalar || is_any(jump, br, brao, braa)) op.slots = 0;
}

auto executor_of(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (instruction.opcode == Opcode::movmsk || row.format == Format::identity) return execute_cross_lane;
  if (row.has(flag::varying)) return execute_varying;
  switch (row.category) {
    case Category::flow:
    case Category::barrier: return execute_flow;
    case Category::move: return execute_move;
    case Category::texture:
      if (row.format != Format::texture) return execute_cross_lane;
      return row.has(flag::texture) ? execute_memory : execute_texture;
    case Category::memory: return execute_memory;
    default: return execute_arithmetic;
  }
}

}  // namespace

Code::Code(const object::Ir3Shader& shader, std::span<const Location> places)
    : shader_(shader), places_(places), ops_(shader.code.size()) {}

Op& Code::decode(u32 pc) {
  Op& op = ops_[pc];
  const Target& target = *shader_.target;
  const Result<InlineInstruction> decoded = object::decode(shader_.code[pc], target);
  if (!decoded) {
    op.refusal = {ErrorCode::fault, decoded.error().message};
    return op;
  }
  op.instruction = *decoded;
  if (const Violation violation = object::find_violation(*decoded, target)) {
    op.refusal = {violation.rule == Rule::meaning_must_be_known ? ErrorCode::unsupported : ErrorCode::fault,
                  fmt::format("it is illegal on {}: {}", target.name, violation.message)};
  } else if (is_fine_derivative(decoded->opcode) && !has_other_half(pc, *decoded)) {
    op.refusal = {ErrorCode::unsupported, "it is known only in a pair: without `.p`, and at once the same with it"};
  } else {
    choose_timing(op, target);
    op.execute = executor_of(*decoded);
  }
  return op;
}

bool Code::has_other_half(u32 pc, const Instruction& half) const {
  const u32 other_pc = half.fields.projected ? pc - 1 : pc + 1;
  if (other_pc >= size()) return false;
  const Result<InlineInstruction> other = object::decode(shader_.code[other_pc], *shader_.target);
  return other && (half.fields.projected ? completes_derivative(*other, half) : completes_derivative(half, *other));
}

std::string Code::text(u32 pc) const {
  const Result<InlineInstruction> decoded = object::decode(shader_.code[pc], *shader_.target);
  return decoded ? object::to_string(*decoded, *shader_.target) : fmt::format("{:016x}", shader_.code[pc]);
}

std::string Code::place(u32 pc) const {
  const Location where = location(pc);
  return where.line != 0 ? fmt::format("line {}", where.line) : fmt::format("byte {}", where.offset);
}

std::string Code::mention(u32 pc) const { return fmt::format("`{}` at {}", text(pc), place(pc)); }

void Code::add_counts(Statistics& statistics) const {
  std::array<u64, opcode_count> counts{};
  for (const Op& op : ops_) counts[static_cast<std::size_t>(op.instruction.opcode)] += op.executed;
  auto& rows = statistics.by_mnemonic;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    const char* name = info(static_cast<Opcode>(i)).name;
    const auto row = std::ranges::find(rows, name, &Statistics::Count::mnemonic);
    (row != rows.end() ? *row : rows.emplace_back(Statistics::Count{name})).executed += counts[i];
    statistics.instructions += counts[i];
  }
  std::ranges::stable_sort(rows, std::greater{}, &Statistics::Count::executed);
}

}  // namespace gpuir::sim::ir3::detail
