// Where the descriptors of buffers, images and samplers lie, and how an instruction names one.
#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {

// Each set has its own base, but for those beyond the bases that every chip has, which share the last.
std::vector<Binding> bindings_of(const ssa::Interface& interface) {
  using enum Binding::Kind;
  std::array<std::uint32_t, 5> next_index{};
  std::vector<Binding> bindings;
  const auto add = [&](Binding::Kind kind, const auto& resource) {
    const auto base = std::min<std::uint32_t>(resource.set, next_index.size() - 1);
    bindings.push_back({kind, resource.set, resource.binding, resource.array_size, base});
  };
  for (const ssa::Buffer& buffer : interface.buffers) add(buffer.uniform ? uniform_buffer : storage_buffer, buffer);
  for (const ssa::Image& image : interface.images) add(image.storage ? storage_image : sampled_image, image);
  for (const ssa::Sampler& each : interface.samplers) add(sampler, each);
  // Category 5 has only four bits for an index, so what it names comes first.
  for (const bool is_for_textures : {true, false}) {
    for (Binding& binding : bindings) {
      if ((binding.kind == sampled_image || binding.kind == sampler) != is_for_textures) continue;
      binding.index = next_index[binding.base];
      next_index[binding.base] += binding.array_size;
    }
  }
  return bindings;
}

Descriptor::Descriptor(Selection& s, std::size_t binding, ssa::Value element) : is_divergent(s.divergent[element]) {
  const Binding& row = s.program.kernel.bindings[binding];
  base = static_cast<std::uint8_t>(row.base);
  index = row.array_size == 1 ? immediate(0) : s.word(element);
  if (index.is_constant()) {
    index = immediate(index.bits() + row.index);
    is_divergent = false;
  } else if (row.index != 0) {
    index = s.reused(Opcode::add_u, index, immediate(row.index));
  }
}

Operand Descriptor::operand(Emitter& out, bool for_atomic) const {
  return for_atomic ? out.in_register(index) : out.small_or_in_register(index);
}

Instruction& Descriptor::describe(Instruction& instruction) const {
  Fields& fields = instruction.fields;
  fields.bindless = true;
  fields.base = base;
  if (!instruction.operands().back().is_constant()) fields.mode = is_divergent ? Mode::nonuniform : Mode::uniform;
  return instruction;
}

}  // namespace gpuir::ir3::detail
