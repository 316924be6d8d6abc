// Buffer loads and stores that convert each component, by the format in the descriptor or in the instruction.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using Widths = std::array<u8, 4>;

/// The bits of each component, from the lowest; a `DataFormat`'s name starts with the highest.
// clang-format off
constexpr auto component_widths = std::to_array<Widths>({
    {}, {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2}, {8, 8, 8, 8},
    {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32}});
// clang-format on

// What a descriptor may select for a component.
constexpr u32 select_zero = 0;
constexpr u32 select_one = 1;
constexpr u32 select_x = 4;

/// One component of an element in memory.
struct Component {
  unsigned offset;
  unsigned width;
  NumberFormat number;

  [[nodiscard]] bool is_integer() const { return number == NumberFormat::uint || number == NumberFormat::sint; }
  [[nodiscard]] bool is_normalised() const { return number == NumberFormat::unorm || number == NumberFormat::snorm; }
  [[nodiscard]] bool is_signed() const {
    return number == NumberFormat::snorm || number == NumberFormat::sscaled || number == NumberFormat::sint;
  }
  [[nodiscard]] double most() const { return static_cast<double>(low_bits(width - (is_signed() ? 1 : 0))); }
  /// Floats of 10 and 11 bits have no sign.
  [[nodiscard]] SmallFloat short_float() const {
    return {5, width == 16 ? 10 : width - 5, 15, SmallFloat::Specials::ieee};
  }

  /// The bits for a register, or for half of one.
  [[nodiscard]] u32 load(u32 bits, bool d16) const {
    if (number == NumberFormat::floating) {
      if (width == 32) return d16 ? to_half(std::bit_cast<float>(bits), Rounding::toward_zero) : bits;
      return as_float(short_float().decode(bits), d16);
    }
    const i64 whole = is_signed() ? field(static_cast<i32>(bits), 0, width) : i64{bits};
    if (is_integer()) return static_cast<u32>(whole);
    return as_float(is_normalised() ? std::max(static_cast<double>(whole) / most(), -1.0) : static_cast<double>(whole),
                    d16);
  }

  [[nodiscard]] u32 store(u32 bits, bool d16) const {
    if (is_integer()) {
      const double whole = is_signed() ? field(static_cast<i32>(bits), 0, d16 ? 16 : 32) : static_cast<double>(bits);
      return static_cast<u32>(static_cast<i64>(std::clamp(whole, is_signed() ? -most() - 1 : 0, most())));
    }
    const double value = d16 ? from_half(static_cast<u16>(bits)) : std::bit_cast<float>(bits);
    if (is_normalised()) {
      return static_cast<u32>(to_integer<i32>(round_even(std::clamp(value, is_signed() ? -1.0 : 0.0, 1.0) * most())));
    }
    if (number != NumberFormat::floating) unmodelled("stores of scaled numbers");
    if (width == 32) return d16 ? as_float(value, false) : bits;
    const u32 stored = short_float().encode(width != 16 && value <= 0 ? 0 : value);
    if (value > 0 || width == 16) {
      if (!std::isnan(value) && short_float().decode(stored) != value)
        unmodelled("the rounding of a store to a shorter float");
    }
    return stored;
  }

  static u32 as_float(double value, bool d16) {
    return d16 ? to_half(value) : std::bit_cast<u32>(static_cast<float>(value));
  }
};

/// The layout of an element, and what each component of the registers takes from it.
struct Element {
  Widths widths;
  NumberFormat number;
  u32 selects;

  [[nodiscard]] unsigned count() const {
    return static_cast<unsigned>(4 - std::count(widths.begin(), widths.end(), 0));
  }
  [[nodiscard]] unsigned offset_of(unsigned index) const {
    return std::accumulate(widths.begin(), widths.begin() + index, 0U);
  }
  [[nodiscard]] Component component(unsigned index) const { return {offset_of(index), widths[index], number}; }
  [[nodiscard]] u32 select(unsigned index) const { return field(selects, 3 * index, 3); }
};

class FormattedAccess {
 public:
  FormattedAccess(const Instruction& instruction, const Target& target)
      : instruction_(instruction),
        stores_(info(instruction.opcode).has(flag::store)),
        d16_(info(instruction.opcode).has(flag::d16)),
        packs_(d16_ && !target.has(Feature::unpacked_d16)),
        registers_(range_of(stores_ ? operand_in(instruction, Role::data) : instruction.definition(0))) {
    const std::string_view text = name(instruction.opcode);
    count_ = static_cast<unsigned>(text.size() - text.rfind('_') - 1);
    first_half_ = text.find("_hi_") != std::string_view::npos ? 1 : 0;
  }

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    const Element element = element_of(wave);
    const unsigned bytes = element.offset_of(4) / 8;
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

  Element element_of(Wave& wave) const {
    const BufferDescriptor buffer = read_descriptor(wave, Scalar::of(operand_in(instruction_, Role::resource)));
    const bool is_typed = info(instruction_.opcode).format == Format::mtbuf;
    const unsigned code = is_typed ? instruction_.fields.buffer.format : buffer.format;
    const std::optional<BufferFormat> format = unpack_buffer_format(code, wave.machine.target);
    if (!format || static_cast<unsigned>(format->data) >= component_widths.size())
      stop("the buffer's format does not exist");
    if (format->number == NumberFormat::snorm_ogl) unmodelled("this number format");
    Element element{component_widths[static_cast<unsigned>(format->data)], format->number,
                    is_typed ? 0 : buffer.selects};
    for (unsigned i = 0; is_typed && i < element.count(); ++i) element.selects |= (select_x + i) << (3 * i);
    if (format->data == DataFormat::invalid) element.selects = 0;  // The buffer is unbound.
    const auto has_no_floats = [](unsigned width) { return width == 2 || width == 8; };
    if (format->number == NumberFormat::floating &&
        std::any_of(element.widths.begin(), element.widths.end(), has_no_floats)) {
      stop("the buffer's format does not exist");
    }
    return element;
  }

  [[nodiscard]] u32 unpack(const Payload& payload, const Element& element, unsigned index) const {
    const u32 select = element.select(index);
    if (select == select_zero) return 0;
    if (select == select_one) return element.component(0).is_integer() ? 1 : Component::as_float(1, d16_);
    if (select - select_x >= element.count()) unmodelled("selecting a component that the format lacks");
    const Component component = element.component(select - select_x);
    return component.load(field(payload.values[component.offset / 32], component.offset % 32, component.width), d16_);
  }

  Payload pack(Wave& wave, unsigned lane, const Element& element) const {
    if (count_ < element.count()) unmodelled("a store of fewer components than the format has");
    Payload payload;
    for (unsigned i = 0; i < element.count(); ++i) {
      if (element.select(i) != select_x + i) unmodelled("a store that reorders components");
      const Plane& source = wave.defined_vector(registers_.first + register_of(i), u64{1} << lane, "the stored value",
                                                component_mask() << shift_of(i));
      const Component component = element.component(i);
      const u32 bits = component.store(source[lane] >> shift_of(i) & component_mask(), d16_);
      payload.values[component.offset / 32] |= field(bits, 0, component.width) << (component.offset % 32);
    }
    return payload;
  }

  InlineInstruction instruction_;
  bool stores_;
  bool d16_;
  bool packs_;  // Two components in a register.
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
