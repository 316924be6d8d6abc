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
  mix,     ///< Each word of each definition is a hash of all operands.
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
  using Fields = machine::detail::Constraints;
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
};

/// Runs a program on its values or, if `on_registers`, on its registers alone, and gives what it records.
class Interpreter {
 public:
  Interpreter(const Program& program, bool on_registers) : program_(program), on_registers_(on_registers) {}

  std::vector<std::uint32_t> run() {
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
  using Words = std::vector<std::uint32_t>;

  std::uint32_t& word(const Operand& slot, unsigned i) {
    return on_registers_ ? registers_.at(slot.reg().index() + i) : values_[{slot.id().index, i}];
  }

  void read(const Operand& slot, Words& words) {
    for (unsigned i = 0; i < slot.dwords(); ++i) words.push_back(slot.is_constant() ? slot.bits() : word(slot, i));
  }

  void write(std::span<const Operand> slots, const Words& words) {
    auto next = words.begin();
    for (const Operand& slot : slots) {
      for (unsigned i = 0; i < slot.dwords(); ++i) word(slot, i) = *next++;
    }
  }

  void enter(BlockId from, BlockId block) {
    Words words;
    std::vector<Operand> results;
    for (const Flow flow : machine::detail::both_flows) {
      machine::detail::for_each_phi<Model>(program_[block], flow, [&](const Instruction& phi) {
        read(phi.operand(program_[block].edges(flow).predecessors.find(from)), words);
        results.push_back(phi.definition(0));
      });
    }
    write(results, words);
  }

  void execute(const Instruction& instruction) {
    if (machine::detail::phi_flow<Model>(instruction)) return;
    Words words;
    for (const Operand& operand : instruction.operands()) read(operand, words);
    switch (instruction.opcode.pseudo) {
      case Pseudo::none:
        if (instruction.opcode.kind == Kind::mix) return mix(instruction, words);
        output_.insert(output_.end(), words.begin(), words.end());
        return;
      case Pseudo::spill:
        for (unsigned i = 0; i + 1 < words.size(); ++i)
          slots_[{instruction.operand(0).file(), words.back() + i}] = words[i];
        return;
      case Pseudo::reload:
        for (unsigned i = 0; i < instruction.definition(0).dwords(); ++i) {
          word(instruction.definition(0), i) = slots_.at({instruction.definition(0).file(), words[0] + i});
        }
        return;
      default: return on_registers_ ? copy_in_order(instruction) : write(instruction.definitions(), words);
    }
  }

  void mix(const Instruction& instruction, const Words& inputs) {
    std::uint32_t hash = instruction.origin;
    for (const std::uint32_t input : inputs) hash = (hash ^ input) * 0x9e3779b1 + 1;
    for (const Operand& definition : instruction.definitions()) {
      for (unsigned i = 0; i < definition.dwords(); ++i)
        word(definition, i) = hash = (hash ^ hash >> 15) * 0x85ebca6b + 1;
    }
  }

  void copy_in_order(const Instruction& instruction) {
    sequencer_.add(instruction.opcode.pseudo, instruction.definitions(), instruction.operands());
    for (const machine::detail::Move& move : sequencer_.sequence()) {
      std::uint32_t& to = registers_.at(move.to.index());
      const std::uint32_t old = std::exchange(to, move.from.is_constant() ? move.from.bits() : word(move.from, 0));
      if (move.swap) word(move.from, 0) = old;
    }
  }

  const Program& program_;
  bool on_registers_;
  std::array<std::uint32_t, machine::detail::register_count> registers_{};
  std::map<std::pair<std::uint32_t, unsigned>, std::uint32_t> values_;
  std::map<std::pair<RegisterFile, std::uint32_t>, std::uint32_t> slots_;
  std::map<const Instruction*, unsigned> visits_;
  machine::detail::CopySequencer sequencer_;
  Words output_;
};

}  // namespace gpuir::testing::toy
