#include "gpuir/object/shapes/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpuir::object::detail {
namespace {

/// A short program is not worth the tables.
constexpr std::size_t lines_before_learning = 256;
constexpr std::size_t max_shapes = 8192;
constexpr unsigned outline_bits = 14;
constexpr unsigned sighting_bits = 18;
constexpr std::size_t opcode_buckets = 4093;
constexpr std::size_t max_shapes_in_bucket = 48;

/// Learning a shape costs as much as a few lines, and can fail for the numbers of one line.
constexpr bool is_time_to_learn(unsigned sightings) { return sightings >= 8 && std::has_single_bit(sightings); }

/// Whether each number of the instruction's text can change alone, with the same kind of text and of words.
bool varies_freely(const amd::Instruction& instruction, const amd::Target& target) {
  using namespace amd;
  const OpcodeInfo& row = info(instruction.opcode);
  // Rules compare their registers.
  if (instruction.form == Form::vopd || row.has(flag::matrix) || row.format == Format::exp) return false;
  if (instruction.opcode == Opcode::ds_swizzle_b32) return false;
  // Any one half above v127 needs the longer form.
  const bool may_shorten = target.has(Feature::true16) && instruction.form != Form::base && row.format < Format::vop3;
  if (may_shorten && row.feature == Feature::fp8) return false;
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const Slot& slot = slot_of(instruction, i);
    if (slot.role > Role::signed_number || (may_shorten && is_16_bit(slot.type))) return false;
  }
  // Reads of one SGPR share the constant bus, and might be too many if they differed.
  const std::span<const Operand> operands = instruction.operands();
  return !is_valu(row.format) || std::ranges::none_of(operands, [&](const Operand& operand) {
    const auto is_same = [&](const Operand& other) { return other.reg() == operand.reg(); };
    return operand.reg() < reg::vcc && std::ranges::count_if(operands, is_same) > 1;
  });
}

/// The callers have more to do for these than to write them.
bool concerns_addresses(const amd::Instruction& instruction) {
  return info(instruction.opcode).has(amd::flag::branch) || instruction.opcode == amd::Opcode::s_getpc_b64;
}

}  // namespace

Shapes::Shapes(const amd::Target& target, amd::WaveSize wave) : target_(target), wave_(wave) {}

Shapes::Words Shapes::Shape::words(std::span<const std::uint32_t> numbers) const {
  Words result = fixed;
  for (std::size_t i = 0; i < count; ++i) result[holes[i].word] |= std::rotl(numbers[i], holes[i].rotation);
  return result;
}

void Shapes::Shape::widen(std::span<const std::uint32_t> numbers) {
  for (std::size_t i = 0; i < count; ++i) {
    Hole& hole = holes[i];
    hole.least = std::min(hole.least, numbers[i]);
    hole.most = std::max(hole.most, numbers[i]);
    if (const std::uint32_t bits = hole.bits | numbers[i]; bits != 0) {
      hole.bits = UINT32_MAX >> std::countl_zero(bits) & UINT32_MAX << std::countr_zero(bits);
    }
    fixed_bits[hole.word] &= ~std::rotl(hole.bits, hole.rotation);
  }
}

/// The one that holds its shape, or the empty one where that belongs.
inline std::uint16_t& Shapes::entry_for_outline() {
  static_assert(max_shapes < std::size_t{1} << outline_bits);
  hash_ = outline_.hash();
  std::size_t index = hash_ >> (64 - outline_bits);
  while (by_outline_[index] != 0 && shapes_[by_outline_[index] - 1].bare_key() != outline_.key()) {
    index = (index + 1) % (std::size_t{1} << outline_bits);
  }
  return by_outline_[index];
}

std::span<const std::uint32_t> Shapes::assemble(std::string_view line) {
  entry_ = nullptr;
  if (by_outline_.empty()) [[unlikely]] {
    if (++lines_ < lines_before_learning) return {};
    by_outline_.resize(std::size_t{1} << outline_bits);
    sightings_.resize(std::size_t{1} << sighting_bits);
  }
  if (!outline_.read(line)) return {};
  entry_ = &entry_for_outline();
  if (*entry_ == 0) return {};
  const Shape& shape = shapes_[*entry_ - 1];
  words_ = shape.fixed;
  for (std::size_t i = 0; i < shape.count; ++i) {
    const Hole& hole = shape.holes[i];
    const std::uint32_t number = outline_.numbers()[i];
    if (!hole.has_seen(number)) return {};
    words_[hole.word] |= std::rotl(number, hole.rotation);
  }
  return {words_.data(), shape.size};
}

inline std::vector<std::uint16_t>& Shapes::shapes_like(std::span<const std::uint32_t> words) {
  return by_opcode_[decoder_->opcode_key(words) % opcode_buckets];
}

