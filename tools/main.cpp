#include <cstdio>
#include <exception>

#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

void execute(const Options& options) {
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
  std::fwrite(failure.text.data(), 1, failure.text.size(), stderr);
  return failure.exit_code;
} catch (const std::exception& error) {  // Such as running out of memory.
  std::fprintf(stderr, "gpuir: error: %s\n", error.what());
  return gpuir::tools::exit_bad_input;
}
