#include "gpuir/passes/amd/opt/rewriter.hpp"

#include <algorithm>
#include <bit>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/model.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

bool sets_mode(Opcode opcode) {
  return opcode == s_setreg_b32 || opcode == s_setreg_imm32_b32 || opcode == s_round_mode || opcode == s_denorm_mode;
}

bool ends_epoch(const Instruction& instruction) {
  for (const Operand& definition : instruction.definitions()) {
    if (definition.has_register() && definition.reg().index() / 2 == reg::exec.index() / 2) return true;
  }
  const Opcode opcode = instruction.opcode;
  return opcode == p_whole_wave_begin || opcode == p_whole_wave_end || opcode == p_logical_end || sets_mode(opcode) ||
         opcode == s_swappc_b64 || opcode == s_call_b64;
}

bool can_be_numbered(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (instruction.definition_count == 0 || instruction.operand_count == 0 || instruction.form == Form::vopd ||
      has_side_effects(instruction.opcode) || row.has(flag::interpolation) || !instruction.definition(0).is_value() ||
      instruction.definition(0).has_register()) {
    return false;
  }
  if (row.format == Format::pseudo) {
    // Descriptors, addresses and the factors of matrices, which would otherwise be gathered again for each use.
    const bool is_shared_vector =
        instruction.opcode == p_create_vector && (instruction.definition(0).is_in(file::scalar) ||
                                                  std::ranges::all_of(instruction.operands(), &Operand::is_value));
    if (!is_shared_vector && (instruction.opcode != p_parallel_copy || instruction.definition_count != 1)) return false;
  } else if (!is_valu(row.format) && row.format != Format::sop1 && row.format != Format::sop2) {
    return false;
  }
  const auto slots = instruction.slots();
  return std::none_of(slots.begin(), slots.end(),
                      [](const Operand& slot) { return slot.is_physical() || slot.is_undefined(); });
}

bool computes_alike(const Instruction& a, const Instruction& b) {
  const auto operands = a.operands();
  return a.opcode == b.opcode && a.form == b.form && a.operand_count == b.operand_count &&
         a.definition(0).register_class() == b.definition(0).register_class() &&
         std::equal(operands.begin(), operands.end(), b.operands().begin()) &&
         (!is_valu(info(a.opcode).format) || a.fields.valu == b.fields.valu);
}

}  // namespace

Rewriter::Rewriter(Program& program)
    : program(program),
      target(program.target()),
      mode(program.properties.float_mode),
      exit_epochs_(program.blocks.size()),
      numbered_(std::bit_ceil(program.value_count() * 2 + 2)) {
  values_.reserve(program.value_count() + program.value_count() / 4);
  values_.resize(program.value_count());
  survey();
  find_loops();
}

void Rewriter::survey() {
  for (const Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      acquire(*instruction);
      for (const Operand& definition : instruction->definitions()) {
        if (definition.is_value()) values_[definition.id().index].instruction = instruction;
      }
      if (sets_mode(instruction->opcode)) mode.reset();
      // These change what the instructions after them do.
      if (instruction->opcode == s_set_gpr_idx_on || instruction->opcode == s_setvskip) can_run_ = false;
    }
  }
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      if (is_dead(*instruction) && values_[instruction->definition(0).id().index].instruction != nullptr) {
        release(*instruction);
      }
    }
  }
}

void Rewriter::find_loops() {
  std::vector<BlockId> open;
  for (const Block& block : program.blocks) {
    const BlockId here{static_cast<std::uint32_t>(loop_ends_.size())};
    while (!open.empty() && open.back() < here) open.pop_back();
    const BlockList& predecessors = block.linear.predecessors;
    const BlockId* const last = std::max_element(predecessors.begin(), predecessors.end());
    if (last != predecessors.end() && *last >= here)
      open.push_back(open.empty() ? *last : std::min(*last, open.back()));
    loop_ends_.push_back(open.empty() ? BlockId{} : open.back());
  }
}

bool Rewriter::is_dead(const Instruction& instruction) const {
  for (const Operand& definition : instruction.definitions()) {
    if (!definition.is_value() || uses(definition) != 0) return false;
  }
  return instruction.definition_count != 0 && !has_side_effects(instruction.opcode);
}

bool Rewriter::has_one_result(const Instruction& instruction) const {
  for (const Operand& definition : instruction.definitions().subspan(1)) {
    if (!definition.is_value() || uses(definition) != 0) return false;
  }
  return true;
}

