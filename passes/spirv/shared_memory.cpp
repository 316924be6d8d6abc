// Where shared variables lie, and their initial values.
#include <algorithm>
#include <bit>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {

void Translator::declare_shared(Words in, Pointer& pointer) {
  const bool is_initialized = in.size() > 4;
  if (is_initialized &&
      module_.at(module_.entry(in, 4, Role::value, "a constant").defined_at).op() != spv::Op::OpConstantNull) {
    in.fail("the initial value of shared memory must be an OpConstantNull");
  }
  pointer.space = ssa::Space::shared;
  pointer.base = is_initialized ? Pointer::Base::unplaced_zeros : Pointer::Base::unplaced;
}

/// Blocks have an explicit layout, and all start at 0.
void Translator::place_shared(Words in, Pointer& pointer) {
  const TypeInfo& type = *pointer.type;
  if (!type.is_data) in.fail("a shared variable needs a fixed size");
  std::uint32_t& used = out_.function.interface.shared_bytes;
  const std::uint32_t size = type.is_block ? explicit_size(in, type, {}) : type.natural_size;
  const std::uint32_t alignment = std::max(type.natural_alignment, std::clamp(std::bit_floor(size), 4U, 16U));
  const bool is_zeroed = pointer.base == Pointer::Base::unplaced_zeros;
  pointer.base = Pointer::Base::memory;
  pointer.natural_layout = !type.is_block;
  pointer.offset = type.is_block ? 0 : align_up(used, alignment);
  used = std::max(used, pointer.offset + size);
  if (used > ssa::limits::memory_bytes) in.exceeded("shared variables need more than 64 MiB");
  if (!is_zeroed) return;
  used = align_up(used, 4);
  zeroed_ = {std::min(zeroed_.begin, pointer.offset), std::max(zeroed_.end, align_up(pointer.offset + size, 4))};
}

/// The invocations take the words in turn, then wait for one another.
void Translator::clear_shared(Words entry, SharedRange range) {
  using enum spv::MemorySemanticsMask;
  out_.place = 4 * entry.position();
  const auto [x, y, z] = out_.function.interface.workgroup_size;
  const auto cursor = static_cast<std::uint32_t>(out_.function.variables.size());
  out_.function.variables.push_back({Type::b32, 1});
  const Value first = out_.op(Op::mul, workgroup_built_in(spv::BuiltIn::LocalInvocationIndex)[0], 4);
  out_.set(cursor, out_.word(0), first);

  const ssa::ConstructId each_word = out_.begin(Op::loop);
  const Value at = out_.get(cursor, out_.word(0));
  out_.begin(Op::if_, ssa::Hint::none, out_.op(Op::le_u, out_.word(range.end - range.begin), at));
  out_.break_to(each_word);
  out_.end();
  const Pointer start{.space = ssa::Space::shared, .offset = range.begin, .alignment = 4};
  out_.emit(access(Op::store, Type::none, start), {at, out_.word(0), out_.word(0)});
  out_.set(cursor, out_.word(0), out_.op(Op::add, at, 4 * x * y * z));
  out_.end();

  workgroup_barrier(static_cast<std::uint32_t>(spv::Scope::Workgroup),
                    static_cast<std::uint32_t>(AcquireRelease | WorkgroupMemory));
}

}  // namespace gpuir::spirv::detail
