#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/assembler/directives.hpp"
#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object::detail {
namespace {

constexpr std::string_view field_prefix = ".amdhsa_";

/// Appends a line of YAML without its assembly comment, and with spaces for the tabs that YAML forbids.
void append_yaml(std::string& yaml, std::string_view line) {
  std::size_t indent = 0;
  for (; !line.empty() && is_blank(line[0]); line.remove_prefix(1))
    indent = line[0] == '\t' ? indent / 8 * 8 + 8 : indent + 1;
  std::size_t end = 0;
  for (char quote = 0; end < line.size(); ++end) {
    const char c = line[end];
    if (quote == '"' && c == '\\') {
      ++end;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == ';' || line.substr(end).starts_with("//")) {
      break;
    } else if ((c == '"' || c == '\'') && (end == 0 || !is_word_character(line[end - 1]))) {
      quote = c;
    }
  }
  line = trimmed(line.substr(0, end));
  if (line != "---" && line != "...") yaml.append(indent, ' ');
  yaml.append(line).push_back('\n');
}

}  // namespace

bool KernelDirectives::run(std::string_view name, TextCursor& text) {
  bool done = true;
  if (is_open_ && name == ".end_amdhsa_kernel") {
    is_open_ = false;
  } else if (is_open_ && name.starts_with(field_prefix)) {
    done = add_entry(name.substr(field_prefix.size()), text);
  } else if (name == ".amdhsa_kernel") {
    done = unit_.has_target() && open_block(text);
  } else if (name == ".amdgcn_target") {
    done = set_target(text);
  } else if (name == ".amdhsa_code_object_version") {
    const std::optional<std::int64_t> version = unit_.known_number(text, oldest_version, newest_version);
    done = version.has_value();
    if (done) unit_.object.version = static_cast<std::uint32_t>(*version);
  } else if (name == ".amdgpu_metadata") {
    if (!text.at_end()) unit_.expected(text, "the end of the line");
    read_metadata();
    return true;
  } else if (name.starts_with(field_prefix) || name == ".end_amdhsa_kernel") {
    done = unit_.source.error(unit_.source.origin(), fmt::format("{} must come after .amdhsa_kernel", name));
  } else {
    return false;
  }
  if (done && !text.at_end()) unit_.expected(text, "the end of the line");
  return true;
}

bool KernelDirectives::set_target(TextCursor& text) {
  const TextCursor start = text;
  const std::optional<std::string> id = read_string(text);
  if (!id) return unit_.expected(text, "a target in double quotes");
  CodeObject stated;
  Status status = parse_target_id(stated, lower_case(*id));
  CodeObject& object = unit_.object;
  if (status && object.target != nullptr && object.target != stated.target) {
    status = Error{ErrorCode::malformed,
                   fmt::format("the text is for {}, but the target is {}", stated.target->name, object.target->name)};
  }
  if (!status) {
    unit_.error(start, status.error().message, status.error().code);
    if (object.target == nullptr) unit_.source.stop();
    return false;
  }
  object.xnack = stated.xnack;
  object.sramecc = stated.sramecc;
  if (std::exchange(object.target, stated.target) == nullptr) unit_.define_target_symbols();
  return true;
}

bool KernelDirectives::open_block(TextCursor& text) {
  is_open_ = true;
  Block& block = blocks_.emplace_back(Block{unit_.source.origin()});
  const std::optional<std::uint32_t> code = unit_.name(text);
  if (!code || !unit_.can_hold_bytes()) return false;
  if (unit_.here().number % static_cast<std::int64_t>(descriptor_size) != 0) {
    return unit_.source.error(block.origin,
                              "a kernel descriptor must be aligned to 64 bytes: put .p2align 6 before it");
  }
  const std::uint32_t descriptor =
      unit_.expressions.intern(unit_.expressions[*code].symbol.name + std::string{descriptor_suffix});
  if (!unit_.define_label(descriptor, block.origin) || unit_.append(descriptor_size) == nullptr) return false;
  unit_.current().alignment = std::max<std::uint32_t>(unit_.current().alignment, descriptor_size);
  block.code = *code;
  block.descriptor = descriptor;
  return true;
}

