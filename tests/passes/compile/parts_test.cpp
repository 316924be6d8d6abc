// Machine IR with values of one and two bytes, run on each generation against the same steps on the host.
#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <regex>

#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

constexpr unsigned lanes = 8;

std::span<const std::uint8_t> bytes_of(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Writes machine IR that turns `%in` into `%out`, and computes the same for one lane.
class Shuffles {
 public:
  Shuffles(unsigned seed, const amd::Target& target, std::uint32_t input)
      : random_(seed), has_alu16_(target.has(amd::Feature::alu16)), word_{"%in", 4, input} {}

  /// Keeps about `count` parts alive.
  void shuffle(unsigned count) {
    while (parts_.size() < count) split();
    for (int step = 0; step < 24; ++step) {
      switch (pick(4)) {
        case 0: exchange(); break;
        case 1:
          gather();
          split();
          while (parts_.size() > count) absorb(take());
          break;
        default: compute();
      }
    }
    while (!parts_.empty()) absorb(take());
    text += "%out:v1 = v_mov_b32 " + word_.name + "\n";
  }

  /// Sums of 16 bits in whole registers, all alive at once.
  void crowd(unsigned count) {
    std::vector<Item> sums{word_};
    while (sums.size() <= count)
      sums.push_back(emit(4, "v_mad_u16", {sums.back(), number(7), sums[pick(sums.size())]}, 0));
    Item total = word_;
    for (const Item& sum : sums) total = emit(4, "v_sub_nc_u16", {sum, total}, 0);
    text += "%out:v1 = v_and_b32 0xffff, " + total.name + "\n";
    word_.bits = total.bits & 0xffff;
  }

  std::string text;
  std::uint32_t output() const { return word_.bits; }

 private:
  struct Item {
    std::string name;
    unsigned bytes = 0;
    std::uint32_t bits = 0;

    std::string declaration() const { return name + (bytes == 4 ? ":v1" : ":v" + std::to_string(bytes) + "b"); }
  };

  std::size_t pick(std::size_t count) { return random_() % count; }
  static Item number(std::uint32_t bits, unsigned bytes = 4) {
    return {std::to_string(bits) + (bytes == 4 ? "" : ":b" + std::to_string(bytes * 8)), bytes, bits};
  }
  Item fresh(unsigned bytes, std::uint32_t bits) {
    return {"%p" + std::to_string(++names_), bytes, bits & UINT32_MAX >> (32 - 8 * bytes)};
  }
  Item take() {
    std::swap(parts_[pick(parts_.size())], parts_.back());
    Item part = std::move(parts_.back());
    parts_.pop_back();
    return part;
  }

  /// The 16-bit opcodes are computed here; any other gives `bits`.
  Item emit(unsigned bytes, const std::string& opcode, const std::vector<Item>& from, std::uint32_t bits) {
    if (opcode == "v_mad_u16") bits = from[0].bits * from[1].bits + from[2].bits;
    if (opcode == "v_sub_nc_u16") bits = from[0].bits - from[1].bits;
    Item result = fresh(bytes, bits);
    text += result.declaration() + " = " + opcode;
    for (const Item& item : from) text += (&item == from.data() ? " " : ", ") + item.name;
    text += "\n";
    return result;
  }

  void mix(const Item& other) {
    const Item product = emit(4, "v_mul_lo_u32", {word_, number(61)}, word_.bits * 61);
    const Item turned = emit(4, "v_alignbit_b32", {product, product, number(13)}, std::rotr(product.bits, 13));
    word_ = emit(4, "v_xor_b32", {other, turned}, other.bits ^ turned.bits);
  }

  void absorb(const Item& part) {
    std::vector<Item> pieces{part, number(0, 2)};
    if (part.bytes == 1) pieces.push_back(number(0, 1));
    mix(emit(4, "p_create_vector", pieces, part.bits));
  }

  void split() {
    mix(number(37));
    for (unsigned offset = 0; offset < 4; offset += parts_.back().bytes) {
      parts_.push_back(fresh(offset < 3 && pick(3) != 0 ? 2 : 1, word_.bits >> 8 * offset));
      text += (offset == 0 ? "" : ", ") + parts_.back().declaration();
    }
    text += " = p_split_vector " + word_.name + "\n";
  }

  void gather() {
    std::vector<Item> pieces;
    std::uint32_t bits = 0;
    for (unsigned offset = 0; offset < 4; offset += pieces.back().bytes) {
      Item piece = parts_[pick(parts_.size())];
      if (offset + piece.bytes > 4 || pick(6) == 0) piece = number(static_cast<std::uint32_t>(pick(256)), 1);
      if (offset <= 2 && pick(6) == 0) {
        piece = fresh(2, static_cast<std::uint32_t>(random_()));
        text += piece.name + ":s2b = p_parallel_copy " + number(piece.bits, 2).name + "\n";
      }
      bits |= piece.bits << 8 * offset;
      pieces.push_back(piece);
    }
    mix(emit(4, "p_create_vector", pieces, bits));
  }

  // The low byte of a sum depends on low bytes alone, so a result is as large as its smallest source.
  void compute() {
    if (!has_alu16_) return;
    std::vector<Item> sources{take(), parts_[pick(parts_.size())]};
    if (pick(2) == 0) sources.push_back(parts_[pick(parts_.size())]);
    const unsigned bytes = std::ranges::min(sources, {}, &Item::bytes).bytes;
    parts_.push_back(emit(bytes, sources.size() == 2 ? "v_sub_nc_u16" : "v_mad_u16", sources, 0));
  }

  /// Pins that lay parts out from v2 on, in a random order.
  std::vector<std::string> pins(const std::vector<Item>& parts) {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < parts.size(); ++i) order.insert(order.begin() + static_cast<int>(pick(i + 1)), i);
    std::vector<std::string> names(parts.size());
    unsigned address = 8;
    for (const std::size_t i : order) {
      address += address % parts[i].bytes;
      names[i] = "@v" + std::to_string(address / 4) + (address % 4 == 0 ? "" : "." + std::to_string(address % 4));
      address += parts[i].bytes;
    }
    return names;
  }

  // A copy between two layouts of the same registers, which is full of cycles.
  void exchange() {
    const std::vector<Item> moved{take(), take(), take(), take(), take()};
    const std::vector<std::string> from = pins(moved);
    const std::vector<std::string> to = pins(moved);
    std::string sources;
    for (std::size_t i = 0; i < moved.size(); ++i) {
      parts_.push_back(fresh(moved[i].bytes, moved[i].bits));
      text += (i == 0 ? "" : ", ") + parts_.back().declaration() + to[i];
      sources += (i == 0 ? "" : ", ") + moved[i].name + from[i];
    }
    text += " = p_parallel_copy " + sources + "\n";
  }

  std::mt19937 random_;
  bool has_alu16_;
  Item word_;
  std::vector<Item> parts_;
  unsigned names_ = 0;
};

