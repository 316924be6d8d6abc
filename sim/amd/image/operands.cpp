#include "gpuir/sim/amd/image/operands.hpp"

#include <fmt/format.h>

#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// Hands out an address's registers, or their halves, in order.
class AddressReader {
 public:
  AddressReader(Wave& wave, const Instruction& instruction, u64 lanes)
      : wave_(wave),
        operands_(instruction.operands().subspan(signature(instruction.opcode).find_operand(Role::address))),
        lanes_(lanes) {}

  AddressPart next(bool is_half) {
    AddressPart part = low_half_;
    low_half_ = {};
    if (is_half && part) {
      part.mask = 0xffff0000U;
    } else {
      part = next_register();
      if (is_half) part.mask = 0xffffU;
      if (is_half) low_half_ = part;
    }
    wave_.defined_vector(part.index, lanes_ & ~wave_.helper_lanes, "the address", part.mask);
    for_each_bit(part.vector->undefined_lanes & lanes_, [&](unsigned lane) {
      if (part.is_defined(lane)) return;
      undefined_lanes |= u64{1} << lane;
      wave_.blame(part.index);
    });
    return part;
  }

  /// The next half starts a register.
  void align() { low_half_ = {}; }

  u64 undefined_lanes = 0;

 private:
  /// Before GFX10, the last operand is as long as the descriptor needs.
  AddressPart next_register() {
    if (operands_.size() > 1 && taken_ == operands_.front().dwords()) {
      operands_ = operands_.subspan(1);
      taken_ = 0;
    }
    const RegisterRange range{static_cast<u16>(operands_.front().reg().index() + taken_++), 1};
    if (range.first >= reg::agpr(0).index()) stop("the address runs beyond the register file");
    wave_.machine.require_allocated(range);
    wave_.require_free(range, false);
    return {&wave_.vector(range.first), range.first};
  }

  Wave& wave_;
  std::span<const Operand> operands_;
  u64 lanes_;
  unsigned taken_ = 0;
  AddressPart low_half_;
};

/// Whether the address has a layer or a face.
bool has_layer(const Instruction& instruction, const ImageResource& resource, const Target& target) {
  const ImageFields& fields = instruction.fields.image;
  const ImageType type = resource.view.shape.type;
  const bool samples = find_operand(instruction, Role::sampler) != nullptr;
  if (samples && resource.is_multisampled) stop("a multisampled image cannot be sampled");
  if (target.generation < Generation::gfx10) {
    if (samples && image::is_cube(type) && !fields.da) stop("the image is a cube, which needs `da`");
    return fields.da && type != ImageType::d3;
  }
  const Dim dim = fields.dim;
  const unsigned axes = dim == Dim::d3 ? 3 : dim == Dim::d1 || dim == Dim::d1_array ? 1 : 2;
  if (axes != image::axes_of(type) || (dim >= Dim::d2_msaa) != resource.is_multisampled ||
      (samples && (dim == Dim::cube) != image::is_cube(type))) {
    const std::string kind = image::is_cube(type) ? "a cube" : fmt::format("{}D", image::axes_of(type));
    stop(fmt::format("`dim` does not suit the image, which is {}{}", kind,
                     resource.is_multisampled ? " and multisampled" : ""));
  }
  return dim >= Dim::cube && dim != Dim::d2_msaa;
}

bool packs_halves(const Instruction& instruction, const Target& target) {
  return instruction.fields.image.d16 && !target.has(Feature::unpacked_d16);
}

u32 narrowed(u32 bits, const TexelFormat& format) {
  if (format.is_integer()) return bits & 0xffffU;
  return to_half(std::bit_cast<float>(bits), format.bits[0] == 32 ? Rounding::toward_zero : Rounding::nearest_even);
}

}  // namespace

