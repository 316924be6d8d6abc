// Turns SPIR-V's structured control flow into markers, and inlines calls.
//
// A region is a chain of blocks that ends by falling into its `follow` block. A block that an open construct ends in is
// pending: a branch to it falls through if it is the follow, and is a break otherwise. The scope for such breaks opens
// only when the region first nests something, so that a loop's test stays outside the scope of its `continue`.
// An OpPhi is a variable, set on each edge.
#include <utility>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;
using ssa::Hint;

/// How many early exits of a region put its remainder into an else arm, before the rest become breaks.
constexpr std::uint32_t max_else_chain = 8;

bool is_terminator(spv::Op op) {
  return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation || op == OpEmitMeshTasksEXT ||
         op == OpIgnoreIntersectionKHR || op == OpTerminateRayKHR;
}

bool is_line(spv::Op op) { return op == OpLine || op == OpNoLine || op == OpNop; }

Hint hint(std::uint32_t control, Hint first_bit, Hint second_bit) {
  if ((control & 2U) != 0) return second_bit;
  return (control & 1U) != 0 ? first_bit : Hint::none;
}

[[noreturn]] void unstructured(Words in, const char* why) { in.fail("the control flow is not structured: {}", why); }

}  // namespace

struct Translator::Case {
  Block* target = nullptr;
  std::vector<std::uint64_t> literals{};
  bool is_default = false;
  bool is_fallen_into = false;
  const Case* falls_into = nullptr;
};

void Translator::read_functions(std::uint32_t position) {
  while (position < module_.end_position()) {
    const Words in = module_.at(position);
    if (in.op() != OpFunction && !is_line(in.op()) && in.op() != OpExtInst)
      in.fail("it cannot stand between functions");
    position = in.op() == OpFunction ? read_function(in) : in.next();
  }
}

std::uint32_t Translator::read_function(Words header) {
  const auto index = static_cast<std::uint32_t>(routines_.size());
  module_.define(header, 2, Role::function).index = index;
  routines_.push_back({.position = header.position(), .first_block = static_cast<std::uint32_t>(blocks_.size())});
  bool in_block = false;
  for (std::uint32_t position = header.next(); position < module_.end_position();) {
    const Words in = module_.at(position);
    const spv::Op op = in.op();
    if (op == OpLabel || op == OpFunctionEnd) {
      if (in_block) in.fail("the block before it has no terminator");
      routines_.back().end_block = static_cast<std::uint32_t>(blocks_.size());
      if (op == OpFunctionEnd) return in.next();
      module_.define(in, 1, Role::block).index = routines_.back().end_block;
      blocks_.push_back({.label = position, .function = index});
      in_block = true;
    } else if (!in_block) {
      const bool is_parameter = op == OpFunctionParameter && blocks_.size() == routines_.back().first_block;
      if (!is_parameter && !is_line(op) && op != OpExtInst) in.fail("it stands outside a block");
    } else if (is_terminator(op)) {
      blocks_.back().terminator = position;
      in_block = false;
    } else if (blocks_.back().merge != 0 && !is_line(op)) {
      in.fail("a merge instruction must be followed by a branch");
    } else if (op == OpSelectionMerge || op == OpLoopMerge) {
      blocks_.back().merge = position;
    }
    position = in.next();
  }
  header.fail("the module ends inside this function");
}

/// `in` is an OpFunctionCall or the OpEntryPoint, and `callee` the word that names the function.
void Translator::call(Words in, std::uint32_t callee) {
  const std::uint32_t index = module_.entry(in, callee, Role::function, "a function").index;
  Routine& routine = routines_[index];
  if (routine.active) in.fail("%{} calls itself, and shaders cannot recurse", in[callee]);
  if (routine.first_block == routine.end_block) in.unsupported("%{} has no body; link the module first", in[callee]);
  charge(in, routine.end_block - routine.first_block);
  for (std::uint32_t i = routine.first_block; i < routine.end_block; ++i) blocks_[i].state = {};
  bind_parameters(in, routine);

  const Words header = module_.at(routine.position);
  Block exit{.state = {.pending = true, .breakable = true}};
  Call inner{.routine = index, .exit = &exit};
  if (in.op() == OpFunctionCall && in[1] != header[1]) in.fail("its type is not the one that the function returns");
  if (module_.type(header, 1).kind != Kind::void_) {
    if (in.op() != OpFunctionCall) in.fail("an entry point must return void");
    inner.result = new_variable(in, data_type(header, 1));
    store_undefined(in, inner.result);
  }
  const Call outer = std::exchange(call_, inner);
  routine.active = true;
  run_region(&blocks_[routine.first_block], exit);
  routine.active = false;
  call_ = outer;
  if (inner.result.type == nullptr || !out_.reachable()) return;
  const std::uint32_t first = pool_size();
  load(in, inner.result);
  define(in, first);
}

