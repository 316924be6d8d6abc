#include "gpuir/sim/ir3/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gpuir::sim::ir3::detail {
namespace {

constexpr u32 max_private_bytes = 256U << 10U;
constexpr u32 max_push_bytes = const_count * 4;

std::vector<u32> low_and_high(u64 value) { return {static_cast<u32>(value), static_cast<u32>(value >> 32U)}; }

}  // namespace

Machine::Machine(const object::Ir3Shader& shader, std::span<const Location> places, const Dispatch& dispatch,
                 const Options& options)
    : target(*shader.target),
      kernel(shader.kernel),
      dispatch(dispatch),
      options(options),
      code(shader, places),
      consts(const_count, undefined_word),
      push_(dispatch.push),
      constant_data_(shader.kernel.constant_data) {}

Status Machine::prepare(const Parameters& parameters) {
  if (Status status = check_description(); !status) return status;
  if (Status status = map_buffers(); !status) return status;
  if (Status status = image::check_images(dispatch.images, dispatch.samplers); !status) return status;
  return fill_consts(parameters);
}

Status Machine::check_description() const {
  if (code.size() == 0) return Error{ErrorCode::malformed, "the shader has no code"};
  if (kernel.wave_size != 64 && kernel.wave_size != max_lanes) {
    return Error{ErrorCode::malformed, fmt::format("a wave has 64 or 128 fibers, not {}", kernel.wave_size)};
  }
  if (kernel.kind == ShaderKind::vertex && kernel.wave_size != 64) {
    return Error{ErrorCode::malformed, "a wave of a vertex shader has 64 fibers, not 128"};
  }
  const u32 most_registers = std::min(reg::general_count / 4, target.register_budget / (kernel.wave_size / 64));
  for (const auto& [what, wanted, most] : std::initializer_list<std::tuple<const char*, u32, u32>>{
           {"vec4 registers", kernel.registers, most_registers},
           {"bytes of local memory", kernel.local_bytes, Target::local_bytes},
           {"bytes of private memory", kernel.private_bytes, max_private_bytes},
           {"entries of the branch stack", kernel.branch_stack, Target::max_branch_stack},
       }) {
    if (wanted > most) {
      return Error{ErrorCode::limit, fmt::format("the shader needs {} {}; at most {} can be run", wanted, what, most)};
    }
  }
  for (const std::vector<Port>* ports : {&kernel.inputs, &kernel.outputs}) {
    for (const Port& port : *ports) {
      const u64 end = u64{port.number} + std::bit_width(port.mask);
      const bool is_shared = port.number >= reg::first_shared;
      if (port.mask > 15 || end > (is_shared ? reg::first_shared + reg::shared_count
                                             : std::min(kernel.registers * (port.half ? 8 : 4), reg::general_count))) {
        return Error{ErrorCode::malformed, "an input or output lies beyond the registers of the description"};
      }
    }
  }
  return {};
}

Status Machine::map_buffers() {
  for (const Buffer& given : dispatch.buffers) {
    const std::string name = image::name_of("buffer", given.binding);
    if (buffer(given.binding) != &given) return Error{ErrorCode::malformed, name + " is given twice"};
    addresses_.push_back(given.bytes.empty() ? 0 : memory.map(name, given.bytes));
  }
  for (const auto& [offset, binding] : dispatch.addresses) {
    if (buffer(binding) == nullptr) {
      return Error{ErrorCode::malformed, fmt::format("the address of {} is asked for, but it is not given",
                                                     image::name_of("buffer", binding))};
    }
    if (offset > max_push_bytes) {
      return Error{ErrorCode::malformed, fmt::format("offset {} is beyond the push constants", offset)};
    }
    const u64 address = address_of(binding);
    push_.resize(std::max<std::size_t>(push_.size(), offset + sizeof address));
    std::memcpy(push_.data() + offset, &address, sizeof address);
  }
  return {};
}

