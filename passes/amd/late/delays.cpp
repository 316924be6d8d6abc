// From GFX11 on, an instruction whose source is not ready stalls the ALU for all waves, unless `s_delay_alu` has held
// its own wave back. The results are the same either way, so only the path that falls through is followed.
//
// The latencies, and what waits by itself, are those of LLVM's AMDGPUInsertDelayAlu and its GFX11 scheduling model.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/late.hpp"

namespace gpuir::amd {
namespace detail::late {
namespace {

/// `s_delay_alu` counts the instructions of each apart.
enum Unit : std::uint8_t { vector, transcendental, scalar };

struct UnitFacts {
  AluDependency latest;  ///< Stands for its last instruction, and the next codes for those before.
  unsigned reach;
  unsigned latency;
};

constexpr std::array<UnitFacts, 3> units{{
    {AluDependency::valu_1, 4, 5},
    {AluDependency::trans_1, 3, 10},
    {AluDependency::salu_1, 1, 2},
}};
constexpr unsigned longest_distance = 5;

class Delays {
 public:
  explicit Delays(Program& program) : program_(program) {}

  void run(Block& block) {
    open_ = nullptr;
    unsigned clause_members = 0;
    for (Instruction* const instruction : block.instructions) {
      const OpcodeInfo& row = info(instruction->opcode);
      const bool is_alu = is_valu(row.format) || (is_salu(row.format) && row.format != Format::sopp);
      if (is_alu && clause_members == 0) delay(*instruction);
      output_.push_back(instruction);
      ++cycle_;
      if (is_alu) record(*instruction, row);
      if (awaits_vector_results(*instruction, row)) finished_ = issued_;
      clause_members -= clause_members != 0 ? 1 : 0;
      if (instruction->opcode == Opcode::s_clause) clause_members = (instruction->operand(0).bits() & 63U) + 1;
    }
    block.instructions.swap(output_);
    output_.clear();
  }

 private:
  struct Result {
    std::uint32_t ready = 0;   ///< The cycle.
    std::uint32_t serial = 0;  ///< Of its instruction in the unit, from 1.
    Unit unit = vector;
  };

  bool awaits_vector_results(const Instruction& instruction, const OpcodeInfo& row) const {
    if (instruction.opcode == Opcode::s_waitcnt_depctr) {
      return unpack_dependency_counts(instruction.operand(0).bits(), program_.target().generation).va_vdst == 0;
    }
    return row.format >= Format::ds || (row.has(flag::branch) && !row.has(flag::conditional));
  }

  static std::span<Result> results_in(std::span<Result> all, Operand operand) {
    if (!operand.has_register() || operand.reg() == reg::null || operand.reg() == reg::scc) return {};
    return all.subspan(operand.reg().index(), operand.dwords());
  }

  void record(const Instruction& instruction, const OpcodeInfo& row) {
    const bool is_slow = row.has(flag::transcendental) && instruction.definition(0).dwords() == 1;
    const Unit unit = is_salu(row.format) ? scalar : is_slow ? transcendental : vector;
    const Result result{cycle_ - 1 + units[unit].latency, ++issued_[unit], unit};
    if (is_slow) vectors_before_[result.serial % vectors_before_.size()] = issued_[vector];
    for (const Operand definition : instruction.definitions())
      std::ranges::fill(results_in(results_, definition), result);
  }

  /// For each unit, its latest instruction whose result `instruction` would stall for, or 0.
  std::array<std::uint32_t, 3> awaited_by(const Instruction& instruction) {
    const bool is_scalar = is_salu(info(instruction.opcode).format);
    std::array<std::uint32_t, 3> awaited{};
    for (std::size_t i = instruction.definition_count; i < instruction.slot_count(); ++i) {
      for (const Result& result : results_in(results_, instruction.slot_data[i])) {
        if (result.ready <= cycle_ || result.serial <= finished_[result.unit]) continue;
        if (issued_[result.unit] - result.serial >= units[result.unit].reach) continue;
        // The scalar unit waits for vector results by itself, and `vcc` is forwarded to a carry or a select.
        const bool is_forwarded = slot_of(instruction, i).kind == SlotKind::lane_mask &&
                                  instruction.slot_data[i].reg() == reg::vcc && instruction.form != Form::vop3;
        if (is_forwarded || (is_scalar && result.unit != scalar)) continue;
        awaited[result.unit] = std::max(awaited[result.unit], result.serial);
      }
    }
    return awaited;
  }

  void delay(const Instruction& instruction) {
    const std::array<std::uint32_t, 3> awaited = awaited_by(instruction);
    AluDelay delay;
    for (const Unit unit : {transcendental, vector, scalar}) {
      if (awaited[unit] <= finished_[unit] || delay.second != AluDependency::none) continue;
      const auto code = static_cast<unsigned>(units[unit].latest) + issued_[unit] - awaited[unit];
      (delay.first == AluDependency::none ? delay.first : delay.second) = static_cast<AluDependency>(code);
      finished_[unit] = awaited[unit];
      if (unit != transcendental) continue;
      finished_[vector] = std::max(finished_[vector], vectors_before_[awaited[unit] % vectors_before_.size()]);
    }
    if (delay.first == AluDependency::none) return;

    const bool is_single = delay.second == AluDependency::none;
    const auto distance = static_cast<unsigned>(output_.size() - open_subject_);
    if (is_single && open_ != nullptr && distance <= longest_distance) {
      const AluDelay both{unpack_alu_delay(open_->operand(0).bits()).first, distance, delay.first};
      std::exchange(open_, nullptr)->operand(0) = Operand::constant(pack(both).value_or(0), 2);
      return;
    }
    output_.push_back(make_hint(program_, Opcode::s_delay_alu, pack(delay).value_or(0)));
    open_ = is_single ? output_.back() : nullptr;
    open_subject_ = output_.size();
  }

  Program& program_;
  std::vector<Instruction*> output_;
  std::array<Result, reg::count> results_{};
  std::uint32_t cycle_ = 0;
  std::array<std::uint32_t, 3> issued_{};
  std::array<std::uint32_t, 3> finished_{};  ///< A unit finishes its instructions in order.
  /// For each of the last transcendentals, the vector instructions that started before it, and so end before it.
  std::array<std::uint32_t, 4> vectors_before_{};
  Instruction* open_ = nullptr;   ///< The last `s_delay_alu`, if it has room for a second instruction,
  std::size_t open_subject_ = 0;  ///< and where in the output its first one is.
};

}  // namespace
}  // namespace detail::late

void insert_alu_delays(Program& program) {
  using namespace detail::late;
  if (!exists(Opcode::s_delay_alu, program.target()) || is_hand_placed(program, Opcode::s_clause)) return;
  Delays delays{program};
  for (Block& block : program.blocks) delays.run(block);
}

}  // namespace gpuir::amd
