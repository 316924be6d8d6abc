#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/dominance.hpp"
#include "gpuir/ssa/function.hpp"
#include "gpuir/ssa/verify_types.hpp"
#include "gpuir/ssa/writer.hpp"

namespace gpuir::ssa {

enum class Form : std::uint8_t {
  open,    ///< A value may be used wherever its definition dominates.
  closed,  ///< A value leaves its construct only through a phi.
};

namespace detail {

/// One forward sweep. A block is the run of instructions between two markers; an arm is an arm of an if, or a body.
class Verifier {
 public:
  Verifier(const Function& function, Form form) : function_(function), form_(form), block_of_(function.size()) {}

  Errors run() && {
    if (const char* fault = declaration_fault(function_)) return {{ErrorCode::malformed, fault}};
    if (function_.size() > limits::instructions) return {{ErrorCode::limit, "more than 4194304 instructions"}};
    for (const Value value : function_.values()) {
      if (!check(value) || errors_.size() >= max_errors) return std::move(errors_);
    }
    if (!open_.empty()) report(function_[open_.back().id].begin, "it is never closed");
    if (begun_ != function_.constructs.size()) errors_.push_back({ErrorCode::malformed, "a construct has no markers"});
    return std::move(errors_);
  }

 private:
  static constexpr std::size_t max_errors = 100;
  static constexpr std::uint32_t no_edge = UINT32_MAX;

  struct Open {
    ConstructId id;
    std::uint32_t entry_block, outer_arm, first_edge, breaks;
  };

  [[gnu::cold]] bool report(Value value, std::string_view fault, ErrorCode code = ErrorCode::malformed) {
    const Op op = function_[value].op;
    const std::string what{static_cast<std::size_t>(op) < op_count ? name(op) : "?"};
    errors_.push_back({code, '`' + what + "`: " + std::string{fault}, function_.location(value)});
    return false;
  }

  [[gnu::cold]] bool report_operand(Value value, std::size_t operand, const std::string& fault) {
    return report(value, "operand " + std::to_string(operand) + ' ' + fault);
  }

  /// False if the structure is too broken to go on.
  bool check(Value value) {
    const Instruction& instruction = function_[value];
    block_of_[value.index] = block_;
    if (static_cast<std::size_t>(instruction.op) >= op_count) return report(value, "unknown operation");
    if (!is_plainly_right(function_, instruction)) {
      if (!operands_exist(value)) return false;
      check_types(value);
    }
    if (instruction.is_placeless()) return true;
    if (instruction.op == Op::phi) return check_phi(value);
    const bool closes = has(instruction.op, trait::control) && closes_arm(instruction.op);
    if (!reachable_ && !closes) return report(value, "it can never be reached");
    const auto operands = function_.operands(instruction);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Value operand = operands[i];
      if (function_[operand].is_placeless() || (operand < value && arm_open_[arm_of_[block_of_[operand.index]]])) {
        continue;
      }
      check_distant_use(value, i, value, block_, ConstructId{});
    }
    return !has(instruction.op, trait::control) || check_control(value);
  }

  static constexpr bool closes_arm(Op op) {
    return op == Op::else_ || op == Op::end_if || op == Op::end_scope || op == Op::end_loop;
  }

  bool operands_exist(Value value) {
    const Instruction& instruction = function_[value];
    if (instruction.operand_count > Instruction::inline_operands &&
        std::size_t{instruction.args[0].index} + instruction.operand_count > function_.operand_pool.size()) {
      return report(value, "its operands lie outside the pool");
    }
    for (const Value operand : function_.operands(instruction)) {
      if (operand.index >= function_.size()) return report(value, "an operand is not a value of this function");
    }
    return true;
  }

