#include <algorithm>

#include "gpuir/amd/parser.hpp"
#include "gpuir/amd/printer.hpp"
#include "gpuir/object/amd_codec.hpp"

namespace gpuir::object {

namespace codec = amd::detail::codec;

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
