// Emits image operations, trims their results, and brings their operands to what a back end takes.
#include "gpuir/passes/ssa/images.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ssa::detail {
namespace {

struct OperandList {
  std::array<Value, max_components> values;
  std::size_t count = 0;

  std::span<const Value> span() const { return {values.data(), count}; }
};

/// Also gives `instruction` the parts and the type that go with the list.
OperandList list_operands(Emitter& out, Instruction& instruction, ImageOperands operands) {
  const Interface& interface = out.function.interface;
  // A constant outside its array is undefined only if the operation runs.
  const auto keep_inside = [&](Value& element, std::uint32_t size) {
    if (out[element].is_placeless()) element = out.word(std::min(out[element].index, size - 1));
  };
  keep_inside(operands.element, interface.images[instruction.index].array_size);
  if (uses_sampler(instruction.op))
    keep_inside(operands.sampler_element, interface.samplers[instruction.sampler()].array_size);
  instruction.set_image_use(instruction.sampler(), (instruction.parts() & image_part::sparse) | parts_of(operands));
  if (has_channels(instruction.op))
    instruction.type = vector_of(scalar_of(instruction.type), result_components(instruction));
  OperandList list;
  for_each_image_operand(interface.images[instruction.index], instruction, operands,
                         [&](Value value) { list.values.at(list.count++) = value; });
  return list;
}

/// A vector of `change(component)` for each component, or a scalar.
template <class Change>
Value map_components(Emitter& out, Value vector, Change change) {
  const unsigned count = components(out.type(vector));
  std::array<Value, max_components> parts;
  for (unsigned i = 0; i < count; ++i) parts[i] = change(component_of(out, vector, i));
  if (count == 1) return parts[0];
  return out.emit({.op = Op::construct, .type = vector_of(out.type(parts[0]), count)}, std::span{parts}.first(count));
}

Value resize_number(Emitter& out, Value value, Type to, Numbers numbers) {
  return numbers == Numbers::float_ ? out.resize_float(value, to) : out.resize(value, to, numbers == Numbers::signed_);
}

/// Operands that must have one width.
class OperandGroup {
 public:
  OperandGroup(Emitter& out, Numbers numbers, std::initializer_list<Value*> fields) : out_(out), numbers_(numbers) {
    for (Value* field : fields) {
      if (*field) fields_[count_++] = field;
    }
  }

  bool empty() const { return count_ == 0; }

  /// Whether 16 bits lose nothing, and save a conversion.
  bool is_narrow() const {
    const auto is_constant = [this](const Value* field) { return out_[*field].op == Op::constant; };
    return std::ranges::all_of(fields(), [this](const Value* field) { return fits(*field); }) &&
           !std::ranges::all_of(fields(), is_constant);
  }

  void resize(Type to) const {
    for (Value* field : fields()) *field = resize_number(out_, *field, to, numbers_);
  }

 private:
  std::span<Value* const> fields() const { return {fields_.data(), count_}; }

  bool fits(Value value) const {
    const Instruction& source = out_[value];
    const bool is_float = numbers_ == Numbers::float_;
    if (source.type == Type::b16) return true;
    if (source.op == Op::constant) {
      if (!is_float) return source.index <= all_ones(Type::b16);
      const std::uint64_t half = evaluate(Op::f_to_f, Type::b16, Type::b32, source.index, 0, 0);
      return evaluate(Op::f_to_f, Type::b32, Type::b16, half, 0, 0) == source.index;
    }
    // No image is so large that a negative coordinate would come to lie inside it.
    const bool extends = is_float ? source.op == Op::f_to_f : source.op == Op::zext || source.op == Op::sext;
    return extends && out_.type(source.args[0]) == Type::b16;
  }

  Emitter& out_;
  Numbers numbers_;
  std::array<Value*, 9> fields_{};
  std::size_t count_ = 0;
};

OperandGroup addresses_of(Emitter& out, Op op, ImageOperands& in) {
  auto& [x, y, z] = in.coordinates;
  return {out,
          uses_sampler(op) ? Numbers::float_ : Numbers::unsigned_,
          {&x, &y, &z, &in.layer, &in.projector, &in.bias, &in.lod, &in.min_lod, &in.sample}};
}

void divide_by_projector(Emitter& out, ImageOperands& in) {
  addresses_of(out, Op::image_sample, in).resize(Type::b32);
  const Value scale = out.op(Op::rcp, std::exchange(in.projector, {}));
  auto& [x, y, z] = in.coordinates;
  for (Value* field : {&x, &y, &z, &in.compare}) {
    if (*field) *field = out.op(Op::fmul, *field, scale);
  }
}

void choose_address_widths(Emitter& out, const Image& image, Op op, ImageOperands& in) {
  const PrepareOptions& options = *out.lowering();
  const OperandGroup addresses = addresses_of(out, op, in);
  auto& [dx0, dx1, dx2] = in.ddx;
  auto& [dy0, dy1, dy2] = in.ddy;
  const OperandGroup gradients{out, Numbers::float_, {&dx0, &dx1, &dx2, &dy0, &dy1, &dy2}};
  // A cube's direction has yet to be divided, and a texel buffer is too long.
  const bool may_narrow = image.dimension < Dimension::cube;
  bool narrow_addresses = may_narrow && options.address16 && addresses.is_narrow();
  bool narrow_gradients = may_narrow && gradients.is_narrow();
  if (!options.gradient16 && !gradients.empty()) narrow_addresses = narrow_gradients &= narrow_addresses;
  addresses.resize(narrow_addresses ? Type::b16 : Type::b32);
  gradients.resize(narrow_gradients ? Type::b16 : Type::b32);
}

void choose_stored_width(Emitter& out, const Image& image, Value& data) {
  if (bits(out.type(data)) == 64) return;
  bool is_narrow = out.lowering()->texel16;
  for (unsigned i = 0; is_narrow && bits(out.type(data)) == 32 && i < components(out.type(data)); ++i) {
    const Instruction source = out[component_of(out, data, i)];
    is_narrow = image.numbers == Numbers::float_ && source.op == Op::f_to_f && out.type(source.args[0]) == Type::b16;
  }
  const Type wanted = is_narrow ? Type::b16 : Type::b32;
  if (scalar_of(out.type(data)) == wanted) return;
  data = map_components(out, data, [&](Value channel) { return resize_number(out, channel, wanted, image.numbers); });
}

bool is_whole_number(const Instruction& source) {
  return source.op == Op::u_to_f || source.op == Op::s_to_f || (source.op >= Op::floor && source.op <= Op::round_even);
}

/// The bits of `channels` that stand for these components of a result.
std::uint8_t channels_for(unsigned channels, unsigned wanted_components) {
  unsigned kept = 0;
  for (; channels != 0; channels &= channels - 1, wanted_components >>= 1U) {
    if ((wanted_components & 1U) != 0) kept |= 1U << std::countr_zero(channels);
  }
  return static_cast<std::uint8_t>(kept);
}

}  // namespace

