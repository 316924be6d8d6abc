// A value is *fixed* if it follows from immediates and consts alone. Those that something else reads are computed by
// one fiber before the shader, and stored in consts. Arithmetic cannot fault, so it does not matter whether the shader
// would have reached them. What a uniform buffer holds at a constant offset is fixed too, and so is the size of a
// storage image, if the first block shows that asking for it is safe.
#include <map>
#include <ranges>

#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/consts.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::ir3::detail {
namespace {

/// What may go to the preamble.
enum class Movable : std::uint8_t { all, loads, arithmetic };

class PreambleMaker {
 public:
  PreambleMaker(Program& program, Movable movable)
      : program_(program), movable_(movable), definitions_(program), notes_(program.value_count()) {}

  bool has_found_loads() const { return loaded_words_ != 0; }

  /// Whether it made one.
  bool run() {
    find_fixed_values();
    if (results_.empty() || !plan()) return false;
    // `stc` names its const in eight bits.
    constexpr std::uint32_t reach = 256;
    ConstSpace consts{program_};
    if (ConstSpace::capacity - consts.left() + results_.size() > reach) return false;
    add_blocks(copy_instructions(*consts.take(static_cast<std::uint32_t>(results_.size()))));
    return true;
  }

 private:
  /// Every wave pays for `shps`, so the preamble must save it more than that.
  static constexpr float least_gain = 3;
  /// It must never be what makes the shader spill.
  static constexpr unsigned most_live = 20;
  static constexpr unsigned most_loaded_words = 128;

  struct Note {
    bool is_fixed = false;
    bool is_result = false;
    bool is_needed = false;
    Operand copy;
    Operand stored;  ///< The const, for a result that is part of a vector.
  };

  Note& note(const Operand& slot) { return notes_[slot.id().index]; }
  bool is_fixed(const Operand& slot) {
    return slot.is_value() ? note(slot).is_fixed : slot.is_constant() || is_const(slot);
  }
  bool is_computed(const Operand& slot) const { return slot.is_value() && copied_by(definitions_.of(slot)) == nullptr; }

  /// The first block runs in any case, so other loads may read as far into a buffer as one of its own.
  bool is_fixed_load(const Instruction& load, bool is_certain) {
    const bool reads_uniforms = load.opcode == Opcode::ldc && (load.promises & promise::read_only) != 0;
    if ((!reads_uniforms && load.opcode != Opcode::resinfo_b) || !load.fields.bindless ||
        !std::ranges::all_of(load.operands(), &Operand::is_constant)) {
      return false;
    }
    const std::uint32_t end =
        reads_uniforms ? load.operand(0).bits() * 4 + load.fields.component + load.fields.count : 1;
    std::uint32_t& safe_end = safe_ends_[{load.fields.base, load.operands().back().bits()}];
    if (is_certain) safe_end = std::max(safe_end, end);
    const Operand result = load.definition(0);
    return end <= safe_end && result.is_value() && !result.has_register() && result.is_in(file::full) &&
           loaded_words_ + result.dwords() <= most_loaded_words;
  }

  /// A vector must go straight into a split, which comes along.
  void take_load(BlockId block, std::size_t position, float weight) {
    const std::vector<Instruction*>& instructions = program_[block].instructions;
    Instruction* const load = instructions[position];
    const Operand result = load->definition(0);
    Instruction* const split =
        result.dwords() > 1 && position + 1 < instructions.size() ? instructions[position + 1] : nullptr;
    const auto is_word = [](const Operand& part) { return part.is_value() && part.register_class() == full_class(); };
    if (result.dwords() > 1 && (split == nullptr || split->opcode != Opcode::p_split_vector ||
                                definitions_.only_for(split->operand(0), block) != load ||
                                !std::ranges::all_of(split->definitions(), is_word))) {
      return;
    }
    loaded_words_ += result.dwords();
    for (Instruction* const instruction : {load, split}) {
      if (instruction == nullptr) continue;
      for (const Operand& defined : instruction->definitions()) note(defined).is_fixed = true;
      computed_.emplace_back(instruction, weight * least_gain);
    }
  }

  void find_fixed_values() {
    const std::vector<float> weights = machine::detail::block_weights(program_);
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
      for (std::size_t position = 0; position < program_.blocks[block].instructions.size(); ++position) {
        Instruction* const instruction = program_.blocks[block].instructions[position];
        // What the program writes itself is not there yet.
        if (info(instruction->opcode).has(flag::writes_consts) || instruction->opcode == Opcode::shps) return;
        if (movable_ != Movable::arithmetic && is_fixed_load(*instruction, block == 0))
          take_load({block}, position, weights[block]);
        if (movable_ == Movable::loads || !is_pure_arithmetic(*instruction) ||
            !instruction->definition(0).is_in(file::full)) {
          continue;
        }
        const auto is_known = [&](const Operand& operand) {
          const Operand* const source = copied_by(definitions_.of(operand));
          return is_fixed(operand) && (source == nullptr || !source->is_value());
        };
        if (!std::ranges::all_of(instruction->operands(), is_known)) continue;
        note(instruction->definition(0)).is_fixed = true;
        if (is_computed(instruction->definition(0))) computed_.emplace_back(instruction, weights[block]);
      }
    }
    for (const Block& block : program_.blocks) {
      for (const Instruction* const user : block.instructions) {
        if (user->definition_count != 0 && user->definition(0).is_value() && is_fixed(user->definition(0)) &&
            is_computed(user->definition(0))) {
          continue;
        }
        for (const Operand& operand : user->operands()) {
          if (!is_computed(operand) || !is_fixed(operand) || std::exchange(note(operand).is_result, true)) continue;
          results_.push_back(operand.id());
        }
      }
    }
  }

