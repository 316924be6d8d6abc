#include "gpuir/object/disassembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/disassembler/listing.hpp"
#include "gpuir/object/disassembler/pc_relative.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/padding.hpp"
#include "gpuir/object/shader.hpp"
#include "gpuir/object/shapes/shapes.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object {
namespace detail {
namespace {

constexpr std::size_t text_per_byte = 8;
constexpr std::uint32_t data_per_line = 16;

template <class... Arguments>
void append(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  text += fmt::format(format, std::forward<Arguments>(arguments)...);
}

void print_words(std::string& text, std::span<const std::uint32_t> words) {
  const char* separator = ".long ";
  for (const std::uint32_t word : words) append(text, "{}{:#010x}", std::exchange(separator, ", "), word);
}

Status check_wave(const amd::Target& target, amd::WaveSize wave) {
  if (target.supports(wave)) return {};
  return Error{ErrorCode::unsupported, fmt::format("{} has no wave32", target.name)};
}

/// Spells one slot as an expression.
class SlotNamer final : public amd::Namer {
 public:
  SlotNamer(std::size_t slot, std::string text) : slot_(slot), text_(std::move(text)) {}

  bool name(std::string& text, const amd::Instruction& /*instruction*/, std::size_t slot) override {
    if (slot == slot_) text += text_;
    return slot == slot_;
  }

 private:
  std::size_t slot_;
  std::string text_;
};

/// Bytes that hold an address: a relocation, or a distance that a linker or an assembler has filled in.
struct Reference {
  RelocationType type;
  std::string name;
  std::int64_t addend = 0;

  std::string expression() const {
    // A minus at the top of a literal would make LLVM take it as absolute.
    return fmt::format("{}{}{}", name, kind_of(type).specifier, addend == 0 ? "" : fmt::format("+{}", addend));
  }
};

class ObjectPrinter {
 public:
  ObjectPrinter(const CodeObject& object, std::vector<Kernel> kernels, amd::WaveSize wave, bool is_shader)
      : object_(object),
        target_(*object.target),
        kernels_(std::move(kernels)),
        wave_(wave),
        is_shader_(is_shader),
        decoder_(target_, wave),
        shapes_(target_, wave),
        listing_(object) {}

  Result<std::string> run() {
    append(text_, "\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {}\n", target_id(object_), object_.version);
    if (wave_ != target_.default_wave()) append(text_, "\t; This code is for wave{}.\n", amd::lane_count(wave_));
    index_symbols();
    for (const Relocation& relocation : object_.relocations) {
      const Reference reference{relocation.type, listing_.name(relocation.symbol), relocation.addend};
      if (!references_.emplace(place_key(relocation.section, relocation.offset), reference).second) return overlap();
    }
    declare_symbols();
    for (section_ = 0; section_ < object_.sections.size(); ++section_) {
      if (const Status printed = print_section(); !printed) return printed.errors();
    }
    std::string result = listing_.finish();
    if (!object_.metadata.empty()) {
      const Result<std::string> yaml = metadata_to_yaml(object_.metadata);
      if (!yaml) return yaml.errors();
      append(result, "\n\t.amdgpu_metadata\n{}\t.end_amdgpu_metadata\n", *yaml);
    }
    return result;
  }

 private:
  using Places = std::vector<std::pair<std::uint64_t, std::uint32_t>>;

  static Error overlap() {
    return {ErrorCode::unsupported, "the object has relocations that overlap, or that no directive can express"};
  }

  [[gnu::flatten]] void put(char c) { text_.push_back(c); }
  const Section& section() const { return object_.sections[section_]; }
  std::uint64_t key(std::uint64_t offset) const { return place_key(section_, offset); }

  void index_symbols() {
    for (std::uint32_t i = 0; i < object_.symbols.size(); ++i) {
      const Symbol& symbol = object_.symbols[i];
      if (is_in_section(symbol) && !symbol.name.empty())
        symbols_.emplace_back(place_key(symbol.section, symbol.value), i);
    }
    for (std::uint32_t i = 0; i < object_.sections.size(); ++i) {
      if (object_.sections[i].address) linked_.emplace_back(*object_.sections[i].address, i);
    }
    for (const Kernel& kernel : kernels_) entries_.emplace_back(place_key(kernel.section, kernel.offset), 0);
    for (Places* places : {&symbols_, &linked_, &entries_}) std::sort(places->begin(), places->end());
  }

