#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gpuir::testing {

/// A descriptor set and a binding in it.
using Slot = std::pair<std::uint32_t, std::uint32_t>;

/// A shader, with what a pipeline layout needs to know of it.
struct Shader {
  std::vector<std::uint32_t> words;
  std::string entry;
  VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
  std::map<Slot, VkDescriptorSetLayoutBinding> bindings;
};

/// Reads a valid SPIR-V module. It shares no code with gpuir's front end, which it helps to judge.
Shader load_shader(const std::string& path);

}  // namespace gpuir::testing
