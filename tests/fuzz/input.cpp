#include "tests/fuzz/input.hpp"

#include "gpuir/core/text.hpp"

namespace gpuir::fuzz {

std::optional<Input> parse_input(std::string_view file) {
  const std::size_t end = file.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  TextCursor line{file.substr(0, end)};
  Input input;
  input.reader = line.word();
  input.amd = amd::find_target(line.peek_word());
  input.adreno = ir3::find_target(line.word());
  input.wide = line.accept_word("wide");
  input.robust = line.accept_word("robust");
  input.tight = line.accept_word("tight");
  if (line.accept('=') && line.accept('>')) input.expectation = line.rest();
  input.text = file.substr(end + 1);
  if (input.amd == nullptr && input.adreno == nullptr) return std::nullopt;
  return input;
}

}  // namespace gpuir::fuzz
