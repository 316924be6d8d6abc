#include "gpuir/passes/amd/isel/selection.hpp"

#include <string>

namespace gpuir::amd::detail {

Selection::Selection(const ssa::Function& function, Program& program, const SelectOptions& options)
    : Emitter(program),
      function(function),
      divergent(function),
      program(program),
      options(options),
      pairs(target().has(Feature::packed_math) ? Pairs{function, divergent, spreads_half_sums(target())} : Pairs{}),
      selected_(function.size()) {
  for (const ssa::Instruction& instruction : function.instructions) {
    for (const ssa::Value operand : function.operands(instruction)) selected_[operand.index].is_read = true;
    if (instruction.op == ssa::Op::sext) selected_[instruction.args[0].index].is_sign_extended_later = true;
  }
  words_.reserve(function.size() + function.size() / 4);
}

Part Selection::part(ssa::detail::Slice slice) const {
  const Selected& selected = selected_[slice.source.index];
  const unsigned byte = selected.byte + slice.offset / 8;
  const unsigned per_word = selected.shape == Shape::spread ? 2 : 4;
  const Operand word = words_[selected.first_word + byte / per_word];
  if (word.is_constant()) return {Operand::constant(word.bits() >> byte % per_word * 8)};
  return {word, byte % per_word};
}

Operand Selection::shifted_down(ssa::Value value) { return low_bits(*this, part(value)); }

Words Selection::words(ssa::Value value) {
  Words all;
  for (unsigned i = 0; i < word_count(function.type(value)); ++i) all.push_back(word(value, i));
  return all;
}

Words Selection::words_of(const Operand& whole) {
  if (whole.dwords() == 1) return {whole};
  Words all;
  for (const Operand& word : split(whole).definitions()) all.push_back(word.value());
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

void Selection::define(ssa::Value value, const Part& part) {
  define(value, std::span{&part.word, 1});
  selected_[value.index].byte = static_cast<std::uint8_t>(part.byte);
}

void Selection::define_mask(ssa::Value value, const Operand& mask) {
  define(value, std::span{&mask, 1});
  mark(value, Shape::mask);
}

void Selection::define_flag(ssa::Value value, const Instruction& instruction) {
  define(value, result(instruction));
  selected_[value.index].whole = result(instruction, 1);
}

Operand Selection::as_mask(ssa::Value value) {
  if (is_mask(value)) return word(value);
  if (broadcast_.value == value && broadcast_.block == block) return broadcast_.mask;
  const Operand flag = as_flag(value);
  if (flag.is_constant()) return is_zero(flag) ? no_lanes() : all_lanes();
  broadcast_ = {value, block, result(on_masks(mask::select, {all_lanes(), no_lanes(), flag}))};
  return broadcast_.mask;
}

Operand Selection::as_flag(ssa::Value value) {
  Operand& latest = selected_[value.index].whole;
  if (is_mask(value)) return result(on_masks(mask::both, {word(value), exec()}), 1);
  if (is_in_scc(latest)) return latest;
  return shape(value) == Shape::deferred ? latest = compare_scalars(*this, value) : word(value);
}

Operand Selection::as_bit(ssa::Value value) {
  if (!is_mask(value) && shape(value) != Shape::deferred) return word(value);
  return result(salu(Opcode::s_cselect_b32, {Operand::constant(1), Operand::constant(0), as_flag(value)}));
}

void Selection::fail(std::string message) {
  errors.push_back({ErrorCode::unsupported, std::move(message), function.location(origin)});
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
