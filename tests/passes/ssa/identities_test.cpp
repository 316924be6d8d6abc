// The left side of every identity keeps its value through `prepare`, at every width that it can have.
#include "gpuir/passes/ssa/identities.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "gpuir/passes/ssa/evaluate.hpp"
#include "tests/passes/ssa/kernel.hpp"

namespace gpuir::ssa::test {
namespace {

class Pattern : public Kernel {
 public:
  Pattern(std::uint64_t seed, Type width) : Kernel(seed), width_(width) {}

  /// Nothing if it cannot have this type.
  Value make(const detail::Identity& identity, Type type) {
    words_ = std::istringstream{std::string{identity.from}};
    named_.clear();
    is_arithmetic_ = identity.from.starts_with('f');
    guard_ = identity.guard;
    const Value value = next(type);
    // The sign of a zero may change.
    return value && is_arithmetic_ ? op(Op::fadd, type, {value, real(type, 0.5)}) : value;
  }

 private:
  Value real(Type type, double value) { return constant(type, detail::from_real(value, type)); }

  Value next(Type type) {
    std::string word;
    words_ >> word;
    if (word[0] <= '9') return word.ends_with(".0") ? real(type, std::stod(word)) : constant(type, std::stoll(word));
    if (word.size() == 1) {
      Value& value = named_[word[0]];
      if (!value) value = word[0] < 'j' ? variable(type, word[0] - 'a') : number(type);
      return function.type(value) == type ? value : Value{};
    }
    const auto which =
        static_cast<Op>(std::ranges::find(detail::op_table, word, &OpInfo::name) - detail::op_table.begin());
    const Instruction probe{.op = which, .type = type};
    detail::SignatureMatch match{probe};
    if (!match.accepts(info(which).result(), type)) return {};
    std::vector<Value> operands;
    for (const char letter : info(which).operands()) {
      const std::array candidates{width_, type, Type::b32, Type::b1};
      const auto found = std::ranges::find_if(candidates, [&](Type each) { return match.accepts(letter, each); });
      operands.push_back(found == candidates.end() ? Value{} : next(*found));
      if (!operands.back()) return {};
    }
    return op(which, type, operands);
  }

  Value variable(Type type, Bits slot) {
    return is_arithmetic_
               ? op(Op::s_to_f, type, {op(Op::shr_s, Type::b32, {load(Type::b32, slot), constant(Type::b32, 28)})})
               : load(type, slot);
  }

  Value number(Type type) {
    if (is_arithmetic_) return real(type, static_cast<double>(below(9)) - 4);
    if (guard_ == detail::Guard::power_of_two) return constant(type, (Bits{1} << below(bits(type))) | below(2));
    if (guard_ == detail::Guard::shift_mask) return constant(type, (Bits{8} << below(4)) - 1);
    return constant(type, edgy());
  }

  Type width_;
  std::istringstream words_;
  std::map<char, Value> named_;
  bool is_arithmetic_ = false;
  detail::Guard guard_{};
};

TEST_CASE("every identity holds") {
  std::uint64_t seed = 0;
  for (const detail::Identity& identity : detail::identities) {
    INFO(identity.from);
    unsigned tried = 0;
    for (const Type width : all_types) {
      Pattern kernel{seed++, width};
      for (Bits slot = 8; slot < 24; ++slot) {
        const Value value = kernel.make(identity, slot % 2 == 0 ? width : Type::b1);
        if (value) kernel.store(slot, value);
        tried += value ? 1 : 0;
      }
      kernel.check({});
    }
    CHECK(tried != 0);
  }
}

}  // namespace
}  // namespace gpuir::ssa::test
