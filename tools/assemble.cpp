#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"

namespace gpuir::tools {

void assemble(const Options& options) {
  check_target(options);
  refuse_to_replace(options.inputs.front(), text_destination(options));
  const Input input = read_input(options.inputs.front());
  if (adreno::is_meant(input, options)) return adreno::assemble(input, options);
  const Machine machine = chosen_machine(options);
  const object::Assembly assembly = read_assembly(input, machine, options);
  if (options.format == Format::hex) {
    return write_output(text_destination(options), take(object::hex_code(assembly), input.name));
  }
  const object::Bytes bytes =
      take(options.format == Format::bin ? object::raw_code(assembly) : object::write_code_object(assembly.object),
           input.name);
  write_output(binary_destination(options), as_text(bytes));
}

}  // namespace gpuir::tools
