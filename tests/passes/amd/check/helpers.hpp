#pragma once

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

#include "gpuir/object/disassembler.hpp"
#include "gpuir/passes/amd/check/check.hpp"
#include "tests/passes/amd/check/vocabulary.hpp"

namespace gpuir::testing {

template <class T>
T value_of(Result<T> result) {
  if (!result) FAIL(to_string(result.errors()));
  return *std::move(result);
}

/// Assembles, checks and fixes text for one machine. As in llc's view of MIR, flat addresses may reach LDS.
struct Checker {
  const amd::Target& target;
  amd::WaveSize wave = target.default_wave();
  amd::CheckOptions options{.generic_flat = true};

  object::Assembly assemble(const std::string& text) const { return value_of(object::assemble(text, {&target, wave})); }
  std::vector<amd::Finding> check(const std::string& text) const {
    return value_of(amd::check(assemble(text), options));
  }

  /// The messages of all findings.
  std::string report(const std::string& text) const {
    std::string messages;
    for (const amd::Finding& finding : check(text)) messages += to_string(amd::to_error(finding), "in") + '\n';
    return messages;
  }

  /// The text in one spelling, for comparison.
  std::string listing(const std::string& text) const { return listing(assemble(text)); }
  std::string listing(const object::Assembly& assembly) const {
    return value_of(object::disassemble(value_of(object::raw_code(assembly)), target, wave));
  }

  std::string fix(const std::string& text) const {
    return listing(value_of(amd::assemble_and_fix(text, {&target, wave}, options)));
  }
};

}  // namespace gpuir::testing
