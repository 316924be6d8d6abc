#include "tests/vulkan/shader.hpp"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <stdexcept>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Instruction = const std::uint32_t*;
using Decorations = std::map<std::uint32_t, std::uint32_t>;

constexpr std::size_t header_words = 5;
constexpr std::uint32_t runtime_array_descriptors = 16;

spv::Op opcode(Instruction instruction) { return static_cast<spv::Op>(instruction[0] & spv::OpCodeMask); }
std::uint32_t length(Instruction instruction) { return instruction[0] >> spv::WordCountShift; }

VkDescriptorType descriptor_type(Instruction variable, Instruction type, const Decorations& type_decorations) {
  switch (opcode(type)) {
    case spv::OpTypeSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case spv::OpTypeSampledImage: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case spv::OpTypeImage: {
      const bool storage = type[7] == 2;
      if (type[3] != spv::DimBuffer)
        return storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
      return storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    }
    default:
      return variable[3] == spv::StorageClassStorageBuffer || type_decorations.contains(spv::DecorationBufferBlock)
                 ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                 : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  }
}

}  // namespace

Shader load_shader(const std::string& path) {
  Shader shader{.words = read_words(path)};
  std::map<std::uint32_t, Instruction> definitions;
  std::map<std::uint32_t, Decorations> decorations;
  for (std::size_t at = header_words; at < shader.words.size(); at += std::max(1U, length(&shader.words[at]))) {
    const Instruction word = &shader.words[at];
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(opcode(word), &has_result, &has_type);
    if (has_result) definitions[word[has_type ? 2 : 1]] = word;
    if (opcode(word) == spv::OpDecorate) decorations[word[1]][word[2]] = length(word) > 3 ? word[3] : 0;
    if (opcode(word) == spv::OpEntryPoint) {
      // Up to compute shaders, the stages' bits are in the order of the execution models.
      shader.stage = static_cast<VkShaderStageFlagBits>(1U << word[1]);
      shader.entry = reinterpret_cast<const char*>(word + 3);
    }
  }
  if (shader.entry.empty()) throw std::runtime_error(path + " has no entry point");

  for (const auto& [id, variable] : definitions) {
    if (opcode(variable) != spv::OpVariable || !decorations[id].contains(spv::DecorationBinding)) continue;
    Instruction type = definitions.at(definitions.at(variable[1])[3]);
    std::uint32_t count = 1;
    while (opcode(type) == spv::OpTypeArray || opcode(type) == spv::OpTypeRuntimeArray) {
      count *= opcode(type) == spv::OpTypeArray ? definitions.at(type[3])[3] : runtime_array_descriptors;
      type = definitions.at(type[2]);
    }
    if (opcode(type) == spv::OpTypeSampledImage && definitions.at(type[2])[3] == spv::DimBuffer)
      type = definitions.at(type[2]);
    const Slot slot{decorations[id][spv::DecorationDescriptorSet], decorations[id][spv::DecorationBinding]};
    shader.bindings[slot] = {.binding = slot.second,
                             .descriptorType = descriptor_type(variable, type, decorations[type[1]]),
                             .descriptorCount = count,
                             .stageFlags = shader.stage};
  }
  return shader;
}

}  // namespace gpuir::testing
