#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"
#include "gpuir/tools/ir3/run.hpp"
#include "gpuir/tools/json.hpp"
#include "gpuir/tools/simulation/run_files.hpp"

namespace gpuir::tools {
namespace {

struct Program {
  object::Bytes object;
  std::string kernel;  ///< Empty for the only one.
};

Program load_program(const Input& input, const amd::CompileOptions& how, const Options& options) {
  const Machine machine{how.target, how.wave};
  const bool is_object = object::is_elf(input.bytes);
  const bool is_ir = is_ir_text(input.bytes);
  if (!is_object && (is_ir || !input.mentions(".amdhsa_kernel"))) {
    if (!is_ir && input.mentions("s_endpgm") && std::ranges::count(input.bytes, 0) == 0) {
      input_error(input.name, "this assembly has no .amdhsa_kernel block, which says how to start it");
    }
    if (machine.target == nullptr && !is_ir) {
      usage_error(fmt::format("{} is not a code object, so name the processor to compile it for with -t", input.name));
    }
    return {take(compile_file(input.bytes, how), input.name).object, {}};
  }
  if (const std::optional<std::string_view> flag = compiler_only_flag(options)) {
    usage_error(fmt::format("{} is already compiled, so {} cannot apply", input.name, *flag));
  }
  if (!is_object) {
    return {take(object::write_code_object(read_assembly(input, machine, options).object), input.name), options.entry};
  }
  for (const object::Kernel& kernel : take(object::find_kernels(read_object(input, machine)), input.name)) {
    const amd::WaveSize wave = kernel.descriptor.wave();
    if (wave != machine.wave.value_or(wave) && (options.entry.empty() || options.entry == kernel.name)) {
      input_error(input.name, fmt::format("kernel {} is for wave{}, not wave{}", kernel.name, amd::lane_count(wave),
                                          *options.wave));
    }
  }
  return {input.bytes, options.entry};
}

sim::Statistics run_kernel(const Input& input, RunFiles& files, const Options& options) {
  const Program program = load_program(input, compile_options(options), options);
  files.dispatch.kernel = program.kernel;
  return take(sim::amd::run(program.object, files.dispatch, files.simulation), input.name);
}

sim::Statistics run_draw(const Input& vertex, const Input& fragment, const RunFiles& files, const Options& options) {
  amd::CompileOptions how = compile_options(options);
  amd::DriverAbi& abi = how.abi ? *how.abi : how.abi.emplace();
  if (abi.attributes.empty()) abi.attributes = sim::amd::vertex_layout(*files.draw);
  how.spirv.stage = ssa::Stage::vertex;
  const Program first = load_program(vertex, how, options);
  abi.stage.reset();
  how.spirv.stage = ssa::Stage::fragment;
  const Program second = load_program(fragment, how, options);
  return take(sim::amd::draw(first.object, second.object, *files.draw, files.simulation),
              fmt::format("{} and {}", vertex.name, fragment.name));
}

sim::Statistics simulate(const Input& input, RunFiles& files, const Options& options) {
  if (adreno::is_meant(input, options) || (!options.target && object::is_ir3_machine_text(input.text()))) {
    return adreno::run(input, files, options);
  }
  return files.draw ? run_draw(input, read_input(options.inputs.back()), files, options)
                    : run_kernel(input, files, options);
}

std::string statistics_line(const Input& input, const sim::Statistics& statistics) {
  JsonLine line;
  line.add("file", input.name);
  line.add("waves", statistics.waves);
  line.add("instructions", statistics.instructions);
  line.begin_object("by_mnemonic");
  for (const sim::Statistics::Count& count : statistics.by_mnemonic) line.add(count.mnemonic, count.executed);
  line.end_object();
  return line.finish();
}

}  // namespace

void run(const Options& options) {
  RunFiles files{options};
  const Input input = read_input(options.inputs.front());
  const sim::Statistics statistics = simulate(input, files, options);
  files.write_dumps();
  if (options.stats) print(statistics_line(input, statistics));
}

}  // namespace gpuir::tools