  /// Keeps of `computed_` what the results need, and says whether that is worth a preamble.
  bool plan() {
    float gain = 0;
    unsigned live = 0;
    for (auto& [instruction, saving] : std::views::reverse(computed_)) {
      const auto is_wanted = [&](const Operand& own) { return note(own).is_needed || note(own).is_result; };
      if (std::ranges::none_of(instruction->definitions(), is_wanted)) {
        instruction = nullptr;
        continue;
      }
      gain += saving;
      for (const Operand& own : instruction->definitions()) live -= note(own).is_needed ? own.dwords() : 0;
      for (const Operand& operand : instruction->operands()) {
        if (is_computed(operand) && !std::exchange(note(operand).is_needed, true)) live += operand.dwords();
      }
      if (live > most_live) return false;
    }
    std::erase_if(computed_, [](const auto& entry) { return entry.first == nullptr; });
    return gain >= least_gain;
  }

  std::vector<Instruction*> copy_instructions(std::uint32_t next_const) {
    std::vector<Instruction*> code;
    const auto append_copy = [&](Instruction* copy) {
      for (Operand& result : copy->definitions()) result = program_.add_value(result.register_class());
      return code.emplace_back(copy)->definition(0);
    };
    for (const auto& [original, weight] : computed_) {
      Instruction* const copy = program_.clone(*original);
      for (Operand& operand : copy->operands()) {
        if (!operand.is_value()) continue;
        const Operand known = note(operand).copy;
        operand = operand.with_value(
            (known.is_none() ? append_copy(program_.clone(*definitions_.of(operand))) : known).value());
      }
      append_copy(copy);
      for (std::size_t i = 0; i < copy->definition_count; ++i) {
        const Operand result = original->definition(i);
        note(result).copy = copy->definition(i);
        if (!note(result).is_result) continue;
        code.push_back(make(program_, Opcode::stc, {}, {note(result).copy}, original->origin));
        code.back()->fields.first_const = static_cast<std::uint16_t>(next_const);
        const Operand stored = const_operand(next_const++);
        if (original->opcode == Opcode::p_split_vector) {
          note(result).stored = stored;
        } else {
          *original = *make(program_, Opcode::mov, {result}, {stored}, original->origin);
        }
      }
    }
    if (has_found_loads()) read_stored_parts();
    code.push_back(make(program_, Opcode::shpe, {}, {}, 0));
    return code;
  }

  /// A split keeps its other parts, so its results are defined anew behind it.
  void read_stored_parts() {
    for (Block& block : program_.blocks) {
      for (Instruction* const instruction : std::exchange(block.instructions, {})) {
        block.instructions.push_back(instruction);
        if (instruction->opcode != Opcode::p_split_vector) continue;
        for (Operand& part : instruction->definitions()) {
          if (!part.is_value() || note(part).stored.is_none()) continue;
          block.instructions.push_back(make(program_, Opcode::mov, {part}, {note(part).stored}, instruction->origin));
          part = program_.add_value(full_class());
        }
      }
    }
  }

  void add_blocks(std::vector<Instruction*> code) {
    constexpr BlockId entry{3};
    for (Block& block : program_.blocks) {
      for (BlockList* const list : {&block.logical.predecessors, &block.logical.successors, &block.linear.predecessors,
                                    &block.linear.successors}) {
        for (BlockId& neighbour : *list) neighbour.index += entry.index;
      }
      for_each_label(block, [&](Operand& label) { label = Operand::label({label.block().index + entry.index}); });
    }
    program_.blocks.insert(program_.blocks.begin(), entry.index, Block{});
    hand_inputs_over(program_[entry]);
    program_.blocks[0].instructions.push_back(make(program_, Opcode::shps, {}, {Operand::label(entry)}, 0));
    program_.blocks[1].instructions.push_back(make(program_, Opcode::getone, {}, {Operand::label(entry)}, 0));
    program_.blocks[2].instructions = std::move(code);
    for (BlockId block{0}; block < entry; ++block.index) {
      if (block.index + 1 < entry.index) connect(program_, block, {block.index + 1});
      connect(program_, block, entry);
    }
  }

  // The inputs live through the preamble under other names, so that nothing is spilled in front of `shps`.
  void hand_inputs_over(Block& entry) {
    std::vector<Instruction*>& instructions = entry.instructions;
    if (instructions.empty() || instructions[0]->opcode != Opcode::p_start) return;
    Instruction* const start = program_.blocks[0].instructions.emplace_back(instructions[0]);
    instructions.erase(instructions.begin());
    for (Operand& input : start->definitions()) {
      if (!input.is_value()) continue;
      const Value early = program_.add_value(input.register_class());
      instructions.insert(instructions.begin(), make(program_, Opcode::p_parallel_copy, {input.value()}, {early}, 0));
      input = input.with_value(early);
    }
  }

  Program& program_;
  Movable movable_;
  Definitions definitions_;
  std::vector<Note> notes_;
  std::vector<std::pair<Instruction*, float>> computed_;  // in order, each with how often it runs
  std::vector<ValueId> results_;
  std::map<std::pair<std::uint8_t, std::uint32_t>, std::uint32_t> safe_ends_;  // in words, by base and descriptor
  unsigned loaded_words_ = 0;
};

}  // namespace

void make_preamble(Program& program) {
  PreambleMaker maker{program, Movable::all};
  if (maker.run() || !maker.has_found_loads()) return;
  // Together they may need too many registers or consts.
  if (!PreambleMaker{program, Movable::loads}.run()) PreambleMaker{program, Movable::arithmetic}.run();
}

}  // namespace gpuir::ir3::detail
