#include "tests/support/support.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpuir::testing {

std::string environment_path(std::string_view relative) { return GPUIR_ENV "/" + std::string(relative); }

std::string tool(std::string_view name) { return environment_path("bin/") + std::string(name); }

// The streams are files, not pipes, so that no amount of output can block the child.
ProcessResult run(const std::vector<std::string>& command, std::string_view input) {
  const TempDir streams;
  const std::string in = streams.write("in", input);
  const std::string out = streams.path("out");
  const std::string err = streams.path("err");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);

  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.at(0).c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(error));

  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw std::runtime_error("cannot wait for " + command[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

std::string output_of(const std::vector<std::string>& command, std::string_view input) {
  ProcessResult result = run(command, input);
  if (result.status != 0) throw std::runtime_error(command[0] + " failed:\n" + result.err + result.out);
  return std::move(result.out);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::vector<std::uint32_t> read_words(const std::string& path) {
  const std::string bytes = read_file(path);
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
  return words;
}

void write_file(const std::string& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + path);
}

std::vector<std::string> list_files(const std::string& directory, std::string_view suffix) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(suffix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "gpuir-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view name) const { return path_ + "/" + std::string(name); }

std::string TempDir::write(std::string_view name, std::string_view contents) const {
  write_file(path(name), contents);
  return path(name);
}

std::vector<std::uint32_t> compile_glsl(std::string_view source, std::string_view stage) {
  const TempDir directory;
  const std::string module = directory.path("module.spv");
  output_of({tool("glslang"), "--target-env", "vulkan1.2", "--stdin", "-S", std::string(stage), "-o", module}, source);
  return read_words(module);
}

std::vector<std::uint32_t> assemble_spirv(std::string_view text) {
  const TempDir directory;
  const std::string module = directory.path("module.spv");
  output_of({tool("spirv-as"), "--target-env", "vulkan1.2", "-o", module, "-"}, text);
  return read_words(module);
}

}  // namespace gpuir::testing
