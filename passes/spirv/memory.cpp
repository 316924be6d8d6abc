// Variables, pointers, loads and stores.
#include <algorithm>
#include <bit>

#include "gpuir/passes/spirv/translator.hpp"
#include "gpuir/ssa/names.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;
using ssa::Space;
using Base = Pointer::Base;
namespace flag = ssa::flag;

// Under `robust`, an address and the constant offset beside it stay within these, so their sum cannot wrap.
constexpr std::uint32_t past_any_buffer = 0xffff0000;
constexpr std::uint32_t robust_offset_limit = 0x7fff;

/// The greatest power of two, up to `limit`, that divides `offset`.
std::uint32_t alignment_of(std::uint64_t offset, std::uint32_t limit) {
  return std::uint32_t{1} << std::countr_zero(offset | limit);
}

/// A boolean takes a word in memory.
Type stored_type(const TypeInfo& type) { return type.scalar == Type::b1 ? Type::b32 : type.scalar; }

/// Whether one instruction can move all of it.
bool is_one_access(const Pointer& pointer) {
  const bool is_packed_vector = pointer.type->kind == Kind::vector && !pointer.matrix.row_major;
  return pointer.type->is_scalar() || (pointer.base == Base::memory && is_packed_vector);
}

}  // namespace

bool Translator::translate_memory(Words in) {
  switch (in.op()) {
    case OpVariable: {
      const TypeInfo& type = module_.type(in, 1);
      if (type.kind != Kind::pointer || type.storage != spv::StorageClass::Function || type.element == nullptr) {
        in.fail("in a function, its type must be a pointer to Function storage");
      }
      const Pointer variable = new_variable(in, *type.element);
      if (in.size() > 4) store(in, variable, object(in, 4, *type.element).first);
      define(in, variable);
      return true;
    }
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: access_chain(in); return true;
    case OpLoad: {
      Pointer from = pointer(in, 3);
      if (from.base == Base::descriptor) {
        define(in, load_handle(in, from));
        return true;
      }
      if (&data_type(in, 1) != from.type) in.fail("its type is not the one that %{} points to", in[3]);
      apply_memory_operands(in, 4, from);
      const std::uint32_t first = pool_size();
      load(in, from);
      define(in, first);
      return true;
    }
    case OpStore: {
      Pointer to = pointer(in, 1);
      apply_memory_operands(in, 3, to);
      store(in, to, object(in, 2, *to.type).first);
      return true;
    }
    case OpCopyMemory: {
      Pointer to = pointer(in, 1);
      Pointer from = pointer(in, 2);
      if (to.type != from.type || !to.type->is_data)
        in.fail("both pointers must point to the same type, of fixed size");
      const std::uint32_t second = apply_memory_operands(in, 3, to);
      apply_memory_operands(in, second < in.size() ? second : 3, from);
      const std::uint32_t first = pool_size();
      load(in, from);
      store(in, to, first);
      return true;
    }
    case OpArrayLength: array_length(in); return true;
    case OpControlBarrier:
    case OpMemoryBarrier: barrier(in); return true;
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT: atomic(in); return true;
    default:
      if (in.op() < OpAtomicLoad || in.op() > OpAtomicXor) return false;
      atomic(in);
      return true;
  }
}

Pointer Translator::pointer(Words in, std::uint32_t index) {
  const Entry& entry = module_.entry(in, index);
  if (entry.role == Role::value && entry.type->kind == Kind::pointer && entry.type->element != nullptr) {
    return {.type = entry.type->element,
            .base = Base::memory,
            .space = Space::global,
            .address = pool_[entry.index],
            .element = out_.word(0),
            .alignment = 1};
  }
  if (entry.role != Role::pointer) in.fail("%{} is not a pointer that is defined before this use", in[index]);
  Pointer& found = pointers_[entry.index];
  if (found.base == Base::unplaced || found.base == Base::unplaced_zeros) place_shared(in, found);
  if (found.base == Base::unsupported) {
    const Words declaration = module_.at(found.index);
    if (const auto which = module_.decoration(entry, spv::Decoration::BuiltIn)) {
      declaration.unsupported("{} shaders have no built-in {}", ssa::detail::name_in(ssa::detail::stage_names, stage()),
                              name_of(static_cast<spv::BuiltIn>(*which)));
    }
    const auto storage = static_cast<spv::StorageClass>(declaration[3]);
    if (stage() != ssa::Stage::compute &&
        (storage == spv::StorageClass::Input || storage == spv::StorageClass::Output)) {
      declaration.fail("the entry point does not list this {} variable", name_of(storage));
    }
    declaration.unsupported("{} variables are not supported", name_of(storage));
  }
  return found;
}

