#include "gpuir/passes/ssa/unrolling.hpp"

#include <algorithm>

#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ssa::detail {
namespace {

// What a loop without a hint may grow to, in instructions. Constant indices keep an array out of memory.
constexpr std::uint64_t plain_budget = 128;
constexpr std::uint64_t array_budget = 16384;
constexpr std::uint64_t most_hinted_trips = 4096;
constexpr std::size_t most_counting_steps = 32;
constexpr int deepest_index = 6;
constexpr int most_tests = 4;
constexpr std::uint32_t longest_test = 8;

/// The integer operations and phis that decide a loop's test, run on constants.
class Counter {
 public:
  Counter(const Function& function, const Construct& loop, const KnownValues& known)
      : function_(function), loop_(loop), phis_(function.phis(loop.begin)), known_(known) {}

  std::optional<std::uint32_t> count(Value condition, bool leaves_if, std::uint64_t most) {
    if (!collect(condition)) return std::nullopt;
    std::sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) { return a.value < b.value; });
    for (std::uint32_t trip = 0; trip <= most; ++trip) {
      for (Step& step : steps_) {
        if (step.is_computed) step.bits = compute(function_[step.value]);
      }
      if ((bits_of(condition) != 0) == leaves_if) return trip;
      for (Step& step : steps_) step.next = is_phi(step.value) ? bits_of(function_[step.value].args[1]) : step.bits;
      for (Step& step : steps_) step.bits = step.next;
    }
    return std::nullopt;
  }

 private:
  struct Step {
    Value value;
    bool is_computed = false;
    std::uint64_t bits = 0;
    std::uint64_t next = 0;
  };

  bool is_phi(Value value) const { return value.index >= phis_.first && value.index < phis_.last; }

  const Step* find(Value value) const {
    const auto found =
        std::find_if(steps_.begin(), steps_.end(), [&](const Step& step) { return step.value == value; });
    return found == steps_.end() ? nullptr : &*found;
  }

  std::uint64_t bits_of(Value value) const { return value ? find(value)->bits : 0; }

  std::uint64_t compute(const Instruction& instruction) const {
    const auto [a, b, c] = instruction.args;
    return evaluate(instruction.op, instruction.type, function_.type(a), bits_of(a), bits_of(b), bits_of(c));
  }

  bool collect(Value value) {
    if (find(value) != nullptr) return true;
    if (steps_.size() == most_counting_steps) return false;
    const Instruction& instruction = function_[value];
    if (instruction.is_placeless() || !loop_.contains(value) || is_phi(value)) {
      const std::optional<std::uint64_t> start = known_(is_phi(value) ? instruction.args[0] : value);
      if (!start) return false;
      steps_.push_back({.value = value, .bits = *start});
      return !is_phi(value) || collect(instruction.args[1]);
    }
    if (!has(instruction.op, trait::foldable) || has(instruction.op, trait::floating)) return false;
    steps_.push_back({.value = value, .is_computed = true});
    const auto operands = function_.operands(instruction);
    return std::all_of(operands.begin(), operands.end(), [this](Value operand) { return collect(operand); });
  }

  const Function& function_;
  const Construct& loop_;
  ValueRange phis_;
  const KnownValues& known_;
  std::vector<Step> steps_;
};

/// Whether a value is computed from one of `counters`.
bool follows(const Function& function, Value value, ValueRange counters, int depth) {
  if (value.index < counters.last) return value.index >= counters.first;
  const auto operands = function.operands(value);
  return depth > 0 && has(function[value].op, trait::foldable) &&
         std::any_of(operands.begin(), operands.end(),
                     [&](Value each) { return follows(function, each, counters, depth - 1); });
}

/// Whether the arm that a marker closes ends in a break to `loop`.
bool ends_in_break(const Function& function, Value marker, ConstructId loop) {
  Value last{marker.index - 1};
  while (function[last].is_placeless()) --last.index;
  return function[last].op == Op::break_ && function[last].construct() == loop;
}

}  // namespace

UnrollPolicy::UnrollPolicy(const Function& function) : function_(function) {
  if (function.variables.empty()) return;
  for (const Value value : function.values()) {
    const Instruction& access = function[value];
    if ((access.op == Op::get || access.op == Op::set) && !function[access.args[0]].is_placeless()) {
      computed_indices_.push_back(value);
    }
  }
}

std::uint64_t UnrollPolicy::most_copies(const Construct& loop, Copies copies) const {
  const std::uint64_t size = loop.end.index - loop.begin.index;
  const std::uint64_t within_limit = most_growth / (size * copies.all);
  if (loop.hint == Hint::unroll) return std::clamp<std::uint64_t>(within_limit, 1, most_hinted_trips);
  const auto first = std::lower_bound(computed_indices_.begin(), computed_indices_.end(), loop.begin);
  const auto last = std::lower_bound(first, computed_indices_.end(), loop.end);
  const ValueRange counters = function_.phis(loop.begin);
  const bool indexes_array = std::any_of(first, last, [&](Value access) {
    return follows(function_, function_[access].args[0], counters, deepest_index);
  });
  const std::uint64_t budget = indexes_array ? array_budget : plain_budget;
  return std::max<std::uint64_t>(std::min(within_limit, budget / (size * copies.unasked)), 1);
}

std::optional<Unrolling> UnrollPolicy::decide(ConstructId loop, const KnownValues& known, Copies copies) const {
  const Construct& construct = function_[loop];
  if (construct.kind != Op::loop || !construct.falls || construct.hint == Hint::dont_unroll) return std::nullopt;
  int tests = 0;
  for (Value at{construct.begin.index + 1}; at < construct.end && tests < most_tests; ++at.index) {
    const Instruction& marker = function_[at];
    if (!has(marker.op, trait::control)) continue;
    const Construct& inner = function_[marker.construct()];
    at = inner.end;
    if (inner.kind != Op::if_) continue;
    const bool leaves_if = ends_in_break(function_, inner.middle, loop);
    if (!leaves_if && !ends_in_break(function_, inner.end, loop)) continue;
    ++tests;
    const std::uint32_t extra = inner.begin.index - function_.phis(construct.begin).last > longest_test ? 1 : 0;
    const std::uint64_t most = most_copies(construct, copies) - extra;
    if (const auto trips = Counter{function_, construct, known}.count(marker.args[0], leaves_if, most)) {
      return Unrolling{*trips, std::max(*trips + extra, 1U)};
    }
  }
  return std::nullopt;
}

bool UnrollPolicy::finds_work() const {
  const KnownValues constants = [this](Value value) { return function_.constant(value); };
  for (ConstructId id{0}; id.index < function_.constructs.size(); ++id.index) {
    if (decide(id, constants, {})) return true;
  }
  return false;
}

}  // namespace gpuir::ssa::detail
