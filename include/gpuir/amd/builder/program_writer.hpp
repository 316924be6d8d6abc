#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "gpuir/amd/builder/typed.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/validator.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd::detail {

/// All of `Builder` that needs no types: it appends to a program, and makes blocks and edges from labels and branches.
class ProgramWriter {
 public:
  ProgramWriter(Program& program, const Target& target, WaveSize wave)
      : program_(program), machine_{target, wave, Results::created} {
    if (program.target().name != target.name || program.wave() != wave) {
      fail("the builder and its program differ in their target or wave size");
    }
    if (program.blocks.empty()) program.add_block();
  }

  Program& program() const { return program_; }
  BlockId block() const { return {static_cast<std::uint32_t>(program_.blocks.size() - 1)}; }

  /// An instruction whose types have passed the rules. One that its values spoil is left for `finish` to report.
  [[gnu::noinline]] Handle emit(Opcode opcode, Arguments arguments) {
    InlineInstruction instruction;
    return accept(instruction, detail::bind(instruction, opcode, arguments, machine_));
  }

  template <class X, class Y>
  Handle emit_dual(Opcode x_opcode, const X& x, Opcode y_opcode, const Y& y) {
    InlineInstruction instruction;
    return accept(instruction, bind_halves(instruction, x_opcode, x, y_opcode, y, machine_));
  }

  Result<Instruction*> try_emit(Opcode opcode, Arguments arguments) {
    const Result<InlineInstruction> bound = try_bind(opcode, arguments, machine_);
    if (!bound) return bound.errors();
    return append(*bound);
  }

  Handle pseudo(Opcode opcode, std::span<const Operand> definitions, std::span<const Operand> operands) {
    Instruction* const instruction = program_.make(opcode, definitions.size(), operands.size());
    Operand* slot = instruction->slot_data;
    for (const Operand& definition : definitions) *slot++ = definition;
    for (const Operand& operand : operands) *slot++ = operand;
    return {place(instruction), &machine_.target, machine_.wave};
  }

  /// A new value of the class of `like`, pinned to its register if it has one.
  Operand value_like(Operand like) {
    const Value value = program_.add_value(like.register_class());
    return like.has_register() ? Operand{value, like.reg()} : Operand{value};
  }

  /// The next input in `where`, or in the first free registers of its file if `where` has none.
  Operand input(Operand where) {
    unsigned& next = where.file() == file::scalar ? next_sgpr_ : where.file() == file::vector ? next_vgpr_ : next_agpr_;
    const unsigned dwords = where.dwords();
    const unsigned zero = static_cast<unsigned>(where.file()) * Target::vgpr_count;
    if (!where.has_register()) {
      const bool is_scalar = where.file() == file::scalar;
      const unsigned alignment = dwords == 1                                   ? 1
                                 : is_scalar                                   ? (dwords == 2 ? 2 : 4)
                                 : machine_.target.has(Feature::aligned_vgprs) ? 2
                                                                               : 1;
      const unsigned count = is_scalar ? machine_.target.sgpr_count : Target::vgpr_count;
      where.set_register(Register::at(
          register_index(Register::at(zero), (next + alignment - 1) / alignment * alignment, dwords, count)));
    }
    if (const unsigned end = where.reg().index() - zero + dwords; end > next) next = end;
    return value_like(where);
  }

  /// Adds to the one `p_start`, at the head of the program.
  void start(std::span<const Operand> inputs) {
    auto& entry = program_.blocks.front().instructions;
    if (entry.empty() || entry.front()->opcode != Opcode::p_start) {
      entry.insert(entry.begin(), program_.make(Opcode::p_start, 0, 0));
    }
    Instruction* const wider = program_.make(Opcode::p_start, entry.front()->definition_count + inputs.size(), 0);
    Operand* slot = wider->slot_data;
    for (const Operand& input : entry.front()->definitions()) *slot++ = input;
    for (const Operand& input : inputs) *slot++ = input;
    entry.front() = wider;
  }

  Operand copy_source(const Argument& source, unsigned dwords) {
    if (source.kind == Argument::Kind::operand) return source.operand;
    const std::optional<Operand> constant = number_constant(source, dwords == 1 ? Type::b32 : Type::b64);
    if (!constant) fail("a register of " + std::to_string(dwords * 32) + " bits cannot be given this constant exactly");
    return constant.value_or(Operand{});
  }

  Label label() {
    labels_.emplace_back();
    return {static_cast<std::uint32_t>(labels_.size() - 1)};
  }

  BlockId bind(Label label) {
    start_block(label.is_logical);
    if (label.index >= labels_.size() || labels_[label.index].block) {
      fail("a label is bound twice, or does not come from this builder");
      return block();
    }
    LabelState& state = labels_[label.index];
    state.block = block();
    for (const Reference& reference : state.early) resolve(reference, state.block);
    state.early.clear();
    return block();
  }