  /// The symbol of a kernel's code, if `.amdhsa_kernel` would give back the descriptor and both symbols.
  std::optional<std::uint32_t> code_for_directive(const Kernel& kernel) {
    const Symbol& descriptor = object_.symbols[kernel.descriptor_symbol];
    const std::uint64_t start = place_key(descriptor.section, descriptor.value);
    auto stored = load<DescriptorBytes>(&object_.sections[descriptor.section].bytes[descriptor.value]);
    store(&stored[descriptor_entry_field], std::uint64_t{0});
    const Result<DescriptorBytes> packed = pack_descriptor(kernel.descriptor, target_, object_.xnack);
    const auto relocations =
        std::distance(references_.lower_bound(start), references_.lower_bound(start + descriptor_size));
    if (!packed || *packed != stored || kernel.descriptor.wave() != wave_ || descriptor.value % descriptor_size != 0 ||
        descriptor.size != descriptor_size || kernel.offset % kernel_alignment != 0 || descriptors_.contains(start) ||
        relocations != (references_.contains(start + descriptor_entry_field) ? 1 : 0) || kernel.name.empty() ||
        object_.sections[descriptor.section].kind != SectionKind::read_only ||
        listing_.name(kernel.descriptor_symbol) != spelled(descriptor.name)) {
      return std::nullopt;
    }
    const std::uint64_t entry = place_key(kernel.section, kernel.offset);
    auto found = std::lower_bound(symbols_.begin(), symbols_.end(), std::pair{entry, 0U});
    for (unsigned aliases = 0; found != symbols_.end() && found->first == entry && aliases < 16; ++found, ++aliases) {
      const Symbol& code = object_.symbols[found->second];
      const Visibility implied =
          descriptor.visibility == Visibility::normal ? Visibility::protect : descriptor.visibility;
      if (code.binding == descriptor.binding && code.visibility == implied &&
          listing_.name(found->second) == spelled(kernel.name)) {
        return found->second;
      }
    }
    return std::nullopt;
  }

  void declare_symbols() {
    std::vector<Visibility> visibilities;
    visibilities.reserve(object_.symbols.size());
    for (const Symbol& symbol : object_.symbols) visibilities.push_back(symbol.visibility);
    std::vector<bool> is_implied(object_.symbols.size());
    for (const Kernel& kernel : kernels_) {
      const Symbol& descriptor = object_.symbols[kernel.descriptor_symbol];
      const std::uint64_t start = place_key(descriptor.section, descriptor.value);
      if (const std::optional<std::uint32_t> code = code_for_directive(kernel)) {
        descriptors_.emplace(start, &kernel);
        references_.erase(start + descriptor_entry_field);
        visibilities[*code] = descriptor.visibility;
        is_implied[kernel.descriptor_symbol] = true;
      } else {
        references_.emplace(
            start + descriptor_entry_field,
            Reference{RelocationType::rel64, listing_.label(kernel.section, kernel.offset), descriptor_entry_field});
      }
    }
    for (std::uint32_t i = 0; i < object_.symbols.size(); ++i) {
      if (!is_implied[i]) listing_.declare(i, visibilities[i]);
    }
  }

  Status print_section() {
    constexpr std::array kinds{"\"a\",@progbits", "\"ax\",@progbits", "\"aw\",@progbits", "\"aw\",@nobits"};
    const std::string name = section().name.empty() ? fmt::format(".section{}", section_) : spelled(section().name);
    append(text_, "\n\t.section {},{}\n\t.p2align {}\n", name, kinds[static_cast<std::size_t>(section().kind)],
           std::countr_zero(section().alignment));
    const bool is_code = section().kind == SectionKind::code;
    if (is_code) {
      words_ = words_of(section().bytes);
      if (text_.capacity() < text_per_byte * section().bytes.size())
        text_.reserve(text_.size() + text_per_byte * section().bytes.size());
    }
    function_end_ = UINT64_MAX;
    const auto size = static_cast<std::uint32_t>(section().bytes.size());
    std::uint32_t end = 0;  // Nothing that is printed as one piece reaches past the next symbol.
    for (std::uint32_t offset = 0, length = 0; offset < size; offset += length) {
      if (offset >= end) {
        end = pass_symbols(offset, size);
        if (offset != 0 && starts_aligned_kernel(offset)) text_ += "\t.p2align 8\n";
      }
      listing_.begin_item(section_, offset);
      length = is_code && offset % 4 == 0 && end - offset >= 4 ? print_code(offset, end) : 0;
      if (length == 0) length = print_data(offset, end);
      if (length == 0 || (!references_.empty() && references_.begin()->first < key(offset + length))) return overlap();
    }
    listing_.begin_item(section_, size);
    return {};
  }

