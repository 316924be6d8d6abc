#include <algorithm>
#include <stdexcept>

#include "tests/support/support.hpp"
#include "tests/vulkan/resources.hpp"

namespace gpuir::testing {
namespace {

std::vector<VkDescriptorSet> allocate_sets(const Device& device, const Layout& layout) {
  if (layout.sets.empty()) return {};
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(layout.bindings.size());
  for (const auto& [slot, binding] : layout.bindings)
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

std::string name_of(const Element& element) {
  return std::to_string(element.first.first) + ":" + std::to_string(element.first.second) + "[" +
         std::to_string(element.second) + "]";
}

class Execution {
 public:
  Execution(const Device& device, const Pipeline& pipeline, const Job& job)
      : device_(device), pipeline_(pipeline), job_(job), commands_(begin_commands(device)) {}

  void run() {
    for (const auto& [element, contents] : job_.buffers) buffers_[name_of(element)] = make_buffer(device_, contents);
    bind();
    if (pipeline_.bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
      draw();
    } else {
      full_barrier(commands_);
      vkCmdDispatch(commands_, job_.groups[0], job_.groups[1], job_.groups[2]);
    }
    full_barrier(commands_);
    std::map<std::string, Buffer> dumps;
    for (const auto& [what, path] : job_.dumps) {
      const std::string name = what.find(':') == std::string::npos ? what : name_of(read_element(what));
      if (images_.contains(name)) read_back(commands_, images_[name]);
      dumps[path] = images_.contains(name) ? images_[name].texels : buffers_.at(name);
    }
    full_barrier(commands_);
    submit_and_wait(device_, commands_);
    for (const auto& [path, buffer] : dumps) write_file(path, buffer.contents());
  }

 private:
  void bind() {
    const Layout& layout = pipeline_.layout;
    const std::vector<VkDescriptorSet> sets = allocate_sets(device_, layout);
    for (const auto& [slot, binding] : layout.bindings) {
      for (std::uint32_t i = 0; i < binding.descriptorCount; ++i)
        write_descriptor(sets[slot.first], {slot, i}, binding.descriptorType);
    }
    vkCmdBindPipeline(commands_, pipeline_.bind_point, pipeline_.handle);
    if (!sets.empty())
      vkCmdBindDescriptorSets(commands_, pipeline_.bind_point, layout.handle, 0, sets.size(), sets.data(), 0, nullptr);
    std::string push = job_.push_constants;
    for (const auto& [offset, element] : job_.addresses) {
      const VkDeviceAddress& address = buffers_.at(name_of(element)).address;
      push.replace(offset, sizeof address, reinterpret_cast<const char*>(&address), sizeof address);
    }
    if (!push.empty()) vkCmdPushConstants(commands_, layout.handle, layout.stages, 0, push.size(), push.data());
  }

  void write_descriptor(VkDescriptorSet set, const Element& element, VkDescriptorType type) {
    const std::string name = name_of(element);
    VkDescriptorImageInfo image_info{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                               .dstSet = set,
                               .dstBinding = element.first.second,
                               .dstArrayElement = element.second,
                               .descriptorCount = 1,
                               .descriptorType = type,
                               .pImageInfo = &image_info};
    if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
      image_info.sampler =
          make_sampler(device_, job_.samplers.contains(element) ? job_.samplers.at(element) : Settings{});
    }
    if (type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
      if (!buffers_.contains(name)) throw std::runtime_error("no --buffer for " + name);
      write.pBufferInfo = &buffers_[name].descriptor;
    } else if (type != VK_DESCRIPTOR_TYPE_SAMPLER) {
      if (!job_.images.contains(element)) throw std::runtime_error("no --image for " + name);
      const VkImageUsageFlags usage =
          type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
      const Image& image = images_[name] = make_image(device_, commands_, job_.images.at(element), usage);
      image_info.imageView = image.view;
      write.pTexelBufferView = &image.buffer_view;
    }
    vkUpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
  }

  VkRenderingAttachmentInfo attach(const std::string& name, const Settings& target, VkClearValue clear) {
    const bool is_depth = name == "depth";
    const std::string format = is_depth ? "d32_sfloat" : target.text("format", default_color_format);
    const std::string file = target.has("file") ? ",file=" + target.text("file") : "";
    const Settings settings{"format=" + format + ",size=" + job_.size +
                            ",samples=" + std::to_string(job_.pipeline.samples) + file};
    images_[name] =
        make_image(device_, commands_, settings,
                   is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = images_[name].view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
            .loadOp = file.empty() ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
            .clearValue = clear};
  }

  void begin_rendering() {
    std::vector<VkRenderingAttachmentInfo> colors;
    for (const auto& [index, target] : job_.pipeline.colors) {
      VkClearValue clear{};
      const auto channels = read_numbers(target.text("clear"), ':', 0);
      for (std::size_t i = 0; i < channels.size(); ++i) {
        clear.color.float32[i] = static_cast<float>(channels[i]);
        if (target.text("format").ends_with("int")) clear.color.int32[i] = static_cast<std::int32_t>(channels[i]);
      }
      colors.resize(index, {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO});
      colors.push_back(attach("color" + std::to_string(index), target, clear));
    }
    VkRenderingAttachmentInfo depth{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
    if (const auto& target = job_.pipeline.depth)
      depth = attach("depth", *target, {.depthStencil = {target->real("clear", 1)}});

    const auto size = read_numbers(job_.size, 'x', 1);
    const VkRect2D whole{{}, {static_cast<std::uint32_t>(size[0]), static_cast<std::uint32_t>(size[1])}};
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = whole,
                               .layerCount = 1,
                               .colorAttachmentCount = static_cast<std::uint32_t>(colors.size()),
                               .pColorAttachments = colors.data(),
                               .pDepthAttachment = &depth};
    full_barrier(commands_);
    vkCmdBeginRendering(commands_, &info);
    const VkViewport viewport{0, 0, static_cast<float>(size[0]), static_cast<float>(size[1]), 0, 1};
    vkCmdSetViewport(commands_, 0, 1, &viewport);
    const VkRect2D scissor = job_.scissor.value_or(whole);
    vkCmdSetScissor(commands_, 0, 1, &scissor);
  }

  void draw() {
    begin_rendering();
    for (const auto& [binding, contents] : job_.vertex_buffers) {
      const VkDescriptorBufferInfo buffer = make_buffer(device_, contents).descriptor;
      vkCmdBindVertexBuffers(commands_, binding, 1, &buffer.buffer, &buffer.offset);
    }
    for (const Settings& draw : job_.draws) {
      const int topology = draw.choice<int>("topology", {"triangle_list", "triangle_strip", "triangle_fan"});
      vkCmdSetPrimitiveTopology(commands_,
                                static_cast<VkPrimitiveTopology>(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST + topology));
      vkCmdDraw(commands_, draw.number("vertices", 3), draw.number("instances", 1), draw.number("first_vertex", 0),
                draw.number("first_instance", 0));
    }
    vkCmdEndRendering(commands_);
  }

  const Device& device_;
  const Pipeline& pipeline_;
  const Job& job_;
  VkCommandBuffer commands_;
  std::map<std::string, Buffer> buffers_;
  std::map<std::string, Image> images_;
};

}  // namespace

Element read_element(const std::string& text) {
  const auto after = [&](char mark) -> std::uint32_t {
    return text.find(mark) == std::string::npos ? 0 : std::stoul(text.substr(text.find(mark) + 1));
  };
  return {{std::stoul(text), after(':')}, after('[')};
}

void execute(const Device& device, const Pipeline& pipeline, const Job& job) { Execution{device, pipeline, job}.run(); }

}  // namespace gpuir::testing
