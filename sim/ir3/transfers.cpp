// Category 6, and `isam` on a buffer. An access first finds each lane's bytes, and then moves them.

#include <fmt/format.h>

#include <cstring>

#include "gpuir/sim/ir3/descriptors.hpp"
#include "gpuir/sim/ir3/numbers.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

u32 combine(Atomic atomic, bool is_signed, u32 old, u32 value, u32 expected) {
  const bool is_less = is_signed ? static_cast<i32>(value) < static_cast<i32>(old) : value < old;
  switch (atomic) {
    case Atomic::add: return old + value;
    case Atomic::sub: return old - value;
    case Atomic::cmpxchg: return old == expected ? value : old;
    case Atomic::min: return is_less ? value : old;
    case Atomic::max: return is_less ? old : value;
    case Atomic::bit_and: return old & value;
    case Atomic::bit_or: return old | value;
    case Atomic::bit_xor: return old ^ value;
    default: return value;
  }
}

class Transfer {
 public:
  Transfer(Wave& wave, const Instruction& instruction)
      : wave_(wave),
        instruction_(instruction),
        fields_(instruction.fields),
        element_(bytes_of(fields_.type)),
        count_(fields_.count),
        writing_(info(instruction.opcode).has(flag::store | flag::atomic)) {}

  void execute() {
    switch (instruction_.opcode) {
      case Opcode::ldg:
      case Opcode::ldg_a: locate_global(); return load();
      case Opcode::stg:
      case Opcode::stg_a: locate_global(); return store(instruction_.operands().back());
      case Opcode::atomic_g: locate_global(); return update(operand(1), 0);
      case Opcode::ldl: locate_local(); return load();
      case Opcode::stl: locate_local(); return store(operand(1));
      case Opcode::atomic_l: locate_local(); return update(operand(1), 0);
      case Opcode::ldp: locate_private(); return load();
      case Opcode::stp: locate_private(); return store(operand(1));
      case Opcode::ldib_b: locate_resource(operand(0), operand(1)); return load();
      case Opcode::stib_b:
        locate_resource(operand(1), operand(2));
        return fields_.typed ? store_texels() : store(operand(0));
      case Opcode::atomic_b: locate_resource(operand(1), operand(2)); return update(operand(0), 1);
      case Opcode::resinfo_b: return query_size();
      case Opcode::isam: return fetch_from_buffer();
      case Opcode::ldc:
      case Opcode::ldc_u: locate_uniforms(); return load();
      case Opcode::ldc_k:
      case Opcode::ldg_k: return load_consts();
      case Opcode::stc: return store_consts();
      case Opcode::stsc: return copy_push_constants();
      default: wave_.refuse("it is not modelled");
    }
  }

 private:
  /// Bytes, and which of their bits are undefined if that is tracked.
  struct Place {
    u8* bytes;
    u8* undefined;
  };

  Operand operand(unsigned index) const { return instruction_.operand(index); }
  u64 size() const { return u64{element_} * count_; }

  void check_alignment(u64 address, unsigned lane) {
    if (address % element_ == 0) return;
    wave_.fail(fmt::format("address {:#x} is not a multiple of {}", address, element_), lane_bit(lane));
  }

  void locate_global() {
    const bool indexed = instruction_.opcode == Opcode::ldg_a || instruction_.opcode == Opcode::stg_a;
    if (indexed && fields_.offset != 0 && wave_.machine.target.generation == Generation::a7xx) {
      return wave_.refuse("the unit of its offset is not known");
    }
    Row low;
    Row high;
    Row index;
    wave_.read_defined(operand(0), 0, low, "the address");
    wave_.read_defined(operand(0), 1, high, "the address");
    if (indexed) wave_.read_defined(operand(1), 0, index, "the index");
    const Memory& memory = wave_.machine.memory;
    for_each_lane(wave_.lanes, [&](unsigned lane) {
      u64 address = join(low[lane].bits, high[lane].bits) + static_cast<u64>(i64{fields_.offset} * (indexed ? 4 : 1));
      if (indexed) address += u64{index[lane].bits} << fields_.shift;
      places_[lane] = {memory.find(address, size(), writing_), nullptr};
      if (places_[lane].bytes == nullptr) wave_.fail(memory.explain(address, size(), writing_), lane_bit(lane));
      check_alignment(address, lane);
    });
  }

  void fail_out_of_bounds(i64 offset, std::string_view name, u64 limit, unsigned lane) {
    wave_.fail(fmt::format("{} {} bytes at offset {}, out of bounds of {}, which has {} bytes",
                           writing_ ? "writes" : "reads", size(), offset, name, limit),
               lane_bit(lane));
  }

