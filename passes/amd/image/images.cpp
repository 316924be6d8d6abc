#include "gpuir/passes/amd/image/images.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "gpuir/amd/memory.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"
#include "gpuir/passes/amd/isel/regions.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

class ImageSelector {
 public:
  ImageSelector(Selection& s, Inputs& inputs, ssa::Value value)
      : s_(s),
        inputs_(inputs),
        value_(value),
        instruction_(s.function[value]),
        image_(s.function.interface.images[instruction_.index]),
        in_(ssa::image_operands(s.function, instruction_)) {}

  void run(const std::optional<ImageRequest>& early) {
    if (const char* const reason = obstacle()) return s_.refuse(value_, reason);
    if (image_.dimension != ssa::Dimension::buffer && instruction_.op != Op::image_samples) {
      request_ = early ? early : make_image_request(s_, value_);
      if (!request_) return s_.refuse(value_, "it has no instruction with these operands");
    }
    std::array elements{element(in_.element, image_.array_size), Operand::constant(0)};
    if (in_.sampler_element)
      elements[1] = element(in_.sampler_element, s_.function.interface.samplers[instruction_.sampler()].array_size);
    const bool is_volatile = (instruction_.flags & ssa::flag::volatile_) != 0;
    if (is_volatile) s_.pseudo(p_use, 0, 0);
    Words words = std::ranges::all_of(elements, is_scalar) ? issue(elements) : issue_for_each(elements);
    if (is_refused_) return s_.refuse(value_);
    if (instruction_.op == Op::image_lod && (instruction_.channels() & 0b10) != 0)
      words[words.size() - 1] = unclamped_level(words[words.size() - 1]);
    if (is_volatile)
      std::ranges::copy(std::span<const Operand>{words}, s_.pseudo(p_use, 0, words.size()).operands().begin());
    s_.define(value_, words);
  }

 private:
  bool is_sparse() const { return (instruction_.parts() & ssa::image_part::sparse) != 0; }
  bool is_atomic() const { return instruction_.op == Op::image_atomic || instruction_.op == Op::image_swap; }
  ssa::Type texel_type() const { return in_.data ? s_.function.type(in_.data) : instruction_.type; }

  const char* obstacle() const {
    const Target& target = s_.target();
    if (!target.has(Feature::images) && image_.dimension != ssa::Dimension::buffer) return "it has no images";
    if (is_sparse() && target.has(Feature::unified_accumulators)) return "it has no sparse residency";
    if (in_.projector || (ssa::bits(texel_type()) == 16 && !target.has(Feature::packed_math)))
      return "the function was not prepared for it";
    const bool is_float = instruction_.combine() >= ssa::Combine::fadd && instruction_.combine() <= ssa::Combine::fmax;
    if (instruction_.op == Op::image_atomic && is_float && instruction_.type == ssa::Type::b64)
      return "no image has 64-bit floats";
    return nullptr;
  }

  Operand element(ssa::Value value, std::uint32_t count) {
    if (count == 1) return Operand::constant(0);
    return s_.divergent[value] ? s_.word(value) : s_.as_scalar(s_.word(value));
  }

  std::size_t result_words() const {
    return instruction_.type == ssa::Type::none || (is_atomic() && !s_.is_read(value_)) ? 0
                                                                                        : word_count(instruction_.type);
  }

  // Descriptors are in SGPRs, so lanes that differ in them take turns.
  Words issue_for_each(std::array<Operand, 2> elements) {
    Waterfall loop{s_, elements, result_words()};
    Words words;
    if (ssa::needs_helpers(instruction_)) {
      // The other lanes of a quad give their coordinates, whichever image they want.
      words = issue(elements);
      for (std::size_t i = 0; i < words.size(); ++i)
        words[i] = result(s_.valu(v_cndmask_b32, {loop.carried()[i], words[i], loop.lanes()}));
    } else {
      Detour turn = Detour::in_lanes(s_, loop.lanes());
      words = issue(elements);
      turn.close(words, loop.carried());
    }
    loop.close(words);
    return words;
  }

  Words issue(const std::array<Operand, 2>& elements) {
    const Operand image = inputs_.image_descriptor(instruction_.index, elements[0]);
    const Operand sampler =
        in_.sampler_element ? inputs_.sampler_descriptor(instruction_.sampler(), elements[1]) : Operand{};
    const Words given = words_from(image, sampler);
    // A compare-and-swap gives more words than its result has, and a sparse 64-bit load one less.
    Words words;
    while (words.size() < result_words())
      words.push_back(words.size() < given.size() ? given[words.size()] : Operand::constant(0));
    return words;
  }

