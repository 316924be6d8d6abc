#include "gpuir/tools/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t max_input_size = 256 * mebibyte;
constexpr std::size_t chunk_size = mebibyte / 16;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void system_error(std::string_view file, std::string_view action) {
  input_error(file, fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

void write_all(std::FILE* file, std::string_view contents, std::string_view name) {
  if (file == nullptr) system_error(name, "write");
  if (!contents.empty() && std::fwrite(contents.data(), contents.size(), 1, file) != 1) system_error(name, "write");
  if (std::fflush(file) != 0) system_error(name, "write");
}

mode_t new_file_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

Input read_input(const std::string& path) {
  const bool standard = path == standard_stream;
  Input input{.name = standard ? "<stdin>" : path, .bytes = {}};
  const File owned{standard ? nullptr : std::fopen(path.c_str(), "rb")};
  std::FILE* file = standard ? stdin : owned.get();
  if (file == nullptr) system_error(input.name, "read");
  if (struct stat status{}; fstat(fileno(file), &status) == 0) {
    input.bytes.reserve(std::min(static_cast<std::size_t>(status.st_size), max_input_size));
  }
  std::vector<std::uint8_t> chunk(chunk_size);
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) system_error(input.name, "read");
    if (input.bytes.size() + count > max_input_size) {
      input_error(input.name, fmt::format("larger than the limit of {} MiB", max_input_size / mebibyte));
    }
    input.bytes.insert(input.bytes.end(), chunk.data(), chunk.data() + count);
  }
  return input;
}

Outputs::~Outputs() {
  for (const Pending& file : pending_) std::remove(file.temporary.c_str());
}

void Outputs::add(const std::string& path, std::string_view contents) {
  if (path == standard_stream) return print(contents);
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode))
    return write_all(File{std::fopen(path.c_str(), "wb")}.get(), contents, path);
  if (exists && access(path.c_str(), W_OK) != 0) system_error(path, "write");

  // A symbolic link keeps leading to the file, and the temporary is on that file's file system.
  char resolved[PATH_MAX];
  const std::string destination = realpath(path.c_str(), resolved) != nullptr ? resolved : path;
  std::string temporary = destination.substr(0, destination.rfind('/') + 1) + ".gpuir-XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) system_error(path, "write");
  pending_.push_back({temporary, destination});
  const File file{fdopen(descriptor, "wb")};
  if (fchmod(descriptor, exists ? existing.st_mode & ACCESSPERMS : new_file_mode()) != 0) system_error(path, "write");
  write_all(file.get(), contents, path);
}

void Outputs::commit() {
  for (const Pending& file : pending_) {
    if (std::rename(file.temporary.c_str(), file.path.c_str()) != 0) system_error(file.path, "write");
  }
  pending_.clear();
}

void print(std::string_view text) { write_all(stdout, text, "<stdout>"); }

void write_output(const std::string& path, std::string_view contents) {
  Outputs outputs;
  outputs.add(path, contents);
  outputs.commit();
}

bool name_one_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (first == standard_stream || second == standard_stream || fs::is_other(first, ignored)) return false;
  const fs::path path = fs::weakly_canonical(fs::absolute(first, ignored), ignored);
  return !path.empty() && path == fs::weakly_canonical(fs::absolute(second, ignored), ignored);
}

void refuse_to_replace(const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (input != standard_stream && output != standard_stream && std::filesystem::is_regular_file(output, ignored) &&
      std::filesystem::equivalent(input, output, ignored)) {
    usage_error(fmt::format("the output {} would replace the input", output));
  }
}

std::string text_destination(const Options& options) { return options.output.value_or(standard_stream); }

std::string binary_destination(const Options& options) {
  if (!options.output && isatty(STDOUT_FILENO) != 0) {
    usage_error(fmt::format("the output is binary; name a file with -o, or ask for text with {}",
                            options.command == Command::compile ? "--emit asm" : "--format hex"));
  }
  return text_destination(options);
}

bool is_directory(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace gpuir::tools
