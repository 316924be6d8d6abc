// The values that cross the edges of `ControlFlow`.
#include <algorithm>

#include "gpuir/passes/amd/isel/control_flow.hpp"

namespace gpuir::amd::detail {

// A uniform float stays where it is computed, rather than being read back from a lane on every edge.
ControlFlow::Home ControlFlow::choose_home(ssa::Value phi) const {
  const ssa::Function& function = s_.function;
  if (function.type(phi) == ssa::Type::b1) return s_.divergent[phi] ? Home::mask : Home::scalar;
  if (s_.pairs.partner(phi)) return Home::vector;
  const auto is_float = [&](ssa::Value operand) { return ssa::has(function[operand].op, ssa::trait::floating); };
  const auto operands = function.operands(phi);
  return s_.divergent[phi] || std::any_of(operands.begin(), operands.end(), is_float) ? Home::vector : Home::scalar;
}

// The low half of a pair carries both.
unsigned ControlFlow::words_of(ssa::Value phi) const {
  return s_.pairs.is_high(phi) ? 0 : word_count(s_.function.type(phi));
}

RegisterClass ControlFlow::class_of(Home home) const {
  if (home == Home::mask) return s_.mask_class();
  return home == Home::vector ? vector_class(1) : scalar_class(1);
}

void ControlFlow::declare_variables(Frame& frame) {
  frame.first_variable = variables_.size();
  if (frame.is_masked && frame.has_escapes && frame.construct->kind != ssa::Op::if_) {
    variables_.push_back({s_.no_lanes(), s_.mask_class()});
  }
  frame.first_phi_variable = variables_.size();
  for (const ssa::Value phi : s_.function.phis(frame.construct->end)) {
    const Home home = homes_[phi.index] = choose_home(phi);
    if (home == Home::vector) continue;
    variables_.insert(variables_.end(), word_count(s_.function.type(phi)),
                      {Operand::undefined(class_of(home)), class_of(home)});
  }
  frame.variable_end = variables_.size();
}

Operand ControlFlow::phi_operand(ssa::Value phi, unsigned position, unsigned word) {
  const ssa::Value source = s_.function.operands(phi)[position];
  const Home home = homes_[phi.index];
  if (const ssa::Value partner = s_.pairs.partner(phi)) {
    const Operand both = join_parts(s_, s_.part(source), 2, s_.part(s_.function.operands(partner)[position]), 2).word;
    return both.is_constant() ? both : s_.in_vgpr(both);
  }
  if (s_.function[source].op == ssa::Op::undef) return Operand::undefined(class_of(home));
  if (home == Home::mask) return s_.as_mask(source);
  if (s_.function.type(phi) == ssa::Type::b1) return s_.as_bit(source);
  const Operand operand = s_.word(source, word);
  if (home == Home::scalar) return s_.as_scalar(operand);
  return operand.is_constant() ? operand : s_.in_vgpr(operand);
}

// The active lanes go to the end of the construct, with the operands at `position` of its phis.
void ControlFlow::arrive(Frame& frame, unsigned position) {
  frame.arrivals.push_back(s_.block);
  std::size_t variable = frame.first_phi_variable;
  for (const ssa::Value phi : s_.function.phis(frame.construct->end)) {
    for (unsigned word = 0; word < words_of(phi); ++word) {
      const Operand operand = phi_operand(phi, position, word);
      if (homes_[phi.index] == Home::vector) {
        frame.vector_operands.push_back(operand);
        continue;
      }
      Operand& current = variables_[variable++].value;
      if (operand.is_undefined()) continue;
      const bool has_other_lanes = frame.is_masked && homes_[phi.index] == Home::mask && !current.is_undefined();
      current = has_other_lanes ? merge_lanes(current, operand) : operand;
    }
  }
}

Operand ControlFlow::merge_lanes(const Operand& others, const Operand& active) {
  if (others == active) return others;
  if (active == s_.all_lanes()) return result(s_.on_masks(mask::either, {others, s_.exec()}));
  if (is_zero(others)) return result(s_.on_masks(mask::both, {active, s_.exec()}));
  const Operand kept = result(s_.on_masks(mask::without, {others, s_.exec()}));
  if (is_zero(active)) return kept;
  return result(s_.on_masks(mask::either, {kept, result(s_.on_masks(mask::both, {active, s_.exec()}))}));
}

ControlFlow::Jump ControlFlow::departure(Operand* label) {
  const Jump jump{s_.block, label, snapshots_.size()};
  for (const Variable& variable : variables_) snapshots_.push_back(variable.value);
  return jump;
}

// Starts the block where `jumps` end, if there are any.
void ControlFlow::meet(std::vector<Jump>& jumps, const Frame& frame) {
  is_reachable_ = !jumps.empty();
  if (!is_reachable_) return;
  s_.block = s_.program.add_block();
  for (const Jump& jump : jumps) {
    s_.program.add_edge(Flow::linear, jump.from, s_.block);
    if (jump.label != nullptr) *jump.label = Operand::label(s_.block);
  }
  for (std::size_t i = 0; i < frame.variable_end; ++i) {
    Variable& variable = variables_[i];
    variable.value = snapshots_[jumps[0].snapshot + i];
    const auto agrees = [&](const Jump& jump) { return snapshots_[jump.snapshot + i] == variable.value; };
    if (std::all_of(jumps.begin(), jumps.end(), agrees)) continue;
    Instruction& phi = add_phi(variable.register_class, jumps.size());
    for (std::size_t j = 0; j < jumps.size(); ++j) phi.operand(j) = snapshots_[jumps[j].snapshot + i];
    variable.value = result(phi);
  }
  jumps.clear();
}

void ControlFlow::make_phis(Frame& frame) {
  const std::size_t arrivals = frame.arrivals.size();
  if (arrivals == 0) return;
  for (const BlockId from : frame.arrivals) s_.program.add_edge(Flow::logical, from, s_.block);

  const std::size_t stride = frame.vector_operands.size() / arrivals;
  std::size_t column = 0;
  std::size_t variable = frame.first_phi_variable;
  for (const ssa::Value phi : s_.function.phis(frame.construct->end)) {
    std::array<Operand, 2> words;
    for (unsigned word = 0; word < words_of(phi); ++word) {
      if (homes_[phi.index] != Home::vector) {
        words[word] = variables_[variable++].value;
      } else if (arrivals == 1) {
        words[word] = frame.vector_operands[column++];
      } else {
        Instruction& node = add_phi(vector_class(1), arrivals);
        for (std::size_t i = 0; i < arrivals; ++i) node.operand(i) = frame.vector_operands[i * stride + column];
        words[word] = result(node);
        ++column;
      }
      if (words[word].is_undefined()) words[word] = Operand::constant(0, words[word].bytes());
    }
    define_phi(phi, words);
  }
}

void ControlFlow::define_phi(ssa::Value phi, std::span<const Operand, 2> words) {
  if (homes_[phi.index] == Home::mask) return s_.define_mask(phi, words[0]);
  if (s_.pairs.is_high(phi)) return;
  s_.define(phi, words.first(words_of(phi)));
  if (const ssa::Value partner = s_.pairs.partner(phi)) s_.define(partner, Part{words[0], 2});
}

Instruction& ControlFlow::add_phi(RegisterClass register_class, std::size_t operands) {
  Instruction& phi = s_.pseudo(register_class.file == file::scalar ? Opcode::p_linear_phi : Opcode::p_phi, 1, operands);
  phi.definition(0) = s_.program.add_value(register_class);
  return phi;
}

// Only active lanes go round a loop, so its own boolean phis need no merging.
void ControlFlow::begin_loop_phis(Frame& frame) {
  const ssa::ValueRange phis = s_.function.phis(frame.construct->begin);
  std::vector<Operand> entry_operands;
  for (const ssa::Value phi : phis) {
    homes_[phi.index] = choose_home(phi);
    for (unsigned word = 0; word < words_of(phi); ++word) {
      entry_operands.push_back(phi_operand(phi, 0, word));
    }
  }
  continue_from(s_.block);

  for (const ssa::Value phi : phis) {
    std::array<Operand, 2> words;
    for (unsigned word = 0; word < words_of(phi); ++word) {
      Instruction& node = add_phi(class_of(homes_[phi.index]), 2);
      node.operand(0) = entry_operands[frame.value_phis.size()];
      frame.value_phis.push_back(&node);
      words[word] = result(node);
    }
    define_phi(phi, words);
  }

  // A variable lasts from one trip to the next only if a divergent break in the loop, or a demotion, can write it.
  const auto carry = [&](std::size_t variable) {
    Instruction& node = add_phi(variables_[variable].register_class, 2);
    node.operand(0) = std::exchange(variables_[variable].value, result(node));
    frame.variable_phis.emplace_back(&node, variable);
  };
  if (live_lanes_change_) carry(0);
  const ssa::ConstructId id = s_.function[frame.construct->begin].construct();
  for (std::size_t depth = outermost_target_[id.index]; depth < frames_.size(); ++depth) {
    const Frame& outer = frames_[depth];
    if (!outer.is_masked || outer.construct->kind == ssa::Op::if_) continue;
    for (std::size_t i = outer.first_variable; i < outer.variable_end; ++i) carry(i);
  }
}

void ControlFlow::end_loop_phis(Frame& frame) {
  auto node = frame.value_phis.begin();
  for (const ssa::Value phi : s_.function.phis(frame.construct->begin)) {
    for (unsigned word = 0; word < words_of(phi); ++word) {
      (*node++)->operand(1) = phi_operand(phi, 1, word);
    }
  }
  for (const auto& [phi, variable] : frame.variable_phis) phi->operand(1) = variables_[variable].value;
}

}  // namespace gpuir::amd::detail
