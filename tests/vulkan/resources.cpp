#include "tests/vulkan/resources.hpp"

#include <algorithm>
#include <stdexcept>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

// Memory type 0 is host-visible and coherent on lavapipe, the one driver that runs shaders here.
VkDeviceMemory allocate_memory(const Device& device, const VkMemoryRequirements& needs) {
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &flags, .allocationSize = needs.size};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(vkAllocateMemory(device.handle, &allocation, nullptr, &memory), "allocating memory");
  return memory;
}

VkImageCreateInfo describe_image(const Settings& settings, VkImageViewType type, VkImageUsageFlags usage) {
  const auto size = read_numbers(settings.text("size"), 'x', 1);
  const bool is_cube = type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const bool is_line = type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0U,
          .imageType = is_line                         ? VK_IMAGE_TYPE_1D
                       : type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                       : VK_IMAGE_TYPE_2D,
          .format = settings.format().value,
          .extent = {static_cast<std::uint32_t>(size[0]), static_cast<std::uint32_t>(size[1]),
                     static_cast<std::uint32_t>(size[2])},
          .mipLevels = settings.number("levels", 1),
          .arrayLayers = settings.number("layers", is_cube ? 6 : 1),
          .samples = static_cast<VkSampleCountFlagBits>(settings.number("samples", 1)),
          .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
}

VkComponentMapping read_swizzle(const std::string& letters) {
  const auto one = [&](std::size_t i) {
    return static_cast<VkComponentSwizzle>(std::string_view{" 01rgba"}.find(letters.at(i)));
  };
  return {one(0), one(1), one(2), one(3)};
}

std::string initial_texels(const Settings& settings, std::size_t size) {
  std::string texels = settings.has("file") ? read_file(settings.text("file")) : std::string(size, '\0');
  if (texels.size() != size)
    throw std::runtime_error(settings.text("file") + " needs " + std::to_string(size) + " bytes");
  return texels;
}

Image make_texel_buffer(const Device& device, const Settings& settings) {
  const Format format = settings.format();
  Image image{
      .texels = make_buffer(device, initial_texels(settings, std::size_t{settings.number("size", 1)} * format.bytes))};
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = image.texels.descriptor.buffer,
                                    .format = format.value,
                                    .range = VK_WHOLE_SIZE};
  check(vkCreateBufferView(device.handle, &info, nullptr, &image.buffer_view), "viewing a buffer");
  return image;
}

}  // namespace

Buffer make_buffer(const Device& device, const std::string& contents) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = contents.size(),
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                         VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                         VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                         VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Buffer buffer{.descriptor = {.range = contents.size()}};
  check(vkCreateBuffer(device.handle, &info, nullptr, &buffer.descriptor.buffer), "creating a buffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device.handle, buffer.descriptor.buffer, &needs);
  VkDeviceMemory memory = allocate_memory(device, needs);
  check(vkBindBufferMemory(device.handle, buffer.descriptor.buffer, memory, 0), "binding memory");
  check(vkMapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data), "mapping memory");
  std::ranges::copy(contents, static_cast<char*>(buffer.data));
  const VkBufferDeviceAddressInfo address{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = buffer.descriptor.buffer};
  buffer.address = vkGetBufferDeviceAddress(device.handle, &address);
  return buffer;
}

Image make_image(const Device& device, VkCommandBuffer commands, const Settings& settings, VkImageUsageFlags usage) {
  if (settings.text("type") == "buffer") return make_texel_buffer(device, settings);
  const auto type =
      settings.choice("type", {"1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array"}, VK_IMAGE_VIEW_TYPE_2D);
  const VkImageCreateInfo info = describe_image(settings, type, usage);
  Image image;
  check(vkCreateImage(device.handle, &info, nullptr, &image.handle), "creating an image");
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device.handle, image.handle, &needs);
  check(vkBindImageMemory(device.handle, image.handle, allocate_memory(device, needs), 0), "binding memory");

  const VkImageAspectFlags aspect =
      info.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image.handle,
                                   .viewType = type,
                                   .format = info.format,
                                   .components = read_swizzle(settings.text("swizzle", "rgba")),
                                   .subresourceRange = {aspect, 0, info.mipLevels, 0, info.arrayLayers}};
  check(vkCreateImageView(device.handle, &view, nullptr, &image.view), "viewing an image");
  const VkImageMemoryBarrier transition{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = image.handle,
                                        .subresourceRange = view.subresourceRange};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                       0, nullptr, 1, &transition);
  if (info.samples != VK_SAMPLE_COUNT_1_BIT) {
    if (settings.has("file")) throw std::runtime_error("the peer cannot fill a multisampled image");
    return image;
  }

  std::size_t size = 0;
  for (std::uint32_t level = 0; level < info.mipLevels; ++level) {
    const auto shrink = [&](std::uint32_t length) { return std::max(length >> level, 1U); };
    const VkExtent3D extent{shrink(info.extent.width), shrink(info.extent.height), shrink(info.extent.depth)};
    image.levels.push_back(
        {.bufferOffset = size, .imageSubresource = {aspect, level, 0, info.arrayLayers}, .imageExtent = extent});
    size += std::size_t{extent.width} * extent.height * extent.depth * info.arrayLayers * settings.format().bytes;
  }
  image.texels = make_buffer(device, initial_texels(settings, size));
  vkCmdCopyBufferToImage(commands, image.texels.descriptor.buffer, image.handle, VK_IMAGE_LAYOUT_GENERAL,
                         image.levels.size(), image.levels.data());
  return image;
}

void read_back(VkCommandBuffer commands, const Image& image) {
  if (image.handle == VK_NULL_HANDLE) return;
  if (image.levels.empty()) throw std::runtime_error("the peer cannot dump a multisampled image");
  vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, image.texels.descriptor.buffer,
                         image.levels.size(), image.levels.data());
}

VkSampler make_sampler(const Device& device, const Settings& settings) {
  const auto filter = [&](const char* key) {
    return settings.choice<VkFilter>(settings.has(key) ? key : "filter", {"nearest", "linear"});
  };
  const auto address = [&](const char* key) {
    return settings.choice<VkSamplerAddressMode>(
        settings.has(key) ? key : "address",
        {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge"});
  };
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter("mag"),
                                 .minFilter = filter("min"),
                                 .mipmapMode = settings.choice<VkSamplerMipmapMode>("mipmap", {"nearest", "linear"}),
                                 .addressModeU = address("address_u"),
                                 .addressModeV = address("address_v"),
                                 .addressModeW = address("address_w"),
                                 .mipLodBias = settings.real("bias", 0),
                                 .compareEnable = settings.has("compare") ? VK_TRUE : VK_FALSE,
                                 .compareOp = settings.compare(VK_COMPARE_OP_NEVER),
                                 .minLod = settings.real("min_lod", 0),
                                 .maxLod = settings.real("max_lod", VK_LOD_CLAMP_NONE),
                                 // Each colour of floats is followed by its twin of integers.
                                 .borderColor = settings.choice<VkBorderColor>(
                                     "border", {"transparent_black", "", "opaque_black", "", "opaque_white"}),
                                 .unnormalizedCoordinates = settings.number("unnormalized", 0)};
  VkSampler sampler = VK_NULL_HANDLE;
  check(vkCreateSampler(device.handle, &info, nullptr, &sampler), "creating a sampler");
  return sampler;
}

void full_barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

}  // namespace gpuir::testing
