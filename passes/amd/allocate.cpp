// Register allocation for AMD: how many registers there are, and what to do when they do not suffice.
#include "gpuir/passes/machine/allocation/allocate.hpp"

#include <algorithm>
#include <string>

#include "gpuir/amd/rules.hpp"
#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/lower/temporaries.hpp"
#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/occupancy.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/whole_wave.hpp"
#include "gpuir/passes/machine/allocation/check.hpp"
#include "gpuir/passes/machine/dead_code.hpp"
#include "gpuir/passes/machine/spilling/spill.hpp"

namespace gpuir::amd {
namespace {

using detail::Model;
using detail::WholeWaveValues;
using machine::detail::Bank;
using machine::detail::Peak;
using machine::detail::PerFile;
using Liveness = machine::detail::Liveness<Model>;

/// Registers that pressure does not count: gaps that alignment leaves, copies for pins, and a scratch descriptor.
constexpr unsigned scalar_slack = 8;
constexpr unsigned vector_slack = 2;
/// With fewer, one instruction of compiled code may not fit.
constexpr unsigned fewest_sgprs = 32;
constexpr unsigned fewest_vgprs = 12;

const char* input_fault(const Instruction& instruction) {
  // Slots are numbered from 0 here, and would collide with any that the program has.
  if (instruction.opcode == Opcode::p_spill || instruction.opcode == Opcode::p_reload) {
    return "only register allocation may make spills and reloads";
  }
  if (instruction.form != Form::sdwa || !instruction.definition(0).is_value()) return nullptr;
  const SdwaFields& sdwa = instruction.fields.valu.sdwa;
  const bool preserves = sdwa.dst_sel != Select::dword && sdwa.dst_unused == Unused::preserve;
  return preserves ? "a new value has no old bits to preserve; write a physical register" : nullptr;
}

Status check_input(const Program& program) {
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      if (const char* const fault = input_fault(*instruction)) {
        return Error{ErrorCode::illegal, fault, program.properties.location(instruction->origin)};
      }
    }
  }
  return {};
}

// Registers decide whether a lane mask is `vcc`, and whether a short form can name a 16-bit value. An instruction with
// no legal form keeps its own, for validation to report.
void select_forms(Program& program) {
  const bool short_may_not_do = program.target().has(Feature::true16);
  for (Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      const Form given = instruction->form;
      if (!is_valu(info(instruction->opcode).format) || (given == Form::base && !short_may_not_do)) continue;
      if (select_form(*instruction, program.target(), program.wave())) instruction->form = given;
    }
  }
}

class Allocation {
 public:
  Allocation(Program& program, const AllocationOptions& options, const WholeWaveValues& whole_wave)
      : program_(program), options_(options), whole_wave_(whole_wave), liveness_(program) {}

  Status run() {
    if (Status status = set_budget(); !status) return status;
    measure();
    if (!whole_wave_.empty()) whole_wave_vgprs_ = peaks_[WholeWaveValues::file].registers + tuple_alignment() * 2 - 1;
    if (Status status = fit_scalars(); !status) return status;
    if (Status status = fit_vectors(); !status) return status;

    program_.properties.stage = Stage::allocated;
    const Status status = machine::detail::Allocator<Model>{Model{program_}, program_, liveness_, banks()}.run();
    if (status && !whole_wave_.empty()) {
      const unsigned alignment = tuple_alignment();
      whole_wave_.restore(program_, reg::vgpr((register_use(program_).vgprs + alignment - 1) / alignment * alignment));
    }
    return status;
  }

 private:
  std::uint8_t tuple_alignment() const { return program_.target().has(Feature::aligned_vgprs) ? 2 : 1; }
  unsigned vgprs_on_top() const { return lane_vgprs_ + whole_wave_vgprs_; }

  Status set_budget() {
    const unsigned most_waves = program_.target().waves_per_simd;
    if (options_.waves > most_waves) {
      return Error{ErrorCode::limit, std::string{program_.target().name} + " runs at most " +
                                         std::to_string(most_waves) + " waves on a SIMD"};
    }
    const unsigned waves = std::max(options_.waves, least_waves(program_));
    sgprs_ = std::min(options_.sgprs, sgprs_for_waves(program_, waves));
    vgprs_ = std::min(options_.vgprs, vgprs_for_waves(program_, waves));
    if (sgprs_ < fewest_sgprs || vgprs_ < fewest_vgprs) {
      return Error{ErrorCode::limit, "the budget must be at least " + std::to_string(fewest_sgprs) + " SGPRs and " +
                                         std::to_string(fewest_vgprs) + " VGPRs"};
    }
    sgprs_ -= detail::lowering_sgprs;
    return {};
  }

