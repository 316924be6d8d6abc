#pragma once

#include <string>
#include <string_view>

#include "gpuir/core/text.hpp"

namespace gpuir::detail {

/// IR text in lower case, but for what is in quotes and the names of `%values`.
inline std::string fold_case(std::string_view text) {
  std::string folded{text};
  bool in_quotes = false;
  bool in_name = false;
  for (char& c : folded) {
    in_quotes = c != '\n' && c != '\r' && in_quotes != (c == '"');
    in_name = c == '%' || (in_name && lexical::is_word_character(c));
    if (!in_quotes && !in_name) c = lexical::to_lower(c);
  }
  return folded;
}

}  // namespace gpuir::detail
