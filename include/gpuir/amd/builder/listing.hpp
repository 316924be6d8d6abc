#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <span>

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

using Encoder = Encoded (*)(const Instruction&, const Target&);

// Values of `Instruction::origin` in a listing.
inline constexpr std::uint32_t unchecked = 1;
inline constexpr std::uint32_t refused = 2;

/// What one instruction of a listing comes to, before its branch is resolved.
struct ListedWords {
  static constexpr std::uint32_t no_label = UINT32_MAX - 1;

  std::uint32_t
      words[max_instruction_words]{};  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.
  std::uint32_t size = 0;
  std::uint32_t label = no_label;
  ListingFault fault;  ///< Its opcode is always set, and its position never.
};

constexpr ListedWords encode_listed(Encoder encoder, Instruction& instruction, const Machine& machine) {
  ListedWords listed{.fault = {{}, instruction.opcode, instruction.definition_count}};
  if (instruction.origin == refused) return listed;
  if (instruction.origin != unchecked) listed.fault.violation = settle_form(instruction, machine.target, machine.wave);
  if (listed.fault.violation) return listed;
  const Encoded encoded = encoder(instruction, machine.target);
  if (!encoded) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each problem is a string literal.
    listed.fault.violation = {Rule::instruction_must_be_encodable, Violation::no_slot, encoded.fault.problem.data()};
    return listed;
  }
  for (std::size_t i = 0; i < max_instruction_words; ++i) listed.words[i] = encoded.data[i];
  listed.size = encoded.size;
  if (is_salu(info(instruction.opcode).format)) {
    for (const Operand& operand : instruction.operands()) {
      if (operand.is_label()) listed.label = label_of(operand).index;
    }
  }
  return listed;
}

inline constexpr std::size_t unbound = SIZE_MAX;

/// Puts the distance to its label into a branch whose first word is `word`. `labels` has the position of the
/// instruction after each label, and `starts` the first word of each instruction.
constexpr Violation link_branch(std::uint32_t label, std::span<const std::size_t> labels, const std::uint32_t* starts,
                                std::uint32_t* words, std::uint32_t word) {
  if (label >= labels.size() || labels[label] == unbound) {
    return {Rule::label_must_be_bound_once, Violation::no_slot, "its label is never bound"};
  }
  const std::int64_t distance = std::int64_t{starts[labels[label]]} - (word + 1);
  if (Bits{15, 0}.write_signed({words + word, 1}, distance)) return {};
  return {Rule::branch_must_be_in_range, Violation::no_slot, "a branch reaches from 32768 words back to 32767 ahead"};
}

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

  constexpr std::size_t size() const { return size_; }
  constexpr std::span<const std::size_t> labels() const { return labels_; }
  /// Those that showed before any rule ran.
  constexpr const std::vector<ListingFault>& early_faults() const { return faults_; }

  template <class Visit>
  constexpr void for_each(Visit visit) {
    for (Page* page : pages_) {
      for (std::size_t i = 0; i < page->size; ++i) visit(page->instructions[i]);
    }
  }

  /// Checks and encodes everything, and returns every fault.
  std::vector<ListingFault> encode(Encoder encoder, std::vector<std::uint32_t>& words) {
    std::vector<ListingFault> faults = faults_;
    std::vector<std::uint32_t> starts;
    std::vector<Branch> branches;
    starts.reserve(size_ + 1);
    words.reserve(size_ * 2);
    for_each([&](Instruction& instruction) {
      ListedWords listed = encode_listed(encoder, instruction, machine_);
      listed.fault.position = starts.size();
      if (listed.fault.violation) faults.push_back(listed.fault);
      if (listed.label != ListedWords::no_label) branches.push_back({instruction.opcode, starts.size(), listed.label});
      starts.push_back(static_cast<std::uint32_t>(words.size()));
      for (std::size_t i = 0; i < listed.size; ++i) words.push_back(listed.words[i]);
    });
    starts.push_back(static_cast<std::uint32_t>(words.size()));
    for (const Branch& branch : branches) {
      const Violation violation =
          link_branch(branch.label, labels_, starts.data(), words.data(), starts[branch.position]);
      if (violation) faults.push_back({violation, branch.opcode, 0, branch.position});
    }
    return faults;
  }

 private:
  struct Page {
    // NOLINTBEGIN(modernize-avoid-c-arrays): std::array slows constant evaluation.
    Instruction instructions[64]{};
    Operand slots[256]{};
    // NOLINTEND(modernize-avoid-c-arrays)
    std::size_t size = 0;
    std::size_t slots_used = 0;
  };

  struct Branch {
    Opcode opcode;
    std::size_t position;
    std::uint32_t label;
  };

  constexpr Instruction& reserve() {
    if (last_ == nullptr || last_->size == std::size(last_->instructions) ||
        last_->slots_used + InlineInstruction::capacity > std::size(last_->slots)) {
      pages_.push_back(nullptr);
      last_ = pages_.back() = new Page;
    }
    Instruction& instruction = last_->instructions[last_->size];
    instruction = {.slot_data = last_->slots + last_->slots_used};
    return instruction;
  }

  constexpr Handle commit(Instruction& instruction, Violation violation) {
    if (violation) {
      faults_.push_back({violation, instruction.opcode, instruction.definition_count, size_});
      instruction.origin = refused;
    }
    last_->slots_used += instruction.slot_count();
    ++last_->size;
    ++size_;
    return {&instruction, &machine_.target, machine_.wave};
  }

  Machine machine_;
  std::vector<Page*> pages_;
  Page* last_ = nullptr;
  std::size_t size_ = 0;
  std::vector<std::size_t> labels_;  // The position of the instruction after each.
  std::vector<ListingFault> faults_;
};

}  // namespace gpuir::amd::detail