std::size_t Shapes::disassemble(std::span<const std::uint32_t> words, std::string& text) {
  Words first;
  if (by_opcode_.empty() || words.size() < first.size()) return 0;
  std::copy_n(words.begin(), first.size(), first.begin());
  for (const std::uint16_t entry : shapes_like(words)) {
    const Shape& shape = shapes_[entry - 1];
    std::uint32_t difference = 0;
    for (std::size_t i = 0; i < first.size(); ++i) difference |= (first[i] & shape.fixed_bits[i]) ^ shape.fixed[i];
    if (difference != 0) continue;
    std::array<std::uint32_t, Outline::max_numbers> numbers;
    std::size_t known = 0;
    for (; known < shape.count; ++known) {
      const Hole& hole = shape.holes[known];
      const std::uint32_t number = numbers[known] = std::rotr(first[hole.word], hole.rotation) & hole.bits;
      const bool is_large = shape.gaps[known].kind >= Outline::Kind::large;
      if (!hole.has_seen(number) || (is_large && Outline::could_be_inline(number))) break;
    }
    if (known != shape.count) continue;
    Outline::print(text, shape.bare_key(), std::span{shape.gaps}.first(shape.count), numbers.data());
    return shape.size;
  }
  return 0;
}

void Shapes::learn(const amd::Instruction& instruction, std::span<const std::uint32_t> words) {
  if (entry_ == nullptr || words.size() > words_.size()) return;
  if (*entry_ != 0) {
    Shape& shape = shapes_[*entry_ - 1];
    const Words expected = shape.words(outline_.numbers());
    if (std::ranges::equal(words, std::span{expected}.first(shape.size))) shape.widen(outline_.numbers());
    return;
  }
  std::uint8_t& sightings = sightings_[hash_ >> (64 - sighting_bits)];
  if (sightings == UINT8_MAX) return;
  ++sightings;
  if (!is_time_to_learn(sightings) || shapes_.size() == max_shapes) return;
  if (concerns_addresses(instruction) || (!outline_.gaps().empty() && !varies_freely(instruction, target_))) return;
  std::optional<Shape> shape = discover(words);
  if (!shape) return;
  shapes_.push_back(*std::move(shape));
  *entry_ = static_cast<std::uint16_t>(shapes_.size());
  sightings = 0;
}

void Shapes::learn(const amd::Instruction& instruction, std::span<const std::uint32_t> words, std::string_view line) {
  if (!assemble(line).empty()) return;
  const std::size_t known = shapes_.size();
  learn(instruction, words);
  if (shapes_.size() == known) return;
  if (!decoder_) {
    decoder_.emplace(target_, wave_);
    by_opcode_.resize(opcode_buckets);
  }
  std::vector<std::uint16_t>& bucket = shapes_like(words);
  if (bucket.size() < max_shapes_in_bucket) bucket.push_back(*entry_);
}

std::optional<Shapes::Shape> Shapes::discover(std::span<const std::uint32_t> words) {
  const std::span<const std::uint32_t> numbers = outline_.numbers();
  Shape shape{.key = std::string{outline_.key()}.append(Outline::padding, '\0'),
              .size = static_cast<std::uint8_t>(words.size()),
              .count = static_cast<std::uint8_t>(numbers.size())};
  std::ranges::copy(outline_.gaps(), shape.gaps.begin());
  std::ranges::copy(words, shape.fixed.begin());
  std::fill_n(shape.fixed_bits.begin(), words.size(), UINT32_MAX);
  const Words whole = shape.fixed;
  if (probe(shape, numbers.data()) != whole) return std::nullopt;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    shape.holes[i] = {numbers[i], numbers[i]};
    if (!locate(shape.holes[i], i, shape)) return std::nullopt;
  }
  shape.widen(numbers);
  for (std::size_t i = 0; i < whole.size(); ++i) shape.fixed[i] &= shape.fixed_bits[i];
  if (shape.words(numbers) != whole) return std::nullopt;
  return shape;
}

/// Finds the bits of a number by changing one of them. `shape.fixed` still has the whole instruction.
bool Shapes::locate(Hole& hole, std::size_t index, const Shape& shape) {
  for (const int bit : {3, 5}) {
    std::array<std::uint32_t, Outline::max_numbers> numbers{};
    std::ranges::copy(outline_.numbers(), numbers.begin());
    numbers[index] ^= 1U << bit;
    const std::optional<Words> changed = probe(shape, numbers.data());
    int differences = 0;
    for (std::uint8_t word = 0; changed && word < shape.size; ++word) {
      const std::uint32_t difference = (*changed)[word] ^ shape.fixed[word];
      if (difference == 0) continue;
      differences += std::popcount(difference);
      hole.word = word;
      hole.rotation = static_cast<std::uint8_t>((std::countr_zero(difference) + 32 - bit) % 32);
    }
    if (differences == 1) return true;
  }
  return false;
}

/// The words of the shape's line with these numbers, if it is legal and they are as many as the shape's.
std::optional<Shapes::Words> Shapes::probe(const Shape& shape, const std::uint32_t* numbers) {
  if (!parser_) parser_.emplace(target_, wave_);
  std::string line;
  Outline::print(line, shape.bare_key(), std::span{shape.gaps}.first(shape.count), numbers);
  amd::Parsed parsed;
  if (!parser_->parse(line, parsed)) return std::nullopt;
  const amd::Encoded encoded = encode(parsed.instruction, target_);
  if (!encoded || encoded.size != shape.size) return std::nullopt;
  Words words{};
  std::ranges::copy(encoded.words(), words.begin());
  return words;
}

}  // namespace gpuir::object::detail
