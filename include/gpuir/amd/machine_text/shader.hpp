// The lines of machine IR text that describe a shader, such as `.user_data kind:base_vertex sgpr:4`.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/amd/shader_fields.hpp"
#include "gpuir/core/text.hpp"
#include "gpuir/core/text_writer.hpp"

namespace gpuir::amd::detail::text {

/// Leaves out the fields that are at their default.
template <class Record>
void print_record(TextWriter& out, std::string_view name, const Record& record) {
  std::vector<std::uint32_t> defaults;
  const Record plain;
  shader_fields::for_each_field(
      plain, [&](std::string_view, auto member, Names) { defaults.push_back(static_cast<std::uint32_t>(member)); });
  out << '.' << name;
  std::size_t position = 0;
  shader_fields::for_each_field(record, [&](std::string_view field, auto member, Names names) {
    const auto value = static_cast<std::uint32_t>(member);
    if (value == defaults[position++]) return;
    out << ' ' << field;
    if (value < names.size()) {
      out << ':' << names[value];
    } else if (!std::is_same_v<decltype(member), bool>) {
      out << ':' << value;
    }
  });
  out << '\n';
}

inline void print_shader(TextWriter& out, const Shader& shader) {
  print_record(out, "shader", shader);
  shader_fields::for_each_list(shader, [&](std::string_view name, const auto& records) {
    for (const auto& record : records) print_record(out, name, record);
  });
}

void parse_record(Line& line, auto& record) {
  while (!line.at_end() && !line.failed()) {
    bool is_known = false;
    shader_fields::for_each_field(record, [&]<class Member>(std::string_view field, Member& member, Names names) {
      if (is_known || !line.accept_word(field)) return;
      is_known = true;
      if constexpr (std::is_same_v<Member, bool>) {
        member = true;
      } else {
        line.expect(':');
        member = static_cast<Member>(names.empty() ? line.number_up_to(UINT32_MAX) : line.one_of(names));
      }
    });
    if (!is_known) line.fail("unknown field '", line.peek_word(), "'");
  }
}

/// False if the line, after its dot, is of another kind.
inline bool parse_shader_line(Line& line, std::optional<Shader>& shader) {
  if (line.accept_word("shader")) {
    parse_record(line, shader ? *shader : shader.emplace());
    return true;
  }
  if (!shader) return false;
  bool is_known = false;
  shader_fields::for_each_list(*shader, [&](std::string_view name, auto& records) {
    if (is_known || !line.accept_word(name)) return;
    is_known = true;
    parse_record(line, records.emplace_back());
  });
  return is_known;
}

}  // namespace gpuir::amd::detail::text
