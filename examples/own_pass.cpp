// A pass of your own among gpuir's. It gives a wave priority until its loads are issued, so that they start early.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/ssa/builder.hpp"

using namespace gpuir;

namespace {

void prioritise_loads(amd::Program& program) {
  const auto set_priority = [&](std::uint32_t priority) {
    amd::Instruction* const instruction = program.make(amd::Opcode::s_setprio, 0, 1);
    instruction->operand(0) = Operand::constant(priority, 2);
    return instruction;
  };
  const auto is_load = [](const amd::Instruction* instruction) {
    const amd::OpcodeInfo& row = amd::info(instruction->opcode);
    return amd::is_vmem(row.format) && row.has(amd::flag::load);
  };
  for (amd::Block& block : program.blocks) {
    auto& code = block.instructions;
    const auto last_load = std::find_if(code.rbegin(), code.rend(), is_load);
    if (last_load == code.rend()) continue;
    code.insert(last_load.base(), set_priority(0));
    code.insert(code.begin(), set_priority(3));
  }
}

Result<amd::Compiled> compile_with_own_pass(ssa::Function function, const amd::Target& target, amd::WaveSize wave) {
  if (const Status status = ssa::prepare(function, amd::prepare_options(target, wave)); !status) return status.errors();
  Result<amd::Program> program = amd::select_instructions(function, target, wave);
  if (!program) return program.errors();
  amd::optimize(*program);
  amd::remove_dead_code(*program);
  if (const Status status = amd::allocate_registers(*program); !status) return status.errors();
  if (const Status status = amd::lower(*program); !status) return status.errors();

  prioritise_loads(*program);
  std::puts(object::to_string(*program).c_str());

  // This validates the program, and goes on from the stage that it is at: here with the waits and the hazards.
  return amd::compile(*std::move(program));
}

Result<sim::Statistics> double_each(std::span<std::uint8_t> bytes) {
  ssa::Builder b{"twice", {static_cast<std::uint32_t>(bytes.size()), 1, 1}};
  const auto numbers = b.buffer<ssa::U8>(0, 0);
  numbers.store(b.local_id(0), numbers.load(b.local_id(0)) * 2);
  const Result<ssa::Function> function = b.finish();
  if (!function) return function.errors();
  const Result<amd::Compiled> compiled = compile_with_own_pass(*function, amd::gfx1030, amd::wave32);
  if (!compiled) return compiled.errors();
  return sim::amd::run(compiled->object, {.buffers = {{{0, 0}, bytes}}});
}

}  // namespace

int main() {
  std::array<std::uint8_t, 4> bytes{1, 2, 3, 4};
  const Result<sim::Statistics> ran = double_each(bytes);
  if (!ran) {
    std::fputs(to_string(ran.errors()).c_str(), stderr);
    return 1;
  }
  const auto added = std::ranges::find(ran->by_mnemonic, "s_setprio", &sim::Statistics::Count::mnemonic);
  const bool took_effect = added != ran->by_mnemonic.end() && added->executed == 2;
  return took_effect && bytes == std::array<std::uint8_t, 4>{2, 4, 6, 8} ? 0 : 1;
}
