// An address is, in this order: offsets, bias, the depth to compare with, gradients, coordinates, and a level.
#include "gpuir/passes/amd/image/request.hpp"

#include "gpuir/amd/memory.hpp"
#include "gpuir/passes/amd/image/opcodes.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::amd::detail {
namespace {

using ssa::Dimension;
using ssa::Op;

class RequestMaker {
 public:
  RequestMaker(Selection& s, ssa::Value value)
      : s_(s),
        instruction_(s.function[value]),
        image_(s.function.interface.images[instruction_.index]),
        in_(ssa::image_operands(s.function, instruction_)),
        samples_(ssa::uses_sampler(instruction_.op)),
        projects_(samples_ && image_.dimension == Dimension::cube),
        adds_y_(is_1d_as_2d(image_, s.target())) {
    // The projection on a cube takes 32-bit floats, and on GFX9 one flag tells the width of addresses and gradients.
    const bool is_separate = s.has(Opcode::image_sample_d_g16);
    const bool is_allowed = !projects_ && s.target().has(Feature::packed_math) &&
                            (is_separate || !in_.ddx[0] || is_half(in_.ddx[0]) == is_half(in_.coordinates[0]));
    request_.fields.a16 = is_allowed && is_half(in_.coordinates[0]);
    has_half_gradients_ = is_allowed && is_half(in_.ddx[0]);
    if (has_half_gradients_ && is_separate) key_ |= sampling::g16;
  }

  std::optional<ImageRequest> run() {
    set_dimension();
    if (samples_) {
      sample();
    } else if (in_.coordinates[0]) {
      access();
    } else {
      request_.opcode = Opcode::image_get_resinfo;
      request_.words.push_back(in_.lod ? wide(in_.lod) : Operand::constant(0));
    }
    if (!s_.has(request_.opcode)) return std::nullopt;
    request_.fields.unorm = !samples_ && s_.target().generation < Generation::gfx12;
    request_.operands = address_operands(s_, request_.opcode, request_.words);
    return request_;
  }

 private:
  bool is_half(ssa::Value value) const { return value && s_.function.type(value) == ssa::Type::b16; }
  bool is_level_zero() const { return !in_.lod || s_.function.constant(in_.lod) == 0; }

  Operand wide(ssa::Value value) {
    if (!is_half(value)) return s_.word(value);
    return widen(s_, s_.part(value), samples_ ? ssa::Numbers::float_ : ssa::Numbers::unsigned_);
  }

  void set_dimension() {
    const bool is_layered = image_.layered && instruction_.op != Op::image_lod;
    Dim dim = is_layered ? Dim::d2_array : Dim::d2;
    if (image_.dimension == Dimension::d1) dim = is_layered ? Dim::d1_array : Dim::d1;
    if (image_.dimension == Dimension::d3) dim = Dim::d3;
    if (image_.dimension == Dimension::cube) dim = image_.storage ? Dim::d2_array : Dim::cube;
    if (image_.multisampled) dim = is_layered ? Dim::d2_msaa_array : Dim::d2_msaa;
    if (s_.target().generation >= Generation::gfx10) {
      request_.fields.dim = dim;
    } else {
      request_.fields.da = is_layered || image_.dimension == Dimension::cube;
    }
  }

  /// Adds a number to the address, where it shares a word with the one before if both are halves.
  void add(const Part& part, bool as_half) {
    if (as_half && pending_) {
      request_.words.push_back(join_parts(s_, *pending_, 2, part, 2).word);
      pending_.reset();
    } else if (as_half) {
      pending_ = part;
    } else {
      request_.words.push_back(part.word);
    }
  }
  void add(ssa::Value value, bool as_half) {
    if (value) add(as_half ? s_.part(value) : Part{wide(value)}, as_half);
  }
  void end_word() {
    if (pending_) request_.words.push_back(low_bits(s_, *pending_));
    pending_.reset();
  }

  void add_coordinates() {
    const bool a16 = request_.fields.a16;
    add(in_.coordinates[0], a16);
    if (adds_y_)
      add(Part{!samples_ ? Operand::constant(0) : a16 ? Operand::constant(0x3800) : float_constant(0.5F)}, a16);
    for (const ssa::Value value : {in_.coordinates[1], in_.coordinates[2], in_.layer, in_.sample}) add(value, a16);
  }

