// Texel buffers, which the buffer instructions reach by an index.
#include <bit>

#include "gpuir/passes/amd/image/images.hpp"
#include "gpuir/passes/amd/isel/memory_opcodes.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

// GFX8 counts bytes. A texel has a power of two of them, or 12.
Operand texel_count(Selection& s, const Operand& descriptor) {
  const Words words = s.words_of(descriptor);
  if (s.target().generation != Generation::gfx8) return words[2];
  const Operand stride = bit_field(s, words[1], 16, 14, false);
  const Operand count = binary(s, Op::shr_u, words[2], result(s.salu(s_ctz_i32_b32, {stride})));
  const Operand third = divide_by_constant(s, count, 3);
  return result(s.salu(s_cselect_b32, {third, count, result(s.salu(s_cmp_eq_u32, {stride, Operand::constant(12)}))}));
}

Words load_texel(Selection& s, const ssa::Instruction& instruction, const VectorAccess& access) {
  const unsigned bits = ssa::bits(instruction.type);
  const unsigned channels = bits == 64 ? 0b11 : instruction.channels();
  const auto count = static_cast<unsigned>(std::bit_width(channels));
  const bool is_sparse = (instruction.parts() & ssa::image_part::sparse) != 0;
  const unsigned dwords = (bits == 16 ? (count + 1) / 2 : count) + (is_sparse ? 1 : 0);
  Instruction& load = access.emit(format_load_opcode(count, bits == 16), 0, dwords);
  if (is_sparse) load.definition(0) = s.program.add_value(vector_class(dwords));
  load.fields.buffer.tfe = is_sparse;
  load.fields.buffer.cache = cache_policy(s.target(), load.opcode, instruction.flags);
  if (!s.function.interface.images[instruction.index].storage || (instruction.flags & ssa::flag::read_only) != 0)
    load.promises = promise::read_only;

  const Words loaded = s.words_of(result(load));
  Words wanted;
  std::optional<Part> pending;
  for (unsigned i = 0; i < count; ++i) {
    if ((channels >> i & 1) == 0) continue;
    const Part half{loaded[i / 2], i % 2 * 2};
    if (bits != 16) {
      wanted.push_back(loaded[i]);
    } else if (pending) {
      wanted.push_back(join_parts(s, *std::exchange(pending, std::nullopt), 2, half, 2).word);
    } else {
      pending = half;
    }
  }
  if (pending) wanted.push_back(low_bits(s, *pending));
  if (is_sparse) wanted.push_back(loaded[dwords - 1]);
  return wanted;
}

Opcode texel_store_opcode(ssa::Type data) {
  constexpr std::array words{buffer_store_format_x, buffer_store_format_xy, buffer_store_format_xyz,
                             buffer_store_format_xyzw};
  constexpr std::array halves{buffer_store_d16_format_x, buffer_store_d16_format_xy, buffer_store_d16_format_xyz,
                              buffer_store_d16_format_xyzw};
  return ssa::bits(data) == 16 ? halves[ssa::components(data) - 1] : words[word_count(data) - 1];
}

Opcode texel_atomic_opcode(const Target& target, const ssa::Instruction& instruction, const VectorAccess& access) {
  const unsigned dwords = word_count(instruction.type);
  if (instruction.op == Op::image_swap) return access.choose(*compare_swap_opcodes(target, dwords));
  if (dwords == 1 && instruction.combine() == ssa::Combine::fmin) return buffer_atomic_min_f32;
  if (dwords == 1 && instruction.combine() == ssa::Combine::fmax) return buffer_atomic_max_f32;
  const std::optional<ByPath> opcodes = atomic_opcodes(instruction.combine(), dwords);
  return opcodes ? access.choose(*opcodes) : p_use;
}

}  // namespace

std::optional<Words> access_texel_buffer(Selection& s, ssa::Value value, const Operand& descriptor) {
  const ssa::Instruction& instruction = s.function[value];
  if (instruction.op == Op::image_size) return Words{texel_count(s, descriptor)};
  const ssa::ImageOperands in = ssa::image_operands(s.function, instruction);
  const ssa::Value x = in.coordinates[0];
  const Operand index = s.function.type(x) == ssa::Type::b16 ? widen(s, s.part(x), ssa::Numbers::unsigned_) : s.word(x);
  const VectorAccess access = VectorAccess::to_element(s, {descriptor}, index);
  if (instruction.op == Op::image_load) return load_texel(s, instruction, access);

  const bool stores = instruction.op == Op::image_store;
  const Opcode opcode =
      stores ? texel_store_opcode(s.function.type(in.data)) : texel_atomic_opcode(s.target(), instruction, access);
  if (!s.has(opcode)) return std::nullopt;
  const Operand data = s.join(texel_data(s, instruction), file::vector);
  const bool returns = !stores && s.is_read(value);
  Instruction& made = access.emit(opcode, 0, returns ? data.dwords() : 0, data);
  made.fields.buffer.cache = cache_policy(s.target(), opcode, instruction.flags);
  return returns ? s.words_of(result(made)) : Words{};
}

}  // namespace gpuir::amd::detail
