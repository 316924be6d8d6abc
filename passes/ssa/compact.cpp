#include "gpuir/passes/ssa/compact.hpp"

#include <array>
#include <vector>

#include "gpuir/passes/ssa/hoisting.hpp"
#include "gpuir/ssa/writer.hpp"

namespace gpuir::ssa::detail {
namespace {

/// Closing appends its phis past the end of the input, and links them to their constructs; `copy` puts them in place.
class Compactor {
 public:
  Compactor(Function&& function, CompactOptions options)
      : options_(options), size_(function.size()), owner_(size_), live_(size_, options.remove_dead ? 0 : 1) {
    in_.function = std::move(function);
  }

  Status run(Function& result) {
    survey();
    propagate();
    if (options_.hoist) hoist();
    if (options_.close && !close()) {
      return Error{ErrorCode::limit, "closing the kernel needs more than 4194304 phi operands"};
    }
    result = copy();
    return {};
  }

 private:
  struct Extent {
    std::uint32_t first_break = 0;
    Value added_phi{};  // the latest
    Value first_hoisted{};
    bool transparent = false;
  };

  struct AddedPhi {
    ConstructId construct;
    Value next_of_construct;
    Value next_of_value;
  };

  Function& function() { return in_.function; }

  void mark(Value value) {
    if (live_[value.index] != 0) return;
    live_[value.index] = 1;
    work_.push_back(value);
  }

  /// Finds the construct around each value, the breaks of each construct, and the roots of liveness.
  void survey() {
    const Function& in = function();
    std::uint32_t breaks = 0;
    extents_.reserve(in.constructs.size());
    for (const Construct& construct : in.constructs) {
      const bool idle = construct.kind == Op::scope && construct.breaks == 0 && in.phis(construct.end).empty();
      extents_.push_back({.first_break = breaks, .transparent = idle && options_.remove_dead});
      breaks += construct.breaks;
    }
    breaks_.resize(breaks);
    ConstructId current;
    for (const Value value : in.values()) {
      const Instruction& instruction = in[value];
      if (instruction.is_placeless()) continue;
      owner_[value.index] = current;
      if (has(instruction.op, trait::effect) || (instruction.flags & flag::volatile_) != 0) mark(value);
      if (!has(instruction.op, trait::control) || extents_[instruction.index].transparent) continue;
      const Construct& construct = in[instruction.construct()];
      if (instruction.op == Op::break_) {
        breaks_[extents_[instruction.index].first_break + instruction.immediate] = value;
      } else if (value == construct.begin) {
        current = instruction.construct();
        // A loop that is never left stays, or what follows it would become reachable.
        if (construct.kind == Op::loop && construct.breaks == 0) mark(value);
      } else if (value == construct.end) {
        current = owner_[construct.begin.index];
      }
    }
  }

  /// The marker that a phi of the input follows.
  Value marker_of(Value phi) {
    if (markers_.empty()) {
      markers_.resize(size_);
      for (const Construct& construct : function().constructs) {
        for (const Value marker : {construct.begin, construct.end}) {
          for (const Value other : function().phis(marker)) markers_[other.index] = marker;
        }
      }
    }
    return markers_[phi.index];
  }

  /// A construct is live with its first marker, which keeps the other markers and its breaks.
  void propagate() {
    const Function& in = function();
    while (!work_.empty()) {
      const Value value = work_.back();
      work_.pop_back();
      const Instruction& instruction = in[value];
      for (const Value operand : in.operands(instruction)) mark(operand);
      if (const ConstructId owner = owner_[value.index]) mark(in[owner].begin);
      if (instruction.op == Op::phi) mark(in[in[marker_of(value)].construct()].begin);
      if (!has(instruction.op, trait::control) || instruction.op == Op::break_) continue;
      const Construct& construct = in[instruction.construct()];
      live_[construct.end.index] = 1;
      if (construct.middle) live_[construct.middle.index] = 1;
      for (std::uint32_t i = 0; i < construct.breaks; ++i) mark(breaks_[extents_[instruction.index].first_break + i]);
    }
  }

  /// Gives the values that move their new owner, and links them to their loops.
  void hoist() {
    hoisted_to_ = plan_hoisting(function(), live_);
    next_hoisted_.resize(hoisted_to_.size());
    for (auto index = static_cast<std::uint32_t>(hoisted_to_.size()); index-- > 0;) {
      const ConstructId loop = hoisted_to_[index];
      if (!loop) continue;
      owner_[index] = owner_[function()[loop].begin.index];
      next_hoisted_[index] = std::exchange(extents_[loop.index].first_hoisted, Value{index});
    }
  }

  /// Where the edge for one operand of the phis at a construct's end starts; none if it is never taken.
  Value edge(ConstructId id, std::uint32_t operand) {
    const Construct& construct = function()[id];
    if (operand < construct.breaks) return breaks_[extents_[id.index].first_break + operand];
    if (construct.kind == Op::if_ && operand == 0) return construct.then_falls ? construct.middle : Value{};
    return construct.falls ? construct.end : Value{};
  }

  bool close() {
    for (Value value{0}; value.index < size_; ++value.index) {
      if (live_[value.index] == 0) continue;
      const bool is_phi = function()[value].op == Op::phi;
      for (std::uint32_t i = 0; i < function()[value].operand_count; ++i) {
        const Value operand = function().operands(value)[i];
        const Value position = is_phi ? position_of_phi_use(value, i) : value;
        if (!position || !escapes(owner_[operand.index], position)) continue;
        const Value closed = reach(operand, position);
        if (added_operands_ > limits::instructions) return false;
        function().operands(function()[value])[i] = closed;
      }
    }
    return true;
  }

