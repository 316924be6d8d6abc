// Atomics, fences and barriers.
#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;
using ssa::Combine;
using ssa::Space;
using Base = Pointer::Base;
namespace flag = ssa::flag;

std::optional<Combine> atomic_operation(spv::Op op) {
  switch (op) {
    case OpAtomicExchange: return Combine::exchange;
    case OpAtomicIIncrement:
    case OpAtomicIDecrement:
    case OpAtomicIAdd:
    case OpAtomicISub: return Combine::add;
    case OpAtomicSMin: return Combine::min_s;
    case OpAtomicUMin: return Combine::min_u;
    case OpAtomicSMax: return Combine::max_s;
    case OpAtomicUMax: return Combine::max_u;
    case OpAtomicAnd: return Combine::and_;
    case OpAtomicOr: return Combine::or_;
    case OpAtomicXor: return Combine::xor_;
    case OpAtomicFAddEXT: return Combine::fadd;
    case OpAtomicFMinEXT: return Combine::fmin;
    case OpAtomicFMaxEXT: return Combine::fmax;
    default: return std::nullopt;
  }
}

}  // namespace

/// An atomic is relaxed; its ordering is a fence on either side.
void Translator::atomic(Words in) {
  const spv::Op op = in.op();
  const std::uint32_t first = op == OpAtomicStore ? 1 : 3;
  Pointer target = pointer(in, first);
  const TypeInfo& type = *target.type;
  if ((target.base != Base::memory && target.base != Base::texel) ||
      (type.kind != Kind::integer && type.kind != Kind::real)) {
    in.fail("%{} must point to a number in a buffer or an image, or in shared or global memory", in[first]);
  }
  const bool is_float_operation = op > OpAtomicXor;
  if (op > OpAtomicExchange && is_float_operation != (type.kind == Kind::real)) in.fail("it cannot work on this type");
  const std::uint64_t scope = constant(in, first + 1);
  const std::uint64_t semantics = constant(in, first + 2);
  const auto data = [&](std::uint32_t index) { return operand(in, index, type)[0]; };
  const bool only_moves = op == OpAtomicLoad || op == OpAtomicStore;
  target.access = only_moves ? flag::coherent | flag::volatile_ : 0;
  ssa::Instruction instruction = access(Op::atomic, type.scalar, target);
  instruction.alignment = static_cast<std::uint8_t>(bytes(type.scalar));
  // The ordering covers the atomic's own kind of memory too.
  const auto own_memory =
      static_cast<std::uint32_t>(target.space == Space::shared ? spv::MemorySemanticsMask::WorkgroupMemory
                                                               : spv::MemorySemanticsMask::UniformMemory);
  const auto emit = [&](Value value = {}, Value expected = {}) {
    if (target.base == Base::texel) return access_texel(in, target, instruction, value, expected);
    const std::array operands{target.address, target.element, value, expected};
    return out_.emit(instruction, std::span{operands}.first(expected ? 4 : value ? 3 : 2));
  };
  if (op != OpAtomicLoad) fence(scope, semantics | own_memory, flag::release);
  if (op == OpAtomicStore) {
    instruction.op = Op::store;
    instruction.type = Type::none;
    emit(data(4));
    return;
  }
  if (op == OpAtomicLoad) {
    instruction.op = Op::load;
    define(in, emit());
  } else if (const auto combine = atomic_operation(op)) {
    const bool is_step = op == OpAtomicIIncrement || op == OpAtomicIDecrement;
    Value value = is_step ? out_.constant(type.scalar, 1) : data(6);
    if (op == OpAtomicIDecrement || op == OpAtomicISub) value = out_.negate(value);
    instruction.variant = static_cast<std::uint8_t>(*combine);
    define(in, emit(value));
  } else {
    instruction.op = Op::compare_swap;
    define(in, emit(data(7), data(8)));
  }
  fence(scope, semantics | own_memory, flag::acquire);
}

/// Emits those of `directions` that the semantics ask for.
void Translator::fence(std::uint64_t scope, std::uint64_t semantics, std::uint8_t directions) {
  using enum spv::MemorySemanticsMask;
  const std::uint8_t order =
      (has_bit(semantics, Acquire | AcquireRelease | SequentiallyConsistent) ? flag::acquire : 0) |
      (has_bit(semantics, Release | AcquireRelease | SequentiallyConsistent) ? flag::release : 0);
  const std::uint8_t memory =
      (has_bit(semantics, WorkgroupMemory) ? flag::orders_shared : 0) |
      (has_bit(semantics, UniformMemory | CrossWorkgroupMemory | ImageMemory) ? flag::orders_global : 0);
  const auto within = static_cast<spv::Scope>(scope);
  if ((order & directions) == 0 || memory == 0 || within == spv::Scope::Invocation) return;
  ssa::Reach reach = ssa::Reach::device;
  if (within == spv::Scope::Workgroup || memory == flag::orders_shared) reach = ssa::Reach::workgroup;
  if (within == spv::Scope::Subgroup) reach = ssa::Reach::subgroup;
  out_.emit({.op = Op::fence,
             .flags = static_cast<std::uint8_t>((order & directions) | memory),
             .variant = static_cast<std::uint8_t>(reach)});
}

void Translator::barrier(Words in) {
  using enum spv::MemorySemanticsMask;
  if (in.op() == OpMemoryBarrier) return fence(constant(in, 1), constant(in, 2), flag::acquire | flag::release);
  const auto waits_for = static_cast<spv::Scope>(constant(in, 1));
  std::uint64_t scope = constant(in, 2);
  std::uint64_t semantics = constant(in, 3);
  if (waits_for == spv::Scope::Subgroup) return fence(scope, semantics, flag::acquire | flag::release);
  if (waits_for != spv::Scope::Workgroup) in.fail("a barrier must be for a subgroup or a workgroup");
  if (semantics == 0) {
    // Old releases of glslang write this for GLSL's barrier(), which orders shared memory.
    scope = static_cast<std::uint32_t>(spv::Scope::Workgroup);
    semantics = static_cast<std::uint32_t>(AcquireRelease | WorkgroupMemory);
  }
  workgroup_barrier(scope, semantics);
}

void Translator::workgroup_barrier(std::uint64_t scope, std::uint64_t semantics) {
  fence(scope, semantics, flag::release);
  out_.emit({.op = Op::barrier});
  fence(scope, semantics, flag::acquire);
}

}  // namespace gpuir::spirv::detail
