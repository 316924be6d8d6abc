#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <cstddef>
#include <utility>

#include "gpuir/core/bits.hpp"

// A layout is the table that a manual gives for an instruction format: a tuple of rows, each some bits and the field
// that they hold. What a field is, and what it does in an encoder or a printer, is up to the instruction set.
namespace gpuir::detail::bit_layout {

template <class Field>
struct Row {
  Bits bits;
  Field field;
};

template <class... Fields>
using Layout = boost::hana::basic_tuple<Row<Fields>...>;

template <class Field>
constexpr Row<Field> row(Bits bits, Field field) {
  return {bits, field};
}

template <class... Fields>
constexpr Layout<Fields...> table(Row<Fields>... rows) {
  return Layout<Fields...>{rows...};
}

/// Calls `visit(bits, field)` for each row, in order.
template <class... Fields, class Visitor>
constexpr void for_each_row(const Layout<Fields...>& layout, Visitor&& visit) {
  boost::hana::unpack(layout, [&](const Row<Fields>&... rows) { (visit(rows.bits, rows.field), ...); });
}

/// The rows of `first` but its last `Dropped`, then those of `second`.
template <std::size_t Dropped = 0, class... First, class... Second>
constexpr auto compose(const Layout<First...>& first, const Layout<Second...>& second) {
  return [&]<std::size_t... I, std::size_t... J>(std::index_sequence<I...>, std::index_sequence<J...>) {
    return table(boost::hana::at_c<I>(first)..., boost::hana::at_c<J>(second)...);
  }(std::make_index_sequence<sizeof...(First) - Dropped>{}, std::index_sequence_for<Second...>{});
}

template <class First, class Second, class Third, class... Others>
constexpr auto compose(const First& first, const Second& second, const Third& third, const Others&... others) {
  return compose(compose(first, second), third, others...);
}

}  // namespace gpuir::detail::bit_layout
