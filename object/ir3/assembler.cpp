#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <unordered_map>

#include "gpuir/ir3/decoder.hpp"
#include "gpuir/ir3/fragment.hpp"
#include "gpuir/ir3/parser.hpp"
#include "gpuir/ir3/text/directives.hpp"
#include "gpuir/object/ir3/listing.hpp"
#include "gpuir/object/ir3/shader.hpp"

namespace gpuir::object {
namespace {

using namespace gpuir::detail::lexical;

using gpuir::detail::machine_text::Line;
using gpuir::detail::machine_text::Lines;

/// Visits each line, and collects the errors, but gives up on what is plainly some other kind of file.
Errors for_each_line(std::string_view text, auto visit) {
  constexpr std::size_t most_errors = 1000;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') != std::string_view::npos) {
    return {{ErrorCode::malformed, "this is binary data or UTF-16; text must be UTF-8", Location::in_text(1, 1)}};
  }
  Errors errors;
  Lines lines{text};
  while (std::optional<Line> line = lines.next()) {
    visit(*line);
    line->expect_end();
    if (line->failed()) errors.push_back(*line->error());
    if (errors.size() < most_errors) continue;
    errors.push_back({ErrorCode::limit, "too many errors", errors.back().location});
    break;
  }
  return errors;
}

/// Sixteen hexadecimal digits, with or without `0x`. It does not move if they do not come next.
std::optional<std::uint64_t> accept_hex_word(Line& line) {
  std::string_view digits = line.peek_word();
  if (ir3::detail::text::comes_next(line, "0x")) digits.remove_prefix(2);
  std::uint64_t word = 0;
  const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), word, 16).ptr;
  if (digits.size() != 16 || end - digits.data() != 16) return std::nullopt;
  line.word();
  return word;
}

Location place_of(const Line& line) {
  return Location::in_text(line.line_number(), static_cast<std::uint32_t>(line.position() + 1));
}

/// The least that a driver must provide for what the code and the description name.
struct Needs {
  unsigned registers = 0;
  unsigned consts = 0;  ///< In components.
  unsigned push_words = 0;
  ir3::detail::FragmentEffects effects;

  void add_registers(unsigned number, unsigned count, bool half) {
    if (number >= ir3::reg::general_count) return;
    registers = std::max(registers, (std::min(number + count, ir3::reg::general_count) - 1) / (half ? 8 : 4) + 1);
  }

  void add(const ir3::Instruction& instruction) {
    const ir3::Fields& fields = instruction.fields;
    effects.add(instruction.opcode);
    for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
      const Operand slot = instruction.slots()[i];
      const unsigned steps = i < instruction.definition_count || slot.has(ir3::modifier::increment) ? fields.repeat : 0;
      // How far a0.x reaches cannot be known.
      if (ir3::is_relative(slot) && ir3::is_const(slot)) {
        consts = std::max(consts, ir3::Target::compute_consts * 4);
      } else if (ir3::is_relative(slot)) {
        registers = ir3::reg::general_count / 4;
      } else if (ir3::is_const(slot)) {
        consts = std::max(consts, ir3::const_number(slot) + steps + 1);
      } else if (slot.has_register()) {
        const bool half = ir3::is_half(slot);
        add_registers(ir3::number_of(slot.reg(), half).value_or(0), ir3::components(slot) + steps, half);
      }
    }
    if (info(instruction.opcode).has(ir3::flag::writes_consts)) {
      const bool is_indexed = fields.a1 || instruction.opcode == ir3::Opcode::ldc_k;
      const unsigned words = fields.count * (instruction.opcode == ir3::Opcode::ldg_k ? 4U : 1U);
      consts = std::max(consts, is_indexed ? ir3::Target::compute_consts * 4 : fields.first_const + words);
    }
    if (instruction.opcode == ir3::Opcode::stsc) {
      push_words = std::max(push_words, static_cast<unsigned>(fields.offset) + fields.count);
    }
  }

  void add(const ir3::Kernel& kernel) {
    for (const auto* ports : {&kernel.inputs, &kernel.outputs}) {
      for (const ir3::Port& port : *ports) {
        add_registers(port.number, static_cast<unsigned>(std::bit_width(port.mask | 1U)), port.half);
      }
    }
    for (const ir3::Literal& literal : kernel.literals) consts = std::max(consts, literal.number + 1);
    for (const ir3::ConstRange& range : kernel.consts) {
      consts = std::max(consts, range.first + range.words);
      if (range.kind == ir3::ConstRange::Kind::push_constants) {
        push_words = std::max(push_words, range.skipped + range.words);
      }
    }
  }
};

class ShaderAssembler final : ir3::detail::text::Resolver {
 public:
  explicit ShaderAssembler(const ir3::Target& target) : target_(target) { result_.shader.target = &target; }

  Result<Ir3Assembly> assemble(std::string_view text) && {
    Errors errors = for_each_line(text, [&](Line& line) { statement(line); });
    link(errors);
    ir3::Kernel& kernel = result_.shader.kernel;
    if (detail::listing_target(text) != nullptr) {
      const ir3::Kernel before = kernel;
      detail::read_listing_comments(text, result_, errors);
      states_registers_ |= kernel.registers != before.registers;
      states_consts_ |= kernel.const_length != before.const_length;
    }
    if (const std::string_view fault = ir3::detail::description::fault_of_references(kernel); !fault.empty()) {
      errors.push_back({ErrorCode::malformed, std::string{fault}, last_consts_});
    }
    std::ranges::stable_sort(errors, {}, [](const Error& error) { return error.location.line; });
    if (!errors.empty()) return errors;
    needs_.add(kernel);
    needs_.effects.describe(kernel);
    if (!states_registers_) kernel.registers = needs_.registers;
    if (!states_consts_) kernel.const_length = (std::min(needs_.consts, ir3::const_count) + 3) / 4;
    if (!states_push_) kernel.push_constant_bytes = std::min(needs_.push_words, ir3::const_count) * 4;
    return std::move(result_);
  }

