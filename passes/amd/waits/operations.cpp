#include "gpuir/passes/amd/waits/operations.hpp"

namespace gpuir::amd::detail::flow {
namespace {

WritePath path_of(const Step& step) {
  if (!step.is(is::image)) return WritePath::plain;
  if (step.name().starts_with("image_bvh")) return WritePath::bvh;
  const bool samples = find_operand(*step.instruction, Role::sampler) != nullptr;
  return samples || step.opcode() == Opcode::image_msaa_load ? WritePath::sampler : WritePath::plain;
}

Counter memory_counter(const Step& step, const Target& target) {
  const bool writes_back = step.opcode() == Opcode::global_wb || step.opcode() == Opcode::global_wbinv;
  const bool only_stores = step.is(is::store) && step.result().empty() && !step.is(is::to_lds);
  if (target.has(Feature::store_counter) && (only_stores || writes_back)) return Counter::store;
  if (!target.has(Feature::split_counters)) return Counter::load;
  switch (path_of(step)) {
    case WritePath::sampler: return Counter::sample;
    case WritePath::bvh: return Counter::bvh;
    default: return Counter::load;
  }
}

Queue export_queue(unsigned target) {
  constexpr unsigned first_position = 12;
  constexpr unsigned last_position = 16;
  constexpr unsigned first_parameter = 32;
  if (target >= first_parameter) return Queue::parameter_export;
  return target >= first_position && target <= last_position ? Queue::position_export : Queue::color_export;
}

}  // namespace

Operations::Operations(const Step& step, const Target& target, FlatAddresses flat) {
  if (step.is(is::vmem)) {
    add_vector_memory(step, target, flat);
  } else if (step.is(is::smem) || step.opcode() == Opcode::s_get_barrier_state ||
             step.opcode() == Opcode::s_barrier_signal_isfirst) {
    add({scalar_counter(target), Queue::unordered});
  } else if (step.is(is::gds)) {
    add({Counter::ds, Queue::gds});
    add({Counter::exp, Queue::gds_data, Holds::vector_sources});
  } else if (step.is(is::ds)) {
    if (step.opcode() != Opcode::ds_nop) add({Counter::ds, Queue::lds});
  } else if (step.is(is::ldsdir)) {
    add({Counter::exp, Queue::parameter_load});
  } else if (step.is(is::exp)) {
    add({Counter::exp, export_queue(step.fields().exp.target), Holds::vector_sources});
  } else if (step.opcode() != Opcode::s_ttracedata) {
    add({scalar_counter(target), Queue::message});
  }
}

void Operations::add_vector_memory(const Step& step, const Target& target, FlatAddresses flat) {
  if (step.is(is::invalidation)) return;
  if (may_reach_lds(step, flat)) {
    // Before GFX10, the half of the access that has nothing to do reports at once.
    const bool in_order = target.generation >= Generation::gfx10;
    add({memory_counter(step, target), in_order ? Queue::memory : Queue::unordered});
    add({Counter::ds, in_order ? Queue::lds : Queue::unordered});
    return;
  }
  add({memory_counter(step, target), Queue::memory});
  if (target.generation == Generation::gfx6 && step.is(is::store)) add({Counter::exp, Queue::store_data, Holds::data});
}

WritePath write_path(const Step& step, const Target& target) {
  if (!step.is(is::vmem) || target.has(Feature::split_counters)) return WritePath::none;
  const WritePath path = path_of(step);
  // GFX11.5 may send a point sample down either path.
  return path == WritePath::sampler && target.generation == Generation::gfx11_5 ? WritePath::none : path;
}

}  // namespace gpuir::amd::detail::flow
