#include "gpuir/passes/amd/check/check.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/passes/amd/check/recover_graph.hpp"
#include "gpuir/passes/amd/hazards/plan_cures.hpp"
#include "gpuir/passes/amd/waits/plan_waits.hpp"

namespace gpuir::amd::detail::flow {
namespace {

/// Maps addresses to what the user sees: the lines of a text, or the routines of an object.
class Places {
 public:
  Places(std::span<const Routine> routines, const object::Assembly* assembly)
      : routines_(routines), assembly_(assembly) {
    if (assembly == nullptr) return;
    for (const object::InstructionPlace& place : assembly->instructions) {
      statements_.push_back({{place.section, place.offset}, static_cast<std::uint32_t>(statements_.size())});
    }
    std::sort(statements_.begin(), statements_.end());
  }

  bool is_text() const { return assembly_ != nullptr; }

  /// The index of the text's instruction at an address, unless a data directive wrote those bytes.
  std::optional<std::uint32_t> statement(Address address) const {
    const Statement* const found = last_statement_to(address);
    return found != nullptr && found->first == address ? std::optional{found->second} : std::nullopt;
  }

  /// Whether the text has an instruction from `first` up to `end`.
  bool has_statement_between(Address first, Address end) const {
    const auto found = std::lower_bound(statements_.begin(), statements_.end(), Statement{first, 0});
    return found != statements_.end() && found->first < end;
  }

  Location location(Address address) const {
    if (!is_text()) return Location::at_byte(address.offset);
    const Statement* const found = last_statement_to(address);
    if (found == nullptr) return Location::in_text(1, 1);
    return Location::in_text(assembly_->instructions[found->second].line,
                             assembly_->instructions[found->second].column);
  }

  std::string describe(Address address) const {
    if (is_text())
      return fmt::format("{}line {}", statement(address) ? "" : "a data word after ", location(address).line);
    const auto starts_before = [&](const Routine& routine) { return routine.start <= address; };
    const Routine& routine = *(std::partition_point(routines_.begin(), routines_.end(), starts_before) - 1);
    if (routine.name.empty()) return fmt::format("byte {}", address.offset);
    return fmt::format("{}+{:#x}", routine.name, address.offset - routine.start.offset);
  }

 private:
  using Statement = std::pair<Address, std::uint32_t>;

  const Statement* last_statement_to(Address address) const {
    const auto next = std::upper_bound(statements_.begin(), statements_.end(), Statement{address, UINT32_MAX});
    return next != statements_.begin() ? &*(next - 1) : nullptr;
  }

  std::span<const Routine> routines_;
  const object::Assembly* assembly_;
  std::vector<Statement> statements_;
};

/// What a text writes as instructions is code, even after the stated end of a routine.
void extend_over_statements(std::vector<Routine>& routines, const Places& places) {
  for (auto routine = routines.begin(); routine != routines.end(); ++routine) {
    const auto [section, offset] = routine->start;
    const Address next = routine + 1 != routines.end() ? (routine + 1)->start : Address{section + 1, 0};
    if (places.has_statement_between({section, offset + routine->size}, std::min(next, Address{section + 1, 0}))) {
      routine->size = 0;
    }
  }
}

using PlacedFindings = std::vector<std::pair<Address, Finding>>;

/// Runs the analyses on the code of one wave size, each on the code as the one before has cured it.
class Analysis {
 public:
  Analysis(const object::CodeObject& object, WaveSize wave, const Places& places, const CheckOptions& options)
      : object_(object), places_(places), options_(options), program_(*object.target, wave), graph_(program_) {}
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  Status load(std::span<const Routine> routines) {
    Errors errors;
    for (DeadEnd& end : recover_graph(object_, routines, graph_, addresses_)) {
      errors.push_back({end.code, std::move(end.message), places_.location(end.address)});
    }
    for (const Step& step : graph_.steps) originals_.push_back(step.instruction);
    return errors;
  }

  void find(PlacedFindings& findings) {
    findings_ = &findings;
    cure();
  }

  Status fix(std::vector<object::Edit>& edits) {
    cure();
    for (auto step = graph_.steps.begin(); step != graph_.steps.end();) {
      const std::uint32_t origin = step->instruction->origin;
      object::Edit edit{.remove = true};
      for (; step != graph_.steps.end() && step->instruction->origin == origin; ++step) {
        if (step->instruction == originals_[origin]) {
          edit.remove = false;
          continue;
        }
        const Encoded encoded = object::encode(*step->instruction, graph_.target());
        if (!encoded) return Error{ErrorCode::internal, "cannot encode a cure: " + to_string(encoded.fault)};
        edit.words.insert(edit.words.end(), encoded.words().begin(), encoded.words().end());
      }
      if (edit.words.empty()) continue;
      const std::optional<std::uint32_t> statement = places_.statement(addresses_[origin]);
      if (!statement) {
        return Error{ErrorCode::unsupported,
                     fmt::format("cannot put a cure before `{}`, which is written as data; write it as an instruction",
                                 text(*originals_[origin])),
                     places_.location(addresses_[origin])};
      }
      edit.instruction = *statement;
      edits.push_back(std::move(edit));
    }
    return {};
  }

