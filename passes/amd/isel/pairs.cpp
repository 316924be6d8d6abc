#include "gpuir/passes/amd/isel/pairs.hpp"

#include <algorithm>
#include <tuple>

#include "gpuir/passes/ssa/slices.hpp"

namespace gpuir::amd::detail {

using ssa::Op;
using ssa::Value;

class Pairs::Finder {
 public:
  Finder(const ssa::Function& function, const ssa::Divergence& divergent, std::vector<Link>& links)
      : function_(function), divergent_(divergent), links_(links), notes_(function.size()) {}

  void run(bool spread_sums) {
    for (const Value value : function_.values()) {
      const ssa::Instruction& instruction = function_[value];
      if (instruction.op == Op::phi) continue;
      for (const Value operand : function_.operands(instruction)) notes_[operand.index].is_read = true;
      if (ssa::has(instruction.op, ssa::trait::control)) {
        waiting_.clear();
        follow_operands(value);
      } else if (instruction.op == Op::pack && instruction.type == ssa::Type::b32) {
        pair_phis(instruction.args[0], instruction.args[1]);
      } else if (instruction.op == Op::matrix_fma) {
        for (unsigned i = 0; i < (spread_sums ? 2 : 3); ++i) pair_elements(instruction.args[i]);
      } else if (has_packed_form(value)) {
        find_partner(value);
      }
    }
  }

 private:
  static constexpr std::size_t most_waiting = 8;

  struct Note {
    Value marker;  ///< That a phi follows.
    Value phi;     ///< The last one seen to take this value.
    bool is_read = false;
  };

  bool has_packed_form(Value value) const {
    const ssa::Instruction& instruction = function_[value];
    if (instruction.type != ssa::Type::b16) return false;
    const Op op = instruction.op;
    if (op >= Op::add && op <= Op::max_s) return divergent_[value];
    return op == Op::fadd || op == Op::fsub || op == Op::fmul || op == Op::fma || op == Op::fmin || op == Op::fmax;
  }

  void link(Value low, Value high) {
    links_[low.index] = {high, false};
    links_[high.index] = {low, true};
  }

  bool are_free_phis(Value a, Value b) const {
    const auto is_free = [&](Value phi) { return function_.type(phi) == ssa::Type::b16 && !links_[phi.index].partner; };
    return a != b && notes_[a.index].marker && notes_[a.index].marker == notes_[b.index].marker && is_free(a) &&
           is_free(b);
  }

  /// Also pairs the phis of the loops further out that feed them.
  void pair_phis(Value low, Value high) {
    for (; are_free_phis(low, high); low = function_.operands(low)[0], high = function_.operands(high)[0]) {
      link(low, high);
    }
  }

  void pair_elements(Value vector) {
    if (function_[vector].op != Op::construct) return;
    const auto elements = function_.operands(vector);
    for (std::size_t i = 0; i + 1 < elements.size(); i += 2) pair_phis(elements[i], elements[i + 1]);
  }

  /// Pairs the phis after a marker whose first or last operands are pairs.
  void follow_operands(Value marker) {
    const ssa::ValueRange phis = function_.phis(marker);
    for (const Value phi : phis) notes_[phi.index].marker = marker;
    for (const bool takes_last : {false, true}) {
      const auto source = [&](Value phi) {
        return takes_last ? function_.operands(phi).back() : function_.operands(phi).front();
      };
      for (const Value phi : phis) notes_[source(phi).index].phi = phi;
      for (const Value phi : phis) {
        const Link link = links_[source(phi).index];
        const Value other = link.partner && !link.is_high ? notes_[link.partner.index].phi : Value{};
        if (other) pair_phis(phi, other);
      }
    }
  }

  /// The 32 bits that a 16-bit value is half of.
  ssa::detail::Slice word_of(Value value) const {
    const auto [source, offset] = ssa::detail::origin_of(function_, value);
    return {links_[source.index].is_high ? links_[source.index].partner : source, offset / 32};
  }

  std::array<Value, 2> operands_at(Value low, Value high, unsigned index) const {
    bool negated = false;
    const bool is_float = ssa::has(function_[low].op, ssa::trait::floating);
    const auto operand = [&](Value user) {
      const Value given = function_[user].args[index];
      return is_float ? strip_negation(function_, given, negated) : given;
    };
    return {operand(low), operand(high)};
  }

  /// How many operands would need an instruction to bring their halves together.
  unsigned cost(Value low, Value high) const {
    unsigned joins = 0;
    for (unsigned i = 0; i < function_[low].operand_count; ++i) {
      const auto [a, b] = operands_at(low, high, i);
      const bool is_constant = function_[a].is_placeless() && function_[b].is_placeless();
      joins += is_constant || word_of(a) == word_of(b) || are_free_phis(a, b) ? 0 : 1;
    }
    return joins;
  }

  void find_partner(Value value) {
    std::erase_if(waiting_, [&](Value other) { return notes_[other.index].is_read; });
    auto best = waiting_.end();
    unsigned best_cost = 2;
    for (auto other = waiting_.begin(); other != waiting_.end(); ++other) {
      if (function_[*other].op != function_[value].op || function_[*other].flags != function_[value].flags) continue;
      const unsigned joins = cost(*other, value);
      if (joins < best_cost || (joins == best_cost && joins < 2)) std::tie(best, best_cost) = std::pair{other, joins};
    }
    if (best == waiting_.end()) {
      if (waiting_.size() == most_waiting) waiting_.erase(waiting_.begin());
      waiting_.push_back(value);
      return;
    }
    link(*best, value);
    for (unsigned i = 0; i < function_[value].operand_count; ++i) {
      const auto [a, b] = operands_at(*best, value, i);
      pair_phis(a, b);
    }
    waiting_.erase(best);
  }

  const ssa::Function& function_;
  const ssa::Divergence& divergent_;
  std::vector<Link>& links_;
  std::vector<Note> notes_;
  std::vector<Value> waiting_;  ///< The latest operations of this run that have no partner.
};

Pairs::Pairs(const ssa::Function& function, const ssa::Divergence& divergent, bool spread_sums) {
  const auto may_pair = [](const ssa::Instruction& instruction) {
    const bool is_sum = instruction.op >= Op::add && instruction.op <= Op::max_s;
    const bool is_real = instruction.op >= Op::fadd && instruction.op <= Op::fmax;
    return instruction.type == ssa::Type::b16 && (instruction.op == Op::phi || is_sum || is_real);
  };
  if (std::none_of(function.instructions.begin(), function.instructions.end(), may_pair)) return;
  links_.resize(function.size());
  Finder{function, divergent, links_}.run(spread_sums);
}

Value strip_negation(const ssa::Function& function, Value value, bool& negated) {
  for (; function[value].op == Op::fneg; value = function[value].args[0]) negated = !negated;
  return value;
}

}  // namespace gpuir::amd::detail
