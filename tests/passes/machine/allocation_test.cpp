#include <catch2/catch_test_macros.hpp>

#include "gpuir/passes/machine/allocation/allocate.hpp"
#include "gpuir/passes/machine/allocation/check.hpp"
#include "gpuir/passes/machine/dead_code.hpp"
#include "gpuir/passes/machine/spilling/spill.hpp"
#include "tests/passes/machine/random_program.hpp"

namespace gpuir::testing::toy {
namespace {

using namespace machine::detail;

constexpr unsigned slack = 12;

struct Outcome {
  Status status;
  unsigned spilled = 0;
};

// The target is the pressure itself, so that the allocator has to move values about.
Outcome allocate(Program& program, std::uint16_t registers) {
  Liveness<Model> liveness{program};
  isolate_phi_operands(program, liveness);
  PerFile<Peak> peaks = liveness.mark_last_uses(program);
  Outcome outcome;
  PerFile<Bank> banks;
  for (const RegisterFile file : {shared_file, lane_file}) {
    if (peaks[file].registers + slack > registers) {
      outcome.spilled += Spiller<Model>{program, liveness, file}.run(registers - slack).values;
      liveness = Liveness<Model>{program};
      isolate_phi_operands(program, liveness);
      peaks = liveness.mark_last_uses(program);
    }
    banks[file] = {"registers", 0, registers, std::min(static_cast<std::uint16_t>(peaks[file].registers), registers)};
  }
  banks[shared_file].alignments = {1, 2, 4};
  banks[lane_file].first = first_lane_register;
  outcome.status = Allocator<Model>{{}, program, liveness, banks}.run();
  return outcome;
}

Status check(const Program& program) { return AllocationChecker<Model>{{}, program}.run(); }

/// Returns how many values were spilled in all.
unsigned expect_same_results(unsigned variables, std::uint16_t registers) {
  unsigned spilled = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Program program = RandomProgram{seed, variables}.take();
    const auto expected = Interpreter{program, false}.run();
    if (seed % 2 == 0) remove_dead_code<Model>(program);
    const Outcome outcome = allocate(program, registers);
    CAPTURE(to_string(outcome.status.errors()), to_string(check(program).errors()));
    REQUIRE(outcome.status);
    REQUIRE(check(program));
    REQUIRE(Interpreter{program, true}.run() == expected);
    spilled += outcome.spilled;
  }
  return spilled;
}

TEST_CASE("allocation keeps the results of random programs") { CHECK(expect_same_results(10, 128) == 0); }

TEST_CASE("spilling keeps the results of random programs") { CHECK(expect_same_results(30, 32) > 1000); }

TEST_CASE("the checker objects to any change of a register that alters the results") {
  unsigned altered = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Program program = RandomProgram{seed, 8}.take();
    REQUIRE(allocate(program, 128).status);
    const auto expected = Interpreter{program, true}.run();
    std::vector<Operand*> slots;
    for (auto& block : program.blocks) {
      for (Instruction* const instruction : block.instructions) {
        for (Operand& slot : instruction->slots()) {
          if (slot.is_value()) slots.push_back(&slot);
        }
      }
    }
    Operand& victim = *slots[std::mt19937{seed}() % slots.size()];
    victim.set_register(victim.reg() + 1);
    if (Interpreter{program, true}.run() == expected) continue;
    ++altered;
    CHECK_FALSE(check(program));
  }
  CHECK(altered > 20);
}

TEST_CASE("an instruction that needs more registers than there are is an error") {
  Program program{{}};
  Instruction* const wide = program[program.add_block()].instructions.emplace_back(program.make({}, 1, 0));
  wide->definition(0) = program.add_value({lane_file, 128});
  const Status status = allocate(program, 16).status;
  REQUIRE_FALSE(status);
  CHECK(status.error().code == ErrorCode::limit);
  CHECK(status.error().message == "block 0 needs more than the 16 registers that there are");
}

TEST_CASE("dead code goes, with phis that only feed each other") {
  Program program = RandomProgram{1, 6}.take();
  REQUIRE(program.blocks.size() > 3);
  std::erase_if(program.blocks.back().instructions,
                [](const Instruction* node) { return node->opcode.kind == Kind::output; });
  remove_dead_code<Model>(program);
  for (const auto& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) CHECK(Model::is_branch(*instruction));
  }
}

TEST_CASE("a cycle of n registers takes n - 1 swaps, after the moves that read it") {
  CopySequencer sequencer;
  const auto source = [](unsigned index) { return Operand::physical(Register::at(index), {lane_file, 4}); };
  for (unsigned i = 0; i < 3; ++i) sequencer.add(Register::at(i), source((i + 1) % 3));
  sequencer.add(Register::at(3), source(0));
  sequencer.add(Register::at(4), source(4));
  const auto steps = sequencer.sequence();
  REQUIRE(steps.size() == 3);
  CHECK((steps[0].to == Register::at(3) && !steps[0].swap));
  CHECK((steps[1].swap && steps[2].swap));
}

}  // namespace
}  // namespace gpuir::testing::toy
