#include "gpuir/object/code_object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/elf/format.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/padding.hpp"

namespace gpuir::object {
namespace detail {
namespace {

using amd::Feature;

constexpr std::uint32_t hidden_arguments_size = 256;
constexpr std::uint32_t prefetch_granule = 128;

Error malformed(std::string message) { return {ErrorCode::malformed, std::move(message)}; }

/// The runtime takes the hidden arguments as one block, whichever of them the metadata names.
std::uint64_t kernarg_size(std::span<const Argument> arguments) {
  std::uint64_t size = 0;
  bool in_hidden = false;
  for (const Argument& argument : arguments) {
    const bool starts_hidden = argument.value_kind.starts_with("hidden_") && !std::exchange(in_hidden, true);
    size = std::max(size, std::uint64_t{argument.offset} + (starts_hidden ? hidden_arguments_size : argument.size));
  }
  return align_up(size, 4);
}

KernelDescriptor finish_descriptor(const KernelDefinition& kernel, const amd::Target& target) {
  KernelDescriptor descriptor = kernel.descriptor;
  descriptor.kernarg_size =
      std::max(descriptor.kernarg_size, static_cast<std::uint32_t>(kernarg_size(kernel.arguments)));
  if (descriptor.private_segment_fixed_size != 0) descriptor.enable_private_segment = 1;
  descriptor.next_free_sgpr = std::max(descriptor.next_free_sgpr, input_sgprs(descriptor, target).count);
  const std::uint32_t id_vgprs = target.has(Feature::packed_thread_ids) ? 1 : descriptor.system_vgpr_workitem_id + 1;
  descriptor.next_free_vgpr = std::max(descriptor.next_free_vgpr, id_vgprs);
  if (target.has(Feature::unified_accumulators)) {
    descriptor.accum_offset = static_cast<std::uint32_t>(align_up(descriptor.next_free_vgpr, 4));
    if (kernel.agprs != 0) descriptor.next_free_vgpr = descriptor.accum_offset + kernel.agprs;
  } else {
    descriptor.next_free_vgpr = std::max(descriptor.next_free_vgpr, kernel.agprs);
  }
  for (const DescriptorField& field : descriptor_fields()) {
    if (field.member != &KernelDescriptor::inst_pref_size || !field.exists(target)) continue;
    const std::uint64_t granules = align_up(kernel.code.size_bytes(), prefetch_granule) / prefetch_granule;
    descriptor.inst_pref_size = static_cast<std::uint32_t>(std::min<std::uint64_t>(granules, (1U << field.width) - 1));
  }
  return descriptor;
}

Status check_definition(const KernelDefinition& kernel, const amd::Target& target) {
  const auto limit = [](std::string message) { return Error{ErrorCode::limit, std::move(message)}; };
  if (kernel.name.empty() || kernel.name.find('\0') != std::string::npos)
    return malformed("a name must not be empty or hold a zero byte");
  if (kernel.code.empty()) return malformed("it has no code");
  if (kernel.descriptor.group_segment_fixed_size > target.lds_bytes()) {
    return limit(fmt::format("it needs {} bytes of LDS, but {} has {}", kernel.descriptor.group_segment_fixed_size,
                             target.name, target.lds_bytes()));
  }
  if (kernel.descriptor.next_free_sgpr > target.sgpr_count ||
      kernel.agprs > (target.has(Feature::accumulators) ? amd::Target::vgpr_count : 0)) {
    return limit(fmt::format("it needs more registers than {} has", target.name));
  }
  const auto [x, y, z] = kernel.workgroup_size;
  const bool fits = std::max({x, y, z}) <= max_workgroup_size && x * y * z <= max_workgroup_size;
  if (!fits || (x * y * z == 0 && x + y + z != 0)) {
    return limit(
        fmt::format("its workgroup is {} x {} x {}, but must have 1 to {} lanes", x, y, z, max_workgroup_size));
  }
  if (kernarg_size(kernel.arguments) > UINT32_MAX) return limit("its arguments take more than 4 GiB");
  return {};
}

void pad_code(Bytes& code, std::uint64_t size, std::uint32_t word) {
  const std::size_t start = code.size();
  code.resize(size);
  for (std::size_t offset = start; offset < size; offset += 4) store(&code[offset], word);
}

std::uint32_t number_at(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  return node != nullptr && node->kind == Node::Kind::natural
             ? static_cast<std::uint32_t>(std::min<std::uint64_t>(node->bits, UINT32_MAX))
             : 0;
}

std::string_view text_at(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  return node != nullptr ? node->text : std::string_view{};
}

void apply_metadata(Kernel& kernel, const Node& entry) {
  kernel.has_metadata = true;
  kernel.max_workgroup_size = number_at(entry, ".max_flat_workgroup_size");
  const std::span<const Node> size = entry.array(".reqd_workgroup_size");
  for (std::size_t i = 0; i < std::min<std::size_t>(size.size(), 3); ++i) {
    kernel.required_workgroup_size[i] = static_cast<std::uint32_t>(std::min<std::uint64_t>(size[i].bits, UINT32_MAX));
  }
  for (const Node& argument : entry.array(".args")) {
    const auto text = [&](std::string_view key) { return std::string{text_at(argument, key)}; };
    kernel.arguments.push_back({text(".name"), text(".value_kind"), number_at(argument, ".offset"),
                                number_at(argument, ".size"), text(".address_space"), text(".type_name"),
                                number_at(argument, ".pointee_align")});
  }
}

/// Finds each kernel's code, which its descriptor gives by a relocation or, once linked, as a distance.
class KernelFinder {
 public:
  explicit KernelFinder(const CodeObject& object) : object_(object) {
    for (std::uint32_t i = 0; i < object.relocations.size(); ++i) {
      const Relocation& relocation = object.relocations[i];
      if (relocation.type == RelocationType::rel64)
        entries_.emplace_back(place_key(relocation.section, relocation.offset), i);
    }
    for (std::uint32_t i = 0; i < object.symbols.size(); ++i) {
      const Symbol& symbol = object.symbols[i];
      if (symbol.type == SymbolType::function && is_in_section(symbol))
        functions_.emplace_back(place_key(symbol.section, symbol.value), i);
    }
    for (std::uint32_t i = 0; i < object.sections.size(); ++i) {
      const Section& section = object.sections[i];
      if (section.kind == SectionKind::code && section.address) linked_code_.emplace_back(*section.address, i);
    }
    for (auto* list : {&entries_, &functions_, &linked_code_}) std::sort(list->begin(), list->end());
  }

