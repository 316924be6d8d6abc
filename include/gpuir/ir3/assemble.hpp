#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/builder/bind.hpp"

namespace gpuir::ir3 {
namespace detail {

/// Words, and the labels among them. It knows its target only as a value, so it is compiled once.
class Listing {
 public:
  struct Fault {
    Violation violation{};
    Opcode opcode{};
    std::size_t position = 0;
  };

  /// The instructions that it checks and has words for. It only counts the others.
  struct Window {
    std::size_t first;
    std::size_t count;
  };

  constexpr Listing(const Target& target, Window window) : target_(target), window_(window) {}

  constexpr std::size_t size() const { return size_; }
  /// Counts the next instruction, and returns true, if that is outside the window.
  constexpr bool skip() {
    if (size_ - window_.first < window_.count) return false;
    ++size_;
    return true;
  }

  /// Appends nothing if it finds a fault.
  constexpr Violation try_emit(Opcode opcode, Arguments arguments, bool checked = true) {
    InlineInstruction instruction = make_instruction(opcode);
    Encoded encoded;
    if (checked) {
      encoded = bind_checked(instruction, arguments, target_, Results::given, false);
    } else {
      encoded.fault = Binder{instruction, arguments, target_.generation, Results::given}.bind();
      if (!encoded.fault) encoded = encode(instruction, target_.generation);
    }
    if (encoded.fault) return encoded.fault;
    if (info(opcode).has(flag::branch) && instruction.operands().back().is_label()) {
      branches_.push_back({size_, instruction.operands().back().block().index, opcode});
    }
    words.push_back(encoded.word);
    ++size_;
    return {};
  }

  constexpr void emit(Opcode opcode, Arguments arguments, bool checked = true) {
    const Violation violation = try_emit(opcode, arguments, checked);
    if (!violation) return;
    faults.push_back({violation, opcode, size_++});
    words.push_back(0);
  }

  constexpr Label label() {
    labels_.push_back(unbound);
    return {static_cast<std::uint32_t>(labels_.size() - 1)};
  }

  constexpr void bind(Label label) {
    if (label.index < labels_.size() && labels_[label.index] == unbound) {
      labels_[label.index] = size_;
    } else {
      faults.push_back({{Rule::label_must_be_bound, "a label is bound once, by its maker"}, Opcode::nop, size_});
    }
  }

  constexpr void link() {
    for (const Branch& branch : branches_) {
      if (branch.label < labels_.size() && labels_[branch.label] != unbound) {
        const auto distance = static_cast<std::int32_t>(labels_[branch.label] - branch.position);
        std::uint64_t& word = words[branch.position - window_.first];
        word = with_distance(word, distance);
      } else {
        faults.push_back({{Rule::label_must_be_bound, "its label is never bound"}, branch.opcode, branch.position});
      }
    }
    branches_.clear();
  }

  std::vector<std::uint64_t> words;
  std::vector<Fault> faults;

 private:
  struct Branch {
    std::size_t position;
    std::uint32_t label;
    Opcode opcode;
  };
  static constexpr std::size_t unbound = SIZE_MAX;

  const Target& target_;
  Window window_;
  std::size_t size_ = 0;
  std::vector<std::size_t> labels_;
  std::vector<Branch> branches_;
};

template <const Target& T, class Write>
struct ConstantCode;

}  // namespace detail

/// Makes machine code from instructions on physical registers, at run time or, through `assemble`, at compile time. It
/// emits what it is given: no delay slots and no flags. docs/ir3-builder.md is its manual.
template <const Target& T>
class Assembler {
 public:
  constexpr Assembler() : listing_(T, {0, SIZE_MAX}) {}

