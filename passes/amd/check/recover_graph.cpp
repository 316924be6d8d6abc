#include "gpuir/passes/amd/check/recover_graph.hpp"

#include <algorithm>
#include <bitset>
#include <cstring>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/shader.hpp"

// Calls and returns are edges like any other, so what is outstanding in a caller reaches its callee and comes back.
// Where a target is not known, the edge goes through a hub to every place that it could be. Code outside the object is
// covered by LLVM's calling convention: a function waits for everything on entry and before it returns.
namespace gpuir::amd::detail::flow {
namespace {

/// Follows `s_getpc_b64` and the additions that make a code address of it, within straight-line code.
class AddressTracker {
 public:
  explicit AddressTracker(const object::CodeObject& object) : object_(object), relocations_(object.relocations) {
    std::sort(relocations_.begin(), relocations_.end(), [](auto& a, auto& b) { return place(a) < place(b); });
  }

  struct Known {
    Span pair;
    Address address;
    bool is_external = false;
  };

  void forget() { known_.clear(); }

  const Known* find(Span pair) const {
    const auto known = std::find_if(known_.begin(), known_.end(), [&](const Known& k) { return k.pair == pair; });
    return known != known_.end() ? &*known : nullptr;
  }

  void step(const Step& step, Address address) {
    for (Known& known : known_) {
      if (step.writes(known.pair) && !adjust(known, step, address)) known.pair = {};
    }
    if (step.opcode() == Opcode::s_getpc_b64) known_.push_back({step.result(), {address.section, address.offset + 4}});
    std::erase_if(known_, [](const Known& known) { return known.pair.empty(); });
  }

 private:
  static Address place(const object::Relocation& relocation) { return {relocation.section, relocation.offset}; }

  /// Whether the step leaves a code address in the pair. Code is small, so the high half only takes the carry.
  bool adjust(Known& known, const Step& step, Address address) const {
    const Instruction& instruction = *step.instruction;
    if (instruction.operand_count == 0 || Span::of(instruction.operand(0)) != step.result()) return false;
    const bool is_high = step.result().end == known.pair.end;
    if (step.opcode() == Opcode::s_sext_i32_i16) return is_high;
    if (instruction.operand_count < 2 || !instruction.operand(1).is_constant()) return false;
    if (is_high) return step.opcode() == Opcode::s_addc_u32 || step.opcode() == Opcode::s_subb_u32;
    if (step.opcode() != Opcode::s_add_u32 && step.opcode() != Opcode::s_sub_u32) return false;

    const Address literal{address.section, address.offset + 4};
    const auto relocation = std::partition_point(relocations_.begin(), relocations_.end(),
                                                 [&](const auto& other) { return place(other) < literal; });
    if (relocation == relocations_.end() || place(*relocation) != literal) {
      const std::uint32_t distance = instruction.operand(1).bits();
      known.address.offset += step.opcode() == Opcode::s_add_u32 ? distance : 0 - distance;
      return true;
    }
    if (relocation->type != object::RelocationType::rel32_lo || relocation->symbol >= object_.symbols.size())
      return false;
    const object::Symbol& symbol = object_.symbols[relocation->symbol];
    const std::uint64_t destination = symbol.value + static_cast<std::uint64_t>(relocation->addend);
    known.is_external = symbol.section >= object_.sections.size();
    known.address = {symbol.section, known.address.offset + static_cast<std::uint32_t>(destination) - literal.offset};
    return true;
  }

  const object::CodeObject& object_;
  std::vector<object::Relocation> relocations_;
  std::vector<Known> known_;
};

const Operand* branch_distance(const Step& step) {
  return step.is(is::branch) ? find_operand(*step.instruction, Role::target) : nullptr;
}

bool is_indirect(const Step& step) { return step.is(is::branch) && branch_distance(step) == nullptr; }
Span jump_address(const Step& step) { return Span::of(step.instruction->operand(0)); }

bool falls_through(const Step& step) {
  if (step.is(is::branch)) return step.is(is::call) || info(step.opcode()).has(flag::conditional);
  return !step.is(is::ends_program) && step.opcode() != Opcode::s_code_end;
}

class GraphRecovery {
 public:
  GraphRecovery(const object::CodeObject& object, std::span<const Routine> routines, Graph& graph,
                std::vector<Address>& addresses)
      : object_(object), routines_(routines), graph_(graph), addresses_(addresses) {}

  std::vector<DeadEnd> run() {
    decode();
    find_direct_targets();
    find_computed_targets();
    find_open_functions();
    make_nodes();
    find_dead_ends();
    link_nodes();
    return std::move(dead_ends_);
  }

