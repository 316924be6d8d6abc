// `prepare` must keep the results of every operation, and of random programs.
#include <cmath>

#include "gpuir/passes/ssa/evaluate.hpp"
#include "tests/passes/ssa/kernel.hpp"

namespace gpuir::ssa::test {
namespace {

/// Random expressions of every integer operation and width, over loaded values and constants.
class Expressions : public Kernel {
 public:
  using Kernel::Kernel;

  Value make(Type type, unsigned depth) {
    if (depth == 0) return below(3) == 0 ? constant(type, edgy()) : load(type, below(8));
    while (true) {
      const auto which = static_cast<Op>(below(op_count));
      if (!has(which, trait::foldable) || has(which, trait::floating)) continue;
      const Instruction probe{.op = which, .type = type};
      detail::SignatureMatch match{probe};
      if (!match.accepts(info(which).result(), type)) continue;
      std::vector<Type> types;
      for (const char letter : info(which).operands()) {
        Type candidate = Type::none;
        while (!match.accepts(letter, candidate)) candidate = all_types[below(all_types.size())];
        types.push_back(candidate);
      }
      if (detail::width_fault(probe, match.t, match.u) == nullptr) return fill(which, type, types, depth);
    }
  }

 private:
  Value fill(Op which, Type type, const std::vector<Type>& types, unsigned depth) {
    std::vector<Value> operands;
    for (const Type operand : types) {
      const bool repeats = !operands.empty() && function.type(operands.back()) == operand && below(8) == 0;
      operands.push_back(repeats ? operands.back() : make(operand, below(depth)));
    }
    // A divisor must not be zero.
    if (has(which, trait::lowered)) operands[1] = op(Op::max_u, type, {operands[1], constant(type, 1)});
    return op(which, type, operands);
  }
};

/// Random nests of ifs, scopes and loops with breaks across them, over variables.
class Flow : public Kernel {
 public:
  explicit Flow(std::uint64_t seed) : Kernel(seed) {
    function.variables = {{Type::b32, 1}, {Type::b32, 1}, {Type::b32, 1}, {Type::b32, 4}, {Type::b32, 32}};
    for (std::uint32_t i = 0; i < fuel; ++i) {
      for (Bits element = 0; element < function.variables[i].length; ++element) set(i, word(element), leaf(false));
    }
    function.variables.push_back({Type::b32, 1});
    set(fuel, word(0), word(0));
    statements(4);
    for (std::uint32_t i = 0; i < fuel && reachable(); ++i) store(8 + i, get(i));
  }

 private:
  static constexpr std::uint32_t fuel = 5;

  Value word(Bits value) { return constant(Type::b32, value); }
  Value index(std::uint32_t variable) {
    const Bits mask = function.variables[variable].length - 1;
    return mask == 0 ? word(0) : op(Op::and_, Type::b32, {leaf(false), word(mask)});
  }
  Value get(std::uint32_t variable) {
    return append({.op = Op::get, .type = Type::b32, .index = variable}, std::array{index(variable)});
  }
  void set(std::uint32_t variable, Value element, Value value) {
    append({.op = Op::set, .index = variable}, std::array{element, value});
  }

  Value leaf(bool may_read = true) {
    if (may_read && below(2) == 0) return get(below(fuel));
    return below(3) == 0 ? word(below(5)) : load(Type::b32, below(8), below(4) != 0);
  }
  Value condition() { return op(Op::lt_u, Type::b1, {leaf(), leaf()}); }

  void statements(unsigned depth) {
    for (Bits count = below(5); count > 0 && reachable(); --count) statement(depth);
    if (reachable() && !targets_.empty() && below(4) == 0) break_to(targets_[below(targets_.size())]);
  }

  void statement(unsigned depth) {
    const Bits choice = below(depth == 0 ? 3 : 8);
    if (choice == 0) return store(16 + below(words_per_lane - 16), leaf());
    if (choice < 3) {
      const auto variable = static_cast<std::uint32_t>(below(fuel));
      const Value value = below(3) == 0 ? leaf() : op(Op::add, Type::b32, {leaf(), leaf()});
      return set(variable, index(variable), value);
    }
    if (choice < 6) {
      begin(Op::if_, Hint::none, condition());
      statements(depth - 1);
      begin_else();
      if (choice == 3) statements(depth - 1);
      return end();
    }
    targets_.push_back(begin(choice == 6 ? Op::scope : Op::loop));
    if (choice == 7) {
      const Value spent = op(Op::add, Type::b32, {get(fuel), word(1)});
      set(fuel, word(0), spent);
      begin(Op::if_, Hint::none, op(Op::lt_u, Type::b1, {word(below(12)), spent}));
      break_to(targets_.back());
      end();
    }
    statements(depth - 1);
    targets_.pop_back();
    end();
  }

  std::vector<ConstructId> targets_;
};

TEST_CASE("folding and lowering keep the value of integer expressions") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    INFO(seed);
    Expressions kernel{seed};
    for (Bits slot = 8; slot < 24; ++slot) kernel.store(slot, kernel.make(all_types[slot % all_types.size()], 3));
    kernel.check({.int16 = seed % 2 == 0});
  }
}