  Result<Kernel> kernel_at(std::uint32_t index) const {
    const Symbol& symbol = object_.symbols[index];
    const Section& section = object_.sections[symbol.section];
    if (section.bytes.size() - symbol.value < descriptor_size) {
      return malformed(fmt::format("kernel descriptor {:?} is cut short", symbol.name));
    }
    const std::span<const std::uint8_t, descriptor_size> bytes{&section.bytes[symbol.value], descriptor_size};
    const auto [code, offset] = entry_of(symbol, load<std::uint64_t>(&bytes[descriptor_entry_field]));
    if (code >= object_.sections.size() || object_.sections[code].kind != SectionKind::code ||
        offset >= object_.sections[code].bytes.size() || offset % 4 != 0) {
      return malformed(fmt::format("kernel descriptor {:?} does not point at code", symbol.name));
    }
    Kernel kernel{symbol.name.substr(0, symbol.name.size() - descriptor_suffix.size()),
                  unpack_descriptor(bytes, *object_.target, object_.xnack), index, code,
                  static_cast<std::uint32_t>(offset)};
    if (const auto function = look_up(functions_, place_key(code, offset))) {
      const std::uint64_t room = object_.sections[code].bytes.size() - offset;
      kernel.code_size = static_cast<std::uint32_t>(std::min(object_.symbols[*function].size, room));
    }
    return kernel;
  }

 private:
  /// A section and an offset, either of which may be out of range.
  std::pair<std::uint32_t, std::uint64_t> entry_of(const Symbol& descriptor, std::uint64_t distance) const {
    if (const auto found =
            look_up(entries_, place_key(descriptor.section, descriptor.value + descriptor_entry_field))) {
      const Relocation& relocation = object_.relocations[*found];
      const Symbol& code = object_.symbols[relocation.symbol];
      return {code.section, code.value + static_cast<std::uint64_t>(relocation.addend) - descriptor_entry_field};
    }
    const std::optional<std::uint32_t> base = object_.sections[descriptor.section].address;
    const std::uint64_t address = base.value_or(0) + descriptor.value + distance;
    const auto after = std::upper_bound(linked_code_.begin(), linked_code_.end(), std::pair{address, UINT32_MAX});
    if (!base || after == linked_code_.begin()) return {descriptor.section, descriptor.value + distance};
    return {(after - 1)->second, address - (after - 1)->first};
  }

