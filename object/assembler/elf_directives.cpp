#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "gpuir/object/assembler/directives.hpp"
#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/padding.hpp"

namespace gpuir::object::detail {
namespace {

/// By SectionKind.
constexpr std::array<std::string_view, 4> standard_sections{".rodata", ".text", ".data", ".bss"};

/// A number of `size` bytes may be written as signed or as unsigned.
constexpr std::int64_t least_of(int size) { return size >= 8 ? INT64_MIN : -(std::int64_t{1} << (8 * size - 1)); }
constexpr std::int64_t most_of(int size) { return size >= 8 ? INT64_MAX : (std::int64_t{1} << (8 * size)) - 1; }

template <class Enum>
constexpr int code(Enum value) {
  return static_cast<int>(value);
}

/// Reads `"ax"` or `#alloc, #execinstr` into letters.
std::optional<std::string> read_section_flags(TextCursor& text) {
  if (text.peek() == '"') return read_string(text);
  std::string flags;
  do {
    if (!text.accept('#')) return std::nullopt;
    const std::string word = lower_case(text.word());
    flags += word == "alloc" ? "a" : word == "write" ? "w" : word == "execinstr" ? "x" : "";
  } while (text.accept(','));
  return flags;
}

template <class Float>
bool read_float(TextCursor& text, std::uint8_t* place) {
  text.accept('+');
  const std::string_view rest = text.rest();
  Float value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc{}) return false;
  text.advance(static_cast<std::size_t>(end - rest.data()));
  store(place, value);
  // LLVM's NaN has every bit of its fraction set.
  if (std::isnan(value)) std::fill_n(place, sizeof value - 1, UINT8_MAX);
  return true;
}

}  // namespace

struct ElfDirectives::Row {
  std::string_view name;
  bool (ElfDirectives::*handler)(TextCursor&, int);  ///< Null for a directive with no effect on what is loaded.
  int number = 0;
  bool makes_bytes = false;
};

const ElfDirectives::Row* ElfDirectives::find(std::string_view name) {
  using D = ElfDirectives;
  // clang-format off
  static constexpr auto rows = std::to_array<Row>({
      {".set", &D::set, 1},                {".equ", &D::set, 1},                 {".equiv", &D::set, 0},
      {".section", &D::named_section},     {".pushsection", &D::named_section, 1},
      {".previous", &D::previous_section}, {".popsection", &D::previous_section, 1},
      {".text", &D::standard_section, code(SectionKind::code)},
      {".rodata", &D::standard_section, code(SectionKind::read_only)},
      {".data", &D::standard_section, code(SectionKind::data)},
      {".bss", &D::standard_section, code(SectionKind::zero)},

      {".globl", &D::binding, code(Binding::global)},        {".global", &D::binding, code(Binding::global)},
      {".weak", &D::binding, code(Binding::weak)},           {".local", &D::binding, code(Binding::local)},
      {".hidden", &D::visibility, code(Visibility::hidden)}, {".protected", &D::visibility, code(Visibility::protect)},
      {".internal", &D::visibility, code(Visibility::internal)},
      {".comm", &D::common, code(Binding::global)},          {".lcomm", &D::common, code(Binding::local)},
      {".extern", &D::external},           {".type", &D::type},                  {".size", &D::size},

      {".byte", &D::integers, 1, true},    {".short", &D::integers, 2, true},    {".2byte", &D::integers, 2, true},
      {".long", &D::integers, 4, true},    {".int", &D::integers, 4, true},      {".4byte", &D::integers, 4, true},
      {".quad", &D::integers, 8, true},    {".8byte", &D::integers, 8, true},
      {".float", &D::floats, 4, true},     {".single", &D::floats, 4, true},     {".double", &D::floats, 8, true},
      {".ascii", &D::strings, 0, true},    {".asciz", &D::strings, 1, true},     {".string", &D::strings, 1, true},
      {".zero", &D::space, 0, true},       {".space", &D::space, 0, true},       {".skip", &D::space, 0, true},
      {".org", &D::space, 1, true},        {".fill", &D::fill, 0, true},
      {".p2align", &D::align_to_power, 1, true},  {".p2alignw", &D::align_to_power, 2, true},
      {".p2alignl", &D::align_to_power, 4, true}, {".align", &D::align_to_bytes, 1, true},
      {".balign", &D::align_to_bytes, 1, true},   {".balignw", &D::align_to_bytes, 2, true},
      {".balignl", &D::align_to_bytes, 4, true},

      {".error", &D::user_error},          {".err", &D::user_error},             {".end", &D::end},
      {".ident", nullptr},                 {".addrsig", nullptr},                {".addrsig_sym", nullptr},
      {".file", nullptr},                  {".loc", nullptr},                    {".warning", nullptr},
      {".print", nullptr},
  });
  // clang-format on
  const auto* row =
      std::find_if(rows.begin(), rows.end(), [name](const Row& candidate) { return candidate.name == name; });
  return row == rows.end() ? nullptr : row;
}

