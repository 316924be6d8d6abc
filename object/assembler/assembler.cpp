// A pass reads the text once, and fills in forward references at its end. It is repeated only if it learns something
// that changes the code above: the wave size, a branch that needs padding, or what the edits need to know.

#include "gpuir/object/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/assembler/directives.hpp"
#include "gpuir/object/assembler/instructions.hpp"
#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/shader.hpp"

namespace gpuir::object {
namespace detail {
namespace {

constexpr unsigned max_passes = 32;

class Pass {
 public:
  Pass(std::string_view text, const amd::Target* target, const Plan& plan)
      : unit_(text, target), instructions_(unit_, plan, text.size()) {}

  void read() {
    while (!unit_.has_ended) {
      const std::optional<Statement> statement = macros_.next();
      if (!statement) break;
      run(*statement);
    }
    unit_.expressions.finish();
  }

  std::optional<amd::WaveSize> stated_wave() {
    if (const std::optional<amd::WaveSize> wave = kernels_.stated_wave()) return wave;
    return shader_wave(unit_.object.metadata);
  }

  /// Returns the branches that need padding.
  Result<std::vector<std::uint32_t>> resolve() {
    std::vector<std::uint32_t> to_pad;
    if (!unit_.source.stopped() && instructions_.has_target()) {
      kernels_.finish(instructions_.wave());
      unit_.resolve();
      to_pad = instructions_.resolve_branches();
    }
    if (unit_.source.has_errors()) return unit_.source.take_errors();
    return to_pad;
  }

  const Instructions& instructions() const { return instructions_; }

  Assembly take_assembly() {
    const amd::WaveSize wave = instructions_.wave();
    return {std::move(unit_.object), wave, instructions_.take_listing()};
  }

 private:
  void run(Statement statement) {
    if (statement.stray != nullptr) [[unlikely]] {
      unit_.source.error(
          unit_.source.origin(statement.stray),
          fmt::format("byte {:#04x} is no ASCII character of assembly; only comments and strings can have it",
                      static_cast<std::uint8_t>(*statement.stray)));
    }
    while (!statement.text.empty()) {
      const std::string_view word = leading_name(statement.text);
      TextCursor text{statement.text.substr(word.size())};
      const bool defines =
          word.empty() ? text.peek() == '"' : text.peek() == ':' || (text.peek() == '=' && text.peek(1) != '=');
      if (!defines) return run_operation(statement, word, text);
      text = TextCursor{statement.text};
      if (!run_definition(text)) return;
      statement.text = text.rest();
    }
  }

  /// A label or `name = expression`. Returns whether the line may go on.
  bool run_definition(TextCursor& text) {
    const Origin origin = unit_.source.origin(text);
    const std::optional<std::uint64_t> number = is_digit(text.peek()) ? text.number() : std::nullopt;
    const std::optional<std::uint32_t> name = number ? unit_.expressions.next_numeric_label(*number) : unit_.name(text);
    if (!name) return false;
    if (!number && text.accept('='))
      return elf_.assign(*name, text, true) && !text.at_end() && unit_.expected(text, "the end of the line");
    if (!unit_.expect(text, ':')) return false;
    unit_.define_label(*name, origin);
    return true;
  }

  void run_operation(const Statement& statement, std::string_view word, TextCursor& operands) {
    if (macros_.call(word, operands.rest())) return;
    if (!word.starts_with('.')) {
      if (!kernels_.is_open()) return instructions_.assemble(statement);
      unit_.error(TextCursor{statement.text}, "expected an .amdhsa_ directive or .end_amdhsa_kernel");
      kernels_.close();
      return;
    }
    directive_ = word;
    std::transform(directive_.begin(), directive_.end(), directive_.begin(), to_lower);
    if (!elf_.run(directive_, operands) && !kernels_.run(directive_, operands) &&
        !macros_.run_directive(directive_, operands)) {
      unit_.error(TextCursor{statement.text},
                  fmt::format("the directive {:?} is unknown or not supported", word.substr(0, 64)));
    }
  }

  Unit unit_;
  Macros macros_{unit_.source, unit_};
  ElfDirectives elf_{unit_};
  KernelDirectives kernels_{unit_};
  Instructions instructions_;
  std::string directive_;
};

/// The edits, counted by the instructions of the text. The listing that they refer to has the padding of branches too.
Result<std::vector<Edit>> edits_of_text(std::span<const Edit> edits, const std::vector<std::uint32_t>& padded,
                                        std::uint32_t count) {
  std::vector<Edit> result{edits.begin(), edits.end()};
  std::uint32_t pads = 0;
  std::uint32_t previous = 0;
  for (Edit& edit : result) {
    while (pads < padded.size() && padded[pads] + pads + 1 < edit.instruction) ++pads;
    if (pads < padded.size() && padded[pads] + pads + 1 == edit.instruction) edit.remove = false;
    if (edit.instruction < std::exchange(previous, edit.instruction) || edit.instruction - pads >= count) {
      return Error{ErrorCode::malformed,
                   "the edits are out of order, or name an instruction that the text does not have"};
    }
    edit.instruction -= pads;
  }
  return result;
}

}  // namespace
}  // namespace detail

Result<Assembly> assemble(std::string_view text, const AssembleOptions& options) {
  using namespace detail;
  Plan plan{options.wave};
  std::vector<Edit> edits;
  for (unsigned count = 0; count < max_passes; ++count) {
    Pass pass{text, options.target, plan};
    pass.read();
    if (const std::optional<amd::WaveSize> stated = pass.stated_wave();
        stated && !plan.wave && stated != pass.instructions().wave()) {
      plan.wave = stated;
      continue;
    }
    if (!edits.empty() && pass.instructions().count() != plan.targets.size()) {
      return Error{ErrorCode::unsupported,
                   "code cannot be inserted, since the text has conditions on the size of its code"};
    }
    const Result<std::vector<std::uint32_t>> to_pad = pass.resolve();
    if (!to_pad) return to_pad.errors();
    if (!to_pad->empty()) {
      std::vector<std::uint32_t> padded;
      std::set_union(plan.padded.begin(), plan.padded.end(), to_pad->begin(), to_pad->end(),
                     std::back_inserter(padded));
      plan.padded = std::move(padded);
    } else if (edits.empty() && !options.edits.empty()) {
      Result<std::vector<Edit>> counted = edits_of_text(options.edits, plan.padded, pass.instructions().count());
      if (!counted) return counted.errors();
      plan.targets = pass.instructions().branch_targets();
      edits = *std::move(counted);
      plan.edits = edits;
    } else {
      return pass.take_assembly();
    }
  }
  return Error{ErrorCode::limit, fmt::format("the padding of branches did not settle in {} passes", max_passes)};
}

}  // namespace gpuir::object