  /// Returns the offset of the first symbol after `offset`.
  std::uint32_t pass_symbols(std::uint32_t offset, std::uint32_t size) {
    for (; next_symbol_ < symbols_.size() && symbols_[next_symbol_].first <= key(offset); ++next_symbol_) {
      const Symbol& symbol = object_.symbols[symbols_[next_symbol_].second];
      if (symbol.section == section_) function_end_ = symbol.size != 0 ? symbol.value + symbol.size : UINT64_MAX;
    }
    const bool has_next = next_symbol_ < symbols_.size() && symbols_[next_symbol_].first < key(size);
    return has_next ? static_cast<std::uint32_t>(symbols_[next_symbol_].first) : size;
  }

  /// The distance to the next reference, up to `most`.
  std::uint32_t plain_bytes(std::uint32_t offset, std::uint32_t most) const {
    return references_.empty()
               ? most
               : static_cast<std::uint32_t>(std::min<std::uint64_t>(most, references_.begin()->first - key(offset)));
  }

  Reference take_reference() { return std::move(references_.extract(references_.begin()).mapped()); }

  /// Returns the bytes that it printed, or 0 if a relocation cannot be expressed.
  std::uint32_t print_data(std::uint32_t offset, std::uint32_t end) {
    if (const auto kernel = descriptors_.find(key(offset)); kernel != descriptors_.end())
      return print_descriptor(*kernel->second);
    const std::uint32_t room = plain_bytes(offset, end - offset);
    if (room == 0) {
      const Reference reference = take_reference();
      const std::uint32_t size = kind_of(reference.type).size;
      append(text_, "\t.{} {}{}\n", size == 8 ? "quad" : "long", reference.expression(),
             reference.type == RelocationType::rel32 ? "-." : "");
      return reference.type == RelocationType::rel16 ? 0 : size;
    }
    const std::uint8_t* bytes = &section().bytes[offset];
    const auto zeros = static_cast<std::uint32_t>(
        std::find_if(bytes, bytes + room, [](std::uint8_t byte) { return byte != 0; }) - bytes);
    if (zeros == room || zeros >= data_per_line) {
      const std::uint32_t size = zeros == room ? zeros : zeros / 4 * 4;
      append(text_, "\t.zero {}\n", size);
      return size;
    }
    if (offset % 4 != 0 || room < 4) {
      append(text_, "\t.byte {:#04x}\n", bytes[0]);
      return 1;
    }
    const std::uint32_t size = std::min(room / 4 * 4, data_per_line);
    text_ += '\t';
    print_words(text_, words_of({bytes, size}));
    text_ += '\n';
    return size;
  }

  std::uint32_t print_descriptor(const Kernel& kernel) {
    // LLVM gives the descriptor the attributes that the kernel has by now.
    const Symbol& symbol = object_.symbols[kernel.descriptor_symbol];
    append(text_, "{}\t.amdhsa_kernel {}\n", linkage(spelled(kernel.name), symbol.binding, symbol.visibility),
           spelled(kernel.name));
    KernelDescriptor descriptor = kernel.descriptor;
    descriptor.next_free_sgpr -= sgprs_added_by_directive(descriptor, target_);
    for (const DescriptorField& field : descriptor_fields()) {
      if (field.exists(target_)) append(text_, "\t\t.amdhsa_{} {}\n", field.name, descriptor.*field.member);
    }
    text_ += "\t.end_amdhsa_kernel\n";
    return descriptor_size;
  }

  /// What lies between functions. The nops before a kernel are left to its `.p2align`, so they shrink as code grows.
  std::uint32_t print_padding(std::uint32_t offset, std::uint32_t end) {
    const std::uint32_t word = words_[offset / 4];
    if (word != nop_word && word != code_end_word && word != 0) return 0;
    const std::uint32_t room = plain_bytes(offset, end - offset) / 4;
    const std::uint32_t* first = &words_[offset / 4];
    const auto size = 4 * static_cast<std::uint32_t>(
                              std::find_if(first, first + room, [word](std::uint32_t w) { return w != word; }) - first);
    if (size == 0) return 0;
    const bool is_alignment =
        word == nop_word && size < kernel_alignment && offset + size == end && starts_aligned_kernel(end);
    if (!is_alignment) append(text_, "\t.fill {}, 4, {:#010x}\n", size / 4, word);
    return size;
  }

  bool starts_aligned_kernel(std::uint32_t offset) const {
    return offset % kernel_alignment == 0 && section().alignment >= kernel_alignment && look_up(entries_, key(offset));
  }

