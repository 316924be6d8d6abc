// Phis and variables are handled alike. Each edge into a construct's end records a row: the operands of the input's
// phis there, then the contents of the slots that the construct merges. A column whose rows differ becomes a phi.
#include "gpuir/passes/ssa/simplify.hpp"

#include <array>
#include <vector>

#include "gpuir/passes/ssa/addresses.hpp"
#include "gpuir/passes/ssa/demotion.hpp"
#include "gpuir/passes/ssa/emitter.hpp"
#include "gpuir/passes/ssa/images.hpp"
#include "gpuir/passes/ssa/merge_accesses.hpp"
#include "gpuir/passes/ssa/unrolling.hpp"
#include "gpuir/passes/ssa/variables.hpp"

namespace gpuir::ssa::detail {
namespace {

/// An if becomes selects if its arms and the selects come to no more instructions than this.
constexpr std::uint32_t flatten_budget = 6;
constexpr std::uint32_t hinted_flatten_budget = 64;

class Simplifier {
 public:
  Simplifier(const Function& in, SimplifyOptions options)
      : in_(in),
        options_(options),
        out_(in.size(), options.lowering),
        demotions_(in),
        map_(in.size()),
        is_settled_(in.size()) {
    out_.function.interface = in.interface;
    out_.function.places = in.places;
  }

  Status run(Function& result) {
    if (Status status = plan_.build(in_, out_.function, options_.may_keep_arrays); !status) return status;
    if (options_.merging != nullptr) merger_.plan(in_, *options_.merging);
    if (options_.lowering != nullptr) trimmer_.plan(in_, *options_.lowering);
    if (options_.unroll) unrolling_.emplace(in_);
    for (const Type type : plan_.slot_types()) slots_.push_back(out_.undef(type));
    for (Value at{0}; at.index < in_.size();) {
      out_.place = in_[at].place;
      if (has(in_[at].op, trait::control)) {
        at = control(at);
      } else {
        if (!in_[at].is_placeless()) map_[at.index] = value(at);
        ++at.index;
      }
      if (out_.function.size() + recorded_ > limits::instructions) {
        return Error{ErrorCode::limit, "the kernel grows past 4194304 instructions and phi operands",
                     in_.location(out_.place)};
      }
      if (failure_ != nullptr) return Error{ErrorCode::limit, failure_, in_.location(out_.place)};
    }
    result = std::move(out_.function);
    return {};
  }

 private:
  /// An open construct of the input.
  struct Frame {
    ConstructId out;  // none if it has no markers in the output
    ValueRange phis;
    std::span<const std::uint32_t> slots;
    std::uint32_t row_count = 0;
    bool inverted = false;                    // the then arm was empty, so the else arm took its place
    std::optional<std::uint32_t> trips_left;  // of a loop that is being unrolled
    Copies copies;                            // of what is in it
    std::vector<Value> rows;
    std::vector<Value> entry;  // an if's slots as they were before it
  };

  Value mapped(Value value) {
    Value& result = map_[value.index];
    if (!result) {
      const Instruction& leaf = in_[value];
      result = leaf.op == Op::constant ? out_.constant(leaf.type, leaf.constant_bits()) : out_.undef(leaf.type);
    }
    return result;
  }

  /// Whether folding can learn nothing from `now` that it could not from `before`.
  bool is_as_before(Value before, Value now) const {
    const Op op = in_[before].op;
    return out_[now].op == op && op != Op::undef && (is_settled_[before.index] != 0 || !has(op, trait::foldable));
  }

  Value value(Value at) {
    const Instruction& instruction = in_[at];
    const auto operands = in_.operands(instruction);
    if (has(instruction.op, trait::foldable)) {
      const Value a = mapped(operands[0]);
      const Value b = operands.size() > 1 ? mapped(operands[1]) : Value{};
      const Value c = operands.size() > 2 ? mapped(operands[2]) : Value{};
      out_.float_flags = instruction.flags;
      // A demoted loop leaves selects on a constant.
      const bool is_settled = options_.is_folded && !(instruction.op == Op::select && out_[a].is_placeless()) &&
                              is_as_before(operands[0], a) && (!b || is_as_before(operands[1], b)) &&
                              (!c || is_as_before(operands[2], c));
      is_settled_[at.index] = is_settled ? 1 : 0;
      if (!is_settled) return out_.op(instruction.op, instruction.type, a, b, c);
      const bool swaps = has(instruction.op, trait::commutative) && b < a && out_[b].op != Op::constant;
      return out_.op_as_given(instruction.op, instruction.type, swaps ? b : a, swaps ? a : b, c);
    }
    out_.float_flags = 0;
    if (instruction.op == Op::get || instruction.op == Op::set) return access_variable(instruction);
    std::array<Value, max_components> list;
    for (std::size_t i = 0; i < operands.size(); ++i) list[i] = mapped(operands[i]);
    if (merger_.takes(at)) return merger_.emit(in_, at, map_, out_);
    if (info(instruction.op).attributes == Attributes::memory || instruction.op == Op::atomic) {
      return access_memory(instruction, {list.data(), operands.size()});
    }
    if (info(instruction.op).attributes == Attributes::image)
      return trimmer_.emit(at, instruction, {list.data(), operands.size()}, out_);
    return out_.emit(instruction, {list.data(), operands.size()});
  }

