// Random programs on physical registers must leave the same values with the optional passes as without. The registers
// are few and the sequences are those that the rewrites look for, often with something in the way.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cctype>
#include <cstdlib>
#include <map>
#include <random>

#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/abi.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

constexpr unsigned vgprs = 6;

// In a pattern, V is any of v1 to v6, S of s20 to s23, M of three lane masks, and K a constant. The lower-case letter
// repeats the first choice. E is exec, C is vcc, # the size of a lane mask, and ? a condition. Anything may come at
// a `~`.
// clang-format off
const std::vector<std::string_view> work_for_lanes{
    "V = v_mov_b32 V", "V = v_mov_b32 K", "V = v_and_b32 V, V", "V = v_xor_b32 S, V", "V = v_lshlrev_b32 1, V",
    "V = v_cndmask_b32 V, V, M", "V = v_cndmask_b32 V, V, C", "V = v_cvt_f32_ubyte0 V", 
    "V = v_rcp_f32 V", "V = v_dot4_i32_i8 V, V, v",
    // Which of two NaNs comes out depends on their order, so a maximum hides it.
    "V = v_sub_f32 V, V;v = v_max_f32 -4.0, v",
    "V = v_mul_f32 V, V;v = v_max_f32 -4.0, v", "V = v_fma_f32 V, V, v;v = v_max_f32 -4.0, v",
    "V = v_fma_f32 V, S, v;v = v_max_f32 -4.0, v", "V = v_fma_f16 V, S, v;v = v_max_f16 -4.0, v",
    "V = v_fma_f32 V, 2.0, 3.0", "V = v_fma_f32 3.0, V, V",
    "V = global_load_b32 v0, s[16:17]", "V = global_load_b32 v0, s[16:17];V = global_load_b32 v0, s[16:17] offset:4",
    "V = v_mov_b32.dpp16 V dpp:0x140 bound_ctrl~v = v_sub_f32 V, v;v = v_max_f32 -4.0, v",
    "V = v_mov_b32.dpp16 V dpp:0x111 bound_ctrl~V = v_xor_b32 v, V~v = v_mov_b32 K",
    "V = v_mov_b32.dpp16 V dpp:0x111~v = v_xor_b32 v, V", "V = v_mov_b32.dpp8 V dpp:0x53977~v = v_and_b32 V, v",
};
const std::vector<std::string_view> work_for_the_wave{
    "S = s_mov_b32 K", "S, scc = s_add_u32 s, K", "S = s_mul_i32 K, s", "S, scc = s_addc_u32 S, S",
    "S = s_cselect_b32 S, K", "M = v_cmp_lt_u32 V, V", "M, scc = s_xor_# M, M", "V = v_xor_b32 scc, V",
    "S = v_readlane_b32 V, 1", "S = s_load_b32 s[16:17], off offset:8", "E = s_mov_# -1",
    "M, scc, E = s_and_saveexec_# M~E, scc = s_and_not1_# m, E~E, scc = s_or_# E, 1",
    "M = v_cmp_ge_u32 V, V~M, scc, E = s_and_saveexec_# m~V = v_not_b32 V~E = s_mov_# -1",
    "M = v_cmp_? V, V~E, scc = s_and_not1_# E, m~V = v_not_b32 V;m = v_cmp_? V, V;E = s_mov_# -1",
    "M = v_cmp_? V, V~E, scc = s_and_# m, E~V = v_not_b32 V;m = v_cmp_? V, V;E = s_mov_# -1",
    "E = s_mov_# M~m = s_mov_# E~E, scc = s_or_# E, 1", "E = s_mov_# M~m, scc, E = s_and_saveexec_# M~E = s_mov_# -1",
    "V = v_mov_b32.dpp16 V dpp:0x141 bound_ctrl~M = v_cmp_? V, v~v = v_mov_b32 S",
};
const std::vector<std::string_view> conditions{
    "scc = s_cmp_lt_u32 S, K", "scc = s_cmp_ge_i32 K, S", "scc = s_cmp_eq_u32 S, K",
    "S, scc = s_and_b32 S, K~scc = s_cmp_eq_u32 s, 0", "S, scc = s_lshr_b32 S, S~scc = s_cmp_lg_u32 s, 0",
    "S, scc = s_sub_u32 s20, s21~scc = s_cmp_le_u32 s21, s20", "S, scc = s_sub_u32 s22, K~scc = s_cmp_lt_u32 s22, k",
    "S, scc = s_sub_u32 S, S~scc = s_cmp_lg_u32 s, 0",
    "S = s_cselect_b32 1, 0~scc = s_cmp_lg_u32 s, 0", "S = s_cselect_b32 1, 0~scc = s_cmp_eq_u32 s, 0",
    "scc = s_cmp_gt_u32 s20, s21;S = s_cselect_b32 1, 0~S, scc = s_not_b32 S~scc = s_cmp_eq_u32 s, 1",
    "C = v_cmp_eq_u32 V, V~M, scc = s_and_# C, E", "M = v_cmp_lt_u32 V, V~m, scc = s_and_# E, m",
};
// clang-format on

