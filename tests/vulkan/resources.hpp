#pragma once

#include <string>
#include <vector>

#include "tests/vulkan/device.hpp"

namespace gpuir::testing {

struct Buffer {
  VkDescriptorBufferInfo descriptor{};
  void* data = nullptr;
  VkDeviceAddress address = 0;

  std::string contents() const { return {static_cast<const char*>(data), descriptor.range}; }
};

Buffer make_buffer(const Device& device, const std::string& contents);

/// An image in the general layout, or a texel buffer.
struct Image {
  Buffer texels;  ///< Tightly packed, level after level.
  VkBufferView buffer_view = VK_NULL_HANDLE;
  VkImage handle = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  std::vector<VkBufferImageCopy> levels;  ///< None if it is multisampled, since Vulkan cannot copy those.
};

/// `settings` are those of `--image`. The commands fill it from its file.
Image make_image(const Device& device, VkCommandBuffer commands, const Settings& settings, VkImageUsageFlags usage);
/// The commands copy it back into its `texels`.
void read_back(VkCommandBuffer commands, const Image& image);

VkSampler make_sampler(const Device& device, const Settings& settings);

/// Orders all earlier commands before all later ones.
void full_barrier(VkCommandBuffer commands);

}  // namespace gpuir::testing