void Rewriter::acquire(const Instruction& instruction) {
  for (const Operand& operand : instruction.operands()) {
    if (operand.is_value()) ++values_[operand.id().index].uses;
  }
}

// An instruction that has been released is no longer the `instruction` of its values, so that happens only once.
void Rewriter::release(const Instruction& instruction) {
  const auto retire = [this](const Instruction& dead) {
    for (const Operand& definition : dead.definitions()) {
      if (!definition.is_value() || values_[definition.id().index].instruction != &dead) continue;
      values_[definition.id().index].instruction = nullptr;
      values_[definition.id().index].first_result_of = nullptr;
    }
    releasing_.push_back(&dead);
  };
  retire(instruction);
  while (!releasing_.empty()) {
    const Instruction* const dead = releasing_.back();
    releasing_.pop_back();
    for (const Operand& operand : dead->operands()) {
      if (!operand.is_value()) continue;
      Facts* facts = &values_[operand.id().index];
      if (facts->replacement) facts = &values_[facts->replacement.index];
      if (--facts->uses == 0 && facts->instruction != nullptr && is_dead(*facts->instruction))
        retire(*facts->instruction);
    }
  }
}

void Rewriter::define(Instruction& instruction) {
  for (const Operand& definition : instruction.definitions()) {
    if (!definition.is_value()) continue;
    Facts& facts = values_[definition.id().index];
    facts.instruction = &instruction;
    const bool is_simple = instruction.form != Form::vopd && instruction.slot_count() <= Draft::capacity &&
                           !info(instruction.opcode).has(flag::interpolation);
    facts.first_result_of = is_simple && &definition == &instruction.definition(0) ? &instruction : nullptr;
    facts.epoch = epoch_;
    facts.block = block_;
    facts.is_whole_wave = in_whole_wave_ && definition.is_in(file::vector);
  }
}

bool Rewriter::dominates(BlockId block, Flow flow) const {
  if (block == block_) return true;
  std::optional<Dominators<Isa>>& tree = dominators_[static_cast<std::size_t>(flow)];
  if (!tree) tree.emplace(program, flow);
  return tree->dominates(block, block_);
}

// A VGPR keeps each lane's own value, whereas an SGPR goes on changing in a loop that the lane has left.
bool Rewriter::can_look_through(const Operand& operand) const {
  const Facts& facts = values_[operand.id().index];
  const bool is_near = facts.epoch == epoch_ && facts.block == block_;
  if (!is_near && operand.is_in(file::vector) && (in_whole_wave_ || facts.is_whole_wave)) return false;
  if (!mode && facts.epoch != epoch_) return false;
  for (const Operand& source : facts.instruction->operands()) {
    if (source.has_register() && !source.is_value()) return false;
    if (is_near || !source.is_value()) continue;
    if (values_[source.id().index].is_whole_wave) return false;
    const bool is_broadcast = source.is_in(file::scalar) && !operand.is_in(file::scalar);
    if (is_broadcast && (loop_ends_[facts.block.index] < block_ || !dominates(facts.block, Flow::linear))) return false;
  }
  return true;
}

const Instruction* Rewriter::near_producer(const Operand& operand) const {
  const Instruction* const found = definer(operand);
  if (found == nullptr) return nullptr;
  const Facts& facts = values_[operand.id().index];
  const bool is_near = facts.epoch == epoch_ && facts.block == block_;
  return is_near && has_one_result(*found) && !has_side_effects(found->opcode) && can_look_through(operand) ? found
                                                                                                            : nullptr;
}

const Instruction* Rewriter::splitter(const Operand& operand) const {
  const Instruction* const found = operand.is_value() ? values_[operand.id().index].instruction : nullptr;
  return found != nullptr && found->opcode == p_split_vector && can_look_through(operand) ? found : nullptr;
}

Draft Rewriter::draft(Opcode opcode, std::initializer_list<Operand> operands) const {
  const unsigned definitions = signature(opcode).definition_count;
  Draft draft{opcode, definitions, static_cast<unsigned>(operands.size())};
  std::copy_n(current_->definitions().begin(), std::min<unsigned>(definitions, current_->definition_count),
              draft.slot_data);
  std::copy(operands.begin(), operands.end(), draft.operands().begin());
  draft.promises = current_->promises;
  return draft;
}

bool Rewriter::commit(Draft& draft) {
  if (draft.form == Form::vop3) draft.form = Form::base;
  if (object::select_form(draft, target, program.wave())) return false;
  draft.origin = current_->origin;
  acquire(draft);
  release(*current_);
  current_ = program.clone(draft);
  define(*current_);
  return true;
}

