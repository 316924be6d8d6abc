// A fragment shader, and its helper lanes.
//
// The wave starts with the lanes of covered pixels. If anything reads a neighbour, it turns on whole quads at once,
// and keeps the mask of the *live* lanes aside. `demote` only takes lanes out of that mask, and the wave ends if none
// is left. So control flow need not know of helpers: each write to memory narrows `exec` for itself, and the exports
// do.
#include <algorithm>
#include <vector>

#include "gpuir/passes/amd/graphics/fragment_exports.hpp"
#include "gpuir/passes/amd/graphics/fragment_inputs.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

constexpr bool is_derivative(Op op) {
  return op == Op::ddx || op == Op::ddy || op == Op::ddx_fine || op == Op::ddy_fine;
}

constexpr bool spans_subgroup(Op op) {
  return op == Op::ballot || op == Op::read_first || op == Op::read_lane || op == Op::reduce ||
         op == Op::scan_inclusive || op == Op::scan_exclusive;
}

class FragmentStage final : public GraphicsStage {
 public:
  explicit FragmentStage(const StageContext& context)
      : s_(context.s),
        function_(s_.function),
        shader_(context.launch.shader),
        control_flow_(context.control_flow),
        images_(context.images),
        inputs_(context),
        outputs_(s_),
        is_early_(function_.size()) {
    describe_controls();
    survey();
    s_.at_entry([&] {
      control_flow_.follow_live_lanes(result(s_.on_masks(mask::move, {s_.exec()})), shader_.kills);
      if (in_whole_quads_) s_.set_exec({s_wqm_b32, s_wqm_b64}, {s_.exec()});
    });
  }

  bool select(ssa::Value value) override {
    const ssa::Instruction& instruction = function_[value];
    if (value.index > masked_end_) leave_masked_construct();
    if (value.index >= quads_end_ && value.index <= last_write_ && in_whole_quads_) drop_helpers();
    if (ssa::has(instruction.op, ssa::trait::control)) meet_marker(value);
    if (is_early_[value.index]) return true;
    switch (instruction.op) {
      case Op::output: outputs_.record(value); return true;
      case Op::demote: demote(instruction.args[0]); return true;
      case Op::is_helper:
        s_.define_mask(value, result(s_.on_masks(mask::invert, {control_flow_.live_lanes()})));
        return true;
      case Op::subgroup_id: s_.define(value, Operand::constant(0)); return true;
      default: return select_derivative(value) || inputs_.select(value);
    }
  }

  Operand writing_lanes() override {
    return in_whole_quads_ || s_.position >= demotes_from_ ? control_flow_.live_lanes() : Operand{};
  }

  void finish() override {
    leave_masked_construct();
    const std::vector<Export> exports = make_fragment_exports(s_, outputs_, shader_);
    if (in_whole_quads_ || shader_.kills) drop_helpers();
    for (const Export& made : exports) emit_export(s_, made);
  }

  void finish_early() override {
    s_.set_exec(mask::move, {s_.no_lanes()});
    emit_export(s_, make_null_export(s_.target(), shader_));
  }

 private:
  static constexpr std::uint32_t nowhere = UINT32_MAX;
  static constexpr unsigned most_early_vgprs = 16;

  void describe_controls() {
    const ssa::FragmentControls& controls = function_.interface.fragment;
    shader_.early_tests = controls.early_tests;
    shader_.post_depth_coverage = controls.post_depth_coverage;
    shader_.per_sample |= controls.per_sample;
    if (controls.depth == ssa::DepthBound::less) shader_.conservative_depth = 1;
    if (controls.depth == ssa::DepthBound::greater) shader_.conservative_depth = 2;
  }

  void survey() {
    std::uint32_t outermost_end = 0;  // of the constructs around the instruction
    std::uint32_t outermost_begin = 0;
    std::uint32_t subgroups_end = 0;
    for (const ssa::Value value : function_.values()) {
      const ssa::Instruction& instruction = function_[value];
      if (value.index >= outermost_end) {
        const bool opens = ssa::has(instruction.op, ssa::trait::control);
        outermost_begin = value.index;
        outermost_end = (opens ? function_[instruction.construct()].end.index : value.index) + 1;
      }
      if (ssa::needs_helpers(instruction) ||
          (inputs_.needs_whole_quads() && FragmentInputs::reads_varying(instruction.op)))
        quads_end_ = outermost_end;
      if (spans_subgroup(instruction.op)) subgroups_end = outermost_end;
      if (instruction.op == Op::demote) demotes_from_ = std::min(demotes_from_, outermost_begin);
      if (writes_memory(instruction)) last_write_ = outermost_begin;
    }
    if (exports_need_whole_quads(s_)) quads_end_ = nowhere;
    in_whole_quads_ = quads_end_ != 0;
    // Under maximal reconvergence, no subgroup operation may see helpers leave.
    quads_end_ = std::max(quads_end_, subgroups_end);
    shader_.kills = demotes_from_ != nowhere;
  }

  void drop_helpers() {
    s_.set_exec(mask::move, {control_flow_.live_lanes()});
    in_whole_quads_ = false;
  }

  void demote(ssa::Value condition) {
    Operand lanes = s_.as_mask(condition);
    if (lanes == s_.all_lanes()) {
      lanes = s_.exec();
    } else if (masked_end_ != nowhere) {
      lanes = result(s_.on_masks(mask::both, {lanes, s_.exec()}));
    }
    const Instruction& left = s_.on_masks(mask::without, {control_flow_.live_lanes(), lanes});
    control_flow_.live_lanes() = result(left);
    control_flow_.exit_if(s_cbranch_scc0, result(left, 1));
  }

