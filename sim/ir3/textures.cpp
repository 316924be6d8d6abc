// Images: category 5, the typed accesses of category 6, and what works on the quads of a fragment shader.

#include <algorithm>

#include "gpuir/ir3/fragment.hpp"
#include "gpuir/sim/image/sampling.hpp"
#include "gpuir/sim/ir3/descriptors.hpp"
#include "gpuir/sim/ir3/numbers.hpp"
#include "gpuir/sim/raster/triangle.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

using image::Coordinates;
using image::Texel;

bool is_array(ImageType type) {
  return type == ImageType::d1_array || type == ImageType::d2_array || type == ImageType::cube_array;
}

/// One instruction of category 5 on one image and sampler. Operands that are undefined give an undefined result, since
/// a helper's may be.
class TextureAccess {
 public:
  TextureAccess(Wave& wave, const Instruction& instruction)
      : wave_(wave), instruction_(instruction), fields_(instruction.fields), axes_(fields_.three_d ? 3 : 2) {}

  void execute() {
    if (fields_.a1 && fields_.mode == Mode::imm) {
      return wave_.refuse("how a1.x extends the index of a descriptor is not known");
    }
    if (opcode() == Opcode::samgq && wave_.machine.kernel.kind == ShaderKind::vertex) {
      return wave_.fail("it does not work in a vertex shader");
    }
    // Only what the four give together is known. Each is taken to serve one fiber of every quad.
    if (opcode() >= Opcode::samgp0) {
      const Lanes first_of_quads = all_lanes / 15;
      wave_.lanes &= first_of_quads << (static_cast<unsigned>(opcode()) - static_cast<unsigned>(Opcode::samgp0));
    }
    for (unsigned source = 0; source < 2; ++source) {
      const Operand operand = instruction_.operand(source);
      if (operand.is_none()) continue;
      half_ = is_half(operand);
      for (unsigned i = 0; i < components(operand); ++i) {
        Row& row = (source == 0 ? first_.emplace_back() : second_.emplace_back());
        wave_.read(operand, {i}, row);
        for_each_lane(wave_.lanes, [&](unsigned lane) { undefined_ |= row[lane].undefined != 0 ? lane_bit(lane) : 0; });
      }
    }
    for_each_descriptor(wave_, fields_, instruction_.operand(3), 0, [&](const Resource& resource, Lanes lanes) {
      if (const std::optional<image::View> view = find_image(wave_, resource, lanes)) with_view(*view, lanes);
    });
    for (unsigned i = 0; i < 4 && !wave_.has_failed(); ++i) {
      if (bit(fields_.mask, i)) wave_.write(instruction_.definition(0), {i}, results_[i]);
    }
  }

 private:
  Opcode opcode() const { return instruction_.opcode; }
  bool is_fetch() const { return opcode() == Opcode::isam || opcode() == Opcode::isaml || opcode() == Opcode::isamm; }
  double real(const Row& row, unsigned lane) const { return float_value(row[lane].bits, half_); }
  i32 whole(const Row& row, unsigned lane) const { return extend_sign(row[lane].bits, half_); }

  void with_view(const image::View& view, Lanes lanes) {
    view_ = &view;
    const ImageType type = view.shape.type;
    if (!info(opcode()).has(flag::sampler)) return give(lanes, [&](unsigned lane) { return query(lane); });
    if (is_fetch()) return give(lanes, [&](unsigned lane) { return fetch(lane); });
    if (fields_.three_d != (type == ImageType::d3 || image::is_cube(type)) || type == ImageType::buffer ||
        (fields_.array != is_array(type) && opcode() != Opcode::getlod)) {
      return wave_.fail("its .3d and .a do not suit the type of its image", lanes);
    }
    const bool in_pair = fields_.mode != Mode::imm;
    const auto with_sampler = [&](const Resource& resource, Lanes alike) {
      sampling_ = find_sampling(wave_, resource);
      give(lanes & alike, [&](unsigned lane) { return sample(lane); });
    };
    for_each_descriptor(wave_, fields_, instruction_.operand(in_pair ? 3 : 2), in_pair ? 1 : 0, with_sampler,
                        sampler_base(lanes));
  }

  /// Beside a pair of indices, `a1.x` holds the base of the sampler.
  u32 sampler_base(Lanes lanes) const {
    if (!fields_.a1) return fields_.base;
    Row bases;
    wave_.read_defined(Operand::physical(reg::a1, address_class), 0, bases, "the base of the sampler");
    return bases[lowest_lane(lanes)].bits;
  }

