#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/shapes/outline.hpp"

namespace gpuir::object::detail {

/// A short cut between text and words for the instructions that a long program repeats with other numbers.
///
/// It knows no format and no syntax. It watches what the parser, the rules and the encoder make of lines with the same
/// `Outline`, and learns their *shape*: fixed words, and for each number the bits that hold it. It answers only for
/// numbers that lie between two that it has seen work there, and are aligned at least as well as one of them. So it
/// relies on two facts of the instruction set: what a slot takes is an aligned range, and the number in one slot does
/// not limit that in another. `varies_freely` names the exceptions.
class Shapes {
 public:
  Shapes(const amd::Target& target, amd::WaveSize wave);

  /// The words of a line, which live until the next call; none if it has no known shape.
  std::span<const std::uint32_t> assemble(std::string_view line);

  /// Appends the text of the instruction that `words` start with, and returns its size; 0 if it has no known shape.
  std::size_t disassemble(std::span<const std::uint32_t> words, std::string& text);

  /// What the line that `assemble` has just not known turned out to be. It must name no symbol.
  void learn(const amd::Instruction& instruction, std::span<const std::uint32_t> words);

  /// The same for an instruction that `disassemble` has not known, with its text.
  void learn(const amd::Instruction& instruction, std::span<const std::uint32_t> words, std::string_view line);

 private:
  /// Longer instructions are not learnt.
  using Words = std::array<std::uint32_t, 4>;

  /// Where one number goes, and which have been seen there.
  struct Hole {
    std::uint32_t least = 0;
    std::uint32_t most = 0;
    std::uint32_t bits = 0;  ///< From the lowest that any had, to the highest.
    std::uint8_t word = 0;
    std::uint8_t rotation = 0;

    bool has_seen(std::uint32_t number) const { return number >= least && number <= most && (number & ~bits) == 0; }
  };

  struct Shape {
    std::string key;  ///< With `Outline::padding`.
    Words fixed{};
    Words fixed_bits{};
    std::uint8_t size = 0;
    std::uint8_t count = 0;
    std::array<Hole, Outline::max_numbers> holes{};
    std::array<Outline::Gap, Outline::max_numbers> gaps{};

    std::string_view bare_key() const { return {key.data(), key.size() - Outline::padding}; }
    Words words(std::span<const std::uint32_t> numbers) const;
    void widen(std::span<const std::uint32_t> numbers);
  };

  std::uint16_t& entry_for_outline();
  std::vector<std::uint16_t>& shapes_like(std::span<const std::uint32_t> words);
  std::optional<Shape> discover(std::span<const std::uint32_t> words);
  bool locate(Hole& hole, std::size_t index, const Shape& shape);
  std::optional<Words> probe(const Shape& shape, const std::uint32_t* numbers);

  const amd::Target& target_;
  amd::WaveSize wave_;
  std::optional<InstructionParser> parser_;
  std::optional<InstructionDecoder> decoder_;  ///< Only for disassembly.
  std::size_t lines_ = 0;

  std::vector<Shape> shapes_;
  // These hold an index into `shapes_` plus 1.
  std::vector<std::uint16_t> by_outline_;
  std::vector<std::vector<std::uint16_t>> by_opcode_;
  /// By hash, how often an outline without a shape has come.
  std::vector<std::uint8_t> sightings_;

  // Of the last line.
  Outline outline_;
  std::uint64_t hash_ = 0;
  std::uint16_t* entry_ = nullptr;  ///< In `by_outline_`; null if the line has no outline.
  Words words_{};
};

}  // namespace gpuir::object::detail
