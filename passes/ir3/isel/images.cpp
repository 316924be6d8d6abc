// Sampled images and texel buffers go through category 5, and storage images through the typed accesses of category 6.
// After `prepare` all addresses and texels have 32 bits, and there is no projector.
#include <bit>

#include "gpuir/passes/ir3/isel/selection.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::ir3::detail {
namespace {

/// The words of one source of an instruction.
class SourceWords {
 public:
  explicit SourceWords(Selection& s) : s_(s) {}

  void add(ssa::Value value) {
    if (value) words_[count_++] = s_.word(value);
  }
  /// The hardware takes a 1D image for a 2D one with one row.
  void add_axes(const std::array<ssa::Value, 3>& axes, Operand second = immediate(0)) {
    if (!axes[0]) return;
    for (const ssa::Value axis : axes) add(axis);
    if (!axes[1]) words_[count_++] = second;
  }
  void pad_to(std::size_t count) {
    while (count_ < count) words_[count_++] = immediate(0);
  }

  /// None if it has no words.
  Operand vector() const { return count_ == 0 ? Operand{} : s_.vector(std::span{words_}.first(count_)); }

 private:
  Selection& s_;
  std::array<Operand, 11> words_;  // a cube array's direction, reference and layer, and two gradients
  std::size_t count_ = 0;
};

class ImageAccess {
 public:
  ImageAccess(Selection& s, ssa::Value value)
      : s_(s),
        value_(value),
        access_(s.function[value]),
        image_(s.function.interface.images[access_.index]),
        in_(ssa::image_operands(s.function, access_)),
        descriptor_(s, s.function.interface.buffers.size() + access_.index, in_.element) {}

  void select() {
    const bool defaults_to_level_0 =
        image_.storage || access_.op == ssa::Op::image_gather || access_.op == ssa::Op::image_load;
    if (defaults_to_level_0 && in_.lod && s_.function.constant(in_.lod) == 0) in_.lod = {};
    if (const char* const reason = lack()) return s_.refuse(value_, reason);
    switch (access_.op) {
      case ssa::Op::image_sample:
      case ssa::Op::image_gather: return sample();
      case ssa::Op::image_lod: return query_lod();
      case ssa::Op::image_load: return image_.storage ? load() : fetch();
      case ssa::Op::image_store: return store();
      case ssa::Op::image_size: return image_.storage ? query_storage_size() : query_size();
      case ssa::Op::image_levels: return s_.define(value_, image_.storage ? immediate(1) : query_info(2));
      case ssa::Op::image_samples: return s_.define(value_, image_.storage ? immediate(1) : query_info(3));
      default: return update();
    }
  }

 private:
  /// Why it cannot be selected, or null.
  const char* lack() const {
    if (ssa::bits(in_.data ? s_.function.type(in_.data) : access_.type) == 64) return "it has no 64-bit images";
    if ((access_.parts() & ssa::image_part::sparse) != 0) return "sparse residency has no known encoding";
    if (in_.min_lod) return "a minimum level of detail has no known encoding";
    if (in_.lod && access_.op == ssa::Op::image_gather) return "it gathers only from level 0";
    if (in_.offsets[0] && image_.dimension == ssa::Dimension::cube) return "a cube takes no offsets";
    if (!image_.storage) return nullptr;
    if (image_.multisampled) return "it has no multisampled storage images";
    return in_.lod ? "a storage image has only level 0" : nullptr;
  }

  Type texel_type() const {
    if (image_.numbers == ssa::Numbers::float_) return Type::f32;
    return image_.numbers == ssa::Numbers::signed_ ? Type::s32 : Type::u32;
  }

  /// The result is the words of the channels that are wanted.
  void define_channels(const Words& channels) {
    Words words;
    for (unsigned i = 0, next = 0; i < 4; ++i) {
      if ((access_.channels() >> i & 1U) != 0) words[next++] = channels[i];
    }
    s_.define(value_, words);
  }

