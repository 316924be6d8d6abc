// The shader file: little-endian 32-bit numbers, in the order of gpuir/ir3/description.hpp. See docs/ir3-shaders.md.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuir/ir3/description.hpp"
#include "gpuir/object/ir3/shader.hpp"

namespace gpuir::object {
namespace {

namespace description = ir3::detail::description;

constexpr std::array<std::uint8_t, 8> shader_magic{0x89, 'I', 'R', '3', '\r', '\n', 0x1a, '\n'};
constexpr std::uint32_t shader_version = 2;

class ShaderWriter {
 public:
  void number(std::size_t value) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<std::uint8_t>(value >> shift));
  }
  void record(const auto& each) {
    description::for_each_member(each, [&](auto value, description::Member) { number(static_cast<unsigned>(value)); });
  }
  void blob(const auto& contents) {
    number(contents.size());
    bytes.insert(bytes.end(), contents.begin(), contents.end());
    bytes.resize((bytes.size() + 3) / 4 * 4);
  }

  std::vector<std::uint8_t> bytes{shader_magic.begin(), shader_magic.end()};
};

/// After its first error it gives zeros and empty lists.
class ShaderReader {
 public:
  explicit ShaderReader(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  const std::optional<Error>& error() const { return error_; }
  bool at_end() const { return position_ == bytes_.size(); }
  void fail(std::string_view message, ErrorCode code = ErrorCode::malformed) {
    if (!error_) error_ = Error{code, std::string{message}, Location::at_byte(static_cast<std::uint32_t>(last_))};
  }

  std::uint32_t number(std::string_view name, std::uint32_t most = UINT32_MAX) {
    std::uint32_t value = 0;
    unsigned shift = 0;
    for (const std::uint8_t byte : take(4, name)) value |= std::uint32_t{byte} << std::exchange(shift, shift + 8);
    if (value <= most) return value;
    fail(fmt::format("'{}' is {}, but can be at most {}", name, value, most));
    return 0;
  }
  std::uint32_t read_version() { return version_ = number("version"); }
  void record(auto& each) {
    description::for_each_member(each, [&]<class Value>(Value& value, description::Member member) {
      if (member.first_version <= version_) value = static_cast<Value>(number(member.name, member.most));
    });
    if (const std::string_view fault = description::fault_of(each); !fault.empty()) fail(fault);
  }
  std::span<const std::uint8_t> blob(std::string_view name) {
    const std::size_t size = number(name);
    const std::span<const std::uint8_t> padded = take((size + 3) / 4 * 4, name);
    return error_ ? padded : padded.first(size);
  }
  std::string text(std::string_view name) {
    const std::span<const std::uint8_t> contents = blob(name);
    return {contents.begin(), contents.end()};
  }

 private:
  std::span<const std::uint8_t> take(std::size_t count, std::string_view name) {
    last_ = position_;
    if (count > bytes_.size() - position_) fail(fmt::format("the file ends inside '{}'", name));
    if (error_) return {};
    position_ += count;
    return bytes_.subspan(last_, count);
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = shader_magic.size();
  std::size_t last_ = 0;  ///< Where what was read last starts.
  std::uint32_t version_ = shader_version;
  std::optional<Error> error_;
};

}  // namespace

bool is_ir3_shader(std::span<const std::uint8_t> bytes) {
  return bytes.size() >= shader_magic.size() && std::equal(shader_magic.begin(), shader_magic.end(), bytes.begin());
}

std::vector<std::uint8_t> write_ir3_shader(const Ir3Shader& shader) {
  ShaderWriter out;
  out.number(shader_version);
  out.blob(shader.target->name);
  out.blob(shader.kernel.name);
  for (const std::uint32_t size : shader.kernel.workgroup_size) out.number(size);
  out.record(shader.kernel);
  description::for_each_list(shader.kernel, [&](const auto& list, std::string_view /*name*/) {
    out.number(list.size());
    for (const auto& each : list) out.record(each);
  });
  out.blob(shader.kernel.constant_data);
  out.blob(raw_code(shader.code));
  return std::move(out.bytes);
}

Result<Ir3Shader> read_ir3_shader(std::span<const std::uint8_t> bytes) {
  if (!is_ir3_shader(bytes)) return Error{ErrorCode::malformed, "not an Adreno shader file", Location::at_byte(0)};
  ShaderReader in{bytes};
  const std::uint32_t version = in.read_version();
  if (version == 0 || version > shader_version) {
    in.fail(fmt::format("the file has version {}, and this release reads versions 1 to {}", version, shader_version),
            ErrorCode::unsupported);
  }
  Ir3Shader shader{ir3::find_target(in.text("target"))};
  if (shader.target == nullptr) in.fail("the file is for an unknown target", ErrorCode::unsupported);
  ir3::Kernel& kernel = shader.kernel;
  kernel.name = in.text("name");
  for (std::uint32_t& size : kernel.workgroup_size) size = in.number("workgroup_size", description::most_fibers);
  in.record(kernel);
  if (version == 1 && kernel.kind == ir3::ShaderKind::fragment) {
    kernel.whole_quads = kernel.kills = kernel.writes_memory = true;
  }
  if (const std::string_view fault = description::fault_of_sizes(kernel); !fault.empty()) in.fail(fault);
  description::for_each_list(kernel, [&](auto& list, std::string_view name) {
    for (std::uint32_t left = in.number(name, description::most_records); left != 0 && !in.error(); --left) {
      in.record(list.emplace_back());
    }
  });
  if (const std::string_view fault = description::fault_of_references(kernel); !fault.empty()) in.fail(fault);
  const std::span<const std::uint8_t> data = in.blob("constant_data");
  kernel.constant_data.assign(data.begin(), data.end());
  Result<std::vector<std::uint64_t>> code = read_ir3_words(in.blob("code"));
  if (!code) in.fail(code.error().message);
  if (!in.at_end()) in.fail("the file goes on after its code");
  if (in.error()) return *in.error();
  shader.code = *std::move(code);
  return shader;
}

std::vector<std::uint8_t> raw_code(std::span<const std::uint64_t> code) {
  std::vector<std::uint8_t> bytes(code.size() * 8);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(code[i / 8] >> i % 8 * 8);
  return bytes;
}

Result<std::vector<std::uint64_t>> read_ir3_words(std::span<const std::uint8_t> bytes) {
  if (bytes.size() % 8 != 0) {
    return Error{ErrorCode::malformed, "the code ends inside an instruction; each has 8 bytes",
                 Location::at_byte(static_cast<std::uint32_t>(bytes.size() / 8 * 8))};
  }
  std::vector<std::uint64_t> code(bytes.size() / 8);
  for (std::size_t i = 0; i < bytes.size(); ++i) code[i / 8] |= std::uint64_t{bytes[i]} << i % 8 * 8;
  return code;
}

}  // namespace gpuir::object
