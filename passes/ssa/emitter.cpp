#include "gpuir/passes/ssa/emitter.hpp"

#include <bit>
#include <cstddef>
#include <utility>

#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ssa::detail {
namespace {

/// All that value numbering compares. It is put together field by field: a wide read of an instruction that has just
/// been written in pieces stalls the host.
struct Key {
  using U64 = std::uint64_t;

  U64 head, first_operands, rest, immediate;

  [[gnu::always_inline]] explicit Key(const Instruction& of)
      : head(static_cast<U64>(of.op) | static_cast<U64>(of.type) << 8U | U64{of.flags} << 16U |
             static_cast<U64>(of.space) << 24U | U64{of.alignment} << 32U | U64{of.variant} << 40U),
        first_operands(of.args[0].index | U64{of.args[1].index} << 32U),
        rest(of.args[2].index | U64{of.index} << 32U),
        immediate(of.immediate) {}

  bool operator==(const Key&) const = default;

  std::size_t hash() const {
    const U64 sum = (head + (immediate << 20U)) * 0x2545f4914f6cdd1d + first_operands * 0xc2b2ae3d27d4eb4f + rest;
    return (sum ^ sum >> 32U) * 0x9e3779b97f4a7c15 >> 36U;
  }
};

}  // namespace

Emitter::Emitter(std::size_t expected_size, const PrepareOptions* lowering, Effort effort)
    : lowering_(lowering),
      effort_(effort),
      table_(std::bit_ceil((effort == Effort::all ? expected_size + expected_size / 2 : expected_size / 4) + 64)) {
  function.instructions.reserve(expected_size + expected_size / 2 + 64);
  function.constructs.reserve(expected_size / 8);
}

[[gnu::always_inline]] inline Value Emitter::add(const Instruction& instruction) {
  Instruction& added = function.instructions.emplace_back();
  added = instruction;
  added.place = place;
  return {function.size() - 1};
}

[[gnu::always_inline]] inline Value Emitter::number(const Instruction& instruction) {
  const std::size_t mask = table_.size() - 1;
  const Key key{instruction};
  std::size_t slot = key.hash() & mask;
  for (; table_[slot].value != Value::none; slot = (slot + 1) & mask) {
    if (key != Key{function.instructions[table_[slot].value]}) continue;
    if (arm_open_[table_[slot].arm] != 0) return {table_[slot].value};
    --entries_;
    break;
  }
  const Value value = add(instruction);
  table_[slot] = {value.index, instruction.is_placeless() ? 0 : arms_.back()};
  if (++entries_ * 2 > table_.size()) grow_table();
  return value;
}

Value Emitter::find_constant(Type type, std::uint64_t value) {
  const Value found = number(make_constant(type, value));
  if (type == Type::b32 && value < small_words_.size()) small_words_[value] = found;
  return found;
}

void Emitter::grow_table() {
  const std::vector<Entry> old = std::exchange(table_, std::vector<Entry>(table_.size() * 2));
  const std::size_t mask = table_.size() - 1;
  entries_ = 0;
  for (const Entry entry : old) {
    if (entry.value == Value::none || arm_open_[entry.arm] == 0) continue;
    std::size_t slot = Key{function.instructions[entry.value]}.hash() & mask;
    while (table_[slot].value != Value::none) slot = (slot + 1) & mask;
    table_[slot] = entry;
    ++entries_;
  }
}

Value Emitter::real(Type type, double value) { return constant(type, from_real(value, type)); }

bool Emitter::may_fold_float(Type result, Type source) const {
  const auto as_the_host = [this](Type type) {
    const FloatControls& controls = function.interface.controls_for(bits(type));
    return controls.denormals != Denormals::flush && controls.rounding != Rounding::toward_zero;
  };
  return as_the_host(result) && as_the_host(source);
}

Value Emitter::op(Op op, Value a, Value b, Value c) {
  switch (info(op).result()) {
    case 'b': return this->op(op, Type::b1, a, b, c);
    case 'w': return this->op(op, Type::b32, a, b, c);
    default: return this->op(op, type(op == Op::select ? b : a), a, b, c);
  }
}

Value Emitter::op(Op op, Type type, Value a, Value b, Value c) {
  const auto is_constant = [this](Value value) { return function[value].op == Op::constant; };
  a = defined(a);
  if (b) b = defined(b);
  if (c) c = defined(c);
  const bool is_float = has(op, trait::floating);
  if (is_constant(a) && (!b || is_constant(b)) && (!c || is_constant(c)) &&
      (!is_float || may_fold_float(type, this->type(a)))) {
    const auto read = [this](Value value) { return value ? function[value].constant_bits() : 0; };
    return constant(type, evaluate(op, type, this->type(a), read(a), read(b), read(c)));
  }
  if (has(op, trait::commutative) && (is_constant(a) || (!is_constant(b) && b < a))) std::swap(a, b);
  if (effort_ == Effort::all || type == Type::b1 || op == Op::select) {
    if (const Value folded = fold(*this, op, type, a, b, c)) return folded;
  }
  return op_as_given(op, type, a, b, c);
}