  template <class Compute>
  void give(Lanes lanes, const Compute& compute) {
    const bool half = is_half(fields_.type);
    for_each_lane(lanes, [&](unsigned lane) {
      const std::optional<Texel> texel = has_lane(undefined_, lane) ? std::nullopt : compute(lane);
      for (unsigned i = 0; i < 4; ++i) {
        results_[i][lane] = texel ? to_register((*texel)[i], fields_.type) : Word{0, width_mask(half)};
      }
    });
  }

  std::optional<Texel> query(unsigned lane) const {
    const ImageShape& shape = view_->shape;
    if (opcode() == Opcode::getinfo && (fields_.mask & 3U) == 0) return Texel{0, 0, shape.levels, shape.samples};
    if (opcode() == Opcode::getbuf) return Texel{shape.size[0], 1, 1, 1};
    if (opcode() != Opcode::getsize) {
      wave_.refuse("it is not modelled");
      return std::nullopt;
    }
    const auto level = static_cast<u32>(whole(first_[0], lane));
    if (level >= shape.levels) return std::nullopt;
    const Extent size = view_->size(level);
    return Texel{size[0], size[1], size[2], shape.layers / (image::is_cube(shape.type) ? 6 : 1)};
  }

  /// What lies beyond the image is not known.
  std::optional<Texel> fetch(unsigned lane) const {
    image::Position position;
    unsigned next = 0;
    for (; next < (fields_.linear ? 1 : axes_); ++next) {
      position.texel[next] =
          static_cast<u32>(whole(first_[next], lane) + (fields_.offsets ? whole(second_[next], lane) : 0));
    }
    if (view_->shape.type == ImageType::buffer) position.texel[0] = first_[0][lane].bits;
    if (fields_.array && !fields_.linear) position.layer = static_cast<u32>(whole(first_[next], lane));
    if (opcode() == Opcode::isamm) position.sample = static_cast<u32>(whole(first_.back(), lane));
    if (opcode() == Opcode::isaml) position.level = static_cast<u32>(whole(second_.back(), lane));
    const u8* bytes = view_->locate(position);
    if (bytes == nullptr) wave_.note_undefined_result();
    return bytes != nullptr ? std::optional{image::load(view_->shape.format, bytes)} : std::nullopt;
  }

  double projector(unsigned lane) const {
    return fields_.projected ? real(first_[axes_ + (fields_.shadow ? 1 : 0) + (fields_.array ? 1 : 0)], lane) : 1;
  }

  Coordinates coordinates(unsigned lane) const {
    Coordinates at{};
    for (unsigned axis = 0; axis < axes_; ++axis) at[axis] = real(first_[axis], lane) / projector(lane);
    return at;
  }

  /// How the coordinates change toward the next pixel in x (0) or y (1).
  std::optional<Coordinates> gradient(unsigned lane, unsigned direction) const {
    Coordinates change{};
    if (opcode() == Opcode::samgq || opcode() >= Opcode::samgp0) {
      const std::size_t first = first_.size() - (2 - direction) * axes_;
      for (unsigned axis = 0; axis < axes_; ++axis) change[axis] = real(first_[first + axis], lane);
      return change;
    }
    const unsigned corner = lane & ~3U;
    const Lanes needed = lane_bit(corner) | lane_bit(corner + 1 + direction);
    if ((needed & wave_.lanes & ~undefined_) != needed) return std::nullopt;
    const Coordinates from = coordinates(corner);
    const Coordinates to = coordinates(corner + 1 + direction);
    for (unsigned axis = 0; axis < axes_; ++axis) change[axis] = to[axis] - from[axis];
    return change;
  }

  std::optional<double> lod_of_gradients(unsigned lane) const {
    std::array<Coordinates, 2> changes{};
    for (unsigned direction = 0; direction < 2; ++direction) {
      const std::optional<Coordinates> change = gradient(lane, direction);
      if (!change) return std::nullopt;
      changes[direction] = image::is_cube(view_->shape.type) ? change_on_face(coordinates(lane), *change) : *change;
    }
    return image::lod_of_gradients(*view_, sampling_, changes[0], changes[1]);
  }

