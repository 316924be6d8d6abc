// The hardware parks and wakes fibers by itself, and always runs those at the lowest address. So the blocks keep the
// order of the source, and a loop has one back edge. An if always gets both arms, so that every edge has a place for
// copies; those that stay empty go after allocation.
#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

/// The ballot that `condition` compares with zero, as `prepare` spells that on two words; or none.
ssa::Value tested_ballot(const ssa::Function& function, const ssa::Instruction& condition) {
  using ssa::Op;
  if ((condition.op != Op::eq && condition.op != Op::ne) || function.constant(condition.args[1]) != 0) return {};
  const ssa::Instruction& both = function[condition.args[0]];
  if (both.op != Op::or_ || both.type != ssa::Type::b32) return {};
  const ssa::Instruction& low = function[both.args[0]];
  const ssa::Instruction& high = function[both.args[1]];
  const bool is_whole = low.op == Op::trunc && high.op == Op::high && low.args[0] == high.args[0];
  return is_whole && function[low.args[0]].op == Op::ballot ? low.args[0] : ssa::Value{};
}

}  // namespace

void ControlFlow::select(ssa::Value marker) {
  const ssa::Instruction& instruction = s_.function[marker];
  const ssa::Construct& construct = s_.function[instruction.construct()];
  switch (instruction.op) {
    case ssa::Op::if_: return begin_if(marker);
    case ssa::Op::else_: return begin_else(construct);
    case ssa::Op::scope: open(construct); return s_.open_arm();
    case ssa::Op::loop: return begin_loop(construct);
    case ssa::Op::break_: return leave(construct, instruction.immediate, true);
    default: return end(construct);
  }
}

void ControlFlow::finish() {
  if (!is_reachable_) s_.block = s_.program.add_block();
}

ControlFlow::Frame& ControlFlow::open(const ssa::Construct& construct) {
  if (construct.depth >= frames_.size()) frames_.resize(construct.depth + 1);
  Frame& frame = frames_[construct.depth];
  frame.arrivals.clear();
  frame.rows.clear();
  return frame;
}

void ControlFlow::begin_if(ssa::Value marker) {
  Frame& frame = open(s_.function[s_.function[marker].construct()]);
  frame.branch = &branch_unless(s_.function[marker].args[0]);
  if (!s_.divergent[marker]) frame.branch->promises = promise::uniform;
  frame.was_helper = s_.is_helper;
  frame.head = std::exchange(s_.block, s_.program.add_block());
  connect(s_.program, frame.head, s_.block);
  s_.open_arm();
}

/// Its target is yet to be filled in.
Instruction& ControlFlow::branch_unless(ssa::Value condition) {
  const auto predicate = [&](ssa::Value value, bool wanted) {
    const Truth truth = s_.truth(value);
    return negated(s_.predicate(truth.boolean), truth.is_inverted == wanted);
  };
  bool taken_on = false;
  for (; s_.function[condition].op == ssa::Op::not_; taken_on = !taken_on) condition = s_.function[condition].args[0];
  const ssa::Instruction& test = s_.function[condition];
  if ((test.op == ssa::Op::and_ || test.op == ssa::Op::or_) && s_.has_one_use(condition)) {
    const Operand first = predicate(test.args[0], taken_on);
    const Operand second = predicate(test.args[1], taken_on);
    return s_.emit((test.op == ssa::Op::and_) == taken_on ? Opcode::braa : Opcode::brao, {}, {first, second, {}});
  }
  // In another block, other fibers may be active.
  if (const ssa::Value ballot = tested_ballot(s_.function, test); ballot && s_.is_in_this_block(ballot)) {
    const bool on_any = (test.op == ssa::Op::ne) == taken_on;
    return s_.emit(on_any ? Opcode::bany : Opcode::ball, {}, {predicate(s_.function[ballot].args[0], on_any), {}});
  }
  return s_.emit(Opcode::br, {}, {predicate(condition, taken_on), {}});
}

void ControlFlow::begin_else(const ssa::Construct& construct) {
  if (is_reachable_) leave(construct, 0, true);
  s_.close_arm();
  s_.open_arm();
  const Frame& frame = frames_[construct.depth];
  s_.block = s_.program.add_block();
  frame.branch->operands().back() = Operand::label(s_.block);
  connect(s_.program, frame.head, s_.block);
  s_.is_helper = frame.was_helper;
  is_reachable_ = true;
}

