#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gpuir/amd/encoding.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/syntax.hpp"
#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"

// The AMD encoder, decoder, printer and parser for a target chosen at run time, compiled once.
namespace gpuir::object {

/// Encodes a physical instruction in the form that it names. Whatever the words cannot hold is a fault, but legality
/// (gpuir/amd/rules.hpp) is not checked. A label encodes as a distance of zero.
amd::Encoded encode(const amd::Instruction& instruction, const amd::Target& target);

/// Encodes a physical program without pseudo instructions. A branch out of range is an `ErrorCode::limit`.
Result<amd::Code> encode(const amd::Program& program);

/// Appends an instruction, physical or virtual, in LLVM's syntax, without a line break.
void print(std::string& text, const amd::Instruction& instruction, const amd::Target& target,
           amd::Namer* namer = nullptr);
std::string to_string(const amd::Instruction& instruction, const amd::Target& target);

/// Holds a target's table of opcode numbers: make one for a program, not for each instruction.
class InstructionDecoder {
 public:
  InstructionDecoder(const amd::Target& target, amd::WaveSize wave);

  /// The instruction that `words` start with. Any words at all give an instruction or a fault.
  amd::Decoded decode(std::span<const std::uint32_t> words) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

/// Holds a target's table of mnemonics: make one for a file, not for each line.
class InstructionParser {
 public:
  InstructionParser(const amd::Target& target, amd::WaveSize wave);

  /// Parses one instruction, given without label or comment, into its shortest legal form, and checks every rule.
  /// An error is located on line 1, at its column in `text`. One for an unknown mnemonic suggests the nearest, or
  /// names the generations that have it.
  Status parse(std::string_view text, amd::Parsed& parsed, amd::Resolver* resolver = nullptr) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace gpuir::object
