#include "gpuir/tools/inputs.hpp"

#include <fmt/format.h>

#include "gpuir/ir3/target.hpp"
#include "gpuir/object/shader.hpp"
#include "gpuir/passes/amd/check/check.hpp"
#include "gpuir/tools/argument.hpp"
#include "gpuir/tools/driver_abi.hpp"
#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

/// That of each kernel, or of the shader. Whoever uses the object reports a damaged description.
std::vector<amd::WaveSize> stated_waves(const object::CodeObject& object) {
  std::vector<amd::WaveSize> waves;
  if (const auto shader = object::find_shader(object); shader && *shader) waves.push_back((*shader)->wave);
  if (const auto kernels = object::find_kernels(object)) {
    for (const object::Kernel& kernel : *kernels) waves.push_back(kernel.descriptor.wave());
  }
  return waves;
}

/// Only comments may come before GLSL's #version. In assembly that line is a comment too, so `main` must follow.
bool is_glsl(std::string_view text) {
  const auto skip_past = [&](std::string_view end) {
    text.remove_prefix(std::min(text.size(), std::min(text.find(end), text.size()) + end.size()));
  };
  text = gpuir::detail::lexical::without_byte_order_mark(text);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with("//") && !text.starts_with("/*")) break;
    skip_past(text.starts_with("//") ? "\n" : "*/");
  }
  return text.starts_with("#version") && text.find("void main") != std::string_view::npos;
}

}  // namespace

Machine chosen_machine(const Options& options) {
  Machine machine;
  if (options.wave > 64U) usage_error("only the waves of an Adreno can have 128 lanes");
  if (options.wave) machine.wave = static_cast<amd::WaveSize>(*options.wave);
  if (!options.target) return machine;
  machine.target = amd::find_target(*options.target);
  if (machine.target == nullptr) {
    if (options.target->find(':') != std::string::npos) {
      usage_error(
          fmt::format("-t {}: leave out the features; compiled code suits any setting of them, and assembly "
                      "names its own in .amdgcn_target",
                      *options.target));
    }
    usage_error(fmt::format("unknown target '{}'; `gpuir targets` lists them, such as gfx1100", *options.target));
  }
  if (machine.wave && !machine.target->supports(*machine.wave)) {
    usage_error(fmt::format("{} has no wave{}; its waves have {} lanes", machine.target->name, *options.wave,
                            amd::lane_count(machine.target->default_wave())));
  }
  return machine;
}

void check_target(const Options& options) {
  if (options.target && ir3::find_target(*options.target) == nullptr) chosen_machine(options);
}

object::CodeObject read_object(const Input& input, const Machine& machine) {
  object::CodeObject object = take(object::read_code_object(input.bytes), input.name);
  if (machine.target != nullptr && machine.target != object.target) {
    input_error(input.name, fmt::format("the object is for {}, not {}", object.target->name, machine.target->name));
  }
  if (!machine.wave) return object;
  const std::vector<amd::WaveSize> waves = stated_waves(object);
  if (!waves.empty() && std::ranges::count(waves, *machine.wave) == 0) {
    input_error(input.name, fmt::format("the object is for wave{}, not wave{}", amd::lane_count(waves.front()),
                                        amd::lane_count(*machine.wave)));
  }
  return object;
}

void refuse_compiler_input(const Input& input) {
  if (is_glsl(input.text())) input_error(input.name, "this is GLSL source; compile it to SPIR-V with `glslang -V`");
  const bool is_spirv = input.text().starts_with("\x03\x02\x23\x07");
  if (is_spirv || is_ir_text(input.bytes)) {
    input_error(input.name,
                fmt::format("this is {}, not assembly text; `gpuir compile` takes it", is_spirv ? "SPIR-V" : "IR"));
  }
}

object::Assembly read_assembly(const Input& input, const Machine& machine, const Options& options) {
  if (object::is_elf(input.bytes)) input_error(input.name, "this is a code object, not assembly text");
  if (input.is_utf16()) input_error(input.name, "the text is UTF-16; save it as UTF-8");
  refuse_compiler_input(input);
  if (machine.target == nullptr && !input.mentions(".amdgcn_target")) {
    usage_error(fmt::format("{} has no .amdgcn_target directive, so name the processor with -t", input.name));
  }
  const object::AssembleOptions how{.target = machine.target, .wave = machine.wave};
  if (!options.fix) return take(object::assemble(input.text(), how), input.name);
  return take(amd::assemble_and_fix(input.text(), how, {.generic_flat = options.generic_flat}), input.name);
}

spirv::Options spirv_options(const Options& options) {
  spirv::Options result;
  result.entry = options.entry;
  result.array_length = options.array_length;
  for (const std::string& text : options.specializations) {
    const auto [id, value] = Argument{"--spec", "ID=VALUE", text}.split('=');
    result.specializations.push_back({id.number(), value.text()});
  }
  return result;
}

amd::CompileOptions compile_options(const Options& options) {
  const Machine machine = chosen_machine(options);
  amd::CompileOptions result{
      .target = machine.target, .wave = machine.wave, .spirv = spirv_options(options), .robust = options.robust};
  result.verify = options.verify;
  result.force_waits = options.force_waits;
  amd::AllocationOptions& allocation = result.allocation;
  allocation.vgprs = options.max_vgprs.value_or(allocation.vgprs);
  allocation.sgprs = options.max_sgprs.value_or(allocation.sgprs);
  allocation.waves = options.waves.value_or(allocation.waves);
  allocation.spill = !options.no_spill;
  if (const Status status = amd::check_skipped(options.skip); !status) usage_error("--skip: " + status.error().message);
  result.skip = options.skip;
  result.abi = driver_abi(options.driver);
  return result;
}

std::optional<std::string_view> compiler_only_flag(const Options& options) {
  for (const auto& [flag, is_given] : std::initializer_list<std::pair<std::string_view, bool>>{
           {"--spec", !options.specializations.empty()},
           {"--array-length", options.array_length.has_value()},
           {"--robust", options.robust},
           {"--force-waits", options.force_waits},
           {"--skip", !options.skip.empty()},
           {"--max-vgprs", options.max_vgprs.has_value()},
           {"--max-sgprs", options.max_sgprs.has_value()},
           {"--waves", options.waves.has_value()},
           {"--no-spill", options.no_spill},
           {"--stage", options.driver.stage.has_value()},
           {"--user-data", !options.driver.user_data.empty()},
           {"--descriptor", !options.driver.descriptors.empty()},
           {"--fetch", !options.driver.attributes.empty()},
           {"--export", !options.driver.color_formats.empty()},
       }) {
    if (is_given) return flag;
  }
  return std::nullopt;
}

}  // namespace gpuir::tools
