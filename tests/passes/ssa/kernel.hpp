#pragma once

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/print.hpp"
#include "gpuir/ssa/verify.hpp"
#include "tests/ssa/interpreter.hpp"

namespace gpuir::ssa::test {

using detail::Writer;
using Bits = std::uint64_t;

inline constexpr std::uint32_t lanes = 16;
inline constexpr std::uint32_t words_per_lane = 64;
inline constexpr std::array all_types{Type::b1, Type::b8, Type::b16, Type::b32, Type::b64};

/// Writes a kernel in which each lane has its own 64-bit words of one buffer.
class Kernel : public Writer {
 public:
  explicit Kernel(std::uint64_t seed) : random_(seed) {
    function.interface.workgroup_size = {lanes, 1, 1};
    function.interface.buffers.emplace_back();
    base_ = op(Op::mul, Type::b32, {op(Op::local_id, Type::b32, {}), constant(Type::b32, 8 * words_per_lane)});
  }

  Bits below(Bits limit) { return random_() % limit; }

  /// Small numbers, powers of two and their neighbours are as likely as any other.
  Bits edgy() {
    const Bits magnitude = below(2) == 0 ? random_() >> below(64) : (Bits{1} << below(64)) + below(3) - 1;
    return below(4) == 0 ? -magnitude : magnitude;
  }

  Value base() const { return base_; }
  Value constant(Type type, Bits value) { return append(make_constant(type, value)); }
  Value op(Op which, Type type, const std::vector<Value>& operands) {
    return append({.op = which, .type = type}, operands);
  }

  Value load(Type type, Bits slot, bool uniform = false) {
    if (type == Type::b1) return op(Op::lt_s, type, {load(Type::b8, slot, uniform), constant(Type::b8, 20)});
    const Value zero = constant(Type::b32, 0);
    return append({.op = Op::load, .type = type, .alignment = 8, .immediate = static_cast<std::uint32_t>(8 * slot)},
                  std::array{uniform ? zero : base_, zero});
  }

  void store(Bits slot, Value value) {
    if (function.type(value) == Type::b1)
      value = op(Op::select, Type::b8, {value, constant(Type::b8, 1), constant(Type::b8, 0)});
    append({.op = Op::store, .alignment = 8, .immediate = static_cast<std::uint32_t>(8 * slot)},
           std::array{base_, constant(Type::b32, 0), value});
  }

  /// Compares the buffer before and after `prepare`.
  void check(const PrepareOptions& options, void (*tamper)(Function&) = nullptr) {
    std::vector<Bits> words(lanes * words_per_lane);
    for (Bits& word : words) word = edgy();
    testing::SsaLaunch before{.buffers = {{0, {reinterpret_cast<const char*>(words.data()), 8 * words.size()}}}};
    testing::SsaLaunch after = before;
    REQUIRE(to_string(verify(function).errors()).empty());
    Function prepared = function;
    REQUIRE(prepare(prepared, options));
    REQUIRE(to_string(verify(prepared, Form::closed).errors()).empty());
    check_promises(prepared);
    if (tamper != nullptr) tamper(prepared);
    const Divergence divergence{prepared};
    testing::interpret(function, before);
    testing::interpret(prepared, after, &divergence);
    if (before.buffers != after.buffers) FAIL(print(function) << print(prepared));
  }

 private:
  static void check_promises(const Function& prepared) {
    bool kept = prepared.variables.empty();
    for (const Instruction& instruction : prepared.instructions) {
      kept &= !has(instruction.op, trait::lowered);
      kept &= instruction.type != Type::b8 || instruction.op < Op::add || instruction.op >= Op::select;
      for (const Value operand : prepared.operands(instruction))
        kept &= prepared[operand].op != Op::undef || instruction.op == Op::phi;
    }
    for (const Construct& construct : prepared.constructs) {
      kept &= construct.kind == Op::if_ || (construct.kind == Op::loop ? construct.falls : construct.breaks != 0);
    }
    if (!kept) FAIL(print(prepared));
  }

  std::mt19937_64 random_;
  Value base_;
};

}  // namespace gpuir::ssa::test