bool KernelDirectives::add_entry(std::string_view name, TextCursor& text) {
  const Origin origin = unit_.source.origin();
  const amd::Target& target = *unit_.object.target;
  if (name == "reserve_xnack_mask") {
    const std::int64_t implied = may_replay(target, unit_.object.xnack) ? 1 : 0;
    const std::optional<std::int64_t> stated = unit_.known_number(text);
    return stated && (*stated == implied || unit_.source.error(origin, fmt::format("this must be {} for {}", implied,
                                                                                   target_id(unit_.object))));
  }
  const DescriptorField* field = nullptr;
  for (const DescriptorField& row : descriptor_fields()) {
    if (row.name == name && (field == nullptr || row.exists(target))) field = &row;
  }
  if (field == nullptr)
    return unit_.source.error(origin, fmt::format("a kernel descriptor has no {}{}", field_prefix, name));
  if (!field->exists(target)) {
    return unit_.source.error(origin, fmt::format("{} has no {}{}", target.name, field_prefix, name),
                              ErrorCode::unsupported);
  }
  std::vector<Entry>& entries = blocks_.back().entries;
  if (std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.field == field; })) {
    return unit_.source.error(origin, fmt::format("{}{} is given twice", field_prefix, name));
  }
  const Origin value_origin = unit_.source.origin(text);
  const std::optional<Term> term = unit_.expression(text);
  entries.push_back({field, term.value_or(Term{}), value_origin});
  return term.has_value();
}

void KernelDirectives::read_metadata() {
  Source& source = unit_.source;
  const Origin origin = source.origin();
  if (std::exchange(has_metadata_, true)) source.error(origin, "an object has only one block of metadata");
  std::string yaml;
  for (bool has_ended = false; !has_ended;) {
    if (!source.has_line()) {
      source.error(origin, "this block has no .end_amdgpu_metadata");
      return;
    }
    const std::string_view line = source.raw_line();
    has_ended = equals_ignoring_case(leading_name(trimmed(line)), ".end_amdgpu_metadata");
    if (!has_ended) append_yaml(yaml, line);
  }
  Result<Bytes> metadata = metadata_from_yaml(yaml);
  if (metadata) unit_.object.metadata = std::move(*metadata);
  for (const Error& error : metadata.errors()) {
    const Location place = error.location;
    source.error(origin.macro_line != 0 ? Origin{origin.line, origin.column, origin.macro_line + place.line}
                                        : Origin{origin.line + place.line, place.column},
                 error.message);
  }
}

std::optional<amd::WaveSize> KernelDirectives::stated_wave() {
  if (blocks_.empty()) return std::nullopt;
  for (const Entry& entry : blocks_[0].entries) {
    if (entry.field->member != &KernelDescriptor::wavefront_size32) continue;
    const std::optional<Value> value = unit_.expressions.evaluate(entry.term);
    if (value && value->is_number()) return value->number != 0 ? amd::wave32 : amd::wave64;
  }
  return std::nullopt;
}

void KernelDirectives::finish(amd::WaveSize wave) {
  if (is_open_) unit_.source.error(blocks_.back().origin, "this block has no .end_amdhsa_kernel");
  for (const Block& block : blocks_) {
    if (block.descriptor == no_index) continue;
    store_descriptor(block, wave);
    link_to_code(block);
  }
}