bool ElfDirectives::run(std::string_view name, TextCursor& text) {
  const Row* row = find(name);
  if (row == nullptr) return name.starts_with(".cfi_") || (unit_.is_discarding() && name.ends_with("leb128"));
  if (row->handler == nullptr || (row->makes_bytes && unit_.is_discarding())) return true;
  if ((this->*row->handler)(text, row->number) && !text.at_end()) unit_.expected(text, "the end of the line");
  return true;
}

bool ElfDirectives::enter(std::optional<std::uint32_t> section) {
  if (section) previous_ = std::exchange(unit_.section, *section);
  return section.has_value();
}

bool ElfDirectives::standard_section(TextCursor& /*text*/, int kind) {
  return enter(
      unit_.find_section(standard_sections[static_cast<std::size_t>(kind)], static_cast<SectionKind>(kind), false));
}

bool ElfDirectives::named_section(TextCursor& text, int push) {
  const std::string_view bare = text.rest().substr(0, text.rest().find_first_of(", \t\""));
  text.advance(bare.size());
  std::optional<std::string> name = bare.empty() ? read_name(text) : std::string{bare};
  if (!name) return unit_.expected(text, "a section's name");
  if (push != 0) stack_.emplace_back(unit_.section, previous_);

  // A standard name implies its flags.
  const std::string lower = lower_case(*name);
  const auto* standard = std::find_if(standard_sections.begin(), standard_sections.end(),
                                      [&](std::string_view family) { return is_section_of(lower, family); });
  if (standard != standard_sections.end()) name->replace(0, standard->size(), *standard);
  std::string flags =
      std::array{"a", "ax", "aw", "awz", ""}[static_cast<std::size_t>(standard - standard_sections.begin())];
  const bool has_flags = text.accept(',');
  if (has_flags) {
    const std::optional<std::string> letters = read_section_flags(text);
    if (!letters) return unit_.expected(text, "a section's flags, such as \"ax\"");
    flags += lower_case(*letters);
    if (text.accept(',') && (text.accept('@') || text.accept('%')) && equals_ignoring_case(text.word(), "nobits"))
      flags += 'z';
    text.advance(text.rest().size());  // Entry sizes and groups matter only between objects.
  }
  const auto has = [&flags](char flag) { return flags.find(flag) != std::string::npos; };
  if (!has('a') && (has_flags || !unit_.has_section(*name))) return enter(discarded_section);
  SectionKind kind = has('w') ? SectionKind::data : SectionKind::read_only;
  if (has('x') || has('z')) kind = has('x') ? SectionKind::code : SectionKind::zero;
  return enter(unit_.find_section(*name, kind, has_flags));
}

bool ElfDirectives::previous_section(TextCursor& text, int pop) {
  if (pop == 0) return enter(previous_);
  if (stack_.empty()) return unit_.error(text, ".popsection has no .pushsection");
  std::tie(unit_.section, previous_) = stack_.back();
  stack_.pop_back();
  return true;
}

bool ElfDirectives::assign(std::uint32_t name, TextCursor& text, bool is_variable) {
  const std::optional<Term> term = unit_.expression(text);
  // A bad definition counts as 0, so that its uses cause no more errors.
  return unit_.define(name, term.value_or(Term{}), is_variable, unit_.source.origin()) && term;
}

bool ElfDirectives::set(TextCursor& text, int is_variable) {
  const std::optional<std::uint32_t> name = unit_.name(text);
  return name && unit_.expect(text, ',') && assign(*name, text, is_variable != 0);
}

bool ElfDirectives::binding(TextCursor& text, int value) {
  return for_each_name(text, [value](Name& name) {
    name.symbol.binding = static_cast<Binding>(value);
    name.is_external = name.symbol.binding != Binding::local;
    name.is_local = !name.is_external;
  });
}

bool ElfDirectives::visibility(TextCursor& text, int value) {
  return for_each_name(text, [value](Name& name) { name.symbol.visibility = static_cast<Visibility>(value); });
}

