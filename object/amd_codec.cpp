#include "gpuir/object/amd_codec.hpp"

#include "gpuir/amd/decoder.hpp"
#include "gpuir/amd/encoder.hpp"
#include "gpuir/amd/parser.hpp"
#include "gpuir/amd/printer.hpp"
#include "gpuir/object/amd_machine_text.hpp"

namespace gpuir::object {

namespace codec = amd::detail::codec;

amd::Encoded encode(const amd::Instruction& instruction, const amd::Target& target) {
  return codec::encode(codec::folds_for<codec::Encoding>(target), instruction, target);
}

Result<amd::Code> encode(const amd::Program& program, amd::Validation validation) {
  if (validation == amd::Validation::on) {
    if (const Status legal = validate_program(program, amd::Stage::lowered); !legal) return legal.errors();
  }
  return codec::encode(codec::folds_for<codec::Encoding>(program.target()), program);
}

InstructionDecoder::InstructionDecoder(const amd::Target& target, amd::WaveSize wave)
    : decoder_(std::make_shared<amd::Decoder>(codec::folds_for<codec::Decoding>(target), target, wave)) {}

amd::Decoded InstructionDecoder::decode(std::span<const std::uint32_t> words) const { return decoder_->decode(words); }

std::size_t InstructionDecoder::opcode_key(std::span<const std::uint32_t> words) const {
  return decoder_->opcode_key(words);
}

void print(std::string& text, const amd::Instruction& instruction, const amd::Target& target, amd::Namer* namer) {
  codec::print(codec::folds_for<codec::Printing>(target), text, instruction, target, namer);
}

std::string to_string(const amd::Instruction& instruction, const amd::Target& target) {
  std::string text;
  print(text, instruction, target);
  return text;
}

[[gnu::flatten]] bool text_gives_words(const amd::Instruction& instruction, std::span<const std::uint32_t> words,
                                       const amd::Target& target, amd::WaveSize wave) {
  if (amd::check_rules(instruction, target, wave) || !codec::has_exact_text(instruction, target)) return false;
  const amd::Encoded encoded = encode(instruction, target);
  if (!encoded || encoded.size > words.size()) return false;
  std::uint32_t difference = 0;
  for (std::size_t i = 0; i < encoded.size; ++i) difference |= encoded.data[i] ^ words[i];
  return difference == 0;
}

InstructionParser::InstructionParser(const amd::Target& target, amd::WaveSize wave)
    : parser_(std::make_shared<amd::Parser>(codec::folds_for<codec::Parsing>(target), target, wave)) {}

Status InstructionParser::parse(std::string_view text, amd::Parsed& parsed, amd::Resolver* resolver) const {
  return parser_->parse(text, parsed, resolver);
}

}  // namespace gpuir::object
