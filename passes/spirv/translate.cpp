#include "gpuir/passes/spirv/translate.hpp"

#include <cstring>

#include "gpuir/passes/spirv/translator.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir::spirv {
namespace detail {
namespace {

constexpr std::uint32_t max_scalars = 1U << 20U;

const char* describe(Kind kind) {
  constexpr std::array names{"booleans", "integers", "floats"};
  return kind <= Kind::real ? names[static_cast<std::size_t>(kind)] : "numbers";
}

}  // namespace

Translator::Translator(std::span<const std::uint32_t> words, const Options& options)
    : module_(words), options_(options), out_(words.size() / 4, nullptr, ssa::detail::Emitter::Effort::conditions) {
  out_.function.places = Places::bytes;
  pool_.reserve(words.size() / 3);
  pointers_.reserve(words.size() / 24);
}

ssa::Function Translator::run(SharedRange to_clear) {
  read_functions(read_declarations());
  const Words entry = choose_entry_point();
  apply_modes(entry);
  sort_buffers();
  declare_descriptors();
  for (const std::uint32_t position : initialized_globals_) initialize_global(module_.at(position));
  if (stage() == ssa::Stage::compute) {
    if (!to_clear.empty()) clear_shared(entry, to_clear);
    call(entry, 2);
  } else {
    open_interface(entry);
    whole_shader_ = out_.begin(Op::scope);
    call(entry, 2);
    out_.end();
    if (out_.reachable()) write_outputs();
  }
  return std::move(out_.function);
}

void Translator::too_large(Words in) {
  in.exceeded(
      "the kernel is too large: with calls inlined and composites split, it passes 4194304 instructions "
      "or 16777216 steps");
}

/// A pointer that is used as a value.
Object Translator::address(Words in, std::uint32_t index) {
  const Entry& entry = module_.entry(in, index);
  if (entry.role == Role::handle)
    in.unsupported("%{} is an image or sampler, which cannot be used as a value", in[index]);
  if (entry.role != Role::pointer) in.fail("%{} is not a value that is defined before this use", in[index]);
  if (!entry.type->is_data) in.unsupported("%{} is a logical pointer; variable pointers are not supported", in[index]);
  const Pointer& pointer = pointers_[entry.index];
  pool_.push_back(out_.op(Op::add, pointer.address, pointer.offset));
  return {entry.type, pool_size() - 1};
}

Object Translator::object(Words in, std::uint32_t index, const TypeInfo& type) {
  const Object found = object(in, index);
  const TypeInfo& other = *found.type;
  if (&other != &type &&
      (other.kind != type.kind || other.scalar_kind != type.scalar_kind || other.scalar != type.scalar ||
       other.scalars != type.scalars || other.length != type.length || other.use != type.use)) {
    in.fail("%{} does not have the type that is needed here", in[index]);
  }
  return found;
}

Components Translator::components(Object object) const {
  Components result;
  for (std::uint32_t i = 0; i < object.type->scalars; ++i) result.push(pool_[object.first + i]);
  return result;
}

Object Translator::checked(Words in, std::uint32_t index, Kind kind, std::uint32_t count, Type type) {
  const Object found = object(in, index);
  if (!found.type->is_scalar_or_vector_of(kind))
    in.fail("%{} must be a scalar or vector of {}", in[index], describe(kind));
  if (found.type->use != MatrixUse::none) check_elementwise(in, *found.type);
  if (count != 0 && found.type->scalars != count) {
    in.fail("%{} has {} components, but needs {}", in[index], found.type->scalars, count);
  }
  if (type != Type::none && found.type->scalar != type) {
    in.fail("%{} has {} bits, but needs {}", in[index], bits(found.type->scalar), bits(type));
  }
  return found;
}

std::uint64_t Translator::constant(Words in, std::uint32_t index) {
  const auto value = out_.function.constant(scalar(in, index, Kind::integer));
  if (!value) in.fail("%{} must be a constant", in[index]);
  return *value;
}

const TypeInfo& Translator::result_type(Words in, Kind kind) {
  const TypeInfo& type = module_.type(in, 1);
  if (!type.is_scalar_or_vector_of(kind)) in.fail("its result must be a scalar or vector of {}", describe(kind));
  return type;
}

const TypeInfo& Translator::data_type(Words in, std::uint32_t index) {
  const TypeInfo& type = module_.type(in, index);
  if (!type.is_data && type.kind == Kind::pointer) in.unsupported("variable pointers are not supported");
  if (type.kind == Kind::opaque) in.unsupported("an image or sampler cannot be chosen, returned or copied as a value");
  if (!type.is_data) in.fail("a value cannot have type %{}", in[index]);
  if (type.scalars > max_scalars) in.exceeded("a value may have at most 1048576 scalars");
  charge(in, type.parts);
  return type;
}

void Translator::define_rest(Words in, std::uint32_t first) {
  const TypeInfo& type = data_type(in, 1);
  bool fits = type.scalars == pool_size() - first;
  if (type.scalar != Type::none) {
    for (std::uint32_t i = first; i < pool_size(); ++i) fits &= out_.type(pool_[i]) == type.scalar;
  }
  if (!fits) in.fail("its result type does not fit its operands");
  define(in, first);
}

void Translator::define(Words in, std::span<const Value> scalars) {
  const std::uint32_t first = pool_size();
  for (const Value value : scalars) pool_.push_back(value);
  define_rest(in, first);
}

void Translator::push_copy(Object object) {
  for (std::uint32_t i = 0; i < object.type->scalars; ++i) pool_.push_back(Value{pool_[object.first + i]});
}

void Translator::push_filler(const TypeInfo& type, bool undefined) {
  if (type.scalars == 0) return;
  if (type.scalar != Type::none) {
    pool_.resize(pool_.size() + type.scalars, undefined ? out_.undef(type.scalar) : out_.constant(type.scalar, 0));
    return;
  }
  for (std::uint32_t i = 0; i < type.length; ++i) {
    push_filler(type.kind == Kind::array ? *type.element : *type.members[i].type, undefined);
  }
}

}  // namespace detail

Result<ssa::Function> translate(std::span<const std::uint32_t> words, const Options& options) {
  try {
    detail::Translator translator{words, options};
    ssa::Function function = translator.run({});
    // A shared variable is placed at its first use, so only now is it known what the kernel must start by clearing.
    if (!translator.zeroed().empty()) function = detail::Translator{words, options}.run(translator.zeroed());
    // What is left to find is a use that its definition does not dominate, or a fault inside a composite.
    Errors errors = ssa::verify(function).errors();
    if (errors.empty()) return function;
    for (Error& error : errors) {
      if (error.location.offset == Location::no_offset) continue;
      error.message =
          detail::name_of(detail::Words{&words[error.location.offset / 4], 0}.op()) + ": in its " + error.message;
    }
    return errors;
  } catch (Error& error) {
    return std::move(error);
  }
}

Result<ssa::Function> translate(std::span<const std::byte> bytes, const Options& options) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), 4 * words.size());
  if (bytes.size() % 4 != 0 && (words.empty() || words[0] == spv::MagicNumber)) {
    return Error{ErrorCode::malformed, "this is not a whole SPIR-V module: its size is not a multiple of 4 bytes",
                 Location::at_byte(static_cast<std::uint32_t>(4 * words.size()))};
  }
  return translate(std::span<const std::uint32_t>{words}, options);
}

}  // namespace gpuir::spirv
