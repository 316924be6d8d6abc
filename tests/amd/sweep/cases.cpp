// Cases are found by a random walk over words that knows only where each format's rows are. A step is kept if gpuir
// holds the result legal. One more step, unchecked, gives an instruction with at most one fault.
#include "tests/amd/sweep/cases.hpp"

#include <algorithm>
#include <array>
#include <boost/mp11/algorithm.hpp>
#include <random>
#include <string_view>

#include "gpuir/amd/formats/catalog.hpp"
#include "gpuir/amd/mnemonics.hpp"
#include "gpuir/object/amd_codec.hpp"

namespace gpuir::testing {
namespace {

namespace codec = amd::detail::codec;
using Buffer = std::array<std::uint32_t, amd::max_instruction_words>;

constexpr std::array<std::string_view, amd::format_count> format_names{
    "pseudo",  "sop1", "sop2",   "sopk", "sopc",  "sopp",  "vop1", "vop2", "vopc",   "vop3",    "vop3p", "vintrp",
    "vinterp", "smem", "ldsdir", "ds",   "mubuf", "mtbuf", "mimg", "flat", "global", "scratch", "exp"};
constexpr std::array<std::string_view, 8> extension_names{"", "", "_sdwa", "_dpp16", "_dpp8", "", "", "_vopd"};

constexpr auto other_operands = std::to_array<std::string_view>(
    {"v1",      "v[2:3]", "v[3:4]",   "v[4:7]",   "v255",    "v[254:257]", "s2",         "s[2:3]",
     "s[3:4]",  "s[4:7]", "s105",     "vcc",      "vcc_lo",  "m0",         "null",       "exec",
     "exec_hi", "a1",     "ttmp4",    "off",      "scc",     "1",          "-16",        "65",
     "0.5",     "-4.0",   "1.5",      "0x1234",   "-100",    "-v1",        "0x12345",    "0x123456789",
     "|v1|",    "-|s2|",  "sext(v1)", "neg(2.0)", "[s4,s5]", "v[6]",       "0.15915494", "flat_scratch_lo"});
constexpr auto other_modifiers = std::to_array<std::string_view>({"clamp",
                                                                  "mul:2",
                                                                  "div:2",
                                                                  "glc",
                                                                  "slc",
                                                                  "dlc",
                                                                  "sc1",
                                                                  "nt",
                                                                  "gds",
                                                                  "tfe",
                                                                  "lds",
                                                                  "offset:8",
                                                                  "offset:-8",
                                                                  "offset:4096",
                                                                  "offset:0x1000000",
                                                                  "op_sel:[1,0]",
                                                                  "neg_lo:[1,0]",
                                                                  "row_shl:1",
                                                                  "row_bcast:15",
                                                                  "row_share:2",
                                                                  "dst_sel:WORD_1",
                                                                  "src0_sel:BYTE_1",
                                                                  "dpp8:[7,6,5,4,3,2,1,0]",
                                                                  "scope:SCOPE_DEV",
                                                                  "blgp:1"});

struct Shape {
  const codec::Outline* outline = nullptr;
  std::vector<Bits> rows;  ///< Without those that tell the format and the opcode.

  std::vector<std::pair<Bits, std::uint32_t>> late_identity;  ///< Past the two words that the outline knows.

  template <class Field>
  void operator()(Bits bits, const Field& field) {
    if constexpr (std::is_same_v<Field, codec::Identity>) {
      if (bits.words() > 2) late_identity.emplace_back(bits, field.value);
    }
    constexpr bool is_fixed = std::is_same_v<Field, codec::Identity> || std::is_same_v<Field, codec::OpcodeBits> ||
                              std::is_same_v<Field, codec::Alternatives>;
    if (!is_fixed && bits.width() != 0) rows.push_back(bits);
  }
};

template <class F, amd::Generation Revision>
void add_shape(std::vector<Shape>& shapes) {
  if constexpr (codec::ExistsIn<F, Revision>) {
    for_each_row(codec::revised_layout<F, Revision>,
                 shapes.emplace_back(Shape{&codec::outline_of<F, Revision>, {}, {}}));
  }
}

template <amd::Generation G, class... F>
void add_shapes(std::vector<Shape>& shapes, boost::mp11::mp_list<F...> /*formats*/) {
  (add_shape<F, codec::revision<F, G>()>(shapes), ...);
}

std::vector<Shape> shapes_of(const amd::Target& target) {
  std::vector<Shape> shapes;
  boost::mp11::mp_with_index<codec::generation_count>(static_cast<std::size_t>(target.generation), [&](auto index) {
    add_shapes<static_cast<amd::Generation>(index())>(shapes, codec::Formats{});
  });
  return shapes;
}

void set(Buffer& words, Bits bits, std::uint32_t value) {
  Buffer mask{};
  Buffer ones{};
  if (!bits.write(mask, bits.max()) || !bits.write(ones, value & bits.max())) return;
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = (words[i] & ~mask[i]) | ones[i];
}

class Generator {
 public:
  Generator(const amd::Target& target, amd::WaveSize wave, const Plan& plan)
      : target_(target),
        wave_(wave),
        plan_(plan),
        decoder_(target, wave),
        random_(plan.seed * 1000 + target.elf_mach * 2 + (wave == amd::wave64 ? 1 : 0)),
        spellings_(amd::opcode_count),
        is_touched_(amd::opcode_count) {
    for_each_spelling(target, [&](std::string_view text, amd::Opcode opcode) {
      spellings_[static_cast<std::size_t>(opcode)].push_back(text);
    });
  }

