#pragma once

#include <string>
#include <vector>

// Code that must not compile, each case beside a twin that must. All cases share one run of a compiler. Each must cause
// exactly one error, so that is also its first.
namespace gpuir::testing {

/// A line `expected | illegal | legal`, under a line `[kind arguments]`.
struct Case {
  std::string kind, arguments, expected, illegal, legal;
};

std::vector<Case> read_cases(const std::string& path);

/// `source` has the illegal code of each case, in order. Its error must have each expected word.
void check_each_is_refused(const std::string& compiler, const std::string& source, const std::vector<Case>& cases);

void check_compiles(const std::string& compiler, const std::string& source);

}  // namespace gpuir::testing
