// The inputs and outputs of vertex and fragment shaders, and the instructions that only a fragment shader has.
//
// Each is an ordinary variable. An input is set at the start, where whole quads run, and an output is read at the end.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using ssa::Interpolation;
using ssa::Sampling;
using ssa::Slot;

std::optional<Slot> slot_of(spv::BuiltIn which, bool is_output) {
  using enum spv::BuiltIn;
  switch (which) {
    case Position: return Slot::position;
    case PointSize: return Slot::point_size;
    case PrimitiveShadingRateKHR: return Slot::shading_rate;
    case ClipDistance: return Slot::clip_low;
    case CullDistance: return Slot::cull_low;
    case Layer: return Slot::layer;
    case ViewportIndex: return Slot::viewport;
    case PrimitiveId: return Slot::primitive_id;
    case PointCoord: return Slot::point_coord;
    case FragDepth: return Slot::depth;
    case FragStencilRefEXT: return Slot::stencil;
    case SampleMask: return is_output ? std::optional{Slot::sample_mask} : std::nullopt;
    default: return std::nullopt;
  }
}

/// Lists where each scalar of a variable passes, in the order of its value.
class SlotLayout {
 public:
  SlotLayout(Words in, ssa::Stage stage, bool is_output) : in_(in), stage_(stage), is_output_(is_output) {}

  std::vector<IoScalar> run(const TypeInfo& type, const IoDecorations& decorations) && {
    location_ = decorations.location;
    add(type, decorations);
    return std::move(scalars_);
  }

 private:
  void add(const TypeInfo& type, const IoDecorations& decorations) {
    if (type.scalars == 0) return;
    if (decorations.built_in) return add_built_in(type, decorations);
    if (type.kind <= Kind::vector) return add_vector(type, decorations);
    for (std::uint32_t i = 0; i < type.length; ++i) {
      if (type.kind != Kind::structure) {
        add(*type.element, decorations);
        continue;
      }
      IoDecorations own = type.members[i].io;
      if (own.location) location_ = own.location;
      own.qualifiers |= decorations.qualifiers;
      add(*type.members[i].type, own);
    }
  }

  void add_vector(const TypeInfo& type, const IoDecorations& decorations) {
    if (!location_) in_.fail("an input or output needs a Location or a BuiltIn decoration");
    if (type.scalar < Type::b16 || type.scalar_kind > Kind::real || type.use != MatrixUse::none) {
      in_.fail("an input or output holds only numbers of 16, 32 or 64 bits");
    }
    const std::uint32_t words = type.scalar == Type::b64 ? 2 : 1;
    const std::uint32_t first = decorations.component;
    if (first > 3 || first % words != 0 || (first != 0 && first + words * type.scalars > 4)) {
      in_.fail("component {} is no place for this type", first);
    }
    const std::uint32_t locations = (first + words * type.scalars + 3) / 4;
    if (*location_ > ssa::max_locations - locations) in_.exceeded("inputs and outputs must lie in locations 0 to 31");
    const bool is_second_color = is_output_ && (decorations.qualifiers & IoDecorations::second_source) != 0;
    if (is_second_color && *location_ != 0) in_.fail("only location 0 has a second colour");
    for (std::uint32_t i = 0; i < type.scalars; ++i) {
      const std::uint32_t at = first + words * i;
      push(is_second_color ? Slot::second_color : ssa::location(*location_ + at / 4), at % 4, type, decorations);
    }
    *location_ += locations;
  }

  void add_built_in(const TypeInfo& type, const IoDecorations& decorations) {
    const auto which = static_cast<spv::BuiltIn>(*decorations.built_in);
    const std::optional<Slot> slot = slot_of(which, is_output_);
    if (!slot || !ssa::detail::stage_has_slot(stage_, is_output_, *slot)) {
      in_.unsupported("this stage has no built-in {} {}", is_output_ ? "output" : "input", name_of(which));
    }
    const TypeInfo& element = type.kind == Kind::array ? *type.element : type;
    const std::uint32_t most =
        *slot == Slot::clip_low || *slot == Slot::cull_low ? 8 : ssa::detail::slot_components(*slot);
    if (element.scalar != Type::b32 || type.scalars > most)
      in_.fail("{} has at most {} 32-bit numbers", name_of(which), most);
    for (std::uint32_t i = 0; i < type.scalars; ++i) {
      push(static_cast<Slot>(static_cast<unsigned>(*slot) + i / 4), i % 4, element, decorations);
    }
  }

