#include "gpuir/passes/spirv/module.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <string_view>

namespace gpuir::spirv::detail {
namespace {

constexpr std::uint32_t max_bound = 1U << 22U;
constexpr std::uint32_t max_words = 1U << 26U;
constexpr std::uint32_t max_type_depth = 255;
constexpr std::uint32_t max_annotations = 1U << 20U;

[[noreturn]] void refuse(ErrorCode code, std::string message, std::uint32_t word = 0) {
  throw Error{code, std::move(message), Location::at_byte(4 * word)};
}

/// Says what a file that does not start with the magic number seems to be.
const char* diagnose(std::span<const std::uint32_t> words) {
  constexpr std::uint32_t swapped_magic = 0x03022307;
  if (words.empty()) return "the input is empty, not a SPIR-V module";
  if (words[0] == swapped_magic) return "this SPIR-V module is big-endian; swap the bytes of each word";
  const std::string_view text{reinterpret_cast<const char*>(words.data()), words.size_bytes()};
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return "this is UTF-16, not a binary SPIR-V module; text must be UTF-8, and PowerShell's `>` damages binaries";
  }
  if (text.find('\0') == std::string_view::npos) {
    if (text.find("OpCapability") != std::string_view::npos) {
      return "this is SPIR-V assembly text; make a binary module of it with spirv-as";
    }
    if (text.find("#version") != std::string_view::npos) {
      return "this is GLSL source; compile it to SPIR-V with `glslang -V`";
    }
    return "this is text, not a binary SPIR-V module; glslang, dxc or slangc make one of a shader's source";
  }
  return "this is not a SPIR-V module: it does not start with the word 0x07230203";
}

std::uint32_t saturate(std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, TypeInfo::too_many));
}

std::uint8_t access_flag(spv::Decoration decoration) {
  switch (decoration) {
    case spv::Decoration::NonWritable: return ssa::flag::read_only;
    case spv::Decoration::Coherent: return ssa::flag::coherent;
    case spv::Decoration::Volatile: return ssa::flag::volatile_ | ssa::flag::coherent;
    default: return 0;
  }
}

/// Word `index` is the decoration.
void decorate_io(Words in, std::uint32_t index, IoDecorations& io) {
  switch (static_cast<spv::Decoration>(in[index])) {
    case spv::Decoration::Location: io.location = in[index + 1]; break;
    case spv::Decoration::BuiltIn: io.built_in = in[index + 1]; break;
    case spv::Decoration::Component: io.component = in[index + 1]; break;
    case spv::Decoration::Index: io.qualifiers |= in[index + 1] != 0 ? IoDecorations::second_source : 0; break;
    case spv::Decoration::Invariant: io.qualifiers |= IoDecorations::invariant; break;
    case spv::Decoration::Flat: io.qualifiers |= IoDecorations::flat; break;
    case spv::Decoration::NoPerspective: io.qualifiers |= IoDecorations::no_perspective; break;
    case spv::Decoration::Centroid: io.qualifiers |= IoDecorations::centroid; break;
    case spv::Decoration::Sample: io.qualifiers |= IoDecorations::sample; break;
    case spv::Decoration::PerVertexKHR: io.qualifiers |= IoDecorations::per_vertex; break;
    default: break;
  }
}

void decorate_member(Words in, TypeInfo& type) {
  if (in[2] >= type.members.size()) in.fail("the structure has no member {}", in[2]);
  Member& member = type.members[in[2]];
  const auto decoration = static_cast<spv::Decoration>(in[3]);
  if (decoration == spv::Decoration::Offset) member.offset = in[4];
  if (decoration == spv::Decoration::MatrixStride) member.matrix.stride = in[4];
  if (decoration == spv::Decoration::RowMajor) member.matrix.row_major = true;
  member.access |= access_flag(decoration);
  decorate_io(in, 3, member.io);
}