  /// The results and operands in the order of the text, then any controls.
  template <Opcode O, class... Values>
  constexpr void emit(Op<O> /*op*/, const Values&... values) {
    constexpr Violation broken = detail::plan_of<O, T, detail::Results::given, Values...>.violation;
    if constexpr (broken.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<broken.rule, O, T, detail::explain(broken, O)>));
    }
    if (!listing_.skip()) listing_.emit(O, {detail::argument(values)...});
  }

  /// For an opcode chosen at run time. It also takes untyped operands. After an error nothing is appended.
  template <class... Values>
  Status emit(Opcode opcode, const Values&... values) {
    const Violation violation = listing_.try_emit(opcode, {detail::argument(values)...});
    return violation ? detail::refusal(opcode, violation, T) : Status{};
  }

  /// Applies no rule. What the word cannot hold is still an error.
  template <class... Values>
  constexpr void emit_unchecked(Opcode opcode, const Values&... values) {
    if (!listing_.skip()) listing_.emit(opcode, {detail::argument(values)...}, false);
  }

  constexpr Label label() { return listing_.label(); }
  /// Puts `label` before the next instruction.
  constexpr void bind(Label label) { listing_.bind(label); }

  /// The words, or every fault that the types did not show.
  Result<std::vector<std::uint64_t>> finish() {
    listing_.link();
    Errors errors;
    for (const detail::Listing::Fault& fault : listing_.faults) {
      errors.push_back(detail::refusal(fault.opcode, fault.violation, T));
      errors.back().message.insert(0, "instruction " + std::to_string(fault.position) + ": ");
    }
    if (!errors.empty()) return errors;
    return listing_.words;
  }

 private:
  template <const Target&, class>
  friend struct detail::ConstantCode;

  constexpr explicit Assembler(detail::Listing::Window window) : listing_(T, window) {}

  detail::Listing listing_;
};

namespace detail {
/// Compilers limit the steps of each constant expression. So `write` runs once to count the instructions, and then once
/// for each batch of them.
template <const Target& T, class Write>
struct ConstantCode {
  static constexpr std::size_t batch_size = 64;

  static constexpr Listing write(Listing::Window window) {
    Assembler<T> assembler{window};
    Write{}(assembler);
    assembler.listing_.link();
    return std::move(assembler.listing_);
  }
  static constexpr std::size_t size = write({0, 0}).size();

  template <std::size_t Size>
  struct Words {
    std::array<std::uint64_t, Size> words{};
    Listing::Fault fault{};  ///< The first.
  };

  template <std::size_t Index>
  static constexpr Words<batch_size> batch = [] {
    const Listing listing = write({Index * batch_size, batch_size});
    Words<batch_size> result;
    for (std::size_t i = 0; i != listing.words.size(); ++i) result.words[i] = listing.words[i];
    if (!listing.faults.empty()) result.fault = listing.faults.front();
    return result;
  }();

  template <std::size_t... Indices>
  static constexpr Words<size> join(std::index_sequence<Indices...> /*batches*/) {
    Words<size> all;
    std::size_t next = 0;
    for (const Words<batch_size>* each : {&batch<Indices>...}) {
      if (!all.fault.violation) all.fault = each->fault;
      for (std::size_t i = 0; i != batch_size && next != size; ++i) all.words[next++] = each->words[i];
    }
    return all;
  }
  static constexpr Words<size> linked = join(std::make_index_sequence<size / batch_size + 1>{});
};
}  // namespace detail

/// The words that `write`, a lambda without captures, emits into an `Assembler`, as a `std::array`. Any fault, even
/// one in a number or a label, is a compile error.
template <const Target& T, class Write>
constexpr auto assemble(Write /*write*/) {
  static_assert(std::is_default_constructible_v<Write>, "assemble takes a lambda without captures; see Assembler");
  constexpr detail::Listing::Fault fault = detail::ConstantCode<T, Write>::linked.fault;
  if constexpr (fault.violation.rule != Rule::none) {
    static_cast<void>(sizeof(
        illegal_instruction<fault.violation.rule, fault.opcode, T, detail::explain(fault.violation, fault.opcode)>));
  }
  return detail::ConstantCode<T, Write>::linked.words;
}

}  // namespace gpuir::ir3
