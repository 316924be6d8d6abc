#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/core/program.hpp"

namespace gpuir::machine::detail {

inline constexpr std::size_t file_count = 8;
inline constexpr std::size_t register_count = 1024;
inline constexpr std::array<Flow, 2> both_flows{Flow::logical, Flow::linear};

/// One number for each register file.
template <class T>
struct PerFile {
  std::array<T, file_count> items{};

  T& operator[](RegisterFile file) { return items[static_cast<std::size_t>(file)]; }
  const T& operator[](RegisterFile file) const { return items[static_cast<std::size_t>(file)]; }
};

/// The registers of one file that the allocator may hand out.
struct Bank {
  std::string_view name;
  std::uint16_t first = 0;
  std::uint16_t count = 0;
  /// Values are moved about rather than let the program grow past this many registers, where occupancy would drop.
  std::uint16_t target = 0;
  /// Of values of one register, of two, and of more. Each is a power of two.
  std::array<std::uint8_t, 3> alignments{1, 1, 1};
  /// Registers outside the bank that any instruction can read and that a value gets only by preference.
  std::uint16_t extra_first = 0;
  std::uint16_t extra_count = 0;
  /// For a file of parts that lie in only the first registers of another file: that file.
  std::optional<RegisterFile> within{};

  unsigned alignment(unsigned dwords) const { return alignments[dwords < 3 ? dwords - 1 : 2]; }
  /// Whether a value may stay here, and be read from here by a slot that is not pinned.
  bool admits(Register reg, unsigned dwords) const {
    const auto within = [&](unsigned start, unsigned size) {
      return reg.index() >= start && reg.index() + dwords <= start + size;
    };
    return (within(first, count) || within(extra_first, extra_count)) && (reg.index() & (alignment(dwords) - 1)) == 0;
  }
};

/// The pseudo instructions that passes for any instruction set understand.
enum class Pseudo : std::uint8_t {
  none,
  logical_phi,
  linear_phi,
  parallel_copy,
  create_vector,
  split_vector,
  logical_end,  ///< Per-lane work ends here; what follows in the block may change which lanes are active.
  spill,        ///< Stores operand 0 in the slot that operand 1 numbers.
  reload,       ///< Loads the slot that operand 0 numbers.
};

/// What the allocator must respect in one instruction, beside its pinned slots.
struct Constraints {
  /// The operand that shares its register with definition 0.
  std::optional<std::uint8_t> tied_operand{};
  /// An operand whose register definition 0 had better take if it dies here, and may take in spite of `early_clobber`.
  std::optional<std::uint8_t> reused_operand{};
  /// The definitions are written before all operands have been read.
  bool early_clobber = false;
  /// A register that gives the last definition a shorter encoding.
  std::optional<Register> preferred{};
};

/// The steps, in bytes, at which one instruction can find parts (see `is_part`) in a register. At 4 it reads them at
/// byte 0 only, or changes the whole register to write one.
struct Reach {
  std::uint8_t operands = 4;
  std::uint8_t definitions = 4;
};

/// Where in its register an allocated slot's part is, and how many bytes from there on a write of it changes.
struct Extent {
  unsigned byte = 0;
  unsigned written = 4;
};

/// A chip, as the machine passes see it.
template <class M>
concept Model = requires(const M model, const Instruction<typename M::Isa>& instruction,
                         Program<typename M::Isa>& program, Pseudo pseudo, BlockId block) {
  // Which pseudo instruction this is, if any, and the opcode of a parallel copy, a spill or a reload.
  { M::pseudo(instruction) } -> std::same_as<Pseudo>;
  { M::opcode(pseudo) } -> std::same_as<typename M::Isa::Opcode>;
  // Whether it must stay although nothing reads the values that it defines.
  { M::has_side_effects(instruction) } -> std::same_as<bool>;
  // Whether it belongs to the end of a block, and whether the next block cannot follow it.
  { M::is_branch(instruction) } -> std::same_as<bool>;
  { M::ends_flow(instruction) } -> std::same_as<bool>;
  // An unconditional branch.
  { M::make_jump(program, block) } -> std::same_as<Instruction<typename M::Isa>*>;
  { model.constraints(instruction) } -> std::same_as<Constraints>;
  // The constant that its only definition gets, if a parallel copy of that can take its place; or else null.
  { M::constant_moved(instruction) } -> std::same_as<const Operand*>;
  // The place in the input that an instruction's `origin` stands for.
  { M::location(program, instruction.origin) } -> std::same_as<Location>;
  // The file whose registers can hold several parts.
  { M::divisible_file } -> std::convertible_to<RegisterFile>;
  // The file of those parts: the same, or one that has nothing else and overlaps the start of it.
  { M::part_file } -> std::convertible_to<RegisterFile>;
  // Of an instruction with parts that is no phi or copy: before allocation, and for each part after it.
  { model.reach(instruction) } -> std::same_as<Reach>;
  { model.extent(instruction, std::size_t{}) } -> std::same_as<Extent>;
};

/// A *part* is a value of one or two bytes that can share its register. Any other value takes whole registers.
template <Model M>
bool is_part(RegisterClass register_class) {
  return register_class.bytes <= 2 && register_class.file == M::part_file;
}

/// The file whose registers the values of `file` take up.
template <Model M>
constexpr RegisterFile host_of(RegisterFile file) {
  return M::part_file != M::divisible_file && file == M::part_file ? M::divisible_file : file;
}

/// Whether a value of file `its` adds to the pressure on `file`.
template <Model M>
constexpr bool presses_on(RegisterFile its, RegisterFile file) {
  return its == file || host_of<M>(its) == file;
}

template <Model M>
bool holds_part(const Operand& slot) {
  return slot.is_value() && is_part<M>(slot.register_class());
}

template <Model M>
bool has_parts(const Program<typename M::Isa>& program) {
  for (ValueId id{0}; id.index < program.value_count(); ++id.index) {
    if (is_part<M>(program.value(id).register_class)) return true;
  }
  return false;
}

/// The bytes of registers that a value keeps from others.
template <Model M>
unsigned footprint(RegisterClass register_class) {
  return is_part<M>(register_class) ? register_class.bytes : register_class.dwords() * 4;
}

/// Whether it only moves bytes about, and so can have a part anywhere.
constexpr bool is_copy(Pseudo pseudo) { return pseudo >= Pseudo::logical_phi && pseudo <= Pseudo::split_vector; }

template <class Isa>
Flow flow_of(RegisterFile file) {
  return Isa::is_linear(file) ? Flow::linear : Flow::logical;
}

/// The graph whose predecessors the operands follow, if this is a phi.
template <Model M>
std::optional<Flow> phi_flow(const Instruction<typename M::Isa>& instruction) {
  switch (M::pseudo(instruction)) {
    case Pseudo::logical_phi: return Flow::logical;
    case Pseudo::linear_phi: return Flow::linear;
    default: return std::nullopt;
  }
}

/// Calls `visit` with each phi of one graph at the start of a block.
template <Model M>
void for_each_phi(const Block<typename M::Isa>& block, Flow flow, auto&& visit) {
  for (auto* const instruction : block.instructions) {
    const std::optional<Flow> its_flow = phi_flow<M>(*instruction);
    if (!its_flow) break;
    if (*its_flow == flow) visit(*instruction);
  }
}

/// The last position in a block where work for its successors in one graph can stand.
template <Model M>
std::size_t exit_position(const Block<typename M::Isa>& block, Flow flow) {
  std::size_t end = block.instructions.size();
  while (end > 0 && M::is_branch(*block.instructions[end - 1])) --end;
  if (flow == Flow::linear) return end;
  for (std::size_t i = end; i-- > 0;) {
    if (M::pseudo(*block.instructions[i]) == Pseudo::logical_end) return i;
  }
  return end;
}

template <Model M>
void insert_at_exit(Block<typename M::Isa>& block, Flow flow, Instruction<typename M::Isa>* instruction) {
  const auto position = static_cast<std::ptrdiff_t>(exit_position<M>(block, flow));
  block.instructions.insert(block.instructions.begin() + position, instruction);
}

}  // namespace gpuir::machine::detail
