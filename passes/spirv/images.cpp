// Instructions on images. Word 3 is the image and word 4 the coordinate, but for OpImageWrite, which has no result.
#include <bit>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

/// What an instruction that reads texels does, by its opcode.
struct TexelRead {
  Op op = Op::undef;
  bool projects = false;
  bool compares = false;
  bool is_sparse = false;
};

constexpr TexelRead texel_read(spv::Op op) {
  using enum spv::Op;
  const auto since = [op](spv::Op first) { return static_cast<unsigned>(op) - static_cast<unsigned>(first); };
  const bool is_sparse = op >= OpImageSparseSampleImplicitLod;
  // The plain and the sparse instructions are numbered alike.
  const unsigned number = since(is_sparse ? OpImageSparseSampleImplicitLod : OpImageSampleImplicitLod);
  if (number < 8) return {Op::image_sample, (number & 4U) != 0, (number & 2U) != 0, is_sparse};
  switch (op) {
    case OpImageFetch:
    case OpImageRead:
    case OpImageSparseFetch:
    case OpImageSparseRead: return {Op::image_load, false, false, is_sparse};
    case OpImageGather:
    case OpImageSparseGather: return {Op::image_gather, false, false, is_sparse};
    case OpImageDrefGather:
    case OpImageSparseDrefGather: return {Op::image_gather, false, true, is_sparse};
    default: return {};
  }
}

constexpr std::uint32_t format_channels(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  for (const spv::ImageFormat one : {R32f, R16f, R16, R8, R16Snorm, R8Snorm, R32i, R16i, R8i, R32ui, R16ui, R8ui}) {
    if (format == one) return 1;
  }
  for (const spv::ImageFormat two :
       {Rg32f, Rg16f, Rg16, Rg8, Rg16Snorm, Rg8Snorm, Rg32i, Rg16i, Rg8i, Rg32ui, Rg16ui, Rg8ui}) {
    if (format == two) return 2;
  }
  return format == R11fG11fB10f ? 3 : 4;
}

}  // namespace

bool Translator::translate_image(Words in) {
  using enum spv::Op;
  switch (in.op()) {
    case OpSampledImage: {
      Handle both = handle(in, 3, Handle::has_image);
      const Handle sampler = handle(in, 4, Handle::has_sampler);
      both.sampler = sampler.sampler;
      both.sampler_element = sampler.sampler_element;
      define(in, both);
      return true;
    }
    case OpImage: define(in, handle(in, 3, Handle::has_image)); return true;
    case OpImageTexelPointer: point_to_texel(in); return true;
    case OpImageWrite: write_texel(in); return true;
    case OpImageQuerySizeLod:
    case OpImageQuerySize:
    case OpImageQueryLod:
    case OpImageQueryLevels:
    case OpImageQuerySamples: query_image(in); return true;
    case OpImageSparseTexelsResident: define(in, out_.op(Op::eq, word(in, 3), 0)); return true;
    default:
      if (texel_read(in.op()).op == Op::undef) return false;
      read_texel(in);
      return true;
  }
}

ImageAccess Translator::begin_access(Words in, Op op, const Handle& handle) {
  ImageAccess access{.instruction = {.op = op, .index = handle.image},
                     .operands = {.element = handle.element, .sampler_element = handle.sampler_element},
                     .image = &use_image(in, handle)};
  if (uses_sampler(op)) access.instruction.set_image_use(handle.sampler, 0);
  if (!has(op, ssa::trait::stable))
    access.instruction.flags = handle.access & (ssa::flag::coherent | ssa::flag::volatile_);
  return access;
}

void Translator::read_coordinate(Words in, std::uint32_t index, ImageAccess& access, bool projects) {
  const Op op = access.instruction.op;
  const Components given = operand(in, index, uses_sampler(op) ? Kind::real : Kind::integer);
  const std::uint32_t count = axes(access.image->dimension);
  const bool takes_layer = uses_sampler(op) ? op != Op::image_lod : access.image->dimension != ssa::Dimension::cube;
  const bool has_layer = access.image->layered && takes_layer;
  const std::uint32_t needed = count + (has_layer || projects ? 1 : 0);
  if (given.count < needed) in.fail("its coordinate has {} components, but needs {}", given.count, needed);
  for (std::uint32_t i = 0; i < count; ++i) access.operands.coordinates[i] = given[i];
  if (has_layer) access.operands.layer = given[count];
  if (projects) access.operands.projector = given[count];
}

