#include "tests/passes/amd/check/vocabulary.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "gpuir/object/assembler.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using std::to_string;

std::string trim(std::string_view text) {
  const std::size_t begin = text.find_first_not_of(" \t");
  if (begin == std::string_view::npos) return {};
  return std::string{text.substr(begin, text.find_last_not_of(" \t") + 1 - begin)};
}

/// Words and what lies between them, so that joining the tokens gives the text back. `v[0:3]` is one word.
Lines tokenize(std::string_view text) {
  Lines tokens;
  const auto is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && is_word(text[end])) ++end;
    if (end == begin + 1 && end < text.size() && text[end] == '[') end = text.find(']', end) + 1;
    if (end == begin) ++end;
    tokens.emplace_back(text.substr(begin, end - begin));
  }
  return tokens;
}

struct Registers {
  char file = 0;  ///< 'v', 's' or 'a'.
  unsigned first = 0;
  unsigned count = 1;
};

std::optional<Registers> parse_registers(const std::string& token) {
  if (token == "vcc" || token == "vcc_lo") return Registers{'s', 106, token == "vcc" ? 2U : 1U};
  if (token.size() < 2 || std::string_view{"vsa"}.find(token[0]) == std::string_view::npos) return std::nullopt;
  if (std::isdigit(static_cast<unsigned char>(token[1])) != 0)
    return Registers{token[0], static_cast<unsigned>(std::stoi(token.substr(1)))};
  if (token[1] != '[') return std::nullopt;
  const int first = std::stoi(token.substr(2));
  const int last = std::stoi(token.substr(token.find(':') + 1));
  return Registers{token[0], static_cast<unsigned>(first), static_cast<unsigned>(last - first + 1)};
}

std::optional<Registers> parse_placeholder(const std::string& token, amd::WaveSize wave) {
  if (token == "K") return Registers{'s', 0, amd::lane_count(wave) / 32};
  if (std::string_view{"VSA"}.find(token[0]) == std::string_view::npos) return std::nullopt;
  if (token.find_first_not_of("0123456789", 1) != std::string::npos) return std::nullopt;
  return Registers{static_cast<char>(std::tolower(token[0])), 0,
                   token.size() > 1 ? static_cast<unsigned>(std::stoi(token.substr(1))) : 1};
}

std::string assembly_name(Registers r) {
  if (r.first == 106 && r.file == 's') return r.count == 2 ? "vcc" : "vcc_lo";
  if (r.count == 1) return r.file + to_string(r.first);
  return r.file + ('[' + to_string(r.first)) + ':' + to_string(r.first + r.count - 1) + ']';
}

std::string mir_name(Registers r) {
  if (r.first == 106 && r.file == 's') return '$' + assembly_name(r);
  std::string name;
  for (unsigned i = 0; i < r.count; ++i) name += (i == 0 ? '$' : '_') + (r.file + ("gpr" + to_string(r.first + i)));
  return name;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string add_implicit_operands(std::string mir) {
  if (mir.starts_with("S_") || mir.find("= S_") != std::string::npos) return mir;
  const std::string implicit = mir.find(' ') == std::string::npos ? " " : ", ";
  return mir.insert(std::min(mir.find(" ::"), mir.size()), implicit + "implicit $mode, implicit $exec");
}

std::size_t position(std::string_view name) {
  const auto& all = machines();
  const auto found = std::find_if(all.begin(), all.end(), [&](const Machine& machine) { return machine.name == name; });
  if (found == all.end()) throw std::runtime_error{"unknown machine " + std::string{name}};
  return static_cast<std::size_t>(found - all.begin());
}

/// The instructions and labels of each function, without the hints that only help speed.
std::vector<Lines> functions_of(const std::string& assembly) {
  std::vector<Lines> functions;
  for (const std::string& commented : split(assembly, '\n')) {
    const std::string line = trim(commented.substr(0, commented.find(';')));
    if (line.starts_with("program_")) {
      functions.emplace_back();
    } else if (line.starts_with(".LBB") || !(line.empty() || line.starts_with('.') || line.starts_with("s_clause") ||
                                             line.starts_with("s_delay_alu"))) {
      if (!functions.empty()) functions.back().push_back(line);
    }
  }
  return functions;
}

}  // namespace

Lines split(std::string_view text, char separator) {
  Lines parts;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = text.find(separator, begin);
    parts.push_back(trim(text.substr(begin, end - begin)));
  }
  return parts;
}