  Words words_from(const Operand& image, const Operand& sampler) {
    if (image_.dimension == ssa::Dimension::buffer) {
      const std::optional<Words> words = access_texel_buffer(s_, value_, image);
      is_refused_ = !words;
      return words.value_or(Words{});
    }
    constexpr std::uint8_t levels_channel = 0b1000;
    switch (instruction_.op) {
      case Op::image_samples: return {sample_count(image)};
      case Op::image_levels: return emit(*request_, levels_channel, image);
      case Op::image_size: return size(image);
      case Op::image_store: return write(image, ssa::bits(texel_type()) == 16);
      case Op::image_atomic:
      case Op::image_swap: return write(image, false);
      default: break;
    }
    if (instruction_.op == Op::image_gather && image_.numbers != ssa::Numbers::float_ &&
        s_.target().generation < Generation::gfx9) {
      return gather_integers(image, sampler);
    }
    request_->fields.d16 = ssa::bits(instruction_.type) == 16;
    if (instruction_.op == Op::image_gather && request_->fields.d16 && s_.target().generation == Generation::gfx9)
      return gather_halves_as_words(image, sampler);
    request_->fields.tfe = is_sparse();
    return emit(*request_, ssa::bits(instruction_.type) == 64 ? 0b11 : instruction_.channels(), image, sampler);
  }

  Words emit(const ImageRequest& request, unsigned channels, const Operand& image, const Operand& sampler = {},
             const Operand& data = {}) {
    const Signature& slots = signature(request.opcode);
    Instruction& made =
        s_.pseudo(request.opcode, slots.definition_count, slots.operand_count - 1 + request.operands.size());
    std::size_t next = 0;
    for (const Operand& operand : {data, image, sampler}) {
      if (!operand.is_none()) made.operand(next++) = operand;
    }
    for (std::size_t i = 0; i < request.operands.size(); ++i) made.operand(next++) = request.operands[i];
    // On gfx90a even an address of one register must be aligned like a tuple, which only a pin can ask for.
    if (Operand& address = made.operand(next - 1); s_.target().has(Feature::aligned_vgprs) && address.dwords() == 1)
      address.set_register(reg::vgpr(0));
    made.fields.image = request.fields;
    made.fields.image.dmask = static_cast<std::uint8_t>(channels);
    made.fields.image.cache = cache_policy(s_.target(), request.opcode, instruction_.flags);
    const bool is_fixed =
        !image_.storage || request.opcode == image_get_resinfo || (instruction_.flags & ssa::flag::read_only) != 0;
    if (is_fixed && data.is_none()) made.promises = promise::read_only;
    if (result_words() == 0) return {};
    made.definition(0) = s_.program.add_value(vector_class(image_data_dwords(made, s_.target())));
    return s_.words_of(result(made));
  }

  Words write(const Operand& image, bool as_halves) {
    const Operand data = s_.join(texel_data(s_, instruction_), file::vector);
    request_->fields.d16 = as_halves;
    return emit(*request_, (1U << (as_halves ? ssa::components(texel_type()) : data.dwords())) - 1, image, {}, data);
  }

  // Where no coordinate changes within the quad, the hardware gives 0 for the logarithm of zero (Mesa's
  // `lower_lod_zero_width`).
  Operand unclamped_level(const Operand& given) {
    const Operand lowest = float_constant(std::numeric_limits<float>::lowest());
    Operand changes;
    for (const ssa::Value coordinate : in_.coordinates) {
      if (!coordinate || is_scalar(s_.word(coordinate))) continue;
      const bool is_half = s_.function.type(coordinate) == ssa::Type::b16;
      const Operand own = is_half ? widen(s_, s_.part(coordinate), ssa::Numbers::float_) : s_.word(coordinate);
      for (const unsigned step : {1U, 2U}) {
        const Operand change = result(s_.valu(v_sub_f32, {swizzle_lanes(s_, own, {.flip = step}), own}));
        changes = changes.is_none() ? change : binary(s_, Op::or_, changes, change);
      }
    }
    if (changes.is_none()) return lowest;
    const Operand moves = result(s_.valu(v_cmp_neq_f32, {Operand::constant(0), changes}));
    return result(s_.valu(v_cndmask_b32, {lowest, given, moves}));
  }

  // A multisampled image has the logarithm of its samples where others have their last level.
  Operand sample_count(const Operand& image) {
    const unsigned low = s_.target().generation >= Generation::gfx12 ? 15 : 16;
    return binary(s_, Op::shl, Operand::constant(1), bit_field(s_, s_.words_of(image)[3], low, 20 - low, false));
  }

  // The hardware counts a cube's faces as layers.
  Words size(const Operand& image) {
    unsigned channels = instruction_.channels();
    if (is_1d_as_2d(image_, s_.target())) channels = (channels & 1) | (channels & 2) << 1;
    Words words = emit(*request_, channels, image);
    if (image_.dimension == ssa::Dimension::cube && (channels & 0b100) != 0)
      words[words.size() - 1] = divide_by_constant(s_, words[words.size() - 1], 6);
    return words;
  }

