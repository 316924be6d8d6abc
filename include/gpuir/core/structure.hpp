#pragma once

// The checks of a program that need no knowledge of its instruction set: the shape of both graphs, the place of phis
// and branches, and SSA form. Each relies on those before it having found nothing.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/core/dominators.hpp"
#include "gpuir/core/program.hpp"

namespace gpuir::detail {

/// How an instruction passes control on.
enum class Control : std::uint8_t {
  next,    ///< To the next instruction.
  branch,  ///< To its label, or to the next instruction.
  jump,    ///< To its label.
  leave,   ///< Out of the program.
};

/// A fault of a whole block, or of one of its instructions.
struct Finding {
  static constexpr std::uint32_t whole_block = UINT32_MAX;

  BlockId block;
  std::uint32_t instruction = whole_block;
  std::string message;
};

inline std::string block_name(BlockId block) { return "bb" + std::to_string(block.index); }
inline std::string value_name(ValueId value) { return '%' + std::to_string(value.index); }
inline std::string flow_name(Flow flow) { return flow == Flow::logical ? "logical" : "linear"; }

/// The graph that a phi follows; nothing for another instruction.
template <class Isa>
std::optional<Flow> flow_of_phi(const Instruction<Isa>& instruction) {
  if (instruction.opcode == Isa::Opcode::p_phi) return Flow::logical;
  return instruction.opcode == Isa::Opcode::p_linear_phi ? std::optional{Flow::linear} : std::nullopt;
}

/// `Traits` gives `control(instruction)`.
template <class Isa, class Traits>
class StructureCheck {
 public:
  StructureCheck(const Program<Isa>& program, std::vector<Finding>& findings)
      : program_(program), findings_(findings) {}

  void run(bool in_ssa_form) {
    const std::size_t before = findings_.size();
    for (const Flow flow : {Flow::logical, Flow::linear}) check_edges(flow, in_ssa_form);
    if (findings_.size() != before) return;
    for (BlockId block{0}; block.index < block_count(); ++block.index) {
      check_phis(block);
      check_branches(block);
    }
    if (in_ssa_form) {
      find_definitions();
      check_uses();
    }
  }

 private:
  struct Place {
    BlockId block;
    std::uint32_t instruction = Finding::whole_block;
  };

  std::uint32_t block_count() const { return static_cast<std::uint32_t>(program_.blocks.size()); }
  void report(Place place, std::string message) {
    findings_.push_back({place.block, place.instruction, std::move(message)});
  }

  template <class Visit>
  void each_instruction(BlockId block, Visit visit) {
    Place place{block, 0};
    for (const Instruction<Isa>* instruction : program_[block].instructions) {
      visit(place, *instruction);
      ++place.instruction;
    }
  }

  void check_edges(Flow flow, bool in_ssa_form) {
    // The predecessors that the successor lists imply, bucketed by block.
    std::vector<BlockList> implied(block_count());
    for (BlockId block{0}; block.index < block_count(); ++block.index) {
      for (const BlockId successor : program_[block].edges(flow).successors) {
        if (successor.index < block_count()) {
          implied[successor.index].push_back(block);
        } else {
          report({block}, "its " + flow_name(flow) + " successor " + block_name(successor) + " does not exist");
        }
      }
    }
    std::vector<int> balance(block_count());
    for (BlockId block{0}; block.index < block_count(); ++block.index) {
      const BlockList& listed = program_[block].edges(flow).predecessors;
      for (const BlockId predecessor : implied[block.index]) ++balance[predecessor.index];
      for (const BlockId predecessor : listed) {
        if (predecessor.index >= block_count() || balance[predecessor.index] == 0) {
          report({block}, "its " + flow_name(flow) + " predecessor " + block_name(predecessor) +
                              " does not have it as a successor");
        } else {
          --balance[predecessor.index];
        }
      }
      for (const BlockId predecessor : implied[block.index]) {
        if (std::exchange(balance[predecessor.index], 0) == 0) continue;
        report({block}, block_name(predecessor) + " has it as a " + flow_name(flow) +
                            " successor, but is not among its predecessors");
      }
      if (in_ssa_form && block.index == 0 && !listed.empty()) {
        report({block}, "the entry block cannot have a " + flow_name(flow) + " predecessor");
      }
    }
  }