  bool check_types(Value value) {
    const Instruction& instruction = function_[value];
    const OpInfo& row = info(instruction.op);
    const auto operands = function_.operands(instruction);
    const std::string_view letters = row.operands();
    const bool variadic = row.signature.back() == '*';
    if (!variadic && operands.size() != letters.size()) {
      return report(value, "it takes " + std::to_string(letters.size()) + " operands");
    }
    SignatureMatch match{instruction};
    if (!match.accepts(row.result(), instruction.type)) {
      return report(value, "its type must be " + match.expectation(row.result()));
    }
    for (std::size_t i = 0; i < operands.size() && row.attributes != Attributes::image; ++i) {
      const char letter = variadic ? 'T' : letters[i];
      const Type type = function_.type(operands[i]);
      if (!match.accepts(letter, type)) {
        return report_operand(value, i, "is " + type_name(type) + " but must be " + match.expectation(letter));
      }
    }
    if (instruction.flags != 0 && (instruction.flags & ~legal_flags(instruction.op)) != 0) {
      return report(value, "it has a flag that does not apply to it");
    }
    const char* fault = row.attributes == Attributes::none ? width_fault(instruction, match.t, match.u)
                                                           : attribute_fault(function_, instruction, match.t);
    if (fault == nullptr && !has(instruction.op, trait::foldable))
      fault = stage_fault(function_.interface.stage, instruction);
    if (fault == nullptr && instruction.op == Op::output) fault = output_fault(instruction);
    return fault == nullptr || report(value, fault);
  }

  const char* output_fault(const Instruction& output) {
    if (!open_.empty()) return "it must stand outside every construct";
    bool& is_written = written_[output.index][output.immediate];
    return std::exchange(is_written, true) ? "its component has been written before" : nullptr;
  }

  /// Checks an operand that is used at `position`, which ends `block` if the use is on an edge to `target`.
  void check_distant_use(Value user, std::size_t index, Value position, std::uint32_t block, ConstructId target) {
    const Value operand = function_.operands(user)[index];
    if (function_[operand].is_placeless()) return;
    if (operand >= position || !tree_.dominates(block_of_[operand.index], block)) {
      report_operand(user, index, "is not defined on every path that leads here");
    } else if (is_vector(function_.type(operand))) {
      report_operand(user, index, "is a vector, which cannot leave its construct");
    } else if (form_ == Form::closed && (!target || arm_end_[arm_of_[block_of_[operand.index]]] < position)) {
      report_operand(user, index, "leaves its construct without a phi");
    }
  }

  struct Edge {
    std::uint32_t block = no_edge;
    Value position{};
  };

  void check_phi_operand(Value phi, std::size_t index, Edge edge, ConstructId target) {
    if (edge.block != no_edge) return check_distant_use(phi, index, edge.position, edge.block, target);
    if (function_[function_.operands(phi)[index]].op != Op::undef) {
      report_operand(phi, index, "must be undef, since its edge is never taken");
    }
  }

  bool check_phi(Value phi) {
    if (phi.index != next_phi_ || !reachable_) {
      return report(phi, "it must directly follow `loop`, or an end marker that is reached");
    }
    ++next_phi_;
    if (function_[phi].operand_count != phi_edges_) {
      return report(phi, "it needs " + std::to_string(phi_edges_) + " operands here");
    }
    if (function_[phi_marker_].op == Op::loop) return true;  // Checked at the end of the loop.
    for (std::uint32_t i = 0; i < phi_edges_; ++i) {
      check_phi_operand(phi, i, edges_[phi_first_edge_ + i], function_[phi_marker_].construct());
    }
    return true;
  }

  void expect_phis(Value marker, std::uint32_t edges, std::uint32_t first_edge) {
    phi_marker_ = marker;
    next_phi_ = marker.index + 1;
    phi_edges_ = edges;
    phi_first_edge_ = first_edge;
  }

  Edge edge_at(Value position) const { return {reachable_ ? block_ : no_edge, position}; }

  void start_block(std::uint32_t dominator, std::uint32_t arm) {
    block_ = tree_.add(dominator);
    arm_of_.push_back(arm);
    reachable_ = true;
  }

  void start_arm(std::uint32_t dominator, Value end) {
    arm_open_.push_back(1);
    arm_end_.push_back(end);
    start_block(dominator, static_cast<std::uint32_t>(arm_open_.size() - 1));
  }

  bool check_control(Value value) {
    const Instruction& instruction = function_[value];
    const ConstructId id = instruction.construct();
    if (id.index >= function_.constructs.size()) return report(value, "its construct does not exist");
    const Construct& construct = function_[id];
    if (instruction.op == Op::break_) {
      if (construct.depth >= open_.size() || open_[construct.depth].id != id || construct.kind == Op::if_) {
        return report(value, "its target must be an enclosing scope or loop");
      }
      Open& target = open_[construct.depth];
      if (instruction.immediate != target.breaks || target.breaks >= construct.breaks) return broken_link(value);
      edges_[target.first_edge + target.breaks++] = edge_at(value);
      reachable_ = false;
      return true;
    }
    if (!closes_arm(instruction.op)) return begin(value, construct);
    if (open_.empty() || open_.back().id != id) return broken_link(value);
    arm_open_[arm_of_[block_]] = 0;
    if (instruction.op != Op::else_) return end(value, construct);
    if (construct.kind != Op::if_ || construct.middle != value || construct.then_falls != reachable_) {
      return broken_link(value);
    }
    edges_[open_.back().first_edge] = edge_at(value);
    start_arm(open_.back().entry_block, construct.end);
    return true;
  }

