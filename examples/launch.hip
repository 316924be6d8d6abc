// Loads a code object of gpuir's in a HIP program, and launches it. NOT RUN ON HARDWARE: `./dev conformance packaging`
// compiles it against HIP's headers, and runs it on a stand-in for the runtime that calls the simulator.
//
//   glslang -V collatz.comp -o collatz.spv
//   gpuir compile collatz.spv -t gfx1100 -o collatz.hsaco
//   hipcc -std=c++20 launch.hip -o launch && ./launch collatz.hsaco

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

// As in "Kernel arguments" of docs/compiler.md: each buffer in the order of set and binding, then the push constants.
struct alignas(16) Buffer {
  void* address;
  std::uint32_t bytes;
};
struct Arguments {
  Buffer numbers;
  Buffer steps;
  std::uint32_t count;
};

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "launch: %s\n", hipGetErrorString(error));
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  check(hipModuleLoad(&module, argc > 1 ? argv[1] : "collatz.hsaco"));
  check(hipModuleGetFunction(&kernel, module, "main"));

  constexpr std::uint32_t count = 100;
  constexpr std::uint32_t bytes = count * 4;
  std::vector<std::uint32_t> host(count);
  std::iota(host.begin(), host.end(), 1);
  Arguments arguments{{nullptr, bytes}, {nullptr, bytes}, count};
  check(hipMalloc(&arguments.numbers.address, bytes));
  check(hipMalloc(&arguments.steps.address, bytes));
  check(hipMemcpy(arguments.numbers.address, host.data(), bytes, hipMemcpyHostToDevice));

  // The size leaves out the padding at the end, where the runtime puts the hidden arguments.
  std::size_t size = offsetof(Arguments, count) + sizeof arguments.count;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  constexpr unsigned local_size = 64;  // The shader's own: no other will do.
  constexpr unsigned groups = (count + local_size - 1) / local_size;
  check(hipModuleLaunchKernel(kernel, groups, 1, 1, local_size, 1, 1, 0, nullptr, nullptr, extra));

  check(hipMemcpy(host.data(), arguments.steps.address, bytes, hipMemcpyDeviceToHost));
  std::printf("27 takes %u steps, and 97 takes %u\n", host[26], host[96]);
  check(hipFree(arguments.numbers.address));
  check(hipFree(arguments.steps.address));
  check(hipModuleUnload(module));
}
