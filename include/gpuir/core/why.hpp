#pragma once

#include <cstddef>

namespace gpuir::detail {

/// A broken rule's slot and message, in a form that compilers print in a template's arguments.
struct Why {
  char text[160]{};  // NOLINT(modernize-avoid-c-arrays): compilers print only a plain array as a string.
};

/// `result 0: message` or `operand 1: message`, for a `Violation` in an instruction with so many definitions.
template <class Violation>
constexpr Why why(const Violation& violation, int definitions, const char* message) {
  Why result;
  std::size_t size = 0;
  const auto append = [&](const char* piece) {
    while (*piece != '\0' && size + 1 < sizeof result.text) result.text[size++] = *piece++;
  };
  if (violation.slot != Violation::no_slot) {
    const bool is_result = violation.slot < definitions;
    const int position = is_result ? violation.slot : violation.slot - definitions;
    append(is_result ? "result " : "operand ");
    int unit = 1;
    while (position / unit > 9) unit *= 10;
    for (; unit != 0; unit /= 10) result.text[size++] = static_cast<char>('0' + position / unit % 10);
    append(": ");
  }
  append(message);
  return result;
}

}  // namespace gpuir::detail