void Translator::define(Words in, const Pointer& pointer) {
  const TypeInfo& type = module_.type(in, 1);
  const bool is_physical = pointer.base == Base::memory && pointer.space == Space::global;
  if (type.kind != Kind::pointer || type.element != pointer.type || type.is_data != is_physical) {
    in.fail("its type must be a pointer to what it reaches");
  }
  // A function that is inlined again reuses its entries.
  const bool is_new = module_.entry(in, 2).role != Role::pointer;
  Entry& entry = module_.define(in, 2, Role::pointer);
  if (is_new) {
    entry.index = static_cast<std::uint32_t>(pointers_.size());
    pointers_.emplace_back();
  }
  entry.type = &type;
  pointers_[entry.index] = pointer;
}

Value Translator::element_of(const Pointer& variable) {
  return variable.address ? out_.op(Op::add, variable.address, variable.offset) : out_.word(variable.offset);
}

Pointer Translator::variable_at(const TypeInfo& type, std::uint32_t first_column) {
  return {.type = &type, .index = first_column};
}

Pointer Translator::new_variable(Words in, const TypeInfo& type) {
  if (!type.is_data) in.unsupported("a variable can hold only numbers, addresses and composites of fixed size");
  variable_elements_ += type.scalars;
  if (variable_elements_ > ssa::limits::variable_elements)
    in.exceeded("variables may have at most 4194304 scalars in all");
  charge(in, type.parts);
  const Pointer variable = variable_at(type, static_cast<std::uint32_t>(out_.function.variables.size()));
  add_columns(type, 1);
  return variable;
}

void Translator::add_columns(const TypeInfo& type, std::uint32_t length) {
  if (type.scalars == 0) return;
  if (type.is_scalar()) return out_.function.variables.push_back({type.scalar, length});
  if (type.is_sequence()) return add_columns(*type.element, length * type.length);
  for (const Member& member : type.members) add_columns(*member.type, length);
}

std::uint32_t Translator::explicit_size(Words in, const TypeInfo& type, MatrixLayout matrix) {
  if (!type.is_data) in.fail("the block needs a fixed size");
  charge(in, 1);
  std::uint64_t size = std::uint64_t{bytes(stored_type(type))} * type.scalars;
  if (type.kind == Kind::matrix) {
    const std::uint32_t lines = matrix.row_major ? type.element->length : type.length;
    size = std::uint64_t{matrix.stride} * (lines - 1) + size / lines;
  } else if (type.kind == Kind::array) {
    size = std::uint64_t{type.array_stride} * (type.length - 1) + explicit_size(in, *type.element, matrix);
  }
  for (const Member& member : type.members) {
    size = std::max(size, std::uint64_t{member.offset.value_or(0)} + explicit_size(in, *member.type, member.matrix));
  }
  if (size > ssa::limits::memory_bytes) in.exceeded("the block is larger than 64 MiB");
  return static_cast<std::uint32_t>(size);
}

/// Moves by `steps` times `stride` bytes. A step forward stays apart from the address.
void Translator::advance(Pointer& pointer, std::int64_t steps, std::uint32_t stride) {
  if (options_.robust && pointer.space == Space::buffer) {
    const std::uint64_t room = pointer.address == out_.word(0) ? INT32_MAX : robust_offset_limit;
    if (steps < 0 || steps > INT32_MAX || pointer.offset + static_cast<std::uint64_t>(steps) * stride > room)
      return advance_without_wrapping(pointer, out_.constant(Type::b64, static_cast<std::uint64_t>(steps)), stride);
  }
  const std::uint64_t distance = static_cast<std::uint64_t>(steps) * stride;
  if (steps >= 0 && steps <= INT32_MAX && pointer.offset + distance <= INT32_MAX) {
    pointer.offset += static_cast<std::uint32_t>(distance);
  } else {
    pointer.address = out_.op(Op::add, pointer.address, distance);
    pointer.alignment = alignment_of(distance, pointer.alignment);
  }
}

void Translator::advance(Pointer& pointer, Value index, std::uint32_t stride) {
  if (const auto steps = out_.function.constant(index))
    return advance(pointer, sign_extend(*steps, out_.type(index)), stride);
  if (options_.robust && pointer.space == Space::buffer) return advance_without_wrapping(pointer, index, stride);
  const Value distance = out_.op(Op::mul, out_.resize(index, out_.type(pointer.address), true), stride);
  pointer.address = pointer.address == out_.word(0) ? distance : out_.op(Op::add, pointer.address, distance);
  pointer.alignment = alignment_of(stride, pointer.alignment);
}