  /// Gives the words up to the last of `mask`.
  Words texture(Opcode opcode, Type type, unsigned mask, Operand first, Operand second = {}) {
    constexpr std::uint32_t largest_immediate = 15;
    const ssa::Interface& interface = s_.function.interface;
    std::optional<Descriptor> sampler;
    if (ssa::uses_sampler(access_.op)) {
      sampler.emplace(s_, interface.buffers.size() + interface.images.size() + access_.sampler(), in_.sampler_element);
    }
    Fields fields{.type = type, .mask = static_cast<std::uint8_t>(mask), .bindless = true, .base = descriptor_.base};
    fields.a1 = sampler && sampler->base != descriptor_.base;
    Operand image_index = descriptor_.index;
    Operand sampler_index = sampler ? sampler->index : immediate(0);
    const auto is_small = [](Operand index) { return index.is_constant() && index.bits() <= largest_immediate; };
    if (fields.a1 || !is_small(image_index) || !is_small(sampler_index)) {
      fields.mode = descriptor_.is_divergent || (sampler && sampler->is_divergent) ? Mode::nonuniform : Mode::uniform;
      image_index = s_.pointer(image_index, std::exchange(sampler_index, {}));
    }
    if (!info(opcode).has(flag::sampler)) sampler_index = {};
    if (fields.a1) s_.emit(Opcode::mov, {Operand::physical(reg::a1, address_class)}, {immediate(sampler->base, true)});
    if (opcode != Opcode::getinfo) {
      fields.three_d = ssa::axes(image_.dimension) == 3;
      fields.array = image_.layered && opcode != Opcode::getlod;
      fields.shadow = static_cast<bool>(in_.compare);
      fields.offsets = static_cast<bool>(in_.offsets[0]);
    }
    const Operand result = s_.fresh(full_class(static_cast<unsigned>(std::bit_width(mask))));
    Instruction& instruction = s_.emit(opcode, {result}, {first, second, sampler_index, image_index});
    instruction.fields = fields;
    instruction.promises = promise::read_only;
    return s_.split(result);
  }

  Operand sampling_address() {
    SourceWords words{s_};
    words.add_axes(in_.coordinates, immediate(std::bit_cast<std::uint32_t>(0.5F)));
    words.add(in_.compare);
    words.add(in_.layer);
    if (in_.ddx[0]) words.pad_to(4);
    words.add_axes(in_.ddx);
    words.add_axes(in_.ddy);
    return words.vector();
  }

  Operand offsets_and_level() {
    SourceWords words{s_};
    words.add_axes(in_.offsets);
    words.add(in_.lod ? in_.lod : in_.bias);
    return words.vector();
  }

  void sample() {
    const Operand address = sampling_address();
    if (access_.op == ssa::Op::image_gather) {
      constexpr std::array gathers{Opcode::gather4r, Opcode::gather4g, Opcode::gather4b, Opcode::gather4a};
      const Opcode opcode = gathers[static_cast<std::size_t>(std::countr_zero(access_.channels()))];
      return s_.define(value_, texture(opcode, texel_type(), 0b1111, address, offsets_and_level()));
    }
    const Opcode opcode = in_.ddx[0] ? Opcode::samgq : in_.lod ? Opcode::saml : in_.bias ? Opcode::samb : Opcode::sam;
    define_channels(texture(opcode, texel_type(), access_.channels(), address, offsets_and_level()));
  }

  void fetch() {
    SourceWords words{s_};
    words.add_axes(in_.coordinates);
    words.add(in_.layer);
    words.add(in_.sample);
    const Operand address = words.vector();
    const Opcode opcode = in_.sample ? Opcode::isamm : in_.lod ? Opcode::isaml : Opcode::isam;
    define_channels(texture(opcode, texel_type(), access_.channels(), address, offsets_and_level()));
  }

  // The levels come with eight bits after the point.
  void query_lod() {
    Words levels = texture(Opcode::getlod, Type::s32, 0b11, sampling_address());
    for (Operand& level : std::span{levels}.first(2)) {
      level = s_.alu(Opcode::mul_f,
                     {s_.convert(level, Type::s32, Type::f32), immediate(std::bit_cast<std::uint32_t>(1.0F / 256))});
    }
    define_channels(levels);
  }

  Operand query_info(unsigned component) { return texture(Opcode::getinfo, Type::u32, 1U << component, {})[component]; }

