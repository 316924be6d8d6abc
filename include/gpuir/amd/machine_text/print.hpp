#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/machine_text/immediates.hpp"
#include "gpuir/amd/machine_text/print_instruction.hpp"
#include "gpuir/amd/machine_text/properties.hpp"
#include "gpuir/amd/machine_text/shader.hpp"
#include "gpuir/core/machine_text/print.hpp"

namespace gpuir::amd {
namespace detail::text {

inline void print_properties(TextWriter& out, const Program& program) {
  const Program plain{program.target(), program.wave()};
  const Kernel& kernel = program.kernel;
  if (kernel.name != plain.kernel.name) {
    print_quoted(out << ".name ", kernel.name);
    out << '\n';
  }
  if (kernel.workgroup_size != plain.kernel.workgroup_size) {
    out << ".workgroup_size";
    for (const std::uint32_t size : kernel.workgroup_size) out << ' ' << size;
    out << '\n';
  }
  std::vector<unsigned> defaults;
  for_each_setting(plain,
                   [&](std::string_view, auto member, Names) { defaults.push_back(static_cast<unsigned>(member)); });
  std::size_t position = 0;
  for_each_setting(program, [&](std::string_view setting, auto member, Names names) {
    const auto value = static_cast<unsigned>(member);
    if (value == defaults[position++]) return;
    print_enumerator(out << '.' << setting << ' ', names, value);
    out << '\n';
  });
  for (const KernelArgument& argument : kernel.arguments) {
    print_enumerator(out << ".argument ", argument_kind_names, static_cast<unsigned>(argument.kind));
    print_quoted(out << ' ', argument.name);
    out << ' ' << argument.offset << ' ' << argument.size << '\n';
  }
  if (kernel.shader) print_shader(out, *kernel.shader);
  print_constant_data(out, kernel.constant_data);
}

}  // namespace detail::text

/// A program, legal or not, as machine IR text; see docs/machine-ir.md.
inline std::string to_machine_text(const Program& program) {
  using namespace detail::text;
  std::string text;
  TextWriter out{text};
  out << signature_words << ' ' << version << ' ' << program.target().name << " wave" << lane_count(program.wave())
      << '\n';
  print_properties(out, program);

  // A value shows its class where it is defined, or at each use if it never is.
  InstructionPrinter::Context context{std::vector<std::uint8_t>(program.value_count()), symbolic_text};
  std::vector<std::uint8_t>& is_defined = context.is_defined;
  for (const Block& block : program.blocks) {
    for (const Instruction* instruction : block.instructions) {
      for (const Operand& definition : instruction->definitions()) {
        if (definition.is_value() && definition.id().index < is_defined.size()) is_defined[definition.id().index] = 1;
      }
    }
  }
  InstructionPrinter printer{out, program.target(), program.wave(), &context};
  for (unsigned index = 0; index < program.blocks.size(); ++index) {
    print_edges(out << "bb" << index << ':', program.blocks[index]);
    for (const Instruction* instruction : program.blocks[index].instructions) {
      out << "\n  ";
      printer.print(*instruction);
    }
    out << '\n';
  }
  return out.flush();
}

}  // namespace gpuir::amd
