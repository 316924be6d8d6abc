#include <fmt/format.h>

#include <algorithm>

#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"

namespace gpuir::tools {

std::string describe_passes() {
  std::string text = "Passes (* is optional, for --skip):";
  for (const PassDescription& pass : pass_descriptions()) {
    text += fmt::format("\n  {:26}{} {}", pass.name, pass.is_optional ? '*' : ' ', pass.summary);
  }
  return text + '\n';
}

void opt(const Options& options) {
  const std::vector<PassDescription> known = pass_descriptions();
  for (const std::string& name : options.passes) {
    if (std::ranges::find(known, name, &PassDescription::name) == known.end()) {
      usage_error(fmt::format("unknown pass '{}'; `gpuir opt --help` lists them", name));
    }
  }
  const CompileOptions how = compile_options(options);
  const Input input = read_input(options.inputs.front());
  write_output(text_destination(options), take(run_passes(input.bytes, how, options.passes), input.name));
}

}  // namespace gpuir::tools