Value emit_image(Emitter& out, Instruction instruction, const ImageOperands& operands) {
  const OperandList list = list_operands(out, instruction, operands);
  return out.emit(instruction, list.span());
}

Value lower_image(Emitter& out, Instruction instruction, std::span<const Value> operands) {
  const Image& image = out.function.interface.images[instruction.index];
  ImageOperands in = name_image_operands(image, instruction, operands);
  if (instruction.op == Op::image_atomic && instruction.combine() >= Combine::fadd &&
      instruction.combine() <= Combine::fmax) {
    return update_in_loop(out, instruction, in.data, [&](Value wanted, Value expected) {
      Instruction access = instruction;
      access.op = wanted ? Op::image_swap : Op::image_load;
      access.variant = wanted ? 0 : 1;
      if (!wanted) access.flags |= flag::coherent;
      in.data = wanted;
      in.expected = expected;
      return emit_image(out, access, in);
    });
  }
  if (in.projector && !out.lowering()->projection) divide_by_projector(out, in);
  choose_address_widths(out, image, instruction.op, in);
  if (in.layer && uses_sampler(instruction.op) && !is_whole_number(out[in.layer]))
    in.layer = out.op(Op::round_even, in.layer);
  if (instruction.op == Op::image_store) choose_stored_width(out, image, in.data);

  const bool widens = bits(instruction.type) == 16 && !out.lowering()->texel16;
  if (widens) instruction.type = Type::b32;
  const OperandList list = list_operands(out, instruction, in);
  const Value result = out.emit_as_given(instruction, list.span());
  if (!widens) return result;
  return map_components(out, result,
                        [&](Value channel) { return resize_number(out, channel, Type::b16, image.numbers); });
}

void TexelTrimmer::plan(const Function& in, const PrepareOptions& options) {
  if (in.interface.images.empty()) return;
  narrows_ = options.texel16 && in.interface.controls_for(16).rounding == Rounding::any;
  uses_.resize(in.size());
  for (const Instruction& user : in.instructions) {
    const bool only_rounds = user.op == Op::f_to_f && user.type == Type::b16 && user.flags == 0;
    for (const Value operand : in.operands(user)) {
      const Value whole = in[operand].op == Op::extract ? in[operand].args[0] : operand;
      if (!has_channels(in[whole].op)) continue;
      Use& use = uses_[whole.index];
      if (whole == operand)
        use.components |= static_cast<std::uint8_t>(user.op == Op::extract ? 1U << user.index : ~0U);
      use.is_wide |= !only_rounds && (user.op != Op::extract || !is_vector(in.type(operand)));
    }
  }
}

Value TexelTrimmer::emit(Value at, Instruction instruction, std::span<const Value> operands, Emitter& out) const {
  const Image& image = out.function.interface.images[instruction.index];
  const ImageOperands named = name_image_operands(image, instruction, operands);
  const Op op = instruction.op;
  if (uses_.empty() || !has_channels(op) || (instruction.flags & flag::volatile_) != 0)
    return emit_image(out, instruction, named);

  const Type old_type = instruction.type;
  const bool is_sparse = (instruction.parts() & image_part::sparse) != 0;
  const unsigned texels = components(old_type) - (is_sparse ? 1 : 0);
  const Use use = uses_[at.index];
  unsigned kept = op == Op::image_gather ? 0b1111 : use.components & ((1U << texels) - 1);
  if (kept == 0) kept = 1;
  if (op != Op::image_gather) instruction.variant = channels_for(instruction.channels(), kept);
  if (is_sparse && (use.components >> texels & 1U) != 0) {
    kept |= 1U << texels;
  } else {
    instruction.set_image_use(instruction.sampler(), 0);
  }
  const bool gives_floats = op <= Op::image_load && image.numbers == Numbers::float_ && bits(old_type) == 32;
  if (narrows_ && gives_floats && !use.is_wide && !is_sparse) instruction.type = Type::b16;

  const Value result = emit_image(out, instruction, named);
  if (out.type(result) == old_type) return result;
  const Type scalar = scalar_of(old_type);
  std::array<Value, max_components> parts;
  for (unsigned i = 0, next = 0; i < components(old_type); ++i) {
    parts[i] = (kept >> i & 1U) != 0 ? out.resize_float(component_of(out, result, next++), scalar) : out.undef(scalar);
  }
  if (!is_vector(old_type)) return parts[0];
  return out.emit({.op = Op::construct, .type = old_type}, std::span{parts}.first(components(old_type)));
}

}  // namespace gpuir::ssa::detail