 private:
  /// What is known of a step beside its instruction.
  struct Facts {
    std::uint32_t routine = 0;
    std::uint32_t size = 0;
    std::uint32_t target = no_step;
    std::uint32_t node = 0;
    bool starts_node = false;
    bool is_external = false;  ///< Whether its target is an undefined symbol.
    CodecFault fault_after{};  ///< Why the word after it is no instruction.
  };

  void fail(Address address, std::string message, ErrorCode code = ErrorCode::malformed) {
    dead_ends_.push_back({address, code, std::move(message)});
  }

  void decode() {
    const object::InstructionDecoder decoder{graph_.target(), graph_.program->wave()};
    std::vector<std::uint32_t> words;
    for (std::uint32_t r = 0; r < routines_.size(); ++r) {
      const Routine& routine = routines_[r];
      if (routine.is_kernel && routine.wave != graph_.program->wave()) continue;
      const object::Bytes& bytes = object_.sections[routine.start.section].bytes;
      const bool is_last = r + 1 == routines_.size() || routines_[r + 1].start.section != routine.start.section;
      std::size_t size = (is_last ? bytes.size() : routines_[r + 1].start.offset) - routine.start.offset;
      if (routine.size != 0) size = std::min<std::size_t>(size, routine.size);
      words.resize(size / 4);
      if (!words.empty()) std::memcpy(words.data(), bytes.data() + routine.start.offset, words.size() * 4);
      decode_routine(decoder, r, words);
    }
  }

  void decode_routine(const object::InstructionDecoder& decoder, std::uint32_t routine,
                      std::span<const std::uint32_t> words) {
    const Address start = routines_[routine].start;
    bool follows_code = false;
    for (std::uint32_t word = 0; word < words.size();) {
      const Decoded decoded = decoder.decode(words.subspan(word));
      const Address address{start.section, start.offset + 4 * word};
      if (decoded) {
        Instruction* const instruction = graph_.program->clone(decoded.instruction);
        instruction->origin = step_count();
        graph_.add_step(*instruction);
        addresses_.push_back(address);
        facts_.push_back({.routine = routine, .size = 4U * decoded.size, .starts_node = !follows_code});
      } else if (follows_code) {
        facts_.back().fault_after = decoded.fault;
      } else if (word == 0) {
        fail(address, "the code starts with a word that is no instruction: " + to_string(decoded.fault));
      }
      follows_code = static_cast<bool>(decoded);
      word += decoded.size;
    }
  }

  std::uint32_t step_count() const { return static_cast<std::uint32_t>(facts_.size()); }
  Address end_of(std::uint32_t step) const {
    return {addresses_[step].section, addresses_[step].offset + facts_[step].size};
  }
  const Routine& routine_of(std::uint32_t step) const { return routines_[facts_[step].routine]; }
  bool starts_routine(std::uint32_t step) const { return addresses_[step] == routine_of(step).start; }

  bool runs_into_next(std::uint32_t step) const {
    if (!falls_through(graph_.steps[step]) || step + 1 == step_count() || addresses_[step + 1] != end_of(step))
      return false;
    return !starts_routine(step + 1) || !routine_of(step + 1).is_kernel;
  }

  /// A target that is no instruction stays unknown.
  void set_target(std::uint32_t step, Address address) {
    const auto found = std::lower_bound(addresses_.begin(), addresses_.end(), address);
    if (found == addresses_.end() || *found != address) return;
    facts_[step].target = static_cast<std::uint32_t>(found - addresses_.begin());
    facts_[facts_[step].target].starts_node = true;
  }

  void find_direct_targets() {
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Step& step = graph_.steps[i];
      if ((step.is(is::branch) || !falls_through(step)) && i + 1 < step_count()) facts_[i + 1].starts_node = true;
      if (const Operand* const distance = branch_distance(step)) {
        const auto bytes = static_cast<std::uint32_t>(4 * static_cast<std::int16_t>(distance->bits()));
        set_target(i, {addresses_[i].section, end_of(i).offset + bytes});
      }
    }
  }

  void find_computed_targets() {
    AddressTracker tracker{object_};
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Step& step = graph_.steps[i];
      if (facts_[i].starts_node) tracker.forget();
      if (step.is(is::call) && !step.result().empty()) link_registers_.set(step.result().first_register());
      if (const auto* const known = is_indirect(step) ? tracker.find(jump_address(step)) : nullptr) {
        facts_[i].is_external = known->is_external;
        if (!known->is_external) set_target(i, known->address);
      }
      tracker.step(step, addresses_[i]);
    }
  }

