// The state that all parts of instruction selection share: what each SSA value became.
//
// A value is in SGPRs if it was computed from scalars alone, and otherwise in VGPRs, even if it is uniform. One
// narrower than 32 bits has a whole register, whose upper bits are unspecified. A boolean is a scalar 0 or 1, or a
// lane mask whose inactive lanes are unspecified.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/isel/emitter.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/ssa/divergence.hpp"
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

 private:
  std::array<Operand, ssa::max_components * 2> words_;
  std::size_t size_ = 0;
};

constexpr unsigned word_count(ssa::Type type) { return type == ssa::Type::b1 ? 1 : (ssa::bytes(type) + 3) / 4; }

class Selection : public Emitter {
 public:
  Selection(const ssa::Function& function, Program& program, const SelectOptions& options);

  const ssa::Function& function;
  const ssa::Divergence divergent;
  Program& program;
  const SelectOptions& options;
  Errors errors;

  Operand word(ssa::Value value, unsigned index = 0) const { return words_[selected_[value.index].first_word + index]; }
  Words words(ssa::Value value) const;
  /// A scalar of up to 64 bits as one operand.
  Operand whole(ssa::Value value);

  void define(ssa::Value value, std::span<const Operand> words);
  /// From one operand of any size.
  void define(ssa::Value value, const Operand& whole);
  void define_mask(ssa::Value value, const Operand& mask);

  /// Whether a boolean is a lane mask.
  bool is_mask(ssa::Value value) const { return selected_[value.index].is_mask; }
  Operand as_mask(ssa::Value value);
  /// A uniform boolean as 0 or 1.
  Operand as_flag(ssa::Value value);

  /// Reports that `value` cannot be selected, and gives it a result so that selection can go on.
  void refuse(ssa::Value value, std::string_view reason = {});

 private:
  struct Selected {
    Operand whole;
    std::uint32_t first_word = 0;
    bool is_mask = false;
  };

  std::vector<Selected> selected_;
  std::vector<Operand> words_;
};

/// Looks through `not`, flipping `inverted` for each.
ssa::Value strip_not(const ssa::Function& function, ssa::Value condition, bool& inverted);

// integer.cpp. These take 32-bit operands, and use the scalar unit if all are scalar.
Operand binary(Emitter& out, ssa::Op op, const Operand& a, const Operand& b);
Operand bit_field(Emitter& out, const Operand& source, unsigned offset, unsigned count, bool is_signed);
/// Puts `part` at bit `offset`, above the low bits of `low`. The bits above `part` stay unspecified.
Operand append_bits(Emitter& out, const Operand& low, const Operand& part, unsigned offset);
std::array<Operand, 2> add64(Emitter& out, std::array<Operand, 2> a, std::array<Operand, 2> b);

// Each is false if the operation is not of its kind.
bool select_integer(Selection& s, ssa::Value value);
bool select_float(Selection& s, ssa::Value value);
bool select_boolean(Selection& s, ssa::Value value);
bool select_bit_layout(Selection& s, ssa::Value value);
bool select_subgroup(Selection& s, ssa::Value value);
bool select_synchronisation(Selection& s, ssa::Value value);

}  // namespace gpuir::amd::detail
