#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/kernel.hpp"
#include "gpuir/ir3/target.hpp"

// An Adreno shader with what its driver needs, as a file and as assembly text. See docs/ir3.md.
namespace gpuir::object {

struct Ir3Shader {
  const ir3::Target* target = nullptr;
  ir3::Kernel kernel{};
  /// One word for each instruction. A driver pads it with zeros to a multiple of 16.
  std::vector<std::uint64_t> code{};

  friend bool operator==(const Ir3Shader&, const Ir3Shader&) = default;
};

/// Whether `bytes` start as a shader file does.
bool is_ir3_shader(std::span<const std::uint8_t> bytes);
std::vector<std::uint8_t> write_ir3_shader(const Ir3Shader& shader);
/// Any bytes give a shader whose description is within the limits of its target, or an error. The code is not checked.
Result<Ir3Shader> read_ir3_shader(std::span<const std::uint8_t> bytes);

struct Ir3Assembly {
  Ir3Shader shader;
  std::vector<Location> places{};  ///< Where each word of the code was written.
  /// If not, the kernel's is 0. The assembler works out the registers, consts and push constants that are not stated.
  bool states_branch_stack = false;
};

/// Assembles text in Mesa's syntax, or a listing of Turnip's. The errors name every bad line. An instruction needs an
/// encoding, but may not be legal to execute. If `target` is null, the text must name one.
Result<Ir3Assembly> assemble_ir3(std::string_view text, const ir3::Target* target = nullptr);

/// The Adreno target that assembly text names with `.target` before its code, or a listing in its first line; or null.
const ir3::Target* named_ir3_target(std::string_view text);

/// Text that assembles to the same shader.
std::string disassemble(const Ir3Shader& shader);

/// One bare instruction a line, with distances for targets. A word that is none prints as a `.word` directive.
std::string disassemble(std::span<const std::uint64_t> code, const ir3::Target& target);

/// Code as little-endian bytes, or as lines of 16 hexadecimal digits; and back.
std::vector<std::uint8_t> raw_code(std::span<const std::uint64_t> code);
std::string hex_code(std::span<const std::uint64_t> code);
Result<std::vector<std::uint64_t>> read_ir3_words(std::span<const std::uint8_t> bytes);
Result<std::vector<std::uint64_t>> parse_ir3_hex(std::string_view text);

}  // namespace gpuir::object