  Value access_memory(Instruction access, std::span<Value> operands) {
    operands[0] = normalize_address(out_, access, operands[0]);
    operands[1] = out_.buffer_element(access, operands[1]);
    return out_.emit(access, operands);
  }

  Value access_variable(const Instruction& instruction) {
    const auto [home, base] = plan_[instruction.index];
    const auto [type, length] = in_.variables[instruction.index];
    if (home == VariablePlan::Home::table && instruction.op == Op::set) return {};
    const Value index = mapped(instruction.args[0]);
    const Value data = instruction.op == Op::set ? mapped(instruction.args[1]) : Value{};
    const auto element = out_.function.constant(index);
    if (element >= length) return out_.undef(type);
    if (home == VariablePlan::Home::slots) {
      if (!element) return access_by_selects({slots_.data() + base, length}, index, data);
      Value& slot = slots_[base + *element];
      return data ? slot = data : slot;
    }
    if (home == VariablePlan::Home::kept) return data ? out_.set(base, index, data) : out_.get(base, index);
    const bool is_table = home == VariablePlan::Home::table;
    if (data && out_[data].op == Op::undef) return data;
    const Type stored = VariablePlan::stored_type(type);
    const Instruction access{.op = data ? Op::store : Op::load,
                             .type = data ? Type::none : stored,
                             .flags = is_table ? flag::read_only : std::uint8_t{0},
                             .space = is_table ? Space::constant : Space::private_,
                             .alignment = static_cast<std::uint8_t>(bytes(stored)),
                             .immediate = base};
    std::array operands{out_.op(Op::mul, index, bytes(stored)), out_.word(0), data ? out_.resize(data, stored) : data};
    return data ? access_memory(access, operands) : out_.resize(access_memory(access, {operands.data(), 2}), type);
  }

  Value access_by_selects(std::span<Value> elements, Value index, Value data) {
    Value result = elements[0];
    for (std::uint32_t i = data ? 0 : 1; i < elements.size(); ++i) {
      const Value chosen = out_.op(Op::eq, index, i);
      if (data) {
        elements[i] = out_[elements[i]].op == Op::undef ? data : out_.select(chosen, data, elements[i]);
      } else {
        result = out_.select(chosen, elements[i], result);
      }
    }
    return result;
  }

  /// Gives the next instruction to visit.
  Value control(Value at) {
    const Instruction& instruction = in_[at];
    const Construct& construct = in_[instruction.construct()];
    out_.float_flags = 0;
    switch (instruction.op) {
      case Op::if_: return begin_if(instruction);
      case Op::else_: return begin_else(construct);
      case Op::scope:
      case Op::loop: return begin_body(instruction.construct());
      case Op::break_: return leave(at);
      default:
        if (frames_[construct.depth].trips_left) {
          if (out_.reachable()) return next_trip(construct);
        } else if (construct.kind == Op::loop && construct.falls) {
          close_loop_phis(construct);
        } else if (out_.reachable()) {
          record(frames_[construct.depth], construct.kind == Op::if_ ? 1 : construct.breaks);
        }
        return end(construct);
    }
  }

  Frame& open(ConstructId id) {
    const Construct& construct = in_[id];
    if (construct.depth >= frames_.size()) frames_.resize(construct.depth + 1);
    Frame& frame = frames_[construct.depth];
    frame.out = {};
    frame.phis = in_.phis(construct.end);
    frame.slots = plan_.merged(id);
    frame.row_count = 0;
    frame.inverted = false;
    frame.trips_left.reset();
    frame.copies = construct.depth == 0 ? Copies{} : frames_[construct.depth - 1].copies;
    frame.rows.clear();
    current_ = id;
    return frame;
  }

  void record(Frame& frame, std::uint32_t edge) {
    for (const Value phi : frame.phis) frame.rows.push_back(mapped(in_.operands(phi)[edge]));
    for (const std::uint32_t slot : frame.slots) frame.rows.push_back(slots_[slot]);
    if (++frame.row_count > limits::breaks + 1) failure_ = "unrolling gives more than 65000 breaks to one construct";
    recorded_ += frame.phis.size() + frame.slots.size();
  }