std::string join(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

const std::vector<Machine>& machines() {
  using namespace amd;
  static const std::vector<Machine> all{
      {"600", gfx600, wave64},      {"700", gfx700, wave64},   {"803", gfx803, wave64},      {"900", gfx900, wave64},
      {"908", gfx908, wave64},      {"90a", gfx90a, wave64},   {"942", gfx942, wave64},      {"950", gfx950, wave64},
      {"1010", gfx1010, wave32},    {"1030", gfx1030, wave32}, {"1100w64", gfx1100, wave64}, {"1100", gfx1100, wave32},
      {"1150w64", gfx1150, wave64}, {"1150", gfx1150, wave32}, {"1200w64", gfx1200, wave64}, {"1200", gfx1200, wave32}};
  return all;
}

bool is_in(const Machine& machine, std::string_view set) {
  if (set == "all") return true;
  const Lines ranges = split(set, ',');
  return std::any_of(ranges.begin(), ranges.end(), [&](const std::string& range) {
    const Lines ends = split(range, '-');
    return position(ends.front()) <= position(machine.name) && position(machine.name) <= position(ends.back());
  });
}

Vocabulary::Vocabulary(const Machine& machine) : machine_(machine) {
  for (const std::string& line : split(read_file("tests/passes/amd/check/data/vocabulary.txt"), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const Lines columns = split(line, '|');
    if (!is_in(machine, columns.at(0))) continue;
    entries_.push_back({tokenize(split(columns.at(1), '!').front()), add_implicit_operands(columns.at(2)),
                        !columns[1].ends_with('!') && !columns[1].ends_with('*')});
  }
}

std::string Vocabulary::expand(const std::string& line) const {
  std::string expanded;
  for (const std::string& token : tokenize(line)) {
    const bool is_mask = token == "kvcc" || (token.size() > 1 && token[0] == 'k' &&
                                             std::isdigit(static_cast<unsigned char>(token[1])) != 0);
    const auto first = [&] { return token == "kvcc" ? 106U : static_cast<unsigned>(std::stoi(token.substr(1))); };
    expanded += is_mask ? assembly_name({'s', first(), amd::lane_count(machine_.wave) / 32}) : token;
  }
  return expanded;
}

std::string Vocabulary::random_instruction(std::mt19937& random) const {
  const Entry* entry = nullptr;
  while (entry == nullptr || !entry->is_random) entry = &entries_[random() % entries_.size()];
  std::string line;
  for (const std::string& token : entry->tokens) {
    std::optional<Registers> registers = parse_placeholder(token, machine_.wave);
    if (registers) {
      // A wide sum must be the result's own registers or apart from them.
      const unsigned step = registers->file == 'a' && registers->count == 4 ? 2 : registers->count;
      registers->first = step * static_cast<unsigned>(random() % std::max(6 / step, 2U));
      if (token == "K" && random() % 2 == 0) registers->first = 106;
    }
    line += registers ? assembly_name(*registers) : token;
  }
  return line;
}

std::string Vocabulary::to_mir(const std::string& line) const {
  const Lines tokens = tokenize(line);
  for (const Entry& entry : entries_) {
    std::string mir = entry.mir;
    if (entry.tokens.back() == "*" && entry.tokens.front() == tokens.front()) {
      const auto assembly = object::assemble(line, {&machine_.target, machine_.wave});
      if (!assembly) throw std::runtime_error{to_string(assembly.errors(), line)};
      const object::Bytes& bytes = assembly->object.sections.at(assembly->instructions.at(0).section).bytes;
      replace_all(mir, "%i", to_string(bytes.at(0) + 256 * bytes.at(1)));
      return mir;
    }
    unsigned index = 0;
    const auto matches = [&](const std::string& pattern, const std::string& token) {
      const auto wanted = parse_placeholder(pattern, machine_.wave);
      if (!wanted) return pattern == token;
      const auto given = parse_registers(token);
      if (!given || given->file != wanted->file || given->count != wanted->count) return false;
      replace_all(mir, '%' + to_string(index++), mir_name(*given));
      return true;
    };
    if (std::equal(entry.tokens.begin(), entry.tokens.end(), tokens.begin(), tokens.end(), matches)) return mir;
  }
  throw std::runtime_error{"not in the vocabulary of " + std::string{machine_.name} + ": " + line};
}

std::string Vocabulary::function_body(const Lines& program) const {
  std::string body = "  bb.0:\n";
  unsigned next_block = 100;
  bool block_ended = false;
  for (const std::string& line : program) {
    if (line.ends_with(':')) {
      body += "  bb." + line.substr(1) + '\n';
      block_ended = false;
      continue;
    }
    if (block_ended) body += "  bb." + to_string(next_block++) + ":\n";
    const std::string target = "%bb." + line.substr(line.rfind('L') + 1);
    block_ended = true;
    if (line.starts_with("s_branch")) {
      body += "    S_BRANCH " + target + '\n';
    } else if (line.starts_with("s_cbranch_scc1")) {
      body += "    S_CBRANCH_SCC1 " + target + ", implicit $scc\n";
    } else if (line.starts_with("s_cbranch_vccz")) {
      body += "    S_CBRANCH_VCCZ " + target + ", implicit $vcc\n";
    } else {
      body += "    " + to_mir(line) + '\n';
      block_ended = line == "s_endpgm";
    }
  }
  return body;
}

std::vector<Lines> Vocabulary::cure_with_llc(const std::vector<Lines>& programs) const {
  std::string declarations = "--- |\n";
  std::string functions;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const std::string name = "program_" + to_string(i);
    declarations += "  define amdgpu_ps void @" + name + "() { ret void }\n";
    functions += "---\nname: " + name + "\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n" +
                 function_body(programs[i]) + "...\n";
  }
  const std::string assembly = output_of({tool("llc"), "-mtriple=amdgcn", "-mcpu=" + std::string{machine_.target.name},
                                          "-mattr=+wavefrontsize" + to_string(amd::lane_count(machine_.wave)),
                                          "-start-before=si-insert-waitcnts", "-x", "mir", "-o", "-", "-"},
                                         declarations + "...\n" + functions);
  std::vector<Lines> cured = functions_of(assembly);
  if (cured.size() != programs.size()) throw std::runtime_error{"llc lost a function"};
  return cured;
}

}  // namespace gpuir::testing
