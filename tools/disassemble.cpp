#include "gpuir/object/assembler.hpp"
#include "gpuir/object/disassembler.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"

namespace gpuir::tools {

void disassemble(const Options& options) {
  check_target(options);
  refuse_to_replace(options.inputs.front(), text_destination(options));
  if (options.format != Format::elf && !options.target) usage_error("--format bin and hex need a target: -t");
  Input input = read_input(options.inputs.front());
  if (adreno::is_meant(input, options)) return adreno::disassemble(input, options);
  const Machine machine = chosen_machine(options);
  if (options.format == Format::elf) {
    if (!object::is_elf(input.bytes)) {
      input_error(input.name, "not a code object; for bare code give -t, and --format bin or --format hex");
    }
    return write_output(text_destination(options),
                        take(object::disassemble(read_object(input, machine), machine.wave), input.name));
  }
  if (options.format == Format::hex) input.bytes = take(object::parse_hex(input.text()), input.name);
  const amd::WaveSize wave = machine.wave.value_or(machine.target->default_wave());
  write_output(text_destination(options), take(object::disassemble(input.bytes, *machine.target, wave), input.name));
}

}  // namespace gpuir::tools