  /// Where the walk goes on when the rest of the present arm cannot be reached.
  Value end_of_arm(Value at) const {
    if (!current_) return {in_.size()};
    const Construct& construct = in_[current_];
    return construct.middle && at < construct.middle ? construct.middle : construct.end;
  }

  Value begin_if(const Instruction& marker) {
    const Construct& construct = in_[marker.construct()];
    const Value condition = mapped(marker.args[0]);
    if (demotions_.only_demotes(construct)) {
      out_.emit({.op = Op::demote}, {condition});
      return {construct.end.index + 1};
    }
    Frame& frame = open(marker.construct());
    if (out_[condition].is_placeless()) {
      return {(out_[condition].constant_bits() != 0 ? construct.begin : construct.middle).index + 1};
    }
    frame.entry.clear();
    for (const std::uint32_t slot : frame.slots) frame.entry.push_back(slots_[slot]);
    frame.out = out_.begin(Op::if_, construct.hint, condition);
    return {construct.begin.index + 1};
  }

  Value begin_else(const Construct& construct) {
    Frame& frame = frames_[construct.depth];
    if (out_.reachable()) record(frame, 0);
    if (!frame.out) return end(construct);
    for (std::size_t i = 0; i < frame.slots.size(); ++i) slots_[frame.slots[i]] = frame.entry[i];
    if (construct.middle.index + 1 != construct.end.index && is_empty(out_.function[frame.out])) {
      const Value condition = out_[out_.function[frame.out].begin].args[0];
      out_.dissolve_if();
      frame.out = out_.begin(Op::if_, construct.hint, out_.op(Op::not_, condition));
      frame.inverted = true;
    } else {
      out_.begin_else();
    }
    return {construct.middle.index + 1};
  }

  /// Whether nothing has been emitted into an open construct.
  bool is_empty(const Construct& construct) const {
    Value at{construct.begin.index + 1};
    while (at.index < out_.function.size() && out_[at].is_placeless()) ++at.index;
    return at.index == out_.function.size();
  }

  bool is_invariant(Value loop_phi) const {
    const auto& args = in_[loop_phi].args;
    return args[1] == loop_phi || args[1] == args[0];
  }

  Value begin_body(ConstructId id) {
    const Construct& construct = in_[id];
    Frame& frame = open(id);
    const ValueRange phis = in_.phis(construct.begin);
    for (const Value phi : phis) map_[phi.index] = mapped(in_[phi].args[0]);
    if (construct.kind == Op::scope || !construct.falls) {
      if (construct.breaks != 0) frame.out = out_.begin(Op::scope);
      return {phis.last};
    }
    if (decide_to_unroll(id, frame)) {
      // The test that ends it for certain is followed, and needs no marker.
      if (construct.breaks > 1) frame.out = out_.begin(Op::scope);
      return {phis.last};
    }
    frame.out = out_.begin(Op::loop, construct.hint);
    const auto make_phi = [this](Value& entry) {
      entry = out_.append({.op = Op::phi, .type = out_.type(entry), .operand_count = 2, .args = {entry, entry}});
    };
    for (const Value phi : phis) {
      if (!is_invariant(phi)) make_phi(map_[phi.index]);
    }
    for (const std::uint32_t slot : frame.slots) make_phi(slots_[slot]);
    return {phis.last};
  }

  bool decide_to_unroll(ConstructId id, Frame& frame) {
    if (!unrolling_ || copied_ > UnrollPolicy::most_growth) return false;
    const std::optional<Unrolling> plan =
        unrolling_->decide(id, [this](Value value) { return out_.function.constant(mapped(value)); }, frame.copies);
    if (!plan) return false;
    frame.trips_left = plan->trips;
    frame.copies.all *= plan->copies;
    if (in_[id].hint != Hint::unroll) frame.copies.unasked *= plan->copies;
    copied_ += std::size_t{plan->copies - 1} * (in_[id].end.index - in_[id].begin.index);
    return true;
  }

  Value next_trip(const Construct& loop) {
    if ((*frames_[loop.depth].trips_left)-- == 0) failure_ = "a loop that is being unrolled goes on past its count";
    const ValueRange phis = in_.phis(loop.begin);
    column_.clear();
    for (const Value phi : phis) column_.push_back(mapped(in_[phi].args[1]));
    std::copy(column_.begin(), column_.end(), map_.begin() + phis.first);
    return {phis.last};
  }

  void close_loop_phis(const Construct& construct) {
    const Frame& frame = frames_[construct.depth];
    if (!out_.reachable()) return demote_loop(frame.out);
    Value phi = out_.function[frame.out].begin;
    const auto close = [&](Value repeated) { out_.function[Value{++phi.index}].args[1] = repeated; };
    for (const Value original : in_.phis(construct.begin)) {
      if (!is_invariant(original)) close(mapped(in_[original].args[1]));
    }
    for (const std::uint32_t slot : frame.slots) close(slots_[slot]);
  }

