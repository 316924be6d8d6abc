// A small instruction set, which shows that the machine passes know no GPU, and an interpreter for it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "gpuir/passes/machine/model.hpp"
#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::testing::toy {

using machine::detail::Pseudo;

inline constexpr RegisterFile shared_file{0};
inline constexpr RegisterFile lane_file{1};
inline constexpr unsigned first_lane_register = 256;
/// Outside the bank, like a condition code.
inline constexpr Register flag_register = Register::at(200);

enum class Kind : std::uint8_t {
  mix,     ///< Each byte of each definition is a hash of all operands.
  output,  ///< Records its operands.
  branch,  ///< To its label, two times out of three.
  jump,
  stop,
};

struct Opcode {
  Pseudo pseudo = Pseudo::none;
  Kind kind = Kind::mix;
};

struct Isa {
  using Opcode = toy::Opcode;
  using Form = std::uint8_t;
  struct Fields : machine::detail::Constraints {
    machine::detail::Reach reach;
  };
  struct Properties {};

  static Fields fields_for(Opcode /*opcode*/) { return {}; }
  static bool is_linear(RegisterFile file) { return file == shared_file; }
};

using Instruction = gpuir::Instruction<Isa>;
using Program = gpuir::Program<Isa>;

struct Model {
  using Isa = toy::Isa;

  static Pseudo pseudo(const Instruction& instruction) { return instruction.opcode.pseudo; }
  static Opcode opcode(Pseudo pseudo) { return {pseudo}; }
  static bool has_side_effects(const Instruction& instruction) {
    return instruction.opcode.kind != Kind::mix || instruction.opcode.pseudo == Pseudo::spill;
  }
  static bool is_branch(const Instruction& instruction) { return instruction.opcode.kind >= Kind::branch; }
  static bool ends_flow(const Instruction& instruction) { return instruction.opcode.kind >= Kind::jump; }
  static Instruction* make_jump(Program& program, BlockId target) {
    Instruction* const jump = program.make({.kind = Kind::jump}, 0, 1);
    jump->operand(0) = Operand::label(target);
    return jump;
  }
  static machine::detail::Constraints constraints(const Instruction& instruction) { return instruction.fields; }
  static const Operand* constant_moved(const Instruction& instruction) {
    const bool is_one_copy = pseudo(instruction) == Pseudo::parallel_copy && instruction.operand_count == 1;
    return is_one_copy && instruction.operand(0).is_constant() ? &instruction.operand(0) : nullptr;
  }
  static Location location(const Program& /*program*/, std::uint32_t origin) { return Location::at_byte(origin); }

  static constexpr RegisterFile divisible_file = lane_file;
  static constexpr RegisterFile part_file = lane_file;
  static machine::detail::Reach reach(const Instruction& instruction) { return instruction.fields.reach; }
  /// A slot sees only those bits of its address that the instruction can encode.
  static machine::detail::Extent extent(const Instruction& instruction, std::size_t slot) {
    const bool is_result = slot < instruction.definition_count;
    const unsigned step = is_result ? reach(instruction).definitions : reach(instruction).operands;
    return {instruction.slots()[slot].reg().byte() / step * step, step};
  }
};

/// Runs a program on its values or, if `on_registers`, on its registers alone, and gives what it records.
class Interpreter {
 public:
  Interpreter(const Program& program, bool on_registers) : program_(program), on_registers_(on_registers) {}

  std::vector<std::uint8_t> run() {
    for (BlockId previous, block{0}; block;) {
      if (!on_registers_) enter(previous, block);
      previous = std::exchange(block, BlockId{block.index + 1});
      for (const Instruction* const instruction : program_[previous].instructions) {
        if (!Model::is_branch(*instruction)) {
          execute(*instruction);
        } else if (instruction->opcode.kind != Kind::branch || ++visits_[instruction] % 3 != 0) {
          block = instruction->operand_count == 0 ? BlockId{} : instruction->operand(0).block();
          break;
        }
      }
    }
    return output_;
  }

 private:
  using Bytes = std::vector<std::uint8_t>;

  std::uint8_t& byte(const Operand& slot, unsigned i) {
    return on_registers_ ? registers_.at(slot.reg().address + i) : values_[{slot.id().index, i}];
  }