  std::vector<Case> run() {
    const std::vector<Shape> shapes = shapes_of(target_);
    for (const Shape& shape : shapes) {
      shape_ = &shape;
      const codec::Outline& outline = *shape.outline;
      family_ = std::string{format_names[static_cast<std::size_t>(outline.format)]}.append(
          extension_names[static_cast<std::size_t>(outline.extension)]);
      if (!plan_.families.empty() && std::ranges::find(plan_.families, family_) == plan_.families.end()) continue;
      unsigned numbers = 0;
      for (unsigned i = 0; i < outline.number_part_count; ++i)
        numbers |= outline.number_parts[i].bits.max() << outline.number_parts[i].shift;
      for (number_ = 0; number_ <= numbers; ++number_) {
        if ((number_ & ~numbers) == 0) sweep_number();
      }
    }
    if (target_.generation < amd::Generation::gfx8 && plan_.rounds != 0 && plan_.families.empty())
      add_foreign_mnemonics();
    return std::move(cases_);
  }

 private:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }
  template <class List>
  auto one_of(const List& list) {
    return list[below(list.size())];
  }

  /// What most opcodes accept in a row of this width.
  std::uint32_t likely_value(Bits bits) {
    if (bits.width() == 9) return below(4) == 0 ? below(2) * 4 : 256 + below(6) * 32;
    if (bits.width() == 7 && below(3) == 0) return one_of(std::array{124U, 125U, 127U});
    if (bits.width() == 8 && below(8) == 0) return 128;
    if (bits.width() >= 5) return below(3) * (bits.width() == 8 ? 32 : 4);
    return below(3) != 0 ? 0 : below(2) == 0 ? 1 : below(1U << bits.width());
  }

  std::uint32_t any_value(Bits bits) {
    const auto raw = static_cast<std::uint32_t>(random_());
    if (bits.width() > 9) return raw >> below(32) >> (32 - bits.width()) % 24 ^ (below(4) == 0 ? ~0U : 0);
    if (bits.width() < 7) return raw;
    switch (below(8)) {
      case 0: return 128 + below(81);
      case 1: return 235 + below(20);
      case 2: return 255;
      case 3: return 102 + below(26);
      case 4: return raw & ~3U;
      default: return raw;
    }
  }

  std::uint32_t any_literal() {
    const auto raw = static_cast<std::uint32_t>(random_());
    return below(4) == 0   ? raw
           : below(8) != 0 ? raw & 0xffff
                           : one_of(std::array{0U, 1U, 64U, 65U, ~0U, 0x3f800000U, 0x3c00U, 0x80000000U});
  }

  void identify(Buffer& words) {
    const codec::Outline& outline = *shape_->outline;
    const std::uint64_t first = words[0] | std::uint64_t{words[1]} << 32;
    const std::uint64_t fixed = outline.matches(first) ? first : (first & ~outline.mask) | outline.values[0];
    words[0] = static_cast<std::uint32_t>(fixed);
    words[1] = static_cast<std::uint32_t>(fixed >> 32);
    for (const auto& [bits, value] : shape_->late_identity) set(words, bits, value);
    for (unsigned i = 0; i < outline.number_part_count; ++i)
      set(words, outline.number_parts[i].bits, number_ >> outline.number_parts[i].shift);
  }

  Buffer guess(bool is_blank) {
    Buffer words{};
    for (const Bits bits : shape_->rows) set(words, bits, is_blank ? 0 : likely_value(bits));
    // Most opcodes are legal with few flags or none.
    for (const Bits bits : shape_->rows) {
      if (bits.width() < 5) set(words, bits, 0);
    }
    const bool is_plain = is_blank || below(3) == 0;
    for (const Bits bits : shape_->rows) {
      if (!is_plain && bits.width() < 5 && below(bits.width() > 2 ? 2 : 6) == 0)
        set(words, bits, below(bits.max() + 1));
    }

    for (std::size_t i = shape_->outline->words; i < words.size(); ++i) words[i] = any_literal();
    identify(words);
    return words;
  }