void make_scalar(TypeInfo& type, Kind kind, ssa::Type scalar) {
  type.kind = type.scalar_kind = kind;
  type.scalar = scalar;
  type.is_data = true;
  type.scalars = type.columns = 1;
  type.natural_size = type.natural_alignment = kind == Kind::boolean ? 4 : ssa::bytes(scalar);
}

}  // namespace

std::string name_of(spv::Op op) {
  const std::string name = spv::OpToString(op);
  return name == "Unknown" ? "opcode " + std::to_string(static_cast<unsigned>(op)) : name;
}
const char* name_of(spv::BuiltIn built_in) { return spv::BuiltInToString(built_in); }
const char* name_of(spv::StorageClass storage) { return spv::StorageClassToString(storage); }
const char* name_of(spv::ExecutionModel model) { return spv::ExecutionModelToString(model); }
const char* name_of(spv::ExecutionMode mode) { return spv::ExecutionModeToString(mode); }

void Words::raise(ErrorCode code, fmt::string_view format, fmt::format_args arguments) const {
  std::string message = name_of(op()) + ": ";
  fmt::vformat_to(std::back_inserter(message), format, arguments);
  refuse(code, std::move(message), position_);
}

std::string Words::string(std::uint32_t index) const {
  std::string text;
  for (; index < size(); ++index) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(first_[index] >> shift);
      if (byte == 0) return text;
      text += byte;
    }
  }
  fail("its string has no end");
}

Module::Module(std::span<const std::uint32_t> words) : words_(words) {
  if (words.empty() || words[0] != spv::MagicNumber) refuse(ErrorCode::malformed, diagnose(words));
  if (words.size() < first_position) refuse(ErrorCode::malformed, "the SPIR-V module ends inside its header");
  if (words.size() > max_words) refuse(ErrorCode::limit, "a SPIR-V module may have at most 256 MiB");
  constexpr std::uint32_t oldest = 0x10000, newest = 0x10600;
  if (words[1] < oldest || words[1] > newest) refuse(ErrorCode::unsupported, "only SPIR-V 1.0 to 1.6 is supported", 1);
  bound_ = words[3];
  if (bound_ > max_bound) refuse(ErrorCode::limit, "the module's id bound is above 4194304", 3);
  entries_.resize(std::min<std::size_t>(bound_, words.size()));
  for (std::uint32_t position = first_position; position < end_position();) {
    const Words in = at(position);
    if (in.size() == 0) in.fail("its word count is 0");
    if (in.next() > end_position()) in.fail("the module ends inside this instruction");
    position = in.next();
  }
}

void Module::extend(Words in, std::uint32_t id) {
  if (id == 0 || id >= bound_) in.fail("id {} is not between 1 and the module's bound, {}", id, bound_);
  entries_.resize(std::min<std::size_t>(bound_, std::size_t{id} + id / 2 + 1));
}

void Module::annotate(Words in) {
  Entry& target = entry(in, 1);
  // What decorates arithmetic is read again at each inlined call, so it is kept at hand.
  if (in.op() == spv::Op::OpDecorate) {
    const auto which = static_cast<spv::Decoration>(in[2]);
    if (which == spv::Decoration::FPRoundingMode) target.rounding = static_cast<std::uint8_t>(in[3]);
    target.no_contraction |= which == spv::Decoration::NoContraction || which == spv::Decoration::FPRoundingMode;
    if (which == spv::Decoration::FPFastMathMode) {
      const FastMath allowed{in[3]};
      target.no_contraction |= !allowed.allows_fusing();
      has_strict_float_operation_ |= !allowed.allows_rewriting();
    }
  }
  if (annotations_.size() >= max_annotations) in.exceeded("a module may have at most 1048576 names and decorations");
  annotations_.push_back({in.position(), target.last_decoration});
  target.last_decoration = static_cast<std::uint32_t>(annotations_.size());
}

