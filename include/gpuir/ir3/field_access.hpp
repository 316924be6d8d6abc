#pragma once

#include <cstdint>

#include "gpuir/ir3/fields.hpp"

// The members of `Fields` by number, for the tables of bits and of text.
namespace gpuir::ir3::detail {

// clang-format off
#define GPUIR_IR3_FIELDS(X)                                                                                        \
  X(sy) X(ss) X(jp) X(sat) X(ul) X(ei) X(eq) X(repeat) X(nop) X(type) X(source_type) X(round) X(condition) X(width) \
  X(mixed) X(high) X(mask) X(three_d) X(array) X(offsets) X(projected) X(shadow) X(vector) X(linear) X(mode)       \
  X(bindless) X(base) X(a1) X(atomic) X(typed) X(dimensions) X(component) X(shift) X(global) X(local) X(reads)     \
  X(writes) X(scope) X(count) X(first_const) X(offset)
// clang-format on

enum class Field : std::uint8_t {
#define GPUIR_FIELD(name) name,
  GPUIR_IR3_FIELDS(GPUIR_FIELD)
#undef GPUIR_FIELD
};
inline constexpr unsigned field_count = static_cast<unsigned>(Field::offset) + 1;

constexpr int get(const Fields& fields, Field field) {
  switch (field) {
#define GPUIR_FIELD(name) \
  case Field::name: return static_cast<int>(fields.name);
    GPUIR_IR3_FIELDS(GPUIR_FIELD)
#undef GPUIR_FIELD
  }
  return 0;
}

/// False if the member cannot hold the value.
constexpr bool set(Fields& fields, Field field, std::int64_t value) {
  switch (field) {
#define GPUIR_FIELD(name) \
  case Field::name: fields.name = static_cast<decltype(fields.name)>(value); break;
    GPUIR_IR3_FIELDS(GPUIR_FIELD)
#undef GPUIR_FIELD
  }
  return get(fields, field) == value;
}

struct FieldMessages {
  const char* missing;
  const char* out_of_range;
};

inline constexpr FieldMessages field_messages[] = {  // NOLINT(modernize-avoid-c-arrays)
#define GPUIR_FIELD(name) {"this opcode takes no '" #name "'", "'" #name "' is out of range for this opcode"},
    GPUIR_IR3_FIELDS(GPUIR_FIELD)
#undef GPUIR_FIELD
};
#undef GPUIR_IR3_FIELDS

constexpr const FieldMessages& messages_of(Field field) { return field_messages[static_cast<unsigned>(field)]; }

/// False for the values that fit a field's bits but mean nothing.
constexpr bool is_defined(Field field, int value) {
  switch (field) {
    case Field::repeat:
    case Field::condition: return value <= 5;
    case Field::mode: return value <= 2;
    case Field::atomic: return value >= 0 && value <= static_cast<int>(Atomic::bit_xor);
    case Field::scope: return value == 0 || value == 3 || value == 4;
    default: return true;
  }
}

/// A short list that is built in constant evaluation, by adding lists.
template <class Item, unsigned Capacity>
struct List {
  Item items[Capacity]{};  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.
  unsigned size = 0;

  constexpr const Item* begin() const { return items; }
  constexpr const Item* end() const { return items + size; }

  template <class... More>
  constexpr List with(const More&... more) const {
    List longer = *this;
    ((longer.items[longer.size++] = Item{more}), ...);
    return longer;
  }
};

}  // namespace gpuir::ir3::detail
