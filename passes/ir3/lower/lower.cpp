// Replaces pseudo instructions. Some become branches, so the blocks are laid out anew.
#include <optional>
#include <string>

#include "gpuir/ir3/fragment.hpp"
#include "gpuir/passes/ir3/consts.hpp"
#include "gpuir/passes/ir3/lower/copies.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

/// Whether the slots are registers of these classes, and then so many immediates.
bool slots_are(std::span<const Operand> slots, std::initializer_list<RegisterClass> classes,
               std::size_t immediates = 0) {
  const auto is_of = [](const Operand& slot, RegisterClass wanted) {
    return is_register(slot) && slot.register_class() == wanted;
  };
  return slots.size() == classes.size() + immediates &&
         std::ranges::equal(slots.first(classes.size()), classes, is_of) &&
         std::ranges::all_of(slots.last(immediates), &Operand::is_constant);
}

/// The full registers up to the last one that the program touches.
unsigned registers_touched(const Program& program) {
  unsigned count = 0;
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      for (const Operand& slot : instruction->slots()) {
        if (!is_general(slot)) continue;
        const bool steps = &slot < instruction->operands().data() || slot.has(modifier::increment);
        const unsigned repeated = steps ? instruction->fields.repeat * (is_half(slot) ? 2U : 4U) : 0;
        count = std::max(count, (slot.reg().address + slot.bytes() + repeated + 3) / 4);
      }
    }
  }
  return count;
}

/// Frees the varyings at their last read, if all reads are in the first block and no `kill` comes before it.
/// Otherwise `end` frees them. So it does after a `flat.b`, where `(ei)` meets the erratum QCTDD10204462.
void release_varyings(Program& program) {
  const BlockId entry = main_entry(program);
  const auto reads = [](const Instruction* instruction) { return info(instruction->opcode).has(flag::varying); };
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    const BlockList& successors = program[block].logical.successors;
    if (block >= entry && successors.find(entry) != successors.size()) return;
    if (block != entry && std::ranges::any_of(program[block].instructions, reads)) return;
  }
  Instruction* last = nullptr;
  bool has_killed = false;
  for (Instruction* const instruction : program[entry].instructions) {
    has_killed = has_killed || instruction->opcode == Opcode::kill;
    if (!reads(instruction)) continue;
    if (has_killed || instruction->fields.ei || instruction->opcode == Opcode::ldlv) return;
    last = instruction;
  }
  if (last != nullptr && last->opcode == Opcode::bary_f) last->fields.ei = true;
}

class Lowering {
 public:
  explicit Lowering(Program& program)
      : program_(program),
        copies_(program),
        registers_(registers_touched(program)),
        spill_area_(program.kernel.private_bytes),
        spill_base_(physical(registers_)) {}

  Status run() {
    const BlockId entry = main_entry(program_);
    const std::uint32_t spill_bytes = spilled_bytes();
    const bool has_one_base = spill_bytes != 0 && spill_bytes <= largest_byte_offset + 1;
    std::vector<Block> original = std::exchange(program_.blocks, {});
    std::vector<BlockId> renumbered;
    std::vector<Operand*> labels;
    for (BlockId block{0}; block.index < original.size(); ++block.index) {
      renumbered.push_back(program_.add_block());
      spill_window_ = has_one_base && block > entry ? std::optional{0U} : std::nullopt;
      if (has_one_base && block == entry) open_spill_window(0);
      for_each_label(original[block.index], [&](Operand& label) { labels.push_back(&label); });
      for (Instruction* const instruction : original[block.index].instructions) {
        origin_ = instruction->origin;
        if (lower(*instruction)) continue;
        return Error{ErrorCode::illegal,
                     std::string{"`"} + info(instruction->opcode).name + "` cannot take these slots",
                     program_.properties.location(origin_)};
      }
    }
    for (Operand* const label : labels) *label = Operand::label(renumbered[label->block().index]);
    link_blocks(program_, Flow::logical);
    link_blocks(program_, Flow::linear);

    release_varyings(program_);

    Kernel& kernel = program_.kernel;
    effects_.describe(kernel);
    kernel.private_bytes += spill_bytes;
    kernel.registers = std::max(kernel.registers, (registers_ + (spill_bytes != 0 ? 1 : 0) + 3) / 4);
    kernel.const_length = std::max(kernel.const_length, (ConstSpace::capacity - ConstSpace{program_}.left()) / 4);
    program_.properties.stage = Stage::lowered;
    return {};
  }

