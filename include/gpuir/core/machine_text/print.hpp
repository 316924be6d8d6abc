#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "gpuir/core/program.hpp"
#include "gpuir/core/text_writer.hpp"

// What the machine IR texts of all instruction sets print alike.
namespace gpuir::detail::machine_text {

using namespace gpuir::detail::lexical;

inline void print_byte(TextWriter& out, unsigned char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out << digits[byte / 16] << digits[byte % 16];
}

inline void print_quoted(TextWriter& out, std::string_view text) {
  out << '"';
  for (const char c : text) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != ';') {
      out << c;
    } else {
      print_byte(out << '\\', static_cast<unsigned char>(c));
    }
  }
  out << '"';
}

inline void print_constant_data(TextWriter& out, std::span<const std::uint8_t> data) {
  constexpr std::size_t bytes_per_line = 32;
  for (std::size_t i = 0; i < data.size(); ++i) {
    out << (i % bytes_per_line == 0 ? ".constant_data " : i % 4 == 0 ? " " : "");
    print_byte(out, data[i]);
    if ((i + 1) % bytes_per_line == 0 || i + 1 == data.size()) out << '\n';
  }
}

inline void print_blocks(TextWriter& out, std::string_view list, const BlockList& blocks) {
  out << ' ' << list << '(';
  for (std::size_t i = 0; i < blocks.size(); ++i) out << (i == 0 ? "bb" : ", bb") << blocks[i].index;
  out << ')';
}

// Successors follow from the predecessors of other blocks, so they are printed only if they are not in block order.
template <class Isa>
void print_edges(TextWriter& out, const Block<Isa>& block) {
  const BlockList& logical = block.logical.predecessors;
  const BlockList& linear = block.linear.predecessors;
  if (std::equal(logical.begin(), logical.end(), linear.begin(), linear.end())) {
    if (!linear.empty()) print_blocks(out, "from", linear);
  } else {
    if (!logical.empty()) print_blocks(out, "logical_from", logical);
    if (!linear.empty()) print_blocks(out, "linear_from", linear);
  }
  for (const Flow flow : {Flow::logical, Flow::linear}) {
    const BlockList& successors = block.edges(flow).successors;
    if (std::is_sorted(successors.begin(), successors.end())) continue;
    print_blocks(out, flow == Flow::logical ? "logical_to" : "linear_to", successors);
  }
}

}  // namespace gpuir::detail::machine_text