Value Emitter::op_as_given(Op op, Type type, Value a, Value b, Value c) {
  if (lowering_ != nullptr) {
    if (const Value lowered = lower(*this, op, type, a, b, c)) return lowered;
  }
  const auto count = static_cast<std::uint16_t>(1 + (b ? 1 : 0) + (c ? 1 : 0));
  const std::uint8_t flags = has(op, trait::floating) ? float_flags : 0;
  const Instruction instruction{.op = op, .type = type, .flags = flags, .operand_count = count, .args = {a, b, c}};
  return effort_ == Effort::all ? number(instruction) : add(instruction);
}

Value Emitter::emit(const Instruction& instruction, std::span<const Value> operands) {
  if (instruction.op == Op::extract) {
    if (!is_vector(type(operands[0]))) return operands[0];
    if (function[operands[0]].op == Op::construct) return function.operands(operands[0])[instruction.index];
  }
  const bool is_idle = instruction.op == Op::demote
                           ? function.constant(defined(operands[0])) == 0
                           : instruction.op == Op::output && function[operands[0]].op == Op::undef;
  if (is_idle) return {};
  std::array<Value, max_components> list;
  for (std::size_t i = 0; i < operands.size(); ++i) list[i] = defined(operands[i]);
  operands = {list.data(), operands.size()};

  if (lowering_ != nullptr) {
    if (const Value lowered = lower(*this, instruction, operands)) return lowered;
  }
  return emit_as_given(instruction, operands);
}

Value Emitter::emit_as_given(const Instruction& instruction, std::span<const Value> operands) {
  const bool constant_load = (instruction.flags & (flag::read_only | flag::volatile_)) == flag::read_only;
  const bool is_reusable = has(instruction.op, trait::pure | trait::stable) || constant_load;
  if (!is_reusable) return append(instruction, operands);
  if (operands.size() > Instruction::inline_operands) return number_long(instruction, operands);
  Instruction whole = instruction;
  whole.operand_count = static_cast<std::uint16_t>(operands.size());
  whole.args = {};
  std::ranges::copy(operands, whole.args.begin());
  return number(whole);
}

/// Only the latest are searched: an older texel is not worth the registers that would hold it.
Value Emitter::number_long(const Instruction& instruction, std::span<const Value> operands) {
  constexpr std::size_t searched = 32;
  for (const Entry entry : std::span{long_entries_}.last(std::min(searched, long_entries_.size()))) {
    const Instruction& earlier = function.instructions[entry.value];
    Instruction wanted = instruction;
    wanted.args = earlier.args;
    if (arm_open_[entry.arm] != 0 && Key{wanted} == Key{earlier} &&
        std::ranges::equal(function.operands(earlier), operands)) {
      return {entry.value};
    }
  }
  const Value value = append(instruction, operands);
  long_entries_.push_back({value.index, arms_.back()});
  return value;
}

Value Emitter::resize(Value value, Type to, bool is_signed) {
  const Type from = type(value);
  if (from == to) return value;
  if (from == Type::b1) return select(value, constant(to, 1), constant(to, 0));
  if (to == Type::b1) return op(Op::ne, value, 0);
  if (to < from) return op(Op::trunc, to, value);
  return op(is_signed ? Op::sext : Op::zext, to, value);
}

void Emitter::open_arm() {
  arms_.push_back(static_cast<std::uint32_t>(arm_open_.size()));
  arm_open_.push_back(1);
}

void Emitter::close_arm() {
  arm_open_[arms_.back()] = 0;
  arms_.pop_back();
}

// Two unrolled loops that test the same indices against a bound would keep a lane mask for each trip in between. With
// 64 lanes those fill the scalar registers, and the test is quick to repeat.
Value Emitter::repeat_if_far(Value condition) {
  constexpr std::uint32_t longest_reuse = 256;
  const bool has_wide_masks = lowering_ != nullptr && lowering_->subgroup_size == 64;
  if (!has_wide_masks || function.size() - condition.index <= longest_reuse) return condition;
  Instruction test = function[condition];
  if (test.op != Op::lt_u) return condition;
  const Instruction index = function[test.args[0]];
  if (index.op != Op::add || function[index.args[1]].op != Op::constant) return condition;
  test.args[0] = add(index);
  return add(test);
}

ConstructId Emitter::begin(Op kind, Hint hint, Value condition) {
  if (condition) condition = repeat_if_far(defined(condition));
  open_arm();
  return Writer::begin(kind, hint, condition);
}

void Emitter::begin_else() {
  close_arm();
  open_arm();
  Writer::begin_else();
}

void Emitter::end() {
  close_arm();
  Writer::end();
}

void Emitter::dissolve_if() {
  end();
  const Construct& construct = function.constructs.back();
  for (const Value marker : {construct.begin, construct.middle, construct.end}) {
    function[marker] = {.op = Op::undef, .type = Type::b32};
  }
  function.constructs.pop_back();
}

}  // namespace gpuir::ssa::detail
