#include "gpuir/passes/compile.hpp"

#include <utility>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/validation.hpp"
#include "gpuir/passes/driver/driver.hpp"

namespace gpuir {
namespace {

amd::WaveSize wave_of(const CompileOptions& options) { return options.wave.value_or(options.target->default_wave()); }

struct Amd {
  using Options = CompileOptions;
  using Program = amd::Program;
  using Compiled = amd::Compiled;

  static auto& verifies(auto& options) { return options.pipeline.verify; }

  static spirv::Options spirv_options(const Options& options) {
    spirv::Options spirv = options.spirv;
    if (options.target != nullptr) spirv.matrices = amd::matrix_layout(*options.target, wave_of(options));
    return spirv;
  }
  static ssa::PrepareOptions prepare_options(const ssa::Function& /*function*/, const Options& options) {
    if (options.target == nullptr) return {};
    return amd::prepare_options(*options.target, wave_of(options), {options.robust});
  }
  static Result<Program> select(ssa::Function& function, const Options& options);

  static std::span<const amd::MachinePass> passes() { return amd::machine_passes(); }
  static Status run_pass(const amd::MachinePass& pass, Program& program, const Options& options) {
    return amd::run_pass(pass, program, options.pipeline);
  }
  static void remove_dead_code(Program& program) { amd::remove_dead_code(program); }
  static Result<Compiled> encode(Program& program) { return amd::make_object(program); }

  static bool is_machine_text(std::string_view text) { return object::is_machine_text(text); }
  static Result<Program> parse(std::string_view text) { return object::parse_program(text); }
  static std::string print(const Program& program) { return object::to_string(program); }
  static Status validate(const Program& program) { return amd::detail::validate_input(program); }

  static Status check_target(const Program& program, const Options& options) {
    const bool matches = (options.target == nullptr || options.target->name == program.target().name) &&
                         options.wave.value_or(program.wave()) == program.wave();
    if (matches) return {};
    return detail::cannot_retarget(program.target().name, lane_count(program.wave()));
  }
};

using Driver = detail::Driver<Amd>;

Result<amd::Program> Amd::select(ssa::Function& function, const Options& options) {
  if (options.target == nullptr) return Error{ErrorCode::malformed, "instruction selection needs a target"};
  if (!options.target->supports(wave_of(options))) {
    return Error{ErrorCode::unsupported, std::string{options.target->name} + " has only wave64"};
  }
  if (Status status = Driver::prepare(function, options); !status) return status.errors();
  Result<amd::Program> program = amd::select_instructions(function, *options.target, wave_of(options),
                                                          {options.robust, options.abi ? &*options.abi : nullptr});
  if (program) Driver::observe(options, detail::select_name, *program);
  if (!program || !options.pipeline.verify) return program;
  if (Status status = amd::detail::validate_own_work(*program, "select"); !status) return status.errors();
  return program;
}

}  // namespace

std::string Snapshot::text() const {
  return function != nullptr ? detail::print_function(*function) : Amd::print(*program);
}

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options) {
  return Driver::compile(spirv_words, options);
}
Result<Compiled> compile(ssa::Function function, const CompileOptions& options) {
  return Driver::compile(function, options);
}
Result<Compiled> compile(amd::Program program, const CompileOptions& options) {
  return Driver::compile(program, options);
}

Result<Compiled> compile_file(std::span<const std::uint8_t> content, const CompileOptions& options) {
  return Driver::compile_file(content, options);
}

bool is_ir_text(std::span<const std::uint8_t> content) {
  return detail::is_ssa_text(content) || Amd::is_machine_text(detail::as_text(content));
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

}  // namespace gpuir