void Translator::bind_parameters(Words in, const Routine& routine) {
  std::uint32_t argument = in.op() == OpFunctionCall ? 4 : in.size();
  for (Words parameter = module_.at(module_.at(routine.position).next()); parameter.op() != OpLabel;
       parameter = module_.at(parameter.next())) {
    charge(in, 1);
    if (parameter.op() != OpFunctionParameter) continue;
    const TypeInfo& type = module_.type(parameter, 1);
    if (type.kind == Kind::pointer && !type.is_data) {
      define(parameter, pointer(in, argument++));
    } else if (type.kind == Kind::opaque) {
      define(parameter, handle(in, argument++, Handle::has_any));
    } else {
      define(parameter, object(in, argument++, type).first);
    }
  }
  if (argument != in.size()) in.fail("it has more arguments than the function has parameters");
}

Block& Translator::block(Words in, std::uint32_t index) {
  Block& found = blocks_[module_.entry(in, index, Role::block, "a label").index];
  if (found.function != call_.routine) in.fail("%{} is a block of another function", in[index]);
  return found;
}

template <class Visit>
void Translator::for_each_phi(Block& block, Visit visit) {
  if (block.label == 0) return;  // The exit of a call.
  const bool is_new = !std::exchange(block.state.has_phi_variables, true);
  if (is_new) block.state.first_phi_variable = static_cast<std::uint32_t>(out_.function.variables.size());
  std::uint32_t column = block.state.first_phi_variable;
  for (Words in = module_.at(module_.at(block.label).next());; in = module_.at(in.next())) {
    const bool is_debug = in.op() == OpExtInst && module_.entry(in, 3).role == Role::ignored_set;
    if (in.op() != OpPhi && !is_line(in.op()) && !is_debug) return;
    charge(in, in.size());
    if (in.op() != OpPhi) continue;
    const TypeInfo& type = data_type(in, 1);
    visit(in, is_new ? new_variable(in, type) : variable_at(type, column));
    column += type.columns;
  }
}

/// Shows promotion that the phis' variables carry nothing into the construct that is about to begin.
void Translator::forget_phis(Block& block) {
  for_each_phi(block, [this](Words in, const Pointer& variable) { store_undefined(in, variable); });
}

Block& Translator::open_target(Words in, std::uint32_t index, bool breakable) {
  Block& target = block(in, index);
  if (target.state.pending || target.state.visited)
    unstructured(in, "its merge or continue block belongs to another construct");
  target.state.pending = true;
  target.state.breakable = breakable;
  forget_phis(target);
  return target;
}

Block* Translator::leave_merge(Block& merge) {
  merge.state.pending = false;
  merge.state.breakable = false;
  merge.state.exit = {};
  return out_.reachable() ? &merge : nullptr;
}

void Translator::open_exit(Block& target) {
  if (!target.state.exit) target.state.exit = out_.begin(Op::scope);
}

bool Translator::may_nest(Region region) const { return out_.depth() - region.depth < max_else_chain; }

void Translator::run_region(Block* first, Block& follow, bool in_loop_header) {
  if (first == nullptr) return;
  if (++nesting_ > ssa::limits::nesting)
    module_.at(first->label).exceeded("constructs and calls are nested more than 1024 deep");
  const Region region{&follow, out_.depth()};
  const ssa::ConstructId outer_exit = follow.state.exit;
  for (Block* block = first; block != nullptr; in_loop_header = false) block = step(*block, region, in_loop_header);
  while (out_.depth() > region.depth) out_.end();
  follow.state.exit = outer_exit;
  --nesting_;
}

