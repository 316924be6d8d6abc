// Everything before the first function: the entry point, constants, global variables and the interface.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "gpuir/passes/spirv/translator.hpp"
#include "gpuir/passes/ssa/evaluate.hpp"
#include "gpuir/ssa/lexer.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;

std::optional<std::uint64_t> read_specialization(std::string_view text, const TypeInfo& type) {
  using ssa::detail::read_number;
  if (type.kind == Kind::boolean) {
    std::string lower{text};
    for (char& c : lower) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    if (lower == "true" || lower == "1") return 1;
    return lower == "false" || lower == "0" ? std::optional<std::uint64_t>{0} : std::nullopt;
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  if (type.kind == Kind::integer || text.starts_with("0x") || text.starts_with("0X")) {
    return ssa::detail::read_integer(text, type.scalar);
  }
  const std::optional<double> real =
      type.scalar == Type::b32 ? std::optional<double>{read_number<float>(text)} : read_number<double>(text);
  constexpr double rounds_to_half_infinity = 65520;
  if (!real || (type.scalar == Type::b16 && std::isfinite(*real) && std::abs(*real) >= rounds_to_half_infinity))
    return std::nullopt;
  return ssa::detail::from_real(*real, type.scalar);
}

std::uint64_t specialize(Words in, const TypeInfo& type, const Specialization& given) {
  if (const auto* raw = std::get_if<std::uint64_t>(&given.value)) {
    return type.kind == Kind::boolean ? std::uint64_t{*raw != 0} : *raw;
  }
  const std::string& text = std::get<std::string>(given.value);
  if (const auto value = read_specialization(text, type)) return *value;
  if (type.kind == Kind::boolean) in.fail("specialisation constant {} must be true or false, not `{}`", given.id, text);
  in.fail("specialisation constant {} must be a {}-bit {}, not `{}`", given.id, bits(type.scalar),
          type.kind == Kind::real ? "float" : "integer", text);
}

std::optional<ssa::Stage> stage_of(Words entry_point) {
  switch (static_cast<spv::ExecutionModel>(entry_point[1])) {
    case spv::ExecutionModel::GLCompute: return ssa::Stage::compute;
    case spv::ExecutionModel::Vertex: return ssa::Stage::vertex;
    case spv::ExecutionModel::Fragment: return ssa::Stage::fragment;
    default: return std::nullopt;
  }
}

}  // namespace

std::uint32_t Translator::read_declarations() {
  std::uint32_t position = Module::first_position;
  for (; position < module_.end_position() && module_.at(position).op() != OpFunction;
       position = module_.at(position).next()) {
    out_.place = 4 * position;
    declare(module_.at(position));
  }
  return position;
}

void Translator::declare(Words in) {
  switch (in.op()) {
    case OpName:
    case OpDecorate:
    case OpMemberDecorate: return module_.annotate(in);
    case OpCapability:  // What a capability allows is refused where it is used.
      may_interpolate_anywhere_ |= static_cast<spv::Capability>(in[1]) == spv::Capability::InterpolationFunction;
      return;
    case OpNop:
    case OpExtension:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpMemberName:
    case OpModuleProcessed:
    case OpLine:
    case OpNoLine:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorateString: return;
    case OpDecorationGroup:
      in.unsupported("decoration groups are not supported; `spirv-opt --flatten-decorations` removes them");
    case OpString: module_.define(in, 1, Role::other); return;
    case OpExtInstImport: {
      const std::string name = in.string(2);
      const bool is_debug = name.starts_with("NonSemantic.") || name.find("DebugInfo") != std::string::npos;
      Role role = is_debug ? Role::ignored_set : Role::other;
      if (name == "GLSL.std.450") role = Role::glsl;
      if (name == "SPV_AMD_shader_trinary_minmax") role = Role::trinary;
      module_.define(in, 1, role);
      return;
    }
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: module_.entry(in, 3, Role::ignored_set, "a non-semantic instruction set"); return;
    case OpMemoryModel:
      if (const auto model = static_cast<spv::AddressingModel>(in[1]);
          model != spv::AddressingModel::Logical && model != spv::AddressingModel::PhysicalStorageBuffer64) {
        in.unsupported("only Vulkan's SPIR-V is supported, not OpenCL's physical addressing");
      }
      return;
    case OpEntryPoint: entry_points_.push_back(in.position()); return;
    case OpExecutionMode:
    case OpExecutionModeId: modes_.push_back(in.position()); return;
    case OpTypeArray: {
      // Shaders size an array that one specialisation leaves unused with an expression that may come to 0.
      const std::uint64_t length = constant(in, 3);
      const bool is_specialized = module_.at(module_.entry(in, 3).defined_at).op() != OpConstant;
      return module_.declare_type(in, length == 0 && is_specialized ? 1 : length);
    }
    case OpTypeCooperativeMatrixKHR: return declare_cooperative_type(in);
    case OpTypeFloat: module_.declare_type(in, 0); return float_widths_.push_back(module_.type(in, 1).scalar);
    case OpTypeVoid:
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeRuntimeArray:
    case OpTypeStruct:
    case OpTypePointer:
    case OpTypeForwardPointer:
    case OpTypeFunction:
    case OpTypeImage:
    case OpTypeSampler:
    case OpTypeSampledImage: return module_.declare_type(in, 0);
    case OpConstantTrue:
    case OpConstantFalse:
    case OpConstant:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
    case OpSpecConstant: return declare_constant(in);
    case OpConstantComposite:
    case OpSpecConstantComposite:
      construct(in);
      if (module_.decoration(module_.entry(in, 2), spv::Decoration::BuiltIn) ==
          static_cast<std::uint32_t>(spv::BuiltIn::WorkgroupSize)) {
        operand(in, 2, Kind::integer, 3, Type::b32);
        workgroup_size_ = object(in, 2);
      }
      return;
    case OpConstantNull:
    case OpUndef: translate_composite(in); return;
    case OpSpecConstantOp: return declare_operation(in);
    case OpVariable: return declare_global(in);
    default:
      if (!entry_points_.empty()) choose_entry_point();  // A stage that is not supported gets the plainer message.
      in.unsupported("this instruction is not supported, or cannot stand outside a function");
  }
}

