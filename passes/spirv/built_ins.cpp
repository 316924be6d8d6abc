// The built-in inputs that take no slot. Each function gives no components for those that are not of its kind.
#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {

Value Translator::system_value(ssa::SystemValue which) {
  const Type type = which == ssa::SystemValue::front_facing ? Type::b1 : Type::b32;
  return out_.emit({.op = Op::system_value, .type = type, .index = static_cast<std::uint32_t>(which)});
}

Components Translator::workgroup_built_in(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  const auto size = out_.function.interface.workgroup_size;
  const auto read = [&](Op op, std::uint32_t axis = 0) {
    return op == Op::local_id && size[axis] == 1 ? out_.word(0)
                                                 : out_.emit({.op = op, .type = Type::b32, .index = axis});
  };
  const auto for_each_axis = [](auto compute) { return Components{{compute(0U), compute(1U), compute(2U)}, 3}; };
  const auto scale_and_add = [&](Value outer, std::uint32_t axis) {
    const Value scaled = out_.op(Op::mul, outer, size[axis]);
    return out_.op(Op::add, scaled, read(Op::local_id, axis));
  };
  switch (which) {
    case LocalInvocationId: return for_each_axis([&](std::uint32_t axis) { return read(Op::local_id, axis); });
    case WorkgroupId: return for_each_axis([&](std::uint32_t axis) { return read(Op::workgroup_id, axis); });
    case NumWorkgroups: return for_each_axis([&](std::uint32_t axis) { return read(Op::workgroup_count, axis); });
    case WorkgroupSize: return for_each_axis([&](std::uint32_t axis) { return out_.word(size[axis]); });
    case GlobalInvocationId:
      return for_each_axis([&](std::uint32_t axis) { return scale_and_add(read(Op::workgroup_id, axis), axis); });
    case LocalInvocationIndex: return {{scale_and_add(scale_and_add(read(Op::local_id, 2), 1), 0)}, 1};
    case SubgroupId: return {{read(Op::subgroup_id)}, 1};
    case NumSubgroups: {
      const Value lanes = read(Op::subgroup_size);
      const Value padded = out_.op(Op::add, lanes, size[0] * size[1] * size[2] - 1);
      return {{out_.op(Op::shr_u, padded, out_.op(Op::find_lsb, lanes))}, 1};
    }
    default: return {};
  }
}

Components Translator::subgroup_built_in(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  const auto lanes = [this] { return out_.emit({.op = Op::subgroup_size, .type = Type::b32}); };
  const auto lanes_outside = [&](Value mask) {
    const Value unused = out_.op(Op::sub, out_.word(64), lanes());
    const Value all = out_.op(Op::shr_u, out_.constant(Type::b64, ~std::uint64_t{0}), unused);
    return out_.op(Op::xor_, all, mask);
  };
  switch (which) {
    case SubgroupSize: return {{lanes()}, 1};
    case SubgroupLocalInvocationId: return {{lane()}, 1};
    case SubgroupEqMask: return ballot_words(out_.op(Op::shl, out_.constant(Type::b64, 1), lane()));
    case SubgroupLtMask: return ballot_words(lanes_below(false));
    case SubgroupLeMask: return ballot_words(lanes_below(true));
    case SubgroupGeMask: return ballot_words(lanes_outside(lanes_below(false)));
    case SubgroupGtMask: return ballot_words(lanes_outside(lanes_below(true)));
    case DeviceIndex: return {{out_.word(0)}, 1};
    default: return {};
  }
}

Components Translator::vertex_built_in(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  using enum ssa::SystemValue;
  switch (which) {
    case VertexIndex: return {{system_value(vertex_index)}, 1};
    case InstanceIndex: return {{system_value(instance_index)}, 1};
    case BaseVertex: return {{system_value(base_vertex)}, 1};
    case BaseInstance: return {{system_value(base_instance)}, 1};
    case DrawIndex: return {{system_value(draw_index)}, 1};
    case ViewIndex: return {{system_value(view_index)}, 1};
    default: return {};
  }
}

Components Translator::fragment_built_in(spv::BuiltIn which, const Place& place) {
  using enum spv::BuiltIn;
  using enum ssa::SystemValue;
  const bool weighs = which == BaryCoordKHR || which == BaryCoordNoPerspKHR;
  out_.function.interface.fragment.per_sample |=
      which == SampleId || which == SamplePosition || (weighs && place.sampling == ssa::Sampling::sample);
  if (weighs) {
    const auto [i, j] = weights(which == BaryCoordKHR ? ssa::Interpolation::smooth : ssa::Interpolation::linear, place);
    return {{out_.op(Op::fsub, out_.op(Op::fsub, out_.real(Type::b32, 1), i), j), i, j}, 3};
  }
  switch (which) {
    case FragCoord:
      return {{system_value(frag_x), system_value(frag_y), system_value(frag_z), system_value(frag_w)}, 4};
    case SamplePosition:
      return {{out_.op(Op::fract, system_value(frag_x)), out_.op(Op::fract, system_value(frag_y))}, 2};
    case FrontFacing: return {{system_value(front_facing)}, 1};
    case SampleId: return {{system_value(sample_id)}, 1};
    case SampleMask: return {{system_value(sample_mask)}, 1};
    case ShadingRateKHR: return {{system_value(shading_rate)}, 1};
    case ViewIndex: return {{system_value(view_index)}, 1};
    default: return {};
  }
}

/// A new variable that holds it, if this stage has it.
std::optional<Pointer> Translator::read_built_in(Words in, spv::BuiltIn which, const Place& place) {
  Components value = subgroup_built_in(which);
  if (value.count == 0 && stage() == ssa::Stage::compute) value = workgroup_built_in(which);
  if (value.count == 0 && stage() == ssa::Stage::vertex) value = vertex_built_in(which);
  if (value.count == 0 && stage() == ssa::Stage::fragment) value = fragment_built_in(which, place);
  if (value.count == 0) return std::nullopt;
  const TypeInfo& type = *module_.entry(in, 2).type->element;
  const Type scalar = out_.type(value[0]);
  if ((type.kind == Kind::array ? type.element->scalar : type.scalar) != scalar || type.scalars != value.count) {
    in.fail("this built-in has {} components of {} bits", value.count, bits(scalar));
  }
  const Pointer variable = new_variable(in, type);
  pool_.insert(pool_.end(), value.span().begin(), value.span().end());
  store(in, variable, pool_size() - value.count);
  return variable;
}

}  // namespace gpuir::spirv::detail