  /// Turns a loop that proved never to repeat into a scope, and its phis into copies for the next run to fold.
  void demote_loop(ConstructId id) {
    Function& function = out_.function;
    for (const Value phi : function.phis(function[id].begin)) {
      Value entry = function[phi].args[0];
      if (function[entry].op == Op::undef) entry = out_.constant(function.type(phi), 0);
      const Value always = out_.boolean(true);
      function[phi].op = Op::select;
      function[phi].operand_count = 3;
      function[phi].args = {always, entry, entry};
    }
    function[id].kind = function[function[id].begin].op = Op::scope;
    function[id].hint = Hint::none;
  }

  Value leave(Value at) {
    const Instruction& jump = in_[at];
    const Construct& target = in_[jump.construct()];
    Frame& frame = frames_[target.depth];
    record(frame, jump.immediate);
    if (!frame.out || (frame.out == out_.current() && out_.function[frame.out].kind == Op::scope)) return end(target);
    out_.break_to(frame.out);
    return end_of_arm(at);
  }

  Value end(const Construct& construct) {
    Frame& frame = frames_[construct.depth];
    current_ = construct.parent;
    const std::size_t width = frame.phis.size() + frame.slots.size();
    Value condition;
    if (frame.out && is_worth_flattening(frame, width)) {
      condition = out_[out_.function[frame.out].begin].args[0];
      out_.dissolve_if();
    } else if (frame.out) {
      out_.end();
    }
    if (frame.row_count == 0) return end_of_arm(construct.end);
    for (std::size_t i = 0; i < width; ++i) {
      column_.clear();
      for (std::size_t row = 0; row < frame.row_count; ++row) column_.push_back(frame.rows[row * width + i]);
      if (frame.inverted) std::swap(column_.front(), column_.back());
      const Value merged = merge(frame, condition);
      (i < frame.phis.size() ? map_[frame.phis.first + i] : slots_[frame.slots[i - frame.phis.size()]]) = merged;
    }
    return {frame.phis.last};
  }

  /// The value that stands for `column_`. `condition` is that of an if that was flattened.
  Value merge(const Frame& frame, Value condition) {
    Value only;
    bool several = false;
    bool undefined = false;
    for (const Value value : column_) {
      if (out_[value].op == Op::undef) {
        undefined = true;
      } else {
        several |= only && only != value;
        only = value;
      }
    }
    if (!only) return column_[0];
    if (!several && (!undefined || condition || out_[only].is_placeless() || only < out_.function[frame.out].begin)) {
      return only;
    }
    if (condition) return out_.select(condition, column_[0], column_[1]);
    return out_.append({.op = Op::phi, .type = out_.type(only)}, column_);
  }

  bool is_worth_flattening(const Frame& frame, std::size_t width) const {
    const Construct& construct = out_.function[frame.out];
    if (construct.kind != Op::if_ || construct.hint == Hint::dont_flatten || frame.row_count != 2) return false;
    const std::uint32_t budget = construct.hint == Hint::flatten ? hinted_flatten_budget : flatten_budget;
    std::uint32_t cost = 0;
    for (Value at{construct.begin.index + 1}; at.index < out_.function.size(); ++at.index) {
      const Instruction& instruction = out_[at];
      if (instruction.is_placeless() || at == construct.middle) continue;
      const bool is_argument = instruction.op == Op::load && instruction.space == Space::push_constant &&
                               out_[instruction.args[0]].op == Op::constant;
      if (is_argument) continue;
      if (!has(instruction.op, trait::foldable) || ++cost > budget) return false;
    }
    if (cost == 0) return true;
    for (std::size_t i = 0; i < width; ++i) cost += frame.rows[i] != frame.rows[width + i] ? 1 : 0;
    return cost <= budget;
  }

  const Function& in_;
  SimplifyOptions options_;
  Emitter out_;
  Demotions demotions_;
  TexelTrimmer trimmer_;
  VariablePlan plan_;
  AccessMerger merger_;
  std::optional<UnrollPolicy> unrolling_;
  std::vector<Value> map_;                // by input value
  std::vector<std::uint8_t> is_settled_;  // by input value: its operands are all as before
  std::vector<Value> slots_;              // what each promoted element holds now
  std::vector<Frame> frames_;             // by depth in the input
  std::vector<Value> column_;
  ConstructId current_;  // of the input
  std::size_t recorded_ = 0;
  std::size_t copied_ = 0;  // by unrolling
  const char* failure_ = nullptr;
};

}  // namespace

Status simplify(Function& function, SimplifyOptions options) { return Simplifier{function, options}.run(function); }

}  // namespace gpuir::ssa::detail