class RandomProgram {
 public:
  RandomProgram(const Machine& machine, unsigned seed) : machine_(machine), random_(seed) {}

  std::string text() {
    const unsigned arguments = amd::kernel_inputs(amd::Program{*machine_.target, machine_.wave}).arguments.index();
    add("s[16:19] = s_load_b128 s[" + std::to_string(arguments) + ':' + std::to_string(arguments + 1) + "], off");
    add("v0 = v_lshlrev_b32 2, v0");
    for (unsigned i = 0; i < vgprs; ++i) transfer(i, false);
    add("s[20:23] = s_load_b128 s[16:17], off offset:16;s[24:27] = s_load_b128 s[16:17], off offset:64");
    add("vcc = s_mov_b64 s[26:27];scc = s_cmp_lt_u32 s20, s21");
    statements(0);
    for (unsigned i = 0; i < 3; ++i) add("V = v_xor_b32 S, v");
    add(below(4) == 0 ? "V = v_cndmask_b32 v, V, M" : "E = s_mov_# -1");
    for (unsigned i = 0; i < vgprs; ++i) transfer(i, true);
    add("s_endpgm");
    return header() + blocks();
  }

 private:
  struct Block {
    std::string code;
    std::vector<std::size_t> predecessors;
  };

  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  bool is_wide() const { return machine_.wave == amd::wave64; }

  std::string header() const {
    return "gpuir machine 1 " + machine_.name() + "\n.stage lowered\n.workgroup_size 64 1 1\n" +
           ".argument buffer \"buffer.0.0\" 0 8\n.argument buffer \"buffer.0.1\" 8 8\n";
  }

