#include "tests/vulkan/device.hpp"

namespace gpuir::testing {
namespace {

constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);

VkShaderModule load_module(const Device& device, const Shader& shader) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = shader.words.size() * word_bytes,
                                      .pCode = shader.words.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  check(vkCreateShaderModule(device.handle, &info, nullptr, &module), "loading the module");
  return module;
}

VkPipeline make_graphics_pipeline(const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages,
                                  const Layout& layout, const PipelineOptions& options) {
  std::vector<VkVertexInputBindingDescription> buffers;
  buffers.reserve(options.vertex_buffers.size());
  for (const auto& [binding, settings] : options.vertex_buffers) {
    buffers.push_back(
        {binding, settings.number("stride", 0), settings.choice<VkVertexInputRate>("rate", {"vertex", "instance"})});
  }
  std::vector<VkVertexInputAttributeDescription> attributes;
  attributes.reserve(options.attributes.size());
  for (const auto& [location, settings] : options.attributes) {
    attributes.push_back(
        {location, settings.number("buffer", 0), settings.format().value, settings.number("offset", 0)});
  }
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   nullptr,
                                                   0,
                                                   static_cast<std::uint32_t>(buffers.size()),
                                                   buffers.data(),
                                                   static_cast<std::uint32_t>(attributes.size()),
                                                   attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(options.samples)};
  VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  if (options.depth) {
    depth.depthTestEnable = VK_TRUE;
    depth.depthWriteEnable = options.depth->number("write", 1);
    depth.depthCompareOp = options.depth->compare(VK_COMPARE_OP_LESS);
  }

  std::vector<VkFormat> formats;
  for (const auto& [index, settings] : options.colors) {
    formats.resize(index);
    formats.push_back(settings.format(default_color_format).value);
  }
  const auto color_count = static_cast<std::uint32_t>(formats.size());
  const std::vector<VkPipelineColorBlendAttachmentState> unblended(color_count, {.colorWriteMask = 0b1111});
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = color_count,
                                                  .pAttachments = unblended.data()};
  const VkPipelineRenderingCreateInfo targets{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = color_count,
      .pColorAttachmentFormats = formats.data(),
      .depthAttachmentFormat = options.depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED};
  const std::array changing{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY};
  const VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                 .dynamicStateCount = changing.size(),
                                                 .pDynamicStates = changing.data()};

  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &targets,
                                          .flags = options.flags,
                                          .stageCount = static_cast<std::uint32_t>(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout.handle};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "compiling");
  return pipeline;
}

}  // namespace

Layout make_layout(const Device& device, std::span<const Shader> shaders) {
  Layout layout;
  for (const Shader& shader : shaders) {
    layout.stages |= shader.stage;
    for (const auto& [slot, binding] : shader.bindings) {
      layout.bindings.try_emplace(slot, binding).first->second.stageFlags |= shader.stage;
    }
  }
  layout.sets.resize(layout.bindings.empty() ? 0 : layout.bindings.rbegin()->first.first + 1);
  for (std::uint32_t set = 0; set < layout.sets.size(); ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const auto& [slot, binding] : layout.bindings) {
      if (slot.first == set) bindings.push_back(binding);
    }
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    check(vkCreateDescriptorSetLayout(device.handle, &info, nullptr, &layout.sets[set]), "laying out a set");
  }
  const VkPushConstantRange push{layout.stages, 0, device.push_constant_limit};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<std::uint32_t>(layout.sets.size()),
                                        .pSetLayouts = layout.sets.data(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &push};
  check(vkCreatePipelineLayout(device.handle, &info, nullptr, &layout.handle), "laying out the pipeline");
  return layout;
}

Pipeline make_pipeline(const Device& device, std::span<const Shader> shaders, const Layout& layout,
                       const PipelineOptions& options) {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<std::uint32_t> values;
  for (const auto& [id, value] : options.specializations) {
    entries.push_back({id, static_cast<std::uint32_t>(values.size()) * word_bytes, word_bytes});
    values.push_back(value);
  }
  const VkSpecializationInfo specialization{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                            values.size() * word_bytes, values.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = options.wave_size};
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const Shader& shader : shaders) {
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .pNext = options.wave_size != 0 ? &wave : nullptr,
                      .stage = shader.stage,
                      .module = load_module(device, shader),
                      .pName = shader.entry.c_str(),
                      .pSpecializationInfo = &specialization});
  }
  Pipeline pipeline{layout};
  if (layout.stages == VK_SHADER_STAGE_COMPUTE_BIT) {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .flags = options.flags,
                                           .stage = stages[0],
                                           .layout = layout.handle};
    check(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle), "compiling");
  } else {
    pipeline.bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    pipeline.handle = make_graphics_pipeline(device, stages, layout, options);
  }
  for (const VkPipelineShaderStageCreateInfo& stage : stages)
    vkDestroyShaderModule(device.handle, stage.module, nullptr);
  return pipeline;
}

}  // namespace gpuir::testing