std::optional<std::uint32_t> Module::decoration(const Entry& target, spv::Decoration wanted) const {
  for (std::uint32_t i = target.last_decoration; i != 0; i = annotations_[i - 1].previous) {
    const Words in = at(annotations_[i - 1].position);
    if (in.op() == spv::Op::OpDecorate && static_cast<spv::Decoration>(in[2]) == wanted)
      return in.size() > 3 ? in[3] : 0;
  }
  return std::nullopt;
}

std::uint8_t Module::access_flags(const Entry& target) const {
  std::uint8_t flags = 0;
  for (std::uint32_t i = target.last_decoration; i != 0; i = annotations_[i - 1].previous) {
    const Words in = at(annotations_[i - 1].position);
    if (in.op() == spv::Op::OpDecorate) flags |= access_flag(static_cast<spv::Decoration>(in[2]));
  }
  return flags;
}

IoDecorations Module::io_decorations(const Entry& target) const {
  IoDecorations io;
  for (std::uint32_t i = target.last_decoration; i != 0; i = annotations_[i - 1].previous) {
    const Words in = at(annotations_[i - 1].position);
    if (in.op() == spv::Op::OpDecorate) decorate_io(in, 2, io);
  }
  return io;
}

std::string Module::name(const Entry& target) const {
  for (std::uint32_t i = target.last_decoration; i != 0; i = annotations_[i - 1].previous) {
    const Words in = at(annotations_[i - 1].position);
    if (in.op() == spv::Op::OpName) return in.string(2);
  }
  return {};
}

void Module::declare_type(Words in, std::uint64_t length, MatrixUse use) {
  if (in.op() == spv::Op::OpTypePointer || in.op() == spv::Op::OpTypeForwardPointer) return declare_pointer(in);
  TypeInfo& type = types_.emplace_back();
  type.use = use;
  type.position = in.position();
  switch (in.op()) {
    case spv::Op::OpTypeVoid: type.kind = Kind::void_; break;
    case spv::Op::OpTypeBool: make_scalar(type, Kind::boolean, ssa::Type::b1); break;
    case spv::Op::OpTypeInt:
    case spv::Op::OpTypeFloat: declare_scalar(in, type); break;
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix: declare_sequence(in, type, in[3]); break;
    case spv::Op::OpTypeCooperativeMatrixKHR:
    case spv::Op::OpTypeArray:
    case spv::Op::OpTypeRuntimeArray: declare_sequence(in, type, length); break;
    case spv::Op::OpTypeStruct: declare_structure(in, type); break;
    default: break;
  }
  if (type.depth > max_type_depth) in.exceeded("types are nested more than 255 deep");
  define(in, 1, Entry::Role::type).type = &type;
}

void Module::declare_scalar(Words in, TypeInfo& type) {
  const bool is_float = in.op() == spv::Op::OpTypeFloat;
  if (is_float && in.size() > 3) in.unsupported("only IEEE floats are supported, not bfloat16 or 8-bit floats");
  const ssa::Type scalar = ssa::type_with_bits(in[2]);
  if (scalar < (is_float ? ssa::Type::b16 : ssa::Type::b8))
    in.unsupported("a width of {} bits is not supported", in[2]);
  make_scalar(type, is_float ? Kind::real : Kind::integer, scalar);
  type.is_signed = !is_float && in[3] != 0;
}