  void check_phis(BlockId block) {
    bool past_phis = false;
    each_instruction(block, [&](Place place, const Instruction<Isa>& instruction) {
      const std::optional<Flow> flow = flow_of_phi(instruction);
      if (!flow) {
        past_phis = true;
        return;
      }
      if (past_phis) report(place, "a phi must come before all other instructions of its block");
      const std::size_t predecessors = program_[block].edges(*flow).predecessors.size();
      if (instruction.operand_count != predecessors || predecessors == 0) {
        report(place, "a phi needs one operand for each " + flow_name(*flow) + " predecessor; the block has " +
                          std::to_string(predecessors));
      }
    });
  }

  void check_branches(BlockId block) {
    const BlockList& successors = program_[block].linear.successors;
    BlockList reached;
    const auto reach = [&](Place place, BlockId target, const char* how) {
      if (successors.find(target) == successors.size()) {
        report(place, how + block_name(target) + ", which is not a linear successor");
      }
      reached.push_back(target);
    };
    Control last = Control::next;
    each_instruction(block, [&](Place place, const Instruction<Isa>& instruction) {
      const Control control = Traits::control(instruction);
      if (last == Control::jump || last == Control::leave || (last == Control::branch && control == Control::next)) {
        report(place, "branches must come last in their block");
      }
      last = control;
      for (const Operand& operand : instruction.operands()) {
        if (operand.is_label()) reach(place, operand.block(), "it branches to ");
      }
    });
    const BlockId next{block.index + 1};
    if ((last == Control::next || last == Control::branch) && next.index < block_count()) {
      reach({block}, next, "it falls through to ");
    }
    for (const BlockId successor : successors) {
      if (reached.find(successor) == reached.size()) {
        report({block}, "nothing leads to its linear successor " + block_name(successor));
      }
    }
  }

  bool is_known(Place place, Operand operand) {
    if (operand.id().index >= program_.value_count()) {
      report(place, value_name(operand.id()) + " is not a value of this program");
      return false;
    }
    if (operand.value() != program_.value(operand.id())) {
      report(place, value_name(operand.id()) + " was created with another register class");
    }
    return true;
  }

  void find_definitions() {
    definitions_.resize(program_.value_count());
    for (BlockId block{0}; block.index < block_count(); ++block.index) {
      each_instruction(block, [&](Place place, const Instruction<Isa>& instruction) {
        for (const Operand& definition : instruction.definitions()) {
          if (!definition.is_value() || !is_known(place, definition)) continue;
          Place& first = definitions_[definition.id().index];
          if (first.block) {
            report(place, value_name(definition.id()) + " is already defined in " + block_name(first.block));
          } else {
            first = place;
          }
        }
      });
    }
  }

  void check_uses() {
    const Dominators logical{program_, Flow::logical};
    const Dominators linear{program_, Flow::linear};
    // A phi reads its operand at the end of a predecessor, which is what `use` then names.
    const auto check = [&](Place place, Operand operand, Place use) {
      const Place definition = definitions_[operand.id().index];
      if (!definition.block) return report(place, value_name(operand.id()) + " is never defined");
      if (definition.block == use.block) {
        if (definition.instruction < use.instruction) return;
        return report(place, value_name(operand.id()) + " is used before its definition");
      }
      const Flow flow = Isa::is_linear(operand.file()) || !logical.reaches(use.block) ? Flow::linear : Flow::logical;
      const Dominators<Isa>& tree = flow == Flow::linear ? linear : logical;
      if (!tree.reaches(use.block) || tree.dominates(definition.block, use.block)) return;
      report(place, value_name(operand.id()) + " is defined in " + block_name(definition.block) +
                        ", which does not dominate " + block_name(use.block) + " in the " + flow_name(flow) + " CFG");
    };
    for (BlockId block{0}; block.index < block_count(); ++block.index) {
      each_instruction(block, [&](Place place, const Instruction<Isa>& instruction) {
        const std::optional<Flow> phi = flow_of_phi(instruction);
        for (std::size_t i = 0; i < instruction.operand_count; ++i) {
          const Operand operand = instruction.operand(i);
          if (!operand.is_value() || !is_known(place, operand)) continue;
          if (!phi) {
            check(place, operand, place);
          } else if (const BlockList& predecessors = program_[block].edges(*phi).predecessors;
                     i < predecessors.size()) {
            check(place, operand, {predecessors[i]});
          }
        }
      });
    }
  }

  const Program<Isa>& program_;
  std::vector<Finding>& findings_;
  std::vector<Place> definitions_;
};

}  // namespace gpuir::detail
