#include "tests/sim/ir3/programs.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

object::Ir3Assembly assembled(const std::string& text, const ir3::Target* target) {
  Result<object::Ir3Assembly> assembly = object::assemble_ir3(text, target);
  if (!assembly) throw std::runtime_error(to_string(assembly.errors()) + text);
  return *std::move(assembly);
}

}  // namespace

object::Ir3Assembly short_program(std::string_view code, const ir3::Target& target) {
  std::string text = std::string{code} + ";end;";
  std::ranges::replace(text, ';', '\n');
  object::Ir3Assembly assembly = assembled(text, &target);
  assembly.shader.kernel = {
      .registers = 12,
      .const_length = 8,
      .branch_stack = 4,
      .local_bytes = 256,
      .private_bytes = 64,
      .inputs = {{ir3::Port::Kind::local_id, 0, false, 7}, {ir3::Port::Kind::workgroup_id, 192, false, 7}},
      .consts = {{ir3::ConstRange::Kind::push_constants, 0, 2}},
      .literals = {{4, 0x3fc00000}, {5, 0x12345678}, {6, 100}, {7, ~0U}},
  };
  return assembly;
}

ShortRun run_short_program(const object::Ir3Assembly& program, unsigned fibers) {
  std::vector<std::uint8_t> first(256);
  std::iota(first.begin(), first.end(), 0);
  std::vector<std::uint8_t> second = first;
  std::vector<std::uint8_t> third = first;
  std::vector<std::uint8_t> fourth = first;
  const sim::TexelFormat bytes = *sim::find_texel_format("r8_uint");
  const sim::Dispatch dispatch{
      .local = {{fibers, 1, 1}},
      .buffers = {{{0, 0}, first}, {{0, 1}, second}},
      .addresses = {{0, {0, 0}}},
      .images = {{{1, 0}, {sim::ImageType::d2_array, bytes, {4, 4, 1}, 3, 3}, {third.data(), 63}},
                 {{1, 1}, {sim::ImageType::cube, bytes, {1, 1, 1}, 6}, {third.data(), 6}},
                 {{1, 2}, {sim::ImageType::d2, *sim::find_texel_format("r32_uint"), {8, 8, 1}}, fourth}}};
  ShortRun run;
  const auto record = [&](std::string_view line) { (run.trace += line) += '\n'; };
  run.status =
      sim::ir3::run(program.shader, dispatch, {.step_limit = 20'000, .trace = record}, program.places).errors();
  return run;
}

std::vector<Case> read_cases(const std::string& path) {
  std::vector<Case> cases;
  std::vector<const ir3::Target*> targets;
  unsigned fibers = 1;
  unsigned number = 0;
  std::istringstream lines{read_file(path)};
  for (std::string line; ++number, std::getline(lines, line);) {
    if (line.starts_with('@')) {
      targets.clear();
      fibers = 1;
      std::istringstream words{line.substr(1)};
      for (std::string word; words >> word;) {
        if (const ir3::Target* target = ir3::find_target(word)) {
          targets.push_back(target);
        } else {
          fibers = std::stoul(word);
        }
      }
    } else if (!line.empty() && !line.starts_with('#')) {
      const std::size_t arrow = line.find(" => ");
      for (const ir3::Target* target : targets) {
        cases.push_back({path + ':' + std::to_string(number) + " on " + std::string{target->name}, target, fibers,
                         line.substr(0, arrow), line.substr(arrow + 4)});
      }
    }
  }
  if (cases.empty()) throw std::runtime_error(path + " has no cases");
  return cases;
}

object::Ir3Assembly turnip_listing(const std::string& name) {
  return assembled(read_file("tests/ir3/turnip/" + name), nullptr);
}

}  // namespace gpuir::testing
