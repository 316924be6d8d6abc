#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/vulkan/shader.hpp"

// The peer does a few jobs and exits, so it leaves Vulkan's objects to the end of the process.
namespace gpuir::testing {

/// Throws std::runtime_error unless `result` is success.
void check(VkResult result, const char* what);

struct Device {
  VkDevice handle = VK_NULL_HANDLE;
  std::uint32_t push_constant_limit = 0;
};

enum class Purpose : std::uint8_t { compile, run, run_robustly };

/// Opens the first device with every core feature that it offers, but with robust access only if asked.
Device open_device(Purpose purpose);

struct Layout {
  std::vector<VkDescriptorSetLayout> sets;
  VkPipelineLayout handle = VK_NULL_HANDLE;
};

Layout make_layout(const Device& device, const Shader& shader);

struct PipelineOptions {
  std::map<std::uint32_t, std::uint32_t> specializations;
  std::uint32_t wave_size = 0;  ///< 0 leaves it to the driver.
  VkPipelineCreateFlags flags = 0;
};

/// Compiles the shader, from SPIR-V to machine code.
VkPipeline make_pipeline(const Device& device, const Shader& shader, const Layout& layout,
                         const PipelineOptions& options);

/// A binding, and an element of its array of buffers.
using Element = std::pair<Slot, std::uint32_t>;

struct Dispatch {
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  std::map<Element, std::string> buffers;
  std::string push_constants;
  std::map<std::uint32_t, Element> addresses;  ///< By offset in the push constants.
};

/// Runs the shader to its end, and updates the buffers of `dispatch`.
void execute(const Device& device, const Shader& shader, const PipelineOptions& options, Dispatch& dispatch);

}  // namespace gpuir::testing