const Buffer* Machine::buffer(sim::Binding binding) const {
  const auto found = std::ranges::find(dispatch.buffers, binding, &Buffer::binding);
  return found != dispatch.buffers.end() ? &*found : nullptr;
}

const BoundImage* Machine::bound_image(sim::Binding binding) const {
  const auto found = std::ranges::find(dispatch.images, binding, &BoundImage::binding);
  return found != dispatch.images.end() ? &*found : nullptr;
}

/// A shader may declare a buffer that it never touches, so a missing one is a fault only when it is.
u64 Machine::address_of(sim::Binding binding) {
  const Buffer* given = buffer(binding);
  if (given == nullptr) return memory.map(image::name_of("buffer", binding) + " (not given)", {});
  return addresses_[static_cast<std::size_t>(given - dispatch.buffers.data())];
}

Word Machine::push_word(u32 index) const {
  Word word = undefined_word;
  const std::size_t offset = std::size_t{index} * 4;
  if (offset >= push_.size()) return word;
  const std::size_t size = std::min<std::size_t>(4, push_.size() - offset);
  std::memcpy(&word.bits, push_.data() + offset, size);
  word.undefined = ~static_cast<u32>(low_bits(size * 8));
  return word;
}

std::vector<u32> Machine::source_words(const ConstRange& range, const Parameters& parameters) {
  using enum ConstRange::Kind;
  switch (range.kind) {
    case group_count: return {dispatch.groups.begin(), dispatch.groups.end()};
    case base_instance: return {parameters.first_instance};
    case base_vertex: return {parameters.first_vertex};
    case draw_index: return {0};
    case base_group: return {0, 0, 0};
    case local_size: return {parameters.local_size.begin(), parameters.local_size.end()};
    case wave_size: return {kernel.wave_size};
    case wave_size_log2: return {static_cast<u32>(std::countr_zero(kernel.wave_size))};
    case constant_data_address:
      return low_and_high(memory.map("the shader's constant data", constant_data_, Memory::Access::read_only));
    default: break;
  }
  std::vector<u32> words;
  if (range.kind == push_constants || range.binding >= kernel.bindings.size()) return words;
  const auto& row = kernel.bindings[range.binding];
  for (u32 element = 0; element < std::min(row.array_size, const_count); ++element) {
    const sim::Binding binding{row.set, row.binding, element};
    if (range.kind == buffer_address) {
      std::ranges::copy(low_and_high(address_of(binding)), std::back_inserter(words));
    } else {
      const Buffer* given = buffer(binding);
      words.push_back(given != nullptr ? static_cast<u32>(std::min<u64>(given->bytes.size(), ~0U)) : 0);
    }
  }
  return words;
}

Status Machine::fill_consts(const Parameters& parameters) {
  const Error beyond{ErrorCode::malformed, "the description fills a const beyond c511.w"};
  for (const ConstRange& range : kernel.consts) {
    if (u64{range.first} + range.words > const_count) return beyond;
    const std::vector<u32> words = source_words(range, parameters);
    for (u32 i = 0; i < range.words; ++i) {
      const u64 source = u64{range.skipped} + i;
      if (range.kind == ConstRange::Kind::push_constants) consts[range.first + i] = push_word(range.skipped + i);
      if (source < words.size()) consts[range.first + i] = {words[source], 0};
    }
  }
  for (const Literal& literal : kernel.literals) {
    if (literal.number >= const_count) return beyond;
    consts[literal.number] = {literal.value, 0};
  }
  return {};
}

std::optional<Resource> Machine::resource(u32 base, u32 index) const {
  if (kernel.bindings.empty()) return Resource{{base, index}};
  for (const auto& row : kernel.bindings) {
    if (row.base == base && index - row.index < row.array_size) {
      return Resource{{row.set, row.binding, index - row.index}, row.kind};
    }
  }
  return std::nullopt;
}

}  // namespace gpuir::sim::ir3::detail