  Buffer step(Buffer words) {
    for (std::size_t i = shape_->outline->words; i < words.size(); ++i) words[i] = any_literal();
    // Also bits that no row has, in case one is missing.
    const unsigned bit = below(shape_->outline->words * 32);
    if (below(6) == 0) {
      words[bit / 32] ^= 1U << bit % 32;
    } else {
      const Bits bits = one_of(shape_->rows);
      set(words, bits, any_value(bits));
    }
    identify(words);
    return words;
  }

  /// Also clears the bits that mean nothing.
  bool make_legal(Buffer& words, amd::Opcode opcode) const {
    const amd::Decoded decoded = decoder_.decode(words);
    const amd::Encoded encoded =
        decoded ? object::encode(decoded.instruction, target_) : amd::Encoded{.fault = decoded.fault};
    if (!encoded || !object::text_gives_words(decoded.instruction, encoded.words(), target_, wave_)) return false;
    if (decoded.instruction.opcode != opcode || !owns(decoded.instruction)) return false;
    std::ranges::copy(encoded.words(), words.begin());
    return true;
  }

  static amd::Form extension_of(amd::Form form) {
    using enum amd::Form;
    return form == vop3 ? base : form == vop3_dpp16 ? dpp16 : form == vop3_dpp8 ? dpp8 : form;
  }

  const Case& add_words(const Buffer& words) {
    const amd::Decoded decoded = decoder_.decode(words);
    Case& added = cases_.emplace_back();
    added.family = family_;
    added.words.assign(
        words.begin(),
        words.begin() + (decoded ? decoded.size : std::min<std::size_t>(shape_->outline->words + 1, words.size())));
    if (!decoded) return added;
    added.text = object::to_string(decoded.instruction, target_);
    added.opcode = decoded.instruction.opcode;
    added.is_legal = object::text_gives_words(decoded.instruction, words, target_, wave_);
    return added;
  }

  /// Another spelling, another operand, or one more modifier.
  void add_changed_text(Case legal) {
    std::string& text = legal.text;
    const std::size_t name_end = std::min(text.find(' '), text.size());
    std::vector<std::size_t> starts{name_end + 1};
    for (std::size_t at = 0; (at = text.find(", ", at)) != std::string::npos; at += 2) starts.push_back(at + 2);
    const bool has_modifiers = text.find(' ', starts.back()) != std::string::npos;
    const auto& spellings = spellings_[static_cast<std::size_t>(*legal.opcode)];
    const unsigned choice = below(5);
    if (choice == 0 || name_end == text.size() || text.find('(') != std::string::npos) {
      if (text.find("::") == std::string::npos) text.replace(0, name_end, one_of(spellings));
    } else if (choice == 1 && !has_modifiers) {
      text.append(" ").append(one_of(other_modifiers));
    } else {
      const std::size_t start = one_of(starts);
      if (text.find(", [") != std::string::npos) return;
      text.replace(start, text.find_first_of(", ", start) - start, one_of(other_operands));
    }
    cases_.push_back({family_, {}, std::move(text), legal.opcode, false});
  }

  /// An opcode with the current number. Some share theirs, and differ in a flag such as `lds`.
  struct Candidate {
    using Flags = std::vector<std::pair<Bits, std::uint32_t>>;

    amd::Opcode opcode;
    Flags flags;  ///< The rows that lead to it.
    Buffer words;
    bool is_legal = false;
  };

  /// Adds the opcode of `words` if it is new, and then those that one small row turns it into.
  void discover(std::vector<Candidate>& found, Buffer words, const Candidate::Flags& flags) const {
    const amd::Decoded decoded = decoder_.decode(words);
    const amd::Opcode opcode = decoded.instruction.opcode;
    if (!decoded || !owns(decoded.instruction) || std::ranges::count(found, opcode, &Candidate::opcode) != 0) return;
    if (const amd::Encoded encoded = object::encode(decoded.instruction, target_))
      std::ranges::copy(encoded.words(), words.begin());
    found.push_back({opcode, flags, words});
    for (const Bits bits : amd::is_vmem(shape_->outline->format) ? shape_->rows : std::vector<Bits>{}) {
      for (std::uint32_t value = 0; bits.width() <= 2 && value <= bits.max(); ++value) {
        Buffer twin = words;
        set(twin, bits, value);
        Candidate::Flags more = flags;
        more.emplace_back(bits, value);
        discover(found, twin, more);
      }
    }
  }

