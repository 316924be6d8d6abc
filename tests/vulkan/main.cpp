// Hands SPIR-V shaders to a Vulkan driver, with the flags of `gpuir compile` and `gpuir run`.

#include <getopt.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "tests/support/support.hpp"
#include "tests/vulkan/device.hpp"

namespace gpuir::testing {
namespace {

constexpr const char* usage =
    "usage: peer compile FILE [FILE] [--spec ID=VALUE]... [--wave N] [--repeat N] [flags of a draw]\n"
    "       peer run FILE [FILE] [the flags of `gpuir run`, but for --rect, and with no PNG files]\n"
    "       peer serve (reads the arguments of a run from each line, split at tabs, and answers \"done\")";

struct Options {
  std::string command;
  std::vector<std::string> files;
  Job job;
  Purpose purpose = Purpose::run;
  unsigned repeat = 1;
};

std::uint32_t number(const std::string& text) { return std::stoul(text, nullptr, 0); }

template <class Number>
Number nth(const std::string& list, std::size_t index) {
  return static_cast<Number>(read_numbers(list, ',', 1)[index]);
}

void apply_flag(Options& options, std::string_view flag, const std::string& value) {
  Job& job = options.job;
  const std::string key = value.substr(0, value.find('='));
  const std::string rest = value.substr(std::min(key.size() + 1, value.size()));
  if (flag == "robust") options.purpose = Purpose::run_robustly;
  if (flag == "repeat") options.repeat = number(value);
  if (flag == "spec") job.pipeline.specializations[number(key)] = number(rest);
  if (flag == "wave") job.pipeline.wave_size = number(value);
  if (flag == "address") job.addresses[number(key)] = read_element(rest);
  if (flag == "buffer") job.buffers[read_element(key)] = read_file(rest);
  if (flag == "image") job.images[read_element(key)] = Settings{rest};
  if (flag == "sampler") job.samplers[read_element(key)] = Settings{rest};
  if (flag == "push") job.push_constants = read_file(value);
  if (flag == "dump") job.dumps[key] = rest;
  if (flag == "groups")
    job.groups = {nth<std::uint32_t>(value, 0), nth<std::uint32_t>(value, 1), nth<std::uint32_t>(value, 2)};
  if (flag == "attribute") job.pipeline.attributes[number(key)] = Settings{rest};
  if (flag == "color") job.pipeline.colors[number(key)] = Settings{rest};
  if (flag == "depth") job.pipeline.depth = Settings{value};
  if (flag == "samples") job.pipeline.samples = number(value);
  if (flag == "draw") job.draws.emplace_back(value);
  if (flag == "size") job.size = value;
  if (flag == "scissor")
    job.scissor = {{nth<std::int32_t>(value, 0), nth<std::int32_t>(value, 1)},
                   {nth<std::uint32_t>(value, 2), nth<std::uint32_t>(value, 3)}};
  if (flag == "vertex-buffer") {
    job.pipeline.vertex_buffers[number(key)] = Settings{rest.substr(0, rest.find(",file="))};
    if (const Settings all{rest}; all.has("file")) job.vertex_buffers[number(key)] = read_file(all.text("file"));
  }
}

Options parse_options(int argc, char** argv) {
  std::vector<option> flags{{"robust", no_argument}};
  for (const char* name : {"repeat", "spec", "wave", "address", "buffer", "image", "sampler", "push", "dump", "groups",
                           "attribute", "color", "depth", "samples", "draw", "size", "scissor", "vertex-buffer"}) {
    flags.push_back({name, required_argument, nullptr, static_cast<int>(flags.size())});
  }
  flags.emplace_back();
  Options options;
  optind = 0;
  for (int index = 0; (index = getopt_long(argc, argv, "", flags.data(), nullptr)) != -1;) {
    if (index == '?') throw std::runtime_error(usage);
    apply_flag(options, flags[index].name, optarg != nullptr ? optarg : "");
  }
  if (argc - optind != 2 && argc - optind != 3) throw std::runtime_error(usage);
  options.command = argv[optind];
  options.files.assign(argv + optind + 1, argv + argc);
  if (options.job.pipeline.colors.empty()) options.job.pipeline.colors[0] = {};
  return options;
}

std::vector<Shader> load_shaders(const Options& options) {
  std::vector<Shader> shaders(options.files.size());
  std::ranges::transform(options.files, shaders.begin(), load_shader);
  return shaders;
}

/// The index of the pipeline's machine code for this stage.
std::uint32_t find_executable(const Device& device, VkPipeline pipeline, VkShaderStageFlagBits stage) {
  const auto get_properties = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      vkGetDeviceProcAddr(device.handle, "vkGetPipelineExecutablePropertiesKHR"));
  const VkPipelineInfoKHR info{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  std::uint32_t count = 4;
  std::vector<VkPipelineExecutablePropertiesKHR> all(count, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR});
  check(get_properties(device.handle, &info, &count, all.data()), "listing executables");
  const auto found = std::ranges::find_if(all, [&](const auto& each) { return (each.stages & stage) != 0; });
  if (found == all.end()) throw std::runtime_error("the driver made no code for the last shader");
  return static_cast<std::uint32_t>(found - all.begin());
}

/// Prints the least CPU time of a compilation and the driver's own statistics for the last shader, one
/// "name<tab>value" a line.
void compile(const Options& all) {
  const Device device = open_device(Purpose::compile);
  const std::vector<Shader> shaders = load_shaders(all);
  const Layout layout = make_layout(device, shaders);
  PipelineOptions options = all.job.pipeline;
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  const std::clock_t enough = std::clock() + CLOCKS_PER_SEC / 4;
  for (unsigned i = 0; i < all.repeat && std::clock() < enough; ++i) {
    const std::clock_t start = std::clock();
    VkPipeline timed = make_pipeline(device, shaders, layout, options).handle;
    best = std::min(best, std::clock() - start);
    vkDestroyPipeline(device.handle, timed, nullptr);
  }
  if (all.repeat != 0) std::printf("compile_us\t%.0f\n", 1e6 * static_cast<double>(best) / CLOCKS_PER_SEC);

  // Gathering statistics costs time, so it has a compilation of its own.
  options.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline pipeline = make_pipeline(device, shaders, layout, options).handle;
  const VkPipelineExecutableInfoKHR executable{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
      .pipeline = pipeline,
      .executableIndex = find_executable(device, pipeline, shaders.back().stage)};
  const auto get_statistics = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(device.handle, "vkGetPipelineExecutableStatisticsKHR"));
  std::uint32_t count = 0;
  check(get_statistics(device.handle, &executable, &count, nullptr), "counting statistics");
  std::vector<VkPipelineExecutableStatisticKHR> statistics(count,
                                                           {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  check(get_statistics(device.handle, &executable, &count, statistics.data()), "reading statistics");
  statistics.resize(count);
  for (const auto& statistic : statistics) std::printf("%s\t%" PRIu64 "\n", statistic.name, statistic.value.u64);
}

/// Keeps its devices, and the last pipeline for the runs that follow with the same shaders.
class Runner {
 public:
  void run(const Options& options) {
    if (!devices_.contains(options.purpose)) devices_[options.purpose] = open_device(options.purpose);
    const Device& device = devices_[options.purpose];
    const std::vector<Shader> shaders = load_shaders(options);
    if (options.purpose != last_.purpose || options.job.pipeline != last_.job.pipeline ||
        !std::ranges::equal(shaders, shaders_, {}, &Shader::words, &Shader::words)) {
      pipeline_ = make_pipeline(device, shaders, make_layout(device, shaders), options.job.pipeline);
      shaders_ = shaders;
      last_ = options;
    }
    execute(device, pipeline_, options.job);
  }

 private:
  std::map<Purpose, Device> devices_;
  std::vector<Shader> shaders_;
  Options last_;
  Pipeline pipeline_;
};

/// Loading lavapipe takes as long as running a small shader, so one process runs many.
void serve(Runner& runner) {
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> arguments{"peer"};
    std::istringstream fields{line};
    for (std::string field; std::getline(fields, field, '\t');) arguments.push_back(field);
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    runner.run(parse_options(static_cast<int>(arguments.size()), argv.data()));
    std::cout << "done\n" << std::flush;
  }
}

}  // namespace
}  // namespace gpuir::testing

int main(int argc, char** argv) try {
  using namespace gpuir::testing;
  Runner runner;
  if (argc == 2 && std::string_view{argv[1]} == "serve") {
    serve(runner);
    return 0;
  }
  const Options options = parse_options(argc, argv);
  if (options.command == "compile") {
    compile(options);
  } else if (options.command == "run") {
    runner.run(options);
  } else {
    throw std::runtime_error(usage);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "peer: %s\n", error.what());
  return 1;
}