std::optional<Object> Translator::read_image_options(Words in, std::uint32_t index, ImageAccess& access) {
  using enum spv::ImageOperandsShift;
  ssa::ImageOperands& operands = access.operands;
  const Kind level_kind = uses_sampler(access.instruction.op) ? Kind::real : Kind::integer;
  const auto read_axes = [&](std::array<Value, 3>& to, Kind kind) {
    const Components given = operand(in, index++, kind, axes(access.image->dimension));
    for (std::uint32_t i = 0; i < given.count; ++i) {
      to[i] = kind == Kind::real ? out_.resize_float(given[i], Type::b32) : out_.resize(given[i], Type::b32, true);
    }
  };
  std::optional<Object> four_offsets;
  for (std::uint32_t mask = index < in.size() ? in[index++] : 0; mask != 0; mask &= mask - 1) {
    switch (static_cast<spv::ImageOperandsShift>(std::countr_zero(mask))) {
      case Bias: operands.bias = scalar(in, index++, Kind::real); break;
      case Lod: operands.lod = scalar(in, index++, level_kind); break;
      case Grad:
        read_axes(operands.ddx, Kind::real);
        read_axes(operands.ddy, Kind::real);
        break;
      case ConstOffset:
      case Offset: read_axes(operands.offsets, Kind::integer); break;
      case ConstOffsets:
      case Offsets: four_offsets = object(in, index++); break;
      case Sample: operands.sample = scalar(in, index++, Kind::integer); break;
      case MinLod: operands.min_lod = scalar(in, index++, Kind::real); break;
      case MakeTexelAvailable:
      case MakeTexelVisible:
        if (static_cast<spv::Scope>(constant(in, index++)) != spv::Scope::Invocation)
          access.instruction.flags |= ssa::flag::coherent;
        break;
      case VolatileTexel: access.instruction.flags |= ssa::flag::coherent | ssa::flag::volatile_; break;
      case NonPrivateTexel:
      case SignExtend:  // The image's format decides this.
      case ZeroExtend:
      case Nontemporal: break;
      default: in.unsupported("image operand {} is not supported", std::countr_zero(mask));
    }
  }
  if (has(access.instruction.op, ssa::trait::stable)) access.instruction.flags = 0;
  return four_offsets;
}

/// Addresses become 32 bits wide. `prepare` narrows them again where it can.
Value Translator::finish_access(Words in, ImageAccess access) {
  ssa::ImageOperands& operands = access.operands;
  const bool is_sampled = uses_sampler(access.instruction.op);
  auto& [x, y, z] = operands.coordinates;
  for (Value* address : {&x, &y, &z, &operands.layer, &operands.projector, &operands.compare, &operands.bias,
                         &operands.lod, &operands.min_lod, &operands.sample}) {
    if (!*address) continue;
    const bool is_float =
        is_sampled ? address != &operands.sample : address == &operands.bias || address == &operands.min_lod;
    *address = is_float ? out_.resize_float(*address, Type::b32) : out_.resize(*address, Type::b32, true);
  }
  for (std::uint32_t i = 0; !is_sampled && i < 3; ++i) {
    const Value offset = std::exchange(operands.offsets[i], {});
    if (offset) operands.coordinates[i] = out_.op(Op::add, operands.coordinates[i], offset);
  }
  if (!is_sampled && operands.lod && out_.function.constant(operands.lod) == 0) operands.lod = {};

  ssa::Instruction whole = access.instruction;
  whole.immediate |= ssa::detail::parts_of(operands);
  if (const char* fault = ssa::detail::image_parts_fault(*access.image, whole)) in.fail("{}", fault);
  return emit_image(out_, whole, operands);
}

