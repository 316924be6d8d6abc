#include <catch2/catch_test_macros.hpp>

#include "gpuir/passes/machine/allocation/allocate.hpp"
#include "gpuir/passes/machine/allocation/check.hpp"
#include "gpuir/passes/machine/dead_code.hpp"
#include "gpuir/passes/machine/spilling/choose.hpp"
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
      const auto lifetimes = find_lifetimes<Model>(program, liveness.exits());
      const SpillChoice choice = SpillChooser<Model>{program, liveness, lifetimes, file, registers - slack}.run();
      outcome.spilled += Spiller<Model>{program, liveness.exits(), lifetimes, file}.run(choice.values).values;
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
unsigned expect_same_results(unsigned variables, std::uint16_t registers, bool has_parts = false) {
  unsigned spilled = 0;
  for (unsigned seed = 0; seed < (has_parts ? 50 : 150); ++seed) {
    CAPTURE(seed);
    Program program = RandomProgram{seed, variables, has_parts}.take();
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

TEST_CASE("bytes and halves keep their values in shared registers") {
  CHECK(expect_same_results(16, 128, true) == 0);
  CHECK(expect_same_results(40, 24, true) > 1000);
}

TEST_CASE("a lifetime covers every block that its value is live into") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Program program = RandomProgram{seed, 8}.take();
    const Liveness<Model> liveness{program};
    const auto lifetimes = find_lifetimes<Model>(program, liveness.exits());
    std::size_t end = 0;
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index, ++end) {
      end += program[block].instructions.size();
      liveness.for_each_live_out(program, block, [&](Value value) {
        REQUIRE((lifetimes[value.id.index].first <= end && end <= lifetimes[value.id.index].last));
      });
    }
  }
}

TEST_CASE("liveness reports the registers that are live before each instruction") {
  Program program{{}};
  auto& instructions = program[program.add_block()].instructions;
  instructions = {program.make({}, 3, 0), program.make({}, 0, 1), program.make({}, 0, 2)};
  instructions[1]->operand(0) = instructions[0]->definition(0) = program.add_value({lane_file, 8});
  instructions[2]->operand(0) = instructions[0]->definition(1) = program.add_value({lane_file, 2});
  instructions[2]->operand(1) = instructions[0]->definition(2) = program.add_value({lane_file, 1});
  std::vector<std::uint32_t> demand(3, 99);
  const auto note = [&](BlockId, std::size_t index, const auto& live) { demand[index] = live[lane_file]; };
  CHECK(Liveness<Model>{program}.mark_last_uses(program, note)[lane_file].registers == 3);
  CHECK(demand == std::vector<std::uint32_t>{0, 3, 1});
}

TEST_CASE("the checker objects to any change of a register that alters the results") {
  unsigned refused = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Program program = RandomProgram{seed, 8, seed % 4 == 0}.take();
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
    // What the checker refuses is not run: a copy may now write one register twice.
    if (check(program)) {
      CHECK(Interpreter{program, true}.run() == expected);
    } else {
      ++refused;
    }
  }
  CHECK(refused > 50);
}

TEST_CASE("an instruction that needs more registers than there are is an error") {
  Program program{{}};
  Instruction* const wide = program[program.add_block()].instructions.emplace_back(program.make({}, 1, 0));
  wide->definition(0) = program.add_value({lane_file, 128});
  wide->origin = 44;
  const Status status = allocate(program, 16).status;
  REQUIRE_FALSE(status);
  CHECK(status.error().code == ErrorCode::limit);
  CHECK(status.error().message == "an instruction in block 0 needs more than the 16 registers that there are");
  CHECK(status.error().location == Location::at_byte(44));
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
  CopySequencer sequencer{lane_file};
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
