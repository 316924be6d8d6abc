#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Files and reference tools for tests. A failure here throws std::runtime_error, which fails the test.
namespace gpuir::testing {

/// `CHECK(errors == no_text)` shows the errors, where `errors.empty()` would not.
inline constexpr std::string_view no_text;

/// The path of a file of the pinned environment, such as "include".
std::string environment_path(std::string_view relative);

/// The path of a pinned program, such as "llvm-mc", "llc", "clang", "ld.lld" or "glslang".
std::string tool(std::string_view name);

struct ProcessResult {
  int status = 0;  ///< The exit code, or 128 plus the signal that ended the process.
  std::string out;
  std::string err;
};

/// Runs a program to its end, without a shell, with `input` as its standard input.
ProcessResult run(const std::vector<std::string>& command, std::string_view input = {});

/// The standard output of a program that must succeed.
std::string output_of(const std::vector<std::string>& command, std::string_view input = {});

std::string read_file(const std::string& path);
std::vector<std::uint32_t> read_words(const std::string& path);
void write_file(const std::string& path, std::string_view contents);

/// The sorted paths of the files directly in `directory` whose names end in `suffix`.
std::vector<std::string> list_files(const std::string& directory, std::string_view suffix = {});

/// A new directory, removed with its contents when this object ends.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] std::string path(std::string_view name = {}) const;

  /// Writes a file in the directory and returns its path.
  [[nodiscard]] std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

/// Compiles GLSL for Vulkan 1.2 with glslang.
std::vector<std::uint32_t> compile_glsl(std::string_view source, std::string_view stage = "comp");

/// Assembles SPIR-V text for Vulkan 1.2 with spirv-as, which does not validate it.
std::vector<std::uint32_t> assemble_spirv(std::string_view text);

}  // namespace gpuir::testing