  /// Finds the functions that unknown code may call, and that so must keep the calling convention. What never returns
  /// is a shader without a descriptor.
  void find_open_functions() {
    std::vector<bool> returns(routines_.size());
    std::vector<bool> is_used(routines_.size());
    std::vector<std::vector<std::uint32_t>> jumps(routines_.size());
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Facts& facts = facts_[i];
      const bool is_known = facts.target != no_step;
      const bool changes_routine = is_known && facts_[facts.target].routine != facts.routine;
      if (changes_routine) is_used[facts_[facts.target].routine] = true;
      if (graph_.steps[i].is(is::call)) continue;
      if (changes_routine) jumps[facts.routine].push_back(facts_[facts.target].routine);
      if (changes_routine || (!is_known && is_indirect(graph_.steps[i]))) returns[facts.routine] = true;
    }
    is_open_.resize(routines_.size());
    std::vector<std::uint32_t> opened;
    for (std::uint32_t r = 0; r < routines_.size(); ++r) {
      const Routine& routine = routines_[r];
      const bool is_function = !routine.is_kernel && !routine.name.empty() && returns[r];
      if (is_function && (routine.is_exported || !is_used[r])) opened.push_back(r);
    }
    // What an open function jumps to returns to unknown code too.
    while (!opened.empty()) {
      const std::uint32_t r = opened.back();
      opened.pop_back();
      if (is_open_[r] || routines_[r].is_kernel) continue;
      is_open_[r] = true;
      opened.insert(opened.end(), jumps[r].begin(), jumps[r].end());
    }
  }

  void make_nodes() {
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      if (facts_[i].starts_node) {
        const Entry entry = is_open_[facts_[i].routine] ? Entry::function : Entry::program;
        graph_.nodes.push_back({i, i, starts_routine(i) ? entry : Entry::none});
      }
      facts_[i].node = static_cast<std::uint32_t>(graph_.nodes.size() - 1);
      ++graph_.nodes.back().end;
    }
  }

  /// Data may lie among the code, but no path from an entry may run into it.
  void find_dead_ends() {
    std::vector<bool> reached(graph_.nodes.size());
    std::vector<std::uint32_t> stack;
    const auto reach = [&](std::uint32_t step) {
      const std::uint32_t node = facts_[step].node;
      if (!reached[node]) stack.push_back(node);
      reached[node] = true;
    };
    for (const Node& node : graph_.nodes) {
      if (node.entry != Entry::none) reach(node.begin);
    }
    std::reverse(stack.begin(), stack.end());
    while (!stack.empty()) {
      const std::uint32_t last = graph_.nodes[stack.back()].end - 1;
      stack.pop_back();
      const Step& step = graph_.steps[last];
      if (step.opcode() == Opcode::s_cbranch_g_fork || step.opcode() == Opcode::s_cbranch_i_fork ||
          step.opcode() == Opcode::s_cbranch_join) {
        fail(addresses_[last], "cannot follow the control flow of " + std::string{step.name()}, ErrorCode::unsupported);
      } else if (facts_[last].target != no_step) {
        reach(facts_[last].target);
      } else if (branch_distance(step) != nullptr) {
        fail(addresses_[last], "the target of " + std::string{step.name()} + " is not the start of an instruction");
      }
      if (runs_into_next(last)) reach(last + 1);
      if (falls_through(step) && facts_[last].fault_after) {
        fail(end_of(last), "the code runs into a word that is no instruction: " + to_string(facts_[last].fault_after));
      }
    }
  }

  // The hubs are empty nodes after the others.
  std::uint32_t call_hub() const { return static_cast<std::uint32_t>(graph_.nodes.size()); }
  std::uint32_t any_return_hub() const { return call_hub() + 1; }
  std::uint32_t return_hub(std::uint32_t step) const { return call_hub() + 2 + facts_[step].routine; }

  void link_nodes() {
    const std::uint32_t count = call_hub();
    std::vector<bool> is_entered(count);
    const auto link = [&](std::uint32_t from, std::uint32_t to_step) {
      graph_.edges.push_back({from, facts_[to_step].node});
      is_entered[facts_[to_step].node] = true;
    };
    // A routine that another jumps into returns in its place.
    const auto jump = [&](std::uint32_t from_step, std::uint32_t to_step) {
      link(facts_[from_step].node, to_step);
      if (return_hub(to_step) != return_hub(from_step)) {
        graph_.edges.push_back({return_hub(to_step), return_hub(from_step)});
      }
    };
    for (const Node& node : graph_.nodes) {
      const std::uint32_t last = node.end - 1;
      const std::uint32_t target = facts_[last].target;
      if (graph_.steps[last].is(is::call)) {
        if (target != no_step) link(facts_[last].node, target);
        if (runs_into_next(last)) link(target != no_step ? return_hub(target) : any_return_hub(), last + 1);
      } else {
        if (target != no_step) jump(last, target);
        if (runs_into_next(last)) jump(last, last + 1);
      }
      if (target == no_step && is_indirect(graph_.steps[last])) link_unknown_target(last);
    }
    for (std::uint32_t node = 0; node < count; ++node) {
      const std::uint32_t first = graph_.nodes[node].begin;
      const Routine& routine = routine_of(first);
      const bool could_be_called =
          starts_routine(first) ? !routine.is_kernel && !routine.name.empty() : !is_entered[node];
      if (could_be_called) graph_.edges.push_back({call_hub(), node});
    }
    graph_.nodes.insert(graph_.nodes.end(), 2 + routines_.size(), {step_count(), step_count()});
  }

  void link_unknown_target(std::uint32_t index) {
    Step& step = graph_.steps[index];
    const Facts& facts = facts_[index];
    if (step.is(is::call) || facts.is_external) {
      graph_.mark(step, is::calls_out);
      if (!facts.is_external) graph_.edges.push_back({facts.node, call_hub()});
      return;
    }
    const bool is_return = link_registers_[jump_address(step).first_register()];
    if (!is_return || is_open_[facts.routine]) graph_.mark(step, is::returns_out);
    graph_.edges.push_back({facts.node, return_hub(index)});
    graph_.edges.push_back({facts.node, any_return_hub()});
    if (!is_return && !is_open_[facts.routine]) graph_.edges.push_back({facts.node, call_hub()});
  }

  const object::CodeObject& object_;
  std::span<const Routine> routines_;
  Graph& graph_;
  std::vector<Address>& addresses_;
  std::vector<Facts> facts_;
  std::bitset<reg::count> link_registers_;  // Where calls leave their return address.
  std::vector<bool> is_open_;               // For each routine.
  std::vector<DeadEnd> dead_ends_;
};

}  // namespace

