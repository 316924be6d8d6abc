// Where a definition or an evicted value goes. In order of cost: a register that saves a copy, any free one, the place
// of a few smaller values, and last a new layout of the whole file.
#include <algorithm>
#include <bit>
#include <tuple>

#include "gpuir/passes/machine/allocation/register_state.hpp"

namespace gpuir::machine::detail {

using Plan = Affinities::Plan;

std::optional<Register> RegisterState::advice(const Request& request, std::optional<Register> preferred) {
  const auto usable = [&](std::optional<Register> reg) { return reg && suits(request.shape, *reg, request.phases); };
  if (const auto reg = without_copy(request)) return reg;
  if (affinities_.has_advice(request.value.id)) {
    if (const Plan& plan = affinities_.plan(request.value.id); plan.state != Plan::none && usable(plan.reg)) {
      return plan.reg;
    }
    if (const auto reg = within_vector(request); usable(reg)) return reg;
  }
  return usable(preferred) ? preferred : std::nullopt;
}

std::optional<Register> RegisterState::without_copy(const Request& request) const {
  const auto beside = [&](const Operand& source, int bytes) -> std::optional<Register> {
    if (!source.is_value()) return std::nullopt;
    const int address = location(source.id()).address + bytes;
    const Register reg{static_cast<std::uint16_t>(address)};
    return address >= 0 && suits(request.shape, reg, request.phases) ? std::optional{reg} : std::nullopt;
  };
  const auto position = static_cast<std::size_t>(request.definition - definitions_.data());
  int offset = 0;
  switch (pseudo_) {
    case Pseudo::parallel_copy: return beside(operands_[position], 0);
    case Pseudo::split_vector:
      for (const Operand& part : definitions_.first(position)) offset += static_cast<int>(part.bytes());
      return beside(operands_[0], offset);
    case Pseudo::create_vector:
      // The plan keeps most members where they are; any one of them may be the exception.
      if (const Plan& plan = affinities_.plan(request.value.id);
          plan.state == Plan::made && operands_.size() > 2 && suits(request.shape, plan.reg, request.phases)) {
        for (const Operand& part : operands_) {
          if (part.is_value() && location(part.id()).address == plan.reg.address + offset) return plan.reg;
          offset += static_cast<int>(part.bytes());
        }
        offset = 0;
      }
      for (const Operand& part : operands_) {
        if (const auto reg = beside(part, -offset)) return reg;
        offset += static_cast<int>(part.bytes());
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

// The first member of a vector to have the choice picks a place for all of it.
std::optional<Register> RegisterState::within_vector(const Request& request) {
  const Affinities::Membership& membership = affinities_.membership(request.value.id);
  if (!membership.vector) return std::nullopt;
  Plan& plan = affinities_.plan(membership.vector);
  if (plan.state < Plan::made) {
    const Flags conflicts = request.phases & (after | resident);
    const bool stays = plan.state == Plan::tentative && can_gather(membership, plan.reg, conflicts);
    const auto base = stays ? plan.reg : find_free(shape_of(membership.vector_class), conflicts | planned);
    if (!base) return std::nullopt;
    plan = {*base, Plan::made};
    planned_.add(units(*base, membership.vector_class));
  }
  return Register{static_cast<std::uint16_t>(plan.reg.address + membership.offset)};
}

// Whether nothing but the vector's own members is in its way.
bool RegisterState::can_gather(const Affinities::Membership& membership, Register base, Flags conflicts) const {
  if (!suits(shape_of(membership.vector_class), base, 0)) return false;
  const Units whole = units(base, membership.vector_class);
  for (unsigned i = whole.first; i < whole.end(); ++i) {
    if (is_free({i, 1}, conflicts)) continue;
    if (!owners_[i] || affinities_.membership(owners_[i].id).vector != membership.vector) return false;
  }
  return true;
}

bool RegisterState::settle_requests() {
  // Requests are added while this runs, each lighter than the one that it gave way to.
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    if (requests_[i].reg || settle(i)) continue;
    const RegisterFile file = host_of(requests_[i].shape.file);
    Bank& bank = banks_[file];
    while (!repack(file)) {
      if (bank.target == bank.count) {
        full_bank_ = &bank;
        return false;
      }
      constexpr unsigned growth = 4;
      bank.target = static_cast<std::uint16_t>(std::min<unsigned>(bank.count, bank.target + growth));
      for (Bank& inner : banks_.items) {
        if (inner.within == file) inner.target = std::min(inner.count, bank.target);
      }
    }
  }
  return true;
}

bool RegisterState::settle(std::size_t index) {
  const Request request = requests_[index];
  std::optional<Register> reg = find_unplanned(request.shape, request.phases);
  if (!reg) {
    reg = cheapest_to_clear(request);
    if (!reg) return false;
    for (unsigned i = unit(*reg); i < unit(*reg) + request.shape.size; ++i) {
      if (!is_free({i, 1}, request.phases)) evict(owners_[i]);
    }
  }
  place(requests_[index], *reg);
  return true;
}

std::optional<Register> RegisterState::find_unplanned(Shape shape, Flags conflicts) const {
  const std::optional<Register> reg = find_free(shape, conflicts | planned);
  return reg ? reg : find_free(shape, conflicts);
}

std::optional<Register> RegisterState::find_free(Shape shape, Flags conflicts) const {
  const Units bank = target_units(shape.file);
  for (unsigned next = bank.first; next + shape.size <= bank.end();) {
    const std::uint64_t free = ~taken(next / 64, conflicts) >> next % 64;
    if (free == 0) {
      next = (next / 64 + 1) * 64;
      continue;
    }
    next = (next + static_cast<unsigned>(std::countr_zero(free)) + shape.alignment - 1) & -unsigned{shape.alignment};
    if (next + shape.size > bank.end()) break;
    if (shape.size * shape.alignment == 1 || is_free({next, shape.size}, conflicts)) return register_at(next);
    next += shape.alignment;
  }
  return std::nullopt;
}

std::optional<Register> RegisterState::cheapest_to_clear(const Request& request) const {
  const Units bank = target_units(request.shape.file);
  constexpr unsigned impossible = register_count * register_count;
  std::optional<Register> best;
  unsigned best_cost = impossible;
  for (unsigned start = bank.first; start + request.shape.size <= bank.end(); start += request.shape.alignment) {
    unsigned cost = 0;
    for (unsigned i = start; i < start + request.shape.size && cost < best_cost; ++i) {
      if (is_free({i, 1}, request.phases)) continue;
      const Shape blocker = settled_.has(i) ? request.shape : shape_here(owners_[i]);
      cost += blocker.weight() >= request.shape.weight() ? impossible : blocker.size;
    }
    if (cost < best_cost) std::tie(best, best_cost) = std::pair{register_at(start), cost};
  }
  return best;
}

// After the confined parts, values that live on go first and the largest first, which wastes least on alignment. Last
// uses and definitions then share what is left.
bool RegisterState::repack(RegisterFile file) {
  const Bank& bank = banks_[file];
  for (unsigned i = bank.first * per_dword_; i < (bank.first + bank.count) * per_dword_; ++i) {
    const auto holds_it = [&](const Pin& pin) {
      return pin.phases == before && pin.units.first == unit(location(owners_[i].id));
    };
    if (occupied_.has(i) && std::none_of(pins_.begin(), pins_.end(), holds_it)) evict(owners_[i]);
  }

  std::vector<Request*> order;
  for (Request& request : requests_) {
    if (host_of(request.shape.file) != file) continue;
    if (request.reg) unset({unit(*request.reg), request.shape.size}, request.phases);
    request.reg.reset();
    order.push_back(&request);
  }
  const auto rank = [](const Request* request) {
    return std::tuple{request->shape.is_confined, request->phases == throughout, request->shape.weight()};
  };
  std::stable_sort(order.begin(), order.end(), [&](const Request* a, const Request* b) { return rank(a) > rank(b); });
  return std::all_of(order.begin(), order.end(), [&](Request* request) {
    const std::optional<Register> reg = find_free(request->shape, request->phases);
    if (reg) place(*request, *reg);
    return reg.has_value();
  });
}

// Advice is not worth going past the target for.
bool RegisterState::suits(Shape shape, Register reg, Flags conflicts) const {
  const Bank& bank = banks_[shape.file];
  const unsigned dwords = ((unsigned{shape.size} << shift_) + 3) / 4;
  const unsigned end = reg.index() + dwords;
  const bool is_past_target = end > bank.first + bank.target && end <= bank.first + bank.count;
  const bool is_aligned = (reg.address & ((unsigned{shape.alignment} << shift_) - 1)) == 0;
  return !is_past_target && is_aligned && bank.admits(reg, dwords) && is_free({unit(reg), shape.size}, conflicts);
}

}  // namespace gpuir::machine::detail
