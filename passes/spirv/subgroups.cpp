// Subgroup operations, in terms of ballots, lane reads and reductions. Word 3 is the scope.
#include <bit>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

using enum spv::Op;
using ssa::Combine;

struct Reduction {
  Combine combine;
  Kind kind;
};

/// From OpGroupNonUniformIAdd on.
constexpr std::array<Reduction, 16> reductions{{
    {Combine::add, Kind::integer},
    {Combine::fadd, Kind::real},
    {Combine::mul, Kind::integer},
    {Combine::fmul, Kind::real},
    {Combine::min_s, Kind::integer},
    {Combine::min_u, Kind::integer},
    {Combine::fmin, Kind::real},
    {Combine::max_s, Kind::integer},
    {Combine::max_u, Kind::integer},
    {Combine::fmax, Kind::real},
    {Combine::and_, Kind::integer},
    {Combine::or_, Kind::integer},
    {Combine::xor_, Kind::integer},
    {Combine::and_, Kind::boolean},
    {Combine::or_, Kind::boolean},
    {Combine::xor_, Kind::boolean},
}};

}  // namespace

bool Translator::translate_subgroup(Words in) {
  const spv::Op op = in.op();
  if (op == OpReadClockKHR) {
    const bool is_local = static_cast<spv::Scope>(constant(in, 3)) == spv::Scope::Subgroup;
    const auto reach = static_cast<std::uint8_t>(is_local ? ssa::Reach::subgroup : ssa::Reach::device);
    const Value time = out_.emit({.op = Op::clock, .type = Type::b64, .variant = reach});
    define(in, regroup(in, {{time}, 1}, result_type(in, Kind::integer).scalar).span());
    return true;
  }
  if ((op < OpGroupNonUniformElect || op > OpGroupNonUniformQuadSwap) && op != OpGroupNonUniformRotateKHR)
    return translate_early_subgroup(in);
  if (static_cast<spv::Scope>(constant(in, 3)) != spv::Scope::Subgroup) in.fail("its scope must be Subgroup");
  if (op <= OpGroupNonUniformAllEqual) {
    vote(in);
  } else if (op == OpGroupNonUniformBallot) {
    define(in, ballot_words(ballot(scalar(in, 4, Kind::boolean))).span());
  } else if (op >= OpGroupNonUniformInverseBallot && op <= OpGroupNonUniformBallotFindMSB) {
    read_ballot(in);
  } else if (op >= OpGroupNonUniformIAdd && op <= OpGroupNonUniformLogicalXor) {
    const Reduction row = reductions[static_cast<std::size_t>(op) - static_cast<std::size_t>(OpGroupNonUniformIAdd)];
    reduce(in, row.combine, row.kind);
  } else {
    exchange(in);
  }
  return true;
}

/// SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote have the same instructions without a scope.
bool Translator::translate_early_subgroup(Words in) {
  spv::Op same = OpNop;
  switch (in.op()) {
    case OpSubgroupBallotKHR: define(in, ballot_words(ballot(scalar(in, 3, Kind::boolean))).span()); return true;
    case OpSubgroupFirstInvocationKHR: same = OpGroupNonUniformBroadcastFirst; break;
    case OpSubgroupReadInvocationKHR: same = OpGroupNonUniformBroadcast; break;
    case OpSubgroupAllKHR: same = OpGroupNonUniformAll; break;
    case OpSubgroupAnyKHR: same = OpGroupNonUniformAny; break;
    case OpSubgroupAllEqualKHR: same = OpGroupNonUniformAllEqual; break;
    default: return false;
  }
  const std::uint32_t size = same == OpGroupNonUniformBroadcast ? 6 : 5;
  in.expect_size(size - 1);
  const std::array<std::uint32_t, 6> words{
      size << spv::WordCountShift | static_cast<std::uint32_t>(same), in[1], in[2], 0, in[3], in[size - 2]};
  const Words scoped{words.data(), in.position()};
  if (same <= OpGroupNonUniformAllEqual) {
    vote(scoped);
  } else {
    exchange(scoped);
  }
  return true;
}

Value Translator::lanes_below(bool inclusive) {
  return out_.op(Op::sub, out_.op(Op::shl, out_.constant(Type::b64, inclusive ? 2 : 1), lane()), 1);
}

Components Translator::ballot_words(Value mask) {
  return {{out_.op(Op::trunc, Type::b32, mask), out_.op(Op::high, Type::b32, mask), out_.word(0), out_.word(0)}, 4};
}

/// Only the bits of lanes that exist count.
Value Translator::ballot_operand(Words in, std::uint32_t index) {
  const Components words = operand(in, index, Kind::integer, 4, Type::b32);
  const Value mask = out_.op(Op::pack, Type::b64, words[0], words[1]);
  if (out_[mask].op == Op::ballot) return mask;
  const Value unused = out_.op(Op::sub, out_.word(64), out_.emit({.op = Op::subgroup_size, .type = Type::b32}));
  return out_.op(Op::and_, mask, out_.op(Op::shr_u, out_.constant(Type::b64, all_ones(Type::b64)), unused));
}

