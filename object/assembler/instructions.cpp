#include "gpuir/object/assembler/instructions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/padding.hpp"

namespace gpuir::object::detail {
namespace {

constexpr std::size_t usual_line_length = 24;

bool is_literal(const amd::Instruction& instruction, std::size_t slot) {
  return instruction.slot_data[slot].kind() == Operand::Kind::literal ||
         amd::role_of(instruction, slot) == amd::Role::literal;
}

bool has_capital(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) { return c != to_lower(c); });
}

bool is_below(const Name& variable, std::int64_t count) { return variable.latest->value.number < count; }

void raise(Name& variable, std::int64_t count) {
  std::int64_t& number = variable.latest->value.number;
  if (variable.latest->value.is_number()) number = std::max(number, count);
}

}  // namespace

Instructions::Instructions(Unit& unit, const Plan& plan, std::size_t text_size) : unit_(unit), plan_(plan) {
  listing_.reserve(std::min<std::size_t>(text_size, max_text_size) / usual_line_length);
  const auto declare = [&](std::string_view text) {
    const std::uint32_t name = unit.expressions.intern(text);
    unit.define(name, {}, true, {1, 1});
    return &unit.expressions[name];
  };
  next_free_vgpr_ = declare(".amdgcn.next_free_vgpr");
  next_free_sgpr_ = declare(".amdgcn.next_free_sgpr");
}

/// The parser may be reading a copy in lower case, but names are taken from the statement as it is.
std::optional<Term> Instructions::read_term(TextCursor& text, bool primary) {
  names_symbol_ = true;
  TextCursor original{text_};
  original.rewind(text.position());
  const std::optional<Term> term = unit_.expressions.parse(original, unit_.here(), primary);
  if (term) text.rewind(original.position());
  return term;
}

Result<amd::Expression> Instructions::expression(TextCursor& text, bool primary) {
  // What looks like a symbol may be a register in capitals.
  if (!is_folded_ && has_capital(text_)) return Error{};
  const std::size_t start = text.position();
  const std::optional<Term> term = read_term(text, primary);
  if (!term) return Error{ErrorCode::malformed, unit_.expressions.problem()};
  if (term->is_known() && term->value.is_number()) {
    // LLVM gives a distance between labels a literal even if it is small, so its size never depends on the layout.
    if (!term->value.from_labels || folds_labels_) return amd::Expression{term->value.number};
    could_fold_labels_ = true;
  }
  open_term_ = term;
  open_place_ = text_.data() + start;
  return amd::Expression{0, true};
}

/// Takes a branch target here, so that a label may have the name of a register.
std::optional<Operand> Instructions::operand(TextCursor& text) {
  TextCursor after = text;
  const std::optional<Term> term = text.peek() == '%' ? std::nullopt : read_term(after, false);
  if (!term || (term->is_known() && term->value.is_number() && !term->value.from_labels)) return std::nullopt;
  open_term_ = term;
  open_place_ = text_.data() + text.position();
  is_open_branch_ = true;
  text = after;
  return Operand::constant(0, 2);
}

/// Lowers all but symbols and the constants that LLVM spells in capitals, which follow a colon or are arguments.
std::string_view Instructions::fold_case(std::string_view text) {
  folded_ = text;
  int value_depth = -1;  // The depth of brackets at which the constants started.
  int depth = 0;
  for (std::size_t i = 0; i < text.size();) {
    const std::string_view word = leading_name(text.substr(i));
    if (word.empty()) {
      const char c = text[i++];
      depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
      if (c == ':' && depth == 0) value_depth = i > 1 && text[i - 2] == ':' ? -1 : 0;
      if (depth == value_depth && (c == ')' || c == ']' || (is_blank(c) && text[i - 2] != ':'))) value_depth = -1;
      continue;
    }
    const char next = i + word.size() < text.size() ? text[i + word.size()] : '\0';
    const bool is_constant =
        (value_depth >= 0 && next != '(' && next != '"' && !is_digit(word[0])) || word.starts_with("UC_VERSION_");
    if (!is_constant && has_capital(word) && next != '@' && (i == 0 || !unit_.is_defined(word))) {
      std::transform(word.begin(), word.end(), &folded_[i], to_lower);
    }
    const std::string_view name = std::string_view{folded_}.substr(i, word.size());
    if (next == '(' && value_depth < 0 && name != "abs" && name != "neg" && name != "sext") value_depth = depth;
    i += word.size();
  }
  return folded_;
}

/// Most lines are good as they stand. The others are tried in lower case, and then with distances as plain numbers.
Status Instructions::parse_again(Status first) {
  std::string_view text = text_;
  if (has_capital(text)) {
    is_folded_ = true;
    text = fold_case(text);
    first = parse(text, false);
  }
  return !first && could_fold_labels_ ? parse(text, true) : first;
}

Status Instructions::parse(std::string_view text, bool folds_labels) {
  folds_labels_ = folds_labels;
  could_fold_labels_ = is_open_branch_ = false;
  open_term_.reset();
  return parser_->parse(text, parsed_, this);
}