  bool broken_link(Value value) { return report(value, "it disagrees with the table of constructs"); }

  bool begin(Value value, const Construct& construct) {
    const Instruction& marker = function_[value];
    const bool is_if = marker.op == Op::if_;
    if (open_.size() >= limits::nesting) return report(value, "nested more than 1024 deep", ErrorCode::limit);
    if (construct.breaks > limits::breaks) return report(value, "more than 65000 breaks leave it", ErrorCode::limit);
    breaks_ += construct.breaks;
    if (marker.index != begun_++ || construct.kind != marker.op || construct.begin != value ||
        construct.depth != open_.size() || construct.parent != (open_.empty() ? ConstructId{} : open_.back().id) ||
        breaks_ > function_.size() || (!is_if && (construct.then_falls || construct.middle))) {
      return broken_link(value);
    }
    const bool if_hint = construct.hint == Hint::flatten || construct.hint == Hint::dont_flatten;
    if (construct.hint != Hint::none && marker.op != (if_hint ? Op::if_ : Op::loop)) {
      report(value, "its hint is for another kind of construct");
    }
    open_.push_back({marker.construct(), block_, arm_of_[block_], static_cast<std::uint32_t>(edges_.size()), 0});
    edges_.resize(edges_.size() + construct.breaks + 2);
    start_arm(block_, is_if ? construct.middle : construct.end);
    if (marker.op == Op::loop) expect_phis(value, 2, 0);
    return true;
  }

  bool end(Value value, const Construct& construct) {
    const Open open = open_.back();
    open_.pop_back();
    const bool is_if = construct.kind == Op::if_;
    if (function_[value].op != Writer::end_marker(construct.kind) || construct.end != value ||
        construct.falls != reachable_ || construct.breaks != open.breaks ||
        (is_if && edges_[open.first_edge].position != construct.middle) || (is_if && !construct.middle)) {
      return broken_link(value);
    }
    std::uint32_t count = is_if ? 1 : construct.breaks;
    if (construct.kind == Op::loop) {
      for (const Value phi : function_.phis(construct.begin)) {
        check_phi_operand(phi, 0, {open.entry_block, construct.begin}, open.id);
        check_phi_operand(phi, 1, edge_at(value), open.id);
      }
    } else if (is_if || reachable_) {
      edges_[open.first_edge + count++] = edge_at(value);
    }
    std::uint32_t dominator = no_edge;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t block = edges_[open.first_edge + i].block;
      if (block != no_edge) dominator = dominator == no_edge ? block : tree_.common(dominator, block);
    }
    start_block(dominator == no_edge ? 0 : dominator, open.outer_arm);
    reachable_ = dominator != no_edge;
    expect_phis(value, count, open.first_edge);
    return true;
  }

  const Function& function_;
  Form form_;
  Errors errors_;
  DominatorTree tree_;
  std::vector<std::uint32_t> block_of_;    // by value
  std::vector<std::uint32_t> arm_of_{0};   // by block
  std::vector<std::uint8_t> arm_open_{1};  // by arm; a value of an open arm dominates all that follows it there
  std::vector<Value> arm_end_{Value{}};    // by arm
  std::vector<Edge> edges_;
  std::vector<Open> open_;
  std::array<std::array<bool, 4>, slot_count> written_{};
  std::uint32_t block_ = 0;
  std::uint32_t begun_ = 0;
  std::size_t breaks_ = 0;
  bool reachable_ = true;
  Value phi_marker_;
  std::uint32_t next_phi_ = Value::none;
  std::uint32_t phi_edges_ = 0;
  std::uint32_t phi_first_edge_ = 0;
};

}  // namespace detail

/// Checks every rule of the IR, and is safe on any `Function`. The passes assume that their input has passed it.
inline Status verify(const Function& function, Form form = Form::open) {
  return detail::Verifier{function, form}.run();
}

}  // namespace gpuir::ssa