  void find_legal(Candidate& candidate) {
    for (unsigned attempt = 0; attempt < (amd::is_vmem(shape_->outline->format) ? 2000 : 400) && !candidate.is_legal;
         ++attempt) {
      Buffer words = guess(attempt == 0);
      for (const auto& [bits, value] : candidate.flags) set(words, bits, value);
      candidate.is_legal = make_legal(words, candidate.opcode);
      if (candidate.is_legal) candidate.words = words;
    }
  }

  void sweep_number() {
    std::vector<Candidate> found;
    // FLAT, GLOBAL and SCRATCH share a layout and their numbers.
    const bool is_shared = amd::is_flat_like(shape_->outline->format);
    for (unsigned attempt = 0; attempt < (is_shared ? 200 : 24); ++attempt) {
      if (found.empty() || is_shared) discover(found, guess(attempt == 0), {});
    }
    if (found.empty()) probe();
    for (Candidate& candidate : found) {
      const auto index = static_cast<std::size_t>(candidate.opcode);
      if (plan_.rounds == 0 && is_touched_[index] && below(8) != 0) continue;
      find_legal(candidate);
      // If we know no legal instruction of this form, llvm-mc may.
      const Case plain = add_words(candidate.words);
      if (candidate.is_legal) vary(candidate, plain);
      if (candidate.is_legal) is_touched_[index] = true;
    }
  }

  void vary(const Candidate& seed, const Case& plain) {
    for (unsigned round = 0; round < std::max(plan_.rounds, 1U); ++round) {
      Buffer words = seed.words;
      for (std::size_t i = 0; i < 2 * shape_->rows.size(); ++i) {
        if (Buffer next = step(words); make_legal(next, seed.opcode)) words = next;
      }
      const Case legal = add_words(words);
      if (plan_.rounds == 0 && below(4) != 0) continue;
      // llvm-mc crashes on SDWA's reserved selects.
      const Buffer changed = step(round % 2 == 0 ? words : seed.words);
      if (shape_->outline->extension != amd::Form::sdwa || decoder_.decode(changed)) add_words(changed);
      add_changed_text(round % 2 == 0 ? legal : plain);
    }
  }

  bool owns(const amd::Instruction& instruction) const {
    const codec::Outline& outline = *shape_->outline;
    const amd::Format format = amd::format(instruction.opcode, target_);
    const bool is_promoted = instruction.form != extension_of(instruction.form) && format != amd::Format::vop3p;
    return extension_of(instruction.form) == outline.extension && outline.holds(instruction.opcode) &&
           (outline.extension == amd::Form::vopd || (is_promoted ? amd::Format::vop3 : format) == outline.format);
  }

  /// We know no opcode with this number. llvm-mc may.
  void probe() {
    const bool can_disassemble = target_.generation >= amd::Generation::gfx8;
    if (!can_disassemble || shape_->outline->extension != amd::Form::base || (plan_.rounds == 0 && below(4) != 0))
      return;
    for (unsigned i = 0; i <= plan_.rounds; ++i) {
      // Some numbers lead into another format.
      if (const Buffer words = guess(i == 0); !decoder_.decode(words)) add_words(words);
    }
  }

  /// llvm-mc cannot disassemble GFX6 and GFX7, so opcodes that we lack there are sought by name.
  void add_foreign_mnemonics() {
    std::vector<std::string_view> own;
    for_each_spelling(target_, [&](std::string_view text, amd::Opcode) { own.push_back(text); });
    std::ranges::sort(own);
    for (const amd::Target* other : {&amd::gfx700, &amd::gfx803, &amd::gfx1010}) {
      for_each_spelling(*other, [&](std::string_view text, amd::Opcode) {
        if (!std::ranges::binary_search(own, text)) cases_.push_back({"mnemonic", {}, std::string{text}, {}, false});
      });
    }
  }

  const amd::Target& target_;
  amd::WaveSize wave_;
  const Plan& plan_;
  object::InstructionDecoder decoder_;
  std::mt19937 random_;
  std::vector<std::vector<std::string_view>> spellings_;
  std::vector<bool> is_touched_;
  std::vector<Case> cases_;

  const Shape* shape_ = nullptr;
  std::string family_;
  unsigned number_ = 0;
};

}  // namespace

std::vector<Case> make_cases(const amd::Target& target, amd::WaveSize wave, const Plan& plan) {
  return Generator{target, wave, plan}.run();
}

}  // namespace gpuir::testing