 private:
  struct Use {
    std::string_view name;
    std::size_t index;
    Location location;
  };

  void statement(Line& line) {
    while (define_label(line)) {
    }
    if (line.at_end() || line.failed()) return;
    const Location place = place_of(line);
    if (line.accept('.')) return directive_in_any_case(line, place);
    if (line.accept('@')) return detail::read_at_line(line, result_.shader.kernel);
    // A listing has each word in front of its text.
    const std::size_t start = line.position();
    const std::optional<std::uint64_t> listed = accept_hex_word(line);
    if (listed && line.at_end()) return line.fail_at(start, "this is a word, not its text; write .word before it");
    ir3::detail::text::Parsed parsed;
    const std::uint64_t word = ir3::detail::text::read_and_encode(line, parsed, target_.generation, *this);
    if (listed && *listed != word) line.fail_at(start, fmt::format("the text of this line encodes as {:016x}", word));
    if (!line.failed()) needs_.add(parsed.instruction);
    append(word, place);
  }

  void append(std::uint64_t word, Location place) {
    result_.shader.code.push_back(word);
    result_.places.push_back(place);
  }

  bool define_label(Line& line) {
    TextCursor ahead = line;
    const std::string_view name = ahead.word();
    if (name.empty() || !ahead.accept(':')) return false;
    if (is_digit(name.front())) line.fail("a label starts with a letter or an underscore");
    if (!labels_.emplace(name, result_.shader.code.size()).second) line.fail("there is already a label '", name, "'");
    line.rewind(ahead.position());
    return true;
  }

  void directive_in_any_case(Line& line, Location place) {
    // Only a quoted name keeps its case.
    std::string text = std::string(line.position(), ' ') += line.rest();
    std::transform(text.begin(), std::ranges::find(text, '"'), text.begin(), to_lower);
    Line lower{text, line.line_number()};
    directive(lower, place);
    if (lower.failed()) line.fail_at(lower.error()->location.column - 1, lower.error()->message);
    line.rewind(lower.position());
  }

  void directive(Line& line, Location place) {
    if (line.accept_word("target")) {
      if (!line.accept_word(target_.name)) {
        line.fail("the text is for '", line.peek_word(), fmt::format("', not for {}", target_.name));
      }
    } else if (line.accept_word("word")) {
      const std::optional<std::uint64_t> word = accept_hex_word(line);
      if (!word) line.fail("expected 16 hexadecimal digits");
      if (const auto instruction = ir3::decode(word.value_or(0), target_.generation)) needs_.add(*instruction);
      append(word.value_or(0), place);
    } else {
      const std::string_view name = line.peek_word();
      states_registers_ |= name == "registers";
      states_consts_ |= name == "const_length";
      states_push_ |= name == "push_constant_bytes";
      result_.states_branch_stack |= name == "branch_stack";
      if (name == "consts") last_consts_ = place;
      ir3::detail::text::read_directive(line, result_.shader.kernel);
    }
  }

  Operand label(Line& line) override {
    const Location place = place_of(line);
    const std::string_view name = line.word();
    if (name.empty()) line.fail("expected a label or a distance");
    if (!line.failed()) uses_.push_back({name, result_.shader.code.size(), place});
    return Operand::label({0});
  }

  void link(Errors& errors) {
    for (const Use& use : uses_) {
      const auto found = labels_.find(use.name);
      if (found == labels_.end()) {
        errors.push_back({ErrorCode::malformed, fmt::format("there is no label '{:.80}'", use.name), use.location});
        continue;
      }
      std::uint64_t& word = result_.shader.code[use.index];
      word = ir3::with_distance(word, static_cast<std::int32_t>(found->second - use.index));
    }
  }

  const ir3::Target& target_;
  Ir3Assembly result_;
  std::unordered_map<std::string_view, std::size_t> labels_;
  std::vector<Use> uses_;
  Needs needs_;
  Location last_consts_;
  bool states_registers_ = false;
  bool states_consts_ = false;
  bool states_push_ = false;
};

}  // namespace

const ir3::Target* named_ir3_target(std::string_view text) {
  if (const ir3::Target* const listed = detail::listing_target(text)) return listed;
  // It comes before any code, so that other kinds of text are not read to their end.
  Lines lines{text};
  for (std::optional<Line> line = lines.next(); line && line->peek() == '.'; line = lines.next()) {
    if (!ir3::detail::text::accept_token(*line, ".target")) continue;
    std::string name{line->word()};
    std::ranges::transform(name, name.begin(), to_lower);
    return ir3::find_target(name);
  }
  return nullptr;
}

Result<Ir3Assembly> assemble_ir3(std::string_view text, const ir3::Target* target) {
  if (target == nullptr) target = named_ir3_target(text);
  if (target == nullptr) {
    return Error{ErrorCode::malformed, "the text names no Adreno target, as in '.target a740'",
                 Location::in_text(1, 1)};
  }
  return ShaderAssembler{*target}.assemble(text);
}

Result<std::vector<std::uint64_t>> parse_ir3_hex(std::string_view text) {
  std::vector<std::uint64_t> code;
  const Errors errors = for_each_line(text, [&](Line& line) {
    while (!line.at_end()) {
      const std::optional<std::uint64_t> word = accept_hex_word(line);
      if (!word) return line.fail("expected an instruction as 16 hexadecimal digits");
      code.push_back(*word);
      line.accept(',');
    }
  });
  if (!errors.empty()) return errors;
  return code;
}

}  // namespace gpuir::object