void Translator::read_texel(Words in) {
  const TexelRead kind = texel_read(in.op());
  const TypeInfo& result = data_type(in, 1);
  if (kind.is_sparse && result.members.size() != 2) in.fail("its result must be a structure with two members");
  const TypeInfo& texel = kind.is_sparse ? *result.members[1].type : result;
  const bool gathers = kind.op == Op::image_gather;
  if ((!texel.is_scalar_or_vector_of(Kind::real) && !texel.is_scalar_or_vector_of(Kind::integer)) ||
      texel.scalars > 4 || (gathers && texel.scalars != 4)) {
    in.fail("a texel must be up to four numbers, and a gather gives four");
  }

  const Handle source = handle(in, 3, uses_sampler(kind.op) ? Handle::has_both : Handle::has_image);
  ImageAccess access = begin_access(in, kind.op, source);
  read_coordinate(in, 4, access, kind.projects);
  if (source.is_subpass_input) address_own_pixel(access);
  if (kind.compares) access.operands.compare = scalar(in, 5, Kind::real);
  const std::optional<Object> four_offsets = read_image_options(in, kind.compares || gathers ? 6 : 5, access);

  ssa::Instruction& instruction = access.instruction;
  const bool is_wide = texel.scalar == Type::b64;
  const std::uint32_t count = is_wide ? 1 : texel.scalars;
  const std::uint64_t gathered = gathers && !kind.compares ? constant(in, 5) : 0;
  if (gathered > 3) in.fail("a texel has no component {}", gathered);
  instruction.variant = static_cast<std::uint8_t>(gathers ? 1U << gathered : (1U << count) - 1);
  instruction.type = kind.is_sparse && !is_wide ? Type::b32 : texel.scalar;
  if (kind.is_sparse) instruction.immediate |= ssa::image_part::sparse;
  const bool is_constant = !access.image->storage || (source.access & ssa::flag::read_only) != 0;
  if (kind.op == Op::image_load && is_constant && instruction.flags == 0) instruction.flags = ssa::flag::read_only;

  Components channels =
      four_offsets ? gather_at_offsets(in, access, *four_offsets) : split_result(finish_access(in, access));
  Components all;
  if (kind.is_sparse) all.push(out_.resize(channels[count], Type::b32));
  for (std::uint32_t i = 0; i < texel.scalars; ++i) {
    if (i >= count) channels.values[i] = out_.constant(texel.scalar, i == 3 ? 1 : 0);
    all.push(texel.scalar_kind == Kind::real ? out_.resize_float(channels[i], texel.scalar)
                                             : out_.resize(channels[i], texel.scalar));
  }
  define(in, all.span());
}

Components Translator::split_result(Value result) {
  Components parts;
  for (std::uint32_t i = 0; i < ssa::components(out_.type(result)); ++i) parts.push(component_of(out_, result, i));
  return parts;
}

void Translator::address_own_pixel(ImageAccess& access) {
  for (const std::uint32_t axis : {0U, 1U}) {
    const Value position = system_value(axis == 0 ? ssa::SystemValue::frag_x : ssa::SystemValue::frag_y);
    const Value pixel = out_.op(Op::f_to_u, Type::b32, position);
    Value& coordinate = access.operands.coordinates[axis];
    coordinate = out_.op(Op::add, pixel, out_.resize(coordinate, Type::b32, true));
  }
}

/// Each offset gives the texel at the origin of its own footprint, which a gather has last.
Components Translator::gather_at_offsets(Words in, ImageAccess access, Object offsets) {
  const TypeInfo& type = *offsets.type;
  if (access.instruction.op != Op::image_gather || type.kind != Kind::array || type.scalars != 8 ||
      !type.element->is_scalar_or_vector_of(Kind::integer)) {
    in.fail("only a gather takes several offsets: four pairs of integers");
  }
  Components texels;
  Value missing = out_.word(0);
  for (std::uint32_t i = 0; i < 4; ++i) {
    for (const std::uint32_t axis : {0U, 1U}) {
      access.operands.offsets[axis] = out_.resize(pool_[offsets.first + 2 * i + axis], Type::b32, true);
    }
    const Components footprint = split_result(finish_access(in, access));
    texels.push(footprint[3]);
    if (footprint.count > 4) missing = out_.op(Op::or_, missing, out_.resize(footprint[4], Type::b32));
  }
  texels.push(missing);
  return texels;
}

