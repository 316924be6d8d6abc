// Category 1, and what moves values between lanes.

#include "gpuir/sim/ir3/numbers.hpp"
#include "gpuir/sim/ir3/wave.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

Rounding rounding_of(const Fields& fields) {
  constexpr std::array modes{Rounding::toward_zero, Rounding::nearest_even, Rounding::up, Rounding::down};
  return modes[static_cast<unsigned>(fields.round)];
}

double whole_number(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_even: return round_even(value);
    case Rounding::up: return std::ceil(value);
    case Rounding::down: return std::floor(value);
    default: return std::trunc(value);
  }
}

/// Bytes extend by their sign.
i64 integer_value(u32 bits, Type type) {
  if (type == Type::u8) return static_cast<i8>(bits);
  return is_signed(type) ? i64{extend_sign(bits, is_half(type))} : i64{bits};
}

Word convert(Wave& wave, Word word, const Fields& fields) {
  const Type from = fields.source_type;
  const Type to = fields.type;
  const u32 mask = width_mask(is_half(to));
  if (!is_float(from) && !is_float(to)) {
    const u32 padding = to == Type::u8 ? 0xff00 : 0;
    return {static_cast<u32>(integer_value(word.bits, from)) & mask,
            (static_cast<u32>(integer_value(word.undefined, from)) | padding) & mask};
  }
  if (word.undefined != 0) return {0, mask};
  const double value =
      is_float(from) ? float_value(word.bits, is_half(from)) : static_cast<double>(integer_value(word.bits, from));
  if (is_float(to)) return {rounded_bits(value, is_half(to), rounding_of(fields)), 0};
  const double whole = whole_number(value, rounding_of(fields));
  const double least = is_signed(to) ? -static_cast<double>(sign_bit(is_half(to))) : 0;
  if (whole >= least && whole <= least + mask) return {static_cast<u32>(static_cast<i64>(whole)) & mask, 0};
  wave.note_undefined_result();
  return {0, mask};
}

void read_converted(Wave& wave, const Instruction& instruction, unsigned source, Element element, Row& row) {
  const Fields& fields = instruction.fields;
  element.as_float = is_float(fields.source_type);
  wave.read(instruction.operand(source), element, row);
  if (fields.source_type == fields.type) return;
  for_each_lane(wave.lanes, [&](unsigned lane) { row[lane] = convert(wave, row[lane], fields); });
}

/// `swz`, `gat` and `sct` read all their sources before they write.
void move_several(Wave& wave, const Instruction& instruction) {
  const unsigned count = instruction.opcode == Opcode::swz ? 2 : 4;
  const bool gathers = instruction.opcode == Opcode::gat;
  const bool scatters = instruction.opcode == Opcode::sct;
  std::array<Row, 4> rows;
  for (unsigned i = 0; i < count; ++i) {
    read_converted(wave, instruction, scatters ? 0 : i, scatters ? Element{i, 0} : Element{0, i}, rows[i]);
  }
  for (unsigned i = 0; i < count; ++i) {
    wave.write(instruction.definition(gathers ? 0 : i), gathers ? Element{i, 3} : Element{0, i}, rows[i]);
  }
}

void write_active_mask(Wave& wave, const Instruction& instruction) {
  Row row;
  for (unsigned i = 0; i < instruction.fields.width / 32U; ++i) {
    const auto bits = static_cast<u32>((wave.active & wave.enabled) >> (i * 32));
    for_each_lane(wave.lanes, [&](unsigned lane) { row[lane] = {bits, 0}; });
    wave.write(instruction.definition(0), {i}, row);
  }
}

/// In each group, the upper half receives from the highest active fiber of the lower half.
void broadcast_active(Wave& wave, const Instruction& instruction) {
  Row source;
  Row result;
  wave.read(instruction.operand(0), {}, source);
  const unsigned half_group = instruction.fields.width / 2U;
  const Lanes active = wave.lanes;
  Lanes receivers = 0;
  for_each_lane(active, [&](unsigned lane) {
    if ((lane & half_group) == 0) return;
    const unsigned first = lane & ~(2 * half_group - 1);
    const auto lower = static_cast<u32>(active >> first & first_lanes(half_group));
    if (lower == 0) return;
    result[lane] = source[first + std::bit_width(lower) - 1];
    receivers |= lane_bit(lane);
  });
  wave.write_some(instruction.definition(0), receivers, result);
}

void shuffle_quads(Wave& wave, const Instruction& instruction) {
  const unsigned flip = info(instruction.opcode).number;
  Row source;
  Row chosen;
  Row result;
  wave.read(instruction.operand(0), {}, source);
  if (instruction.opcode == Opcode::quad_shuffle_brcst)
    wave.read_defined(instruction.operand(1), 0, chosen, "the lane");
  for_each_lane(wave.lanes, [&](unsigned lane) {
    const bool is_beyond = flip == 0 && chosen[lane].bits > 3;
    const unsigned from = flip != 0 ? lane ^ flip : (lane & ~3U) | (chosen[lane].bits & 3U);
    result[lane] = has_lane(wave.lanes, from) && !is_beyond ? source[from] : undefined_word;
  });
  wave.write(instruction.definition(0), {}, result);
}

}  // namespace

Word narrow_float(Word word) {
  if (word.undefined != 0) return {0, width_mask(true)};
  return {rounded_bits(float_value(word.bits, false), true, Rounding::toward_zero), 0};
}

void execute_move(Wave& wave, const Instruction& instruction) {
  const Fields& fields = instruction.fields;
  if (instruction.opcode != Opcode::mov) return move_several(wave, instruction);
  const Operand source = instruction.operand(0);
  Row row;
  for (unsigned run = 0; run <= fields.repeat; ++run) {
    read_converted(wave, instruction, 0, {source.has(modifier::increment) ? run : 0, run}, row);
    wave.write(instruction.definition(0), {run, run}, row);
  }
}

void execute_cross_lane(Wave& wave, const Instruction& instruction) {
  const Format format = info(instruction.opcode).format;
  if (instruction.opcode == Opcode::movmsk) return write_active_mask(wave, instruction);
  if (instruction.opcode == Opcode::getfiberid) {
    Row row;
    for_each_lane(wave.lanes, [&](unsigned lane) { row[lane] = {lane, 0}; });
    return wave.write(instruction.definition(0), {}, row);
  }
  if (format != Format::broadcast && format != Format::quad) return wave.refuse("it is not modelled");
  if (instruction.fields.mask != 1) return wave.refuse("it is known only with the mask (x)");
  format == Format::quad ? shuffle_quads(wave, instruction) : broadcast_active(wave, instruction);
}

}  // namespace gpuir::sim::ir3::detail