/// The address saturates at `past_any_buffer`. A negative index counts as a large one.
void Translator::advance_without_wrapping(Pointer& pointer, Value index, std::uint32_t stride) {
  const Value limit = out_.word(past_any_buffer);
  const auto add = [&](Value distance, std::uint32_t multiple) {
    const bool is_first = pointer.address == out_.word(0);
    if (!is_first) distance = out_.op(Op::min_u, distance, out_.op(Op::sub, limit, pointer.address));
    pointer.address = is_first ? distance : out_.op(Op::add, pointer.address, distance);
    pointer.alignment = alignment_of(multiple, pointer.alignment);
  };
  if (stride == 0) return;
  if (out_.type(index) == Type::b64) index = out_.op(Op::min_u, index, UINT32_MAX);
  index = out_.resize(index, Type::b32, true);
  const Value most = out_.word(past_any_buffer / stride);
  if (past_any_buffer % stride == 0) {
    add(out_.op(Op::mul, out_.op(Op::min_u, index, most), stride), stride);
  } else {
    const Value fits = out_.op(Op::le_u, index, most);
    add(out_.select(fits, out_.op(Op::mul, index, stride), limit), stride);
  }
  if (pointer.offset <= robust_offset_limit) return;
  add(out_.word(pointer.offset), pointer.offset);
  pointer.offset = 0;
}

Pointer Translator::child(Words in, Pointer parent, Value index) {
  const TypeInfo& type = *parent.type;
  if (type.kind == Kind::structure) {
    const auto which = out_.function.constant(index);
    if (!which || *which >= type.length) in.fail("a structure needs a constant index below {}", type.length);
    const Member& member = type.members[*which];
    parent.type = member.type;
    if (parent.base == Base::variable) {
      parent.index += member.first_column;
      return parent;
    }
    if (!parent.natural_layout && !member.offset) in.fail("member {} of the structure has no Offset", *which);
    advance(parent, 1, parent.natural_layout ? member.natural_offset : member.offset.value_or(0));
    parent.access |= member.access;
    if (!parent.natural_layout) parent.matrix = member.matrix;
    return parent;
  }
  if (!type.is_sequence()) in.fail("it has more indices than the type has levels");
  parent.type = type.element;
  if (parent.base == Base::variable) {
    const auto position = out_.function.constant(index);
    parent.offset = parent.offset * type.length + static_cast<std::uint32_t>(position.value_or(0));
    if (parent.address) parent.address = out_.op(Op::mul, parent.address, type.length);
    if (!position) {
      index = out_.resize(index, Type::b32, true);
      parent.address = parent.address ? out_.op(Op::add, parent.address, index) : index;
    }
  } else if (parent.base == Base::descriptor) {
    const Value outer = out_.op(Op::mul, parent.element, descriptor_count(in, type));
    parent.element = out_.op(Op::add, outer, out_.resize(index, Type::b32, true));
  } else if (parent.base == Base::texel) {
    in.fail("a texel can only be used whole, by an atomic");
  } else if (parent.base == Base::buffer_array) {
    parent.base = Base::memory;
    parent.element = out_.resize(index, Type::b32, true);
    // Such an access is undefined only if it runs, as it may not under a specialisation constant.
    if (out_[parent.element].is_placeless())
      parent.element = out_.op(Op::min_u, parent.element, descriptor_count(in, type) - 1);
  } else {
    std::uint32_t stride = parent.natural_layout ? type.element->natural_size : type.array_stride;
    if (!parent.natural_layout && type.kind != Kind::array) {
      const bool crosses_lines = (type.kind == Kind::matrix) != parent.matrix.row_major;
      stride = crosses_lines ? parent.matrix.stride : bytes(stored_type(type));
    }
    if (stride == 0 && !parent.natural_layout) in.fail("the array or matrix has no stride decoration");
    advance(parent, index, stride);
  }
  return parent;
}

void Translator::access_chain(Words in) {
  Pointer result = pointer(in, 3);
  std::uint32_t next = 4;
  if (in.op() == OpPtrAccessChain || in.op() == OpInBoundsPtrAccessChain) {
    const std::uint32_t stride = module_.entry(in, 3).type->array_stride;
    if (result.base != Base::memory || result.space != Space::global)
      in.unsupported("variable pointers are not supported");
    if (stride == 0) in.fail("the type of %{} has no ArrayStride", in[3]);
    advance(result, scalar(in, next++, Kind::integer), stride);
  }
  charge(in, in.size());
  for (; next < in.size(); ++next) result = child(in, result, scalar(in, next, Kind::integer));
  define(in, result);
}

/// Gives the word after the operands.
std::uint32_t Translator::apply_memory_operands(Words in, std::uint32_t index, Pointer& pointer) {
  using enum spv::MemoryAccessMask;
  if (index >= in.size()) return index;
  const std::uint32_t mask = in[index++];
  if (has_bit(mask, Volatile)) pointer.access |= flag::volatile_ | flag::coherent;
  if (has_bit(mask, Aligned)) {
    const std::uint32_t promised = alignment_of(in[index++], 16);
    if (pointer.space == Space::global) {
      // The promise is about the sum, so the part that would spoil it goes into the address.
      const std::uint32_t rest = pointer.offset % promised;
      pointer.address = out_.op(Op::add, pointer.address, rest);
      pointer.offset -= rest;
      pointer.alignment = promised;
    }
  }
  for (const auto scoped : {MakePointerAvailable, MakePointerVisible}) {
    if (has_bit(mask, scoped) && static_cast<spv::Scope>(constant(in, index++)) != spv::Scope::Invocation) {
      pointer.access |= flag::coherent;
    }
  }
  return index;
}