  /// Returns the bytes that it printed, or 0 if they must be printed as data.
  std::uint32_t print_code(std::uint32_t offset, std::uint32_t end) {
    const std::uint32_t padding = offset >= function_end_ ? print_padding(offset, end) : 0;
    const bool is_data = is_shader_ && function_end_ != 0 && offset >= function_end_;
    return padding != 0 || is_data ? padding : print_instruction(offset, end);
  }

  std::uint32_t print_instruction(std::uint32_t offset, std::uint32_t end) {
    const std::span<const std::uint32_t> words = std::span{words_}.subspan(offset / 4, (end - offset) / 4);
    put('\t');
    if (const std::size_t size = shapes_.disassemble(words.first(plain_bytes(offset, end - offset) / 4), text_)) {
      put('\n');
      return static_cast<std::uint32_t>(4 * size);
    }
    text_.pop_back();
    return print_in_full(words, offset);
  }

  std::uint32_t print_in_full(std::span<const std::uint32_t> words, std::uint32_t offset) {
    amd::Decoded decoded = decoder_.decode(words);
    amd::Instruction& instruction = decoded.instruction;
    const std::uint32_t size = 4U * decoded.size;
    const std::uint32_t plain = plain_bytes(offset, size);
    if (!decoded || !text_gives_words(instruction, words, target_, wave_)) {
      if (plain < 4) return 0;
      text_ += '\t';
      print_words(text_, words.first(plain / 4));
      text_ += " ; " + (decoded ? to_string(instruction, target_) : to_string(decoded.fault)) + '\n';
      return plain / 4 * 4;
    }
    std::optional<SlotNamer> namer =
        plain < size ? name_reference(instruction, plain, size) : name_target(instruction, offset);
    if (plain < size && !namer) return 0;
    put('\t');
    const std::size_t start = text_.size();
    print(text_, instruction, target_, namer ? &*namer : nullptr);
    if (!namer) shapes_.learn(instruction, words.first(decoded.size), std::string_view{text_}.substr(start));
    put('\n');
    if (instruction.opcode == amd::Opcode::s_getpc_b64)
      name_address(words.subspan(decoded.size), instruction.definition(0).reg(), offset + size);
    return size;
  }

  static std::optional<std::size_t> target_slot(const amd::Instruction& instruction) {
    const bool branches = amd::info(instruction.opcode).has(amd::flag::branch);
    const Operand* target = branches ? amd::find_operand(instruction, amd::Role::target) : nullptr;
    return target != nullptr ? std::optional<std::size_t>{target - instruction.slot_data} : std::nullopt;
  }

  /// The reference `position` bytes into an instruction of `size` bytes, if it is its literal or its branch distance.
  std::optional<SlotNamer> name_reference(amd::Instruction& instruction, std::uint32_t position, std::uint32_t size) {
    const RelocationType type = references_.begin()->second.type;
    std::optional<std::size_t> slot;
    if (type == RelocationType::rel16 && position == 0) slot = target_slot(instruction);
    if (kind_of(type).size == 4 && type != RelocationType::abs32 && position == size - 4) {
      slot = literal_slot(instruction, target_);
      if (slot) instruction.slot_data[*slot] = instruction.slot_data[*slot].as_literal();
    }
    return slot ? std::optional{SlotNamer{*slot, take_reference().expression()}} : std::nullopt;
  }

  std::optional<SlotNamer> name_target(const amd::Instruction& instruction, std::uint32_t offset) {
    const std::optional<std::size_t> slot = target_slot(instruction);
    if (!slot) return std::nullopt;
    const std::int64_t distance = static_cast<std::int16_t>(instruction.slot_data[*slot].bits());
    const auto target = static_cast<std::uint64_t>(std::int64_t{offset} + 4 + 4 * distance);
    if (target > section().bytes.size() || is_faulty_branch_distance(target_, distance)) return std::nullopt;
    return SlotNamer{*slot, listing_.label(section_, static_cast<std::uint32_t>(target))};
  }

