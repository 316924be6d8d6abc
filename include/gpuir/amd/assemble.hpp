#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "gpuir/amd/builder/listing.hpp"
#include "gpuir/amd/encoder.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd {

namespace detail {
template <const Target& T, WaveSize Wave, class Write>
struct ConstantCode;
}  // namespace detail

/// Makes machine code from instructions on physical registers, at run time or, through `assemble`, at compile time. It
/// emits what it is given: no waits and no hazard padding. docs/builder.md is its manual.
template <const Target& T, WaveSize Wave = T.default_wave()>
class Assembler {
  static_assert(T.supports(Wave), "wave32 exists from GFX10 on");

 public:
  /// `exec` and `vcc` in the size of this wave.
  static constexpr auto exec = special<reg::exec, lane_count(Wave) / 32>;
  static constexpr auto vcc = special<reg::vcc, lane_count(Wave) / 32>;

  /// The explicit results and operands in the order of the signature, then any controls.
  template <Opcode O, class... Values>
  constexpr auto emit(Op<O> /*op*/, const Values&... values) {
    constexpr detail::Plan plan = detail::make_plan(O, {detail::stand_in_for<Values, T.generation>...}, machine);
    if constexpr (plan.violation.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<plan.violation.rule, O, T, explain(plan)>));
    }
    return Emitted<plan.fields, 0, 0, 0>{listing_.emit(O, {detail::argument(values, T.generation)...}, plan.form)};
  }

  /// A VOPD instruction.
  template <Opcode X, class XPositions, class... XValues, Opcode Y, class YPositions, class... YValues>
  constexpr auto emit(const detail::Half<X, XPositions, XValues...>& x,
                      const detail::Half<Y, YPositions, YValues...>& y) {
    constexpr detail::Plan plan = detail::make_plan(X, {detail::stand_in_for<XValues, T.generation>...}, Y,
                                                    {detail::stand_in_for<YValues, T.generation>...}, machine);
    if constexpr (plan.violation.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<plan.violation.rule, plan.opcode, T, explain(plan)>));
    }
    return Emitted<plan.fields, 0, 0, 0>{listing_.emit_dual(X, x, Y, y)};
  }

  /// For an opcode chosen at run time. It also takes untyped operands. After an error nothing is appended.
  template <detail::Erasable... Values>
  Result<Instruction*> emit(Opcode opcode, const Values&... values) {
    return listing_.try_emit(opcode, {detail::argument(values, T.generation)...});
  }

  /// Applies no rule, and keeps the base form unless a control asks for another. What the words cannot hold is still
  /// an error.
  template <Opcode O, class... Values>
  constexpr Instruction& emit_unchecked(Op<O> /*op*/, const Values&... values) {
    return *listing_.emit_unchecked(O, {detail::argument(values, T.generation)...}).instruction;
  }

  constexpr Label label() { return listing_.label(); }
  /// Puts `label` before the next instruction.
  constexpr void bind(Label label) { listing_.bind(label); }

  /// The words, or every fault that the types did not show.
  Result<std::vector<std::uint32_t>> finish() {
    std::vector<std::uint32_t> words;
    Errors errors;
    for (const detail::ListingFault& fault : listing_.encode(encode<T.generation>, words)) {
      errors.push_back(detail::refusal(fault.opcode, fault.definitions, fault.violation, T));
      errors.back().message.insert(0, "instruction " + std::to_string(fault.position) + ": ");
    }
    if (!errors.empty()) return errors;
    return words;
  }

 private:
  template <const Target&, WaveSize, class>
  friend struct detail::ConstantCode;

  static constexpr detail::Machine machine{T, Wave, detail::Results::given};

  detail::Listing listing_{T, Wave};
};

namespace detail {

template <const Target& T, WaveSize Wave, class Write>
struct ConstantCode {
  /// The first `Capacity` words, how many there are, and the first fault.
  template <std::size_t Capacity>
  struct Outcome {
    std::array<std::uint32_t, Capacity> words{};
    std::size_t size = 0;
    ListingFault fault;
  };

  template <std::size_t Capacity>
  static constexpr Outcome<Capacity> run() {
    Assembler<T, Wave> assembler;
    Write{}(assembler);
    std::vector<std::uint32_t> words;
    const std::vector<ListingFault> faults = assembler.listing_.encode(encode<T.generation>, words);
    Outcome<Capacity> outcome{.size = words.size(), .fault = faults.empty() ? ListingFault{} : faults.front()};
    for (std::size_t i = 0; i < words.size() && i < Capacity; ++i) outcome.words[i] = words[i];
    return outcome;
  }
};

}  // namespace detail

/// The words that `write`, a lambda without captures, emits into an `Assembler`, as a `std::array`. Any fault, even
/// one in a constant or a label, is a compile error.
template <const Target& T, WaveSize Wave = T.default_wave(), class Write>
constexpr auto assemble(Write /*write*/) {
  static_assert(std::is_default_constructible_v<Write>, "assemble takes a lambda without captures; see Assembler");
  using Code = detail::ConstantCode<T, Wave, Write>;
  // Most code fits the first guess at its size, and is evaluated only once.
  constexpr auto first = Code::template run<256>();
  constexpr detail::ListingFault fault = first.fault;
  if constexpr (fault.violation.rule != Rule::none) {
    static_cast<void>(sizeof(illegal_instruction<fault.violation.rule, fault.opcode, T,
                                                 detail::explain(fault.violation, fault.definitions)>));
  }
  if constexpr (first.size > first.words.size()) {
    constexpr auto whole = Code::template run<first.size>();
    return whole.words;
  } else {
    std::array<std::uint32_t, first.size> words{};
    for (std::size_t i = 0; i != words.size(); ++i) words[i] = first.words[i];
    return words;
  }
}

}  // namespace gpuir::amd
