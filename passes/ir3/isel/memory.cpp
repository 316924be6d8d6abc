// Loads, stores, atomics, fences and barriers. After `prepare` an access is one to four aligned words, a half or a
// byte.
//
// A buffer is reached through its descriptor where an instruction for that exists, and otherwise through its address.
#include <bit>
#include <optional>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

/// 32 bits and a constant, whose sum does not wrap.
struct Offset {
  Operand variable;
  std::uint32_t constant = 0;

  /// The same sum with a constant of at most `largest`, which is all ones. Neighbours share the rest.
  Offset fitted(Emitter& out, std::uint32_t largest) const {
    if (variable.is_constant()) {
      const std::uint32_t sum = variable.bits() + constant;
      return {immediate(sum & ~largest), sum & largest};
    }
    if (constant <= largest) return *this;
    return {out.reused(Opcode::add_u, variable, immediate(constant & ~largest)), constant & largest};
  }
};

/// The word `offset` further on from const `first`.
Operand indexed_const(Emitter& out, std::uint32_t first, Offset offset) {
  constexpr std::uint32_t largest_relative = 511;
  offset.constant += first;
  if (offset.variable.is_constant()) return const_operand(offset.variable.bits() + offset.constant);
  const auto [variable, constant] = offset.fitted(out, largest_relative);
  const Operand index = out.convert(variable, Type::u32, Type::u16);
  return out.emit(Opcode::p_indexed_const, {out.fresh(full_class())}, {index, immediate(constant)}).definition(0);
}

Operand buffer_property(Selection& s, ConstRange::Kind kind, std::uint32_t buffer, ssa::Value element, unsigned word) {
  const std::uint32_t words = kind == ConstRange::Kind::buffer_address ? 2 : 1;
  const std::uint32_t length = s.function.interface.buffers[buffer].array_size;
  Operand index = s.word(element);
  if (index.is_constant() || length == 1) {
    index = immediate(index.is_constant() ? std::min(index.bits(), length - 1) * words : 0);
  } else if (words == 2) {
    index = s.reused(Opcode::shl_b, index, immediate(1));
  }
  return indexed_const(s, s.driver_consts(kind, words * length, buffer), {index, word});
}

class Access {
 public:
  Access(Selection& s, ssa::Value value)
      : s_(s),
        value_(value),
        access_(s.function[value]),
        args_(s.function.operands(value)),
        type_(access_.op == ssa::Op::store ? s.function.type(args_[2]) : access_.type),
        address_(args_[0]),
        added_(access_.immediate) {}

  void select() {
    if (is_atomic() && (type_ != ssa::Type::b32 || !atomic_of(access_))) {
      return s_.refuse(value_, "it has only 32-bit atomics, not " + std::to_string(ssa::bits(type_)) + "-bit ones");
    }
    if (access_.space != ssa::Space::global) peel_constant();
    switch (access_.space) {
      case ssa::Space::push_constant: return from_push_constants();
      case ssa::Space::shared: return by_offset(Opcode::ldl, Opcode::stl);
      case ssa::Space::private_: return by_offset(Opcode::ldp, Opcode::stp);
      case ssa::Space::buffer: return in_buffer();
      case ssa::Space::constant: {
        const std::uint32_t first = s_.driver_consts(ConstRange::Kind::constant_data_address, 2);
        return by_pointer(const_operand(first), const_operand(first + 1), {s_.word(address_), added_});
      }
      case ssa::Space::global: return by_pointer(s_.word(address_), s_.word(address_, 1), {immediate(0), added_});
    }
  }

 private:
  bool is_atomic() const { return access_.op == ssa::Op::atomic || access_.op == ssa::Op::compare_swap; }

  /// The limit on workgroups shows more sums not to wrap than `prepare` could.
  void peel_constant() {
    const ssa::Instruction& sum = s_.function[address_];
    const auto constant = sum.op == ssa::Op::add ? s_.function.constant(sum.args[1]) : std::nullopt;
    if (!constant || s_.range(sum.args[0]).max + *constant + added_ > UINT32_MAX) return;
    address_ = sum.args[0];
    added_ += static_cast<std::uint32_t>(*constant);
  }

