#include "gpuir/sim/amd/machine/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "gpuir/amd/mnemonics.hpp"
#include "gpuir/sim/amd/memory/transfer.hpp"

namespace gpuir::sim::amd::detail {
namespace {

void list_registers(Step& step, const Machine& machine) {
  const Instruction& instruction = step.instruction;
  const Format format = info(instruction.opcode).format;
  const bool is_memory = format == Format::smem || format == Format::ds || format == Format::ldsdir || is_vmem(format);
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    RegisterRange range = range_of(instruction.slots()[i]);
    if (range.count == 0) continue;
    machine.require_allocated(range);
    if (format == Format::vinterp) continue;  // It waits by itself before it touches them.
    if (i < instruction.definition_count) {
      if (!is_memory) step.writes.push_back(range);
    } else if (!is_memory || role_of(instruction, i) != Role::previous) {
      if (is_memory && role_of(instruction, i) == Role::data)
        range.halves = halves_in_use(instruction.opcode, machine.target);
      step.reads.push_back(range);
    }
  }
}

}  // namespace

Action prepare(const Instruction& instruction, const Machine& machine) {
  for (const auto family :
       {prepare_vector_alu, prepare_scalar_alu, prepare_control, prepare_cross_lane, prepare_matrix,
        prepare_small_floats, prepare_scalar_memory, prepare_lds_operation, prepare_formatted_memory,
        prepare_vector_memory, prepare_image, prepare_interpolation, prepare_export}) {
    if (Action action = family(instruction, machine)) return action;
  }
  unmodelled("this instruction");
}

RegisterRange range_of(Operand operand) {
  if (!operand.has_register()) return {};
  const Register first = operand.reg();
  if (first == reg::null || (first >= reg::shared_base && first < reg::vgpr(0) && first != reg::scc)) return {};
  return {static_cast<u16>(first.index()), static_cast<u16>(first == reg::scc ? 1 : operand.dwords())};
}

std::string describe(const Step& step, const Target& target) {
  return fmt::format("`{}` at {}", object::to_string(step.instruction, target), step.place);
}

LoadedCode::LoadedCode(const object::CodeObject& object, const object::Image& image, const Machine& machine)
    : object_(object), image_(image), machine_(machine), decoder_(machine.target, machine.descriptor.wave()) {
  for (const object::Symbol& symbol : object.symbols) {
    if (symbol.section >= object.sections.size() || symbol.name.empty()) continue;
    if (symbol.type == object::SymbolType::function || symbol.binding != object::Binding::local) {
      functions_.emplace_back(image.address(symbol), &symbol.name);
    }
  }
  std::sort(functions_.begin(), functions_.end());
}

Step& LoadedCode::fetch(Wave& wave) {
  std::unique_ptr<Step>& step = steps_[wave.pc];
  if (step == nullptr) {
    step = decode(wave.pc);
    wave.step = step.get();
    list_registers(*step, machine_);
    step->action = prepare(step->instruction, machine_);
  }
  return *step;
}

std::string LoadedCode::place_of(u64 address) const {
  const auto after = std::partition_point(functions_.begin(), functions_.end(),
                                          [&](const auto& function) { return function.first <= address; });
  if (after == functions_.begin()) return fmt::format("{:#x}", address - image_.base);
  return fmt::format("{}+{:#x}", *after[-1].second, address - after[-1].first);
}

std::unique_ptr<Step> LoadedCode::decode(u64 address) const {
  u64 words_left = 0;
  for (std::size_t i = 0; i < object_.sections.size(); ++i) {
    const object::Section& section = object_.sections[i];
    const u64 offset = address - image_.section_addresses[i];
    if (section.kind == object::SectionKind::code && offset < section.bytes.size()) {
      words_left = (section.bytes.size() - offset) / 4;
    }
  }
  if (words_left == 0 || address % 4 != 0)
    stop(fmt::format("goes on to address {:#x}, which is out of bounds of the code", address));

  std::array<u32, max_instruction_words> words{};
  const std::size_t count = std::min<u64>(words.size(), words_left);
  std::memcpy(words.data(), image_.bytes.data() + (address - image_.base), count * 4);
  const Decoded decoded = decoder_.decode({words.data(), count});
  if (!decoded) {
    stop(fmt::format("goes on to the word {:08x} at {}, which is no instruction of {}: {}", words[0], place_of(address),
                     machine_.target.name, to_string(decoded.fault)));
  }
  auto step = std::make_unique<Step>();
  step->instruction = decoded.instruction;
  step->address = address;
  step->end = address + u64{decoded.size} * 4;
  step->place = place_of(address);
  return step;
}

void LoadedCode::count_into(Statistics& statistics) const {
  std::map<std::string, u64> counts;
  for (const auto& [text, executed] : std::exchange(statistics.by_mnemonic, {})) counts[text] = executed;
  for (const auto& [address, step] : steps_) {
    const Instruction& instruction = step->instruction;
    const std::string text{mnemonic(instruction.opcode, machine_.target)};
    counts[instruction.form == Form::vopd ? "v_dual" + text.substr(1) : text] += step->executed;
    statistics.instructions += step->executed;
  }
  for (const auto& [text, executed] : counts) statistics.by_mnemonic.push_back({text, executed});
  std::stable_sort(statistics.by_mnemonic.begin(), statistics.by_mnemonic.end(),
                   [](const auto& a, const auto& b) { return a.executed > b.executed; });
}

}  // namespace gpuir::sim::amd::detail