  void push(Slot slot, std::uint32_t component, const TypeInfo& type, const IoDecorations& decorations) {
    const auto is = [&](std::uint8_t qualifier) { return (decorations.qualifiers & qualifier) != 0; };
    const bool is_wide = type.scalar == Type::b64;
    ssa::Varying varying{.slot = slot,
                         .components = static_cast<std::uint8_t>((is_wide ? 3U : 1U) << component),
                         .type = is_wide ? Type::b32 : type.scalar,
                         .numbers = is_wide ? ssa::Numbers::unsigned_ : numbers_of(type)};
    if (stage_ == ssa::Stage::fragment && !is_output_) {
      if (is(IoDecorations::no_perspective)) varying.interpolation = Interpolation::linear;
      if (is(IoDecorations::flat) || varying.numbers != ssa::Numbers::float_)
        varying.interpolation = Interpolation::flat;
      if (is(IoDecorations::per_vertex)) varying.interpolation = Interpolation::per_vertex;
    }
    scalars_.push_back({varying, component, is_wide, decorations.sampling(), is(IoDecorations::invariant)});
  }

  Words in_;
  ssa::Stage stage_;
  bool is_output_;
  std::optional<std::uint32_t> location_;
  std::vector<IoScalar> scalars_;
};

void declare_varying(Words in, std::vector<ssa::Varying>& all, const ssa::Varying& varying) {
  const auto found = std::ranges::lower_bound(all, varying.slot, {}, &ssa::Varying::slot);
  if (found == all.end() || found->slot != varying.slot) {
    all.insert(found, varying);
    return;
  }
  if (found->type != varying.type || found->interpolation != varying.interpolation) {
    in.unsupported("the components of location {} differ in width or interpolation",
                   static_cast<unsigned>(varying.slot));
  }
  found->components |= varying.components;
}

}  // namespace

std::vector<IoScalar> Translator::lay_out(Words in, const TypeInfo& type) {
  constexpr std::uint32_t most_scalars = 4 * ssa::slot_count;
  if (!type.is_data || type.scalars > most_scalars) in.exceeded("inputs and outputs must lie in locations 0 to 31");
  charge(in, type.parts);
  const bool is_output = static_cast<spv::StorageClass>(in[3]) == spv::StorageClass::Output;
  return SlotLayout{in, stage(), is_output}.run(type, module_.io_decorations(module_.entry(in, 2)));
}

void Translator::open_interface(Words entry) {
  if (stage() == ssa::Stage::fragment && may_interpolate_anywhere_) prepare_weight_slopes();
  const auto name_words = static_cast<std::uint32_t>(entry.string(3).size() / 4 + 1);
  for (std::uint32_t i = 3 + name_words; i < entry.size(); ++i) {
    const Entry self = module_.entry(entry, i, Role::pointer, "a global variable");
    const Words in = module_.at(self.defined_at);
    const spv::StorageClass storage = self.type->storage;
    const bool is_new = pointers_[self.index].base == Pointer::Base::unsupported;
    if (!is_new || (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output)) continue;
    out_.place = 4 * in.position();
    if (storage == spv::StorageClass::Output) {
      pointers_[self.index] = new_variable(in, *self.type->element);
      if (in.size() > 4) store(in, pointers_[self.index], object(in, 4, *self.type->element).first);
      outputs_.push_back(in.position());
      is_precise_ |= std::ranges::any_of(lay_out(in, *self.type->element), &IoScalar::is_invariant);
    } else if (const std::optional<Pointer> input = read_input(in, std::nullopt)) {
      pointers_[self.index] = *input;
      if (input->base == Pointer::Base::variable) inputs_.push_back(in.position());
    }
  }
}