void Translator::vote(Words in) {
  if (in.op() == OpGroupNonUniformElect) {
    const Value first = out_.op(Op::find_lsb, ballot(out_.boolean(true)));
    return define(in, out_.op(Op::eq, lane(), first));
  }
  if (in.op() == OpGroupNonUniformAny) return define(in, out_.op(Op::ne, ballot(scalar(in, 4, Kind::boolean)), 0));
  Value dissents = out_.boolean(false);
  if (in.op() == OpGroupNonUniformAll) {
    dissents = out_.op(Op::not_, scalar(in, 4, Kind::boolean));
  } else {
    const Kind kind = object(in, 4).type->scalar_kind;
    const Components values = operand(in, 4, kind);
    for (const Value value : values.span()) {
      const Value first = out_.emit({.op = Op::read_first, .type = out_.type(value)}, {value});
      const Op differs = kind == Kind::real ? Op::fne_u : kind == Kind::boolean ? Op::xor_ : Op::ne;
      dissents = out_.op(Op::or_, dissents, out_.op(differs, value, first));
    }
  }
  define(in, out_.op(Op::eq, ballot(dissents), 0));
}

void Translator::read_ballot(Words in) {
  const spv::Op op = in.op();
  Value mask = ballot_operand(in, op == OpGroupNonUniformBallotBitCount ? 5 : 4);
  if (op <= OpGroupNonUniformBallotBitExtract) {
    const Value shifted = out_.op(Op::shr_u, mask, op == OpGroupNonUniformInverseBallot ? lane() : word(in, 5));
    return define(in, out_.op(Op::ne, out_.op(Op::and_, out_.resize(shifted, Type::b32), 1), 0));
  }
  Op count = op == OpGroupNonUniformBallotFindLSB ? Op::find_lsb : Op::find_msb;
  if (op == OpGroupNonUniformBallotBitCount) {
    count = Op::popcount;
    const auto how = static_cast<spv::GroupOperation>(in[4]);
    if (how > spv::GroupOperation::ExclusiveScan) in.fail("it must be a reduction or a scan");
    if (how != spv::GroupOperation::Reduce)
      mask = out_.op(Op::and_, mask, lanes_below(how == spv::GroupOperation::InclusiveScan));
  }
  define(in, out_.resize(out_.op(count, mask), result_type(in, Kind::integer).scalar));
}

void Translator::exchange(Words in) {
  const TypeInfo& type = module_.type(in, 1);
  if (type.kind > Kind::vector || !type.is_data) in.fail("its result must be a scalar or a vector");
  const Components values = operand(in, 4, type);
  if (in.op() == OpGroupNonUniformBroadcastFirst) {
    return define_each(
        in, type, [&](std::uint32_t i) { return out_.emit({.op = Op::read_first, .type = type.scalar}, {values[i]}); });
  }
  Value source = word(in, 5);
  switch (in.op()) {
    case OpGroupNonUniformShuffleXor: source = out_.op(Op::xor_, lane(), source); break;
    case OpGroupNonUniformShuffleUp: source = out_.op(Op::sub, lane(), source); break;
    case OpGroupNonUniformShuffleDown: source = out_.op(Op::add, lane(), source); break;
    case OpGroupNonUniformQuadBroadcast: source = out_.op(Op::or_, out_.op(Op::and_, lane(), ~3U), source); break;
    case OpGroupNonUniformQuadSwap: source = out_.op(Op::xor_, lane(), constant(in, 5) % 3 + 1); break;
    case OpGroupNonUniformRotateKHR: {
      const Value size = in.size() > 6 ? word(in, 6) : out_.emit({.op = Op::subgroup_size, .type = Type::b32});
      const Value within = out_.op(Op::sub, size, 1);
      const Value moved = out_.op(Op::and_, out_.op(Op::add, lane(), source), within);
      const Value outside = out_.op(Op::not_, within);
      source = out_.op(Op::or_, moved, out_.op(Op::and_, lane(), outside));
      break;
    }
    default: break;
  }
  const Op op = in.op() == OpGroupNonUniformBroadcast ? Op::read_lane : Op::shuffle;
  define_each(in, type,
              [&](std::uint32_t i) { return out_.emit({.op = op, .type = type.scalar}, {values[i], source}); });
}

void Translator::reduce(Words in, Combine combine, Kind kind) {
  const TypeInfo& type = result_type(in, kind);
  const Components values = operand(in, 5, type);
  ssa::Instruction instruction{.op = Op::reduce,
                               .type = kind == Kind::boolean ? Type::b32 : type.scalar,
                               .variant = static_cast<std::uint8_t>(combine)};
  switch (static_cast<spv::GroupOperation>(in[4])) {
    case spv::GroupOperation::Reduce: break;
    case spv::GroupOperation::InclusiveScan: instruction.op = Op::scan_inclusive; break;
    case spv::GroupOperation::ExclusiveScan: instruction.op = Op::scan_exclusive; break;
    case spv::GroupOperation::ClusteredReduce: {
      constexpr std::uint64_t widest_subgroup = 64;
      const std::uint64_t lanes = constant(in, 6);
      if (!std::has_single_bit(lanes)) in.fail("the size of a cluster must be a power of two");
      if (lanes == 1) return define(in, values.span());
      instruction.immediate = static_cast<std::uint32_t>(lanes < widest_subgroup ? lanes : 0);
      break;
    }
    default: in.unsupported("partitioned group operations are not supported");
  }
  define_each(in, type, [&](std::uint32_t i) {
    return out_.resize(out_.emit(instruction, {out_.resize(values[i], instruction.type)}), type.scalar);
  });
}

}  // namespace gpuir::spirv::detail
