#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/ir3/violation.hpp"

// The Adreno rules, encoder, decoder, printer and parser, compiled once.
namespace gpuir::object {

/// The first rule that an instruction, virtual or physical, breaks. A field or immediate that does not fit is one.
ir3::Violation find_violation(const ir3::Instruction& instruction, const ir3::Target& target);

/// Every fault of a program. An instruction's `origin` gives the place.
Status validate_program(const ir3::Program& program, ir3::Stage stage);

/// Encodes a physical instruction whether or not it is legal to execute. A label encodes as a distance of zero.
Result<std::uint64_t> encode(const ir3::Instruction& instruction, const ir3::Target& target);

/// Validates and encodes a lowered program: one word for each instruction, in order, with no padding.
Result<std::vector<std::uint64_t>> encode(const ir3::Program& program);

/// Any word gives an instruction, which may not be legal to execute, or an error. A target is an immediate.
Result<ir3::InlineInstruction> decode(std::uint64_t word, const ir3::Target& target);

/// An instruction, virtual or physical, in Mesa's syntax.
std::string to_string(const ir3::Instruction& instruction, const ir3::Target& target);

/// Parses one physical instruction, given without label or comment. It has an encoding, but may not be legal to
/// execute. An error is on line 1, at its column in `text`.
Result<ir3::InlineInstruction> parse_instruction(std::string_view text, const ir3::Target& target);

/// Any program, legal or not, as machine IR text.
std::string to_string(const ir3::Program& program);

/// Whether `text` starts as the machine IR text of an Adreno program does: `gpuir machine 1 a740`.
bool is_ir3_machine_text(std::string_view text);

/// Parses a program and validates it for its stage. Each error is at its line, which is also an instruction's `origin`.
Result<ir3::Program> parse_ir3_program(std::string_view text);

}  // namespace gpuir::object
