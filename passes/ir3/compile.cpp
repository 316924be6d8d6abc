#include "gpuir/passes/ir3/compile.hpp"

#include <utility>

#include "gpuir/ir3/description.hpp"
#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/driver/driver.hpp"
#include "gpuir/passes/ir3/budget.hpp"
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/isel/select.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/ir3/pipeline.hpp"

namespace gpuir::ir3 {
namespace {

Statistics statistics_of(const Program& program) {
  Statistics statistics{.spills = program.properties.spills,
                        .waves = detail::waves_with(program, program.kernel.registers * 4)};
  const BlockId entry = detail::main_entry(program);
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    for (const Instruction* const instruction : program[block].instructions) {
      (block < entry ? statistics.preamble_slots : statistics.slots) += issue_slots(*instruction);
      if (block < entry) continue;
      statistics.nop_slots += instruction->opcode == Opcode::nop ? issue_slots(*instruction) : instruction->fields.nop;
    }
  }
  return statistics;
}

struct Adreno {
  using Options = CompileOptions;
  using Program = ir3::Program;
  using Compiled = ir3::Compiled;

  static spirv::Options spirv_options(const Options& options) { return options.spirv; }
  static ssa::PrepareOptions prepare_options(const ssa::Function& function, const Options& options) {
    if (options.target == nullptr) return {};
    return detail::prepare_options(*options.target, function, options.robust);
  }
  static Result<Program> select(ssa::Function& function, const Options& options);

  static std::span<const detail::MachinePass> passes() { return detail::machine_passes(); }
  static void remove_dead_code(Program& program) { detail::remove_dead_code(program); }

  static Result<Compiled> encode(Program& program) {
    const Kernel& kernel = program.kernel;
    if (const unsigned waves = detail::least_waves(program); resident_waves(program.target(), kernel) < waves) {
      return Error{ErrorCode::limit, "the " + std::to_string(waves) +
                                         " waves that meet at a barrier do not fit on a core with " +
                                         std::to_string(kernel.registers) + " vec4 registers and branches " +
                                         std::to_string(kernel.branch_stack) + " deep"};
    }
    const Status fits =
        detail::check_size(kernel.private_bytes, detail::description::most_private_bytes, "private memory");
    if (!fits) return fits.errors();
    Result<std::vector<std::uint64_t>> code = object::encode(program);
    if (!code) return code.errors();
    return Compiled{{&program.target(), kernel, *std::move(code)}, statistics_of(program)};
  }

  static bool is_machine_text(std::string_view text) { return object::is_ir3_machine_text(text); }
  static Result<Program> parse(std::string_view text) { return object::parse_ir3_program(text); }
  static std::string print(const Program& program) { return object::to_string(program); }
  static Status validate(const Program& program) { return object::validate_program(program, program.properties.stage); }

  static bool stops(const Instruction& instruction) { return detail::stops_flow(instruction); }
  static bool is_relative_branch(const Instruction& instruction) { return info(instruction.opcode).has(flag::branch); }

  static Status check_target(const Program& program, const Options& options) {
    const std::uint32_t wave = program.kernel.wave_size;
    const bool is_same = options.target == nullptr || options.target->name == program.target().name;
    if (is_same && options.wave.value_or(wave) == wave) return {};
    return gpuir::detail::cannot_retarget(program.target().name, wave);
  }
};

using Driver = gpuir::detail::Driver<Adreno>;

Result<Program> Adreno::select(ssa::Function& function, const Options& options) {
  const Result<unsigned> wave = detail::choose_wave_size(function, options.wave);
  if (!wave) return wave.errors();
  if (Status status = Driver::prepare(function, options); !status) return status.errors();
  Result<Program> program = detail::select_instructions(function, *options.target, *wave);
  if (!program) return program;
  if (!options.wave) detail::narrow_wave_if_crowded(*program, options.allocation);
  return program;
}

}  // namespace

std::string Snapshot::text() const {
  return function != nullptr ? gpuir::detail::print_function(*function) : Adreno::print(*program);
}

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options) {
  return Driver::compile(spirv_words, options);
}
Result<Compiled> compile(ssa::Function function, const CompileOptions& options) {
  return Driver::compile(function, options);
}
Result<Compiled> compile(Program program, const CompileOptions& options) { return Driver::compile(program, options); }

Result<Compiled> compile_file(std::span<const std::uint8_t> content, const CompileOptions& options) {
  return Driver::compile_file(content, options);
}
Result<std::string> compile_to_text(std::span<const std::uint8_t> content, const CompileOptions& options, Level level) {
  return Driver::compile_to_text(content, options, level);
}

std::vector<PassDescription> pass_descriptions() { return Driver::pass_descriptions(); }
std::vector<std::string_view> observed_passes() { return Driver::observed_passes(); }
Status check_skipped(std::span<const std::string> names) { return Driver::check_skipped(names); }

Result<std::string> run_passes(std::span<const std::uint8_t> content, const CompileOptions& options,
                               std::span<const std::string> names) {
  return Driver::run_passes(content, options, names);
}

}  // namespace gpuir::ir3
