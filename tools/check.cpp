#include "gpuir/passes/amd/check/check.hpp"

#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"

namespace gpuir::tools {
namespace {

/// Silence means that the code is right, which a truncated file must not earn.
void require_code(const object::CodeObject& object, const Input& input) {
  const auto has_code = [](const object::Section& section) {
    return section.kind == object::SectionKind::code && !section.bytes.empty();
  };
  if (std::ranges::none_of(object.sections, has_code)) input_error(input.name, "there is no code to check");
}

Result<std::vector<amd::Finding>> check_amd(const Input& input, const Options& options) {
  const Machine machine = chosen_machine(options);
  const amd::CheckOptions how{.wave = machine.wave, .generic_flat = options.generic_flat};
  if (object::is_elf(input.bytes)) {
    const object::CodeObject object = read_object(input, machine);
    require_code(object, input);
    return amd::check(object, how);
  }
  const object::Assembly assembly = read_assembly(input, machine, options);
  require_code(assembly.object, input);
  return amd::check(assembly, how);
}

}  // namespace

void check(const Options& options) {
  check_target(options);
  const Input input = read_input(options.inputs.front());
  if (adreno::is_meant(input, options)) {
    const object::Ir3Assembly assembly = adreno::read_shader(input, options);
    return require(ir3::check(assembly.shader, assembly.places), input.name);
  }
  const std::vector<amd::Finding> findings = take(check_amd(input, options), input.name);
  Errors errors;
  for (const amd::Finding& finding : findings) errors.push_back(amd::to_error(finding));
  require(errors, input.name);
}

}  // namespace gpuir::tools