  std::string blocks() const {
    std::string text;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      std::string from;
      for (const std::size_t before : blocks_[i].predecessors)
        from += (from.empty() ? "bb" : ", bb") + std::to_string(before);
      text += "bb" + std::to_string(i) + (from.empty() ? ":\n" : ": from(" + from + ")\n") + blocks_[i].code;
    }
    return text;
  }

  void transfer(unsigned index, bool stores) {
    const std::string vgpr = 'v' + std::to_string(index + 1);
    const std::string offset = " offset:" + std::to_string(index * 256);
    add(stores ? "global_store_b32 v0, " + vgpr + ", s[18:19]" + offset
               : vgpr + " = global_load_b32 v0, s[16:17]" + offset);
  }

  std::string mask(unsigned first) const {
    const std::string number = std::to_string(first);
    return is_wide() ? "s[" + number + ':' + std::to_string(first + 1) + ']' : 's' + number;
  }

  std::string choose(char letter) {
    constexpr std::array constants{"0", "1", "100", "-100", "32767", "40000", "0x12345678"};
    constexpr std::array compares{"lt_u32", "le_i32", "eq_u32", "gt_i32", "ne_u32",  "ge_u32",  "lt_f32",
                                  "eq_f32", "ge_f32", "lg_f32", "o_f32",  "nle_f32", "ngt_f32", "class_f32"};
    switch (letter) {
      case 'V': return 'v' + std::to_string(1 + below(vgprs));
      case 'S': {
        const std::string number = std::to_string(20 + below(4));
        return '%' + number + ":s1@s" + number;
      }
      case '?': return compares[below(compares.size())];
      case 'K': return constants[below(constants.size())];
      case 'M': return below(3) == 0 ? choose('C') : mask(24 + 2 * below(2));
      case 'C': return is_wide() ? "vcc" : "vcc_lo";
      case 'E': return is_wide() ? "exec" : "exec_lo";
      default: return is_wide() ? "b64" : "b32";
    }
  }

  /// The instructions of a pattern, with `~` left in.
  std::string fill_in(std::string_view pattern) {
    std::map<char, std::string> first;
    std::string text;
    const auto is_word = [&](std::size_t i) {
      return i < pattern.size() && (std::isalnum(pattern[i]) != 0 || pattern[i] == '_' || pattern[i] == '[');
    };
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const char letter = pattern[i];
      const bool is_alone = is_word(i) && !is_word(i - 1) && !is_word(i + 1) && std::isalpha(letter) != 0;
      if (letter == '#' || letter == '?' || (is_alone && std::isupper(letter) != 0)) {
        const std::string chosen = choose(letter);
        first.emplace(static_cast<char>(std::tolower(letter)), chosen);
        text += chosen;
      } else {
        text += is_alone ? first.at(letter) : std::string(1, letter == ';' ? '\n' : letter);
      }
    }
    return text + '\n';
  }

  bool is_legal(std::string text) const {
    std::ranges::replace(text, '~', '\n');
    return static_cast<bool>(object::parse_program(header() + "bb0:\n" + text + "s_endpgm\n"));
  }

  void add(std::string_view pattern) { blocks_.back().code += fill_in(pattern); }

  void add_one_of(const std::vector<std::string_view>& patterns, bool only_lanes) {
    std::string text;
    while (text.empty() || !is_legal(text)) text = fill_in(patterns[below(patterns.size())]);
    for (const char letter : text) {
      blocks_.back().code += letter == '~' ? '\n' : letter;
      if (letter == '~' && below(3) == 0) work(only_lanes);
    }
  }

  void work(bool only_lanes) {
    add_one_of(only_lanes || below(2) == 0 ? work_for_lanes : work_for_the_wave, only_lanes);
  }

  /// Starts a block that the last one may fall into.
  std::size_t next_block(bool falls = true) {
    blocks_.push_back({{}, falls ? std::vector{blocks_.size() - 1} : std::vector<std::size_t>{}});
    return blocks_.size() - 1;
  }

  void branch(std::size_t from, const std::string& opcode, std::size_t to, const std::string& promises = "") {
    blocks_[from].code += opcode + " bb" + std::to_string(to) + promises + '\n';
    if (std::ranges::count(blocks_[to].predecessors, from) == 0) blocks_[to].predecessors.push_back(from);
  }

  void statements(unsigned depth) {
    for (unsigned count = depth == 0 ? 16 : below(5); count != 0; --count) {
      switch (depth < 2 ? below(12) : 4 + below(8)) {
        case 0: uniform_if(depth); break;
        case 1: divergent_if(depth, below(2) == 0); break;
        case 2: loop(depth); break;
        case 4: add_one_of(conditions, false); [[fallthrough]];
        case 5: add("S = s_cselect_b32 K, s;V = v_xor_b32 s, v"); break;
        default: work(false);
      }
    }
  }

  void uniform_if(unsigned depth) {
    add_one_of(conditions, false);
    if (below(3) == 0) work(false);
    const std::size_t head = next_block() - 1;
    statements(depth + 1);
    const bool has_else = below(2) == 0;
    const std::size_t other = next_block(!has_else);
    branch(head, below(2) == 0 ? "s_cbranch_scc0" : "s_cbranch_scc1", other);
    if (!has_else) return;
    statements(depth + 1);
    branch(other - 1, "s_branch", next_block());
  }

  void divergent_if(unsigned depth, bool is_skippable) {
    const std::string saved = mask(32 + 2 * depth);
    add("M = v_cmp_eq_u32 1, V;" + saved + ", scc, E = s_and_saveexec_# m");
    const std::size_t head = next_block() - 1;
    for (unsigned count = is_skippable ? below(4) : 0; count != 0; --count) work(true);
    if (!is_skippable) statements(depth + 1);
    branch(head, "s_cbranch_execz", next_block(), is_skippable ? " skippable" : "");
    add("E = s_mov_# " + saved);
  }

  void loop(unsigned depth) {
    const std::string counter = 's' + std::to_string(40 + depth);
    add(counter + " = s_mov_b32 4");
    const std::size_t head = next_block();
    statements(depth + 1);
    add(counter + ", scc = s_lshr_b32 " + counter + ", 1;scc = s_cmp_lg_u32 " + counter + ", 0");
    branch(next_block() - 1, "s_cbranch_scc1", head);
  }

  Machine machine_;
  std::mt19937 random_;
  std::vector<Block> blocks_{1};
};

