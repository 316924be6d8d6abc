#include "gpuir/passes/ir3/check/check.hpp"

#include <algorithm>

#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/check/decoded.hpp"
#include "gpuir/passes/ir3/hazards/paths.hpp"
#include "gpuir/passes/ir3/hazards/resolve.hpp"

namespace gpuir::ir3 {
namespace {

/// Encodes a program whose instructions have the steps of `decoded` as their origins.
Result<object::Ir3Assembly> encode_fixed(const detail::DecodedShader& decoded) {
  const Program& program = decoded.program;
  std::vector<std::uint32_t> starts{0};
  for (const Block& block : program.blocks) starts.push_back(starts.back() + block.instructions.size());
  object::Ir3Assembly fixed{{&program.target(), program.kernel}};
  for (const Block& block : program.blocks) {
    for (const Instruction* original : block.instructions) {
      InlineInstruction instruction{*original};
      if (info(instruction.opcode).has(flag::branch)) {
        Operand& target = instruction.operands().back();
        target = immediate(starts[target.block().index] - static_cast<std::uint32_t>(fixed.places.size()));
      }
      const Result<std::uint64_t> word = object::encode(instruction, program.target());
      if (!word) return Error{ErrorCode::internal, word.error().message, decoded.location(original->origin)};
      fixed.shader.code.push_back(*word);
      fixed.places.push_back(decoded.location(original->origin));
    }
  }
  return fixed;
}

}  // namespace

Status check(const object::Ir3Shader& shader, std::span<const Location> places) {
  detail::DecodedShader decoded{shader, places};
  const bool is_decoded = !decoded.has_findings();
  const detail::Steps steps{decoded.program, detail::RelativeReach::first_element};
  check_instructions(decoded, steps);
  if (!is_decoded) return decoded.take_findings();
  const detail::Paths paths = find_paths(steps);
  for (const detail::Paths::Fault& fault : paths.faults) decoded.report(fault.step, fault.message);
  if (paths.faults.empty()) {
    check_occupancy(decoded, steps, paths);
    check_hazards(decoded, steps, paths);
  }
  return decoded.take_findings();
}

Result<object::Ir3Assembly> fix(const object::Ir3Assembly& assembly) {
  detail::DecodedShader decoded{assembly.shader, assembly.places};
  // `check` words the faults that make this fail, since it knows the places.
  if (decoded.has_findings() || !detail::resolve_hazards(decoded.program)) {
    const Status findings = check(assembly.shader, assembly.places);
    if (!findings) return findings.errors();
    return Error{ErrorCode::limit, "the code may need a branch stack of more than 64"};
  }
  std::uint32_t& branch_stack = decoded.program.kernel.branch_stack;
  branch_stack = std::max(branch_stack, assembly.shader.kernel.branch_stack);
  Result<object::Ir3Assembly> fixed = encode_fixed(decoded);
  if (!fixed) return fixed;
  if (const Status rest = check(fixed->shader, fixed->places); !rest) return rest.errors();
  return fixed;
}

Result<std::uint32_t> needed_branch_stack(const object::Ir3Shader& shader) {
  detail::DecodedShader decoded{shader, {}};
  if (decoded.has_findings()) return decoded.take_findings();
  const detail::Paths paths = find_paths(detail::Steps{decoded.program, detail::RelativeReach::first_element});
  for (const detail::Paths::Fault& fault : paths.faults) decoded.report(fault.step, fault.message);
  if (decoded.has_findings()) return decoded.take_findings();
  return paths.branch_stack;
}

}  // namespace gpuir::ir3