  void measure() {
    isolate_phi_operands(program_, liveness_);
    peaks_ = liveness_.mark_last_uses(program_);
  }

  Status fit_scalars() {
    if (!options_.spill) return require(file::scalar, sgprs_, "SGPRs");
    if (peaks_[file::scalar].registers + scalar_slack <= sgprs_) return {};
    lane_vgprs_ = detail::lane_slot_vgprs(spill(file::scalar, sgprs_ - scalar_slack), program_.wave());
    return {};
  }

  Status fit_vectors() {
    if (vgprs_on_top() + fewest_vgprs / 2 > vgprs_) {
      return Error{ErrorCode::limit, "spilled SGPRs and whole-wave values need " + std::to_string(vgprs_on_top()) +
                                         " of the " + std::to_string(vgprs_) + " VGPRs, which leaves too few"};
    }
    vgprs_ -= vgprs_on_top();
    if (!options_.spill) return require(file::vector, vgprs_, "VGPRs");
    if (peaks_[file::vector].registers + vector_slack <= vgprs_) return {};
    spill(file::vector, vgprs_ - vector_slack);
    if (!program_.target().has(Feature::global)) {
      Instruction* const use = program_.make(Opcode::p_use, 0, 1);
      use->operand(0) = detail::scratch_descriptor;
      machine::detail::insert_at_exit<Model>(program_.blocks[0], Flow::linear, use);
    }
    return {};
  }

  Status require(RegisterFile register_file, unsigned budget, const char* name) const {
    const Peak& peak = peaks_[register_file];
    if (peak.registers <= budget) return {};
    return Error{ErrorCode::limit,
                 std::to_string(peak.registers) + " " + name + " are live at once in block " +
                     std::to_string(peak.block.index) + ", and only " + std::to_string(budget) +
                     " are to be had without spilling",
                 program_.properties.location(peak.origin)};
  }

  unsigned spill(RegisterFile register_file, unsigned limit) {
    const unsigned slots = machine::detail::Spiller<Model>{program_, liveness_, register_file}.run(limit).slots;
    liveness_ = Liveness{program_};
    measure();
    return slots;
  }

  PerFile<Bank> banks() const {
    const RegisterUse needed{peaks_[file::scalar].registers + scalar_slack,
                             peaks_[file::vector].registers + vgprs_on_top(), peaks_[file::accumulator].registers};
    const unsigned waves = waves_per_simd(program_, needed);
    const auto bank = [&](const char* name, Register first, unsigned count, unsigned target) {
      return Bank{name,
                  static_cast<std::uint16_t>(first.index()),
                  static_cast<std::uint16_t>(count),
                  static_cast<std::uint16_t>(std::min(count, target)),
                  {1, tuple_alignment(), tuple_alignment()}};
    };
    const unsigned agprs = program_.target().has(Feature::accumulators) ? vgprs_ : 0;
    const unsigned whole_wave = whole_wave_.empty() ? 0 : whole_wave_vgprs_ + 1 - tuple_alignment();

    PerFile<Bank> banks;
    banks[file::vector] = bank("VGPRs", reg::vgpr(0), vgprs_, vgprs_for_waves(program_, waves) - vgprs_on_top());
    banks[file::accumulator] = bank("AGPRs", reg::agpr(0), agprs, agprs);
    banks[WholeWaveValues::file] = bank("whole-wave VGPRs", WholeWaveValues::first_register, whole_wave, whole_wave);
    Bank& scalars = banks[file::scalar] = bank("SGPRs", reg::sgpr(0), sgprs_, sgprs_for_waves(program_, waves));
    scalars.alignments = {1, 2, 4};
    scalars.extra_first = static_cast<std::uint16_t>(reg::vcc.index());
    scalars.extra_count = 2;
    return banks;
  }

  Program& program_;
  const AllocationOptions& options_;
  const WholeWaveValues& whole_wave_;
  Liveness liveness_;
  PerFile<Peak> peaks_;
  unsigned sgprs_ = 0;
  unsigned vgprs_ = 0;
  unsigned lane_vgprs_ = 0;
  unsigned whole_wave_vgprs_ = 0;
};

}  // namespace

void remove_dead_code(Program& program) { machine::detail::remove_dead_code<Model>(program); }

Status allocate_registers(Program& program, const AllocationOptions& options) {
  if (Status status = check_input(program); !status) return status;
  WholeWaveValues whole_wave;
  if (Status status = whole_wave.separate(program); !status) return status;
  if (Status status = Allocation{program, options, whole_wave}.run(); !status) return status;
  select_forms(program);
  return {};
}

Status check_allocation(const Program& program) {
  return machine::detail::AllocationChecker<Model>{Model{program}, program}.run();
}

}  // namespace gpuir::amd
