#include "gpuir/object/ir3/listing.hpp"

#include <algorithm>
#include <array>

#include "gpuir/core/text.hpp"
#include "gpuir/ir3/decoder.hpp"
#include "gpuir/ir3/text/directives.hpp"

namespace gpuir::object::detail {
namespace {

using gpuir::detail::machine_text::Line;
using ir3::ConstRange;
using ir3::Port;
namespace syntax = ir3::detail::text;

/// Calls `visit` with the rest of each line that starts with a semicolon, until it returns false.
void for_each_comment(std::string_view text, auto visit) {
  text = gpuir::detail::lexical::without_byte_order_mark(text);
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    Line line{text.substr(0, length), number};
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    if (line.at_end()) continue;
    if (!visit(line.accept(';'), line)) return;
  }
}

Port read_port(Line& line) {
  Port port;
  port.half = syntax::accept_text(line, "h");
  syntax::expect_text(line, "r");
  port.number = syntax::read_number(line, ir3::reg::first_shared + ir3::reg::shared_count);
  return port;
}

/// Mesa's names, some of which end in a location.
Port::Kind port_kind(std::string_view name, std::uint32_t& location) {
  using enum Port::Kind;
  constexpr std::array<std::pair<std::string_view, Port::Kind>, 14> kinds{{
      {"SYSTEM_VALUE_LOCAL_INVOCATION_ID", local_id},
      {"SYSTEM_VALUE_WORKGROUP_ID", workgroup_id},
      {"SYSTEM_VALUE_VERTEX_ID", vertex_id},
      {"SYSTEM_VALUE_INSTANCE_ID", instance_id},
      {"SYSTEM_VALUE_BARYCENTRIC_PERSP_PIXEL", barycentrics},
      {"SYSTEM_VALUE_FRAG_COORD", frag_coord},
      {"SYSTEM_VALUE_FRONT_FACE", front_face},
      {"VERT_ATTRIB_GENERIC", attribute},
      {"VARYING_SLOT_POS", position},
      {"VARYING_SLOT_PSIZ", point_size},
      {"VARYING_SLOT_VAR", varying},
      {"FRAG_RESULT_DATA", color},
      {"FRAG_RESULT_DEPTH", depth},
      {"FRAG_RESULT_SAMPLE_MASK", sample_mask},
  }};
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  location = std::min(gpuir::detail::machine_text::decimal(name.substr(stem.size())).value_or(0), 255U);
  const auto* const found = std::ranges::find(kinds, stem, &std::pair<std::string_view, Port::Kind>::first);
  return found == kinds.end() ? unknown : found->second;
}

void add_port(Line& line, std::vector<Port>& ports, const Port& port) {
  if (const std::string_view fault = ir3::detail::description::fault_of(port); !fault.empty()) line.fail(fault);
  if (ports.size() == ir3::reg::count) line.fail("there are more inputs or outputs than registers");
  if (!line.failed()) ports.push_back(port);
}

class Comments {
 public:
  explicit Comments(Ir3Assembly& assembly) : assembly_(assembly), kernel_(assembly.shader.kernel) {}

  void read(Line& line) {
    const std::string_view key = line.word();
    if (!line.accept(':')) return;
    if (key == "CL" || key == "VERT" || key == "FRAG") {
      kernel_.kind = key == "CL"     ? ir3::ShaderKind::compute
                     : key == "VERT" ? ir3::ShaderKind::vertex
                                     : ir3::ShaderKind::fragment;
      return summary(line);
    }
    if (key == "wave_size") {
      kernel_.wave_size = line.one_of(gpuir::detail::machine_text::words("64", "128")) == 0 ? 64 : 128;
    } else if (key == "branchstack") {
      kernel_.branch_stack = line.number_up_to(ir3::Target::max_branch_stack);
      assembly_.states_branch_stack = true;
    } else if (key == "private_bytes") {
      kernel_.private_bytes = line.number_up_to(ir3::detail::description::most_private_bytes);
    } else if (key == "shared_bytes") {
      kernel_.local_bytes = line.number_up_to(ir3::Target::local_bytes);
    } else if (key == "early_preamble") {
      kernel_.early_preamble = line.number_up_to(1) != 0;
    } else if (key == "num_driver_params") {
      parameter_count_ = line.number_up_to(ir3::const_count);
    } else if (key == "driver_param") {
      syntax::expect_text(line, "c");
      first_parameter_ = syntax::read_number(line, ir3::const_count);
    }
  }

  void finish() {
    add_parameters();
    mark_flat_varyings_and_push_constants();
  }

 private:
  void summary(Line& line) {
    const bool is_input = line.accept_word("inputs");
    if (is_input || line.accept_word("outputs")) {
      line.expect(':');
      while (!line.at_end() && !line.failed()) port(line, is_input);
      return;
    }
    // Counts, such as `0 half, 2 full, 12 constlen`.
    while (const std::optional<std::uint64_t> count = line.number()) {
      const auto value = static_cast<std::uint32_t>(std::min<std::uint64_t>(*count, UINT16_MAX));
      if (line.accept_word("half")) kernel_.registers = std::max(kernel_.registers, (value + 1) / 2);
      if (line.accept_word("full")) kernel_.registers = std::max(kernel_.registers, value);
      if (line.accept_word("constlen")) kernel_.const_length = value;
      line.advance(std::min(line.rest().find(','), line.rest().size()));
      line.accept(',');
    }
    if (kernel_.registers > ir3::reg::general_count / 4 || kernel_.const_length > ir3::const_count / 4) {
      line.fail("a shader has at most 48 registers and 512 consts");
      kernel_.registers = kernel_.const_length = 0;
    }
  }

