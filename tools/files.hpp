#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/text.hpp"
#include "gpuir/tools/options.hpp"

namespace gpuir::tools {

inline std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct Input {
  std::string name;  ///< For messages.
  std::vector<std::uint8_t> bytes;

  std::string_view text() const { return as_text(bytes); }
  /// In any case. `word` is in lower case.
  bool mentions(std::string_view word) const {
    return !std::ranges::search(text(), word, {}, gpuir::detail::lexical::to_lower).empty();
  }
  bool is_utf16() const { return text().starts_with("\xff\xfe") || text().starts_with("\xfe\xff"); }
};

/// Reads a file of at most 256 MiB, or standard input.
Input read_input(const std::string& path);

/// Files that are replaced together: none changes until all have been written in full and commit() is called.
class Outputs {
 public:
  Outputs() = default;
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  /// Standard output, pipes and devices cannot be replaced, and are written at once.
  void add(const std::string& path, std::string_view contents);
  void commit();

 private:
  struct Pending {
    std::string temporary;
    std::string path;
  };

  std::vector<Pending> pending_;
};

void print(std::string_view text);

void write_output(const std::string& path, std::string_view contents);

/// Whether writing to one would replace what was written to the other. Neither need exist.
bool name_one_file(const std::string& first, const std::string& second);

/// A usage error if both name one file.
void refuse_to_replace(const std::string& input, const std::string& output);

/// What `-o` names, or else standard output.
std::string text_destination(const Options& options);

/// The same, but a terminal gets no binary data unless `-o -` asks for it.
std::string binary_destination(const Options& options);

bool is_directory(const std::string& path);

}  // namespace gpuir::tools
