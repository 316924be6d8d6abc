// Subgroup operations that a machine lacks, as loops in which all active lanes look at one lane after another.
#include "gpuir/passes/ssa/lower_lanes.hpp"
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

Value own_lane(Emitter& out) { return out.emit({.op = Op::subgroup_lane, .type = Type::b32}); }

/// Gives what `step(result so far, trip)` makes of `initial` in `trips` trips.
Value accumulate(Emitter& out, Value initial, std::uint32_t trips, auto&& step) {
  const Value zero = out.word(0);
  const auto make_phi = [&](Value entry) {
    return out.append({.op = Op::phi, .type = out.type(entry), .operand_count = 2, .args = {entry, entry}});
  };
  const ConstructId loop = out.begin(Op::loop, Hint::dont_unroll);
  const Value so_far = make_phi(initial);
  const Value trip = make_phi(zero);
  const Value result = step(so_far, trip);
  const Value next = out.op(Op::add, trip, 1);
  out.function[so_far].args[1] = result;
  out.function[trip].args[1] = next;
  out.begin(Op::if_, Hint::none, out.op(Op::eq, next, trips));
  out.break_to(loop);
  out.end();
  out.end();
  return result;
}

Value shuffle_by_reading_lanes(Emitter& out, Value value, Value wanted) {
  return accumulate(out, value, out.lowering()->subgroup_size, [&](Value found, Value lane) {
    const Value offered = out.emit({.op = Op::read_lane, .type = out.type(value)}, {value, lane});
    return out.select(out.op(Op::eq, wanted, lane), offered, found);
  });
}

Op operation_of(Combine combine) {
  constexpr std::array operations{Op::add,  Op::min_u, Op::min_s, Op::max_u, Op::max_s, Op::and_, Op::or_,
                                  Op::xor_, Op::fadd,  Op::fmin,  Op::fmax,  Op::mul,   Op::fmul};
  return operations[static_cast<std::size_t>(combine)];
}

Value reduce_lane_by_lane(Emitter& out, const Instruction& reduction, Value value) {
  const Type type = reduction.type;
  const std::uint32_t cluster = reduction.immediate;
  const bool shuffles = cluster != 0 && out.lowering()->shuffle;
  const Value active = out.emit({.op = Op::ballot, .type = Type::b64}, {out.boolean(true)});
  const Value own = own_lane(out);
  const Value first = out.op(Op::and_, own, -cluster);
  const Value initial = out.constant(type, reduction_identity(reduction));
  return accumulate(out, initial, shuffles ? cluster : out.lowering()->subgroup_size, [&](Value sum, Value trip) {
    const Value lane = shuffles ? out.op(Op::or_, first, trip) : trip;
    const Value term = out.emit({.op = shuffles ? Op::shuffle : Op::read_lane, .type = type}, {value, lane});
    Value counts = out.op(Op::ne, out.op(Op::and_, out.resize(out.op(Op::shr_u, active, lane), Type::b32), 1), 0);
    const auto only_if = [&](Value condition) { counts = out.op(Op::and_, counts, condition); };
    if (reduction.op != Op::reduce)
      only_if(out.op(reduction.op == Op::scan_inclusive ? Op::le_u : Op::lt_u, lane, own));
    if (cluster != 0 && !shuffles) only_if(out.op(Op::eq, out.op(Op::and_, lane, -cluster), first));
    return out.select(counts, out.op(operation_of(reduction.combine()), sum, term), sum);
  });
}

}  // namespace

std::uint64_t reduction_identity(const Instruction& reduction) {
  const Type type = reduction.type;
  const std::uint64_t infinity = type == Type::b64 ? 0x7ff0000000000000 : 0x7f800000;
  switch (reduction.combine()) {
    case Combine::min_u:
    case Combine::and_: return all_ones(type);
    case Combine::min_s: return sign_bit(type) - 1;
    case Combine::max_s: return sign_bit(type);
    // Only -0 leaves every sum alone, but an exclusive scan shows its identity, which is +0.
    case Combine::fadd: return reduction.op == Op::scan_exclusive ? 0 : sign_bit(type);
    case Combine::fmin: return infinity;
    case Combine::fmax: return infinity | sign_bit(type);
    case Combine::mul: return 1;
    case Combine::fmul: return type == Type::b64 ? 0x3ff0000000000000 : 0x3f800000;
    default: return 0;
  }
}

Value lower_lane_operation(Emitter& out, const Instruction& instruction, std::span<const Value> operands) {
  if (instruction.type < Type::b32) return {};
  if (instruction.op == Op::shuffle) {
    return out.lowering()->shuffle ? Value{} : shuffle_by_reading_lanes(out, operands[0], operands[1]);
  }
  const bool is_simple =
      instruction.type == Type::b32 && instruction.immediate == 0 && instruction.combine() != Combine::mul;
  return is_simple || out.lowering()->any_reduction ? Value{} : reduce_lane_by_lane(out, instruction, operands[0]);
}

}  // namespace gpuir::ssa::detail