bool Rewriter::forward(const Operand& result, const Operand& value) {
  if (!result.is_value() || !value.is_value() || result.has_register() || value.has_register() ||
      result.register_class() != value.register_class() || in_whole_wave_ || values_[value.id().index].is_whole_wave) {
    return false;
  }
  Facts& old = values_[result.id().index];
  old.replacement = value.id();
  values_[value.id().index].uses += std::exchange(old.uses, 0);
  return true;
}

Value Rewriter::add_value(RegisterClass register_class) {
  values_.emplace_back();
  return program.add_value(register_class);
}

void Rewriter::insert(std::size_t position, Instruction* instruction) {
  instruction->origin = current_->origin;
  output.insert(output.begin() + static_cast<std::ptrdiff_t>(position), instruction);
  acquire(*instruction);
  define(*instruction);
}

void Rewriter::erase(std::size_t position) {
  release(*output[position]);
  output.erase(output.begin() + static_cast<std::ptrdiff_t>(position));
}

void Rewriter::drop_current() { release(*std::exchange(current_, nullptr)); }

void Rewriter::begin_block(BlockId block) {
  block_ = block;
  in_whole_wave_ = false;
  const BlockList& predecessors = program[block].linear.predecessors;
  const auto agrees = [&](BlockId other) {
    return other < block && exit_epochs_[other.index] == exit_epochs_[predecessors[0].index];
  };
  const bool continues = !predecessors.empty() && std::all_of(predecessors.begin(), predecessors.end(), agrees);
  epoch_ = continues ? exit_epochs_[predecessors[0].index] : ++epoch_count_;
  output.clear();
}

bool Rewriter::begin(Instruction& instruction) {
  current_ = &instruction;
  if (is_dead(instruction)) return false;
  for (Operand& operand : instruction.operands()) {
    const ValueId replacement = operand.is_value() ? values_[operand.id().index].replacement : ValueId{};
    if (replacement) operand = operand.with_value({replacement, operand.register_class()});
  }
  return true;
}

bool Rewriter::number() {
  const Instruction& instruction = *current_;
  if (in_whole_wave_ || !can_be_numbered(instruction) || !has_one_result(instruction)) return false;
  std::uint64_t hash = static_cast<std::uint64_t>(instruction.opcode) << 8 | instruction.definition(0).bytes();
  for (const Operand& operand : instruction.operands()) hash = (hash ^ operand.id().index) * 0x9e3779b97f4a7c15;
  // The table is a cache: a newer instruction displaces an older one from the last of a few places.
  constexpr std::size_t places = 4;
  const Operand& result = instruction.definition(0);
  const bool follows_exec = !mode || is_valu(info(instruction.opcode).format) || !result.is_in(file::scalar);
  std::size_t slot = 0;
  for (std::size_t i = 0; i < places; ++i) {
    slot = ((hash >> 32) + i) & (numbered_.size() - 1);
    if (!numbered_[slot]) break;
    const Facts& earlier = values_[numbered_[slot].index];
    if (earlier.instruction == nullptr || !computes_alike(*earlier.instruction, instruction)) continue;
    const Flow flow = result.is_in(file::scalar) ? Flow::linear : Flow::logical;
    if ((follows_exec && earlier.epoch != epoch_) || !dominates(earlier.block, flow)) break;
    earlier.instruction->promises &= instruction.promises;
    return forward(result, earlier.instruction->definition(0));
  }
  numbered_[slot] = result.id();
  return false;
}

void Rewriter::end() {
  if (current_ == nullptr) return;
  if (is_dead(*current_) || number()) return drop_current();
  output.push_back(current_);
  if (current_->opcode == p_whole_wave_begin || current_->opcode == p_whole_wave_end) {
    in_whole_wave_ = current_->opcode == p_whole_wave_begin;
  }
  define(*current_);
  if (ends_epoch(*current_)) epoch_ = ++epoch_count_;
}

void Rewriter::end_block() {
  exit_epochs_[block_.index] = epoch_;
  program[block_].instructions = output;
}

// A phi may have been passed before its operand was replaced.
void Rewriter::finish() {
  for (const Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      if (instruction->opcode != p_phi && instruction->opcode != p_linear_phi) break;
      static_cast<void>(begin(*instruction));
    }
  }
}

}  // namespace gpuir::amd::detail::opt
