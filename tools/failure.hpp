#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "gpuir/core/error.hpp"
#include "gpuir/tools/options.hpp"

namespace gpuir::tools {

/// Thrown to end a command.
struct Failure {
  int exit_code;
  std::string text;  ///< Whole lines, for standard error.
};

[[noreturn]] inline void usage_error(const std::string& message) {
  throw Failure{exit_bad_usage, "gpuir: error: " + message + '\n'};
}

[[noreturn]] inline void input_error(std::string_view file, const std::string& message) {
  throw Failure{exit_bad_input, to_string(Error{.message = message}, file) + '\n'};
}

inline void require(const Status& status, std::string_view file) {
  if (!status) throw Failure{exit_bad_input, to_string(status.errors(), file)};
}

/// The value of a result, whose errors would be about `file`.
template <class T>
T take(Result<T> result, std::string_view file) {
  require(result, file);
  return *std::move(result);
}

}  // namespace gpuir::tools