  /// The address in units of 2^`shift` bytes, rounded down.
  Offset in_units(unsigned shift) {
    const Operand bytes = s_.word(address_);
    if (bytes.is_constant()) return {immediate(0), (bytes.bits() + added_) >> shift};
    if (std::countr_zero(s_.range(address_).possible) < static_cast<int>(shift) && added_ % (1U << shift) != 0) {
      return {s_.reused(Opcode::shr_b, s_.reused(Opcode::add_u, bytes, immediate(added_)), immediate(shift))};
    }
    return {scaled_down(shift), added_ >> shift};
  }

  // An index that was scaled to bytes lost its top bits, unless it is known to have none.
  Operand scaled_down(unsigned shift) {
    const ssa::Instruction& sum = s_.function[address_];
    const auto addend = sum.op == ssa::Op::add ? s_.function.constant(sum.args[1]) : std::nullopt;
    const ssa::Instruction& scaling = addend ? s_.function[sum.args[0]] : sum;
    const auto count = scaling.op == ssa::Op::shl ? s_.function.constant(scaling.args[1]) : std::nullopt;
    if (count >= shift && count < 32U) {
      Operand index = s_.word(scaling.args[0]);
      if (!addend && s_.range(scaling.args[0]).fits(static_cast<unsigned>(32 - *count))) {
        return count == shift ? index
                              : s_.reused(Opcode::shl_b, index, immediate(static_cast<unsigned>(*count) - shift));
      }
      if (count == shift) {
        if (addend) {
          const std::int32_t elements = static_cast<std::int32_t>(*addend) >> shift;
          index = s_.reused(Opcode::add_u, index, immediate(static_cast<std::uint32_t>(elements)));
        }
        return s_.reused(Opcode::and_b, index, immediate(UINT32_MAX >> shift));
      }
    }
    return s_.reused(Opcode::shr_b, s_.word(address_), immediate(shift));
  }

  Operand new_result() { return s_.fresh(is_narrow(type_) ? half_class() : full_class(word_count(type_))); }

  /// What a store writes, or the value and then what a `compare_swap` expects.
  Operand data() {
    if (access_.op == ssa::Op::compare_swap) return s_.vector(std::array{s_.word(args_[2]), s_.word(args_[3])});
    return s_.vector(std::span{s_.words(args_[2])}.first(word_count(type_)));
  }

  void finish(Instruction& instruction, std::uint32_t offset = 0) {
    Fields& fields = instruction.fields;
    fields.type = type_ == ssa::Type::b8 ? Type::u8 : type_ == ssa::Type::b16 ? Type::u16 : Type::u32;
    fields.count = static_cast<std::uint16_t>(ssa::components(type_));
    fields.offset = static_cast<std::int16_t>(offset);
    if (is_atomic()) fields.atomic = *atomic_of(access_);
    if (is_signed_atomic(access_)) fields.type = Type::s32;
    const bool is_volatile = (access_.flags & ssa::flag::volatile_) != 0;
    if ((access_.flags & ssa::flag::read_only) != 0 && !is_volatile) instruction.promises = promise::read_only;
    if (instruction.definition_count == 0) return;
    // It keeps the load, and later accesses behind it.
    if (is_volatile) s_.emit(Opcode::p_use, {}, {instruction.definition(0)});
    s_.define(value_, s_.split(instruction.definition(0)));
  }

  void from_push_constants() {
    const std::uint32_t size = (s_.function.interface.push_constant_bytes + 3) / 4;
    const Offset offset = in_units(2);
    Words words;
    for (unsigned i = 0; i < word_count(type_); ++i) {
      const Offset word{offset.variable, offset.constant + i};
      words[i] = word.constant < size
                     ? indexed_const(s_, s_.driver_consts(ConstRange::Kind::push_constants, size), word)
                     : immediate(0);
    }
    s_.define(value_, words);
  }

