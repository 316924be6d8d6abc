#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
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

/// Compilers limit the steps of each constant expression. So `write` only binds the operands, in one expression; each
/// few instructions are checked and encoded in another; and a last one joins them.
// NOLINTBEGIN(modernize-avoid-c-arrays): std::array slows constant evaluation.
template <const Target& T, WaveSize Wave, class Write>
struct ConstantCode {
  struct Sizes {
    std::size_t instructions = 0, slots = 0, labels = 0;
  };

  /// The listing, or only its sizes if it does not fit.
  template <Sizes Room>
  struct Written {
    Sizes sizes;
    bool fits = false;
    ListingFault fault{};
    Instruction instructions[Room.instructions + 1]{};  ///< Without their slots.
    std::size_t first_slots[Room.instructions + 1]{};
    Operand slots[Room.slots + 1]{};
    std::size_t labels[Room.labels + 1]{};
  };

  template <Sizes Room>
  static constexpr Written<Room> write() {
    Assembler<T, Wave> assembler;
    Write{}(assembler);
    Listing& listing = assembler.listing_;
    Written<Room> written{{listing.size(), 0, listing.labels().size()}};
    listing.for_each([&](const Instruction& instruction) { written.sizes.slots += instruction.slot_count(); });
    written.fits =
        listing.size() <= Room.instructions && written.sizes.slots <= Room.slots && written.sizes.labels <= Room.labels;
    if (!written.fits) return written;
    if (!listing.early_faults().empty()) written.fault = listing.early_faults().front();
    std::size_t next = 0;
    std::size_t slot = 0;
    listing.for_each([&](const Instruction& instruction) {
      (written.instructions[next] = instruction).slot_data = nullptr;
      written.first_slots[next++] = slot;
      for (std::size_t i = 0, count = instruction.slot_count(); i < count; ++i)
        written.slots[slot++] = instruction.slot_data[i];
    });
    for (std::size_t i = 0; i < written.sizes.labels; ++i) written.labels[i] = listing.labels()[i];
    return written;
  }

  // Short code fits the first guess at its size, and is written only once.
  static constexpr auto guess = write<Sizes{32, 160, 16}>();
  static constexpr auto written = [] {
    if constexpr (guess.fits) {
      return guess;
    } else {
      return write<guess.sizes>();
    }
  }();
  static constexpr std::size_t count = written.sizes.instructions;

  static constexpr std::size_t batch_size = 16;
  struct Batch {
    ListedWords listed[batch_size];
  };

  static constexpr Batch encode_batch(std::size_t first) {
    Batch batch;
    for (std::size_t i = 0; i < batch_size && first + i < count; ++i) {
      Operand slots[InlineInstruction::capacity];
      Instruction instruction = written.instructions[first + i];
      instruction.slot_data = slots;
      for (std::size_t j = 0; j < instruction.slot_count(); ++j)
        slots[j] = written.slots[written.first_slots[first + i] + j];
      batch.listed[i] = encode_listed(encode<T.generation>, instruction, Assembler<T, Wave>::machine);
    }
    return batch;
  }

  template <std::size_t Index>
  static constexpr Batch batch = encode_batch(Index * batch_size);

  struct Linked {
    std::uint32_t words[count * max_instruction_words + 1]{};
    std::uint32_t size = 0;
    ListingFault fault = written.fault;  ///< The first.
  };

  template <std::size_t... Indices>
  static constexpr Linked link(std::index_sequence<Indices...> /*batches*/) {
    const Batch* const batches[] = {&batch<Indices>...};
    Linked linked;
    std::uint32_t starts[count + 1]{};
    for (std::size_t i = 0; i < count; ++i) {
      const ListedWords& listed = batches[i / batch_size]->listed[i % batch_size];
      if (!linked.fault.violation) linked.fault = listed.fault;
      for (std::size_t j = 0; j < listed.size; ++j) linked.words[linked.size++] = listed.words[j];
      starts[i + 1] = linked.size;
    }
    for (std::size_t i = 0; i < count && !linked.fault.violation; ++i) {
      const ListedWords& listed = batches[i / batch_size]->listed[i % batch_size];
      if (listed.label == ListedWords::no_label) continue;
      linked.fault = {
          link_branch(listed.label, {written.labels, written.sizes.labels}, starts, linked.words, starts[i]),
          listed.fault.opcode};
    }
    return linked;
  }

  static constexpr Linked linked = link(std::make_index_sequence<count / batch_size + 1>{});
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace detail

/// The words that `write`, a lambda without captures, emits into an `Assembler`, as a `std::array`. Any fault, even
/// one in a constant or a label, is a compile error.
template <const Target& T, WaveSize Wave = T.default_wave(), class Write>
constexpr auto assemble(Write /*write*/) {
  static_assert(std::is_default_constructible_v<Write>, "assemble takes a lambda without captures; see Assembler");
  using Code = detail::ConstantCode<T, Wave, Write>;
  constexpr detail::ListingFault fault = Code::linked.fault;
  if constexpr (fault.violation.rule != Rule::none) {
    static_cast<void>(sizeof(illegal_instruction<fault.violation.rule, fault.opcode, T,
                                                 detail::explain(fault.violation, fault.definitions)>));
  }
  std::array<std::uint32_t, Code::linked.size> words{};
  for (std::size_t i = 0; i != words.size(); ++i) words[i] = Code::linked.words[i];
  return words;
}

}  // namespace gpuir::amd
