#include "gpuir/sim/image/sampling.hpp"

namespace gpuir::sim::detail::image {
namespace {

using Values = std::array<double, 4>;
using Index = std::array<i64, 3>;

/// For each face, the directions in which s and t grow.
constexpr std::array<std::array<Coordinates, 2>, 6> face_axes{{{{{0, 0, -1}, {0, -1, 0}}},
                                                               {{{0, 0, 1}, {0, -1, 0}}},
                                                               {{{1, 0, 0}, {0, 0, 1}}},
                                                               {{{1, 0, 0}, {0, 0, -1}}},
                                                               {{{1, 0, 0}, {0, -1, 0}}},
                                                               {{{-1, 0, 0}, {0, -1, 0}}}}};

/// With `clamp_to_border`, the result may be outside the image.
i64 wrap(i64 index, i64 size, AddressMode mode) {
  const auto modulo = [](i64 value, i64 divisor) { return (value % divisor + divisor) % divisor; };
  const auto mirror = [](i64 value) { return value >= 0 ? value : -1 - value; };
  switch (mode) {
    case AddressMode::repeat: return modulo(index, size);
    case AddressMode::mirrored_repeat: return size - 1 - mirror(modulo(index, 2 * size) - size);
    case AddressMode::clamp_to_edge: return std::clamp<i64>(index, 0, size - 1);
    case AddressMode::clamp_to_border: return std::clamp<i64>(index, -1, size);
    default: return std::min(mirror(index), size - 1);
  }
}

void accumulate(Values& sum, const Values& values, double weight) {
  for (unsigned i = 0; i < 4; ++i) sum[i] += weight * values[i];
}

/// The texels of one level around one point, as their stored components.
class Footprint {
 public:
  Footprint(const View& view, const Sampling& sampling, const Lookup& lookup, u32 level, Filter filter)
      : view_(view), sampling_(sampling), lookup_(lookup), level_(level), size_(view.size(level)), filter_(filter) {
    constexpr double farthest = 0x1p40;
    for (unsigned axis = 0; axis < axes_of(view.shape.type); ++axis) {
      const double scaled = lookup.at[axis] * (sampling.unnormalized ? 1 : size_[axis]);
      const double at =
          (std::isnan(scaled) ? 0 : std::clamp(scaled, -farthest, farthest)) - (filter == Filter::linear ? 0.5 : 0);
      first_[axis] = static_cast<i64>(std::floor(at)) + lookup.offset[axis];
      if (filter == Filter::linear) fractions_[axis] = at - std::floor(at);
    }
  }

  /// `corner` has a bit for each axis.
  [[nodiscard]] Values texel(unsigned corner) const {
    Index index = first_;
    for (unsigned axis = 0; axis < 3; ++axis) index[axis] += bit(corner, axis) ? 1 : 0;
    if (is_cube(view_.shape.type)) return on_cube(index);
    for (unsigned axis = 0; axis < axes_of(view_.shape.type); ++axis)
      index[axis] = wrap(index[axis], size_[axis], sampling_.address[axis]);
    return read(index, lookup_.layer);
  }

  [[nodiscard]] Values blended() const {
    if (fractions_ == Coordinates{}) return texel(0);
    Values sum{};
    for (unsigned corner = 0; corner < 8; ++corner) {
      double weight = 1;
      for (unsigned axis = 0; axis < 3; ++axis) weight *= bit(corner, axis) ? fractions_[axis] : 1 - fractions_[axis];
      if (weight != 0) accumulate(sum, texel(corner), weight);
    }
    return sum;
  }

 private:
  [[nodiscard]] Values read(const Index& index, u32 layer) const {
    const TexelFormat& format = view_.shape.format;
    const u8* bytes = view_.locate(
        {{static_cast<u32>(index[0]), static_cast<u32>(index[1]), static_cast<u32>(index[2])}, layer, level_});
    const double grey = sampling_.border == Border::opaque_white ? 1 : 0;
    const double alpha = sampling_.border == Border::transparent_black ? 0 : 1;
    Values values = bytes != nullptr ? decode_components(format, bytes) : Values{grey, grey, grey, alpha};
    if (lookup_.reference) {
      const float reference =
          format.numeric == Numeric::unorm ? std::clamp(*lookup_.reference, 0.0F, 1.0F) : *lookup_.reference;
      values.fill(passes(sampling_.compare, reference, static_cast<float>(values[0])) ? 1 : 0);
    }
    return values;
  }

  /// A texel beyond an edge is the next face's, and one beyond a corner is the mean of the three that meet there.
  [[nodiscard]] Values on_cube(const Index& index) const {
    const i64 side = size_[0];
    const auto inside = [&](i64 value) { return std::clamp<i64>(value, 0, side - 1); };
    const Index nearest{inside(index[0]), inside(index[1]), 0};
    if (index == nearest || filter_ == Filter::nearest) return read(nearest, lookup_.layer);
    if (index[0] == nearest[0] || index[1] == nearest[1]) return across_edge(index);
    if (view_.shape.format.is_integer()) return read(nearest, lookup_.layer);
    Values mean{};
    for (const Values& values : {read(nearest, lookup_.layer), across_edge({index[0], nearest[1], 0}),
                                 across_edge({nearest[0], index[1], 0})}) {
      accumulate(mean, values, 1.0 / 3);
    }
    return mean;
  }

