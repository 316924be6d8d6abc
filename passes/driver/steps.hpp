// How callers name the steps of a compilation, for any target.
#pragma once

#include <cstdint>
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

}  // namespace gpuir