  /// Makes references of the literals that are added to the program counter `pc`, so that they follow any new layout.
  void name_address(std::span<const std::uint32_t> words, Register pair, std::uint32_t pc) {
    const std::optional<PcRelative> sum = find_pc_relative(words, pair, decoder_, target_);
    if (!sum || references_.contains(key(pc + 4 * sum->low_word))) return;
    std::uint32_t target = section_;
    std::uint64_t offset = pc + static_cast<std::uint64_t>(sum->distance);
    if (section().address) {
      const std::uint64_t address = *section().address + offset;
      if (address > max_object_size) return;
      target = nearest_section(address);
      offset = address - *object_.sections[target].address;
    } else if (offset > section().bytes.size()) {
      return;
    }
    const auto within =
        std::clamp<std::int64_t>(static_cast<std::int64_t>(offset), 0, std::ssize(object_.sections[target].bytes));
    // A linker refuses a distance to a symbol that another object could replace.
    const std::optional<std::uint32_t> symbol =
        look_up(symbols_, place_key(target, static_cast<std::uint64_t>(within)));
    const bool has_name = symbol && (object_.symbols[*symbol].binding == Binding::local ||
                                     object_.symbols[*symbol].visibility != Visibility::normal);
    const std::string name =
        has_name ? listing_.name(*symbol) : listing_.label(target, static_cast<std::uint32_t>(within));
    const auto add = [&](RelocationType type, std::size_t word) {
      references_.emplace(key(pc + 4 * word),
                          Reference{type, name, static_cast<std::int64_t>(offset + 4 * word) - within});
    };
    add(RelocationType::rel32_lo, sum->low_word);
    if (sum->high_word) add(RelocationType::rel32_hi, *sum->high_word);
  }

  /// An address may lie a little outside its section, as that of `table[-1]` does.
  std::uint32_t nearest_section(std::uint64_t address) const {
    const auto after = std::upper_bound(linked_.begin(), linked_.end(), std::pair{address, UINT32_MAX});
    if (after == linked_.begin()) return after->second;
    const auto [start, before] = *(after - 1);
    const std::uint64_t end = start + object_.sections[before].bytes.size();
    return after != linked_.end() && address > end && after->first - address < address - end ? after->second : before;
  }

  const CodeObject& object_;
  const amd::Target& target_;
  std::vector<Kernel> kernels_;
  amd::WaveSize wave_;
  bool is_shader_;  ///< What follows its function is padding and constant data.
  InstructionDecoder decoder_;
  Shapes shapes_;
  Listing listing_;
  std::string& text_ = listing_.text;

  Places symbols_, entries_, linked_;
  std::map<std::uint64_t, Reference> references_;       ///< Those that have not been printed yet.
  std::map<std::uint64_t, const Kernel*> descriptors_;  ///< Those that are printed as directives.

  std::uint32_t section_ = 0;
  std::vector<std::uint32_t> words_;
  std::size_t next_symbol_ = 0;
  std::uint64_t function_end_ = 0;
};

}  // namespace
}  // namespace detail

Result<std::string> disassemble(std::span<const std::uint8_t> code, const amd::Target& target, amd::WaveSize wave) {
  using namespace detail;
  if (const Status status = check_wave(target, wave); !status) return status.errors();
  if (code.size() > max_object_size) return Error{ErrorCode::limit, "the code is larger than 256 MiB"};
  if (code.size() % 4 != 0) {
    return Error{ErrorCode::malformed, "the code ends within a 32-bit word",
                 Location::at_byte(static_cast<std::uint32_t>(code.size() / 4 * 4))};
  }
  const InstructionDecoder decoder{target, wave};
  Shapes shapes{target, wave};
  const std::vector<std::uint32_t> words = words_of(code);
  std::string text;
  text.reserve(text_per_byte * code.size());
  for (std::span<const std::uint32_t> rest = words; !rest.empty(); text += '\n') {
    if (const std::size_t size = shapes.disassemble(rest, text)) {
      rest = rest.subspan(size);
      continue;
    }
    const amd::Decoded decoded = decoder.decode(rest);
    if (decoded) {
      const std::size_t start = text.size();
      print(text, decoded.instruction, target);
      shapes.learn(decoded.instruction, rest.first(decoded.size), std::string_view{text}.substr(start));
    } else {
      print_words(text, rest.first(1));
      text += " ; " + to_string(decoded.fault);
    }
    rest = rest.subspan(decoded.size);
  }
  return text;
}

Result<std::string> disassemble(const CodeObject& object, std::optional<amd::WaveSize> wave) {
  Result<std::vector<Kernel>> kernels = find_kernels(object);
  if (!kernels) return kernels.errors();
  const Result<std::optional<CompiledShader>> shader = find_shader(object);
  if (!wave && shader && *shader) wave = (*shader)->wave;
  if (!wave) wave = kernels->empty() ? object.target->default_wave() : kernels->front().descriptor.wave();
  if (const Status status = detail::check_wave(*object.target, *wave); !status) return status.errors();
  return detail::ObjectPrinter{object, *std::move(kernels), *wave, shader && *shader}.run();
}

}  // namespace gpuir::object