/// Scales what `rcp` gives by one unit in the last place, as hardware may.
template <int Direction>
void skew_reciprocals(Function& function) {
  Value scale;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op == Op::fmul && function[instruction.args[0]].op == Op::rcp) scale = instruction.args[1];
  }
  REQUIRE(function.constant(scale));
  function[scale].index += 2 * Direction;
}

TEST_CASE("division is exact although the reciprocal is not") {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Kernel kernel{seed};
    const Type type = seed % 2 == 0 ? Type::b32 : Type::b64;
    for (Bits slot = 0; slot + 1 < words_per_lane; ++slot) {
      const Value divisor = kernel.op(Op::max_u, type, {kernel.load(type, slot + 1), kernel.constant(type, 1)});
      kernel.store(slot, kernel.op(slot % 2 == 0 ? Op::div_u : Op::rem_u, type, {kernel.load(type, slot), divisor}));
    }
    kernel.check({}, seed < 8 ? skew_reciprocals<1> : skew_reciprocals<-1>);
  }
}

TEST_CASE("every operation can be lowered at every width") {
  for (std::size_t number = 0; number < op_count * all_types.size() * all_types.size(); ++number) {
    const auto which = static_cast<Op>(number % op_count);
    const Type type = all_types[number / op_count % all_types.size()];
    const Type source = all_types[number / op_count / all_types.size()];
    const Instruction probe{.op = which, .type = type};
    detail::SignatureMatch match{probe};
    if (!has(which, trait::foldable) || !match.accepts(info(which).result(), type)) continue;
    Kernel kernel{number};
    std::vector<Value> operands;
    for (const char letter : info(which).operands()) {
      const std::array candidates{source, type, Type::b32, Type::b1};
      const auto found = std::ranges::find_if(candidates, [&](Type each) { return match.accepts(letter, each); });
      if (found != candidates.end()) operands.push_back(kernel.load(*found, operands.size()));
    }
    kernel.store(8, kernel.op(which, type, operands));
    if (!verify(kernel.function)) continue;
    CAPTURE(info(which).name, bits(type), bits(source));
    REQUIRE(prepare(kernel.function, {}));
    CHECK(verify(kernel.function, Form::closed));
  }
}

TEST_CASE("a constant at the end of a long chain keeps its meaning") {
  for (Bits length = 40; length < 56; ++length) {
    Kernel kernel{length};
    const auto shifted = [&](Value value, Bits count) {
      return kernel.op(Op::shr_u, Type::b32, {value, kernel.constant(Type::b32, count)});
    };
    Value sum = shifted(kernel.load(Type::b32, 0), 5);
    for (Bits i = 0; i < length; ++i) {
      sum = kernel.op(Op::add, Type::b32, {sum, kernel.op(Op::zext, Type::b32, {kernel.load(Type::b8, i + 1)})});
    }
    kernel.store(0, shifted(sum, 16));
    kernel.check({});
  }
}

TEST_CASE("doubles convert to halves with one rounding") {
  Kernel kernel{0};
  for (Bits slot = 0; slot < words_per_lane; ++slot) {
    // Halfway between two halves, or next to it.
    const Value low_bits =
        kernel.op(Op::and_, Type::b64, {kernel.load(Type::b64, slot), kernel.constant(Type::b64, 3)});
    const Bits tie =
        detail::from_real((slot % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(slot | 1U) * 0x1p-11), Type::b64);
    const Value near = kernel.op(Op::add, Type::b64, {low_bits, kernel.constant(Type::b64, tie - 1)});
    kernel.store(slot, kernel.op(Op::f_to_f, Type::b16, {near}));
  }
  kernel.check({});
}

TEST_CASE("64-bit integers convert to floats with one rounding") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Kernel kernel{seed};
    for (Bits slot = 0; slot < words_per_lane; ++slot) {
      const Type type = all_types[2 + slot % 3];
      kernel.store(slot, kernel.op(slot % 2 == 0 ? Op::u_to_f : Op::s_to_f, type, {kernel.load(Type::b64, slot)}));
    }
    kernel.check({});
  }
}

TEST_CASE("promotion, dead code removal and closing keep the results of any control flow") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO(seed);
    Flow{seed}.check({});
  }
}

TEST_CASE("half floats round to nearest even") {
  using detail::from_real;
  using detail::to_real;
  CHECK(to_real(0x3c00, Type::b16) == 1);
  CHECK(to_real(0x8001, Type::b16) == -0x1p-24);
  CHECK(from_real(65520, Type::b16) == 0x7c00);
  CHECK(std::isnan(to_real(from_real(NAN, Type::b16), Type::b16)));
  for (Bits half = 0; half < 0x7bff; ++half) {
    const double low = to_real(half, Type::b16);
    const double middle = (low + to_real(half + 1, Type::b16)) / 2;
    if (from_real(low, Type::b16) != half || from_real(middle, Type::b16) != half + half % 2) FAIL(half);
  }
}

}  // namespace
}  // namespace gpuir::ssa::test
