#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "gpuir/object/disassembler.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/json.hpp"

namespace gpuir::tools {
namespace {

struct Timed {
  Compiled compiled;
  std::chrono::steady_clock::duration best = std::chrono::steady_clock::duration::max();
};

Timed compile_timed(const Input& input, const CompileOptions& how, unsigned repeat) {
  Timed timed;
  for (unsigned i = 0; i < repeat; ++i) {
    const auto start = std::chrono::steady_clock::now();
    Result<Compiled> result = compile_file(input.bytes, how);
    timed.best = std::min(timed.best, std::chrono::steady_clock::now() - start);
    timed.compiled = take(std::move(result), input.name);
  }
  return timed;
}

std::string statistics_line(const Input& input, const Timed& timed) {
  const amd::Statistics& statistics = timed.compiled.statistics;
  JsonLine line;
  line.add("file", input.name);
  line.add("compile_us", std::chrono::ceil<std::chrono::microseconds>(timed.best).count());
  line.add("instructions", statistics.instructions);
  line.add("code_bytes", statistics.code_bytes);
  line.add("sgprs", statistics.sgprs);
  line.add("vgprs", statistics.vgprs);
  line.add("sgpr_spills", statistics.sgpr_spills);
  line.add("vgpr_spills", statistics.vgpr_spills);
  line.add("lds_bytes", statistics.lds_bytes);
  line.add("scratch_bytes", statistics.scratch_bytes);
  line.add("waves", statistics.waves);
  return line.finish();
}

/// What `--emit` asks for. Statistics are printed on the way.
std::string compile_one(const Input& input, const CompileOptions& how, const Options& options) {
  const bool needs_object = options.stats || options.emit == Emit::object || options.emit == Emit::assembly;
  const Timed timed = needs_object ? compile_timed(input, how, options.repeat) : Timed{};
  if (options.stats) print(statistics_line(input, timed));
  switch (options.emit) {
    case Emit::object: break;
    case Emit::assembly:
      return take(object::disassemble(take(object::read_code_object(timed.compiled.object), input.name)), input.name);
    case Emit::ssa: return take(compile_to_text(input.bytes, how, Level::ssa), input.name);
    case Emit::machine: return take(compile_to_text(input.bytes, how, Level::machine), input.name);
  }
  return std::string(as_text(timed.compiled.object));
}

std::string_view extension(Emit emit) {
  switch (emit) {
    case Emit::object: return "hsaco";
    case Emit::assembly: return "s";
    case Emit::ssa: return "ssa";
    case Emit::machine: return "mir";
  }
  return {};
}

/// For each input, where its output goes, if anywhere.
std::vector<std::optional<std::string>> destinations(const Options& options) {
  const std::size_t count = options.inputs.size();
  if (!options.output) {
    if (options.emit != Emit::object) return {count, standard_stream};
    if (options.stats || count > 1) return {count, std::nullopt};
    return {binary_destination(options)};
  }
  if (!is_directory(*options.output)) {
    if (count > 1) usage_error(fmt::format("with several inputs, -o must be a directory, not '{}'", *options.output));
    return {options.output};
  }
  std::vector<std::optional<std::string>> paths;
  std::set<std::string> taken;
  for (const std::string& input : options.inputs) {
    const std::string name = input == standard_stream ? "stdin" : input.substr(input.rfind('/') + 1);
    std::string path =
        fmt::format("{}/{}.{}", *options.output, name.substr(0, name.rfind('.')), extension(options.emit));
    if (!taken.insert(path).second) usage_error(fmt::format("two inputs would both be written to {}", path));
    paths.emplace_back(std::move(path));
  }
  return paths;
}

}  // namespace

void compile(const Options& options) {
  const CompileOptions how = compile_options(options);
  const std::vector<std::optional<std::string>> paths = destinations(options);
  Outputs outputs;
  std::string errors;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    try {
      const std::string contents = compile_one(read_input(options.inputs[i]), how, options);
      if (paths[i]) outputs.add(*paths[i], contents);
    } catch (const Failure& failure) {
      errors += failure.text;
    }
  }
  if (!errors.empty()) throw Failure{exit_bad_input, errors};
  outputs.commit();
}

}  // namespace gpuir::tools
