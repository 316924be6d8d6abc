#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/assembler.hpp"
#include "gpuir/object/assembler/unit.hpp"
#include "gpuir/object/shapes/shapes.hpp"

namespace gpuir::object::detail {

/// What a pass knows from the passes before it. Instructions are counted in the order of the text.
struct Plan {
  std::optional<amd::WaveSize> wave{};
  std::vector<std::uint32_t> padded{};  ///< The branches that need an `s_nop` after them, in rising order.
  std::span<const Edit> edits{};
  /// With edits: for each instruction that branches to the start of another, that one; else `no_index`.
  std::vector<std::uint32_t> targets{};
};

/// Assembles the instructions of one pass, with their edits, and resolves their branches.
class Instructions final : amd::Resolver {
 public:
  Instructions(Unit& unit, const Plan& plan, std::size_t text_size);

  void assemble(const Statement& statement);

  /// After the last line: fills in the branches. Returns those that turn out to need padding.
  std::vector<std::uint32_t> resolve_branches();
  /// After resolve_branches(), on a pass without edits: Plan::targets.
  std::vector<std::uint32_t> branch_targets() const;

  /// Stops the pass unless there is a target that has the wave size.
  bool has_target();
  /// There must be a target.
  amd::WaveSize wave() const { return plan_.wave.value_or(unit_.object.target->default_wave()); }
  std::uint32_t count() const { return count_; }
  std::vector<InstructionPlace> take_listing() { return std::move(listing_); }

 private:
  struct Branch {
    Fixup fixup;
    std::uint32_t instruction;
    std::int64_t target = -1;  ///< Its offset in the same section, once known.
  };

  Result<amd::Expression> expression(TextCursor& text, bool primary) override;
  std::optional<Operand> operand(TextCursor& text) override;
  std::optional<Term> read_term(TextCursor& text, bool primary);

  /// Whether `start` has nothing to do or to refuse.
  bool is_ready() {
    return parser_ && !unit_.is_discarding() && unit_.current().kind == SectionKind::code &&
           unit_.current().bytes.size() % 4 == 0;
  }
  bool start();
  void assemble_in_full(Origin origin, bool is_removed);
  Status parse_again(Status first);
  void refuse(const Error& error, Origin origin);
  Status parse(std::string_view text, bool folds_labels);
  std::string_view fold_case(std::string_view text);
  bool apply_edits(Origin origin);
  std::uint32_t emit(std::span<const std::uint32_t> words, Origin origin);
  void defer_literal(std::uint32_t offset);
  void count_registers();
  void resolve(Branch& branch, std::vector<std::uint32_t>& to_pad);

  Unit& unit_;
  const Plan& plan_;
  std::optional<InstructionParser> parser_;
  std::optional<Shapes> shapes_;
  std::optional<InstructionDecoder> decoder_;  ///< Splits the words of edits.
  amd::Parsed parsed_;
  std::vector<InstructionPlace> listing_;
  std::vector<Branch> branches_;
  std::vector<std::uint32_t> starts_;  ///< With edits, where each instruction's edits start.
  std::uint32_t count_ = 0;
  std::size_t next_edit_ = 0;
  std::size_t next_padded_ = 0;
  std::int32_t shift_ = 0;          ///< The bytes that edits have added since the last `s_getpc_b64`.
  Name* next_free_vgpr_ = nullptr;  ///< `.amdgcn.next_free_vgpr`.
  Name* next_free_sgpr_ = nullptr;
  unsigned most_vgprs_ = 0;  ///< What those two would be, had the text not set them.
  unsigned most_sgprs_ = 0;

  // Of the statement that is being parsed.
  std::string_view text_;
  std::string folded_;
  bool names_symbol_ = false;
  bool is_folded_ = false;
  bool folds_labels_ = false;
  bool could_fold_labels_ = false;
  std::optional<Term> open_term_;  ///< The expression that is left for a fix-up.
  const char* open_place_ = nullptr;
  bool is_open_branch_ = false;
};

}  // namespace gpuir::object::detail