  const CodeObject& object_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> entries_, functions_, linked_code_;
};

}  // namespace

Status check_consistency(const CodeObject& object) {
  if (object.target == nullptr) return malformed("the code object has no target");
  if (object.version < oldest_version || object.version > newest_version)
    return malformed("the code object's version is not 4, 5 or 6");
  for (const Section& section : object.sections) {
    if (!std::has_single_bit(section.alignment) || section.alignment > max_alignment) {
      return malformed(
          fmt::format("the alignment of section {:?} is not a power of two up to {}", section.name, max_alignment));
    }
    if (section.bytes.size() > max_object_size)
      return Error{ErrorCode::limit, fmt::format("section {:?} is larger than 256 MiB", section.name)};
  }
  for (const Symbol& symbol : object.symbols) {
    if (is_in_section(symbol) &&
        (symbol.section >= object.sections.size() || symbol.value > object.sections[symbol.section].bytes.size())) {
      return malformed(fmt::format("symbol {:?} lies outside its section", symbol.name));
    }
    if (symbol.name.find('\0') != std::string::npos)
      return malformed(fmt::format("symbol {:?} has a zero byte in its name", symbol.name));
  }
  for (const Relocation& relocation : object.relocations) {
    const RelocationKind* kind = find_relocation_kind(static_cast<std::uint32_t>(relocation.type));
    if (kind == nullptr || relocation.symbol >= object.symbols.size() || relocation.section >= object.sections.size() ||
        object.sections[relocation.section].kind == SectionKind::zero ||
        std::uint64_t{relocation.offset} + kind->size > object.sections[relocation.section].bytes.size()) {
      return malformed(fmt::format("the relocation at offset {} of section {} has a bad type, symbol or place",
                                   relocation.offset, relocation.section));
    }
  }
  return {};
}

}  // namespace detail

Result<CodeObject> make_code_object(const amd::Target& target, std::span<const KernelDefinition> kernels) {
  using namespace detail;
  constexpr std::uint32_t text = 0;
  constexpr std::uint32_t rodata = 1;
  const CodePadding padding = code_padding(target);
  CodeObject object{&target};
  object.sections = {{".text", SectionKind::code, kernel_alignment},
                     {".rodata", SectionKind::read_only, descriptor_size}};
  Bytes& code = object.sections[text].bytes;
  Bytes& constants = object.sections[rodata].bytes;
  if (!kernels.empty()) code.reserve(kernels[0].code.size_bytes() + padding.alignment + padding.size);

  std::vector<KernelDescriptor> descriptors;
  for (const KernelDefinition& kernel : kernels) {
    const Status checked = check_definition(kernel, target);
    descriptors.push_back(finish_descriptor(kernel, target));
    const Result<DescriptorBytes> packed = checked ? pack_descriptor(descriptors.back(), target) : checked.error();
    if (!packed) return Error{packed.error().code, fmt::format("kernel {:?}: {}", kernel.name, packed.error().message)};

    pad_code(code, align_up(code.size(), kernel_alignment), nop_word);
    object.relocations.push_back({rodata, static_cast<std::uint32_t>(constants.size()) + descriptor_entry_field,
                                  RelocationType::rel64, static_cast<std::uint32_t>(object.symbols.size()),
                                  descriptor_entry_field});
    object.symbols.push_back({kernel.name, text, code.size(), kernel.code.size_bytes(), SymbolType::function,
                              Binding::global, Visibility::protect});
    object.symbols.push_back({kernel.name + std::string{descriptor_suffix}, rodata, constants.size(), descriptor_size,
                              SymbolType::object, Binding::global, Visibility::protect});
    const auto* first = reinterpret_cast<const std::uint8_t*>(kernel.code.data());
    code.insert(code.end(), first, first + kernel.code.size_bytes());
    constants.insert(constants.end(), packed->begin(), packed->end());
  }
  pad_code(code, align_up(code.size(), padding.alignment) + padding.size, padding.word);

  std::vector<std::pair<std::string_view, std::uint32_t>> names;
  names.reserve(object.symbols.size());
  for (const Symbol& symbol : object.symbols) names.emplace_back(symbol.name, 0);
  std::sort(names.begin(), names.end());
  if (const auto twice = std::adjacent_find(names.begin(), names.end()); twice != names.end()) {
    return malformed(fmt::format("two kernels need the symbol {:?}", twice->first));
  }
  object.metadata = describe_kernels(object, kernels, descriptors);
  return object;
}

Result<std::vector<Kernel>> find_kernels(const CodeObject& object) {
  using namespace detail;
  if (const Status status = check_consistency(object); !status) return status.errors();
  const Result<Node> metadata = object.metadata.empty() ? Node{} : unpack_metadata(object.metadata);
  if (!metadata) return metadata.errors();
  const std::span<const Node> entries = metadata->array("amdhsa.kernels");
  std::vector<std::pair<std::string_view, std::uint32_t>> by_symbol;
  by_symbol.reserve(entries.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) by_symbol.emplace_back(text_at(entries[i], ".symbol"), i);
  std::sort(by_symbol.begin(), by_symbol.end());

  std::vector<std::pair<std::uint64_t, std::uint32_t>> descriptors;
  for (std::uint32_t i = 0; i < object.symbols.size(); ++i) {
    const Symbol& symbol = object.symbols[i];
    if (is_in_section(symbol) && symbol.type == SymbolType::object && symbol.name.ends_with(descriptor_suffix)) {
      descriptors.emplace_back(place_key(symbol.section, symbol.value), i);
    }
  }
  std::sort(descriptors.begin(), descriptors.end());

  const KernelFinder finder{object};
  std::vector<Kernel> kernels;
  std::vector<bool> used(entries.size());
  for (const auto& [place, index] : descriptors) {
    Result<Kernel> kernel = finder.kernel_at(index);
    if (!kernel) return kernel.errors();
    if (const auto entry = look_up(by_symbol, std::string_view{object.symbols[index].name})) {
      if (used[*entry]) return malformed(fmt::format("two kernels are named {:?}", kernel->name));
      used[*entry] = true;
      apply_metadata(*kernel, entries[*entry]);
    }
    kernels.push_back(*std::move(kernel));
  }
  return kernels;
}

}  // namespace gpuir::object
