#pragma once

#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/target.hpp"

// Lets llc judge assembly text, by translating it line for line into MIR.
namespace gpuir::testing {

using Lines = std::vector<std::string>;

Lines split(std::string_view text, char separator);
std::string join(const Lines& lines);

/// A target and a wave size, named as "900" or "1100w64".
struct Machine {
  std::string_view name;
  const amd::Target& target;
  amd::WaveSize wave;
};

/// One processor of each kind that has its own hazards, oldest first.
const std::vector<Machine>& machines();

/// Whether `set`, such as "all" or "600-908,1100w64", has the machine.
bool is_in(const Machine& machine, std::string_view set);

/// The instructions of data/vocabulary.txt that one machine has.
class Vocabulary {
 public:
  explicit Vocabulary(const Machine& machine);

  /// Replaces the lane masks `k0`, `k2`, ... and `kvcc` with the registers of the machine's wave size.
  std::string expand(const std::string& line) const;

  /// An instruction on a few low registers, so that neighbours often share some.
  std::string random_instruction(std::mt19937& random) const;

  /// Each program with the waits and hazard cures that llc gives it. Labels must be `L1`, `L2`, ...
  std::vector<Lines> cure_with_llc(const std::vector<Lines>& programs) const;

 private:
  struct Entry {
    Lines tokens;
    std::string mir;
    bool is_random = true;
  };

  std::string to_mir(const std::string& line) const;
  std::string function_body(const Lines& program) const;

  const Machine& machine_;
  std::vector<Entry> entries_;
};

}  // namespace gpuir::testing