void Translator::declare_constant(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  std::uint64_t value = in.op() == OpConstantTrue || in.op() == OpSpecConstantTrue ? 1 : 0;
  if (in.op() == OpConstant || in.op() == OpSpecConstant) {
    if (type.kind != Kind::integer && type.kind != Kind::real) in.fail("its type must be an integer or a float");
    in.expect_size(type.scalar == Type::b64 ? 5 : 4);
    value = in[3] | (type.scalar == Type::b64 ? std::uint64_t{in[4]} << 32U : 0);
  } else if (type.kind != Kind::boolean) {
    in.fail("its type must be boolean");
  }
  if (in.op() >= OpSpecConstantTrue) {
    const auto id = module_.decoration(module_.entry(in, 2), spv::Decoration::SpecId);
    for (const Specialization& given : options_.specializations) {
      if (given.id == id) value = specialize(in, type, given);
    }
  }
  define(in, out_.constant(type.scalar, value));
}

void Translator::declare_operation(Words in) {
  std::vector<std::uint32_t> words{(in.size() - 1) << spv::WordCountShift | (in[3] & spv::OpCodeMask), in[1], in[2]};
  for (std::uint32_t i = 4; i < in.size(); ++i) words.push_back(in[i]);
  const Words operation{words.data(), in.position()};
  // This is undefined. Zero leaves empty the arrays and loops that it sizes, as Mesa has it.
  if (operation.op() == OpUDiv && out_.function.constant(operand(operation, 4, Kind::integer)[0]) == 0 &&
      module_.type(in, 1).kind == Kind::integer) {
    return define(in, out_.constant(module_.type(in, 1).scalar, 0));
  }
  if (!translate_arithmetic(operation) && !translate_composite(operation)) {
    in.unsupported("{} is not supported in a constant", name_of(operation.op()));
  }
}

void Translator::declare_global(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  const auto storage = static_cast<spv::StorageClass>(in[3]);
  if (type.kind != Kind::pointer || type.element == nullptr || type.storage != storage || type.is_data) {
    in.fail("its type must be a logical pointer of its storage class");
  }
  Pointer pointer{
      .type = type.element, .base = Pointer::Base::memory, .address = out_.word(0), .element = out_.word(0)};
  pointer.access = module_.access_flags(module_.entry(in, 2));
  ssa::Interface& interface = out_.function.interface;
  switch (storage) {
    case spv::StorageClass::Uniform:
    case spv::StorageClass::StorageBuffer: declare_buffer(in, pointer, storage == spv::StorageClass::Uniform); break;
    case spv::StorageClass::PushConstant:
      pointer.space = ssa::Space::push_constant;
      interface.push_constant_bytes = std::max(interface.push_constant_bytes, explicit_size(in, *type.element, {}));
      break;
    case spv::StorageClass::Workgroup: declare_shared(in, pointer); break;
    case spv::StorageClass::Private:
      pointer = new_variable(in, *type.element);
      if (in.size() > 4) initialized_globals_.push_back(in.position());
      break;
    case spv::StorageClass::UniformConstant:
      pointer.base = Pointer::Base::descriptor;
      descriptors_.push_back(in.position());
      break;
    default:
      pointer.base = Pointer::Base::unsupported;
      pointer.index = in.position();
      if (storage == spv::StorageClass::Input) initialized_globals_.push_back(in.position());
  }
  define(in, pointer);
}