  /// `r2.x (VARYING_SLOT_VAR0 slot=32 cm=f,il=0,b=1)`, or for an output only the name.
  void port(Line& line, bool is_input) {
    Port port = read_port(line);
    line.expect('(');
    port.kind = port_kind(line.word(), port.location);
    const bool is_vector =
        port.kind == Port::Kind::position || port.kind == Port::Kind::varying || port.kind == Port::Kind::color;
    port.mask = is_vector ? 15 : 1;
    ir3::Varying varying{port.location};
    while (!line.failed() && !line.accept(')')) {
      const std::string_view key = line.word();
      line.expect('=');
      if (key == "cm") {
        const std::size_t mask = std::string_view{"0123456789abcdef"}.find(line.word());
        varying.mask = static_cast<std::uint32_t>(mask) & 15;
      } else if (const std::uint32_t value = line.number_up_to(1023); key == "il") {
        varying.packed_location = value;
      }
      line.accept(',');
    }
    if (!is_input) return add_port(line, kernel_.outputs, port);
    if (port.kind == Port::Kind::varying && kernel_.varyings.size() < ir3::reg::count) {
      return kernel_.varyings.push_back(varying);
    }
    const auto input = std::ranges::find_if(kernel_.inputs, [&](const Port& each) {
      return each.kind == Port::Kind::unknown && each.number == port.number;
    });
    if (input == kernel_.inputs.end()) return;
    input->kind = port.kind;
    input->location = port.location;
  }

  void add_parameters() {
    using enum ConstRange::Kind;
    if (!first_parameter_) return;
    if (kernel_.kind == ir3::ShaderKind::vertex && parameter_count_ > 2 && *first_parameter_ + 2 < ir3::const_count) {
      kernel_.consts.push_back({base_instance, *first_parameter_ + 2, 1});
    }
    if (kernel_.kind != ir3::ShaderKind::compute) return;
    for (ConstRange range : {ConstRange{group_count, 0, 3}, ConstRange{base_group, 4, 3}, ConstRange{wave_size, 7, 1},
                             ConstRange{local_size, 8, 3}, ConstRange{wave_size_log2, 11, 1}}) {
      const std::uint32_t end = range.first + range.words;
      range.first += *first_parameter_;
      if (end <= parameter_count_ && *first_parameter_ + end <= ir3::const_count) kernel_.consts.push_back(range);
    }
  }

  void mark_flat_varyings_and_push_constants() {
    // On a6xx, push constants are in a window at the end of the consts, which all stages share.
    constexpr ConstRange window{ConstRange::Kind::push_constants, 504 * 4, 32};
    const ir3::Target& target = *assembly_.shader.target;
    bool reads_window = false;
    for (const std::uint64_t word : assembly_.shader.code) {
      const std::optional<ir3::InlineInstruction> instruction = ir3::decode(word, target.generation);
      if (!instruction) continue;
      for (const Operand source : instruction->operands()) {
        reads_window |= ir3::is_const(source) && !ir3::is_relative(source) && ir3::const_number(source) >= window.first;
      }
      const bool is_flat = instruction->opcode == ir3::Opcode::flat_b && instruction->operand(0).is_constant();
      if (!is_flat && instruction->opcode != ir3::Opcode::ldlv) continue;
      const auto location =
          is_flat ? instruction->operand(0).bits() : static_cast<unsigned>(instruction->fields.offset);
      for (ir3::Varying& varying : kernel_.varyings) {
        const std::uint32_t component = location - varying.packed_location;
        varying.flat |= component < 4 && (varying.mask >> component & 1) != 0;
      }
    }
    if (reads_window && !target.has(ir3::Feature::stsc)) kernel_.consts.push_back(window);
  }

  Ir3Assembly& assembly_;
  ir3::Kernel& kernel_;
  std::optional<std::uint32_t> first_parameter_;
  std::uint32_t parameter_count_ = 0;
};

}  // namespace

const ir3::Target* listing_target(std::string_view text) {
  const ir3::Target* target = nullptr;
  for_each_comment(text, [&](bool is_comment, Line& line) {
    line.advance(std::min(line.rest().find_first_of(" \t"), line.rest().size()));
    if (is_comment && line.accept_word("for")) target = ir3::find_target(line.word());
    if (!line.at_end()) target = nullptr;
    return false;
  });
  return target;
}

void read_at_line(Line& line, ir3::Kernel& kernel) {
  if (line.accept_call("in")) {
    Port port = read_port(line);
    line.expect(')');
    line.word();
    if (line.accept('(')) {
      syntax::expect_text(line, "wrmask=");
      port.mask = line.number_up_to(15);
      line.expect(')');
    }
    add_port(line, kernel.inputs, port);
  } else if (line.accept_call("const")) {
    constexpr std::uint32_t filler = 0xd0d0d0d0;
    syntax::expect_text(line, "c");
    std::uint32_t number = syntax::read_number(line, ir3::const_count);
    line.expect(')');
    do {
      const std::uint32_t value = line.number_up_to(UINT32_MAX);
      if (number == ir3::const_count || kernel.literals.size() >= ir3::const_count) line.fail("consts end at c511.w");
      if (value != filler && !line.failed()) kernel.literals.push_back({number, value});
      ++number;
    } while (!line.failed() && line.accept(','));
  } else {
    line.fail("expected @in(...) or @const(...)");
  }
}

void read_listing_comments(std::string_view text, Ir3Assembly& assembly, Errors& errors) {
  Comments comments{assembly};
  for_each_comment(text, [&](bool is_comment, Line& line) {
    if (is_comment) comments.read(line);
    if (line.failed()) errors.push_back(*line.error());
    return !line.failed();
  });
  comments.finish();
}

}  // namespace gpuir::object::detail