  bool select_derivative(ssa::Value value) {
    const Op op = function_[value].op;
    if (!is_derivative(op)) return false;
    const bool is_half = function_.type(value) == ssa::Type::b16;
    const bool is_widened = is_half && !s_.has(v_sub_f16);
    Operand source = s_.word(function_[value].args[0]);
    source = is_widened ? widen(s_, {source}, ssa::Numbers::float_) : s_.in_vgpr(source);
    // A lane's place in its quad has x in bit 0 and y in bit 1.
    const unsigned step = op == Op::ddx || op == Op::ddx_fine ? 1 : 2;
    const unsigned keep = 31 - (op == Op::ddx || op == Op::ddy ? 3 : step);
    const Operand from = swizzle_lanes(s_, source, {keep, 0});
    const Operand to = swizzle_lanes(s_, source, {keep, step});
    const Operand difference = result(s_.valu(is_half && !is_widened ? v_sub_f16 : v_sub_f32, {to, from}));
    s_.define(value, is_widened ? result(s_.valu(v_cvt_f16_f32, {difference})) : difference);
    return true;
  }

  // Lanes first part at the first marker of a masked construct that does not just open a scope.
  void meet_marker(ssa::Value marker) {
    const ssa::Instruction& instruction = function_[marker];
    if (masked_end_ == nowhere) {
      const ssa::Construct& construct = function_[instruction.construct()];
      if (marker != construct.begin || !s_.divergent[marker]) return;
      masked_end_ = construct.end.index;
      have_parted_ = false;
    }
    if (have_parted_ || instruction.op == Op::scope) return;
    have_parted_ = true;
    if (in_whole_quads_) work_ahead(marker);
  }

  // Loads of varyings that need whole quads must come before lanes part. Derivatives are undefined once a quad has
  // parted, but shaders count on those of plain varyings, so their operands are computed here too.
  void work_ahead(ssa::Value marker) {
    unsigned vgprs = 0;
    for (const ssa::Value value : ssa::ValueRange{marker.index + 1, masked_end_}) {
      const ssa::Instruction& instruction = function_[value];
      if (FragmentInputs::reads_varying(instruction.op) && inputs_.needs_whole_quads()) {
        if (!can_select_before(value, marker)) {
          inputs_.load_early(value);
          continue;
        }
        select_early(value, marker);
      }
      const bool samples = ssa::info(instruction.op).attributes == ssa::Attributes::image;
      if (!ssa::needs_helpers(instruction) || (!samples && !is_derivative(instruction.op)) || vgprs >= most_early_vgprs)
        continue;
      const std::span<const ssa::Value> operands = function_.operands(value).subspan(samples ? 2 : 0);
      if (!std::ranges::all_of(operands, [&](ssa::Value operand) { return can_select_before(operand, marker); }))
        continue;
      for (const ssa::Value operand : operands) select_early(operand, marker);
      if (!samples) {
        is_early_[value.index] = select_derivative(value);
        ++vgprs;
        continue;
      }
      const Words address = images_.compute_address_early(value);
      for (std::size_t i = 0; i < address.size(); ++i) {
        if (std::ranges::count(addresses_, address[i]) == 0) vgprs += addresses_.emplace_back(address[i]).dwords();
      }
    }
  }

  bool is_at_hand(ssa::Value value, ssa::Value marker) const { return value < marker || is_early_[value.index]; }

  bool can_select_before(ssa::Value value, ssa::Value marker) const {
    const auto is_plain = [&](ssa::Value plain) {
      return is_at_hand(plain, marker) ||
             (function_[plain].op == Op::system_value && function_.type(plain) != ssa::Type::b1);
    };
    return is_plain(value) || (FragmentInputs::reads_varying(function_[value].op) &&
                               std::ranges::all_of(function_.operands(value), is_plain));
  }

  void select_early(ssa::Value value, ssa::Value marker) {
    if (is_at_hand(value, marker)) return;
    for (const ssa::Value operand : function_.operands(value)) select_early(operand, marker);
    is_early_[value.index] = inputs_.select(value);
  }

  // A use here keeps the addresses in their registers in all lanes, whichever way each took.
  void leave_masked_construct() {
    masked_end_ = nowhere;
    if (addresses_.empty()) return;
    if (control_flow_.is_reachable())
      std::ranges::copy(addresses_, s_.pseudo(p_use, 0, addresses_.size()).operands().begin());
    addresses_.clear();
  }

  Selection& s_;
  const ssa::Function& function_;
  Shader& shader_;
  ControlFlow& control_flow_;
  Images& images_;
  FragmentInputs inputs_;
  Outputs outputs_;

  // Places in the function, outside all constructs.
  std::uint32_t quads_end_ = 0;
  std::uint32_t demotes_from_ = nowhere;
  std::uint32_t last_write_ = 0;
  bool in_whole_quads_ = false;

  std::uint32_t masked_end_ = nowhere;  ///< Of the outermost masked construct that is open.
  bool have_parted_ = false;
  std::vector<bool> is_early_;
  std::vector<Operand> addresses_;
};

}  // namespace

std::unique_ptr<GraphicsStage> make_fragment_stage(const StageContext& context) {
  return std::make_unique<FragmentStage>(context);
}

}  // namespace gpuir::amd::detail
