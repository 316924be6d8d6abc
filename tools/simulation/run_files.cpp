#include "gpuir/tools/simulation/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/files.hpp"
#include "gpuir/tools/simulation/png.hpp"

namespace gpuir::tools {
namespace {

constexpr std::uint64_t max_image_bytes = 256U << 20U;
constexpr std::string_view buffer_form = "SET:BINDING=FILE or SET:BINDING[ELEMENT]=FILE";

void check_standard_input(const Options& options) {
  auto count = std::ranges::count(options.inputs, standard_stream);
  for (const auto& path : {options.push, options.hidden}) count += path == standard_stream ? 1 : 0;
  for (const std::string& value : options.buffers)
    count += Argument{"--buffer", buffer_form, value}.split('=').second.text() == standard_stream ? 1 : 0;
  for (const auto* values : {&options.images, &options.draw.vertex_buffers, &options.draw.colors, &options.draw.depth})
    count += std::ranges::count_if(*values, [](const std::string& value) { return value.ends_with("file=-"); });
  if (count > 1) usage_error("standard input can be read only once");
}

void check_kind_of_run(const Options& options) {
  if (options.inputs.size() == 1 && options.draw != DrawOptions{})
    usage_error("the options of a draw need two inputs: a vertex shader, then a fragment shader");
  if (options.inputs.size() == 2 && (options.groups || options.local || options.hidden))
    usage_error("two inputs make a draw, which takes no --groups, --local or --hidden");
}

sim::Picks swizzle_of(const PropertyList& list) {
  constexpr std::string_view letters = "rgba01";
  const std::string text = list.text("swizzle").value_or("rgba");
  if (text.size() != 4 || text.find_first_not_of(letters) != std::string::npos)
    list.refuse(fmt::format("swizzle is four of r, g, b, a, 0 and 1, not '{}'", text));
  sim::Picks picks{};
  for (unsigned i = 0; i < 4; ++i) picks[i] = static_cast<sim::Pick>(letters.find(text[i]));
  return picks;
}

}  // namespace

sim::CompareOp compare_op(const PropertyList& list, sim::CompareOp fallback) {
  return list.choice("compare",
                     {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"},
                     fallback);
}

RunFiles::RunFiles(const Options& options) {
  check_kind_of_run(options);
  check_standard_input(options);
  if (options.groups) dispatch.groups = Argument{"--groups", "X[,Y[,Z]]", *options.groups}.extent();
  if (options.local) dispatch.local = Argument{"--local", "X[,Y[,Z]]", *options.local}.extent();
  for (const std::string& value : options.addresses) {
    const auto [offset, binding] = Argument{"--address", "OFFSET=SET:BINDING", value}.split('=');
    dispatch.addresses.push_back({offset.number(), binding.binding()});
  }
  for (const std::string& value : options.samplers) add_sampler(value);
  add_buffers(options);
  for (const std::string& value : options.images) add_image(value);
  if (options.hidden) dispatch.hidden = read_input(*options.hidden).bytes;
  if (options.push) dispatch.push = read_input(*options.push).bytes;
  if (options.inputs.size() == 2) add_draw(options);
  for (const std::string& value : options.dumps) add_dump(value);
  for (const Dump& dump : dumps_) {
    for (const std::string& input : options.inputs) refuse_to_replace(input, dump.path);
  }

  simulation.step_limit = options.step_limit.value_or(simulation.step_limit);
  if (options.trace) simulation.trace = [](std::string_view line) { print(fmt::format("{}\n", line)); };
}

void RunFiles::write_dumps() const {
  Outputs outputs;
  for (const Dump& dump : dumps_) {
    if (dump.shape && names_png(dump.path)) {
      outputs.add(dump.path, encode_png(*dump.shape, dump.bytes, dump.path));
    } else {
      outputs.add(dump.path, as_text(dump.bytes));
    }
  }
  outputs.commit();
}

RunFiles::Bytes RunFiles::read(const std::string& path) { return keep(read_input(path).bytes); }

RunFiles::Bytes RunFiles::read_texels(const PropertyList& list, const sim::ImageShape& shape) {
  const Result<std::uint64_t> size = sim::image_bytes(shape);
  if (!size) list.refuse(size.error().message);
  if (*size > max_image_bytes) list.refuse("an image may have at most 256 MiB");
  const std::optional<std::string> path = list.text("file");
  if (!path) return keep(std::vector<std::uint8_t>(*size));
  const Bytes bytes = names_png(*path) ? keep(decode_png(read_input(*path)).bytes) : read(*path);
  if (bytes.size() != *size)
    input_error(*path, fmt::format("the image needs {} bytes, but this file gives {}", *size, bytes.size()));
  return bytes;
}

void RunFiles::add_buffers(const Options& options) {
  std::vector<std::string> paths;
  for (const std::string& value : options.buffers) {
    const auto [name, path] = Argument{"--buffer", buffer_form, value}.split('=');
    if (std::ranges::count(dispatch.buffers, name.binding(), &sim::Buffer::binding) != 0)
      usage_error(fmt::format("--buffer {} names a buffer that is already given", value));
    dispatch.buffers.push_back({name.binding(), {}});
    paths.push_back(path.text());
  }
  for (std::size_t i = 0; i < paths.size(); ++i) dispatch.buffers[i].bytes = read(paths[i]);
}

void RunFiles::add_image(const std::string& value) {
  const auto [name, rest] = Argument{"--image", "SET:BINDING=KEY=VALUE,...", value}.split('=');
  const PropertyList list{"--image " + name.text(),
                          rest.text(),
                          {"format", "size", "type", "layers", "levels", "samples", "swizzle", "file"}};
  const std::string path = list.text("file").value_or("");
  const bool takes_size_of_png = names_png(path) && !list.text("size");

  sim::BoundImage image{name.binding(), {}, {}, swizzle_of(list)};
  sim::ImageShape& shape = image.shape;
  shape.type =
      list.choice("type", {"1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array", "buffer"}, shape.type);
  if (!names_png(path) || list.text("format")) shape.format = list.format(list.required("format"));
  const bool is_cube = shape.type == sim::ImageType::cube || shape.type == sim::ImageType::cube_array;
  shape.layers = list.number("layers", is_cube ? 6 : 1);
  shape.levels = list.number("levels", 1);
  shape.samples = list.number("samples", 1);
  if (takes_size_of_png) {
    Picture picture = decode_png(read_input(path));
    shape.size = {picture.width, picture.height, 1};
    image.bytes = keep(std::move(picture.bytes));
  } else {
    shape.size = parse_size("--image", list.required("size"));
    image.bytes = read_texels(list, shape);
  }
  dispatch.images.push_back(image);
}

void RunFiles::add_sampler(const std::string& value) {
  const std::size_t equals = std::min(value.find('='), value.size());
  const std::string name = value.substr(0, equals);
  const sim::Binding binding = Argument{"--sampler", "SET:BINDING=KEY=VALUE,...", name}.binding();
  const PropertyList list{"--sampler " + name,
                          value.substr(std::min(equals + 1, value.size())),
                          {"filter", "mag", "min", "mipmap", "address", "address_u", "address_v", "address_w", "border",
                           "bias", "min_lod", "max_lod", "compare", "unnormalized"}};
  const auto filter = [&](std::string_view key, sim::Filter fallback) {
    return list.choice(key, {"nearest", "linear"}, fallback);
  };
  const auto address = [&](std::string_view key, sim::AddressMode fallback) {
    return list.choice(key, {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge"},
                       fallback);
  };
  const sim::Sampling usual;
  const sim::Filter both = filter("filter", usual.mag);
  const sim::AddressMode all = address("address", usual.address[0]);
  dispatch.samplers.push_back(
      {binding,
       {.mag = filter("mag", both),
        .min = filter("min", both),
        .mipmap = filter("mipmap", usual.mipmap),
        .address = {address("address_u", all), address("address_v", all), address("address_w", all)},
        .border = list.choice("border", {"transparent_black", "opaque_black", "opaque_white"}, usual.border),
        .bias = list.real("bias", usual.bias),
        .min_lod = list.real("min_lod", usual.min_lod),
        .max_lod = list.real("max_lod", usual.max_lod),
        .compare = compare_op(list, usual.compare),
        .unnormalized = list.choice("unnormalized", {"0", "1"}, usual.unnormalized)}});
}

void RunFiles::add_dump(const std::string& value) {
  const auto [what, file] = Argument{"--dump", buffer_form, value}.split('=');
  const std::string name = what.text();
  for (const Dump& earlier : dumps_) {
    if (name_one_file(earlier.path, file.text()))
      usage_error(fmt::format("--dump {} would replace an earlier dump to that file", value));
  }
  if (name == "depth" || name.starts_with("color")) {
    if (draw && draw->depth && name == "depth")
      return dumps_.push_back({file.text(), draw->depth->bytes, target_shape(depth_format)});
    for (std::size_t i = 0; draw && i < draw->colors.size(); ++i) {
      const sim::ColorTarget& color = draw->colors[i];
      if (name == fmt::format("color{}", color.location))
        return dumps_.push_back({file.text(), color.bytes, target_shape(color.format)});
    }
    usage_error(fmt::format("--dump {} needs a draw with that --color or --depth", value));
  }
  const auto buffer = std::ranges::find(dispatch.buffers, what.binding(), &sim::Buffer::binding);
  if (buffer != dispatch.buffers.end()) return dumps_.push_back({file.text(), buffer->bytes, std::nullopt});
  const auto image = std::ranges::find(dispatch.images, what.binding(), &sim::BoundImage::binding);
  if (image != dispatch.images.end()) return dumps_.push_back({file.text(), image->bytes, image->shape});
  usage_error(fmt::format("--dump {} needs a --buffer or an --image that gives its size and initial contents", value));
}

}  // namespace gpuir::tools