  void by_offset(Opcode load, Opcode store) {
    if (is_atomic() && load != Opcode::ldl) return s_.refuse(value_, "it has no atomics in private memory");
    const auto [variable, constant] =
        Offset{s_.word(address_), added_}.fitted(s_, is_atomic() ? 0 : largest_byte_offset);
    const Operand address = s_.in_register(variable);
    if (access_.op == ssa::Op::load) return finish(s_.emit(load, {new_result()}, {address}), constant);
    if (access_.op == ssa::Op::store) return finish(s_.emit(store, {}, {address, data()}), constant);
    finish(s_.emit(Opcode::atomic_l, {new_result()}, {address, data()}));
  }

  void by_pointer(Operand low, Operand high, Offset offset) {
    const auto [variable, constant] = offset.fitted(s_, is_atomic() ? 0 : largest_byte_offset);
    if (variable != immediate(0)) {
      low = s_.reused(Opcode::add_u, low, variable);
      // Its default condition is `lt`, which gives the carry.
      high = s_.reused(Opcode::add_u, high, s_.reused(Opcode::cmps_u, low, variable));
    }
    const Operand address = s_.pointer(low, high);
    if (access_.op == ssa::Op::load) return finish(s_.emit(Opcode::ldg, {new_result()}, {address}), constant);
    if (access_.op == ssa::Op::store) return finish(s_.emit(Opcode::stg, {}, {address, data()}), constant);
    finish(s_.emit(Opcode::atomic_g, {new_result()}, {address, data()}));
  }

  void in_buffer() {
    if (s_.function.interface.buffers[access_.index].uniform) {
      if (const std::optional<unsigned> component = component_in_vec4()) return in_uniform_buffer(*component);
    } else if (!is_narrow(type_) || (type_ == ssa::Type::b16 && s_.has(Feature::buffers16))) {
      return in_storage_buffer();
    }
    const Operand low = buffer_property(s_, ConstRange::Kind::buffer_address, access_.index, args_[1], 0);
    const Operand high = buffer_property(s_, ConstRange::Kind::buffer_address, access_.index, args_[1], 1);
    by_pointer(low, high, {s_.word(address_), added_});
  }

  /// Where a load of words starts in a vec4, if that is known and it stays inside.
  std::optional<unsigned> component_in_vec4() {
    if (access_.op != ssa::Op::load || is_narrow(type_)) return std::nullopt;
    if (access_.alignment >= 16) return 0;
    const std::optional<std::uint64_t> constant = s_.function.constant(address_);
    if (!constant && s_.range(address_).possible % 16 != 0) return std::nullopt;
    const auto component = static_cast<unsigned>((constant.value_or(0) + added_) % 16 / 4);
    return component + ssa::components(type_) <= 4 ? std::optional{component} : std::nullopt;
  }

  void in_uniform_buffer(unsigned component) {
    const Operand row = s_.small_or_in_register(in_units(4).fitted(s_, 0).variable);
    const Descriptor descriptor{s_, access_.index, args_[1]};
    Instruction& load = descriptor.describe(s_.emit(Opcode::ldc, {new_result()}, {row, descriptor.operand(s_, false)}));
    load.fields.component = static_cast<std::uint8_t>(component);
    finish(load);
  }

  void in_storage_buffer() {
    const std::uint32_t largest_offset = s_.has(Feature::buffer_offsets) && !is_atomic() ? 127 : 0;
    const auto [variable, constant] = in_units(is_narrow(type_) ? 1 : 2).fitted(s_, largest_offset);
    const Operand where = s_.in_register(variable);
    const Descriptor descriptor{s_, access_.index, args_[1]};
    const Operand index = descriptor.operand(s_, is_atomic());
    if (access_.op == ssa::Op::load) {
      return finish(descriptor.describe(s_.emit(Opcode::ldib_b, {new_result()}, {where, index})), constant);
    }
    if (access_.op == ssa::Op::store) {
      return finish(descriptor.describe(s_.emit(Opcode::stib_b, {}, {data(), where, index})), constant);
    }
    const Words words{Operand::undefined(full_class()), s_.word(args_[2]), s_.word(args_.back())};
    const Operand vector = s_.vector(std::span{words}.first(args_.size() - 1));
    finish(descriptor.describe(s_.emit(Opcode::atomic_b, {s_.fresh(vector.register_class())}, {vector, where, index})));
  }

