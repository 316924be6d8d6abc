#include "tests/vulkan/device.hpp"

#include <stdexcept>
#include <utility>

namespace gpuir::testing {

void check(VkResult result, const char* what) {
  if (result != VK_SUCCESS) throw std::runtime_error(what + (" failed with VkResult " + std::to_string(result)));
}

Device open_device(Purpose purpose) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&instance_info, nullptr, &instance), "loading the driver");
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  std::uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || count == 0) {
    throw std::runtime_error("the driver has no device");
  }
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);

  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  std::vector<const char*> extensions;
  const auto add = [&](const char* extension, auto& its_features) {
    extensions.push_back(extension);
    its_features.pNext = std::exchange(features.pNext, &its_features);
  };
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_add{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_min_max{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  if (purpose == Purpose::compile) {
    add(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, statistics);
  } else {
    add(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, float_add);
    add(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME, float_min_max);
  }
  if (purpose == Purpose::run_robustly) add(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, robustness);
  vkGetPhysicalDeviceFeatures2(physical, &features);
  features.features.robustBufferAccess = purpose == Purpose::run_robustly ? VK_TRUE : VK_FALSE;
  v13.robustImageAccess = VK_FALSE;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  Device device{.push_constant_limit = properties.limits.maxPushConstantsSize};
  check(vkCreateDevice(physical, &info, nullptr, &device.handle), "opening the device");
  return device;
}

Layout make_layout(const Device& device, const Shader& shader) {
  Layout layout;
  layout.sets.resize(shader.bindings.empty() ? 0 : shader.bindings.rbegin()->first.first + 1);
  for (std::uint32_t set = 0; set < layout.sets.size(); ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const auto& [slot, binding] : shader.bindings) {
      if (slot.first == set) bindings.push_back(binding);
    }
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    check(vkCreateDescriptorSetLayout(device.handle, &info, nullptr, &layout.sets[set]), "laying out a set");
  }
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, device.push_constant_limit};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<std::uint32_t>(layout.sets.size()),
                                        .pSetLayouts = layout.sets.data(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &push};
  check(vkCreatePipelineLayout(device.handle, &info, nullptr, &layout.handle), "laying out the pipeline");
  return layout;
}

VkPipeline make_pipeline(const Device& device, const Shader& shader, const Layout& layout,
                         const PipelineOptions& options) {
  constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);
  const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = shader.words.size() * word_bytes,
                                             .pCode = shader.words.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  check(vkCreateShaderModule(device.handle, &module_info, nullptr, &module), "loading the module");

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
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .flags = options.flags,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .pNext = options.wave_size != 0 ? &wave : nullptr,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .module = module,
                                                   .pName = shader.entry.c_str(),
                                                   .pSpecializationInfo = &specialization},
                                         .layout = layout.handle};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "compiling");
  vkDestroyShaderModule(device.handle, module, nullptr);
  return pipeline;
}

}  // namespace gpuir::testing
