// Builds a kernel from C++, with no SPIR-V:
//
//   ssa::Builder b{"scale", {64, 1, 1}};
//   auto data = b.buffer<F32>(0, 0);
//   U32 count = b.push_constant<U32>();
//   U32 i = b.global_id(0);
//   b.if_(i < count, [&] { data.store(i, data.load(i) * 2.0f); });
//   Result<Function> function = b.finish();
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/ssa/typed.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir::ssa {

/// An array of `V` in a buffer, in shared memory, or at a global address.
template <class V>
class Memory {
  using T = typename V::Scalar;
  using Index = Operand<std::uint32_t>;
  static_assert(detail::Number<T>, "memory holds numbers, not booleans");
  static constexpr Type type = detail::type_of<T>;

 public:
  V load(Index index) const { return V{access({.op = Op::load, .type = type, .flags = load_flags_}, index)}; }
  void store(Index index, Operand<T> value) const { access({.op = Op::store}, index, value.handle); }

  /// Gives the old value. Atomics order nothing else: see `Builder::fence`.
  V atomic(Combine how, Index index, Operand<T> value) const {
    return V{access({.op = Op::atomic, .type = type, .variant = static_cast<std::uint8_t>(how)}, index, value.handle)};
  }
  V compare_swap(Index index, Operand<T> expected, Operand<T> value) const {
    return V{access({.op = Op::compare_swap, .type = type}, index, value.handle, expected.handle)};
  }

 private:
  friend class Builder;

  Memory(detail::Recorder& recorder, Space space) : recorder_(&recorder), space_(space) {}

  template <class... Data>
  detail::Handle access(Instruction instruction, Index index, Data... data) const {
    instruction.space = space_;
    instruction.alignment = bytes(type);
    instruction.index = buffer_;
    instruction.immediate = offset_;
    const U32 element{{recorder_, recorder_->resolve(index.handle)}};
    const detail::Handle address = space_ == Space::global ? (base_ + convert<U64>(element) * bytes(type)).handle()
                                                           : (element * bytes(type)).handle();
    return recorder_->record(instruction, {address, Index{0}.handle, data...});
  }

  detail::Recorder* recorder_;
  Space space_;
  std::uint8_t load_flags_ = 0;
  std::uint32_t buffer_ = 0;
  std::uint32_t offset_ = 0;
  U64 base_;
};

/// A mutable value, or an array of them, of one invocation. It becomes phis and registers where it can.
template <class V>
class Local {
  using T = typename V::Scalar;
  using Index = Operand<std::uint32_t>;

 public:
  V get(Index index = 0) const {
    return V{recorder_->record({.op = Op::get, .type = detail::type_of<T>, .index = variable_}, {index.handle})};
  }
  void set(Index index, Operand<T> value) const {
    recorder_->record({.op = Op::set, .index = variable_}, {index.handle, value.handle});
  }
  void set(Operand<T> value) const { set(0, value); }

 private:
  friend class Builder;

  Local(detail::Recorder& recorder, std::uint32_t variable) : recorder_(&recorder), variable_(variable) {}

  detail::Recorder* recorder_;
  std::uint32_t variable_;
};

enum class Access : std::uint8_t { read_write, read_only };

/// Wrong types do not compile. Any other misuse is an error from `finish`. Code after a jump is dropped.
class Builder {
 public:
  Builder(std::string name, std::array<std::uint32_t, 3> workgroup_size) {
    interface().name = std::move(name);
    interface().workgroup_size = workgroup_size;
    out_.function.places = Places::lines;
    out_.begin(Op::scope);
  }
  /// `graphics_builder.hpp` and `driver_builder.hpp` have what is particular to a stage.
  Builder(Stage stage, std::string name) : Builder(std::move(name), {1, 1, 1}) { interface().stage = stage; }
  // Values point to their builder.
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Interface& interface() { return out_.function.interface; }
  /// Errors about what is built from now on name this line of your source.
  void set_line(std::uint32_t line) { out_.place = line; }

  /// The verified function so far. Call it outside every if and loop.
  Result<Function> finish() const {
    if (!out_.errors.empty()) return out_.errors;
    if (out_.depth() != 1) return Error{ErrorCode::malformed, "`finish` is called inside an if or a loop"};
    detail::Writer whole = static_cast<const detail::Writer&>(out_);
    whole.end();
    for (const auto& [output, variable] : outputs_) {
      const Value first = whole.append(detail::Writer::make_constant(Type::b32, 0));
      const Type type = whole.function.variables[variable].type;
      whole.append(output,
                   std::array{whole.append({.op = Op::get, .type = type, .index = variable}, std::array{first})});
    }
    if (const Status status = verify(whole.function); !status) return status.errors();
    return std::move(whole.function);
  }

  // Values and storage.

  template <class V>
  V constant(Operand<typename V::Scalar> literal) {
    return V{{&out_, out_.resolve(literal.handle)}};
  }

  template <class V>
  Memory<V> buffer(std::uint32_t set, std::uint32_t binding, Access access = Access::read_write,
                   std::string name = {}) {
    Memory<V> memory{out_, Space::buffer};
    memory.buffer_ = static_cast<std::uint32_t>(interface().buffers.size());
    memory.load_flags_ = access == Access::read_only ? flag::read_only : 0;
    interface().buffers.push_back(
        {.set = set, .binding = binding, .read_only = access == Access::read_only, .name = std::move(name)});
    return memory;
  }

  template <class V>
  Memory<V> shared(std::uint32_t length) {
    Memory<V> memory{out_, Space::shared};
    memory.offset_ = allocate(interface().shared_bytes, Memory<V>::type, length);
    return memory;
  }

  template <class V>
  Memory<V> global(U64 address) {
    Memory<V> memory{out_, Space::global};
    memory.base_ = address;
    return memory;
  }

  /// Declares and reads the next push constant, at its natural alignment.
  template <class V>
  V push_constant() {
    Memory<V> memory{out_, Space::push_constant};
    memory.offset_ = allocate(interface().push_constant_bytes, Memory<V>::type, 1);
    memory.load_flags_ = flag::read_only;
    return memory.load(0);
  }

  /// Its elements start undefined.
  template <class V>
  Local<V> array(std::uint32_t length) {
    out_.function.variables.push_back({detail::type_of<typename V::Scalar>, length});
    return {out_, static_cast<std::uint32_t>(out_.function.variables.size() - 1)};
  }

  template <class V>
  Local<V> variable(Operand<typename V::Scalar> initial) {
    const Local<V> local = array<V>(1);
    local.set(initial);
    return local;
  }

  // Built-ins. An axis is 0, 1 or 2.

  U32 local_id(unsigned axis) { return built_in(Op::local_id, axis); }
  U32 workgroup_id(unsigned axis) { return built_in(Op::workgroup_id, axis); }
  U32 workgroup_count(unsigned axis) { return built_in(Op::workgroup_count, axis); }
  U32 global_id(unsigned axis) {
    const U32 first = workgroup_id(axis) * interface().workgroup_size[axis % 3];
    return first + local_id(axis);
  }
  U32 subgroup_size() { return built_in(Op::subgroup_size, 0); }
  U32 subgroup_id() { return built_in(Op::subgroup_id, 0); }
  U32 subgroup_lane() { return built_in(Op::subgroup_lane, 0); }

  // Control flow.

  template <std::invocable Then, std::invocable Else>
  void if_(Operand<bool> condition, Then then, Else otherwise, Hint hint = Hint::none) {
    if (!out_.reachable()) return;
    out_.begin(Op::if_, hint, out_.resolve(condition.handle));
    then();
    out_.begin_else();
    otherwise();
    out_.end();
  }
  template <std::invocable Then>
  void if_(Operand<bool> condition, Then then, Hint hint = Hint::none) {
    if_(condition, then, [] {}, hint);
  }

  /// Repeats `body` until `break_` or `return_`.
  template <std::invocable Body>
  void loop(Body body, Hint hint = Hint::none) {
    repeat([] {}, body, [] {}, hint);
  }

  /// `condition` gives a `Bool`, before each round.
  template <std::invocable Condition, std::invocable Body>
  void while_(Condition condition, Body body, Hint hint = Hint::none) {
    repeat([&] { if_(!condition(), [&] { break_(); }); }, body, [] {}, hint);
  }

  /// Calls `body(i)` for `i` from `first`, while it is below `end`.
  template <std::invocable<U32> Body>
  void for_(Operand<std::uint32_t> first, Operand<std::uint32_t> end, Operand<std::uint32_t> step, Body body,
            Hint hint = Hint::none) {
    const Local<U32> i = variable<U32>(first);
    repeat([&] { if_(i.get() >= end, [&] { break_(); }); }, [&] { body(i.get()); }, [&] { i.set(i.get() + step); },
           hint);
  }

  /// Leaves the innermost loop, or with `levels` 2 the one around that, and so on.
  void break_(unsigned levels = 1) { jump(&Loop::whole, levels); }
  void continue_(unsigned levels = 1) { jump(&Loop::round, levels); }
  void return_() {
    if (out_.reachable()) out_.break_to({0});
  }

  // Synchronisation.

  /// Waits for the workgroup, whose earlier accesses to any memory are then visible to it.
  void barrier() {
    order(Reach::workgroup, flag::release);
    out_.record({.op = Op::barrier});
    order(Reach::workgroup, flag::acquire);
  }
  void fence(Reach reach) { order(reach, flag::acquire | flag::release); }

  // Subgroups.

  U64 ballot(Operand<bool> condition) {
    return U64{out_.record({.op = Op::ballot, .type = Type::b64}, {condition.handle})};
  }
  template <class T>
  Typed<T> read_first(Typed<T> value) {
    return detail::apply<T>(Op::read_first, Operand<T>{value});
  }
  template <class T>
  Typed<T> shuffle(Typed<T> value, Operand<std::uint32_t> lane) {
    return detail::apply<T>(Op::shuffle, Operand<T>{value}, lane);
  }
  template <detail::Number T>
  Typed<T> reduce(Combine how, Typed<T> value) {
    const Instruction instruction{
        .op = Op::reduce, .type = detail::type_of<T>, .variant = static_cast<std::uint8_t>(how)};
    return Typed<T>{out_.record(instruction, {value.handle()})};
  }

 private:
  friend class Images;
  friend class Varyings;
  friend class Driver;

  struct Loop {
    ConstructId whole, round;
  };

  U32 built_in(Op op, unsigned axis) { return U32{out_.record({.op = op, .type = Type::b32, .index = axis})}; }

  /// Sizes past the limit stay past it, for `verify` to report.
  static std::uint32_t allocate(std::uint32_t& used, Type type, std::uint32_t length) {
    const std::uint32_t offset = (used + bytes(type) - 1) / bytes(type) * bytes(type);
    const std::uint64_t end = offset + std::uint64_t{length} * bytes(type);
    used = end > limits::memory_bytes ? limits::memory_bytes + 1 : static_cast<std::uint32_t>(end);
    return offset;
  }

  void order(Reach reach, std::uint8_t directions) {
    const auto flags = static_cast<std::uint8_t>(directions | flag::orders_shared | flag::orders_global);
    out_.record({.op = Op::fence, .flags = flags, .variant = static_cast<std::uint8_t>(reach)});
  }

  template <class Test, class Body, class Step>
  void repeat(Test test, Body body, Step step, Hint hint) {
    if (!out_.reachable()) return;
    loops_.push_back({out_.begin(Op::loop, hint), {}});
    test();
    if (out_.reachable()) {
      loops_.back().round = out_.begin(Op::scope);
      body();
      out_.end();
      step();
    }
    loops_.pop_back();
    out_.end();
  }

  void jump(ConstructId Loop::* target, unsigned levels) {
    if (levels == 0 || levels > loops_.size() || !(loops_[loops_.size() - levels].*target)) {
      return out_.misuse("`break_` or `continue_` is not inside the body of that many loops");
    }
    if (out_.reachable()) out_.break_to(loops_[loops_.size() - levels].*target);
  }

  detail::Recorder out_;
  std::vector<Loop> loops_;
  std::vector<std::pair<Instruction, std::uint32_t>> outputs_;  // each with the variable that holds it until the end
};

}  // namespace gpuir::ssa