/// Translates one block, or one whole construct, and gives the region's next block.
Block* Translator::step(Block& block, Region region, bool in_loop_header) {
  const bool is_header = block.merge != 0 && !in_loop_header;
  Block& follow = *region.follow;
  if (!in_loop_header && std::exchange(block.state.visited, true)) {
    unstructured(module_.at(block.label),
                 "paths join in this block, but it is no merge block or loop header for them; a loop that can be "
                 "entered elsewhere is irreducible");
  }
  if (is_header && module_.at(block.merge).op() == OpLoopMerge) {
    if (follow.state.breakable) open_exit(follow);
    return loop(block);
  }
  if (!translate_body(block)) return nullptr;
  const Words in = module_.at(block.terminator);
  out_.place = 4 * in.position();
  if (is_header) {
    if (in.op() != OpBranchConditional && in.op() != OpSwitch) in.fail("it cannot follow OpSelectionMerge");
    if (follow.state.breakable) open_exit(follow);
    return in.op() == OpSwitch ? switch_(block) : selection(block, region);
  }
  switch (in.op()) {
    case OpBranch: return branch(block, this->block(in, 1), follow);
    case OpBranchConditional: return branch_conditional(block, region);
    case OpSwitch: unstructured(in, "a switch needs OpSelectionMerge");
    case OpReturnValue:
      if (call_.result.type == nullptr) in.fail("the function returns void");
      store(in, call_.result, object(in, 1, *call_.result.type).first);
      return branch(block, *call_.exit, follow);
    case OpReturn:
      if (call_.result.type != nullptr) in.fail("the function must return a value");
      [[fallthrough]];
    case OpUnreachable: return branch(block, *call_.exit, follow);
    case OpKill:
    case OpTerminateInvocation: discard(in); return nullptr;
    default: in.fail("it cannot end a block in this stage");
  }
}

/// False if a call in the block never returns.
bool Translator::translate_body(Block& block) {
  const std::uint32_t end = block.merge != 0 ? block.merge : block.terminator;
  std::uint32_t position = module_.at(block.label).next();
  for_each_phi(block, [&](Words in, const Pointer& variable) {
    out_.place = 4 * in.position();
    const std::uint32_t first = pool_size();
    load(in, variable);
    define(in, first);
    position = in.next();
  });
  while (position < end && out_.reachable()) {
    const Words in = module_.at(position);
    out_.place = 4 * position;
    charge(in, 1);
    translate_instruction(in);
    position = in.next();
  }
  return out_.reachable();
}

void Translator::translate_instruction(Words in) {
  out_.float_flags = is_precise_ ? ssa::flag::precise : 0;
  if (translate_memory(in) || translate_arithmetic(in) || translate_composite(in) || translate_subgroup(in) ||
      translate_cooperative(in) || translate_image(in) || translate_fragment(in))
    return;
  switch (in.op()) {
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: return extended_instruction(in);
    case OpFunctionCall: return call(in, 3);
    case OpPhi: in.fail("it must stand at the start of its block");
    case OpLine:
    case OpNoLine:
    case OpNop:
    case OpAssumeTrueKHR: return;
    default: in.unsupported("this instruction is not supported");
  }
}

/// Gives `to` if the region goes on there.
Block* Translator::branch(Block& from, Block& to, Block& follow) {
  const std::uint32_t label = module_.at(from.label)[1];
  for_each_phi(to, [&](Words in, const Pointer& variable) {
    std::uint32_t i = 4;
    while (i < in.size() && in[i] != label) i += 2;
    if (i >= in.size()) in.fail("it has no value for the edge from %{}", label);
    store(in, variable, object(in, i - 1, *variable.type).first);
  });
  if (!to.state.pending) return &to;
  if (&to == &follow) return nullptr;
  if (!to.state.exit) unstructured(module_.at(from.terminator), "this branch cannot leave its construct that way");
  out_.break_to(to.state.exit);
  return nullptr;
}