/// A new variable with the input's value. None for a built-in that this stage lacks, which is an error only if used.
std::optional<Pointer> Translator::read_input(Words in, const std::optional<Place>& place) {
  const TypeInfo& type = *module_.entry(in, 2).type->element;
  const IoDecorations decorations = module_.io_decorations(module_.entry(in, 2));
  if (decorations.built_in) {
    const auto which = static_cast<spv::BuiltIn>(*decorations.built_in);
    if (which == spv::BuiltIn::HelperInvocation && type.kind == Kind::boolean) {
      return Pointer{.type = &type, .base = Pointer::Base::helper_status};
    }
    if (!slot_of(which, false)) return read_built_in(in, which, place.value_or(Place{decorations.sampling()}));
  }
  const bool is_per_vertex = (decorations.qualifiers & IoDecorations::per_vertex) != 0;
  if (is_per_vertex && (type.kind != Kind::array || type.length > 3))
    in.fail("a per-vertex input is an array of up to 3");
  const std::vector<IoScalar> scalars = lay_out(in, is_per_vertex ? *type.element : type);
  const std::uint32_t first = pool_size();
  for (std::uint32_t vertex = 0; vertex < (is_per_vertex ? type.length : 1); ++vertex) {
    for (const IoScalar& scalar : scalars) {
      declare_varying(in, out_.function.interface.inputs, scalar.varying);
      pool_.push_back(read_scalar(scalar, vertex, place.value_or(Place{scalar.sampling})));
    }
  }
  const Pointer variable = new_variable(in, type);
  store(in, variable, first);
  return variable;
}

Value Translator::read_scalar(const IoScalar& scalar, std::uint32_t vertex, const Place& place) {
  const Interpolation how = stage() == ssa::Stage::fragment ? scalar.varying.interpolation : Interpolation::flat;
  if (scalar.sampling == Sampling::sample && stage() == ssa::Stage::fragment)
    out_.function.interface.fragment.per_sample = true;
  ssa::Instruction instruction{.op = Op::interpolate,
                               .type = scalar.varying.type,
                               .index = static_cast<std::uint32_t>(scalar.varying.slot),
                               .immediate = scalar.component};
  if (how < Interpolation::flat) return out_.emit(instruction, weights(how, place));
  instruction.op = how == Interpolation::flat ? Op::input : Op::input_at_vertex;
  instruction.variant = static_cast<std::uint8_t>(vertex);
  const Value low = out_.emit(instruction);
  if (!scalar.is_wide) return low;
  ++instruction.immediate;
  return out_.op(Op::pack, Type::b64, low, out_.emit(instruction));
}

/// The InterpolateAt functions may stand where quads are not whole, so their derivatives are taken at the start.
void Translator::prepare_weight_slopes() {
  for (const Interpolation how : {Interpolation::smooth, Interpolation::linear}) {
    for (const std::uint32_t axis : {0U, 1U}) {
      const Value center = system_value(weight(how, Sampling::center, axis));
      weight_slopes_[static_cast<std::size_t>(how)][axis] = {
          out_.emit({.op = Op::ddx_fine, .type = Type::b32}, {center}),
          out_.emit({.op = Op::ddy_fine, .type = Type::b32}, {center})};
    }
  }
}

std::array<Value, 2> Translator::weights(Interpolation how, const Place& place) {
  std::array<Value, 2> result;
  for (const std::uint32_t axis : {0U, 1U}) {
    result[axis] = system_value(weight(how, place.sampling, axis));
    for (std::size_t direction = 0; place.offset[0] && direction < 2; ++direction) {
      const Value slope = weight_slopes_[static_cast<std::size_t>(how)][axis][direction];
      result[axis] = out_.op(Op::fma, slope, place.offset[direction], result[axis]);
    }
  }
  return result;
}

