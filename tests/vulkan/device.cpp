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

}  // namespace gpuir::testing
