// What the compilers of all targets share: how callers name their steps, and tell their inputs apart.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpuir {

enum class Level : std::uint8_t {
  ssa,      ///< Ready for instruction selection.
  machine,  ///< Selected, on virtual registers.
};

struct PassDescription {
  std::string_view name;
  std::string_view summary;
  bool is_optional = false;  ///< `CompileOptions::skip` may name it.
};

/// Whether a file starts like SSA text, or like the machine IR text of any target.
bool is_ir_text(std::span<const std::uint8_t> content);

}  // namespace gpuir
