// The state that all parts of instruction selection share: what each SSA value became.
//
// A value is in SGPRs if it was computed from scalars alone, and otherwise in VGPRs, even if it is uniform. One
// narrower than 32 bits is some bytes of a register, and is shifted down only for a user that needs it so. A boolean is
// a scalar 0 or 1, or a lane mask whose inactive lanes are unspecified.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/isel/emitter.hpp"
#include "gpuir/passes/amd/isel/pairs.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/ssa/divergence.hpp"
#include "gpuir/passes/ssa/ranges.hpp"
#include "gpuir/passes/ssa/slices.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd::detail {

/// The 32-bit words of a scalar or vector, lowest first.
class Words {
 public:
  Words() = default;
  Words(Operands words) {
    for (const Operand& word : words) push_back(word);
  }

  void push_back(const Operand& word) { words_[size_++] = word; }
  std::size_t size() const { return size_; }
  Operand& operator[](std::size_t i) { return words_[i]; }
  const Operand& operator[](std::size_t i) const { return words_[i]; }
  operator std::span<const Operand>() const { return {words_.data(), size_}; }
  operator std::span<Operand>() { return {words_.data(), size_}; }

 private:
  std::array<Operand, ssa::max_components * 2> words_;
  std::size_t size_ = 0;
};

constexpr unsigned word_count(ssa::Type type) { return type == ssa::Type::b1 ? 1 : (ssa::bytes(type) + 3) / 4; }

/// Where a value of at most 32 bits is. The other bytes of the word are unspecified.
struct Part {
  Operand word;
  unsigned byte = 0;
};

/// What more is known of how a value is held.
enum class Shape : std::uint8_t {
  plain,
  zero_extended,
  sign_extended,
  spread,    ///< A vector of halves with a word for each.
  mask,      ///< A boolean as a lane mask.
  deferred,  ///< A scalar compare, which each user makes anew: that is cheaper than saving `scc`.
};

class Selection : public Emitter {
 public:
  Selection(const ssa::Function& function, Program& program, const SelectOptions& options);

  const ssa::Function& function;
  const ssa::Divergence divergent;
  Program& program;
  const SelectOptions& options;
  const Pairs pairs;
  Errors errors;
  bool has_all_lanes = false;  ///< Every lane of the wave is active here.
  std::uint32_t position = 0;  ///< Of the instruction that is being selected.
  std::uint32_t arm_end = 0;   ///< What is made now dominates the instructions before this position.

  /// The program must be a shader.
  const DriverAbi& abi() const { return *options.abi; }

  /// Emits into the entry block, which is for scalar work alone.
  void at_entry(auto&& emit) {
    const BlockId current = std::exchange(block, BlockId{0});
    emit();
    block = current;
  }
  /// Makes `cached` there, the first time.
  Operand once(Operand& cached, auto&& make) {
    if (cached.is_none()) at_entry([&] { cached = make(); });
    return cached;
  }

  ssa::detail::Range range(ssa::Value value) { return ranges_(function, value); }
  bool is_read(ssa::Value value) const { return selected_[value.index].is_read; }
  bool is_sign_extended_later(ssa::Value value) const { return selected_[value.index].is_sign_extended_later; }

  /// A narrow value is in the low bits, which may take an instruction.
  Operand word(ssa::Value value, unsigned index = 0) {
    const Selected& selected = selected_[value.index];
    return selected.byte == 0 ? words_[selected.first_word + index] : shifted_down(value);
  }
  Words words(ssa::Value value);
  Words words_of(const Operand& whole);
  Part part(ssa::Value value) const { return part({value, 0}); }
  Part part(ssa::detail::Slice slice) const;
  /// A scalar of up to 64 bits as one operand.
  Operand whole(ssa::Value value);

  void define(ssa::Value value, std::span<const Operand> words);
  /// From one operand of any size.
  void define(ssa::Value value, const Operand& whole);
  void define(ssa::Value value, const Part& part);
  void define_mask(ssa::Value value, const Operand& mask);
  /// From an instruction whose result and `scc` are both the boolean.
  void define_flag(ssa::Value value, const Instruction& instruction);
  Shape shape(ssa::Value value) const { return selected_[value.index].shape; }
  void mark(ssa::Value value, Shape shape) { selected_[value.index].shape = shape; }

  /// Whether a boolean is a lane mask.
  bool is_mask(ssa::Value value) const { return shape(value) == Shape::mask; }
  Operand as_mask(ssa::Value value);
  /// A uniform boolean as 0 or 1, for an instruction that reads it from `scc` at once,
  Operand as_flag(ssa::Value value);
  /// or for one that reads it from an SGPR.
  Operand as_bit(ssa::Value value);

  /// Reports that `value` cannot be selected, and gives it a result so that selection can go on.
  void refuse(ssa::Value value, std::string_view reason = {});
  /// Reports what else is unsupported here.
  void fail(std::string message);

 private:
  struct Selected {
    Operand whole;  ///< Or the latest `scc` that held a boolean.
    std::uint32_t first_word = 0;
    std::uint8_t byte = 0;
    Shape shape = Shape::plain;
    bool is_read = false;
    bool is_sign_extended_later = false;
  };

  /// The last uniform boolean that was made a lane mask.
  struct Broadcast {
    ssa::Value value;
    BlockId block;
    Operand mask;
  };

  Operand shifted_down(ssa::Value value);

  std::vector<Selected> selected_;
  std::vector<Operand> words_;
  ssa::detail::Ranges ranges_;
  Broadcast broadcast_;
};

/// Looks through `not`, flipping `inverted` for each.
ssa::Value strip_not(const ssa::Function& function, ssa::Value condition, bool& inverted);

// integer.cpp. These take 32-bit operands, and use the scalar unit if all are scalar.
Operand binary(Emitter& out, ssa::Op op, const Operand& a, const Operand& b);
/// Whether the fences still hold in WGP mode (synchronisation.cpp).
bool may_span_two_units(const Selection& s);
Operand bit_field(Emitter& out, const Operand& source, unsigned offset, unsigned count, bool is_signed);
/// Puts `part` at bit `offset`, above the low bits of `low`. The bits above `part` stay unspecified.
Operand append_bits(Emitter& out, const Operand& low, const Operand& part, unsigned offset);
std::array<Operand, 2> add64(Emitter& out, std::array<Operand, 2> a, std::array<Operand, 2> b);

// bit_layout.cpp
Operand low_bits(Emitter& out, const Part& part);
/// The bytes of `low`, then those of `high`. Together they are at most a word.
Part join_parts(Emitter& out, const Part& low, unsigned low_size, const Part& high, unsigned high_size);

// boolean.cpp
/// Emits a compare that was deferred, and gives its `scc`.
Operand compare_scalars(Selection& s, ssa::Value value);

// synchronisation.cpp
void wait_for_accesses(Emitter& out, bool lds, bool global);

// matrix.cpp
bool spreads_half_sums(const Target& target);

// Each is false if the operation is not of its kind.
bool select_integer(Selection& s, ssa::Value value);
bool select_halves(Selection& s, ssa::Value value);
bool select_matrix(Selection& s, ssa::Value value);
bool select_float(Selection& s, ssa::Value value);
bool select_boolean(Selection& s, ssa::Value value);
bool select_bit_layout(Selection& s, ssa::Value value);
bool select_subgroup(Selection& s, ssa::Value value);
bool select_synchronisation(Selection& s, ssa::Value value);

}  // namespace gpuir::amd::detail
