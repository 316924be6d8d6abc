#pragma once

#include <array>
#include <bit>
#include <boost/mp11/list.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "gpuir/amd/formats/all.hpp"

// Turns the formats of one generation into plain tables. Everything past this point is free of templates.
namespace gpuir::amd::detail::codec {

inline constexpr std::size_t layout_count = boost::mp11::mp_size<Formats>::value;
inline constexpr std::size_t generation_count = static_cast<std::size_t>(Generation::gfx12) + 1;

/// What must be known of a layout before its rows can run.
struct Outline {
  Format format = Format::pseudo;  ///< `pseudo` if the generation has no such layout.
  Form extension = Form::base;
  bool is_selective = false;  ///< It holds only those opcodes of its format that it `takes`.
  bool (*takes)(Opcode) = nullptr;
  unsigned words = 0;
  /// The first two words have one of `values` under `mask`.
  std::uint64_t mask = 0;
  std::array<std::uint64_t, 2> values{};

  struct NumberPart {
    Bits bits;
    unsigned shift = 0;
  };
  std::array<NumberPart, 3> number_parts{};
  unsigned number_part_count = 0;

  constexpr bool holds(Opcode opcode) const { return !is_selective || takes(opcode); }

  constexpr bool matches(std::uint64_t first_words) const {
    return (first_words & mask) == values[0] || (first_words & mask) == values[1];
  }
  constexpr unsigned read_number(std::span<const std::uint32_t> instruction) const {
    unsigned number = number_parts[0].bits.read(instruction) << number_parts[0].shift;
    for (unsigned i = 1; i < number_part_count; ++i) {
      number |= number_parts[i].bits.read(instruction) << number_parts[i].shift;
    }
    return number;
  }

  template <class AnyField>
  constexpr void operator()(Bits bits, const AnyField& field) {
    if (bits.words() > words) words = bits.words();
    if constexpr (std::same_as<AnyField, Identity>) identify(bits, {field.value, field.value});
    if constexpr (std::same_as<AnyField, Alternatives>) identify(bits, field.values);
    if constexpr (std::same_as<AnyField, OpcodeBits>) number_parts[number_part_count++] = {bits, field.shift};
  }

 private:
  constexpr void identify(Bits bits, std::array<std::uint32_t, 2> either) {
    if (bits.words() > 2) return;
    mask |= std::uint64_t{bits.max()} << bits.low();
    for (std::size_t i = 0; i < 2; ++i) values[i] |= std::uint64_t{either[i]} << bits.low();
  }
};

template <class F, Generation Revision>
inline constexpr Outline outline_of = [] {
  Outline outline;
  if constexpr (ExistsIn<F, Revision>) {
    outline.format = F::format;
    outline.extension = F::extension;
    if constexpr (requires { F::takes(Opcode{}); }) {
      outline.is_selective = true;
      outline.takes = F::takes;
    }
    for_each_row(revised_layout<F, Revision>, outline);
  }
  return outline;
}();

/// The layouts of one generation, in the order of `Formats`.
class Catalog {
 public:
  static constexpr std::size_t none = layout_count;

  constexpr explicit Catalog(const std::array<const Outline*, layout_count>& outlines) : outlines_(outlines) {
    for (auto& of_format : first_) of_format.fill(none);
    for (std::size_t i = layout_count; i-- > 0;) {
      if (outlines[i]->format == Format::pseudo) continue;
      next_[i] = std::exchange(first(outlines[i]->format, outlines[i]->extension), static_cast<std::uint8_t>(i));
    }
  }

  constexpr const Outline& operator[](std::size_t index) const { return *outlines_[index]; }

  /// The index of the layout that holds `opcode` among those of `format` and `extension`, or `none`.
  constexpr std::size_t find(Opcode opcode, Format format, Form extension) const {
    std::size_t i = first_[static_cast<std::size_t>(format)][static_cast<std::size_t>(extension)];
    while (i != none && !outlines_[i]->holds(opcode)) i = next_[i];
    return i;
  }

  /// The same for an opcode of the base format `format`, in `form`.
  constexpr std::size_t find_form(Opcode opcode, Format format, Form form) const {
    const Format long_format = format == Format::vop3p ? format : Format::vop3;
    switch (form) {
      case Form::vop3: return find(opcode, long_format, Form::base);
      case Form::vop3_dpp16: return find(opcode, long_format, Form::dpp16);
      case Form::vop3_dpp8: return find(opcode, long_format, Form::dpp8);
      case Form::vopd: return find(opcode, Format::vop2, form);
      default: return find(opcode, format, form);
    }
  }

 private:
  constexpr std::uint8_t& first(Format format, Form extension) {
    return first_[static_cast<std::size_t>(format)][static_cast<std::size_t>(extension)];
  }

  std::array<const Outline*, layout_count> outlines_;
  std::array<std::array<std::uint8_t, static_cast<std::size_t>(Form::vopd) + 1>, format_count> first_{};
  /// The next layout of the same format and extension.
  std::array<std::uint8_t, layout_count> next_{};
};

template <Generation G, class List = Formats>
inline constexpr int catalog_in = 0;
template <Generation G, class... F>
inline constexpr Catalog catalog_in<G, boost::mp11::mp_list<F...>>{{&outline_of<F, revision<F, G>()>...}};

template <class State>
struct Applier {
  State& state;

  template <class AnyField>
  constexpr void operator()(Bits bits, const AnyField& field) const {
    apply(field, bits, state);
  }
};

template <class State, class F, Generation Revision>
[[gnu::flatten]] constexpr void fold(State& state) {
  if constexpr (ExistsIn<F, Revision>) for_each_row(revised_layout<F, Revision>, Applier<State>{state});
}

/// One generation's layouts, each as a function that runs its rows on a `State`.
template <class State>
struct Folds {
  const Catalog& catalog;
  std::array<void (*)(State&), layout_count> run;
};

template <class State, Generation G, class List = Formats>
inline constexpr int folds_in = 0;
template <class State, Generation G, class... F>
inline constexpr Folds<State> folds_in<State, G, boost::mp11::mp_list<F...>>{catalog_in<G>,
                                                                             {&fold<State, F, revision<F, G>()>...}};

template <class State, class Generations = std::make_index_sequence<generation_count>>
inline constexpr int folds_by_generation = 0;
template <class State, std::size_t... G>
inline constexpr std::array<const Folds<State>*, generation_count>
    folds_by_generation<State, std::index_sequence<G...>>{&folds_in<State, static_cast<Generation>(G)>...};

/// For a target that is known only at run time. It makes the code of every generation.
template <class State>
constexpr const Folds<State>& folds_for(const Target& target) {
  return *folds_by_generation<State>[static_cast<std::size_t>(target.generation)];
}

}  // namespace gpuir::amd::detail::codec
