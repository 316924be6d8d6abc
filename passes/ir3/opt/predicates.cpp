#include "gpuir/passes/ir3/opt/predicates.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "gpuir/core/dominators.hpp"
#include "gpuir/ir3/rules.hpp"
#include "gpuir/object/ir3/codec.hpp"

namespace gpuir::ir3::detail {
namespace {

/// What is known of all bits of a value but the lowest. With `zeros` it is a boolean.
enum class UpperBits : std::uint8_t { unknown, zeros, ones };

UpperBits flipped(UpperBits bits) {
  return bits == UpperBits::unknown ? bits : bits == UpperBits::zeros ? UpperBits::ones : UpperBits::zeros;
}

/// `cmps.s.ne d, x, 0`, where `x` is a value.
bool tests_a_value(const Instruction& instruction) {
  Fields plain;
  plain.condition = Condition::ne;
  if (instruction.opcode != Opcode::cmps_s || instruction.fields != plain) return false;
  const Operand tested = instruction.operand(0);
  return tested.is_value() && tested.modifiers() == 0 && instruction.operand(1) == immediate(0, is_half(tested));
}

class PredicateOptimizer {
 public:
  explicit PredicateOptimizer(Program& program) : program_(program), facts_(program.value_count()) {}

  bool run() {
    std::vector<const Instruction*> tests;
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      for (const Instruction* instruction : program_[block].instructions) {
        note(*instruction, block);
        if (!tests_a_value(*instruction)) continue;
        const Operand result = instruction->definition(0);
        if (result.is_value() && result.is_in(file::predicate) && !result.has_register()) tests.push_back(instruction);
      }
    }
    bool changed = false;
    for (const Instruction* test : tests) changed |= replace(*test);
    if (changed) rewrite();
    return changed;
  }

 private:
  struct Facts {
    const Instruction* producer = nullptr;
    BlockId block;
    UpperBits upper = UpperBits::unknown;
    bool is_used = false;
    /// For a test's result: the one value of the chain of tests whose producer is the best to clone.
    ValueId earliest;
    Instruction* clone = nullptr;  ///< Of the producer.
    Value replacement;             ///< Of a predicate whose test goes.
  };

  Facts& facts(Operand value) { return facts_[value.id().index]; }

  UpperBits upper_bits(Operand source) {
    UpperBits bits = source.is_value() ? facts(source).upper : UpperBits::unknown;
    if (source.is_constant() && source.bits() <= 1) bits = UpperBits::zeros;
    if (source.is_constant() && (signed_value(source) | 1) == -1) bits = UpperBits::ones;
    return source.has(modifier::neg) ? flipped(bits) : bits;
  }

  /// Of the result at the width of the sources.
  UpperBits upper_bits(const Instruction& instruction) {
    using enum UpperBits;
    const auto source = [&](std::size_t index) { return upper_bits(instruction.operand(index)); };
    const auto absorbs = [&](UpperBits bits) {
      return source(0) == bits || source(1) == bits ? bits : source(0) == source(1) ? source(0) : unknown;
    };
    switch (instruction.opcode) {
      case Opcode::cmps_f:
      case Opcode::cmps_s:
      case Opcode::cmps_u:
      case Opcode::getbit_b: return zeros;
      case Opcode::not_b: return flipped(source(0));
      case Opcode::and_b: return absorbs(zeros);
      case Opcode::or_b: return absorbs(ones);
      case Opcode::xor_b: return source(0) == unknown ? unknown : source(0) == zeros ? source(1) : flipped(source(1));
      case Opcode::sel_b16:
      case Opcode::sel_b32: return source(0) == source(2) ? source(0) : unknown;
      case Opcode::mov: {
        const Fields& fields = instruction.fields;
        const bool keeps =
            fields.type == fields.source_type || (!is_float(fields.type) && !is_float(fields.source_type));
        return keeps && source(0) == zeros ? zeros : unknown;
      }
      case Opcode::p_phi:
      case Opcode::p_linear_phi:
      case Opcode::p_parallel_copy:
        return std::ranges::all_of(instruction.operands(), [&](Operand each) { return upper_bits(each) == zeros; })
                   ? zeros
                   : unknown;
      default: return unknown;
    }
  }

