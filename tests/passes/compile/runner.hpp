// Compiles GLSL for each kind of target with every check on, and runs it in the strict simulator.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/ir3/compile.hpp"
#include "gpuir/sim/dispatch.hpp"

namespace gpuir::testing {

using Words = std::vector<std::uint32_t>;

struct Machine {
  const amd::Target* target;
  amd::WaveSize wave;

  std::string name() const { return std::string{target->name} + " wave" + std::to_string(lane_count(wave)); }
  amd::CompileOptions options() const { return {.target = target, .wave = wave, .verify = true}; }
};

inline constexpr std::array machines{
    Machine{&amd::gfx600, amd::wave64},  Machine{&amd::gfx700, amd::wave64},  Machine{&amd::gfx803, amd::wave64},
    Machine{&amd::gfx900, amd::wave64},  Machine{&amd::gfx942, amd::wave64},  Machine{&amd::gfx1010, amd::wave32},
    Machine{&amd::gfx1030, amd::wave64}, Machine{&amd::gfx1100, amd::wave32}, Machine{&amd::gfx1100, amd::wave64},
    Machine{&amd::gfx1200, amd::wave32}, Machine{&amd::gfx1200, amd::wave64},
};

/// One Adreno for each set of features.
inline constexpr std::array adrenos{&ir3::a630, &ir3::a650, &ir3::a740};

/// `source` follows a header that enables the extensions and declares the words of binding 0 as `source[]`, read-only,
/// and those of binding 1 as `result[]`.
Words compile_kernel(std::string_view source);

/// Fails the test if compilation does.
amd::Compiled must_compile(const Words& spirv, const amd::CompileOptions& options);
ir3::Compiled must_compile(const Words& spirv, const ir3::Target& target, ir3::CompileOptions options = {});

/// Gives `result`, which starts as `result_size` zeros. Fails the test if the simulator stops.
Words run_kernel(const amd::Compiled& compiled, Words source, std::size_t result_size, std::uint32_t groups = 1);
Words run_kernel(const ir3::Compiled& compiled, Words source, std::size_t result_size, std::uint32_t groups = 1);

/// Fails the test if `check` has a finding or the simulator stops.
void must_run(const ir3::Compiled& compiled, const sim::Dispatch& dispatch);

/// Edge cases first, then seeded random words.
Words test_words(std::size_t count);

}  // namespace gpuir::testing
