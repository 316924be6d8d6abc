#include "gpuir/sim/amd/simulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/sim/amd/graphics/loaded_shader.hpp"
#include "gpuir/sim/amd/machine/arguments.hpp"
#include "gpuir/sim/amd/machine/scheduler.hpp"

namespace gpuir::sim::amd {
namespace {

using namespace detail;

/// What a kernel that recurses or calls through pointers gets beyond its fixed scratch.
constexpr u32 dynamic_stack_bytes = 64U << 10U;

struct Loaded {
  object::CodeObject object;
  object::Kernel kernel;
};

Result<Loaded> load(std::span<const u8> file, const std::string& name) {
  auto object = object::read_code_object(file);
  if (!object) return object.errors();
  auto kernels = object::find_kernels(*object);
  if (!kernels) return kernels.errors();
  std::string names;
  for (object::Kernel& kernel : *kernels) {
    if (name.empty() ? kernels->size() == 1 : kernel.name == name) return Loaded{std::move(*object), std::move(kernel)};
    names += (names.empty() ? "" : ", ") + kernel.name;
  }
  if (names.empty()) return Error{ErrorCode::malformed, "the object has no kernel"};
  return Error{ErrorCode::malformed, name.empty() ? "the object has several kernels; name one of " + names
                                                  : fmt::format("the object has no kernel {}, only {}", name, names)};
}

Status check_resources(const Loaded& loaded, const Launch& launch) {
  const object::Kernel& kernel = loaded.kernel;
  const Target& target = *loaded.object.target;
  const auto [x, y, z] = launch.local;
  const u32 most = std::min(kernel.max_workgroup_size != 0 ? kernel.max_workgroup_size : ~0U, max_group_size);
  if (const Extent& required = kernel.required_workgroup_size; required[0] != 0 && required != launch.local) {
    return Error{ErrorCode::malformed, fmt::format("kernel {} requires groups of {},{},{}, not {},{},{}", kernel.name,
                                                   required[0], required[1], required[2], x, y, z)};
  }
  if (std::min({x, y, z}) == 0 || std::max({x, y, z}) > most || x * y * z > most) {
    return Error{ErrorCode::limit,
                 fmt::format("a group of kernel {} has 1 to {} work-items, not {},{},{}", kernel.name, most, x, y, z)};
  }
  if (const u64 lds = u64{kernel.descriptor.group_segment_fixed_size} + launch.dynamic_lds_bytes;
      lds > target.lds_bytes()) {
    return Error{ErrorCode::limit,
                 fmt::format("a group needs {} bytes of LDS, but {} has {}", lds, target.name, target.lds_bytes())};
  }
  if (const u32 scratch = kernel.descriptor.private_segment_fixed_size; scratch > max_scratch_bytes) {
    return Error{ErrorCode::limit,
                 fmt::format("a lane needs {} bytes of scratch; at most {} can be run", scratch, max_scratch_bytes)};
  }
  return {};
}

Machine make_machine(const Loaded& loaded, const Launch& launch, const Memory& memory) {
  const object::KernelDescriptor& descriptor = loaded.kernel.descriptor;
  const Target& target = *loaded.object.target;
  Machine machine{target, descriptor, memory};
  machine.lanes = lane_count(descriptor.wave());
  machine.sgprs = target.generation >= Generation::gfx10 ? target.sgpr_count : descriptor.next_free_sgpr;
  machine.vgprs = std::min(descriptor.next_free_vgpr, Target::vgpr_count);
  if (target.has(Feature::unified_accumulators)) {
    machine.vgprs = std::min(machine.vgprs, descriptor.accum_offset);
    machine.agprs = std::min(descriptor.next_free_vgpr - machine.vgprs, Target::vgpr_count);
  } else if (target.has(Feature::accumulators)) {
    machine.agprs = machine.vgprs;
  }
  machine.lds_bytes = descriptor.group_segment_fixed_size + launch.dynamic_lds_bytes;
  if (descriptor.enable_private_segment != 0) {
    const u32 stack = descriptor.uses_dynamic_stack != 0 ? dynamic_stack_bytes : 0;
    machine.scratch_bytes = (descriptor.private_segment_fixed_size + stack + 3) / 4 * 4;
  }
  if (target.has(Feature::sramecc) && loaded.object.sramecc != object::Setting::off) {
    machine.ecc = loaded.object.sramecc == object::Setting::on ? std::optional{true} : std::nullopt;
  }
  return machine;
}

/// HSA's `hsa_kernel_dispatch_packet_t`.
struct DispatchPacket {
  u16 header = 2;  // A kernel dispatch.
  u16 dimensions = 0;
  std::array<u16, 4> local{};
  Extent grid{};
  u32 private_bytes = 0;
  u32 group_bytes = 0;
  u64 kernel_object = 0;
  u64 arguments = 0;
  std::array<u64, 2> reserved_and_signal{};
};
static_assert(sizeof(DispatchPacket) == 64);

/// The start of AMD's `amd_queue_t`, where code for GFX7 and GFX8 may look for the apertures.
struct Queue {
  std::array<u8, 64> generic_part{};
  u32 shared_base = shared_aperture;
  u32 private_base = private_aperture;
};

Result<Statistics> execute(const Loaded& loaded, const Launch& launch, Memory memory, const Options& options) {
  if (const Status status = check_resources(loaded, launch); !status) return status.errors();
  constexpr auto read_only = Memory::Access::read_only;
  auto image = object::load_image(loaded.object, memory.next_address());
  if (!image) return image.errors();
  const bool has_variables =
      std::any_of(loaded.object.sections.begin(), loaded.object.sections.end(), [](const auto& section) {
        return section.kind == object::SectionKind::data || section.kind == object::SectionKind::zero;
      });
  memory.map("the code object", image->bytes, has_variables ? Memory::Access::read_write : read_only);
  const Machine machine = make_machine(loaded, launch, memory);

  // HSA allocates arguments in units of 16 bytes, and compilers widen their loads to match.
  std::vector<u8> arguments = launch.arguments;
  arguments.resize((arguments.size() + 15) / 16 * 16);
  StartValues values{.entry = image->address(loaded.kernel),
                     .arguments = memory.map("the kernel arguments", arguments, read_only)};
  const auto [x, y, z] = launch.local;
  auto packet = std::bit_cast<std::array<u8, sizeof(DispatchPacket)>>(
      DispatchPacket{.dimensions = static_cast<u16>(launch.grid[2] > 1   ? 3
                                                    : launch.grid[1] > 1 ? 2
                                                                         : 1),
                     .local = {static_cast<u16>(x), static_cast<u16>(y), static_cast<u16>(z), 0},
                     .grid = launch.grid,
                     .private_bytes = machine.scratch_bytes,
                     .group_bytes = machine.lds_bytes,
                     .kernel_object = image->address(loaded.object.symbols[loaded.kernel.descriptor_symbol]),
                     .arguments = values.arguments});
  auto queue = std::bit_cast<std::array<u8, sizeof(Queue)>>(Queue{});
  values.packet = memory.map("the dispatch packet", packet, read_only);
  values.queue = memory.map("the queue", queue, read_only);

  LoadedCode code{loaded.object, *image, machine};
  return run_grid(machine, code, values, launch.grid, launch.local, options);
}

}  // namespace

Result<Statistics> run(std::span<const u8> object, const Dispatch& dispatch, const Options& options) {
  const auto loaded = load(object, dispatch.kernel);
  if (!loaded) {
    const auto file = object::read_code_object(object);
    const auto shader = file ? object::find_shader(*file) : file.errors();
    if (!shader) return shader.errors();
    return *shader ? run_compute_shader({*file, **shader}, dispatch, options) : loaded.errors();
  }
  Memory memory;
  Resources resources{*loaded->object.target, dispatch, memory};
  if (const Status status = resources.map(); !status) return status.errors();
  const auto bound = bind_arguments(loaded->kernel, dispatch, resources);
  if (!bound) return bound.errors();
  return execute(*loaded, *bound, std::move(memory), options);
}

Result<Statistics> launch(std::span<const u8> object, const Launch& launch, const Memory& memory,
                          const Options& options) {
  const auto loaded = load(object, launch.kernel);
  if (!loaded) return loaded.errors();
  return execute(*loaded, launch, memory, options);
}

}  // namespace gpuir::sim::amd
