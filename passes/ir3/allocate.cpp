// Register allocation for Adreno: how many registers there are, and what to do when they do not suffice.
//
// Predicates cannot be copied, and a copy of a shared register would be missed by the fibers that branch around it. So
// the values of those two files have one register each and no phis, with which the allocator never moves them.
#include "gpuir/passes/machine/allocation/allocate.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/passes/ir3/budget.hpp"
#include "gpuir/passes/ir3/model.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/machine/allocation/check.hpp"
#include "gpuir/passes/machine/dead_code.hpp"
#include "gpuir/passes/machine/spilling/pressure.hpp"

namespace gpuir::ir3::detail {
namespace {

using machine::detail::Bank;
using machine::detail::Candidates;
using machine::detail::PerFile;

/// Registers that pressure does not count: gaps beside halves and vectors, and results that are written early.
constexpr unsigned register_slack = 4;
/// With fewer, one instruction of compiled code may not fit.
constexpr unsigned fewest_registers = 16;
constexpr unsigned registers_with_halves = reg::general_count / 2;
/// The last two are for `movmsk`.
constexpr unsigned shared_for_values = reg::shared_count - 2;

const char* allocation_fault(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::p_spill || opcode == Opcode::p_reload)
    return "only register allocation may make spills and reloads";
  if (opcode == Opcode::p_linear_phi) return "shared values cannot pass through phis; use per-fiber ones";
  for (const Operand& slot : instruction.slots()) {
    if (is_relative(slot) && !is_const(slot)) return "a program that indexes registers cannot be allocated";
    if (!slot.is_value()) continue;
    if (instruction.fields.repeat != 0) return "an instruction on values cannot repeat before allocation";
    if (slot.file() == file::full) continue;
    if (slot.file() == file::half
            ? slot.bytes() != 2
            : slot.register_class() != shared_class() && slot.register_class() != predicate_class) {
      return "a value must be full registers, or one half register, shared register or predicate";
    }
    if (slot.file() == file::half) continue;
    if (opcode == Opcode::p_phi) return "only full and half values can pass through phis";
    if (slot.has_register() && (opcode != Opcode::p_start || slot.file() == file::predicate)) {
      return "a predicate cannot be pinned, and a shared value only by p_start";
    }
  }
  const bool is_partly_tied =
      opcode == Opcode::atomic_b && instruction.definition(0).bytes() != instruction.operand(0).bytes();
  return is_partly_tied && instruction.definition(0).is_value()
             ? "before allocation, atomic.b must define its whole vector"
             : nullptr;
}

/// After a jump the wave goes on wherever fibers are parked, and these edges lead there.
void add_wave_edges(Program& program) {
  for (BlockId block{0}; block.index + 1 < program.blocks.size(); ++block.index) {
    const BlockList& successors = program[block].linear.successors;
    const BlockId next{block.index + 1};
    if (!successors.empty() && successors.find(next) == successors.size()) program.add_edge(Flow::linear, block, next);
  }
}

/// For each value, whether it is the predicate of a divergent if with no other branch inside.
std::vector<std::uint8_t> find_predicates_of_plain_ifs(const Program& program) {
  std::vector<std::uint8_t> found(program.value_count());
  for (const Block& block : program.blocks) {
    if (block.instructions.empty() || block.logical.successors.size() != 2) continue;
    const Instruction& branch = *block.instructions.back();
    if (branch.opcode != Opcode::br || !branch.operand(0).is_value() || (branch.promises & promise::uniform) != 0)
      continue;
    const BlockList& first = program[block.logical.successors[0]].logical.successors;
    const BlockList& second = program[block.logical.successors[1]].logical.successors;
    if (first.size() == 1 && second.size() == 1 && first[0] == second[0]) found[branch.operand(0).id().index] = 1;
  }
  return found;
}

/// Keeps predicates or shared values in full registers, from which each reader that needs it gets its own again.
class Demotion {
 public:
  Demotion(Program& program, std::span<const ValueId> chosen)
      : program_(program), definitions_(program), homes_(program.value_count()) {
    for (const ValueId id : chosen) homes_[id.index] = program.add_value(full_class());
  }

  void run() {
    for (block_.index = 0; block_.index < program_.blocks.size(); ++block_.index) {
      Block& block = program_[block_];
      const std::vector<Instruction*> original = std::exchange(block.instructions, {});
      for (Instruction* const instruction : original) {
        for (Operand& operand : instruction->operands()) {
          if (home(operand)) operand = bring_back(block, *instruction, operand).with_modifiers(operand.modifiers());
        }
        block.instructions.push_back(instruction);
        for (Operand& result : instruction->definitions()) {
          if (!home(result)) continue;
          if (result.file() == file::predicate) {
            result = home(result);
          } else {
            block.instructions.push_back(
                make(program_, Opcode::mov, {home(result)}, {result.value()}, instruction->origin));
          }
        }
      }
    }
  }

 private:
  Value home(const Operand& slot) const {
    return slot.is_value() && slot.id().index < homes_.size() ? homes_[slot.id().index] : Value{};
  }

  Operand bring_back(Block& block, const Instruction& user, const Operand& operand) {
    const bool is_predicate = operand.file() == file::predicate;
    const bool is_scalar = user.definition_count != 0 && is_shared(user.definition(0));
    if (!is_predicate && !is_scalar) return home(operand);
    const Operand again = program_.add_value(operand.register_class());
    Instruction* producer = nullptr;
    if (!is_predicate) {
      producer = make(program_, Opcode::mov, {again}, {home(operand)}, user.origin);
    } else if (const Instruction* const near = definitions_.in_block(operand, block_);
               near != nullptr && is_pure_arithmetic(*near)) {
      // A test would have to wait for it.
      producer = program_.clone(*near);
      producer->definition(0) = again;
    } else {
      producer = make_test(program_, again, home(operand), user.origin);
    }
    machine::detail::insert_at_exit<Model>(block, Flow::linear, producer);
    return again;
  }

