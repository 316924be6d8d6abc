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

namespace gpuir::amd {
class Decoder;
class Parser;
}  // namespace gpuir::amd

// The AMD encoder, decoder, printer and parser for a target chosen at run time, compiled once.
namespace gpuir::object {

/// Encodes a physical instruction in the form that it names. Whatever the words cannot hold is a fault, but legality
/// (gpuir/amd/rules.hpp) is not checked. A label encodes as a distance of zero.
amd::Encoded encode(const amd::Instruction& instruction, const amd::Target& target);

/// Encodes a physical program without pseudo instructions. A branch out of range is an `ErrorCode::limit`.
Result<amd::Code> encode(const amd::Program& program, amd::Validation validation = amd::Validation::on);

/// Appends an instruction, physical or virtual, in LLVM's syntax, without a line break.
void print(std::string& text, const amd::Instruction& instruction, const amd::Target& target,
           amd::Namer* namer = nullptr);
std::string to_string(const amd::Instruction& instruction, const amd::Target& target);

/// Whether the text of an instruction that was decoded from the start of `words` assembles to the same words. It does
/// not if they break a rule, or have bits set that mean nothing.
bool text_gives_words(const amd::Instruction& instruction, std::span<const std::uint32_t> words,
                      const amd::Target& target, amd::WaveSize wave);

/// Holds a target's table of opcode numbers: make one for a program, not for each instruction.
class InstructionDecoder {
 public:
  InstructionDecoder(const amd::Target& target, amd::WaveSize wave);

  /// The instruction that `words` start with. Any words at all give an instruction or a fault.
  amd::Decoded decode(std::span<const std::uint32_t> words) const;

  /// A number that instructions with the same layout and opcode share. It is far quicker than `decode`.
  std::size_t opcode_key(std::span<const std::uint32_t> words) const;

 private:
  std::shared_ptr<const amd::Decoder> decoder_;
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
  std::shared_ptr<const amd::Parser> parser_;
};

}  // namespace gpuir::object
