#include "gpuir/passes/machine/allocation/register_state.hpp"

#include <algorithm>

namespace gpuir::machine::detail {

RegisterState::RegisterState(const PerFile<Bank>& banks, std::size_t value_count, Affinities& affinities)
    : banks_(banks), affinities_(affinities), locations_(value_count) {}

void RegisterState::reserve(Register first, unsigned dwords) {
  std::fill_n(reserved_.begin() + first.index(), dwords, throughout | settled);
}

void RegisterState::clear() {
  flags_ = reserved_;
  owners_.fill({});
}

void RegisterState::put(Value value, Register reg) {
  locations_[value.id.index] = reg;
  set_owner(reg, value.register_class.dwords(), value);
  reset_flags(reg, value.register_class.dwords());
}

bool RegisterState::try_put(Value value, Register reg) {
  const unsigned dwords = value.register_class.dwords();
  if (!banks_[value.register_class.file].admits(reg, dwords) || !is_free(reg, dwords, throughout)) return false;
  put(value, reg);
  affinities_.web_register(value.id) = reg;
  return true;
}

std::optional<RegisterFile> RegisterState::assign(Pseudo pseudo, std::span<Operand> definitions,
                                                  std::span<Operand> operands, const Constraints& constraints) {
  pseudo_ = pseudo;
  definitions_ = definitions;
  operands_ = operands;
  pins_.clear();
  requests_.clear();
  departures_.clear();
  copies_.clear();

  for (const Operand& operand : operands) {
    if (operand.is_value() && operand.ends_life()) unset(location(operand.id()), operand.dwords(), after);
  }
  Operand* const tied = constraints.tied_operand ? &operands[*constraints.tied_operand] : nullptr;
  if (tied != nullptr && tied->is_value()) tie(definitions[0], *tied);
  const bool copies_tied = tied != nullptr && tied->is_value() && !tied->has_register();
  const Operand tied_source = copies_tied ? Operand{tied->value(), location(tied->id())} : Operand{};
  Operand* const reused = constraints.reused_operand ? &operands[*constraints.reused_operand] : nullptr;
  if (reused != nullptr && constraints.early_clobber && can_reuse(definitions[0], *reused))
    tie(definitions[0], *reused);
  claim_pins();

  for (Operand& definition : definitions) {
    if (!definition.is_value() || definition.has_register()) continue;
    const bool starts_early = constraints.early_clobber || (copies_tied && &definition == definitions.data());
    Request& request =
        requests_.emplace_back(Request{definition.value(), starts_early ? throughout : after, &definition});
    const bool is_last = &definition == &definitions.back();
    std::optional<Register> preferred = is_last ? constraints.preferred : std::nullopt;
    if (reused != nullptr && reused->is_value()) preferred = location(reused->id());
    if (const auto reg = advice(request, preferred)) place(request, *reg);
  }
  if (const std::optional<RegisterFile> full = settle_requests()) return full;

  if (copies_tied) {
    tied->set_register(definitions[0].reg());
    copies_.push_back({{tied->value(), tied->reg()}, tied_source});
  }
  commit();
  return std::nullopt;
}

bool RegisterState::can_reuse(const Operand& definition, const Operand& operand) const {
  const auto is_other_read = [&](const Operand& slot) {
    return &slot != &operand && slot.is_value() && slot.id() == operand.id();
  };
  return operand.ends_life() && !operand.has_register() && !definition.has_register() &&
         operand.register_class() == definition.register_class() &&
         std::none_of(operands_.begin(), operands_.end(), is_other_read);
}

// Pins both slots to one register where that is already decided, or costs no copy.
void RegisterState::tie(Operand& definition, Operand& operand) const {
  if (definition.has_register()) {
    operand.set_register(definition.reg());
  } else if (operand.has_register()) {
    definition.set_register(operand.reg());
  } else if (operand.ends_life() && suits(definition.register_class(), location(operand.id()), after)) {
    operand.set_register(location(operand.id()));
    definition.set_register(operand.reg());
  }
}

// A pinned operand gets a copy for this instruction alone, so one value can be pinned to several registers.
void RegisterState::claim_pins() {
  for (const Operand& operand : operands_) {
    if (!operand.is_value()) continue;
    const Register home = location(operand.id());
    if (!operand.has_register()) {
      if (!banks_[operand.file()].admits(home, operand.dwords())) evict(operand.value());
      continue;
    }
    const Copy copy{{operand.value(), operand.reg()}, {operand.value(), home}};
    const auto is_same = [&](const Copy& other) { return other.to == copy.to; };
    if (operand.reg() != home && std::none_of(copies_.begin(), copies_.end(), is_same)) copies_.push_back(copy);
    claim({operand.reg(), operand.dwords(), before}, operand.reg() == home ? operand.id() : ValueId{});
  }
  for (const Operand& definition : definitions_) {
    if (definition.has_register()) claim({definition.reg(), definition.dwords(), after}, {});
  }
  for (const Pin& pin : pins_) set(pin.reg, pin.dwords, pin.phases | settled);
}

void RegisterState::claim(const Pin& pin, ValueId welcome) {
  pins_.push_back(pin);
  for (unsigned i = pin.reg.index(); i < pin.reg.index() + pin.dwords; ++i) {
    const Value owner = owners_[i];
    if (owner && owner.id != welcome && (phases_of(owner) & pin.phases) != 0) evict(owner);
  }
}

RegisterState::Flags RegisterState::phases_of(Value value) const {
  const auto is_last_use = [&](const Operand& slot) { return slot.ends_life() && slot.id() == value.id; };
  return std::any_of(operands_.begin(), operands_.end(), is_last_use) ? before : throughout;
}

void RegisterState::evict(Value value) {
  const Register from = location(value.id);
  if (owners_[from.index()] != value) return;
  const Flags phases = phases_of(value);
  requests_.push_back({value, phases});
  departures_.emplace_back(value, from);
  set_owner(from, value.register_class.dwords(), {});
  unset(from, value.register_class.dwords(), phases);
}

void RegisterState::place(Request& request, Register reg) {
  request.reg = reg;
  set(reg, request.value.register_class.dwords(), request.phases | settled);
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
    if (!operand.ends_life()) continue;
    set_owner(location(operand.id()), operand.dwords(), {});
    reset_flags(location(operand.id()), operand.dwords());
  }
  for (const Operand& definition : definitions_) {
    if (!definition.is_value()) continue;
    if (definition.ends_life()) {
      reset_flags(definition.reg(), definition.dwords());
    } else {
      put(definition.value(), definition.reg());
      affinities_.web_register(definition.id()) = definition.reg();
    }
  }
  for (const Pin& pin : pins_) reset_flags(pin.reg, pin.dwords);
}

void RegisterState::set_owner(Register reg, unsigned dwords, Value owner) {
  for (unsigned i = reg.index(); i < reg.index() + dwords; ++i) owners_[i] = owner;
}

void RegisterState::set(Register reg, unsigned dwords, Flags flags) {
  for (unsigned i = reg.index(); i < reg.index() + dwords; ++i) flags_[i] |= flags;
}

void RegisterState::unset(Register reg, unsigned dwords, Flags phases) {
  for (unsigned i = reg.index(); i < reg.index() + dwords; ++i) {
    const auto left = static_cast<Flags>(flags_[i] & ~phases);
    flags_[i] = reserved_[i] | ((left & throughout) != 0 ? left : 0);
  }
}

// Between instructions, the flags follow from the owners.
void RegisterState::reset_flags(Register reg, unsigned dwords) {
  for (unsigned i = reg.index(); i < reg.index() + dwords; ++i) {
    flags_[i] = reserved_[i] | (owners_[i] ? throughout : 0);
  }
}

}  // namespace gpuir::machine::detail
