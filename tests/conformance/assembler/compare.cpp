// compare [--llvm] OBJECT...: holds the assembler and the disassembler to objects that LLVM made from the text in
// NAME.s beside each. Prints a line for each check: its name, the object, and "ok" or the first difference.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/disassembler.hpp"
#include "tests/object/reference.hpp"
#include "tests/support/support.hpp"

namespace {

using namespace gpuir;
using namespace gpuir::testing;

template <class Check>
void report(std::string_view name, const std::string& path, Check check) {
  std::string verdict;
  try {
    verdict = check();
  } catch (const std::runtime_error& error) {
    verdict = error.what();
  }
  fmt::print("{}\t{}\t{}\n", name, path, verdict.empty() ? "ok" : verdict.substr(0, verdict.find('\n')));
}

/// The first instruction that the disassembler gave as words, with its text in a comment.
std::string first_raw_instruction(const std::string& text) {
  for (std::size_t start = 0; (start = text.find("\t.long ", start)) != std::string::npos; ++start) {
    std::string line = text.substr(start + 1, text.find('\n', start) - start);
    if (line.find(';') != std::string::npos) return line;
  }
  return {};
}

void compare(const std::string& path, bool with_llvm) {
  const object::Bytes theirs = bytes_of(read_file(path));
  report("assembled", path, [&] {
    return first_difference(assemble_and_link(read_file(path.substr(0, path.rfind('.')) + ".s")), theirs);
  });
  std::string text;
  report("round trip", path, [&] {
    text = must(object::disassemble(must(object::read_code_object(theirs))));
    const std::string difference = first_difference(assemble_and_link(text), theirs);
    return difference.empty() ? first_raw_instruction(text) : difference;
  });
  if (with_llvm) report("round trip through LLVM", path, [&] { return llvm_difference(text, theirs); });
}

}  // namespace

int main(int count, char** arguments) try {
  const bool with_llvm = count > 1 && arguments[1] == std::string_view{"--llvm"};
  for (int i = with_llvm ? 2 : 1; i < count; ++i) compare(arguments[i], with_llvm);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
