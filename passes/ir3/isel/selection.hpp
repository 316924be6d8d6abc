// The state that all parts of instruction selection share: what each SSA value became.
//
// A value of 8 or 16 bits is in a half register, whose upper byte is unspecified for the former. A boolean is 0 or 1 in
// a full register. Anything wider is separate words, which become a vector only for a memory access.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/ir3/consts.hpp"
#include "gpuir/passes/ir3/isel/emitter.hpp"
#include "gpuir/passes/ir3/isel/select.hpp"
#include "gpuir/passes/ssa/divergence.hpp"
#include "gpuir/passes/ssa/ranges.hpp"

namespace gpuir::ir3::detail {

using Words = std::array<Operand, 4>;

constexpr bool is_narrow(ssa::Type type) { return type == ssa::Type::b8 || type == ssa::Type::b16; }
constexpr unsigned word_count(ssa::Type type) { return type == ssa::Type::b1 ? 1 : (ssa::bytes(type) + 3) / 4; }
constexpr RegisterClass word_class(ssa::Type type) { return is_narrow(type) ? half_class() : full_class(); }

/// A boolean, or its opposite: selects and branches take either.
struct Truth {
  Operand boolean;
  bool is_inverted = false;
};

class Selection : public Emitter {
 public:
  Selection(const ssa::Function& function, Program& program);

  const ssa::Function& function;
  const ssa::Divergence divergent;
  Errors errors;
  Words local_id;
  Words workgroup_id;
  /// Whether the fiber is a helper, if the shader asks. It passes through phis if the shader also demotes.
  Operand is_helper;
  bool demotes = false;

  bool is_compute() const { return function.interface.stage == ssa::Stage::compute; }

  ssa::detail::Range range(ssa::Value value) { return ranges_(function, value); }
  bool has_one_use(ssa::Value value) const { return selected_[value.index].uses == 1; }
  bool is_in_this_block(ssa::Value value) const { return selected_[value.index].block == block; }

  Operand word(ssa::Value value, unsigned index = 0);
  const Words& words(ssa::Value value) const { return selected_[value.index].words; }
  Truth truth(ssa::Value value) const { return {words(value)[0], selected_[value.index].is_inverted}; }

  void define(ssa::Value value, const Words& words);
  void define(ssa::Value value, Operand word) { define(value, Words{word}); }
  void define(ssa::Value value, Truth truth);

  /// The number of the first of the consts that the driver fills with this.
  std::uint32_t driver_consts(ConstRange::Kind kind, std::uint32_t words, std::uint32_t binding = 0);

  /// Reports that `value` cannot be selected, and gives it a result so that selection can go on.
  void refuse(ssa::Value value, std::string_view reason = {});

 private:
  struct Selected {
    Words words;
    BlockId block;
    std::uint8_t uses = 0;  ///< Up to 2.
    bool is_inverted = false;
  };

  std::vector<Selected> selected_;
  ssa::detail::Ranges ranges_;
  ConstSpace consts_;
};

/// Selects the markers, breaks and phis.
class ControlFlow {
 public:
  explicit ControlFlow(Selection& s) : s_(s) {}

  void select(ssa::Value marker);
  /// Starts the last block, which is left for the outputs and `end`.
  void finish();

 private:
  /// An edge into the end of a construct.
  struct Arrival {
    BlockId from;
    Instruction* jump = nullptr;
  };

  struct Frame {
    BlockId head;                   ///< Where an if branches, or a loop repeats.
    Instruction* branch = nullptr;  ///< To the else arm.
    Operand was_helper;             ///< At the branch.
    std::vector<Arrival> arrivals;
    std::vector<Operand> rows;  ///< For each arrival, the words of all phis.
  };

  bool carries_helpers() const { return s_.demotes && !s_.is_helper.is_none(); }
  Frame& open(const ssa::Construct& construct);
  void begin_if(ssa::Value marker);
  Instruction& branch_unless(ssa::Value condition);
  void begin_else(const ssa::Construct& construct);
  void begin_loop(const ssa::Construct& construct);
  void repeat(const ssa::Construct& construct);
  void leave(const ssa::Construct& target, std::uint32_t operand, bool jumps);
  void end(const ssa::Construct& construct);
  void collect(ssa::ValueRange phis, std::uint32_t operand, std::vector<Operand>& row);
  void make_phis(ssa::ValueRange phis, std::span<const Operand> rows, std::size_t row_count);

  Selection& s_;
  std::vector<Frame> frames_;  ///< By depth.
  std::vector<Operand> row_;
  bool is_reachable_ = true;
};

// memory.cpp
/// Where in local memory the words are by which fibers shuffle, and where they end.
std::array<std::uint32_t, 2> shuffle_area(const ssa::Interface& interface);
Operand load_local(Selection& s, Operand address, std::uint32_t offset);
void store_local(Selection& s, Operand address, std::uint32_t offset, Operand data);
void fence_local(Selection& s);
/// None for what the chip cannot do at once.
std::optional<Atomic> atomic_of(const ssa::Instruction& instruction);
bool is_signed_atomic(const ssa::Instruction& instruction);

// descriptors.cpp
/// The buffers of the interface, then its images, then its samplers.
std::vector<Binding> bindings_of(const ssa::Interface& interface);

/// Where the descriptor of one element of a binding is.
struct Descriptor {
  Descriptor(Selection& s, std::size_t binding, ssa::Value element);

  /// The last operand of an instruction of category 6. Atomics take no immediate.
  Operand operand(Emitter& out, bool for_atomic) const;
  /// Fills in the fields of that instruction.
  Instruction& describe(Instruction& instruction) const;

  std::uint8_t base;
  Operand index;
  bool is_divergent;
};

// subgroup.cpp
/// Whether the function has shuffles, and `quad_shuffle` can do them all.
bool only_shuffles_in_quads(const ssa::Function& function);

// Each is false if the operation is not of its kind.
bool select_integer(Selection& s, ssa::Value value);
bool select_bit_layout(Selection& s, ssa::Value value);
bool select_float(Selection& s, ssa::Value value);
bool select_memory(Selection& s, ssa::Value value);
bool select_image(Selection& s, ssa::Value value);
bool select_subgroup(Selection& s, ssa::Value value);

}  // namespace gpuir::ir3::detail
