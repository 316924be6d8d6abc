// Register allocation for AMD: how many registers there are, and what to do when they do not suffice.
#include "gpuir/passes/machine/allocation/allocate.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/lower/temporaries.hpp"
#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/occupancy.hpp"
#include "gpuir/passes/amd/parts.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/select_forms.hpp"
#include "gpuir/passes/amd/whole_wave.hpp"
#include "gpuir/passes/machine/allocation/check.hpp"
#include "gpuir/passes/machine/dead_code.hpp"
#include "gpuir/passes/machine/spilling/pressure.hpp"

namespace gpuir::amd {
namespace {

using namespace machine::detail;
using detail::Model;
using detail::WholeWaveValues;

/// Registers that pressure does not count: gaps that alignment leaves, copies for pins, and a scratch descriptor.
constexpr unsigned scalar_slack = 8;
constexpr unsigned whole_slack = 2;
/// An instruction that cannot reach parts may need a whole register for each of its slots.
constexpr unsigned part_slack = 4;
/// The part of the scalar slack that occupancy is planned with.
constexpr unsigned scalar_margin = 3;
constexpr unsigned cost_of_parts = part_slack - whole_slack + detail::lowering_vgprs(true, false);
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

/// Says whether the program has a whole-wave region.
Result<bool> check_input(const Program& program, bool has_parts) {
  bool has_region = false;
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      const char* fault = input_fault(*instruction);
      if (has_parts && detail::selects_beyond_part(*instruction)) {
        fault = "a value of one or two bytes starts at byte 0, and this selects bytes beyond it";
      }
      if (fault != nullptr) return Error{ErrorCode::illegal, fault, program.properties.location(instruction->origin)};
      has_region |= instruction->opcode == Opcode::p_whole_wave_begin;
    }
  }
  return has_region;
}

/// The registers of all constants together, whether they are live at once or not.
PerFile<unsigned> count_constants(const Program& program) {
  PerFile<unsigned> dwords;
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      if (Model::constant_moved(*instruction) == nullptr) continue;
      dwords[instruction->definition(0).file()] += instruction->definition(0).dwords();
    }
  }
  return dwords;
}

struct Budget {
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned shared = 0;  ///< VGPRs and AGPRs together, where they are one file; or else 0.
};

Result<Budget> find_budget(const Program& program, const AllocationOptions& options) {
  const Target& target = program.target();
  if (options.waves > target.waves_per_simd) {
    return Error{ErrorCode::limit, std::string{target.name} + " runs at most " + std::to_string(target.waves_per_simd) +
                                       " waves on a SIMD"};
  }
  const unsigned waves = std::max(options.waves, detail::least_waves(program));
  Budget budget{std::min(options.sgprs, detail::sgprs_for_waves(program, waves)),
                std::min(options.vgprs, detail::vgprs_for_waves(program, waves))};
  if (budget.sgprs < fewest_sgprs || budget.vgprs < fewest_vgprs) {
    return Error{ErrorCode::limit, "the budget must be at least " + std::to_string(fewest_sgprs) + " SGPRs and " +
                                       std::to_string(fewest_vgprs) + " VGPRs"};
  }
  budget.sgprs -= detail::lowering_sgprs;
  if (target.has(Feature::unified_accumulators)) budget.shared = detail::vector_file_share(program, waves);
  return budget;
}

class Allocation {
 public:
  Allocation(Program& program, const AllocationOptions& options, const Budget& budget)
      : program_(program),
        options_(options),
        budget_(budget),
        has_parts_(machine::detail::has_parts<Model>(program)),
        agprs_(program.target().has(Feature::accumulators) ? budget.vgprs : 0) {}

