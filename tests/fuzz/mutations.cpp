#include "tests/fuzz/mutations.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "gpuir/core/text.hpp"

namespace gpuir::fuzz {
namespace {

using detail::lexical::is_word_character;

auto& any_of(auto& items, Random& random) { return items[random() % items.size()]; }

/// Zero, a power of two or a neighbour of one, or the negative of such.
std::uint64_t edge_number(unsigned bits, Random& random) {
  const std::uint64_t number = (std::uint64_t{1} << random() % (random() % 2 == 0 ? 8 : bits)) + random() % 3 - 1;
  return random() % 8 == 0 ? 0 - number : number;
}

/// Removes, copies or moves a piece.
void rearrange(auto& pieces, Random& random) {
  const auto place = [&] { return pieces.begin() + static_cast<std::ptrdiff_t>(random() % pieces.size()); };
  const auto chosen = place();
  auto piece = *chosen;
  const auto how = random() % 3;
  if (how != 0) pieces.erase(chosen);
  if (how != 1 && !pieces.empty()) pieces.insert(place(), std::move(piece));
}

/// Words, and each other character by itself.
std::vector<std::string> tokens_of(std::string_view line) {
  std::vector<std::string> tokens;
  for (const char c : line) {
    if (tokens.empty() || !is_word_character(c) || !is_word_character(tokens.back().back())) tokens.emplace_back();
    tokens.back() += c;
  }
  return tokens;
}

void mutate_line(std::string& line, std::string_view other_line, Random& random) {
  std::vector<std::string> tokens = tokens_of(line);
  const std::vector<std::string> others = tokens_of(other_line);
  std::size_t at = random() % tokens.size();
  while (at + 1 < tokens.size() && !is_word_character(tokens[at][0]) && random() % 16 != 0) ++at;
  std::string& token = tokens[at];
  const std::size_t digits = token.find_last_not_of("0123456789") + 1;
  switch (random() % 5) {
    case 0: rearrange(tokens, random); break;
    case 1: token = others[std::min(at, others.size() - 1)]; break;
    case 2: token = any_of(others, random); break;
    case 3: token = token.substr(0, digits) + std::to_string(random() % 8); break;
    default: token = token.substr(0, digits) + std::to_string(static_cast<std::int64_t>(edge_number(64, random)));
  }
  line.clear();
  for (const std::string& each : tokens) line += each;
}

}  // namespace

std::string mutate_settings(const Input& input, Random& random) {
  std::string line{input.reader};
  line += ' ';
  line += input.amd != nullptr ? any_of(amd::targets, random)->name : any_of(ir3::targets, random)->name;
  for (const char* option : {" wide", " robust", " tight"}) line += random() % 3 == 0 ? option : "";
  return line + '\n';
}

std::string mutate_spirv(std::string_view module, Random& random) {
  constexpr std::size_t header_bytes = 20;
  constexpr unsigned size_shift = 16;
  using Words = std::vector<std::uint32_t>;
  std::vector<Words> instructions;
  for (std::size_t at = header_bytes; at + 4 <= module.size(); at += 4 * instructions.back().size()) {
    std::uint32_t first = 0;
    std::memcpy(&first, &module[at], 4);
    Words& words = instructions.emplace_back(std::clamp<std::size_t>(first >> size_shift, 1, (module.size() - at) / 4));
    std::memcpy(words.data(), &module[at], 4 * words.size());
  }
  if (instructions.empty()) return std::string{module};

  Words& words = any_of(instructions, random);
  // The operands of a like instruction are likely to fit.
  const Words* like = &any_of(instructions, random);
  for (int tries = 0; tries < 32 && (like->size() != words.size() || like == &words); ++tries) {
    like = &any_of(instructions, random);
  }
  const std::size_t at = words.size() - 1 - random() % std::max<std::size_t>(words.size() - 1, 1);
  switch (random() % 8) {
    case 0: rearrange(instructions, random); break;
    case 1:
      words[0] = random() % 2 == 0 ? like->front() : words[0] + static_cast<std::uint32_t>(random() % 17) - 8;
      break;
    case 2: words[at] = static_cast<std::uint32_t>(edge_number(32, random)); break;
    case 3: words[at] += static_cast<std::uint32_t>(random() % 9) - 4; break;
    case 4: words[at] = any_of(*like, random); break;
    case 5: words.resize(std::max<std::size_t>(words.size() + random() % 3 - 1, 1), like->back()); break;
    default: words[at] = (*like)[std::min(at, like->size() - 1)];
  }
  std::string result{module.substr(0, header_bytes)};
  for (Words& each : instructions) {
    each[0] = (each[0] & UINT16_MAX) | static_cast<std::uint32_t>(each.size() << size_shift);
    result.append(reinterpret_cast<const char*>(each.data()), 4 * each.size());
  }
  return result;
}

std::string mutate_text(std::string_view text, Random& random) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  if (lines.empty()) return {};
  if (random() % 4 == 0) {
    rearrange(lines, random);
  } else {
    mutate_line(any_of(lines, random), any_of(lines, random), random);
  }
  std::string result;
  for (const std::string& line : lines) result += line;
  return result;
}

}  // namespace gpuir::fuzz
