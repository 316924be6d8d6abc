#include "gpuir/passes/amd/isel/selection.hpp"

#include <string>

namespace gpuir::amd::detail {

Selection::Selection(const ssa::Function& function, Program& program, const SelectOptions& options)
    : Emitter(program),
      function(function),
      divergent(function),
      program(program),
      options(options),
      selected_(function.size()) {
  words_.reserve(function.size() + function.size() / 4);
}

Words Selection::words(ssa::Value value) const {
  Words all;
  for (unsigned i = 0; i < word_count(function.type(value)); ++i) all.push_back(word(value, i));
  return all;
}

Operand Selection::whole(ssa::Value value) {
  const unsigned bits = ssa::bits(function.type(value));
  const Operand low = word(value);
  if (bits <= 32) return bits == 16 && low.is_constant() ? Operand::constant(low.bits() & 0xffff, 2) : low;
  if (const Operand& pair = selected_[value.index].whole; !pair.is_none()) return pair;
  const Operand high = word(value, 1);
  if (low.is_constant() && high.is_constant()) {
    if (const auto constant = Operand::constant64(low.bits() | std::uint64_t{high.bits()} << 32)) return *constant;
  }
  return join(std::array{low, high});
}

void Selection::define(ssa::Value value, std::span<const Operand> words) {
  selected_[value.index].first_word = static_cast<std::uint32_t>(words_.size());
  words_.insert(words_.end(), words.begin(), words.end());
}

void Selection::define(ssa::Value value, const Operand& whole) {
  if (whole.dwords() == 1) return define(value, std::span{&whole, 1});
  selected_[value.index].whole = whole;
  define(value, split(whole).definitions());
}

void Selection::define_mask(ssa::Value value, const Operand& mask) {
  define(value, std::span{&mask, 1});
  selected_[value.index].is_mask = true;
}

Operand Selection::as_mask(ssa::Value value) {
  const Operand boolean = word(value);
  if (is_mask(value)) return boolean;
  if (boolean.is_constant()) return is_zero(boolean) ? no_lanes() : all_lanes();
  return result(on_masks(mask::select, {all_lanes(), no_lanes(), boolean}));
}

Operand Selection::as_flag(ssa::Value value) {
  return is_mask(value) ? result(on_masks(mask::both, {word(value), exec()}), 1) : word(value);
}

void Selection::refuse(ssa::Value value, std::string_view reason) {
  const ssa::Instruction& instruction = function[value];
  const bool has_operand = instruction.operand_count != 0 && ssa::bits(instruction.type) <= 1;
  const unsigned bits = ssa::bits(has_operand ? function.type(function.operands(value).back()) : instruction.type);
  std::string message = "`" + std::string{ssa::name(instruction.op)} + "`";
  if (bits > 1) message += " on " + std::to_string(bits) + " bits";
  message += " is not supported for " + std::string{target().name};
  if (!reason.empty()) message += ": " + std::string{reason};
  errors.push_back({ErrorCode::unsupported, std::move(message), function.location(value)});

  Words zeros;
  while (zeros.size() < word_count(instruction.type)) zeros.push_back(Operand::constant(0));
  define(value, zeros);
}

ssa::Value strip_not(const ssa::Function& function, ssa::Value condition, bool& inverted) {
  for (; function[condition].op == ssa::Op::not_; condition = function[condition].args[0]) inverted = !inverted;
  return condition;
}

}  // namespace gpuir::amd::detail