void ControlFlow::begin_loop(const ssa::Construct& construct) {
  Frame& frame = open(construct);
  const ssa::ValueRange phis = s_.function.phis(construct.begin);
  row_.clear();
  collect(phis, 0, row_);
  frame.head = s_.program.add_block();
  connect(s_.program, std::exchange(s_.block, frame.head), frame.head);
  row_.resize(row_.size() * 2);
  make_phis(phis, row_, 2);
  s_.open_arm();
}

void ControlFlow::repeat(const ssa::Construct& construct) {
  const BlockId head = frames_[construct.depth].head;
  row_.clear();
  collect(s_.function.phis(construct.begin), 1, row_);
  for (std::size_t i = 0; i < row_.size(); ++i) s_.program[head].instructions[i]->operand(1) = row_[i];
  s_.emit(Opcode::jump, {}, {Operand::label(head)});
  connect(s_.program, s_.block, head);
}

void ControlFlow::leave(const ssa::Construct& target, std::uint32_t operand, bool jumps) {
  Frame& frame = frames_[target.depth];
  collect(s_.function.phis(target.end), operand, frame.rows);
  frame.arrivals.push_back({s_.block, jumps ? &s_.emit(Opcode::jump, {}, {Operand{}}) : nullptr});
  is_reachable_ = false;
}

// Any other phi with one operand stays. It keeps later passes from putting a shared register in its place, which the
// wave may overwrite while the fibers that need it are parked.
void ControlFlow::end(const ssa::Construct& construct) {
  const ssa::ValueRange phis = s_.function.phis(construct.end);
  if (construct.kind == ssa::Op::if_ && !construct.then_falls && is_reachable_) {
    for (const ssa::Value phi : phis) {
      const ssa::Value source = s_.function[phi].args[1];
      const Operand zero = immediate(0, is_narrow(s_.function.type(phi)));
      const bool is_undefined = s_.function[source].op == ssa::Op::undef;
      s_.define(phi, is_undefined ? Words{zero, zero} : Words{s_.word(source), s_.words(source)[1]});
    }
    return s_.close_arm();
  }
  if (is_reachable_ && construct.kind == ssa::Op::loop) {
    repeat(construct);
  } else if (is_reachable_) {
    leave(construct, construct.kind == ssa::Op::if_ ? 1 : construct.breaks, false);
  }
  s_.close_arm();
  const Frame& frame = frames_[construct.depth];
  is_reachable_ = !frame.arrivals.empty();
  if (!is_reachable_) return;
  s_.block = s_.program.add_block();
  for (const auto [from, jump] : frame.arrivals) {
    if (jump != nullptr) jump->operand(0) = Operand::label(s_.block);
    connect(s_.program, from, s_.block);
  }
  make_phis(phis, frame.rows, frame.arrivals.size());
}

void ControlFlow::collect(ssa::ValueRange phis, std::uint32_t operand, std::vector<Operand>& row) {
  for (const ssa::Value phi : phis) {
    for (unsigned i = 0; i < word_count(s_.function.type(phi)); ++i) {
      row.push_back(s_.in_own_register(s_.word(s_.function.operands(phi)[operand], i)));
    }
  }
  if (carries_helpers()) row.push_back(s_.in_own_register(s_.is_helper));
}

void ControlFlow::make_phis(ssa::ValueRange phis, std::span<const Operand> rows, std::size_t row_count) {
  const std::size_t width = rows.size() / row_count;
  std::size_t column = 0;
  const auto merge_column = [&](ssa::Type type) {
    Instruction* const merge = s_.program.make(Opcode::p_phi, 1, row_count);
    merge->origin = s_.origin;
    merge->promises = type == ssa::Type::b1 ? promise::boolean : 0;
    for (std::size_t row = 0; row < row_count; ++row) merge->operand(row) = rows[row * width + column];
    ++column;
    return s_.program[s_.block].instructions.emplace_back(merge)->definition(0) = s_.fresh(word_class(type));
  };
  for (const ssa::Value phi : phis) {
    const ssa::Type type = s_.function.type(phi);
    Words words;
    for (unsigned i = 0; i < word_count(type); ++i) words[i] = merge_column(type);
    s_.define(phi, words);
  }
  if (carries_helpers()) s_.is_helper = merge_column(ssa::Type::b1);
}

}  // namespace gpuir::ir3::detail
