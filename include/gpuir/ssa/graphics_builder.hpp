// Images, and the inputs and outputs of vertex and fragment shaders, for `Builder`:
//
//   Builder b{Stage::fragment, "tint"};
//   Varyings io{b};
//   Images images{b};
//   const auto picture = images.image<F32>({.set = 0, .binding = 0});
//   const auto sampler = images.sampler({.set = 0, .binding = 0});
//   const auto texel = picture.sample(sampler, {.at = {io.interpolate(location(0), 0), io.interpolate(location(0),
//   1)}}); for (unsigned i = 0; i < 4; ++i) io.output(location(0), i, texel[i] * 0.5f);
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "gpuir/ssa/builder.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::ssa {
namespace detail {

template <class T>
inline constexpr Numbers numbers_of = Float<T>              ? Numbers::float_
                                      : std::is_signed_v<T> ? Numbers::signed_
                                                            : Numbers::unsigned_;

}  // namespace detail

/// What picks a texel. `C` is F32 or F16 with a sampler, and else a 32- or 16-bit integer. Leave out what is not
/// needed: `ImageOperands` says what each means.
template <class C>
struct Lookup {
  std::array<C, 3> at{};
  C layer{};
  C projector{};
  F32 compare{};
  C bias{};
  C lod{};
  C min_lod{};
  C sample{};
  std::array<I32, 3> offsets{};
  std::array<C, 3> ddx{};
  std::array<C, 3> ddy{};
  bool sparse = false;  ///< Asks for `Texel::resident`.
};

/// Four channels, or four gathered texels. A comparing sample and a 64-bit texel have only the first.
template <class V>
struct Texel {
  std::array<V, 4> channels{};
  Bool resident{};

  const V& operator[](unsigned index) const { return channels[index]; }
};

class SamplerRef {
 public:
  /// An element of an array of samplers.
  SamplerRef operator[](Operand<std::uint32_t> element) const { return {index_, element.handle}; }

 private:
  friend class Images;
  template <class>
  friend class ImageRef;

  SamplerRef(std::uint32_t index, detail::Handle element) : index_(index), element_(element) {}

  std::uint32_t index_;
  detail::Handle element_;
};

namespace detail {

/// The untyped layer of `ImageRef`.
struct ImageRecorder {
  Recorder* out;
  std::uint32_t image;
  Handle element;

  Value given(const Handle& handle) const { return handle.is_given() ? out->resolve(handle) : Value{}; }

  template <class C>
  ImageOperands operands_of(const Lookup<C>& lookup) const {
    const auto one = [&](const auto& value) { return given(value.handle()); };
    const auto each = [&](const auto& vector) { return std::array{one(vector[0]), one(vector[1]), one(vector[2])}; };
    return {.coordinates = each(lookup.at),
            .layer = one(lookup.layer),
            .projector = one(lookup.projector),
            .compare = one(lookup.compare),
            .bias = one(lookup.bias),
            .lod = one(lookup.lod),
            .min_lod = one(lookup.min_lod),
            .sample = one(lookup.sample),
            .offsets = each(lookup.offsets),
            .ddx = each(lookup.ddx),
            .ddy = each(lookup.ddy)};
  }

  /// Adds the parts that `operands` has, and for an operation with channels makes the type a vector.
  Handle record(Instruction instruction, ImageOperands operands) const {
    instruction.index = image;
    instruction.immediate |= parts_of(operands);
    if (has_channels(instruction.op)) instruction.type = vector_of(instruction.type, result_components(instruction));
    operands.element = out->resolve(element);
    std::vector<Handle> list;
    for_each_image_operand(out->function.interface.images[image], instruction, operands,
                           [&](Value& field) { list.push_back({out, std::exchange(field, {})}); });
    const auto [x, y, z] = operands.coordinates;
    if (x || y || z || operands.layer) out->misuse("the image has no such coordinate or layer");
    return out->record(instruction, list);
  }
};

}  // namespace detail

/// An image or texel buffer whose texels are read and written as `V`.
template <class V>
class ImageRef {
  using T = typename V::Scalar;
  static constexpr Type type = detail::type_of<T>;

 public:
  /// An element of an array of images.
  ImageRef operator[](Operand<std::uint32_t> element) const { return ImageRef{{in_.out, in_.image, element.handle}}; }

  template <class C = F32>
    requires detail::Float<typename C::Scalar>
  Texel<V> sample(const SamplerRef& sampler, const Lookup<C>& lookup) const {
    return read(Op::image_sample, lookup.compare.handle().is_given() ? 1 : 0b1111, &sampler, lookup);
  }
  template <class C = F32>
    requires detail::Float<typename C::Scalar>
  Texel<V> gather(const SamplerRef& sampler, unsigned channel, const Lookup<C>& lookup) const {
    return read(Op::image_gather, channel < 4 ? 1U << channel : 0, &sampler, lookup);
  }
  template <class C = U32>
    requires detail::Integer<typename C::Scalar>
  Texel<V> load(const Lookup<C>& lookup) const {
    return read(Op::image_load, type == Type::b64 ? 1 : 0b1111, nullptr, lookup);
  }

