// Code without an object around it: bytes, and hexadecimal words.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/assembler.hpp"
#include "gpuir/object/assembler/source.hpp"
#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/elf/format.hpp"

namespace gpuir::object {
namespace {

using namespace detail;

Error unsupported(const Assembly& assembly, const Relocation& relocation) {
  const auto place =
      std::find_if(assembly.instructions.begin(), assembly.instructions.end(), [&](const InstructionPlace& candidate) {
        return candidate.section == relocation.section && relocation.offset - candidate.offset < candidate.size;
      });
  return {ErrorCode::unsupported,
          "raw code cannot refer to another section or to an absolute address; that needs an ELF object",
          place == assembly.instructions.end() ? Location{} : Location::in_text(place->line, place->column)};
}

/// The one section that holds code, or the first if none does.
Result<std::uint32_t> code_section(const Assembly& assembly) {
  std::optional<std::uint32_t> found;
  const std::vector<Section>& sections = assembly.object.sections;
  if (sections.empty()) return Error{ErrorCode::malformed, "the assembly has no sections"};
  for (std::uint32_t i = 0; i < sections.size(); ++i) {
    if (sections[i].kind != SectionKind::code || sections[i].bytes.empty()) continue;
    if (found) {
      return Error{ErrorCode::unsupported, fmt::format("raw code is one section, but {:?} and {:?} both have code",
                                                       sections[*found].name, sections[i].name)};
    }
    found = i;
  }
  for (const InstructionPlace& place : assembly.instructions) {
    if (place.section != found) {
      return Error{ErrorCode::unsupported, "raw code would lack this instruction, whose section is not executable",
                   Location::in_text(place.line, place.column)};
    }
  }
  return found.value_or(0);
}

void append_words(std::string& text, std::span<const std::uint32_t> words) {
  const std::size_t start = text.size();
  text.resize(start + 9 * words.size(), ' ');
  char* next = &text[start];
  for (const std::uint32_t word : words) {
    for (int shift = 28; shift >= 0; shift -= 4) *next++ = "0123456789abcdef"[(word >> shift) & 15U];
    ++next;
  }
  text.back() = '\n';
}

}  // namespace

Result<Bytes> raw_code(const Assembly& assembly) {
  const CodeObject& object = assembly.object;
  if (const Status status = check_consistency(object); !status) return status.errors();
  const Result<std::uint32_t> section = code_section(assembly);
  if (!section) return section.errors();
  Bytes code = object.sections[*section].bytes;
  for (const Relocation& relocation : object.relocations) {
    if (relocation.section != *section) continue;
    const Symbol& symbol = object.symbols[relocation.symbol];
    const RelocationKind& kind = kind_of(relocation.type);
    if (symbol.section != *section || kind.base != RelocationKind::Base::relative)
      return unsupported(assembly, relocation);
    store_low(&code[relocation.offset],
              (symbol.value + static_cast<std::uint64_t>(relocation.addend) - relocation.offset) >> kind.shift,
              kind.size);
  }
  return code;
}

Result<std::string> hex_code(const Assembly& assembly) {
  const Result<Bytes> code = raw_code(assembly);
  if (!code) return code.errors();
  if (code->size() % 4 != 0)
    return Error{ErrorCode::unsupported, fmt::format("hex holds whole words, but the code has {} bytes", code->size())};
  const std::vector<std::uint32_t> words = words_of(*code);

  // The listing splits the instructions of the text. The decoder splits the rest: data and padding.
  std::optional<InstructionDecoder> decoder;
  std::string text;
  text.reserve(9 * words.size());
  auto place = assembly.instructions.begin();
  for (std::size_t next = 0, size = 0; next < words.size(); next += size) {
    while (place != assembly.instructions.end() && place->offset < 4 * next) ++place;
    const std::size_t listed =
        place == assembly.instructions.end() ? words.size() : std::min<std::size_t>(place->offset / 4, words.size());
    if (listed == next) {
      size = std::clamp<std::size_t>(place->size / 4, 1, words.size() - next);
    } else {
      if (!decoder) decoder.emplace(*assembly.object.target, assembly.wave);
      size = decoder->decode(std::span{words}.subspan(next, listed - next)).size;
    }
    append_words(text, std::span{words}.subspan(next, size));
  }
  return text;
}

Result<Bytes> parse_hex(std::string_view text) {
  Source source{text};
  Bytes bytes;
  while (source.has_line()) {
    for (TextCursor line{source.statement().text}; !line.at_end(); line.accept(',')) {
      std::string_view digits = line.peek_word();
      if (digits.size() > 2 && digits[0] == '0' && to_lower(digits[1]) == 'x') digits.remove_prefix(2);
      std::uint32_t word = 0;
      // Fewer digits are more likely to be bytes, or a word cut short, than a small word.
      const char* const end = digits.data() + digits.size();
      if (digits.size() != 8 || std::from_chars(end - 8, end, word, 16).ptr != end) {
        source.error(source.origin(line), "expected a word of 8 hexadecimal digits, found " + describe_next(line));
        break;
      }
      line.word();
      bytes.resize(bytes.size() + 4);
      store(&bytes[bytes.size() - 4], word);
    }
  }
  if (source.has_errors()) return source.take_errors();
  return bytes;
}

}  // namespace gpuir::object
