// libFuzzer's entry points. An input's first line names its reader, and mutation keeps that, so the corpus chooses what
// is fuzzed. A broken promise does not end the run: the first input of each kind is saved in the working directory.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <set>

#include "gpuir/core/text.hpp"
#include "tests/fuzz/mutations.hpp"
#include "tests/fuzz/readers.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using namespace gpuir::fuzz;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

void save_fault(std::string_view file, const std::string& fault) {
  static std::set<std::string> kinds;
  std::string kind = fault.substr(0, 100);
  std::erase_if(kind, gpuir::detail::lexical::is_digit);
  if (!kinds.insert(kind).second) return;
  const std::string name = "fault-" + std::to_string(std::hash<std::string>{}(kind));
  std::ofstream{name, std::ios::binary} << file;
  std::fprintf(stderr, "%s: %s\n", name.c_str(), fault.c_str());
}

std::string mutate_bytes(std::string bytes, std::size_t most) {
  const std::size_t size = std::min(bytes.size(), most);
  bytes.resize(most);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, most));
  return bytes;
}

std::string mutate_contents(const Input& input, std::size_t most, Random& random) {
  if (random() % 5 != 0) {
    if (input.reader == "spirv") return mutate_spirv(input.text, random);
    if (input.reader == "ir" || input.reader == "assembly") return mutate_text(input.text, random);
    // An object is full of offsets, which would all be wrong if its size changed.
    if (input.reader == "object" && !input.text.empty()) {
      const std::size_t start = random() % input.text.size();
      const std::string part{input.text.substr(start, 32)};
      const std::string changed = mutate_bytes(part, part.size());
      return std::string{input.text}.replace(start, changed.size(), changed);
    }
  }
  std::string bytes = mutate_bytes(std::string{input.text}, most);
  if (input.reader.ends_with("_code")) bytes.resize(bytes.size() - bytes.size() % (input.amd != nullptr ? 4 : 8));
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  // A limit on CPU time ends the run as a request to stop does.
  std::signal(SIGXCPU, [](int /*signal*/) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::optional<Input> input = parse_input(as_text(data, size));
  if (!input) return -1;
  const Outcome outcome = read(*input);
  if (outcome.fault.empty()) return 0;
  save_fault(as_text(data, size), outcome.fault);
  return -1;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  const std::string_view file = as_text(data, size);
  const std::optional<Input> input = parse_input(file);
  if (!input) return size;
  Random random{seed};
  const std::string_view settings = file.substr(0, size - input->text.size());
  const std::string mutant = random() % 16 == 0 ? mutate_settings(*input, random).append(input->text)
                                                : std::string{settings} + mutate_contents(*input, most, random);
  return mutant.copy(reinterpret_cast<char*>(data), most);
}
// NOLINTEND(readability-identifier-naming)
