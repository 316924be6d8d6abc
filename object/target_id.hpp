#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"

// An object's processor with its XNACK and SRAMECC settings, as text and as ELF flags.
namespace gpuir::object::detail {

/// Such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
std::string target_id(const CodeObject& object);

/// Sets the object's target and settings from a target id.
Status parse_target_id(CodeObject& object, std::string_view id);

std::uint32_t elf_flags(const CodeObject& object);

/// Returns false for an unknown processor. Only AMDHSA objects have settings in their flags.
bool set_target(CodeObject& object, std::uint32_t flags, bool has_settings);

}  // namespace gpuir::object::detail
