// Buffer loads and stores that convert each component, by the format in the descriptor or in the instruction.
#include <algorithm>

#include "gpuir/sim/amd/image/descriptors.hpp"
#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

Numeric unsigned_twin(Numeric numeric) {
  using enum Numeric;
  return numeric == snorm ? unorm : numeric == sscaled ? uscaled : numeric == sint ? uint : numeric;
}

class FormattedAccess {
 public:
  FormattedAccess(const Instruction& instruction, const Target& target)
      : instruction_(instruction),
        stores_(info(instruction.opcode).has(flag::store)),
        d16_(info(instruction.opcode).has(flag::d16)),
        packs_(d16_ && !target.has(Feature::unpacked_d16)),
        has_unsigned_alpha_(target.generation <= Generation::gfx8 && &target != &gfx810),
        registers_(range_of(stores_ ? operand_in(instruction, Role::data) : instruction.definition(0))) {
    const std::string_view text = name(instruction.opcode);
    count_ = static_cast<unsigned>(text.size() - text.rfind('_') - 1);
    first_half_ = text.find("_hi_") != std::string_view::npos ? 1 : 0;
  }

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    const TexelFormat element = element_of(wave);
    const unsigned bytes = element.bytes();
    Addresses addresses;
    Addressing{instruction_, {.bytes = bytes, .is_one_element = true}}.resolve(wave, lanes, false, addresses);
    std::array<Plane, 4> values{};
    for_each_bit(lanes, [&](unsigned lane) {
      Payload payload = stores_ ? pack(wave, lane, element) : Payload{};
      move(wave, lane, addresses[lane], bytes, stores_ ? Purpose::store : Purpose::load, payload);
      if (!payload.is_defined()) wave.stop_at_undefined("the element", lane);
      for (unsigned i = 0; i < count_ && !stores_; ++i) {
        values[register_of(i)][lane] |= (unpack(payload, element, i) & component_mask()) << shift_of(i);
      }
    });
    const Format format = info(instruction_.opcode).format;
    if (stores_) return count_access(wave, format, {}, registers_);
    count_access(wave, format, registers_);
    for (unsigned i = 0; i <= register_of(count_ - 1); ++i) {
      if (packs_ && 2 * i + 1 == count_) {
        write_half(wave, registers_.first + i, values[i], nullptr, lanes, 0xffffU << shift_of(count_ - 1));
      } else {
        wave.write_vector(registers_.first + i, values[i], nullptr, lanes);
      }
    }
  }

 private:
  [[nodiscard]] unsigned register_of(unsigned component) const { return packs_ ? component / 2 : component; }
  [[nodiscard]] unsigned shift_of(unsigned component) const { return packs_ ? (component + first_half_) % 2 * 16 : 0; }
  [[nodiscard]] u32 component_mask() const { return d16_ ? 0xffffU : ~0U; }

  TexelFormat element_of(Wave& wave) const {
    const BufferDescriptor buffer = read_descriptor(wave, Scalar::of(operand_in(instruction_, Role::resource)));
    const bool is_typed = info(instruction_.opcode).format == Format::mtbuf;
    const unsigned code = is_typed ? instruction_.fields.buffer.format : buffer.format;
    TexelFormat element = unpack_element_format(code, wave.machine.target);
    const unsigned count = image::component_count(element);
    if (!is_typed) element.channels = unpack_selects(buffer.selects);
    // An invalid format, which has no components, is that of an unbound buffer.
    if (is_typed || count == 0) std::fill(element.channels.begin() + count, element.channels.end(), Pick::zero);
    return element;
  }

  [[nodiscard]] u32 unpack(const Payload& payload, const TexelFormat& element, unsigned index) const {
    const Pick pick = element.channels[index];
    if (pick == Pick::zero) return 0;
    if (pick == Pick::one) return element.is_integer() ? 1 : image::float_bits(1, d16_);
    image::Component component = image::component_of(element, static_cast<unsigned>(pick));
    if (component.width == 0) unmodelled("selecting a component that the format lacks");
    if (component.width == 2 && pick == Pick::w && has_unsigned_alpha_)
      component.numeric = unsigned_twin(component.numeric);
    return component.load(component.bits_in(payload.values), d16_);
  }

  Payload pack(Wave& wave, unsigned lane, const TexelFormat& element) const {
    const unsigned count = image::component_count(element);
    if (count_ < count) unmodelled("a store of fewer components than the format has");
    if (element.numeric == Numeric::uscaled || element.numeric == Numeric::sscaled)
      unmodelled("stores of scaled numbers");
    Payload payload;
    for (unsigned i = 0; i < count; ++i) {
      if (element.channels[i] != static_cast<Pick>(i)) unmodelled("a store that reorders components");
      const Plane& source = wave.defined_vector(registers_.first + register_of(i), u64{1} << lane, "the stored value",
                                                component_mask() << shift_of(i));
      const image::Component component = image::component_of(element, i);
      const u32 bits = source[lane] >> shift_of(i) & component_mask();
      payload.values[component.offset / 32] |= component.store(bits, d16_) << (component.offset % 32);
    }
    return payload;
  }

  InlineInstruction instruction_;
  bool stores_;
  bool d16_;
  bool packs_;               // Two components in a register.
  bool has_unsigned_alpha_;  // In a format of 2, 10, 10 and 10 bits, even a signed one.
  RegisterRange registers_;
  unsigned count_;
  unsigned first_half_;
};

}  // namespace

Action prepare_formatted_memory(const Instruction& instruction, const Machine& machine) {
  const OpcodeInfo& row = info(instruction.opcode);
  const bool has_format = name(instruction.opcode).find("_format_") != std::string_view::npos;
  if (!is_buffer(row.format) || !has_format || row.has(flag::to_lds)) return {};
  return FormattedAccess{instruction, machine.target};
}

}  // namespace gpuir::sim::amd::detail