  void logical_edge(Label to) { refer({nullptr, block(), true}, to.index); }

  void incoming(Instruction& phi, BlockId home, BlockId from, Operand value) {
    const Flow flow = phi.opcode == Opcode::p_phi ? Flow::logical : Flow::linear;
    const BlockList& predecessors = program_[home].edges(flow).predecessors;
    const std::size_t position = predecessors.find(from);
    if (position == predecessors.size()) {
      return fail(gpuir::detail::block_name(from) + " is not a predecessor of the phi's block; emit its branch first");
    }
    if (phi.operand_count < predecessors.size()) {
      Instruction* const wider = program_.make(phi.opcode, 1, predecessors.size());
      for (std::size_t i = 0; i < phi.slot_count(); ++i) wider->slot_data[i] = phi.slot_data[i];
      phi = *wider;
    }
    phi.operand(position) = value;
  }

  Status finish() {
    Errors errors = errors_;
    for (const LabelState& state : labels_) {
      if (!state.early.empty()) errors.push_back({ErrorCode::illegal, "a label is used but never bound"});
    }
    if (!errors.empty()) return errors;
    for (Block& block : program_.blocks) {
      for (Instruction* instruction : block.instructions) {
        static_cast<void>(settle_form(*instruction, machine_.target, machine_.wave));
      }
    }
    return amd::validate(program_);
  }

 private:
  using Control = gpuir::detail::Control;

  // An edge to a label, made by a branch or, without an operand, for the logical CFG alone.
  struct Reference {
    Operand* operand;
    BlockId from;
    bool is_logical;
  };

  struct LabelState {
    BlockId block;
    std::vector<Reference> early;
  };

  void fail(std::string message) { errors_.push_back({ErrorCode::illegal, std::move(message)}); }

  Handle accept(InlineInstruction& instruction, Violation violation) {
    if (violation) {
      errors_.push_back(refusal(instruction.opcode, instruction.definition_count, violation, machine_.target));
      Handle refused = pseudo(Opcode::p_refused, {}, {});
      refused.instruction->fields = instruction.fields;
      return refused;
    }
    // `->` may yet put right what this finds, so that is left to the validator.
    static_cast<void>(settle_form(instruction, machine_.target, machine_.wave));
    return {append(instruction), &machine_.target, machine_.wave};
  }

  Instruction* append(const Instruction& bound) {
    Instruction* const instruction = place(program_.clone(bound));
    for (Operand& definition : instruction->definitions()) {
      if (definition.is_value()) definition = value_like(definition);
    }
    for (Operand& operand : instruction->operands()) {
      if (!operand.is_label()) continue;
      const Label label = label_of(operand);
      operand = Operand::label({});
      refer({&operand, block(), label.is_logical}, label.index);
    }
    return instruction;
  }

  Instruction* place(Instruction* instruction) {
    const Control control = FlowTraits::control(*instruction);
    const Control last = last_control();
    if (last != Control::next && (last != Control::branch || control == Control::next)) start_block(true);
    program_.blocks.back().instructions.push_back(instruction);
    return instruction;
  }

  Control last_control() const {
    const auto& instructions = program_.blocks.back().instructions;
    return instructions.empty() ? Control::next : FlowTraits::control(*instructions.back());
  }

  void start_block(bool is_logical) {
    const BlockId previous = block();
    const Control last = last_control();
    const BlockId next = program_.add_block();
    if (last != Control::next && last != Control::branch) return;
    link(Flow::linear, previous, next);
    if (is_logical) link(Flow::logical, previous, next);
  }

  void link(Flow flow, BlockId from, BlockId to) {
    const BlockList& successors = program_[from].edges(flow).successors;
    if (successors.find(to) == successors.size()) program_.add_edge(flow, from, to);
  }

  void refer(Reference reference, std::uint32_t label) {
    if (label >= labels_.size()) return fail("a label does not come from this builder");
    if (labels_[label].block) return resolve(reference, labels_[label].block);
    labels_[label].early.push_back(reference);
  }

  void resolve(const Reference& reference, BlockId to) {
    if (reference.operand != nullptr) {
      *reference.operand = Operand::label(to);
      link(Flow::linear, reference.from, to);
    }
    if (reference.is_logical) link(Flow::logical, reference.from, to);
  }

  Program& program_;
  Machine machine_;
  std::vector<LabelState> labels_;
  Errors errors_;
  unsigned next_sgpr_ = 0;
  unsigned next_vgpr_ = 0;
  unsigned next_agpr_ = 0;
};

}  // namespace gpuir::amd::detail
