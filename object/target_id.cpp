#include "gpuir/object/target_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/elf/format.hpp"

namespace gpuir::object::detail {
namespace {

struct Mode {
  std::string_view name;
  amd::Feature feature;
  Setting CodeObject::* setting;
  std::uint32_t shift;
};

constexpr std::array modes{Mode{"sramecc", amd::Feature::sramecc, &CodeObject::sramecc, sramecc_shift},
                           Mode{"xnack", amd::Feature::xnack, &CodeObject::xnack, xnack_shift}};

}  // namespace

std::string target_id(const CodeObject& object) {
  std::string id{"amdgcn-amd-amdhsa--"};
  id += object.target->name;
  for (const Mode& mode : modes) {
    if (!object.target->has(mode.feature) || object.*mode.setting == Setting::any) continue;
    id.append(":").append(mode.name).append(object.*mode.setting == Setting::on ? "+" : "-");
  }
  return id;
}

Status parse_target_id(CodeObject& object, std::string_view id) {
  std::string_view rest = id;
  const auto next = [&rest](char separator) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return part;
  };
  const bool is_amdgcn = next('-') == "amdgcn";
  for (int part = 0; part < 3; ++part) next('-');  // Vendor, system and environment.
  const amd::Target* target = amd::find_target(next(':'));
  if (!is_amdgcn || target == nullptr) {
    return Error{ErrorCode::unsupported,
                 fmt::format("{:?} is not a supported target; one looks like \"amdgcn-amd-amdhsa--gfx1100\"", id)};
  }
  object.target = target;
  object.xnack = object.sramecc = Setting::any;
  while (!rest.empty()) {
    const std::string_view word = next(':');
    const auto* mode = std::find_if(modes.begin(), modes.end(), [&](const Mode& candidate) {
      return (word.ends_with('+') || word.ends_with('-')) && word.substr(0, word.size() - 1) == candidate.name;
    });
    if (mode == modes.end() || !target->has(mode->feature)) {
      return Error{ErrorCode::unsupported, fmt::format("{} has no setting {:?}", target->name, word)};
    }
    object.*mode->setting = word.ends_with('+') ? Setting::on : Setting::off;
  }
  return {};
}

std::uint32_t elf_flags(const CodeObject& object) {
  std::uint32_t flags = object.target->elf_mach;
  for (const Mode& mode : modes) {
    if (object.target->has(mode.feature)) flags |= (static_cast<std::uint32_t>(object.*mode.setting) + 1) << mode.shift;
  }
  return flags;
}

bool set_target(CodeObject& object, std::uint32_t flags, bool has_settings) {
  for (const amd::Target* target : amd::targets) {
    if (target->elf_mach == (flags & processor_mask)) object.target = target;
  }
  if (object.target == nullptr) return false;
  for (const Mode& mode : modes) {
    const std::uint32_t bits = (flags >> mode.shift) & 3U;
    if (has_settings && bits != 0 && object.target->has(mode.feature))
      object.*mode.setting = static_cast<Setting>(bits - 1);
  }
  return true;
}

}  // namespace gpuir::object::detail
