// Where a definition or an evicted value goes. In order of cost: a register that saves a copy, any free one, the place
// of a few smaller values, and last a new layout of the whole file.
#include <algorithm>
#include <tuple>

#include "gpuir/passes/machine/allocation/register_state.hpp"

namespace gpuir::machine::detail {

std::optional<Register> RegisterState::advice(const Request& request, std::optional<Register> preferred) {
  const auto usable = [&](std::optional<Register> reg) {
    return reg && suits(request.value.register_class, *reg, request.phases);
  };
  if (const auto reg = without_copy(request)) return reg;
  if (const auto reg = affinities_.web_register(request.value.id); usable(reg)) return reg;
  if (const auto reg = within_vector(request); usable(reg)) return reg;
  return usable(preferred) ? preferred : std::nullopt;
}

std::optional<Register> RegisterState::without_copy(const Request& request) const {
  const auto beside = [&](const Operand& source, int distance) -> std::optional<Register> {
    if (!source.is_value()) return std::nullopt;
    const int index = static_cast<int>(location(source.id()).index()) + distance;
    if (index < 0) return std::nullopt;
    const Register reg = Register::at(static_cast<unsigned>(index));
    return suits(request.value.register_class, reg, request.phases) ? std::optional{reg} : std::nullopt;
  };
  const auto position = static_cast<std::size_t>(request.definition - definitions_.data());
  int offset = 0;
  switch (pseudo_) {
    case Pseudo::parallel_copy: return beside(operands_[position], 0);
    case Pseudo::split_vector:
      for (const Operand& part : definitions_.first(position)) offset += static_cast<int>(part.dwords());
      return beside(operands_[0], offset);
    case Pseudo::create_vector:
      for (const Operand& part : operands_) {
        if (const auto reg = beside(part, -offset)) return reg;
        offset += static_cast<int>(part.dwords());
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

// The first part of a vector to be defined picks a place for all of it.
std::optional<Register> RegisterState::within_vector(const Request& request) {
  const auto [vector, offset] = affinities_.membership(request.value.id);
  if (!vector) return std::nullopt;
  std::optional<Register>& base = affinities_.web_register(vector.id);
  if (!base) {
    base = find_free(vector.register_class, after | planned);
    if (!base) return std::nullopt;
    set(*base, vector.register_class.dwords(), planned);
  }
  return *base + offset;
}

std::optional<RegisterFile> RegisterState::settle_requests() {
  // Requests are added while this runs, each smaller than the one that it gave way to.
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    if (requests_[i].reg || settle(i)) continue;
    const RegisterFile file = requests_[i].value.register_class.file;
    if (repack(file)) continue;
    banks_[file].target = banks_[file].count;
    if (!repack(file)) return file;
  }
  return std::nullopt;
}

bool RegisterState::settle(std::size_t index) {
  const Request request = requests_[index];
  const RegisterClass register_class = request.value.register_class;
  std::optional<Register> reg = find_free(register_class, request.phases | planned);
  if (!reg) reg = find_free(register_class, request.phases);
  if (!reg) {
    reg = cheapest_to_clear(request);
    if (!reg) return false;
    for (unsigned i = reg->index(); i < reg->index() + register_class.dwords(); ++i) {
      if ((flags_[i] & request.phases) != 0) evict(owners_[i]);
    }
  }
  place(requests_[index], *reg);
  return true;
}

std::optional<Register> RegisterState::find_free(RegisterClass register_class, Flags conflicts) const {
  const Bank& bank = banks_[register_class.file];
  const unsigned dwords = register_class.dwords();
  const unsigned step = bank.alignment(dwords);
  for (unsigned i = bank.first; i + dwords <= bank.first + bank.target; i += step) {
    if (is_free(Register::at(i), dwords, conflicts)) return Register::at(i);
  }
  return std::nullopt;
}

std::optional<Register> RegisterState::cheapest_to_clear(const Request& request) const {
  const Bank& bank = banks_[request.value.register_class.file];
  const unsigned dwords = request.value.register_class.dwords();
  constexpr unsigned impossible = register_count * register_count;
  std::optional<Register> best;
  unsigned best_cost = impossible;
  for (unsigned start = bank.first; start + dwords <= bank.first + bank.target; start += bank.alignment(dwords)) {
    unsigned cost = 0;
    for (unsigned i = start; i < start + dwords; ++i) {
      if ((flags_[i] & request.phases) == 0) continue;
      const unsigned blocker = owners_[i].register_class.dwords();
      cost += (flags_[i] & settled) != 0 || blocker >= dwords ? impossible : blocker;
    }
    if (cost < best_cost) std::tie(best, best_cost) = std::pair{Register::at(start), cost};
  }
  return best;
}

// Values that live on go first and the largest first, which wastes least on alignment. Last uses and definitions then
// share what is left.
bool RegisterState::repack(RegisterFile file) {
  const Bank& bank = banks_[file];
  for (unsigned i = bank.first; i < bank.first + bank.count; ++i) {
    const auto holds_it = [&](const Pin& pin) { return pin.phases == before && pin.reg == location(owners_[i].id); };
    if (owners_[i] && std::none_of(pins_.begin(), pins_.end(), holds_it)) evict(owners_[i]);
  }

  std::vector<Request*> order;
  for (Request& request : requests_) {
    if (request.value.register_class.file != file) continue;
    if (request.reg) unset(*request.reg, request.value.register_class.dwords(), request.phases);
    request.reg.reset();
    order.push_back(&request);
  }
  std::stable_sort(order.begin(), order.end(), [](const Request* a, const Request* b) {
    return std::pair{a->phases == throughout, a->value.register_class.bytes} >
           std::pair{b->phases == throughout, b->value.register_class.bytes};
  });
  return std::all_of(order.begin(), order.end(), [&](Request* request) {
    const std::optional<Register> reg = find_free(request->value.register_class, request->phases);
    if (reg) place(*request, *reg);
    return reg.has_value();
  });
}

bool RegisterState::is_free(Register reg, unsigned dwords, Flags conflicts) const {
  for (unsigned i = reg.index(); i < reg.index() + dwords; ++i) {
    if ((flags_[i] & conflicts) != 0) return false;
  }
  return true;
}

// Advice is not worth going past the target for.
bool RegisterState::suits(RegisterClass register_class, Register reg, Flags conflicts) const {
  const Bank& bank = banks_[register_class.file];
  const unsigned end = reg.index() + register_class.dwords();
  const bool is_past_target = end > bank.first + bank.target && end <= bank.first + bank.count;
  return !is_past_target && bank.admits(reg, register_class.dwords()) &&
         is_free(reg, register_class.dwords(), conflicts);
}

}  // namespace gpuir::machine::detail