/// A conditional branch with no merge block: one side leaves the region.
Block* Translator::branch_conditional(Block& from, Region region) {
  const Words in = module_.at(from.terminator);
  Block& follow = *region.follow;
  Value condition = scalar(in, 1, Kind::boolean);
  Block* leaving = &block(in, 2);
  Block* staying = &block(in, 3);
  if (leaving == staying || out_[condition].is_placeless()) {
    return branch(from, out_[condition].constant_bits() != 0 ? *leaving : *staying, follow);
  }
  if (!leaving->state.pending || (staying->state.pending && leaving == &follow)) {
    std::swap(leaving, staying);
    condition = out_.op(Op::not_, condition);
  }
  if (!leaving->state.pending) unstructured(in, "a branch that goes two ways needs a merge block");
  const bool nests = leaving == &follow && may_nest(region);
  if (leaving == &follow && !nests) open_exit(follow);
  out_.begin(Op::if_, Hint::none, condition);
  branch(from, *leaving, follow);
  if (nests) {
    out_.begin_else();
  } else {
    if (out_.reachable()) out_.break_to(follow.state.exit);
    out_.end();
  }
  return branch(from, *staying, follow);
}

Block* Translator::selection(Block& header, Region region) {
  const Words in = module_.at(header.terminator);
  Block& merge = open_target(module_.at(header.merge), 1, false);
  const auto run_arm = [&](Block* first) { run_region(branch(header, *first, merge), merge); };
  Value condition = scalar(in, 1, Kind::boolean);
  Block* first = &block(in, 2);
  Block* second = &block(in, 3);
  if (first == second || out_[condition].is_placeless()) {
    run_arm(out_[condition].constant_bits() != 0 ? first : second);
    return leave_merge(merge);
  }
  if (first == &merge) {
    std::swap(first, second);
    condition = out_.op(Op::not_, condition);
  }
  out_.begin(Op::if_, hint(module_.at(header.merge)[2], Hint::flatten, Hint::dont_flatten), condition);
  run_arm(first);
  const ssa::Instruction& last = out_.function.instructions.back();
  const bool leaves_region = last.op == Op::break_ && last.construct() == region.follow->state.exit;
  if (leaves_region && second == &merge && may_nest(region)) {
    // The rest of the region becomes the else arm, which the region closes.
    out_.retract_break();
    out_.begin_else();
    run_arm(second);
  } else if (out_.reachable()) {
    out_.begin_else();
    run_arm(second);
    out_.end();
  } else {
    out_.end();
    run_arm(second);
  }
  return leave_merge(merge);
}

Block* Translator::loop(Block& header) {
  const Words in = module_.at(header.merge);
  out_.place = 4 * in.position();
  Block& merge = open_target(in, 1, true);
  merge.state.exit = out_.begin(Op::loop, hint(in[3], Hint::unroll, Hint::dont_unroll));
  header.state.pending = true;
  if (&block(in, 2) == &header) {
    header.state.breakable = true;
    run_region(&header, header, true);
  } else {
    Block& latch = open_target(in, 2, true);
    run_region(&header, latch, true);
    run_region(leave_merge(latch), header);
  }
  leave_merge(header);
  out_.end();
  return leave_merge(merge);
}

std::vector<Translator::Case> Translator::read_cases(Block& header, Block& merge) {
  const Words in = module_.at(header.terminator);
  const Type type = out_.type(scalar(in, 1, Kind::integer));
  const std::uint32_t literal_words = type == Type::b64 ? 2 : 1;
  charge(in, in.size());
  std::vector<Case> cases;
  const auto case_at = [&](std::uint32_t index) -> Case& {
    Block& target = block(in, index);
    if (std::exchange(target.state.switch_header, &header) != &header) {
      target.state.case_index = static_cast<std::uint32_t>(cases.size());
      cases.push_back({.target = &target});
    }
    return cases[target.state.case_index];
  };
  case_at(2).is_default = true;
  for (std::uint32_t i = 3; i < in.size(); i += literal_words + 1) {
    case_at(i + literal_words).literals.push_back(in[i] | (literal_words == 2 ? std::uint64_t{in[i + 1]} << 32U : 0));
  }
  merge.state.switch_header = nullptr;
  if (cases.size() > 1) link_cases(header, cases);
  return cases;
}

