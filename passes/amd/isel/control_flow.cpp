#include "gpuir/passes/amd/isel/control_flow.hpp"

#include <algorithm>

namespace gpuir::amd::detail {
namespace {

using ssa::Op;

bool has_empty_else(const ssa::Construct& construct) { return construct.middle.index + 1 == construct.end.index; }

}  // namespace

ControlFlow::ControlFlow(Selection& selection)
    : s_(selection),
      outermost_target_(selection.function.constructs.size(), UINT32_MAX),
      homes_(selection.function.size()) {
  const ssa::Function& function = s_.function;
  std::uint32_t deepest = 0;
  ssa::ConstructId current;
  for (const ssa::Value value : function.values()) {
    const ssa::Instruction& marker = function[value];
    if (!ssa::has(marker.op, ssa::trait::control) || marker.op == Op::else_) continue;
    const ssa::Construct& construct = function[marker.construct()];
    if (marker.op == Op::break_) {
      std::uint32_t& outermost = outermost_target_[current.index];
      if (s_.divergent[value]) outermost = std::min(outermost, construct.depth);
    } else if (value == construct.begin) {
      current = marker.construct();
      deepest = std::max(deepest, construct.depth);
    } else {
      current = construct.parent;
      if (!current) continue;
      std::uint32_t& outermost = outermost_target_[current.index];
      outermost = std::min(outermost, outermost_target_[marker.index]);
    }
  }
  frames_.reserve(deepest + 1);
  const auto [x, y, z] = function.interface.workgroup_size;
  s_.has_all_lanes = fills_waves_ =
      function.interface.stage == ssa::Stage::compute && x * y * z % lane_count(s_.program.wave()) == 0;
  s_.arm_end = function.size();
}

void ControlFlow::select(ssa::Value marker) {
  follow(marker);
  const ssa::Construct* const inner = frames_.empty() ? nullptr : frames_.back().construct;
  s_.arm_end = inner == nullptr ? s_.function.size()
                                : (inner->kind == Op::if_ && marker < inner->middle ? inner->middle : inner->end).index;
  s_.has_all_lanes =
      fills_waves_ && (frames_.empty() || (!frames_.back().is_masked && frames_.back().outer_masked == nullptr));
}

void ControlFlow::follow(ssa::Value marker) {
  switch (s_.function[marker].op) {
    case Op::if_: return begin_if(marker);
    case Op::else_: return begin_else(frames_.back());
    case Op::end_if: return end_if(frames_.back());
    case Op::scope: open(marker); return;
    case Op::end_scope: return end_scope(frames_.back());
    case Op::loop: return begin_loop(marker);
    case Op::end_loop: return end_loop(frames_.back());
    default: return select_break(marker);
  }
}

void ControlFlow::finish() {
  if (std::exchange(is_reachable_, false)) s_.emit(Opcode::s_endpgm, {});
}

void ControlFlow::exit_if(Opcode branch_opcode, const Operand& condition) {
  branch(exits_, branch_opcode, condition);
  continue_from(s_.block);
}

bool ControlFlow::begin_exit() {
  meet(exits_, Frame{});
  return is_reachable_;
}

void ControlFlow::follow_live_lanes(const Operand& lanes, bool changes) {
  variables_.push_back({lanes, s_.mask_class()});
  live_lanes_change_ = changes;
}

ControlFlow::Frame& ControlFlow::open(ssa::Value marker) {
  const ssa::ConstructId id = s_.function[marker].construct();
  const ssa::Construct& construct = s_.function[id];
  Frame* const parent = frames_.empty() ? nullptr : &frames_.back();
  Frame& frame = frames_.emplace_back(Frame{
      .construct = &construct,
      .is_masked = s_.divergent[marker],
      .has_escapes = outermost_target_[id.index] < construct.depth,
      .outer_masked = parent == nullptr || parent->is_masked ? parent : parent->outer_masked,
  });
  declare_variables(frame);
  if (frame.is_masked && !frame.has_escapes && construct.kind != Op::if_) {
    frame.entry_lanes = result(s_.on_masks(mask::move, {s_.exec()}));
  }
  return frame;
}

void ControlFlow::begin_if(ssa::Value marker) {
  Frame& frame = open(marker);
  frame.header = s_.block;
  // With no else arm, the lanes that skip the other one go straight to the end.
  if (has_empty_else(*frame.construct)) arrive(frame, 1);

  const ssa::Value condition = s_.function[marker].args[0];
  if (frame.is_masked) {
    const Operand lanes = s_.as_mask(condition);
    end_logical();
    frame.entry_lanes = result(s_.on_masks(mask::narrow_exec, {lanes}));
    if (frame.has_escapes) frame.else_lanes = result(s_.on_masks(mask::differ, {frame.entry_lanes, s_.exec()}));
    skip_if_no_lanes(frame);
  } else {
    bool inverted = false;
    const Operand flag = s_.as_flag(strip_not(s_.function, condition, inverted));
    branch(frame.jumps, inverted ? Opcode::s_cbranch_scc1 : Opcode::s_cbranch_scc0, flag);
  }
  continue_from(frame.header);
}

void ControlFlow::skip_if_no_lanes(Frame& frame) {
  branch(frame.jumps, Opcode::s_cbranch_execz);
  const ssa::Hint hint = frame.construct->hint;
  if (hint == ssa::Hint::dont_flatten) return;
  s_.program[s_.block].instructions.back()->promises =
      promise::skippable | (hint == ssa::Hint::flatten ? promise::flatten : 0);
}

void ControlFlow::begin_else(Frame& frame) {
  const ssa::Construct& construct = *frame.construct;
  if (construct.then_falls) {
    arrive(frame, 0);
    if (frame.is_masked || has_empty_else(construct)) {
      fall(frame.jumps);
    } else {
      branch(frame.to_end, Opcode::s_branch);
    }
  }
  if (has_empty_else(construct)) return;

  meet(frame.jumps, frame);
  if (frame.is_masked) {
    if (frame.has_escapes && construct.then_falls) frame.then_survivors = result(s_.on_masks(mask::move, {s_.exec()}));
    if (frame.lost_lanes) {
      s_.set_exec(mask::move, {frame.else_lanes});
    } else {
      s_.set_exec(mask::without, {frame.entry_lanes, s_.exec()});
    }
    skip_if_no_lanes(frame);
    continue_from(frame.header);
  } else {
    s_.program.add_edge(Flow::logical, frame.header, s_.block);
    frame.jumps = std::move(frame.to_end);
  }
  frame.in_else = true;
}

void ControlFlow::end_if(Frame& frame) {
  const ssa::Construct& construct = *frame.construct;
  if (frame.in_else && construct.falls) {
    arrive(frame, 1);
    fall(frame.jumps);
  }
  meet(frame.jumps, frame);
  make_phis(frame);
  if (!frame.is_masked) return close(frame);

  if (!frame.has_escapes) {
    s_.set_exec(mask::move, {frame.entry_lanes});
  } else if (!frame.in_else && !construct.then_falls && !frame.lost_lanes) {
    s_.set_exec(mask::without, {frame.entry_lanes, s_.exec()});
  } else if (!frame.in_else || construct.then_falls) {
    // `exec` holds the survivors of the last arm, if it can have any.
    const Operand& waiting = frame.in_else ? frame.then_survivors : frame.else_lanes;
    if (frame.in_else ? construct.falls : construct.then_falls) {
      s_.set_exec(mask::either, {s_.exec(), waiting});
    } else {
      s_.set_exec(mask::move, {waiting});
    }
  }
  close(frame);
}

void ControlFlow::begin_loop(ssa::Value marker) {
  Frame& frame = open(marker);
  begin_loop_phis(frame);
  frame.header = s_.block;
}

void ControlFlow::end_loop(Frame& frame) {
  end_loop_phis(frame);
  s_.emit(Opcode::s_branch, {Operand::label(frame.header)});
  s_.program.add_edge(Flow::logical, s_.block, frame.header);
  s_.program.add_edge(Flow::linear, s_.block, frame.header);
  is_reachable_ = false;
  end_scope(frame);
}

void ControlFlow::end_scope(Frame& frame) {
  if (is_reachable_) {
    arrive(frame, frame.construct->breaks);
    fall(frame.jumps);
  }
  meet(frame.jumps, frame);
  make_phis(frame);
  if (frame.is_masked && !frame.has_escapes) {
    s_.set_exec(mask::move, {frame.entry_lanes});
  } else if (frame.is_masked && !is_zero(variables_[frame.first_variable].value)) {
    s_.set_exec(mask::either, {s_.exec(), variables_[frame.first_variable].value});
  }
  close(frame);
}

void ControlFlow::select_break(ssa::Value marker) {
  const ssa::Instruction& instruction = s_.function[marker];
  Frame& target = frames_[s_.function[instruction.construct()].depth];
  arrive(target, instruction.immediate);
  Frame* const nearest = frames_.back().is_masked ? &frames_.back() : frames_.back().outer_masked;
  if (!s_.divergent[marker] || nearest == &target) return branch(target.jumps, Opcode::s_branch);

  end_logical();
  if (target.has_escapes) {
    Operand& parked = variables_[target.first_variable].value;
    parked =
        result(is_zero(parked) ? s_.on_masks(mask::move, {s_.exec()}) : s_.on_masks(mask::either, {parked, s_.exec()}));
  }
  leave_without_lanes(*nearest);
}

// After a masked construct that lanes escape from, none may be left, or none can be.
void ControlFlow::close(Frame& frame) {
  Frame* const outer = frame.is_masked && frame.has_escapes ? frame.outer_masked : nullptr;
  const bool has_lanes = !frame.arrivals.empty();
  variables_.resize(frame.first_variable);
  frames_.pop_back();
  if (!is_reachable_) return;
  if (outer == nullptr) {
    // Arms that never end leave a block that only the graph reaches.
    if (!has_lanes) finish();
    return;
  }
  outer->lost_lanes = true;
  if (!has_lanes) return leave_without_lanes(*outer);
  branch(outer->jumps, Opcode::s_cbranch_execz);
  continue_from(s_.block);
}

// Clears `exec`, unless the place that the wave goes to does not ask which lanes got there.
void ControlFlow::leave_without_lanes(Frame& frame) {
  const ssa::Construct& construct = *frame.construct;
  bool needs_survivors = frame.has_escapes;
  if (construct.kind == Op::if_) {
    needs_survivors = frame.in_else ? construct.falls : construct.then_falls;
  }
  if (needs_survivors) {
    s_.set_exec(mask::move, {s_.no_lanes()});
    frame.lost_lanes = true;
  }
  branch(frame.jumps, Opcode::s_branch);
}

void ControlFlow::branch(std::vector<Jump>& jumps, Opcode opcode, const Operand& condition) {
  Instruction& instruction = condition.is_none() ? s_.emit(opcode, {}) : s_.emit(opcode, {Operand{}, condition});
  jumps.push_back(departure(&instruction.operand(0)));
  is_reachable_ = opcode != Opcode::s_branch;
}

void ControlFlow::fall(std::vector<Jump>& jumps) {
  jumps.push_back(departure(nullptr));
  is_reachable_ = false;
}

void ControlFlow::continue_from(BlockId logical_predecessor) {
  const BlockId next = s_.program.add_block();
  s_.program.add_edge(Flow::linear, s_.block, next);
  s_.program.add_edge(Flow::logical, logical_predecessor, next);
  s_.block = next;
}

void ControlFlow::end_logical() { s_.pseudo(Opcode::p_logical_end, 0, 0); }

}  // namespace gpuir::amd::detail