  void note(const Instruction& instruction, BlockId block) {
    for (const Operand source : instruction.operands()) {
      if (source.is_value()) facts(source).is_used = true;
    }
    if (instruction.definition_count != 1 || !instruction.definition(0).is_value()) return;
    const Operand result = instruction.definition(0);
    Facts& its = facts(result);
    its.producer = &instruction;
    its.block = block;
    its.upper = (instruction.promises & promise::boolean) != 0 ? UpperBits::zeros : upper_bits(instruction);
    // A half is widened with zeros.
    if (its.upper == UpperBits::ones && is_half(result) != is_half(instruction.operand(0))) its.upper = {};
    if (tests_a_value(instruction)) {
      const Facts& tested = facts(instruction.operand(0));
      if (tested.earliest && reads_as_made(instruction.operand(0), block)) its.earliest = tested.earliest;
    }
    if (!its.earliest && !result.is_in(file::predicate) && can_write_predicate(instruction)) its.earliest = result.id();
  }

  bool can_write_predicate(const Instruction& producer) {
    if (!writes_predicates(producer.opcode, program_.target())) return false;
    const auto sources = producer.operands();
    if (std::ranges::all_of(sources, [](Operand each) { return is_const(each) || is_shared(each); })) return false;
    // The clone reads the sources once more, and after the result is written.
    const Operand result = producer.definition(0);
    const auto may_be_gone = [&](Operand each) {
      return each.has(modifier::last) || (result.has_register() && (each.has_register() || is_relative(each)));
    };
    if (producer.fields.ul || producer.fields.repeat != 0 || std::ranges::any_of(sources, may_be_gone)) return false;
    const bool narrows = is_half(result) && !is_half(sources[0]);
    return upper_bits(producer) == UpperBits::zeros || ((producer.promises & promise::boolean) != 0 && !narrows);
  }

  /// Whether each fiber that reads a value in `block` gets what it saw the producer make. That is not so for a shared
  /// value that other fibers made, or made again in a later round of a loop.
  bool reads_as_made(Operand value, BlockId block) {
    const BlockId home = facts(value).block;
    if (!is_shared(value) || home == block) return true;
    if (!dominators_) {
      dominators_.emplace(program_, Flow::logical);
      find_loop_ends();
    }
    return block.index <= loop_ends_[home.index] && dominators_->reaches(block) && dominators_->dominates(home, block);
  }

  void find_loop_ends() {
    loop_ends_.assign(program_.blocks.size(), UINT32_MAX);
    std::vector<std::uint32_t> open;
    for (std::uint32_t index = 0; index < program_.blocks.size(); ++index) {
      while (!open.empty() && open.back() < index) open.pop_back();
      for (const BlockId from : program_.blocks[index].linear.predecessors) {
        if (from.index >= index) open.push_back(std::min(from.index, open.empty() ? UINT32_MAX : open.back()));
      }
      if (!open.empty()) loop_ends_[index] = open.back();
    }
  }

  bool replace(const Instruction& test) {
    Facts& predicate = facts(test.definition(0));
    if (!predicate.is_used || !predicate.earliest) return false;
    Facts& origin = facts_[predicate.earliest.index];
    if (origin.clone == nullptr) {
      Instruction* const clone = program_.clone(*origin.producer);
      clone->definition(0) = Value{{}, predicate_class};
      if (object::find_violation(*clone, program_.target())) return false;
      clone->definition(0) = program_.add_value(predicate_class);
      origin.clone = clone;
    }
    predicate.replacement = origin.clone->definition(0).value();
    return true;
  }

  void rewrite() {
    std::vector<Instruction*> kept;
    for (Block& block : program_.blocks) {
      kept.clear();
      for (Instruction* const instruction : block.instructions) {
        for (Operand& source : instruction->operands()) {
          if (source.is_value() && facts(source).replacement) source = source.with_value(facts(source).replacement);
        }
        const bool has_value = instruction->definition_count == 1 && instruction->definition(0).is_value();
        const Facts* const result = has_value ? &facts(instruction->definition(0)) : nullptr;
        if (result == nullptr || !result->replacement) kept.push_back(instruction);
        if (result != nullptr && result->clone != nullptr) kept.push_back(result->clone);
      }
      block.instructions.swap(kept);
    }
  }

  Program& program_;
  std::vector<Facts> facts_;  ///< By value.
  std::optional<Dominators<Isa>> dominators_;
  std::vector<std::uint32_t> loop_ends_;  ///< For each block, the last of its innermost loop.
};

}  // namespace

bool optimize_predicates(Program& program) { return PredicateOptimizer{program}.run(); }

}  // namespace gpuir::ir3::detail
