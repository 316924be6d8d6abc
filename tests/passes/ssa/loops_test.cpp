// Unrolling, hoisting and the merging of accesses keep the results of counted loops over overlapping memory.
#include "tests/passes/ssa/kernel.hpp"

namespace gpuir::ssa::test {
namespace {

class Loops : public Kernel {
 public:
  explicit Loops(std::uint64_t seed) : Kernel(seed) {
    function.variables.assign(sum + 1, {Type::b32, 1});
    set(sum, load(Type::b32, 0));
    loop(1);
    accesses(word(0));
    store(words_per_lane - 1, get(sum));
  }

 private:
  static constexpr std::uint32_t sum = 2;  // after a counter for each depth

  Value word(Bits value) { return constant(Type::b32, value); }
  Value binary(Op which, Value a, Value b) { return op(which, Type::b32, {a, b}); }
  Value get(std::uint32_t variable) {
    return append({.op = Op::get, .type = Type::b32, .index = variable}, std::array{word(0)});
  }
  void set(std::uint32_t variable, Value value) {
    append({.op = Op::set, .index = variable}, std::array{word(0), value});
  }

  void leave_if(ConstructId target, Value condition) {
    begin(Op::if_, Hint::none, condition);
    break_to(target);
    end();
  }

  void loop(std::uint32_t depth) {
    const Bits start = below(3) == 0 ? edgy() : below(4);
    const Bits step = below(4) == 0 ? -1 - below(2) : 1 + below(3);
    const Value trips = below(3) == 0 ? binary(Op::and_, load(Type::b32, 1, below(2) == 0), word(3)) : word(below(6));
    const Value limit = binary(Op::add, word(start), binary(Op::mul, trips, word(step)));
    const Value invariant = load(Type::b32, 2);
    set(depth, word(start));
    const ConstructId self = begin(Op::loop, std::array{Hint::none, Hint::unroll, Hint::dont_unroll}[below(3)]);
    const bool is_ordered = start < 4 && step < 4 && below(3) != 0;
    leave_if(self, op(is_ordered ? (below(2) == 0 ? Op::le_u : Op::le_s) : Op::eq, Type::b1, {limit, get(depth)}));
    accesses(get(depth));
    if (below(4) == 0) leave_if(self, op(Op::lt_u, Type::b1, {get(sum), invariant}));
    set(sum, binary(Op::xor_, get(sum), binary(Op::mul, invariant, word(edgy()))));
    if (depth != 0 && below(2) == 0) loop(depth - 1);
    set(depth, binary(Op::add, get(depth), word(step)));
    end();
    set(sum, binary(Op::add, get(sum), get(depth)));
  }

  void accesses(Value counter) {
    const bool stores_mostly = below(2) == 0;
    const Type usual = all_types[1 + below(4)];
    for (Bits count = below(8); count > 0; --count) {
      const Type type = below(4) == 0 ? all_types[1 + below(4)] : usual;
      const Value element = binary(Op::add, binary(Op::and_, counter, word(7)), word(below(4)));
      const Value address = binary(Op::add, base(), binary(Op::mul, element, word(bytes(type))));
      Instruction access{.op = Op::load,
                         .type = type,
                         .alignment = static_cast<std::uint8_t>(bytes(type)),
                         .immediate = static_cast<std::uint32_t>(32 + bytes(type) * below(3))};
      if ((below(4) == 0) != stores_mostly) {
        access.op = Op::store;
        access.type = Type::none;
        append(access, std::array{address, word(0), resize(get(sum), type)});
      } else {
        const Value loaded = resize(append(access, std::array{address, word(0)}), Type::b32);
        set(sum, binary(Op::add, binary(Op::mul, get(sum), word(31)), loaded));
      }
    }
  }

  Value resize(Value value, Type to) {
    const Type from = function.type(value);
    return from == to ? value : op(from < to ? Op::zext : Op::trunc, to, {value});
  }
};

TEST_CASE("counted loops over overlapping memory keep their results") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    INFO(seed);
    Loops{seed}.check({.int16 = seed % 2 == 0, .unaligned = seed % 4 < 2});
  }
}

}  // namespace
}  // namespace gpuir::ssa::test
