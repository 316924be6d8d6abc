#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/support.hpp"

// Files with a case on each line, `PROGRAM => EXPECTATION`. `@ VARIANT...` names the targets of the lines after it.
namespace gpuir::testing {

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{text};
  for (std::string part; std::getline(stream >> std::ws, part, separator);)
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
  return parts;
}

/// In `pattern`, `*` stands for anything.
inline bool matches(const std::string& message, const std::string& pattern) {
  std::size_t at = 0;
  return std::ranges::all_of(
      split(pattern, '*'), [&](const std::string& part) { return (at = message.find(part, at)) != std::string::npos; });
}

struct Case {
  std::string place;
  std::string program;
  std::string expectation;
};

/// The cases of each variant, from the files in data/ whose names end in `suffix`.
inline std::map<std::string, std::vector<Case>> read_cases(std::string_view suffix) {
  std::map<std::string, std::vector<Case>> by_variant;
  for (const std::string& path : list_files("tests/sim/amd/data", suffix)) {
    std::istringstream lines{read_file(path)};
    std::vector<std::string> variants;
    unsigned number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.starts_with('@')) variants = split(line.substr(1), ' ');
      if (line.empty() || line[0] == '@' || line[0] == '#') continue;
      const std::size_t arrow = line.find(" => ");
      REQUIRE(arrow != std::string::npos);
      for (const std::string& name : variants)
        by_variant[name].push_back(
            {path + ':' + std::to_string(number), line.substr(0, arrow), line.substr(arrow + 4)});
    }
  }
  REQUIRE(!by_variant.empty());
  return by_variant;
}

}  // namespace gpuir::testing
