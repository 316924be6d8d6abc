// Memory accesses that hardware does only in a loop.
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

void break_if(Emitter& out, Value condition, ConstructId loop) {
  out.begin(Op::if_, Hint::none, condition);
  out.break_to(loop);
  out.end();
}

/// Serves one element of a buffer array in each trip: that of the first lane which is still waiting.
Value serve_each_element(Emitter& out, const Instruction& access, std::span<const Value> operands) {
  std::array<Value, max_components> list;
  std::copy(operands.begin(), operands.end(), list.begin());
  const ConstructId loop = out.begin(Op::loop, Hint::dont_unroll);
  list[1] = out.emit({.op = Op::read_first, .type = Type::b32}, {operands[1]});
  out.begin(Op::if_, Hint::dont_flatten, out.op(Op::eq, operands[1], list[1]));
  const Value result = out.emit(access, std::span{list}.first(operands.size()));
  // A vector cannot leave its construct.
  const unsigned count = is_vector(access.type) ? components(access.type) : 0;
  for (unsigned i = 0; i < count; ++i) {
    list[i] = out.emit({.op = Op::extract, .type = scalar_of(access.type), .index = i}, {result});
  }
  out.break_to(loop);
  out.end();
  out.end();
  return count == 0 ? result : out.emit({.op = Op::construct, .type = access.type}, std::span{list}.first(count));
}

Value compare_and_swap_until_done(Emitter& out, const Instruction& atomic, std::span<const Value> operands) {
  return update_in_loop(out, atomic, operands[2], [&](Value wanted, Value expected) {
    Instruction access = atomic;
    access.op = wanted ? Op::compare_swap : Op::load;
    access.variant = 0;
    if (wanted) return out.emit(access, {operands[0], operands[1], wanted, expected});
    if (access.space != Space::shared) access.flags |= flag::coherent;
    return out.emit(access, operands.first(2));
  });
}

/// A `read_first` that has left a loop may differ between lanes, so only one that has just been made counts.
bool is_plainly_uniform(const Function& function, Value element) {
  constexpr std::uint32_t nearest = 4;
  if (function[element].op != Op::read_first) return function[element].op == Op::constant;
  const auto since = std::span{function.instructions}.subspan(element.index);
  return since.size() <= nearest && std::none_of(since.begin(), since.end(), [](const Instruction& instruction) {
           return has(instruction.op, trait::control) && instruction.op != Op::if_;
         });
}

bool is_native(const PrepareOptions& options, const Instruction& atomic) {
  if (atomic.combine() == Combine::fmin || atomic.combine() == Combine::fmax) return false;
  if (atomic.combine() != Combine::fadd) return true;
  return atomic.type == Type::b32 && (atomic.space == Space::shared ? options.shared_fadd : options.global_fadd);
}

}  // namespace

Value update_in_loop(Emitter& out, const Instruction& atomic, Value data,
                     const std::function<Value(Value, Value)>& swap) {
  const Op op = atomic.combine() == Combine::fadd ? Op::fadd : atomic.combine() == Combine::fmin ? Op::fmin : Op::fmax;
  const Value first = swap({}, {});
  const ConstructId loop = out.begin(Op::loop, Hint::dont_unroll);
  const Value expected = out.append({.op = Op::phi, .type = atomic.type, .operand_count = 2, .args = {first, first}});
  out.float_flags = flag::precise;
  const Value found = swap(out.op(op, expected, data), expected);
  out.function[expected].args[1] = found;
  Value is_done = out.op(Op::eq, found, expected);
  // A helper's swap never happens.
  if (out.function.interface.stage == Stage::fragment) {
    is_done = out.op(Op::or_, is_done, out.emit({.op = Op::is_helper, .type = Type::b1}));
  }
  break_if(out, is_done, loop);
  out.end();
  return found;
}

Value lower_access(Emitter& out, const Instruction& access, std::span<const Value> operands) {
  const PrepareOptions& options = *out.lowering();
  const bool has_descriptor = options.robust && options.any_access && access.space == Space::buffer;
  if (has_descriptor && !is_plainly_uniform(out.function, operands[1])) {
    return serve_each_element(out, access, operands);
  }
  const bool needs_loop = access.op == Op::atomic && access.type >= Type::b32 && !is_native(options, access);
  if (needs_loop) return compare_and_swap_until_done(out, access, operands);
  return options.any_access ? Value{} : lower_to_plain_access(out, access, operands);
}

}  // namespace gpuir::ssa::detail