 private:
  void cure() {
    const bool reports = findings_ != nullptr;
    const bool is_generic = options_.generic_flat || graph_.target().has(Feature::global);
    const FlatAddresses flat = is_generic ? FlatAddresses::generic : FlatAddresses::probably_global;
    const bool xnack = object_.xnack != object::Setting::off;
    carry_out(plan_rewrites(graph_));
    carry_out(plan_waits(graph_, {.flat = flat, .indexing_reaches_all = !reports, .record_faults = reports}));
    carry_out(plan_cures(graph_, {.xnack = xnack, .cautious = false, .record_faults = reports}));
  }

  void carry_out(const Plan& plan) {
    if (findings_ != nullptr) report(plan);
    graph_.apply(plan.edits);
  }

  /// Of the faults of one name at one instruction, the one with the nearest first instruction stands for all.
  void report(const Plan& plan) {
    const auto distance = [](const Fault& fault) {
      return fault.first == no_step ? no_step : fault.second - fault.first - 1;
    };
    std::vector<Fault> kept;
    for (auto fault = plan.faults.begin(); fault != plan.faults.end();) {
      kept.clear();
      const auto place = [](const Fault& f) { return std::min(f.cured_at, f.second); };
      for (const std::uint32_t step = place(*fault); fault != plan.faults.end() && place(*fault) == step; ++fault) {
        const auto is_alike = [&](const Fault& other) {
          return other.second == fault->second && other.name == fault->name;
        };
        const auto alike = std::find_if(kept.begin(), kept.end(), is_alike);
        if (alike == kept.end()) {
          kept.push_back(*fault);
        } else if (distance(*fault) < distance(*alike)) {
          *alike = *fault;
        }
      }
      for (const Fault& each : kept) report(each, plan.edits);
    }
  }

  void report(const Fault& fault, std::span<const Edit> edits) {
    Finding finding{.name = std::string{fault.name},
                    .second = culprit(fault.second),
                    .first = fault.first != no_step ? std::optional{culprit(fault.first)} : std::nullopt,
                    .problem = std::string{fault.problem},
                    .cure = describe_cure(fault, edits),
                    .source = std::string{fault.source}};
    findings_->emplace_back(address(fault.second), std::move(finding));
  }

  std::string describe_cure(const Fault& fault, std::span<const Edit> edits) const {
    if (!fault.advice.empty()) return std::string{fault.advice};
    std::string change;
    std::string insertions;
    bool replaces = false;
    auto edit =
        std::partition_point(edits.begin(), edits.end(), [&](const Edit& e) { return e.step + 1 < fault.cured_at; });
    for (; edit != edits.end() && edit->step <= fault.cured_at; ++edit) {
      const Step& step = graph_.steps[edit->step];
      if (edit->step < fault.cured_at) {
        if (!edit->replaces || !step.is(is::counter_wait)) continue;
        change = fmt::format("change the wait at {} to `{}`", places_.describe(address(edit->step)),
                             text(*edit->instruction));
      } else if (!edit->replaces || !step.is(is::clause)) {
        insertions += (insertions.empty() ? "" : "; ") + text(*edit->instruction);
        replaces |= edit->replaces;
      }
    }
    if (insertions.empty()) return change;
    if (!change.empty()) change += " and ";
    if (replaces) return fmt::format("{}replace it with `{}`", change, insertions);
    if (fault.cured_at == fault.second) return fmt::format("{}insert `{}` before it", change, insertions);
    return fmt::format("{}insert `{}` before the s_clause at {}", change, insertions,
                       places_.describe(address(fault.cured_at)));
  }

  std::uint32_t origin(std::uint32_t step) const { return graph_.steps[step].instruction->origin; }
  Address address(std::uint32_t step) const { return addresses_[origin(step)]; }
  std::string text(const Instruction& instruction) const { return object::to_string(instruction, graph_.target()); }

  Culprit culprit(std::uint32_t step) const {
    return {places_.location(address(step)), places_.describe(address(step)), text(*originals_[origin(step)])};
  }

