// Hands a SPIR-V compute shader to a Vulkan driver, with the flags of `gpuir compile` and `gpuir run`.

#include <getopt.h>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <stdexcept>

#include "tests/support/support.hpp"
#include "tests/vulkan/device.hpp"

namespace gpuir::testing {
namespace {

constexpr const char* usage =
    "usage: peer compile FILE [--spec ID=VALUE]... [--wave N] [--repeat N]\n"
    "       peer run FILE [--spec ID=VALUE]... [--groups X,Y,Z] [--push FILE] [--buffer SET:BINDING=FILE]...\n"
    "                     [--dump SET:BINDING=FILE]...";

struct Options {
  std::string command;
  std::string file;
  PipelineOptions pipeline;
  Dispatch dispatch;
  std::map<Slot, std::string> dumps;
  unsigned repeat = 1;
};

/// What follows the first `separator` in `text`.
std::string after(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) throw std::runtime_error(usage);
  return text.substr(at + 1);
}

std::uint32_t number(const std::string& text) { return std::stoul(text, nullptr, 0); }
Slot slot(const std::string& text) { return {number(text), number(after(text, ':'))}; }

Options parse_options(int argc, char** argv) {
  const option flags[] = {{"buffer", required_argument, nullptr, 'b'}, {"dump", required_argument, nullptr, 'd'},
                          {"groups", required_argument, nullptr, 'g'}, {"push", required_argument, nullptr, 'p'},
                          {"repeat", required_argument, nullptr, 'r'}, {"spec", required_argument, nullptr, 's'},
                          {"wave", required_argument, nullptr, 'w'},   {}};
  Options options;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", flags, nullptr)) != -1;) {
    if (flag == '?') throw std::runtime_error(usage);
    const std::string value = optarg;
    switch (flag) {
      case 'b': options.dispatch.buffers[slot(value)] = read_file(after(value, '=')); break;
      case 'd': options.dumps[slot(value)] = after(value, '='); break;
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

/// Prints the best compile time and the driver's own statistics, one "name<tab>value" a line.
void compile(const Shader& shader, Options options) {
  const Device device = open_device(true);
  const Layout layout = make_layout(device, shader);
  std::chrono::duration<double, std::micro> best{std::numeric_limits<double>::infinity()};
  for (unsigned i = 0; i < options.repeat; ++i) {
    const auto start = std::chrono::steady_clock::now();
    VkPipeline timed = make_pipeline(device, shader, layout, options.pipeline);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    vkDestroyPipeline(device.handle, timed, nullptr);
  }
  std::printf("compile_us\t%.0f\n", best.count());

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

void run_shader(const Shader& shader, Options options) {
  execute(open_device(false), shader, options.pipeline, options.dispatch);
  for (const auto& [where, path] : options.dumps) write_file(path, options.dispatch.buffers.at(where));
}

}  // namespace
}  // namespace gpuir::testing

int main(int argc, char** argv) try {
  using namespace gpuir::testing;
  const Options options = parse_options(argc, argv);
  if (options.command != "compile" && options.command != "run") throw std::runtime_error(usage);
  (options.command == "run" ? run_shader : compile)(load_shader(options.file), options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "peer: %s\n", error.what());
  return 1;
}
