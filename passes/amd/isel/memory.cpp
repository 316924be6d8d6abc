#include "gpuir/passes/amd/isel/memory.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/isel/memory_opcodes.hpp"

namespace gpuir::amd::detail {
namespace {

using ssa::Op;
using ssa::Space;

class MemorySelector {
 public:
  MemorySelector(Selection& s, Inputs& inputs, ssa::Value value)
      : s_(s), inputs_(inputs), value_(value), instruction_(s.function[value]), operands_(s.function.operands(value)) {}

  void run() {
    if (instruction_.op == Op::buffer_size) return s_.define(value_, buffer_size(operands_[0]));
    if (is_checked() && s_.divergent[operands_[1]]) {
      return s_.refuse(value_, "the function was not prepared for robust access");
    }
    if (inputs_.select_push_constant(value_)) return;
    if (instruction_.op == Op::load) return can_load_scalar() ? load_scalars() : load_vectors();
    if (instruction_.op == Op::store) return store();
    atomic();
  }

 private:
  bool is_checked() const { return s_.options.robust && instruction_.space == Space::buffer; }
  // Without GLOBAL instructions, a descriptor saves a 64-bit sum for each access.
  bool uses_descriptor() const {
    if (instruction_.space != Space::buffer) return false;
    return is_checked() || ((s_.is_shader() || !s_.target().has(Feature::global)) && !s_.divergent[operands_[1]]);
  }
  bool has(std::uint8_t flags) const { return (instruction_.flags & flags) != 0; }

  /// Where the arguments or the descriptor of one element of the instruction's buffer are. Both have the pointer
  /// first, and then the size.
  Address element_address(ssa::Value element, std::uint32_t field) {
    const Operand index = s_.divergent[element] ? s_.word(element) : s_.as_scalar(s_.word(element));
    if (s_.is_shader()) {
      const ssa::Buffer& buffer = s_.function.interface.buffers[instruction_.index];
      Address entry = inputs_.table_entry(DescriptorPlace::Kind::buffer, buffer.set, buffer.binding, index);
      entry.immediate += field;
      return entry;
    }
    const std::uint32_t start = inputs_.buffer_offset(instruction_.index) + field;
    const Operand shift = Operand::constant(std::countr_zero(Inputs::buffer_stride));
    return {inputs_.arguments(), binary(s_, Op::shl, index, shift), start};
  }

  Operand buffer_size(ssa::Value element) {
    if (s_.is_shader()) return load_argument(element, Inputs::size_offset, 1);
    const std::optional<std::uint32_t> slot = inputs_.buffer_slot(instruction_.index, element);
    return slot ? inputs_.buffer_size(*slot) : load_argument(element, Inputs::size_offset, 1);
  }

  Operand load_argument(ssa::Value element, std::uint32_t field, unsigned dwords) {
    const Address address = element_address(element, field);
    if (!address.offset.is_in(file::vector)) return load_scalar(s_, address, dwords);
    const VectorAccess access = VectorAccess::to_pointer(s_, address, 0);
    return result(access.emit(access.choose(load_opcodes(dwords * 4)), 0, dwords));
  }

  Operand buffer_base_in_table() {
    if (uses_descriptor()) return inputs_.load_fixed(element_address(operands_[1], 0), 4);
    const Words words = s_.words_of(load_argument(operands_[1], 0, 2));
    return s_.join(std::array{words[0], bit_field(s_, words[1], 0, 16, true)});
  }

  Operand buffer_base() {
    if (s_.is_shader()) return buffer_base_in_table();
    if (const std::optional<std::uint32_t> slot = inputs_.buffer_slot(instruction_.index, operands_[1])) {
      return uses_descriptor() ? inputs_.buffer_descriptor(*slot) : inputs_.buffer_pointer(*slot);
    }
    const Operand pointer = load_argument(operands_[1], 0, 2);
    if (!uses_descriptor()) return pointer;
    return make_descriptor(s_, pointer, is_checked() ? buffer_size(operands_[1]) : Operand::constant(UINT32_MAX));
  }

  Address address() {
    const Operand offset = s_.word(operands_[0]);
    const std::uint32_t immediate = instruction_.immediate;
    switch (instruction_.space) {
      case Space::buffer: return {buffer_base(), offset, immediate};
      case Space::push_constant: return {inputs_.arguments(), offset, immediate + inputs_.push_constant_offset()};
      case Space::constant: return {inputs_.constant_address(), offset, immediate};
      case Space::global: return global_address();
      case Space::shared: return shared_address();
      default: return {{}, offset, immediate};
    }
  }