  Status run() {
    const Result<bool> has_region = check_input(program_, has_parts_);
    if (!has_region) return has_region.errors();
    if (Status status = *has_region ? whole_wave_.separate(program_) : Status{}; !status) return status;
    if (options_.spill) pressure_.thin_out_crowds({{file::scalar, budget_.sgprs}, {file::vector, budget_.vgprs}});
    pressure_.measure();
    if (!whole_wave_.empty())
      whole_wave_vgprs_ = pressure_.peak(WholeWaveValues::file).registers + tuple_alignment() * 2 - 1;
    if (Status status = fit_accumulators(); !status) return status;
    if (Status status = fit_scalars(); !status) return status;
    if (Status status = fit_vectors(); !status) return status;
    trade_constants_for_waves();
    if (pressure_.spills(file::vector).slots != 0 && !program_.target().has(Feature::global)) keep_scratch_descriptor();

    program_.properties.stage = Stage::allocated;
    if (Status status = Allocator<Model>{Model{program_}, program_, pressure_.liveness(), banks()}.run(); !status)
      return status;
    if (!whole_wave_.empty()) {
      const unsigned alignment = tuple_alignment();
      whole_wave_.restore(program_,
                          reg::vgpr((detail::register_use(program_).vgprs + alignment - 1) / alignment * alignment));
    }
    detail::select_forms(program_, has_parts_);
    return {};
  }

 private:
  std::uint8_t tuple_alignment() const { return program_.target().has(Feature::aligned_vgprs) ? 2 : 1; }
  unsigned vgprs_on_top() const {
    return detail::lane_slot_vgprs(pressure_.spills(file::scalar).slots, program_.wave()) + whole_wave_vgprs_ +
           detail::lowering_vgprs(has_parts_, pressure_.peak(file::accumulator).registers != 0);
  }
  unsigned free_vgprs() const { return budget_.vgprs - vgprs_on_top(); }
  Candidates allowed() const { return options_.spill ? Candidates::all : Candidates::constants; }

  // AGPRs are never spilled, and come first where they share a file with the VGPRs.
  Status fit_accumulators() {
    constexpr unsigned granule = 4;  // AGPRs start at a multiple of it.
    const unsigned peak = pressure_.peak(file::accumulator).registers;
    if (peak == 0) return {};
    if (budget_.shared == 0) return pressure_.require(file::accumulator, agprs_, "AGPRs");
    agprs_ = std::min(agprs_, budget_.shared - fewest_vgprs);
    if (Status status = pressure_.require(file::accumulator, agprs_, "AGPRs"); !status) return status;
    budget_.vgprs = std::min(budget_.vgprs, (budget_.shared - std::min(agprs_, peak + 2)) / granule * granule);
    agprs_ = std::min(agprs_, budget_.shared - (budget_.vgprs + granule - 1) / granule * granule);
    return {};
  }

  Status fit_scalars() {
    if (pressure_.peak(file::scalar).registers + scalar_slack <= budget_.sgprs) return {};
    pressure_.shed(file::scalar, budget_.sgprs - scalar_slack, allowed());
    return options_.spill ? Status{} : pressure_.require(file::scalar, budget_.sgprs, "SGPRs");
  }

  Status fit_vectors() {
    const auto is_tight = [&] {
      return pressure_.peak(file::vector).registers + vector_slack() + vgprs_on_top() > budget_.vgprs;
    };
    if (is_tight() && detail::narrow_halves(program_, cost_of_parts)) {
      has_parts_ = true;
      pressure_.measure();
    }
    if (vgprs_on_top() + fewest_vgprs / 2 > budget_.vgprs) {
      return Error{ErrorCode::limit, "spilled SGPRs and whole-wave values need " + std::to_string(vgprs_on_top()) +
                                         " of the " + std::to_string(budget_.vgprs) + " VGPRs, which leaves too few"};
    }
    if (!is_tight()) return {};
    pressure_.shed(file::vector, free_vgprs() - vector_slack(), allowed());
    return options_.spill ? Status{} : pressure_.require(file::vector, free_vgprs(), "VGPRs");
  }

  unsigned vector_slack() const { return has_parts_ ? part_slack : whole_slack; }

  void keep_scratch_descriptor() {
    Instruction* const use = program_.make(Opcode::p_use, 0, 1);
    use->operand(0) = detail::scratch_descriptor;
    machine::detail::insert_at_exit<Model>(program_.blocks[0], Flow::linear, use);
  }

