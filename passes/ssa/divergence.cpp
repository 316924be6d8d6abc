// Divergence spreads along these edges, and each is followed once:
// - from an operand to its user;
// - from a construct to the phis at its end, unless it is an if of which only one arm arrives;
// - from a scope or loop to its breaks;
// - from a construct to the innermost target of the breaks that jump out of it. Targets further out are reached
//   through that one, since their breaks jump over it too.
#include "gpuir/passes/ssa/divergence.hpp"

#include <numeric>

namespace gpuir::ssa {
namespace {

class Propagation {
 public:
  Propagation(const Function& function, std::vector<std::uint8_t>& divergent)
      : function_(function), divergent_(divergent), first_user_(function.size(), end_of_list) {
    users_.reserve(function.size());
  }

  void run() {
    find_breaks();
    for (const Value value : function_.values()) {
      const Instruction& instruction = function_[value];
      if (instruction.op == Op::break_) depend(value, function_[instruction.construct()].begin);
      if (has(instruction.op, trait::control) && value == function_[instruction.construct()].end) {
        leave(instruction.construct());
      }
      if (is_source(instruction)) {
        mark(value);
      } else if (!has(instruction.op, trait::uniform) && instruction.op != Op::reduce) {
        for (const Value operand : function_.operands(instruction)) depend(value, operand);
      }
    }
  }

 private:
  static constexpr std::uint32_t end_of_list = UINT32_MAX;

  struct User {
    Value value;
    std::uint32_t next;
  };

  static bool is_source(const Instruction& instruction) {
    return has(instruction.op, trait::varying) ||
           (instruction.op == Op::system_value && !is_uniform(instruction.system_value())) ||
           (instruction.op == Op::load && instruction.space == Space::private_) ||
           (instruction.op == Op::reduce && instruction.immediate != 0);
  }

  void depend(Value user, Value cause) {
    if (divergent_[user.index] != 0) return;
    if (divergent_[cause.index] != 0) return mark(user);
    if (function_[cause].is_placeless()) return;
    users_.push_back({user, first_user_[cause.index]});
    first_user_[cause.index] = static_cast<std::uint32_t>(users_.size() - 1);
  }

  void mark(Value value) {
    divergent_[value.index] = 1;
    while (true) {
      for (std::uint32_t i = first_user_[value.index]; i != end_of_list; i = users_[i].next) {
        const Value user = users_[i].value;
        if (divergent_[user.index] == 0) work_.push_back(user);
        divergent_[user.index] = 1;
      }
      first_user_[value.index] = end_of_list;
      if (work_.empty()) return;
      value = work_.back();
      work_.pop_back();
    }
  }

  void find_breaks() {
    const std::size_t count = function_.constructs.size();
    first_break_.assign(count, end_of_list);
    unclaimed_.resize(count);
    std::iota(unclaimed_.begin(), unclaimed_.end(), 0U);
    ConstructId current;
    for (const Value value : function_.values()) {
      const Instruction& instruction = function_[value];
      if (!has(instruction.op, trait::control)) continue;
      const Construct& construct = function_[instruction.construct()];
      if (value == construct.begin) current = instruction.construct();
      if (value == construct.end) current = construct.parent;
      if (instruction.op != Op::break_) continue;
      breaks_.push_back({current, first_break_[instruction.index]});
      first_break_[instruction.index] = static_cast<std::uint32_t>(breaks_.size() - 1);
    }
  }

  /// The innermost construct, from this one outward, that no break has yet been seen to jump out of.
  std::uint32_t find_unclaimed(std::uint32_t id) {
    while (unclaimed_[id] != id) id = unclaimed_[id] = unclaimed_[unclaimed_[id]];
    return id;
  }

  /// Inner targets end first, so each construct is claimed by the innermost one.
  void leave(ConstructId id) {
    const Construct& construct = function_[id];
    for (std::uint32_t i = first_break_[id.index]; i != end_of_list; i = breaks_[i].next) {
      for (ConstructId crossed{find_unclaimed(breaks_[i].around.index)}; crossed != id;
           crossed.index = find_unclaimed(crossed.index)) {
        depend(construct.begin, function_[crossed].begin);
        unclaimed_[crossed.index] = function_[crossed].parent.index;
      }
    }
    if (construct.kind == Op::if_ && construct.arrivals() < 2) return;
    for (const Value phi : function_.phis(construct.end)) depend(phi, construct.begin);
  }

  struct Break {
    ConstructId around;
    std::uint32_t next;
  };

  const Function& function_;
  std::vector<std::uint8_t>& divergent_;
  std::vector<std::uint32_t> first_user_;  // by value that is still uniform
  std::vector<User> users_;
  std::vector<Value> work_;
  std::vector<std::uint32_t> first_break_;  // by target
  std::vector<Break> breaks_;
  std::vector<std::uint32_t> unclaimed_;
};

}  // namespace

Divergence::Divergence(const Function& function) : divergent_(function.size()) {
  Propagation{function, divergent_}.run();
}

}  // namespace gpuir::ssa