/// Reads the whole input again into a new variable, of which the pointer then picks its part.
void Translator::interpolate_at(Words in) {
  if (stage() != ssa::Stage::fragment || !may_interpolate_anywhere_) {
    in.fail("the InterpolateAt functions need a fragment shader with the capability InterpolationFunction");
  }
  Place place{in[4] == GLSLstd450InterpolateAtCentroid ? Sampling::centroid : Sampling::center};
  for (std::uint32_t axis = 0; in[4] != GLSLstd450InterpolateAtCentroid && axis < 2; ++axis) {
    if (in[4] == GLSLstd450InterpolateAtOffset) {
      place.offset[axis] = out_.resize_float(operand(in, 6, Kind::real, 2)[axis], Type::b32);
    } else {
      const Value position = out_.emit({.op = Op::sample_position, .type = Type::b32, .index = axis}, {word(in, 6)});
      place.offset[axis] = out_.op(Op::fsub, position, out_.real(Type::b32, 0.5));
    }
  }
  Pointer part = pointer(in, 5);
  if (&data_type(in, 1) != part.type) in.fail("its type is not the one that %{} points to", in[5]);
  charge(in, inputs_.size());
  for (const std::uint32_t position : inputs_) {
    const Words declaration = module_.at(position);
    const Pointer whole = pointer(declaration, 2);
    if (part.base != Pointer::Base::variable || part.index - whole.index >= whole.type->columns) continue;
    part.index += read_input(declaration, place).value_or(whole).index - whole.index;
    const std::uint32_t first = pool_size();
    load(in, part);
    return define(in, first);
  }
  in.fail("%{} must point into an input", in[5]);
}

/// A built-in is declared only if it is set, since its presence alone changes what the hardware does.
void Translator::write_outputs() {
  std::vector<bool> is_set(out_.function.variables.size());
  for (const ssa::Instruction& instruction : out_.function.instructions) {
    if (instruction.op == Op::set && out_[instruction.args[1]].op != Op::undef) is_set[instruction.index] = true;
  }
  for (const std::uint32_t position : outputs_) {
    const Words in = module_.at(position);
    out_.place = 4 * position;
    const Pointer variable = pointer(in, 2);
    const std::vector<IoScalar> scalars = lay_out(in, *variable.type);
    std::uint32_t next = pool_size();
    load(in, variable);
    for (const IoScalar& scalar : scalars) {
      const Value value = pool_[next++];
      const bool is_written = is_set[out_[value].index];
      if (is_written || is_location(scalar.varying.slot))
        declare_varying(in, out_.function.interface.outputs, scalar.varying);
      if (!is_written) continue;
      const Components words = regroup(in, {{value}, 1}, scalar.varying.type);
      for (std::uint32_t i = 0; i < words.count; ++i) {
        out_.emit({.op = Op::output,
                   .index = static_cast<std::uint32_t>(scalar.varying.slot),
                   .immediate = scalar.component + i},
                  {words[i]});
      }
    }
  }
}

/// The outputs are forgotten, so that no phi need carry them.
void Translator::discard(Words in) {
  if (stage() != ssa::Stage::fragment) in.fail("only a fragment shader can discard");
  out_.emit({.op = Op::demote}, {out_.boolean(true)});
  for (const std::uint32_t position : outputs_) store_undefined(in, pointer(module_.at(position), 2));
  out_.break_to(whole_shader_);
}

bool Translator::translate_fragment(Words in) {
  using enum spv::Op;
  const spv::Op op = in.op();
  if (op == OpDemoteToHelperInvocation) {
    out_.emit({.op = Op::demote}, {out_.boolean(true)});
    return true;
  }
  if (op == OpIsHelperInvocationEXT) {
    define(in, out_.emit({.op = Op::is_helper, .type = Type::b1}));
    return true;
  }
  if (op < OpDPdx || op > OpFwidthCoarse) return false;
  if (stage() != ssa::Stage::fragment) in.unsupported("only fragment shaders have derivatives");
  const TypeInfo& type = result_type(in, Kind::real);
  const Components values = operand(in, 3, type);
  const bool is_fine = op >= OpDPdxFine && op <= OpFwidthFine;
  // They come in threes: x, y and the width.
  const unsigned which = (static_cast<unsigned>(op) - static_cast<unsigned>(OpDPdx)) % 3;
  define_each(in, type, [&](std::uint32_t i) {
    const auto slope = [&](Op coarse, Op fine) {
      return out_.emit({.op = is_fine ? fine : coarse, .type = type.scalar}, {values[i]});
    };
    if (which == 0) return slope(Op::ddx, Op::ddx_fine);
    if (which == 1) return slope(Op::ddy, Op::ddy_fine);
    const Value across = out_.op(Op::fabs, slope(Op::ddx, Op::ddx_fine));
    return out_.op(Op::fadd, across, out_.op(Op::fabs, slope(Op::ddy, Op::ddy_fine)));
  });
  return true;
}

}  // namespace gpuir::spirv::detail
