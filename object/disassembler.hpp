#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"

namespace gpuir::object {

/// One bare instruction a line. A word that starts no instruction is printed as `.long`, with the
/// reason in a comment. It is an error if the size is not a multiple of 4.
Result<std::string> disassemble(std::span<const std::uint8_t> code, const amd::Target& target, amd::WaveSize wave);

/// Text that assembles to the same code, data, descriptors and metadata. The wave size is by default that of the first
/// kernel, else the target's.
Result<std::string> disassemble(const CodeObject& object, std::optional<amd::WaveSize> wave = {});

}  // namespace gpuir::object
