#include "gpuir/passes/amd/graphics/attributes.hpp"

#include <bit>
#include <string>

#include "gpuir/passes/amd/isel/memory_opcodes.hpp"

namespace gpuir::amd::detail {
namespace {

struct FormatShape {
  unsigned components;
  unsigned component_bytes;  ///< 0 if they share a word.
};

constexpr FormatShape shape_of(DataFormat format) {
  using enum DataFormat;
  switch (format) {
    case b8: return {1, 1};
    case b8_8: return {2, 1};
    case b8_8_8_8: return {4, 1};
    case b16: return {1, 2};
    case b16_16: return {2, 2};
    case b16_16_16_16: return {4, 2};
    case b32: return {1, 4};
    case b32_32: return {2, 4};
    case b32_32_32: return {3, 4};
    case b32_32_32_32: return {4, 4};
    case b10_11_11:
    case b11_11_10: return {3, 0};
    default: return {4, 0};
  }
}

class AttributeFetch {
 public:
  AttributeFetch(Selection& s, const VertexAttribute& attribute, const VectorAccess& access)
      : s_(s), attribute_(attribute), access_(access) {}

  Channels run(unsigned wanted) {
    const auto end = static_cast<unsigned>(std::bit_width(wanted));
    if (attribute_.data_format == DataFormat::invalid) {
      load(format_load_opcode(end, false), 0, 0, end);
      return channels_;
    }
    const auto [components, bytes] = shape_of(attribute_.data_format);
    if (attribute_.offset % (bytes != 0 ? bytes : 4) != 0) {
      s_.fail("the driver's ABI must give attribute " + std::to_string(attribute_.location) +
              " an offset that is a multiple of the size of a component");
    }
    const unsigned count = std::min(end, components);
    if (bytes == 4) {
      load_words(static_cast<unsigned>(std::countr_zero(wanted)), count);
    } else if (bytes != 0 && attribute_.offset % (bytes * components) != 0) {
      // GFX6, and GFX10 and later, load a format only from a multiple of its size.
      for (unsigned i = 0; i < count; ++i) load_typed(bytes == 1 ? DataFormat::b8 : DataFormat::b16, i, i * bytes, 1);
    } else {
      load_typed(attribute_.data_format, 0, 0, count);
    }
    if (count == 4 && attribute_.data_format == DataFormat::b2_10_10_10) sign_alpha();
    const NumberFormat number = attribute_.number_format;
    const bool is_integer = number == NumberFormat::uint || number == NumberFormat::sint;
    for (unsigned i = components; i < 4; ++i)
      channels_[i] = i < 3 ? Operand::constant(0) : is_integer ? Operand::constant(1) : float_constant(1);
    return channels_;
  }

 private:
  Instruction& load(Opcode opcode, unsigned first, unsigned distance, unsigned count) {
    Instruction& made = access_.emit(opcode, distance, count);
    made.promises = promise::read_only;
    const Words words = s_.words_of(result(made));
    for (unsigned i = 0; i < count; ++i) channels_[first + i] = words[i];
    return made;
  }

  void load_words(unsigned first, unsigned end) {
    for (unsigned count = 0; first < end; first += count) {
      count = end - first;
      while (!moves_at_once(s_.target(), access_, count * 4)) --count;
      load(access_.choose(load_opcodes(count * 4)), first, first * 4, count);
    }
  }

  void load_typed(DataFormat data, unsigned first, unsigned distance, unsigned count) {
    using enum Opcode;
    constexpr std::array opcodes{tbuffer_load_format_x, tbuffer_load_format_xy, tbuffer_load_format_xyz,
                                 tbuffer_load_format_xyzw};
    load(opcodes[count - 1], first, distance, count).fields.buffer.format =
        *pack_buffer_format({data, attribute_.number_format}, s_.target());
  }

  // Up to GFX8, but for gfx810, two bits of alpha are taken as unsigned whatever the format says.
  void sign_alpha() {
    using enum Opcode;
    const NumberFormat number = attribute_.number_format;
    const bool is_signed =
        number == NumberFormat::snorm || number == NumberFormat::sscaled || number == NumberFormat::sint;
    if (!is_signed || (s_.target().has(Feature::alu16) && !s_.target().has(Feature::unpacked_d16))) return;
    Operand& alpha = channels_[3];
    if (number == NumberFormat::sscaled) alpha = result(s_.valu(v_cvt_u32_f32, {alpha}));
    // The exponents of 0, 1/3, 2/3 and 1 end in the bits 00, 01, 10 and 11.
    alpha = bit_field(s_, alpha, number == NumberFormat::snorm ? 23 : 0, 2, true);
    if (number != NumberFormat::sint) alpha = result(s_.valu(v_cvt_f32_i32, {alpha}));
    if (number == NumberFormat::snorm) alpha = result(s_.valu(v_max_f32, {float_constant(-1), alpha}));
  }

  Selection& s_;
  const VertexAttribute& attribute_;
  const VectorAccess& access_;
  Channels channels_;
};

}  // namespace

Channels fetch_attribute(const StageContext& context, const VertexAttribute& attribute, unsigned wanted,
                         const Operand& index) {
  constexpr std::uint32_t descriptor_bytes = 16;
  const Operand table = context.launch.user_pointer(UserData::Kind::vertex_buffers);
  const Operand descriptor = context.inputs.load_fixed({table, {}, attribute.binding * descriptor_bytes}, 4);
  const VectorAccess access = VectorAccess::to_element(context.s, {descriptor, {}, attribute.offset}, index);
  if (attribute.bgra) wanted = (wanted & 0b1010) | (wanted & 1) << 2 | (wanted >> 2 & 1);
  Channels channels = AttributeFetch{context.s, attribute, access}.run(wanted);
  if (attribute.bgra) std::swap(channels[0], channels[2]);
  return channels;
}

}  // namespace gpuir::amd::detail
