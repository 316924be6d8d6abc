#include "gpuir/tools/ir3/assembly.hpp"

#include <fmt/format.h>

#include "gpuir/object/code_object.hpp"
#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"

namespace gpuir::tools::adreno {

const ir3::Target* chosen_target(const Options& options) {
  const ir3::Target* const target = options.target ? ir3::find_target(*options.target) : nullptr;
  if (target != nullptr && options.wave && *options.wave < 64) {
    usage_error(fmt::format("{} has no wave{}; its waves have 64 or 128 lanes", target->name, *options.wave));
  }
  return target;
}

bool is_meant(const Input& input, const Options& options) {
  if (chosen_target(options) != nullptr || object::is_ir3_shader(input.bytes)) return true;
  return !options.target && !object::is_elf(input.bytes) && object::named_ir3_target(input.text()) != nullptr;
}

object::Ir3Assembly read_shader(const Input& input, const Options& options) {
  const ir3::Target* const target = chosen_target(options);
  if (object::is_elf(input.bytes)) input_error(input.name, "this is a code object for AMD, not an Adreno shader");
  if (options.wave && *options.wave < 64) usage_error("the waves of an Adreno have 64 or 128 lanes");
  if (object::is_ir3_shader(input.bytes)) {
    object::Ir3Shader shader = take(object::read_ir3_shader(input.bytes), input.name);
    if (options.target && target != shader.target) {
      input_error(input.name, fmt::format("the shader is for {}, not {}", shader.target->name, *options.target));
    }
    if (options.wave && *options.wave != shader.kernel.wave_size) {
      input_error(input.name,
                  fmt::format("the shader is for wave{}, not wave{}", shader.kernel.wave_size, *options.wave));
    }
    return {.shader = std::move(shader), .states_branch_stack = true};
  }
  refuse_compiler_input(input);
  object::Ir3Assembly assembly = take(object::assemble_ir3(input.text(), target), input.name);
  ir3::Kernel& kernel = assembly.shader.kernel;
  kernel.wave_size = options.wave.value_or(kernel.wave_size);
  if (!assembly.states_branch_stack) {
    // Code whose flow cannot be followed still assembles, and `check` says what is wrong with it.
    const Result<std::uint32_t> needed = ir3::needed_branch_stack(assembly.shader);
    kernel.branch_stack = needed ? std::min(*needed, ir3::Target::max_branch_stack) : 0;
  }
  return assembly;
}

void assemble(const Input& input, const Options& options) {
  if (object::is_ir3_shader(input.bytes)) input_error(input.name, "this is a shader file, not assembly text");
  object::Ir3Assembly assembly = read_shader(input, options);
  if (options.fix) assembly = take(ir3::fix(assembly), input.name);
  const object::Ir3Shader& shader = assembly.shader;
  if (options.format == Format::hex) return write_output(text_destination(options), object::hex_code(shader.code));
  write_output(binary_destination(options), as_text(options.format == Format::bin ? object::raw_code(shader.code)
                                                                                  : object::write_ir3_shader(shader)));
}

void disassemble(const Input& input, const Options& options) {
  if (options.format == Format::elf) {
    if (!object::is_ir3_shader(input.bytes)) {
      input_error(input.name, "not an Adreno shader file; for bare code give -t, and --format bin or --format hex");
    }
    return write_output(text_destination(options), object::disassemble(read_shader(input, options).shader));
  }
  if (object::is_ir3_shader(input.bytes)) input_error(input.name, "this is a shader file; leave --format out");
  const std::vector<std::uint64_t> code =
      take(options.format == Format::hex ? object::parse_ir3_hex(input.text()) : object::read_ir3_words(input.bytes),
           input.name);
  write_output(text_destination(options), object::disassemble(code, *chosen_target(options)));
}

}  // namespace gpuir::tools::adreno
