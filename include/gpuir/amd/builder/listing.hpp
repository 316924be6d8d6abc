#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpuir/amd/builder/typed.hpp"
#include "gpuir/amd/encoding.hpp"

namespace gpuir::amd::detail {

/// Why an instruction of a listing has no words.
struct ListingFault {
  Violation violation;
  Opcode opcode{};
  int definitions = 0;
  std::size_t position = 0;  ///< Among the instructions, from 0.
};

/// All of `Assembler` that needs no types. It keeps each instruction until the end, at a fixed address, so that its
/// fields can still be changed. Usable in constant evaluation.
class Listing {
 public:
  constexpr Listing(const Target& target, WaveSize wave) : machine_{target, wave, Results::given} {}
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  constexpr ~Listing() {
    for (const Page* page : pages_) delete page;
  }

  /// `form` is the one that the arguments' types ask for.
  [[gnu::noinline]] constexpr Handle emit(Opcode opcode, Arguments arguments, Form form) {
    Instruction& instruction = reserve();
    const Violation violation = detail::bind(instruction, opcode, arguments, machine_);
    instruction.form = form;
    return commit(instruction, violation);
  }

  constexpr Handle emit_unchecked(Opcode opcode, Arguments arguments) {
    Instruction& instruction = reserve();
    instruction.origin = unchecked;
    return commit(instruction, detail::bind(instruction, opcode, arguments, machine_));
  }

  template <class X, class Y>
  constexpr Handle emit_dual(Opcode x_opcode, const X& x, Opcode y_opcode, const Y& y) {
    Instruction& instruction = reserve();
    return commit(instruction, bind_halves(instruction, x_opcode, x, y_opcode, y, machine_));
  }

  Result<Instruction*> try_emit(Opcode opcode, Arguments arguments) {
    Instruction& instruction = reserve();
    if (const Violation violation = bind_checked(instruction, opcode, arguments, machine_)) {
      return refusal(instruction.opcode, instruction.definition_count, violation, machine_.target);
    }
    return commit(instruction, {}).instruction;
  }

  constexpr Label label() {
    labels_.push_back(unbound);
    return {static_cast<std::uint32_t>(labels_.size() - 1)};
  }

  constexpr void bind(Label label) {
    if (label.index < labels_.size() && labels_[label.index] == unbound) {
      labels_[label.index] = size_;
    } else {
      faults_.push_back(
          {{Rule::label_must_be_bound_once, Violation::no_slot, "a label is bound twice, or is not this assembler's"},
           Opcode::s_branch,
           0,
           size_});
    }
  }

  /// Checks and encodes everything, and returns every fault.
  constexpr std::vector<ListingFault> encode(Encoded (*encoder)(const Instruction&, const Target&),
                                             std::vector<std::uint32_t>& words) {
    std::vector<ListingFault> faults = faults_;
    std::vector<std::uint32_t> starts;
    std::vector<Branch> branches;
    starts.reserve(size_ + 1);
    words.reserve(size_ * 2);
    for (Page* page : pages_) {
      for (std::size_t i = 0; i < page->size; ++i) {
        Instruction& instruction = page->instructions[i];
        const std::size_t position = starts.size();
        starts.push_back(static_cast<std::uint32_t>(words.size()));
        if (instruction.origin == refused) continue;
        if (const Violation violation = encode_one(encoder, instruction, words)) {
          faults.push_back({violation, instruction.opcode, instruction.definition_count, position});
        } else if (is_salu(info(instruction.opcode).format)) {
          for (const Operand& operand : instruction.operands()) {
            if (operand.is_label()) branches.push_back({instruction.opcode, position, label_of(operand).index});
          }
        }
      }
    }
    starts.push_back(static_cast<std::uint32_t>(words.size()));
    for (const Branch& branch : branches) {
      if (const Violation violation = patch(branch, starts, words))
        faults.push_back({violation, branch.opcode, 0, branch.position});
    }
    return faults;
  }

 private:
  // Values of `Instruction::origin`.
  static constexpr std::uint32_t unchecked = 1;
  static constexpr std::uint32_t refused = 2;
  static constexpr std::size_t unbound = SIZE_MAX;

  struct Page {
    std::array<Instruction, 64> instructions{};
    std::array<Operand, 256> slots{};
    std::size_t size = 0;
    std::size_t slots_used = 0;
  };

  struct Branch {
    Opcode opcode;
    std::size_t position;
    std::uint32_t label;
  };

  constexpr Instruction& reserve() {
    Page* page = pages_.empty() ? nullptr : pages_.back();
    if (page == nullptr || page->size == page->instructions.size() ||
        page->slots_used + InlineInstruction::capacity > page->slots.size()) {
      pages_.push_back(nullptr);
      page = pages_.back() = new Page;
    }
    Instruction& instruction = page->instructions[page->size];
    instruction = {.slot_data = page->slots.data() + page->slots_used};
    return instruction;
  }

  constexpr Handle commit(Instruction& instruction, Violation violation) {
    if (violation) {
      faults_.push_back({violation, instruction.opcode, instruction.definition_count, size_});
      instruction.origin = refused;
    }
    pages_.back()->slots_used += instruction.slot_count();
    ++pages_.back()->size;
    ++size_;
    return {&instruction, &machine_.target, machine_.wave};
  }

  constexpr Violation encode_one(Encoded (*encoder)(const Instruction&, const Target&), Instruction& instruction,
                                 std::vector<std::uint32_t>& words) const {
    if (instruction.origin != unchecked) {
      if (const Violation found = settle_form(instruction, machine_.target, machine_.wave)) return found;
    }
    const Encoded encoded = encoder(instruction, machine_.target);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each problem is a string literal.
    if (!encoded) return {Rule::instruction_must_be_encodable, Violation::no_slot, encoded.fault.problem.data()};
    for (const std::uint32_t word : encoded.words()) words.push_back(word);
    return {};
  }

  constexpr Violation patch(const Branch& branch, const std::vector<std::uint32_t>& starts,
                            std::vector<std::uint32_t>& words) const {
    if (branch.label >= labels_.size() || labels_[branch.label] == unbound) {
      return {Rule::label_must_be_bound_once, Violation::no_slot, "its label is never bound"};
    }
    const std::uint32_t word = starts[branch.position];
    const std::int64_t distance = std::int64_t{starts[labels_[branch.label]]} - (word + 1);
    if (Bits{15, 0}.write_signed({&words[word], 1}, distance)) return {};
    return {Rule::branch_must_be_in_range, Violation::no_slot, "a branch reaches from 32768 words back to 32767 ahead"};
  }

  Machine machine_;
  std::vector<Page*> pages_;
  std::size_t size_ = 0;
  std::vector<std::size_t> labels_;  // The position of the instruction after each.
  std::vector<ListingFault> faults_;
};

}  // namespace gpuir::amd::detail
