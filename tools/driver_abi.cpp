#include "gpuir/tools/driver_abi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <type_traits>

#include "gpuir/amd/shader_fields.hpp"
#include "gpuir/tools/argument.hpp"
#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

namespace shader_fields = amd::detail::shader_fields;

template <class Enum>
Enum abi_enumerator(std::string_view flag, std::string_view name, shader_fields::Names names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) usage_error(fmt::format("{}: '{}' is none of {}", flag, name, fmt::join(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

void set_abi_field(std::string_view flag, std::string_view text, auto& record) {
  const auto [key, value] = Argument{flag, "FIELD=VALUE,...", text}.split('=');
  std::vector<std::string_view> known;
  shader_fields::for_each_field(record, [&, &key = key, &value = value]<class Member>(
                                            std::string_view name, Member& member, shader_fields::Names names) {
    known.push_back(name);
    if (name != key.text()) return;
    if (std::is_same_v<Member, bool> && value.number() > 1) usage_error(fmt::format("{}: {} is 0 or 1", flag, name));
    member = names.empty() ? static_cast<Member>(value.number()) : abi_enumerator<Member>(flag, value.text(), names);
  });
  abi_enumerator<std::size_t>(flag, key.text(), known);
}

template <class Record>
std::vector<Record> abi_records(std::string_view flag, const std::vector<std::string>& lists) {
  std::vector<Record> records;
  for (const std::string_view list : lists) {
    Record& record = records.emplace_back();
    for (std::size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
      end = std::min(list.find(',', start), list.size());
      set_abi_field(flag, list.substr(start, end - start), record);
    }
  }
  return records;
}

}  // namespace

std::optional<amd::DriverAbi> driver_abi(const DriverFlags& flags) {
  if (flags == DriverFlags{}) return std::nullopt;
  amd::DriverAbi abi{.user_data = abi_records<amd::UserData>("--user-data", flags.user_data),
                     .descriptors = abi_records<amd::DescriptorPlace>("--descriptor", flags.descriptors),
                     .attributes = abi_records<amd::VertexAttribute>("--fetch", flags.attributes)};
  if (flags.stage) abi.stage = abi_enumerator<amd::ShaderStage>("--stage", *flags.stage, shader_fields::stages);
  for (const std::string& text : flags.color_formats) {
    constexpr std::uint32_t color_targets = 8;
    const auto [number, format] = Argument{"--export", "TARGET=FORMAT", text}.split('=');
    if (number.number() >= color_targets) usage_error("--export: a colour target is 0 to 7");
    abi.color_formats.resize(color_targets, amd::ExportFormat::abgr32);
    abi.color_formats[number.number()] =
        abi_enumerator<amd::ExportFormat>("--export", format.text(), shader_fields::export_formats);
  }
  return abi;
}

}  // namespace gpuir::tools
