// Conversions to and from floats of 8, 6 and 4 bits. A mnemonic such as `v_cvt_scalef32_pk32_f16_fp6` says it all.
#include <cmath>

#include "gpuir/sim/amd/vector/elements.hpp"

namespace gpuir::sim::amd::detail {
namespace {

struct ConversionShape {
  ElementType to, from;
  unsigned count = 1;
  bool is_scaled = false;
};

std::optional<ConversionShape> shape_of(std::string_view text, const Target& target) {
  const auto take = [&](std::string_view word) {
    const bool is_there = text.starts_with(word);
    if (is_there) text.remove_prefix(word.size());
    return is_there;
  };
  if (!take("v_cvt_")) return std::nullopt;
  const bool is_scaled = take("scalef32_");
  const unsigned count = take("pk_") ? 2 : take("pk32_") || take("2xpk16_") ? 32 : 1;
  const std::size_t gap = text.find('_');
  const auto to = ElementType::named(text.substr(0, gap), target);
  const auto from = ElementType::named(text.substr(gap + 1), target);
  if (!to || !from || (to->small == nullptr && from->small == nullptr)) return std::nullopt;
  return ConversionShape{*to, *from, count, is_scaled};
}

/// Where the elements start if they are only a byte or a half of the source.
unsigned source_offset(const Instruction& instruction, const ConversionShape& shape) {
  const ValuFields& fields = instruction.fields.valu;
  const unsigned width = shape.count * shape.from.bits;
  if (width > 16) return 0;
  if (instruction.form == Form::sdwa) {
    const auto select = static_cast<unsigned>(fields.sdwa.src0_sel);
    return fields.sdwa.src0_sel < Select::word0 ? select * 8 : select % 2 * 16;
  }
  if (width == 16) return bit(fields.op_sel, 0) ? 16 : 0;
  // GFX12 has the bits of the byte's number the other way round.
  return 8 * (shape.is_scaled ? fields.op_sel % 4U : reverse_bits(u32{fields.op_sel}) >> 30U);
}

class Conversion {
 public:
  Conversion(const Instruction& instruction, const ConversionShape& shape)
      : instruction_(instruction),
        shape_(shape),
        source_count_(shape.from.bits == 32 && instruction.operand(0).dwords() < shape.count ? 2 : 1),
        source_offset_(source_offset(instruction, shape)) {
    const ValuFields& fields = instruction.fields.valu;
    if (instruction.form > Form::sdwa || fields.clamp || fields.omod != Omod::none ||
        fields.sdwa.dst_sel != Select::dword) {
      unmodelled("DPP or an output modifier on this conversion");
    }
    if (const unsigned width = shape.count * shape.to.bits; width < 32) {
      result_offset_ = width == 16 ? fields.op_sel / 8U * 16 : fields.op_sel / 4U * 8;
      result_bits_ = static_cast<u32>(low_bits(width) << result_offset_);
    }
  }

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    const bool saturates = bit(wave.mode.bits, Mode::fp16_overflow_bit);
    ElementWriter result{instruction_.definition(0)};
    for_each_bit(lanes, [&](unsigned lane) {
      // Only the exponent of the scale counts.
      const Bits64 scale =
          shape_.is_scaled ? read_bits(wave, instruction_.operand(source_count_), lane, 23, 8) : Bits64{127};
      const int exponent = static_cast<int>(scale.value) - 127;
      const double factor =
          scale.value == 255 ? NAN : std::ldexp(1.0, shape_.to.small != nullptr ? -exponent : exponent);
      for (unsigned i = 0; i < shape_.count; ++i) {
        const Operand source = instruction_.operand(i % source_count_);
        const Bits64 bits =
            read_bits(wave, source, lane, source_offset_ + i / source_count_ * shape_.from.bits, shape_.from.bits);
        double value = shape_.from.decode(bits.value);
        if (source.has(modifier::abs)) value = std::abs(value);
        if (source.has(modifier::neg)) value = -value;
        result.put(lane, result_offset_ + i * shape_.to.bits, shape_.to.bits,
                   shape_.to.encode(value * factor, saturates), (bits.undefined | scale.undefined) != 0);
      }
    });
    result.commit(wave, lanes, result_bits_);
  }

 private:
  InlineInstruction instruction_;
  ConversionShape shape_;
  unsigned source_count_;  // Two sources give elements by turns.
  unsigned source_offset_;
  unsigned result_offset_ = 0;
  u32 result_bits_ = ~0U;
};

}  // namespace

Action prepare_small_floats(const Instruction& instruction, const Machine& machine) {
  const std::optional<ConversionShape> shape = shape_of(name(instruction.opcode), machine.target);
  if (!shape) return {};
  return Conversion{instruction, *shape};
}

}  // namespace gpuir::sim::amd::detail
