#pragma once

#include <array>
#include <string_view>

#include "gpuir/amd/formats/revisions.hpp"

// The cache policy of memory formats. `Path` leads to a `CachePolicy`.
namespace gpuir::amd::detail::codec {

constexpr bool is_atomic(const Subject& subject) { return subject.info().has(flag::atomic); }
constexpr bool returns_value(const Subject& subject) {
  return is_atomic(subject) && !subject.operand(Place::result).is_none();
}

/// A control whose lowest bit, in an atomic, says that the result slot is used. It must follow the result's row.
template <auto... Path>
struct ReturnControl : Control<Path...> {
  using Control<Path...>::Control;

  /// With the bit for the result.
  static constexpr std::int64_t encoded(const Subject& subject) {
    return ReturnControl::get(subject.instruction.fields) | (returns_value(subject) ? 1 : 0);
  }
};

template <auto... Path>
constexpr void apply(const ReturnControl<Path...>& field, Bits bits, Encoding& e) {
  const std::int64_t value = field.get(e.instruction.fields);
  if (is_atomic(e) && !returns_value(e) && value % 2 != 0) e.fail("an atomic that returns needs a result", field.name);
  field.set(e.written, value);
  e.write(bits, field.encoded(e), field.name);
}

template <auto... Path>
constexpr void apply(const ReturnControl<Path...>& field, Bits bits, Decoding& d) {
  const std::uint32_t value = d.read(bits);
  if (is_atomic(d) && value % 2 == 0) d.omit(Place::result);
  field.set(d.result.fields, is_atomic(d) ? value & ~1U : value);
}

/// GFX12's `th:TH_LOAD_NT` and the like. Its names depend on the opcode and the scope.
template <auto... Path>
struct TemporalHint : ReturnControl<Path..., &CachePolicy::th> {
  constexpr TemporalHint() : ReturnControl<Path..., &CachePolicy::th>{"th", Spelling::hidden} {}
};

inline constexpr std::array<std::string_view, 4> scope_names{"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"};

template <auto... Path>
struct CacheFields {
  static constexpr ReturnControl<Path..., &CachePolicy::glc> glc{"glc"};
  static constexpr Control<Path..., &CachePolicy::slc> slc{"slc"};
  static constexpr Control<Path..., &CachePolicy::dlc> dlc{"dlc"};
  static constexpr TemporalHint<Path...> th{};
  static constexpr Control<Path..., &CachePolicy::scope> scope{"scope", Spelling::named, 0, scope_names};
};

}  // namespace gpuir::amd::detail::codec
