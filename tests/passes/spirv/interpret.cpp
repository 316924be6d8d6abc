// Runs a SPIR-V module in the SSA interpreter. It takes the flags of `gpuir run`, each as --name=value, and
// --form=translated (as the front end leaves it), minimal (prepared for the plainest back end) or full.
#include <cstdio>
#include <stdexcept>

#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/parse.hpp"
#include "gpuir/ssa/print.hpp"
#include "tests/ssa/interpreter.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

void require(const Status& status) {
  if (!status) throw std::runtime_error(to_string(status.errors()));
}

void interpret_file(const std::vector<std::string>& arguments) {
  SsaLaunch launch;
  spirv::Options options;
  std::map<std::uint32_t, std::string> dumps;
  std::string form;
  for (const std::string& flag : std::span{arguments}.subspan(1)) {
    const std::string value = flag.substr(flag.rfind('=') + 1);
    auto& [x, y, z] = launch.groups;
    unsigned key = 0;
    if (std::sscanf(flag.c_str(), "--buffer=0:%u", &key) == 1) launch.buffers[key] = read_file(value);
    if (std::sscanf(flag.c_str(), "--dump=0:%u", &key) == 1) dumps[key] = value;
    if (std::sscanf(flag.c_str(), "--spec=%u", &key) == 1) options.specializations.push_back({key, std::stoull(value)});
    std::sscanf(flag.c_str(), "--groups=%u,%u,%u", &x, &y, &z);
    std::sscanf(flag.c_str(), "--wave=%u", &launch.subgroup_size);
    if (flag.starts_with("--push=")) launch.push_constants = read_file(value);
    if (flag.starts_with("--form=")) form = value;
  }
  const std::string module = read_file(arguments.at(0));
  Result<ssa::Function> function = spirv::translate(std::as_bytes(std::span{module}), options);
  require(function);
  if (form == "translated") {
    // Running what the text gives back shows that it loses nothing.
    function = ssa::parse(ssa::print(*function));
    require(function);
    interpret(*function, launch);
  } else {
    const ssa::PrepareOptions full{launch.subgroup_size, true, true, true, true};
    require(ssa::prepare(*function, form == "full" ? full : ssa::PrepareOptions{}));
    require(ssa::verify(*function, ssa::Form::closed));
    const ssa::Divergence divergence{*function};
    interpret(*function, launch, &divergence);
  }
  for (const auto& [binding, path] : dumps) write_file(path, launch.buffers.at(binding));
}

}  // namespace
}  // namespace gpuir::testing

int main(int argc, char** argv) {
  try {
    gpuir::testing::interpret_file({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
