#pragma once

#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/core/machine_text/line.hpp"
#include "gpuir/object/ir3/shader.hpp"

// What a listing of Turnip's says beside its code: `@` lines, and comments under a first line like `; a.comp for a740`.
namespace gpuir::object::detail {

/// Null if the text does not start as a listing does.
const ir3::Target* listing_target(std::string_view text);

/// Reads `@in` or `@const`, after the `@`.
void read_at_line(gpuir::detail::machine_text::Line& line, ir3::Kernel& kernel);

/// Adds what the comments say to a shader that has its code and its `@` lines.
void read_listing_comments(std::string_view text, Ir3Assembly& assembly, Errors& errors);

}  // namespace gpuir::object::detail