  void read(const Operand& slot, Bytes& bytes) {
    for (unsigned i = 0; i < slot.bytes(); ++i) {
      bytes.push_back(slot.is_constant() ? static_cast<std::uint8_t>(slot.bits64() >> 8 * i) : byte(slot, i));
    }
  }

  void write(std::span<const Operand> slots, const Bytes& bytes) {
    auto next = bytes.begin();
    for (const Operand& slot : slots) {
      for (unsigned i = 0; i < slot.bytes(); ++i) byte(slot, i) = *next++;
    }
  }

  /// A slot where the instruction finds it. For a result, this also spoils the other bytes that a write changes.
  Operand access(const Instruction& instruction, std::size_t index) {
    Operand slot = instruction.slots()[index];
    if (!on_registers_ || !machine::detail::holds_part<Model>(slot)) return slot;
    const machine::detail::Extent extent = Model::extent(instruction, index);
    slot.set_register(Register::at(slot.reg().index(), extent.byte));
    for (unsigned i = 0; index < instruction.definition_count && i < extent.written; ++i) byte(slot, i) = 0xee;
    return slot;
  }

  void enter(BlockId from, BlockId block) {
    Bytes bytes;
    std::vector<Operand> results;
    for (const Flow flow : machine::detail::both_flows) {
      machine::detail::for_each_phi<Model>(program_[block], flow, [&](const Instruction& phi) {
        read(phi.operand(program_[block].edges(flow).predecessors.find(from)), bytes);
        results.push_back(phi.definition(0));
      });
    }
    write(results, bytes);
  }

  void execute(const Instruction& instruction) {
    const Pseudo pseudo = instruction.opcode.pseudo;
    if (machine::detail::phi_flow<Model>(instruction)) return;
    if (is_copy(pseudo) && on_registers_) return copy_in_order(instruction);
    Bytes bytes;
    for (std::size_t i = instruction.definition_count; i < instruction.slot_count(); ++i) {
      read(access(instruction, i), bytes);
    }
    if (is_copy(pseudo)) return write(instruction.definitions(), bytes);
    if (instruction.opcode.kind == Kind::output) return void(output_.insert(output_.end(), bytes.begin(), bytes.end()));

    std::uint32_t hash = instruction.origin;
    for (const std::uint8_t input : bytes) hash = (hash ^ input) * 0x9e3779b1 + 1;
    const auto memory = [&](unsigned i) -> std::uint8_t& {
      return slots_[{instruction.slots()[0].file(), instruction.slots()[1].bits() * 4 + i}];
    };
    for (unsigned i = 0; pseudo == Pseudo::spill && i < instruction.operand(0).bytes(); ++i) memory(i) = bytes[i];
    for (std::size_t index = 0; index < instruction.definition_count; ++index) {
      const Operand result = access(instruction, index);
      for (unsigned i = 0; i < result.bytes(); ++i) {
        hash = (hash ^ hash >> 15) * 0x85ebca6b + 1;
        byte(result, i) = pseudo == Pseudo::reload ? memory(i) : static_cast<std::uint8_t>(hash >> 24);
      }
    }
  }

  void copy_in_order(const Instruction& instruction) {
    sequencer_.add(instruction.opcode.pseudo, instruction.definitions(), instruction.operands());
    for (const machine::detail::Move& move : sequencer_.sequence()) {
      const Operand to = Operand::physical(move.to, move.from.register_class());
      Bytes bytes;
      read(move.from, bytes);
      read(to, bytes);
      write(std::span<const Operand>{std::array{to, move.from}}.first(move.swap ? 2 : 1), bytes);
    }
  }

  const Program& program_;
  bool on_registers_;
  std::array<std::uint8_t, machine::detail::register_count * 4> registers_{};
  std::map<std::pair<std::uint32_t, unsigned>, std::uint8_t> values_;
  std::map<std::pair<RegisterFile, std::uint32_t>, std::uint8_t> slots_;
  std::map<const Instruction*, unsigned> visits_;
  machine::detail::CopySequencer sequencer_{lane_file};
  Bytes output_;
};

}  // namespace gpuir::testing::toy