  void locate_tracked(TrackedBytes& memory, u32 limit, u32 lane_stride, const char* name) {
    Row addresses;
    wave_.read_defined(operand(0), 0, addresses, "the address");
    for_each_lane(wave_.lanes, [&](unsigned lane) {
      const u32 address = addresses[lane].bits + static_cast<u32>(fields_.offset);
      if (address + size() > limit) return fail_out_of_bounds(static_cast<i32>(address), name, limit, lane);
      const std::size_t offset = std::size_t{lane} * lane_stride + address;
      places_[lane] = {memory.bytes.data() + offset, memory.undefined.data() + offset};
      check_alignment(address, lane);
    });
  }

  void locate_local() { locate_tracked(wave_.local_memory, wave_.machine.kernel.local_bytes, 0, "local memory"); }

  void locate_private() {
    const Kernel& kernel = wave_.machine.kernel;
    if (wave_.private_memory.bytes.empty())
      wave_.private_memory.reset(std::size_t{kernel.private_bytes} * kernel.wave_size);
    locate_tracked(wave_.private_memory, kernel.private_bytes, kernel.private_bytes, "private memory");
  }

  /// What an access beyond a descriptor's range does is not known, so it is a fault.
  void locate_by_descriptor(Operand offsets, Operand descriptor, BindingKind kind, u32 unit, i64 start) {
    Row units;
    wave_.read_defined(offsets, 0, units, "the offset");
    for_each_descriptor(wave_, fields_, descriptor, 0, [&](const Resource& resource, Lanes lanes) {
      const Buffer* buffer = find_buffer(wave_, resource, kind, lanes);
      if (buffer == nullptr) return;
      for_each_lane(lanes, [&](unsigned lane) {
        const u64 offset = u64{units[lane].bits} * unit + static_cast<u64>(start);
        if (offset + size() <= buffer->bytes.size()) {
          places_[lane] = {buffer->bytes.data() + offset, nullptr};
        } else {
          fail_out_of_bounds(static_cast<i64>(offset), image::name_of("buffer", resource.binding), buffer->bytes.size(),
                             lane);
        }
      });
    });
  }

  void locate_in_buffer(Operand offsets, Operand descriptor) {
    if (fields_.dimensions != 1) return wave_.refuse("a buffer is known only with .1d");
    if (element_ == 1) return wave_.refuse("whether a descriptor can reach single bytes is not known");
    locate_by_descriptor(offsets, descriptor, BindingKind::storage_buffer, element_, i64{fields_.offset} * element_);
  }

  /// The coordinate after those of the image's dimensions is the layer, or the face of a cube.
  void locate_in_image(Operand coordinates, Operand descriptor) {
    std::array<Row, 4> rows;
    for (unsigned i = 0; i < fields_.dimensions; ++i) wave_.read_defined(coordinates, i, rows[i], "the coordinate");
    for_each_descriptor(wave_, fields_, descriptor, 0, [&](const Resource& resource, Lanes lanes) {
      const std::optional<image::View> view = find_image(wave_, resource, lanes);
      if (!view) return;
      const std::string name = image::name_of("image", resource.binding);
      if (view->shape.samples != 1 || (instruction_.opcode == Opcode::atomic_b && view->shape.format.bits[0] != 32)) {
        return wave_.refuse(fmt::format("{} has several samples, or texels that an atomic cannot change", name));
      }
      for_each_lane(lanes, [&](unsigned lane) {
        image::Position position;
        for (unsigned i = 0; i < fields_.dimensions; ++i) {
          (i < image::axes_of(view->shape.type) ? position.texel[i] : position.layer) = rows[i][lane].bits;
        }
        places_[lane] = {view->locate(position), nullptr};
        formats_[lane] = view->shape.format;
        if (places_[lane].bytes == nullptr) wave_.fail("the coordinates lie outside " + name, lane_bit(lane));
      });
    });
  }

  void locate_resource(Operand coordinates, Operand descriptor) {
    if (fields_.typed) formats_.resize(max_lanes);
    fields_.typed ? locate_in_image(coordinates, descriptor) : locate_in_buffer(coordinates, descriptor);
  }

