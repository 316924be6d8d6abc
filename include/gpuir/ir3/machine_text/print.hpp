#pragma once

#include <string>

#include "gpuir/core/machine_text/print.hpp"
#include "gpuir/ir3/printer.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/ir3/text/directives.hpp"

namespace gpuir::ir3 {

/// A program, legal or not, as machine IR text; see docs/ir3.md.
inline std::string to_machine_text(const Program& program) {
  namespace core = gpuir::detail::machine_text;
  std::string text;
  core::TextWriter out{text};
  const Properties& properties = program.properties;
  out << core::signature_words << ' ' << core::version << ' ' << program.target().name << '\n';
  if (properties.stage != Stage::ssa) {
    out << ".stage " << core::stage_names[static_cast<unsigned>(properties.stage)] << '\n';
  }
  if (properties.spills != 0) out << ".spills " << properties.spills << '\n';
  detail::text::print_directives(out, program.kernel, false);
  for (unsigned index = 0; index < program.blocks.size(); ++index) {
    core::print_edges(out << "bb" << index << ':', program.blocks[index]);
    for (const Instruction* instruction : program.blocks[index].instructions) {
      detail::text::Printer{out << "\n  ", *instruction, program.target().generation}.print();
    }
    out << '\n';
  }
  return out.flush();
}

}  // namespace gpuir::ir3
