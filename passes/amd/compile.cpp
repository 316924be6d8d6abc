#include "gpuir/passes/amd/compile.hpp"

#include <utility>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/pipeline.hpp"
#include "gpuir/passes/driver/driver.hpp"

namespace gpuir::amd {
namespace {

WaveSize wave_of(const CompileOptions& options) { return options.wave.value_or(options.target->default_wave()); }

struct Amd {
  using Options = CompileOptions;
  using Program = amd::Program;
  using Compiled = amd::Compiled;

  static spirv::Options spirv_options(const Options& options) {
    spirv::Options spirv = options.spirv;
    if (options.target != nullptr) spirv.matrices = matrix_layout(*options.target, wave_of(options));
    return spirv;
  }
  static ssa::PrepareOptions prepare_options(const ssa::Function& /*function*/, const Options& options) {
    if (options.target == nullptr) return {};
    return amd::prepare_options(*options.target, wave_of(options), {options.robust});
  }
  static Result<Program> select(ssa::Function& function, const Options& options);

  static std::span<const detail::MachinePass> passes() { return detail::machine_passes(); }
  static void remove_dead_code(Program& program) { amd::remove_dead_code(program); }
  static Result<Compiled> encode(Program& program) { return detail::make_object(program); }

  static bool is_machine_text(std::string_view text) { return object::is_machine_text(text); }
  static Result<Program> parse(std::string_view text) { return object::parse_program(text); }
  static std::string print(const Program& program) { return object::to_string(program); }
  static Status validate(const Program& program) { return object::validate_program(program, program.properties.stage); }

  static bool stops(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    const bool is_call = instruction.definition_count != 0;
    return row.has(flag::ends_program) || (row.has(flag::branch) && !row.has(flag::conditional) && !is_call);
  }

  static bool is_relative_branch(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    return row.has(flag::branch) && (row.format == Format::sopp || row.format == Format::sopk);
  }

  static Status check_target(const Program& program, const Options& options) {
    const bool matches = (options.target == nullptr || options.target->name == program.target().name) &&
                         options.wave.value_or(program.wave()) == program.wave();
    if (matches) return {};
    return gpuir::detail::cannot_retarget(program.target().name, lane_count(program.wave()));
  }
};

using Driver = gpuir::detail::Driver<Amd>;

Result<Program> Amd::select(ssa::Function& function, const Options& options) {
  if (!options.target->supports(wave_of(options))) {
    return Error{ErrorCode::unsupported, std::string{options.target->name} + " has only wave64"};
  }
  if (Status status = Driver::prepare(function, options); !status) return status.errors();
  return select_instructions(function, *options.target, wave_of(options),
                             {options.robust, options.abi ? &*options.abi : nullptr});
}

}  // namespace

std::string Snapshot::text() const {
  return function != nullptr ? gpuir::detail::print_function(*function) : Amd::print(*program);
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

}  // namespace gpuir::amd
