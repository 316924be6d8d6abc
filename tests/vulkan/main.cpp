// Hands a SPIR-V compute shader to a Vulkan driver, with the flags of `gpuir compile` and `gpuir run`.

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
    "usage: peer compile FILE [--spec ID=VALUE]... [--wave N] [--repeat N]\n"
    "       peer run FILE [--spec ID=VALUE]... [--groups X,Y,Z] [--push FILE] [--buffer SET:BINDING=FILE]...\n"
    "                     [--dump SET:BINDING=FILE]... [--address OFFSET=SET:BINDING]... [--robust]\n"
    "       peer serve (reads the arguments of a run from each line, split at tabs, and answers \"done\")";

struct Options {
  std::string command;
  std::string file;
  PipelineOptions pipeline;
  Dispatch dispatch;
  std::map<Element, std::string> dumps;
  Purpose purpose = Purpose::run;
  unsigned repeat = 1;
};

/// What follows the first `separator` in `text`.
std::string after(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) throw std::runtime_error(usage);
  return text.substr(at + 1);
}

std::uint32_t number(const std::string& text) { return std::stoul(text, nullptr, 0); }

/// Reads SET:BINDING or SET:BINDING[I], up to any equals sign.
Element element(std::string text) {
  text = text.substr(0, text.find('='));
  return {{number(text), number(after(text, ':'))}, text.ends_with(']') ? number(after(text, '[')) : 0};
}

Options parse_options(int argc, char** argv) {
  optind = 0;
  const option flags[] = {{"buffer", required_argument, nullptr, 'b'}, {"dump", required_argument, nullptr, 'd'},
                          {"groups", required_argument, nullptr, 'g'}, {"push", required_argument, nullptr, 'p'},
                          {"repeat", required_argument, nullptr, 'r'}, {"spec", required_argument, nullptr, 's'},
                          {"wave", required_argument, nullptr, 'w'},   {"address", required_argument, nullptr, 'a'},
                          {"robust", no_argument, nullptr, 'R'},       {}};
  Options options;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", flags, nullptr)) != -1;) {
    if (flag == '?') throw std::runtime_error(usage);
    const std::string value = flag == 'R' ? "" : optarg;
    switch (flag) {
      case 'R': options.purpose = Purpose::run_robustly; break;
      case 'a': options.dispatch.addresses[number(value)] = element(after(value, '=')); break;
      case 'b': options.dispatch.buffers[element(value)] = read_file(after(value, '=')); break;
      case 'd': options.dumps[element(value)] = after(value, '='); break;
      case 'g':
        options.dispatch.groups = {number(value), number(after(value, ',')), number(after(after(value, ','), ','))};
        break;
      case 'p': options.dispatch.push_constants = read_file(value); break;
      case 'r': options.repeat = number(value); break;
      case 's': options.pipeline.specializations[number(value)] = number(after(value, '=')); break;
      case 'w': options.pipeline.wave_size = number(value); break;
    }
  }
  if (argc - optind != 2) throw std::runtime_error(usage);
  options.command = argv[optind];
  options.file = argv[optind + 1];
  return options;
}

/// Prints the least CPU time of a compilation and the driver's own statistics, one "name<tab>value" a line.
void compile(const Shader& shader, Options options) {
  const Device device = open_device(Purpose::compile);
  const Layout layout = make_layout(device, shader);
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  const std::clock_t enough = std::clock() + CLOCKS_PER_SEC / 4;
  for (unsigned i = 0; i < options.repeat && std::clock() < enough; ++i) {
    const std::clock_t start = std::clock();
    VkPipeline timed = make_pipeline(device, shader, layout, options.pipeline);
    best = std::min(best, std::clock() - start);
    vkDestroyPipeline(device.handle, timed, nullptr);
  }
  std::printf("compile_us\t%.0f\n", 1e6 * static_cast<double>(best) / CLOCKS_PER_SEC);

  // Gathering statistics costs time, so it has a compilation of its own.
  options.pipeline.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  const VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                               .pipeline = make_pipeline(device, shader, layout, options.pipeline)};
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

using Devices = std::map<Purpose, Device>;

void run_shader(Devices& devices, Options options) {
  if (!devices.contains(options.purpose)) devices[options.purpose] = open_device(options.purpose);
  execute(devices[options.purpose], load_shader(options.file), options.pipeline, options.dispatch);
  for (const auto& [where, path] : options.dumps) write_file(path, options.dispatch.buffers.at(where));
}

/// Loading lavapipe takes as long as running a small shader, so one process runs many.
void serve(Devices& devices) {
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> arguments{"peer"};
    std::istringstream fields{line};
    for (std::string field; std::getline(fields, field, '\t');) arguments.push_back(field);
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    run_shader(devices, parse_options(static_cast<int>(arguments.size()), argv.data()));
    std::cout << "done\n" << std::flush;
  }
}

}  // namespace
}  // namespace gpuir::testing

int main(int argc, char** argv) try {
  using namespace gpuir::testing;
  Devices devices;
  if (argc == 2 && std::string_view{argv[1]} == "serve") {
    serve(devices);
    return 0;
  }
  const Options options = parse_options(argc, argv);
  if (options.command == "compile") {
    compile(load_shader(options.file), options);
  } else if (options.command == "run") {
    run_shader(devices, options);
  } else {
    throw std::runtime_error(usage);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "peer: %s\n", error.what());
  return 1;
}
