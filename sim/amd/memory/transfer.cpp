#include "gpuir/sim/amd/memory/transfer.hpp"

#include <algorithm>
#include <charconv>

namespace gpuir::sim::amd::detail {
namespace {

using In = const AtomicInputs&;

double float_of(u64 bits, In in) {
  const auto read = [&](auto value) { return double{in.keeps_denormals ? value : flush_denormal(value)}; };
  return in.bytes == 4 ? read(std::bit_cast<float>(static_cast<u32>(bits))) : read(std::bit_cast<double>(bits));
}

bool is_less(u64 a, u64 b, In in) {
  if (in.type != 'f') return in.type == 'i' ? static_cast<i64>(a) < static_cast<i64>(b) : a < b;
  const double x = float_of(a, in);
  const double y = float_of(b, in);
  return x < y || (x == y && std::signbit(x) && !std::signbit(y));
}

bool is_equal(u64 a, u64 b, In in) { return in.type == 'f' ? float_of(a, in) == float_of(b, in) : a == b; }
bool old_is_nan(In in) { return in.type == 'f' && std::isnan(float_of(in.old, in)); }

u64 add(In in) {
  if (in.type != 'f') return in.old + in.data;
  const double sum = float_of(in.old, in) + float_of(in.data, in);
  const auto write = [&](auto value) { return in.keeps_denormals ? value : flush_denormal(value); };
  return in.bytes == 4 ? std::bit_cast<u32>(write(static_cast<float>(sum))) : std::bit_cast<u64>(write(sum));
}

u64 add_halves(In in) {
  const auto sum = [&](unsigned shift) -> u64 {
    const auto a = static_cast<u16>(in.old >> shift);
    const auto b = static_cast<u16>(in.data >> shift);
    return in.type == 'f' ? to_half(from_half(a) + from_half(b)) : to_bfloat(from_bfloat(a) + from_bfloat(b));
  };
  return sum(0) | sum(16) << 16U;
}

u64 swap(In in) { return in.data; }
u64 swap_if_second(In in) { return is_equal(in.old, in.second, in) ? in.data : in.old; }
u64 swap_marked_dwords(In in) {
  const u64 marked = join(bit(in.data, 31) ? ~0U : 0, bit(in.data, 63) ? ~0U : 0);
  return (in.old & ~marked) | (in.data & marked & 0x7fff'ffff'7fff'ffffU);
}
u64 subtract_to_zero(In in) { return in.old < in.data ? 0 : in.old - in.data; }

struct AtomicRow {
  std::string_view name;
  u64 (*update)(In);
  bool has_second = false;
};

// clang-format off
constexpr auto atomics = std::to_array<AtomicRow>({
    {"swap",      swap},
    {"storexchg", swap},
    {"cmpswap",   swap_if_second, true},
    {"cmpstore",  swap_if_second, true},
    {"cmpst",     [](In in) { return is_equal(in.old, in.data, in) ? in.second : in.old; }, true},
    {"add",       add},
    {"pk_add",    add_halves},
    {"sub",       [](In in) { return in.old - in.data; }},
    {"rsub",      [](In in) { return in.data - in.old; }},
    {"csub",      subtract_to_zero},
    {"sub_clamp", subtract_to_zero},
    {"cond_sub",  [](In in) { return in.old >= in.data ? in.old - in.data : in.old; }},
    {"wrap",      [](In in) { return in.old >= in.data ? in.old - in.data : in.old + in.second; }, true},
    {"inc",       [](In in) { return in.old >= in.data ? 0 : in.old + 1; }},
    {"dec",       [](In in) { return in.old == 0 || in.old > in.data ? in.data : in.old - 1; }},
    {"min",       [](In in) { return is_less(in.data, in.old, in) || old_is_nan(in) ? in.data : in.old; }},
    {"max",       [](In in) { return is_less(in.old, in.data, in) || old_is_nan(in) ? in.data : in.old; }},
    {"and",       [](In in) { return in.old & in.data; }},
    {"or",        [](In in) { return in.old | in.data; }},
    {"xor",       [](In in) { return in.old ^ in.data; }},
    {"condxchg32", swap_marked_dwords},
    {"write",     swap},
    {"mskor",     [](In in) { return (in.old & ~in.data) | in.second; }, true},
});
// clang-format on

/// Reads a word such as `b128`, `i8` or `bf16`.
bool read_type(std::string_view word, Transfer& transfer) {
  const std::size_t digits = word.find_first_of("0123456789");
  const std::string_view letters = word.substr(0, digits);
  if (digits == std::string_view::npos) return false;
  if (letters != "b" && letters != "u" && letters != "i" && letters != "f" && letters != "bf") return false;
  unsigned bits = 0;
  std::from_chars(word.data() + digits, word.data() + word.size(), bits);
  transfer.type = word[0];
  transfer.bytes = bits / 8;
  return true;
}

}  // namespace

std::optional<Transfer> transfer_of(Opcode opcode) {
  Transfer transfer;
  std::string operation;
  std::string_view rest = name(opcode);
  for (std::size_t gap = rest.find('_'); gap != std::string_view::npos;) {
    rest.remove_prefix(gap + 1);
    gap = rest.find('_');
    const std::string_view word = rest.substr(0, gap);
    if (word == "d16" || word == "hi") {
      transfer.half = word == "hi" ? Transfer::Half::high : Transfer::Half::low;
    } else if (word == "2addr" || word == "stride64") {
      transfer.pair_stride = word == "2addr" ? 1 : 64;
    } else if (word == "dword" || word == "dwordx2" || word == "dwordx4" || word == "x2") {
      transfer.bytes = word == "dword" ? 4 : word == "dwordx4" ? 16 : 8;
    } else if (word == "smin" || word == "smax" || word == "umin" || word == "umax" || word == "fcmpswap" ||
               word == "fmin" || word == "fmax") {
      transfer.type = word[0] == 's' ? 'i' : word[0];
      operation = word.substr(1);
    } else if (word == "flt") {
      transfer.type = 'f';
    } else if (word == "addtid") {
      transfer.adds_lane = true;
    } else if (word != "atomic" && word != "rtn" && word != "buffer" && word != "src2" && word != "lds" &&
               !read_type(word, transfer)) {
      operation += (operation.empty() ? "" : "_") + std::string{word};
    }
  }
  if (operation == "load" || operation == "store") {
    transfer.kind = operation == "load" ? Transfer::Kind::load : Transfer::Kind::store;
    return transfer;
  }
  const auto* row =
      std::find_if(atomics.begin(), atomics.end(), [&](const AtomicRow& known) { return known.name == operation; });
  if (row == atomics.end()) return std::nullopt;
  transfer.kind = Transfer::Kind::atomic;
  transfer.bytes = std::max(transfer.bytes, 4U);
  transfer.update = row->update;
  transfer.has_second = row->has_second;
  transfer.replaces = row->update == swap;
  transfer.is_sum = row->update == add;
  transfer.is_one_element = true;
  return transfer;
}

u8 halves_in_use(Opcode opcode, const Target& target) {
  const std::optional<Transfer> transfer = target.has(Feature::true16) ? transfer_of(opcode) : std::nullopt;
  if (!transfer || transfer->bytes > 2) return 3;
  if (transfer->half == Transfer::Half::high) return 2;
  return transfer->half == Transfer::Half::low || transfer->kind == Transfer::Kind::store ? 1 : 3;
}

}  // namespace gpuir::sim::amd::detail