  Value position_of_phi_use(Value phi, std::uint32_t operand) {
    const Instruction& marker = function()[marker_of(phi)];
    if (marker.op != Op::loop) return edge(marker.construct(), operand);
    return operand == 0 ? function()[marker.construct()].begin : function()[marker.construct()].end;
  }

  bool escapes(ConstructId owner, Value position) { return owner && function()[owner].end < position; }

  /// `value` as it is known at `position`: itself, or a phi of the outermost construct that it has left by then.
  /// It dominates that position, and so every edge into the end of that construct.
  Value reach(Value value, Value position) {
    ConstructId left;
    for (ConstructId id = owner_[value.index]; escapes(id, position); id = owner_[function()[id].begin.index])
      left = id;
    if (!left || added_operands_ > limits::instructions) return value;
    if (latest_phi_.empty()) latest_phi_.resize(size_);
    for (Value phi = latest_phi_[value.index]; phi; phi = added(phi).next_of_value) {
      if (added(phi).construct == left) return phi;
    }
    const Construct& construct = function()[left];
    const std::uint32_t count = construct.kind == Op::if_ ? 2 : construct.arrivals();
    const Type type = function().type(value);
    const std::size_t first = operands_.size();
    for (std::uint32_t i = 0; i < count; ++i) {
      const Value start = edge(left, i);
      const Value operand = start ? reach(value, start) : undef(type);
      operands_.push_back(operand);
    }
    added_operands_ += count;
    in_.place = function()[value].place;
    const Value phi = in_.append({.op = Op::phi, .type = type}, std::span{operands_}.subspan(first));
    operands_.resize(first);
    added_.push_back({left, extents_[left.index].added_phi, latest_phi_[value.index]});
    return extents_[left.index].added_phi = latest_phi_[value.index] = phi;
  }

  Value undef(Type type) {
    Value& value = undefs_[static_cast<std::size_t>(type)];
    if (!value) {
      value = in_.append({.op = Op::undef, .type = type});
      added_.emplace_back();
    }
    return value;
  }

  const AddedPhi& added(Value phi) const { return added_[phi.index - size_]; }

  Function copy() {
    Function& in = function();
    Writer out;
    out.function.interface = std::move(in.interface);
    out.function.variables = std::move(in.variables);
    out.function.places = in.places;
    out.function.instructions.reserve(in.size());
    out.function.constructs.reserve(in.constructs.size());
    std::vector<Value> renamed(in.size());
    std::vector<ConstructId> constructs(in.constructs.size());
    const auto append = [&](Value value) {
      const Instruction& instruction = in[value];
      out.place = instruction.place;
      const bool pooled = instruction.operand_count > Instruction::inline_operands;
      renamed[value.index] = pooled ? out.append(instruction, in.operands(instruction)) : out.append(instruction);
    };
    for (const Value value : in.values()) {
      if ((value.index >= size_ || live_[value.index] != 0) && in[value].is_placeless()) append(value);
    }
    for (Value value{0}; value.index < size_; ++value.index) {
      const Instruction& instruction = in[value];
      if (live_[value.index] == 0 || instruction.is_placeless()) continue;
      if (!has(instruction.op, trait::control)) {
        if (hoisted_to_.empty() || !hoisted_to_[value.index]) append(value);
        continue;
      }
      const Construct& construct = in[instruction.construct()];
      for (Value moved = std::exchange(extents_[instruction.index].first_hoisted, {}); moved;
           moved = next_hoisted_[moved.index]) {
        append(moved);
      }
      out.place = instruction.place;
      if (value == construct.begin) {
        constructs[instruction.index] = out.begin(construct.kind, construct.hint, instruction.args[0]);
      } else if (value == construct.middle) {
        out.begin_else();
      } else if (value == construct.end) {
        out.end();
        for (Value phi = extents_[instruction.index].added_phi; phi; phi = added(phi).next_of_construct) append(phi);
      } else {
        out.break_to(constructs[instruction.index]);
      }
    }
    for (Instruction& instruction : out.function.instructions) {
      for (Value& operand : out.function.operands(instruction)) operand = renamed[operand.index];
    }
    return std::move(out.function);
  }

  CompactOptions options_;
  Writer in_;
  std::uint32_t size_;              // of the input
  std::vector<ConstructId> owner_;  // by value: the innermost construct around it that stays
  std::vector<std::uint8_t> live_;
  std::vector<Value> markers_;           // by phi
  std::vector<Value> latest_phi_;        // by value: the last phi that was added for it
  std::vector<Extent> extents_;          // by construct
  std::vector<ConstructId> hoisted_to_;  // by value, or empty
  std::vector<Value> next_hoisted_;
  std::vector<Value> breaks_;
  std::vector<Value> work_;
  std::vector<Value> operands_;
  std::vector<AddedPhi> added_;
  std::array<Value, 6> undefs_{};
  std::size_t added_operands_ = 0;
};

}  // namespace

Status compact(Function& function, CompactOptions options) {
  return Compactor{std::move(function), options}.run(function);
}

}  // namespace gpuir::ssa::detail
