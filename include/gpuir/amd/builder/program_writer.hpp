#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "gpuir/amd/builder/typed.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/validator.hpp"
#include "gpuir/core/arena.hpp"

namespace gpuir::amd::detail {

/// All of `Builder` that needs no types: it appends to a program, and makes blocks and edges from labels and branches.
/// Every user of the builder compiles what `emit` calls, so that avoids strings and containers of its own.
class ProgramWriter {
 public:
  ProgramWriter(Program& program, const Target& target, WaveSize wave)
      : program_(program), machine_{target, wave, Results::created} {
    if (program.target().elf_mach != target.elf_mach || program.wave() != wave) {
      fail("the builder and its program differ in their target or wave size");
    }
    if (program.blocks.empty()) program.add_block();
    const auto& instructions = program[block()].instructions;
    if (const std::size_t size = instructions.size(); size != 0)
      last_ = ValidatorTraits::control(*instructions[size - 1]);
  }

  Program& program() const { return program_; }
  const Machine& machine() const { return machine_; }
  BlockId block() const { return {static_cast<std::uint32_t>(program_.blocks.size() - 1)}; }

  /// An instruction whose types have passed the rules and chosen `form`. One that its values spoil is left for
  /// `finish`.
  template <class... Values>
  [[gnu::noinline]] Handle emit(Opcode opcode, Form form, const Values&... values) {
    const Handle handle = emit(opcode, form, Arguments{argument(values, machine_.target.generation)...});
    if constexpr ((std::is_same_v<Values, Label> || ...)) link_labels(*handle.instruction);
    return handle;
  }

  template <class X, class Y>
  Handle emit_dual(Opcode x_opcode, const X& x, Opcode y_opcode, const Y& y) {
    InlineInstruction instruction;
    return accept(instruction, bind_halves(instruction, x_opcode, x, y_opcode, y, machine_));
  }

  /// `bound` is legal, and its results and labels are as `bind` leaves them.
  Instruction* emit_bound(const Instruction& bound) {
    Instruction* const instruction = append(bound);
    link_labels(*instruction);
    return instruction;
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
    auto& entry = program_.blocks[0].instructions;
    if (entry.empty() || entry[0]->opcode != Opcode::p_start) {
      Instruction* moved = program_.make(Opcode::p_start, 0, 0);
      for (Instruction*& instruction : entry) moved = std::exchange(instruction, moved);
      entry.push_back(moved);
    }
    Instruction* const wider = program_.make(Opcode::p_start, entry[0]->definition_count + inputs.size(), 0);
    Operand* slot = wider->slot_data;
    for (const Operand& input : entry[0]->definitions()) *slot++ = input;
    for (const Operand& input : inputs) *slot++ = input;
    entry[0] = wider;
  }

  Operand copy_source(const Argument& source, unsigned dwords) {
    if (source.kind == Argument::Kind::operand) return source.operand;
    const std::optional<Operand> constant = number_constant(source, dwords == 1 ? Type::b32 : Type::b64);
    if (!constant) fail("a copy or a phi cannot hold its constant exactly; 64 bits must follow from one word");
    return constant.value_or(Operand{});
  }

  Label label() {
    if (label_count_ == labels_.size()) {
      const std::span<LabelState> more = arena_.make_array<LabelState>(2 * label_count_ + 8);
      for (std::uint32_t i = 0; i < label_count_; ++i) more[i] = labels_[i];
      labels_ = more;
    }
    return {label_count_++};
  }

  BlockId bind(Label label) {
    start_block(label.is_logical);
    if (label.index >= label_count_ || labels_[label.index].block) {
      fail("a label is bound twice, or does not come from this builder");
      return block();
    }
    LabelState& state = labels_[label.index];
    state.block = block();
    for (const Reference* early = state.first; early != nullptr; early = early->next) resolve(*early, state.block);
    return block();
  }

  void logical_edge(Label to) { refer({nullptr, block(), true}, to.index); }

  void incoming(Instruction& phi, BlockId home, BlockId from, Operand value) {
    const Flow flow = phi.opcode == Opcode::p_phi ? Flow::logical : Flow::linear;
    const BlockList& predecessors = program_[home].edges(flow).predecessors;
    const std::size_t position = predecessors.find(from);
    if (position == predecessors.size())
      return fail("a phi's value must come from a predecessor; emit its branch first");
    if (phi.operand_count < predecessors.size()) {
      Instruction* const wider = program_.make(phi.opcode, 1, predecessors.size());
      for (std::size_t i = 0; i < phi.slot_count(); ++i) wider->slot_data[i] = phi.slot_data[i];
      phi = *wider;
    }
    phi.operand(position) = value;
  }

  /// Calls `visit(opcode, definition count, violation)` for each fault, in order. `p_refused` stands for no opcode.
  template <class Visit>
  void for_each_fault(Visit visit) const {
    for (const Fault* fault = first_fault_; fault != nullptr; fault = fault->next) {
      visit(fault->opcode, fault->definitions, fault->violation);
    }
    for (const LabelState& state : labels_) {
      if (state.first != nullptr && !state.block)
        visit(Opcode::p_refused, 0, misuse("a label is used but never bound"));
    }
  }