bool Instructions::has_target() {
  if (!unit_.has_target()) return false;
  if (unit_.object.target->supports(wave())) return true;
  unit_.source.error(unit_.source.origin(), fmt::format("{} has no wave32", unit_.object.target->name),
                     ErrorCode::unsupported);
  unit_.source.stop();
  return false;
}

bool Instructions::start() {
  if (!parser_) {
    if (!has_target()) return false;
    parser_.emplace(*unit_.object.target, wave());
    shapes_.emplace(*unit_.object.target, wave());
  }
  if (!unit_.can_hold_bytes()) return false;
  return unit_.current().bytes.size() % 4 == 0 ||
         unit_.source.error(unit_.source.origin(),
                            "an instruction must be aligned to 4 bytes: put .p2align 2 before it");
}

void Instructions::assemble(const Statement& statement) {
  if (!is_ready() && !start()) return;
  text_ = statement.text;
  const Origin origin =
      unit_.source.origin(text_.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a place.
  const bool is_removed = !plan_.edits.empty() && apply_edits(origin);
  ++count_;
  // A known shape names no higher register than some earlier line did, so it has none to count.
  const std::span<const std::uint32_t> words = shapes_->assemble(text_);
  if (words.empty() || is_removed || is_below(*next_free_vgpr_, most_vgprs_) ||
      is_below(*next_free_sgpr_, most_sgprs_)) {
    return assemble_in_full(origin, is_removed);
  }
  emit(words, origin);
}

void Instructions::assemble_in_full(Origin origin, bool is_removed) {
  const std::uint32_t index = count_ - 1;
  is_folded_ = names_symbol_ = false;
  if (Status first = parse(text_, false); !first) {
    if (const Status second = parse_again(std::move(first)); !second) return refuse(second.error(), origin);
  }
  const amd::Encoded encoded = encode(parsed_.instruction, *unit_.object.target);
  if (!encoded) return refuse({ErrorCode::illegal, to_string(encoded.fault), Location::in_text(1, 1)}, origin);
  if (is_removed) {
    shift_ -= static_cast<std::int32_t>(encoded.words().size_bytes());
    return;
  }
  const std::uint32_t offset = emit(encoded.words(), origin);
  count_registers();
  if (!is_folded_ && !names_symbol_) shapes_->learn(parsed_.instruction, encoded.words());
  if (parsed_.instruction.opcode == amd::Opcode::s_getpc_b64) shift_ = 0;
  if (amd::info(parsed_.instruction.opcode).has(amd::flag::branch)) {
    if (const Operand* target = amd::find_operand(parsed_.instruction, amd::Role::target)) {
      const Term term = is_open_branch_ ? *open_term_ : Term{{static_cast<std::int16_t>(target->bits())}};
      branches_.push_back(
          {{term, is_open_branch_ ? unit_.source.origin(open_place_) : origin, unit_.section, offset}, index});
      if (next_padded_ < plan_.padded.size() && plan_.padded[next_padded_] == index) {
        ++next_padded_;
        emit({&nop_word, 1}, origin);
      }
      return;
    }
  }
  if (open_term_) defer_literal(offset + 4 * (encoded.size - 1U));
}

void Instructions::refuse(const Error& error, Origin origin) {
  unit_.source.error(unit_.source.origin(text_.data() + error.location.column - 1), error.message, error.code);
  emit({&nop_word, 1}, origin);  // So that its labels have code.
}

[[gnu::flatten]] std::uint32_t Instructions::emit(std::span<const std::uint32_t> words, Origin origin) {
  Bytes& bytes = unit_.current().bytes;
  const auto offset = static_cast<std::uint32_t>(bytes.size());
  if (unit_.make_room(words.size_bytes())) {
    const auto* const first = reinterpret_cast<const std::uint8_t*>(words.data());
    bytes.insert(bytes.end(), first, first + words.size_bytes());
  }
  listing_.push_back(
      {unit_.section, offset, static_cast<std::uint32_t>(words.size_bytes()), origin.line, origin.column});
  return offset;
}

/// Returns whether the instruction is removed.
bool Instructions::apply_edits(Origin origin) {
  starts_.push_back(static_cast<std::uint32_t>(unit_.current().bytes.size()));
  bool is_removed = false;
  for (; next_edit_ < plan_.edits.size() && plan_.edits[next_edit_].instruction == count_; ++next_edit_) {
    const Edit& edit = plan_.edits[next_edit_];
    for (std::span<const std::uint32_t> rest = edit.words; !rest.empty();) {
      if (!decoder_) decoder_.emplace(*unit_.object.target, wave());
      const std::size_t size = decoder_->decode(rest).size;
      emit(rest.first(size), origin);
      rest = rest.subspan(size);
    }
    shift_ += static_cast<std::int32_t>(4 * edit.words.size());
    is_removed = is_removed || edit.remove;
  }
  return is_removed;
}

void Instructions::defer_literal(std::uint32_t offset) {
  Fixup fixup{*open_term_,
              unit_.source.origin(open_place_),
              unit_.section,
              offset,
              Fixup::Kind::literal,
              4,
              INT32_MIN,
              UINT32_MAX,
              shift_};
  std::uint32_t literals = 0;
  for (std::size_t i = 0; i < parsed_.instruction.slot_count(); ++i) {
    if (!is_literal(parsed_.instruction, i)) continue;
    ++literals;
    const amd::Type type = amd::slot_of(parsed_.instruction, i).type;
    if (amd::is_16_bit(type)) std::tie(fixup.least, fixup.most) = std::pair{INT16_MIN, UINT16_MAX};
    if (type == amd::Type::b64) fixup.least = 0;
    if (type == amd::Type::i64) fixup.most = INT32_MAX;
  }
  if (parsed_.deferred != amd::Parsed::Deferred::literal || literals != 1) {
    unit_.source.error(fixup.origin, "an instruction has only one literal", ErrorCode::illegal);
  }
  unit_.fixups.push_back(fixup);
}

void Instructions::count_registers() {
  unsigned vgprs = 0;
  unsigned sgprs = 0;
  for (const Operand& slot : parsed_.instruction.slots()) {
    const unsigned end = slot.reg().index() + slot.dwords();
    const unsigned vector_end = end - amd::reg::vgpr(0).index();
    vgprs = std::max(vgprs, vector_end <= amd::Target::vgpr_count ? vector_end : 0);
    sgprs = std::max(sgprs, end <= amd::reg::vcc.index() ? end : 0);
  }
  most_vgprs_ = std::max(most_vgprs_, vgprs);
  most_sgprs_ = std::max(most_sgprs_, sgprs);
  raise(*next_free_vgpr_, vgprs);
  raise(*next_free_sgpr_, sgprs);
}

std::vector<std::uint32_t> Instructions::resolve_branches() {
  std::vector<std::uint32_t> to_pad;
  for (Branch& branch : branches_) resolve(branch, to_pad);
  return to_pad;
}

void Instructions::resolve(Branch& branch, std::vector<std::uint32_t>& to_pad) {
  const Fixup& fixup = branch.fixup;
  const auto refuse = [&](std::string message, ErrorCode code = ErrorCode::malformed) {
    unit_.source.error(fixup.origin, std::move(message), code);
  };
  std::optional<Value> value = unit_.expressions.evaluate(fixup.term);
  if (!value) return refuse(unit_.expressions.problem());
  if (value->specifier != nullptr || value->minus_section != no_index)
    return refuse("a branch needs a label or a number of words");
  const bool is_number = value->is_number();
  if (!is_number && value->section != fixup.section) return unit_.relocate(fixup, *value, RelocationType::rel16);

  const std::int64_t next = fixup.offset + 4;
  branch.target = value->number;
  if (is_number) {
    if (value->number < INT16_MIN || value->number > UINT16_MAX) return refuse("a branch's distance must fit 16 bits");
    branch.target = next + std::int64_t{4} * static_cast<std::int16_t>(value->number);
  }
  if (!plan_.edits.empty()) {
    if (const std::uint32_t target = plan_.targets[branch.instruction]; target < starts_.size()) {
      branch.target = starts_[target];
    } else if (is_number) {
      return refuse("this branch cannot follow inserted code, since no instruction starts where it leads");
    }
  }
  const auto distance =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(branch.target) - static_cast<std::uint64_t>(next));
  if (distance % 4 != 0) return refuse("a branch's target must be aligned to 4 bytes");
  if (!std::in_range<std::int16_t>(distance / 4)) {
    return refuse(
        fmt::format("the branch is out of range: its target is {} words away, and -32768 to 32767 are possible",
                    distance / 4),
        ErrorCode::limit);
  }
  const bool is_as_written = is_number && distance / 4 == value->number;
  if (!is_as_written && is_faulty_branch_distance(*unit_.object.target, distance / 4))
    to_pad.push_back(branch.instruction);
  store(&unit_.object.sections[fixup.section].bytes[fixup.offset], static_cast<std::int16_t>(distance / 4));
}

std::vector<std::uint32_t> Instructions::branch_targets() const {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> places;
  auto padded = plan_.padded.begin();
  for (std::uint32_t entry = 0, index = 0; entry < listing_.size(); ++entry, ++index) {
    places.emplace_back(place_key(listing_[entry].section, listing_[entry].offset), index);
    if (padded != plan_.padded.end() && *padded == index) {
      ++padded;
      ++entry;
    }
  }
  std::sort(places.begin(), places.end());
  std::vector<std::uint32_t> targets(count_, no_index);
  for (const Branch& branch : branches_) {
    if (!std::in_range<std::uint32_t>(branch.target)) continue;
    const std::uint64_t key = place_key(branch.fixup.section, static_cast<std::uint64_t>(branch.target));
    targets[branch.instruction] = look_up(places, key).value_or(no_index);
  }
  return targets;
}

}  // namespace gpuir::object::detail
