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

std::uint32_t number_after(const std::string& text, char separator) {
  return std::stoul(text.substr(text.find(separator) + 1));
}

void interpret_file(const std::vector<std::string>& arguments) {
  SsaLaunch launch;
  spirv::Options options;
  std::map<std::uint32_t, std::string> dumps;
  std::string form;
  for (const std::string& flag : std::span{arguments}.subspan(1)) {
    const std::string value = flag.substr(flag.rfind('=') + 1);
    if (flag.starts_with("--buffer=")) launch.buffers[number_after(flag, ':')] = read_file(value);
    if (flag.starts_with("--dump=")) dumps[number_after(flag, ':')] = value;
    if (flag.starts_with("--spec=")) options.specializations.push_back({number_after(flag, '='), std::stoull(value)});
    if (flag.starts_with("--wave=")) launch.subgroup_size = number_after(flag, '=');
    if (flag.starts_with("--groups=")) {
      launch.groups = {number_after(flag, '='), number_after(flag, ','),
                       number_after(flag.substr(flag.rfind(',')), ',')};
    }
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
