#pragma once

#include <algorithm>
#include <concepts>
#include <type_traits>

#include "gpuir/amd/formats/rows.hpp"

// A format is a struct with an overload of `layout` for each generation that changed it. Later generations share that
// revision, and with it the code that is made from it.
namespace gpuir::amd::detail::codec {

using enum Generation;
using enum Place;

template <Generation G>
using GenerationTag = std::integral_constant<Generation, G>;

/// For `static constexpr auto layout(From<gfx8> auto)`, which as a template costs nothing until it is used.
template <class Tag, Generation G>
concept From = Tag::value == G;

/// The layout of a format from the generation that drops it on.
struct Gone {};

/// The base of a format.
template <Format Family, Form Extension = Form::base>
struct FormatOf {
  static constexpr Format format = Family;
  /// What is appended to the words of `format`: `base`, `sdwa`, `dpp16`, `dpp8` or `vopd`.
  static constexpr Form extension = Extension;
  // Where formats share both, all but the last have `static constexpr bool takes(Opcode)`, and the first that does
  // wins.
};

template <class F, Generation G>
concept RevisedIn = requires { F::layout(GenerationTag<G>{}); };

/// The generation whose layout of `F` holds in `G`, or `gfx6` if there is none.
template <class F, Generation G>
constexpr Generation revision() {
  if constexpr (G == Generation::gfx6 || RevisedIn<F, G>) {
    return G;
  } else {
    return revision<F, static_cast<Generation>(static_cast<unsigned>(G) - 1)>();
  }
}

template <class F, Generation G>
concept ExistsIn =
    RevisedIn<F, revision<F, G>()> && !std::same_as<decltype(F::layout(GenerationTag<revision<F, G>()>{})), Gone>;

template <class F, Generation Revision>
inline constexpr auto revised_layout = F::layout(GenerationTag<Revision>{});

template <class F, Generation G>
inline constexpr const auto& layout_in = revised_layout<F, revision<F, G>()>;

/// `Base` with a word of SDWA or DPP controls, in the generations from `Since` on that have both.
///
/// The layout of `Base` must end with `src0` and the literal. Those bits then name the extension, which holds `src0`.
template <class Base, class Extension, Generation Since = Generation::gfx6>
struct Extended : FormatOf<Base::format, Extension::extension> {
  template <Generation G>
    requires(G == Since || (G > Since && (RevisedIn<Base, G> || RevisedIn<Extension, G>)))
  static constexpr auto layout(GenerationTag<G> /*generation*/) {
    if constexpr (ExistsIn<Base, G> && ExistsIn<Extension, G>) {
      return compose<2>(layout_in<Base, G>, layout_in<Extension, G>);
    } else {
      return Gone{};
    }
  }
};

}  // namespace gpuir::amd::detail::codec
