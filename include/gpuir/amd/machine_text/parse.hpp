#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/amd/machine_text/parse_instruction.hpp"
#include "gpuir/amd/machine_text/properties.hpp"
#include "gpuir/amd/machine_text/shader.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/machine_text/parse.hpp"

namespace gpuir::amd {
namespace detail::text {

inline Result<Properties> parse_header(const std::optional<Line>& first) {
  Line line = first.value_or(Line{"", 1});
  expect_signature(line, "gfx1100 wave32");
  const Target* const target = find_target(line.peek_word());
  if (target == nullptr) line.fail("unknown target '", line.peek_word(), "'");
  if (line.failed()) return *line.error();
  line.word();
  Properties properties{*target};
  if (!line.at_end()) {
    const std::size_t start = line.position();
    properties.wave = line.one_of(words("wave32", "wave64")) == 0 ? wave32 : wave64;
    if (!target->supports(properties.wave)) line.fail_at(start, target->name, " has only wave64");
  }
  line.expect_end();
  if (line.failed()) return *line.error();
  return properties;
}

class Dialect {
 public:
  Dialect(Program& program, const Symbols& symbols) : program_(program), instructions_(program, symbols) {}

  static RegisterClass register_class(Line& line) { return parse_class(line); }
  Instruction* instruction(Line& line) { return instructions_.parse(line); }

  void property(Line& line) {
    Kernel& kernel = program_.kernel;
    if (line.accept_word("name")) {
      kernel.name = quoted(line);
    } else if (line.accept_word("workgroup_size")) {
      for (std::uint32_t& size : kernel.workgroup_size) size = line.number_up_to(UINT32_MAX);
    } else if (line.accept_word("argument")) {
      kernel.arguments.push_back({static_cast<KernelArgument::Kind>(line.one_of(argument_kind_names)), quoted(line),
                                  line.number_up_to(UINT32_MAX), line.number_up_to(UINT32_MAX)});
    } else if (line.accept_word("constant_data")) {
      hex_bytes(line, kernel.constant_data);
    } else if (!parse_shader_line(line, kernel.shader)) {
      bool is_known = false;
      for_each_setting(program_, [&]<class Member>(std::string_view setting, Member& member, Names names) {
        if (is_known || !line.accept_word(setting)) return;
        is_known = true;
        member = static_cast<Member>(names.empty() ? line.number_up_to(UINT32_MAX) : line.one_of(names));
      });
      if (!is_known) line.fail("unknown property '.", line.peek_word(), "'");
    }
  }

 private:
  Program& program_;
  InstructionParser instructions_;
};

}  // namespace detail::text

/// Whether `text` starts as machine IR text does, in whatever version.
inline bool is_machine_text(std::string_view text) { return detail::text::after_signature(text).has_value(); }

/// Reads what `to_machine_text` writes; see docs/machine-ir.md. It checks only the syntax: the program may be illegal.
/// Each instruction's `origin` is its line.
inline Result<Program> parse_machine_text(std::string_view text) {
  const std::string folded = gpuir::detail::fold_case(text);
  detail::text::Lines lines{folded};
  const Result<Properties> properties = detail::text::parse_header(lines.next());
  if (!properties) return properties.errors();
  Program program{*properties};
  program.properties.places = Places::lines;
  Errors errors;
  detail::text::ProgramParser<Program, detail::text::Dialect>{program, errors}.parse(lines);
  if (!errors.empty()) return errors;
  return program;
}

}  // namespace gpuir::amd
