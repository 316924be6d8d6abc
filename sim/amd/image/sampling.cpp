// Image instructions with a sampler: samples, gathers and the query of the level of detail.
#include "gpuir/sim/image/sampling.hpp"

#include <fmt/format.h>

#include "gpuir/sim/amd/image/operands.hpp"
#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

enum class LodSource : u8 { quad, gradients, given, zero };

LodSource lod_source_of(Opcode opcode) {
  const std::string words = std::string{name(opcode)} + '_';
  if (words.find("_lz_") != std::string::npos) return LodSource::zero;
  if (words.find("_l_") != std::string::npos) return LodSource::given;
  return info(opcode).has(flag::gradients) ? LodSource::gradients : LodSource::quad;
}

/// One instruction's work on one image.
class Sampled {
 public:
  Sampled(Wave& wave, const Instruction& instruction, LodSource source, const ImageResource& resource, u64 lanes)
      : wave_(wave),
        instruction_(instruction),
        source_(source),
        resource_(resource),
        view_(resource.view),
        sampling_(read_sampling(wave, range_of(operand_in(instruction, Role::sampler)))),
        address_(read_address(wave, instruction, resource, lanes)),
        is_cube_(image::is_cube(view_.shape.type)),
        needs_lod_(instruction.opcode == Opcode::image_get_lod || image::depends_on_lod(view_, sampling_)) {
    sampling_.unnormalized = sampling_.unnormalized || instruction.fields.image.unorm;
  }

  [[nodiscard]] u64 undefined_lanes() const { return address_.undefined_lanes; }

  image::Texel at(unsigned lane) {
    const double least = std::max(source_ == LodSource::given ? 0 : address_.lod.real(lane), resource_.min_lod);
    const image::Lod lod = image::choose_lod(view_, sampling_, base_lod(lane) + address_.bias.real(lane), least);
    if (instruction_.opcode == Opcode::image_get_lod)
      return {image::float_bits(lod.level), image::float_bits(lod.unclamped)};

    image::Lookup lookup{coordinates(lane), layer(lane)};
    for (unsigned axis = 0; axis < 3; ++axis)
      lookup.offset[axis] = field(static_cast<i32>(address_.offsets.integer(lane)), 8 * axis, 6);
    if (address_.reference) lookup.reference = static_cast<float>(address_.reference.real(lane));
    if (!info(instruction_.opcode).has(flag::gather)) return image::sample(view_, sampling_, lookup, lod);

    if (image::axes_of(view_.shape.type) != 2) stop("only 2D images and cubes can be gathered from", lane);
    const u32 level = source_ == LodSource::zero ? 0 : static_cast<u32>(std::ceil(lod.level - 0.5));
    // Up to GFX8, a gather of integers finds its texels as a nearest filter would.
    if (view_.shape.format.is_integer() && wave_.machine.target.generation <= Generation::gfx8) {
      for (unsigned axis = 0; axis < 2; ++axis)
        lookup.at[axis] += 0.5 / (sampling_.unnormalized ? 1 : view_.size(level)[axis]);
    }
    return image::gather(view_, sampling_, lookup, level, std::countr_zero(instruction_.fields.image.dmask | 8U));
  }

 private:
  static image::Coordinates reals(const std::array<AddressPart, 3>& parts, unsigned lane) {
    return {parts[0].real(lane), parts[1].real(lane), parts[2].real(lane)};
  }

  /// A cube's face runs from 1 to 2.
  [[nodiscard]] image::Coordinates coordinates(unsigned lane) const {
    const image::Coordinates at = reals(address_.at, lane);
    return is_cube_ ? image::Coordinates{at[0] - 1, at[1] - 1, 0} : at;
  }

  /// A cube's third coordinate is 8 for each cube before it, plus the face.
  [[nodiscard]] u32 layer(unsigned lane) const {
    const i64 last = view_.layers() - 1;
    i64 index = to_integer<i32>(std::floor(address_.layer.real(lane) + 0.5));
    if (!is_cube_) return static_cast<u32>(std::clamp<i64>(index, 0, last));
    // Up to GFX8, the clamp comes before the face is taken out.
    if (wave_.machine.target.generation <= Generation::gfx8) index = std::max<i64>(index, 0);
    return static_cast<u32>(6 * std::clamp<i64>(index >> 3, 0, last / 6) + std::min<i64>(index & 7, 5));
  }

  double base_lod(unsigned lane) {
    if (source_ == LodSource::zero || !needs_lod_) return 0;
    if (source_ == LodSource::given) return address_.lod.real(lane);
    if (source_ == LodSource::gradients)
      return image::lod_of_gradients(view_, sampling_, reals(address_.dx, lane), reals(address_.dy, lane));
    const unsigned first = lane & ~3U;
    for (unsigned other = first; other < first + 3; ++other) require_coordinates(lane, other);
    return image::lod_of_gradients(view_, sampling_, difference(first, first + 1), difference(first, first + 2));
  }

  /// The hardware reads the registers of a quad's lanes whether they are active or not.
  void require_coordinates(unsigned lane, unsigned other) {
    for (const AddressPart& part :
         {address_.at[0], address_.at[1], address_.at[2], is_cube_ ? address_.layer : AddressPart{}}) {
      if (part.is_defined(other)) continue;
      wave_.blame(part.index);
      if (!bit(wave_.helper_lanes, lane)) {
        wave_.stop_at_undefined(
            fmt::format("the derivative of {}, from lane {} of the quad,", register_name(part.index), other), lane);
      }
      address_.undefined_lanes |= u64{1} << lane;
    }
  }

  [[nodiscard]] image::Coordinates difference(unsigned from, unsigned to) const {
    const image::Coordinates start = coordinates(from);
    image::Coordinates end = coordinates(to);
    if (is_cube_ && layer(from) % 6 != layer(to) % 6)
      end = image::project_on_face(image::direction_of({layer(to) % 6, end}), layer(from) % 6);
    return {end[0] - start[0], end[1] - start[1], end[2] - start[2]};
  }

  Wave& wave_;
  const Instruction& instruction_;
  LodSource source_;
  const ImageResource& resource_;
  const image::View& view_;
  Sampling sampling_;
  ImageAddress address_;
  bool is_cube_;
  bool needs_lod_;
};

}  // namespace

Action prepare_sampling(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::image_gather4h || name(opcode).find("_cd") != std::string_view::npos) return {};
  return [own = InlineInstruction{instruction}, source = lod_source_of(opcode)](Wave& wave) {
    const u64 lanes = wave.exec();
    const std::optional<ImageResource> resource = lanes != 0 ? read_image(wave, resource_of(own), false) : std::nullopt;
    ImageResult result;
    u64 undefined_lanes = 0;
    if (resource) {
      Sampled sampled{wave, own, source, *resource, lanes};
      for_each_bit(lanes, [&](unsigned lane) { result.set(lane, sampled.at(lane)); });
      undefined_lanes = sampled.undefined_lanes();
    }
    count_sample(wave, range_of(own.definition(0)));
    result.write(wave, own, resource ? resource->view.shape.format : TexelFormat{}, lanes, undefined_lanes);
  };
}

}  // namespace gpuir::sim::amd::detail
