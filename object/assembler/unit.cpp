#include "gpuir/object/assembler/unit.hpp"

#include <fmt/format.h>

#include "gpuir/object/assembler/tokens.hpp"

namespace gpuir::object::detail {

Unit::Unit(std::string_view text, const amd::Target* target) : source(text), object{target} {
  find_section(".text", SectionKind::code, true);
  if (target != nullptr) define_target_symbols();
}

bool Unit::error(const TextCursor& text, std::string message, ErrorCode code) {
  return source.error(source.origin(text), std::move(message), code);
}

bool Unit::expected(const TextCursor& text, std::string_view what) {
  return error(text, fmt::format("expected {}, found {}", what, describe_next(text)));
}

bool Unit::expect(TextCursor& text, char punctuation) {
  return text.accept(punctuation) || expected(text, fmt::format("'{}'", punctuation));
}

bool Unit::has_target() {
  if (object.target != nullptr) return true;
  source.error(source.origin(), "there is no target: choose one, or start the text with .amdgcn_target");
  source.stop();
  return false;
}

void Unit::define_target_symbols() {
  // The last two digits of a name such as gfx90a are hexadecimal.
  const std::string digits{object.target->name.substr(3)};
  const auto part = [&](std::size_t start, std::size_t size, std::string_view prefix) {
    const std::string text = std::string{prefix} + digits.substr(start, size);
    return static_cast<std::int64_t>(TextCursor{text}.number().value_or(0));
  };
  const std::size_t split = digits.size() - 2;
  for (const auto& [name, number] : {std::pair{".amdgcn.gfx_generation_number", part(0, split, "")},
                                     std::pair{".amdgcn.gfx_generation_minor", part(split, 1, "0x")},
                                     std::pair{".amdgcn.gfx_generation_stepping", part(split + 1, 1, "0x")}}) {
    define(expressions.intern(name), {{number}}, true, {1, 1});
  }
}

std::optional<Term> Unit::expression(TextCursor& text) {
  const std::optional<Term> term = expressions.parse(text, here());
  if (!term) error(text, expressions.problem());
  return term;
}

std::optional<std::int64_t> Unit::known_number(TextCursor& text) { return known_number(text, INT64_MIN, INT64_MAX); }

std::optional<std::int64_t> Unit::known_number(TextCursor& text, std::int64_t least, std::int64_t most) {
  const TextCursor start = text;
  const std::optional<Term> term = expression(text);
  if (!term) return std::nullopt;
  if (!term->is_known()) {
    error(start, fmt::format("symbol {} must be defined above this line", expressions.culprit(*term)));
  } else if (!term->value.is_number()) {
    error(start, fmt::format("expected a number, but {} is an address", expressions.culprit(*term)));
  } else if (term->value.number < least || term->value.number > most) {
    error(start, fmt::format("expected a number from {} to {}, found {}", least, most, term->value.number));
  } else {
    return term->value.number;
  }
  return std::nullopt;
}

std::optional<std::int64_t> Unit::final_number(const Term& term, Origin origin) {
  const std::optional<Value> value = expressions.evaluate(term);
  if (value && value->is_number()) return value->number;
  if (!value) {
    source.error(origin, expressions.problem());
  } else {
    source.error(origin, fmt::format("expected a number, but {} is {}", expressions.culprit({*value}),
                                     value->section == Symbol::undefined ? "not defined" : "an address"));
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Unit::name(TextCursor& text) {
  if (const std::optional<std::string> found = read_name(text)) return expressions.intern(*found);
  expected(text, "a symbol's name");
  return std::nullopt;
}

bool Unit::define(std::uint32_t name, const Term& term, bool is_variable, Origin origin) {
  Name& entry = expressions[name];
  if (entry.latest && !(entry.is_variable && is_variable)) {
    return source.error(
        origin, fmt::format("symbol {:?} is already defined, on line {}", entry.symbol.name, entry.origin.line));
  }
  if (!entry.first) entry.first = term;
  entry.latest = term;
  entry.origin = origin;
  entry.is_variable = is_variable;
  return true;
}

bool Unit::define_label(std::uint32_t name, Origin origin) {
  Value place = here();
  place.symbol = name;
  return define(name, {place}, false, origin);
}

std::optional<std::uint32_t> Unit::find_section(std::string_view name, SectionKind kind, bool kind_is_explicit) {
  const auto [found, is_new] = section_indices_.emplace(name, static_cast<std::uint32_t>(object.sections.size()));
  if (is_new) object.sections.push_back({std::string{name}, kind, kind == SectionKind::code ? 4U : 1U});
  if (!kind_is_explicit || object.sections[found->second].kind == kind) return found->second;
  source.error(source.origin(), fmt::format("section {:?} had other flags before", name));
  return std::nullopt;
}

Value Unit::here() const {
  return {is_discarding() ? 0 : static_cast<std::int64_t>(object.sections[section].bytes.size()), section};
}

bool Unit::refuse_growth() {
  source.error(source.origin(), "the sections grow past 256 MiB", ErrorCode::limit);
  source.stop();
  return false;
}

std::uint8_t* Unit::append(std::uint64_t size) {
  if (!make_room(size)) return nullptr;
  Bytes& bytes = current().bytes;
  if (bytes.capacity() == 0) bytes.reserve(16);  // So that even no bytes have an address.
  bytes.resize(bytes.size() + size);
  return bytes.data() + (bytes.size() - size);
}

bool Unit::can_hold_bytes() {
  if (is_discarding()) return source.error(source.origin(), "this section is not loaded; give it the flag \"a\"");
  return current().kind != SectionKind::zero ||
         source.error(source.origin(), fmt::format("section {:?} holds only zeros", current().name));
}

void Unit::resolve() {
  symbol_indices_.assign(expressions.name_count(), no_index);
  for (std::uint32_t index = 0; index < expressions.name_count(); ++index) export_name(index);
  for (const Fixup& fixup : fixups) resolve(fixup);
}

void Unit::export_name(std::uint32_t index) {
  const Name& name = expressions[index];
  Symbol symbol = name.symbol;
  const Name* sized = &name;
  if (name.latest) {
    const std::optional<Value> value = expressions.evaluate(*name.latest);
    if (!value) source.error(name.origin, expressions.problem());
    if (!value || value->section == discarded_section || (name.is_private && symbol.binding == Binding::local)) return;
    const bool is_place = value->section < discarded_section && value->minus_section == no_index &&
                          value->specifier == nullptr &&
                          static_cast<std::uint64_t>(value->number) <= object.sections[value->section].bytes.size();
    if (!is_place && !value->is_number()) {
      if (symbol.binding == Binding::local) return;
      source.error(name.origin,
                   fmt::format("global symbol {:?} is neither a number nor a place in a section", symbol.name));
      return;
    }
    symbol.section = value->section;
    symbol.value = static_cast<std::uint64_t>(value->number);
    if (is_place && value->symbol != no_index) {  // An alias has the type and size of its label.
      if (symbol.type == SymbolType::none) symbol.type = expressions[value->symbol].symbol.type;
      if (!name.size) sized = &expressions[value->symbol];
    }
  } else if (symbol.binding == Binding::local) {
    return;
  }
  if (sized->size) symbol.size = static_cast<std::uint64_t>(final_number(*sized->size, sized->size_origin).value_or(0));
  symbol_indices_[index] = static_cast<std::uint32_t>(object.symbols.size());
  object.symbols.push_back(std::move(symbol));
}

/// A private label gets a symbol with no name, and an undefined one becomes global.
std::uint32_t Unit::symbol_for(const Value& value) {
  if (value.symbol != no_index && symbol_indices_[value.symbol] != no_index) return symbol_indices_[value.symbol];
  const auto index = static_cast<std::uint32_t>(object.symbols.size());
  Symbol& symbol = object.symbols.emplace_back(Symbol{"", value.section});
  if (value.symbol == no_index) return index;
  const Name& name = expressions[value.symbol];
  if (name.first) {
    symbol.value = static_cast<std::uint64_t>(name.first->value.number);
  } else {
    symbol = name.symbol;
    symbol.binding = Binding::global;
  }
  return symbol_indices_[value.symbol] = index;
}

void Unit::relocate(const Fixup& fixup, const Value& value, RelocationType type) {
  using Base = RelocationKind::Base;
  const Base base = kind_of(type).base;
  if (value.section == discarded_section) {
    source.error(fixup.origin, fmt::format("{} is in a section that is not loaded", expressions.culprit({value})));
    return;
  }
  if (value.section == Symbol::undefined) {
    // A misspelt name must not pass as a symbol of some other object, and only the loader could find such a symbol.
    const Name& name = expressions[value.symbol];
    const bool is_meant = (name.is_external || value.specifier != nullptr) && !name.is_private;
    if (!is_meant || base == Base::relative || base == Base::branch) {
      source.error(fixup.origin, fmt::format("symbol {} is not defined", expressions.culprit({value})));
      return;
    }
  }
  const std::uint32_t symbol = symbol_for(value);
  if (base == Base::absolute && type != RelocationType::abs64 && !loader_can_find(object.symbols[symbol])) {
    source.error(fixup.origin, std::string{short_address_problem}, ErrorCode::unsupported);
  }
  std::uint64_t addend = static_cast<std::uint64_t>(value.number) - object.symbols[symbol].value;
  if (value.minus_section != no_index) {
    addend += fixup.offset;
  } else if (base != Base::absolute) {
    addend += static_cast<std::uint64_t>(fixup.shift);
  }
  object.relocations.push_back({fixup.section, fixup.offset, type, symbol, static_cast<std::int64_t>(addend)});
}

void Unit::resolve(const Fixup& fixup) {
  const std::optional<Value> value = expressions.evaluate(fixup.term);
  if (!value) {
    source.error(fixup.origin, expressions.problem());
    return;
  }
  if (value->is_number()) {
    if (value->number < fixup.least || value->number > fixup.most) {
      source.error(fixup.origin,
                   fmt::format("expected a number from {} to {}, found {}", fixup.least, fixup.most, value->number));
    }
    store_low(&object.sections[fixup.section].bytes[fixup.offset], static_cast<std::uint64_t>(value->number),
              fixup.size);
    return;
  }
  const bool is_distance = value->minus_section != no_index;
  RelocationType type = fixup.size == 8 ? RelocationType::abs64 : RelocationType::abs32;
  if (is_distance || fixup.kind == Fixup::Kind::literal)
    type = fixup.size == 8 ? RelocationType::rel64 : RelocationType::rel32;
  if (value->specifier != nullptr) type = value->specifier->type;
  const RelocationKind& kind = kind_of(type);
  if (is_distance && (value->minus_section != fixup.section || kind.base == RelocationKind::Base::absolute)) {
    source.error(fixup.origin, "an address of another section can only have one of this section subtracted");
  } else if (value->section != Symbol::undefined && (kind.size != fixup.size || fixup.most < INT32_MAX)) {
    source.error(fixup.origin,
                 fmt::format("the address of {} takes {} bytes", expressions.culprit({*value}), kind.size));
  } else if (kind.size != fixup.size) {
    final_number(fixup.term, fixup.origin);
  } else if (type == RelocationType::rel32 && value->section == fixup.section && !is_distance) {
    store_low(&object.sections[fixup.section].bytes[fixup.offset],
              static_cast<std::uint64_t>(value->number) + static_cast<std::uint64_t>(fixup.shift) - fixup.offset,
              fixup.size);
  } else {
    relocate(fixup, *value, type);
  }
}

}  // namespace gpuir::object::detail