void Translator::write_texel(Words in) {
  const Handle target = handle(in, 1, Handle::has_image);
  ImageAccess access = begin_access(in, Op::image_store, target);
  read_coordinate(in, 2, access, false);
  const Components texel = operand(in, 3, object(in, 3).type->scalar_kind == Kind::real ? Kind::real : Kind::integer);
  if (read_image_options(in, 4, access)) in.fail("only a gather takes several offsets");
  const Type type = out_.type(texel[0]);
  const auto format = static_cast<spv::ImageFormat>(module_.at(target.image_type)[8]);
  const std::uint32_t count = type == Type::b64 ? 1 : std::min(texel.count, format_channels(format));
  access.operands.data =
      count == 1 ? texel[0]
                 : out_.emit({.op = Op::construct, .type = vector_of(type, count)}, texel.span().first(count));
  finish_access(in, access);
}

void Translator::query_image(Words in) {
  using enum spv::Op;
  Op op = Op::image_size;
  if (in.op() == OpImageQueryLod) op = Op::image_lod;
  if (in.op() == OpImageQueryLevels) op = Op::image_levels;
  if (in.op() == OpImageQuerySamples) op = Op::image_samples;
  const bool gives_floats = op == Op::image_lod;
  const TypeInfo& type = result_type(in, gives_floats ? Kind::real : Kind::integer);
  ImageAccess access = begin_access(in, op, handle(in, 3, gives_floats ? Handle::has_both : Handle::has_image));
  const std::uint32_t count = gives_floats ? 2 : op == Op::image_size ? size_channels(*access.image) : 1;
  if (type.scalars != count) in.fail("its result has {} components, but needs {}", type.scalars, count);
  if (gives_floats) read_coordinate(in, 4, access, false);
  if (in.op() == OpImageQuerySizeLod) access.operands.lod = scalar(in, 4, Kind::integer);
  access.instruction.type = Type::b32;
  if (has_channels(op)) access.instruction.variant = static_cast<std::uint8_t>((1U << count) - 1);
  const Components parts = split_result(finish_access(in, access));
  define_each(in, type, [&](std::uint32_t i) {
    return gives_floats ? out_.resize_float(parts[i], type.scalar) : out_.resize(parts[i], type.scalar);
  });
}

void Translator::point_to_texel(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  if (type.kind != Kind::pointer || type.element == nullptr) in.fail("its type must be a pointer");
  const Handle image = load_handle(in, pointer(in, 3));
  if (!image.element) in.fail("%{} must point to an image", in[3]);
  ImageAccess access = begin_access(in, Op::image_atomic, image);
  read_coordinate(in, 4, access, false);
  if (access.image->multisampled) access.operands.sample = scalar(in, 5, Kind::integer);
  charge(in, 16);
  texels_.push_back(access);
  define(in, Pointer{.type = type.element,
                     .base = Pointer::Base::texel,
                     .index = static_cast<std::uint32_t>(texels_.size() - 1)});
}

Value Translator::access_texel(Words in, const Pointer& texel, const ssa::Instruction& like, Value data,
                               Value expected) {
  ImageAccess access = texels_[texel.index];
  ssa::Instruction& instruction = access.instruction;
  if (like.op == Op::load) instruction.op = Op::image_load;
  if (like.op == Op::store) instruction.op = Op::image_store;
  if (like.op == Op::compare_swap) instruction.op = Op::image_swap;
  instruction.type = like.type;
  instruction.flags = like.flags;
  instruction.variant = like.op == Op::load ? 1 : like.variant;
  access.operands.data = data;
  access.operands.expected = expected;
  return finish_access(in, access);
}

}  // namespace gpuir::spirv::detail
