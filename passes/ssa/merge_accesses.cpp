#include "gpuir/passes/ssa/merge_accesses.hpp"

#include <algorithm>
#include <tuple>

namespace gpuir::ssa::detail {
namespace {

constexpr unsigned widest_access = 16;
constexpr std::int64_t farthest_neighbour = 65536;
/// Merging moves an access, and its data then takes registers all the way. This bounds that, in instructions.
constexpr std::uint32_t farthest_move = 400;

/// Spaces that may share bytes have one number.
std::size_t memory_of(Space space) { return space == Space::shared ? 1 : space == Space::private_ ? 2 : 0; }

/// The type in which `size` bytes travel together, or none.
Type carrier(unsigned size) {
  if (size == 2) return Type::b16;
  return size % 4 == 0 ? vector_of(Type::b32, size / 4) : Type::none;
}

Value scalar_at(Emitter& out, Value whole, unsigned offset, Type type) {
  const Value word = component_of(out, whole, offset / 4);
  if (type == Type::b64) return out.op(Op::pack, type, word, component_of(out, whole, offset / 4 + 1));
  return out.resize(out.op(Op::shr_u, word, offset % 4 * 8), type);
}

Value vector_from(Emitter& out, std::span<const Value> scalars) {
  if (scalars.size() == 1) return scalars[0];
  const Type type = vector_of(out.type(scalars[0]), static_cast<unsigned>(scalars.size()));
  return out.emit({.op = Op::construct, .type = type}, scalars);
}

/// `starts` has, at each byte where a scalar of at most 32 bits starts, that scalar.
Value gather(Emitter& out, std::span<const Value> starts, unsigned offset, Type type) {
  if (out.type(starts[offset]) == type) return starts[offset];
  const Type half = type_with_bits(bits(type) / 2);
  const Value low = gather(out, starts, offset, half);
  return out.op(Op::pack, type, low, gather(out, starts, offset + bytes(half), half));
}

}  // namespace

void AccessMerger::plan(const Function& in, const PrepareOptions& options) {
  unaligned_ = options.unaligned;
  member_of_.assign(in.size(), no_member);
  struct Latest {
    std::uint32_t epoch = 0;
    Key key;  // As it starts, it is that of no access.
  };
  std::array<Latest, 3> latest;
  std::uint32_t run_start = 0;
  for (const Value value : in.values()) {
    const Instruction& access = in[value];
    if (has(access.op, trait::control)) {
      plan_run(in, std::exchange(run_start, static_cast<std::uint32_t>(members_.size())));
      continue;
    }
    const bool is_access = access.op == Op::load || access.op == Op::store;
    // A texel buffer or a ring may share its bytes with a buffer.
    const bool reads_otherwise =
        access.op == Op::image_load || access.op == Op::ring_load || access.op == Op::intersect_ray;
    if (!is_access && !has(access.op, trait::effect) && (!reads_otherwise || access.flags == flag::read_only)) continue;
    if (access.op == Op::set || (is_access && access.space == Space::push_constant)) continue;
    if (!is_access || (access.flags & ~flag::read_only) != 0 || (options.robust && access.space == Space::buffer)) {
      for (Latest& memory : latest) memory = {memory.epoch + 1, {}};
      continue;
    }
    Member member{.key = {access.args[0], access.args[1], access.index, access.space, access.op, access.flags},
                  .access = value,
                  .type = access.op == Op::load ? access.type : in.type(access.args[2])};
    const Instruction& address = in[member.key.base];
    if (access.space != Space::global && address.op == Op::add && in[address.args[1]].op == Op::constant) {
      member.key.base = address.args[0];
      member.addend = static_cast<std::int32_t>(in[address.args[1]].index);
    }
    member.offset = std::int64_t{member.addend} + access.immediate;
    if (access.flags == 0) {
      Latest& memory = latest[memory_of(access.space)];
      const bool both_load = access.op == Op::load && memory.key.op == Op::load;
      memory = {memory.epoch + (both_load || memory.key == member.key ? 0 : 1), member.key};
      member.epoch = memory.epoch;
    }
    members_.push_back(member);
  }
  plan_run(in, run_start);
}

void AccessMerger::plan_run(const Function& in, std::uint32_t first) {
  std::sort(members_.begin() + first, members_.end(), [](const Member& a, const Member& b) {
    return std::tie(a.key, a.epoch, a.offset, a.access) < std::tie(b.key, b.epoch, b.offset, b.access);
  });
  for (std::uint32_t end = first; first < members_.size(); first = end) {
    while (end < members_.size() && members_[end].key == members_[first].key) ++end;
    plan_neighbours(in, first, end);
  }
}

void AccessMerger::plan_neighbours(const Function& in, std::uint32_t first, std::uint32_t end) {
  std::uint32_t lowest = first;
  bool stores_overlap = false;
  for (std::uint32_t i = first + 1; i < end; ++i) {
    const Member& member = members_[i];
    if (member.offset < members_[lowest].offset) lowest = i;
    stores_overlap |=
        member.key.op == Op::store && member.epoch == members_[i - 1].epoch && member.offset < members_[i - 1].end();
  }
  while (first < end) {
    Chunk chunk = widest_chunk(in, first, stores_overlap ? first + 1 : end);
    const std::int64_t distance = members_[first].offset - members_[lowest].offset;
    const bool is_near = distance < farthest_neighbour && in[members_[lowest].access].immediate + distance <= INT32_MAX;
    chunk.anchor = is_near ? lowest : first;
    for (; first <= chunk.last; ++first) {
      members_[first].chunk = static_cast<std::uint32_t>(chunks_.size());
      member_of_[members_[first].access.index] = first;
    }
    chunks_.push_back(chunk);
  }
}

AccessMerger::Chunk AccessMerger::widest_chunk(const Function& in, std::uint32_t first, std::uint32_t end) const {
  const Member& lowest = members_[first];
  const bool any_alignment = unaligned_ && (lowest.key.space == Space::buffer || lowest.key.space == Space::global);
  const unsigned alignment = any_alignment ? 4 : in[lowest.access].alignment;
  Chunk chunk{.first = first, .last = first, .size = bytes(lowest.type), .place = lowest.access, .loaded = {}};
  std::int64_t size = chunk.size;
  Value earliest = lowest.access;
  Value latest = lowest.access;
  for (std::uint32_t i = first + 1; i < end && members_[i].epoch == lowest.epoch; ++i) {
    const Member& member = members_[i];
    const std::int64_t offset = member.offset - lowest.offset;
    if (offset > size || offset % std::min(bytes(scalar_of(member.type)), 4U) != 0) break;
    size = std::max(size, offset + bytes(member.type));
    earliest = std::min(earliest, member.access);
    latest = std::max(latest, member.access);
    if (size > widest_access || latest.index - earliest.index > farthest_move) break;
    if (carrier(static_cast<unsigned>(size)) == Type::none || alignment < std::min<std::int64_t>(size, 4)) continue;
    chunk.last = i;
    chunk.size = static_cast<unsigned>(size);
    chunk.place = lowest.key.op == Op::load ? earliest : latest;
  }
  return chunk;
}

Value AccessMerger::stored_data(const Function& in, const Chunk& chunk, std::span<const Value> map,
                                Emitter& out) const {
  std::array<Value, widest_access> starts;
  for (std::uint32_t i = chunk.first; i <= chunk.last; ++i) {
    const Member& member = members_[i];
    const Type type = scalar_of(member.type);
    auto offset = static_cast<std::size_t>(member.offset - members_[chunk.first].offset);
    for (std::uint32_t index = 0; index < components(member.type); ++index, offset += bytes(type)) {
      const Value scalar = component_of(out, map[in[member.access].args[2].index], index);
      starts[offset] = type == Type::b64 ? out.op(Op::trunc, Type::b32, scalar) : scalar;
      if (type == Type::b64) starts[offset + 4] = out.op(Op::high, Type::b32, scalar);
    }
  }
  const Type type = carrier(chunk.size);
  std::array<Value, widest_access / 4> words;
  for (unsigned i = 0; i < components(type); ++i) words[i] = gather(out, starts, 4 * i, scalar_of(type));
  return vector_from(out, std::span{words}.first(components(type)));
}

Value AccessMerger::emit(const Function& in, Value access, std::span<const Value> map, Emitter& out) {
  const Member& member = members_[member_of_[access.index]];
  Chunk& chunk = chunks_[member.chunk];
  const Member& lowest = members_[chunk.first];
  // Vectors of narrow components travel as words too, so that they fold as fields of those.
  const bool is_narrow_vector = is_vector(member.type) && bits(member.type) < 32;
  const bool regroups = chunk.first != chunk.last ||
                        (is_narrow_vector && chunk.size <= widest_access && carrier(chunk.size) != Type::none);
  if (access == chunk.place) {
    const Member& anchor = members_[chunk.anchor];
    Instruction merged = in[lowest.access];
    merged.immediate = in[anchor.access].immediate + static_cast<std::uint32_t>(lowest.offset - anchor.offset);
    const Value address = out.op(Op::add, map[member.key.base.index], static_cast<std::uint32_t>(anchor.addend));
    const Value element = out.buffer_element(merged, map[member.key.element.index]);
    if (merged.op == Op::store) {
      const Value data = regroups ? stored_data(in, chunk, map, out) : map[merged.args[2].index];
      return out.emit(merged, {address, element, data});
    }
    if (regroups) merged.type = carrier(chunk.size);
    chunk.loaded = out.emit(merged, {address, element});
  }
  if (member.key.op == Op::store || !regroups) return chunk.loaded;
  const Type type = scalar_of(member.type);
  const auto offset = static_cast<unsigned>(member.offset - lowest.offset);
  std::array<Value, max_components> scalars;
  for (unsigned i = 0; i < components(member.type); ++i) {
    scalars[i] = scalar_at(out, chunk.loaded, offset + i * bytes(type), type);
  }
  return vector_from(out, std::span{scalars}.first(components(member.type)));
}

}  // namespace gpuir::ssa::detail
