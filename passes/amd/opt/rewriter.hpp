// What the rewrites before register allocation share. The program is walked once, and each rewrite looks from the
// current instruction back at those that made its operands. It proposes a *draft* to stand in its place, which is taken
// if the rules of the machine allow it. What nothing reads any more is left for `remove_dead_code`.
//
// An *epoch* is a stretch over which neither `exec` nor the float mode changes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/dominators.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd::detail::opt {

using Draft = gpuir::InlineInstruction<Isa, 6>;

class Rewriter {
 public:
  explicit Rewriter(Program& program);

  Program& program;
  const Target& target;
  /// Nothing if the program changes it.
  std::optional<FloatMode> mode;
  /// The instructions of the block so far, without the current one.
  std::vector<Instruction*> output;

  bool has(Opcode opcode) const { return exists(opcode, target); }
  std::optional<Denormals> denormals(unsigned bits) const {
    return mode ? std::optional{bits == 32 ? mode->denormals32 : mode->denormals16_64} : std::nullopt;
  }

  const Instruction& current() const { return *current_; }
  unsigned uses(const Operand& slot) const { return values_[slot.id().index].uses; }
  /// The instruction that an unpinned operand is the first result of.
  const Instruction* definer(const Operand& operand) const {
    return operand.is_value() && !operand.has_register() ? values_[operand.id().index].first_result_of : nullptr;
  }
  /// The same, if its operands could be read here instead.
  const Instruction* producer(const Operand& operand) const {
    const Instruction* const found = definer(operand);
    return found != nullptr && can_look_through(operand) ? found : nullptr;
  }
  /// The same, if it is in this block and epoch, and nothing but this operand needs it.
  const Instruction* sole_producer(const Operand& operand) const {
    return definer(operand) != nullptr && uses(operand) == 1 ? near_producer(operand) : nullptr;
  }
  /// The same, whatever else reads its first result.
  const Instruction* near_producer(const Operand& operand) const;
  /// Whether its results after the first go unread.
  bool has_one_result(const Instruction& instruction) const;
  /// The split that an operand is a part of, if what it splits could be read here instead.
  const Instruction* splitter(const Operand& operand) const;

  /// An instruction with the current one's first result and promises, and these operands.
  Draft draft(Opcode opcode, std::initializer_list<Operand> operands) const;
  /// Makes the draft the current instruction, in its shortest form, if it has a legal one.
  bool commit(Draft& draft);
  bool commit(Draft&& draft) { return commit(draft); }
  /// Lets every user of a result of the current instruction read `value` instead, if `value` can serve anywhere.
  bool forward(const Operand& result, const Operand& value);
  Value add_value(RegisterClass register_class);
  /// Puts a new instruction into `output`, and counts its slots.
  void insert(std::size_t position, Instruction* instruction);
  /// Takes an instruction out of `output`.
  void erase(std::size_t position);
  /// Leaves the current instruction out. What it defines must have been defined anew.
  void drop_current();

  // For the walk.
  bool can_run() const { return can_run_; }
  void begin_block(BlockId block);
  /// False if the instruction is dead.
  bool begin(Instruction& instruction);
  /// Drops the current instruction if an earlier one gives the same, and otherwise adds it to `output`.
  void end();
  void end_block();
  void finish();

 private:
  struct Facts {
    Instruction* instruction = nullptr;
    const Instruction* first_result_of = nullptr;
    std::uint32_t uses = 0;
    std::uint32_t epoch = 0;
    BlockId block;
    ValueId replacement;
    bool is_whole_wave = false;
  };

  void survey();
  void find_loops();
  void define(Instruction& instruction);
  void acquire(const Instruction& instruction);
  void release(const Instruction& instruction);
  bool is_dead(const Instruction& instruction) const;
  bool can_look_through(const Operand& operand) const;
  bool dominates(BlockId block, Flow flow) const;
  bool number();

