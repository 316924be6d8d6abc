#include "gpuir/passes/amd/check/check.hpp"

#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"

namespace gpuir::tools {

void check(const Options& options) {
  check_target(options);
  const Input input = read_input(options.inputs.front());
  if (adreno::is_meant(input, options)) {
    const object::Ir3Assembly assembly = adreno::read_shader(input, options);
    return require(ir3::check(assembly.shader, assembly.places), input.name);
  }
  const Machine machine = chosen_machine(options);
  const amd::CheckOptions how{.wave = machine.wave, .generic_flat = options.generic_flat};
  const std::vector<amd::Finding> findings =
      take(object::is_elf(input.bytes) ? amd::check(read_object(input, machine), how)
                                       : amd::check(read_assembly(input, machine, options), how),
           input.name);
  Errors errors;
  for (const amd::Finding& finding : findings) errors.push_back(amd::to_error(finding));
  require(errors, input.name);
}

}  // namespace gpuir::tools
