#include "gpuir/object/amd_codec.hpp"

#include "gpuir/amd/decoder.hpp"
#include "gpuir/amd/encoder.hpp"
#include "gpuir/object/amd_machine_text.hpp"

// The halves for words and for text are compiled apart, so that they build in parallel.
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

}  // namespace gpuir::object
