#include "gpuir/passes/machine/allocation/register_state.hpp"

#include <algorithm>

namespace gpuir::machine::detail {

RegisterState::RegisterState(const PerFile<Bank>& banks, std::optional<RegisterFile> divisible, std::size_t value_count,
                             Affinities& affinities)
    : banks_(banks),
      divisible_(divisible),
      shift_(divisible ? 0 : 2),
      per_dword_(divisible ? 4 : 1),
      affinities_(affinities),
      homes_(value_count),
      owners_(register_count * per_dword_) {}

void RegisterState::clear() {
  const std::size_t words = register_count * per_dword_ / 64;
  std::fill_n(occupied_.words.begin(), words, 0);
  std::fill_n(planned_.words.begin(), words, 0);
}

[[gnu::always_inline]] inline void RegisterState::put(Value value, Home home) {
  homes_[value.id.index] = home;
  const Units own = units(home.reg, value.register_class);
  owners_[own.first] = value;
  if (own.count == 1) return occupied_.add({own.first, 1});
  occupied_.add(own);
  for (unsigned i = own.first + 1; i < own.end(); ++i) owners_[i] = value;
}

void RegisterState::put(Value value, Register reg) {
  put(value, {reg, banks_[value.register_class.file].admits(reg, value.register_class.dwords())});
}

void RegisterState::restore(std::span<const Value> values, std::span<const Home> homes) {
  for (std::size_t i = 0; i < values.size(); ++i) put(values[i], homes[i]);
}

bool RegisterState::try_put(Value value, Register reg) {
  const bool is_admitted = banks_[value.register_class.file].admits(reg, value.register_class.dwords());
  if (!is_admitted || !is_free(units(reg, value.register_class), resident)) return false;
  define({value, reg});
  return true;
}

bool RegisterState::assign(Pseudo pseudo, std::span<Operand> definitions, std::span<Operand> operands,
                           const Constraints& constraints, Reach reach) {
  pseudo_ = pseudo;
  definitions_ = definitions;
  operands_ = operands;
  reach_ = reach;
  copies_.clear();
  return assign_in_place(constraints) || assign_with_moves(constraints);
}

// It changes nothing unless the operands can stay where they are and the definitions find free registers.
bool RegisterState::assign_in_place(const Constraints& constraints) {
  constexpr std::size_t most_definitions = 64;
  if (divisible_ || constraints.tied_operand || definitions_.size() > most_definitions ||
      (constraints.early_clobber && constraints.reused_operand)) {
    return false;
  }
  for (const Operand& operand : operands_) {
    if (!operand.is_value()) continue;
    const Home home = homes_[operand.id().index];
    if (operand.has_register() ? operand.reg() != home.reg : !home.is_admitted) return false;
  }
  const auto for_each_last_use = [&](auto&& visit) {
    for (const Operand& operand : operands_) {
      if (operand.ends_life()) visit(Units{location(operand.id()).index(), operand.dwords()});
    }
  };
  const auto release = [&](Units own) { occupied_.remove(own); };

  if (!constraints.early_clobber) for_each_last_use(release);
  if (!definitions_.empty() && !take_free_registers(constraints)) {
    for_each_last_use([&](Units own) { occupied_.add(own); });
    return false;
  }
  if (constraints.early_clobber) for_each_last_use(release);
  for (Operand& operand : operands_) {
    if (operand.is_value()) operand.set_register(location(operand.id()));
  }
  for (const Operand& definition : definitions_) {
    if (definition.is_value() && !definition.ends_life()) {
      define(definition);
    } else if (definition.has_register()) {
      occupied_.remove({definition.reg().index(), definition.dwords()});
    }
  }
  return true;
}

bool RegisterState::take_free_registers(const Constraints& constraints) {
  std::uint64_t pinned = 0;
  std::uint64_t chosen = 0;
  const auto give_back = [&] {
    for (std::size_t i = 0; i < definitions_.size(); ++i) {
      if (((pinned | chosen) >> i & 1) != 0) occupied_.remove(units(definitions_[i]));
      if ((chosen >> i & 1) != 0) definitions_[i].clear_register();
    }
    return false;
  };
  for (std::size_t i = 0; i < definitions_.size(); ++i) {
    if (!definitions_[i].has_register()) continue;
    const Units own{definitions_[i].reg().index(), definitions_[i].dwords()};
    for (unsigned next = own.first; next < own.end(); ++next) {
      if (occupied_.has(next)) return give_back();
    }
    occupied_.add(own);
    pinned |= std::uint64_t{1} << i;
  }
  for (std::size_t i = 0; i < definitions_.size(); ++i) {
    Operand& definition = definitions_[i];
    if (!definition.is_value() || definition.has_register()) continue;
    const Shape shape = shape_of(definition.register_class());
    const std::optional<Register> preferred = preference(definition, constraints);
    std::optional<Register> reg;
    if (pseudo_ != Pseudo::none || preferred || affinities_.has_advice(definition.id())) {
      reg = advice({definition.value(), shape, resident, &definition}, preferred);
    }
    if (!reg) reg = find_unplanned(shape, resident);
    if (!reg) return give_back();
    definition.set_register(*reg);
    occupied_.add({reg->index(), shape.size});
    chosen |= std::uint64_t{1} << i;
  }
  return true;
}

bool RegisterState::assign_with_moves(const Constraints& constraints) {
  if (pins_clash(definitions_) || pins_clash(operands_)) return false;
  const std::size_t words = register_count * per_dword_ / 64;
  std::copy_n(occupied_.words.begin(), words, before_.words.begin());
  std::copy_n(occupied_.words.begin(), words, after_.words.begin());
  std::copy_n(reserved_.words.begin(), words, settled_.words.begin());
  pins_.clear();
  requests_.clear();
  departures_.clear();

  for (const Operand& operand : operands_) {
    if (operand.ends_life()) after_.remove(units(location(operand.id()), operand.register_class()));
  }
  Operand* const tied = constraints.tied_operand ? &operands_[*constraints.tied_operand] : nullptr;
  if (tied != nullptr && tied->is_value()) tie(definitions_[0], *tied);
  const bool copies_tied = tied != nullptr && tied->is_value() && !tied->has_register();
  const Operand tied_source = copies_tied ? Operand{tied->value(), location(tied->id())} : Operand{};
  if (constraints.reused_operand && constraints.early_clobber) {
    Operand& reused = operands_[*constraints.reused_operand];
    if (can_reuse(definitions_[0], reused)) tie(definitions_[0], reused);
  }
  claim_pins();

  for (Operand& definition : definitions_) {
    if (!definition.is_value() || definition.has_register()) continue;
    const bool starts_early = constraints.early_clobber || (copies_tied && &definition == definitions_.data());
    Request& request = requests_.emplace_back(
        Request{definition.value(), written_shape(definition), starts_early ? throughout : after, &definition});
    if (const auto reg = advice(request, preference(definition, constraints))) place(request, *reg);
  }
  if (!settle_requests()) return false;

  if (copies_tied) {
    tied->set_register(definitions_[0].reg());
    copies_.push_back({{tied->value(), tied->reg()}, tied_source});
  }
  commit();
  return true;
}

std::optional<Register> RegisterState::preference(const Operand& definition, const Constraints& constraints) const {
  if (constraints.reused_operand) {
    const Operand& reused = operands_[*constraints.reused_operand];
    if (reused.ends_life()) return location(reused.id());
  }
  return &definition == &definitions_.back() ? constraints.preferred : std::nullopt;
}

bool RegisterState::pins_clash(std::span<const Operand> slots) const {
  for (std::size_t i = 1; i < slots.size(); ++i) {
    const Operand& a = slots[i];
    const auto clashes = [&](const Operand& b) {
      if (!b.has_register() || units(a).first >= units(b).end() || units(b).first >= units(a).end()) return false;
      return a.is_value() ? !b.is_value() || a.id() != b.id() || a.reg() != b.reg() : b.is_value();
    };
    if (a.has_register() && std::ranges::any_of(slots.first(i), clashes)) return true;
  }
  return false;
}

bool RegisterState::can_reuse(const Operand& definition, const Operand& operand) const {
  const auto is_other_read = [&](const Operand& slot) {
    return &slot != &operand && slot.is_value() && slot.id() == operand.id();
  };
  return operand.ends_life() && !operand.has_register() && !definition.has_register() &&
         operand.register_class() == definition.register_class() && !is_part(operand.register_class()) &&
         std::none_of(operands_.begin(), operands_.end(), is_other_read);
}

// Pins both slots to one register where that is already decided, or costs no copy.
void RegisterState::tie(Operand& definition, Operand& operand) const {
  if (definition.has_register()) {
    operand.set_register(definition.reg());
  } else if (operand.has_register()) {
    definition.set_register(operand.reg());
  } else if (operand.ends_life() && suits(written_shape(definition), location(operand.id()), after)) {
    operand.set_register(location(operand.id()));
    definition.set_register(operand.reg());
  }
}

// A pinned operand gets a copy for this instruction alone, so one value can be pinned to several registers.
void RegisterState::claim_pins() {
  for (const Operand& operand : operands_) {
    if (!operand.is_value()) continue;
    const auto [home, is_admitted] = homes_[operand.id().index];
    if (!operand.has_register()) {
      if (!is_admitted || home.byte() % reach_.operands != 0) evict(operand.value());
      continue;
    }
    const Copy copy{{operand.value(), operand.reg()}, {operand.value(), home}};
    const auto is_same = [&](const Copy& other) { return other.to == copy.to; };
    if (operand.reg() != home && std::none_of(copies_.begin(), copies_.end(), is_same)) copies_.push_back(copy);
    claim({units(operand), before}, operand.reg() == home ? operand.id() : ValueId{});
  }
  for (const Operand& definition : definitions_) {
    if (definition.has_register()) claim({{unit(definition.reg()), written_shape(definition).size}, after}, {});
  }
  for (const Pin& pin : pins_) set(pin.units, pin.phases);
}

void RegisterState::claim(const Pin& pin, ValueId welcome) {
  pins_.push_back(pin);
  for (unsigned i = pin.units.first; i < pin.units.end(); ++i) {
    const Value owner = owners_[i];
    if (occupied_.has(i) && owner.id != welcome && (phases_of(owner) & pin.phases) != 0) evict(owner);
  }
}

RegisterState::Flags RegisterState::phases_of(Value value) const {
  const auto is_last_use = [&](const Operand& slot) { return slot.ends_life() && slot.id() == value.id; };
  return std::any_of(operands_.begin(), operands_.end(), is_last_use) ? before : throughout;
}

// A part that the instruction reads must stay within its reach.
RegisterState::Shape RegisterState::shape_here(Value value) const {
  Shape shape = shape_of(value.register_class);
  const auto is_read = [&](const Operand& slot) { return slot.is_value() && slot.id() == value.id; };
  if (is_part(value.register_class) && std::any_of(operands_.begin(), operands_.end(), is_read)) {
    shape.alignment = std::max(shape.alignment, reach_.operands);
  }
  return shape;
}

void RegisterState::evict(Value value) {
  const Register from = location(value.id);
  const Units own = units(from, value.register_class);
  if (!occupied_.has(own.first)) return;
  const Flags phases = phases_of(value);
  requests_.push_back({value, shape_here(value), phases});
  departures_.emplace_back(value, from);
  occupied_.remove(own);
  unset(own, phases);
}

void RegisterState::place(Request& request, Register reg) {
  request.reg = reg;
  set({unit(reg), request.shape.size}, request.phases);
  if (request.definition != nullptr) request.definition->set_register(reg);
}

void RegisterState::commit() {
  for (const Request& request : requests_) {
    if (request.definition == nullptr) put(request.value, *request.reg);
  }
  for (const Operand& departure : departures_) {
    const Copy copy{{departure.value(), location(departure.id())}, departure};
    if (copy.to.reg() != copy.from.reg()) copies_.push_back(copy);
  }
  for (Operand& operand : operands_) {
    if (!operand.is_value()) continue;
    if (!operand.has_register()) operand.set_register(location(operand.id()));
    if (operand.ends_life()) occupied_.remove(units(location(operand.id()), operand.register_class()));
  }
  for (const Operand& definition : definitions_) {
    if (definition.is_value() && !definition.ends_life()) define(definition);
  }
}

void RegisterState::define(const Operand& definition) {
  put(definition.value(), definition.reg());
  if (!affinities_.has_advice(definition.id())) return;
  if (const Affinities::Plan& plan = affinities_.plan(definition.id());
      pseudo_ == Pseudo::create_vector && plan.state >= Affinities::Plan::made) {
    planned_.remove(units(plan.reg, definition.register_class()));
  }
  affinities_.place(definition.id(), definition.reg());
}

void RegisterState::set(Units units, Flags phases) {
  if ((phases & before) != 0) before_.add(units);
  if ((phases & after) != 0) after_.add(units);
  settled_.add(units);
}

void RegisterState::unset(Units units, Flags phases) {
  if ((phases & before) != 0) before_.remove(units);
  if ((phases & after) != 0) after_.remove(units);
}

}  // namespace gpuir::machine::detail
