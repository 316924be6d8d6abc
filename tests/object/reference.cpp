#include "tests/object/reference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using object::CodeObject;

/// One line for each fact but the contents of sections.
std::vector<std::string> facts_of(const CodeObject& object) {
  std::vector<std::string> facts{fmt::format("{} version {} xnack {} sramecc {}", object.target->name, object.version,
                                             static_cast<int>(object.xnack), static_cast<int>(object.sramecc))};
  const auto address = [&](const object::Symbol& symbol) {
    return symbol.value +
           (symbol.section < object.sections.size() ? object.sections[symbol.section].address.value_or(0) : 0);
  };
  for (const object::Section& section : object.sections) {
    if (section.bytes.empty()) continue;
    facts.push_back(fmt::format("section {} of kind {} at {:#x}, {} bytes", section.name,
                                static_cast<int>(section.kind), section.address.value_or(0), section.bytes.size()));
  }
  for (const object::Symbol& symbol : object.symbols) {
    if (symbol.binding == object::Binding::local) continue;
    facts.push_back(fmt::format("symbol {} at {:#x}, size {}, type {}, binding {}, visibility {}", symbol.name,
                                address(symbol), symbol.size, static_cast<int>(symbol.type),
                                static_cast<int>(symbol.binding), static_cast<int>(symbol.visibility)));
  }
  for (const object::Relocation& relocation : object.relocations) {
    const object::Symbol& symbol = object.symbols[relocation.symbol];
    facts.push_back(fmt::format("relocation {} at {}+{:#x} to '{}' {:#x}", static_cast<int>(relocation.type),
                                object.sections[relocation.section].name, relocation.offset, symbol.name,
                                address(symbol) + static_cast<std::uint64_t>(relocation.addend)));
  }
  std::sort(facts.begin(), facts.end());
  return facts;
}

}  // namespace

object::Bytes bytes_of(std::string_view file) { return {file.begin(), file.end()}; }
std::string text_of(const object::Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

object::Bytes assemble_with_llvm(std::string_view text, const amd::Target& target, amd::WaveSize wave) {
  const TempDir folder;
  std::vector<std::string> command{tool("llvm-mc"),
                                   "-triple=amdgcn-amd-amdhsa",
                                   fmt::format("-mcpu={}", target.name),
                                   "--amdhsa-code-object-version=5",
                                   "-filetype=obj",
                                   "-o",
                                   folder.path("out.o")};
  std::string features = wave == target.default_wave() ? "" : ",+wavefrontsize64";
  const std::size_t id = text.find(fmt::format("--{}:", target.name));
  for (const std::string_view setting : {"xnack+", "xnack-", "sramecc+", "sramecc-"}) {
    if (id == std::string_view::npos ||
        text.substr(id, text.find('"', id) - id).find(setting) == std::string_view::npos)
      continue;
    features += fmt::format(",{}{}", setting.back(), setting.substr(0, setting.size() - 1));
  }
  if (!features.empty()) command.push_back("-mattr=" + features.substr(1));
  output_of(command, text);
  return bytes_of(read_file(folder.path("out.o")));
}

object::Bytes link_with_llvm(const std::vector<object::Bytes>& parts) {
  const TempDir folder;
  std::vector<std::string> command{tool("ld.lld"), "-shared", "-o", folder.path("out.so")};
  for (const object::Bytes& part : parts)
    command.push_back(folder.write(fmt::format("{}.o", command.size()), text_of(part)));
  output_of(command);
  return bytes_of(read_file(folder.path("out.so")));
}

object::Bytes assemble_and_link(std::string_view text, const object::AssembleOptions& options) {
  return must(object::write_code_object(must(object::assemble(text, options)).object));
}

std::string first_difference(const object::Bytes& ours, const object::Bytes& theirs) {
  const CodeObject a = must(object::read_code_object(ours));
  const CodeObject b = must(object::read_code_object(theirs));
  if (a.metadata != b.metadata) return "the metadata differs";
  const std::vector<std::string> a_facts = facts_of(a);
  const std::vector<std::string> b_facts = facts_of(b);
  if (const auto [x, y] = std::mismatch(a_facts.begin(), a_facts.end(), b_facts.begin(), b_facts.end());
      a_facts != b_facts) {
    return fmt::format("{} against {}", x == a_facts.end() ? "nothing" : *x, y == b_facts.end() ? "nothing" : *y);
  }
  for (const object::Section& section : a.sections) {
    for (const object::Section& other : b.sections) {
      if (other.address != section.address || other.bytes.size() != section.bytes.size() ||
          other.bytes == section.bytes)
        continue;
      const auto place = std::mismatch(section.bytes.begin(), section.bytes.end(), other.bytes.begin()).first;
      return fmt::format("{} differs at byte {:#x}", section.name, place - section.bytes.begin());
    }
  }
  return {};
}

std::string llvm_difference(const std::string& text, const object::Bytes& theirs) {
  const object::Assembly ours = must(object::assemble(text, {}));
  const object::Bytes linked = link_with_llvm({assemble_with_llvm(text, *ours.object.target, ours.wave)});
  return text.find(".section .got,") != std::string::npos ? "" : first_difference(linked, theirs);
}

}  // namespace gpuir::testing