  Selection& s_;
  ssa::Value value_;
  const ssa::Instruction& access_;
  std::span<const ssa::Value> args_;
  ssa::Type type_;
  ssa::Value address_;
  std::uint32_t added_;
};

void select_fence(Selection& s, const ssa::Instruction& fence) {
  const auto has = [&](std::uint8_t flag) { return (fence.flags & flag) != 0; };
  if (!has(ssa::flag::orders_global)) return fence_local(s);
  const bool invalidates = s.has(Feature::ccinv) && has(ssa::flag::acquire) && fence.reach() == ssa::Reach::device;
  if (invalidates && has(ssa::flag::orders_shared)) fence_local(s);
  Fields& fields = s.emit(Opcode::fence, {}, {}).fields;
  fields.global = fields.writes = true;
  fields.local = fields.reads = !invalidates;
  if (invalidates) s.emit(Opcode::ccinv, {}, {});
}

void select_barrier(Selection& s) {
  const auto [x, y, z] = s.function.interface.workgroup_size;
  if (x * y * z > subgroup_size) {
    s.emit(Opcode::bar, {}, {}).fields.global = true;
  } else {
    // One wave has nothing to wait for, but accesses must not move across.
    s.emit(Opcode::p_use, {}, {});
  }
}

}  // namespace

std::optional<Atomic> atomic_of(const ssa::Instruction& instruction) {
  if (instruction.op == ssa::Op::compare_swap || instruction.op == ssa::Op::image_swap) return Atomic::cmpxchg;
  switch (instruction.combine()) {
    case ssa::Combine::add: return Atomic::add;
    case ssa::Combine::min_u:
    case ssa::Combine::min_s: return Atomic::min;
    case ssa::Combine::max_u:
    case ssa::Combine::max_s: return Atomic::max;
    case ssa::Combine::and_: return Atomic::bit_and;
    case ssa::Combine::or_: return Atomic::bit_or;
    case ssa::Combine::xor_: return Atomic::bit_xor;
    case ssa::Combine::exchange: return Atomic::xchg;
    default: return std::nullopt;
  }
}

bool is_signed_atomic(const ssa::Instruction& instruction) {
  return (instruction.op == ssa::Op::atomic || instruction.op == ssa::Op::image_atomic) &&
         (instruction.combine() == ssa::Combine::min_s || instruction.combine() == ssa::Combine::max_s);
}

std::array<std::uint32_t, 2> shuffle_area(const ssa::Interface& interface) {
  const auto [x, y, z] = interface.workgroup_size;
  const std::uint32_t first = (interface.shared_bytes + 3) / 4 * 4;
  return {first, first + (x * y * z + subgroup_size - 1) / subgroup_size * subgroup_size * 4};
}

Operand load_local(Selection& s, Operand address, std::uint32_t offset) {
  const auto [variable, constant] = Offset{address, offset}.fitted(s, largest_byte_offset);
  Instruction& load = s.emit(Opcode::ldl, {s.fresh(full_class())}, {s.in_register(variable)});
  load.fields.offset = static_cast<std::int16_t>(constant);
  return load.definition(0);
}

void store_local(Selection& s, Operand address, std::uint32_t offset, Operand data) {
  const auto [variable, constant] = Offset{address, offset}.fitted(s, largest_byte_offset);
  s.emit(Opcode::stl, {}, {s.in_register(variable), data}).fields.offset = static_cast<std::int16_t>(constant);
}

void fence_local(Selection& s) {
  Fields& fields = s.emit(Opcode::fence, {}, {}).fields;
  fields.reads = fields.writes = true;
}

bool select_memory(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  switch (instruction.op) {
    case ssa::Op::load:
    case ssa::Op::store:
    case ssa::Op::atomic:
    case ssa::Op::compare_swap: Access{s, value}.select(); break;
    case ssa::Op::buffer_size:
      s.define(value, buffer_property(s, ConstRange::Kind::buffer_size, instruction.index, instruction.args[0], 0));
      break;
    case ssa::Op::fence: select_fence(s, instruction); break;
    case ssa::Op::barrier: select_barrier(s); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