bool ElfDirectives::external(TextCursor& text, int /*unused*/) {
  return for_each_name(text, [](Name& name) { name.is_external = true; });
}

template <class Change>
bool ElfDirectives::for_each_name(TextCursor& text, Change change) {
  do {
    const std::optional<std::uint32_t> name = unit_.name(text);
    if (!name) return false;
    change(unit_.expressions[*name]);
  } while (text.accept(','));
  return true;
}

bool ElfDirectives::type(TextCursor& text, int /*unused*/) {
  const std::optional<std::uint32_t> name = unit_.name(text);
  if (!name) return false;
  text.accept(',');
  const TextCursor start = text;
  if (!text.accept('@')) text.accept('%');
  const std::string word = lower_case(text.peek() == '"' ? read_string(text).value_or("") : text.word());
  constexpr std::array<std::string_view, 6> spellings{"notype",     "object",     "function",
                                                      "stt_notype", "stt_object", "stt_func"};
  const auto* found = std::find(spellings.begin(), spellings.end(), word);
  if (found == spellings.end()) return unit_.expected(start, "@function, @object or @notype");
  unit_.expressions[*name].symbol.type = static_cast<SymbolType>((found - spellings.begin()) % 3);
  return true;
}

bool ElfDirectives::size(TextCursor& text, int /*unused*/) {
  const std::optional<std::uint32_t> index = unit_.name(text);
  if (!index || !unit_.expect(text, ',')) return false;
  Name& name = unit_.expressions[*index];
  name.size_origin = unit_.source.origin(text);
  name.size = unit_.expression(text);
  return name.size.has_value();
}

bool ElfDirectives::common(TextCursor& text, int binding) {
  const std::optional<std::uint32_t> index = unit_.name(text);
  if (!index || !unit_.expect(text, ',')) return false;
  const std::optional<std::int64_t> size = unit_.known_number(text, 0, max_object_size);
  const std::optional<std::uint32_t> bss = unit_.find_section(".bss", SectionKind::zero, true);
  if (!size || !bss) return false;
  Name& name = unit_.expressions[*index];
  if (!name.is_local && name.symbol.binding == Binding::local) name.symbol.binding = static_cast<Binding>(binding);
  name.symbol.type = SymbolType::object;
  name.size = Term{{*size}};
  const std::uint32_t outer = std::exchange(unit_.section, *bss);
  const bool done = (!text.accept(',') || align_to_bytes(text, 1)) &&
                    unit_.define_label(*index, unit_.source.origin()) &&
                    repeat_bytes(static_cast<std::uint64_t>(*size), 1, 0);
  unit_.section = outer;
  return done;
}

bool ElfDirectives::integers(TextCursor& text, int size) {
  if (text.at_end()) return true;
  do {
    const Origin origin = unit_.source.origin(text);
    const std::optional<Term> term = unit_.expression(text);
    if (!term) return false;
    const Value& value = term->value;
    const bool fits =
        term->is_known() && value.is_number() && value.number >= least_of(size) && value.number <= most_of(size);
    if (!fits) {
      if (!unit_.can_hold_bytes()) return false;
      unit_.fixups.push_back({*term, origin, unit_.section, static_cast<std::uint32_t>(unit_.here().number),
                              Fixup::Kind::data, static_cast<std::uint8_t>(size), least_of(size), most_of(size)});
    }
    if (!repeat_bytes(1, static_cast<std::uint64_t>(size), fits ? static_cast<std::uint64_t>(value.number) : 0))
      return false;
  } while (text.accept(','));
  return true;
}

bool ElfDirectives::floats(TextCursor& text, int size) {
  do {
    std::uint8_t* place = unit_.can_hold_bytes() ? unit_.append(static_cast<std::uint64_t>(size)) : nullptr;
    if (place == nullptr) return false;
    if (!(size == 4 ? read_float<float>(text, place) : read_float<double>(text, place))) {
      return unit_.expected(text, fmt::format("a decimal number that fits a {}-bit float", 8 * size));
    }
  } while (text.accept(','));
  return true;
}

bool ElfDirectives::strings(TextCursor& text, int terminator_size) {
  do {
    const std::optional<std::string> bytes = read_string(text);
    if (!bytes) return unit_.expected(text, "a string in double quotes, with C's escapes");
    std::uint8_t* place =
        unit_.can_hold_bytes() ? unit_.append(bytes->size() + static_cast<std::size_t>(terminator_size)) : nullptr;
    if (place == nullptr) return false;
    std::copy(bytes->begin(), bytes->end(), place);
  } while (text.accept(','));
  return true;
}

