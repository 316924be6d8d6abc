#include "gpuir/passes/ssa/addresses.hpp"

#include <algorithm>
#include <bit>

namespace gpuir::ssa::detail {
namespace {

constexpr unsigned deepest_search = 6;
constexpr std::uint32_t largest_alignment = 16;

/// `rest + constant`, modulo 2^32.
struct Sum {
  Value rest;
  std::uint32_t constant = 0;
};

Sum split(Emitter& out, Value value, unsigned depth) {
  const Op op = out[value].op;
  if (op == Op::constant) {
    const std::uint32_t constant = out[value].index;
    return {out.word(0), constant};
  }
  const bool scales = op == Op::shl || op == Op::mul;
  if (depth == 0 || (!scales && op != Op::add && op != Op::sub && op != Op::or_)) return {value};
  const auto [left, right, unused] = out[value].args;
  const bool has_constant = out[right].op == Op::constant;
  if (scales && !has_constant) return {value};
  if (op == Op::or_ && (!has_constant || (out.range(left).possible & out[right].index) != 0)) return {value};
  const Sum a = split(out, left, depth - 1);
  if (scales) {
    if (a.constant == 0) return {value};
    const std::uint32_t factor = op == Op::mul ? out[right].index : 1U << out[right].index % 32;
    return {out.op(op, a.rest, right), a.constant * factor};
  }
  const Sum b = split(out, right, depth - 1);
  if (a.constant == 0 && b.constant == 0) return {value};
  if (op == Op::sub) return {out.op(op, a.rest, b.rest), a.constant - b.constant};
  return {out.op(Op::add, a.rest, b.rest), a.constant + b.constant};
}

Value normalize_pointer(Emitter& out, Instruction& access, Value pointer) {
  const Instruction& sum = out[pointer];
  const auto distance = sum.op == Op::add ? out.function.constant(sum.args[1]) : std::nullopt;
  if (!distance || *distance > INT32_MAX || *distance + access.immediate > INT32_MAX) return pointer;
  access.immediate += static_cast<std::uint32_t>(*distance);
  return sum.args[0];
}

}  // namespace

Value normalize_address(Emitter& out, Instruction& access, Value address) {
  if (access.space == Space::global) return normalize_pointer(out, access, address);
  const auto [rest, constant] = split(out, address, deepest_search);
  const Range range = out.range(rest);
  const auto known = 1U << std::countr_zero(range.possible | (constant + access.immediate) | largest_alignment);
  access.alignment = std::max(access.alignment, static_cast<std::uint8_t>(known));
  if (constant == 0) return rest;
  if (std::uint64_t{range.max} + constant + access.immediate > UINT32_MAX) return out.op(Op::add, rest, constant);
  access.immediate += constant;
  return rest;
}

}  // namespace gpuir::ssa::detail
