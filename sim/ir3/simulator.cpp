#include "gpuir/sim/ir3/simulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "gpuir/ir3/occupancy.hpp"
#include "gpuir/sim/ir3/wave.hpp"

namespace gpuir::sim::ir3 {
namespace detail {
namespace {

constexpr u32 max_group_size = 1024;
constexpr u32 max_groups = 65535;
/// A wave runs this many instructions at a time, so that one that spins cannot starve the others.
constexpr u64 turn = 4096;

Result<Extent> choose_local_size(const Kernel& kernel, const Dispatch& dispatch) {
  const Extent& required = kernel.workgroup_size;
  const Extent size = dispatch.local.value_or(required[0] != 0 ? required : Extent{1, 1, 1});
  const auto [x, y, z] = size;
  if (required[0] != 0 && required != size) {
    return Error{ErrorCode::malformed, fmt::format("the shader requires groups of {},{},{}, not {},{},{}", required[0],
                                                   required[1], required[2], x, y, z)};
  }
  if (std::min({x, y, z}) == 0 || std::max({x, y, z}) > max_group_size || x * y * z > max_group_size) {
    return Error{ErrorCode::limit, fmt::format("a group has 1 to {} fibers, not {},{},{}", max_group_size, x, y, z)};
  }
  if (const u32 most = std::ranges::max(dispatch.groups); most > max_groups) {
    return Error{ErrorCode::limit, fmt::format("a dispatch is at most {} groups wide, not {}", max_groups, most)};
  }
  return size;
}

class Workgroup {
 public:
  Workgroup(Machine& machine, Extent id, Extent size) : machine_(machine) {
    const Kernel& kernel = machine.kernel;
    local_memory_.reset(kernel.local_bytes);
    const u32 fibers = size[0] * size[1] * size[2];
    for (u32 first = 0; first < fibers; first += kernel.wave_size) {
      const u32 count = std::min(kernel.wave_size, fibers - first);
      Wave& wave =
          waves_.emplace_back(machine, fmt::format("group {},{},{}, wave {}", id[0], id[1], id[2], waves_.size()),
                              first_lanes(count), local_memory_);
      for (const Port& port : kernel.inputs) {
        if (port.kind != Port::Kind::local_id && port.kind != Port::Kind::workgroup_id) continue;
        for (u32 lane = 0; lane < count; ++lane) {
          const u32 index = first + lane;
          const Extent local{index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
          for (unsigned axis = 0; axis < 3; ++axis) {
            wave.set_input(port, axis, lane, port.kind == Port::Kind::local_id ? local[axis] : id[axis]);
          }
        }
      }
    }
  }

  std::size_t wave_count() const { return waves_.size(); }

  /// Waves that have ended do not count for a barrier.
  Status run() {
    const u64 limit = machine_.options.step_limit;
    for (u64 steps = 0;;) {
      for (Wave& wave : waves_) {
        steps += wave.run(std::min(turn, limit - steps));
        if (steps == limit && wave.state == Wave::State::running) {
          wave.fail(fmt::format("the group has executed {} instructions, and is taken to hang", limit));
        }
        if (wave.has_failed()) return wave.error;
      }
      if (find(Wave::State::running) != nullptr) continue;
      if (find(Wave::State::at_barrier) == nullptr) return {};
      if (const unsigned room = resident_waves(machine_.target, machine_.kernel); waves_.size() > room) {
        return Error{ErrorCode::fault,
                     fmt::format("a barrier hangs: a group has {} waves, but its registers and branch "
                                 "stack leave room for {}",
                                 waves_.size(), room),
                     machine_.code.location(find(Wave::State::at_barrier)->pc - 1)};
      }
      while (Wave* waiting = find(Wave::State::at_barrier)) waiting->state = Wave::State::running;
    }
  }

 private:
  Wave* find(Wave::State state) {
    const auto found = std::ranges::find(waves_, state, &Wave::state);
    return found != waves_.end() ? &*found : nullptr;
  }

  Machine& machine_;
  TrackedBytes local_memory_;
  std::deque<Wave> waves_;
};

}  // namespace
}  // namespace detail

Result<Statistics> run(const object::Ir3Shader& shader, const Dispatch& dispatch, const Options& options,
                       std::span<const Location> places) {
  if (shader.kernel.kind != gpuir::ir3::ShaderKind::compute) {
    return Error{ErrorCode::malformed, "only a compute shader can be dispatched"};
  }
  if (!dispatch.kernel.empty() && dispatch.kernel != shader.kernel.name) {
    return Error{ErrorCode::malformed, fmt::format("the shader is {}, not {}", shader.kernel.name, dispatch.kernel)};
  }
  const Result<Extent> size = detail::choose_local_size(shader.kernel, dispatch);
  if (!size) return size.errors();
  detail::Machine machine{shader, places, dispatch, options};
  if (const Status status = machine.prepare({*size}); !status) return status.errors();

  Statistics statistics;
  Extent id{};
  for (id[2] = 0; id[2] < dispatch.groups[2]; ++id[2]) {
    for (id[1] = 0; id[1] < dispatch.groups[1]; ++id[1]) {
      for (id[0] = 0; id[0] < dispatch.groups[0]; ++id[0]) {
        detail::Workgroup group{machine, id, *size};
        if (const Status status = group.run(); !status) return status.errors();
        statistics.waves += group.wave_count();
      }
    }
  }
  machine.code.add_counts(statistics);
  return statistics;
}

}  // namespace gpuir::sim::ir3
