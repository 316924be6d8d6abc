// The hardware's own operations, for a driver that lowers a stage itself. op.hpp says what each does.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/ssa/builder.hpp"

namespace gpuir::ssa {

struct RingAddress {
  std::array<U32, 4> descriptor{};
  U32 index{};  ///< This and the two offsets may be left out.
  U32 lane_offset{};
  U32 uniform_offset{};
  std::uint32_t bytes = 0;  ///< Added to the offsets.
  std::uint8_t flags = 0;   ///< Those of a memory access.
};

struct Ray {
  F32 extent{};
  std::array<F32, 3> origin{};
  std::array<F32, 3> direction{};
  std::array<F32, 3> inverse_direction{};
};

/// The lane operations and `intersect_ray` serve any stage, and the others `Stage::driver`.
class Driver {
  using Word = Operand<std::uint32_t>;

 public:
  explicit Driver(Builder& builder) : out_(&builder.out_) {}

  U32 masked_swizzle(Word value, std::uint32_t pattern) const { return word(Op::masked_swizzle, pattern, value); }
  U32 write_lane(Word old, Word value, Word lane) const { return word(Op::write_lane, 0, old, value, lane); }
  U32 mbcnt(Operand<std::uint64_t> mask, Word addend) const { return word(Op::mbcnt, 0, mask, addend); }
  U32 byte_permute(Word high, Word low, Word selector) const { return word(Op::byte_permute, 0, high, low, selector); }
  U32 permlane16(Word value, Word low, Word high) const { return word(Op::permlane16, 0, value, low, high); }
  U32 permlanex16(Word value, Word low, Word high) const { return word(Op::permlanex16, 0, value, low, high); }

  std::array<U32, 4> intersect_ray(const std::array<U32, 4>& descriptor, U64 node, const Ray& ray) const {
    std::vector<detail::Handle> operands = handles(descriptor);
    operands.insert(operands.end(), {node.handle(), ray.extent.handle()});
    for (const std::array<F32, 3>& vector : {ray.origin, ray.direction, ray.inverse_direction}) {
      for (const F32& component : vector) operands.push_back(component.handle());
    }
    return split<4>(out_->record({.op = Op::intersect_ray, .type = vector_of(Type::b32, 4)}, operands));
  }

  U32 input_sgpr(std::uint32_t number) const { return word(Op::input_sgpr, number); }
  U32 input_vgpr(std::uint32_t number) const { return word(Op::input_vgpr, number); }
  F32 tess_u() const { return bit_cast<F32>(system_value(SystemValue::tess_u)); }
  F32 tess_v() const { return bit_cast<F32>(system_value(SystemValue::tess_v)); }
  U32 patch_id() const { return system_value(SystemValue::patch_id); }
  Bool lanes_below(Word count) const {
    return Bool{out_->record({.op = Op::lanes_below, .type = Type::b1}, {count.handle})};
  }

  void allocate_outputs(Word vertices, Word primitives) const {
    out_->record({.op = Op::allocate_outputs}, {vertices.handle, primitives.handle});
  }
  /// A channel that was given no value is off.
  void export_(std::uint32_t target, const std::array<U32, 4>& channels, bool done = false) const {
    Instruction instruction{.op = Op::export_, .index = target, .immediate = done ? 1U : 0U};
    std::array<detail::Handle, 4> operands;
    for (unsigned i = 0; i < 4; ++i) {
      operands[i] = or_zero(channels[i]);
      if (channels[i].handle().is_given()) instruction.variant |= static_cast<std::uint8_t>(1U << i);
    }
    out_->record(instruction, operands);
  }

  void emit_vertex(Word wave_id, std::uint32_t stream = 0) const { message(Op::emit_vertex, wave_id, stream); }
  void end_primitive(Word wave_id, std::uint32_t stream = 0) const { message(Op::end_primitive, wave_id, stream); }
  void geometry_done(Word wave_id) const { message(Op::geometry_done, wave_id, 0); }
  U32 gds_add(Word address, Word value, Word window) const { return word(Op::gds_add, 0, address, value, window); }

  template <unsigned count>
    requires(count >= 1 && count <= 4)
  std::array<U32, count> ring_load(const RingAddress& address) const {
    return split<count>(ring(Op::ring_load, vector_of(Type::b32, count), address, {}));
  }
  void ring_store(const RingAddress& address, std::span<const U32> words) const {
    if (words.empty() || words.size() > 4) return out_->misuse("a ring store has from one to four words");
    ring(Op::ring_store, Type::none, address, out_->join(Type::b32, handles(words)));
  }

 private:
  static detail::Handle or_zero(const U32& value) {
    return value.handle().is_given() ? value.handle() : Word{0}.handle;
  }

  static std::vector<detail::Handle> handles(std::span<const U32> words) {
    std::vector<detail::Handle> all;
    all.reserve(words.size());
    for (const U32& value : words) all.push_back(value.handle());
    return all;
  }

  template <class... Operands>
  U32 word(Op op, std::uint32_t index, Operands... operands) const {
    return U32{out_->record({.op = op, .type = Type::b32, .index = index},
                            std::initializer_list<detail::Handle>{operands.handle...})};
  }
  U32 system_value(SystemValue which) const { return word(Op::system_value, static_cast<std::uint32_t>(which)); }
  void message(Op op, Word wave_id, std::uint32_t stream) const {
    out_->record({.op = op, .index = stream}, {wave_id.handle});
  }

  template <unsigned count>
  std::array<U32, count> split(const detail::Handle& vector) const {
    std::array<U32, count> words;
    for (unsigned i = 0; i < count; ++i) words[i] = U32{out_->extract(Type::b32, vector, i)};
    return words;
  }

  detail::Handle ring(Op op, Type type, const RingAddress& address, const detail::Handle& data) const {
    std::vector<detail::Handle> operands = handles(address.descriptor);
    operands.insert(operands.end(),
                    {or_zero(address.index), or_zero(address.lane_offset), or_zero(address.uniform_offset)});
    if (op == Op::ring_store) operands.push_back(data);
    const std::uint32_t is_indexed = address.index.handle().is_given() ? 1 : 0;
    return out_->record(
        {.op = op, .type = type, .flags = address.flags, .index = is_indexed, .immediate = address.bytes}, operands);
  }

  detail::Recorder* out_;
};

}  // namespace gpuir::ssa