  void store_texels() {
    std::array<Row, 4> rows;
    for (u32 i = 0; i < count_; ++i) wave_.read(operand(0), {i}, rows[i]);
    if (wave_.has_failed()) return;
    for_each_lane(wave_.lanes, [&](unsigned lane) {
      const auto channels = static_cast<unsigned>(image::stored_channels(formats_[lane]) & low_bits(count_));
      image::Texel texel{};
      for_each_bit(channels, [&](unsigned i) {
        if (rows[i][lane].undefined != 0) wave_.fail_undefined(fmt::format("component {} of the data", i), lane);
        texel[i] = from_register(rows[i][lane].bits, is_half(fields_.type), formats_[lane]);
      });
      image::store(formats_[lane], texel, places_[lane].bytes, channels);
    });
  }

  void query_size() {
    std::array<Row, 3> rows;
    for_each_descriptor(wave_, fields_, operand(0), 0, [&](const Resource& resource, Lanes lanes) {
      if (wave_.machine.buffer(resource.binding) != nullptr) return wave_.refuse("its unit for a buffer is not known");
      const std::optional<image::View> view = find_image(wave_, resource, lanes);
      if (!view) return;
      const unsigned axes = image::axes_of(view->shape.type);
      for (unsigned i = 0; i < 3; ++i) {
        const Word size{i < axes ? view->shape.size[i] : view->shape.layers, i < fields_.dimensions ? 0 : ~0U};
        for_each_lane(lanes, [&](unsigned lane) { rows[i][lane] = size; });
      }
    });
    for (unsigned i = 0; i < 3 && !wave_.has_failed(); ++i) wave_.write(instruction_.definition(0), {i}, rows[i]);
  }

  void locate_uniforms() {
    locate_by_descriptor(operand(0), operand(1), BindingKind::uniform_buffer, 16, i64{fields_.component} * 4);
  }

  void fetch_from_buffer() {
    if (fields_.a1) return wave_.refuse("how a1.x extends the index of a descriptor is not known");
    if (!fields_.vector && fields_.mask != 1) return wave_.refuse("without .v it reads one component of a buffer");
    if (!fields_.linear) {
      Row second;
      wave_.read_defined(operand(0), 1, second, "the second coordinate");
      for_each_lane(wave_.lanes, [&](unsigned lane) {
        if (second[lane].bits != 0) wave_.fail("the second coordinate of a buffer must be 0", lane_bit(lane));
      });
    }
    count_ = static_cast<u32>(std::bit_width(fields_.mask));
    locate_in_buffer(operand(0), operand(3));
    load(fields_.mask);
  }

  /// The bits of a register beyond a byte are undefined.
  Word get(unsigned lane, u32 index) const {
    Word word{0, element_ == 1 ? 0xff00U : 0};
    const auto [bytes, undefined] = places_[lane];
    if (!formats_.empty()) return to_register(image::load(formats_[lane], bytes)[index], fields_.type);
    std::memcpy(&word.bits, bytes + index * element_, element_);
    if (undefined != nullptr) std::memcpy(&word.undefined, undefined + index * element_, element_);
    return word;
  }

  void put(unsigned lane, u32 index, Word word) {
    const auto [bytes, undefined] = places_[lane];
    if (undefined != nullptr) {
      std::memcpy(undefined + index * element_, &word.undefined, element_);
    } else if ((word.undefined & low_bits(element_ * 8)) != 0) {
      return wave_.fail_undefined(fmt::format("component {} of the data", index), lane);
    }
    std::memcpy(bytes + index * element_, &word.bits, element_);
  }

  void load(u32 mask = ~0U) {
    Row row;
    for (u32 i = 0; i < count_ && !wave_.has_failed(); ++i) {
      if (!bit(mask, i)) continue;
      for_each_lane(wave_.lanes, [&](unsigned lane) { row[lane] = get(lane, i); });
      wave_.write(instruction_.definition(0), {i}, row);
    }
  }

  void store(Operand data) {
    Row row;
    for (u32 i = 0; i < count_; ++i) {
      wave_.read(data, {i}, row);
      if (wave_.has_failed()) return;
      for_each_lane(wave_.lanes, [&](unsigned lane) { put(lane, i, row[lane]); });
    }
  }

  /// The lanes take their turns from the lowest.
  void update(Operand data, unsigned first) {
    const Atomic atomic = fields_.atomic;
    if (atomic == Atomic::inc || atomic == Atomic::dec || is_float(fields_.type) || element_ != 4 || count_ != 1) {
      return wave_.refuse("only atomics on one 32-bit integer, other than inc and dec, are known");
    }
    Row values;
    Row expected;
    Row results;
    if (first != 0) wave_.read(data, {}, results);
    wave_.read(data, {first}, values);
    wave_.read(data, {atomic == Atomic::cmpxchg ? first + 1 : first}, expected);
    if (wave_.has_failed()) return;
    for_each_lane(wave_.lanes, [&](unsigned lane) {
      const Word old = results[lane] = get(lane, 0);
      const bool is_defined =
          (values[lane].undefined | expected[lane].undefined | (atomic == Atomic::xchg ? 0 : old.undefined)) == 0;
      const u32 bits = combine(atomic, is_signed(fields_.type), old.bits, values[lane].bits, expected[lane].bits);
      put(lane, 0, is_defined ? Word{bits, 0} : undefined_word);
    });
    wave_.write(instruction_.definition(0), {}, results);
  }

