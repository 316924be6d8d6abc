// Random programs in SSA form with pins, ties, constants, vectors, critical edges and phis that exchange their values.
#pragma once

#include <random>
#include <vector>

#include "tests/passes/machine/toy_machine.hpp"

namespace gpuir::testing::toy {

class RandomProgram {
 public:
  /// About `variables` values are live at any time.
  RandomProgram(unsigned seed, unsigned variables, bool has_parts = false)
      : random_(seed), has_parts_(has_parts), program_({}), block_(program_.add_block()) {
    while (variables_.size() < variables) {
      constexpr std::array<std::uint8_t, 8> sizes{4, 4, 4, 4, 4, 8, 12, 16};
      RegisterClass register_class{pick(2) == 0 ? shared_file : lane_file, sizes[pick(sizes.size())]};
      if (has_parts && pick(2) == 0) register_class = {lane_file, static_cast<std::uint8_t>(1 + pick(2))};
      variables_.push_back(define(add({}, 1, 0).definition(0), register_class));
    }
    statements(3);
    for (const Value variable : variables_) add({.kind = Kind::output}, 0, 1).operand(0) = variable;
    add({.kind = Kind::stop}, 0, 0);
  }

  Program take() && { return std::move(program_); }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  Value& any() { return variables_[pick(variables_.size())]; }

  Instruction& add(Opcode opcode, std::size_t definitions, std::size_t operands) {
    Instruction& instruction =
        *program_[block_].instructions.emplace_back(program_.make(opcode, definitions, operands));
    instruction.origin = static_cast<std::uint32_t>(random_());
    return instruction;
  }

  Value define(Operand& slot, RegisterClass register_class) {
    return (slot = program_.add_value(register_class)).value();
  }

  void pin(Operand& slot) {
    const bool is_flag = slot.register_class() == RegisterClass{shared_file, 4} && pick(2) == 0;
    const auto index = static_cast<unsigned>(pick(2) * 4) + (slot.file() == lane_file ? first_lane_register : 0);
    slot.set_register(is_flag ? flag_register : Register::at(index));
  }

  void compute() {
    Instruction& instruction = add({}, 1, 2);
    for (Operand& operand : instruction.operands()) operand = any();
    Value& target = any();
    const auto any_step = [&] { return static_cast<std::uint8_t>(1 << pick(3)); };
    instruction.fields.reach = {any_step(), any_step()};
    switch (pick(8)) {
      case 0: instruction.fields.early_clobber = true; [[fallthrough]];
      case 3:
        instruction.operand(1) = alike(target);
        instruction.fields.reused_operand = 1;
        break;
      case 1: pin(instruction.operand(0)); break;
      case 2:
        instruction.operand(1) = alike(target);
        instruction.fields.tied_operand = 1;
        instruction.fields.reach = {};
        break;
      default: break;
    }
    target = define(instruction.definition(0), target.register_class);
    if (pick(6) == 0 && !instruction.fields.early_clobber && !instruction.fields.tied_operand)
      pin(instruction.definition(0));
  }

  void make_constant() {
    Value& variable = any();
    if (variable.register_class.bytes > 4) return;
    Instruction& copy = add({Pseudo::parallel_copy}, 1, 1);
    copy.operand(0) = Operand::constant(static_cast<std::uint32_t>(pick(256)), variable.register_class.bytes);
    variable = define(copy.definition(0), variable.register_class);
  }

  Value alike(Value value) {
    for (int tries = 0; tries < 8; ++tries) {
      if (const Value other = any(); other.register_class == value.register_class) return other;
    }
    return value;
  }