  // The layers, or cubes, are in w, since z shrinks with the level.
  void query_size() {
    if (image_.dimension == ssa::Dimension::buffer) return define_channels(texture(Opcode::getbuf, Type::u32, 1, {}));
    const unsigned last = ssa::size_channels(image_) - 1;
    unsigned mask = access_.channels();
    const bool wants_layers = image_.layered && mask >> last != 0;
    if (wants_layers) mask ^= 1U << last | 0b1000U;
    Words size = texture(Opcode::getsize, Type::u32, mask, s_.in_register(in_.lod ? s_.word(in_.lod) : immediate(0)));
    if (wants_layers) size[last] = size[3];
    define_channels(size);
  }

  // To category 6 a cube is an array of faces.
  void query_storage_size() {
    const Operand result = s_.fresh(full_class(3));
    Instruction& query = descriptor_.describe(s_.emit(Opcode::resinfo_b, {result}, {descriptor_.operand(s_, false)}));
    query.fields.dimensions = static_cast<std::uint8_t>(ssa::size_channels(image_));
    Words size = s_.split(result);
    if (image_.dimension == ssa::Dimension::cube && image_.layered) {
      // This divides any 16-bit number by 6.
      size[2] = s_.alu(Opcode::shr_b, {s_.alu(Opcode::mull_u, {size[2], immediate(0xaaab)}), immediate(18)});
    }
    define_channels(size);
  }

  /// Category 6 takes as many coordinates as the image has, with the layer last.
  Operand texel_address() {
    SourceWords words{s_};
    for (const ssa::Value coordinate : in_.coordinates) words.add(coordinate);
    words.add(in_.layer);
    return words.vector();
  }

  Instruction& typed(Instruction& instruction, Operand address, unsigned count) {
    Fields& fields = descriptor_.describe(instruction).fields;
    fields.typed = true;
    fields.type = texel_type();
    fields.dimensions = static_cast<std::uint8_t>(components(address));
    fields.count = static_cast<std::uint16_t>(count);
    return instruction;
  }

  void load() {
    const auto count = static_cast<unsigned>(std::bit_width(access_.channels()));
    const Operand address = texel_address();
    const Operand result = s_.fresh(full_class(count));
    Instruction& load =
        typed(s_.emit(Opcode::ldib_b, {result}, {address, descriptor_.operand(s_, false)}), address, count);
    if ((access_.flags & ssa::flag::volatile_) != 0) {
      s_.emit(Opcode::p_use, {}, {result});
    } else if ((access_.flags & ssa::flag::read_only) != 0) {
      load.promises = promise::read_only;
    }
    define_channels(s_.split(result));
  }

  void store() {
    const unsigned count = ssa::components(s_.function.type(in_.data));
    const Operand data = s_.vector(std::span{s_.words(in_.data)}.first(count));
    const Operand address = texel_address();
    typed(s_.emit(Opcode::stib_b, {}, {data, address, descriptor_.operand(s_, false)}), address, count);
  }

  void update() {
    const std::optional<Atomic> atomic = atomic_of(access_);
    if (!atomic) return s_.refuse(value_, "it has only integer atomics");
    const Words words{Operand::undefined(full_class()), s_.word(in_.data),
                      in_.expected ? s_.word(in_.expected) : Operand{}};
    const Operand data = s_.vector(std::span{words}.first(in_.expected ? 3 : 2));
    const Operand address = texel_address();
    const Operand result = s_.fresh(data.register_class());
    Fields& fields =
        typed(s_.emit(Opcode::atomic_b, {result}, {data, address, descriptor_.operand(s_, true)}), address, 1).fields;
    fields.atomic = *atomic;
    fields.type = is_signed_atomic(access_) ? Type::s32 : Type::u32;
    s_.define(value_, s_.split(result));
  }

  Selection& s_;
  ssa::Value value_;
  const ssa::Instruction& access_;
  const ssa::Image& image_;
  ssa::ImageOperands in_;
  Descriptor descriptor_;
};

}  // namespace

bool select_image(Selection& s, ssa::Value value) {
  if (ssa::info(s.function[value].op).attributes != ssa::Attributes::image) return false;
  ImageAccess{s, value}.select();
  return true;
}

}  // namespace gpuir::ir3::detail