  /// The waves that fit with so many registers live at once.
  unsigned waves_with(unsigned sgprs, unsigned vgprs) const {
    return detail::waves_per_simd(
        program_, {sgprs + scalar_margin, vgprs + vgprs_on_top(), pressure_.peak(file::accumulator).registers});
  }

  /// The most registers that may be live at once for so many waves.
  unsigned pressure_for(RegisterFile register_file, unsigned waves) const {
    if (register_file == file::scalar) return detail::sgprs_for_waves(program_, waves) - scalar_margin;
    return detail::vgprs_for_waves(program_, waves) - vgprs_on_top();
  }

  // Making a constant again costs one move, which more waves are worth.
  void trade_constants_for_waves() {
    const auto peak = [&](RegisterFile register_file) { return pressure_.peak(register_file).registers; };
    const unsigned waves = waves_with(peak(file::scalar), peak(file::vector));
    if (waves == waves_with(0, 0)) return;
    const PerFile<unsigned> constants = count_constants(program_);
    const auto without_constants = [&](RegisterFile register_file) {
      return peak(register_file) - std::min(peak(register_file), constants[register_file]);
    };
    unsigned best = waves_with(without_constants(file::scalar), without_constants(file::vector));
    if (best == waves) return;

    const auto least_pressure = [&](RegisterFile register_file) {
      if (peak(register_file) <= pressure_for(register_file, best)) return peak(register_file);
      const SpillChoice all = pressure_.choose(register_file, 0, Candidates::constants);
      return std::min(peak(register_file), all.registers);
    };
    best = waves_with(least_pressure(file::scalar), least_pressure(file::vector));
    if (best == waves) return;
    for (const RegisterFile register_file : {file::scalar, file::vector}) {
      const unsigned limit = pressure_for(register_file, best);
      if (peak(register_file) > limit) pressure_.shed(register_file, limit, Candidates::constants);
    }
  }

  PerFile<Bank> banks() const {
    const unsigned waves = waves_with(pressure_.peak(file::scalar).registers, pressure_.peak(file::vector).registers);
    const auto bank = [&](const char* name, Register first, unsigned count, unsigned target) {
      return Bank{name,
                  static_cast<std::uint16_t>(first.index()),
                  static_cast<std::uint16_t>(count),
                  static_cast<std::uint16_t>(std::min(count, target)),
                  {1, tuple_alignment(), tuple_alignment()}};
    };
    const unsigned whole_wave = whole_wave_.empty() ? 0 : whole_wave_vgprs_ + 1 - tuple_alignment();

    PerFile<Bank> banks;
    banks[file::vector] = bank("VGPRs", reg::vgpr(0), free_vgprs(), pressure_for(file::vector, waves));
    banks[file::accumulator] = bank("AGPRs", reg::agpr(0), agprs_, agprs_);
    banks[WholeWaveValues::file] = bank("whole-wave VGPRs", WholeWaveValues::first_register, whole_wave, whole_wave);
    Bank& scalars = banks[file::scalar] =
        bank("SGPRs", reg::sgpr(0), budget_.sgprs, detail::sgprs_for_waves(program_, waves) - detail::lowering_sgprs);
    scalars.alignments = {1, 2, 4};
    scalars.extra_first = static_cast<std::uint16_t>(reg::vcc.index());
    scalars.extra_count = 2;
    return banks;
  }

  Program& program_;
  const AllocationOptions& options_;
  Budget budget_;
  bool has_parts_;
  unsigned agprs_;
  WholeWaveValues whole_wave_;
  Pressure<Model> pressure_{program_};
  unsigned whole_wave_vgprs_ = 0;
};

}  // namespace

void remove_dead_code(Program& program) { machine::detail::remove_dead_code<Model>(program); }

Status allocate_registers(Program& program, const AllocationOptions& options) {
  const Result<Budget> budget = find_budget(program, options);
  return budget ? Allocation{program, options, *budget}.run() : budget.errors();
}

Status check_allocation(const Program& program) {
  return machine::detail::AllocationChecker<Model>{Model{program}, program}.run();
}

}  // namespace gpuir::amd
