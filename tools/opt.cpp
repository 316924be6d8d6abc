#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"
#include "gpuir/tools/ir3/compile.hpp"

namespace gpuir::tools {
namespace {

std::string pass_list(std::string text, std::span<const PassDescription> passes) {
  for (const PassDescription& pass : passes) {
    text += fmt::format("\n  {:26}{} {}", pass.name, pass.is_optional ? '*' : ' ', pass.summary);
  }
  return text + '\n';
}

bool has_pass(std::span<const PassDescription> passes, std::string_view name) {
  return std::ranges::find(passes, name, &PassDescription::name) != passes.end();
}

}  // namespace

std::string describe_passes() {
  const std::vector<PassDescription> adreno = ir3::pass_descriptions();
  const auto select = std::ranges::find(adreno, "select", &PassDescription::name);
  return pass_list("Passes (* is optional, for --skip):", amd::pass_descriptions()) +
         pass_list("\nAfter select, Adreno has these instead:", {select + 1, adreno.end()});
}

void opt(const Options& options) {
  for (const std::string& name : options.passes) {
    if (!has_pass(amd::pass_descriptions(), name) && !has_pass(ir3::pass_descriptions(), name)) {
      usage_error(fmt::format("unknown pass '{}'; `gpuir opt --help` lists them", name));
    }
  }
  const Input input = read_input(options.inputs.front());
  const auto run = [&](const auto& how) {
    write_output(text_destination(options), take(run_passes(input.bytes, how, options.passes), input.name));
  };
  if (options.target ? adreno::chosen_target(options) != nullptr : object::is_ir3_machine_text(input.text())) {
    return run(adreno::compile_options(options));
  }
  run(compile_options(options));
}

}  // namespace gpuir::tools