  // From GFX7 on, the hardware's sum wraps as the shader's does.
  Address shared_address() {
    const ssa::Instruction& sum = s_.function[operands_[0]];
    const auto addend = sum.op == Op::add ? s_.function.constant(sum.args[1]) : std::nullopt;
    const auto total = static_cast<std::uint32_t>(addend.value_or(0) + instruction_.immediate);
    constexpr std::uint32_t largest_total = largest_lds_offset - ssa::max_components * 8;
    if (!addend || total > largest_total || s_.target().generation < Generation::gfx7) {
      return {{}, s_.word(operands_[0]), instruction_.immediate};
    }
    return {{}, s_.word(sum.args[0]), total};
  }

  Address global_address() {
    const ssa::Instruction& sum = s_.function[operands_[0]];
    for (unsigned i = 0; sum.op == Op::add && i < 2; ++i) {
      const ssa::Instruction& offset = s_.function[sum.args[i]];
      if (offset.op != Op::zext || s_.divergent[sum.args[1 - i]]) continue;
      // The 32-bit offset may have to take in the immediate.
      if (!s_.range(offset.args[0]).fits(31) || instruction_.immediate > INT32_MAX) continue;
      return {pointer(sum.args[1 - i]), s_.word(sum.args[i]), instruction_.immediate};
    }
    return {pointer(operands_[0]), {}, instruction_.immediate};
  }

  Operand pointer(ssa::Value value) {
    const Operand whole = s_.whole(value);
    if (s_.divergent[value] || whole.is_in(file::scalar)) return whole.is_constant() ? s_.in_sgpr(whole) : whole;
    return s_.join(std::array{s_.as_scalar(s_.word(value, 0)), s_.as_scalar(s_.word(value, 1))});
  }

  VectorAccess access(unsigned bytes) {
    if (instruction_.space == Space::shared) return VectorAccess::to_lds(s_, address(), bytes, inputs_.lds_bound());
    if (instruction_.space == Space::private_) return VectorAccess::to_scratch(s_, address(), bytes);
    return uses_descriptor() ? VectorAccess::to_descriptor(s_, address(), bytes)
                             : VectorAccess::to_pointer(s_, address(), bytes);
  }

  // The scalar cache does not see this kernel's stores.
  bool can_load_scalar() const {
    const Space space = instruction_.space;
    const bool is_constant = space == Space::push_constant || space == Space::constant ||
                             ((space == Space::buffer || space == Space::global) && has(ssa::flag::read_only));
    return is_constant && !has(ssa::flag::coherent | ssa::flag::volatile_) && !s_.divergent[value_] &&
           instruction_.alignment >= 4 && ssa::bytes(instruction_.type) % 4 == 0;
  }

  void load_scalars() {
    Address from = address();
    if (!from.offset.is_none()) from.offset = s_.as_scalar(from.offset);
    const unsigned total = word_count(instruction_.type);
    Words words;
    while (words.size() < total) {
      const unsigned dwords = std::bit_floor(std::min<unsigned>(total - words.size(), 16));
      const Operand piece = load_scalar(s_, from, dwords);
      if (dwords == total) return s_.define(value_, piece);
      append_words(words, piece);
      from.immediate += dwords * 4;
    }
    s_.define(value_, words);
  }

  void append_words(Words& words, const Operand& piece) {
    if (piece.dwords() == 1) return words.push_back(piece);
    for (const Operand& word : s_.split(piece).definitions()) words.push_back(word.value());
  }

  /// The most that one instruction can move at `distance` into an access of `total` bytes.
  unsigned piece_size(const VectorAccess& access, unsigned distance, unsigned total) const {
    const bool any_alignment = access.path() == Path::global && takes_unaligned_words(s_.target());
    const unsigned alignment = any_alignment ? 16 : 1U << std::countr_zero(instruction_.alignment | distance | 16U);
    const unsigned left = total - distance;
    if (alignment < 4 || left < 4) return std::min(alignment, std::bit_floor(left));
    // Scratch behind a descriptor is interleaved between lanes word by word.
    if (instruction_.space == Space::private_ && access.path() == Path::buffer) return 4;
    unsigned size = std::min(left / 4 * 4, access.path() == Path::lds ? alignment : 16);
    while (!moves_at_once(s_.target(), access, size)) size -= 4;
    return size;
  }

  /// No pass moves or pairs an access across a `p_use`.
  void keep_volatile_apart() {
    if (has(ssa::flag::volatile_)) s_.pseudo(Opcode::p_use, 0, 0);
  }