void Translator::declare_buffer(Words in, Pointer& pointer, bool uniform) {
  const Entry& self = module_.entry(in, 2);
  const auto set = module_.decoration(self, spv::Decoration::DescriptorSet);
  const auto binding = module_.decoration(self, spv::Decoration::Binding);
  if (!set || !binding) in.fail("a buffer needs DescriptorSet and Binding decorations");
  ssa::Buffer buffer{.set = *set, .binding = *binding, .name = module_.name(self)};
  const TypeInfo* block = pointer.type;
  if (block->kind == Kind::array) {
    buffer.array_size = descriptor_count(in, *block);
    pointer.base = Pointer::Base::buffer_array;
    block = block->element;
  }
  if (block->kind != Kind::structure) in.fail("a buffer must be a structure, or an array of one");
  buffer.uniform = uniform && !block->is_buffer_block;
  charge(in, block->members.size());
  const auto is_read_only = [](const Member& member) { return (member.access & ssa::flag::read_only) != 0; };
  buffer.read_only = buffer.uniform || (pointer.access & ssa::flag::read_only) != 0 ||
                     std::all_of(block->members.begin(), block->members.end(), is_read_only);
  // Another buffer may change what an aliased one holds.
  if (!buffer.uniform && module_.decoration(self, spv::Decoration::Aliased)) buffer.read_only = false;
  std::vector<ssa::Buffer>& buffers = out_.function.interface.buffers;
  pointer.index = static_cast<std::uint32_t>(buffers.size());
  if (buffers.size() >= ssa::limits::buffers) in.exceeded("a kernel may have at most 4096 buffers");
  buffers.push_back(std::move(buffer));
}

/// Declarations that share a set and a binding are views of one buffer.
void Translator::sort_buffers() {
  std::vector<ssa::Buffer> declared = std::move(out_.function.interface.buffers);
  std::vector<std::uint32_t> order(declared.size());
  std::iota(order.begin(), order.end(), 0U);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(declared[a].set, declared[a].binding, a) < std::tie(declared[b].set, declared[b].binding, b);
  });
  std::vector<ssa::Buffer> buffers;
  std::vector<std::uint32_t> renamed(declared.size());
  for (const std::uint32_t i : order) {
    const ssa::Buffer& view = declared[i];
    if (buffers.empty() || buffers.back().set != view.set || buffers.back().binding != view.binding)
      buffers.push_back(view);
    buffers.back().array_size = std::max(buffers.back().array_size, view.array_size);
    buffers.back().uniform &= view.uniform;
    buffers.back().read_only &= view.read_only;
    renamed[i] = static_cast<std::uint32_t>(buffers.size() - 1);
  }
  for (Pointer& pointer : pointers_) {
    const bool in_memory = pointer.base == Pointer::Base::memory || pointer.base == Pointer::Base::buffer_array;
    if (in_memory && pointer.space == ssa::Space::buffer) pointer.index = renamed[pointer.index];
  }
  out_.function.interface.buffers = std::move(buffers);
}

Words Translator::choose_entry_point() {
  if (entry_points_.empty()) throw Error{ErrorCode::malformed, "the module has no entry point", Location::at_byte(0)};
  std::vector<Words> compute, graphics;
  std::optional<Words> other;
  std::string names;
  for (const std::uint32_t position : entry_points_) {
    const Words in = module_.at(position);
    const std::string name = in.string(3);
    const std::optional<ssa::Stage> stage = stage_of(in);
    names += (names.empty() ? "`" : ", `") + name + '`';
    if ((!options_.entry.empty() && name != options_.entry) || (options_.stage && stage != options_.stage)) continue;
    if (stage) {
      (stage == ssa::Stage::compute ? compute : graphics).push_back(in);
    } else {
      other = in;
    }
  }
  const std::vector<Words>& found = compute.empty() ? graphics : compute;
  if (found.size() > 1) found[1].fail("the module has several entry points; choose one of {}", names);
  if (found.empty() && other) {
    other->unsupported("only compute, vertex and fragment shaders are supported, not {}",
                       name_of(static_cast<spv::ExecutionModel>((*other)[1])));
  }
  const Words first = module_.at(entry_points_[0]);
  if (found.empty() && options_.stage) {
    first.fail("a {} shader is expected here, and the module has none{}",
               ssa::detail::name_in(ssa::detail::stage_names, *options_.stage),
               options_.entry.empty() ? "" : " of that name");
  }
  if (found.empty()) first.fail("there is no entry point `{}`, only {}", options_.entry, names);
  out_.function.interface.name = found[0].string(3);
  out_.function.interface.stage = stage_of(found[0]).value_or(ssa::Stage::compute);
  return found[0];
}

/// The inputs of a compute shader become variables that are set at the start. Others are an error only if they are
/// used.
void Translator::initialize_global(Words in) {
  out_.place = 4 * in.position();
  const Entry self = module_.entry(in, 2);
  if (self.type->storage == spv::StorageClass::Private) {
    return store(in, pointer(in, 2), object(in, 4, *self.type->element).first);
  }
  const auto which = module_.decoration(self, spv::Decoration::BuiltIn);
  if (!which || stage() != ssa::Stage::compute) return;
  if (const auto variable = read_built_in(in, static_cast<spv::BuiltIn>(*which), {})) pointers_[self.index] = *variable;
}

}  // namespace gpuir::spirv::detail