  /// Where `count_` words go, unless they cannot be written.
  std::optional<u32> const_destination() {
    if (!wave_.in_preamble) wave_.fail("only a preamble may write consts");
    if (element_ != 4) wave_.refuse("how it writes consts of less than 32 bits is not known");
    if (wave_.has_failed() || wave_.lanes == 0) return std::nullopt;
    u32 first = fields_.first_const;
    if (fields_.a1 || instruction_.opcode == Opcode::ldc_k) {
      Row offsets;
      wave_.read_defined(Operand::physical(reg::a1, address_class), 0, offsets, "the destination");
      first += offsets[lowest_lane(wave_.lanes)].bits;
    }
    if (first + count_ > const_count) wave_.fail("it writes beyond c511.w");
    return wave_.has_failed() ? std::nullopt : std::optional{first};
  }

  void stage_const(u32 number, Word word) {
    wave_.machine.consts[number] = undefined_word;
    wave_.staged_consts.emplace_back(number, word);
  }

  void load_consts() {
    count_ *= 4;
    instruction_.opcode == Opcode::ldc_k ? locate_uniforms() : locate_global();
    const std::optional<u32> first = const_destination();
    for (u32 i = 0; first && i < count_; ++i) stage_const(*first + i, get(lowest_lane(wave_.lanes), i));
  }

  void store_consts() {
    const std::optional<u32> first = const_destination();
    Row row;
    for (u32 i = 0; first && i < count_; ++i) {
      wave_.read(operand(0), {i}, row);
      stage_const(*first + i, row[lowest_lane(wave_.lanes)]);
    }
  }

  void copy_push_constants() {
    if (wave_.scoreboard.lacks_ss(wave_.last_stsc)) wave_.fail("an earlier stsc is still under way; it needs (ss)");
    const std::optional<u32> first = const_destination();
    for (u32 i = 0; first && i < count_; ++i) {
      wave_.machine.consts[*first + i] = wave_.machine.push_word(static_cast<u32>(fields_.offset) + i);
    }
    wave_.last_stsc = wave_.scoreboard.mark();
  }

  Wave& wave_;
  const Instruction& instruction_;
  const Fields& fields_;
  u32 element_;  // In bytes.
  u32 count_;
  bool writing_;
  std::array<Place, max_lanes> places_{};
  std::vector<TexelFormat> formats_;  // Of each lane's image.
};

/// An array of descriptors has one kind, so the first lane's decides.
bool fetches_from_buffer(Wave& wave, const Instruction& instruction) {
  if (instruction.opcode != Opcode::isam) return false;
  if (wave.lanes == 0) return instruction.fields.vector;
  Row indices;
  wave.read(instruction.operand(3), {}, indices);
  const std::optional<Resource> resource =
      wave.machine.resource(instruction.fields.base, indices[lowest_lane(wave.lanes)].bits);
  if (!resource) return true;
  return resource->kind ? resource->kind <= BindingKind::uniform_buffer
                        : wave.machine.bound_image(resource->binding) == nullptr;
}

}  // namespace

void execute_memory(Wave& wave, const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.has(flag::load | flag::store | flag::atomic) && wave.lanes != 0)
    wave.last_memory_access = wave.scoreboard.mark();
  const bool may_prefetch = row.has(flag::texture) || row.format == Format::ldc || row.format == Format::resinfo_b;
  if (may_prefetch && instruction.definition(0).reg() == reg::null) return;
  if (instruction.fields.type == Type::u8_32) return wave.refuse("u8_32 is not known");
  if (row.has(flag::texture) && !fetches_from_buffer(wave, instruction)) return execute_texture(wave, instruction);
  if (row.has(flag::store | flag::atomic) && instruction.opcode != Opcode::stp) {
    const Kernel& kernel = wave.machine.kernel;
    if (kernel.kind == ShaderKind::fragment && !kernel.writes_memory) {
      return wave.fail("the description says that the shader writes no memory");
    }
    wave.lanes &= ~wave.helpers;
  }
  Transfer{wave, instruction}.execute();
}

}  // namespace gpuir::sim::ir3::detail
