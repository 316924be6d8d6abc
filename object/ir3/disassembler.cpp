#include <fmt/format.h>

#include <iterator>

#include "gpuir/ir3/decoder.hpp"
#include "gpuir/ir3/printer.hpp"
#include "gpuir/ir3/text/directives.hpp"
#include "gpuir/object/ir3/shader.hpp"

namespace gpuir::object {
namespace {

using namespace gpuir::detail::lexical;

void print_word(TextWriter& out, std::uint64_t word, const std::optional<ir3::InlineInstruction>& instruction,
                const ir3::Target& target) {
  if (instruction) {
    ir3::detail::text::Printer{out, *instruction, target.generation, "L"}.print();
  } else {
    out << fmt::format(".word 0x{:016x} ; no instruction of this target", word);
  }
  out << '\n';
}

/// Where the branch at `index` goes, if that is in the code or at its end.
std::optional<std::uint32_t> branch_target(const std::optional<ir3::InlineInstruction>& instruction, std::size_t index,
                                           std::size_t size) {
  if (!instruction || !info(instruction->opcode).has(ir3::flag::branch)) return std::nullopt;
  const std::int64_t target = static_cast<std::int64_t>(index) + ir3::signed_value(instruction->operands().back());
  if (target < 0 || target > static_cast<std::int64_t>(size)) return std::nullopt;
  return static_cast<std::uint32_t>(target);
}

}  // namespace

std::string disassemble(std::span<const std::uint64_t> code, const ir3::Target& target) {
  std::string text;
  TextWriter out{text};
  for (const std::uint64_t word : code) print_word(out, word, ir3::decode(word, target.generation), target);
  return out.flush();
}

std::string disassemble(const Ir3Shader& shader) {
  const std::vector<std::uint64_t>& code = shader.code;
  const ir3::Generation generation = shader.target->generation;
  std::vector<bool> has_label(code.size() + 1);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (ir3::detail::read(code[i], ir3::detail::category_bits) != 0) continue;
    if (const auto target = branch_target(ir3::decode(code[i], generation), i, code.size())) has_label[*target] = true;
  }
  std::string text;
  TextWriter out{text};
  out << ".target " << shader.target->name << '\n';
  ir3::detail::text::print_directives(out, shader.kernel, true);
  for (unsigned i = 0; i <= code.size(); ++i) {
    if (has_label[i]) out << 'L' << i << ":\n";
    if (i == code.size()) break;
    std::optional<ir3::InlineInstruction> instruction = ir3::decode(code[i], generation);
    if (const auto target = branch_target(instruction, i, code.size())) {
      instruction->operands().back() = Operand::label({*target});
    }
    print_word(out << "  ", code[i], instruction, *shader.target);
  }
  return out.flush();
}

std::string hex_code(std::span<const std::uint64_t> code) {
  std::string text;
  for (const std::uint64_t word : code) fmt::format_to(std::back_inserter(text), "{:016x}\n", word);
  return text;
}

}  // namespace gpuir::object
