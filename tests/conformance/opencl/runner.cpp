// Runs kernels of the code object that its argument names: one for each line of standard input, which is
//   KERNEL GROUPS_X Y Z LOCAL_X Y Z HIDDEN_HEX, and then "bytes HEX" or "null HEX" for each argument.
// Answers each with "ok" and every argument's bytes afterwards, or with "error" and a message.
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "tests/support/support.hpp"

namespace {

using namespace gpuir;
using object::Bytes;

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2)
    bytes.push_back(static_cast<std::uint8_t>(std::stoul(text.substr(i, 2), nullptr, 16)));
  return bytes;
}

std::string answer(const Bytes& file, const std::vector<object::Kernel>& kernels, const std::string& request) {
  std::istringstream words{request};
  sim::Dispatch dispatch{.local = sim::Extent{}};
  words >> dispatch.kernel;
  for (std::uint32_t& count : dispatch.groups) words >> count;
  for (std::uint32_t& count : *dispatch.local) words >> count;
  std::string kind;
  std::string hex;
  words >> hex;
  dispatch.hidden = from_hex(hex);
  const auto kernel = std::ranges::find(kernels, dispatch.kernel, &object::Kernel::name);
  if (kernel == kernels.end()) return "error there is no kernel " + dispatch.kernel;

  std::vector<Bytes> values;
  values.reserve(kernel->arguments.size());
  for (const object::Argument& argument : kernel->arguments) {
    if (!(words >> kind >> hex)) break;
    Bytes& bytes = values.emplace_back(from_hex(hex));
    if (argument.value_kind == "global_buffer") {
      const sim::Binding binding{0, static_cast<std::uint32_t>(dispatch.buffers.size())};
      dispatch.buffers.push_back({binding, kind == "null" ? std::span<std::uint8_t>{} : bytes});
    } else if (argument.value_kind == "dynamic_shared_pointer") {
      for (unsigned shift = 0; shift < 32; shift += 8)
        dispatch.push.push_back(static_cast<std::uint8_t>(bytes.size() >> shift));
    } else {
      dispatch.push.insert(dispatch.push.end(), bytes.begin(), bytes.end());
    }
  }
  if (const auto result = sim::amd::run(file, dispatch); !result) return "error " + result.error().message;
  std::string text = "ok";
  for (const Bytes& bytes : values) text += fmt::format(" {:02x}", fmt::join(bytes, ""));
  return text;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error{"usage: runner CODE_OBJECT < REQUESTS"};
  const std::string contents = testing::read_file(arguments[1]);
  const Bytes file{contents.begin(), contents.end()};
  const auto object = object::read_code_object(file);
  const auto kernels = object ? object::find_kernels(*object) : object.errors();
  if (!kernels) throw std::runtime_error{to_string(kernels.errors(), arguments[1])};
  for (std::string request; std::getline(std::cin, request);) std::cout << answer(file, *kernels, request) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