ssa::Instruction Translator::access(Op op, Type type, const Pointer& pointer) const {
  const bool is_constant =
      pointer.space == Space::push_constant || (pointer.space == Space::buffer && pointer.base != Base::texel &&
                                                out_.function.interface.buffers[pointer.index].read_only);
  auto flags = static_cast<std::uint8_t>(pointer.access &
                                         (flag::volatile_ | (pointer.space == Space::shared ? 0 : flag::coherent)));
  if (op == Op::load && is_constant && flags == 0) flags = flag::read_only;
  return {.op = op,
          .type = type,
          .flags = flags,
          .space = pointer.space,
          .alignment = static_cast<std::uint8_t>(alignment_of(pointer.offset, pointer.alignment)),
          .index = pointer.index,
          .immediate = pointer.offset};
}

void Translator::load(Words in, const Pointer& from) {
  const TypeInfo& type = *from.type;
  charge(in, 1);
  if (from.base == Base::descriptor || from.base == Base::texel) in.fail("it cannot read through this pointer");
  if (from.base == Base::helper_status) {
    pool_.push_back(out_.emit({.op = Op::is_helper, .type = Type::b1}));
  } else if (!is_one_access(from)) {
    for (std::uint32_t i = 0; i < type.length && type.scalars != 0; ++i) load(in, child(in, from, out_.word(i)));
  } else if (from.base == Base::variable) {
    pool_.push_back(out_.get(from.index, element_of(from)));
  } else {
    const Type stored = stored_type(type);
    const Value whole =
        out_.emit(access(Op::load, vector_of(stored, type.scalars), from), {from.address, from.element});
    for (std::uint32_t i = 0; i < type.scalars; ++i) {
      const Value part =
          type.scalars == 1 ? whole : out_.emit({.op = Op::extract, .type = stored, .index = i}, {whole});
      pool_.push_back(stored == type.scalar ? part : out_.resize(part, type.scalar));
    }
  }
}

void Translator::store(Words in, const Pointer& to, std::uint32_t first) {
  const TypeInfo& type = *to.type;
  charge(in, 1);
  if (!type.is_data) in.fail("what it stores to has no fixed size");
  if (to.base == Base::texel || to.base == Base::helper_status) in.fail("it cannot write through this pointer");
  if (to.base == Base::variable && !to.address && type.columns == 1) {
    // Tables are long, and their elements consecutive.
    charge(in, type.scalars);
    for (std::uint32_t i = 0; i < type.scalars; ++i)
      out_.set(to.index, out_.word(to.offset * type.scalars + i), pool_[first + i]);
  } else if (!is_one_access(to)) {
    for (std::uint32_t i = 0; i < type.length && type.scalars != 0; ++i) {
      const Pointer part = child(in, to, out_.word(i));
      store(in, part, first);
      first += part.type->scalars;
    }
  } else if (to.base == Base::variable) {
    out_.set(to.index, element_of(to), pool_[first]);
  } else {
    const Type stored = stored_type(type);
    Components parts;
    for (std::uint32_t i = 0; i < type.scalars; ++i) parts.push(out_.resize(pool_[first + i], stored));
    const Value data = parts.count == 1
                           ? parts[0]
                           : out_.emit({.op = Op::construct, .type = vector_of(stored, parts.count)}, parts.span());
    out_.emit(access(Op::store, Type::none, to), {to.address, to.element, data});
  }
}

void Translator::store_undefined(Words in, const Pointer& to) {
  const std::uint32_t first = pool_size();
  push_filler(*to.type, true);
  store(in, to, first);
  pool_.resize(first);
}

void Translator::array_length(Words in) {
  const Pointer block = pointer(in, 3);
  if (block.base != Base::memory || block.space != Space::buffer) in.fail("%{} must point to a buffer", in[3]);
  const Pointer array = child(in, block, out_.word(in[4]));
  if (array.type->kind != Kind::array || array.type->array_stride == 0)
    in.fail("the member must be an array with a stride");
  const Value size = out_.emit({.op = Op::buffer_size, .type = Type::b32, .index = array.index}, {array.element});
  const Value available = out_.op(Op::sub, out_.op(Op::max_u, size, array.offset), array.offset);
  define(in, out_.op(Op::div_u, available, array.type->array_stride));
}

}  // namespace gpuir::spirv::detail