  // Takes a vector apart, and makes a new one of its pieces and others.
  void reshuffle() {
    Value& vector = any();
    const auto [file, bytes] = vector.register_class;
    const auto size =
        std::min(bytes, static_cast<std::uint8_t>(has_parts_ && file == lane_file && bytes <= 8 ? 1 << pick(3) : 4));
    Instruction& split = add({Pseudo::split_vector}, bytes / size, 1);
    split.operand(0) = vector;
    for (Operand& word : split.definitions()) define(word, {file, size});
    Instruction& create = add({Pseudo::create_vector}, 1, split.definition_count);
    for (Operand& word : create.operands()) {
      const Value own = split.definition(pick(split.definition_count)).value();
      word = pick(8) == 0 ? Operand::constant(7, size) : Operand{pick(3) == 0 ? alike(own) : own};
    }
    vector = define(create.definition(0), vector.register_class);
  }

  BlockId start_block(std::initializer_list<BlockId> predecessors) {
    block_ = program_.add_block();
    for (const BlockId predecessor : predecessors) link(predecessor, block_);
    return block_;
  }

  void link(BlockId from, BlockId to) {
    for (const Flow flow : machine::detail::both_flows) program_.add_edge(flow, from, to);
  }

  Instruction& add_phi(Value& variable, Operand first) {
    Instruction& phi =
        add({variable.register_class.file == shared_file ? Pseudo::linear_phi : Pseudo::logical_phi}, 1, 2);
    phi.operand(0) = variable.register_class.bytes == 4 && pick(8) == 0 ? Operand::constant(5) : first;
    phi.operand(1) = variable;
    variable = define(phi.definition(0), variable.register_class);
    return phi;
  }

  void branch(unsigned depth) {
    Operand* to_end = &add({.kind = Kind::branch}, 0, 1).operand(0);
    const BlockId header = block_;
    BlockId first = header;
    std::vector<Value> first_values = variables_;
    start_block({header});
    statements(depth);
    if (pick(2) == 0) {
      Operand* const to_else = std::exchange(to_end, &add({.kind = Kind::jump}, 0, 1).operand(0));
      first = block_;
      std::swap(first_values, variables_);
      *to_else = Operand::label(start_block({header}));
      statements(depth);
    }
    *to_end = Operand::label(start_block({first, block_}));
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      if (variables_[i] != first_values[i]) add_phi(variables_[i], first_values[i]);
    }
  }

  // With the test at the bottom, the back edge is critical.
  void loop(unsigned depth) {
    const BlockId header = start_block({block_});
    const bool is_bottom_tested = pick(2) == 0;
    std::vector<Instruction*> phis(is_bottom_tested ? 2 : variables_.size());
    for (std::size_t i = 0; i < phis.size(); ++i) phis[i] = &add_phi(variables_[i], variables_[i]);
    statements(depth);
    for (std::size_t i = 0; i < phis.size(); ++i)
      phis[i]->operand(1) = pick(4) == 0 ? alike(variables_[i]) : variables_[i];

    Operand& label = add({.kind = Kind::branch}, 0, 1).operand(0);
    const BlockId test = block_;
    if (is_bottom_tested) {
      label = Operand::label(header);
      link(test, header);
      start_block({test});
      return;
    }
    Operand& exit = add({.kind = Kind::jump}, 0, 1).operand(0);
    label = Operand::label(start_block({test}));
    add({.kind = Kind::jump}, 0, 1).operand(0) = Operand::label(header);
    link(block_, header);
    exit = Operand::label(start_block({test}));
  }

  void statements(unsigned depth) {
    for (std::size_t count = 1 + pick(7); count > 0; --count) {
      switch (pick(depth == 0 ? 7 : 10)) {
        case 0: reshuffle(); break;
        case 1: {
          Value& variable = any();
          variable = alike(variable);
          break;
        }
        case 2: make_constant(); break;
        case 7: loop(depth - 1); break;
        case 8:
        case 9: branch(depth - 1); break;
        default: compute();
      }
    }
  }

  std::mt19937 random_;
  bool has_parts_;
  Program program_;
  BlockId block_;
  std::vector<Value> variables_;
};

}  // namespace gpuir::testing::toy