ImageAddress read_address(Wave& wave, const Instruction& instruction, const ImageResource& resource, u64 lanes) {
  const Target& target = wave.machine.target;
  const OpcodeInfo& row = info(instruction.opcode);
  const bool a16 = instruction.fields.image.a16;
  const unsigned axes = image::axes_of(resource.view.shape.type);
  const bool is_layered = row.has(flag::coordinates) && has_layer(instruction, resource, target);
  AddressReader reader{wave, instruction, lanes};
  ImageAddress address;
  if (row.has(flag::texel_offset)) address.offsets = reader.next(false);
  if (row.has(flag::bias)) address.bias = reader.next(a16);
  if (row.has(flag::compare)) address.reference = reader.next(false);
  reader.align();
  const bool g16 = row.has(flag::g16) || (a16 && target.generation < Generation::gfx10);
  for (auto* gradient : {&address.dx, &address.dy}) {
    for (unsigned axis = 0; axis < axes && row.has(flag::gradients); ++axis) (*gradient)[axis] = reader.next(g16);
    reader.align();
  }
  if (row.has(flag::coordinates)) {
    for (unsigned axis = 0; axis < axes; ++axis) address.at[axis] = reader.next(a16);
    if (is_layered) address.layer = reader.next(a16);
    if (resource.is_multisampled) address.sample = reader.next(a16);
    if (resource.is_multisampled && row.has(flag::lod)) stop("a multisampled image has no levels");
  }
  if (row.has(flag::lod)) address.lod = reader.next(a16);
  address.undefined_lanes = reader.undefined_lanes;
  return address;
}

bool gathers(Opcode opcode, const Target& target) {
  return info(opcode).has(flag::gather) &&
         (opcode != Opcode::image_msaa_load || target.generation >= Generation::gfx11);
}

void ImageResult::write(Wave& wave, const Instruction& instruction, const TexelFormat& format, u64 lanes,
                        u64 undefined_lanes) const {
  const ImageFields& fields = instruction.fields.image;
  const bool packs = packs_halves(instruction, wave.machine.target);
  std::array<Plane, 4> registers{};
  unsigned count = 0;
  for_each_bit(gathers(instruction.opcode, wave.machine.target) ? 15 : fields.dmask, [&](unsigned channel) {
    Plane& plane = registers[packs ? count / 2 : count];
    const unsigned shift = packs ? count % 2 * 16 : 0;
    if (!fields.d16) plane = channels_[channel];
    for_each_bit(fields.d16 ? lanes : 0,
                 [&](unsigned lane) { plane[lane] |= narrowed(channels_[channel][lane], format) << shift; });
    ++count;
  });
  count = std::max(count, 1U);

  const unsigned first = range_of(instruction.definition(0)).first;
  const unsigned dwords = packs ? (count + 1) / 2 : count;
  const Plane shadow = expand_mask(undefined_lanes);
  const Plane* undefined = undefined_lanes != 0 ? &shadow : nullptr;
  for (unsigned i = 0; i < dwords; ++i) {
    if (packs && 2 * i + 1 == count) {
      write_half(wave, first + i, registers[i], undefined, lanes, 0xffffU);
    } else {
      wave.write_vector(first + i, registers[i], undefined, lanes);
    }
  }
  // Every texel is resident.
  if (fields.tfe) wave.write_vector(first + dwords, {}, nullptr, lanes);
}

image::Texel read_stored(Wave& wave, const Instruction& instruction, const TexelFormat& format, unsigned lane) {
  const ImageFields& fields = instruction.fields.image;
  const bool packs = packs_halves(instruction, wave.machine.target);
  const unsigned first = range_of(operand_in(instruction, Role::data)).first;
  const unsigned used = image::stored_channels(format);
  const image::Component half{0, 16, format.is_integer() ? format.numeric : Numeric::floating};
  image::Texel texel{};
  unsigned count = 0;
  for_each_bit(fields.dmask, [&](unsigned channel) {
    const unsigned index = first + (packs ? count / 2 : count);
    const unsigned shift = packs ? count % 2 * 16 : 0;
    ++count;
    if (!bit(used, channel)) return;
    const u32 mask = fields.d16 ? 0xffffU << shift : ~0U;
    const u32 bits = (wave.defined_vector(index, u64{1} << lane, "the stored value", mask)[lane] & mask) >> shift;
    texel[channel] = fields.d16 ? half.load(bits) : bits;
  });
  return texel;
}

RegisterRange resource_of(const Instruction& instruction) {
  RegisterRange range = range_of(operand_in(instruction, Role::resource));
  if (instruction.fields.image.r128) range.count = std::min<u16>(range.count, 4);
  return range;
}

}  // namespace gpuir::sim::amd::detail
