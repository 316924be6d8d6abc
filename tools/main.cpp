#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

/// Messages quote the input, whose control characters must not reach a terminal.
void print_errors(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  std::fputs(text.c_str(), stderr);
}

/// Page faults take a quarter of the time to assemble a large file. So the heap grows in one step, and gets huge pages.
void prepare_heap() {
  constexpr int step = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, step);
  mallopt(M_TOP_PAD, step);
  auto* const start = static_cast<char*>(sbrk(0));
  void* volatile growth = std::malloc(step / 128);
  madvise(start, static_cast<std::size_t>(static_cast<char*>(sbrk(0)) - start), MADV_HUGEPAGE);
  std::free(growth);
}

void execute(const Options& options) {
  if (options.command == Command::assemble || options.command == Command::disassemble) prepare_heap();
  switch (options.command) {
    case Command::targets: return list_targets();
    case Command::assemble: return assemble(options);
    case Command::disassemble: return disassemble(options);
    case Command::check: return check(options);
    case Command::compile: return compile(options);
    case Command::opt: return opt(options);
    case Command::run: return run(options);
  }
}

}  // namespace
}  // namespace gpuir::tools

int main(int argc, char** argv) try {
  using namespace gpuir::tools;
  const std::variant<Options, int> parsed = parse_command_line(argc, argv, describe_passes);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  execute(std::get<Options>(parsed));
  return exit_success;
} catch (const gpuir::tools::Failure& failure) {
  gpuir::tools::print_errors(failure.text);
  return failure.exit_code;
} catch (const std::bad_alloc&) {
  std::fputs("gpuir: error: out of memory\n", stderr);
  return gpuir::tools::exit_bad_input;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpuir: error: %s\n", error.what());
  return gpuir::tools::exit_bad_input;
}
