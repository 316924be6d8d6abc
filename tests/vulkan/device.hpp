#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/vulkan/settings.hpp"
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
  std::map<Slot, VkDescriptorSetLayoutBinding> bindings;
  VkShaderStageFlags stages = 0;
  std::vector<VkDescriptorSetLayout> sets;
  VkPipelineLayout handle = VK_NULL_HANDLE;
};

Layout make_layout(const Device& device, std::span<const Shader> shaders);

inline constexpr const char* default_color_format = "r8g8b8a8_unorm";

struct PipelineOptions {
  std::map<std::uint32_t, std::uint32_t> specializations;
  std::uint32_t wave_size = 0;  ///< 0 leaves it to the driver.
  VkPipelineCreateFlags flags = 0;
  std::map<std::uint32_t, Settings> vertex_buffers, attributes, colors;
  std::optional<Settings> depth;
  std::uint32_t samples = 1;

  friend bool operator==(const PipelineOptions&, const PipelineOptions&) = default;
};

struct Pipeline {
  Layout layout;
  VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
  VkPipeline handle = VK_NULL_HANDLE;
};

/// Compiles a compute shader, or a vertex and a fragment shader, from SPIR-V to machine code.
Pipeline make_pipeline(const Device& device, std::span<const Shader> shaders, const Layout& layout,
                       const PipelineOptions& options);

/// A binding, and an element of its array.
using Element = std::pair<Slot, std::uint32_t>;

/// Reads SET:BINDING or SET:BINDING[I].
Element read_element(const std::string& text);

/// A dispatch, or some draws.
struct Job {
  PipelineOptions pipeline;
  std::map<Element, std::string> buffers;
  std::map<Element, Settings> images, samplers;
  std::string push_constants;
  std::map<std::uint32_t, Element> addresses;  ///< By offset in the push constants.
  std::map<std::string, std::string> dumps;    ///< Paths, by element or target.

  std::array<std::uint32_t, 3> groups{1, 1, 1};

  std::map<std::uint32_t, std::string> vertex_buffers;
  std::vector<Settings> draws;
  std::string size = "256x256";
  std::optional<VkRect2D> scissor;
};

/// Runs it to its end, and writes its dumps.
void execute(const Device& device, const Pipeline& pipeline, const Job& job);

}  // namespace gpuir::testing
