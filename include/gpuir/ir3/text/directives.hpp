#pragma once

// A `Kernel` as lines of text, which assembly text and machine IR text share.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/machine_text/print.hpp"
#include "gpuir/ir3/description.hpp"
#include "gpuir/ir3/printer.hpp"
#include "gpuir/ir3/text/operands.hpp"

namespace gpuir::ir3::detail::text {

using description::Member;

/// `r` or `c` for a member that is the number of a register or a const.
inline char place_letter(const Member& member) {
  return member.name == "register" ? 'r' : member.name == "first" || member.name == "const" ? 'c' : '\0';
}

inline void print_member(TextWriter& out, std::uint32_t value, const Member& member) {
  if (value < member.names.size()) {
    out << member.names[value];
  } else if (place_letter(member) != '\0') {
    print_number(out, place_letter(member), value);
  } else if (member.name == "value") {
    out << TextWriter::Hex{value};
  } else {
    out << value;
  }
}

inline std::uint32_t read_member(Line& line, const Member& member) {
  if (!member.names.empty()) return line.one_of(member.names);
  const char letter = place_letter(member);
  if (letter == '\0') return line.number_up_to(member.most);
  expect_text(line, {&letter, 1});
  return read_number(line, member.most + 1);
}

/// Calls `print(value, member)` for the members that are not at their default, or that `is_wanted`.
template <class Record>
void for_each_stated(const Record& record, auto is_wanted, auto print) {
  const Record plain;
  std::vector<std::uint32_t> defaults;
  description::for_each_member(plain,
                               [&](auto value, Member) { defaults.push_back(static_cast<std::uint32_t>(value)); });
  std::size_t position = 0;
  description::for_each_member(record, [&](auto value, Member member) {
    const auto number = static_cast<std::uint32_t>(value);
    if (number != defaults[position++] || is_wanted(member)) print(number, member);
  });
}

/// With `every_setting`, those that any kind of shader has are printed at their default too.
inline void print_directives(TextWriter& out, const Kernel& kernel, bool every_setting) {
  namespace core = gpuir::detail::machine_text;
  if (kernel.name != Kernel{}.name) {
    core::print_quoted(out << ".name ", kernel.name);
    out << '\n';
  }
  if (const auto [x, y, z] = kernel.workgroup_size; (x | y | z) != 0) {
    out << ".workgroup_size " << x << ' ' << y << ' ' << z << '\n';
  }
  for_each_stated(
      kernel, [&](const Member& member) { return every_setting && member.first_version == 1; },
      [&](std::uint32_t value, const Member& member) {
        print_member(out << '.' << member.name << ' ', value, member);
        out << '\n';
      });
  description::for_each_list(kernel, [&](const auto& list, std::string_view name) {
    for (const auto& record : list) {
      out << '.' << name;
      for_each_stated(
          record, [](const Member& member) { return member.name == "kind" || place_letter(member) != '\0'; },
          [&](std::uint32_t value, const Member& member) {
            print_member(out << ' ' << member.name << ':', value, member);
          });
      out << '\n';
    }
  });
  core::print_constant_data(out, kernel.constant_data);
}

/// Reads the member that the next word names, with `separator` before its value. False if it names none.
bool read_named_member(Line& line, auto& record, std::string_view separator) {
  bool found = false;
  description::for_each_member(record, [&]<class Value>(Value& value, Member member) {
    if (found || !line.accept_word(member.name)) return;
    found = true;
    expect_text(line, separator);
    value = static_cast<Value>(read_member(line, member));
  });
  return found;
}

template <class Record>
void read_record(Line& line, std::vector<Record>& list) {
  const std::size_t start = line.position();
  Record record;
  while (!line.at_end() && !line.failed()) {
    if (read_named_member(line, record, ":")) continue;
    std::string known;
    description::for_each_member(
        record, [&](auto /*value*/, const Member& member) { known.append(" ").append(member.name) += ':'; });
    line.fail("expected one of", known);
  }
  if (const std::string_view fault = description::fault_of(record); !fault.empty()) line.fail_at(start, fault);
  if (list.size() == description::most_records) line.fail_at(start, "a list has at most 65536 entries");
  if (!line.failed()) list.push_back(record);
}

/// Reads a directive, after its dot.
inline void read_directive(Line& line, Kernel& kernel) {
  namespace core = gpuir::detail::machine_text;
  const std::size_t start = line.position();
  if (line.accept_word("name")) {
    kernel.name = core::quoted(line);
  } else if (line.accept_word("workgroup_size")) {
    for (std::uint32_t& size : kernel.workgroup_size) size = line.number_up_to(description::most_fibers);
  } else if (line.accept_word("constant_data")) {
    core::hex_bytes(line, kernel.constant_data);
  } else if (!read_named_member(line, kernel, "")) {
    description::for_each_list(kernel, [&](auto& list, std::string_view name) {
      if (line.position() == start && line.accept_word(name)) read_record(line, list);
    });
    if (line.position() == start) line.fail("unknown directive '.", line.peek_word(), "'");
  }
  if (const std::string_view fault = description::fault_of_sizes(kernel); !fault.empty()) {
    line.fail_at(start, fault);
    kernel.wave_size = Kernel{}.wave_size;
    kernel.workgroup_size = {};
  }
}

}  // namespace gpuir::ir3::detail::text