  std::vector<Facts> values_;
  Instruction* current_ = nullptr;
  BlockId block_;
  std::uint32_t epoch_ = 0;
  std::uint32_t epoch_count_ = 0;
  bool in_whole_wave_ = false;
  bool can_run_ = true;
  std::vector<std::uint32_t> exit_epochs_;  // by block
  std::vector<BlockId> loop_ends_;          // by block: the last of the innermost loop around it
  mutable std::array<std::optional<Dominators<Isa>>, 2> dominators_;
  std::vector<ValueId> numbered_;  // a hash table of first results
  std::vector<const Instruction*> releasing_;
};

/// Has no lane pattern, byte or word select, or half select.
constexpr bool is_plain(const Instruction& instruction) {
  return instruction.form <= Form::vop3 &&
         (!is_valu(info(instruction.opcode).format) || instruction.fields.valu.op_sel == 0);
}
constexpr bool has_result_modifiers(const Instruction& instruction) {
  return is_valu(info(instruction.opcode).format) &&
         (instruction.fields.valu.clamp || instruction.fields.valu.omod != Omod::none);
}
constexpr bool promises(const Instruction& instruction, std::uint8_t promise) {
  return (instruction.promises & promise) != 0;
}
constexpr unsigned bits_of(Type type) { return is_16_bit(type) ? 16 : is_64_bit(type) ? 64 : 32; }

/// `inner` as it is seen through the neg and abs of `outer`.
constexpr Operand through(unsigned outer, const Operand& inner) {
  return inner.with_modifiers((outer & modifier::abs) != 0 ? outer : inner.modifiers() ^ outer);
}

/// An operand that is `bits`, with no modifier.
constexpr bool is_constant(const Operand& operand, std::uint64_t bits) {
  return operand.is_constant() && operand.modifiers() == 0 && operand.bits64() == bits;
}

/// A float constant of that width, with its modifiers applied.
std::optional<double> float_value(const Operand& operand, unsigned bits);
/// Exchanges the first two operands, and the opcode if that makes up for it.
bool swap_operands(Draft& draft);
/// Which half of its register a 16-bit operand is, by `op_sel` or SDWA: 0 or 1. Nothing for a byte or a lane pattern.
std::optional<unsigned> selected_half(const Instruction& instruction, unsigned operand);
/// Whether it writes its result as a plain instruction does.
bool writes_low_bits(const Instruction& instruction);
/// As `commit`, or else in the form that has room for a literal.
bool commit_multiply_add(Rewriter& rewriter, Draft& draft);

// The rewrites, by file. Each says whether it changed the current instruction.
bool forward_copies(Rewriter& rewriter);       // operands.cpp
bool propagate_operands(Rewriter& rewriter);   // operands.cpp
bool combine_integers(Rewriter& rewriter);     // integers.cpp
bool combine_scalars(Rewriter& rewriter);      // integers.cpp
bool combine_floats(Rewriter& rewriter);       // floats.cpp
bool combine_extremes(Rewriter& rewriter);     // extremes.cpp
bool join_compares(Rewriter& rewriter);        // extremes.cpp
bool mix_precisions(Rewriter& rewriter);       // mixed.cpp
bool fold_selects(Rewriter& rewriter);         // selects.cpp
bool fold_lane_patterns(Rewriter& rewriter);   // selects.cpp
bool fold_stored_extract(Rewriter& rewriter);  // selects.cpp
bool fold_address(Rewriter& rewriter);         // memory.cpp

/// Joins two LDS accesses that share their address register into one with two offsets (memory.cpp).
class LdsPairs {
 public:
  void forget();
  /// Must see every instruction that is not ALU. True if it dropped the current one.
  bool visit(Rewriter& rewriter);

 private:
  struct Base {
    Operand address;
    std::uint32_t offset = 0;
    const Instruction* sum = nullptr;
  };

  bool join(Rewriter& rewriter, const Instruction& first);
  const Base* rebase(Rewriter& rewriter, std::size_t& position, std::uint32_t low, std::uint32_t high,
                     std::uint32_t reach);

  std::vector<const Instruction*> open_;  // all loads or all stores
  std::vector<Base> bases_;
};

}  // namespace gpuir::amd::detail::opt