  // Six bits for each axis, a byte apart.
  void add_offsets() {
    constexpr std::uint32_t field = 63;
    std::uint32_t known = 0;
    Operand packed;
    for (unsigned axis = 0; axis < 3 && in_.offsets[axis]; ++axis) {
      Operand offset = s_.word(in_.offsets[axis]);
      if (offset.is_constant()) {
        known |= (offset.bits() & field) << 8 * axis;
        continue;
      }
      offset = binary(s_, Op::and_, offset, Operand::constant(field));
      if (axis != 0) offset = binary(s_, Op::shl, offset, Operand::constant(8 * axis));
      packed = packed.is_none() ? offset : binary(s_, Op::or_, offset, packed);
    }
    if (known != 0)
      packed = packed.is_none() ? Operand::constant(known) : binary(s_, Op::or_, packed, Operand::constant(known));
    if (packed.is_none()) return;
    key_ |= sampling::offsets;
    request_.words.push_back(packed);
  }

  void add_place() {
    for (const auto& gradient : {in_.ddx, in_.ddy}) {
      if (!gradient[0]) break;
      for (const ssa::Value value : gradient) add(value, has_half_gradients_);
      if (adds_y_) add(Part{Operand::constant(0)}, has_half_gradients_);
      end_word();
    }
    request_.first_coordinate = request_.words.size();
    add_coordinates();
  }

  void add_place_on_cube() {
    CubePoint direction;
    for (unsigned axis = 0; axis < 3; ++axis) {
      direction.coordinates[axis] = wide(in_.coordinates[axis]);
      if (!in_.ddx[0]) continue;
      direction.gradients[0][axis] = wide(in_.ddx[axis]);
      direction.gradients[1][axis] = wide(in_.ddy[axis]);
    }
    const CubePoint point = project_on_cube(s_, direction, in_.layer ? wide(in_.layer) : Operand{});
    for (unsigned i = 0; in_.ddx[0] && i < 4; ++i) request_.words.push_back(point.gradients[i / 2][i % 2]);
    request_.first_coordinate = request_.words.size();
    for (const Operand& coordinate : point.coordinates) request_.words.push_back(coordinate);
  }

  void sample() {
    const bool a16 = request_.fields.a16;
    const bool gathers = instruction_.op == Op::image_gather;
    add_offsets();
    add(in_.bias, a16);
    end_word();
    add(in_.compare, false);
    projects_ ? add_place_on_cube() : add_place();
    add(is_level_zero() ? in_.min_lod : in_.lod, a16);
    end_word();

    if (gathers || in_.lod) key_ |= is_level_zero() ? sampling::lod_zero : sampling::lod;
    key_ |= (gathers ? sampling::gather : 0) | (in_.compare ? sampling::compare : 0) | (in_.bias ? sampling::bias : 0) |
            (in_.ddx[0] ? sampling::gradients : 0) | (in_.min_lod ? sampling::min_lod : 0);
    request_.opcode = instruction_.op == Op::image_lod ? Opcode::image_get_lod : sampling::opcodes[key_];
  }

  void access() {
    using enum Opcode;
    add_coordinates();
    if (!is_level_zero()) add(in_.lod, request_.fields.a16);
    end_word();
    switch (instruction_.op) {
      case Op::image_load: request_.opcode = is_level_zero() ? image_load : image_load_mip; break;
      case Op::image_store: request_.opcode = is_level_zero() ? image_store : image_store_mip; break;
      case Op::image_swap: request_.opcode = image_atomic_cmpswap; break;
      default: request_.opcode = sampling::atomic_opcode(instruction_.combine());
    }
  }

  Selection& s_;
  const ssa::Instruction& instruction_;
  const ssa::Image& image_;
  const ssa::ImageOperands in_;
  bool samples_;
  bool projects_;
  bool adds_y_;
  bool has_half_gradients_ = false;
  unsigned key_ = 0;
  std::optional<Part> pending_;
  ImageRequest request_;
};

}  // namespace

Words address_operands(Emitter& out, Opcode opcode, std::span<const Operand> words) {
  const Target& target = out.target();
  std::size_t count = std::min<std::size_t>(words.size(), image_address_limit(opcode, target));
  // GFX10.1 is unreliable with more than five scattered registers, and cannot leave the rest in a tuple.
  constexpr std::size_t most_on_gfx10 = 5;
  if (target.generation == Generation::gfx10 && count > most_on_gfx10) count = 1;
  Words operands;
  while (operands.size() + 1 < count) operands.push_back(out.in_vgpr(words[operands.size()]));
  operands.push_back(out.join(words.subspan(count - 1), file::vector));
  return operands;
}

std::optional<ImageRequest> make_image_request(Selection& s, ssa::Value value) { return RequestMaker{s, value}.run(); }

}  // namespace gpuir::amd::detail