  template <class C = U32>
    requires detail::Integer<typename C::Scalar>
  void store(const Lookup<C>& lookup, std::initializer_list<Operand<T>> channels) const {
    if (channels.size() == 0 || channels.size() > 4) return in_.out->misuse("a texel has from one to four channels");
    std::vector<detail::Handle> data;
    for (const Operand<T>& channel : channels) data.push_back(channel.handle);
    write({.op = Op::image_store}, lookup, in_.out->join(type, data), {});
  }
  /// Gives the old value.
  template <class C = U32>
    requires detail::Integer<typename C::Scalar>
  V atomic(Combine how, const Lookup<C>& lookup, Operand<T> value) const {
    return V{write({.op = Op::image_atomic, .type = type, .variant = static_cast<std::uint8_t>(how)}, lookup,
                   value.handle, {})};
  }
  template <class C = U32>
    requires detail::Integer<typename C::Scalar>
  V compare_swap(const Lookup<C>& lookup, Operand<T> expected, Operand<T> value) const {
    return V{write({.op = Op::image_swap, .type = type}, lookup, value.handle, expected.handle)};
  }

  /// After the last axis comes the number of layers.
  U32 size(unsigned axis, U32 lod = {}) const {
    const auto channel = static_cast<std::uint8_t>(axis < 4 ? 1U << axis : 0);
    return U32{
        in_.record({.op = Op::image_size, .type = Type::b32, .variant = channel}, {.lod = in_.given(lod.handle())})};
  }
  U32 levels() const { return U32{in_.record({.op = Op::image_levels, .type = Type::b32}, {})}; }
  U32 samples() const { return U32{in_.record({.op = Op::image_samples, .type = Type::b32}, {})}; }
  /// The level that `sample` would read, and the level of detail before it is clamped.
  std::array<F32, 2> lod(const SamplerRef& sampler, const std::array<F32, 3>& at) const {
    const Texel<F32> both = ImageRef<F32>{in_}.read(Op::image_lod, 0b11, &sampler, Lookup<F32>{.at = at});
    return {both[0], both[1]};
  }

 private:
  friend class Images;
  template <class>
  friend class ImageRef;

  explicit ImageRef(const detail::ImageRecorder& in) : in_(in) {}

  template <class C>
  Texel<V> read(Op op, unsigned channels, const SamplerRef* sampler, const Lookup<C>& lookup) const {
    ImageOperands operands = in_.operands_of(lookup);
    Instruction instruction{.op = op, .type = type, .variant = static_cast<std::uint8_t>(channels)};
    instruction.set_image_use(sampler != nullptr ? sampler->index_ : 0, lookup.sparse ? image_part::sparse : 0);
    if (sampler != nullptr) operands.sampler_element = in_.given(sampler->element_);
    if (op == Op::image_load && !in_.out->function.interface.images[in_.image].storage)
      instruction.flags = flag::read_only;
    const detail::Handle whole = in_.record(instruction, operands);
    const unsigned count = result_components(instruction) - (lookup.sparse ? 1 : 0);
    Texel<V> texel;
    for (unsigned i = 0; i < count; ++i) texel.channels[i] = V{in_.out->extract(type, whole, i)};
    if (lookup.sparse) {
      const detail::Handle code = in_.out->extract(type, whole, count);
      texel.resident = Bool{in_.out->record({.op = Op::eq, .type = Type::b1}, {code, {.literal_type = type}})};
    }
    return texel;
  }

  template <class C>
  detail::Handle write(const Instruction& instruction, const Lookup<C>& lookup, const detail::Handle& data,
                       const detail::Handle& expected) const {
    ImageOperands operands = in_.operands_of(lookup);
    operands.data = in_.given(data);
    operands.expected = in_.given(expected);
    return in_.record(instruction, operands);
  }

  detail::ImageRecorder in_;
};

/// Declares images and samplers, in any stage.
class Images {
 public:
  explicit Images(Builder& builder) : out_(&builder.out_) {}

  /// `V` decides the image's `numbers`.
  template <class V>
  ImageRef<V> image(Image declaration) const {
    declaration.numbers = detail::numbers_of<typename V::Scalar>;
    std::vector<Image>& all = out_->function.interface.images;
    all.push_back(std::move(declaration));
    return ImageRef<V>{{out_, static_cast<std::uint32_t>(all.size() - 1), first}};
  }

  SamplerRef sampler(Sampler declaration) const {
    std::vector<Sampler>& all = out_->function.interface.samplers;
    all.push_back(std::move(declaration));
    return {static_cast<std::uint32_t>(all.size() - 1), first};
  }