/// Finds fall-through by walking each case, and stepping over the constructs in it.
void Translator::link_cases(Block& header, std::vector<Case>& cases) {
  for (Case& from : cases) {
    for (Block* at = from.target; at != nullptr && !at->state.pending;) {
      const Words in = module_.at(at->merge != 0 ? at->merge : at->terminator);
      charge(in, 4);
      const bool is_fork = in.op() == OpBranchConditional;
      const bool goes_on = is_fork || in.op() == OpBranch || at->merge != 0;
      at = nullptr;
      for (std::uint32_t i = is_fork ? 2 : 1; goes_on && i <= (is_fork ? 3 : 1); ++i) {
        Block& next = block(in, i);
        if (next.state.pending) continue;
        if (next.state.switch_header != &header) {
          at = &next;
        } else if (Case& into = cases[next.state.case_index]; from.falls_into != &into) {
          if (into.is_fallen_into || from.falls_into != nullptr) unstructured(in, "cases must fall through in a chain");
          into.is_fallen_into = true;
          from.falls_into = &into;
        }
      }
    }
  }
}

Value Translator::matches(const Case& which, Value selector) {
  Value any = out_.boolean(false);
  for (const std::uint64_t literal : which.literals) any = out_.op(Op::or_, any, out_.op(Op::eq, selector, literal));
  return any;
}

/// Each chain of cases that fall into one another is an arm of an if. The chain with the default comes last.
Block* Translator::switch_(Block& header) {
  const Words in = module_.at(header.terminator);
  const Value selector = scalar(in, 1, Kind::integer);
  Block& merge = open_target(module_.at(header.merge), 1, true);
  const Region region{&merge, out_.depth()};
  open_exit(merge);
  const std::vector<Case> cases = read_cases(header, merge);
  std::vector<const Case*> last_chain;
  std::size_t chained = 0;
  bool decided = false;
  for (const Case& first : cases) {
    if (first.is_fallen_into) continue;
    std::vector<const Case*> chain;
    bool has_default = false;
    for (const Case* link = &first; link != nullptr; link = link->falls_into) {
      chain.push_back(link);
      has_default |= link->is_default;
    }
    chained += chain.size();
    if (decided) continue;
    Value condition = out_.boolean(false);
    for (std::size_t i = 0; i < chain.size() && !has_default; ++i) {
      condition = out_.op(Op::or_, condition, matches(*chain[i], selector));
    }
    decided = out_.function.constant(condition) == 1;
    if (has_default || decided) last_chain = chain;
    if (out_[condition].op == Op::constant) continue;
    out_.begin(Op::if_, Hint::none, condition);
    run_cases(header, merge, chain, selector);
    if (out_.reachable() && may_nest(region)) {
      out_.begin_else();
    } else {
      if (out_.reachable()) out_.break_to(merge.state.exit);
      out_.end();
    }
  }
  if (chained != cases.size()) unstructured(in, "its cases fall through in a circle");
  run_cases(header, merge, last_chain, selector);
  while (out_.depth() > region.depth) out_.end();
  return leave_merge(merge);
}

void Translator::run_cases(Block& header, Block& merge, std::span<const Case* const> chain, Value selector) {
  if (chain.size() == 1) return run_region(branch(header, *chain[0]->target, merge), merge);
  if (out_.depth() + chain.size() > ssa::limits::nesting) {
    module_.at(header.terminator).exceeded("constructs and cases that fall through are nested more than 1024 deep");
  }
  const Case* fallback = chain[0];
  for (std::size_t i = chain.size(); i-- > 0;) {
    Block& target = *chain[i]->target;
    forget_phis(target);
    target.state.pending = true;
    target.state.breakable = true;
    open_exit(target);
    if (chain[i]->is_default) fallback = chain[i];
  }
  for (const Case* link : chain) {
    if (link == fallback) continue;
    out_.begin(Op::if_, Hint::none, matches(*link, selector));
    branch(header, *link->target, merge);
    out_.end();
  }
  branch(header, *fallback->target, merge);
  for (std::size_t i = 0; i < chain.size(); ++i) {
    out_.end();
    run_region(leave_merge(*chain[i]->target), i + 1 < chain.size() ? *chain[i + 1]->target : merge);
  }
}

}  // namespace gpuir::spirv::detail