  /// The derivative of the point where a direction meets its face.
  static Coordinates change_on_face(const Coordinates& direction, const Coordinates& change) {
    constexpr double step = 0x1p-12;
    const u32 face = image::face_of(direction);
    Coordinates moved = direction;
    for (unsigned axis = 0; axis < 3; ++axis) moved[axis] += step * change[axis];
    const Coordinates from = image::project_on_face(direction, face);
    const Coordinates to = image::project_on_face(moved, face);
    return {(to[0] - from[0]) / step, (to[1] - from[1]) / step, 0};
  }

  /// An array's layer is truncated.
  image::Lookup lookup(unsigned lane) const {
    const bool is_cube = image::is_cube(view_->shape.type);
    image::Lookup lookup{coordinates(lane)};
    if (fields_.shadow) lookup.reference = static_cast<float>(real(first_[axes_], lane) / projector(lane));
    if (fields_.array) {
      const u32 last = view_->layers() / (is_cube ? 6 : 1) - 1;
      lookup.layer = std::min(to_integer<u32>(real(first_[axes_ + (fields_.shadow ? 1 : 0)], lane)), last);
    }
    for (unsigned axis = 0; fields_.offsets && axis < axes_; ++axis) lookup.offset[axis] = whole(second_[axis], lane);
    if (is_cube) {
      const u32 face = image::face_of(lookup.at);
      lookup.at = image::project_on_face(lookup.at, face);
      lookup.layer = lookup.layer * 6 + face;
    }
    return lookup;
  }

  std::optional<Texel> sample(unsigned lane) const {
    using enum Opcode;
    if (opcode() >= gather4r && opcode() <= gather4a) {
      const unsigned channel = static_cast<unsigned>(opcode()) - static_cast<unsigned>(gather4r);
      return image::gather(*view_, sampling_, lookup(lane), 0, channel);
    }
    std::optional<double> lod = 0;
    if (opcode() == getlod || (opcode() != saml && image::depends_on_lod(*view_, sampling_)))
      lod = lod_of_gradients(lane);
    if (!lod) return std::nullopt;
    if (opcode() == saml || opcode() == samb) *lod += real(second_.back(), lane);
    const image::Lod chosen = image::choose_lod(*view_, sampling_, *lod);
    if (opcode() != getlod) return image::sample(*view_, sampling_, lookup(lane), chosen);
    const auto fixed_point = [](double value) { return static_cast<u32>(to_integer<i32>(std::round(value * 256))); };
    return Texel{fixed_point(chosen.level), fixed_point(chosen.unclamped), 0, 0};
  }

  Wave& wave_;
  const Instruction& instruction_;
  const Fields& fields_;
  unsigned axes_;
  bool half_ = false;
  std::vector<Row> first_, second_;
  Lanes undefined_ = 0;
  const image::View* view_ = nullptr;
  Sampling sampling_;
  std::array<Row, 4> results_;
};

/// `dsx` and `dsy` take the differences at the quad's first pixel; the others, in a pixel's own row or column.
void differentiate(Wave& wave, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  // The first of a pair has done the work of both.
  if (gpuir::ir3::detail::is_fine_derivative(opcode) && instruction.fields.projected) return;
  const unsigned step = opcode == Opcode::dsx || opcode == Opcode::dsxpp_1 ? 1 : 2;
  const unsigned shared_bits = opcode == Opcode::dsx || opcode == Opcode::dsy ? 3 : step;
  const bool half = is_half(instruction.operand(0));
  const bool to_half = is_half(instruction.fields.type);
  std::array<Row, 4> values;
  for (unsigned i = 0; i < 4; ++i) {
    if (bit(instruction.fields.mask, i)) wave.read(instruction.operand(0), {i}, values[i]);
  }
  Row result;
  for_each_bit(instruction.fields.mask, [&](unsigned i) {
    for_each_lane(wave.lanes, [&](unsigned lane) {
      const unsigned from = lane & ~shared_bits;
      result[lane] = {0, width_mask(to_half)};
      if (!has_lane(wave.lanes, from) || !has_lane(wave.lanes, from + step)) return;
      const Word a = values[i][from];
      const Word b = values[i][from + step];
      if ((a.undefined | b.undefined) != 0) return;
      result[lane] = {rounded_bits(float_value(b.bits, half) - float_value(a.bits, half), to_half), 0};
    });
    wave.write(instruction.definition(0), {i}, result);
  });
}

