// The portable SSA IR: one array of instructions in program order, with structured control flow as markers.
// docs/ssa.md describes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/id.hpp"
#include "gpuir/ssa/interface.hpp"
#include "gpuir/ssa/op.hpp"
#include "gpuir/ssa/type.hpp"

namespace gpuir::ssa {

/// An instruction, and its result: a position in `Function::instructions`.
using Value = Id<struct ResultTag>;
using ConstructId = Id<struct ConstructTag>;

namespace limits {
inline constexpr std::uint32_t instructions = 1U << 22U;  ///< After inlining; also bounds the operands of all phis.
inline constexpr std::uint32_t nesting = 1024;
inline constexpr std::uint32_t breaks = 65000;                 ///< To one construct.
inline constexpr std::uint32_t variable_elements = 1U << 22U;  ///< In all variables together.
inline constexpr std::uint32_t workgroup_size = 1024;
inline constexpr std::uint32_t buffers = 4096;            ///< With every array element counted.
inline constexpr std::uint32_t images = 4096;             ///< Likewise, and as many samplers.
inline constexpr std::uint32_t memory_bytes = 1U << 26U;  ///< Of push constants, shared, private or constant data.
}  // namespace limits

/// An address is a byte offset into its space; in `global` it is a 64-bit pointer.
enum class Space : std::uint8_t { buffer, push_constant, shared, private_, constant, global };

/// How an atomic or a subgroup reduction joins two values. Only atomics exchange, and only reductions multiply.
enum class Combine : std::uint8_t {
  add,
  min_u,
  min_s,
  max_u,
  max_s,
  and_,
  or_,
  xor_,
  fadd,
  fmin,
  fmax,
  mul,
  fmul,
  exchange
};

/// The invocations that a fence orders memory for, or that share a clock.
enum class Reach : std::uint8_t { subgroup, workgroup, device };

/// `flatten` and `dont_flatten` are for ifs, the others for loops.
enum class Hint : std::uint8_t { none, flatten, dont_flatten, unroll, dont_unroll };

/// All are b32, but for `front_facing`. Indices include their base, and the others have SPIR-V's meanings too.
enum class SystemValue : std::uint8_t {
  // The same for a whole draw.
  view_index,
  base_vertex,
  base_instance,
  draw_index,
  // Of a vertex.
  vertex_index,
  instance_index,
  // Of a fragment. `frag_w` is the reciprocal of the clip-space w.
  frag_x,
  frag_y,
  frag_z,
  frag_w,
  front_facing,
  sample_id,
  sample_mask,
  shading_rate,
  // The weights for `interpolate`, with and without perspective. Each j follows its i.
  smooth_center_i,
  smooth_center_j,
  smooth_centroid_i,
  smooth_centroid_j,
  smooth_sample_i,
  smooth_sample_j,
  linear_center_i,
  linear_center_j,
  linear_centroid_i,
  linear_centroid_j,
  linear_sample_i,
  linear_sample_j,
  // Of a driver's tessellation evaluation stage.
  tess_u,
  tess_v,
  patch_id,
};

constexpr bool is_uniform(SystemValue value) { return value < SystemValue::vertex_index; }

/// Where in its pixel a fragment's input is interpolated.
enum class Sampling : std::uint8_t { center, centroid, sample };

/// The i (for `axis` 0) or j of a smooth or linear input.
constexpr SystemValue weight(Interpolation how, Sampling where, unsigned axis) {
  const SystemValue first = how == Interpolation::linear ? SystemValue::linear_center_i : SystemValue::smooth_center_i;
  return static_cast<SystemValue>(static_cast<unsigned>(first) + 2 * static_cast<unsigned>(where) + axis);
}

/// The optional operands of an image operation, in the order in which they stand.
namespace image_part {
inline constexpr std::uint16_t projector = 1U << 0U;
inline constexpr std::uint16_t compare = 1U << 1U;
inline constexpr std::uint16_t bias = 1U << 2U;
inline constexpr std::uint16_t lod = 1U << 3U;
inline constexpr std::uint16_t min_lod = 1U << 4U;
inline constexpr std::uint16_t sample = 1U << 5U;
inline constexpr std::uint16_t offsets = 1U << 6U;
inline constexpr std::uint16_t gradients = 1U << 7U;
/// No operand: the result has a further, last component, which is 0 if every texel that was read is resident.
inline constexpr std::uint16_t sparse = 1U << 8U;
}  // namespace image_part

namespace flag {
// Float arithmetic.
inline constexpr std::uint8_t precise = 1U << 0U;  ///< Must not be fused or reassociated.
// Memory accesses.
inline constexpr std::uint8_t read_only = 1U << 1U;  ///< Nothing changes these bytes while the kernel runs.
inline constexpr std::uint8_t coherent = 1U << 2U;   ///< Meets the accesses of other workgroups.
inline constexpr std::uint8_t volatile_ = 1U << 3U;  ///< Is never removed, merged or reordered.
// Fences.
inline constexpr std::uint8_t acquire = 1U << 4U;
inline constexpr std::uint8_t release = 1U << 5U;
inline constexpr std::uint8_t orders_shared = 1U << 6U;
inline constexpr std::uint8_t orders_global = 1U << 7U;  ///< Buffers and global memory.
}  // namespace flag

/// `info(op).attributes` says which fields count; the others keep their defaults.
struct Instruction {
  static constexpr std::uint32_t inline_operands = 3;