/// A kernel that loads `%in` and stores `%out`, with room for the instructions between.
class Frame {
 public:
  explicit Frame(const Machine& machine) : machine_(machine) {
    static const Words spirv = compile_kernel(
        "layout(local_size_x = 8) in;"
        "void main() { result[gl_LocalInvocationIndex] = bitfieldReverse(source[gl_LocalInvocationIndex]); }");
    const auto text = amd::compile_to_text({reinterpret_cast<const std::uint8_t*>(spirv.data()), spirv.size() * 4},
                                           machine.options(), Level::machine);
    REQUIRE(text);
    std::smatch line;
    REQUIRE(std::regex_search(*text, line, std::regex{"(%\\w+:v1) = v_bfrev_b32 (%\\w+)"}));
    head_ = line.prefix().str() + "%in:v1 = v_mov_b32 " + line.str(2) + "\n";
    tail_ = line.str(1) + " = v_mov_b32 %out" + line.suffix().str();
  }

  amd::Statistics check(unsigned seed, unsigned vgprs, void (Shuffles::*write)(unsigned), unsigned count) const {
    Words source = test_words(lanes + 16);
    source.erase(source.begin(), source.end() - lanes);
    Words expected;
    std::string text;
    for (const std::uint32_t input : source) {
      Shuffles shuffles{seed, *machine_.target, input};
      (shuffles.*write)(count);
      expected.push_back(shuffles.output());
      text = head_ + shuffles.text + tail_;
    }
    CAPTURE(machine_.name(), seed, vgprs, text);
    amd::CompileOptions options = machine_.options();
    options.allocation.vgprs = vgprs;
    const auto compiled = amd::compile_file(bytes_of(text), options);
    if (!compiled) FAIL(to_string(compiled.errors()));
    REQUIRE(compiled->statistics.vgprs <= vgprs);
    REQUIRE(run_kernel(*compiled, source, lanes) == expected);
    return compiled->statistics;
  }

 private:
  Machine machine_;
  std::string head_;
  std::string tail_;
};

TEST_CASE("bytes and halves are copied, exchanged, computed on and spilled") {
  for (const Machine& machine : machines) {
    const Frame frame{machine};
    for (unsigned seed = 0; seed < 12; ++seed) {
      CHECK(frame.check(seed, 24, &Shuffles::shuffle, 28).vgpr_spills == 0);
      CHECK(frame.check(seed, 16, &Shuffles::shuffle, 44).vgpr_spills > 0);
    }
  }
}

TEST_CASE("16-bit values share registers rather than spill") {
  for (const Machine& machine : machines) {
    if (!machine.target->has(amd::Feature::alu16)) continue;
    const Frame frame{machine};
    CHECK(frame.check(1, 32, &Shuffles::crowd, 44).vgpr_spills == 0);
    CHECK(frame.check(2, 256, &Shuffles::crowd, 400).vgpr_spills == 0);
  }
}

}  // namespace
}  // namespace gpuir::testing