void Module::declare_sequence(Words in, TypeInfo& type, std::uint64_t length) {
  const TypeInfo& element = this->type(in, 2);
  type.kind = Kind::array;
  type.natural_alignment = element.natural_alignment;
  const bool is_cooperative = type.use != MatrixUse::none;
  if (in.op() == spv::Op::OpTypeVector || in.op() == spv::Op::OpTypeMatrix || is_cooperative) {
    type.kind = in.op() == spv::Op::OpTypeMatrix ? Kind::matrix : Kind::vector;
    if (type.kind == Kind::vector && element.kind > Kind::real) in.fail("a component must be a number or a boolean");
    if (type.kind == Kind::matrix &&
        (element.kind != Kind::vector || element.scalar_kind != Kind::real || element.use != MatrixUse::none)) {
      in.fail("a column must be a vector of floats");
    }
    if (!is_cooperative && (length < 2 || length > 4)) in.unsupported("the count must be 2, 3 or 4, not {}", length);
    type.scalar_kind = element.scalar_kind;
    type.scalar = element.scalar;
    type.is_signed = element.is_signed;
    if (type.kind == Kind::vector && length != 3) type.natural_alignment *= static_cast<std::uint32_t>(length);
  } else if (in.op() == spv::Op::OpTypeArray && (length == 0 || length > UINT32_MAX / 2)) {
    in.fail("an array's length must be from 1 to 2147483647, not {}", length);
  }
  type.element = &element;
  type.length = static_cast<std::uint32_t>(length);
  type.is_data = element.is_data && length != 0;
  type.array_stride = decoration(entry(in, 1), spv::Decoration::ArrayStride).value_or(0);
  type.scalars = saturate(length * element.scalars);
  type.columns = element.columns;
  type.parts = saturate(1 + length * element.parts);
  type.natural_size = saturate(length * element.natural_size);
  type.depth = element.depth + 1;
}

void Module::declare_structure(Words in, TypeInfo& type) {
  type.kind = Kind::structure;
  type.is_data = true;
  type.members.reserve(in.size());
  for (std::uint32_t i = 2; i < in.size(); ++i) {
    const TypeInfo& member = this->type(in, i);
    const std::uint32_t offset = align_up(type.natural_size, member.natural_alignment);
    type.members.push_back(
        {.type = &member, .natural_offset = offset, .first_scalar = type.scalars, .first_column = type.columns});
    type.is_data &= member.is_data;
    type.scalars = saturate(type.scalars + member.scalars);
    type.columns = saturate(type.columns + member.columns);
    type.parts = saturate(type.parts + member.parts);
    type.natural_size = saturate(offset + member.natural_size);
    type.natural_alignment = std::max(type.natural_alignment, member.natural_alignment);
    type.depth = std::max(type.depth, member.depth + 1);
  }
  type.length = static_cast<std::uint32_t>(type.members.size());
  type.natural_size = align_up(type.natural_size, type.natural_alignment);
  const Entry& self = entry(in, 1);
  type.is_block = decoration(self, spv::Decoration::Block).has_value();
  type.is_buffer_block = decoration(self, spv::Decoration::BufferBlock).has_value();
  for (std::uint32_t i = self.last_decoration; i != 0; i = annotations_[i - 1].previous) {
    const Words annotation = at(annotations_[i - 1].position);
    if (annotation.op() == spv::Op::OpMemberDecorate) decorate_member(annotation, type);
  }
}

void Module::declare_pointer(Words in) {
  const auto storage = static_cast<spv::StorageClass>(in[2]);
  const TypeInfo* pointee = in.op() == spv::Op::OpTypePointer ? &type(in, 3) : nullptr;
  Entry& self = entry(in, 1);
  const bool was_announced = self.role == Entry::Role::type && self.type->kind == Kind::pointer &&
                             self.type->element == nullptr && self.type->storage == storage;
  if (!was_announced) {
    define(in, 1, Entry::Role::type).index = static_cast<std::uint32_t>(types_.size());
    TypeInfo& type = types_.emplace_back();
    self.type = &type;
    type.kind = Kind::pointer;
    type.position = in.position();
    type.storage = storage;
    type.array_stride = decoration(self, spv::Decoration::ArrayStride).value_or(0);
    if (storage == spv::StorageClass::PhysicalStorageBuffer) make_scalar(type, Kind::pointer, ssa::Type::b64);
  }
  types_[self.index].element = pointee;
}

}  // namespace gpuir::spirv::detail
