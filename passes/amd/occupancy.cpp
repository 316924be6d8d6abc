#include "gpuir/passes/amd/occupancy.hpp"

#include <algorithm>
#include <array>

#include "gpuir/object/descriptor_fields.hpp"

namespace gpuir::amd::detail {
namespace {

using object::detail::sgprs_with_init_bug;

constexpr unsigned largest_workgroup = 1024;
constexpr unsigned gcn3_sgpr_file = 800;

constexpr unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

unsigned simds_per_unit(const Target& target) { return target.has(Feature::workgroup_processor) ? 2 : 4; }

unsigned units_of(const Program& program) { return detail::spans_two_units(program) ? 2 : 1; }

unsigned waves_per_workgroup(const Program& program) {
  const auto [x, y, z] = program.kernel.workgroup_size;
  return divide_up(x * y * z == 0 ? largest_workgroup : x * y * z, lane_count(program.wave()));
}

unsigned workgroups_by_lds(const Program& program, unsigned units) {
  const Target& target = program.target();
  unsigned granule = target.generation >= Generation::gfx10_3 ? 1024 : 512;
  if (target.generation == Generation::gfx6) granule = 256;
  if (target.has(Feature::cdna4)) granule = 1280;
  return units * std::max(target.lds_bytes(), 64U * 1024) / (divide_up(program.kernel.lds_bytes, granule) * granule);
}

/// The waves on the fullest SIMD.
unsigned waves_of(const Program& program, unsigned workgroups, unsigned units) {
  return divide_up(workgroups * waves_per_workgroup(program), units * simds_per_unit(program.target()));
}

}  // namespace

bool gains_from_two_units(const Program& program) {
  if (!program.target().has(Feature::workgroup_processor) || program.kernel.lds_bytes == 0) return false;
  const unsigned apart = 2 * workgroups_by_lds(program, 1);
  return waves_of(program, apart, 2) < program.target().waves_per_simd && workgroups_by_lds(program, 2) > apart;
}

RegisterUse register_use(const Program& program) {
  // Without branches: the highest end in each quarter of the register space, of which three are the files.
  constexpr unsigned quarter = reg::vgpr(0).index();
  std::array<unsigned, 4> ends{0, reg::vgpr(0).index(), reg::agpr(0).index()};
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      for (const Operand& slot : instruction->slots()) {
        const unsigned first = slot.has_register() ? slot.reg().index() : reg::count;
        const bool is_special = first - reg::vcc.index() < quarter - reg::vcc.index();
        unsigned& end = ends[is_special ? 3 : first / quarter];
        end = std::max(end, first + slot.dwords());
      }
    }
  }
  return {ends[0], ends[1] - reg::vgpr(0).index(), ends[2] - reg::agpr(0).index()};
}

unsigned vector_file_share(const Program& program, unsigned waves) {
  const Target& target = program.target();
  const unsigned granule = target.vgpr_granule(program.wave());
  return target.vgpr_file(program.wave()) / waves / granule * granule;
}

unsigned vgprs_for_waves(const Program& program, unsigned waves) {
  return std::min(vector_file_share(program, waves), Target::vgpr_count);
}

// Before GFX10 the waves of a SIMD share its SGPRs, and vcc, flat_scratch and xnack_mask come out of each one's share.
unsigned sgprs_for_waves(const Program& program, unsigned waves) {
  const Target& target = program.target();
  if (target.generation >= Generation::gfx10) return target.sgpr_count;
  const bool is_gcn3 = target.generation >= Generation::gfx8;
  const unsigned granule = is_gcn3 ? 16 : 8;
  const unsigned share = target.has(Feature::sgpr_init_bug)
                             ? sgprs_with_init_bug
                             : (is_gcn3 ? gcn3_sgpr_file : 512) / waves / granule * granule;
  return std::min<unsigned>(share - (is_gcn3 ? 6 : 4), is_gcn3 ? target.sgpr_count : target.sgpr_count - 4);
}

unsigned least_waves(const Program& program) { return waves_of(program, 1, units_of(program)); }

unsigned waves_by_vgprs(const Program& program, const RegisterUse& use) {
  const Target& target = program.target();
  const unsigned vgprs = target.has(Feature::unified_accumulators) ? divide_up(use.vgprs, 4) * 4 + use.agprs
                                                                   : std::max(use.vgprs, use.agprs);
  const unsigned granule = target.vgpr_granule(program.wave());
  return target.vgpr_file(program.wave()) / (divide_up(std::max(vgprs, 1U), granule) * granule);
}

unsigned waves_per_simd(const Program& program, const RegisterUse& use) {
  const Target& target = program.target();
  unsigned waves = std::min<unsigned>(target.waves_per_simd, waves_by_vgprs(program, use));
  if (target.has(Feature::sgpr_init_bug)) waves = std::min(waves, gcn3_sgpr_file / sgprs_with_init_bug);
  while (waves > 1 && sgprs_for_waves(program, waves) < use.sgprs) --waves;
  if (program.kernel.lds_bytes != 0) {
    const unsigned units = units_of(program);
    waves = std::min(waves, waves_of(program, workgroups_by_lds(program, units), units));
  }
  return std::max(waves, 1U);
}

}  // namespace gpuir::amd::detail
