#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"

namespace gpuir::object {

/// A change to one instruction of a text. Labels, branches, sizes and pc-relative addresses follow it.
struct Edit {
  std::uint32_t instruction = 0;       ///< An index into Assembly::instructions of the text without edits.
  std::vector<std::uint32_t> words{};  ///< Encoded instructions to put before it, after its labels.
  bool remove = false;                 ///< Whether the instruction itself is left out.
};

struct AssembleOptions {
  const amd::Target* target = nullptr;  ///< If null, the text must name one with `.amdgcn_target`.
  std::optional<amd::WaveSize> wave{};  ///< By default that of the text's kernel descriptors, else the target's.
  std::span<const Edit> edits{};        ///< In rising order of instruction.
};

/// Where an instruction went, and where it was written. One from a macro has the place of the outermost call.
struct InstructionPlace {
  std::uint32_t section = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;  ///< In bytes.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Assembly {
  CodeObject object;
  amd::WaveSize wave = amd::wave64;
  /// In the order of the text. One that an edit inserts has the line of the instruction that it precedes.
  std::vector<InstructionPlace> instructions{};
};

/// Assembles text in LLVM's syntax. The errors name every bad line.
Result<Assembly> assemble(std::string_view text, const AssembleOptions& options);

/// The bytes of the code section alone. It is an error if the code refers to anything outside that section.
Result<Bytes> raw_code(const Assembly& assembly);

/// raw_code() as text: one instruction a line, as lower-case 32-bit words split by spaces.
Result<std::string> hex_code(const Assembly& assembly);

/// The little-endian bytes of 32-bit hexadecimal words that are split by white space or commas.
Result<Bytes> parse_hex(std::string_view text);

}  // namespace gpuir::object