/// `rgetpos` counts from the centre of the pixel.
void locate_sample(Wave& wave, const Instruction& instruction) {
  if (instruction.fields.type != Type::f32 || instruction.fields.mask > 3 || is_half(instruction.operand(0))) {
    return wave.refuse("it is known only with a full source, and for x and y as f32");
  }
  Row samples;
  Row result;
  wave.read(instruction.operand(0), {}, samples);
  for_each_bit(instruction.fields.mask, [&](unsigned axis) {
    for_each_lane(wave.lanes, [&](unsigned lane) {
      result[lane] = undefined_word;
      if (samples[lane].undefined != 0 || samples[lane].bits >= wave.machine.samples) return;
      const auto [x, y] = sim::detail::raster::sample_offset(wave.machine.samples, samples[lane].bits);
      result[lane] = {rounded_bits((axis == 0 ? x : y) - 0.5, false), 0};
    });
    wave.write(instruction.definition(0), {axis}, result);
  });
}

}  // namespace

std::optional<image::View> find_image(Wave& wave, const Resource& resource, Lanes lanes) {
  const BoundImage* given = wave.machine.bound_image(resource.binding);
  if (given == nullptr) {
    wave.fail(image::name_of("image", resource.binding) + " is not given", lanes);
    return std::nullopt;
  }
  image::View view{given->shape, given->bytes.data()};
  view.shape.format = image::swizzled(view.shape.format, given->swizzle);
  return view;
}

Sampling find_sampling(Wave& wave, const Resource& resource) {
  if (resource.kind.value_or(BindingKind::sampler) != BindingKind::sampler) {
    wave.fail(image::name_of("binding", resource.binding) + " is not a sampler");
  }
  // Without a list of bindings, the sampler of a combined image sampler has the index after its image's.
  sim::Binding binding = resource.binding;
  const auto& samplers = wave.machine.dispatch.samplers;
  if (!resource.kind && std::ranges::count(samplers, binding, &BoundSampler::binding) == 0) --binding.binding;
  const auto given = std::ranges::find(samplers, binding, &BoundSampler::binding);
  return given != samplers.end() ? given->sampling : Sampling{};
}

void execute_texture(Wave& wave, const Instruction& instruction) {
  if (info(instruction.opcode).has(flag::texture)) return TextureAccess{wave, instruction}.execute();
  if (instruction.opcode == Opcode::rgetpos) return locate_sample(wave, instruction);
  if (!info(instruction.opcode).has(flag::cross_lane)) return wave.refuse("it is not modelled");
  differentiate(wave, instruction);
}

void execute_varying(Wave& wave, const Instruction& instruction) {
  const Fields& fields = instruction.fields;
  const bool is_load = instruction.opcode == Opcode::ldlv;
  const bool interpolates = instruction.opcode == Opcode::bary_f;
  const bool half = is_half(instruction.definition(0));
  if (wave.has_freed_varyings) return wave.fail("an earlier (ei) has freed the varyings");
  wave.has_freed_varyings = fields.ei;
  if (instruction.definition(0).reg() == reg::null) return;
  if (!is_load && !instruction.operand(0).is_constant()) return wave.refuse("its location must be an immediate");
  std::array<Row, 2> weights;
  Row result;
  for (unsigned run = 0; run < (is_load ? fields.count : fields.repeat + 1U); ++run) {
    const u32 location =
        is_load ? static_cast<u32>(fields.offset) + run
                : instruction.operand(0).bits() + (instruction.operand(0).has(modifier::increment) ? run : 0);
    if (location >= wave.varyings.size()) return wave.fail(fmt::format("there is no varying at {}", location));
    const auto [a, b, c] = wave.varyings[location];
    for (unsigned i = 0; interpolates && i < 2; ++i) wave.read(instruction.operand(1), {i, run}, weights[i]);
    for_each_lane(wave.lanes, [&](unsigned lane) {
      Word word = a;
      if (interpolates) {
        const auto [i, j] = std::pair{weights[0][lane], weights[1][lane]};
        const auto value = [](Word each) { return float_value(each.bits, false); };
        word = {rounded_bits(value(a) + value(i) * (value(b) - value(a)) + value(j) * (value(c) - value(a)), false), 0};
        if ((a.undefined | b.undefined | c.undefined | i.undefined | j.undefined) != 0) word = undefined_word;
      }
      result[lane] = !half          ? word
                     : interpolates ? narrow_float(word)
                                    : Word{word.bits & 0xffffU, word.undefined & 0xffffU};
    });
    wave.write(instruction.definition(0), {run, is_load ? 0 : run}, result);
  }
}

}  // namespace gpuir::sim::ir3::detail
