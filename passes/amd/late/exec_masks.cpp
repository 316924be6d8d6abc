// Shortens the sequences that take lanes out of `exec`.
#include <algorithm>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/peephole.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd::detail::late {
namespace {

using enum Opcode;

bool saves_and_narrows(Opcode opcode) { return opcode == s_and_saveexec_b32 || opcode == s_and_saveexec_b64; }
Opcode without_saving(Opcode opcode) { return opcode == s_and_saveexec_b64 ? s_and_b64 : s_and_b32; }

}  // namespace

// `t = s_and_saveexec m; exec = s_and_not1 t, exec` leaves the lanes that are not in m.
void fuse_inverted_narrowing(Peephole& p) {
  const Instruction& invert = p.here();
  const Operand exec = invert.definition(0);
  if (exec.reg() != reg::exec || !same_registers(invert.operand(1), exec)) return;
  if (p.at == 0 || p.instructions[p.at - 1] == nullptr) return;
  const Instruction& save = *p.instructions[p.at - 1];
  const bool is_wide = invert.opcode == s_and_not1_b64;
  if (save.opcode != (is_wide ? s_and_saveexec_b64 : s_and_saveexec_b32)) return;
  const Operand saved = save.definition(0);
  if (!same_registers(saved, invert.operand(0)) || !is_general(saved)) return;

  const Opcode saving = is_wide ? s_and_not0_saveexec_b64 : s_and_not0_saveexec_b32;
  if (p.is_dead(scalars_of(saved))) {
    p.replace(p.at, invert.opcode, {exec, invert.definition(1), exec, save.operand(0)});
  } else if (exists(saving, p.program.target())) {
    p.replace(p.at, saving, {saved, invert.definition(1), exec, save.operand(0), exec});
  } else {
    return;
  }
  p.remove(p.at - 1);
}

// After `exec = s_mov t`, there is no need to save `exec` in t again. A narrowing can start from t, and the restore
// then goes if no lanes worked in between.
void reuse_saved_lanes(Peephole& p) {
  const Instruction& save = p.here();
  const Operand saved = save.definition(0);
  if (save.operands().back().reg() != reg::exec || !is_general(saved)) return;
  const std::optional<std::size_t> writer = p.last_writer(scalars::exec | scalars_of(saved));
  if (!writer) return;
  const Instruction& restore = *p.instructions[*writer];
  if (restore.opcode != s_mov_b32 && restore.opcode != s_mov_b64) return;
  if (restore.definition(0).reg() != reg::exec || !same_registers(restore.operand(0), saved)) return;
  if (!saves_and_narrows(save.opcode)) return p.remove(p.at);
  p.replace(p.at, without_saving(save.opcode), {save.definition(2), save.definition(1), save.operand(0), saved});
}

void narrow_without_saving(Peephole& p) {
  const Instruction& save = p.here();
  if (!saves_and_narrows(save.opcode) || !is_general(save.definition(0))) return;
  if (!p.is_dead(scalars_of(save.definition(0)))) return;
  p.replace(p.at, without_saving(save.opcode),
            {save.definition(2), save.definition(1), save.operand(0), save.operand(1)});
}

// `m = v_cmp ...; exec = s_and m, exec` is `v_cmpx`, and `s_and_not1 exec, m` is that of the opposite compare. Before
// GFX10.3 the hazards cost what this saves.
void narrow_by_compare(Peephole& p) {
  const Instruction& narrow = p.here();
  const Operand exec = narrow.definition(0);
  if (exec.reg() != reg::exec || narrow.definition_count != 2 || !p.program.target().has(Feature::rdna2)) return;
  const bool is_inverted = narrow.opcode == s_and_not1_b32 || narrow.opcode == s_and_not1_b64;
  if (!same_registers(narrow.operand(is_inverted ? 0 : 1), exec)) return;
  const Operand chosen = narrow.operand(is_inverted ? 1 : 0);
  const Scalars mask = scalars_of(chosen);
  const std::optional<std::size_t> writer = p.last_writer(mask | scalars::exec);
  if (!writer || !p.is_dead(mask | scalars::scc) || (p.accesses[*writer].writes & scalars::exec) != 0) return;
  const Instruction& compare = *p.instructions[*writer];
  const bool is_plain = compare.form == Form::base || compare.form == Form::vop3;
  if (info(compare.opcode).format != Format::vopc || !is_plain) return;
  if (!same_registers(compare.definition(0), chosen)) return;
  if ((p.between(*writer, p.at).reads & (mask | scalars::exec)) != 0) return;
  const std::optional<Opcode> narrowing = narrowing_compare(compare.opcode, is_inverted);
  if (!narrowing) return;

  Instruction* const fused = p.program.make(*narrowing, 2, 2);
  fused->origin = compare.origin;
  fused->fields = compare.fields;
  fused->definition(1) = exec;
  std::ranges::copy(compare.operands(), fused->operands().begin());
  if (!find_form(*fused, p.program)) return;
  p.replace(*writer, fused);
  p.remove(p.at);
}

}  // namespace gpuir::amd::detail::late
