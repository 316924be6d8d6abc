#include "tests/amd/sweep/llvm_mc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <sstream>
#include <string_view>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

// Parts the output for one input from the next. It is the same word on every generation.
constexpr std::string_view fence_text = "s_nop 0x7ace";
constexpr std::string_view fence_bytes = "[0xce,0x7a,0x80,0xbf]\n";
constexpr std::size_t batch_size = 2000;

ProcessResult run_llvm_mc(const LlvmMc& llvm, const char* mode, const std::string& input) {
  std::vector<std::string> command{tool("llvm-mc"), "-triple=amdgcn", "-mcpu=" + std::string{llvm.target.name}, mode,
                                   "--disable-symbolication"};
  if (llvm.wave != llvm.target.default_wave()) command.emplace_back("-mattr=+wavefrontsize64");
  if (llvm.real_true16) command.emplace_back("-mattr=+real-true16");
  return run(command, input);
}

bool crashed(const ProcessResult& result) {
  return result.status > 1 || result.err.find("LLVM ERROR") != std::string::npos;
}

/// With single blanks between its words; llvm-mc prints two after some mnemonics.
std::string trimmed(const std::string& text) {
  std::istringstream words{text};
  std::string result;
  for (std::string word; words >> word;) result.append(result.empty() ? "" : " ").append(word);
  return result;
}

/// Empty if some bytes wait for a fixup.
Words words_of(const std::string& byte_list) {
  Words words;
  std::istringstream bytes{byte_list};
  unsigned count = 0;
  for (std::string byte; std::getline(bytes, byte, ','); ++count) {
    if (!byte.starts_with("0x")) return {};
    if (count % 4 == 0) words.push_back(0);
    words.back() |= static_cast<std::uint32_t>(std::stoul(byte, nullptr, 16)) << count % 4 * 8;
  }
  return words;
}

void assemble_batch(const LlvmMc& llvm, std::span<const std::string> lines, std::span<Assembled> results) {
  std::string input;
  for (const std::string& line : lines) input.append(line).append("\n").append(fence_text) += '\n';
  const ProcessResult result = run_llvm_mc(llvm, "-show-encoding", input);
  if (crashed(result)) {
    if (lines.size() == 1) results[0].message = "llvm-mc crashes";
    if (lines.size() == 1) return;
    assemble_batch(llvm, lines.first(lines.size() / 2), results.first(lines.size() / 2));
    return assemble_batch(llvm, lines.subspan(lines.size() / 2), results.subspan(lines.size() / 2));
  }
  std::istringstream errors{result.err};
  std::vector<std::size_t> warned;
  for (std::string line; std::getline(errors, line);) {
    if (line.starts_with("<stdin>:") && line.find(": warning: ") != std::string::npos)
      warned.push_back(std::stoul(line.substr(8)) / 2);
    const std::size_t at = line.find(": error: ");
    if (!line.starts_with("<stdin>:") || at == std::string::npos) continue;
    results[std::stoul(line.substr(8)) / 2].message = line.substr(at + 9);
  }
  std::istringstream output{result.out};
  std::size_t next = 0;
  for (std::string line; std::getline(output, line);) {
    const std::size_t at = line.find("; encoding: [");
    if (at == std::string::npos) continue;
    const std::string text = trimmed(line.substr(0, at));
    // After some errors it encodes the line all the same.
    if (text == fence_text) {
      ++next;
    } else if (results.size() > next && results[next].message.empty()) {
      results[next] = {words_of(line.substr(at + 13)), text};
    }
  }
  // It warns where it cuts off the low half of a double. That counts as a refusal.
  for (const std::size_t index : warned) results[index] = {{}, "llvm-mc warns"};
}

void disassemble_batch(const LlvmMc& llvm, std::span<const Words> instructions, std::span<std::string> results) {
  std::string input;
  for (const Words& words : instructions) {
    input += '[';
    for (const std::uint32_t word : words) {
      input += fmt::format("{:#x} {:#x} {:#x} {:#x} ", word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24);
    }
    (input += "]\n") += fence_bytes;
  }
  const ProcessResult result = run_llvm_mc(llvm, "-disassemble", input);
  if (crashed(result)) {
    if (instructions.size() == 1) return;
    const std::size_t half = instructions.size() / 2;
    disassemble_batch(llvm, instructions.first(half), results.first(half));
    return disassemble_batch(llvm, instructions.subspan(half), results.subspan(half));
  }
  std::istringstream output{result.out};
  std::size_t next = 0;
  for (std::string line; std::getline(output, line) && next < results.size();) {
    line = trimmed(line);
    if (line == fence_text) {
      ++next;
    } else if (results[next].empty() && line != ".text") {
      results[next] = line;
    }
  }
}

template <class Output, class Input, class Function>
std::vector<Output> in_batches(const LlvmMc& llvm, const std::vector<Input>& inputs, Function function) {
  std::vector<Output> results(inputs.size());
  for (std::size_t first = 0; first < inputs.size(); first += batch_size) {
    const std::size_t count = std::min(batch_size, inputs.size() - first);
    function(llvm, std::span{inputs}.subspan(first, count), std::span{results}.subspan(first, count));
  }
  return results;
}

}  // namespace

std::vector<Assembled> LlvmMc::assemble(const std::vector<std::string>& lines) const {
  return in_batches<Assembled>(*this, lines, assemble_batch);
}

std::vector<std::string> LlvmMc::disassemble(const std::vector<Words>& instructions) const {
  return in_batches<std::string>(*this, instructions, disassemble_batch);
}

}  // namespace gpuir::testing
