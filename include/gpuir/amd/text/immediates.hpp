#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/amd/text/immediate_names.hpp"
#include "gpuir/amd/text/state.hpp"

// The text of immediates, by their role. Each also reads as a plain number, and is printed as one if its own syntax
// would lose a bit.
namespace gpuir::amd::detail::codec {

using Immediate = std::optional<std::int64_t>;

inline bool is_at_call(const Parsing& p, std::string_view prefix = {}) {
  if (!is_letter(p.text.peek()) || !p.text.rest().starts_with(prefix)) return false;
  TextCursor ahead = p.text;
  ahead.advance(p.peek_word().size());
  return ahead.peek() == '(';
}

/// One of `names`, or a number up to `most`.
inline Immediate parse_named_number(Parsing& p, std::span<const NamedNumber> names, std::string_view what,
                                    unsigned most) {
  const std::string_view word = p.text.peek_word();
  bool is_known = false;
  for (const NamedNumber& named : names) {
    is_known = is_known || named.name == word;
    if (named.is_on(p.target) && p.text.accept_word(named.name)) return named.number;
  }
  if (!is_known) return p.integer(what, 0, most);
  p.fail(p.target.name, " has no ", word);
  return std::nullopt;
}

struct WaitCounter {
  std::string_view name;
  unsigned WaitCounts::* count;
};
inline constexpr std::array<WaitCounter, 3> wait_counters{
    {{"vmcnt", &WaitCounts::vm}, {"expcnt", &WaitCounts::exp}, {"lgkmcnt", &WaitCounts::lgkm}}};

[[gnu::flatten]] inline bool print_wait_counts(TextWriter& out, unsigned value, Generation generation) {
  WaitCounts counts = unpack_wait_counts(value, generation);
  if (pack(counts, generation) != value) return false;
  if (counts == WaitCounts{}) counts = max_wait_counts(generation);
  std::string_view gap;
  for (const WaitCounter& counter : wait_counters) {
    if (counts.*counter.count == WaitCounts::no_wait) continue;
    out << std::exchange(gap, " ") << counter.name << '(' << counts.*counter.count << ')';
  }
  return true;
}

/// After a `name(value)` of a list: whether another one follows.
inline bool has_more_counters(Parsing& p) { return p.text.accept('&') || p.text.accept(',') || !p.text.at_end(); }

[[gnu::flatten]] inline Immediate parse_wait_counts(Parsing& p) {
  const WaitCounts max = max_wait_counts(p.target.generation);
  WaitCounts counts;
  do {
    const std::size_t start = p.text.position();
    std::string_view name = p.word();
    const bool saturates = name.ends_with("_sat");
    if (saturates) name.remove_suffix(4);
    const auto* counter = wait_counters.begin();
    while (counter != wait_counters.end() && !scan::equal(counter->name, name)) ++counter;
    if (counter == wait_counters.end()) return p.fail_at(start, "expected vmcnt, expcnt or lgkmcnt"), std::nullopt;
    const std::int64_t most = max.*counter->count;
    const Immediate count = p.expect('(') ? p.integer(name, 0, saturates ? INT64_MAX : most) : std::nullopt;
    if (!count || !p.expect(')')) return std::nullopt;
    counts.*counter->count = static_cast<unsigned>(*count < most ? *count : most);
  } while (has_more_counters(p));
  return pack(counts, p.target.generation);
}

inline bool print_dependency_counts(TextWriter& out, unsigned value, Generation generation) {
  const DependencyCounts counts = unpack_dependency_counts(value, generation);
  if (pack(counts, generation) != value) return false;
  std::string_view gap;
  for (const DependencyCounter& counter : dependency_counters) {
    const bool waits = counts.*counter.count != counter.bits.max();
    if (generation < counter.since || (!waits && counts != DependencyCounts{})) continue;
    out << std::exchange(gap, " ") << counter.name << '(' << counts.*counter.count << ')';
  }
  return true;
}

inline Immediate parse_dependency_counts(Parsing& p) {
  DependencyCounts counts;
  std::uint32_t seen = 0;
  do {
    const std::size_t start = p.text.position();
    const std::string_view name = p.word();
    const DependencyCounter* counter = nullptr;
    for (const DependencyCounter& known : dependency_counters) {
      if (known.name == name && p.target.generation >= known.since) counter = &known;
    }
    if (counter == nullptr) return p.fail_at(start, p.target.name, " has no counter ", name), std::nullopt;
    if (counter->bits.read(seen) != 0) return p.fail_at(start, name, " is given twice"), std::nullopt;
    seen |= 1U << counter->bits.low();
    const Immediate count = p.expect('(') ? p.integer(name, 0, counter->bits.max()) : std::nullopt;
    if (!count || !p.expect(')')) return std::nullopt;
    counts.*counter->count = static_cast<unsigned>(*count);
  } while (has_more_counters(p));
  return pack(counts, p.target.generation);
}

inline bool print_alu_delay(TextWriter& out, unsigned value) {
  const AluDelay delay = unpack_alu_delay(value);
  if (pack(delay) != value) return false;
  std::string_view gap;
  const auto part = [&](std::string_view name, unsigned n, std::span<const std::string_view> names) {
    if (n != 0) out << std::exchange(gap, " | ") << name << '(' << names[n] << ')';
  };
  part("instid0", static_cast<unsigned>(delay.first), names::alu_dependencies);
  part("instskip", delay.distance, names::alu_distances);
  part("instid1", static_cast<unsigned>(delay.second), names::alu_dependencies);
  if (value == 0) out << '0';
  return true;
}

inline Immediate parse_alu_delay(Parsing& p) {
  static constexpr std::array<std::string_view, 3> part_names{"instid0", "instskip", "instid1"};
  std::array<unsigned, 3> parts{};
  do {
    const std::optional<unsigned> part = p.one_of(part_names);
    if (!part || !p.expect('(')) return std::nullopt;
    const std::optional<unsigned> value =
        *part == 1 ? p.one_of(names::alu_distances) : p.one_of(names::alu_dependencies);
    if (!value || !p.expect(')')) return std::nullopt;
    parts[*part] = *value;
  } while (p.text.accept('|'));
  return pack(AluDelay{static_cast<AluDependency>(parts[0]), parts[1], static_cast<AluDependency>(parts[2])});
}

/// The operations that a message takes; none for most.
inline std::span<const NamedNumber> operations_of(unsigned id, const Target& target) {
  if (target.generation >= Generation::gfx11) return {};
  if (id == message::system) return names::system_operations;
  return id == message::gs || id == message::gs_done ? names::gs_operations : std::span<const NamedNumber>{};
}

inline bool takes_stream(Message sent, const Target& target) {
  return !operations_of(sent.id, target).empty() && sent.id != message::system && sent.operation != message::gs_nop;
}

inline bool is_meaningful(Message sent, const Target& target) {
  const auto operations = operations_of(sent.id, target);
  if (sent.stream != 0 && !takes_stream(sent, target)) return false;
  if (operations.empty()) return sent.operation == 0;
  return find_number(operations, sent.operation, target) != nullptr &&
         (sent.id != message::gs || sent.operation != message::gs_nop);
}

inline void print_message(TextWriter& out, unsigned value, const Target& target) {
  const Message sent = unpack_message(value, target.generation);
  const NamedNumber* const named = find_number(names::messages, sent.id, target);
  if (pack(sent, target.generation) != value) {
    out << value;
  } else if (named == nullptr || !is_meaningful(sent, target)) {
    out << "sendmsg(" << sent.id << ", " << sent.operation << ", " << sent.stream << ')';
  } else {
    out << "sendmsg(" << named->name;
    if (const auto* operation = find_number(operations_of(sent.id, target), sent.operation, target))
      out << ", " << operation->name;
    if (takes_stream(sent, target)) out << ", " << sent.stream;
    out << ')';
  }
}

/// After `sendmsg(`.
inline Immediate parse_message(Parsing& p) {
  const std::size_t start = p.text.position();
  const MessageBits bits = message_bits(p.target.generation);
  const bool is_named = p.text.rest().starts_with("MSG_");
  const Immediate id = parse_named_number(p, names::messages, "the message", bits.id.max());
  if (!id) return std::nullopt;
  const auto operations = operations_of(static_cast<unsigned>(*id), p.target);
  const bool has_operation = p.text.accept(',');
  const Immediate operation =
      has_operation ? parse_named_number(p, operations, "the operation", bits.operation.max()) : 0;
  const bool has_stream = operation && p.text.accept(',');
  const Immediate stream = has_stream ? p.integer("the stream", 0, bits.stream.max()) : 0;
  if (!operation || !stream || !p.expect(')')) return std::nullopt;
  const Message sent{static_cast<unsigned>(*id), static_cast<unsigned>(*operation), static_cast<unsigned>(*stream)};
  if (is_named && (has_operation == operations.empty() || (has_stream && !takes_stream(sent, p.target)) ||
                   !is_meaningful(sent, p.target))) {
    return p.fail_at(start, "the operation or the stream does not suit this message"), std::nullopt;
  }
  return pack(sent, p.target.generation);
}

inline void print_hardware_register(TextWriter& out, unsigned value, const Target& target) {
  const HardwareRegisterField field = unpack_hardware_register(value);
  out << "hwreg(";
  if (const NamedNumber* const named = find_number(names::hardware_registers, field.id, target)) {
    out << named->name;
  } else {
    out << field.id;
  }
  if (field != HardwareRegisterField{field.id}) out << ", " << field.offset << ", " << field.size;
  out << ')';
}

/// After `hwreg(`.
inline Immediate parse_hardware_register(Parsing& p) {
  const Immediate id = parse_named_number(p, names::hardware_registers, "the hardware register", 63);
  const bool is_part = id && p.text.accept(',');
  const Immediate offset = is_part ? p.integer("the offset", 0, 31) : 0;
  const Immediate size = is_part && offset && p.expect(',') ? p.integer("the size", 1, 32) : 32;
  if (p.error || !p.expect(')')) return std::nullopt;
  return pack(
      HardwareRegisterField{static_cast<unsigned>(*id), static_cast<unsigned>(*offset), static_cast<unsigned>(*size)});
}

/// After the brace of `{id: 1, offset: 2, size: 3}`, whose last two parts may be left out.
inline Immediate parse_hardware_register_parts(Parsing& p) {
  static constexpr std::array<std::string_view, 3> part_names{"id", "offset", "size"};
  std::array<Immediate, 3> parts;
  do {
    const std::size_t start = p.text.position();
    const std::optional<unsigned> part = p.one_of(part_names);
    if (!part || !p.expect(':')) return std::nullopt;
    if (parts[*part]) return p.fail_at(start, part_names[*part], " is given twice"), std::nullopt;
    parts[*part] = *part == 0   ? parse_named_number(p, names::hardware_registers, "the hardware register", 63)
                   : *part == 1 ? p.integer("the offset", 0, 31)
                                : p.integer("the size", 1, 32);
  } while (!p.error && p.text.accept(','));
  if (p.error || !p.expect('}')) return std::nullopt;
  if (!parts[0]) return p.fail("the hardware register needs an id"), std::nullopt;
  return pack(HardwareRegisterField{static_cast<unsigned>(*parts[0]), static_cast<unsigned>(parts[1].value_or(0)),
                                    static_cast<unsigned>(parts[2].value_or(32))});
}

inline bool print_index_mode(TextWriter& out, unsigned value) {
  if (value >> names::indexed_operands.size() != 0) return false;
  std::string_view gap;
  out << "gpr_idx(";
  for (unsigned i = 0; i < names::indexed_operands.size(); ++i) {
    if ((value >> i & 1) != 0) out << std::exchange(gap, ",") << names::indexed_operands[i];
  }
  out << ')';
  return true;
}

/// After `gpr_idx(`.
inline Immediate parse_index_mode(Parsing& p) {
  std::int64_t mode = 0;
  while (!p.text.accept(')')) {
    const std::optional<unsigned> operand =
        mode == 0 || p.expect(',') ? p.one_of(names::indexed_operands) : std::nullopt;
    if (!operand) return std::nullopt;
    mode |= 1 << *operand;
  }
  return mode;
}

inline bool print_version(TextWriter& out, unsigned value, const Target& target) {
  if ((value & 0x1f00) != 0) return false;
  const unsigned number = value & 0xff;
  // LLVM writes the expression that it built, which nests to the left.
  unsigned bit_count = 0;
  for (const NamedNumber& bit : names::version_bits) bit_count += (value & bit.number) != 0 ? 1 : 0;
  for (unsigned i = 1; i < bit_count; ++i) out << '(';
  if (const NamedNumber* const named = find_number(names::versions, number, target)) {
    out << named->name;
  } else {
    out << number;
  }
  for (const NamedNumber& bit : names::version_bits) {
    if ((value & bit.number) != 0) out << '|' << bit.name << (--bit_count != 0 ? ")" : "");
  }
  return true;
}

/// Names and numbers joined by `|`, in any parentheses.
inline Immediate parse_version(Parsing& p) {
  std::int64_t value = 0;
  unsigned depth = 0;
  do {
    while (p.text.accept('(')) ++depth;
    const std::optional<std::uint64_t> number = p.text.number();
    const bool is_bit = p.text.peek_word().ends_with("_BIT");
    const Immediate part =
        number ? Immediate{static_cast<std::int64_t>(*number)}
               : parse_named_number(p, is_bit ? std::span<const NamedNumber>{names::version_bits} : names::versions,
                                    "the version", UINT16_MAX);
    if (!part) return std::nullopt;
    value |= *part;
    while (depth != 0 && p.text.accept(')')) --depth;
  } while (p.text.accept('|'));
  if (depth != 0) p.expect(')');
  if (value < 0 || value > UINT16_MAX) p.fail("the version must fit 16 bits");
  return p.error ? std::nullopt : Immediate{value};
}

/// Other plain numbers are decimal if they are as small as an inline constant.
inline bool prints_in_hex(const Subject& subject) {
  using enum Opcode;
  const Opcode opcode = subject.instruction.opcode;
  return subject.format() == Format::sopk || std::strncmp(subject.info().name, "s_wait_", 7) == 0 ||
         opcode == s_clause || opcode == s_round_mode || opcode == s_ttracedata_imm ||
         opcode == s_set_inst_prefetch_distance;
}

/// Whether the role's own syntax could say `value`, and did.
inline bool print_symbolic(Printing& p, Role role, unsigned value) {
  switch (role) {
    case Role::wait_counts: return print_wait_counts(p.out, value, p.target.generation);
    case Role::dependency_counts: return print_dependency_counts(p.out, value, p.target.generation);
    case Role::alu_delay: return print_alu_delay(p.out, value);
    case Role::message: print_message(p.out, value, p.target); return true;
    case Role::hardware_register: print_hardware_register(p.out, value, p.target); return true;
    case Role::index_mode: return print_index_mode(p.out, value);
    case Role::version: return print_version(p.out, value, p.target);
    case Role::target: p.out << value; return true;
    case Role::parameter:
      if (value < names::parameters.size()) p.out << names::parameters[value];
      return value < names::parameters.size();
    case Role::number:
    case Role::signed_number: {
      const int number = role == Role::signed_number ? static_cast<std::int16_t>(value) : static_cast<int>(value);
      const bool is_decimal = !prints_in_hex(p) && number >= -16 && number <= 64;
      if (is_decimal) p.out << number;
      return is_decimal;
    }
    default: return false;
  }
}

inline void print_immediate(Printing& p, Role role, unsigned value) {
  if (value > UINT16_MAX || !print_symbolic(p, role, value)) p.out << Hex{value};
}

inline Immediate parse_immediate(Parsing& p, Role role) {
  const auto opens = [&](std::string_view name) {
    return is_at_call(p) && p.text.accept_word(name) && p.text.accept('(');
  };
  if (role == Role::wait_counts && is_at_call(p)) return parse_wait_counts(p);
  if (role == Role::dependency_counts && is_at_call(p, "depctr_")) return parse_dependency_counts(p);
  if (role == Role::alu_delay && is_at_call(p, "inst")) return parse_alu_delay(p);
  if (role == Role::message && opens("sendmsg")) return parse_message(p);
  if (role == Role::hardware_register && opens("hwreg")) return parse_hardware_register(p);
  if (role == Role::hardware_register && p.text.accept('{')) return parse_hardware_register_parts(p);
  if (role == Role::index_mode) return opens("gpr_idx") ? parse_index_mode(p) : p.integer("the mode", 0, 15);
  if (role == Role::version && p.text.rest().find("UC_VERSION_") != std::string_view::npos) return parse_version(p);
  if (role == Role::parameter) return p.one_of(names::parameters);
  const bool is_unsigned =
      role == Role::message || role == Role::hardware_register || (role == Role::number && p.format() != Format::sopp);
  const Immediate value = p.integer("the immediate", is_unsigned ? 0 : INT16_MIN, UINT16_MAX);
  return value ? Immediate{*value & 0xffff} : std::nullopt;
}

}  // namespace gpuir::amd::detail::codec
