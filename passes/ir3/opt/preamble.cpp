// A value is *fixed* if it follows from immediates and consts alone. Those that something else reads are computed by
// one fiber before the shader, and stored in consts. Arithmetic cannot fault, so it does not matter whether the shader
// would have reached them.
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/consts.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::ir3::detail {
namespace {

class PreambleMaker {
 public:
  explicit PreambleMaker(Program& program) : program_(program), definitions_(program), notes_(program.value_count()) {}

  void run() {
    find_fixed_values();
    if (results_.empty() || !plan()) return;
    // `stc` names its const in eight bits.
    constexpr std::uint32_t reach = 256;
    ConstSpace consts{program_};
    if (ConstSpace::capacity - consts.left() + results_.size() > reach) return;
    add_blocks(copy_instructions(*consts.take(static_cast<std::uint32_t>(results_.size()))));
  }

 private:
  /// Every wave pays for `shps`, so the preamble must save it more than that.
  static constexpr float least_gain = 3;
  /// It must never be what makes the shader spill.
  static constexpr unsigned most_live = 20;

  struct Note {
    bool is_fixed = false;
    bool is_result = false;
    bool is_needed = false;
    Operand copy;
  };

  Note& note(const Operand& slot) { return notes_[slot.id().index]; }
  bool is_fixed(const Operand& slot) {
    return slot.is_value() ? note(slot).is_fixed : slot.is_constant() || is_const(slot);
  }
  bool is_computed(const Operand& slot) const { return slot.is_value() && copied_by(definitions_.of(slot)) == nullptr; }

  void find_fixed_values() {
    const std::vector<float> weights = machine::detail::block_weights(program_);
    for (std::size_t block = 0; block < program_.blocks.size(); ++block) {
      for (Instruction* const instruction : program_.blocks[block].instructions) {
        // What the program writes itself is not there yet.
        if (info(instruction->opcode).has(flag::writes_consts) || instruction->opcode == Opcode::shps) return;
        if (!is_pure_arithmetic(*instruction) || !instruction->definition(0).is_in(file::full)) continue;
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
    for (auto next = computed_.rbegin(); next != computed_.rend(); ++next) {
      const Note& own = note(next->first->definition(0));
      if (!own.is_needed && !own.is_result) {
        next->first = nullptr;
        continue;
      }
      gain += next->second;
      live -= own.is_needed ? 1 : 0;
      for (const Operand& operand : next->first->operands()) {
        if (is_computed(operand) && !std::exchange(note(operand).is_needed, true)) ++live;
      }
      if (live > most_live) return false;
    }
    std::erase_if(computed_, [](const auto& entry) { return entry.first == nullptr; });
    return gain >= least_gain;
  }

  std::vector<Instruction*> copy_instructions(std::uint32_t next_const) {
    std::vector<Instruction*> code;
    const auto append_copy = [&](Instruction* copy) {
      copy->definition(0) = program_.add_value(full_class());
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
      const Operand result = original->definition(0);
      note(result).copy = append_copy(copy);
      if (!note(result).is_result) continue;
      code.push_back(make(program_, Opcode::stc, {}, {note(result).copy}, original->origin));
      code.back()->fields.first_const = static_cast<std::uint16_t>(next_const);
      *original = *make(program_, Opcode::mov, {result}, {const_operand(next_const++)}, original->origin);
    }
    code.push_back(make(program_, Opcode::shpe, {}, {}, 0));
    return code;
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
  Definitions definitions_;
  std::vector<Note> notes_;
  std::vector<std::pair<Instruction*, float>> computed_;  // in order, each with how often it runs
  std::vector<ValueId> results_;
};

}  // namespace

void make_preamble(Program& program) { PreambleMaker{program}.run(); }

}  // namespace gpuir::ir3::detail
