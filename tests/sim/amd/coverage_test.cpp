#include <fnmatch.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <sstream>

#include "gpuir/sim/amd/machine/step.hpp"
#include "tests/support/support.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// The opcode on the first registers that its slots take.
InlineInstruction example_of(Opcode opcode, WaveSize wave) {
  InlineInstruction instruction = make_instruction(opcode);
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const Slot& slot = slot_of(instruction, i);
    const bool is_constant = slot.kind == SlotKind::immediate || slot.kind == SlotKind::label;
    const Register first = slot.kind <= SlotKind::lane_mask ? reg::null : reg::vgpr(0);
    instruction.slots()[i] = is_constant ? Operand::constant(0) : physical(first, std::max(slot.dwords(wave), 1U));
  }
  return instruction;
}

bool is_modelled(Opcode opcode, const Target& target) {
  const object::KernelDescriptor descriptor;
  const Memory memory;
  try {
    return static_cast<bool>(prepare(example_of(opcode, target.default_wave()),
                                     {target, descriptor, memory, lane_count(target.default_wave())}));
  } catch (const Stop& stop) {
    CHECK(stop.code == ErrorCode::unsupported);
    return false;
  }
}

}  // namespace

TEST_CASE("the opcodes that are not modelled are those of the list") {
  std::map<std::string, bool> is_used;
  std::istringstream lines{testing::read_file("tests/sim/amd/data/unmodelled.txt")};
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && line[0] != '#') is_used[line] = false;
  }
  for (std::size_t i = 0; i < opcode_count; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    const auto* target =
        std::find_if(targets.begin(), targets.end(), [&](const Target* t) { return exists(opcode, *t); });
    if (target == targets.end() || is_modelled(opcode, **target)) continue;
    bool is_listed = false;
    for (auto& [pattern, used] : is_used) {
      if (fnmatch(pattern.c_str(), info(opcode).name, 0) == 0) is_listed = used = true;
    }
    INFO(name(opcode));
    CHECK(is_listed);
  }
  for (const auto& [pattern, used] : is_used) {
    INFO(pattern);
    CHECK(used);
  }
}

}  // namespace gpuir::sim::amd::detail