void KernelDirectives::store_descriptor(const Block& block, amd::WaveSize wave) {
  using D = KernelDescriptor;
  const amd::Target& target = *unit_.object.target;
  const auto stated = [&block](DescriptorMember member) {
    const auto found = std::find_if(block.entries.begin(), block.entries.end(),
                                    [&](const Entry& e) { return e.field->member == member; });
    return found == block.entries.end() ? nullptr : &*found;
  };
  bool is_whole = true;
  KernelDescriptor descriptor = default_descriptor(target, wave);
  for (const Entry& entry : block.entries) {
    const std::optional<std::int64_t> number = unit_.final_number(entry.term, entry.origin);
    if (number && !std::in_range<std::uint32_t>(*number)) {
      is_whole = unit_.source.error(entry.origin,
                                    fmt::format("expected a number from 0 to {}, found {}", UINT32_MAX, *number));
    }
    is_whole = is_whole && number;
    descriptor.*entry.field->member = static_cast<std::uint32_t>(number.value_or(0));
  }
  for (const DescriptorField& field : descriptor_fields()) {
    const bool is_required =
        field.member == &D::next_free_vgpr || field.member == &D::next_free_sgpr || field.member == &D::accum_offset;
    if (is_required && field.exists(target) && stated(field.member) == nullptr) {
      is_whole = unit_.source.error(block.origin, fmt::format("this descriptor needs {}{}", field_prefix, field.name));
    }
  }
  if (!is_whole) return;
  if (stated(&D::user_sgpr_count) == nullptr) descriptor.user_sgpr_count = enabled_user_sgprs(descriptor);
  if (const std::uint32_t added = sgprs_added_by_directive(descriptor, target);
      added != 0 && descriptor.next_free_sgpr <= target.sgpr_count - 4U) {
    descriptor.next_free_sgpr += added;
  }
  if (descriptor.wave() != wave) {
    unit_.source.error(stated(&D::wavefront_size32)->origin,
                       fmt::format("the code is assembled for wave{}", amd::lane_count(wave)));
  }
  for (DescriptorFault& fault : check_descriptor(descriptor, target, unit_.object.xnack)) {
    const Entry* entry = stated(fault.member);
    unit_.source.error(entry != nullptr ? entry->origin : block.origin, std::move(fault.message), fault.code);
  }
  if (const Result<DescriptorBytes> bytes = pack_descriptor(descriptor, target, unit_.object.xnack)) {
    const Value& place = unit_.expressions[block.descriptor].first->value;
    store(unit_.object.sections[place.section].bytes.data() + place.number, *bytes);
  }
}

void KernelDirectives::link_to_code(const Block& block) {
  Name& code = unit_.expressions[block.code];
  Name& descriptor = unit_.expressions[block.descriptor];
  const std::optional<Value> entry = code.latest ? unit_.expressions.evaluate(*code.latest) : std::nullopt;
  if (!entry || entry->section >= discarded_section ||
      unit_.object.sections[entry->section].kind != SectionKind::code ||
      static_cast<std::uint64_t>(entry->number) >= unit_.object.sections[entry->section].bytes.size()) {
    unit_.source.error(block.origin, fmt::format("there is no label {:?} with code after it", code.symbol.name));
    return;
  }
  if (entry->number % kernel_alignment != 0) {
    unit_.source.error(code.origin, "a kernel's code must be aligned to 256 bytes: put .p2align 8 before it");
  }
  std::uint32_t& alignment = unit_.object.sections[entry->section].alignment;
  alignment = std::max(alignment, kernel_alignment);

  descriptor.symbol.type = SymbolType::object;
  descriptor.size = Term{{descriptor_size}};
  if (!descriptor.is_external && !descriptor.is_local) descriptor.symbol.binding = code.symbol.binding;
  if (descriptor.symbol.visibility == Visibility::normal) descriptor.symbol.visibility = code.symbol.visibility;
  // The descriptor holds a distance to the code, so no other object may replace that.
  if (code.symbol.visibility == Visibility::normal) code.symbol.visibility = Visibility::protect;

  const Value& place = descriptor.first->value;
  Value distance = *entry;
  distance.number += descriptor_entry_field;
  distance.specifier = &kind_of(RelocationType::rel64);
  unit_.fixups.push_back({{distance},
                          block.origin,
                          place.section,
                          static_cast<std::uint32_t>(place.number) + descriptor_entry_field,
                          Fixup::Kind::data,
                          8});
}

}  // namespace gpuir::object::detail