  Program& program_;
  Definitions definitions_;
  std::vector<Value> homes_;
  BlockId block_{0};
};

class Allocation {
 public:
  Allocation(Program& program, const AllocationOptions& options)
      : program_(program), options_(options), pressure_(program), budget_(register_budget(program, options)) {}

  Status run(bool check) {
    if (options_.waves > Target::max_waves) {
      return Error{ErrorCode::limit, "a core runs at most " + std::to_string(Target::max_waves) + " waves"};
    }
    if (budget_ < fewest_registers) {
      return Error{ErrorCode::limit, "the budget must be at least " + std::to_string(fewest_registers) +
                                         " registers, and the workgroup and the options leave " +
                                         std::to_string(budget_)};
    }
    add_wave_edges(program_);
    if (is_crowded(program_)) demote_far_reaching();
    if (options_.spill) pressure_.thin_out_crowds({{file::full, budget_}});
    pressure_.measure();
    demote(file::predicate, reg::predicate_count);
    demote(file::shared, shared_for_values - 2);
    if (Status status = fit_general(); !status) return status;

    const std::vector<std::uint8_t> may_predicate = find_predicates_of_plain_ifs(program_);
    const Model model{may_predicate, program_.kernel.kind};
    program_.properties.stage = Stage::allocated;
    program_.properties.spills = pressure_.spills(file::full).values;
    Status status = machine::detail::Allocator<Model>{model, program_, pressure_.liveness(), banks()}.run();
    if (status && check) status = machine::detail::AllocationChecker<Model>{model, program_}.run();
    link_blocks(program_, Flow::linear);
    return status;
  }

 private:
  unsigned peak(RegisterFile register_file) const { return pressure_.peak(register_file).registers; }

  void demote_far_reaching() {
    const std::vector<Value> candidates = machine::detail::crowd_candidates<Model>(program_);
    for (const RegisterFile register_file : {file::predicate, file::shared}) {
      std::vector<ValueId> chosen;
      for (const Value value : candidates) {
        if (value.register_class.file == register_file) chosen.push_back(value.id);
      }
      Demotion{program_, chosen}.run();
    }
  }

  void demote(RegisterFile register_file, unsigned limit) {
    if (peak(register_file) <= limit) return;
    Demotion{program_, pressure_.choose(register_file, limit, Candidates::all).values}.run();
    remove_dead_code(program_);
    pressure_.measure();
  }

  Status fit_general() {
    const Candidates candidates = options_.spill ? Candidates::all : Candidates::constants;
    // One register holds the address of the spills.
    const auto limit = [&](RegisterFile register_file) {
      return (register_file == file::half ? std::min(budget_ - 1, registers_with_halves) : budget_ - 1) -
             register_slack;
    };
    for (const RegisterFile register_file : {file::full, file::half}) {
      if (peak(register_file) > limit(register_file) + 1)
        pressure_.shed(register_file, limit(register_file), candidates);
    }
    if (pressure_.spills(file::full).slots != 0) --budget_;
    if (options_.spill) return {};
    if (Status status = pressure_.require(file::full, budget_, "registers"); !status) return status;
    return pressure_.require(file::half, registers_with_halves, "registers of halves");
  }

  PerFile<Bank> banks() const {
    const auto bank = [](const char* name, unsigned first, unsigned count, unsigned target) {
      return Bank{name, static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(count),
                  static_cast<std::uint16_t>(std::min(count, target))};
    };
    const unsigned target = registers_for(program_, waves_with(program_, peak(file::full)));
    PerFile<Bank> banks;
    banks[file::full] = bank("registers", 0, budget_, target);
    banks[file::half] = bank("registers of halves", 0, std::min(budget_, registers_with_halves), target);
    banks[file::half].within = file::full;
    banks[file::shared] = bank("shared registers", reg::first_shared, shared_for_values, shared_for_values);
    banks[file::predicate] = bank("predicates", reg::first_predicate, reg::predicate_count, reg::predicate_count);
    return banks;
  }

  Program& program_;
  const AllocationOptions& options_;
  machine::detail::Pressure<Model> pressure_;
  unsigned budget_;
};

}  // namespace

void remove_dead_code(Program& program) { machine::detail::remove_dead_code<Model>(program); }

void narrow_wave_if_crowded(Program& program, const AllocationOptions& options) {
  const unsigned budget = register_budget(program, options);
  const std::uint32_t wave_size = std::exchange(program.kernel.wave_size, 64);
  const auto peak = [&] {
    if (is_crowded(program)) return reg::general_count;
    return machine::detail::Liveness<Model>{program}.mark_last_uses(program)[file::full].registers;
  };
  if (register_budget(program, options) <= budget || peak() + register_slack <= budget)
    program.kernel.wave_size = wave_size;
}

Status allocate_registers(Program& program, const AllocationOptions& options, bool check) {
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      if (const char* const fault = allocation_fault(*instruction)) {
        return Error{ErrorCode::unsupported, fault, program.properties.location(instruction->origin)};
      }
    }
  }
  return Allocation{program, options}.run(check);
}

}  // namespace gpuir::ir3::detail
