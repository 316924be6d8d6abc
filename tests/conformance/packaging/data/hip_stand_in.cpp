// As much of the HIP runtime as examples/launch.hip calls, on the simulator. Device addresses are not the host's.

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <iterator>

#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/simulator.hpp"

struct ihipModule_t {
  std::vector<std::uint8_t> file;
};
struct ihipModuleSymbol_t {
  const ihipModule_t* module;
  gpuir::object::Kernel kernel;
};

namespace {
gpuir::sim::Memory memory;
std::deque<std::vector<std::uint8_t>> allocations;
}  // namespace

const char* hipGetErrorString(hipError_t) { return "the stand-in refused a call"; }

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  std::ifstream file{path, std::ios::binary};
  *module = new ihipModule_t{{std::istreambuf_iterator<char>{file}, {}}};
  return file ? hipSuccess : hipErrorFileNotFound;
}

hipError_t hipModuleUnload(hipModule_t module) {
  delete module;
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  const auto object = gpuir::object::read_code_object(module->file);
  if (!object) return hipErrorInvalidImage;
  const auto kernels = find_kernels(*object);
  if (!kernels) return hipErrorInvalidImage;
  for (const gpuir::object::Kernel& kernel : *kernels) {
    if (kernel.name != name) continue;
    *function = new ihipModuleSymbol_t{module, kernel};
    return hipSuccess;
  }
  return hipErrorNotFound;
}

hipError_t hipMalloc(void** address, std::size_t bytes) {
  *address = reinterpret_cast<void*>(memory.map("hipMalloc", allocations.emplace_back(bytes)));
  return hipSuccess;
}

hipError_t hipFree(void* address) {
  return memory.find(reinterpret_cast<std::uint64_t>(address), 1, true) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  if (kind == hipMemcpyHostToDevice) to = memory.find(reinterpret_cast<std::uint64_t>(to), bytes, true);
  if (kind == hipMemcpyDeviceToHost) from = memory.find(reinterpret_cast<std::uint64_t>(from), bytes, false);
  if (to == nullptr || from == nullptr) return hipErrorInvalidValue;
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                                 unsigned x, unsigned y, unsigned z, unsigned lds_bytes, hipStream_t, void**,
                                 void** extra) {
  const gpuir::object::Kernel& kernel = function->kernel;
  gpuir::sim::amd::Launch launch{kernel.name, {groups_x * x, groups_y * y, groups_z * z}, {x, y, z}, {}, lds_bytes};
  if (launch.local != kernel.required_workgroup_size) return hipErrorInvalidValue;
  launch.arguments.resize(kernel.descriptor.kernarg_size);
  for (const gpuir::object::Argument& argument : kernel.arguments) {
    if (argument.value_kind.starts_with("hidden_")) continue;
    if (argument.offset + argument.size > *static_cast<std::size_t*>(extra[3])) return hipErrorInvalidValue;
    std::memcpy(&launch.arguments[argument.offset], static_cast<char*>(extra[1]) + argument.offset, argument.size);
  }
  const auto ran = gpuir::sim::amd::launch(function->module->file, launch, memory);
  std::fputs(to_string(ran.errors()).c_str(), stderr);
  return ran ? hipSuccess : hipErrorLaunchFailure;
}
