// The flags of `run` that describe a draw.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/simulation/run_files.hpp"

namespace gpuir::tools {
namespace {

/// The vertex buffer of `--rect`, which no flag is likely to name.
constexpr std::uint32_t rectangle_buffer = UINT32_MAX;

/// `N`, `N=` or `N=KEY=VALUE,...`.
std::pair<std::uint32_t, PropertyList> numbered_list(std::string_view flag, const std::string& value,
                                                     PropertyList::Names keys) {
  const std::size_t equals = std::min(value.find('='), value.size());
  const std::uint32_t number = Argument{flag, "N=KEY=VALUE,...", value.substr(0, equals)}.number();
  return {number, {fmt::format("{} {}", flag, number), value.substr(std::min(equals + 1, value.size())), keys}};
}

sim::Scissor scissor_of(const std::string& text) {
  const std::vector<std::string> parts = split_at(text, ',');
  if (parts.size() != 4) usage_error(fmt::format("--scissor takes X,Y,W,H, not '{}'", text));
  const auto number = [&](unsigned i) { return Argument{"--scissor", "X,Y,W,H", parts[i]}.number(); };
  return {number(0), number(1), number(2), number(3)};
}

sim::DrawCall call_of(const std::string& text) {
  const PropertyList list{"--draw", text, {"vertices", "topology", "first_vertex", "instances", "first_instance"}};
  return {list.number("vertices"),
          list.choice("topology", {"triangle_list", "triangle_strip", "triangle_fan"}, sim::Topology::triangle_list),
          list.number("first_vertex", 0), list.number("instances", 1), list.number("first_instance", 0)};
}

}  // namespace

void RunFiles::add_draw(const Options& options) {
  const DrawOptions& flags = options.draw;
  if (flags.calls.empty() == flags.rectangles.empty())
    usage_error("a draw needs either --draw or --rect, and not both");
  const sim::Extent size = parse_size("--size", flags.size.value_or("256x256"));
  if (size[2] != 1) usage_error("--size has two sides");
  draw = {.width = size[0],
          .height = size[1],
          .samples = flags.samples.value_or(1),
          .scissor = flags.scissor ? scissor_of(*flags.scissor) : sim::Scissor{},
          .buffers = dispatch.buffers,
          .images = dispatch.images,
          .samplers = dispatch.samplers,
          .push = dispatch.push,
          .addresses = dispatch.addresses};
  if (const auto bytes = sim::image_bytes(target_shape({})); !bytes)
    usage_error("--size and --samples: " + bytes.error().message);
  for (const std::string& value : flags.calls) draw->calls.push_back(call_of(value));
  for (const std::string& value : flags.attributes) add_attribute(value);
  for (const std::string& value : flags.vertex_buffers) {
    const auto [binding, list] = numbered_list("--vertex-buffer", value, {"stride", "rate", "file"});
    const bool per_instance = list.choice("rate", {"vertex", "instance"}, false);
    draw->vertex_buffers.push_back({binding, list.number("stride"), read(list.required("file")), per_instance});
  }
  if (!flags.rectangles.empty()) add_rectangles(options);
  add_targets(options);
}

void RunFiles::add_targets(const Options& options) {
  const DrawOptions& flags = options.draw;
  for (const std::string& value : flags.colors.empty() ? std::vector<std::string>{"0"} : flags.colors) {
    const auto [location, list] = numbered_list("--color", value, {"format", "clear", "file"});
    const sim::TexelFormat format = list.format(list.text("format").value_or("r8g8b8a8_unorm"));
    const std::vector<double> clear = list.reals("clear", 4);
    if (!clear.empty() && list.text("file")) list.refuse("it takes clear or file, not both");
    const Bytes bytes = read_texels(list, target_shape(format));
    if (!clear.empty()) sim::fill_texels(format, {clear[0], clear[1], clear[2], clear[3]}, bytes);
    draw->colors.push_back({location, format, bytes});
  }
  for (const std::string& value : flags.depth) {
    const PropertyList list{"--depth", value, {"clear", "compare", "write", "file"}};
    if (list.text("clear") && list.text("file")) list.refuse("it takes clear or file, not both");
    draw->depth = {read_texels(list, target_shape(depth_format)), compare_op(list, sim::CompareOp::less),
                   list.choice("write", {"0", "1"}, true)};
    if (!list.text("file")) sim::fill_texels(depth_format, {list.real("clear", 1)}, draw->depth->bytes);
  }
}

void RunFiles::add_attribute(const std::string& value) {
  const auto [location, list] = numbered_list("--attribute", value, {"buffer", "format", "offset"});
  const std::uint32_t buffer = list.number("buffer");
  const std::uint32_t offset = list.number("offset", 0);
  const std::string name = list.required("format");
  // Three or four 64-bit components take two locations.
  for (const auto& [whole, rest] : {std::pair{"r64g64b64_", "r64_"}, std::pair{"r64g64b64a64_", "r64g64_"}}) {
    if (!name.starts_with(whole)) continue;
    const std::string suffix = name.substr(name.find('_') + 1);
    draw->attributes.push_back({location, buffer, list.format("r64g64_" + suffix), offset});
    return draw->attributes.push_back({location + 1, buffer, list.format(rest + suffix), offset + 16});
  }
  draw->attributes.push_back({location, buffer, list.format(name), offset});
}

void RunFiles::add_rectangles(const Options& options) {
  constexpr std::uint32_t stride = 16;
  std::vector<std::uint8_t> bytes;
  for (const std::string& value : options.draw.rectangles) {
    const auto numbers = parse_reals(value, ',', 4);
    if (!numbers) usage_error(fmt::format("--rect takes X,Y,W,H, not '{}'", value));
    draw->calls.push_back({4, sim::Topology::triangle_strip, static_cast<std::uint32_t>(bytes.size() / stride)});
    for (unsigned corner = 0; corner < 4; ++corner) {
      const auto side = [&](unsigned axis) {
        return static_cast<float>((*numbers)[axis] + ((corner >> axis & 1U) != 0 ? (*numbers)[2 + axis] : 0));
      };
      const auto vertex = std::bit_cast<std::array<std::uint8_t, stride>>(std::array{side(0), side(1), 0.0F, 1.0F});
      bytes.insert(bytes.end(), vertex.begin(), vertex.end());
    }
  }
  draw->vertex_buffers.push_back({rectangle_buffer, stride, keep(std::move(bytes))});
  draw->attributes.push_back({0, rectangle_buffer, {{32, 32, 32, 32}, sim::Numeric::floating}});
}

sim::ImageShape RunFiles::target_shape(const sim::TexelFormat& format) const {
  return {.format = format, .size = {draw->width, draw->height, 1}, .samples = draw->samples};
}

}  // namespace gpuir::tools
