#include "gpuir/passes/compile.hpp"

#include <utility>

#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/validation.hpp"
#include "gpuir/passes/unit.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir {
namespace {

Result<Compiled> compile_valid(amd::Program& program, const CompileOptions& options) {
  for (const amd::MachinePass& pass : amd::machine_passes()) {
    if (pass.input != program.properties.stage || detail::is_skipped(options, pass.name)) continue;
    if (Status status = amd::run_pass(pass, program, options.pipeline); !status) return status.errors();
    detail::observe(options, pass.name, program);
  }
  Result<Compiled> compiled = amd::make_object(program);
  if (compiled) detail::observe(options, "encode", program);
  return compiled;
}

Result<Compiled> compile_valid(ssa::Function& function, const CompileOptions& options) {
  Result<amd::Program> program = detail::select(function, options);
  if (!program) return program.errors();
  return compile_valid(*program, options);
}

}  // namespace

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options) {
  if (Status status = check_skipped(options.skip); !status) return status.errors();
  Result<ssa::Function> function = spirv::translate(spirv_words, detail::spirv_options(options));
  if (!function) return function.errors();
  detail::observe(options, "read", *function);
  return compile_valid(*function, options);
}

Result<Compiled> compile(ssa::Function function, const CompileOptions& options) {
  if (Status status = check_skipped(options.skip); !status) return status.errors();
  if (Status status = ssa::verify(function); !status) return status.errors();
  detail::observe(options, "read", function);
  return compile_valid(function, options);
}

Result<Compiled> compile(amd::Program program, const CompileOptions& options) {
  if (Status status = check_skipped(options.skip); !status) return status.errors();
  if (Status status = detail::check_target(program, options); !status) return status.errors();
  if (Status status = amd::detail::validate_input(program); !status) return status.errors();
  detail::observe(options, "read", program);
  return compile_valid(program, options);
}

Result<Compiled> compile_file(std::span<const std::uint8_t> content, const CompileOptions& options) {
  Result<detail::Unit> unit = detail::read_unit(content, options);
  if (!unit) return unit.errors();
  return std::visit([&](auto& kernel) { return compile_valid(kernel, options); }, *unit);
}

Result<std::string> compile_to_text(std::span<const std::uint8_t> content, const CompileOptions& options, Level level) {
  Result<detail::Unit> unit = detail::read_unit(content, options);
  if (!unit) return unit.errors();
  auto* const function = std::get_if<ssa::Function>(&*unit);
  if (level == Level::ssa) {
    if (function == nullptr) return Error{ErrorCode::malformed, "machine IR cannot be turned back into SSA"};
    if (Status status = detail::prepare(*function, options); !status) return status.errors();
  } else if (function != nullptr) {
    Result<amd::Program> program = detail::select(*function, options);
    if (!program) return program.errors();
    amd::remove_dead_code(*program);
    *unit = *std::move(program);
  }
  return detail::print(*unit);
}

}  // namespace gpuir
