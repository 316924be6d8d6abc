#include "gpuir/passes/unit.hpp"

#include <algorithm>
#include <utility>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/isel/select.hpp"
#include "gpuir/passes/amd/validation.hpp"
#include "gpuir/ssa/parse.hpp"
#include "gpuir/ssa/print.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir {
namespace {

std::string_view as_text(std::span<const std::uint8_t> content) {
  return {reinterpret_cast<const char*>(content.data()), content.size()};
}

template <class T>
Result<detail::Unit> as_unit(Result<T> result) {
  if (!result) return result.errors();
  return detail::Unit{*std::move(result)};
}

amd::WaveSize wave_of(const CompileOptions& options) { return options.wave.value_or(options.target->default_wave()); }

Result<detail::Unit> parse(std::span<const std::uint8_t> content, const CompileOptions& options) {
  if (ssa::is_ssa_text(as_text(content))) return as_unit(ssa::parse(as_text(content)));
  if (!object::is_machine_text(as_text(content))) {
    return as_unit(spirv::translate(std::as_bytes(content), detail::spirv_options(options)));
  }
  Result<amd::Program> program = object::parse_program(as_text(content));
  if (program) program->properties.places = Places::lines;
  if (Status status = program ? detail::check_target(*program, options) : Status{}; !status) return status.errors();
  return as_unit(std::move(program));
}

}  // namespace

std::string Snapshot::text() const { return function != nullptr ? ssa::print(*function) : object::to_string(*program); }

bool is_ir_text(std::span<const std::uint8_t> content) {
  return ssa::is_ssa_text(as_text(content)) || object::is_machine_text(as_text(content));
}

namespace detail {

Result<Unit> read_unit(std::span<const std::uint8_t> content, const CompileOptions& options) {
  if (Status status = check_skipped(options.skip); !status) return status.errors();
  Result<Unit> unit = parse(content, options);
  if (unit) observe(options, "read", *unit);
  return unit;
}

std::string print(const Unit& unit) {
  if (const auto* const function = std::get_if<ssa::Function>(&unit)) return ssa::print(*function);
  return object::to_string(*std::get_if<amd::Program>(&unit));
}

bool is_skipped(const CompileOptions& options, std::string_view pass) {
  return std::ranges::find(options.skip, pass) != options.skip.end();
}

spirv::Options spirv_options(const CompileOptions& options) {
  spirv::Options spirv = options.spirv;
  if (options.target != nullptr) spirv.matrices = amd::matrix_layout(*options.target, wave_of(options));
  return spirv;
}

ssa::PrepareOptions prepare_options(const CompileOptions& options) {
  ssa::PrepareOptions prepare;
  if (options.target != nullptr) prepare = amd::prepare_options(*options.target, wave_of(options), {options.robust});
  prepare.unroll = !is_skipped(options, "unroll");
  prepare.merge = !is_skipped(options, "merge");
  prepare.hoist = !is_skipped(options, "hoist");
  return prepare;
}

Status prepare(ssa::Function& function, const CompileOptions& options) {
  Status status = ssa::prepare(function, prepare_options(options));
  if (status) observe(options, "prepare", function);
  return status && options.pipeline.verify ? ssa::verify(function, ssa::Form::closed) : status;
}

Result<amd::Program> select(ssa::Function& function, const CompileOptions& options) {
  if (options.target == nullptr) return Error{ErrorCode::malformed, "instruction selection needs a target"};
  if (!options.target->supports(wave_of(options))) {
    return Error{ErrorCode::unsupported, std::string{options.target->name} + " has only wave64"};
  }
  if (Status status = prepare(function, options); !status) return status.errors();
  Result<amd::Program> program = amd::select_instructions(function, *options.target, wave_of(options),
                                                          {options.robust, options.abi ? &*options.abi : nullptr});
  if (program) observe(options, "select", *program);
  if (!program || !options.pipeline.verify) return program;
  if (Status status = amd::detail::validate_own_work(*program, "select"); !status) return status.errors();
  return program;
}

Status check_target(const amd::Program& program, const CompileOptions& options) {
  const bool matches = (options.target == nullptr || options.target->name == program.target().name) &&
                       options.wave.value_or(program.wave()) == program.wave();
  if (matches) return {};
  return Error{ErrorCode::malformed, "this machine IR is for " + std::string{program.target().name} + " in wave" +
                                         std::to_string(lane_count(program.wave())) + ", and cannot be retargeted"};
}

}  // namespace detail
}  // namespace gpuir