 private:
  using Control = gpuir::detail::Control;

  // An edge to a label, made by a branch or, without an operand, for the logical CFG alone.
  struct Reference {
    Operand* operand;
    BlockId from;
    bool is_logical;
    Reference* next = nullptr;
  };

  struct LabelState {
    BlockId block;
    // The references from before it was bound.
    Reference* first = nullptr;
    Reference* last = nullptr;
  };

  struct Fault {
    Violation violation;
    Opcode opcode;
    int definitions;
    Fault* next = nullptr;
  };

  static Violation misuse(const char* message) {
    return {Rule::builder_must_be_used_in_order, Violation::no_slot, message};
  }
  void fail(const char* message) { fail({misuse(message), Opcode::p_refused, 0}); }
  void fail(const Fault& fault) {
    Fault* const added = arena_.make<Fault>(fault);
    (last_fault_ == nullptr ? first_fault_ : last_fault_->next) = added;
    last_fault_ = added;
  }

  [[gnu::noinline]] Handle emit(Opcode opcode, Form form, Arguments arguments) {
    InlineInstruction instruction;
    const Violation violation = detail::bind(instruction, opcode, arguments, machine_);
    if (!violation) take_form(instruction, form);
    return accept(instruction, violation);
  }

  // The types chose `form`, which spares the rules at run time, and their code. They took every number to be inline.
  void take_form(Instruction& instruction, Form form) const {
    const rules::Subject subject{instruction, machine_.target, machine_.wave, info(instruction.opcode),
                                 format(instruction.opcode, machine_.target)};
    if (!rules::is_short(subject.format)) {
      instruction.form = form;
      return;
    }
    const bool needs_short = form == Form::vop3 && !subject.has(Feature::vop3_literal) &&
                             instruction.operand_count != 0 &&
                             rules::takes_literal_word(subject, subject.first_operand());
    instruction.form = needs_short ? Form::base : form;
    static_cast<void>(rules::pin_lane_masks(instruction, subject));
  }

  Handle accept(const Instruction& instruction, Violation violation) {
    if (!violation) return {append(instruction), &machine_.target, machine_.wave};
    fail({violation, instruction.opcode, instruction.definition_count});
    // Even a program whose builder is never asked for its faults must not lose the instruction silently.
    Instruction* const refused = place(program_.make(Opcode::p_refused, 0, 0));
    refused->fields = instruction.fields;
    return {refused, &machine_.target, machine_.wave};
  }

  Instruction* append(const Instruction& bound) {
    Instruction* const instruction = place(program_.clone(bound));
    for (unsigned i = 0; i < instruction->definition_count; ++i) {
      if (bound.slot_data[i].is_value()) instruction->slot_data[i] = value_like(bound.slot_data[i]);
    }
    return instruction;
  }

  void link_labels(Instruction& instruction) {
    for (Operand& operand : instruction.operands()) {
      if (!operand.is_label()) continue;
      const Label label = label_of(operand);
      operand = Operand::label({});
      refer({&operand, block(), label.is_logical}, label.index);
    }
  }

  Instruction* place(Instruction* instruction) {
    const Control control = ValidatorTraits::control(*instruction);
    const bool joins_branches = last_ == Control::branch && (control == Control::branch || control == Control::jump);
    if (last_ != Control::next && !joins_branches) start_block(true);
    program_[block()].instructions.push_back(instruction);
    last_ = control;
    return instruction;
  }

  void start_block(bool is_logical) {
    const BlockId previous = block();
    const BlockId next = program_.add_block();
    const Control last = std::exchange(last_, Control::next);
    if (last != Control::next && last != Control::branch) return;
    link(Flow::linear, previous, next);
    if (is_logical) link(Flow::logical, previous, next);
  }

  void link(Flow flow, BlockId from, BlockId to) {
    for (const BlockId successor : program_[from].edges(flow).successors) {
      if (successor.index == to.index) return;
    }
    program_.add_edge(flow, from, to);
  }

  void refer(const Reference& reference, std::uint32_t label) {
    if (label >= label_count_) return fail("a branch must go to a label() of this builder");
    LabelState& state = labels_[label];
    if (state.block) return resolve(reference, state.block);
    Reference* const added = arena_.make<Reference>(reference);
    (state.last == nullptr ? state.first : state.last->next) = added;
    state.last = added;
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
  gpuir::detail::Arena arena_;
  std::span<LabelState> labels_;
  std::uint32_t label_count_ = 0;
  Fault* first_fault_ = nullptr;
  Fault* last_fault_ = nullptr;
  Control last_ = Control::next;
  unsigned next_sgpr_ = 0;
  unsigned next_vgpr_ = 0;
  unsigned next_agpr_ = 0;
};

}  // namespace gpuir::amd::detail
