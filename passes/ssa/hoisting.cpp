#include "gpuir/passes/ssa/hoisting.hpp"

#include <algorithm>

namespace gpuir::ssa::detail {
namespace {

// For one nest of loops: how many values it may keep in shared registers and in per-lane ones.
constexpr int uniform_budget = 8;
constexpr int varying_budget = 6;
/// A loop that carries this many values has no per-lane registers to spare.
constexpr std::uint32_t crowded_phis = 24;

class Hoisting {
 public:
  Hoisting(const Function& function, std::span<const std::uint8_t> live)
      : function_(function), live_(live), facts_(function.size()) {}

  std::vector<ConstructId> run() && {
    for (const Value value : function_.values()) {
      const Instruction& instruction = function_[value];
      if (live_[value.index] == 0 || instruction.is_placeless()) continue;
      if (instruction.op == Op::loop) enter(value);
      if (instruction.op == Op::end_loop) loops_.pop_back();
      describe(value);
      if (loops_.empty() || instruction.op == Op::phi) continue;
      for (const Value operand : function_.operands(instruction)) {
        if (facts_[operand.index].earliest < facts_[value.index].earliest) consider(operand, 3);
      }
    }
    return std::move(moves_);
  }

 private:
  struct Facts {
    std::uint32_t earliest = 0;  ///< Its own position, or that of the outermost loop that it could go in front of.
    std::uint8_t cost = 0;       ///< Of itself and what would move with it, up to a few.
    bool varies = false;         ///< Is not sure to be uniform.
  };

  bool can_move(Value value) const {
    return facts_[value.index].earliest < value.index && !function_[value].is_placeless();
  }
  bool has_moved(Value value) const { return !moves_.empty() && moves_[value.index]; }

  void enter(Value marker) {
    if (loops_.empty()) budgets_ = {uniform_budget, varying_budget};
    const ValueRange phis = function_.phis(marker);
    if (std::count(live_.begin() + phis.first, live_.begin() + phis.last, 1) >= crowded_phis) budgets_[1] = 0;
    loops_.push_back(marker.index);
  }

  bool is_argument(const Instruction& instruction) const {
    return instruction.op == Op::load && instruction.space == Space::push_constant &&
           (instruction.flags & flag::volatile_) == 0 && function_[instruction.args[0]].op == Op::constant;
  }

  /// Whether its user can usually take it in, or needs it close by.
  bool is_free(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::add: return function_[instruction.args[1]].op == Op::constant;
      case Op::extract:
      case Op::trunc:
      case Op::high:
      case Op::zext:
      case Op::fneg:
      case Op::fabs: return true;
      default: return instruction.type == Type::b1 || !has(instruction.op, trait::foldable);
    }
  }

  void describe(Value value) {
    const Instruction& instruction = function_[value];
    Facts& facts = facts_[value.index];
    // Reading the size of a buffer that an index picks may fault.
    const bool is_pure = has(instruction.op, trait::pure) && instruction.op != Op::buffer_size;
    facts = {.earliest = value.index, .varies = !has(instruction.op, trait::uniform)};
    if (!is_pure && !is_argument(instruction)) return;
    facts.varies = has(instruction.op, trait::varying | trait::floating) || instruction.op == Op::system_value;
    std::uint32_t latest = 0;
    unsigned cost = is_free(instruction) ? 0 : instruction.op == Op::mul ? 2 : 1;
    for (const Value operand : function_.operands(instruction)) {
      const Facts& source = facts_[operand.index];
      latest = std::max(latest, source.earliest);
      facts.varies |= source.varies;
      if (can_move(operand) && !has_moved(operand)) cost += source.cost;
    }
    facts.cost = static_cast<std::uint8_t>(std::min(cost, 4U));
    const auto outermost = std::lower_bound(loops_.begin(), loops_.end(), latest);
    if (outermost != loops_.end()) facts.earliest = *outermost;
  }

  /// `value` has a user that stays in a loop which it could leave.
  void consider(Value value, unsigned depth) {
    if (!can_move(value) || has_moved(value) || value.index < loops_.front()) return;
    const Facts& facts = facts_[value.index];
    if (is_free(function_[value])) {
      if (depth == 0) return;
      for (const Value operand : function_.operands(value)) consider(operand, depth - 1);
      return;
    }
    int& budget = budgets_[facts.varies ? 1 : 0];
    if (budget <= 0 || facts.cost < (facts.varies ? 2 : 1)) return;
    budget -= function_.type(value) == Type::b64 ? 2 : 1;
    move(value);
  }

  void move(Value root) {
    moves_.resize(function_.size());
    for (work_ = {root}; !work_.empty();) {
      const Value value = work_.back();
      work_.pop_back();
      if (!can_move(value) || has_moved(value)) continue;
      moves_[value.index] = function_[Value{facts_[value.index].earliest}].construct();
      for (const Value operand : function_.operands(value)) work_.push_back(operand);
    }
  }

  const Function& function_;
  std::span<const std::uint8_t> live_;
  std::vector<Facts> facts_;
  std::vector<std::uint32_t> loops_;  // where the open ones begin
  std::array<int, 2> budgets_{};      // uniform, varying
  std::vector<ConstructId> moves_;
  std::vector<Value> work_;
};

}  // namespace

std::vector<ConstructId> plan_hoisting(const Function& function, std::span<const std::uint8_t> live) {
  const auto is_loop = [](const Construct& construct) { return construct.kind == Op::loop; };
  if (std::none_of(function.constructs.begin(), function.constructs.end(), is_loop)) return {};
  return Hoisting{function, live}.run();
}

}  // namespace gpuir::ssa::detail
