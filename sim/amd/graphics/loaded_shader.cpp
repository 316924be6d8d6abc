#include "gpuir/sim/amd/graphics/loaded_shader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/sim/raster/targets.hpp"

namespace gpuir::sim::amd::detail {
namespace {

constexpr unsigned buffer_descriptor_bytes = 16;

object::KernelDescriptor descriptor_of(const object::CompiledShader& shader) {
  const FloatMode& mode = shader.float_mode;
  // Only a compute shader starts by the descriptor's inputs.
  return {.user_sgpr_count = shader.launch.user_sgprs,
          .wavefront_size32 = shader.wave == wave32 ? 1U : 0U,
          .enable_private_segment = shader.scratch_bytes != 0 ? 1U : 0U,
          .system_sgpr_workgroup_id_x = 1,
          .system_sgpr_workgroup_id_y = 1,
          .system_sgpr_workgroup_id_z = 1,
          .system_vgpr_workitem_id =
              shader.target->has(Feature::packed_thread_ids) ? 2 : std::max(shader.launch.input_vgprs, 1U) - 1,
          .float_round_mode_32 = static_cast<u32>(mode.round32),
          .float_round_mode_16_64 = static_cast<u32>(mode.round16_64),
          .float_denorm_mode_32 = static_cast<u32>(mode.denormals32),
          .float_denorm_mode_16_64 = static_cast<u32>(mode.denormals16_64),
          .dx10_clamp = mode.dx10_clamp ? 1U : 0U,
          .ieee_mode = mode.ieee && shader.target->generation < Generation::gfx12 ? 1U : 0U};
}

template <class Value, std::size_t Count>
std::vector<u8> first_bytes(const std::array<Value, Count>& values, std::size_t size) {
  std::vector<u8> bytes(size);
  std::memcpy(bytes.data(), values.data(), size);
  return bytes;
}

/// Each 32 vertices have their first parameters side by side, then their second.
Descriptor describe_attribute_ring(const Target& target, std::size_t parameters) {
  constexpr u32 elements_of_16_bytes = 3U << 30U;
  constexpr u32 index_stride_of_32 = 2U << 21U;
  Descriptor words = *describe_elements(target, attribute_window, {{32, 32, 32, 32}, Numeric::floating},
                                        static_cast<u32>(16 * parameters), ~0U);
  words[1] |= elements_of_16_bytes;
  words[3] |= index_stride_of_32;
  return words;
}

/// Code masks a sample's number to four bits, so there is room for that many.
std::vector<u8> sample_positions(u32 samples) {
  std::array<float, 32> positions{};
  for (std::size_t i = 0; i < samples; ++i) {
    const raster::Point offset = raster::sample_offset(samples, static_cast<u32>(i));
    positions[2 * i] = static_cast<float>(offset.x);
    positions[2 * i + 1] = static_cast<float>(offset.y);
  }
  return first_bytes(positions, sizeof positions);
}

}  // namespace

LoadedShader::LoadedShader(const ShaderFile& file, const DrawContext& context, GraphicsStage* stage)
    : target(*file.shader.target),
      launch(file.shader.launch),
      lanes(lane_count(file.shader.wave)),
      file_(file),
      context_(context),
      descriptor_(descriptor_of(file.shader)),
      machine_{.target = target,
               .descriptor = descriptor_,
               .memory = context.memory,
               .lanes = lanes,
               .sgprs = target.generation >= Generation::gfx10 ? target.sgpr_count : file.shader.sgprs,
               .lds_bytes = file.shader.lds_bytes,
               .scratch_bytes = file.shader.scratch_bytes,
               .stage = stage} {}

Status LoadedShader::load(unsigned waves, unsigned input_vgprs) {
  if (Status status = check_user_data(); !status) return status;
  machine_.vgprs = std::max(file_.shader.vgprs, input_vgprs);
  for (const UserData& data : launch.user_data) {
    const Result<Words> value = value_of(data);
    if (!value) return value.errors();
    user_values_.push_back(*value);
  }
  Result<object::Image> image = object::load_image(file_.object, context_.memory.next_address());
  if (!image) return image.errors();
  image_ = *std::move(image);
  context_.memory.map("the shader's code", image_.bytes, Memory::Access::read_only);
  entry_ = image_.address(*std::ranges::find(file_.object.symbols, file_.shader.name, &object::Symbol::name));
  code_ = std::make_unique<LoadedCode>(file_.object, image_, machine_);
  scheduler_ = std::make_unique<Scheduler>(machine_, *code_, context_.options, waves);
  return {};
}

Result<Statistics> LoadedShader::dispatch(Extent grid) {
  return run_grid(machine_, *code_, start_values({}), grid, file_.shader.workgroup_size, context_.options);
}

StartValues LoadedShader::start_values(const DrawCall& call) const {
  StartValues values{.entry = entry_};
  for (std::size_t i = 0; i < user_values_.size(); ++i) {
    const UserData& data = launch.user_data[i];
    Words value = user_values_[i];
    if (data.kind == UserData::Kind::base_vertex) value = {call.first_vertex};
    if (data.kind == UserData::Kind::base_instance) value = {call.first_instance};
    for (unsigned word = 0; word < data.dwords; ++word)
      values.user_sgprs.emplace_back(data.sgpr + word, value[word / 2] >> (word % 2 * 32));
  }
  return values;
}

Status LoadedShader::run_group() {
  const Result<unsigned> waves = scheduler_->run_group();
  if (!waves) return waves.errors();
  context_.statistics.waves += *waves;
  return {};
}

Status LoadedShader::check_user_data() const {
  if (launch.user_data.size() > 64) return Error{ErrorCode::malformed, "the shader has more user data than SGPRs"};
  const unsigned most = target.generation >= Generation::gfx9 && launch.stage != ShaderStage::compute ? 32 : 16;
  if (launch.user_sgprs > most)
    return Error{ErrorCode::malformed,
                 fmt::format("a shader has at most {} user SGPRs, not {}", most, launch.user_sgprs)};
  if (machine_.scratch_bytes > max_scratch_bytes)
    return Error{ErrorCode::limit,
                 fmt::format("at most {} bytes of scratch for each lane can be run", max_scratch_bytes)};
  const unsigned first = is_merged(launch.stage, target) ? 8 : 0;
  for (const UserData& data : launch.user_data) {
    // A merged stage has two more in s0 and s1.
    if (data.sgpr + data.dwords > (data.sgpr < first ? 2 : first + launch.user_sgprs))
      return Error{ErrorCode::malformed, fmt::format("the user data in s{} is not in user SGPRs", data.sgpr)};
  }
  return {};
}

Result<LoadedShader::Words> LoadedShader::value_of(const UserData& data) {
  using enum UserData::Kind;
  Resources& resources = context_.resources;
  switch (data.kind) {
    case descriptors:
      return point_to(data, fmt::format("descriptor table {}", data.index), descriptor_table(data.index));
    case vertex_buffers: return point_to(data, "the vertex buffers' descriptors", vertex_buffer_table());
    case push_constants: return point_to(data, "the push constants", resources.push());
    case attribute_ring:
      return point_to(data, "the attribute ring's descriptor",
                      first_bytes(describe_attribute_ring(target, launch.parameters.size()), buffer_descriptor_bytes));
    case UserData::Kind::sample_positions:
      return point_to(data, "the sample positions", detail::sample_positions(context_.draw.samples));
    case push_constant: {
      u32 word = 0;
      if (resources.push().size() / 4 <= data.index) {
        return Error{ErrorCode::malformed,
                     fmt::format("the shader takes word {} of the push constants, which have {} bytes", data.index,
                                 resources.push().size())};
      }
      std::memcpy(&word, &resources.push()[u64{data.index} * 4], 4);
      return Words{word};
    }
    case scratch: return target.generation < Generation::gfx9 ? scratch_descriptor(machine_) : Words{scratch_window};
    case workgroup_count: return Words{data.index < 3 ? context_.groups[data.index] : 0};
    default: return Words{};
  }
}

Result<LoadedShader::Words> LoadedShader::point_to(const UserData& data, std::string name,
                                                   Result<std::vector<u8>> bytes) {
  if (!bytes) return bytes.errors();
  std::vector<u8>& kept = tables_.emplace_back(*std::move(bytes));
  const u64 address = data.dwords == 1 ? context_.memory.map_with_high(launch.address_high, name, kept)
                                       : context_.memory.map(name, kept, Memory::Access::read_only);
  if (address != 0) return Words{address};
  return Error{ErrorCode::unsupported,
               fmt::format("the simulator cannot place {} where addresses have the upper half {:#x}", name,
                           launch.address_high)};
}

Result<std::vector<u8>> LoadedShader::descriptor_table(u32 index) {
  std::vector<u8> table;
  for (const DescriptorPlace& place : launch.descriptors) {
    if (place.table != index) continue;
    if (const Status status = context_.resources.write_descriptors(place, table); !status) return status.errors();
  }
  return table;
}

Result<std::vector<u8>> LoadedShader::vertex_buffer_table() {
  std::vector<u8> table;
  for (const gpuir::amd::VertexAttribute& wanted : launch.attributes) {
    if (wanted.binding >= raster::max_attributes || launch.attributes.size() > raster::max_attributes)
      return Error{ErrorCode::limit,
                   fmt::format("a shader has at most {} attributes and bindings", raster::max_attributes)};
    const Result<Descriptor> descriptor = describe_attribute(wanted);
    if (!descriptor) return descriptor.errors();
    const std::size_t offset = std::size_t{wanted.binding} * buffer_descriptor_bytes;
    table.resize(std::max(table.size(), offset + buffer_descriptor_bytes));
    std::memcpy(&table[offset], descriptor->data(), buffer_descriptor_bytes);
  }
  return table;
}

/// It has no bounds of its own, so a fetch beyond the buffer is a fault.
Result<Descriptor> LoadedShader::describe_attribute(const gpuir::amd::VertexAttribute& wanted) {
  const Draw& draw = context_.draw;
  const std::string name = fmt::format("attribute {}", wanted.location);
  const auto given = std::ranges::find(draw.attributes, wanted.location, &VertexAttribute::location);
  if (given == draw.attributes.end())
    return describe_bytes(target, context_.memory.map(name + " (not given)", {}), ~0U);
  const VertexBuffer& buffer = *raster::find_vertex_buffer(draw, given->buffer);
  if (buffer.per_instance != wanted.per_instance) {
    return Error{ErrorCode::malformed, fmt::format("the shader reads {} for each {}, unlike its buffer", name,
                                                   wanted.per_instance ? "instance" : "vertex")};
  }
  const u64 address =
      context_.memory.map(fmt::format("vertex buffer {}", buffer.binding), buffer.bytes, Memory::Access::read_only);
  const auto descriptor =
      describe_elements(target, address + given->offset - wanted.offset, given->format, buffer.stride, ~0U);
  if (!descriptor)
    return Error{ErrorCode::unsupported, fmt::format("{}: {} cannot fetch its format", name, target.name)};
  return *descriptor;
}

}  // namespace gpuir::sim::amd::detail