  [[nodiscard]] Values across_edge(const Index& index) const {
    const double side = size_[0];
    const auto centre = [&](unsigned axis) { return (static_cast<double>(index[axis]) + 0.5) / side; };
    const Coordinates direction = direction_of({lookup_.layer % 6, {centre(0), centre(1), 0}});
    const u32 face = face_of(direction);
    const Coordinates at = project_on_face(direction, face);
    const auto texel = [&](unsigned axis) { return static_cast<i64>(std::clamp(at[axis] * side, 0.0, side - 1)); };
    return read({texel(0), texel(1), 0}, lookup_.layer / 6 * 6 + face);
  }

  const View& view_;
  const Sampling& sampling_;
  const Lookup& lookup_;
  u32 level_;
  Extent size_;
  Filter filter_;
  Index first_{};
  Coordinates fractions_{};
};

}  // namespace

u32 face_of(const Coordinates& direction) {
  u32 major = 2;
  for (const u32 axis : {1U, 0U}) {
    if (std::abs(direction[axis]) > std::abs(direction[major])) major = axis;
  }
  return 2 * major + (direction[major] < 0 ? 1 : 0);
}

Coordinates project_on_face(const Coordinates& direction, u32 face) {
  Coordinates at{};
  for (unsigned i = 0; i < 2; ++i) {
    for (unsigned axis = 0; axis < 3; ++axis) at[i] += face_axes[face][i][axis] * direction[axis];
    at[i] = 0.5 * at[i] / std::abs(direction[face / 2]) + 0.5;
  }
  return at;
}

Coordinates direction_of(const OnFace& point) {
  Coordinates direction{};
  direction[point.face / 2] = point.face % 2 == 0 ? 1 : -1;
  for (unsigned i = 0; i < 2; ++i) {
    for (unsigned axis = 0; axis < 3; ++axis) direction[axis] += face_axes[point.face][i][axis] * (2 * point.at[i] - 1);
  }
  return direction;
}

double lod_of_gradients(const View& view, const Sampling& sampling, const Coordinates& dx, const Coordinates& dy) {
  const Extent size = sampling.unnormalized ? Extent{1, 1, 1} : view.size(0);
  const auto squared = [&](const Coordinates& gradient) {
    double sum = 0;
    for (unsigned axis = 0; axis < axes_of(view.shape.type); ++axis) sum += std::pow(gradient[axis] * size[axis], 2);
    return sum;
  };
  return std::log2(std::max(squared(dx), squared(dy))) / 2;
}

Lod choose_lod(const View& view, const Sampling& sampling, double lod, double least) {
  const double biased = lod + sampling.bias;
  const double clamped = std::fmin(std::fmax(biased, std::fmax(least, sampling.min_lod)), sampling.max_lod);
  const double level = std::clamp<double>(clamped, 0, view.levels() - 1);
  return {biased, sampling.mipmap == Filter::linear ? level : std::ceil(level + 0.5) - 1,
          clamped <= 0 ? sampling.mag : sampling.min};
}

bool depends_on_lod(const View& view, const Sampling& sampling) {
  return sampling.min_lod != sampling.max_lod && (view.levels() > 1 || sampling.mag != sampling.min);
}

Texel sample(const View& view, const Sampling& sampling, const Lookup& lookup, const Lod& lod) {
  const TexelFormat& format = view.shape.format;
  const Filter filter = format.is_integer() ? Filter::nearest : lod.filter;
  const double level = format.is_integer() ? std::ceil(lod.level + 0.5) - 1 : lod.level;
  const auto finer = static_cast<u32>(level);
  Values values = Footprint{view, sampling, lookup, finer, filter}.blended();
  if (const double fraction = level - finer; fraction != 0) {
    for (double& value : values) value *= 1 - fraction;
    accumulate(values, Footprint{view, sampling, lookup, finer + 1, filter}.blended(), fraction);
  }
  return to_texel(format, pick_channels(format, values));
}

Texel gather(const View& view, const Sampling& sampling, const Lookup& lookup, u32 level, unsigned channel) {
  constexpr std::array corners{0b10U, 0b11U, 0b01U, 0b00U};
  const Footprint footprint{view, sampling, lookup, level, Filter::linear};
  Values values{};
  for (unsigned i = 0; i < 4; ++i) {
    const Values components = footprint.texel(corners[i]);
    values[i] = lookup.reference ? components[0] : pick_channels(view.shape.format, components)[channel];
  }
  return to_texel(view.shape.format, values);
}

}  // namespace gpuir::sim::detail::image