 private:
  std::vector<Instruction*>& output() { return program_.blocks.back().instructions; }
  Instruction& emit(Opcode opcode, Operands definitions, Operands operands) {
    return *output().emplace_back(make(program_, opcode, definitions, operands, origin_));
  }
  /// The block that is `distance` after the present one.
  Operand ahead(std::uint32_t distance) const {
    return Operand::label({static_cast<std::uint32_t>(program_.blocks.size()) - 1 + distance});
  }

  /// The values that `end` reads are the outputs of the description, in order.
  bool place_outputs(const Instruction& end) {
    std::vector<Port>& ports = program_.kernel.outputs;
    if (ports.empty() || std::ranges::none_of(end.operands(), &Operand::is_value)) return true;
    if (end.operand_count != ports.size()) return false;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Operand& value = end.operand(i);
      const std::optional<unsigned> number = is_general(value) ? number_of(value.reg(), ports[i].half) : std::nullopt;
      if (!number || ports[i].mask >> components(value) != 0) return false;
      if (has_placed_outputs_ && ports[i].number != number) return false;
      ports[i].number = *number;
    }
    has_placed_outputs_ = true;
    return true;
  }

  // A vertex shader must sample with gradients in four steps: Mesa's samgq_workaround.
  void split_gradient_sample(const Instruction& sample) {
    for (const Opcode step : {Opcode::samgp0, Opcode::samgp1, Opcode::samgp2, Opcode::samgp3}) {
      output().emplace_back(program_.clone(sample))->opcode = step;
    }
  }

  bool lower(Instruction& instruction) {
    effects_.add(instruction.opcode);
    if (instruction.opcode == Opcode::end && !place_outputs(instruction)) return false;
    for (Operand& slot : instruction.slots()) {
      if (!slot.is_value()) continue;
      const bool is_dead = slot.ends_life() && is_pseudo(instruction.opcode);
      slot = Operand::physical(slot.reg(), slot.register_class()).with_modifiers(slot.modifiers());
      slot.set_ends_life(is_dead);
    }
    if (instruction.opcode == Opcode::samgq && program_.kernel.kind == ShaderKind::vertex) {
      split_gradient_sample(instruction);
      return true;
    }
    switch (instruction.opcode) {
      case Opcode::p_start:
      case Opcode::p_phi:
      case Opcode::p_linear_phi:
      case Opcode::p_logical_end:
      case Opcode::p_use: return true;
      case Opcode::p_parallel_copy:
      case Opcode::p_create_vector:
      case Opcode::p_split_vector: return copies_.lower(instruction, output());
      case Opcode::p_spill:
      case Opcode::p_reload: return access_spill(instruction);
      case Opcode::p_indexed_const: return read_indexed_const(instruction);
      case Opcode::p_ballot: return ballot(instruction);
      case Opcode::p_read_lane: return read_lane(instruction);
      case Opcode::p_scan: return scan(instruction);
      default: output().push_back(&instruction); return !is_pseudo(instruction.opcode);
    }
  }

  static bool is_spill_access(const Instruction& instruction) {
    return (instruction.opcode == Opcode::p_spill || instruction.opcode == Opcode::p_reload) &&
           instruction.slot_count() == 2 && is_general(instruction.slots()[0]) && instruction.slots()[1].is_constant();
  }

  std::uint32_t spilled_bytes() const {
    std::uint32_t bytes = 0;
    for (const Block& block : program_.blocks) {
      for (const Instruction* const access : block.instructions) {
        if (is_spill_access(*access))
          bytes = std::max(bytes, (access->slots()[1].bits() + access->slots()[0].dwords()) * 4);
      }
    }
    return bytes;
  }

  // Private memory has no base of its own, so one register above the allocated ones points into the spills.
  void open_spill_window(std::uint32_t start) {
    if (spill_window_ != start) emit(Opcode::mov, {spill_base_}, {immediate(spill_area_ + start)});
    spill_window_ = start;
  }

  bool access_spill(const Instruction& instruction) {
    if (!is_spill_access(instruction) || registers_ >= reg::general_count) return false;
    constexpr unsigned most_components = 4;
    const Operand whole = instruction.slots()[0];
    for (unsigned first = 0; first < components(whole); first += most_components) {
      const unsigned count = std::min(components(whole) - first, most_components);
      const Operand data = is_half(whole) ? whole : physical(whole.reg().index() + first, false, count);
      const std::uint32_t offset = (instruction.slots()[1].bits() + first) * 4;
      open_spill_window(offset & ~largest_byte_offset);
      Fields& fields = (instruction.opcode == Opcode::p_spill ? emit(Opcode::stp, {}, {spill_base_, data})
                                                              : emit(Opcode::ldp, {data}, {spill_base_}))
                           .fields;
      fields.type = is_half(data) ? Type::u16 : Type::u32;
      fields.count = static_cast<std::uint16_t>(count);
      fields.offset = static_cast<std::int16_t>(offset & largest_byte_offset);
    }
    return true;
  }

  bool read_indexed_const(const Instruction& instruction) {
    if (instruction.definition_count != 1 || !slots_are(instruction.slots(), {full_class(), half_class()}, 1))
      return false;
    Fields& index = emit(Opcode::mov, {Operand::physical(reg::a0, address_class)}, {instruction.operand(0)}).fields;
    index.type = index.source_type = Type::s16;
    const auto first = static_cast<std::int16_t>(instruction.operand(1).bits());
    emit(Opcode::mov, {instruction.definition(0)}, {relative_const(first)}).fields.ul = true;
    return true;
  }

  /// Only the fibers where `predicate` holds run what `body` emits.
  void only_where(Operand predicate, auto&& body) {
    emit(Opcode::br, {}, {negated(predicate), ahead(2)});
    program_.add_block();
    body();
    program_.add_block();
  }

  bool ballot(const Instruction& instruction) {
    const bool is_of_all = instruction.operand_count == 0;
    if (!slots_are(instruction.definitions(), {full_class(), full_class()}) || program_.kernel.wave_size != 64 ||
        !(is_of_all || slots_are(instruction.operands(), {predicate_class}))) {
      return false;
    }
    constexpr unsigned mask = reg::first_shared + reg::shared_count - 2;
    const auto read_mask = [&] { emit(Opcode::movmsk, {physical(mask, false, 2)}, {}).fields.width = 64; };
    if (is_of_all) {
      read_mask();
    } else {
      for (const unsigned word : {0, 1}) emit(Opcode::mov, {physical(mask + word)}, {immediate(0)});
      only_where(instruction.operand(0), read_mask);
    }
    for (const unsigned word : {0, 1}) {
      if (!instruction.definition(word).ends_life())
        emit(Opcode::mov, {instruction.definition(word)}, {physical(mask + word)});
    }
    return true;
  }

  bool read_lane(const Instruction& instruction) {
    if (instruction.definition_count != 1 ||
        !slots_are(instruction.slots(), {shared_class(), full_class(), predicate_class})) {
      return false;
    }
    only_where(instruction.operand(1),
               [&] { emit(Opcode::mov, {instruction.definition(0)}, {instruction.operand(0)}); });
    return true;
  }

  // In each trip the first fiber that is left, or the first group, takes its results and leaves. The last fiber of a
  // group adds it to the total.
  bool scan(const Instruction& instruction) {
    if (!slots_are(instruction.definitions(), {shared_class(), full_class(), full_class()}) ||
        !slots_are(instruction.operands(), {full_class()}, 3) || instruction.operand(2).bits() >= scan_opcodes.size()) {
      return false;
    }
    const Operand total = instruction.definition(0);
    const Operand so_far = instruction.definition(1);
    emit(Opcode::mov, {total}, {instruction.operand(1)});
    const Operand loop = Operand::label(program_.add_block());
    emit(scan_opcodes[instruction.operand(2).bits()], {so_far}, {instruction.operand(0), total});
    if (!instruction.definition(2).ends_life()) emit(Opcode::mov, {instruction.definition(2)}, {total});
    if (instruction.operand(3).bits() == scan_group) {
      emit(Opcode::getlast, {}, {ahead(2)});
      program_.add_block();
    }
    emit(Opcode::mov, {total}, {so_far});
    emit(Opcode::getone, {}, {loop});
    program_.add_block();
    return true;
  }

  Program& program_;
  CopyLowering copies_;
  unsigned registers_;
  std::uint32_t spill_area_;
  Operand spill_base_;
  std::optional<std::uint32_t> spill_window_;  // where in the spills the base points
  std::uint32_t origin_ = 0;
  FragmentEffects effects_;
  bool has_placed_outputs_ = false;
};

}  // namespace

Status lower(Program& program) { return Lowering{program}.run(); }

}  // namespace gpuir::ir3::detail
