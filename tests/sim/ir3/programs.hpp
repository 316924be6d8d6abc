#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuir/object/ir3/shader.hpp"
#include "gpuir/sim/ir3/simulator.hpp"

/// Short Adreno programs for tests.
namespace gpuir::testing {

/// Assembles instructions that `;` separates, and a final `end`. Instruction N is on line N.
///
/// The local id is in r0.xyz and the workgroup id in r48.xyz. c0.xy are the address of buffer 0:0, and c1 holds 1.5,
/// 0x12345678, 100 and -1. There are 12 vec4 registers, 256 bytes of local and 64 of private memory, and a branch stack
/// of 4.
object::Ir3Assembly short_program(std::string_view code, const ir3::Target& target);

struct ShortRun {
  Status status;
  std::string trace;
};

/// Buffers 0:0 and 0:1 each hold the bytes from 0 to 255. So count the bytes of three images: 1:0 is a 4x4 array of
/// r8_uint with three layers and three levels, 1:1 a 1x1 cube of r8_uint, and 1:2 has 8x8 texels of r32_uint.
ShortRun run_short_program(const object::Ir3Assembly& program, unsigned fibers);

/// A line `code => expectation` of a file, once for each target of the last line `@ TARGET... [FIBERS]` before it.
struct Case {
  std::string place;
  const ir3::Target* target;
  unsigned fibers;
  std::string code;
  std::string expectation;
};

std::vector<Case> read_cases(const std::string& path);

/// A file of tests/ir3/turnip, such as "saxpy.a630.lst".
object::Ir3Assembly turnip_listing(const std::string& name);

}  // namespace gpuir::testing
