#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/target.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {

inline std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(end + separator.size())) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

inline std::vector<std::string> llvm_mc(const amd::Target& target, std::string option) {
  return {tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=" + std::string{target.name}, std::move(option)};
}

struct Reference {
  std::string text;
  std::vector<std::uint32_t> words;
};

/// What llvm-mc makes of each line. It must accept them all.
inline std::vector<Reference> assemble_with_llvm(const amd::Target& target, std::string_view lines) {
  constexpr std::string_view marker = "; encoding: [";
  const std::string listing = output_of(llvm_mc(target, "-show-encoding"), lines);
  std::vector<Reference> references;
  for (const std::string_view line : split(listing, "\n")) {
    const std::size_t end = line.find(marker);
    if (end == std::string_view::npos) continue;
    Reference& reference = references.emplace_back();
    for (const std::string_view word : split(line.substr(1, end - 1), " ")) {
      if (!word.empty()) reference.text.append(reference.text.empty() ? "" : " ").append(word);
    }
    std::vector<std::uint8_t> bytes;
    for (const std::string_view byte : split(line.substr(end + marker.size()), ",")) {
      bytes.push_back(static_cast<std::uint8_t>(std::stoul(std::string{byte}, nullptr, 16)));
    }
    reference.words.resize(bytes.size() / 4);
    std::memcpy(reference.words.data(), bytes.data(), bytes.size());
  }
  return references;
}

}  // namespace gpuir::testing