  Op op = Op::undef;
  Type type = Type::none;  ///< Of the result.
  std::uint8_t flags = 0;
  Space space = Space::buffer;
  std::uint8_t alignment = 0;  ///< In bytes: a power of two that divides the address with `immediate` added.
  std::uint8_t variant = 0;    ///< A `Combine`, a `Reach`, channels or a vertex.
  std::uint16_t operand_count = 0;
  /// The operands if they fit. `Function::operands` gives them in any case.
  std::array<Value, inline_operands> args{};
  std::uint32_t index = 0;  ///< The construct, variable, axis, buffer, component, image or slot.
  /// Memory: added to the zero-extended address, and the sum does not wrap. Break: its operand in the target's phis.
  std::uint32_t immediate = 0;
  std::uint32_t place = 0;  ///< See `Function::location`.

  /// A constant's bits, zero-extended.
  constexpr std::uint64_t constant_bits() const { return index | std::uint64_t{immediate} << 32U; }
  constexpr Combine combine() const { return static_cast<Combine>(variant); }
  constexpr Reach reach() const { return static_cast<Reach>(variant); }
  constexpr SystemValue system_value() const { return static_cast<SystemValue>(index); }
  constexpr Slot slot() const { return static_cast<Slot>(index); }
  /// A bit for each of x, y, z and w that is wanted. A gather has one, and gives that channel of four texels.
  constexpr std::uint8_t channels() const { return variant; }
  /// The bits of `image_part`.
  constexpr std::uint16_t parts() const { return static_cast<std::uint16_t>(immediate); }
  constexpr std::uint32_t sampler() const { return immediate >> 16U; }
  constexpr void set_image_use(std::uint32_t sampler, std::uint32_t parts) { immediate = sampler << 16U | parts; }
  /// The construct that a marker belongs to, or that a break leaves.
  constexpr ConstructId construct() const { return {index}; }
  /// Constants and undefs may be used anywhere, wherever they stand in the array.
  constexpr bool is_placeless() const { return op == Op::constant || op == Op::undef; }
};
static_assert(sizeof(Instruction) == 32);

/// Whether, in a fragment shader, its operands must have been computed in helper lanes too.
constexpr bool needs_helpers(const Instruction& instruction) {
  if (instruction.op != Op::image_sample) return has(instruction.op, trait::quad);
  return (instruction.parts() & (image_part::lod | image_part::gradients)) == 0;
}

/// An if (which always has its else), a scope or a loop. Constructs are numbered in the order in which they begin.
///
/// Phis stand directly after a marker, and have these operands:
/// - after `loop`: from the entry, then from the end of the body;
/// - after `end_if`: from the then arm, then from the else arm;
/// - after `end_scope` and `end_loop`: one for each break in program order, then one more if a scope `falls`.
///
/// In the first two kinds, an arm or body that does not reach its end contributes `undef`, which is never chosen.
struct Construct {
  Op kind = Op::scope;  ///< `if_`, `scope` or `loop`.
  Hint hint = Hint::none;
  bool then_falls = false;  ///< The then arm of an if reaches `else`.
  bool falls = false;       ///< The else arm or the body reaches the end marker. A loop then repeats.
  std::uint32_t depth = 0;  ///< 0 at the top level.
  std::uint32_t breaks = 0;
  ConstructId parent{};
  Value begin{};
  Value middle{};  ///< The `else` of an if.
  Value end{};