  // With d16, a gather on GFX9 still claims four registers (LLVM's ImageGather4D16Bug).
  Words gather_halves_as_words(const Operand& image, const Operand& sampler) {
    request_->fields.d16 = false;
    Words texels = emit(*request_, instruction_.channels(), image, sampler);
    for (std::size_t i = 0; i < texels.size() && image_.numbers == ssa::Numbers::float_; ++i)
      texels[i] = result(s_.valu(v_cvt_f16_f32, {texels[i]}));
    return {join_parts(s_, {texels[0]}, 2, {texels[1]}, 2).word, join_parts(s_, {texels[2]}, 2, {texels[3]}, 2).word};
  }

  // Before GFX9 a gather of integers picks its texels as if it did not filter, which is half a texel off. Moving the
  // point back fails at the edges of a cube, so there a format of four bytes is read as scaled floats instead.
  Words gather_integers(Operand image, const Operand& sampler) {
    ImageRequest query{.opcode = image_get_resinfo, .fields = {.da = request_->fields.da, .unorm = true}};
    query.operands.push_back(s_.in_vgpr(Operand::constant(0)));
    const Words size = emit(query, 0b11, image);

    Operand as_floats;
    const bool is_signed = image_.numbers == ssa::Numbers::signed_;
    if (image_.dimension == ssa::Dimension::cube) {
      constexpr unsigned data_format_bit = 20, number_format_bit = 26;
      Words words = s_.words_of(image);
      const auto number = static_cast<std::uint32_t>(is_signed ? NumberFormat::sscaled : NumberFormat::uscaled);
      const Operand cleared = binary(s_, Op::and_, words[1], Operand::constant(~(15U << number_format_bit)));
      const Operand scaled = binary(s_, Op::or_, cleared, Operand::constant(number << number_format_bit));
      const Operand has_bytes =
          result(s_.salu(s_cmp_eq_u32, {bit_field(s_, words[1], data_format_bit, 6, false),
                                        Operand::constant(static_cast<std::uint32_t>(DataFormat::b8_8_8_8))}));
      words[1] = result(s_.salu(s_cselect_b32, {scaled, words[1], has_bytes}));
      as_floats = result(s_.on_masks(mask::select, {s_.all_lanes(), s_.no_lanes(), has_bytes}));
      image = s_.join(words);
    }
    const auto unless_floats = [&](const Operand& usual, const Operand& other) {
      return as_floats.is_none() ? usual : result(s_.valu(v_cndmask_b32, {usual, other, as_floats}));
    };

    ImageRequest request = *request_;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      Operand& coordinate = request.words[request.first_coordinate + axis];
      const Operand texel = result(s_.valu(v_rcp_f32, {result(s_.valu(v_cvt_f32_u32, {size[axis]}))}));
      coordinate = unless_floats(multiply_add(s_, texel, float_constant(-0.5F), coordinate), coordinate);
    }
    request.operands = address_operands(s_, request.opcode, request.words);
    request.fields.tfe = is_sparse();
    Words words = emit(request, instruction_.channels(), image, sampler);
    for (std::size_t i = 0; i < 4 && !as_floats.is_none(); ++i)
      words[i] = unless_floats(words[i], result(s_.valu(is_signed ? v_cvt_i32_f32 : v_cvt_u32_f32, {words[i]})));
    return words;
  }

  Selection& s_;
  Inputs& inputs_;
  ssa::Value value_;
  const ssa::Instruction& instruction_;
  const ssa::Image& image_;
  const ssa::ImageOperands in_;
  std::optional<ImageRequest> request_;
  bool is_refused_ = false;
};

}  // namespace

Words texel_data(Selection& s, const ssa::Instruction& instruction) {
  const ssa::ImageOperands in = ssa::image_operands(s.function, instruction);
  Words data = s.words(in.data);
  for (unsigned i = 0; in.expected && i < word_count(instruction.type); ++i) data.push_back(s.word(in.expected, i));
  return data;
}

bool Images::select(ssa::Value value) {
  if (ssa::info(s_.function[value].op).attributes != ssa::Attributes::image) return false;
  std::optional<ImageRequest> request;
  if (!early_.empty() && early_.front().first == value) {
    request = early_.front().second;
    early_.erase(early_.begin());
  }
  ImageSelector{s_, inputs_, value}.run(request);
  return true;
}

Words Images::compute_address_early(ssa::Value value) {
  const std::optional<ImageRequest> request = make_image_request(s_, value);
  return request ? early_.emplace_back(value, *request).second.operands : Words{};
}

}  // namespace gpuir::amd::detail