  const object::CodeObject& object_;
  const Places& places_;
  CheckOptions options_;
  Program program_;
  Graph graph_;
  std::vector<Address> addresses_;
  std::vector<const Instruction*> originals_;
  PlacedFindings* findings_ = nullptr;
};

/// Calls `use` with an analysis for each wave size that the code has.
template <class Use>
Status analyse(const object::CodeObject& object, const object::Assembly* assembly, const CheckOptions& options,
               Use use) {
  if (object.target == nullptr) return Error{ErrorCode::malformed, "the object names no target"};
  const std::optional<WaveSize> usual_wave = assembly != nullptr ? assembly->wave : options.wave;
  if (usual_wave && !object.target->supports(*usual_wave)) {
    return Error{ErrorCode::unsupported, fmt::format("{} has no wave32", object.target->name)};
  }
  auto routines = find_routines(object, usual_wave);
  if (!routines) return routines.errors();
  const Places places{*routines, assembly};
  extend_over_statements(*routines, places);
  for (const WaveSize wave : {wave32, wave64}) {
    if (std::none_of(routines->begin(), routines->end(), [&](const Routine& r) { return r.wave == wave; })) continue;
    Analysis analysis{object, wave, places, options};
    if (Status loaded = analysis.load(*routines); !loaded) return loaded;
    if (Status used = use(analysis); !used) return used;
  }
  return {};
}

Result<std::vector<Finding>> find(const object::CodeObject& object, const object::Assembly* assembly,
                                  const CheckOptions& options) {
  PlacedFindings placed;
  const Status status = analyse(object, assembly, options, [&](Analysis& analysis) {
    analysis.find(placed);
    return Status{};
  });
  if (!status) return status.errors();
  std::vector<std::pair<Address, std::uint32_t>> order;
  order.reserve(placed.size());
  for (std::uint32_t i = 0; i < placed.size(); ++i) order.emplace_back(placed[i].first, i);
  std::sort(order.begin(), order.end());
  std::vector<Finding> findings;
  findings.reserve(placed.size());
  for (const auto& [address, index] : order) findings.push_back(std::move(placed[index].second));
  return findings;
}

Result<std::vector<object::Edit>> plan_edits(const object::Assembly& assembly, const CheckOptions& options) {
  std::vector<object::Edit> edits;
  const Status status =
      analyse(assembly.object, &assembly, options, [&](Analysis& analysis) { return analysis.fix(edits); });
  if (!status) return status.errors();
  std::sort(edits.begin(), edits.end(), [](const auto& a, const auto& b) { return a.instruction < b.instruction; });
  // A function in an object with both wave sizes is seen twice.
  const auto same_statement = [](const auto& a, const auto& b) { return a.instruction == b.instruction; };
  edits.erase(std::unique(edits.begin(), edits.end(), same_statement), edits.end());
  return edits;
}

}  // namespace
}  // namespace gpuir::amd::detail::flow

namespace gpuir::amd {

Error to_error(const Finding& finding) {
  std::string message = fmt::format("`{}`", finding.second.text);
  if (finding.second.location.line == 0) message += " at " + finding.second.place;
  message += ' ' + finding.problem;
  if (finding.first) message += fmt::format(": `{}` at {}", finding.first->text, finding.first->place);
  message += fmt::format("; {} [{}]", finding.cure, finding.name);
  return {ErrorCode::illegal, std::move(message), finding.second.location};
}

Result<std::vector<Finding>> check(const object::CodeObject& object, const CheckOptions& options) {
  return detail::flow::find(object, nullptr, options);
}

Result<std::vector<Finding>> check(const object::Assembly& assembly, const CheckOptions& options) {
  return detail::flow::find(assembly.object, &assembly, options);
}

Result<object::Assembly> assemble_and_fix(std::string_view text, const object::AssembleOptions& assemble_options,
                                          const CheckOptions& options) {
  if (!assemble_options.edits.empty()) return Error{ErrorCode::unsupported, "cannot fix a text and edit it at once"};
  auto assembly = object::assemble(text, assemble_options);
  if (!assembly) return assembly;
  auto findings = check(*assembly, options);
  if (!findings) return findings.errors();
  if (findings->empty()) return assembly;

  const auto edits = detail::flow::plan_edits(*assembly, options);
  if (!edits) return edits.errors();
  object::AssembleOptions edited = assemble_options;
  edited.edits = *edits;
  assembly = object::assemble(text, edited);
  if (!assembly) return assembly;

  findings = check(*assembly, options);
  if (!findings) return findings.errors();
  if (findings->empty()) return assembly;
  Errors errors;
  for (const Finding& finding : *findings) {
    Error& error = errors.emplace_back(to_error(finding));
    error.message.insert(0, "no wait or nop can fix this: ");
  }
  return errors;
}

}  // namespace gpuir::amd
