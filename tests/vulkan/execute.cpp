#include <algorithm>
#include <stdexcept>

#include "tests/vulkan/device.hpp"

namespace gpuir::testing {
namespace {

struct Buffer {
  VkDescriptorBufferInfo descriptor{};
  void* data = nullptr;
  VkDeviceAddress address = 0;
};

// Memory type 0 is host-visible and coherent on lavapipe, the one driver that runs shaders here.
Buffer make_buffer(const Device& device, const std::string& contents) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = contents.size(),
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                         VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  Buffer buffer{.descriptor = {.range = contents.size()}};
  check(vkCreateBuffer(device.handle, &info, nullptr, &buffer.descriptor.buffer), "creating a buffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device.handle, buffer.descriptor.buffer, &needs);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &flags, .allocationSize = needs.size};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(vkAllocateMemory(device.handle, &allocation, nullptr, &memory), "allocating memory");
  check(vkBindBufferMemory(device.handle, buffer.descriptor.buffer, memory, 0), "binding memory");
  check(vkMapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data), "mapping memory");
  std::ranges::copy(contents, static_cast<char*>(buffer.data));
  const VkBufferDeviceAddressInfo address{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = buffer.descriptor.buffer};
  buffer.address = vkGetBufferDeviceAddress(device.handle, &address);
  return buffer;
}

std::vector<VkDescriptorSet> allocate_sets(const Device& device, const Shader& shader, const Layout& layout) {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(shader.bindings.size());
  for (const auto& [slot, binding] : shader.bindings)
    sizes.push_back({binding.descriptorType, binding.descriptorCount});
  std::vector<VkDescriptorSet> sets(layout.sets.size());
  const VkDescriptorPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = static_cast<std::uint32_t>(sets.size()),
                                             .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
                                             .pPoolSizes = sizes.data()};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  check(vkCreateDescriptorPool(device.handle, &pool_info, nullptr, &pool), "creating a descriptor pool");
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = pool_info.maxSets,
                                         .pSetLayouts = layout.sets.data()};
  check(vkAllocateDescriptorSets(device.handle, &info, sets.data()), "allocating descriptor sets");
  return sets;
}

VkCommandBuffer begin_commands(const Device& device) {
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandPool pool = VK_NULL_HANDLE;
  check(vkCreateCommandPool(device.handle, &pool_info, nullptr, &pool), "creating a command pool");
  const VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device.handle, &info, &commands), "allocating a command buffer");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "beginning the commands");
  return commands;
}

void submit_and_wait(const Device& device, VkCommandBuffer commands) {
  check(vkEndCommandBuffer(commands), "ending the commands");
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device.handle, 0, 0, &queue);
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), "submitting");
  check(vkQueueWaitIdle(queue), "waiting");
}

}  // namespace

void execute(const Device& device, const Shader& shader, const PipelineOptions& options, Dispatch& dispatch) {
  const Layout layout = make_layout(device, shader);
  const std::vector<VkDescriptorSet> sets = allocate_sets(device, shader, layout);
  std::map<Element, Buffer> buffers;
  for (const auto& [element, contents] : dispatch.buffers) buffers[element] = make_buffer(device, contents);
  for (const auto& [offset, element] : dispatch.addresses) {
    const VkDeviceAddress& address = buffers.at(element).address;
    dispatch.push_constants.replace(offset, sizeof address, reinterpret_cast<const char*>(&address), sizeof address);
  }
  for (const auto& [slot, binding] : shader.bindings) {
    for (std::uint32_t i = 0; i < binding.descriptorCount; ++i) {
      if (!buffers.contains({slot, i})) {
        throw std::runtime_error("no --buffer for " + std::to_string(slot.first) + ":" + std::to_string(slot.second));
      }
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets[slot.first],
                                       .dstBinding = slot.second,
                                       .dstArrayElement = i,
                                       .descriptorCount = 1,
                                       .descriptorType = binding.descriptorType,
                                       .pBufferInfo = &buffers.at({slot, i}).descriptor};
      vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
    }
  }

  VkCommandBuffer commands = begin_commands(device);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(device, shader, layout, options));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.handle, 0, sets.size(), sets.data(), 0,
                          nullptr);
  if (const std::string& push = dispatch.push_constants; !push.empty()) {
    vkCmdPushConstants(commands, layout.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0, push.size(), push.data());
  }
  vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
  submit_and_wait(device, commands);

  for (const auto& [element, buffer] : buffers) {
    dispatch.buffers[element].assign(static_cast<const char*>(buffer.data), buffer.descriptor.range);
  }
}

}  // namespace gpuir::testing
