#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <set>
#include <thread>

#include "gpuir/object/disassembler.hpp"
#include "gpuir/tools/batch.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"
#include "gpuir/tools/ir3/compile.hpp"
#include "gpuir/tools/json.hpp"
#include "gpuir/tools/pass_reports.hpp"

namespace gpuir::tools {
namespace {

/// `How` is the `CompileOptions` of AMD or of Adreno.
template <class How>
struct Timed {
  std::remove_reference_t<decltype(*compile_file({}, std::declval<How>()))> compiled;
  std::chrono::steady_clock::duration best = std::chrono::steady_clock::duration::max();
};

template <class How>
Timed<How> compile_timed(const Input& input, const How& how, unsigned repeat) {
  Timed<How> timed;
  for (unsigned i = 0; i < repeat; ++i) {
    const auto start = std::chrono::steady_clock::now();
    auto result = compile_file(input.bytes, how);
    timed.best = std::min(timed.best, std::chrono::steady_clock::now() - start);
    timed.compiled = take(std::move(result), input.name);
  }
  return timed;
}

void add_statistics(JsonLine& line, const amd::Compiled& compiled) {
  const amd::Statistics& statistics = compiled.statistics;
  line.add("instructions", statistics.instructions);
  line.add("code_bytes", statistics.code_bytes);
  line.add("sgprs", statistics.sgprs);
  line.add("vgprs", statistics.vgprs);
  line.add("sgpr_spills", statistics.sgpr_spills);
  line.add("vgpr_spills", statistics.vgpr_spills);
  line.add("lds_bytes", statistics.lds_bytes);
  line.add("scratch_bytes", statistics.scratch_bytes);
  line.add("waves", statistics.waves);
}

void add_statistics(JsonLine& line, const ir3::Compiled& compiled) {
  const ir3::Kernel& kernel = compiled.shader.kernel;
  line.add("instructions", compiled.shader.code.size());
  line.add("code_bytes", compiled.shader.code.size() * sizeof(std::uint64_t));
  line.add("slots", compiled.statistics.slots);
  line.add("nop_slots", compiled.statistics.nop_slots);
  line.add("preamble_slots", compiled.statistics.preamble_slots);
  line.add("registers", kernel.registers);
  line.add("consts", kernel.const_length);
  line.add("spills", compiled.statistics.spills);
  line.add("local_bytes", kernel.local_bytes);
  line.add("private_bytes", kernel.private_bytes);
  line.add("wave_size", kernel.wave_size);
  line.add("waves", compiled.statistics.waves);
}

template <class How>
std::string statistics_line(const Input& input, const Timed<How>& timed) {
  JsonLine line;
  line.add("file", input.name);
  line.add("compile_us", std::chrono::ceil<std::chrono::microseconds>(timed.best).count());
  add_statistics(line, timed.compiled);
  return line.finish();
}

std::string object_of(const amd::Compiled& compiled) { return std::string(as_text(compiled.object)); }
std::string object_of(const ir3::Compiled& compiled) {
  return std::string(as_text(object::write_ir3_shader(compiled.shader)));
}

std::string assembly_of(const Input& input, const amd::Compiled& compiled) {
  return take(object::disassemble(take(object::read_code_object(compiled.object), input.name)), input.name);
}
std::string assembly_of(const Input& /*input*/, const ir3::Compiled& compiled) {
  return object::disassemble(compiled.shader);
}

std::string emitted(const Input& input, const auto& how, Emit emit, const auto& compiled) {
  switch (emit) {
    case Emit::object: break;
    case Emit::assembly: return assembly_of(input, compiled);
    case Emit::ssa: return take(compile_to_text(input.bytes, how, Level::ssa), input.name);
    case Emit::machine: return take(compile_to_text(input.bytes, how, Level::machine), input.name);
  }
  return object_of(compiled);
}

/// All that one input gives, kept until it is that input's turn to print.
struct Outcome {
  std::string contents;
  std::string statistics;
  std::string listings;
  PassTimes times;
  std::string errors;
};

template <class How>
Outcome compile_one(const std::string& path, const How& how, const Options& options) {
  Outcome outcome;
  try {
    const Input input = read_input(path);
    if (!options.print_after.empty()) outcome.listings = listings_after(options.print_after, input, how);
    const bool needs_object = options.stats || options.emit == Emit::object || options.emit == Emit::assembly;
    const Timed<How> timed = needs_object ? compile_timed(input, how, options.repeat) : Timed<How>{};
    if (options.stats) outcome.statistics = statistics_line(input, timed);
    if (options.time_passes) outcome.times = PassTimes{input, how, options.repeat};
    outcome.contents = emitted(input, how, options.emit, timed.compiled);
  } catch (const Failure& failure) {
    outcome.errors = failure.text;
  }
  return outcome;
}

/// Compilations that run side by side slow each other down, so careful timing takes one at a time.
unsigned job_count(const Options& options) {
  const bool is_timing = options.repeat > 1 || options.time_passes;
  return options.jobs.value_or(is_timing ? 1 : std::thread::hardware_concurrency());
}

std::string_view extension(const Options& options) {
  switch (options.emit) {
    case Emit::object: return adreno::chosen_target(options) != nullptr ? "ir3" : "hsaco";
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
    std::string path = fmt::format("{}/{}.{}", *options.output, name.substr(0, name.rfind('.')), extension(options));
    if (!taken.insert(path).second) usage_error(fmt::format("two inputs would both be written to {}", path));
    paths.emplace_back(std::move(path));
  }
  return paths;
}

void compile_all(const Options& options, const auto& how) {
  const std::vector<std::optional<std::string>> paths = destinations(options);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i]) refuse_to_replace(options.inputs[i], *paths[i]);
  }
  check_observed(options.print_after, how);
  if (std::ranges::count(options.inputs, standard_stream) > 1) usage_error("standard input can be read only once");

  std::vector<Outcome> outcomes(paths.size());
  Outputs outputs;
  PassTimes times;
  std::string errors;
  const auto work = [&](std::size_t i) { outcomes[i] = compile_one(options.inputs[i], how, options); };
  const auto report = [&](std::size_t i) {
    const Outcome outcome = std::move(outcomes[i]);
    fmt::print(stderr, "{}", outcome.listings);
    times.add(outcome.times);
    errors += outcome.errors;
    try {
      print(outcome.statistics);
      if (paths[i] && outcome.errors.empty()) outputs.add(*paths[i], outcome.contents);
    } catch (const Failure& failure) {
      errors += failure.text;
    }
  };
  run_batch(paths.size(), job_count(options), work, report);
  fmt::print(stderr, "{}", times.table());
  if (!errors.empty()) throw Failure{exit_bad_input, errors};
  outputs.commit();
}

}  // namespace

void compile(const Options& options) {
  if (adreno::chosen_target(options) != nullptr) return compile_all(options, adreno::compile_options(options));
  compile_all(options, compile_options(options));
}

}  // namespace gpuir::tools