  void load_vectors() {
    const unsigned total = ssa::bytes(instruction_.type);
    const VectorAccess from = access(total);
    Words words;
    for (unsigned distance = 0, size = 0; distance < total; distance += size) {
      size = piece_size(from, distance, total);
      const bool is_signed = size == total && size < 4 && s_.is_sign_extended_later(value_);
      const Opcode opcode = from.choose(is_signed ? signed_load_opcodes(size) : load_opcodes(size));
      keep_volatile_apart();
      Instruction& load = from.emit(opcode, distance, (size + 3) / 4);
      set_cache_policy(load, from);
      if (has(ssa::flag::read_only)) load.promises = promise::read_only;
      if (has(ssa::flag::volatile_)) s_.pseudo(Opcode::p_use, 0, 1).operand(0) = result(load);
      if (size == total && size < 4) s_.mark(value_, is_signed ? Shape::sign_extended : Shape::zero_extended);
      if (size == total) return s_.define(value_, result(load));
      if (distance % 4 == 0) {
        append_words(words, result(load));
      } else {
        words[words.size() - 1] = append_bits(s_, words[words.size() - 1], result(load), distance % 4 * 8);
      }
    }
    s_.define(value_, words);
  }

  void store() {
    const ssa::Value data = operands_[2];
    const unsigned total = ssa::bytes(s_.function.type(data));
    const VectorAccess to = access(total);
    const Words words = s_.words(data);
    for (unsigned distance = 0, size = 0; distance < total; distance += size) {
      size = piece_size(to, distance, total);
      const auto part = std::span<const Operand>{words}.subspan(distance / 4, (size + 3) / 4);
      const Operand piece = distance % 4 == 0
                                ? s_.join(part, file::vector)
                                : s_.in_vgpr(binary(s_, Op::shr_u, part[0], Operand::constant(distance % 4 * 8)));
      keep_volatile_apart();
      set_cache_policy(to.emit(to.choose(store_opcodes(size)), distance, 0, piece), to);
      keep_volatile_apart();
    }
  }

  void atomic() {
    const unsigned dwords = word_count(instruction_.type);
    const bool compares = instruction_.op == Op::compare_swap;
    const VectorAccess at = access(dwords * 4);
    const auto opcodes =
        compares ? compare_swap_opcodes(s_.target(), dwords) : atomic_opcodes(instruction_.combine(), dwords);
    if (!opcodes || ssa::bits(instruction_.type) < 32 || !s_.has(at.choose(*opcodes))) return s_.refuse(value_);
    const Opcode opcode = at.choose(*opcodes);

    Words data = s_.words(operands_[2]);
    Operand second;
    if (compares && at.path() == Path::lds) {
      second = s_.join(s_.words(operands_[3]), file::vector);
    } else if (compares) {
      for (unsigned i = 0; i < dwords; ++i) data.push_back(s_.word(operands_[3], i));
    }
    Operand first = s_.join(data, file::vector);
    if (takes_expected_first(opcode)) std::swap(first, second);

    // A buffer atomic returns its result in its data registers.
    const bool returns = s_.is_read(value_) || at.path() == Path::lds;
    const unsigned result_dwords = !returns ? 0 : at.path() == Path::buffer ? first.dwords() : dwords;
    Instruction& instruction = at.emit(opcode, 0, result_dwords, first, second);
    set_cache_policy(instruction, at);
    if (!returns) return;
    Words old;
    append_words(old, result(instruction));
    s_.define(value_, std::span<const Operand>{old}.first(dwords));
  }

  void set_cache_policy(Instruction& instruction, const VectorAccess& access) const {
    if (access.path() == Path::lds) return;
    const bool is_shared = instruction_.space == Space::buffer || instruction_.space == Space::global;
    (access.path() == Path::buffer ? instruction.fields.buffer.cache : instruction.fields.flat.cache) =
        cache_policy(s_.target(), instruction.opcode, is_shared ? instruction_.flags : 0);
  }

  Selection& s_;
  Inputs& inputs_;
  ssa::Value value_;
  const ssa::Instruction& instruction_;
  std::span<const ssa::Value> operands_;
};

}  // namespace

bool select_memory(Selection& s, Inputs& inputs, ssa::Value value) {
  const ssa::Attributes attributes = ssa::info(s.function[value].op).attributes;
  const bool is_memory = attributes == ssa::Attributes::memory || attributes == ssa::Attributes::atomic ||
                         attributes == ssa::Attributes::buffer;
  if (is_memory) MemorySelector{s, inputs, value}.run();
  return is_memory;
}

}  // namespace gpuir::amd::detail
