#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "gpuir/ir3/builder/bind.hpp"
#include "gpuir/ir3/program.hpp"

namespace gpuir::ir3::detail {

/// The untyped half of `Builder`. Labels, edges and the operands of phis are settled at the end.
class ProgramWriter {
 public:
  ProgramWriter(Program& program, const Target& target) : program_(program) {
    if (program.target().name != target.name || !program.blocks.empty()) {
      errors_.push_back({ErrorCode::illegal, "a builder needs an empty program for its own target"});
    }
    block_ = program.add_block();
  }

  Program& program() { return program_; }
  BlockId block() const { return block_; }

  /// A new value like `example`, pinned to its register if it has one. A place that holds no value stays itself.
  Operand result_like(Operand example) {
    if (!is_general(example) && !is_shared(example) && !example.is_in(file::predicate)) return example;
    const Value value = program_.add_value(example.register_class());
    return example.has_register() ? Operand{value, example.reg()} : Operand{value};
  }

  Result<Instruction*> try_emit(Opcode opcode, Arguments arguments) {
    InlineInstruction bound = make_instruction(opcode);
    const Violation violation = bind_checked(bound, arguments, program_.target(), Results::created, true).fault;
    if (violation) return refusal(opcode, violation, program_.target());
    for (Operand& result : bound.definitions()) result = result_like(result);
    Instruction* const instruction = append(program_.clone(bound));
    if (info(opcode).has(flag::branch) && bound.operands().back().is_label()) branches_.push_back(instruction);
    return instruction;
  }

  /// What is refused still defines values like `result`, so that its users can be built.
  Instruction* emit(Opcode opcode, Arguments arguments, Operand result) {
    const Result<Instruction*> instruction = try_emit(opcode, arguments);
    if (instruction) return *instruction;
    errors_.push_back(instruction.error());
    Instruction* const refused = append(program_.make(Opcode::p_refused, info(opcode).definition_count, 0));
    for (Operand& each : refused->definitions()) each = result_like(result);
    return refused;
  }

  Instruction* pseudo(Opcode opcode, std::span<const Operand> results, std::span<const Operand> operands) {
    Instruction* const instruction = append(program_.make(opcode, results.size(), operands.size()));
    for (std::size_t i = 0; i < results.size(); ++i) instruction->definition(i) = result_like(results[i]);
    for (std::size_t i = 0; i < operands.size(); ++i) instruction->operand(i) = operands[i];
    return instruction;
  }

  Label label() {
    labels_.emplace_back();
    return {static_cast<std::uint32_t>(labels_.size() - 1)};
  }

  BlockId bind(Label label) {
    block_ = program_.add_block();
    if (label.index < labels_.size() && !labels_[label.index]) {
      labels_[label.index] = block_;
    } else {
      errors_.push_back({ErrorCode::illegal, "a label is bound once, by its maker"});
    }
    return block_;
  }

  void incoming(Value phi, BlockId from, Operand value) { incomings_.push_back({phi.id, from, value}); }

  /// Every fault so far. Later calls settle nothing more.
  const Errors& finish() {
    if (std::exchange(is_finished_, true)) return errors_;
    for (Instruction* const branch : branches_) {
      Operand& target = branch->operands().back();
      if (target.block().index < labels_.size() && labels_[target.block().index]) {
        target = Operand::label(labels_[target.block().index]);
      } else {
        errors_.push_back(
            refusal(branch->opcode, {Rule::label_must_be_bound, "its label is never bound"}, program_.target()));
      }
    }
    if (!errors_.empty()) return errors_;
    add_edges();
    fill_phis();
    return errors_;
  }

 private:
  struct Incoming {
    ValueId phi;
    BlockId from;
    Operand value;
  };

  static bool falls_through(const Instruction& last) {
    return !info(last.opcode).has(flag::branch | flag::ends_program) || info(last.opcode).has(flag::conditional);
  }

  Instruction* append(Instruction* instruction) {
    const std::vector<Instruction*>& so_far = program_[block_].instructions;
    if (!so_far.empty() && info(so_far.back()->opcode).has(flag::branch | flag::ends_program)) {
      block_ = program_.add_block();
    }
    program_[block_].instructions.push_back(instruction);
    return instruction;
  }

  void add_edges() {
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      const auto add = [&](BlockId to) {
        const BlockList& known = program_[block].linear.successors;
        if (known.find(to) != known.size()) return;
        for (const Flow flow : {Flow::logical, Flow::linear}) program_.add_edge(flow, block, to);
      };
      const std::vector<Instruction*>& instructions = program_[block].instructions;
      const Instruction* const last = instructions.empty() ? nullptr : instructions.back();
      if ((last == nullptr || falls_through(*last)) && block.index + 1 < program_.blocks.size()) add({block.index + 1});
      if (last != nullptr && info(last->opcode).has(flag::branch) && last->operands().back().is_label()) {
        add(last->operands().back().block());
      }
    }
  }

  void fill_phis() {
    struct Site {
      Instruction* phi = nullptr;
      const BlockList* predecessors = nullptr;
    };
    std::vector<Site> sites(program_.value_count());
    for (Block& block : program_.blocks) {
      for (Instruction*& phi : block.instructions) {
        if (phi->opcode != Opcode::p_phi && phi->opcode != Opcode::p_linear_phi) continue;
        const Operand result = phi->definition(0);
        phi = program_.make(phi->opcode, 1, block.linear.predecessors.size());
        phi->definition(0) = result;
        sites[result.id().index] = {phi, &block.linear.predecessors};
      }
    }
    for (const Incoming& each : incomings_) {
      const Site site = each.phi.index < sites.size() ? sites[each.phi.index] : Site{};
      const std::size_t position = site.phi == nullptr ? 0 : site.predecessors->find(each.from);
      if (site.phi == nullptr || position == site.predecessors->size()) {
        errors_.push_back({ErrorCode::illegal, "incoming takes a phi, and a block that leads to it"});
      } else {
        site.phi->operand(position) = each.value;
      }
    }
  }

  Program& program_;
  BlockId block_;
  std::vector<BlockId> labels_;
  std::vector<Instruction*> branches_;
  std::vector<Incoming> incomings_;
  Errors errors_;
  bool is_finished_ = false;
};

}  // namespace gpuir::ir3::detail
