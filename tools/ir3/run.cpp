#include "gpuir/tools/ir3/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/ir3/simulator.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"
#include "gpuir/tools/ir3/compile.hpp"

namespace gpuir::tools::adreno {
namespace {

/// Text need not say how a compute shader starts. It then starts as Turnip's usually do.
void assume_start(ir3::Kernel& kernel) {
  constexpr std::uint32_t usual_private_bytes = 4096;
  if (kernel.kind != ir3::ShaderKind::compute) return;
  if (kernel.inputs.empty() && kernel.workgroup_size[0] == 0) {
    kernel.inputs = {{.number = 0, .mask = 7}, {.number = ir3::reg::first_shared, .mask = 7}};
    kernel.registers = std::max(kernel.registers, 1U);
    if (kernel.local_bytes == 0) kernel.local_bytes = ir3::Target::local_bytes;
    if (kernel.private_bytes == 0) kernel.private_bytes = usual_private_bytes;
  }
  for (ir3::Port& port : kernel.inputs) {
    if (port.kind != ir3::Port::Kind::unknown) continue;
    port.kind = port.number < ir3::reg::first_shared ? ir3::Port::Kind::local_id : ir3::Port::Kind::workgroup_id;
  }
}

bool needs_compiling(const Input& input) {
  const bool is_compiled = object::is_ir3_shader(input.bytes) || object::is_elf(input.bytes);
  const bool is_binary = std::ranges::count(input.bytes, 0) != 0;
  return !is_compiled && (is_binary || is_ir_text(input.bytes));
}

/// What the simulator's places are in: they must not pass for offsets of a module.
std::string name_of_code(const Input& input) {
  return needs_compiling(input) ? fmt::format("<code of {}>", input.name) : input.name;
}

object::Ir3Assembly load_shader(const Input& input, const Options& options, std::optional<ssa::Stage> stage) {
  if (needs_compiling(input)) {
    ir3::CompileOptions how = adreno::compile_options(options);
    how.spirv.stage = stage;
    return {take(ir3::compile_file(input.bytes, how), input.name).shader};
  }
  if (const std::optional<std::string_view> flag = compiler_only_flag(options)) {
    usage_error(fmt::format("{} is already compiled, so {} cannot apply", input.name, *flag));
  }
  object::Ir3Assembly assembly = read_shader(input, options);
  assume_start(assembly.shader.kernel);
  if (!options.entry.empty() && options.entry != assembly.shader.kernel.name) {
    input_error(input.name, fmt::format("the shader is {}, not {}", assembly.shader.kernel.name, options.entry));
  }
  return assembly;
}

}  // namespace

sim::Statistics run(const Input& input, RunFiles& files, const Options& options) {
  if (options.hidden) usage_error("--hidden is for AMD targets");
  if (!files.draw) {
    const object::Ir3Assembly kernel = load_shader(input, options, std::nullopt);
    const Result<sim::Statistics> result =
        sim::ir3::run(kernel.shader, files.dispatch, files.simulation, kernel.places);
    if (result) return *result;
    // Missing push constants are undefined bits, which stop the shader only where it depends on them.
    Errors errors = result.errors();
    const std::size_t needed = kernel.shader.kernel.push_constant_bytes, given = files.dispatch.push.size();
    if (given < needed && files.dispatch.addresses.empty()) {
      errors.front().message +=
          fmt::format("; the shader takes {} bytes of push constants, but {} are given", needed, given);
    }
    return take(Result<sim::Statistics>{errors}, name_of_code(input));
  }
  const Input second = read_input(options.inputs.back());
  const object::Ir3Shader vertex = load_shader(input, options, ssa::Stage::vertex).shader;
  const object::Ir3Shader fragment = load_shader(second, options, ssa::Stage::fragment).shader;
  return take(sim::ir3::draw(vertex, fragment, *files.draw, files.simulation),
              fmt::format("{} and {}", name_of_code(input), name_of_code(second)));
}

}  // namespace gpuir::tools::adreno