 private:
  static constexpr detail::Handle first{.literal_type = Type::b32};

  detail::Recorder* out_;
};

/// The inputs and outputs of a vertex or fragment shader. Using a component declares it.
class Varyings {
 public:
  explicit Varyings(Builder& builder) : builder_(&builder), out_(&builder.out_) {}

  /// `V` is `Bool` for `front_facing`, and else a type of 32 bits.
  template <class V>
  V system_value(SystemValue which) const {
    return V{out_->record({.op = Op::system_value,
                           .type = detail::type_of<typename V::Scalar>,
                           .index = static_cast<std::uint32_t>(which)})};
  }

  /// A vertex attribute, or a flat input of a fragment.
  template <class V>
  V input(Slot slot, unsigned component) const {
    const bool is_fragment = out_->function.interface.stage == Stage::fragment;
    return V{out_->record(
        declare<V>(Op::input, slot, component, is_fragment ? Interpolation::flat : Interpolation::smooth))};
  }

  template <class V>
  V input_at_vertex(Slot slot, unsigned component, unsigned vertex) const {
    Instruction instruction = declare<V>(Op::input_at_vertex, slot, component, Interpolation::per_vertex);
    instruction.variant = static_cast<std::uint8_t>(std::min(vertex, 3U));
    return V{out_->record(instruction)};
  }

  template <class V = F32>
  V interpolate(Slot slot, unsigned component, Interpolation how = Interpolation::smooth,
                Sampling where = Sampling::center) const {
    if (where == Sampling::sample) out_->function.interface.fragment.per_sample = true;
    return interpolate<V>(slot, component, how,
                          {system_value<F32>(weight(how, where, 0)), system_value<F32>(weight(how, where, 1))});
  }
  template <class V = F32>
  V interpolate(Slot slot, unsigned component, Interpolation how, const std::array<F32, 2>& weights) const {
    return V{
        out_->record(declare<V>(Op::interpolate, slot, component, how), {weights[0].handle(), weights[1].handle()})};
  }

  /// The weights at an offset from the pixel's centre. This takes derivatives, so whole quads must run it.
  std::array<F32, 2> weights_at(Interpolation how, Operand<float> x, Operand<float> y) const {
    const auto move = [&](unsigned axis) {
      const F32 center = system_value<F32>(weight(how, Sampling::center, axis));
      const F32 across = fma(ddx(center), x, center);
      return fma(ddy(center), y, across);
    };
    return {move(0), move(1)};
  }

  F32 sample_position(unsigned axis, Operand<std::uint32_t> sample) const {
    return F32{out_->record({.op = Op::sample_position, .type = Type::b32, .index = axis}, {sample.handle})};
  }

  /// It may be called anywhere and repeatedly. The last value counts.
  template <detail::Number T>
  void output(Slot slot, unsigned component, Typed<T> value) const {
    const Instruction wanted = declare<Typed<T>>(Op::output, slot, component, Interpolation::smooth);
    auto& outputs = builder_->outputs_;
    auto found = std::ranges::find_if(outputs, [&](const auto& output) {
      return output.first.index == wanted.index && output.first.immediate == component;
    });
    if (found == outputs.end()) {
      found = outputs.insert(found, {wanted, static_cast<std::uint32_t>(out_->function.variables.size())});
      out_->function.variables.push_back({detail::type_of<T>, 1});
    }
    out_->record({.op = Op::set, .index = found->second}, {Operand<std::uint32_t>{0}.handle, value.handle()});
  }

  /// The lanes where it holds write nothing from here on, but go on computing for their quad.
  void demote(Operand<bool> condition = true) const { out_->record({.op = Op::demote}, {condition.handle}); }
  /// Demotes and returns.
  void discard() const {
    demote();
    builder_->return_();
  }
  Bool is_helper() const { return Bool{out_->record({.op = Op::is_helper, .type = Type::b1})}; }

 private:
  template <class V>
  Instruction declare(Op op, Slot slot, unsigned component, Interpolation how) const {
    using T = typename V::Scalar;
    Interface& interface = out_->function.interface;
    std::vector<Varying>& all = op == Op::output ? interface.outputs : interface.inputs;
    auto found = std::ranges::lower_bound(all, slot, {}, &Varying::slot);
    if (found == all.end() || found->slot != slot)
      found = all.insert(found, {slot, 0, detail::type_of<T>, detail::numbers_of<T>, how});
    if (found->numbers != detail::numbers_of<T> || found->interpolation != how) {
      out_->misuse("the components of a slot must agree in type and interpolation");
    }
    if (component < 4) found->components |= static_cast<std::uint8_t>(1U << component);
    return {.op = op,
            .type = op == Op::output ? Type::none : detail::type_of<T>,
            .index = static_cast<std::uint32_t>(slot),
            .immediate = component};
  }

  Builder* builder_;
  detail::Recorder* out_;
};

}  // namespace gpuir::ssa