Result<std::vector<Routine>> find_routines(const object::CodeObject& object, std::optional<WaveSize> wave) {
  const auto kernels = object::find_kernels(object);
  if (!kernels) return kernels.errors();
  const auto shader = object::find_shader(object);
  if (!shader) return shader.errors();
  if (*shader) wave = (*shader)->wave;
  const WaveSize usual =
      wave.value_or(kernels->empty() ? object.target->default_wave() : kernels->front().descriptor.wave());
  const auto holds_code = [&](std::uint32_t section, std::uint64_t offset) {
    return section < object.sections.size() && object.sections[section].kind == object::SectionKind::code &&
           offset < object.sections[section].bytes.size();
  };

  // Of several that start at one address, the first added stays.
  std::vector<Routine> routines;
  for (const object::Kernel& kernel : *kernels) {
    if (!holds_code(kernel.section, kernel.offset)) continue;
    const WaveSize own = object.target->supports(wave32) ? kernel.descriptor.wave() : wave64;
    routines.push_back({{kernel.section, kernel.offset}, kernel.code_size, kernel.name, true, true, own});
  }
  for (const object::Symbol& symbol : object.symbols) {
    if (symbol.type != object::SymbolType::function || !holds_code(symbol.section, symbol.value)) continue;
    routines.push_back({.start = {symbol.section, static_cast<std::uint32_t>(symbol.value)},
                        .size = static_cast<std::uint32_t>(std::min<std::uint64_t>(symbol.size, UINT32_MAX)),
                        .name = symbol.name,
                        .is_kernel = *shader && symbol.name == (*shader)->name,
                        .is_exported = symbol.binding != object::Binding::local,
                        .wave = usual});
  }
  for (std::uint32_t section = 0; section < object.sections.size(); ++section) {
    if (holds_code(section, 0)) routines.push_back({.start = {section, 0}, .wave = usual});
  }
  std::stable_sort(routines.begin(), routines.end(),
                   [](const Routine& a, const Routine& b) { return a.start < b.start; });
  const auto same_start = [](const Routine& a, const Routine& b) { return a.start == b.start; };
  routines.erase(std::unique(routines.begin(), routines.end(), same_start), routines.end());
  return routines;
}

std::vector<DeadEnd> recover_graph(const object::CodeObject& object, std::span<const Routine> routines, Graph& graph,
                                   std::vector<Address>& addresses) {
  return GraphRecovery{object, routines, graph, addresses}.run();
}

}  // namespace gpuir::amd::detail::flow
