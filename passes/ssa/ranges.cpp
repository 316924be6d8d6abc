#include "gpuir/passes/ssa/ranges.hpp"

#include <algorithm>
#include <bit>

namespace gpuir::ssa::detail {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr U32 largest_subgroup = 64;

U32 bits_up_to(U32 max) { return static_cast<U32>((U64{1} << std::bit_width(max)) - 1); }
Range up_to(U32 max) { return {bits_up_to(max), max}; }
Range of_bits(U32 possible) { return {possible, possible}; }
Range either(Range a, Range b) { return {a.possible | b.possible, std::max(a.max, b.max)}; }

/// A result that is at most `max` unless it wraps, and that ends in `zeros` zero bits in any case.
Range wrapping(U64 max, int zeros, U32 all) {
  const auto multiples = static_cast<U32>(~U64{0} << std::min(zeros, 32));
  return max > all ? of_bits(multiples) : Range{bits_up_to(static_cast<U32>(max)) & multiples, static_cast<U32>(max)};
}

Range sum(Range a, Range b, U32 all) {
  if ((a.possible & b.possible) == 0) return {a.possible | b.possible, a.max + b.max};
  return wrapping(U64{a.max} + b.max, std::countr_zero(a.possible | b.possible), all);
}

Range shifted_left(Range a, U32 count, U32 all) {
  const U64 max = U64{a.max} << count;
  return {a.possible << count, max > all ? all : static_cast<U32>(max)};
}

}  // namespace

Range Ranges::find(const Function& function, Value value, unsigned depth) {
  constexpr unsigned deepest_search = 48;
  const Type type = function.type(value);
  if (type < Type::b8 || type > Type::b32 || (depth > deepest_search && !function[value].is_placeless())) return {};
  Range range = compute(function, value, depth + 1);
  range.possible &= bits_up_to(range.max) & static_cast<U32>(all_ones(type));
  range.max = std::min(range.max, range.possible);
  if (value.index >= ranges_.size()) ranges_.resize(function.instructions.capacity(), not_computed);
  return ranges_[value.index] = range;
}

Range Ranges::compute(const Function& function, Value value, unsigned depth) {
  const Instruction& instruction = function[value];
  const auto all = static_cast<U32>(all_ones(instruction.type));
  const auto of = [&](Value operand) { return get(function, operand, depth); };
  const auto arg = [&](unsigned i) { return of(instruction.args[i]); };
  const auto is_constant = [&](unsigned i) { return function[instruction.args[i]].op == Op::constant; };
  const auto count = [&] { return arg(1).max % bits(instruction.type); };
  switch (instruction.op) {
    case Op::constant: return of_bits(instruction.index);
    case Op::local_id: return up_to(function.interface.workgroup_size[instruction.index % 3] - 1);
    case Op::workgroup_id: return up_to(largest_workgroup_id_);
    case Op::subgroup_lane: return up_to(largest_subgroup - 1);
    case Op::subgroup_id: return up_to(limits::workgroup_size - 1);
    case Op::popcount: return up_to(bits(function.type(instruction.args[0])));
    case Op::zext:
    case Op::trunc:
    case Op::read_first: return arg(0);
    case Op::high: return instruction.type == Type::b16 ? Range{arg(0).possible >> 16, arg(0).max >> 16} : Range{};
    case Op::add: return sum(arg(0), arg(1), all);
    case Op::sub: return wrapping(UINT64_MAX, std::countr_zero(arg(0).possible | arg(1).possible), all);
    case Op::mul:
      return wrapping(U64{arg(0).max} * arg(1).max,
                      std::countr_zero(arg(0).possible) + std::countr_zero(arg(1).possible), all);
    case Op::mul_high_u: return up_to(static_cast<U32>(U64{arg(0).max} * arg(1).max >> bits(instruction.type)));
    case Op::and_: return {arg(0).possible & arg(1).possible, std::min(arg(0).max, arg(1).max)};
    case Op::or_:
    case Op::xor_: return of_bits(arg(0).possible | arg(1).possible);
    case Op::min_u: return {arg(0).possible | arg(1).possible, std::min(arg(0).max, arg(1).max)};
    case Op::max_u:
    case Op::min_s:
    case Op::max_s: return either(arg(0), arg(1));
    case Op::select: return either(arg(1), arg(2));
    case Op::shl:
      if (is_constant(1)) return shifted_left(arg(0), count(), all);
      return wrapping(U64{arg(0).max} << std::min(arg(1).max, 32U), std::countr_zero(arg(0).possible), all);
    case Op::shr_u:
      return is_constant(1) ? Range{arg(0).possible >> count(), arg(0).max >> count()} : up_to(arg(0).max);
    case Op::bit_field_u: {
      const U32 mask = is_constant(2) ? (1U << arg(2).max % 32) - 1 : all;
      return of_bits(mask & (is_constant(1) ? arg(0).possible >> count() : bits_up_to(arg(0).max)));
    }
    // Dividing by zero may give anything.
    case Op::div_u: return is_constant(1) && arg(1).max != 0 ? up_to(arg(0).max / arg(1).max) : Range{};
    case Op::rem_u: return is_constant(1) && arg(1).max != 0 ? up_to(std::min(arg(0).max, arg(1).max - 1)) : Range{};
    case Op::phi: {
      // A loop's phi reads a later value, or its first operand twice while the loop is still being written.
      const auto [entry, repeated, none] = instruction.args;
      if (instruction.operand_count == 2 &&
          (entry == repeated || (repeated >= value && !function[repeated].is_placeless())))
        return {};
      Range range{0, 0};
      for (const Value operand : function.operands(instruction)) range = either(range, of(operand));
      return range;
    }
    default: return {};
  }
}

}  // namespace gpuir::ssa::detail
