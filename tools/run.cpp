#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/tools/argument.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/json.hpp"

namespace gpuir::tools {
namespace {

struct BufferFile {
  sim::Binding binding;
  std::string path;
};

std::vector<BufferFile> buffer_files(std::string_view flag, const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  for (const std::string& value : values) {
    const auto [binding, path] = Argument{flag, "SET:BINDING=FILE or SET:BINDING[ELEMENT]=FILE", value}.split('=');
    files.push_back({binding.binding(), path.text()});
  }
  return files;
}

std::size_t index_of(const std::vector<BufferFile>& buffers, sim::Binding binding) {
  return std::ranges::find(buffers, binding, &BufferFile::binding) - buffers.begin();
}

void check_buffer_flags(const Options& options, const std::vector<BufferFile>& buffers,
                        const std::vector<BufferFile>& dumps) {
  auto from_stdin = std::ranges::count(buffers, standard_stream, &BufferFile::path);
  for (const auto& path : {std::optional{options.inputs.front()}, options.push, options.hidden}) {
    if (path == standard_stream) ++from_stdin;
  }
  if (from_stdin > 1) usage_error("standard input can be read only once");
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (index_of(buffers, buffers[i].binding) != i) {
      usage_error(fmt::format("--buffer {} names a buffer that is already given", options.buffers[i]));
    }
  }
  for (std::size_t i = 0; i < dumps.size(); ++i) {
    if (index_of(buffers, dumps[i].binding) == buffers.size()) {
      usage_error(fmt::format("--dump {} needs a --buffer that gives its size and initial contents", options.dumps[i]));
    }
  }
}

/// All of a dispatch that does not come from files.
sim::Dispatch dispatch_shape(const Options& options) {
  sim::Dispatch dispatch;
  if (options.groups) dispatch.groups = Argument{"--groups", "X[,Y[,Z]]", *options.groups}.extent();
  if (options.local) dispatch.local = Argument{"--local", "X[,Y[,Z]]", *options.local}.extent();
  for (const std::string& value : options.addresses) {
    const auto [offset, binding] = Argument{"--address", "OFFSET=SET:BINDING", value}.split('=');
    dispatch.addresses.push_back({offset.number(), binding.binding()});
  }
  return dispatch;
}

struct Program {
  object::Bytes object;
  std::string kernel;  ///< Empty for the only one.
};

Program load_program(const Input& input, const CompileOptions& how, const Options& options) {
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
  const CompileOptions how = compile_options(options);
  sim::Dispatch dispatch = dispatch_shape(options);
  const std::vector<BufferFile> buffers = buffer_files("--buffer", options.buffers);
  const std::vector<BufferFile> dumps = buffer_files("--dump", options.dumps);
  check_buffer_flags(options, buffers, dumps);

  const Input input = read_input(options.inputs.front());
  const Program program = load_program(input, how, options);
  dispatch.kernel = program.kernel;
  if (options.hidden) dispatch.hidden = read_input(*options.hidden).bytes;
  if (options.push) dispatch.push = read_input(*options.push).bytes;
  std::vector<object::Bytes> contents(buffers.size());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    contents[i] = read_input(buffers[i].path).bytes;
    dispatch.buffers.push_back({buffers[i].binding, contents[i]});
  }

  sim::Options simulation;
  simulation.step_limit = options.step_limit.value_or(simulation.step_limit);
  if (options.trace) simulation.trace = [](std::string_view line) { print(fmt::format("{}\n", line)); };
  const sim::Statistics statistics = take(sim::amd::run(program.object, dispatch, simulation), input.name);

  Outputs outputs;
  for (const BufferFile& dump : dumps) outputs.add(dump.path, as_text(contents[index_of(buffers, dump.binding)]));
  outputs.commit();
  if (options.stats) print(statistics_line(input, statistics));
}

}  // namespace gpuir::tools