  /// How many edges arrive after the end marker. With none, the enclosing arm or body ends there too.
  constexpr std::uint32_t arrivals() const {
    return breaks + (then_falls ? 1 : 0) + (falls && kind != Op::loop ? 1 : 0);
  }
  constexpr bool contains(Value value) const { return begin < value && value < end; }
};

/// An array of scalars that `get` and `set` reach. Its elements start undefined.
struct Variable {
  Type type = Type::b32;
  std::uint32_t length = 1;
};

/// Consecutive values, for a range-based for.
struct ValueRange {
  struct Iterator {
    std::uint32_t index;
    constexpr Value operator*() const { return {index}; }
    constexpr void operator++() { ++index; }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };

  std::uint32_t first = 0;
  std::uint32_t last = 0;  ///< One past the end.

  constexpr Iterator begin() const { return {first}; }
  constexpr Iterator end() const { return {last}; }
  constexpr std::uint32_t size() const { return last - first; }
  constexpr bool empty() const { return first == last; }
};

/// One kernel, with all calls inlined. It holds no unreachable code.
struct Function {
  Interface interface;
  std::vector<Instruction> instructions;
  std::vector<Construct> constructs;
  std::vector<Variable> variables;
  std::vector<Value> operand_pool;  ///< Long operand lists; `args[0]` of their instruction is where they start.
  Places places = Places::none;

  std::uint32_t size() const { return static_cast<std::uint32_t>(instructions.size()); }
  ValueRange values() const { return {0, size()}; }
  const Instruction& operator[](Value value) const { return instructions[value.index]; }
  Instruction& operator[](Value value) { return instructions[value.index]; }
  const Construct& operator[](ConstructId id) const { return constructs[id.index]; }
  Construct& operator[](ConstructId id) { return constructs[id.index]; }

  std::span<const Value> operands(const Instruction& instruction) const {
    const bool pooled = instruction.operand_count > Instruction::inline_operands;
    return {pooled ? operand_pool.data() + instruction.args[0].index : instruction.args.data(),
            instruction.operand_count};
  }
  std::span<Value> operands(Instruction& instruction) {
    const bool pooled = instruction.operand_count > Instruction::inline_operands;
    return {pooled ? operand_pool.data() + instruction.args[0].index : instruction.args.data(),
            instruction.operand_count};
  }
  std::span<const Value> operands(Value value) const { return operands((*this)[value]); }

  Type type(Value value) const { return (*this)[value].type; }

  /// The bits of `value` if it is a constant.
  std::optional<std::uint64_t> constant(Value value) const {
    const Instruction& instruction = (*this)[value];
    return instruction.op == Op::constant ? std::optional{instruction.constant_bits()} : std::nullopt;
  }

  /// The phis after a marker: pass a construct's `end`, or a loop's `begin`.
  ValueRange phis(Value marker) const {
    ValueRange range{marker.index + 1, marker.index + 1};
    while (range.last < size() && instructions[range.last].op == Op::phi) ++range.last;
    return range;
  }

  /// Where an instruction came from: a line of text, or a byte offset in SPIR-V.
  Location location(std::uint32_t place) const { return locate(places, place); }
  Location location(Value value) const { return location((*this)[value].place); }
};

}  // namespace gpuir::ssa
