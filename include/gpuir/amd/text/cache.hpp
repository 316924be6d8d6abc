#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/formats/cache.hpp"
#include "gpuir/amd/text/controls.hpp"

namespace gpuir::amd::detail::codec {

/// Moves the bit that says that an atomic returns out of a control's value.
inline std::int64_t without_return(Parsing& p, std::int64_t value) {
  if (!is_atomic(p)) return value;
  p.returns = value % 2 != 0;
  return value & ~1;
}

template <auto... Path>
void apply(const ReturnControl<Path...>& field, Bits bits, Printing& p) {
  if (const std::int64_t value = field.encoded(p); value != 0) print_control(field, bits, value, p);
}

template <auto... Path>
void apply(const ReturnControl<Path...>& field, Bits bits, Parsing& p) {
  if (const auto value = parse_control(field, bits, p)) field.set(p.result.fields, without_return(p, *value));
}

/// Each value of `th` by name, at a scope. An empty one has no name.
inline std::array<std::string_view, 8> temporal_hint_names(const Subject& subject, Scope scope) {
  const bool is_system = scope == Scope::system;
  if (is_atomic(subject)) {
    return {"TH_ATOMIC_RT",         "TH_ATOMIC_RETURN",
            "TH_ATOMIC_NT",         "TH_ATOMIC_NT_RETURN",
            "TH_ATOMIC_CASCADE_RT", "",
            "TH_ATOMIC_CASCADE_NT", ""};
  }
  if (subject.info().has(flag::store)) {
    return {"TH_STORE_RT",    "TH_STORE_NT",    "TH_STORE_HT",    is_system ? "TH_STORE_BYPASS" : "TH_STORE_WB",
            "TH_STORE_NT_RT", "TH_STORE_RT_NT", "TH_STORE_NT_HT", "TH_STORE_NT_WB"};
  }
  return {"TH_LOAD_RT",    "TH_LOAD_NT",    "TH_LOAD_HT",    is_system ? "TH_LOAD_BYPASS" : "TH_LOAD_LU",
          "TH_LOAD_NT_RT", "TH_LOAD_RT_NT", "TH_LOAD_NT_HT", ""};
}

[[gnu::noinline]] inline void print_temporal_hint(Printing& p, std::int64_t value, Scope scope) {
  const std::string_view name = value < 8 ? temporal_hint_names(p, scope)[static_cast<std::size_t>(value)] : "";
  p.out << " th:";
  if (name.empty()) {
    p.out << Hex{static_cast<std::uint64_t>(value)};
  } else {
    p.out << name;
  }
}

/// After `th`. The scope may come later, so this looks ahead for it.
[[gnu::noinline]] inline std::optional<std::int64_t> parse_temporal_hint(Parsing& p, Bits bits, Scope scope) {
  if (!p.expect(':')) return std::nullopt;

  if (p.text.accept_word("TH_DEFAULT")) return 0;
  if (is_atomic(p) && p.text.accept_word("TH_ATOMIC_RT_RETURN")) return 1;
  for (unsigned i = 0; i < scope_names.size(); ++i) {
    if (p.text.rest().find(scope_names[i]) != std::string_view::npos) scope = static_cast<Scope>(i);
  }
  const auto names = temporal_hint_names(p, scope);
  return p.one_of(std::span{names}.first(bits.max() + 1));
}

template <auto... Path>
void apply(const TemporalHint<Path...>& field, Bits /*bits*/, Printing& p) {
  const std::int64_t value = field.encoded(p);
  if (value != 0) print_temporal_hint(p, value, (p.instruction.fields.*....*Path).scope);
}

template <auto... Path>
void apply(const TemporalHint<Path...>& field, Bits bits, Parsing& p) {
  if (!p.takes(field.name)) return;
  const auto value = parse_temporal_hint(p, bits, (p.instruction.fields.*....*Path).scope);
  if (value) field.set(p.result.fields, without_return(p, *value));
}

/// Once the modifiers are known: gives an atomic the result that its text does not name, or checks the one it names.
inline bool settle_atomic_result(Parsing& p) {
  if (!is_atomic(p) || !p.has(Place::result) || !p.slot(0).is_optional()) return true;
  if (returns_in_data(p.info().signature)) {
    if (p.returns) p.result.definition(0) = p.operand(Place::data);
    return true;
  }
  if (p.returns == returns_value(p)) return true;
  return p.fail_at(0, "an atomic has a result if, and only if, it has ",
                   p.target.has(Feature::temporal_hints) ? "th:TH_ATOMIC_RETURN"
                   : p.target.has(Feature::scope_bits)   ? "sc0"
                                                         : "glc");
}

}  // namespace gpuir::amd::detail::codec