amd::Compiled compile_text(const std::string& text, const amd::CompileOptions& options) {
  Result<amd::Compiled> compiled =
      amd::compile_file({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}, options);
  if (!compiled) FAIL(to_string(compiled.errors()));
  return *std::move(compiled);
}

TEST_CASE("the optional passes keep what a lowered program computes") {
  amd::CompileOptions plain;
  for (const PassDescription& pass : amd::pass_descriptions()) {
    if (pass.is_optional) plain.skip.emplace_back(pass.name);
  }
  constexpr std::array rewritten{Machine{&amd::gfx900, amd::wave64},  Machine{&amd::gfx942, amd::wave64},
                                 Machine{&amd::gfx1010, amd::wave32}, Machine{&amd::gfx1030, amd::wave64},
                                 Machine{&amd::gfx1100, amd::wave32}, Machine{&amd::gfx1200, amd::wave32}};
  // Small numbers too, so that compares go both ways.
  Words source = test_words(64 * vgprs + 1);
  for (std::size_t i = 32; i < source.size(); i += 3) source[i] %= 2;
  const char* const asked = std::getenv("GPUIR_SEEDS");
  for (unsigned seed = 0; seed < (asked != nullptr ? std::stoul(asked) : 300); ++seed) {
    const std::string text = RandomProgram{rewritten[seed % rewritten.size()], seed}.text();
    CAPTURE(seed, text);
    const Words expected = run_kernel(compile_text(text, plain), source, 64 * vgprs);
    REQUIRE((run_kernel(compile_text(text, {.verify = true}), source, 64 * vgprs) == expected));
  }
}

TEST_CASE("far branches put no island into a clause") {
  std::string text = "gpuir machine 1 gfx1030\n.stage lowered\nbb0:\ns_cbranch_execz bb2\nbb1: from(bb0)\n";
  for (unsigned i = 0; i < 17000; ++i) text += "v1 = global_load_b32 v0, s[0:1]\n";
  text += "bb2: from(bb0, bb1)\ns_endpgm\n";
  unsigned jumps = 0;
  unsigned strays = 0;
  const auto inspect = [&](const amd::Snapshot& snapshot) {
    if (snapshot.pass != "encode") return;
    unsigned members = 0;
    for (const amd::Block& block : snapshot.program->blocks) {
      for (const amd::Instruction* const next : block.instructions) {
        jumps += next->opcode == amd::Opcode::s_branch ? 1 : 0;
        strays += members != 0 && next->opcode != amd::Opcode::global_load_b32 ? 1 : 0;
        members = next->opcode == amd::Opcode::s_clause ? next->operand(0).bits() + 1 : std::max(members, 1U) - 1;
      }
    }
  };
  compile_text(text, {.observer = inspect});
  CHECK(jumps > 0);
  CHECK(strays == 0);
}

TEST_CASE("a clause holds at most 32 loads") {
  std::string text = "gpuir machine 1 gfx1100\n.stage lowered\nbb0:\n";
  for (unsigned i = 0; i < 35; ++i) text += 'v' + std::to_string(i + 1) + " = global_load_b32 v0, s[0:1]\n";
  text += "s_endpgm\n";
  const std::array<std::string, 1> names{"clauses"};
  const auto output = amd::run_passes({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}, {}, names);
  REQUIRE(output);
  CHECK(output->find("s_clause 31\n  v1 =") != std::string::npos);
  CHECK(output->find("s_clause 2\n  v33 =") != std::string::npos);
}

}  // namespace
}  // namespace gpuir::testing