bool ElfDirectives::repeat_bytes(std::uint64_t count, std::uint64_t size, std::uint64_t pattern) {
  std::uint8_t* place = pattern == 0 || unit_.can_hold_bytes() ? unit_.append(count * size) : nullptr;
  if (place == nullptr) return false;
  for (std::uint64_t offset = 0; pattern != 0 && offset < count * size; offset += size)
    store_low(place + offset, pattern, size);
  return true;
}

/// A further operand of `size` bytes, which may be left out or left empty.
std::optional<std::int64_t> ElfDirectives::optional_number(TextCursor& text, std::int64_t otherwise, int size) {
  if (!text.accept(',') || text.peek() == ',') return otherwise;
  return unit_.known_number(text, least_of(size), most_of(size));
}

bool ElfDirectives::space(TextCursor& text, int is_offset) {
  const std::int64_t start = is_offset != 0 ? unit_.here().number : 0;
  const std::optional<std::int64_t> end = unit_.known_number(text, start, max_object_size);
  const std::optional<std::int64_t> pattern = end ? optional_number(text, 0, 1) : end;
  return pattern && repeat_bytes(static_cast<std::uint64_t>(*end - start), 1, static_cast<std::uint64_t>(*pattern));
}

bool ElfDirectives::fill(TextCursor& text, int /*unused*/) {
  const std::optional<std::int64_t> count = unit_.known_number(text, 0, max_object_size);
  const std::optional<std::int64_t> size = count && text.accept(',') ? unit_.known_number(text, 1, 8) : 1;
  if (!count || !size) return false;
  // As in other assemblers, the pattern has four bytes at most, and zeros follow it.
  const std::optional<std::int64_t> pattern = optional_number(text, 0, std::min(static_cast<int>(*size), 4));
  return pattern && repeat_bytes(static_cast<std::uint64_t>(*count), static_cast<std::uint64_t>(*size),
                                 static_cast<std::uint32_t>(*pattern));
}

bool ElfDirectives::align_to_power(TextCursor& text, int fill_size) {
  const std::optional<std::int64_t> power = unit_.known_number(text, 0, std::countr_zero(max_alignment));
  return power && align(text, 1U << static_cast<unsigned>(*power), fill_size);
}

bool ElfDirectives::align_to_bytes(TextCursor& text, int fill_size) {
  const TextCursor start = text;
  const std::optional<std::int64_t> bytes = unit_.known_number(text, 0, max_alignment);
  if (!bytes) return false;
  const std::uint32_t alignment = std::max(static_cast<std::uint32_t>(*bytes), 1U);
  return std::has_single_bit(alignment) ? align(text, alignment, fill_size) : unit_.expected(start, "a power of two");
}

bool ElfDirectives::align(TextCursor& text, std::uint32_t alignment, int fill_size) {
  constexpr std::int64_t unstated = INT64_MAX;
  const std::optional<std::int64_t> pattern = optional_number(text, unstated, fill_size);
  const std::optional<std::int64_t> most = pattern ? optional_number(text, unstated, 4) : pattern;
  if (!most) return false;
  Section& section = unit_.current();
  section.alignment = std::max(section.alignment, alignment);
  const std::uint64_t gap = align_up(section.bytes.size(), alignment) - section.bytes.size();
  if (static_cast<std::int64_t>(gap) > *most) return true;
  if (*pattern == unstated) {
    return repeat_bytes(gap % 4, 1, 0) && repeat_bytes(gap / 4, 4, section.kind == SectionKind::code ? nop_word : 0);
  }
  const auto size = static_cast<std::uint64_t>(fill_size);
  if (gap % size != 0)
    return unit_.source.error(unit_.source.origin(), fmt::format("a gap of {} bytes is no multiple of {}", gap, size));
  return repeat_bytes(gap / size, size, static_cast<std::uint64_t>(*pattern));
}

bool ElfDirectives::user_error(TextCursor& text, int /*unused*/) {
  const std::optional<std::string> message = read_string(text);
  return unit_.source.error(unit_.source.origin(),
                            message ? fmt::format("{:?}", *message) : "the text asks for an error here");
}

bool ElfDirectives::end(TextCursor& /*text*/, int /*unused*/) {
  unit_.has_ended = true;
  return true;
}

}  // namespace gpuir::object::detail
