#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// Appends to a function and keeps its constructs linked. It checks nothing: that is left to `verify`.
class Writer {
 public:
  Function function;
  std::uint32_t place = 0;  ///< Given to each new instruction.

  /// False after a break, until the marker at which some edge arrives.
  bool reachable() const { return reachable_; }
  /// The innermost open construct, if any.
  ConstructId current() const { return current_; }
  std::uint32_t depth() const { return current_ ? function[current_].depth + 1 : 0; }

  Value append(const Instruction& instruction) {
    function.instructions.emplace_back(instruction).place = place;
    return {function.size() - 1};
  }

  Value append(Instruction instruction, std::span<const Value> operands) {
    instruction.operand_count = static_cast<std::uint16_t>(operands.size());
    instruction.args = {};
    if (operands.size() <= Instruction::inline_operands) {
      for (std::size_t i = 0; i < operands.size(); ++i) instruction.args[i] = operands[i];
    } else {
      instruction.args[0].index = static_cast<std::uint32_t>(function.operand_pool.size());
      function.operand_pool.insert(function.operand_pool.end(), operands.begin(), operands.end());
    }
    return append(instruction);
  }

  static constexpr Instruction make_constant(Type type, std::uint64_t value) {
    value &= all_ones(type);
    return {.op = Op::constant,
            .type = type,
            .index = static_cast<std::uint32_t>(value),
            .immediate = static_cast<std::uint32_t>(value >> 32U)};
  }

  /// Opens an if (which takes the condition), a scope or a loop.
  ConstructId begin(Op kind, Hint hint = Hint::none, Value condition = {}) {
    const ConstructId id{static_cast<std::uint32_t>(function.constructs.size())};
    const auto count = static_cast<std::uint16_t>(kind == Op::if_ ? 1 : 0);
    const Value marker = append({.op = kind, .operand_count = count, .args = {condition}, .index = id.index});
    function.constructs.push_back({.kind = kind, .hint = hint, .depth = depth(), .parent = current_, .begin = marker});
    return current_ = id;
  }

  void begin_else() {
    function[current_].middle = append({.op = Op::else_, .index = current_.index});
    function[current_].then_falls = reachable_;
    reachable_ = true;
  }

  /// Closes the innermost construct. An if without an else gets an empty one.
  void end() {
    Construct& construct = function[current_];
    if (construct.kind == Op::if_ && !construct.middle) begin_else();
    construct.end = append({.op = end_marker(construct.kind), .index = current_.index});
    construct.falls = reachable_;
    reachable_ = construct.arrivals() != 0;
    current_ = construct.parent;
  }

  void break_to(ConstructId target) {
    append({.op = Op::break_, .index = target.index, .immediate = function[target].breaks++});
    reachable_ = false;
  }

  /// Takes back the last instruction, which is a break.
  void retract_break() {
    --function[function.instructions.back().construct()].breaks;
    function.instructions.pop_back();
    reachable_ = true;
  }

  static constexpr Op end_marker(Op kind) {
    if (kind == Op::if_) return Op::end_if;
    return kind == Op::loop ? Op::end_loop : Op::end_scope;
  }

 private:
  ConstructId current_;
  bool reachable_ = true;
};

}  // namespace gpuir::ssa::detail
